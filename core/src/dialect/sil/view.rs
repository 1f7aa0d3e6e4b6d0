//! Typed reads of what an instruction's text says beside its name, its operands and its edges.

pub use super::call::Call;
pub use super::flags::Flags;
use super::instruction::split_results;
use super::scan::{self, find_outside, outside, parts, word};
use super::{flags, types};
use crate::ir::{Def, EdgeKind, Function, Op, ValueId};

/// All that follows the name of the instruction.
pub(super) fn tail(op: &Op) -> &str {
    word(split_results(op.text()).1).1
}

pub fn flags(op: &Op) -> Flags {
    if op.text().contains('[') { Flags::read(tail(op)) } else { Flags::empty() }
}

/// Whether it has any of `wanted`.
pub fn has(op: &Op, wanted: Flags) -> bool {
    flags(op).intersects(wanted)
}

/// For a message.
pub fn unknown_flag(op: &Op) -> Option<&str> {
    flags::words(tail(op)).find(|flag| Flags::named(flag) == Flags::UNKNOWN)
}

/// Equal for instructions that differ in nothing but their values and blocks: a key for caches.
#[derive(PartialEq, Eq, Hash)]
pub struct Spelling<'a>(&'a str);

pub fn spelling(op: &Op) -> Spelling<'_> {
    Spelling(op.text())
}

/// Whether it names any type, which a sketch may leave out.
pub fn spells_a_type(op: &Op) -> bool {
    find_outside(op.text(), "$").next().is_some()
}

/// A property, an enum case or a method: `#Owner.name!kind`.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub owner: &'a str,
    /// Without backticks.
    pub name: &'a str,
}

impl<'a> Member<'a> {
    /// The first in `text`, and what follows its name.
    pub(super) fn read(text: &'a str) -> Option<(Member<'a>, &'a str)> {
        let text = &text[find_outside(text, "#").next()? + 1..];

        // The owner of a local type is `<abstract function>`, and backticks may hold a space too.
        let mut is_quoted = false;
        let end = outside(text, |byte| b"` ,!:".contains(&byte)).find(|&(_, byte)| {
            is_quoted ^= byte == b'`';
            !is_quoted && byte != b'`'
        });

        let (path, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        Some((Member { owner, name: name.trim_matches('`') }, rest))
    }
}

pub fn member(op: &Op) -> Option<Member<'_>> {
    Some(Member::read(op.text())?.0)
}

/// The 1 of `tuple_extract %0 : $(A, B), 1`.
pub fn element_index(op: &Op) -> Option<usize> {
    parts(op.text()).nth(1)?.parse().ok()
}

/// The number of an `integer_literal`.
pub fn integer(op: &Op) -> Option<i128> {
    parts(op.text()).nth(1).filter(|_| op.name == "integer_literal")?.parse().ok()
}

/// What a `select_enum` gives for each case, and by default.
pub fn choices(op: &Op) -> impl Iterator<Item = (EdgeKind, ValueId)> {
    let label = |part| match Member::read(part) {
        Some((case, _)) => EdgeKind::Case(case.name.into()),
        None => EdgeKind::Default,
    };
    parts(op.text()).map(label).zip(op.operands().iter().copied()).skip(1)
}

/// The symbol that a `function_ref` names.
pub fn referenced_function(op: &Op) -> Option<&str> {
    let symbol = tail(op).trim_start().strip_prefix('@').filter(|_| op.name == "function_ref")?;
    symbol.split([' ', ':']).next()
}

/// Whether `op` looks up an initializer that takes an existing object, as its mangling or its kind shows.
pub fn is_initializer(op: &Op) -> bool {
    match referenced_function(op) {
        Some(symbol) => is_mangled(symbol) && symbol.ends_with("fc"),
        None => Member::read(op.text()).is_some_and(|(_, kind)| kind.starts_with("!initializer")),
    }
}

/// Whether `op` names `Bool.init(_builtinBooleanLiteral:)`, which is all that `true` and `false` are in
/// raw SIL.
pub fn is_boolean_literal(op: &Op) -> bool {
    referenced_function(op) == Some("$sSb22_builtinBooleanLiteralSbBi1__tcfC")
}

pub(super) fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with('$') || symbol.starts_with("_T")
}

/// An ownership that the text spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Owned,
    Guaranteed,
    /// Guaranteed, and it continues a borrow that has to end.
    Reborrow,
    Unowned,
}

impl Mark {
    fn named(name: &str) -> Option<Mark> {
        match name {
            "owned" => Some(Mark::Owned),
            "guaranteed" => Some(Mark::Guaranteed),
            "reborrow" => Some(Mark::Reborrow),
            "unowned" | "none" | "any" => Some(Mark::Unowned),
            _ => None,
        }
    }
}

/// That of a block argument.
pub fn mark(f: &Function, value: ValueId) -> Option<Mark> {
    let Def::Argument(_) = f[value].def() else { return None };
    let marks = f[value].ty.split('$').next()?.split('@').skip(1);
    marks.filter_map(|mark| Mark::named(word(mark).0)).max_by_key(|&mark| mark == Mark::Reborrow)
}

/// What `forwarding: @owned` asks for, where an op does not simply follow its operand.
pub fn forwarding(op: &Op) -> Option<Mark> {
    Mark::named(word(op.text().split_once(", forwarding: @")?.1).0)
}

