//! Types stay text. These functions cut them out of ops and take them apart.

use smallvec::{SmallVec, smallvec};

use crate::dialect::cir::Kind;
use crate::dialect::cir::lexer::{Class, outer_tokens, tokens};

pub const BOOL: &str = "!cir.bool";

/// The items of a list with commas, trimmed. Commas in brackets and strings do not count.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let commas = outer_tokens(list).filter(|token| token.text == ",").map(|token| token.start);
    let mut start = 0;
    let cut = move |end: usize| list[std::mem::replace(&mut start, end + 1)..end].trim();
    commas.chain([list.len()]).map(cut).filter(|item| !item.is_empty())
}

/// What stands between the first `open` bracket of `text` and its partner.
pub fn inside<'a>(text: &'a str, open: &str) -> Option<&'a str> {
    let mut lexer = tokens(text);
    let start = lexer.find(|token| token.text == open)?.end();
    Some(&text[start..lexer.close().start])
}

/// The type with which `text` begins, without what follows it.
pub fn leading(text: &str) -> &str {
    let mut lexer = tokens(text);
    let first = lexer.token();
    let mut end = first.end();
    if first.text == "<" || first.class == Class::Word && lexer.token().text == "<" {
        end = lexer.close().end();
    }
    &text[first.start..end]
}

/// `T` of `!cir.ptr<T>`.
pub fn pointee(ty: &str) -> Option<&str> {
    let is_pointer = ty.trim_start_matches('!').starts_with("cir.ptr") || ty.starts_with('<');
    items(inside(ty, "<").filter(|_| is_pointer)?).next()
}

/// `T` and `N` of `!cir.array<T x N>`.
pub fn element(ty: &str) -> Option<(&str, u64)> {
    let (element, count) = inside(ty.strip_prefix("!cir.array")?, "<")?.rsplit_once(" x ")?;
    Some((element.trim(), count.trim().parse().ok()?))
}

/// The types of the results of the op whose template is `text`.
pub fn of_results(kind: Kind, text: &str) -> SmallVec<[&str; 2]> {
    let (mut last, mut colon, mut comma) = (None, None, None);
    for token in outer_tokens(text) {
        match token.text {
            ":" => colon = Some(token.end()),
            "," => comma = comma.or(Some(token.end())),
            "->" => {}
            "cir.eh.inflight_exception" => return smallvec!["!cir.ptr<!void>", "!u32i"],
            "cir.eh.typeid" => return smallvec!["!u32i"],
            "#true" | "#false" => return smallvec![BOOL],
            _ => continue,
        }
        last = Some(token);
    }
    let start = match (kind, last) {
        (Kind::Alloca, _) if colon.is_none() => comma,
        (Kind::Cmp, Some(last)) if last.text == ":" => return smallvec![BOOL],
        _ => last.map(|last| last.end()),
    };
    let rest = start.map_or("", |start| text[start..].trim_start());
    match inside(rest, "(").filter(|_| rest.starts_with('(')) {
        Some(list) => items(list).map(leading).collect(),
        None => smallvec![leading(rest)],
    }
}
