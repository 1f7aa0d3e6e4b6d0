//! Runs the passes and the checkers over one function.

use std::sync::Arc;

use super::Step;
use super::input::Input;
use crate::check::{Judged, everything};
use crate::dialect::{Module, Renamed};
use crate::ir::{self, Journal, StepKind};
use crate::pass::{Outcome, Parsed, Pipeline};
use crate::text::{Finding, Span, splice};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    Findings,
    Output,
    Steps,
}

/// What each pipeline makes of one function, or why the function cannot be read.
pub(crate) type FunctionResult = Result<Vec<FunctionReport>, Finding>;

pub(crate) struct FunctionReport {
    pub findings: Vec<Finding>,
    pub steps: Vec<Step>,
    pub judged: Judged,
    pub is_malformed: bool,
    pub is_changed: bool,
    /// If it has changed, and the output is wanted.
    text: Option<Arc<str>>,
    renamed: Vec<Renamed>,
}

impl FunctionReport {
    /// Without its steps.
    pub fn new(module: &Module<'_>, outcome: &Outcome, detail: Detail) -> FunctionReport {
        let is_changed = !outcome.events.is_empty();
        let wants_text = is_changed && detail >= Detail::Output;
        FunctionReport {
            findings: outcome.findings().cloned().collect(),
            steps: Vec::new(),
            judged: Judged::new(module, &outcome.function, outcome.findings()),
            is_malformed: outcome.was_malformed,
            is_changed,
            text: wants_text.then(|| module.listing(&outcome.function).text.into()),
            renamed: outcome.renamed.clone(),
        }
    }
}

pub(crate) fn judge(
    input: &Input<'_>,
    module: &Module<'_>,
    index: usize,
    pipelines: &[Pipeline<'_>],
    detail: Detail,
) -> FunctionResult {
    let mut reports = Vec::new();
    // A function that one pipeline has left alone serves the next.
    let mut untouched = None;
    for pipeline in pipelines {
        let parsed = untouched.take().map_or_else(|| Parsed::new(module, index), Ok)?;
        let structure = parsed.findings.clone();
        let explains = detail == Detail::Steps;
        let before = if explains { everything(module, &parsed.function) } else { Vec::new() };

        let outcome = pipeline.run(module, parsed, Journal::new(explains, None));
        let steps = steps(input, module, index, &before, &outcome);
        reports.push(FunctionReport { steps, ..FunctionReport::new(module, &outcome, detail) });

        if outcome.events.is_empty() {
            untouched = Some(Parsed { index, function: outcome.function, findings: structure });
        }
    }
    Ok(reports)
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
        |old: &&Finding| old.is_error() && !outcome.findings().any(|new| new.code == old.code);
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

/// How the output of a pipeline differs from its input. It is put together only if somebody wants to see it.
#[derive(Default, PartialEq)]
pub(crate) struct Rewrites {
    functions: Vec<(Span, Arc<str>)>,
    renamed: Vec<Renamed>,
}

impl Rewrites {
    /// What pipeline number `pipeline` has made of `functions`, which are all of the module or the `only` one.
    pub fn of(
        module: &Module<'_>,
        only: Option<usize>,
        functions: &[FunctionResult],
        pipeline: usize,
    ) -> Rewrites {
        let mut rewrites = Rewrites::default();
        for (function, outline) in functions.iter().zip(&module.outlines()[only.unwrap_or(0)..]) {
            let Ok(parts) = function else { continue };
            let FunctionReport { text, renamed, .. } = &parts[pipeline];
            rewrites.functions.extend(text.clone().map(|text| (outline.span, text)));
            rewrites.renamed.extend_from_slice(renamed);
        }
        rewrites
    }

    /// The whole output. `module` was opened from `text`.
    pub fn apply(&self, text: &str, module: &Module<'_>) -> String {
        let mut output = splice(text, self.functions.iter().map(|(span, new)| (*span, new)));
        module.mend(&mut output, &self.renamed);
        output
    }
}
