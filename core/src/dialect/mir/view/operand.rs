//! One operand of an instruction.

use crate::ir::template::{BLOCK, DEF, USE};

/// As in `implicit killed %7.sub_32:gpr64`: flags, a name, and a suffix.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub kind: OperandKind,
    pub flags: RegisterFlags,
    /// A virtual register or a block of an op has only a hole here.
    pub name: &'a str,
    pub(in crate::dialect::mir) text: &'a str,
    pub(in crate::dialect::mir) suffix: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandKind {
    Virtual,
    Physical,
    Block,
    Other,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct RegisterFlags: u8 {
        const DEF = 1 << 0;
        /// Nothing reads what is written.
        const DEAD = 1 << 1;
        /// This is the last use.
        const KILLED = 1 << 2;
        const UNDEF = 1 << 3;
    }
}

impl RegisterFlags {
    fn read(word: &str) -> Option<RegisterFlags> {
        Some(match word {
            "def" | "implicit-def" => RegisterFlags::DEF,
            "dead" => RegisterFlags::DEAD,
            "killed" => RegisterFlags::KILLED,
            "undef" => RegisterFlags::UNDEF,
            "implicit" | "renamable" | "internal" | "early-clobber" | "debug-use" => {
                RegisterFlags::empty()
            }
            _ => return None,
        })
    }
}

/// What starts with `%` and is no register.
const REFERENCES: [&str; 8] =
    ["%bb", "%stack", "%fixed-stack", "%const", "%jump-table", "%subreg", "%ir", "%ir-block"];

impl<'a> Operand<'a> {
    pub(super) fn read(text: &'a str) -> Operand<'a> {
        let mut rest = text;
        let mut flags = RegisterFlags::empty();
        while rest.starts_with(|c: char| c.is_ascii_lowercase())
            && let Some((word, after)) = rest.split_once(' ')
            && let Some(flag) = RegisterFlags::read(word)
        {
            flags |= flag;
            rest = after.trim_ascii_start();
        }

        let run = |from: usize, is_part: fn(&u8) -> bool| {
            from + rest[from..].bytes().take_while(is_part).count()
        };
        let word = || run(1, |b| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-'));
        let is_reference =
            || REFERENCES.contains(&&rest[..word()]) && rest[word()..].starts_with('.');
        let (kind, length) = match rest.as_bytes() {
            [hole, ..] if matches!(*hole as char, DEF | USE) => (OperandKind::Virtual, 1),
            [b'%', hole, ..] if *hole as char == BLOCK => (OperandKind::Block, 2),
            [b'%', b'b', b'b', b'.', b'0'..=b'9', ..] => {
                (OperandKind::Block, run(4, u8::is_ascii_digit))
            }
            [b'%', b'0'..=b'9', ..] => (OperandKind::Virtual, run(1, u8::is_ascii_digit)),
            [b'%', ..] if word() > 1 && !is_reference() => (OperandKind::Virtual, word()),
            // A dump numbers the operands of inline assembly as `$0`.
            [b'$', letter, ..] if !letter.is_ascii_digit() => (OperandKind::Physical, word()),
            _ => (OperandKind::Other, rest.len()),
        };

        let (name, suffix) = rest.split_at(length);
        Operand { kind, flags, name, text, suffix }
    }

    pub fn is(&self, flag: RegisterFlags) -> bool {
        self.flags.contains(flag)
    }

    pub fn is_def(&self) -> bool {
        self.is(RegisterFlags::DEF)
    }

    /// Whether it is a part of a register, such as `%7.sub_32`.
    pub fn is_sub_register(&self) -> bool {
        self.kind == OperandKind::Virtual && self.suffix.starts_with('.')
    }

    pub fn class(&self) -> Option<&'a str> {
        self.suffix.split_once(':')?.1.split(' ').next()
    }

    /// Whether a register stands behind a word that is no known flag, so that its role is not known.
    pub(super) fn hides_register(&self) -> bool {
        self.kind == OperandKind::Other
            && self.name.starts_with(|c: char| c.is_ascii_lowercase())
            && self.name.rsplit_once(' ').is_some_and(|(words, last)| {
                words.bytes().all(|b| b.is_ascii_lowercase() || matches!(b, b'-' | b' '))
                    && Operand::read(last).kind != OperandKind::Other
            })
    }
}

/// Whether two physical registers may be parts of one: `$eax` and `$rax`, `$w0` and `$x0`. It errs
/// towards yes.
pub fn may_overlap(a: &str, b: &str) -> bool {
    fn stem(name: &str) -> &str {
        let name = name.split(':').next().unwrap_or(name);
        let digits = name.trim_matches(|c: char| !c.is_ascii_digit());
        if digits.is_empty() {
            name.trim_start_matches(['$', 'r', 'e']).trim_end_matches(['x', 'l', 'h'])
        } else {
            digits
        }
    }
    // A tuple such as `$q0_q1` holds each of its members.
    a.split('_').any(|a| b.split('_').any(|b| stem(a) == stem(b)))
}