/// What an `unchecked_ownership_conversion` makes of its operand.
pub fn converted_ownership(op: &Op) -> Option<Mark> {
    let at = find_outside(op.text(), " to @").last()?;
    Mark::named(word(&op.text()[at + " to @".len()..]).0)
}

/// When a `checked_cast_addr_br` takes the value out of its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taking {
    Always,
    OnSuccess,
    Never,
}

pub fn taking(op: &Op) -> Option<Taking> {
    match mode(op) {
        "take_always" => Some(Taking::Always),
        "take_on_success" => Some(Taking::OnSuccess),
        "copy_on_success" | "borrow_always" => Some(Taking::Never),
        _ => None,
    }
}

/// Whether an `open_existential_addr` lets its users change the value.
pub fn opens_mutably(op: &Op) -> bool {
    mode(op) == "mutable_access"
}

/// The first word after the name and the flags.
fn mode(op: &Op) -> &str {
    let tail = tail(op);
    find_outside(tail, " ")
        .map(|at| word(&tail[at + 1..]).0)
        .find(|it| !it.is_empty())
        .unwrap_or("")
}

/// The builtins that something knows about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin<'a> {
    /// Between two integer types, by their names.
    Extend {
        from: &'a str,
        to: &'a str,
    },
    Truncate {
        from: &'a str,
        to: &'a str,
    },
    /// Each gives its result, and whether that has overflowed.
    CheckedAdd,
    CheckedSubtract,
    CheckedMultiply,
    /// Of two single bits.
    BitsEqual,
    BitsDiffer,
    /// Any other that only computes a number.
    Arithmetic,
    /// Tells the debugger of an error, which it only borrows.
    WillThrow,
    /// Sets up or tears down the part of an actor that the runtime owns.
    ActorStorage,
}

impl<'a> Builtin<'a> {
    /// `text` is that of a `builtin` instruction.
    pub(super) fn read(text: &'a str) -> Option<Builtin<'a>> {
        let name = text.split('"').nth(1)?;
        let (operation, rest) = name.split_once('_').unwrap_or((name, ""));
        let is_checked = rest.starts_with("with_overflow_");

        Some(match (operation, rest.split_once('_')) {
            ("zext" | "sext" | "zextOrBitCast" | "sextOrBitCast", Some((from, to))) => {
                Builtin::Extend { from, to }
            }
            ("trunc" | "truncOrBitCast", Some((from, to))) => Builtin::Truncate { from, to },
            ("sadd" | "uadd", _) if is_checked => Builtin::CheckedAdd,
            ("ssub" | "usub", _) if is_checked => Builtin::CheckedSubtract,
            ("smul" | "umul", _) if is_checked => Builtin::CheckedMultiply,
            ("cmp", Some(("eq", "Int1"))) => Builtin::BitsEqual,
            ("cmp", Some(("ne", "Int1"))) => Builtin::BitsDiffer,
            ("xor", _) if rest == "Int1" => Builtin::BitsDiffer,
            ("s" | "u", Some(("to", _))) | ("int", Some(("expect", _))) => Builtin::Arithmetic,
            _ if is_arithmetic(operation) => Builtin::Arithmetic,
            ("willThrow", _) => Builtin::WillThrow,
            (
                "initializeDefaultActor"
                | "destroyDefaultActor"
                | "initializeNonDefaultDistributedActor",
                _,
            ) => Builtin::ActorStorage,
            _ => return None,
        })
    }

    pub(super) fn is_pure(self) -> bool {
        !matches!(self, Builtin::WillThrow | Builtin::ActorStorage)
    }
}

#[rustfmt::skip]
fn is_arithmetic(operation: &str) -> bool {
    matches!(
        operation,
        "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "and" | "or" | "xor" | "shl"
            | "lshr" | "ashr" | "cmp" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp"
            | "bitcast" | "fptrunc" | "fpext" | "fptosi" | "fptoui" | "sitofp" | "uitofp"
            | "ptrtoint" | "inttoptr" | "sizeof" | "strideof" | "alignof"
    )
}

/// None for another instruction, and for a builtin that may do anything.
pub fn builtin(op: &Op) -> Option<Builtin<'_>> {
    if op.name == "builtin" { Builtin::read(op.text()) } else { None }
}

/// Whether `op` only tells Swift's move checker what to look at. That checker removes it.
pub fn awaits_move_checker(op: &Op) -> bool {
    match &*op.name {
        "move_value" => has(op, Flags::ALLOWS_DIAGNOSTICS),
        "mark_unresolved_move_addr" | "mark_unresolved_reference_binding" => true,
        _ => marks_noncopyable(op),
    }
}

/// Whether the result of `op` is its operand, as the move checker is to see it.
pub fn marks_noncopyable(op: &Op) -> bool {
    matches!(
        &*op.name,
        "mark_unresolved_non_copyable_value"
            | "mark_must_check"
            | "copyable_to_moveonlywrapper"
            | "copyable_to_moveonlywrapper_addr"
            | "moveonlywrapper_to_copyable"
            | "moveonlywrapper_to_copyable_addr"
            | "moveonlywrapper_to_copyable_box"
    )
}

/// Whether somebody has put dots for the lines before `op`.
pub fn follows_elision(op: &Op) -> bool {
    op.lead.lines().map(scan::code).any(scan::is_elision)
}

/// The type of what `address` points to. Empty if the text does not tell.
pub fn pointee(f: &Function, address: ValueId) -> &str {
    types::object(types::type_of(f, address))
}
