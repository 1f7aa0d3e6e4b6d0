//! Debug records, their older form as calls, and the metadata attached to instructions.

use std::ops::Range;

use super::instruction::parts;
use super::lexer::{Kind, Lexer, Token};
use crate::ir::Op;

/// Whether a debug op gives a variable's address once and for all, rather than its value from here on.
pub fn is_declaration(op: &Op) -> bool {
    op.name.starts_with("#dbg_declare") || op.text().contains("@llvm.dbg.declare")
}

/// Whether a debug op gives a variable's value, and nothing else.
pub fn is_value(op: &Op) -> bool {
    op.name == "#dbg_value" || op.text().contains("@llvm.dbg.value")
}

/// The variable, and the part of it, that a debug op describes.
pub fn variable(op: &Op) -> Option<String> {
    let tokens: Vec<_> = Lexer::tokens(op.text()).collect();
    let open = tokens.iter().position(|token| token.text == "(")?;
    let variable = parts(&tokens[open + 1..]).nth(1)?.last()?.text;
    Some(with_fragment(variable, op))
}

/// Tells apart the parts of one variable. MIR spells them as IR does.
pub fn with_fragment(variable: &str, op: &Op) -> String {
    let fragment =
        op.text().split_once("DW_OP_LLVM_fragment").and_then(|(_, rest)| rest.split(')').next());
    [variable, fragment.unwrap_or_default()].concat()
}

/// Where `, !dbg !7` stands in a template.
pub fn location(template: &str) -> Option<Range<usize>> {
    let at = template.rfind("!dbg ")?;
    let node = Lexer::tokens(&template[at..])
        .nth(1)
        .filter(|node| node.text[1..].parse::<u32>().is_ok())?;
    Some(template[..at].trim_end().strip_suffix(',')?.len()..at + node.span.end as usize)
}

/// Attachments, alignments and attributes.
pub(super) fn noise(template: &str) -> Vec<Range<usize>> {
    const ATTRIBUTES: [&str; 17] = [
        "noundef",
        "nonnull",
        "noalias",
        "nocapture",
        "readonly",
        "writeonly",
        "signext",
        "zeroext",
        "immarg",
        "dead_on_unwind",
        "dead_on_return",
        "writable",
        "dereferenceable",
        "dereferenceable_or_null",
        "captures",
        "range",
        "align",
    ];
    let tokens: Vec<Token<'_>> = Lexer::tokens(template).collect();
    let tail = parts(&tokens).skip(1).find(|part| {
        part.first().is_some_and(|first| first.kind == Kind::Metadata || first.text == "align")
    });
    let end = tail
        .map_or(tokens.len(), |part| tokens.partition_point(|token| token.span < part[0].span) - 1);
    let (mut noise, mut at) = (Vec::new(), 1);
    while at < end {
        let word = tokens[at].text;
        let length = match tokens.get(at + 1).map(|next| next.text) {
            _ if word.starts_with('#') && !word.starts_with("#dbg") => 1,
            _ if !ATTRIBUTES.contains(&word) => 0,
            Some("(") => tokens[at..end]
                .iter()
                .position(|token| token.text == ")")
                .map_or(1, |close| close + 1),
            Some(_) if word == "align" => 2,
            _ => 1,
        };
        noise.extend(
            (length > 0).then(|| {
                tokens[at - 1].span.end as usize..tokens[at + length - 1].span.end as usize
            }),
        );
        at += length.max(1);
    }
    noise.extend(tokens.get(end).map(|comma| comma.span.start as usize..template.len()));
    noise
}
