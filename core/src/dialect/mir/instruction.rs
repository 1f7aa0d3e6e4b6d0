//! Takes one instruction apart: `results = flags OPCODE operands :: memory operands ; comment`.
//! It reads a line of input and an op's template alike, and every part is a slice of that text.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::Op;
use crate::ir::template::{BLOCK, DEF, USE};
use crate::text::{Span, among};

#[derive(Default)]
pub struct Instruction<'a> {
    /// All of it but the comment.
    pub code: &'a str,
    /// Such as `nsw` and `nofpexcept`.
    pub flags: &'a str,
    pub opcode: &'a str,
    /// The results come first.
    pub operands: SmallVec<[Operand<'a>; 8]>,
    /// From `::` on, or nothing.
    pub memory: &'a str,
}

/// As in `implicit killed %7.sub_32:gpr64`: flags, a name, and a suffix.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub text: &'a str,
    pub sort: Sort,
    pub flags: &'a str,
    pub name: &'a str,
    pub suffix: &'a str,
    pub is_def: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Virtual,
    Physical,
    Block,
    Other,
}

const REGISTER_FLAGS: [&str; 10] = [
    "killed",
    "implicit",
    "implicit-def",
    "dead",
    "renamable",
    "undef",
    "def",
    "internal",
    "early-clobber",
    "debug-use",
];

/// What starts with `%` and is no register.
const REFERENCES: [&str; 8] =
    ["%bb", "%stack", "%fixed-stack", "%const", "%jump-table", "%subreg", "%ir", "%ir-block"];

impl<'a> Instruction<'a> {
    pub fn of(op: &'a Op) -> Instruction<'a> {
        Instruction::read(op.text()).unwrap_or_default()
    }

    /// None if `line` has no opcode.
    pub fn read(line: &'a str) -> Option<Instruction<'a>> {
        let mut it = Instruction::default();
        let (mut start, mut end, mut memory) = (0, line.len(), None);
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
            if may_be_result && matches!(operand.sort, Sort::Virtual | Sort::Physical) {
                self.operands.push(Operand { is_def: true, ..operand });
                return Some(());
            }
            self.opcode = find_opcode(part)?;
            let place = Span::of(self.opcode, part).range();
            (self.flags, part) = (&part[..place.start], part[place.end..].trim_ascii_start());
        }
        self.operands.extend((!part.is_empty()).then(|| Operand::read(part)));
        Some(())
    }

    /// The operands that stand after the opcode.
    pub fn inputs(&self) -> &[Operand<'a>] {
        let is_result = |operand: &Operand<'_>| operand.text.as_ptr() < self.opcode.as_ptr();
        &self.operands[self.operands.partition_point(is_result)..]
    }

    pub fn registers(&self, sort: Sort) -> impl Iterator<Item = &Operand<'a>> {
        self.operands.iter().filter(move |operand| operand.sort == sort && operand.name != "$noreg")
    }

    /// Where one of its parts stands.
    pub fn place(&self, part: &str) -> Range<usize> {
        Span::of(part, self.code).range()
    }

    /// Where an input stands, together with the comma or space before it.
    pub fn place_with_comma(&self, operand: &Operand<'_>) -> Range<usize> {
        let place = self.place(operand.text);
        self.code[..place.start].trim_end_matches([' ', ',']).len()..place.end
    }

    pub fn location(&self) -> Option<&Operand<'a>> {
        self.operands.last().filter(|last| last.text.starts_with("debug-location "))
    }
}

impl<'a> Operand<'a> {
    pub(super) fn read(text: &'a str) -> Operand<'a> {
        let mut rest = text;
        while rest.starts_with(|c: char| c.is_ascii_lowercase())
            && let Some((_, after)) =
                rest.split_once(' ').filter(|(word, _)| REGISTER_FLAGS.contains(word))
        {
            rest = after.trim_ascii_start();
        }
        let run = |from: usize, is_part: fn(&u8) -> bool| {
            from + rest[from..].bytes().take_while(is_part).count()
        };
        let word = || run(1, |b| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-'));
        let (sort, length) = match rest.as_bytes() {
            [hole, ..] if matches!(*hole as char, DEF | USE) => (Sort::Virtual, 1),
            [b'%', hole, ..] if *hole as char == BLOCK => (Sort::Block, 2),
            [b'%', b'b', b'b', b'.', b'0'..=b'9', ..] => (Sort::Block, run(4, u8::is_ascii_digit)),
            [b'%', b'0'..=b'9', ..] => (Sort::Virtual, run(1, u8::is_ascii_digit)),
            [b'%', ..]
                if word() > 1
                    && !(REFERENCES.contains(&&rest[..word()])
                        && rest[word()..].starts_with('.')) =>
            {
                (Sort::Virtual, word())
            }
            // A dump numbers the operands of inline assembly as `$0`.
            [b'$', letter, ..] if !letter.is_ascii_digit() => (Sort::Physical, word()),
            _ => (Sort::Other, rest.len()),
        };
        let (flags, (name, suffix)) = (&text[..text.len() - rest.len()], rest.split_at(length));
        let is_def = flags.split(' ').any(|flag| matches!(flag, "def" | "implicit-def"));
        Operand { text, sort, flags, name, suffix, is_def }
    }

    pub fn has(&self, flag: &str) -> bool {
        among(self.flags, flag)
    }

    /// The `.sub_32` of a register, or the `.entry` of a block.
    pub fn dotted(&self) -> &'a str {
        let length = self.suffix.find([':', '(', ' ']).unwrap_or(self.suffix.len());
        &self.suffix[..if self.suffix.starts_with('.') { length } else { 0 }]
    }

    pub fn class(&self) -> Option<&'a str> {
        self.suffix.split_once(':')?.1.split(' ').next()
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

/// Each `,`, `=` and `::` outside brackets and quotes, and each `;` outside quotes.
pub(super) fn separators(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next, mut depth) = (line.as_bytes(), 0, 0_usize);
    let past = |from: usize, close: &str| {
        line[from..].find(close).map_or(line.len(), |at| from + at + close.len())
    };
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(next) {
            let at = next;
            next += 1;
            match byte {
                b'"' | b'`' => next = past(next, &line[at..next]),
                b'/' if bytes.get(next) == Some(&b'*') => next = past(next, "*/"),
                b'(' | b'[' | b'<' => depth += 1,
                b')' | b']' | b'>' => depth = depth.saturating_sub(1),
                b',' | b'=' if depth == 0 => return Some((at, byte)),
                b':' if depth == 0 && bytes.get(next) == Some(&b':') => return Some((at, byte)),
                b';' => return Some((at, byte)),
                _ => {}
            }
        }
        None
    })
}

/// Locations, register masks, dead implicit results, memory operands and the comment.
pub(super) fn noise(template: &str) -> Vec<Range<usize>> {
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
    operands.chain((!tail.is_empty()).then_some(tail)).collect()
}
