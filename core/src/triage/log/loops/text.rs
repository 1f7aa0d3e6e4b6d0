//! Puts blocks of different dumps together. Each line remembers its place in the paste.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LoopDump;
use super::find::{Loop, name};
use super::seam::{number, results};
use crate::dialect::{Dialect, Module};
use crate::ir::{BlockId, Function};
use crate::text::{Source, Span, lines};
use crate::triage::log::dump::Parsed;

/// The blocks of one loop, as they stand in `from`.
pub fn excerpt(from: &Parsed<'_>, shown: &Loop) -> Source<'static> {
    let mut out = Source::default();
    shown.blocks().for_each(|block| copy_block(from, block, &mut out));
    out
}

/// `old`, which has been renamed to fit, with the blocks of `new` in the place of the `replaced` ones.
pub fn joined(old: &Parsed<'_>, replaced: &Loop, new: &LoopDump<'_>) -> Source<'static> {
    let f = &old.f;
    let listing = Module::open(Dialect::Llvm, "").listing(f);
    let places: FxHashMap<_, _> = listing.ops.iter().copied().collect();
    let gone: FxHashSet<BlockId> = replaced.blocks().collect();
    let mut arrivals = arrivals(f, &gone, new).into_iter().peekable();

    let mut out = Source::default();
    out.push(&f.header, old.source.origin(f.span));
    let mut printed = f.header.len();
    for (index, block) in f.blocks(f.body()).enumerate() {
        while let Some((_, arrival)) = arrivals.next_if(|&(before, _)| before <= index) {
            copy_block(&new.parsed, arrival, &mut out);
        }
        for op in f.ops(block) {
            let place = places[&op].range();
            let gap = &listing.text[std::mem::replace(&mut printed, place.end)..place.start];
            if !gone.contains(&block) {
                out.push(gap, old.source.origin(f[block].span));
                out.push(&listing.text[place], old.source.origin(f[op].span));
            }
        }
    }
    arrivals.for_each(|(_, arrival)| copy_block(&new.parsed, arrival, &mut out));

    let last = old.source.origin(f.span).start;
    out.push("\n}\n", Span { start: last, end: last });
    out
}

/// The blocks of `new` in order, each with the index of the block of `old` that it goes before.
fn arrivals(
    old: &Function,
    gone: &FxHashSet<BlockId>,
    new: &LoopDump<'_>,
) -> Vec<(usize, BlockId)> {
    let dumped = &new.parsed.f;
    let first_number = |f: &Function, block| {
        let values = results(f, &[block]).into_iter();
        name(f, block).and_then(number).or(values.filter_map(|value| number(&f[value].name)).min())
    };
    let blocks = old.blocks(old.body()).zip(0..);
    let by_name: FxHashMap<&str, usize> =
        blocks.clone().map(|(block, index)| (&*old[block].name, index)).collect();
    let by_number: Vec<(u32, usize)> = blocks
        .filter(|(block, _)| !gone.contains(block))
        .filter_map(|(block, index)| Some((first_number(old, block)?, index)))
        .collect();

    // A block goes where it was, or else where its numbers belong, or else after the one before it.
    let mut place = (0, None);
    let mut arrivals = Vec::new();
    for block in new.shown.blocks() {
        let own = first_number(dumped, block);
        let known = name(dumped, block).filter(|name| number(name).is_none());
        place = match (known.and_then(|name| by_name.get(name)), own) {
            _ if name(dumped, block).is_none() => (0, None),
            (Some(&index), _) => (index, own),
            (None, Some(own)) => {
                let next = by_number.get(by_number.partition_point(|kept| kept.0 < own));
                (next.map_or(usize::MAX, |kept| kept.1), Some(own))
            }
            (None, None) => place,
        };
        arrivals.push((place, block));
    }
    arrivals.sort_by_key(|arrival| arrival.0);
    arrivals.into_iter().map(|(place, block)| (place.0, block)).collect()
}

fn copy_block(from: &Parsed<'_>, block: BlockId, out: &mut Source<'static>) {
    let f = &from.f;
    let Some(last) = f[block].last_op() else { return };
    let span = Span { start: f[block].span.start, end: f[last].span.end };

    let mut gap = match name(f, block) {
        None => "\n  ",
        Some(_) if out.text().is_empty() => "",
        Some(_) if out.text().ends_with('{') => "\n",
        Some(_) => "\n\n",
    };
    for line in lines(from.source.text(), span) {
        let origin = from.source.origin(line.span);
        out.push(std::mem::replace(&mut gap, "\n"), Span { end: origin.start, ..origin });
        out.push(line.text, origin);
    }
}
