//! The text of one stage.

use std::sync::Arc;

use crate::dialect::{Dialect, Module};
use crate::ir::Function;
use crate::text::Source;
use crate::triage::paste::{Piece, Snippet};

/// One function of a snippet that can be had again from the paste.
#[derive(Clone)]
pub struct Dump {
    pub dialect: Dialect,
    /// Which of the snippet's functions it is.
    pub outline: usize,
    text: Text,
}

#[derive(Clone)]
enum Text {
    Pasted(Piece),
    /// Put together from other dumps.
    Made(Arc<Source<'static>>),
}

/// A parsed dump, with the text that its spans lie in.
pub struct Parsed<'a> {
    pub f: Function,
    pub source: Source<'a>,
}

impl Dump {
    pub(super) fn pasted(piece: Piece, outline: usize) -> Dump {
        Dump { dialect: piece.dialect, outline, text: Text::Pasted(piece) }
    }

    pub(super) fn made(source: Source<'static>) -> Dump {
        Dump { dialect: Dialect::Llvm, outline: 0, text: Text::Made(Arc::new(source)) }
    }

    pub fn snippet<'a>(&self, pasted: &'a str) -> Snippet<'a> {
        match &self.text {
            Text::Pasted(piece) => piece.snippet(pasted),
            Text::Made(source) => Snippet { source: Source::clone(source), dialect: self.dialect },
        }
    }

    pub(super) fn parse<'a>(&self, pasted: &'a str) -> Option<Parsed<'a>> {
        let source = self.snippet(pasted).source;
        let f = Module::open(self.dialect, source.text()).parse(self.outline).ok()?;
        Some(Parsed { f, source })
    }

    pub(super) fn made_size(&self) -> Option<usize> {
        match &self.text {
            Text::Pasted(_) => None,
            Text::Made(source) => Some(source.text().len()),
        }
    }

    pub(super) fn shares_snippet(&self, other: &Dump) -> bool {
        match (&self.text, &other.text) {
            (Text::Pasted(a), Text::Pasted(b)) => a.span == b.span,
            (Text::Made(a), Text::Made(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl PartialEq for Dump {
    fn eq(&self, other: &Dump) -> bool {
        self.shares_snippet(other) && self.outline == other.outline
    }
}
