//! Makes a batch of removals in one function, in time linear in its size. What a dialect spells its own way
//! is in its [`Edit`](crate::dialect::Edit).

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Module;
use crate::ir::{BlockId, OpId, Position, Props, RegionId, Rewriter, ValueId};

pub struct Editor<'a, 'm> {
    module: &'a Module<'m>,
    pub rw: &'a mut Rewriter,
    /// Blocks that something other than a branch names.
    pinned: FxHashSet<BlockId>,
    /// Blocks that only an exception may lead to.
    pads: FxHashSet<BlockId>,
    /// For each block, the terminators that lead to it, each with the number of its edge.
    ways_in: FxHashMap<BlockId, Vec<(OpId, usize)>>,
    /// PHIs are mended once, at the end: for the edges that are gone, by target and then by source,
    lost_edges: FxHashMap<BlockId, FxHashMap<BlockId, usize>>,
    /// and for the blocks that have joined another.
    merged_into: FxHashMap<BlockId, BlockId>,
}

impl<'a, 'm> Editor<'a, 'm> {
    pub fn new(module: &'a Module<'m>, rw: &'a mut Rewriter) -> Self {
        let mut pads = FxHashSet::default();
        let mut ways_in: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for op in rw.walk(rw.body()) {
            if module.needs_unwinding(&rw[op]) {
                pads.insert(rw[op].block());
            }
            for (index, to) in rw[op].successors().iter().enumerate() {
                ways_in.entry(to.block).or_default().push((op, index));
            }
        }

        let (lost_edges, merged_into) = Default::default();
        Editor {
            module,
            pinned: module.pinned_blocks(rw),
            rw,
            pads,
            ways_in,
            lost_edges,
            merged_into,
        }
    }

    /// False if the real tool would refuse the outcome.
    pub fn finish(mut self) -> bool {
        let dead = if self.lost_edges.is_empty() { Vec::new() } else { self.unreached() };
        for &block in &dead {
            for to in self.rw.successors(block).to_vec() {
                self.lose_edge(block, to.block);
            }
        }
        self.mend_phis();
        for block in dead {
            if self.rw.contains_block(block) {
                self.rw.erase_block(block);
            }
        }

        // A faulty PHI, or a branch in the middle of a block, may name a block that is gone.
        let rw = self.rw;
        let is_whole = |op: OpId| {
            let mut named = rw[op].successors().iter().map(|to| &to.block).chain(rw[op].mentions());
            named.all(|&block| rw.contains_block(block))
        };
        rw.walk(rw.body()).all(is_whole) && self.module.finish(rw)
    }

    /// Leaves the terminator `op` only its successor `kept`, or none.
    pub fn redirect(&mut self, op: OpId, kept: Option<usize>) {
        let can_jump_to = |index: usize| {
            self.rw[op].successors().get(index).is_some_and(|to| {
                !self.pads.contains(&to.block) && to.args.len() == self.rw[to.block].args().len()
            })
        };
        if self.rw[op].is(Props::HEAD) || !kept.is_none_or(can_jump_to) {
            return;
        }

        let (block, edges) = (self.rw[op].block(), self.rw[op].successors().to_vec());
        for result in self.rw[op].results().to_vec() {
            self.abandon(result);
        }
        if self.module.end_block(self.rw, op, kept) {
            let lost = edges.iter().enumerate().filter(|&(index, _)| Some(index) != kept);
            lost.for_each(|(_, to)| self.lose_edge(block, to.block));
        }
    }

    fn lose_edge(&mut self, from: BlockId, to: BlockId) {
        *self.lost_edges.entry(to).or_default().entry(from).or_default() += 1;
    }

    fn mend_phis(&mut self) {
        let phis: Vec<_> =
            self.rw.walk(self.rw.body()).filter(|&op| self.rw[op].is(Props::PHI)).collect();
        for phi in phis {
            // One entry goes for each edge that is lost.
            if let Some(lost) = self.lost_edges.get(&self.rw[phi].block()) {
                let mut lost = lost.clone();
                let mut goes = |from: &BlockId| {
                    let left = lost.get_mut(from).filter(|left| **left > 0);
                    left.map(|left| *left -= 1).is_some()
                };
                let gone: Vec<bool> = self.rw[phi].mentions().iter().map(&mut goes).collect();
                self.module.remove_incoming(self.rw, phi, &|entry| gone.get(entry) == Some(&true));
            }

            for (index, from) in self.rw[phi].mentions().to_vec().into_iter().enumerate() {
                let homes = std::iter::successors(Some(&from), |block| self.merged_into.get(block));
                if let Some(&home) = homes.skip(1).last() {
                    self.rw.set_mention(phi, index, home);
                }
            }
        }
    }

    /// Leaves `value` without uses, if the dialect has something to put in their place.
    fn abandon(&mut self, value: ValueId) -> bool {
        if !self.rw[value].uses().is_empty()
            && let Some(other) = self.module.stand_in(self.rw, value)
        {
            self.rw.replace_uses(value, other);
        }
        self.rw[value].uses().is_empty()
    }

