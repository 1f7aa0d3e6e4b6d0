//! What a `partial_apply` captures, and what becomes of it. This only reads.

use rustc_hash::FxHashSet;

use super::combiner::Combiner;
use super::emitter::{RELEASES, RETAINS};
use crate::dialect::sil::view::{self, Call, Flags};
use crate::dialect::sil::{Convention, Parameter, Representation, make, types};
use crate::ir::{OpId, ValueId};

/// Their result is the closure again.
const ALIASES: &[&str] = &[
    "copy_value",
    "move_value",
    "begin_borrow",
    "convert_function",
    "convert_escape_to_noescape",
    "mark_dependence",
    "enum",
];
const ENDS: &[&str] = &["destroy_value", "end_borrow", "dealloc_stack", "extend_lifetime"];

pub struct Closure {
    pub function_type: String,
    pub substitutions: String,
    /// The function, which may be a closure itself, and then its arguments.
    pub captures: Vec<Capture>,
    /// The calls that could name the function instead.
    pub calls: Vec<OpId>,
    /// The `partial_apply`, and all that only copies, converts, counts or ends it. Definitions come first.
    pub upkeep: Vec<OpId>,
    /// A user that is neither.
    pub escape: Option<OpId>,
}

#[derive(Clone)]
pub struct Capture {
    pub value: ValueId,
    pub is_address: bool,
    /// The closure destroys it in the end.
    pub is_owned: bool,
    /// Each call needs a copy of its own.
    pub is_consumed: bool,
}

impl Closure {
    pub fn of(c: &mut Combiner<'_>, op: OpId) -> Option<Closure> {
        let captures = captures(c, op);
        c.require(captures.is_some(), "the text does not tell how to keep what it captures")?;
        let made = Call::of(&c[op])?;
        let (mut calls, mut upkeep, mut others) = (Vec::new(), vec![op], Vec::new());
        let mut aliases = vec![(c.result(op)?, false)];
        while let Some((alias, is_converted)) = aliases.pop() {
            for used in c.real_uses(alias) {
                let (user, is_first) = (used.op, used.index == 0);
                if is_first && c.is(user, ALIASES) {
                    upkeep.push(user);
                    aliases
                        .push((c.result(user)?, is_converted || c.is(user, &["convert_function"])));
                } else if is_first
                    && [RETAINS, RELEASES, ENDS].iter().any(|names| c.is(user, names))
                {
                    upkeep.push(user);
                } else if is_first && can_be_direct(c, user, &made, is_converted) {
                    calls.push(user);
                } else {
                    others.push(user);
                }
            }
        }
        // One alias may be marked as depending on another.
        let own: FxHashSet<_> = upkeep.iter().collect();
        let escape = others.into_iter().find(|user| !own.contains(user));
        let (function_type, substitutions) =
            (made.callee_type.to_owned(), made.substitutions.to_owned());
        Some(Closure { function_type, substitutions, captures: captures?, calls, upkeep, escape })
    }
}

fn captures(c: &Combiner<'_>, op: OpId) -> Option<Vec<Capture>> {
    let made = Call::of(&c[op]).filter(|_| !view::has(&c[op], Flags::ISOLATED_ANY))?;
    let is_on_heap = !view::has(&c[op], Flags::ON_STACK);
    let attributes = made.signature.attributes;
    let function = match attributes.representation {
        _ if attributes.has_unknown => return None,
        Representation::Block | Representation::Unknown => return None,
        _ if attributes.is_noescape => Convention::Unowned,
        Representation::Thin | Representation::Method | Representation::Foreign => {
            Convention::Unowned
        }
        Representation::Thick { .. } | Representation::Unmarked => made.convention(0),
    };

    let capture = |(&value, convention): (&ValueId, Convention)| {
        let needs_destroy = match convention {
            Convention::Unowned => c.is_trivial(value) == Some(false),
            Convention::Owned | Convention::Guaranteed => c.is_trivial(value) != Some(true),
            Convention::In | Convention::InGuaranteed => true,
            Convention::Inout | Convention::InoutAliasable => false,
            Convention::Out | Convention::ErrorOut | Convention::Pack => return None,
        };
        let (is_owned, is_consumed) =
            (needs_destroy && is_on_heap, needs_destroy && convention.is_consuming());
        let is_address = convention.is_indirect();

        // A call that consumes the capture needs a copy, and so does a closure that stays.
        let held = view::pointee(c, value);
        if needs_destroy && c.module.is_copyable(c, held) == Some(false) {
            return None;
        }
        // A slot is made at the top of the function, where no type has been opened yet.
        let can_keep = if is_address {
            c.ty(value).is_some_and(|ty| !types::is_opened(ty))
        } else {
            make::can_spell(c.module, c, value)
        };
        (can_keep || !is_owned && !is_consumed).then_some(Capture {
            value,
            is_address,
            is_owned,
            is_consumed,
        })
    };
    let conventions =
        [function].into_iter().chain(made.parameters().iter().map(|it| it.convention));
    c[op].operands().iter().zip(conventions).map(capture).collect()
}

fn can_be_direct(c: &Combiner<'_>, user: OpId, made: &Call<'_>, is_converted: bool) -> bool {
    let Some(call) = Call::of(&c[user]).filter(|_| c.is(user, &["apply", "try_apply"])) else {
        return false;
    };
    let left = &made.signature.arguments[..made.signature.arguments.len() - made.arguments.len()];
    let agree = |ours: &[Parameter<'_>], theirs: &[Parameter<'_>]| {
        let is_same = |(a, b)| call.agrees(a, made, b);
        ours.len() == theirs.len() && (!is_converted || ours.iter().zip(theirs).all(is_same))
    };

    call.substitutions.is_empty()
        && agree(call.parameters(), left)
        && agree(&call.signature.results, &made.signature.results)
        && agree(call.signature.error.as_slice(), made.signature.error.as_slice())
        // The closure's forwarder turns such results into ordinary ones.
        && !made.signature.results.iter().any(|result| result.is_foreign)
        && c[user].successors().iter().all(|to| c.only_way_into(to.block).is_some())
}
