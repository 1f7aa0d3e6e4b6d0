//! What an op's text says, in each of its spellings.

mod addresses;
mod regions;
pub(super) mod types;
mod unknown;
mod unwind;

pub use addresses::{Access, AddressUse, access_of, address_uses, is_private_slot, pointer_root};
pub use regions::{Case, Role, When, case_of, cleanup, region, roles};
pub use types::{BOOL, element, inside, items, leading, pointee};
pub use unknown::{Obstacle, is_cut_off, obstacle};
pub use unwind::{
    asks_for_cleanup, claims_exception, is_marked, only_ends_lifetimes, uses_tokens, wants_marks,
};

use super::lexer::{Class, outer_tokens, tokens};
use super::{Kind, kind};
use crate::ir::{Function, Op, ValueId};

/// What a `cir.alloca` says of its slot.
#[derive(Clone, Copy)]
pub struct Alloca {
    /// It is a variable or a parameter with an initializer. Temporaries and flags have none.
    pub is_initialized: bool,
    pub is_return_slot: bool,
}

pub fn alloca(op: &Op) -> Alloca {
    let has = |keyword| {
        let mut words = tokens(op.text()).take_while(|token| token.text != "loc");
        words.any(|token| token.text == keyword)
    };
    Alloca { is_initialized: has("init"), is_return_slot: has("return_slot") }
}

/// The user's name for what `address` points to, or else its own.
pub fn slot_name(f: &Function, address: ValueId) -> &str {
    let name = definition(f, address, Kind::Alloca).map(quoted_name);
    name.filter(|name| !name.is_empty()).unwrap_or(&f[address].name)
}

/// Whether a load or a store is volatile or atomic.
pub fn is_ordered(op: &Op) -> bool {
    has_word(op, "volatile") || has_word(op, "atomic")
}

/// Whether `op` is the return of a `musttail` call, between which nothing may run.
pub fn returns_tail_call(f: &Function, op: &Op) -> bool {
    kind(op) == Kind::Return && op.previous().is_some_and(|call| has_word(&f[call], "musttail"))
}

/// Equal for two ops that do the same to their operands, wherever they come from.
#[derive(PartialEq, Eq, Hash)]
pub struct Fingerprint(String);

pub fn fingerprint(op: &Op) -> Fingerprint {
    Fingerprint(split_location(op.text()).0.to_owned())
}

/// An op whose result only says whether its first operand is equal to a constant.
pub struct Equality {
    pub other: i128,
    pub is_negated: bool,
}

pub fn equality(f: &Function, op: &Op) -> Option<Equality> {
    let (other, is_negated) = match (kind(op), operator(op), op.operands()) {
        (Kind::Cast, "int_to_bool", _) => (0, true),
        (Kind::Cmp, which @ ("eq" | "ne"), &[_, other]) => (constant(f, other)?, which == "ne"),
        (_, "not", &[operand]) if f[operand].ty == BOOL => (0, false),
        _ => return None,
    };
    Some(Equality { other, is_negated })
}

/// The type of the value that a `cir.switch` tests.
pub fn switched_type<'a>(f: &'a Function, op: &'a Op) -> &'a str {
    let spelled = inside(op.text(), "(").and_then(|head| head.split_once(':'));
    spelled.map_or(&f[op.operands()[0]].ty, |(_, ty)| ty.trim())
}

/// Whether `word` stands in the op outside all brackets, like `nothrow`, `musttail` or `exception`.
pub fn has_word(op: &Op, word: &str) -> bool {
    op.text().contains(word) && outer_tokens(op.text()).any(|token| token.text == word)
}

/// The text of an op up to its ` loc(…)`, and the rest.
pub fn split_location(text: &str) -> (&str, &str) {
    let location = outer_tokens(text).find(|token| token.text == "loc");
    text.split_at(location.map_or(text.len(), |token| text[..token.start].trim_end().len()))
}

/// The first `@symbol` that the op names, without sigil or quotes.
pub fn symbol(op: &Op) -> Option<&str> {
    symbol_in(op.text())
}

/// The first `@symbol` in a type or an attribute.
pub fn symbol_in(text: &str) -> Option<&str> {
    tokens(text).find(|token| token.class == Class::Symbol).map(|token| token.bare())
}

/// The name of an alloca, or the label of a goto, a label or a block address.
pub fn quoted_name(op: &Op) -> &str {
    let mut words = tokens(op.text()).take_while(|token| token.text != "loc");
    words
        .find(|token| token.class == Class::String && token.bare() != op.name)
        .map_or("", |name| name.bare())
}

/// The function that a call names. If there is none, its first operand is the callee.
pub fn callee(op: &Op) -> Option<&str> {
    matches!(kind(op), Kind::Call | Kind::TryCall).then(|| symbol(op))?
}

/// The arguments of a call, without its callee and the arguments of its successors.
pub fn arguments(op: &Op) -> &[ValueId] {
    let passed = op.successors().iter().map(|to| to.args.len()).sum::<usize>();
    let operands = &op.operands()[..op.operands().len() - passed];
    operands.get(usize::from(callee(op).is_none())..).unwrap_or_default()
}

/// Which cast, comparison or arithmetic it is: `integral`, `eq`, `add`, `not`, `left`. That is the
/// keyword of `cir.cast`, `cir.cmp`, `cir.binop`, `cir.unary` and `cir.shift`, and else the op's own name.
pub fn operator(op: &Op) -> &str {
    match op.name.strip_prefix("cir.").unwrap_or(&op.name) {
        "cast" | "cmp" | "binop" | "unary" | "shift" | "binop.overflow" => {
            let mut words = tokens(op.text()).filter(|token| token.class == Class::Word);
            words.nth(1).map_or("", |word| word.text)
        }
        own => own,
    }
}

/// The attribute of a `cir.const`, with whatever follows it.
pub fn attribute(op: &Op) -> &str {
    let mut words = tokens(op.text()).filter(|token| token.class == Class::Word);
    let first = words.find(|word| word.text != op.name && word.text != "value");
    first.map_or("", |first| &op.text()[first.start..])
}

/// The integer or truth value with which `attribute` begins.
pub fn integer(attribute: &str) -> Option<i128> {
    let mut lexer = tokens(attribute);
    let first = lexer.token().text;
    match if matches!(first, "#cir.int" | "#cir.bool") { lexer.nth(1)?.text } else { first } {
        "true" | "#true" => Some(1),
        "false" | "#false" => Some(0),
        digits => digits.parse().ok(),
    }
}

/// The value of an integer or boolean `cir.const`.
pub fn constant(f: &Function, value: ValueId) -> Option<i128> {
    integer(attribute(definition(f, value, Kind::Const)?))
}

/// The op that defines `value`, if it is of that kind.
pub fn definition(f: &Function, value: ValueId, of: Kind) -> Option<&Op> {
    f[value].defining_op().map(|op| &f[op]).filter(|op| kind(op) == of)
}
