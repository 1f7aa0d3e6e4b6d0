//! The removals inside a function, on the shared IR. What a dialect spells its own way is in its `Edit`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Picker;
use crate::dialect::Module;
use crate::ir::{BlockId, Function, OpId, Position, Props, RegionId, Rewriter, ValueId};

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    /// Control stops at the end of a block.
    DeadEnds,
    /// A branch always goes one way.
    Edges,
    /// An op goes, and a value that means nothing stands in for its result.
    Ops,
    /// An op goes with all that depends on it.
    OpsWithUsers,
    /// The ops of a region take the place of the op that holds it.
    Regions,
    /// A block joins its only predecessor.
    Merges,
    /// Branches skip a block that only jumps.
    Bypasses,
}

impl Edit {
    /// Returns false if the real tool would refuse the outcome.
    pub fn apply(self, module: &Module<'_>, rw: &mut Rewriter, picker: &mut Picker) -> bool {
        let ops: Vec<_> = rw.walk(rw.body()).collect();
        let mut editor = Editor {
            module,
            pinned: module.pinned_blocks(rw),
            ways_in: ways_in(rw, &ops),
            has_cut_edges: false,
            rw,
        };
        let choices: Vec<_> = ops
            .iter()
            .flat_map(|&op| (0..self.choices(module, editor.rw, op)).map(move |way| (op, way)))
            .collect();
        let chosen: Vec<_> = choices.into_iter().filter(|_| picker.takes()).collect();
        // Users go before the ops that they use.
        for &(op, way) in chosen.iter().rev() {
            if editor.rw.contains(op) && way < self.choices(module, editor.rw, op) {
                match self {
                    Edit::DeadEnds => editor.redirect(op, None),
                    Edit::Edges => editor.redirect(op, Some(way)),
                    Edit::Ops => editor.replace(op),
                    Edit::OpsWithUsers => editor.erase_with_users(op),
                    Edit::Regions => editor.unwrap(op, way),
                    Edit::Merges => editor.merge(op),
                    Edit::Bypasses => editor.bypass(op),
                }
            }
        }
        if editor.has_cut_edges {
            editor.sweep();
        }
        // A faulty PHI, or a branch in the middle of a block, may name a block that is gone.
        let is_whole = |op: OpId| {
            let mut named = rw[op].successors().iter().map(|to| &to.block).chain(rw[op].mentions());
            named.all(|&block| rw.contains_block(block))
        };
        rw.walk(rw.body()).all(is_whole) && module.finish(rw)
    }

    /// In how many ways it can be made at `op`.
    fn choices(self, module: &Module<'_>, f: &Function, id: OpId) -> usize {
        let (op, ways) = (&f[id], f[id].successors().len());
        let ends_block = f.terminator(op.block()) == Some(id);
        match self {
            Edit::DeadEnds => usize::from(ends_block && (ways > 0 || f.parent(id).is_none())),
            Edit::Edges
                if ends_block
                    && (ways > 1
                        || ways == 1 && op.operands().len() > op.successors()[0].args.len()) =>
            {
                ways
            }
            Edit::Edges => 0,
            Edit::Ops | Edit::OpsWithUsers => {
                usize::from(!op.is(Props::TERMINATOR | Props::HEAD) && !module.ends_scope(op))
            }
            Edit::Regions => op.regions().len(),
            Edit::Merges | Edit::Bypasses => usize::from(
                ends_block && ways == 1 && op.operands().len() == op.successors()[0].args.len(),
            ),
        }
    }
}

/// For each block, the terminators that lead to it, once for each edge.
fn ways_in(f: &Function, ops: &[OpId]) -> FxHashMap<BlockId, Vec<OpId>> {
    let mut ways: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &op in ops {
        f[op].successors().iter().for_each(|to| ways.entry(to.block).or_default().push(op));
    }
    ways
}

struct Editor<'a, 'm> {
    module: &'a Module<'m>,
    rw: &'a mut Rewriter,
    /// Blocks that something other than a branch names.
    pinned: FxHashSet<BlockId>,
    ways_in: FxHashMap<BlockId, Vec<OpId>>,
    has_cut_edges: bool,
}

