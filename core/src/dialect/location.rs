//! Where in the program's source an op comes from, as its debug location says.

use std::cell::OnceCell;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::Dialect;
use crate::ir::Op;
use crate::text::{Span, lines};

/// A chain of aliases or of inlined calls is followed no further, since it may be a circle.
const MAX_HOPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// A name or a node, only to tell files apart.
    pub file: CompactString,
    /// Both count from 1. The column is 0 if it is not known.
    pub line: usize,
    pub column: usize,
}

pub struct Locations<'a> {
    dialect: Dialect,
    text: &'a str,
    /// What each `!7` or `#loc7` of the module stands for.
    definitions: OnceCell<FxHashMap<&'a str, &'a str>>,
}

impl<'a> Locations<'a> {
    /// `text` is the whole module.
    pub fn new(dialect: Dialect, text: &'a str) -> Self {
        Locations { dialect, text, definitions: OnceCell::new() }
    }

    /// Inlined code is at the place of its outermost call.
    pub fn of(&self, op: &Op) -> Option<Location> {
        let after = |words: &str| Some(op.text().rsplit_once(words)?.1);
        let location = match self.dialect {
            Dialect::Llvm => self.in_metadata(after(", !dbg ")?),
            Dialect::Mir => {
                let node = after("debug-location ")?;
                self.in_metadata(node)
                    .or_else(|| in_comment(node))
                    .or_else(|| in_comment(&op.trail))
            }
            Dialect::Cir | Dialect::Cpp => self.in_attribute(after(" loc(")?),
            Dialect::Sil => spelled_out(after(", loc ")?.trim_start_matches("* ")),
        };
        location.filter(|location| location.line > 0)
    }

    /// Whether a location in LLVM IR is in the file that was compiled, and not in a header.
    pub fn is_in_main_file(&self, location: &Location) -> bool {
        let quoted = |text: &'a str, key: &str| text.split_once(key)?.1.split('"').nth(1);
        let file = self.definition(&location.file).and_then(|file| quoted(file, "filename:"));
        file.is_some() && file == quoted(self.text, "source_filename =")
    }

    /// What the name that `text` starts with stands for.
    fn definition(&self, text: &str) -> Option<&'a str> {
        let definitions = self.definitions.get_or_init(|| {
            let all = lines(self.text, Span::new(0, self.text.len()));
            let codes = all.map(|line| line.text.trim_ascii());
            let named = codes.filter(|code| code.starts_with('!') || code.starts_with("#loc"));
            let defined = named.map(|code| code.split_at(name(code).len()));
            defined.filter_map(|(name, rest)| Some((name, rest.strip_prefix(" = ")?))).collect()
        });
        definitions.get(name(text)).copied()
    }

    /// `!7`, or a `!DILocation(line: 3, column: 9, scope: !5)` in its place.
    fn in_metadata(&self, reference: &str) -> Option<Location> {
        let mut node = match reference.starts_with("!DILocation") {
            true => reference,
            false => self.definition(reference)?,
        };
        for _ in 0..MAX_HOPS {
            let Some(call) = field(node, "inlinedAt: ") else { break };
            node = self.definition(call)?;
        }

        let scope = field(node, "scope: ").and_then(|scope| self.definition(scope));
        Some(Location {
            file: scope.and_then(|scope| field(scope, "file: ")).unwrap_or_default().into(),
            line: field(node, "line: ")?.parse().ok()?,
            column: field(node, "column: ").and_then(|column| column.parse().ok()).unwrap_or(0),
        })
    }

    /// The inside of MLIR's `loc(...)`. A range is `fused[#start, #end]`.
    fn in_attribute(&self, attribute: &str) -> Option<Location> {
        let mut inside = attribute;
        for _ in 0..MAX_HOPS {
            inside = inside.trim_start_matches("fused[");
            if !inside.starts_with('#') {
                break;
            }
            inside = self.definition(inside)?.strip_prefix("loc(")?;
        }
        spelled_out(inside)
    }
}

/// The name or number that `text` starts with.
fn name(text: &str) -> &str {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '!' | '#');
    &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())]
}

fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    Some(name(node.split_once(key)?.1))
}

/// `"a.cpp":3:9`
fn spelled_out(text: &str) -> Option<Location> {
    let (file, numbers) = text.strip_prefix('"')?.split_once("\":")?;
    with_numbers(file, numbers)
}

/// `; a.c:3:9`, as a pass log of machine code has it. The place of a call follows in `@[ ]`.
fn in_comment(text: &str) -> Option<Location> {
    let place = text.split_once("; ")?.1.rsplit("@[ ").next()?;
    let (file, numbers) = place.split_once(':')?;
    with_numbers(file, numbers)
}

fn with_numbers(file: &str, numbers: &str) -> Option<Location> {
    let mut numbers = numbers.split(':').map(|number| name(number).parse().ok());
    Some(Location {
        file: file.into(),
        line: numbers.next()??,
        column: numbers.next().flatten().unwrap_or(0),
    })
}

#[test]
fn reads_each_spelling() {
    let module = "!1 = !DILocation(line: 9, column: 2, scope: !3, inlinedAt: !2)\n\
        !2 = distinct !DILocation(line: 3, column: 7, scope: !3)\n\
        !3 = distinct !DISubprogram(name: \"f\", file: !4, line: 1)\n\
        !5 = !DILocation(line: 0, scope: !3)\n\
        #loc1 = loc(\"a.cpp\":3:7)\n#loc2 = loc(fused[#loc1, #loc3])\n#loc3 = loc(#loc3)\n";
    let read = |dialect, text: &str| {
        let op = Op::new("op", Default::default(), text);
        Locations::new(dialect, module).of(&op).map(|at| (at.line, at.column))
    };

    for (dialect, text) in [
        (Dialect::Llvm, "ret void, !dbg !1, !other !5"),
        (Dialect::Mir, "RET debug-location !2"),
        (Dialect::Mir, "RET debug-location !DILocation(line: 3, column: 7, scope: !3)"),
        (Dialect::Mir, "RET debug-location !80; b.h:9:2 @[ a.c:3:7 ]"),
        (Dialect::Cir, "cir.return loc(#loc2)"),
        (Dialect::Cir, "cir.return loc(\"a.cpp\":3:7)"),
        (Dialect::Sil, "unreachable, loc * \"a.swift\":3:7, scope 2"),
    ] {
        assert_eq!(read(dialect, text), Some((3, 7)), "{text}");
    }
    assert_eq!(read(Dialect::Llvm, "ret void, !dbg !5"), None);
    assert_eq!(read(Dialect::Cir, "cir.return loc(#loc3)"), None);
}
