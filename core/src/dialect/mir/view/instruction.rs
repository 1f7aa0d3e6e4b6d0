//! Takes one instruction apart: `results = flags OPCODE operands :: memory operands ; comment`.
//! It reads a line of input and an op's template alike, and every part is a slice of that text.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Operand, OperandKind, RegisterFlags};
use crate::ir::{Op, Props};
use crate::text::{Span, among, brackets};

#[derive(Default)]
pub struct Instruction<'a> {
    pub opcode: &'a str,
    /// The results come first.
    pub operands: SmallVec<[Operand<'a>; 8]>,
    /// All of it but the comment.
    pub(in crate::dialect::mir) code: &'a str,
    /// Such as `nsw` and `nofpexcept`.
    flags: &'a str,
    /// From `::` on, or nothing.
    pub(super) memory: &'a str,
}

/// The flags that mean the same wherever the instruction stands.
const MOVABLE_FLAGS: &str =
    "nnan ninf nsz arcp contract afn reassoc nuw nsw nusw exact nneg disjoint
    samesign inbounds nofpexcept nomerge noconvergent unpredictable";

impl<'a> Instruction<'a> {
    pub fn of(op: &'a Op) -> Instruction<'a> {
        Instruction::read(op.text()).unwrap_or_default()
    }

    /// None if `line` has no opcode.
    pub(in crate::dialect::mir) fn read(line: &'a str) -> Option<Instruction<'a>> {
        let mut it = Instruction::default();
        let mut start = 0;
        let mut end = line.len();
        let mut memory = None;
        for (at, mark) in separators(line) {
            match mark {
                b';' => {
                    end = at;
                    break;
                }
                _ if memory.is_some() => {}
                b':' => memory = Some(at),
                b'=' if !it.opcode.is_empty() => {}
                _ => {
                    it.push(&line[start..at], true)?;
                    start = at + 1;
                }
            }
        }

        it.push(&line[start..memory.unwrap_or(end)], false)?;
        it.code = line[..end].trim_ascii_end();
        it.memory = &it.code[memory.unwrap_or(it.code.len())..];
        Some(it)
    }

    /// Takes in the text between two separators.
    fn push(&mut self, part: &'a str, may_be_result: bool) -> Option<()> {
        let mut part = part.trim_ascii();
        if self.opcode.is_empty() {
            let operand = Operand::read(part);
            if may_be_result && matches!(operand.kind, OperandKind::Virtual | OperandKind::Physical)
            {
                self.operands
                    .push(Operand { flags: operand.flags | RegisterFlags::DEF, ..operand });
                return Some(());
            }
            self.opcode = find_opcode(part)?;
            let place = Span::of(self.opcode, part).range();
            (self.flags, part) = (&part[..place.start], part[place.end..].trim_ascii_start());
        }
        if !part.is_empty() {
            self.operands.push(Operand::read(part));
        }
        Some(())
    }

    /// The operands that stand after the opcode.
    pub fn inputs(&self) -> &[Operand<'a>] {
        let is_result = |operand: &Operand<'_>| operand.text.as_ptr() < self.opcode.as_ptr();
        &self.operands[self.operands.partition_point(is_result)..]
    }

    fn registers(&self, kind: OperandKind) -> impl Iterator<Item = &Operand<'a>> {
        self.operands.iter().filter(move |operand| operand.kind == kind && operand.name != "$noreg")
    }

    /// The virtual registers that it reads, one for each operand of its op.
    pub fn uses(&self) -> impl Iterator<Item = &Operand<'a>> {
        self.registers(OperandKind::Virtual).filter(|register| !register.is_def())
    }

