//! Where the life of an object begins that no constructor builds: an aggregate, a lambda, or a class that
//! comes in registers. It is whole once the last of its pieces is there.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::slots::{Access, Deed};
use crate::ir::{BlockId, EdgeKind, Function, OpId};

/// The blocks that lead to each with no exception.
pub struct Predecessors(FxHashMap<BlockId, SmallVec<[BlockId; 2]>>);

impl Predecessors {
    pub fn of(f: &Function) -> Self {
        let mut all = FxHashMap::<_, SmallVec<_>>::default();
        for block in f.blocks(f.body()) {
            for to in f.successors(block).iter().filter(|to| to.kind != EdgeKind::Unwind) {
                all.entry(to.block).or_default().push(block);
            }
        }
        Predecessors(all)
    }
}

/// Leaves out what only assigns to, or uses, a member that has its value.
pub fn initializing<'s, 'a>(pieces: &[&'s Access<'a>]) -> Vec<&'s Access<'a>> {
    let mut ends = BTreeMap::<u64, u64>::new();
    let is_first = |piece: &&Access<'_>| {
        let Some(offset) = piece.place.offset else { return true };
        let has_value = ends.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end);
        if !has_value && !matches!(piece.deed, Deed::WriteInPart | Deed::Lend) {
            ends.insert(offset, offset.saturating_add(piece.size));
        }
        !has_value || piece.builds()
    };
    pieces.iter().copied().filter(is_first).collect()
}

/// The `pieces` after which no other can come before one of the `bounds` of a life.
pub fn last_pieces(
    f: &Function,
    predecessors: &Predecessors,
    pieces: &[&Access<'_>],
    bounds: &FxHashSet<OpId>,
) -> Vec<OpId> {
    let mut unfinished = FxHashSet::default();
    let mut pending: Vec<OpId> = pieces.iter().map(|piece| piece.op).collect();
    while let Some(op) = pending.pop() {
        if bounds.contains(&op) {
            continue;
        }
        let blocks = predecessors.0.get(&f[op].block()).filter(|_| f[op].previous().is_none());
        let ends = blocks.into_iter().flatten().filter_map(|&block| f[block].last_op());
        pending.extend(ends.chain(f[op].previous()).filter(|&earlier| unfinished.insert(earlier)));
    }

    let is_last =
        |piece: &&&Access<'_>| piece.place.offset.is_some() && !unfinished.contains(&piece.op);
    pieces.iter().filter(is_last).map(|piece| piece.op).collect()
}
