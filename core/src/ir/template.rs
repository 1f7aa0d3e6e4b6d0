//! An op keeps its source text, with one control character for each value, block or region in it.
//! Holes are positional: the second [`USE`] is the second operand. Pasted text never holds these
//! characters, and a new op is written as `format!("{DEF} = load {USE}")`.

use std::borrow::Cow;
use std::ops::Range;

use super::{BlockId, Function, Op, RegionId, ValueId};
use crate::text::Span;

/// The next result.
pub const DEF: char = '\u{1}';
/// The next operand.
pub const USE: char = '\u{2}';
/// The next successor.
pub const SUCC: char = '\u{3}';
/// The next of [`Op::mentions`].
pub const BLOCK: char = '\u{4}';
/// The next region, braces included.
pub const REGION: char = '\u{5}';
/// The next argument of the entry block of the region that comes next.
pub const ARG: char = '\u{6}';

fn is_hole(byte: u8) -> bool {
    (DEF as u8..=ARG as u8).contains(&byte)
}

/// A stretch of an op's text, or what fills a hole in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Text(&'a str),
    Def(ValueId),
    Use(ValueId),
    Block(BlockId),
    Region(RegionId),
}

/// The text of `op` in order. A hole with nothing left to fill it is skipped.
pub fn pieces<'a>(f: &'a Function, op: &'a Op) -> impl Iterator<Item = Piece<'a>> {
    let mut rest = op.text();
    let [mut defs, mut uses, mut succs, mut blocks, mut regions, mut args] = [0; 6];
    fn next(count: &mut usize) -> usize {
        std::mem::replace(count, *count + 1)
    }
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let hole = rest.bytes().position(is_hole).unwrap_or(rest.len());
            let (head, tail) = rest.split_at(hole.max(1));
            rest = tail;
            let piece = match head.as_bytes()[0] as char {
                DEF => op.results().get(next(&mut defs)).copied().map(Piece::Def),
                USE => op.operands().get(next(&mut uses)).copied().map(Piece::Use),
                SUCC => op.successors().get(next(&mut succs)).map(|to| Piece::Block(to.block)),
                BLOCK => op.mentions().get(next(&mut blocks)).copied().map(Piece::Block),
                REGION => {
                    args = 0;
                    op.regions().get(next(&mut regions)).copied().map(Piece::Region)
                }
                ARG => {
                    let entry = op.regions().get(regions).and_then(|&region| f[region].entry());
                    entry
                        .and_then(|entry| f[entry].args().get(next(&mut args)))
                        .copied()
                        .map(Piece::Def)
                }
                _ => Some(Piece::Text(head)),
            };
            if piece.is_some() {
                return piece;
            }
        }
        None
    })
}

impl<'a> Piece<'a> {
    /// A region is abbreviated.
    fn spelling(self, f: &'a Function) -> &'a str {
        match self {
            Piece::Text(text) => text,
            Piece::Def(value) | Piece::Use(value) => &f[value].name,
            Piece::Block(block) => &f[block].name,
            Piece::Region(_) => "{…}",
        }
    }
}

/// Appends the text of `op`. A dialect that has regions goes through [`pieces`].
pub fn write(f: &Function, op: &Op, out: &mut String) {
    pieces(f, op).for_each(|piece| out.push_str(piece.spelling(f)));
}

/// A `piece` of the template of `op`, less the parts of that template that are `noise`.
pub fn without<'a>(op: &'a Op, piece: &str, noise: &[Range<usize>]) -> Cow<'a, str> {
    let (text, range) = (op.text(), Span::of(piece, op.text()).range());
    let (mut kept, mut at) = (String::new(), range.start);
    for part in noise.iter().filter(|part| part.start < range.end && range.start < part.end) {
        kept.push_str(text.get(at..part.start).unwrap_or_default());
        at = part.end.clamp(at, range.end);
    }
    let rest = text.get(at..range.end).unwrap_or_default();
    if kept.is_empty() { rest.into() } else { (kept + rest).into() }
}

/// The text of `op` on one short line, for a message.
pub fn summary(f: &Function, op: &Op) -> String {
    summary_without(f, op, &[])
}

pub fn summary_without(f: &Function, op: &Op, noise: &[Range<usize>]) -> String {
    const WIDTH: usize = 72;
    let spell = |piece| match piece {
        Piece::Text(text) => without(op, text, noise),
        _ => piece.spelling(f).into(),
    };
    let text: String = pieces(f, op).map(spell).collect();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(WIDTH) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()),
        None => text,
    }
}
