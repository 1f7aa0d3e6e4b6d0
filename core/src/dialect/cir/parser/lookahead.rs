//! MLIR's syntax depends on each op's own parser. Without those, the next few tokens have to tell where
//! an op ends, and a region from a dictionary.

use super::op::Draft;
use crate::dialect::cir::Kind;
use crate::dialect::cir::lexer::{Class, Lexer, Token};

/// Words that carry an op or a function's header on to another line.
const CONTINUATIONS: [&str; 20] = [
    "else",
    "do",
    "while",
    "body",
    "step",
    "cleanup",
    "catch",
    "unwind",
    "filter",
    "unexpected",
    "loc",
    "extra",
    "attributes",
    "nothrow",
    "special_member",
    "func_info",
    "personality",
    "alias",
    "side_effect",
    "cc",
];

/// Whether `token`, the first of its line, still belongs to what `previous` is part of.
pub fn continues(previous: Token<'_>, token: Token<'_>) -> bool {
    matches!(previous.text, "," | ":" | "=" | "->")
        || matches!(token.text, "," | ":" | "->" | "(" | "[" | "{")
        || token.class == Class::Symbol
        || CONTINUATIONS.contains(&token.text)
}

pub fn is_op_name(token: Token<'_>) -> bool {
    matches!(token.class, Class::Word | Class::String)
        && token.bare().starts_with(|c: char| c.is_ascii_alphabetic())
        && token.text.contains('.')
}

/// Whether `%a, %b =` or `%a:2 =` comes next.
pub fn defines(mut lexer: Lexer<'_>) -> bool {
    const MOST_RESULTS: usize = 16;
    for _ in 0..MOST_RESULTS {
        if lexer.token().class != Class::Value {
            return false;
        }
        let mut next = lexer.token();
        if next.text == ":" && lexer.token().text.parse::<u32>().is_ok() {
            next = lexer.token();
        }
        if next.text != "," {
            return next.text == "=";
        }
    }
    false
}

/// Whether `token`, which `lexer` reads next, is no part of `draft`.
pub fn ends_op(draft: &Draft<'_>, token: Token<'_>, mut lexer: Lexer<'_>) -> bool {
    let is_next_op = match token.class {
        Class::End => true,
        Class::Mark => token.text == "}",
        Class::Value => {
            (token.starts_line || draft.open.is_empty() && draft.name.text.starts_with("cir."))
                && defines(lexer)
        }
        // The oldest types have no `!`.
        Class::Word => {
            token.text.starts_with("cir.") && lexer.nth(1).is_none_or(|next| next.text != "<")
        }
        _ => false,
    };
    let lacks_successor = token.class == Class::Block
        && draft.successors.len() < *draft.kind.shape().successors.start();
    is_next_op
        || token.starts_line
            && draft.open.is_empty()
            && !continues(draft.previous, token)
            && !lacks_successor
}

/// Tells a region from a dictionary of attributes by what follows the brace.
pub fn opens_region(draft: &Draft<'_>, mut lexer: Lexer<'_>) -> bool {
    let (first, second) = (lexer.token(), lexer.token());
    match (first.class, second.text) {
        (Class::Value | Class::Block, _) => true,
        (Class::Mark, _) if first.text == "}" => match draft.kind {
            Kind::Call => draft.previous.text == "cleanup",
            Kind::Other => first.starts_line,
            kind => *kind.shape().regions.end() > 0 && draft.previous.text != "}",
        },
        (_, "=" | ",") => false,
        (_, "}") => first.text.starts_with("cir.") && *draft.kind.shape().regions.end() > 0,
        _ => true,
    }
}