    pub fn physical(&self) -> impl Iterator<Item = &Operand<'a>> {
        self.registers(OperandKind::Physical)
    }

    /// Like [`Self::of`], but None, and quick, if `op` names no physical register.
    pub fn with_physical(op: &'a Op) -> Option<Instruction<'a>> {
        if op.is(Props::IMPLICIT) || !op.text().contains('$') {
            return None;
        }
        Instruction::read(op.text())
    }

    pub fn ignores_float_exceptions(&self) -> bool {
        among(self.flags, "nofpexcept")
    }

    /// Whether it has a flag that is not known, or that ties it to its place, such as `frame-setup`.
    pub fn has_binding_flag(&self) -> bool {
        self.flags.split_ascii_whitespace().any(|flag| !among(MOVABLE_FLAGS, flag))
            || self.operands.iter().any(Operand::hides_register)
    }

    /// The number of the jump table that it names.
    pub fn jump_table(&self) -> Option<&'a str> {
        self.inputs().iter().find_map(|input| {
            // `target-flags(...)` may stand before it.
            let at = brackets::find_outside(input.name, "%").next()?;
            input.name[at..].strip_prefix("%jump-table.")
        })
    }

    /// The variable, and the part of it, whose value a debug instruction gives.
    pub fn debug_variable(&self) -> Option<(&'a str, &'a str)> {
        let mut nodes = self.inputs().iter().filter(|input| input.name.starts_with('!'));
        let variable = nodes.next().filter(|_| self.opcode != "DBG_LABEL")?;
        let fragment = nodes.find_map(|node| node.name.split_once("DW_OP_LLVM_fragment"));
        Some((variable.name, fragment.map_or("", |(_, bits)| bits)))
    }

    /// The metadata that stands for its place in the source.
    pub fn location(&self) -> Option<&'a str> {
        self.location_operand()?.text.strip_prefix("debug-location ")
    }

    pub(in crate::dialect::mir) fn location_operand(&self) -> Option<&Operand<'a>> {
        self.operands.last().filter(|last| last.text.starts_with("debug-location "))
    }

    /// Where one of its parts stands.
    pub(in crate::dialect::mir) fn place(&self, part: &str) -> Range<usize> {
        Span::of(part, self.code).range()
    }

    /// Where an input stands, together with the comma or space before it.
    pub(in crate::dialect::mir) fn place_with_comma(&self, operand: &Operand<'_>) -> Range<usize> {
        let place = self.place(operand.text);
        self.code[..place.start].trim_end_matches([' ', ',']).len()..place.end
    }
}

/// Flags are in lower case, and so are a very few opcodes.
fn find_opcode(part: &str) -> Option<&str> {
    let mut words = part.split_ascii_whitespace();
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    let is_flag = |word: &&str| word.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    words
        .clone()
        .find(|word| !is_flag(word))
        .filter(is_name)
        .or_else(|| words.next().filter(is_name))
}

/// Each `,`, `=`, `::` and `;` outside brackets, strings and `/* */`.
fn separators(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut comment_end = 0;
    let is_sign = |byte| matches!(byte, b',' | b'=' | b';' | b':' | b'{' | b'/');
    brackets::outside(line, is_sign).filter_map(move |(at, byte)| match byte {
        _ if at < comment_end => None,
        b',' | b'=' | b';' => Some((at, byte)),
        b':' if line[at..].starts_with("::") => Some((at, byte)),
        // The brace that opens a bundle closes on another line.
        b'{' => line[at..].find(';').map(|offset| (at + offset, b';')),
        b'/' if line[at..].starts_with("/*") => {
            comment_end = line[at..].find("*/").map_or(line.len(), |end| at + end);
            None
        }
        _ => None,
    })
}

/// Locations, register masks, dead implicit results, memory operands and the comment.
pub(in crate::dialect::mir) fn noise(template: &str) -> Vec<Range<usize>> {
    let Some(it) = Instruction::read(template) else { return Vec::new() };
    let is_noise = |operand: &&Operand<'_>| {
        [
            "debug-location ",
            "debug-instr-number ",
            "<regmask",
            "CustomRegMask",
            "implicit-def dead $",
        ]
        .iter()
        .any(|start| operand.text.starts_with(start))
    };
    let tail = template[..it.code.len() - it.memory.len()].trim_ascii_end().len()..template.len();
    let operands = it.inputs().iter().filter(is_noise).map(|operand| it.place_with_comma(operand));
    operands.chain([tail]).filter(|range| !range.is_empty()).collect()
}
