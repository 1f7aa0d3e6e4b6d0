//! What the page knows of the whole text: its snippets and functions, and the findings at each stage.

use serde::Serialize;

use crate::api::diagnostic::Locator;
use crate::api::input::{Input, read_paste};
use crate::api::link::fits_the_page;
use crate::api::run::{Detail, report};
use crate::api::{Diagnostic, Error, Options, Report};
use crate::dialect::{Dialect, Outline};
use crate::pass::{Bug, Pass};
use crate::paste::named_pass;
use crate::text::Severity;

/// Past this many, findings are counted but not sent.
const MAX_FINDINGS: usize = 500;

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Survey {
    pub snippets: Vec<SnippetSummary>,
    /// As they took effect: with the snippet chosen, and without passes that do not fit it.
    pub options: Options,
    pub passes: Vec<PassSummary>,
    /// Why the passes that were asked for do not run.
    pub misfit: Option<String>,
    /// The switches that are on and change nothing.
    pub idle_bugs: Vec<Bug>,
    /// The pass that a text without code speaks of.
    pub named_pass: Option<Pass>,
    pub functions: Vec<FunctionSummary>,
    /// The input, then the output of each pass.
    pub stages: Vec<StageSummary>,
    pub checked: Vec<&'static str>,
    /// Why the rest is incomplete.
    #[serde(skip)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SnippetSummary {
    pub dialect: Dialect,
    pub title: &'static str,
    pub line: usize,
    /// What its `RUN:` line asks for.
    pub passes: Vec<Pass>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PassSummary {
    pub pass: Pass,
    pub reads: &'static [Dialect],
    pub recipe: &'static str,
    pub bug: Bug,
    pub bug_needs: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FunctionSummary {
    pub name: String,
    pub title: String,
    pub source: [u32; 2],
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StageSummary {
    pub errors: usize,
    pub findings: Vec<Diagnostic>,
}

impl Survey {
    pub fn new(text: &str, options: &Options) -> Survey {
        let summary = |pass: Pass| PassSummary {
            pass,
            reads: pass.reads(),
            recipe: pass.recipe(),
            bug: pass.bug(),
            bug_needs: pass.bug().needs(),
        };
        let mut survey = Survey { passes: Pass::ALL.map(summary).into(), ..Survey::default() };
        survey.failure = survey.fill(text, options).err();
        survey.named_pass = survey.snippets.is_empty().then(|| named_pass(text)).flatten();
        survey
    }

    fn fill(&mut self, text: &str, asked: &Options) -> Result<(), Error> {
        fits_the_page(text)?;
        let input = self.choose_snippet(text, asked)?;
        match asked.pipeline().fits(input.snippet.dialect) {
            Ok(()) => (self.options.passes, self.options.bugs) = (asked.passes.clone(), asked.bugs.clone()),
            Err(finding) => self.misfit = Some(finding.message),
        }
        let module = input.module()?;
        self.functions.extend(module.outlines().iter().map(|Outline { name, span }| FunctionSummary {
            name: name.clone(),
            title: module.title(name).unwrap_or(name.clone()),
            source: input.locator.utf16(input.origin(*span)),
        }));

        let options = &self.options;
        let detail = if options.bugs.is_empty() { Detail::Findings } else { Detail::Output };
        let mut last = Report::default();
        for count in 0..=options.passes.len() {
            last = report(
                &input,
                &Options { passes: options.passes[..count].to_vec(), ..options.clone() },
                detail,
            )?;
            let errors = last.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
            let mut findings = last.findings.clone();
            if findings.len() > MAX_FINDINGS {
                findings.sort_by_key(|finding| finding.severity);
                findings.truncate(MAX_FINDINGS);
            }
            self.stages.push(StageSummary { errors, findings });
        }
        for &bug in &options.bugs {
            let bugs = options.bugs.iter().copied().filter(|&other| other != bug).collect();
            let without = report(&input, &Options { bugs, ..options.clone() }, detail)?;
            self.idle_bugs.extend(
                (without.output == last.output && without.findings.len() == last.findings.len())
                    .then_some(bug),
            );
        }
        self.checked = last.checked;
        Ok(())
    }

    /// The one that was asked for, or else the first that has an error, or else the first that can be read.
    fn choose_snippet<'a>(&mut self, text: &'a str, asked: &Options) -> Result<Input<'a>, Error> {
        let paste = read_paste(text, asked.dialect)?;
        let locator = Locator::new(text);
        for snippet in &paste.snippets {
            let (dialect, line) = (snippet.dialect, locator.place(snippet.span).line);
            self.snippets.push(SnippetSummary {
                dialect,
                title: dialect.title(),
                line,
                passes: snippet.passes.clone(),
            });
        }
        let count = paste.snippets.len();
        let mut inputs = paste
            .snippets
            .into_iter()
            .map(|snippet| Input::new(text, snippet, paste.function.clone()))
            .zip(1..);
        let has_errors = |input: &Result<Input<'_>, Error>| {
            Some(report(input.as_ref().ok()?, &Options::default(), Detail::Findings).ok()?.has_errors())
        };
        let chosen = match asked.snippet.filter(|number| (1..=count).contains(number)) {
            Some(number) => inputs.nth(number - 1),
            None if count == 1 => inputs.next(),
            None => inputs.min_by_key(|(input, _)| std::cmp::Reverse(has_errors(input))),
        };
        let (input, number) = chosen.expect("a paste has a snippet");
        self.options = Options { dialect: asked.dialect, snippet: Some(number), ..Options::default() };
        input
    }
}
