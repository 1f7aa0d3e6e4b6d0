//! Runs the passes and the checkers over a whole module, one function at a time.

use std::ops::Range;

use serde::Serialize;

use super::input::{Input, find_function};
use super::{Diagnostic, Error, Options, Place};
use crate::check::{everything, structure, subjects};
use crate::dialect::{Listing, Module, Renamed};
use crate::ir::{self, Journal, StepKind};
use crate::pass::{Outcome, Pipeline};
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

pub(crate) fn report(input: &Input<'_>, options: &Options, detail: Detail) -> Result<Report, Error> {
    let module = input.module()?;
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
    let (text, mut unreadable) = (input.text(), Vec::new());
    let mut drafts: Vec<Draft> = pipelines.iter().map(|_| Draft::default()).collect();
    for index in chosen.clone() {
        let outline = &module.outlines()[index];
        // A function that one pipeline has left alone serves the next.
        let mut untouched = None;
        for (pipeline, Draft { report, listing, printed, renamed }) in pipelines.iter().zip(&mut drafts) {
            let parse = || module.parse(index).map(|f| (structure(module, &f), f));
            let (faults, f) = match untouched.take().map_or_else(parse, Ok) {
                Ok(parsed) => parsed,
                Err(finding) => {
                    report.findings.push(input.diagnose(&finding, &outline.name));
                    report.is_malformed = true;
                    unreadable.push(index);
                    continue;
                }
            };
            let before = if detail == Detail::Steps { everything(module, &f) } else { Vec::new() };
            let journal = Journal::new(detail == Detail::Steps, None);
            let mut outcome = pipeline.run_checked(module, index, (f, faults.clone()), journal);
            report.findings.extend(outcome.findings().map(|finding| input.diagnose(finding, &outline.name)));
            report.is_malformed |= outcome.was_malformed;
            report.steps.extend(steps(input, module, index, &before, &outcome));
            if outcome.events.is_empty() {
                untouched = Some((faults, outcome.function));
            } else if detail >= Detail::Output {
                listing.push(&text[*printed..outline.span.start as usize]);
                module.print(&outcome.function, listing);
                *listing = Listing { text: std::mem::take(&mut listing.text), ..Listing::default() };
                *printed = outline.span.end as usize;
                renamed.append(&mut outcome.renamed);
            }
        }
    }
    unreadable.dedup();
    if !chosen.is_empty() && unreadable.len() == chosen.len() {
        return Err(drafts[0].report.findings.swap_remove(0).into());
    }
    let finish = |Draft { mut report, listing, printed, renamed }| {
        if detail >= Detail::Output {
            report.output = listing.text + &text[printed..];
            module.mend(&mut report.output, &renamed);
        }
        Report { checked: subjects(input.snippet.dialect), snippets: input.count, ..report }
    };
    Ok(drafts.into_iter().map(finish).collect())
}

/// A report in the making. Its output is `listing`, and then the input from `printed` on.
#[derive(Default)]
struct Draft {
    report: Report,
    listing: Listing,
    printed: usize,
    renamed: Vec<Renamed>,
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
