//! Pairs the blocks and ops of two listings of a function, whatever their numbers.
//!
//! Each op has a *shape*, the hash of its text without names, and a *meaning*, which adds the meanings of
//! its operands. Ops pair by their name or by a meaning that only one op on each side has. Blocks pair by
//! name, by the ops that they share, or by their place among the successors of paired blocks. The ops that are
//! left pair in order within paired blocks. The work is linear but for one sort.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use slotmap::{Key, SecondaryMap};

use crate::ir::{BlockId, Def, Function, Op, OpId, Props, ValueId};

#[derive(Default)]
pub struct Matching {
    pub ops: Pairs<OpId>,
    pub blocks: Pairs<BlockId>,
    /// These four hold ops of the new function.
    moved: FxHashSet<OpId>,
    changed: FxHashSet<OpId>,
    certain: FxHashSet<OpId>,
    uncopied: FxHashSet<OpId>,
}

#[derive(Default)]
pub struct Pairs<K: Key> {
    pub new: SecondaryMap<K, K>,
    pub old: SecondaryMap<K, K>,
}

/// Which groups of items with one key are paired.
#[derive(Clone, Copy)]
enum Groups {
    /// Those with one item on each side.
    Unique,
    /// Those with as many on each side.
    Balanced,
    All,
}

impl Matching {
    pub fn new(old: &Function, new: &Function) -> Matching {
        let (sides, mut matching) = ([Side::new(old), Side::new(new)], Matching::default());
        let all = [&sides[0].ops[..], &sides[1].ops[..]];
        let ops = &mut matching.ops;
        ops.by_key(all, Groups::Unique, |side, op| {
            Some((sides[side].name(op)?, &sides[side].f[op].name))
        });
        ops.by_key(all, Groups::Unique, |side, op| Some(sides[side].meaning[op]));
        let by_identity = matching.ops.old.keys().collect();

        matching.pair_blocks(&sides);
        for block in &sides[0].blocks {
            let Some(&partner) = matching.blocks.new.get(*block) else { continue };
            let within: [Vec<_>; 2] = [old.ops(*block).collect(), new.ops(partner).collect()];
            let (within, ops) = ([&within[0][..], &within[1][..]], &mut matching.ops);
            // Where some of several like ops have got other operands, their order tells more than those.
            for groups in [Groups::Balanced, Groups::All] {
                ops.by_key(within, groups, |side, op| Some(sides[side].meaning[op]));
                ops.by_key(within, groups, |side, op| Some(sides[side].shape[op]));
            }
            ops.by_key(within, Groups::Unique, |side, op| Some(&sides[side].f[op].name));
        }
        matching.ops.by_key(all, Groups::All, |side, op| Some(sides[side].meaning[op]));
        matching.ops.by_key(all, Groups::Unique, |side, op| Some(sides[side].shape[op]));

        matching.note_copies(&sides, by_identity);
        matching.note_moves(&sides);
        matching.note_changes(&sides);
        matching
    }

    /// What an op of the old function has become. None if it was removed.
    pub fn new_op(&self, old: OpId) -> Option<OpId> {
        self.ops.new.get(old).copied()
    }

    /// What an op of the new function was. None if it was added.
    pub fn old_op(&self, new: OpId) -> Option<OpId> {
        self.ops.old.get(new).copied()
    }

    pub fn new_block(&self, old: BlockId) -> Option<BlockId> {
        self.blocks.new.get(old).copied()
    }

    pub fn old_block(&self, new: BlockId) -> Option<BlockId> {
        self.blocks.old.get(new).copied()
    }

    /// It is in another block, or out of order in its own.
    pub fn is_moved(&self, new: OpId) -> bool {
        self.moved.contains(&new)
    }

    /// Its text, an operand or a successor is another.
    pub fn is_changed(&self, new: OpId) -> bool {
        self.changed.contains(&new)
    }

    /// It is the same op beyond doubt, and no copy of it has been made or removed.
    pub fn is_certain(&self, new: OpId) -> bool {
        self.certain.contains(&new)
    }

    /// No copy of it has been made or removed, though it may have twins.
    pub fn is_uncopied(&self, new: OpId) -> bool {
        self.uncopied.contains(&new)
    }

