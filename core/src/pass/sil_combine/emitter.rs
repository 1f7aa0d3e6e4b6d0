//! A builder that speaks SIL, with or without ownership. It only creates, unless the switch is on.

use crate::dialect::sil::{self, TYPED, has_flag, type_of, types};
use crate::ir::template::{DEF, USE};
use crate::ir::{Builder, Function, Op, OpId, Props, ValueId};

pub const RETAINS: &[&str] = &["strong_retain", "retain_value"];
pub const RELEASES: &[&str] = &["strong_release", "release_value"];

/// How far up a block a release looks for its retain. The limit keeps long blocks linear.
const REACH: usize = 500;

pub struct Emitter<'a> {
    pub builder: Builder<'a>,
    pub module: &'a sil::Module<'a>,
    /// The `, loc …, scope …` of its place, if the text has them.
    pub location: String,
    pub has_ownership: bool,
    pub bug: bool,
}

impl Emitter<'_> {
    pub fn add(&mut self, template: &str, operands: &[ValueId]) {
        let op = self.spell(template, operands);
        self.builder.add(op);
    }

    /// Adds an instruction with one result of type `ty`. `template` is what follows the `=`.
    pub fn value(&mut self, template: &str, operands: &[ValueId], ty: &str) -> ValueId {
        let op = self.spell(&format!("{DEF} = {template}"), operands);
        self.builder.add_value(op, ty)
    }

    /// Adds an instruction whose result has the type of its one operand.
    pub fn same_type(&mut self, instruction: &str, operand: ValueId) -> ValueId {
        let ty = type_of(&self.builder, operand).to_owned();
        self.value(&format!("{instruction} {TYPED}"), &[operand], &ty)
    }

    /// A stack slot for what `address` holds.
    pub fn slot_like(&mut self, address: ValueId, is_lexical: bool) -> ValueId {
        let ty = type_of(&self.builder, address).to_owned();
        let flag = if is_lexical { "[lexical] " } else { "" };
        self.value(&format!("alloc_stack {flag}${}", types::object(&ty)), &[], &ty)
    }

    pub fn initialize(&mut self, slot: ValueId, from: ValueId, takes: bool) {
        let take = if takes { "[take] " } else { "" };
        self.add(&format!("copy_addr {take}{USE} to [init] {TYPED}"), &[from, slot]);
    }

    /// One more reference to an object.
    pub fn copy(&mut self, value: ValueId) -> ValueId {
        if self.has_ownership {
            return self.same_type("copy_value", value);
        }
        let name = if self.module.is_reference(type_of(&self.builder, value)) {
            "strong_retain"
        } else {
            "retain_value"
        };
        self.add(&format!("{name} {TYPED}"), &[value]);
        value
    }

    /// Gives up one reference to an object, or destroys what an address holds.
    pub fn end_lifetime(&mut self, value: ValueId) {
        let ty = type_of(&self.builder, value);
        let name = match ty {
            _ if types::is_address(ty) => "destroy_addr",
            _ if self.has_ownership => "destroy_value",
            _ if self.module.is_reference(ty) => "strong_release",
            _ => "release_value",
        };
        // The upstream bug: the result is right, but the worklist is not told that the retain is gone.
        if self.bug
            && let Some(retain) = matching_retain(&self.builder, self.builder.previous(), value)
        {
            return self.builder.erase_silently(retain);
        }
        self.add(&format!("{name} {TYPED}"), &[value]);
    }

    fn spell(&self, template: &str, operands: &[ValueId]) -> Op {
        self.module.op(&self.builder, &format!("{template}{}", self.location), operands)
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
        "strong_retain" | "retain_value" | "dealloc_stack" | "debug_step" => false,
        "store" => has_flag(op.text(), "assign"),
        "copy_addr" => !has_flag(op.text(), "init") && !has_flag(op.text(), "initialization"),
        _ => op.is(Props::BARRIER),
    }
}
