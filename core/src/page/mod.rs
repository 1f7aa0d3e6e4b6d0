//! What the page asks for. The page is built from the same commit, so none of this is promised to others.
//! Offsets are in UTF-16 units.

mod appendix;
mod comparisons;
mod compiled;
mod diff;
mod export;
mod headline;
mod inspection;
mod life;
mod look;
mod picture;
mod runs;
mod source;
mod stages;
mod study;
mod survey;
#[cfg(test)]
mod tests;
mod trace;

use serde::{Deserialize, Serialize};

use self::comparisons::{Comparing, Made};
pub use self::compiled::Program;
use self::compiled::{Origin, Written};
pub use self::headline::Headline;
use self::inspection::Inspection;
pub use self::stages::Touched;
use self::survey::Survey;
pub use crate::api::link::{decode, encode};
use crate::api::{Diagnostic, Error, GraphFormat, Mark, Options, Reducer};
use crate::compare::Effort;
use crate::document::diagnostic::Locator;
use crate::document::memo::Memo;
use crate::document::pair::Pair;
pub use crate::document::state::{Exercise, OnScreen, Selection, State, Viewpoint};
use crate::text::{LineIndex, Span};

/// All that a [`View`] depends on, apart from the text.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Question {
    pub options: Options,
    pub viewpoint: Viewpoint,
    /// If the text is Clang's output, the text in the editor that it was compiled from.
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub source: Option<String>,
}

/// All that the page shows for one [`Question`].
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct View<'a> {
    pub survey: &'a Survey,
    /// Which of the survey's stages is on show.
    pub stage: usize,
    /// The snippet that holds it, counting from 1.
    pub snippet: usize,
    pub inspection: Option<Inspection>,
    /// Why there is no inspection.
    pub problem: Option<Diagnostic>,
    /// While there is one, [`Playground::compare_one`] has more to do.
    pub comparing: Option<Comparing>,
    /// Only if the question has a source.
    pub written: Option<Written>,
}

impl View<'_> {
    /// The appendix of its inspection, a line feed, and then one line of JSON.
    pub fn into_bytes(mut self) -> Vec<u8> {
        let appendix = self.inspection.as_mut().map(|it| std::mem::take(&mut it.appendix));
        let mut bytes = appendix.unwrap_or_default().into_bytes();
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, &self).expect("a view is plain data");
        bytes
    }
}

/// How far a reduction has come.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct Progress<'a> {
    best: &'a str,
    tries: usize,
    /// At the start, and now.
    lines: (usize, usize),
    is_done: bool,
}

impl<'a> Progress<'a> {
    pub fn of(reducer: &'a Reducer, is_done: bool) -> Self {
        Progress { best: reducer.best(), tries: reducer.tries(), lines: reducer.lines(), is_done }
    }
}

/// Holds the text and its survey, so that looking around in it only costs one function.
#[derive(Default)]
pub struct Playground {
    text: String,
    /// What the survey depends on: the options, and whether listings are taken as stages.
    surveyed: (Options, bool),
    survey: Option<Survey>,
    /// It outlives the text, for the sake of the next one.
    memo: Memo,
}

impl Playground {
    pub fn new(text: &str) -> Playground {
        Playground { text: text.to_owned(), ..Playground::default() }
    }

    /// Puts `insert` in place of a part of the text.
    pub fn edit(&mut self, [from, to]: [u32; 2], insert: &str) {
        let index = LineIndex::new(&self.text);
        let place = Span { start: index.utf8(from), end: index.utf8(to) };
        self.survey = self.survey.take().and_then(|it| it.follow(&self.text, place, insert));
        self.text.replace_range(place.range(), insert);
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// While a log has unchecked stages, each call checks some more.
    pub fn view(&mut self, question: &Question) -> View<'_> {
        let (mut comparing, mut written) = (None, None);
        let inspection = self.look(question, |pair, text, survey| {
            let stage = survey.stage(question);
            if survey.comparisons.waiting_for(&pair, stage).is_some() {
                comparing = Some(Comparing { done: 0, total: 1 });
            }
            let origin = question.source.as_deref().map(Origin::new);
            let findings = &survey.stages[stage].findings;
            written = origin.map(|origin| origin.written(&pair.shown, findings));
            Inspection::new(pair, text, &question.viewpoint, survey, stage)
        });
        let problem = inspection.as_ref().err().map(|error| error.diagnostic().clone());

        let (_, survey, _) = self.survey(question);
        let stage = survey.stage(question);
        let snippet = match &survey.log {
            Some(log) => {
                let waiting = survey.comparisons.waiting_in(log, stage).len();
                let total = log.to_compare().len();
                comparing = (waiting > 0).then(|| Comparing { done: total - waiting, total });

                let start = log.stages[stage].span.start;
                survey.snippets.partition_point(|snippet| snippet.span.start <= start).max(1)
            }
            None => survey.options.snippet.unwrap_or(1),
        };
        View { survey, stage, snippet, problem, comparing, written, inspection: inspection.ok() }
    }

