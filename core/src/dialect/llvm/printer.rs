//! Prints a function as it was written, with the comments on predecessors brought up to date.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lexer::{Lexer, TokenKind};
use super::parser::COMMENT_LABEL;
use crate::dialect::Listing;
use crate::ir::{BlockId, Function};
use crate::text::{Span, splice};

pub const PREDECESSORS: &str = "; preds = ";
const COMMENT_COLUMN: usize = 50;

type Names<'a> = SmallVec<[&'a str; 4]>;

pub fn print(f: &Function, out: &mut Listing) {
    // One entry for each edge, as LLVM lists them.
    let mut predecessors: FxHashMap<BlockId, Names<'_>> = FxHashMap::default();
    let blocks = f.blocks(f.body()).filter(|&block| !f[block].is_missing);
    if !f.is_fragment && blocks.clone().any(|block| f[block].trail.contains(PREDECESSORS)) {
        for block in blocks.clone() {
            for to in f.successors(block) {
                predecessors.entry(to.block).or_default().push(&f[block].name);
            }
        }
    }
    out.push(&f.header);
    let mut in_comment = false;
    for block in blocks {
        if !f[block].label.is_empty() || is_new(f, block) {
            let names = predecessors.remove(&block);
            label(f, block, names, out);
            in_comment = true;
        }
        for id in f.ops(block) {
            let op = &f[id];
            // A new op has no lead, and one that shared a line may have moved behind a comment.
            let needs_line = op.lead.is_empty() && !out.text.is_empty() && !f.is_fragment
                || !op.lead.contains('\n')
                    && in_comment
                    && out.text.rsplit('\n').next().is_some_and(|line| line.contains(';'));
            out.push(if !needs_line {
                &op.lead
            } else if op.name.starts_with('#') {
                "\n    "
            } else {
                "\n  "
            });
            out.op(f, id);
            out.push(&op.trail);
            in_comment = !op.trail.is_empty();
        }
    }
    out.push(&without_use_list_orders(&f.footer));
}

/// Orders of use lists are hints. They count uses and name values by number, so any change may break one.
pub fn without_use_list_orders(text: &str) -> Cow<'_, str> {
    if memchr::memmem::find(text.as_bytes(), b"uselistorder").is_none() {
        return text.into();
    }
    let mut lexer = Lexer::new(text, Span::new(0, text.len()));
    let mut orders = Vec::new();
    let mut token = lexer.next();
    let mut end = 0;
    while token.kind != TokenKind::End {
        if matches!(token.text, "uselistorder" | "uselistorder_bb")
            && lexer.peek_byte() != Some(b':')
        {
            // It ends with `, { 1, 0 }`, and takes the line feed before it along.
            let gap = &text[end..token.span.start as usize];
            let start = end + gap.rfind('\n').unwrap_or(0);
            let mut is_in_order = false;
            while token.kind != TokenKind::End && !(is_in_order && token.text == "}") {
                let next = lexer.next();
                is_in_order |= token.text == "{" && next.text.parse::<u32>().is_ok();
                token = next;
            }
            orders.push((Span::new(start, token.span.end as usize), ""));
        }
        end = token.span.end as usize;
        token = lexer.next();
    }
    splice(text, orders).into()
}

/// A block that was read without a label has an empty place.
fn is_new(f: &Function, block: BlockId) -> bool {
    f[block].label.is_empty() && !f[block].span.is_empty()
}

fn label(f: &Function, id: BlockId, predecessors: Option<Names<'_>>, out: &mut Listing) {
    let block = &f[id];
    out.push(if is_new(f, id) { "\n\n" } else { &block.lead });
    let start = out.text.len();
    let in_comment = block.label.starts_with(COMMENT_LABEL);
    let colon = if in_comment && !block.label.ends_with(':') { "" } else { ":" };
    out.text.extend([if in_comment { COMMENT_LABEL } else { "" }, &block.name, colon]);

    let old = block.trail.trim_ascii_start().strip_prefix(PREDECESSORS);
    let Some(mut names) = predecessors.filter(|_| old.is_some() || is_new(f, id)) else {
        return out.push(&block.trail);
    };
    let old: Names<'_> = old.into_iter().flat_map(listed_names).collect();
    let mut sorted = old.clone();
    sorted.sort();
    names.sort();
    if names == sorted && block.label.len() == out.text.len() - start {
        return out.push(&block.trail);
    }
    // Keep the order of the old comment, with newcomers in front.
    let places: FxHashMap<&str, usize> = old.iter().copied().zip(0..).collect();
    names.sort_by_key(|name| places.get(name));
    out.pad_to(COMMENT_COLUMN);
    out.text.extend([PREDECESSORS, "%", &names.join(", %")]);
}

/// The blocks in `%a, %b`.
pub fn listed_names(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(list.trim_ascii_end().strip_prefix('%').unwrap_or_default());
    std::iter::from_fn(move || {
        let end = rest?.as_bytes().windows(3).position(|bytes| bytes == b", %");
        let (name, after) = rest?.split_at(end.unwrap_or(rest?.len()));
        rest = after.get(3..);
        Some(name)
    })
}
