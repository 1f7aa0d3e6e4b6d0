//! The text of the ops that the pass makes.

use crate::dialect::cir::{BOOL, Kind, inside, kind, new_op, split_location};
use crate::ir::template::{DEF, REGION, SUCC, USE};
use crate::ir::{BlockId, EdgeKind, Function, Op, Successor, ValueId};
use crate::text::Span;

pub const TOKEN: &str = "!cir.eh_token";

/// Which older spellings a function uses, so that new ops look like its own.
#[derive(Clone, Copy, Default)]
pub struct Era {
    lists_alloca_names: bool,
    wraps_casts: bool,
    wraps_operators: bool,
}

impl Era {
    pub fn of(f: &Function) -> Era {
        let mut era = Era::default();
        for op in f.walk(f.body()).map(|op| &f[op]) {
            era.lists_alloca_names |= kind(op) == Kind::Alloca && op.text().contains(", [\"");
            era.wraps_casts |= kind(op) == Kind::Cast && op.text().contains("cir.cast(");
            era.wraps_operators |=
                op.name == "cir.binop" || kind(op) == Kind::Cmp && op.text().contains("cir.cmp(");
        }
        era
    }

    /// `flag` is a keyword, or empty.
    pub fn alloca(self, name: &str, ty: &str, flag: &str) -> Op {
        // Enough for any scalar.
        let alignment = if ty.ends_with("32i") { 4 } else { 16 };
        let flagged = |separator: &str| {
            if flag.is_empty() { String::new() } else { format!("{separator}{flag}") }
        };
        new_op(if self.lists_alloca_names {
            format!(
                "{DEF} = cir.alloca {ty}, !cir.ptr<{ty}>, [\"{name}\"{}] {{alignment = {alignment} : i64}}",
                flagged(", ")
            )
        } else {
            format!(
                "{DEF} = cir.alloca \"{name}\" align({alignment}){} : !cir.ptr<{ty}>",
                flagged(" ")
            )
        })
    }

    pub fn subtract(self, ty: &str) -> Op {
        new_op(match self.wraps_operators {
            true => format!("{DEF} = cir.binop(sub, {USE}, {USE}) : {ty}"),
            false => format!("{DEF} = cir.sub {USE}, {USE} : {ty}"),
        })
    }

    pub fn compare(self, predicate: &str, ty: &str) -> Op {
        new_op(match self.wraps_operators {
            true => format!("{DEF} = cir.cmp({predicate}, {USE}, {USE}) : {ty}, {BOOL}"),
            false => format!("{DEF} = cir.cmp {predicate} {USE}, {USE} : {ty}"),
        })
    }

    pub fn convert(self, from: &str, to: &str) -> Op {
        new_op(match self.wraps_casts {
            true => format!("{DEF} = cir.cast(integral, {USE} : {from}), {to}"),
            false => format!("{DEF} = cir.cast integral {USE} : {from} -> {to}"),
        })
    }
}

pub fn integer(value: i128, ty: &str) -> Op {
    new_op(format!("{DEF} = cir.const #cir.int<{value}> : {ty}"))
}

pub fn load(slot: ValueId, ty: &str) -> Op {
    new_op(format!("{DEF} = cir.load {USE} : !cir.ptr<{ty}>, {ty}")).using([slot])
}

pub fn store(value: ValueId, slot: ValueId, ty: &str) -> Op {
    new_op(format!("cir.store {USE}, {USE} : {ty}, !cir.ptr<{ty}>")).using([value, slot])
}

pub fn jump(to: BlockId) -> Op {
    new_op(format!("cir.br {SUCC}")).going_to([Successor::plain(to)])
}

/// A branch that gives `to` its arguments.
pub fn jump_with(f: &Function, to: BlockId, values: &[ValueId]) -> Op {
    if values.is_empty() {
        return jump(to);
    }
    let holes = vec![USE.to_string(); values.len()].join(", ");
    let types: Vec<&str> = f[to].args().iter().map(|&argument| f[argument].ty.as_str()).collect();
    let successor = Successor { args: 0..values.len(), ..Successor::plain(to) };
    new_op(format!("cir.br {SUCC}({holes} : {})", types.join(", ")))
        .using(values.iter().copied())
        .going_to([successor])
}

pub fn fork(condition: ValueId, if_true: BlockId, if_false: BlockId) -> Op {
    let successors =
        [Successor::new(if_true, EdgeKind::True), Successor::new(if_false, EdgeKind::False)];
    new_op(format!("cir.brcond {USE} {SUCC}, {SUCC}")).using([condition]).going_to(successors)
}

pub fn switch(value: ValueId, ty: &str, default: BlockId, cases: &[(i128, BlockId)]) -> Op {
    let lines: Vec<String> = cases.iter().map(|(value, _)| format!("\n{value}: {SUCC}")).collect();
    let successors = cases
        .iter()
        .map(|&(value, to)| Successor::new(to, EdgeKind::Case(value.to_string().into())));
    let op = new_op(format!("cir.switch.flat {USE} : {ty}, {SUCC} [{}\n]", lines.join(",")));
    op.using([value]).going_to([Successor::new(default, EdgeKind::Default)]).going_to(successors)
}

/// A call or a throw as a terminator, with the same results and operands.
pub fn trying(op: &Op, normal: BlockId, unwind: BlockId) -> Op {
    let (text, targets) = (op.text(), format!(" {SUCC}, {SUCC}"));
    let text = if kind(op) == Kind::Throw {
        let (head, place) = split_location(text);
        format!("{}{targets}{place}", head.replacen("cir.throw", "cir.try_throw", 1))
    } else {
        let end = inside(text, "(").map(|arguments| Span::of(arguments, text).end as usize + 1);
        let (head, tail) = end.and_then(|end| text.split_at_checked(end)).unwrap_or((text, ""));
        let head = head.replacen("cir.call exception ", "cir.call ", 1).replacen(
            "cir.call",
            "cir.try_call",
            1,
        );
        let tail = match tail.split_once(REGION) {
            Some((types, rest)) => {
                format!("{}{rest}", types.trim_end().trim_end_matches("cleanup").trim_end())
            }
            None => tail.to_owned(),
        };
        format!("{head}{targets}{tail}")
    };
    let new =
        new_op(text).defining(op.results().iter().copied()).using(op.operands().iter().copied());
    new.going_to([Successor::plain(normal), Successor::new(unwind, EdgeKind::Unwind)])
}
