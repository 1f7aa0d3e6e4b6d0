//! Makes ops. Each comes with its operands and successors, and the builder gives it its results.

mod exceptions;
mod spelling;

use compact_str::CompactString;
pub use exceptions::*;
pub use spelling::{SlotKind, Spelling};

use super::lexer::tokens;
use super::view::{When, pointee};
use super::{Kind, Module};
use crate::ir::template::{DEF, REGION, SUCC, USE};
use crate::ir::{BlockId, EdgeKind, Function, Op, RegionId, Successor, ValueId};

/// The type of the numbers in a destination slot.
pub const EXIT_NUMBER: &str = "!s32i";

/// `text` is a template, and the op's name is taken from it.
fn op(text: impl Into<CompactString>) -> Op {
    let text = text.into();
    let name = tokens(&text).map(|token| token.text).find(|word| word.starts_with("cir."));
    let name = CompactString::from(name.unwrap_or_default());
    Op::new(&name, Kind::named(&name).props(), text)
}

pub fn pointer_to(ty: &str) -> String {
    format!("!cir.ptr<{ty}>")
}

pub fn integer(value: i128, ty: &str) -> Op {
    op(format!("{DEF} = cir.const #cir.int<{value}> : {ty}"))
}

pub fn truth() -> Op {
    op(format!("{DEF} = cir.const #true"))
}

/// Some constant of type `ty`. Only for types whose constants every version spells alike.
pub fn any_constant(module: &Module<'_>, ty: &str) -> Option<Op> {
    let attribute = match module.resolve(ty) {
        _ if module.has_old_constants() => return None,
        "!cir.bool" => "#cir.bool<true>",
        full if full.starts_with("!cir.int<") || matches!(full, "!s32i" | "!u32i") => "#cir.int<0>",
        full if full.starts_with('!') && pointee(full).is_some() => "#cir.ptr<null>",
        _ => return None,
    };
    Some(op(format!("{DEF} = cir.const {attribute} : {ty}")))
}

pub fn load(slot: ValueId, ty: &str) -> Op {
    op(format!("{DEF} = cir.load {USE} : !cir.ptr<{ty}>, {ty}")).using([slot])
}

pub fn store(value: ValueId, slot: ValueId, ty: &str) -> Op {
    op(format!("cir.store {USE}, {USE} : {ty}, !cir.ptr<{ty}>")).using([value, slot])
}

pub fn lifetime_start(f: &Function, address: ValueId) -> Op {
    op(format!("cir.lifetime.start {USE} : {}", f[address].ty)).using([address])
}

pub fn destructor_call(f: &Function, symbol: &str, object: ValueId) -> Op {
    let quote = if symbol.contains("::") { "\"" } else { "" };
    op(format!("cir.call @{quote}{symbol}{quote}({USE}) : ({}) -> ()", f[object].ty))
        .using([object])
}

pub fn yield_() -> Op {
    op("cir.yield")
}

pub fn break_() -> Op {
    op("cir.break")
}

pub fn unreachable() -> Op {
    op("cir.unreachable")
}

pub fn condition(value: ValueId) -> Op {
    op(format!("cir.condition({USE})")).using([value])
}

pub fn jump(to: BlockId) -> Op {
    op(format!("cir.br {SUCC}")).going_to([Successor::plain(to)])
}

/// A jump that gives `to` its arguments.
pub fn jump_with(f: &Function, to: BlockId, values: &[ValueId]) -> Op {
    if values.is_empty() {
        return jump(to);
    }
    let holes = vec![USE.to_string(); values.len()].join(", ");
    let types: Vec<&str> = f[to].args().iter().map(|&argument| f[argument].ty.as_str()).collect();
    let successor = Successor { args: 0..values.len(), ..Successor::plain(to) };
    op(format!("cir.br {SUCC}({holes} : {})", types.join(", ")))
        .using(values.iter().copied())
        .going_to([successor])
}

pub fn fork(condition: ValueId, if_true: BlockId, if_false: BlockId) -> Op {
    let successors =
        [Successor::new(if_true, EdgeKind::True), Successor::new(if_false, EdgeKind::False)];
    op(format!("cir.brcond {USE} {SUCC}, {SUCC}")).using([condition]).going_to(successors)
}

pub fn switch(value: ValueId, ty: &str, default: BlockId, cases: &[(i128, BlockId)]) -> Op {
    let lines: Vec<String> = cases.iter().map(|(value, _)| format!("\n{value}: {SUCC}")).collect();
    let successors = cases
        .iter()
        .map(|&(value, to)| Successor::new(to, EdgeKind::Case(value.to_string().into())));
    op(format!("cir.switch.flat {USE} : {ty}, {SUCC} [{}\n]", lines.join(",")))
        .using([value])
        .going_to([Successor::new(default, EdgeKind::Default)])
        .going_to(successors)
}

pub fn cleanup_scope(body: RegionId, when: When, cleanup: RegionId) -> Op {
    op(format!("cir.cleanup.scope {REGION} cleanup {} {REGION}", when.keyword()))
        .holding([body, cleanup])
}

/// A `cir.for` if it has a step, and else a `cir.while`.
pub fn loop_(cond: RegionId, body: RegionId, step: Option<RegionId>) -> Op {
    let text = match step {
        Some(_) => format!("cir.for : cond {REGION} body {REGION} step {REGION}"),
        None => format!("cir.while {REGION} do {REGION}"),
    };
    op(text).holding([cond, body]).holding(step)
}
