//! Enums whose case is known, and enums that need not be in memory.

use super::{Combiner, Fired, Rule};
use crate::dialect::sil::{self, TYPED, has_flag, types};
use crate::ir::template::{DEF, SUCC, USE};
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
    c.have_same_type(original, c.result(op)?).then_some(())?;
    c.undo(op, unwrap, original)
}

fn enum_in_its_arm(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (arm, result) = (c[op].block(), c.result(op)?);
    let (switch, edge) =
        c.only_way_into(arm).filter(|&(switch, _)| c.is(switch, &["switch_enum"]))?;
    let original = c.operand(switch, 0).filter(|&original| c.have_same_type(original, result))?;
    (edge.kind == EdgeKind::Case(c.member(op)?.into()) && c[op].operands() == c[arm].args())
        .then_some(())?;
    let is_alike = !c.may_be_owned(original) && c.have_same_ownership(original, result);
    c.require(is_alike, "the enum switched on is consumed, or differs in ownership")?;
    c.replace(op, original)
}

fn select_of_known_case(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let case = c.member(c.fed_by(op, &["enum"])?)?;
    let (_, value) = choices(c, op).find(|&(label, _)| label == case || label == "default")?;
    c.replace(op, value)
}

/// Each case of a `select_enum`, or `default`, with its value.
pub fn choices<'a>(c: &'a Combiner<'_>, select: OpId) -> impl Iterator<Item = (&'a str, ValueId)> {
    let labels =
        sil::parts(c.code(select)).map(|part| sil::member(part).map_or("default", |case| case.1));
    labels.zip(c[select].operands().iter().copied()).skip(1)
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
    c.respell_branch(op, &format!("br {SUCC}"), &[], vec![Successor::plain(to)])
}

fn load_to_switch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (ty, cases) = (loadable_type(c, op)?, cases_text(c, op)?);
    let arms: Vec<_> =
        c[op].successors().iter().map(|to| Successor::new(to.block, to.kind.clone())).collect();
    let arguments = arm_arguments(c, &ty, &arms)?;
    let (value, is_borrowed) = peek(c, op, &ty)?;
    for (arm, argument) in arms.iter().zip(arguments) {
        argument.map(|ty| c.rw.add_argument(arm.block, &ty));
        if is_borrowed {
            c.build(Position::Start(arm.block)).add(&format!("end_borrow {TYPED}"), &[value]);
        }
    }
    c.respell_branch(op, &format!("switch_enum {TYPED}{cases}"), &[value], arms)
}

fn load_to_select(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (ty, cases) = (loadable_type(c, op)?, cases_text(c, op)?);
    let (value, is_borrowed) = peek(c, op, &ty)?;
    if is_borrowed {
        c.build(Position::After(op)).add(&format!("end_borrow {TYPED}"), &[value]);
    }
    let operands = [&[value], &c[op].operands()[1..]].concat();
    c.respell(op, &format!("{DEF} = select_enum {TYPED}{cases}"), &operands)
}

/// All that follows the first operand.
fn cases_text(c: &Combiner<'_>, op: OpId) -> Option<String> {
    let code = c.code(op);
    Some(code[sil::find_outside(code, ",").next()?..].to_owned())
}

/// The type of the enum at the address that `op` takes.
fn loadable_type(c: &mut Combiner<'_>, op: OpId) -> Option<String> {
    let ty = types::object(c.ty(c.operand(op, 0)?)?).to_owned();
    let generics = sil::header_signature(c).map_or("", |signature| signature.generics);
    // A generic parameter hides a type of the same name.
    let hides = types::generic_parameters(generics)
        .any(|name| ty.contains(name) && c.module.is_loadable(name));
    c.require(
        c.module.is_loadable(&ty) && !hides,
        "the text does not show that the enum is loadable",
    )?;
    Some(ty)
}

/// Loads what `op` looks at, without a copy. Tells whether that opened a borrow.
fn peek(c: &mut Combiner<'_>, op: OpId, ty: &str) -> Option<(ValueId, bool)> {
    let load = match c.has_ownership {
        false => "load",
        true if c.module.is_trivial(c, ty)? => "load [trivial]",
        true => "load_borrow",
    };
    let address = c.operand(op, 0)?;
    Some((
        c.build(Position::Before(op)).value(&format!("{load} {TYPED}"), &[address], ty),
        load == "load_borrow",
    ))
}

/// The argument that each arm needs to become an arm of a `switch_enum` on a `ty` that is not owned. Only
/// ownership SSA demands them.
pub fn arm_arguments(
    c: &mut Combiner<'_>,
    ty: &str,
    arms: &[Successor],
) -> Option<Vec<Option<String>>> {
    let is_alone =
        |arm: &Successor| c[arm.block].args().is_empty() && c.only_way_into(arm.block).is_some();
    c.require(arms.iter().all(is_alone), "one of its targets is also reached in another way")?;
    let argument = |arm: &Successor| {
        let passed = match (&arm.kind, types::optional_payload(ty)) {
            _ if !c.has_ownership => return Some(None),
            // Versions of Swift disagree on what a `default` for one case takes.
            (EdgeKind::Default, _) => (c.module.fields(ty)?.len() > arms.len()).then_some(ty)?,
            (EdgeKind::Case(case), Some(payload)) if case == "some" => payload,
            (EdgeKind::Case(case), _) => {
                return (c.module.field_type(ty, case)? == "()").then_some(None);
            }
            _ => return None,
        };
        let mark = if c.module.is_trivial(c, passed)? { "" } else { "@guaranteed " };
        Some(Some(format!("{mark}${passed}")))
    };
    let arguments: Option<Vec<_>> = arms.iter().map(argument).collect();
    c.require(arguments.is_some(), "the text does not tell what its targets would be passed")?;
    arguments
}

fn store_whole_enum(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let mut above = std::iter::successors(c[op].previous(), |&op| c[op].previous());
    let store =
        above.find(|&it| !Props::DEBUG.contains(c[it].props)).filter(|&it| c.is(it, &["store"]))?;
    let (payload, address) = (c.operand(store, 0)?, c.operand(op, 0)?);
    let place = c.made_by(c.operand(store, 1)?, &["init_enum_data_addr"])?;
    let is_same = c.operand(place, 0) == Some(address) && c.member(place) == c.member(op);
    (is_same && c.serves_only(place, store)).then_some(())?;
    let (ty, case) = (loadable_type(c, op)?, cases_text(c, op)?);
    let qualifier = match has_flag(c[store].text(), "trivial") {
        _ if !c.has_ownership => "",
        true => c.module.is_trivial(c, &ty)?.then_some("[trivial] ")?,
        false => "[init] ",
    };
    if c[payload].ty.is_empty() {
        let payload_type = types::object(c.ty(c.result(place)?)?).to_owned();
        c.rw.set_type(payload, &payload_type);
    }
    let whole =
        c.build(Position::Before(op)).value(&format!("enum ${ty}{case}, {TYPED}"), &[payload], &ty);
    c.erase(store);
    c.respell(op, &format!("store {USE} to {qualifier}{TYPED}"), &[whole, address])
}
