//! An op as the lines of highlighted words that a block shows.

use std::borrow::Cow;
use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::dialect::Syntax;
use crate::ir::template::{Piece, pieces};
use crate::ir::{Function, Op, ValueId};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Opcode,
    Value(ValueId),
    Block,
    Symbol,
    Type,
    Literal,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub runs: Vec<(Style, String)>,
    pub columns: usize,
}

impl Code {
    pub fn new(style: Style, text: &str) -> Code {
        let mut code = Code::default();
        code.push(style, text);
        code
    }

    /// Runs of spaces become one.
    pub fn push(&mut self, style: Style, text: &str) {
        let follows_space = self.runs.last().is_none_or(|run| run.1.ends_with(' '));
        if text == " " && follows_space {
            return;
        }
        self.columns += text.width();
        match self.runs.last_mut() {
            Some((last, run)) if *last == style && !matches!(style, Style::Value(_)) => {
                run.push_str(text)
            }
            _ => self.runs.push((style, text.to_owned())),
        }
    }

    pub fn cut_to(mut self, columns: usize) -> Code {
        if self.columns > columns {
            let mut room = columns - 1;
            for (_, run) in &mut self.runs {
                run.retain(|c| {
                    let fits = room >= c.width().unwrap_or(0) && room > 0;
                    room = room.saturating_sub(c.width().unwrap_or(0));
                    fits
                });
            }
            self.runs.retain(|run| !run.1.is_empty());
            self.runs.push((Style::Plain, "…".to_owned()));
            self.columns = columns;
        }
        self
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|run| run.1.as_str()).collect()
    }
}

/// In `full`, nothing is folded away and symbols keep their spelling.
pub fn lines(syntax: &dyn Syntax, f: &Function, op: &Op, full: bool) -> Vec<Code> {
    let noise = if full { Vec::new() } else { syntax.noise(op.text()) };
    let (mut lines, mut has_opcode) = (vec![Code::default()], false);
    for piece in pieces(f, op) {
        let line = lines.len() - 1;
        let text = match piece {
            Piece::Text(text) => without(op.text(), Span::of(text, op.text()).range(), &noise),
            Piece::Def(value) | Piece::Use(value) => {
                lines[line].push(Style::Value(value), &f[value].name);
                continue;
            }
            Piece::Block(block) => {
                lines[line].push(Style::Block, &f[block].name);
                continue;
            }
            Piece::Region(_) => "{…}".into(),
        };
        for word in words(&text) {
            let line = lines.len() - 1;
            match word.as_bytes()[0] {
                b'\n' => lines.push(Code::new(Style::Plain, "\u{a0}\u{a0}")),
                b' ' | b'\t' | b'\r' if lines[line].columns > 2 || line == 0 => {
                    lines[line].push(Style::Plain, " ")
                }
                b' ' | b'\t' | b'\r' => {}
                b'@' => {
                    let title = syntax.title(word[1..].trim_matches('"')).filter(|_| !full);
                    let title = title.map(|title| {
                        Code::new(Style::Symbol, &format!("@{title}")).cut_to(44).text()
                    });
                    lines[line].push(Style::Symbol, title.as_deref().unwrap_or(word));
                }
                _ if !has_opcode && word.trim_matches('"') == op.name => {
                    has_opcode = true;
                    lines[line].push(Style::Opcode, word);
                }
                _ => lines[line].push(style_of(word), word),
            }
        }
    }
    lines.retain(|line| line.runs.iter().any(|run| !run.1.trim().is_empty()));
    lines
}

/// The part of `text` in `range`, less the `holes`.
fn without<'a>(text: &'a str, range: Range<usize>, holes: &[Range<usize>]) -> Cow<'a, str> {
    let (mut kept, mut at) = (String::new(), range.start);
    for hole in holes.iter().filter(|hole| hole.start < range.end && range.start < hole.end) {
        kept.push_str(text.get(at..hole.start).unwrap_or_default());
        at = hole.end.clamp(at, range.end);
    }
    let rest = text.get(at..range.end).unwrap_or_default();
    if kept.is_empty() { rest.into() } else { (kept + rest).into() }
}

/// Names with their sigils, quoted strings, and single other characters.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let sigil = usize::from(matches!(first, '@' | '!' | '#' | '%' | '$'));
        let length = match rest[sigil..].strip_prefix('"') {
            Some(quoted) => quoted.find(['"', '\n']).map_or(rest.len(), |end| sigil + end + 2),
            None => rest[sigil..].find(|c| !is_name(c)).map_or(rest.len(), |end| sigil + end),
        };
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        Some(word)
    })
}

fn style_of(word: &str) -> Style {
    match word.as_bytes() {
        [b'"' | b'0'..=b'9', ..] | [b'#', _, ..] => Style::Literal,
        [b'!' | b'$' | b'%', _, ..] | [b'i', b'0'..=b'9', ..] => Style::Type,
        _ if matches!(word, "ptr" | "void" | "float" | "double") => Style::Type,
        _ => Style::Plain,
    }
}
