//! The lines of a paste, less what terminals, mail programs and web pages have added to them.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::text::{Source, Span};

/// One line of a paste.
pub struct Row<'a> {
    /// With its line ending.
    pub span: Span,
    /// How many `>` or `|` stand before it.
    pub quotes: usize,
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
}

pub fn rows(pasted: &str, within: Span) -> impl Iterator<Item = Row<'_>> {
    let (bytes, mut start) = (&pasted.as_bytes()[..within.end as usize], within.start as usize);
    let mut plain_until = start + plain_length(&bytes[start..]);
    std::iter::from_fn(move || {
        if start >= bytes.len() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |at| start + at);
        let next = bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
        let (raw, span) = (&pasted[start..end], Span::new(start, next));
        let mut text = Cow::Borrowed(raw);
        if plain_until < end {
            let scrubbed: String = scrub(raw).into_iter().map(|piece| piece.0).collect();
            text = if scrubbed == raw { text } else { Cow::Owned(scrubbed) };
            plain_until = next + plain_length(&bytes[next..]);
        }
        start = next;
        let is_tidy = matches!(text, Cow::Borrowed(_)) && bytes.get(end) != Some(&b'\r');
        let (quotes, quoted) = unquote(&text, usize::MAX);
        let indent = spaces(&text[quoted..]);
        let code = quoted + indent..text.trim_ascii_end().len().max(quoted + indent);
        Some(Row { span, quotes, indent, is_tidy, text, code })
    })
}

/// A copy of whole rows as a parser wants them.
pub fn cut<'a>(pasted: &str, span: Span, margin: Margin) -> Source<'a> {
    let mut source = Source::default();
    let (mut labels, mut is_repeat) = (FxHashSet::default(), false);
    for row in rows(pasted, span) {
        if margin.has_exits {
            let label =
                row.code().split(';').next().map(str::trim_ascii_end).filter(|code| code.ends_with(':'));
            is_repeat =
                label.map_or(is_repeat && !row.code().is_empty(), |label| !labels.insert(label.to_owned()));
            if is_repeat {
                continue;
            }
        }
        let (start, raw) = (row.span.start as usize, pasted[row.span.range()].trim_end_matches(['\r', '\n']));
        let quoted = unquote(&row.text, margin.quotes).1;
        let mut skip = quoted + spaces(&row.text[quoted..]).min(margin.indent);
        match row.text.as_bytes().get(quoted).filter(|_| margin.is_diff) {
            Some(b'-') => continue,
            Some(b'+') => skip += 1,
            _ => {}
        }
        let pieces = if row.text == raw { vec![(raw, 0..raw.len())] } else { scrub(raw) };
        for (text, origin) in pieces {
            let skipped = skip.min(text.len());
            skip -= skipped;
            source.push(&text[skipped..], Span::new(start + origin.start + skipped, start + origin.end));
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
            _ => break,
        };
        count += 1;
    }
    (count, length)
}

/// How many bytes at the start are sure to need no scrubbing.
fn plain_length(bytes: &[u8]) -> usize {
    const CHUNK: usize = 64;
    let is_odd = |b: u8| (b < b' ') & (b != b'\n') & (b != b'\t') & (b != b'\r') | (b >= 0xc2);
    // Without an early exit inside a chunk, this becomes vector code.
    let plain = bytes.chunks(CHUNK).take_while(|chunk| !chunk.iter().fold(false, |odd, &b| odd | is_odd(b)));
    let start = bytes.len().min(plain.count() * CHUNK);
    start + bytes[start..].iter().take_while(|&&b| !is_odd(b)).count()
}

/// The pieces of a line that stay or are replaced, each with the bytes that it stands for. Control
/// characters never stay. Odd spaces and quotes do in strings and comments, where a compiler may print them.
fn scrub(line: &str) -> Vec<(&str, Range<usize>)> {
    let (mut pieces, mut kept) = (Vec::new(), 0);
    let (mut in_string, mut in_comment, mut previous) = (false, false, ' ');
    for (at, c) in line.char_indices() {
        let (substitute, length) = match c {
            _ if at < kept => continue,
            '\x1b' => ("", escape_length(&line[at..])),
            '\0'..' ' if c != '\t' => (" ", 1),
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' if !in_string && !in_comment => {
                (" ", c.len_utf8())
            }
            '\u{200b}' | '\u{feff}' if !in_string && !in_comment => ("", c.len_utf8()),
            '“' | '”' if !in_string && !in_comment => ("\"", c.len_utf8()),
            _ => {
                in_string ^= c == '"' && previous != '\\';
                in_comment |= !in_string && matches!((previous, c), ('/', '/') | (' ', ';'));
                previous = c;
                continue;
            }
        };
        pieces.extend([(&line[kept..at], kept..at), (substitute, at..at + length)]);
        kept = at + length;
    }
    pieces.push((&line[kept..], kept..line.len()));
    pieces
}

/// The length of the terminal's escape sequence that starts `text`.
fn escape_length(text: &str) -> usize {
    let [_, b'[' | b'(', rest @ ..] = text.as_bytes() else { return 1 };
    let parameters = rest.iter().take_while(|b| (b' '..b'@').contains(b)).count();
    2 + parameters + usize::from(rest.get(parameters).is_some_and(u8::is_ascii))
}
