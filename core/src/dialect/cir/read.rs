//! What an op's text says, in each of its spellings.

use super::lexer::{Class, outer_tokens, tokens};
use super::{Kind, kind};
use crate::ir::{Function, Op, ValueId};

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

/// Whether `slot` is an alloca that is only loaded from and stored to, so that no other op can change it.
pub fn is_private_slot(f: &Function, slot: ValueId) -> bool {
    let mut uses = f[slot].uses().iter().map(|used| (kind(&f[used.op]), used.index));
    definition(f, slot, Kind::Alloca).is_some()
        && uses.all(|used| matches!(used, (Kind::Load, 0) | (Kind::Store, 1)))
}
