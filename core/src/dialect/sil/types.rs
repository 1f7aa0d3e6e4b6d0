//! What the spelling of a type says by itself. Types are written without their `$`.

use super::scan::{find_outside, group, identifier, is_word_byte, outside, parts, word};
use crate::ir::{Def, Function, ValueId};

pub fn type_of(f: &Function, value: ValueId) -> &str {
    let value = &f[value];
    match value.def() {
        Def::Argument(_) => value.ty.split_once('$').map_or("", |(_, ty)| ty),
        _ => &value.ty,
    }
}

pub fn is_known(ty: &str) -> bool {
    !object(ty).is_empty()
}

pub fn is_address(ty: &str) -> bool {
    ty.starts_with('*')
}

pub fn is_bit(ty: &str) -> bool {
    ty == "Builtin.Int1"
}

/// Whether it is an integer of at least 32 bits, on any target.
pub fn is_wide_integer(ty: &str) -> bool {
    matches!(ty, "Builtin.Word" | "Builtin.Int32" | "Builtin.Int64")
}

/// Whether it names a type that an instruction opens, and so means nothing before that.
pub fn is_opened(ty: &str) -> bool {
    ty.contains("@opened") || ty.contains("@pack_element")
}

/// What an address points to. Any other type stays as it is.
pub fn object(ty: &str) -> &str {
    ty.strip_prefix('*').unwrap_or(ty)
}

/// The type that `text` starts with, up to whatever follows it in an instruction.
pub fn leading(text: &str) -> &str {
    let ends = |&(at, byte): &(usize, u8)| match byte {
        b',' | b')' | b']' | b'>' | b'}' => true,
        b' ' => match word(&text[at + 1..]) {
            ("to" | "on" | "with" | "in" | "of" | "as" | "from", rest) => {
                rest.starts_with(' ') && !awaits_name(&text[..at])
            }
            ("", rest) => matches!(rest.as_bytes(), [b'[', ..] | [b':' | b'*', b' ', ..]),
            _ => false,
        },
        _ => false,
    };
    text[..outside(text, |_| true).find(ends).map_or(text.len(), |(at, _)| at)].trim_end()
}

/// Whether a type cannot end with `text`, so that even a `to` after it is the name of one.
fn awaits_name(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text).trim_start_matches('*');
    matches!(last, "->" | "&" | "any") || last.starts_with('@') && word(&last[1..]).1.is_empty()
}

/// The label, which may be empty, and the type of each element.
pub fn tuple_elements(ty: &str) -> Option<Vec<(&str, &str)>> {
    let (inside, "") = group(ty, '(')? else { return None };
    let element = |part| match identifier(part) {
        (label, rest) if rest.starts_with(':') => (label, rest[1..].trim_start()),
        _ => ("", part),
    };
    Some(parts(inside).map(element).collect())
}

/// The `T` of `Optional<T>`, `T?` or `T!`.
pub(super) fn optional_payload(ty: &str) -> Option<&str> {
    match ty.strip_prefix("Optional").and_then(|rest| group(rest, '<')) {
        Some((payload, "")) => Some(payload),
        _ => ty.strip_suffix(['?', '!']).filter(|_| !is_function(ty)),
    }
}

pub fn is_function(ty: &str) -> bool {
    find_outside(ty, "->").next().is_some()
}

pub fn is_box(ty: &str) -> bool {
    ty.starts_with(['{', '<']) && !is_function(ty)
}

/// The `T` of `{ var T }`, or of `<τ_0_0> { var τ_0_0 } <T>`.
pub fn box_content(ty: &str) -> Option<String> {
    let (generics, rest) = clause(ty);
    let (field, rest) = group(rest, '{')?;
    let arguments = group(rest.trim_start(), '<').map_or("", |(arguments, _)| arguments);
    substitute(word(field.trim()).1.trim_start(), generics, arguments)
}

/// The inside of the generic clauses that `text` starts with, and the rest.
pub(super) fn clause(text: &str) -> (&str, &str) {
    let mut rest = text;
    while let Some((_, after)) = group(rest, '<') {
        rest = after;
    }
    (text.get(1..(text.len() - rest.len()).saturating_sub(1)).unwrap_or(""), rest.trim_start())
}

/// The names in a generic clause such as `T: P, each U where U: Q`.
pub(super) fn generic_parameters(clause: &str) -> impl Iterator<Item = &str> {
    // Each level of nesting has a clause of its own: `<T><U where U : P>`.
    let lists = clause.split("><").map(|level| level.split(" where ").next().unwrap_or(level));
    lists
        .flat_map(parts)
        .map(|part| word(part.trim_start_matches("each ").trim_start_matches("let ")).0)
}

/// Puts `arguments` for the parameters of `clause`. Fails on a member of one (`T.Element`), which only a
/// conformance could resolve.
pub(super) fn substitute(ty: &str, clause: &str, arguments: &str) -> Option<String> {
    let pairs: Vec<_> = generic_parameters(clause).zip(parts(arguments)).collect();
    if pairs.is_empty() {
        return Some(ty.to_owned());
    }
    let (mut out, mut rest) = (String::new(), ty);
    while let Some(start) = rest.bytes().position(is_word_byte) {
        out.push_str(&rest[..start]);
        let (name, after) = word(&rest[start..]);
        rest = after;
        let is_member = after.starts_with('.') && word(&after[1..]).0 != "Type";
        // Not a member, an attribute or the label of a tuple.
        let is_type = !out.ends_with(['.', '@']) && !after.starts_with(':');
        match pairs.iter().find(|pair| pair.0 == name && is_type) {
            Some((_, argument)) if is_member && *argument != name => return None,
            Some((_, argument)) => out.push_str(argument),
            None => out.push_str(name),
        }
        // A substituted function type binds its own parameters, up to its `for`.
        if out.ends_with("@substituted") {
            let (pattern, after) = rest.split_at(find_outside(rest, " for ").next().unwrap_or(0));
            out.push_str(pattern);
            rest = after;
        }
    }
    Some(out + rest)
}

/// `A<X>.B<Y>` as `A.B` and `X, Y`.
pub fn nominal(ty: &str) -> (String, String) {
    let (mut name, mut arguments, mut rest) = (String::new(), Vec::new(), ty);
    while let Some(open) = rest.find('<')
        && let Some((inside, after)) = group(&rest[open..], '<')
    {
        name.push_str(&rest[..open]);
        arguments.push(inside);
        rest = after;
    }
    name.push_str(rest);
    name.retain(|c| c != '`');
    (name, arguments.join(", "))
}
