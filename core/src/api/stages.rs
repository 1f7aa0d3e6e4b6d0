//! Lists and checks the dumps in a pass log.

use serde::Serialize;

use super::{Diagnostic, Error, Place};
use crate::compare::Verdict;
use crate::document::comparisons::{compare_stages, tally};
use crate::document::diagnostic::Locator;
use crate::document::within_limit;
use crate::text::Span;
use crate::triage::log::{Extent, Log};
use crate::triage::paste;

/// The stages of all functions in a log, in the order of the text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stages {
    pub stages: Vec<Stage>,
}

/// One function after one pass.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stage {
    pub pass: String,
    pub function: String,
    /// Whether it differs from the function's stage before.
    pub changed: bool,
    /// Only a part of the function, such as one loop.
    pub fragment: bool,
    /// The log has only one loop, which has been set into the function as it last stood.
    pub set_in: bool,
    /// An earlier pass whose changes the log does not show in full, so that they are part of this stage.
    pub includes: Option<String>,
    /// The function's text.
    #[serde(flatten)]
    pub place: Place,
    /// How it compares with the stage before, and why. A stage that changed nothing has neither.
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    /// How many of the findings are errors.
    pub errors: usize,
    /// What the checkers say, and what comparing it with the stage before has found.
    pub findings: Vec<Diagnostic>,
}

impl Stages {
    /// A line that counts the verdicts, if there are any.
    pub fn tally(&self) -> Option<String> {
        let verdicts = self.stages.iter().filter_map(|stage| stage.verdict);
        verdicts.clone().next().map(|_| tally(verdicts))
    }
}

/// Checks each stage of a pass log, or of several listings of one function, and compares it with the one before.
pub fn stages(text: &str) -> Result<Stages, Error> {
    within_limit(text.len())?;
    let log = Log::read(text, || paste::pieces(text, Span::new(0, text.len()))).ok_or_else(|| {
        Error::usage(
            "there are no stages in this text. Paste two listings of one function, or the log from \
             `-print-after-all` or `-print-changed` (opt, llc), `-Xllvm -sil-print-all` (swiftc) or \
             `--mlir-print-ir-after-all`. Compilers write it to standard error",
        )
    })?;
    let (locator, all) = (Locator::new(text), Vec::from_iter(0..log.stages.len()));
    let mut checked: Vec<_> = log.check(text, &all).into_iter().map(|each| each.findings).collect();

    let mut comparisons = vec![None; all.len()];
    let changed = log.to_compare();
    for (&index, compared) in changed.iter().zip(compare_stages(&log, text, &changed)) {
        checked[index].splice(..0, compared.findings);
        comparisons[index] = Some(compared.comparison);
    }

    let stages = log.stages.into_iter().zip(checked).zip(comparisons);
    let stages = stages.map(|((stage, findings), comparison)| Stage {
        verdict: comparison.as_ref().map(|comparison| comparison.verdict),
        reason: comparison.map(|comparison| comparison.reason),
        errors: findings.iter().filter(|finding| finding.is_error()).count(),
        findings: findings
            .iter()
            .map(|finding| locator.diagnose(finding, &stage.function, |span| span))
            .collect(),
        place: locator.place(stage.span),
        changed: stage.is_changed,
        fragment: stage.is_fragment(),
        set_in: stage.extent == Extent::SetIn,
        includes: stage.includes,
        pass: stage.pass,
        function: stage.function,
    });
    Ok(Stages { stages: stages.collect() })
}
