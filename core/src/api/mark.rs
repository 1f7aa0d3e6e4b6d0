//! Marks homework: an answer is solved if its `@tgt` is proved against the exercise's `@src`, within the limits.

use serde::Serialize;

use super::compare::{Text, of_functions};
use super::link::decode;
use super::{Error, Options};
use crate::compare::Verdict;
use crate::dialect::Dialect;
use crate::document::Document;
use crate::document::input::{Input, find_function};
use crate::document::state::Exercise;
use crate::ir::Props;

/// How an answer has done.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
#[non_exhaustive]
pub struct Mark {
    /// It is proved, and breaks no limit.
    pub solved: bool,
    pub verdict: Verdict,
    /// The input on which it fails, or why there is no proof.
    pub reason: String,
    /// Those of `@tgt`, without `ret`.
    pub instructions: usize,
    /// Each limit that it breaks, as a clause.
    pub breaches: Vec<String>,
}

/// Both are links. Only the text of `answer` counts, so that a student cannot ease the exercise.
pub fn mark(exercise: &str, answer: &str) -> Result<Mark, Error> {
    let exercise = decode(exercise)?.sight.selection.exercise;
    let exercise = exercise.ok_or_else(|| Error::usage("the first link holds no exercise"))?;
    match decode(answer) {
        Ok(answer) => mark_text(&exercise, &answer.text),
        Err(error) => Ok(Mark::unread(&error)),
    }
}

/// Fails only if the exercise is at fault.
pub(crate) fn mark_text(exercise: &Exercise, answer: &str) -> Result<Mark, Error> {
    let input = open(&exercise.source)?;
    let module = input.module();
    let source = (Text::new(&input, &module)?, find_function(&module, "src")?);
    super::exec::load(&module, source.1, &Options::default()).map_err(|it| input.refuse(&it))?;
    Ok(judge(exercise, source, answer).unwrap_or_else(|error| Mark::unread(&error)))
}

fn open(text: &str) -> Result<Input<'_>, Error> {
    let options = Options { dialect: Some(Dialect::Llvm), ..Options::default() };
    Document::read(text, &options)?.input(1)
}

fn judge<'t>(
    exercise: &Exercise,
    source: (Text<'_, 't>, usize),
    answer: &'t str,
) -> Result<Mark, Error> {
    let input = open(answer)?;
    let module = input.module();
    let index = find_function(&module, "tgt")?;
    let f =
        super::exec::load(&module, index, &Options::default()).map_err(|it| input.refuse(&it))?;

    let ops = f.walk(f.body()).map(|op| &f[op]);
    let counted: Vec<_> = ops.filter(|op| !op.is(Props::DEBUG) && op.name != "ret").collect();
    let mut breaches = Vec::new();
    if let Some(most) = exercise.max_instructions.filter(|&most| counted.len() > most) {
        let ending = if counted.len() == 1 { "" } else { "s" };
        breaches
            .push(format!("it has {} instruction{ending}, and the limit is {most}", counted.len()));
    }
    let used = exercise.forbidden.iter().filter(|name| counted.iter().any(|op| op.name == **name));
    breaches.extend(used.map(|name| format!("it uses `{name}`")));

    let found = of_functions(source, (Text::new(&input, &module)?, index), &|| false);
    Ok(Mark {
        solved: found.verdict == Verdict::Proved && breaches.is_empty(),
        verdict: found.verdict,
        reason: found.reason,
        instructions: counted.len(),
        breaches,
    })
}

impl Mark {
    fn unread(error: &Error) -> Mark {
        let (verdict, reason) = (Verdict::NotCompared, error.to_string());
        Mark { solved: false, verdict, reason, instructions: 0, breaches: Vec::new() }
    }
}
