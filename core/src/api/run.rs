//! Runs the passes and the checkers over a whole module, one function at a time.

use serde::Serialize;

use super::input::{Input, find_function};
use super::{Diagnostic, Error, Options, Place};
use crate::check::{everything, subjects};
use crate::dialect::{Listing, Module};
use crate::ir::{self, Journal, StepKind};
use crate::pass::Outcome;
use crate::text::{Finding, Severity};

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

/// Fails only if none of the functions asked for can be read.
pub(crate) fn report(input: &Input<'_>, options: &Options, detail: Detail) -> Result<Report, Error> {
    let (module, text) = (input.module()?, input.text());
    let chosen = match &options.function {
        Some(name) => find_function(&module, name).map(|index| index..index + 1)?,
        None => 0..module.outlines().len(),
    };
    let mut report = Report { checked: subjects(input.snippet.dialect), ..Report::default() };
    let (mut listing, mut printed, mut renamed, mut unreadable) = (Listing::default(), 0, Vec::new(), 0);
    for index in chosen.clone() {
        let outline = &module.outlines()[index];
        let f = match module.parse(index) {
            Ok(f) => f,
            Err(finding) => {
                report.findings.push(input.diagnose(&finding, &outline.name));
                report.is_malformed = true;
                unreadable += 1;
                continue;
            }
        };
        let before = if detail == Detail::Steps { everything(&module, &f) } else { Vec::new() };
        let mut outcome =
            options.pipeline().run(&module, index, f, Journal::new(detail == Detail::Steps, None));
        report.findings.extend(outcome.findings().map(|finding| input.diagnose(finding, &outline.name)));
        report.is_malformed |= outcome.was_malformed;
        report.steps.extend(steps(input, &module, index, &before, &outcome));
        if detail >= Detail::Output && !outcome.events.is_empty() {
            listing.push(&text[printed..outline.span.start as usize]);
            module.print(&outcome.function, &mut listing);
            listing = Listing { text: listing.text, ..Listing::default() };
            printed = outline.span.end as usize;
            renamed.append(&mut outcome.renamed);
        }
    }
    if unreadable > 0 && unreadable == chosen.len() {
        return Err(report.findings.swap_remove(0).into());
    }
    if detail >= Detail::Output {
        report.output = listing.text + &text[printed..];
        module.mend(&mut report.output, &renamed);
    }
    Ok(report)
}

/// The steps of the passes, then one for each error among `before` that they repaired.
pub(crate) fn steps(
    input: &Input<'_>,
    module: &Module<'_>,
    index: usize,
    before: &[Finding],
    outcome: &Outcome,
) -> Vec<Step> {
    let is_gone = |old: &&Finding| old.is_error() && !outcome.checked.iter().any(|new| new.code == old.code);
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
