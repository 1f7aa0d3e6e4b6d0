//! The target and the named types, which the dump of one function leaves out.
//!
//! No pass changes them, so the last dump of the whole module still tells them. That does not hold for
//! declarations and attributes, which are therefore never borrowed.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dump, Log};
use crate::dialect::{Dialect, llvm};
use crate::text::{Source, Span};
use crate::triage::paste::Piece;

const DATA_LAYOUT: &str = "target datalayout";

/// The dump of a whole module.
pub(super) struct Layouts {
    piece: Piece,
    /// Its lines by what they define, read when they are first wanted.
    lines: OnceLock<FxHashMap<String, String>>,
}

impl Layouts {
    pub fn of(pasted: &str, piece: Piece) -> Option<Layouts> {
        let is_module =
            piece.dialect == Dialect::Llvm && pasted[piece.span.range()].contains(DATA_LAYOUT);
        is_module.then(|| Layouts { piece, lines: OnceLock::new() })
    }

    /// The lines that `code` depends on.
    fn needed_by(&self, pasted: &str, code: &str) -> String {
        let lines = self.lines.get_or_init(|| {
            let source = self.piece.snippet(pasted).source;
            let definitions = source.text().lines().filter_map(|line| {
                let (name, value) = line.split_once(" = ")?;
                let is_wanted = name.starts_with("target ") || value.starts_with("type ");
                is_wanted.then(|| (name.to_owned(), line.to_owned()))
            });
            definitions.collect()
        });

        let (mut needed, mut seen) = (String::new(), FxHashSet::default());
        let mut names: Vec<&str> =
            llvm::local_names(code).chain([DATA_LAYOUT, "target triple"]).collect();
        while let Some(name) = names.pop() {
            if let Some(line) = lines.get(name).filter(|_| seen.insert(name)) {
                needed.extend(["\n", line]);
                names.extend(llvm::local_names(line));
            }
        }
        needed
    }
}

impl Log {
    /// The text of `dump`, followed by what it needs of the last whole module above it.
    pub fn with_layouts<'a>(&self, pasted: &'a str, dump: &Dump) -> Source<'a> {
        let mut source = dump.snippet(pasted).source;
        let Span { end, .. } = source.origin(Span::new(0, source.text().len()));
        let above = self.modules.partition_point(|module| module.piece.span.start < end);

        if let Some(module) = self.modules[..above].last()
            && dump.dialect == Dialect::Llvm
            && !source.text().contains(DATA_LAYOUT)
        {
            source.push(&module.needed_by(pasted, source.text()), Span { start: end, end });
        }
        source
    }
}
