//! Makes the names in a function agree with the dump of one of its loops.
//!
//! The dump has the new numbers. The blocks that are kept have not changed their order, so they take the
//! numbers that are left. Each test here is for a sign that the pass has changed more than the dump shows.

use compact_str::{CompactString, ToCompactString, format_compact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LoopDump;
use super::find::{Loop, name};
use crate::analysis::shape;
use crate::ir::{BlockId, Def, Function, Props, ValueId};

/// Renames what is kept of `old`, and what that names in the `replaced` loop. None if the two do not fit.
pub fn rename(old: &mut Function, replaced: &Loop, new: &LoopDump<'_>) -> Option<()> {
    let dumped = &new.parsed.f;
    let gone: FxHashSet<BlockId> = replaced.blocks().collect();
    let kept: Vec<BlockId> = old.blocks(old.body()).filter(|block| !gone.contains(block)).collect();
    let borders = borders(old, replaced, new)?;
    let exports = exports(old, replaced, new, &borders, &gone)?;

    renumber(old, &kept, new)?;
    for &(before, after) in &borders {
        if let Some(name) = name(dumped, after) {
            old.rename_block(before, name.into());
        }
    }
    for (value, name) in exports {
        old.rename_value(value, name);
    }

    let leads_on_alike = |&(before, after): &(BlockId, BlockId)| {
        let (olds, news) = (old.successors(before), dumped.successors(after));
        olds.iter().map(|to| &old[to.block].name).eq(news.iter().map(|to| &dumped[to.block].name))
    };
    (borders[1..].iter().all(leads_on_alike) && has_imports(old, &kept, new)).then_some(())
}

pub fn number(name: &str) -> Option<u32> {
    name.trim_start_matches('%').parse().ok()
}

/// What `blocks` define, in order.
pub fn results(f: &Function, blocks: &[BlockId]) -> Vec<ValueId> {
    let ops = blocks.iter().flat_map(|&block| f.ops(block));
    ops.flat_map(|op| f[op].results()).copied().collect()
}

/// The preheader and then each exit block, with what it is in the dump.
fn borders(old: &Function, replaced: &Loop, new: &LoopDump<'_>) -> Option<Vec<(BlockId, BlockId)>> {
    let dumped = &new.parsed.f;
    let in_order = |f: &Function, shown: &Loop| {
        let mut blocks = shown.exits.clone();
        blocks.sort_by_key(|&block| (number(&f[block].name), f[block].name.clone()));
        blocks.insert(0, shown.preheader);
        blocks
    };
    let olds = in_order(old, replaced);
    let news = in_order(dumped, &new.shown);

    let is_partner =
        |(&before, &after): (&BlockId, &BlockId)| match (name(old, before), name(dumped, after)) {
            (Some(a), Some(b)) => a == b || number(a).is_some() && number(b).is_some(),
            (a, b) => a == b,
        };
    let fits = olds.len() == news.len() && olds.iter().zip(&news).all(is_partner);
    fits.then(|| olds.into_iter().zip(news).collect())
}

/// The new name of each value of the old loop that is used outside it.
fn exports(
    old: &Function,
    replaced: &Loop,
    new: &LoopDump<'_>,
    borders: &[(BlockId, BlockId)],
    gone: &FxHashSet<BlockId>,
) -> Option<Vec<(ValueId, CompactString)>> {
    let dumped = &new.parsed.f;
    let everything = results(dumped, &new.shown.blocks().collect::<Vec<_>>());
    let names: FxHashSet<&str> = everything.iter().map(|&value| &*dumped[value].name).collect();

    // A number is known again only where its part of the loop defines the same things as before. Code is
    // hoisted to the end of the preheader, so that may have more.
    let mut partners = FxHashMap::default();
    let parts = borders.iter().map(|&(before, after)| (vec![before], vec![after]));
    for (index, (before, after)) in
        parts.chain([(replaced.body.clone(), new.shown.body.clone())]).enumerate()
    {
        let olds = numbered(old, &before);
        let news = numbered(dumped, &after);
        let may_pair = olds.len() == news.len() || index == 0 && olds.len() < news.len();
        if may_pair && olds.iter().zip(&news).all(|(a, b)| a.1 == b.1) {
            partners.extend(olds.iter().zip(&news).map(|(a, b)| (a.0, &dumped[b.0].name)));
        }
    }

    let mut exports = Vec::new();
    for value in results(old, &replaced.blocks().collect::<Vec<_>>()) {
        let name = &old[value].name;
        let partner = match number(name) {
            Some(_) => partners.get(&value).copied(),
            None => names.contains(name.as_str()).then_some(name),
        };
        let users = old[value].uses().iter().map(|used| &old[used.op]);
        let mut outside = users.filter(|user| !gone.contains(&user.block()));
        match partner {
            Some(name) => exports.push((value, name.clone())),
            None if outside.all(|user| user.is(Props::DEBUG)) => {
                exports.push((value, "poison".into()));
            }
            None => return None,
        }
    }
    Some(exports)
}

/// The numbered values of `blocks` in rising order, each with the shape of its op.
fn numbered(f: &Function, blocks: &[BlockId]) -> Vec<(ValueId, u64)> {
    let mut values = results(f, blocks);
    values.retain(|&value| number(&f[value].name).is_some());
    values.sort_by_key(|&value| number(&f[value].name));
    values
        .into_iter()
        .filter_map(|value| Some((value, shape(&f[f[value].defining_op()?]))))
        .collect()
}

/// Gives the `kept` blocks the numbers that the dump leaves free. They must fill each gap exactly.
fn renumber(old: &mut Function, kept: &[BlockId], new: &LoopDump<'_>) -> Option<()> {
    let dumped = &new.parsed.f;
    let entry = old[old.body()].entry()?;
    let shown: Vec<_> = new.shown.blocks().collect();
    let labels = shown.iter().map(|&block| name(dumped, block).unwrap_or(&old[entry].name));
    let values = results(dumped, &shown).into_iter().map(|value| dumped[value].name.as_str());
    let mut taken: FxHashSet<u32> = labels.chain(values).filter_map(number).collect();
    taken.extend(old[entry].args().iter().filter_map(|&argument| number(&old[argument].name)));

    let mut next = 0;
    for &block in kept {
        while taken.remove(&next) {
            next += 1;
        }
        let mut take = || {
            next += 1;
            (!taken.contains(&(next - 1))).then_some(next - 1)
        };
        if number(&old[block].name).is_some() {
            old.rename_block(block, take()?.to_compact_string());
        }
        for value in results(old, &[block]) {
            if number(&old[value].name).is_some() {
                old.rename_value(value, format_compact!("%{}", take()?));
            }
        }
    }

    while taken.remove(&next) {
        next += 1;
    }
    taken.is_empty().then_some(())
}

/// Whether all that the dump names and does not define is in the `kept` blocks of `old`.
fn has_imports(old: &Function, kept: &[BlockId], new: &LoopDump<'_>) -> bool {
    let dumped = &new.parsed.f;
    let entry = old[old.body()].entry();
    let arguments = entry.iter().flat_map(|&entry| old[entry].args()).copied();
    let values: FxHashSet<&str> =
        arguments.chain(results(old, kept)).map(|value| &*old[value].name).collect();
    let blocks: FxHashSet<&str> =
        kept.iter().chain(&entry).map(|&block| &*old[block].name).collect();

    let operands = dumped.walk(dumped.body()).flat_map(|op| dumped[op].operands());
    let mut undefined =
        operands.map(|&value| &dumped[value]).filter(|value| value.def() == Def::Undefined);
    let mut missing =
        dumped.blocks(dumped.body()).map(|block| &dumped[block]).filter(|block| block.is_missing);
    undefined.all(|value| values.contains(&*value.name))
        && missing.all(|block| blocks.contains(&*block.name))
}
