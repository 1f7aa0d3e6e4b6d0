//! Runs the passes and the checkers over a whole module. Each core holds one function at a time.

use std::ops::Range;

use serde::Serialize;

use super::{Diagnostic, Error, Options, Place};
use crate::check::{everything, subjects};
use crate::dialect::{Module, Renamed};
use crate::document::input::{Input, find_function};
use crate::document::threads::on_all_cores;
use crate::ir::{self, Journal, StepKind};
use crate::pass::{Outcome, Parsed, Pipeline};
use crate::text::{Finding, Severity, splice};

/// What came of running the passes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The IR after the passes. Empty from [`check`].
    #[serde(skip)]
    pub output: String,
    /// What the passes raised, and what the checkers say of their output.
    pub findings: Vec<Diagnostic>,
    /// Empty except from [`explain`].
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// Some function does not parse, or breaks the rules of structure that all dialects share.
    #[serde(skip)]
    pub is_malformed: bool,
    /// What the checkers looked for.
    pub checked: Vec<&'static str>,
    /// How many pieces of code the text has. The report is on one of them.
    pub snippets: usize,
}

/// One decision of a pass, with its reason.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Step {
    /// Counts from 1 in each function.
    pub number: usize,
    pub kind: StepKind,
    pub message: String,
    pub function: String,
    #[serde(flatten)]
    pub place: Place,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}

/// The findings on `text` after the passes.
pub fn check(text: &str, options: &Options) -> Result<Report, Error> {
    report(&Input::read(text, options)?, options, Detail::Findings)
}

/// Like [`check`], with the IR after the passes. A function that they leave alone is printed as it was.
pub fn run(text: &str, options: &Options) -> Result<Report, Error> {
    report(&Input::read(text, options)?, options, Detail::Output)
}

/// Like [`run`], with the steps.
pub fn explain(text: &str, options: &Options) -> Result<Report, Error> {
    report(&Input::read(text, options)?, options, Detail::Steps)
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    Findings,
    Output,
    Steps,
}

pub(crate) fn report(
    input: &Input<'_>,
    options: &Options,
    detail: Detail,
) -> Result<Report, Error> {
    let module = input.module();
    let chosen = match &options.function {
        Some(name) => find_function(&module, name).map(|index| index..index + 1)?,
        None => 0..module.outlines().len(),
    };
    Ok(reports(input, &module, chosen, &[options.pipeline()], detail)?.remove(0))
}

/// One for each pipeline, in one walk over the `chosen` functions. Fails only if none of them can be read.
pub(crate) fn reports(
    input: &Input<'_>,
    module: &Module<'_>,
    chosen: Range<usize>,
    pipelines: &[Pipeline<'_>],
    detail: Detail,
) -> Result<Vec<Report>, Error> {
    let functions =
        on_all_cores(chosen.clone(), |index| shares(input, module, index, pipelines, detail));
    if let Some(Err(first)) = functions.first().filter(|_| functions.iter().all(Result::is_err)) {
        return Err(input.diagnose(first, &module.outlines()[chosen.start].name).into());
    }
    let blank = Report {
        checked: subjects(input.snippet.dialect),
        snippets: input.count,
        ..Report::default()
    };
    let mut drafts: Vec<_> =
        pipelines.iter().map(|_| (blank.clone(), Vec::new(), Vec::new())).collect();
    for (function, outline) in functions.into_iter().zip(&module.outlines()[chosen]) {
        let shares = function.unwrap_or_else(|unreadable| {
            let findings = vec![input.diagnose(&unreadable, &outline.name)];
            vec![Share { findings, is_malformed: true, ..Share::default() }; pipelines.len()]
        });
        for ((report, edits, renamed), share) in drafts.iter_mut().zip(shares) {
            report.findings.extend(share.findings);
            report.steps.extend(share.steps);
            report.is_malformed |= share.is_malformed;
            edits.extend(share.text.map(|text| (outline.span, text)));
            renamed.extend(share.renamed);
        }
    }
    let finish = |(mut report, edits, renamed): (Report, Vec<_>, Vec<_>)| {
        if detail >= Detail::Output {
            report.output = splice(input.text(), edits);
            module.mend(&mut report.output, &renamed);
        }
        report
    };
    Ok(drafts.into_iter().map(finish).collect())
}

/// What one function adds to a report.
#[derive(Clone, Default)]
struct Share {
    findings: Vec<Diagnostic>,
    steps: Vec<Step>,
    is_malformed: bool,
    /// If it has changed, and the output is wanted.
    text: Option<String>,
    renamed: Vec<Renamed>,
}

/// One for each pipeline.
fn shares(
    input: &Input<'_>,
    module: &Module<'_>,
    index: usize,
    pipelines: &[Pipeline<'_>],
    detail: Detail,
) -> Result<Vec<Share>, Finding> {
    // A function that one pipeline has left alone serves the next.
    let mut untouched = None;
    let share = |pipeline: &Pipeline<'_>| {
        let parsed = untouched.take().map_or_else(|| Parsed::new(module, index), Ok)?;
        let before =
            if detail == Detail::Steps { everything(module, &parsed.function) } else { Vec::new() };
        let (name, structure) = (&module.outlines()[index].name, parsed.findings.clone());
        let outcome = pipeline.run(module, parsed, Journal::new(detail == Detail::Steps, None));
        let is_changed = !outcome.events.is_empty();
        let share = Share {
            findings: outcome.findings().map(|finding| input.diagnose(finding, name)).collect(),
            steps: steps(input, module, index, &before, &outcome),
            is_malformed: outcome.was_malformed,
            text: (is_changed && detail >= Detail::Output)
                .then(|| module.listing(&outcome.function).text),
            renamed: outcome.renamed,
        };
        untouched = (!is_changed).then_some(Parsed {
            index,
            function: outcome.function,
            findings: structure,
        });
        Ok(share)
    };
    pipelines.iter().map(share).collect()
}

/// The steps of the passes, then one for each error among `before` that they repaired.
pub(crate) fn steps(
    input: &Input<'_>,
    module: &Module<'_>,
    index: usize,
    before: &[Finding],
    outcome: &Outcome,
) -> Vec<Step> {
    let is_gone =
        |old: &&Finding| old.is_error() && !outcome.checked.iter().any(|new| new.code == old.code);
    let repairs = before.iter().filter(is_gone).map(|old| ir::Step {
        kind: StepKind::Note,
        message: format!("This repairs an error in the input: {}", old.message),
        span: old.span,
    });
    let numbered = outcome.journal.steps.iter().cloned().chain(repairs).zip(1..);
    let function = &module.outlines()[index].name;
    let located = |(step, number): (ir::Step, usize)| Step {
        number,
        kind: step.kind,
        message: step.message,
        function: function.clone(),
        place: input.place(step.span),
    };
    numbered.map(located).collect()
}
