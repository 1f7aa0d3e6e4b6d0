//! What the page asks for. The page is built from the same commit, so none of this is promised to others.
//! Offsets are in UTF-16 units.

mod diff;
mod inspection;
mod life;
mod picture;
mod runs;
mod stages;
mod survey;

use serde::Serialize;

use self::inspection::Inspection;
use self::stages::Touched;
use self::survey::Survey;
pub use crate::api::link::{decode, encode};
use crate::api::{Diagnostic, Error, GraphFormat, Options, Reducer};
use crate::document::diagnostic::Locator;
use crate::document::input::{Input, find_function};
pub use crate::document::state::State;
use crate::document::version::{Pair, default_function};
use crate::text::Severity;

/// All that the page shows for one [`State`].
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

/// Remembers its survey of the whole text, so that looking around in it only costs one function.
#[derive(Default)]
pub struct Playground {
    /// What the survey depends on.
    question: (String, Options, bool),
    survey: Option<Survey>,
}

impl Playground {
    /// While a log has unchecked stages, each call checks some more.
    pub fn view(&mut self, state: &State) -> View<'_> {
        let survey = self.survey(state);
        survey.check_more(&state.text);
        let stage = stage(state, survey);
        let inspection = look(state, survey, |pair| Inspection::new(pair, state, survey, stage));
        let holds =
            |start| survey.snippets.partition_point(|snippet| snippet.span.start <= start).max(1);
        let snippet = survey
            .log
            .as_ref()
            .map(|log| holds(log.stages[stage].span.start))
            .or(survey.options.snippet);
        let problem = inspection.as_ref().err().map(|error| error.diagnostic().clone());
        View { survey, stage, snippet: snippet.unwrap_or(1), problem, inspection: inspection.ok() }
    }

    /// The graph on show.
    pub fn export(&mut self, state: &State, format: GraphFormat) -> Result<String, Error> {
        look(state, self.survey(state), |pair| {
            crate::api::graph::write(&pair.shown, &state.sight, format)
        })
    }

    /// The blocks on show in which the chosen value is alive.
    pub fn life(&mut self, state: &State) -> Result<Vec<usize>, Error> {
        look(state, self.survey(state), |pair| life::blocks(&pair.shown, &state.sight))
    }

    /// In a log, the next stage that does something to the chosen instruction.
    pub fn next_touch(&mut self, state: &State) -> Option<Touched> {
        let (survey, sight) = (&*self.survey(state), &state.sight);
        let offset = look(state, survey, |Pair { shown, .. }| {
            let flow = shown.module.flow(&shown.function);
            let node = flow.nodes.iter().find(|node| sight.block.as_deref() == Some(&node.name))?;
            Some(shown.input.origin(shown.function[*node.ops.get(sight.op?)?].span).start)
        });
        let (stage, how, span) =
            survey.log.as_ref()?.next_touch(&state.text, stage(state, survey), offset.ok()??)?;
        Some(Touched { stage, how, from: Locator::new(&state.text).utf16(span)[0] })
    }

    fn survey(&mut self, state: &State) -> &mut Survey {
        let (options, compares) =
            (Options { function: None, ..state.options.clone() }, state.sight.compares);
        let (text, old_options, compared) = &self.question;
        if (text, old_options, *compared) != (&state.text, &options, compares) {
            *self = Playground {
                question: (state.text.clone(), options.clone(), compares),
                survey: None,
            };
        }
        self.survey.get_or_insert_with(|| Survey::new(&state.text, &options, compares))
    }
}

fn stage(state: &State, survey: &Survey) -> usize {
    let last = survey.options.passes.len();
    match &survey.log {
        Some(log) => stages::chosen(log, state, survey),
        None => state
            .sight
            .stage
            .filter(|_| state.sight.step.is_none())
            .map_or(last, |stage| stage.min(last)),
    }
}

/// The versions borrow from the input, so they cannot be returned, only looked at.
fn look<T>(state: &State, survey: &Survey, answer: impl FnOnce(Pair<'_>) -> T) -> Result<T, Error> {
    if let Some(failure) = &survey.failure {
        return Err(failure.clone());
    }
    if let Some(log) = &survey.log {
        return stages::look(log, &state.text, stage(state, survey), answer);
    }
    let (piece, suspect) =
        survey.chosen.clone().expect("a text that is no log has a chosen snippet");
    let input = Input::new(&state.text, piece.snippet(&state.text), suspect)?;
    let module = input.module();
    // Any stage's error counts, so that the choice does not jump as the user goes from one to the next.
    let mut findings = survey.stages.iter().rev().flat_map(|stage| &stage.findings);
    let faulty = findings
        .find(|finding| {
            finding.severity == Severity::Error && finding.snippet == survey.options.snippet
        })
        .map(|finding| &finding.function);
    let index =
        match state.options.function.as_ref().and_then(|name| find_function(&module, name).ok()) {
            Some(index) => index,
            None => default_function(&input, &module, |name| {
                faulty.is_some_and(|faulty| faulty == name)
            })?,
        };
    Ok(answer(Pair::of_passes((&input, &module, index), &survey.options, &state.sight)?))
}

#[cfg(all(test, feature = "typescript"))]
#[test]
fn export_bindings_of_requests() {
    use ts_rs::TS;
    let config = ts_rs::Config::from_env();
    State::export_all(&config).unwrap();
    GraphFormat::export_all(&config).unwrap();
}
