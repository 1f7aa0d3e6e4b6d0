//! What the page knows of the whole text: its snippets and functions, and the findings at each stage.

mod edit;

use serde::Serialize;

use super::comparisons::{Comparisons, Judgement, Made};
use super::{Question, source, stages};
use crate::api::link::fits_the_page;
use crate::dialect::{Authorship, Dialect, Module, Outline, mir};
use crate::document::diagnostic::Locator;
use crate::document::hints::{named_pass, run_line};
use crate::document::input::Input;
use crate::document::judge::Rewrites;
use crate::document::memo::Memo;
use crate::document::outcomes::Outcomes;
use crate::document::report::gather;
use crate::document::{BySnippet, Diagnostic, Document, Error, Options};
use crate::pass::{Bug, Pass, Pipeline};
use crate::text::{Severity, Span, lines};
use crate::triage::log::Log;
use crate::triage::paste::Piece;
use crate::triage::paste::complaints::Complaint;

/// Past this many in a stage, findings are counted but not sent.
const MAX_FINDINGS: usize = 500;

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Survey {
    pub snippets: Vec<SnippetSummary>,
    /// As they took effect: with the snippet chosen, and without passes that do not fit it. No snippet
    /// is chosen while the text is shown as a log.
    pub options: Options,
    pub passes: Vec<PassSummary>,
    /// Why the passes that were asked for do not run.
    pub misfit: Option<String>,
    /// The switches that are on and change nothing.
    pub idle_bugs: Vec<Bug>,
    /// The pass that a text without code speaks of.
    pub named_pass: Option<Pass>,
    /// For LLVM IR, the command that gives its MIR.
    pub llc: Option<String>,
    pub functions: Vec<FunctionSummary>,
    /// The input and then the output of each pass, or the stages of a log.
    pub stages: Vec<StageSummary>,
    /// How many of the last stages are still to be checked.
    pub unchecked: usize,
    /// Whether the text can be shown as a log.
    pub has_log: bool,
    #[serde(skip)]
    pub(super) log: Option<Log>,
    #[serde(skip)]
    pub(super) comparisons: Comparisons,
    /// If only one function was read again, what came of it.
    #[serde(skip)]
    pub(super) outcomes: Option<Outcomes>,
    /// The function that was last edited, and whether that was after the passes ran.
    #[serde(skip)]
    edited: Option<usize>,
    #[serde(skip)]
    is_behind: bool,
    /// What the search for snippets has found.
    #[serde(skip)]
    pieces: Vec<Piece>,
    #[serde(skip)]
    suspect: Option<String>,
    #[serde(skip)]
    complaints: Vec<Complaint>,
    /// The parts of the text that may be the source of its IR.
    #[serde(skip)]
    pub(super) sources: Vec<Span>,
    /// Why the rest is incomplete.
    #[serde(skip)]
    pub(super) failure: Option<Error>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SnippetSummary {
    pub dialect: Dialect,
    pub line: usize,
    /// What its `RUN:` line asks for.
    pub passes: Vec<Pass>,
    #[serde(skip)]
    pub(super) span: Span,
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
    pub source: Option<[u32; 2]>,
    /// It is the compiler's, or from its library.
    pub is_library: bool,
    /// In the module. Empty in a log.
    #[serde(skip)]
    pub(super) span: Span,
}

impl FunctionSummary {
    fn new(input: &Input<'_>, module: &Module<'_>, outline: &Outline) -> FunctionSummary {
        let Outline { name, span } = outline.clone();
        let authorship = Authorship::of(input.snippet.dialect, input.text(), outline);
        FunctionSummary {
            title: module.title(&name).unwrap_or(name.clone()),
            source: Some(input.locator.utf16(extent(input, span))),
            is_library: authorship == Authorship::Compiler,
            name,
            span,
        }
    }
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StageSummary {
    /// Empty for the input.
    pub pass: String,
    /// These three are for a log, where a stage is of one function.
    pub function: String,
    pub is_changed: bool,
    pub is_fragment: bool,
    /// These two cover every snippet.
    pub errors: usize,
    pub findings: Vec<Diagnostic>,
    /// What may be claimed if there are no errors.
    pub verdict: String,
    /// In a log, how it compares with the stage before.
    pub comparison: Option<Judgement>,
    /// What the passes up to it have changed. Nothing in a log.
    #[serde(skip)]
    pub(super) rewrites: Rewrites,
}

impl StageSummary {
    pub(super) fn set_findings(&mut self, mut findings: Vec<Diagnostic>) {
        self.errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        if findings.len() > MAX_FINDINGS {
            findings.retain(|finding| finding.severity != Severity::Note || self.errors == 0);
            findings.truncate(MAX_FINDINGS);
        }
        self.findings = findings;
    }
}

impl Survey {
    /// `compares` asks for the text as a log, even if it looks more like a report with snippets.
    pub(super) fn new(text: &str, options: &Options, compares: bool, memo: &mut Memo) -> Survey {
        let summary = |pass: Pass| PassSummary {
            pass,
            reads: pass.reads(),
            recipe: pass.recipe(),
            bug: pass.bug(),
            bug_needs: pass.bug().needs(),
        };
        let mut survey = Survey { passes: Pass::ALL.map(summary).into(), ..Survey::default() };
        survey.failure = survey.fill(text, options, compares, memo).err();
        survey.named_pass = survey.snippets.is_empty().then(|| named_pass(text)).flatten();
        survey
    }

    /// The document, without another search, and the number of the chosen snippet.
    pub(super) fn document<'a>(&self, text: &'a str) -> (Document<'a>, usize) {
        let (pieces, suspect) = (self.pieces.clone(), self.suspect.clone());
        let complaints = self.complaints.clone();
        let document = Document { text, locator: Locator::new(text), pieces, suspect, complaints };
        (document, self.options.snippet.unwrap_or(1))
    }

    /// The one on show.
    pub(super) fn stage(&self, question: &Question) -> usize {
        match &self.log {
            Some(log) => stages::chosen(log, question, self),
            None => question.viewpoint.stage_among(self.options.passes.len()),
        }
    }

    pub(super) fn check_more(&mut self, text: &str) {
        if let Some(log) = self.log.take() {
            stages::check_more(&log, text, self);
            self.log = Some(log);
        }
    }

    pub(super) fn add_comparison(&mut self, mut made: Made) {
        let stage = &mut self.stages[made.change.stage];
        stage.comparison = self.log.is_some().then(|| made.judgement());
        stage.errors += made.listed.iter().filter(|finding| finding.is_error()).count();
        stage.findings.append(&mut made.listed);
        self.comparisons.add(made);
    }

    fn fill(
        &mut self,
        text: &str,
        asked: &Options,
        compares: bool,
        memo: &mut Memo,
    ) -> Result<(), Error> {
        fits_the_page(text.len())?;
        let document = Document::read(text, asked)?;
        self.snippets.extend(document.pieces.iter().map(|piece| SnippetSummary {
            dialect: piece.dialect,
            line: document.locator.place(piece.span).line,
            passes: run_line(&text[piece.span.range()], piece.dialect),
            span: piece.span,
        }));

        self.sources = source::candidates(text, &document.pieces);

        let log = Log::read(text, || document.pieces.clone());
        self.has_log = log.is_some();
        let wants_log = |log: &Log| {
            let is_natural =
                || asked.snippet.is_none() && stages::is_the_point(log, &document, asked);
            asked.passes.is_empty() && (compares || is_natural())
        };
        if let Some(log) = log.filter(wants_log) {
            stages::summarize(&log, self);
            self.log = Some(log);
            return Ok(());
        }

        // Passes that read no snippet do not keep the page from showing the text.
        let all = Options { snippet: None, ..asked.clone() };
        let all = if document.fitting(&all).is_ok() {
            all
        } else {
            Options { passes: Vec::new(), bugs: Vec::new(), ..all }
        };
        let is_alone = document.pieces.len() == 1;
        let reports = if is_alone { BySnippet::new() } else { document.check_each(&all)? };

        let opening =
            || document.opening(&all, &document.combine(reports.clone()).findings).ok()?.number;
        let snippet = match asked.snippet {
            Some(number) if document.numbers(asked).is_ok() => Some(number),
            _ if is_alone => None,
            _ => opening(),
        };
        self.options = Options { dialect: asked.dialect, snippet, ..Options::default() };
        (self.pieces, self.suspect) = (document.pieces.clone(), document.suspect.clone());
        self.complaints = document.complaints.clone();

        let input = document.input(snippet.unwrap_or(1))?;
        let (dialect, module) = (input.snippet.dialect, input.module());
        match asked.pipeline().fits(dialect) {
            Ok(()) => {
                (self.options.passes, self.options.bugs) =
                    (asked.passes.clone(), asked.bugs.clone())
            }
            Err(finding) => self.misfit = Some(finding.message),
        }
        self.llc = (dialect == Dialect::Llvm).then(|| mir::llc_command(text));
        let summary = |outline| FunctionSummary::new(&input, &module, outline);
        self.functions = module.outlines().iter().map(summary).collect();
        self.run_passes(&document, &input, &module, reports, memo)
    }

    /// On the snippet on show. `others` has the rest, at their last stage.
    fn run_passes(
        &mut self,
        document: &Document<'_>,
        input: &Input<'_>,
        module: &Module<'_>,
        others: BySnippet,
        memo: &mut Memo,
    ) -> Result<(), Error> {
        // Each stage, and then the last one again without each of its switches.
        let Options { passes, bugs, .. } = &self.options;
        let all_but = |bug: &Bug| bugs.iter().copied().filter(|other| other != bug).collect();
        let fewer: Vec<Vec<Bug>> = bugs.iter().map(all_but).collect();
        let mut pipelines = Pipeline { passes, bugs }.stages();
        pipelines.extend(fewer.iter().map(|bugs| Pipeline { passes, bugs }));

        let functions;
        (functions, self.outcomes) = memo.judge_all(input, module, &pipelines);
        let reports = gather(input, module, None, functions, pipelines.len())?;
        let rewrites = (0..).map(|pipeline| Rewrites::of(module, None, functions, pipeline));
        let mut stages: Vec<_> = reports.into_iter().zip(rewrites).collect();
        let without = stages.split_off(passes.len() + 1);

        let (last, its_rewrites) = &stages[passes.len()];
        for (&bug, (other, rewrites)) in bugs.iter().zip(&without) {
            if rewrites == its_rewrites && other.findings.len() == last.findings.len() {
                self.idle_bugs.push(bug);
            }
        }

        let names = std::iter::once("").chain(passes.iter().map(|pass| pass.name()));
        for (pass, (report, rewrites)) in names.zip(stages) {
            let mut all = others.clone();
            all.insert(self.options.snippet.unwrap_or(1), Ok(report));
            let whole = document.combine(all);

            let mut stage = StageSummary {
                pass: pass.to_owned(),
                rewrites,
                verdict: whole.verdict(),
                ..StageSummary::default()
            };
            stage.set_findings(whole.findings);
            self.stages.push(stage);
        }
        Ok(())
    }
}

/// Where in the paste the function at `span` of the IR lies. In C++, from its name to its last statement.
fn extent(input: &Input<'_>, span: Span) -> Span {
    let origin = input.origin(span);
    if input.lowered.is_none() {
        return origin;
    }
    let ends = lines(input.text(), span).map(|line| input.origin(line.span).end);
    Span { end: ends.max().unwrap_or(origin.end), ..origin }
}
