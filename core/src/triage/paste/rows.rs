//! The lines of a paste, less what terminals, mail programs and web pages have added to them.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::scrub::{plain_length, scrub};
use super::{sign, symbols};
use crate::text::{Source, Span};

/// One line of a paste.
pub struct Row<'a> {
    /// With its line ending.
    pub span: Span,
    /// How many marks stand before it: `>`, `|`, the `+` of a patch, a time stamp or a line number.
    pub quotes: usize,
    /// The last of them is a `+`.
    pub is_added: bool,
    /// The spaces between those and its code.
    pub indent: usize,
    /// Whether it is free of colours, odd spaces and carriage returns.
    pub is_tidy: bool,
    text: Cow<'a, str>,
    code: Range<usize>,
}

impl Row<'_> {
    /// What it says, without quoting and without spaces at either end.
    pub fn code(&self) -> &str {
        &self.text[self.code.clone()]
    }
}

/// What has to be left out of a snippet's rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margin {
    pub quotes: usize,
    pub indent: usize,
    /// `+` marks a line that belongs, and `-` one that does not.
    pub is_diff: bool,
    /// LLVM's dump of a loop repeats an exit block for each edge to it.
    pub has_exits: bool,
    /// Names of functions need quotes.
    pub is_demangled: bool,
}

pub fn rows(pasted: &str, within: Span) -> impl Iterator<Item = Row<'_>> {
    let (bytes, mut start) = (&pasted.as_bytes()[..within.end as usize], within.start as usize);
    let mut plain_until = start + plain_length(&bytes[start..]);
    std::iter::from_fn(move || {
        if start >= bytes.len() {
            return None;
        }
        let end =
            memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        let next = bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
        let (raw, span) = (&pasted[start..end], Span::new(start, next));
        let mut text = Cow::Borrowed(raw);
        if plain_until < end {
            let scrubbed: String = scrub(raw).into_iter().map(|piece| piece.0).collect();
            text = if scrubbed == raw { text } else { Cow::Owned(scrubbed) };
            plain_until = next + plain_length(&bytes[next..]);
        }
        start = next;
        let (quotes, quoted) = unquote(&text, usize::MAX);
        let indent = spaces(&text[quoted..]);
        let code = quoted + indent..text.trim_ascii_end().len().max(quoted + indent);
        let is_tidy = matches!(text, Cow::Borrowed(_))
            && bytes.get(end) != Some(&b'\r')
            && !sign::is_elision(&text[code.clone()]);
        Some(Row {
            span,
            quotes,
            is_added: text[..quoted].ends_with('+'),
            indent,
            is_tidy,
            text,
            code,
        })
    })
}

/// A copy of whole rows as a parser wants them.
pub fn cut<'a>(pasted: &str, span: Span, margin: Margin) -> Source<'a> {
    let mut source = Source::default();
    let (mut labels, mut is_repeat) = (FxHashSet::default(), false);
    for row in rows(pasted, span) {
        if margin.has_exits {
            let label = row
                .code()
                .split(';')
                .next()
                .map(str::trim_ascii_end)
                .filter(|code| code.ends_with(':'));
            is_repeat = label.map_or(is_repeat && !row.code().is_empty(), |label| {
                !labels.insert(label.to_owned())
            });
            if is_repeat {
                continue;
            }
        }
        if sign::is_elision(row.code()) {
            source.push("    ...\n", row.span);
            continue;
        }
        let (start, raw) =
            (row.span.start as usize, pasted[row.span.range()].trim_end_matches(['\r', '\n']));
        let quoted = unquote(&row.text, margin.quotes).1;
        let mut skip = quoted + spaces(&row.text[quoted..]).min(margin.indent);
        match row.text.as_bytes().get(quoted).filter(|_| margin.is_diff) {
            Some(b'-') => continue,
            Some(b'+') => skip += 1,
            _ => {}
        }
        let mut pieces = if row.text == raw { vec![(raw, 0..raw.len())] } else { scrub(raw) };
        if margin.is_demangled {
            pieces = symbols::quoted(pieces, &row.text);
        }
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

fn spaces(text: &str) -> usize {
    text.len() - text.trim_ascii_start().len()
}

/// The number of quote marks that start `text`, up to `most`, and the bytes that they take.
fn unquote(text: &str, most: usize) -> (usize, usize) {
    let (mut count, mut length) = (0, 0);
    while count < most {
        let at = length + spaces(&text[length..]);
        length = match text.as_bytes()[at..] {
            [b'>' | b'|', b' ', ..] => at + 2,
            [b'>', ..] | [b'|'] | [b'|', b'\t', ..] => at + 1,
            [b'+', ..] if at == length => at + 1,
            [b'0'..=b'9', ..] if count == 0 && gutter(&text[at..]) > 0 => at + gutter(&text[at..]),
            _ => break,
        };
        count += 1;
    }
    (count, length)
}

/// The length of the line number from `cat -n`, or the time stamp from a CI log, that starts `text`.
fn gutter(text: &str) -> usize {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    match text.as_bytes()[digits..] {
        [b'\t', ..] => digits + 1,
        [b'-', _, _, b'-', _, _, b'T', ..] => text.find("Z ").map_or(0, |end| end + 2),
        _ => 0,
    }
}
