//! From a question to the versions on show.

use super::compiled::Origin;
use super::survey::Survey;
use super::{Playground, Question, source, stages};
use crate::dialect::Module;
use crate::document::input::{Input, find_function};
use crate::document::pair::Pair;
use crate::document::version::{FunctionRef, Version};
use crate::document::{Diagnostic, Error};

impl Playground {
    /// The versions borrow from the input, so they cannot be returned, only looked at. They come with the text
    /// and its survey. While a log has unchecked stages, each look checks some more.
    pub(super) fn look<T>(
        &mut self,
        question: &Question,
        answer: impl FnOnce(Pair<'_>, &str, &Survey) -> T,
    ) -> Result<T, Error> {
        let (text, survey, memo) = self.survey(question);
        if let Some(failure) = &survey.failure {
            return Err(failure.clone());
        }
        survey.check_more(text);
        if let Some(log) = &survey.log {
            return stages::look(log, text, survey.stage(question), |pair| {
                answer(annotated(pair, text, question, survey), text, survey)
            });
        }

        // Opening a long text is most of what an edit costs, so the survey catches up on this one.
        {
            let (document, number) = survey.document(text);
            let input = document.input(number)?;
            let module = input.module();
            if survey.catch_up(&document, &input, &module, memo) {
                let index = chosen_function(&input, &module, question, survey)?;
                let source = FunctionRef { input: &input, module: &module, index };
                let pipeline = survey.options.pipeline();
                let outcomes = match survey.outcomes.as_ref().filter(|known| known.index == index) {
                    Some(known) => known,
                    None => &source.outcomes(pipeline)?,
                };
                let pair = Pair::of_passes(source, pipeline, outcomes, &question.viewpoint);
                return Ok(answer(annotated(pair, text, question, survey), text, survey));
            }
        }
        self.survey = None;
        self.look(question, answer)
    }
}

fn chosen_function(
    input: &Input<'_>,
    module: &Module<'_>,
    question: &Question,
    survey: &Survey,
) -> Result<usize, Error> {
    let asked = question.options.function.as_ref();
    if let Some(index) = asked.and_then(|name| find_function(module, name).ok()) {
        return Ok(index);
    }

    // Any stage's error counts, so that the choice does not jump as the user goes from one to the next.
    let mut findings = survey.stages.iter().rev().map(|stage| &stage.findings);
    let is_faulty = |findings: &&Vec<Diagnostic>| {
        findings.iter().any(|found| found.is_error() && found.snippet == input.number)
    };
    input.opening_function(module, findings.find(is_faulty).map_or(&[], Vec::as_slice))
}

/// With its comparison, and with lines of source for the versions that are drawn.
fn annotated<'a>(mut pair: Pair<'a>, text: &str, question: &Question, survey: &Survey) -> Pair<'a> {
    survey.comparisons.show(&mut pair, survey.stage(question), &question.viewpoint);

    let origin = question.source.as_deref().map(Origin::new);
    let add_lines = |version: &mut Version<'_>| {
        version.source_lines = match &origin {
            Some(origin) => origin.source_lines(version),
            None => source::source_lines(version, text, &survey.sources),
        };
    };
    add_lines(&mut pair.shown);
    if pair.before(&question.viewpoint).is_some() {
        pair.other.iter_mut().for_each(add_lines);
    }
    pair
}
