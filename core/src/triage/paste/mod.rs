//! Finds the code in whatever was pasted: a file, an issue, a mail, a terminal's scrollback.
//!
//! [`scrub`] and [`gutter`] undo what was done to each line, [`sign`] says what a line looks like, and
//! [`split`] joins lines into runs of one language. Looks decide, so code with a mistake in it is still code.
//! Tidy text comes through whole, without a copy. No snippet holds a control character but tab and line feed.

mod advice;
mod clues;
pub mod complaints;
mod gutter;
mod program;
mod rows;
mod run;
mod scrub;
mod sign;
mod split;
mod strays;
mod symbols;
#[cfg(test)]
mod tests;

pub use advice::Refusal;
use gutter::Gutter;
pub use program::program;
use rows::{Margin, Row};
use run::Run;
use sign::Language;
pub use strays::strays;

use crate::cpp;
use crate::dialect::{Dialect, Module};
use crate::text::{Source, Span, gaps};

pub struct Paste {
    /// In the order of the text. Never empty.
    pub pieces: Vec<Piece>,
    /// The function that a crash in the paste names.
    pub function: Option<String>,
}

/// A snippet that has been found, but not cut out.
#[derive(Clone, Copy)]
pub struct Piece {
    pub span: Span,
    pub dialect: Dialect,
    /// None if it is fit for a parser as it stands.
    margin: Option<Margin>,
}

#[derive(Clone)]
pub struct Snippet<'a> {
    pub source: Source<'a>,
    pub dialect: Dialect,
}

/// `dialect` overrides what the text looks like, and then no line is changed on a guess.
pub fn read(pasted: &str, dialect: Option<Dialect>) -> Result<Paste, Refusal> {
    refuse_binary(pasted)?;
    let mut function = None;
    let mut runs = split::runs(pasted, Span::new(0, pasted.len()), &mut |line| {
        function = function.take().or_else(|| clues::blamed_function(line));
    });
    if dialect.is_none() {
        runs = sections(pasted).flat_map(|section| as_program(pasted, section, &runs)).collect();
    }
    let mut pieces = readable(&runs);

    match dialect {
        Some(dialect) if pieces.is_empty() => pieces.push(Piece::whole(pasted, dialect)),
        Some(dialect) => {
            pieces.iter_mut().for_each(|piece| *piece = Piece { dialect, ..piece.literal() })
        }
        None if pieces.is_empty() => return Err(Refusal::of(pasted, &runs)),
        None => pieces.iter_mut().for_each(|piece| *piece = piece.best_reading(pasted)),
    }
    Ok(Paste { pieces, function })
}

/// All of the text as one snippet. Only if no function can be read that way is the code looked for.
pub fn read_whole(pasted: &str, dialect: Dialect) -> Result<Paste, Refusal> {
    refuse_binary(pasted)?;
    let whole = Piece::whole(pasted, dialect);
    if whole.has_function(pasted) {
        return Ok(Paste { pieces: vec![whole], function: None });
    }
    read(pasted, Some(dialect))
}

/// Zeros are valid UTF-8, so no decoder has objected to them.
fn refuse_binary(pasted: &str) -> Result<(), Refusal> {
    let start = &pasted.as_bytes()[..pasted.len().min(1024)];
    if memchr::memchr_iter(0, start).count() > 3 { Err(Refusal::Binary) } else { Ok(()) }
}

/// The parts of the text before, between and after its fences.
fn sections(pasted: &str) -> impl Iterator<Item = Span> {
    let length =
        if memchr::memmem::find(pasted.as_bytes(), b"```").is_some() { pasted.len() } else { 0 };
    let rows = rows::rows(pasted, Span::new(0, length), Margin::default());
    gaps(pasted, rows.filter(|row| sign::is_fence(row.code())).map(|row| row.span))
}

/// The runs that start in `section`, or one for all of it if it is C++ as it stands. Any word may be a name
/// there, so a program can look like prose or like another language.
fn as_program(pasted: &str, section: Span, runs: &[Run]) -> Vec<Run> {
    let before = |offset: u32| runs.partition_point(|run| run.span.start < offset);
    let runs = &runs[before(section.start)..before(section.end)];
    let is_ir = |run: &Run| {
        run.has_head && matches!(run.language, Language::Read(dialect) if dialect != Dialect::Cpp)
    };
    let is_all = |run: &Run| run.language == sign::CPP && run.span == section;
    if runs.iter().any(|run| is_ir(run) || is_all(run) || run.span.end > section.end) {
        return runs.to_vec();
    }

    let margin = Margin { is_literal: true, ..Margin::default() };
    if !(Piece { span: section, dialect: Dialect::Cpp, margin: Some(margin) }).has_function(pasted)
    {
        return runs.to_vec();
    }
    vec![Run {
        span: section,
        language: sign::CPP,
        margin,
        is_tidy: false,
        has_head: false,
        has_shape: true,
    }]
}

/// The code in some whole lines of a paste.
pub fn pieces(pasted: &str, within: Span) -> Vec<Piece> {
    readable(&split::runs(pasted, within, &mut |_| {}))
}

