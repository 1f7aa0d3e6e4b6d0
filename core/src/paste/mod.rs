//! Finds the code in whatever was pasted: a file, an issue, a mail, a terminal's scrollback.
//!
//! [`rows`] undoes what was done to each line, [`sign`] says what a line looks like, and [`split`] joins
//! lines into runs of one language. Nothing here parses, so code with a mistake in it is still code.
//! Tidy text comes through whole, without a copy. No snippet holds a control character but tab and line feed.

mod advice;
mod clues;
mod rows;
mod sign;
mod split;

pub use clues::named_pass;
use rows::Margin;
use sign::Language;
use split::Run;

use crate::dialect::Dialect;
use crate::pass::Pass;
use crate::text::{Finding, Source, Span};

pub struct Paste<'a> {
    /// In the order of the text. Never empty.
    pub snippets: Vec<Snippet<'a>>,
    /// The function that a crash in the paste names.
    pub function: Option<String>,
}

#[derive(Clone)]
pub struct Snippet<'a> {
    pub source: Source<'a>,
    pub dialect: Dialect,
    /// The passes that its `RUN:` line asks for.
    pub passes: Vec<Pass>,
    /// Its lines in the paste.
    pub span: Span,
}

/// `dialect` overrides what the text looks like.
pub fn read(pasted: &str, dialect: Option<Dialect>) -> Result<Paste<'_>, Finding> {
    advice::refuse_binary(pasted)?;
    let (whole, mut function) = (Span::new(0, pasted.len()), None);
    let runs = split::runs(pasted, whole, |line| {
        function = function.take().or_else(|| clues::blamed_function(line));
    });
    let mut snippets = snippets(pasted, &runs, dialect);
    if snippets.is_empty() {
        let dialect = dialect.ok_or_else(|| advice::no_code(pasted, &runs))?;
        snippets.push(Snippet::new(rows::cut(pasted, whole, Margin::default()), dialect, whole));
    }
    Ok(Paste { snippets, function })
}

/// Instructions that are quoted in passing count only where there is nothing else.
fn snippets<'a>(pasted: &'a str, runs: &[Run], dialect: Option<Dialect>) -> Vec<Snippet<'a>> {
    let is_read = |run: &Run| matches!(run.language, Language::Read(_));
    let wants_shape = runs.iter().any(|run| run.has_shape && (is_read(run) || dialect.is_none()));
    let snippet = |run: &Run| {
        let Language::Read(guess) = run.language else { return None };
        let source = if run.is_tidy && run.margin == Margin::default() {
            Source::slice(pasted, run.span)
        } else {
            rows::cut(pasted, run.span, run.margin)
        };
        Some(Snippet::new(source, dialect.unwrap_or(guess), run.span))
    };
    runs.iter().filter(|run| run.has_shape || !wants_shape).filter_map(snippet).collect()
}

impl<'a> Snippet<'a> {
    fn new(source: Source<'a>, dialect: Dialect, span: Span) -> Self {
        Snippet { passes: clues::run_line(source.text(), dialect), source, dialect, span }
    }
}
