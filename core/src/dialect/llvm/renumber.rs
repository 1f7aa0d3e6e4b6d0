//! LLVM wants the numbers of unnamed values and blocks to rise through the text.

use compact_str::{CompactString, ToCompactString, format_compact};
use rustc_hash::FxHashMap;

use super::lexer::{Lexer, TokenKind};
use super::printer::{PREDECESSORS, listed_names};
use crate::ir::Function;
use crate::text::{Span, splice};

/// Returns the old and new name of each block that changed its number.
pub fn renumber(f: &mut Function) -> FxHashMap<CompactString, CompactString> {
    let number = |name: &str| name.parse::<u64>().ok();
    let blocks: Vec<_> = f.blocks(f.body()).collect();
    let arguments = blocks.iter().take(1).flat_map(|&entry| f[entry].args());
    let mut numbers = arguments
        .filter_map(|&value| number(&f[value].name[1..]))
        .max()
        .map_or(0, |last| last + 1)..;
    let mut renamed = FxHashMap::default();
    for &block in &blocks {
        if let Some(new) = number(&f[block].name).and_then(|_| numbers.next()) {
            let new = new.to_compact_string();
            if f[block].name != new {
                renamed.insert(f[block].name.clone(), new.clone());
            }
            f.rename_block(block, new);
        }
        let mut next = f[block].first_op();
        while let Some(op) = next {
            if let Some(&result) = f[op].results().first()
                && let Some(old) = number(&f[result].name[1..])
                && let Some(new) = numbers.next().filter(|&new| new != old)
            {
                f.rename_value(result, format_compact!("%{new}"));
            }
            next = f[op].next();
        }
    }
    for &block in blocks.iter().filter(|_| !renamed.is_empty()) {
        if let Some(list) = f[block].trail.trim_ascii_start().strip_prefix(PREDECESSORS)
            && listed_names(list).any(|old| renamed.contains_key(old))
        {
            let start = &f[block].trail[..f[block].trail.len() - list.len()];
            let names: Vec<&str> =
                listed_names(list).map(|old| renamed.get(old).map_or(old, |new| new)).collect();
            f.set_block_comment(block, format_compact!("{start}%{}", names.join(", %")));
        }
    }
    renamed
}

/// A `blockaddress(@f, %7)` can stand anywhere in a module. `renamed` leads from `("f", "7")` to the new number.
pub fn mend_block_addresses(output: &mut String, renamed: &FxHashMap<(&str, &str), &str>) {
    if renamed.is_empty() {
        return;
    }
    let edit = |(function, block): (&str, &str)| {
        Some((Span::of(block, output), *renamed.get(&(function, block))?))
    };
    *output = splice(output, block_addresses(output).filter_map(edit));
}

/// The function and the block of each `blockaddress`. The name of the block keeps its quotes.
pub fn block_addresses(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut lexer = Lexer::new(text, Span::new(0, text.len()));
    std::iter::from_fn(move || {
        loop {
            let token = lexer.next();
            if token.kind == TokenKind::End {
                return None;
            }
            if token.text == "blockaddress"
                && let [_, function, _, block] = [(); 4].map(|()| lexer.next())
                && (function.kind, block.kind) == (TokenKind::Global, TokenKind::Local)
            {
                return Some((function.name(), &block.text[1..]));
            }
        }
    })
}