    /// `by_identity` has the ops that were paired by a name or a meaning that no other has.
    fn note_copies(&mut self, [old, new]: &[Side<'_>; 2], by_identity: FxHashSet<OpId>) {
        let mut balance: FxHashMap<u64, isize> = FxHashMap::default();
        old.meaning.values().for_each(|&meaning| *balance.entry(meaning).or_default() += 1);
        new.meaning.values().for_each(|&meaning| *balance.entry(meaning).or_default() -= 1);
        let is_same = |&(a, &b): &(OpId, &OpId)| {
            old.meaning[a] == new.meaning[b]
                && old.name(a) == new.name(b)
                && balance[&old.meaning[a]] == 0
        };
        self.uncopied = self.ops.new.iter().filter(is_same).map(|(_, &op)| op).collect();
        self.certain = &self.uncopied & &by_identity;
    }

    fn pair_blocks(&mut self, sides: &[Side<'_>; 2]) {
        let (old, new, all) =
            (sides[0].f, sides[1].f, [&sides[0].blocks[..], &sides[1].blocks[..]]);
        let name = |side: usize, block: BlockId| sides[side].f[block].name.as_str();
        self.blocks.by_key(all, Groups::Unique, |side, block| {
            Some(name(side, block)).filter(|name| !is_number(name))
        });
        if let (Some(&a), Some(&b), false) =
            (all[0].first(), all[1].first(), old.is_fragment || new.is_fragment)
        {
            self.blocks.add(a, b);
        }
        // A terminator says more about its block than an op that may have been moved there.
        let mut shared: FxHashMap<(BlockId, BlockId), usize> = FxHashMap::default();
        for (a, &b) in &self.ops.new {
            *shared.entry((old[a].block(), new[b].block())).or_default() +=
                1 + 2 * usize::from(old[a].is(Props::TERMINATOR));
        }
        let mut shared: Vec<_> = shared.into_iter().collect();
        shared.sort_unstable_by_key(|&(blocks, weight)| (std::cmp::Reverse(weight), blocks));
        let (strong, weak) = shared.split_at(shared.partition_point(|pair| pair.1 > 2));
        for pairs in [strong, weak] {
            for &((a, b), _) in pairs {
                self.blocks.add(a, b);
            }
            self.follow_edges(old, new);
        }
        self.blocks.by_key(all, Groups::Unique, |side, block| Some(name(side, block)));
    }

    fn follow_edges(&mut self, old: &Function, new: &Function) {
        let mut open: Vec<_> = self.blocks.new.iter().map(|(a, &b)| (a, b)).collect();
        while let Some((a, b)) = open.pop() {
            let (olds, news) = (old.successors(a), new.successors(b));
            let mut next: Vec<_> = olds.iter().zip(news).map(|(a, b)| (a.block, b.block)).collect();
            next.retain(|&(a, b)| {
                olds.len() == news.len() && is_number(&old[a].name) && is_number(&new[b].name)
            });
            // A block on a newly split edge is not the block that the edge led to.
            next.retain(|&(a, b)| old.successors(a).len() == new.successors(b).len());
            let holders = |f: &Function, block| {
                f.ops(block).filter(|&op| !f[op].regions().is_empty()).collect::<Vec<_>>()
            };
            for (a, b) in holders(old, a)
                .into_iter()
                .zip(holders(new, b))
                .filter(|&(a, b)| old[a].name == new[b].name)
            {
                let regions = old[a].regions().iter().zip(new[b].regions());
                next.extend(regions.filter_map(|(&a, &b)| old[a].entry().zip(new[b].entry())));
            }
            open.extend(next.into_iter().filter(|&(a, b)| self.blocks.add(a, b)));
        }
    }

    /// The longest run of a block's ops that has kept its order has stayed.
    fn note_moves(&mut self, [old, new]: &[Side<'_>; 2]) {
        let places: SecondaryMap<OpId, usize> = old.ops.iter().copied().zip(0..).collect();
        for &block in &new.blocks {
            let paired: Vec<_> =
                new.f.ops(block).filter_map(|op| Some((op, self.old_op(op)?))).collect();
            let (mut ends, mut links) = (Vec::<usize>::new(), vec![None; paired.len()]);
            for (index, &(_, was)) in paired.iter().enumerate() {
                if self.old_block(block) == Some(old.f[was].block()) {
                    let length = ends.partition_point(|&end| places[paired[end].1] < places[was]);
                    links[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
                    ends.splice(length..ends.len().min(length + 1), [index]);
                }
            }
            let stayed: FxHashSet<_> =
                std::iter::successors(ends.last().copied(), |&index| links[index]).collect();
            self.moved.extend(
                (0..paired.len())
                    .filter(|index| !stayed.contains(index))
                    .map(|index| paired[index].0),
            );
        }
    }

    fn note_changes(&mut self, [old, new]: &[Side<'_>; 2]) {
        let is_same_value = |(&a, &b): (&ValueId, &ValueId)| match (old.f[a].def(), new.f[b].def())
        {
            (Def::Result(a), Def::Result(b)) => self.new_op(a) == Some(b),
            _ => old.value_meaning(a) == new.value_meaning(b),
        };
        let is_same = |a: OpId, b: OpId| {
            let mut edges = old.f[a].successors().iter().zip(new.f[b].successors());
            old.shape[a] == new.shape[b]
                && old.f[a].operands().iter().zip(new.f[b].operands()).all(is_same_value)
                && edges.all(|(a, b)| self.new_block(a.block) == Some(b.block))
        };
        self.changed =
            self.ops.new.iter().filter(|&(a, &b)| !is_same(a, b)).map(|(_, &op)| op).collect();
    }
}

impl<K: Key> Pairs<K> {
    /// Returns false if either is taken.
    fn add(&mut self, old: K, new: K) -> bool {
        let is_free = !self.new.contains_key(old) && !self.old.contains_key(new);
        if is_free {
            self.new.insert(old, new);
            self.old.insert(new, old);
        }
        is_free
    }

    /// Pairs the free items that have equal keys, in order. `key` is told the side: 0 is old, 1 is new.
    fn by_key<H: Hash + Eq>(
        &mut self,
        items: [&[K]; 2],
        paired: Groups,
        key: impl Fn(usize, K) -> Option<H>,
    ) {
        let mut groups: FxHashMap<H, [smallvec::SmallVec<[K; 2]>; 2]> = FxHashMap::default();
        for (side, taken) in [&self.new, &self.old].into_iter().enumerate() {
            let free = items[side].iter().filter(|&&item| !taken.contains_key(item));
            for (key, item) in free.filter_map(|&item| Some((key(side, item)?, item))) {
                groups.entry(key).or_default()[side].push(item);
            }
        }

        let is_paired = |[olds, news]: &[smallvec::SmallVec<[K; 2]>; 2]| match paired {
            Groups::Unique => olds.len() == 1 && news.len() == 1,
            Groups::Balanced => olds.len() == news.len(),
            Groups::All => true,
        };
        for [olds, news] in groups.into_values().filter(is_paired) {
            for (old, new) in olds.into_iter().zip(news) {
                self.add(old, new);
            }
        }
    }
}

/// One of the two functions.
struct Side<'a> {
    f: &'a Function,
    ops: Vec<OpId>,
    blocks: Vec<BlockId>,
    shape: SecondaryMap<OpId, u64>,
    meaning: SecondaryMap<OpId, u64>,
}

impl<'a> Side<'a> {
    fn new(f: &'a Function) -> Self {
        let ops: Vec<_> = f.walk(f.body()).collect();
        let regions = std::iter::once(f.body())
            .chain(ops.iter().flat_map(|&op| f[op].regions().iter().copied()));
        let blocks = regions.flat_map(|region| f.blocks(region)).collect();
        let mut side = Side {
            f,
            shape: ops.iter().map(|&op| (op, shape(&f[op]))).collect(),
            meaning: SecondaryMap::new(),
            ops,
            blocks,
        };
        // Operands first, so that the order of the blocks does not matter. A PHI, which closes every cycle
        // of a sound function, means only its shape.
        let (mut open, mut begun) = (side.ops.clone(), FxHashSet::default());
        while let Some(&op) = open.last() {
            let operands = if f[op].is(Props::PHI) { &[] } else { f[op].operands() };
            if begun.insert(op) {
                let definitions = operands.iter().filter_map(|&value| f[value].defining_op());
                open.extend(definitions.filter(|definition| !begun.contains(definition)));
                continue;
            }
            open.pop();
            if !side.meaning.contains_key(op) {
                let meanings: smallvec::SmallVec<[u64; 4]> =
                    operands.iter().map(|&value| side.value_meaning(value)).collect();
                side.meaning.insert(op, FxBuildHasher.hash_one((side.shape[op], meanings)));
            }
        }
        side
    }

    /// The name of its result, unless that is a mere number.
    fn name(&self, op: OpId) -> Option<&'a str> {
        self.f[op]
            .results()
            .first()
            .map(|&result| self.f[result].name.as_str())
            .filter(|name| !is_number(name))
    }

    fn value_meaning(&self, id: ValueId) -> u64 {
        let (f, value) = (self.f, &self.f[id]);
        let index = |among: &[ValueId]| among.iter().position(|&other| other == id);
        match value.def() {
            Def::Result(op) if is_number(&value.name) => {
                FxBuildHasher.hash_one((self.meaning.get(op), index(f[op].results())))
            }
            // A function's arguments come first, so their numbers last, even in a dump without its header.
            Def::Argument(block)
                if is_number(&value.name) && Some(block) != f[f.body()].entry() =>
            {
                FxBuildHasher.hash_one((f[block].previous().is_none(), index(f[block].args())))
            }
            _ => FxBuildHasher.hash_one(&value.name),
        }
    }
}

/// `%7`, `7`, `bb7`, `^bb7`, `bb.7` or `%#7`.
fn is_number(name: &str) -> bool {
    name.trim_start_matches(['%', '^', '#'])
        .trim_start_matches("bb")
        .trim_start_matches('.')
        .bytes()
        .all(|b| b.is_ascii_digit())
}

/// The hash of an op's text, without the names of its values and blocks.
#[expect(clippy::disallowed_methods, reason = "listings are matched by how they look")]
pub fn shape(op: &Op) -> u64 {
    let mut hasher = FxHasher::default();
    hash_unnumbered(op.text(), &mut hasher);
    hasher.finish()
}

/// Leaves out the numbers of metadata, attribute groups and locations, which differ from dump to dump.
pub fn hash_unnumbered(code: &str, hasher: &mut FxHasher) {
    let mut parts = code.split(['!', '#']);
    hasher.write(parts.next().unwrap_or_default().as_bytes());
    for part in parts {
        hasher.write(
            part.trim_start_matches("loc")
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .as_bytes(),
        );
    }
}