/// The lines that a compiler has printed above its dumps, each with its words.
pub fn banners(pasted: &str) -> Vec<(Span, String)> {
    let has = |words: &&str| memchr::memmem::find(pasted.as_bytes(), words.as_bytes()).is_some();
    if !["***", "-----//"].iter().any(has) {
        return Vec::new();
    }

    let rows = rows::rows(pasted, Span::new(0, pasted.len()), Margin::default());
    let banner = |row: Row<'_>| {
        // Most banners are comments, which scrubbing leaves as they are.
        let code = scrub::without_typography(row.code());
        let words =
            gutter::peelings(&code).find_map(|code| sign::banner(code.trim_ascii_start()))?;
        Some((row.span, words.to_owned()))
    };
    rows.filter_map(banner).collect()
}

/// Instructions that are quoted in passing count only where there is nothing else.
fn readable(runs: &[Run]) -> Vec<Piece> {
    let wants_shape = runs.iter().any(|run| run.has_shape);
    let piece = |run: &Run| {
        let Language::Read(dialect) = run.language else { return None };
        let margin = Some(run.margin).filter(|&margin| !run.is_tidy || margin != Margin::default());
        Some(Piece { span: run.span, dialect, margin })
    };
    runs.iter().filter(|run| run.has_shape || !wants_shape).filter_map(piece).collect()
}

impl Piece {
    fn whole(pasted: &str, dialect: Dialect) -> Piece {
        let is_odd = |c: char| c.is_control() && c != '\n' && c != '\t' || c == '\u{feff}';
        let margin = pasted.contains(is_odd).then(Margin::default);
        Piece { span: Span::new(0, pasted.len()), dialect, margin }.literal()
    }

    /// The new side of `within`, if that is a dump from `-print-changed=diff`.
    pub fn of_diff(pasted: &str, within: Span) -> Option<Piece> {
        // The whole log may be quoted. The marks of the diff come after that.
        let first =
            rows::rows(pasted, within, Margin::default()).find(|row| !row.code().is_empty())?;
        let is_outer = |code: &&str| {
            Gutter::of(code)
                .is_some_and(|(gutter, _)| gutter.is_certain() && gutter != Gutter::Quote("+"))
        };
        let gutters = gutter::peelings(first.code()).take_while(is_outer).count();
        let margin = Margin { gutters, indent: 1, is_diff: true, ..Margin::default() };

        let is_marked = |row: &Row<'_>| row.indent == 0 && row.code().starts_with(['+', '-']);
        let rows = rows::rows(pasted, within, margin);
        let mut diff =
            rows.take_while(|row| is_marked(row) || row.indent > 0 || row.code().is_empty());
        let first = diff.find(|row| is_marked(row) && !row.code().starts_with("---"))?;
        let span = Span { end: diff.last().map_or(first.span.end, |row| row.span.end), ..within };

        let is_machine = pasted[span.range()].contains("# Machine code for function");
        let dialect = if is_machine { Dialect::Mir } else { Dialect::Llvm };
        Some(Piece { span, dialect, margin: Some(margin) })
    }

    pub fn snippet(self, pasted: &str) -> Snippet<'_> {
        let source = match self.margin {
            Some(margin) => rows::cut(pasted, self.span, margin),
            None => Source::slice(pasted, self.span),
        };
        Snippet { source, dialect: self.dialect }
    }

    /// Whether a parser gets all of `pasted`, as it stands.
    pub fn is_all_of(self, pasted: &str) -> bool {
        self.margin.is_none() && self.span == Span::new(0, pasted.len())
    }

    fn literal(self) -> Piece {
        let margin = self.margin.map(|margin| Margin { is_literal: true, ..margin });
        Piece { margin, ..self }
    }

    fn has_function(self, pasted: &str) -> bool {
        let source = self.snippet(pasted).source;
        let parses = |text: &str| {
            let module = Module::open(self.dialect, text);
            (0..module.outlines().len()).any(|index| module.parse(index).is_ok())
        };
        match self.dialect {
            Dialect::Cpp => {
                source.text().contains('{')
                    && cpp::lower(source.text()).is_ok_and(|lowered| parses(&lowered.cir))
            }
            Dialect::Llvm | Dialect::Mir | Dialect::Cir | Dialect::Sil => parses(source.text()),
        }
    }

    /// What looks like an arrow or an escape can be C++: `x <- limit`, `&amp;`. The text stays as it is
    /// unless the compiler gets further without them. The other dialects have them only in strings and comments.
    fn best_reading(self, pasted: &str) -> Piece {
        if self.dialect != Dialect::Cpp || self.margin.is_none() {
            return self;
        }
        let [literal, scrubbed] = [self.literal(), self].map(|piece| piece.snippet(pasted).source);
        let reach = |source: &Source<'_>| match cpp::lower(source.text()) {
            Ok(_) => u32::MAX,
            Err(refusal) => source.origin(refusal.span).start,
        };
        if literal.text() != scrubbed.text() && reach(&literal) >= reach(&scrubbed) {
            self.literal()
        } else {
            self
        }
    }
}
