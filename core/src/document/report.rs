//! Runs the passes and the checkers over one snippet. Each core holds one function at a time.

use std::ops::Range;

use serde::Serialize;

use super::input::{Input, find_function};
use super::threads::on_all_cores;
use super::{Diagnostic, Error, Place, StageVerdict, comparisons, repeats};
use crate::check::{Coverage, Judged, everything};
use crate::dialect::{Module, Renamed};
use crate::ir::{self, Journal, StepKind};
use crate::pass::{Outcome, Parsed, Pipeline};
use crate::text::{Finding, splice};
use crate::triage::paste;

/// What came of running the passes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The IR after the passes. Empty from [`check`](crate::check).
    #[serde(skip)]
    pub output: String,
    /// What the passes raised, and what the checkers say of their output.
    pub findings: Vec<Diagnostic>,
    /// Empty except from [`explain`](crate::explain).
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// Some function does not parse, or breaks the rules of structure that all dialects share.
    #[serde(skip)]
    pub is_malformed: bool,
    /// The checks that ran to their end in every function that they apply to.
    pub checked: Vec<&'static str>,
    /// How far each check got.
    pub coverage: Vec<Coverage>,
    /// From [`check`](crate::check), one for each change between two versions of a function in the text.
    pub comparisons: Vec<StageVerdict>,
    /// How many functions were read.
    pub functions: usize,
    /// How many pieces of code the text has.
    pub snippets: usize,
    /// Which of them `output` is, counting from 1.
    #[serde(skip)]
    pub snippet: Option<usize>,
    #[serde(skip)]
    pub(crate) judged: Vec<Judged>,
    /// How many snippets could not be read.
    #[serde(skip)]
    pub(crate) refused: usize,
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
        self.findings.iter().any(Diagnostic::is_error)
    }

    /// What a report without errors may claim, in a line on what was checked and more on what was not.
    pub fn verdict(&self) -> String {
        let mut lines = Vec::new();
        if self.findings.iter().any(Diagnostic::is_complaint) {
            lines.push("The compiler's verifier complains. By Edgecase's own checks:".to_owned());
        }
        lines.push(match self.functions {
            0 => "No verdict: no function has a body.".to_owned(),
            _ => Coverage::verdict(&self.coverage),
        });
        if self.refused > 0 {
            lines.push(format!("Not read: {} of {} snippets.", self.refused, self.snippets));
        }
        match &self.comparisons[..] {
            [] => {}
            [only] => lines.push(format!("The two versions: {}: {}.", only.verdict, only.reason)),
            all => lines.push(comparisons::tally(all.iter().map(|each| each.verdict))),
        }
        lines.join("\n")
    }

    /// Adds the findings on another snippet.
    pub(crate) fn absorb(&mut self, other: Report) {
        self.findings.extend(other.findings);
        self.judged.extend(other.judged);
        self.is_malformed |= other.is_malformed;
    }

    pub(crate) fn refuse(&mut self, note: Diagnostic) {
        self.findings.push(note);
        self.refused += 1;
    }

    /// Brings the figures up to date with the functions that were judged.
    pub(crate) fn counted(mut self) -> Report {
        self.functions = self.judged.len();
        self.coverage = Coverage::of(&self.judged);
        let whole = self.coverage.iter().filter(|coverage| coverage.is_whole());
        self.checked = whole.map(|coverage| coverage.check).collect();
        self
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Detail {
    Findings,
    Output,
    Steps,
}

/// On all functions, or only on the one called `function`.
pub(crate) fn report(
    input: &Input<'_>,
    function: Option<&str>,
    pipeline: Pipeline<'_>,
    detail: Detail,
) -> Result<Report, Error> {
    let module = input.module();
    let only = function.map(|name| find_function(&module, name)).transpose()?;
    Ok(reports(input, &module, only, &[pipeline], detail)?.remove(0))
}

/// One for each pipeline, in one walk over the functions. Fails only if none of them can be read.
pub(crate) fn reports(
    input: &Input<'_>,
    module: &Module<'_>,
    only: Option<usize>,
    pipelines: &[Pipeline<'_>],
    detail: Detail,
) -> Result<Vec<Report>, Error> {
    let outlines = module.outlines();
    if outlines.is_empty() && !module.is_closed() {
        input.some_function(module)?;
    }
    let chosen: Range<usize> = only.map_or(0..outlines.len(), |index| index..index + 1);
    let functions =
        on_all_cores(chosen.clone(), |index| judge(input, module, index, pipelines, detail));
    if let Some(Err(first)) = functions.first()
        && functions.iter().all(Result::is_err)
    {
        return Err(input.diagnose(first, &outlines[chosen.start].name).into());
    }

    let mut blank = Report { snippet: input.number, ..Report::default() };
    if only.is_none() {
        let strays = paste::strays(input.text(), input.snippet.dialect, outlines);
        blank.is_malformed = strays.iter().any(Finding::is_error);
        blank.findings.extend(strays.iter().map(|stray| input.diagnose(stray, "")));
    }

    // For each pipeline: the report, the functions that have changed, and the blocks that were renamed.
    let mut drafts = vec![(blank, Vec::new(), Vec::new()); pipelines.len()];
    for (function, outline) in functions.into_iter().zip(&outlines[chosen]) {
        let parts = function.unwrap_or_else(|unreadable| {
            let findings = vec![input.diagnose(&unreadable, &outline.name)];
            vec![
                FunctionReport { findings, is_malformed: true, ..Default::default() };
                pipelines.len()
            ]
        });
        for ((report, edits, renamed), part) in drafts.iter_mut().zip(parts) {
            report.findings.extend(part.findings);
            report.steps.extend(part.steps);
            report.judged.extend(part.judged);
            report.is_malformed |= part.is_malformed;
            edits.extend(part.text.map(|text| (outline.span, text)));
            renamed.extend(part.renamed);
        }
    }

    let finish = |(mut report, edits, renamed): (Report, Vec<_>, Vec<_>)| {
        if detail >= Detail::Output {
            report.output = splice(input.text(), edits);
            module.mend(&mut report.output, &renamed);
        }
        repeats::fold(&mut report.findings);
        report.counted()
    };
    Ok(drafts.into_iter().map(finish).collect())
}

/// What one function adds to a report.
#[derive(Clone, Default)]
struct FunctionReport {
    findings: Vec<Diagnostic>,
    steps: Vec<Step>,
    /// None if it does not parse.
    judged: Option<Judged>,
    is_malformed: bool,
    /// If it has changed, and the output is wanted.
    text: Option<String>,
    renamed: Vec<Renamed>,
}

/// One for each pipeline.
fn judge(
    input: &Input<'_>,
    module: &Module<'_>,
    index: usize,
    pipelines: &[Pipeline<'_>],
    detail: Detail,
) -> Result<Vec<FunctionReport>, Finding> {
    let name = &module.outlines()[index].name;
    let mut reports = Vec::new();
    // A function that one pipeline has left alone serves the next.
    let mut untouched = None;
    for pipeline in pipelines {
        let parsed = untouched.take().map_or_else(|| Parsed::new(module, index), Ok)?;
        let structure = parsed.findings.clone();
        let explains = detail == Detail::Steps;
        let before = if explains { everything(module, &parsed.function) } else { Vec::new() };

        let outcome = pipeline.run(module, parsed, Journal::new(explains, None));
        let is_changed = !outcome.events.is_empty();
        let wants_text = is_changed && detail >= Detail::Output;
        let complaints = input.complaints_about(index).filter(|_| !is_changed);
        let findings = complaints.chain(outcome.findings());
        reports.push(FunctionReport {
            findings: findings.map(|finding| input.diagnose(finding, name)).collect(),
            steps: steps(input, module, index, &before, &outcome),
            judged: Some(Judged::new(module, &outcome.function, outcome.findings())),
            is_malformed: outcome.was_malformed,
            text: wants_text.then(|| module.listing(&outcome.function).text),
            renamed: outcome.renamed,
        });

        if !is_changed {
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
