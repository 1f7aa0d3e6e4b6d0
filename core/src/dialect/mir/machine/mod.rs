//! What MIR does not spell out: which opcodes branch, which are cheap, and which do nothing but what
//! their operands say. All targets share LLVM's own opcodes; x86 and AArch64 each have a table.

mod aarch64;
mod generic;
mod x86;

use rustc_hash::FxHashMap;

use super::view::Instruction;
use crate::ir::{Op, Props};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
    /// No access to shared memory may pass it.
    Fence,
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
    pub(super) triples: &'static [&'static str],
    /// Registers, classes and opcodes that only its MIR holds, for when there is no triple.
    signs: &'static [&'static str],
    /// A word stands for that opcode, or for all that go on with a digit, `_` or a small letter. A word
    /// with `*` stands for all that start so. The longest match counts.
    opcodes: &'static [(Role, &'static str)],
    /// What to look an opcode up as. None for the families that only look like those in the table.
    base: fn(&str) -> Option<&str>,
    touches_memory: fn(&str) -> bool,
    /// Where an opcode is only cheap with certain operands.
    has_cheap_operands: fn(&Instruction<'_>) -> bool,
    pub(super) jump: &'static str,
    /// For a conditional branch, the part of it to replace to negate it, and with what.
    pub(super) negate: for<'a> fn(&Instruction<'a>) -> Option<(&'a str, String)>,
    /// Registers that always read the same.
    pub constants: &'static [&'static str],
    /// Registers that are never allocated, so they are constant unless the function writes one of a group.
    pub reserved: &'static [&'static [&'static str]],
    /// An instruction that reads one of these may raise a floating-point exception.
    float_controls: &'static [&'static str],
    /// So may these opcodes, though they read none.
    computes_floats: fn(&str) -> bool,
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
    words: FxHashMap<&'static str, Role>,
    prefixes: FxHashMap<&'static str, Role>,
}

impl Machine {
    pub(super) fn of(text: &str) -> Machine {
        let triple = places(text, "target triple = \"").chain(places(text, "-mtriple=")).next();
        let table = [&x86::TABLE, &aarch64::TABLE].into_iter().find(|table| match triple {
            Some((_, triple)) => table.triples.iter().any(|start| triple.starts_with(start)),
            None => table.signs.iter().any(|sign| has_code_word(text, sign)),
        });

        let mut machine =
            Machine { table, words: FxHashMap::default(), prefixes: FxHashMap::default() };
        for &(role, words) in
            generic::OPCODES.iter().chain(table.map_or(&[][..], |table| table.opcodes))
        {
            for word in words.split_ascii_whitespace() {
                match word.strip_suffix('*') {
                    Some(prefix) => machine.prefixes.insert(prefix, role),
                    None => machine.words.insert(word, role),
                };
            }
        }
        machine
    }

    pub fn role(&self, opcode: &str) -> Role {
        let base = self.table.map_or(Some(opcode), |table| (table.base)(opcode));
        base.and_then(|base| self.look_up(base)).unwrap_or(Role::Unknown)
    }

    fn look_up(&self, opcode: &str) -> Option<Role> {
        /// No word in a table is longer.
        const LONGEST: usize = 32;
        let stem = opcode.bytes().take_while(u8::is_ascii_uppercase).count();
        (1..=opcode.len().min(LONGEST)).rev().find_map(|length| {
            let start = opcode.get(..length)?;
            let word = (length == opcode.len() || length == stem).then(|| self.words.get(start));
            word.flatten().or_else(|| self.prefixes.get(start)).copied()
        })
    }

    pub fn may_raise_float_exception(&self, it: &Instruction<'_>) -> bool {
        let computes_floats = |table: &Table| {
            (table.computes_floats)(it.opcode)
                || it.physical().any(|register| table.float_controls.contains(&register.name))
        };
        self.table.is_none_or(computes_floats) && !it.ignores_float_exceptions()
    }

    /// The targets with a table start all their opcodes with a capital.
    pub(super) fn could_be_opcode(&self, word: &str) -> bool {
        self.table.is_none() || word.starts_with(|c: char| c.is_ascii_uppercase())
    }

    pub(super) fn is_cheap(&self, it: &Instruction<'_>, role: Role) -> bool {
        matches!(role, Role::Cheap | Role::Copy)
            || self.table.is_some_and(|table| (table.has_cheap_operands)(it))
    }

    pub(super) fn touches_memory(&self, opcode: &str) -> bool {
        generic::touches_memory(opcode)
            || self.table.is_some_and(|table| (table.touches_memory)(opcode))
    }

    /// Whether control never goes on after `op`, in a block that lists no successors. Where the opcode is
    /// unknown, its looks have to do, unless the function `lists_fall_throughs`.
    pub(super) fn stops_at(&self, op: &Op, lists_fall_throughs: bool) -> bool {
        match self.role(&op.name) {
            Role::Unknown if op.mentions().is_empty() => {
                let name = op.name.to_ascii_uppercase();
                lists_fall_throughs && op.results().is_empty()
                    || name == "TRAP"
                    || ["RET", "TAIL", "ENDPGM", "BLR", "UNREACHABLE"]
                        .iter()
                        .any(|word| name.contains(word))
            }
            Role::Unknown => {
                let it = Instruction::of(op);
                op.operands().is_empty() && it.physical().all(|register| register.is_def())
            }
            role => matches!(role, Role::Jump | Role::Dispatch | Role::Return),
        }
    }
}

/// The text before and after each `needle`.
fn places<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), needle);
    starts.map(|at| (&text[..at], &text[at + needle.len()..]))
}

/// Whether `word` stands in `text` as a register, class or opcode, and not in somebody's name.
fn has_code_word(text: &str, word: &str) -> bool {
    places(text, word).any(|(before, after)| {
        let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ':', '\'']);
        let is_name = ["name:", "function"].iter().any(|key| before.trim_end().ends_with(key));
        starts_word && !is_name && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
    })
}

impl Role {
    pub(super) fn props(self) -> Props {
        match self {
            Role::Plain | Role::Cheap => Props::empty(),
            Role::Fixed => Props::PINNED,
            Role::Copy => Props::COPY,
            Role::Phi => Props::PHI,
            Role::Debug => Props::DEBUG,
            Role::Label => Props::HEAD,
            Role::Effects => Props::EFFECTS,
            Role::Fence => Props::EFFECTS | Props::ORDERED,
            Role::Call => Props::CALL,
            Role::Jump | Role::Branch | Role::Dispatch | Role::Return => Props::TERMINATOR,
            Role::Unknown => Props::ANYTHING,
        }
    }
}
