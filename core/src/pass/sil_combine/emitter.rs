//! A builder that copies and destroys, with or without ownership. It only creates, unless the switch is on.

use crate::dialect::sil::make::{Instruction, Maker};
use crate::dialect::sil::view::{self, Flags};
use crate::dialect::sil::{type_of, types};
use crate::ir::{Function, Op, OpId, Props, ValueId};

pub const RETAINS: &[&str] = &["strong_retain", "retain_value"];
pub const RELEASES: &[&str] = &["strong_release", "release_value"];

/// How far up a block a release looks for its retain. The limit keeps long blocks linear.
const REACH: usize = 500;

pub struct Emitter<'a> {
    pub maker: Maker<'a>,
    pub has_ownership: bool,
    pub bug: bool,
}

impl Emitter<'_> {
    pub fn add(&mut self, instruction: Instruction<'_>) {
        self.maker.add(instruction);
    }

    pub fn value(&mut self, instruction: Instruction<'_>) -> ValueId {
        self.maker.value(instruction)
    }

    /// A stack slot for what `address` holds.
    pub fn slot_like(&mut self, address: ValueId, flags: Flags) -> ValueId {
        let ty = &view::pointee(&self.maker.builder, address).to_owned();
        self.value(Instruction::AllocStack { ty, flags })
    }

    /// One more reference to an object.
    pub fn copy(&mut self, value: ValueId) -> ValueId {
        if self.has_ownership {
            return self.value(Instruction::CopyValue(value));
        }
        let is_strong = self.is_reference(value);
        self.add(Instruction::Retain { value, is_strong, flags: Flags::empty() });
        value
    }

    /// Gives up one reference to an object, or destroys what an address holds.
    pub fn end_lifetime(&mut self, value: ValueId) {
        // The upstream bug: the result is right, but the worklist is not told that the retain is gone.
        let builder = &mut self.maker.builder;
        if self.bug
            && let Some(retain) = matching_retain(builder, builder.previous(), value)
        {
            return builder.erase_silently(retain);
        }

        let end = if types::is_address(type_of(builder, value)) {
            Instruction::DestroyAddr(value)
        } else if self.has_ownership {
            Instruction::DestroyValue(value)
        } else {
            Instruction::Release {
                value,
                is_strong: self.is_reference(value),
                flags: Flags::empty(),
            }
        };
        self.add(end);
    }

    fn is_reference(&self, value: ValueId) -> bool {
        let f = &self.maker.builder;
        self.maker.module.is_reference(f, type_of(f, value))
    }
}

/// The retain that a release of `value` would cancel, if it stood just after `last`.
pub fn matching_retain(f: &Function, last: Option<OpId>, value: ValueId) -> Option<OpId> {
    let above = std::iter::successors(last, |&op| f[op].previous()).take(REACH);
    let mut harmless = above.take_while(|&op| !may_see_counts(&f[op]));
    harmless.find(|&op| RETAINS.contains(&&*f[op].name) && f[op].operands() == [value])
}

/// Whether `op` may release something, or ask whether a reference is unique.
fn may_see_counts(op: &Op) -> bool {
    match &*op.name {
        _ if op.is(Props::UNKNOWN) => true,
        "strong_retain" | "retain_value" | "dealloc_stack" | "debug_step" => false,
        "store" => view::has(op, Flags::ASSIGN),
        "copy_addr" => !view::has(op, Flags::INIT),
        _ => op.is(Props::BARRIER),
    }
}
