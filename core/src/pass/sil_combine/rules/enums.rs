//! Enums whose case is known, and enums that need not be in memory.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::make::{self, Instruction};
use crate::dialect::sil::types;
use crate::dialect::sil::view::{self, Flags, Member};
use crate::ir::{BlockId, EdgeKind, OpId, Position, Props, Successor, ValueId};

pub const RULES: &[Rule] = &[
    Rule {
        name: "payload-of-enum",
        on: &["unchecked_enum_data"],
        says: "its users get the payload that the enum was built from",
        apply: payload_of_enum,
    },
    Rule {
        name: "rebuilt-enum",
        on: &["enum"],
        says: "it wraps the payload of an enum of that case, so its users get that enum",
        apply: rebuilt_enum,
    },
    Rule {
        name: "enum-in-its-arm",
        on: &["enum"],
        says: "the switch that leads here has just found that case, so its users get the enum switched on",
        apply: enum_in_its_arm,
    },
    Rule {
        name: "select-of-known-case",
        on: &["select_enum"],
        says: "the case is known, so its users get the value for that case",
        apply: select_of_known_case,
    },
    Rule {
        name: "switch-on-known-case",
        on: &["switch_enum"],
        says: "the case is known, so it becomes a plain branch",
        apply: switch_on_known_case,
    },
    Rule {
        name: "switch-on-known-slot",
        on: &["switch_enum_addr"],
        says: "the slot is written once, with a known case, so it becomes a plain branch",
        apply: switch_on_known_slot,
    },
    Rule {
        name: "load-to-switch",
        on: &["switch_enum_addr"],
        says: "the enum is loadable, so it is loaded and switched on as a value",
        apply: load_to_switch,
    },
    Rule {
        name: "load-to-select",
        on: &["select_enum_addr"],
        says: "the enum is loadable, so it is loaded and selected on as a value",
        apply: load_to_select,
    },
    Rule {
        name: "store-whole-enum",
        on: &["inject_enum_addr"],
        says: "the enum is built as a value and stored once",
        apply: store_whole_enum,
    },
];

fn payload_of_enum(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let built = c.fed_by(op, &["enum"]).filter(|&built| c.member(built) == c.member(op))?;
    c.undo(op, built, c.operand(built, 0)?)
}

fn rebuilt_enum(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let unwrap = c
        .fed_by(op, &["unchecked_enum_data"])
        .filter(|&unwrap| c.member(unwrap) == c.member(op))?;
    let original = c.operand(unwrap, 0)?;
    if !c.have_same_type(original, c.result(op)?) {
        return None;
    }
    c.require(!c.has_identity(original), "a new noncopyable value is not the old one")?;
    c.undo(op, unwrap, original)
}

fn enum_in_its_arm(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (arm, result) = (c[op].block(), c.result(op)?);
    let (switch, edge) =
        c.only_way_into(arm).filter(|&(switch, _)| c.is(switch, &["switch_enum"]))?;
    let original = c.operand(switch, 0).filter(|&original| c.have_same_type(original, result))?;
    if edge.kind != EdgeKind::Case(c.member(op)?.into()) || c[op].operands() != c[arm].args() {
        return None;
    }
    c.require(!c.has_identity(original), "a new noncopyable value is not the old one")?;
    let is_alike = !c.may_be_owned(original) && c.have_same_ownership(original, result);
    c.require(is_alike, "the enum switched on is consumed, or differs in ownership")?;
    c.replace(op, original)
}

fn select_of_known_case(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let case = EdgeKind::Case(c.member(c.fed_by(op, &["enum"])?)?.into());
    let (_, value) = view::choices(&c[op]).find(|it| it.0 == case || it.0 == EdgeKind::Default)?;
    c.replace(op, value)
}

fn switch_on_known_case(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (whole, built) = (c.operand(op, 0)?, c.fed_by(op, &["enum"])?);
    let block = arm_for(c, op, built)?;
    let argument = c[block].args().first().copied();
    // A `default` takes the whole enum, unless it stands for one case.
    let takes_whole = argument.is_some_and(|argument| c.have_same_type(argument, whole));
    let passed = if takes_whole { Some(whole) } else { c.operand(built, 0) };
    let unwraps_owned = !takes_whole && passed.is_some() && c.may_be_owned(whole);
    c.require(!unwraps_owned || c.serves_only(built, op), "its owned operand has other users")?;

    if let Some(argument) = argument {
        c.only_way_into(block)?;
        c.replace_uses(argument, passed?);
        c.rw.remove_argument(block, 0);
    }
    jump(c, op, block);
    if unwraps_owned { c.erase(built) } else { Some(()) }
}

fn switch_on_known_slot(c: &mut Combiner<'_>, op: OpId) -> Fired {
    const KEEP_THE_CASE: &[&str] = &[
        "init_enum_data_addr",
        "unchecked_take_enum_data_addr",
        "switch_enum_addr",
        "select_enum_addr",
        "load",
        "destroy_addr",
        "dealloc_stack",
    ];
    // Each switch on the slot reads all of its uses.
    const MOST_USES: usize = 100;
    let slot = c
        .result(c.fed_by(op, &["alloc_stack"])?)
        .filter(|&slot| c[slot].uses().len() <= MOST_USES)?;
    let write = {
        let mut others =
            c.real_uses(slot).map(|used| used.op).filter(|&user| !c.is(user, KEEP_THE_CASE));
        others.next().filter(|_| others.next().is_none())?
    };
    let names_case = match &*c[write].name {
        _ if c[write].is(Props::UNKNOWN) => return None,
        "inject_enum_addr" => write,
        "store" => c.fed_by(write, &["enum"])?,
        _ => return None,
    };
    jump(c, op, arm_for(c, op, names_case)?)
}

