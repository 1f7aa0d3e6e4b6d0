//! An op as the lines of highlighted words that a block shows.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::dialect::Syntax;
use crate::ir::template::{Piece, pieces, without};
use crate::ir::{Function, Op, ValueId};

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
    text: String,
    /// Each style with the offset where it ends.
    runs: Vec<(Style, usize)>,
    pub columns: usize,
}

impl Code {
    pub fn new(style: Style, text: &str) -> Code {
        let mut code = Code::default();
        code.push(style, text);
        code
    }

    /// With room for a usual line, which is put together word by word.
    fn line() -> Code {
        Code { text: String::with_capacity(64), runs: Vec::with_capacity(12), columns: 0 }
    }

    /// Runs of spaces become one.
    pub fn push(&mut self, style: Style, text: &str) {
        let follows_space = matches!(self.text.as_bytes(), [] | [.., b' ']);
        if text.is_empty() || text == " " && follows_space {
            return;
        }
        self.columns += if text.is_ascii() { text.len() } else { text.width() };
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some((last, end)) if *last == style && !matches!(style, Style::Value(_)) => {
                *end = self.text.len()
            }
            _ => self.runs.push((style, self.text.len())),
        }
    }

    pub fn cut_to(mut self, columns: usize) -> Code {
        if self.columns <= columns {
            return self;
        }
        let mut used = 0;
        let is_too_far = |c: char| {
            used += c.width().unwrap_or(0);
            used >= columns
        };
        let length = self.text.find(is_too_far).unwrap_or(self.text.len());

        self.text.truncate(length);
        self.runs.iter_mut().for_each(|(_, end)| *end = length.min(*end));
        self.runs.dedup_by_key(|&mut (_, end)| end);
        self.text.push('…');
        self.runs.push((Style::Plain, self.text.len()));
        Code { columns, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn runs(&self) -> impl Iterator<Item = (Style, &str)> {
        let mut start = 0;
        let run = move |&(style, end)| (style, &self.text[std::mem::replace(&mut start, end)..end]);
        self.runs.iter().map(run)
    }
}

/// In `full`, nothing is folded away and symbols keep their spelling.
pub fn lines(syntax: &dyn Syntax, f: &Function, op: &Op, full: bool) -> Vec<Code> {
    let noise = if full { Vec::new() } else { syntax.noise(op.text()) };
    let (mut lines, mut has_opcode) = (vec![Code::line()], false);
    for piece in pieces(f, op) {
        let line = lines.len() - 1;
        let text = match piece {
            Piece::Text(text) => without(op, text, &noise),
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
                    let title = title
                        .map(|title| Code::new(Style::Symbol, &format!("@{title}")).cut_to(44));
                    lines[line].push(Style::Symbol, title.as_ref().map_or(word, Code::text));
                }
                _ if !has_opcode && word.trim_matches('"') == op.name => {
                    has_opcode = true;
                    lines[line].push(Style::Opcode, word);
                }
                _ => lines[line].push(style_of(word), word),
            }
        }
    }
    lines.retain(|line| !line.text.trim_start().is_empty());
    lines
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
