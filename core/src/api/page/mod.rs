//! What the page asks for. The page is built from the same commit, so none of this is promised to others.
//! Offsets are in UTF-16 units.

mod diff;
mod inspection;
mod life;
mod picture;
mod survey;

use serde::Serialize;

use self::inspection::Inspection;
use self::survey::Survey;
use super::input::{Input, find_function};
pub use super::link::{decode, encode};
pub use super::state::State;
use super::version::{Pair, default_function};
use super::{Diagnostic, Error, GraphFormat, Options};
use crate::text::Severity;

/// All that the page shows for one [`State`].
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct View<'a> {
    pub survey: &'a Survey,
    pub inspection: Option<Inspection>,
    /// Why there is no inspection.
    pub problem: Option<Diagnostic>,
}

/// Remembers its survey of the whole text, so that looking around in it only costs one function.
#[derive(Default)]
pub struct Playground {
    text: String,
    options: Options,
    survey: Option<Survey>,
}

impl Playground {
    pub fn view(&mut self, state: &State) -> View<'_> {
        let survey = self.survey(state);
        let inspection = look(state, survey, |pair| Inspection::new(pair, state, &survey.options));
        View {
            survey,
            problem: inspection.as_ref().err().map(|error| error.diagnostic().clone()),
            inspection: inspection.ok(),
        }
    }

    /// The graph on show.
    pub fn export(&mut self, state: &State, format: GraphFormat) -> Result<String, Error> {
        look(state, self.survey(state), |pair| super::graph::write(&pair.shown, &state.sight, format))
    }

    /// The blocks on show in which the chosen value is alive.
    pub fn life(&mut self, state: &State) -> Result<Vec<usize>, Error> {
        look(state, self.survey(state), |pair| life::blocks(&pair.shown, &state.sight))
    }

    fn survey(&mut self, state: &State) -> &Survey {
        let options = Options { function: None, ..state.options.clone() };
        if self.text != state.text || self.options != options {
            *self = Playground { text: state.text.clone(), options, survey: None };
        }
        self.survey.get_or_insert_with(|| Survey::new(&self.text, &self.options))
    }
}

/// The versions borrow from the input, so they cannot be returned, only looked at.
fn look<T>(state: &State, survey: &Survey, answer: impl FnOnce(Pair<'_>) -> T) -> Result<T, Error> {
    if let Some(failure) = &survey.failure {
        return Err(failure.clone());
    }
    let input = Input::read(&state.text, &survey.options)?;
    let module = input.module()?;
    // Any stage's error counts, so that the choice does not jump as the user goes from one to the next.
    let findings = survey.stages.iter().rev().flat_map(|stage| &stage.findings);
    let faulty = findings
        .into_iter()
        .find(|finding| finding.severity == Severity::Error)
        .map(|finding| &finding.function);
    let index = match state.options.function.as_ref().and_then(|name| find_function(&module, name).ok()) {
        Some(index) => index,
        None => default_function(&input, &module, |name| faulty.is_some_and(|faulty| faulty == name))?,
    };
    Ok(answer(Pair::of_passes(&input, &module, index, &survey.options, &state.sight)?))
}

#[cfg(all(test, feature = "typescript"))]
#[test]
fn export_bindings_of_requests() {
    use ts_rs::TS;
    let config = ts_rs::Config::from_env();
    State::export_all(&config).unwrap();
    GraphFormat::export_all(&config).unwrap();
}