impl Editor<'_, '_> {
    /// Leaves the terminator `op` only its successor `way`, or none.
    fn redirect(&mut self, op: OpId, way: Option<usize>) {
        let (block, edges) = (self.rw[op].block(), self.rw[op].successors().to_vec());
        if let Some(way) = way {
            let Some(to) = edges.get(way) else { return };
            let is_pad = self.rw.ops(to.block).any(|op| self.module.needs_unwinding(&self.rw[op]));
            if is_pad || to.args.len() != self.rw[to.block].args().len() {
                return;
            }
        }
        if self.rw[op].is(Props::HEAD) {
            return;
        }
        for result in self.rw[op].results().to_vec() {
            self.abandon(result);
        }
        if self.module.end_block(self.rw, op, way) {
            self.has_cut_edges = true;
            let lost = edges.iter().enumerate().filter(|&(index, _)| Some(index) != way);
            lost.for_each(|(_, to)| self.drop_incoming(block, to.block));
        }
    }

    /// Takes one entry for `from` out of each PHI of `to`.
    fn drop_incoming(&mut self, from: BlockId, to: BlockId) {
        for phi in self.rw.phis(to).collect::<Vec<_>>() {
            if let Some(index) = self.rw[phi].mentions().iter().rposition(|&block| block == from) {
                self.module.remove_incoming(self.rw, phi, &|entry| entry == index);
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

    fn replace(&mut self, op: OpId) {
        if self.module.hidden_users(self.rw, op).is_empty() {
            let results = self.rw[op].results().to_vec();
            if results.into_iter().all(|result| self.abandon(result)) {
                self.rw.erase(op);
            } else {
                self.module.hollow_out(self.rw, op);
            }
        }
    }

    fn erase_with_users(&mut self, op: OpId) {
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

    fn unwrap(&mut self, op: OpId, index: usize) {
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

    fn merge(&mut self, jump: OpId) {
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
        for to in self.rw.successors(second).to_vec() {
            self.rename_incoming(to.block, second, first);
        }
        for op in self.rw.ops(second).collect::<Vec<_>>() {
            self.rw.move_op(op, Position::Before(jump));
        }
        self.module.close_end(self.rw, jump);
        self.rw.erase_block(second);
    }

    fn bypass(&mut self, jump: OpId) {
        let (block, target) = (self.rw[jump].block(), self.rw[jump].successors()[0].block);
        let branches = self.ways_in.get(&block).cloned().unwrap_or_default();
        let is_bare = self.rw[block].first_op() == Some(jump) && self.rw[block].args().is_empty();
        let takes_values =
            !self.rw[target].args().is_empty() || self.rw.phis(target).next().is_some();
        let may_redirect =
            |&branch: &OpId| self.rw.contains(branch) && self.module.may_redirect(&self.rw[branch]);
        if !is_bare
            || takes_values
            || block == target
            || !self.can_go(block)
            || !branches.iter().all(may_redirect)
        {
            return;
        }
        for &branch in &branches {
            if let Some(index) =
                self.rw[branch].successors().iter().position(|to| to.block == block)
            {
                self.rw.set_successor(branch, index, target);
            }
        }
        let ways = self.ways_in.entry(target).or_default();
        ways.retain(|&way| way != jump);
        ways.extend(branches);
        self.rw.erase_block(block);
    }

    fn can_go(&self, block: BlockId) -> bool {
        self.rw[block].previous().is_some()
            && !self.rw[block].is_missing
            && !self.pinned.contains(&block)
    }

    fn rename_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.rw.phis(block).collect::<Vec<_>>() {
            while let Some(index) = self.rw[phi].mentions().iter().position(|&from| from == old) {
                self.rw.set_mention(phi, index, new);
            }
        }
    }

    /// Erases the blocks that control no longer reaches.
    fn sweep(&mut self) {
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
        for &block in &dead {
            for to in self.rw.successors(block).to_vec() {
                self.drop_incoming(block, to.block);
            }
        }
        for block in dead {
            if self.rw.contains_block(block) {
                self.rw.erase_block(block);
            }
        }
    }
}
