//! What MIR does not spell out: which opcodes branch, which are cheap, and which do nothing but what
//! their operands say. All targets share LLVM's own opcodes; x86 and AArch64 each have a table.

mod aarch64;
mod generic;
mod x86;

use rustc_hash::FxHashMap;

use super::{Instruction, Sort};
use crate::ir::{Op, Props};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Does only what its operands and memory operands say.
    Plain,
    /// Plain, and as cheap as a move.
    Cheap,
    /// Plain, but has to stay where it is.
    Fixed,
    Copy,
    Phi,
    Debug,
    Label,
    Effects,
    Call,
    /// Always goes to the block that it names.
    Jump,
    /// May go to the block that it names.
    Branch,
    /// Goes to an address that it reads.
    Dispatch,
    /// Leaves the function.
    Return,
    Unknown,
}

pub struct Table {
    /// How its triples start.
    triples: &'static [&'static str],
    /// Text that only its MIR holds, for when there is no triple.
    signs: &'static [&'static str],
    /// A word stands for that opcode, or for all that go on with a digit, `_` or a small letter. A word
    /// with `*` stands for all that start so. The longest match counts.
    opcodes: &'static [(Kind, &'static str)],
    /// What to look an opcode up as. None for the families that only look like those in the table.
    base: fn(&str) -> Option<&str>,
    touches_memory: fn(&str) -> bool,
    /// Where an opcode is only cheap with certain operands.
    has_cheap_operands: fn(&Instruction<'_>) -> bool,
    pub jump: &'static str,
    /// For a conditional branch, the part of it to replace to negate it, and with what.
    pub negate: for<'a> fn(&Instruction<'a>) -> Option<(&'a str, String)>,
    /// Registers that always read the same.
    pub constants: &'static [&'static str],
    /// Registers that are never allocated, so they are constant unless the function writes one of a group.
    pub reserved: &'static [&'static [&'static str]],
    /// An instruction that reads one of these may raise a floating-point exception.
    pub float_controls: &'static [&'static str],
    /// Register classes whose definitions must not move.
    pub fixed_classes: &'static [&'static str],
    /// The kind of register that a class is made of, and how many of those LLVM reckons with.
    pub bank: fn(&str) -> Option<(&'static str, usize)>,
    /// Whether LLVM can point a jump table at another block.
    pub redirects_tables: bool,
}

/// The target of a module.
pub struct Machine {
    /// None for any other target.
    pub table: Option<&'static Table>,
    words: FxHashMap<&'static str, Kind>,
    prefixes: FxHashMap<&'static str, Kind>,
}

impl Machine {
    pub(super) fn of(text: &str) -> Machine {
        let find = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes());
        let triple = find("target triple = \"").and_then(|at| text[at..].split('"').nth(1));
        let table = [&x86::TABLE, &aarch64::TABLE].into_iter().find(|table| match triple {
            Some(triple) => table.triples.iter().any(|start| triple.starts_with(start)),
            None => table.signs.iter().any(|sign| find(sign).is_some()),
        });
        let mut machine =
            Machine { table, words: FxHashMap::default(), prefixes: FxHashMap::default() };
        for &(kind, words) in
            generic::OPCODES.iter().chain(table.map_or(&[][..], |table| table.opcodes))
        {
            for word in words.split_ascii_whitespace() {
                match word.strip_suffix('*') {
                    Some(prefix) => machine.prefixes.insert(prefix, kind),
                    None => machine.words.insert(word, kind),
                };
            }
        }
        machine
    }

    pub fn kind(&self, opcode: &str) -> Kind {
        let base = self.table.map_or(Some(opcode), |table| (table.base)(opcode));
        base.and_then(|base| self.look_up(base)).unwrap_or(Kind::Unknown)
    }

    fn look_up(&self, opcode: &str) -> Option<Kind> {
        /// No word in a table is longer.
        const LONGEST: usize = 32;
        let stem = opcode.bytes().take_while(u8::is_ascii_uppercase).count();
        (1..=opcode.len().min(LONGEST)).rev().find_map(|length| {
            let start = opcode.get(..length)?;
            let word = (length == opcode.len() || length == stem).then(|| self.words.get(start));
            word.flatten().or_else(|| self.prefixes.get(start)).copied()
        })
    }

    /// The targets with a table start all their opcodes with a capital.
    pub(super) fn could_be_opcode(&self, word: &str) -> bool {
        self.table.is_none() || word.starts_with(|c: char| c.is_ascii_uppercase())
    }

    pub(super) fn is_cheap(&self, it: &Instruction<'_>, kind: Kind) -> bool {
        matches!(kind, Kind::Cheap | Kind::Copy)
            || self.table.is_some_and(|table| (table.has_cheap_operands)(it))
    }

    pub(super) fn touches_memory(&self, opcode: &str) -> bool {
        generic::touches_memory(opcode)
            || self.table.is_some_and(|table| (table.touches_memory)(opcode))
    }

    /// Whether control never goes on after `op`, in a block that lists no successors. Where the opcode is
    /// unknown, its looks have to do, unless the function `lists_fall_throughs`.
    pub(super) fn stops_at(&self, op: &Op, lists_fall_throughs: bool) -> bool {
        match self.kind(&op.name) {
            Kind::Unknown if op.mentions().is_empty() => {
                let name = op.name.to_ascii_uppercase();
                lists_fall_throughs && op.results().is_empty()
                    || name == "TRAP"
                    || ["RET", "TAIL", "ENDPGM", "BLR", "UNREACHABLE"]
                        .iter()
                        .any(|word| name.contains(word))
            }
            Kind::Unknown => {
                let it = Instruction::of(op);
                op.operands().is_empty()
                    && it.registers(Sort::Physical).all(|register| register.is_def)
            }
            kind => matches!(kind, Kind::Jump | Kind::Dispatch | Kind::Return),
        }
    }
}

impl Kind {
    pub(super) fn props(self) -> Props {
        match self {
            Kind::Plain | Kind::Cheap => Props::empty(),
            Kind::Fixed => Props::PINNED,
            Kind::Copy => Props::COPY,
            Kind::Phi => Props::PHI,
            Kind::Debug => Props::DEBUG,
            Kind::Label => Props::HEAD,
            Kind::Effects => Props::EFFECTS,
            Kind::Call => Props::CALL,
            Kind::Jump | Kind::Branch | Kind::Dispatch | Kind::Return => Props::TERMINATOR,
            Kind::Unknown => Props::ANYTHING,
        }
    }
}
