//! The shapes in which SILGen handles `self`, told by the flow of values and never by a name.

use crate::dialect::sil::view::{self, Call};
use crate::dialect::sil::{Convention, Representation};
use crate::ir::{Function, Op, ValueId};

/// A chain of casts is this long at most. In a sketch it may be a circle.
const MOST_CASTS: usize = 8;

pub fn users<'a>(f: &'a Function, op: &'a Op) -> impl Iterator<Item = &'a Op> + Clone {
    op.results().iter().flat_map(|&result| f[result].uses()).map(|used| &f[used.op])
}

/// The setter that SILGen offers beside the initializer is only called once everything is set.
pub fn is_setter(f: &Function, closure: &Op) -> bool {
    let offers = |user: &Op| {
        matches!(&*user.name, "assign_by_wrapper" | "assign_or_init")
            && user.operands().last() == closure.results().first()
    };
    closure.name == "partial_apply" && users(f, closure).any(offers)
}

pub fn feeds_setter(f: &Function, op: &Op) -> bool {
    users(f, op).any(|closure| is_setter(f, closure))
}

pub fn only_asks_type(f: &Function, load: &Op) -> bool {
    let is_harmless =
        |user: &Op| matches!(&*user.name, "value_metatype" | "end_borrow" | "destroy_value");
    users(f, load).any(|user| user.name == "value_metatype") && users(f, load).all(is_harmless)
}

/// The incoming `self`, or one that was taken out of its slot and is put back.
pub fn is_old_self(f: &Function, value: ValueId) -> bool {
    let uncast = |&value: &ValueId| {
        let op = &f[f[value].defining_op()?];
        op.operands().first().copied().filter(|_| is_cast(op))
    };
    let origin =
        std::iter::successors(Some(value), uncast).take(MOST_CASTS).last().unwrap_or(value);

    match f[origin].defining_op() {
        Some(op) => f[op].name == "load",
        None => f.block_of_def(origin).is_none_or(|block| f[block].previous().is_none()),
    }
}

/// Whether the callee of `call` is known to be an initializer.
pub fn calls_initializer(f: &Function, call: &Op) -> bool {
    f[call.operands()[0]].defining_op().is_some_and(|op| view::is_initializer(&f[op]))
}

/// Whether `call` is a method that uses up its object and gives one back, as an initializer does.
pub fn replaces_its_object(call: &Op) -> bool {
    Call::of(call).is_some_and(|call| {
        call.signature.attributes.representation == Representation::Method
            && call.convention(call.arguments.len()) == Convention::Owned
            && call.signature.results.iter().any(|result| result.convention == Convention::Owned)
    })
}

/// The address that the result of `call` is stored to, cast or not.
pub fn destination(f: &Function, call: &Op) -> Option<ValueId> {
    let normal = call.successors().first().map(|to| f[to.block].args());
    let mut value = *normal.unwrap_or(call.results()).first()?;
    for _ in 0..MOST_CASTS {
        let mut users = f.real_uses(value).filter(|used| used.index == 0).map(|used| &f[used.op]);
        let user = users.find(|op| is_cast(op) || matches!(&*op.name, "store" | "assign"))?;
        match user.results().first() {
            Some(&cast) => value = cast,
            None => return user.operands().get(1).copied(),
        }
    }
    None
}

fn is_cast(op: &Op) -> bool {
    matches!(&*op.name, "upcast" | "unchecked_ref_cast" | "move_value")
}