    pub fn replace(&mut self, op: OpId) {
        if self.module.hidden_users(self.rw, op).is_empty() {
            let results = self.rw[op].results().to_vec();
            if results.into_iter().all(|result| self.abandon(result)) {
                self.rw.erase(op);
            } else {
                self.module.hollow_out(self.rw, op);
            }
        }
    }

    pub fn erase_with_users(&mut self, op: OpId) {
        let (mut doomed, mut seen, mut next) = (vec![op], FxHashSet::from_iter([op]), 0);
        while let Some(&op) = doomed.get(next) {
            if self.rw[op].is(Props::TERMINATOR | Props::HEAD) && !self.rw[op].is(Props::CALL) {
                return;
            }
            let uses = self.rw[op].results().iter().flat_map(|&result| self.rw[result].uses());
            let users = uses.map(|used| used.op).chain(self.module.hidden_users(self.rw, op));
            doomed.extend(users.filter(|&user| seen.insert(user)));
            next += 1;
        }

        for op in doomed {
            match self.rw.contains(op) {
                // A call that can unwind leaves a jump to where it returns.
                true if self.rw[op].is(Props::TERMINATOR) => self.redirect(op, Some(0)),
                true => self.rw.erase(op),
                false => {}
            }
        }
    }

    pub fn unwrap(&mut self, op: OpId, index: usize) {
        let region = self.rw[op].regions()[index];
        let Some(block) = self.rw[region].entry().filter(|&entry| self.rw[entry].next().is_none())
        else {
            return;
        };
        if self.rw[block].args().is_empty()
            && self.rw[op].results().is_empty()
            && self.module.can_leave(self.rw, op, block)
        {
            for inner in self
                .rw
                .ops(block)
                .filter(|&inner| !self.rw[inner].is(Props::TERMINATOR))
                .collect::<Vec<_>>()
            {
                self.rw.move_op(inner, Position::Before(op));
            }
            self.rw.erase(op);
        }
    }

    pub fn merge(&mut self, jump: OpId) {
        let (first, edge) = (self.rw[jump].block(), self.rw[jump].successors()[0].clone());
        let second = edge.block;
        if self.ways_in.get(&second).map(Vec::len) != Some(1)
            || !self.can_go(second)
            || first == second
            || edge.args.len() != self.rw[second].args().len()
            || self.rw.ops(second).any(|op| self.rw[op].is(Props::HEAD))
            || !self.module.open_end(self.rw, first, second)
        {
            return;
        }

        for (index, argument) in edge.args.zip(self.rw[second].args().to_vec()) {
            self.rw.replace_uses(argument, self.rw[jump].operands()[index]);
        }
        for phi in self.rw.phis(second).collect::<Vec<_>>() {
            if let (&[result], &[value]) = (self.rw[phi].results(), self.rw[phi].operands()) {
                self.rw.replace_uses(result, value);
                self.rw.erase(phi);
            }
        }
        self.merged_into.insert(second, first);
        for op in self.rw.ops(second).collect::<Vec<_>>() {
            self.rw.move_op(op, Position::Before(jump));
        }
        self.module.close_end(self.rw, jump);
        self.rw.erase_block(second);
    }

    pub fn bypass(&mut self, jump: OpId) {
        let (block, target) = (self.rw[jump].block(), self.rw[jump].successors()[0].block);
        let is_bare = self.rw[block].first_op() == Some(jump) && self.rw[block].args().is_empty();
        let takes_values =
            !self.rw[target].args().is_empty() || self.rw.phis(target).next().is_some();
        if !is_bare || takes_values || block == target || !self.can_go(block) {
            return;
        }

        // Some of them were the jumps of blocks that have been bypassed since.
        let mut branches = self.ways_in.get(&block).cloned().unwrap_or_default();
        branches.retain(|&(branch, _)| self.rw.contains(branch));
        if branches.iter().all(|&(branch, _)| self.module.may_redirect(&self.rw[branch])) {
            branches.iter().for_each(|&(branch, edge)| self.rw.set_successor(branch, edge, target));
            self.ways_in.entry(target).or_default().extend(branches);
            self.rw.erase_block(block);
        }
    }

    fn can_go(&self, block: BlockId) -> bool {
        self.rw[block].previous().is_some()
            && !self.rw[block].is_missing
            && !self.pinned.contains(&block)
    }

    /// The blocks that control no longer reaches.
    fn unreached(&self) -> Vec<BlockId> {
        let inner =
            self.rw.walk(self.rw.body()).flat_map(|op| self.rw[op].regions().iter().copied());
        let regions: Vec<RegionId> = [self.rw.body()].into_iter().chain(inner).collect();
        let mut dead = Vec::new();
        for region in regions {
            let mut open: Vec<_> =
                self.rw.blocks(region).filter(|&block| !self.can_go(block)).collect();
            let mut live: FxHashSet<_> = open.iter().copied().collect();
            while let Some(block) = open.pop() {
                open.extend(
                    self.rw
                        .successors(block)
                        .iter()
                        .map(|to| to.block)
                        .filter(|&to| live.insert(to)),
                );
            }
            dead.extend(self.rw.blocks(region).filter(|block| !live.contains(block)));
        }
        dead
    }
}
