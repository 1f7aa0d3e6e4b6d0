//! The findings on one snippet, gathered from its functions. Each core holds one function at a time.

use serde::Serialize;

use super::input::{Input, find_function};
use super::judge::{Detail, FunctionResult, Rewrites, judge};
use super::threads::on_all_cores;
use super::{Diagnostic, Error, Place, StageVerdict, comparisons, repeats};
use crate::check::{Coverage, Judged};
use crate::dialect::Module;
use crate::ir::StepKind;
use crate::pass::Pipeline;
use crate::text::Finding;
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
    /// Some of the IR is Edgecase's own lowering of C++, and so says nothing of Clang.
    #[serde(skip)]
    pub is_lowered: bool,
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
        self.is_lowered |= other.is_lowered;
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

/// On all functions, or only on the one called `function`.
pub(crate) fn report(
    input: &Input<'_>,
    function: Option<&str>,
    pipeline: Pipeline<'_>,
    detail: Detail,
) -> Result<Report, Error> {
    let module = input.module();
    let only = function.map(|name| find_function(&module, name)).transpose()?;
    let chosen = only.map_or(0..module.outlines().len(), |index| index..index + 1);
    let functions = on_all_cores(chosen, |index| judge(input, &module, index, &[pipeline], detail));

    let mut report = gather(input, &module, only, &functions, 1)?.remove(0);
    if detail >= Detail::Output {
        report.output = Rewrites::of(&module, only, &functions, 0).apply(input.text(), &module);
    }
    Ok(report)
}

/// A report, without its output, on what each of so many `pipelines` has made of `functions`. Those are all of
/// the module, or the `only` one. Fails if none of them can be read.
pub(crate) fn gather(
    input: &Input<'_>,
    module: &Module<'_>,
    only: Option<usize>,
    functions: &[FunctionResult],
    pipelines: usize,
) -> Result<Vec<Report>, Error> {
    let (outlines, first) = (module.outlines(), only.unwrap_or(0));
    if outlines.is_empty() && !module.is_closed() {
        input.some_function(module)?;
    }
    if let Some(Err(unreadable)) = functions.first()
        && functions.iter().all(Result::is_err)
    {
        return Err(input.diagnose(unreadable, &outlines[first].name).into());
    }

    let mut report =
        Report { snippet: input.number, is_lowered: input.lowered.is_some(), ..Report::default() };
    if only.is_none() {
        let strays = paste::strays(input.text(), input.snippet.dialect, outlines);
        report.is_malformed = strays.iter().any(Finding::is_error);
        report.findings.extend(strays.iter().map(|stray| input.diagnose(stray, "")));
    }

    let mut reports = vec![report; pipelines];
    for (function, index) in functions.iter().zip(first..) {
        let diagnose = |finding| input.diagnose(finding, &outlines[index].name);
        for (pipeline, report) in reports.iter_mut().enumerate() {
            match function {
                Ok(parts) => {
                    let part = &parts[pipeline];
                    let complaints = input.complaints_about(index).filter(|_| !part.is_changed);
                    report.findings.extend(complaints.chain(&part.findings).map(diagnose));
                    report.steps.extend_from_slice(&part.steps);
                    report.judged.push(part.judged);
                    report.is_malformed |= part.is_malformed;
                }
                Err(unreadable) => {
                    report.findings.push(diagnose(unreadable));
                    report.is_malformed = true;
                }
            }
        }
    }
    reports.iter_mut().for_each(|report| repeats::fold(&mut report.findings));
    Ok(reports.into_iter().map(Report::counted).collect())
}
