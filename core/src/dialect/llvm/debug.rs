//! Debug records, their older form as calls, and the metadata attached to instructions.

use std::ops::Range;

use smallvec::SmallVec;

use super::Module;
use super::holes::parts;
use super::lexer::{Lexer, Token, TokenKind};
use super::view::{DebugKind, Instruction, Metadata};
use crate::ir::{Function, Op, OpId, Rewriter};

/// What a debug op says, in either form.
pub fn kind(op: &Op) -> Option<DebugKind> {
    match op.name.strip_prefix("#dbg_") {
        Some(word) => DebugKind::from_word(word),
        None => intrinsic(Lexer::tokens(op.text())),
    }
}

/// Which of `llvm.dbg.*` the tokens of a call name as the callee.
pub(super) fn intrinsic<'a>(mut tokens: impl Iterator<Item = Token<'a>>) -> Option<DebugKind> {
    let callee = tokens.find(|token| token.kind == TokenKind::Global || token.text == "(")?;
    DebugKind::from_word(callee.text.strip_prefix("@llvm.dbg.")?)
}

/// The variable, and the part of it, that a debug op describes.
pub fn variable(op: &Op) -> Option<String> {
    let tokens: Vec<_> = Lexer::tokens(op.text()).collect();
    let open = tokens.iter().position(|token| token.text == "(")?;
    let variable = parts(&tokens[open + 1..]).nth(1)?.last()?.text;
    let fragment =
        op.text().split_once("DW_OP_LLVM_fragment").and_then(|(_, rest)| rest.split(')').next());
    Some([variable, fragment.unwrap_or_default()].concat())
}

/// What the source calls the variable that a debug op describes.
pub fn variable_name<'m>(module: &'m Module<'_>, f: &Function, op: OpId) -> Option<&'m str> {
    let Ok(Instruction::Debug { arguments, .. }) = module.instruction(f, op) else { return None };
    let Metadata::Node(variable) = *arguments.get(1)? else { return None };
    module.node(variable)?.field("name")?.string()
}

/// The source location of `op`, as text that two ops at one location share.
pub fn location(op: &Op) -> Option<&str> {
    Some(&op.text()[place_of_location(op.text())?])
}

pub fn drop_location(rw: &mut Rewriter, op: OpId) {
    let text = rw[op].text();
    if let Some(place) = place_of_location(text) {
        rw.set_text(op, [&text[..place.start], &text[place.end..]].concat());
    }
}

/// Where `, !dbg !7` stands in a template.
fn place_of_location(template: &str) -> Option<Range<usize>> {
    // Attachments come after any string, and most ops have none.
    let at = template.rfind("!dbg ").filter(|&at| !template[at..].contains('"'))?;
    let node = Lexer::tokens(&template[at..]).nth(1)?;
    node.text.strip_prefix('!')?.parse::<u32>().ok()?;
    Some(template[..at].trim_end().strip_suffix(',')?.len()..at + node.span.end as usize)
}

/// Attachments, alignments and attributes.
pub(super) fn noise(template: &str) -> Vec<Range<usize>> {
    let tokens: SmallVec<[Token<'_>; 32]> = Lexer::tokens(template).collect();
    let tail = parts(&tokens).skip(1).find(|part| {
        part.first().is_some_and(|first| first.kind == TokenKind::Metadata || first.text == "align")
    });
    let end = tail
        .map_or(tokens.len(), |part| tokens.partition_point(|token| token.span < part[0].span) - 1);
    let (mut noise, mut at) = (Vec::new(), 1);
    while at < end {
        let word = tokens[at].text;
        let length = match tokens.get(at + 1).map(|next| next.text) {
            _ if word.starts_with('#') && !word.starts_with("#dbg") => 1,
            _ if !is_dull_attribute(word) => 0,
            Some("(") => tokens[at..end]
                .iter()
                .position(|token| token.text == ")")
                .map_or(1, |close| close + 1),
            Some(_) if word == "align" => 2,
            _ => 1,
        };
        if length > 0 {
            noise.push(tokens[at - 1].span.end as usize..tokens[at + length - 1].span.end as usize);
        }
        at += length.max(1);
    }
    noise.extend(tokens.get(end).map(|comma| comma.span.start as usize..template.len()));
    noise
}

fn is_dull_attribute(word: &str) -> bool {
    matches!(
        word,
        "noundef"
            | "nonnull"
            | "noalias"
            | "nocapture"
            | "readonly"
            | "writeonly"
            | "signext"
            | "zeroext"
            | "immarg"
            | "dead_on_unwind"
            | "dead_on_return"
            | "writable"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "captures"
            | "range"
            | "align"
    )
}
