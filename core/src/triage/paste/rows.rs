//! The lines of a paste, less what terminals, mail programs and web pages have added to them.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::gutter::{self, Gutter};
use super::scrub::{plain_length, scrub};
use super::{sign, symbols};
use crate::text::{Source, Span};

/// One line of a paste.
pub struct Row<'a> {
    /// With its line ending.
    pub span: Span,
    /// The spaces between its gutters and its code.
    pub indent: usize,
    /// Whether it is free of colours, odd spaces and carriage returns.
    pub is_tidy: bool,
    text: Cow<'a, str>,
    code: Range<usize>,
}

impl Row<'_> {
    /// What it says, without gutters and without spaces at either end.
    pub fn code(&self) -> &str {
        &self.text[self.code.clone()]
    }
}

/// What has to be left out of a snippet's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margin {
    pub gutters: usize,
    pub indent: usize,
    /// `+` marks a line that belongs, and `-` one that does not.
    pub is_diff: bool,
    /// LLVM's dump of a loop repeats an exit block for each edge to it.
    pub has_exits: bool,
    /// Names of functions need quotes.
    pub is_demangled: bool,
    /// Nothing within a line is changed on a guess.
    pub is_literal: bool,
}

pub fn rows(pasted: &str, within: Span, margin: Margin) -> impl Iterator<Item = Row<'_>> {
    let bytes = &pasted.as_bytes()[..within.end as usize];
    let mut start = within.start as usize;
    // Looking far ahead is fast, but most callers stop after a few rows.
    let look_ahead = |from: usize| from + plain_length(&bytes[from..bytes.len().min(from + 4096)]);
    let mut plain_until = start;
    std::iter::from_fn(move || {
        if start >= bytes.len() {
            return None;
        }
        let end =
            memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        let next = bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
        let (raw, span) = (&pasted[start..end], Span::new(start, next));

        let mut text = Cow::Borrowed(raw);
        if plain_until <= end {
            plain_until = look_ahead(start);
        }
        if plain_until < end {
            let scrubbed: String =
                scrub(raw, margin.is_literal).into_iter().map(|piece| piece.0).collect();
            if scrubbed != raw {
                text = Cow::Owned(scrubbed);
            }
        }
        start = next;

        let line = without_gutters(&text, margin.gutters);
        let indent = line.len() - line.trim_ascii_start().len();
        let code = Span::of(line.trim_ascii(), &text).range();
        let is_tidy = matches!(text, Cow::Borrowed(_))
            && bytes.get(end) != Some(&b'\r')
            && !sign::is_elision(&text[code.clone()]);
        Some(Row { span, indent, is_tidy, text, code })
    })
}

/// A line that only points into the one above comes out blank.
fn without_gutters(mut line: &str, count: usize) -> &str {
    for _ in 0..count {
        line = match Gutter::of(line) {
            Some((_, rest)) => rest,
            None if gutter::is_pointer(line) => &line[line.len()..],
            None => line,
        };
    }
    line
}

/// A copy of whole rows as a parser wants them.
pub fn cut<'a>(pasted: &str, span: Span, margin: Margin) -> Source<'a> {
    let mut source = Source::default();
    let mut repeats = Repeats::default();
    for row in rows(pasted, span, margin) {
        let mark = row.code().chars().next().filter(|_| margin.is_diff && row.indent == 0);
        if mark == Some('-') || margin.has_exits && repeats.holds(row.code()) {
            continue;
        }
        if sign::is_elision(row.code()) {
            source.push("    ...\n", row.span);
            continue;
        }

        let raw = pasted[row.span.range()].trim_end_matches(['\r', '\n']);
        let mut pieces =
            if row.text == raw { vec![(raw, 0..raw.len())] } else { scrub(raw, margin.is_literal) };
        if margin.is_demangled {
            pieces = symbols::quoted(pieces, &row.text);
        }

        let start = row.span.start as usize;
        let gutters = row.text.len() - without_gutters(&row.text, margin.gutters).len();
        let mut skip = gutters + row.indent.min(margin.indent) + usize::from(mark == Some('+'));
        for (text, origin) in pieces {
            let skipped = skip.min(text.len());
            skip -= skipped;
            source.push(
                &text[skipped..],
                Span::new(start + origin.start + skipped, start + origin.end),
            );
        }
        if raw.len() < row.span.range().len() {
            source.push("\n", Span::new(start + raw.len(), row.span.end as usize));
        }
    }
    source
}

/// Finds the blocks that a dump prints a second time.
#[derive(Default)]
struct Repeats {
    labels: FxHashSet<String>,
    is_inside: bool,
}

impl Repeats {
    fn holds(&mut self, line: &str) -> bool {
        let code = line.split(';').next().unwrap_or(line).trim_ascii_end();
        if code.ends_with(':') {
            self.is_inside = !self.labels.insert(code.to_owned());
        } else if line.is_empty() {
            self.is_inside = false;
        }
        self.is_inside
    }
}
