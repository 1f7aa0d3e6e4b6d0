//! Memory operands, as in `:: (volatile load (s32) from %ir.p + 4, align 2)`.

use super::instruction::{Instruction, separators};
use crate::ir::Props;

#[derive(Clone, Copy, Default)]
pub struct Access<'a> {
    /// [`Props::READS`], [`Props::WRITES`], [`Props::ORDERED`] and [`Props::INVARIANT`].
    pub props: Props,
    /// `%ir.p`, `@global`, `%stack.0`, `got`, or nothing.
    pub base: &'a str,
    pub offset: i64,
    /// In bytes, where that is a plain number.
    pub size: Option<i64>,
}

pub fn accesses<'a>(it: &Instruction<'a>) -> impl Iterator<Item = Access<'a>> + use<'a> {
    let list = it.memory.strip_prefix("::").unwrap_or_default();
    let ends = separators(list).map(|(at, _)| at).chain((!list.is_empty()).then_some(list.len()));
    ends.scan(0, move |start, end| Some(read(&list[std::mem::replace(start, end + 1)..end])))
}

fn read(text: &str) -> Access<'_> {
    let text = text.trim_ascii().trim_start_matches('(').trim_end_matches([')', '{', ' ']);
    let text = &text[..separators(text).next().map_or(text.len(), |(at, _)| at)];
    let mut halves = [" from ", " into ", " on "].iter().filter_map(|word| text.split_once(word));
    let (manner, address) = halves.next().unwrap_or((text, ""));
    let (mut access, mut promises) = (Access { base: address, ..Access::default() }, 0);
    for word in manner.split(' ') {
        match word {
            "load" => access.props |= Props::READS,
            "store" => access.props |= Props::WRITES,
            "volatile" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst" => {
                access.props |= Props::ORDERED;
            }
            "invariant" | "dereferenceable" => promises += 1,
            _ => {
                let bits = word
                    .strip_prefix("(s")
                    .and_then(|rest| rest.trim_end_matches(')').parse::<u32>().ok());
                access.size = access.size.or(bits.map(|bits| bits.div_ceil(8).into()));
            }
        }
    }
    for (sign, factor) in [(" + ", 1), (" - ", -1)] {
        if let Some((base, offset)) = address.rsplit_once(sign)
            && let Ok(offset) = offset.parse::<u32>()
        {
            (access.base, access.offset) = (base, factor * i64::from(offset));
        }
    }
    if promises == 2 || matches!(access.base, "got" | "constant-pool" | "jump-table") {
        access.props |= Props::INVARIANT;
    }
    access
}

impl Access<'_> {
    /// False only for different stack slots or variables, and for separate bytes at one address.
    pub fn may_overlap(&self, other: &Access<'_>, is_variable: impl Fn(&str) -> bool) -> bool {
        let is_object = |base: &str| base.starts_with("%stack.") || is_variable(base);
        let ends_before =
            |a: &Access<'_>, b: &Access<'_>| a.size.is_some_and(|size| a.offset + size <= b.offset);
        if self.base == other.base {
            // A pointer that the function computes may be another one by the time of the second access.
            !(is_object(self.base) && (ends_before(self, other) || ends_before(other, self)))
        } else {
            !(is_object(self.base) && is_object(other.base))
        }
    }
}
