//! Chains of casts between references, addresses and raw pointers.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::make::{Cast, Instruction};
use crate::dialect::sil::view::{self, Flags};
use crate::ir::{Def, OpId, ValueId};

const CASTS: &[&str] = &["upcast", "unchecked_ref_cast", "unchecked_addr_cast"];

pub const RULES: &[Rule] = &[
    Rule {
        name: "cast-round-trip",
        on: CASTS,
        says: "it casts back to where the chain began, so its users get that value",
        apply: cast_round_trip,
    },
    Rule {
        name: "cast-of-cast",
        on: CASTS,
        says: "one cast does the work of two",
        apply: cast_of_cast,
    },
    Rule {
        name: "address-of-pointer",
        on: &["pointer_to_address"],
        says: "the pointer was made from an address, so that is used instead",
        apply: address_of_pointer,
    },
    Rule {
        name: "pointer-of-address",
        on: &["address_to_pointer"],
        says: "the address was made from a pointer, so its users get that pointer",
        apply: pointer_of_address,
    },
];

fn cast_round_trip(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let inner = c.fed_by(op, CASTS)?;
    let original = c.operand(inner, 0)?;
    if !c.have_same_type(original, c.result(op)?) {
        return None;
    }
    c.undo(op, inner, original)
}

fn cast_of_cast(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let inner = c.fed_by(op, CASTS)?;
    let kind = match (&*c[inner].name, &*c[op].name) {
        ("upcast", "upcast") => Cast::Up,
        ("unchecked_addr_cast", "unchecked_addr_cast") => Cast::Address,
        ("unchecked_addr_cast", _) | (_, "unchecked_addr_cast") => return None,
        _ => Cast::Reference,
    };
    let original = c.operand(inner, 0)?;
    if c.have_same_type(original, c.result(op)?) {
        return None;
    }
    let is_owned = c.may_be_owned(original);
    c.require(!is_owned || c.serves_only(inner, op), "its owned operand has other users")?;
    let follows = view::forwarding(&c[op]).or(view::forwarding(&c[inner])).is_none();
    c.require(follows, "one of the casts changes the ownership")?;

    cast(c, op, kind, original)?;
    if is_owned { c.erase(inner) } else { Some(()) }
}

fn address_of_pointer(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let address = c.operand(c.fed_by(op, &["address_to_pointer"])?, 0)?;
    c.require(
        view::has(&c[op], Flags::STRICT),
        "without `[strict]` it may alias memory of any type",
    )?;
    c.require(
        !c.has_ownership || is_unscoped(c, address),
        "the address may be good only inside a scope",
    )?;
    match c.have_same_type(address, c.result(op)?) {
        true => c.replace(op, address),
        false => cast(c, op, Cast::Address, address),
    }
}

/// Whether `address` depends on no borrow and no access.
fn is_unscoped(c: &Combiner<'_>, address: ValueId) -> bool {
    const PARTS: &[&str] =
        &["struct_element_addr", "tuple_element_addr", "index_addr", "unchecked_addr_cast"];
    let bases = std::iter::successors(Some(address), |&part| c.operand(c.made_by(part, PARTS)?, 0));
    bases.take(8).any(|base| {
        let is_root =
            c.made_by(base, &["pointer_to_address", "global_addr", "alloc_stack"]).is_some();
        is_root || matches!(c[base].def(), Def::Argument(_))
    })
}

fn pointer_of_address(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let pointer = c.operand(c.fed_by(op, &["pointer_to_address"])?, 0)?;
    c.replace(op, pointer)
}

fn cast(c: &mut Combiner<'_>, op: OpId, cast: Cast, value: ValueId) -> Fired {
    let ty = &c.ty(c.result(op)?)?.to_owned();
    c.respell(op, Instruction::Cast { cast, value, ty })
}