    /// Makes the next comparison that the view waits for. True if a quick one is waiting behind it.
    pub fn compare_one(&mut self, question: &Question) -> bool {
        let (text, survey, _) = self.survey(question);
        let stage = survey.stage(question);
        let Some(log) = &survey.log else {
            let made = self.look(question, |pair, _, survey| {
                let (change, effort) = survey.comparisons.waiting_for(&pair, stage)?;
                Made::of_pass(&pair, change, effort)
            });
            if let (Ok(Some(made)), Some(survey)) = (made, &mut self.survey) {
                survey.add_comparison(made);
            }
            return false;
        };

        // Checking a stage sets its list of findings, and comparing adds to it.
        let waiting = survey.comparisons.waiting_in(log, stage);
        let Some(&(change, effort)) = waiting.first().filter(|_| survey.unchecked == 0) else {
            return false;
        };
        survey.add_comparison(Made::in_log(log, text, change, effort));
        waiting.get(1).is_some_and(|&(_, effort)| effort == Effort::Quick)
    }

    /// The graphs on show. `tints` has the overlay: for each picture, a tint for each block.
    pub fn export(
        &mut self,
        question: &Question,
        format: GraphFormat,
        tints: &[Vec<u8>],
    ) -> Result<String, Error> {
        self.look(question, |pair, _, _| export::write(&pair, &question.viewpoint, format, tints))
    }

    /// The blocks on show in which the chosen value is alive.
    pub fn life(
        &mut self,
        question: &Question,
        selection: &Selection,
    ) -> Result<Vec<usize>, Error> {
        self.look(question, |pair, _, _| life::blocks(&pair.shown, selection))
    }

    /// In a log, the next stage that does something to the chosen instruction.
    pub fn next_touch(&mut self, question: &Question, selection: &Selection) -> Option<Touched> {
        let offset = self.look(question, |Pair { shown, .. }, _, _| {
            let flow = shown.module.flow(&shown.function);
            let block = selection.block.as_deref()?;
            let node = flow.nodes.iter().find(|node| *node.name == *block)?;
            Some(shown.input.origin(shown.function[*node.ops.get(selection.op?)?].span).start)
        });

        let (text, survey, _) = self.survey(question);
        let (stage, how, span) =
            survey.log.as_ref()?.next_touch(text, survey.stage(question), offset.ok()??)?;
        Some(Touched { stage, how, from: Locator::new(text).utf16(span)[0] })
    }

    /// The text as an answer to `exercise`.
    pub fn mark(&self, exercise: &Exercise) -> Result<Mark, Error> {
        crate::api::mark::mark_text(exercise, &self.text)
    }

    /// The fragment of a link to the text, seen like this.
    pub fn link(&self, question: Question, selection: Selection) -> String {
        let Question { options, viewpoint, .. } = question;
        encode(&State {
            text: self.text.clone(),
            options,
            sight: OnScreen { viewpoint, selection },
        })
    }

    /// The fragment of a link to only the stage of a log that is on show, and the one before it.
    pub fn link_to_stages(&mut self, question: Question, selection: Selection) -> Option<String> {
        let (text, survey, _) = self.survey(&question);
        let text = stages::excerpt(survey.log.as_ref()?, text, survey.stage(&question))?;
        let viewpoint = Viewpoint { stage: Some(1), compares: true, ..question.viewpoint };
        let selection = Selection { clang: None, tour: None, ..selection };
        Some(encode(&State { text, sight: OnScreen { viewpoint, selection }, ..State::default() }))
    }

    /// After an edit, it is behind until the next [look](Self::look).
    fn survey(&mut self, question: &Question) -> (&str, &mut Survey, &mut Memo) {
        let options = Options { function: None, ..question.options.clone() };
        let wanted = (options, question.viewpoint.compares);
        if wanted != self.surveyed {
            self.surveyed = wanted;
            self.survey = None;
        }

        let (options, compares) = &self.surveyed;
        let survey = || Survey::new(&self.text, options, *compares, &mut self.memo);
        (&self.text, self.survey.get_or_insert_with(survey), &mut self.memo)
    }
}

#[cfg(all(test, feature = "typescript"))]
#[test]
fn export_bindings_of_requests() {
    use ts_rs::TS;
    let config = ts_rs::Config::from_env();
    Question::export_all(&config).unwrap();
    Selection::export_all(&config).unwrap();
    State::export_all(&config).unwrap();
    GraphFormat::export_all(&config).unwrap();
}
