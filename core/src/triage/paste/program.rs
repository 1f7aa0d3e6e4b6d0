//! The program in a paste, for a real compiler. Each of its lines keeps its number and its column, so that
//! the compiler's diagnostics and debug locations hold for the paste too.

use super::sign::{self, Sign};
use super::{Piece, sections};
use crate::text::{LineIndex, Source, Span, gaps, lines};

/// The program that `piece`, one of `pieces`, is or is part of.
pub fn program(pasted: &str, piece: Piece, pieces: &[Piece]) -> String {
    let source = match whole_file(pasted, piece, pieces) {
        Some(section) => Source::slice(pasted, section),
        None => piece.snippet(pasted).source,
    };

    let (index, text) = (LineIndex::new(pasted), source.text());
    let (mut program, mut number) = (String::new(), 1);
    for line in lines(text, Span::new(0, text.len())).filter(|line| !line.text.is_empty()) {
        let start = source.origin(line.span).start;
        let wanted = index.line_and_column(start).0;
        program += &"\n".repeat(wanted.saturating_sub(number));
        number = number.max(wanted) + 1;

        let margin = pasted.as_bytes()[..start as usize].iter().rev().take_while(|&&c| c != b'\n');
        program += &" ".repeat(margin.count());
        program += line.text;
        program.push('\n');
    }
    program
}

/// All between the fences around `piece`, if nothing there is prose or another language. The search for
/// snippets knows only the looks of C++, and may have left out a macro or a lone word.
fn whole_file(pasted: &str, piece: Piece, pieces: &[Piece]) -> Option<Span> {
    let holds = |outer: Span, inner: Span| outer.start <= inner.start && inner.end <= outer.end;
    let section = sections(pasted).find(|&section| holds(section, piece.span))?;
    let inside: Vec<&Piece> = pieces.iter().filter(|other| holds(section, other.span)).collect();

    let outside = gaps(pasted, inside.iter().map(|other| other.span))
        .map(|gap| Span { start: gap.start.max(section.start), end: gap.end.min(section.end) });
    let left_out = outside.flat_map(|gap| lines(pasted, gap)).map(|line| line.text.trim());
    let signs: Vec<Sign> = left_out.filter(|line| !line.is_empty()).map(sign::of).collect();

    let is_alike = |other: &&Piece| {
        other.dialect == piece.dialect && other.margin.is_none_or(|margin| margin.gutters == 0)
    };
    let is_code = |sign: &Sign| !matches!(sign, Sign::Prose | Sign::Phrase | Sign::Yaml);
    let is_more = inside.len() > 1 || !signs.is_empty();
    (is_more && inside.iter().all(is_alike) && signs.iter().all(is_code)).then_some(section)
}
