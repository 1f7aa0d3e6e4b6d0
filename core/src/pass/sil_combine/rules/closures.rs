//! Closures whose function is known.
//!
//! A closure on the heap owns what it captures. When it goes, or its calls no longer pass through it,
//! something else has to keep the captures for just as long: they are ended at the closure's frontier.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::Representation;
use crate::dialect::sil::make::{self, Cast, Instruction};
use crate::dialect::sil::view::{self, Call, Flags};
use crate::ir::{OpId, Position, Props, ValueId};
use crate::pass::sil_combine::closure::{Capture, Closure};
use crate::pass::sil_combine::combiner::Remark;
use crate::pass::sil_combine::frontier::frontier;

pub const RULES: &[Rule] = &[
    Rule {
        name: "captures-nothing",
        on: &["partial_apply"],
        says: "it captures nothing, so it needs no context",
        apply: captures_nothing,
    },
    Rule {
        name: "call-of-closure",
        on: &["partial_apply"],
        says: "its calls become direct calls, and the captures are kept until its life ends",
        apply: call_of_closure,
    },
    Rule {
        name: "dead-closure",
        on: &["partial_apply"],
        says: "nothing calls it, so it goes, and what it owned is released where its life ended",
        apply: dead_closure,
    },
    Rule {
        name: "call-of-thin-function",
        on: &["apply", "try_apply"],
        says: "the callee has no context, so the function is called directly",
        apply: call_of_thin_function,
    },
];

fn captures_nothing(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let &[function] = c[op].operands() else { return None };
    let (call, closure) = (Call::of(&c[op])?, c.result(op)?);
    let is_thin = call.signature.attributes.representation == Representation::Thin;
    let is_plain = call.substitutions.is_empty() && !view::has(&c[op], Flags::ISOLATED_ANY);
    if !is_thin || !is_plain || !make::can_spell(c.module, c, function) {
        return None;
    }
    let ty = &c.ty(closure)?.to_owned();

    let frees: Vec<_> = c
        .real_uses(closure)
        .map(|used| used.op)
        .filter(|&it| c.is(it, &["dealloc_stack"]))
        .collect();
    frees.into_iter().try_for_each(|free| c.erase(free));
    c.respell(op, Instruction::Cast { cast: Cast::ThinToThick, value: function, ty })
}

fn call_of_closure(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let closure = Closure::of(c, op).filter(|closure| !closure.calls.is_empty())?;
    let captures = keep_captures(c, op, &closure)?;
    for &call in &closure.calls {
        call_directly(c, call, &closure, &captures);
    }
    if closure.escape.is_none() { erase_all(c, &closure) } else { Some(()) }
}

fn dead_closure(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let closure = Closure::of(c, op).filter(|closure| closure.calls.is_empty())?;
    if let Some(user) = closure.escape {
        c.remark = Some(Remark::NeededBy(user));
        return None;
    }
    keep_captures(c, op, &closure)?;
    erase_all(c, &closure)
}

fn erase_all(c: &mut Combiner<'_>, closure: &Closure) -> Fired {
    closure.upkeep.iter().rev().try_for_each(|&op| c.erase(op))
}

/// Makes the captures last as long as the closure, without its help. They are taken from a closure that is
/// about to go, and copied from one that stays.
fn keep_captures(c: &mut Combiner<'_>, op: OpId, closure: &Closure) -> Option<Vec<Capture>> {
    let mut captures = closure.captures.clone();
    if !captures.iter().any(|capture| capture.is_owned) {
        return Some(captures);
    }
    let places = frontier(c, op, &[&closure.calls[..], &closure.upkeep].concat());
    c.require(places.is_some(), "its life ends on an edge that has no block to put a release in")?;
    let (places, takes) = (places?, closure.escape.is_none());

    // Swift may shorten any life that is not marked as that of a variable.
    let is_lexical =
        c.has_ownership && closure.upkeep.iter().any(|&it| view::has(&c[it], Flags::LEXICAL));
    for capture in captures.iter_mut().filter(|capture| capture.is_owned) {
        if capture.is_address {
            let slot = outermost_slot(c, capture.value, is_lexical)?;
            c.build(Position::Before(op)).add(Instruction::CopyAddr {
                from: capture.value,
                to: slot,
                takes,
            });
            capture.value = slot;
        } else if !takes {
            capture.value = c.build(Position::Before(op)).copy(capture.value);
        } else if is_lexical {
            capture.value =
                c.build(Position::Before(op)).value(Instruction::MoveLexical(capture.value));
        }
    }

    let mut blocks = Vec::new();
    for place in places {
        blocks.push(match place {
            Position::Before(op) | Position::After(op) => c[op].block(),
            Position::Start(block) | Position::End(block) => block,
        });
        let mut emitter = c.build(place);
        captures
            .iter()
            .filter(|capture| capture.is_owned)
            .for_each(|it| emitter.end_lifetime(it.value));
    }
    c.remark = Some(Remark::LifeEnds(blocks));
    Some(captures)
}

/// A slot that lasts for the whole function, so that it nests properly with all others.
fn outermost_slot(c: &mut Combiner<'_>, like: ValueId, is_lexical: bool) -> Option<ValueId> {
    let flags = if is_lexical { Flags::LEXICAL } else { Flags::empty() };
    let slot = c.build(Position::Start(c[c.body()].entry()?)).slot_like(like, flags);
    for exit in c.exits() {
        c.build(Position::Before(exit)).add(Instruction::DeallocStack(slot));
    }
    Some(slot)
}

/// The first of the `captures` is the function.
fn call_directly(
    c: &mut Combiner<'_>,
    call: OpId,
    closure: &Closure,
    captures: &[Capture],
) -> Fired {
    let consumes_closure =
        closure.escape.is_some() && Call::of(&c[call])?.signature.consumes_callee();
    let (old_callee, mut operands) = (c.operand(call, 0)?, c[call].operands().to_vec());
    let (mut before, mut slots) = (c.build(Position::Before(call)), Vec::new());
    let pass = |capture: &Capture| match capture.is_consumed {
        false => capture.value,
        true if capture.is_address => {
            let slot = before.slot_like(capture.value, Flags::empty());
            before.add(Instruction::CopyAddr { from: capture.value, to: slot, takes: false });
            slots.push(slot);
            slot
        }
        true => before.copy(capture.value),
    };
    let mut passed = captures.iter().map(pass);
    operands[0] = passed.next()?;
    operands.extend(passed);

    let afterwards = match c[call].is(Props::TERMINATOR) {
        true => c[call].successors().iter().map(|to| Position::Start(to.block)).collect(),
        false => vec![Position::After(call)],
    };
    for place in afterwards {
        let mut after = c.build(place);
        slots.iter().rev().for_each(|&slot| after.add(Instruction::DeallocStack(slot)));
        if consumes_closure {
            after.end_lifetime(old_callee);
        }
    }

    let (substitutions, callee_type) = (&*closure.substitutions, &*closure.function_type);
    c.respell(
        call,
        Instruction::Call { like: call, operands: &operands, substitutions, callee_type },
    )
}

fn call_of_thin_function(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let function = c.operand(c.fed_by(op, &["thin_to_thick_function"])?, 0)?;
    let call = Call::of(&c[op])?;
    let callee_type = &c.ty(function)?.to_owned();
    let substitutions = &call.substitutions.to_owned();
    let operands = &[&[function], call.arguments].concat();
    c.require(!call.signature.consumes_callee(), "the call consumes its callee")?;
    c.respell(op, Instruction::Call { like: op, operands, substitutions, callee_type })
}