/// The way out of `switch` for the case that the instruction `names_case` names.
fn arm_for(c: &Combiner<'_>, switch: OpId, names_case: OpId) -> Option<BlockId> {
    let case = EdgeKind::Case(c.member(names_case)?.into());
    Some(
        c[switch]
            .successors()
            .iter()
            .find(|to| to.kind == case || to.kind == EdgeKind::Default)?
            .block,
    )
}

fn jump(c: &mut Combiner<'_>, op: OpId, to: BlockId) -> Fired {
    c.respell(op, Instruction::Jump((to, &[])))
}

fn load_to_switch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let ty = loadable_type(c, op)?;
    let arms = c[op].successors().to_vec();
    let arguments = arm_arguments(c, &ty, &arms)?;
    let (value, is_borrowed) = peek(c, op, &ty)?;

    add_arm_arguments(c, &arguments);
    for arm in arms.iter().filter(|_| is_borrowed) {
        c.build(Position::Start(arm.block)).add(Instruction::EndBorrow(value));
    }
    c.respell(op, Instruction::OnValue { like: op, value })
}

fn load_to_select(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let ty = loadable_type(c, op)?;
    let (value, is_borrowed) = peek(c, op, &ty)?;
    if is_borrowed {
        c.build(Position::After(op)).add(Instruction::EndBorrow(value));
    }
    c.respell(op, Instruction::OnValue { like: op, value })
}

/// The type of the enum at the address that `op` takes.
fn loadable_type(c: &mut Combiner<'_>, op: OpId) -> Option<String> {
    let ty = types::object(c.ty(c.operand(op, 0)?)?).to_owned();
    c.require(c.module.is_loadable(c, &ty), "the text does not show that the enum is loadable")?;
    Some(ty)
}

/// Loads what `op` looks at, without a copy. Tells whether that opened a borrow.
fn peek(c: &mut Combiner<'_>, op: OpId, ty: &str) -> Option<(ValueId, bool)> {
    let address = c.operand(op, 0)?;
    let load = match c.has_ownership {
        false => Instruction::Load { address, flags: Flags::empty() },
        true if c.module.is_trivial(c, ty)? => Instruction::Load { address, flags: Flags::TRIVIAL },
        true => Instruction::LoadBorrow(address),
    };
    Some((c.build(Position::Before(op)).value(load), matches!(load, Instruction::LoadBorrow(_))))
}

/// What a block has to take to become an arm of a `switch_enum`.
pub struct ArmArgument {
    block: BlockId,
    ty: String,
    is_trivial: bool,
}

/// Those for a `switch_enum` on a `ty` that is not owned. Only ownership SSA demands them.
pub fn arm_arguments(
    c: &mut Combiner<'_>,
    ty: &str,
    arms: &[Successor],
) -> Option<Vec<ArmArgument>> {
    let is_alone =
        |arm: &Successor| c[arm.block].args().is_empty() && c.only_way_into(arm.block).is_some();
    c.require(arms.iter().all(is_alone), "one of its targets is also reached in another way")?;

    let argument = |arm: &Successor| {
        let passed = match (&arm.kind, c.module.optional_payload(ty)) {
            // Versions of Swift disagree on what a `default` for one case takes.
            (EdgeKind::Default, _) => (c.module.fields(ty)?.len() > arms.len()).then_some(ty)?,
            (EdgeKind::Case(case), Some(payload)) if case == "some" => payload,
            (EdgeKind::Case(case), _) if c.module.field_type(ty, case)? == "()" => {
                return Some(None);
            }
            _ => return None,
        };
        let is_trivial = c.module.is_trivial(c, passed)?;
        Some(Some(ArmArgument { block: arm.block, ty: passed.to_owned(), is_trivial }))
    };
    let arguments: Option<Vec<_>> = arms.iter().filter(|_| c.has_ownership).map(argument).collect();
    c.require(arguments.is_some(), "the text does not tell what its targets would be passed")?;
    Some(arguments?.into_iter().flatten().collect())
}

pub fn add_arm_arguments(c: &mut Combiner<'_>, arguments: &[ArmArgument]) {
    for argument in arguments {
        make::add_arm_argument(c.rw, argument.block, &argument.ty, argument.is_trivial);
    }
}

fn store_whole_enum(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let mut above = std::iter::successors(c[op].previous(), |&op| c[op].previous());
    let store =
        above.find(|&it| !Props::DEBUG.contains(c[it].props)).filter(|&it| c.is(it, &["store"]))?;
    let (payload, address) = (c.operand(store, 0)?, c.operand(op, 0)?);
    let place = c.made_by(c.operand(store, 1)?, &["init_enum_data_addr"])?;
    let is_same = c.operand(place, 0) == Some(address) && c.member(place) == c.member(op);
    if !is_same || !c.serves_only(place, store) {
        return None;
    }

    let ty = &loadable_type(c, op)?;
    let flags = match view::has(&c[store], Flags::TRIVIAL) {
        _ if !c.has_ownership => Flags::empty(),
        true if c.module.is_trivial(c, ty)? => Flags::TRIVIAL,
        true => return None,
        false => Flags::INIT,
    };
    let (owner, name) = view::member(&c[op]).map(|it| (it.owner.to_owned(), it.name.to_owned()))?;
    if c[payload].ty.is_empty() {
        let payload_type = types::object(c.ty(c.result(place)?)?).to_owned();
        c.rw.set_type(payload, &payload_type);
    }

    let case = Member { owner: &owner, name: &name };
    let value = c.build(Position::Before(op)).value(Instruction::Enum { ty, case, payload });
    c.erase(store);
    c.respell(op, Instruction::Store { value, address, flags })
}
