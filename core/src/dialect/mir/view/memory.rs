//! Memory operands, as in `:: (volatile load (s32) from %ir.p + 4, align 2)`.

use super::Instruction;
use crate::dialect::mir::Module;
use crate::ir::Props;
use crate::text::brackets;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access<'a> {
    /// [`Props::READS`], [`Props::WRITES`], [`Props::ORDERED`] and [`Props::INVARIANT`].
    pub props: Props,
    pub base: Base<'a>,
    pub offset: i64,
    /// In bytes, where that is a plain number.
    pub size: Option<i64>,
}

/// What an address is counted from. Each has one form here, however the text spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<'a> {
    Stack(u32),
    /// Unlike the other slots, these may overlap.
    FixedStack(u32),
    /// Without sigil or quotes.
    Global(&'a str),
    /// The constant pool, a jump table or the GOT.
    Constants,
    /// A value of the IR, which may be another by the time of a second access.
    Pointer(&'a str),
    Unknown,
}

impl<'a> Instruction<'a> {
    pub fn accesses(&self) -> impl Iterator<Item = Access<'a>> + use<'a> {
        brackets::parts(self.memory.strip_prefix("::").unwrap_or_default()).map(Access::read)
    }

    /// Whether both may touch the same byte. One without memory operands may touch any.
    pub fn may_alias(&self, other: &Instruction<'_>, module: &Module<'_>) -> bool {
        self.memory.is_empty()
            || other.memory.is_empty()
            || self.accesses().any(|a| other.accesses().any(|b| a.may_overlap(&b, module)))
    }

    /// What its memory operands say, whatever its opcode.
    pub fn access_props(&self) -> Props {
        self.accesses().fold(Props::empty(), |props, access| props | access.props)
    }

    /// Whether both name the same address.
    pub fn must_alias(&self, other: &Instruction<'_>) -> bool {
        let mut known = self.accesses().filter(|access| access.base != Base::Unknown);
        known.any(|a| other.accesses().any(|b| a.base == b.base && a.offset == b.offset))
    }

    /// Whether it only touches the function's own stack slots.
    pub fn stays_in_frame(&self) -> bool {
        self.accesses().all(|access| matches!(access.base, Base::Stack(_) | Base::FixedStack(_)))
    }

    /// Whether both have the same metadata about aliasing.
    pub fn has_tags_of(&self, other: &Instruction<'_>) -> bool {
        self.tags().eq(other.tags())
    }

    fn tags(&self) -> impl Iterator<Item = &str> {
        let operands = brackets::parts(self.memory.strip_prefix("::").unwrap_or_default());
        let parts = operands
            .filter_map(|operand| brackets::group(operand, '('))
            .flat_map(|(inside, _)| brackets::parts(inside));
        parts.filter(|part| part.starts_with('!') && !part.starts_with("!range"))
    }
}

impl<'a> Access<'a> {
    fn read(text: &'a str) -> Access<'a> {
        let inside = brackets::group(text.trim_end_matches(['{', ' ']), '(');
        let text = inside.and_then(|(inside, _)| brackets::parts(inside).next()).unwrap_or("?");
        let mut access =
            Access { props: Props::empty(), base: Base::Unknown, offset: 0, size: None };
        let mut is_invariant = false;
        let mut is_dereferenceable = false;

        let mut start = 0;
        for end in brackets::find_outside(text, " ").chain([text.len()]) {
            match &text[std::mem::replace(&mut start, end + 1)..end] {
                "from" | "into" | "on" => {
                    (access.base, access.offset) = address(text[end..].trim_ascii_start());
                    break;
                }
                "load" => access.props |= Props::READS,
                "store" => access.props |= Props::WRITES,
                "invariant" => is_invariant = true,
                "dereferenceable" => is_dereferenceable = true,
                "" | "non-temporal" | "unknown-size" => {}
                // The size, or a target's hint.
                word if word.starts_with(|c: char| matches!(c, '(' | '"' | '0'..='9')) => {
                    access.size = access.size.or(size(word));
                }
                // `volatile`, an atomic ordering, or a word that may mean as much.
                _ => access.props |= Props::ORDERED,
            }
        }

        if is_invariant && is_dereferenceable || access.base == Base::Constants {
            access.props |= Props::INVARIANT;
        }
        access
    }

    /// False only for different stack slots or variables, and for separate bytes of one.
    fn may_overlap(&self, other: &Access<'_>, module: &Module<'_>) -> bool {
        let is_object = |base: Base<'_>| match base {
            Base::Stack(_) => true,
            Base::Global(name) => module.variables.contains(name),
            Base::FixedStack(_) | Base::Constants | Base::Pointer(_) | Base::Unknown => false,
        };
        let ends_before =
            |a: &Access<'_>, b: &Access<'_>| a.size.is_some_and(|size| a.offset + size <= b.offset);

        if !is_object(self.base) || !is_object(other.base) {
            return true;
        }
        self.base == other.base && !ends_before(self, other) && !ends_before(other, self)
    }
}

/// The bytes of a scalar such as `(s32)`.
fn size(word: &str) -> Option<i64> {
    let bits: u32 = word.strip_prefix("(s")?.strip_suffix(')')?.parse().ok()?;
    Some(bits.div_ceil(8).into())
}

fn address(text: &str) -> (Base<'_>, i64) {
    let end = brackets::find_outside(text, " ").next().unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    let offset = if rest.is_empty() { Ok(0) } else { rest.replace(' ', "").parse::<i32>() };
    let Ok(offset) = offset else { return (Base::Unknown, 0) };

    // The name of the variable may follow a slot's number, or be left out.
    let slot = |prefix: &str| name.strip_prefix(prefix)?.split('.').next()?.parse().ok();
    let base = if let Some(number) = slot("%stack.") {
        Base::Stack(number)
    } else if let Some(number) = slot("%fixed-stack.") {
        Base::FixedStack(number)
    } else if let Some(symbol) = name.strip_prefix('@') {
        Base::Global(symbol.trim_matches('"'))
    } else if let Some(value) = name.strip_prefix("%ir.") {
        Base::Pointer(value.trim_matches('"'))
    } else if matches!(name, "got" | "constant-pool" | "jump-table") {
        Base::Constants
    } else {
        Base::Unknown
    };
    (base, offset.into())
}
