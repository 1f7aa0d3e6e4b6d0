//! The flat ops of exceptions. Upstream passes a token along, and the incubator a pointer and a type's number.

use compact_str::CompactString;

use super::op;
use crate::dialect::cir::view::{BOOL, Role, inside, split_location, symbol_in};
use crate::dialect::cir::{Kind, kind};
use crate::ir::template::{DEF, REGION, SUCC, USE};
use crate::ir::{BlockId, EdgeKind, Op, Successor, ValueId};
use crate::text::Span;

pub const TOKEN: &str = "!cir.eh_token";
pub const CLEANUP_TOKEN: &str = "!cir.cleanup_token";
pub const EXCEPTION_POINTER: &str = "!cir.ptr<!void>";
pub const TYPE_ID: &str = "!u32i";

/// A call or a throw as a terminator, with the same results and operands.
pub fn trying(old: &Op, normal: BlockId, unwind: BlockId) -> Op {
    let text = old.text();
    let text = if kind(old) == Kind::Throw {
        let (head, location) = split_location(text);
        format!("{} {SUCC}, {SUCC}{location}", head.replacen("cir.throw", "cir.try_throw", 1))
    } else {
        let end = inside(text, "(").map(|arguments| Span::of(arguments, text).end as usize + 1);
        let (head, tail) = end.and_then(|end| text.split_at_checked(end)).unwrap_or((text, ""));
        let head = head.replacen("cir.call exception ", "cir.call ", 1);
        let head = head.replacen("cir.call", "cir.try_call", 1);
        format!("{head} {SUCC}, {SUCC}{}", without_cleanup_region(tail))
    };
    op(text)
        .defining(old.results().iter().copied())
        .using(old.operands().iter().copied())
        .going_to([Successor::plain(normal), Successor::new(unwind, EdgeKind::Unwind)])
}

fn without_cleanup_region(tail: &str) -> String {
    let Some((types, rest)) = tail.split_once(REGION) else { return tail.to_owned() };
    let types = types.trim_end();
    format!("{}{rest}", types.strip_suffix("cleanup").unwrap_or(types).trim_end())
}

pub fn initiate(runs_cleanup: bool) -> Op {
    op(format!("{DEF} = cir.eh.initiate{} : {TOKEN}", cleanup_flag(runs_cleanup)))
}

/// The same `cir.eh.initiate`, no longer asking for a cleanup.
pub fn without_cleanup_flag(initiate: &Op) -> Op {
    op(initiate.text().replacen(cleanup_flag(true), "", 1))
}

fn cleanup_flag(runs_cleanup: bool) -> &'static str {
    if runs_cleanup { " cleanup" } else { "" }
}

pub fn begin_cleanup(token: ValueId) -> Op {
    op(format!("{DEF} = cir.begin_cleanup {USE} : {TOKEN} -> {CLEANUP_TOKEN}")).using([token])
}

pub fn end_cleanup(begun: ValueId) -> Op {
    op(format!("cir.end_cleanup {USE} : {CLEANUP_TOKEN}")).using([begun])
}

pub fn resume(token: ValueId) -> Op {
    op(format!("cir.resume {USE} : {TOKEN}")).using([token])
}

pub fn terminate(token: ValueId) -> Op {
    op(format!("cir.eh.terminate {USE} : {TOKEN}")).using([token])
}

/// Hands the exception to the first of `handlers` that takes it.
pub fn dispatch(token: ValueId, handlers: &[(Role<'_>, BlockId)]) -> Op {
    let mut lines = Vec::new();
    let mut successors = Vec::new();
    for (role, block) in handlers {
        let (clause, kind) = match role {
            Role::Catch(ty) => {
                (format!("catch({ty})"), EdgeKind::Catch(Some(symbol_in(ty).unwrap_or(ty).into())))
            }
            Role::CatchAll => ("catch_all".to_owned(), EdgeKind::CatchAll),
            _ => ("unwind".to_owned(), EdgeKind::Unwind),
        };
        lines.push(format!("\n{clause} : {SUCC}"));
        successors.push(Successor::new(*block, kind));
    }
    op(format!("cir.eh.dispatch {USE} : {TOKEN} [{}\n]", lines.join(",")))
        .using([token])
        .going_to(successors)
}

/// `types` are the symbols of those that the handlers take.
pub fn inflight_exception(runs_cleanup: bool, types: &[CompactString]) -> Op {
    let list = if types.is_empty() { String::new() } else { format!(" [@{}]", types.join(", @")) };
    op(format!("{DEF}, {DEF} = cir.eh.inflight_exception{}{list}", cleanup_flag(runs_cleanup)))
}

pub fn type_id(symbol: &str) -> Op {
    op(format!("{DEF} = cir.eh.typeid @{symbol}"))
}

pub fn is_same_type(ids: [ValueId; 2]) -> Op {
    op(format!("{DEF} = cir.cmp(eq, {USE}, {USE}) : {TYPE_ID}, {BOOL}")).using(ids)
}

/// The flat form of the `cir.catch_param` that claims an exception.
pub fn begin_catch(claim: &Op, exception: ValueId) -> Op {
    let begin = format!("cir.catch_param begin {USE}");
    op(claim.text().replacen("cir.catch_param", &begin, 1)).using([exception])
}

pub fn end_catch() -> Op {
    op("cir.catch_param end")
}

pub fn resume_flat(exception: [ValueId; 2]) -> Op {
    op(format!("cir.resume.flat {USE}, {USE}")).using(exception)
}
