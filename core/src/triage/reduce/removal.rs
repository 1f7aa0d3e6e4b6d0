//! The kinds of removal inside a function, and where each can be made.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Picker;
use super::editor::Editor;
use crate::dialect::Module;
use crate::ir::{BlockId, Function, OpId, Props, Rewriter};

#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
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

impl Removal {
    /// `fault` is the offset of the finding. Returns false if the real tool would refuse the outcome.
    pub fn apply(
        self,
        module: &Module<'_>,
        rw: &mut Rewriter,
        fault: u32,
        picker: &mut Picker,
    ) -> bool {
        let mut chosen = self.offers(module, rw, fault);
        chosen.retain(|_| picker.takes());
        if chosen.is_empty() {
            return false;
        }
        // Users go before the ops that they use. Blocks merge forwards, so that each op moves once.
        if self != Removal::Merges {
            chosen.reverse();
        }

        let mut editor = Editor::new(module, rw);
        for (op, way) in chosen {
            if !editor.rw.contains(op) || way >= self.ways(module, editor.rw, op) {
                continue;
            }
            match self {
                Removal::DeadEnds => editor.redirect(op, None),
                Removal::Edges => editor.redirect(op, Some(way)),
                Removal::Ops => editor.replace(op),
                Removal::OpsWithUsers => editor.erase_with_users(op),
                Removal::Regions => editor.unwrap(op, way),
                Removal::Merges => editor.merge(op),
                Removal::Bypasses => editor.bypass(op),
            }
        }
        editor.finish()
    }

    /// Each op with each way in which the removal can be made there. The last is tried first.
    fn offers(self, module: &Module<'_>, f: &Function, fault: u32) -> Vec<(OpId, usize)> {
        let ops = f.walk(f.body());
        if self != Removal::Edges {
            return ops
                .flat_map(|op| (0..self.ways(module, f, op)).map(move |way| (op, way)))
                .collect();
        }

        // The best way of every branch is offered in one stretch, so that one try can leave a single path.
        let distances = distances(f, fault);
        let mut ranked = Vec::new();
        for op in ops {
            let mut ways = Vec::from_iter(0..self.ways(module, f, op));
            ways.sort_by_key(|&way| {
                distances.get(&f[op].successors()[way].block).unwrap_or(&usize::MAX)
            });
            ranked.extend(ways.into_iter().enumerate().map(|(rank, way)| (rank, op, way)));
        }
        ranked.sort_by_key(|&(rank, ..)| std::cmp::Reverse(rank));
        ranked.into_iter().map(|(_, op, way)| (op, way)).collect()
    }

    /// In how many ways it can be made at `id`.
    fn ways(self, module: &Module<'_>, f: &Function, id: OpId) -> usize {
        let op = &f[id];
        let ends_block = f.terminator(op.block()) == Some(id);
        let is_jump = matches!(op.successors(), [to] if op.operands().len() == to.args.len());
        let can_go = !op.is(Props::TERMINATOR | Props::HEAD) && !module.ends_scope(op);
        let has_users = || {
            op.results().iter().any(|&result| !f[result].uses().is_empty())
                || !module.hidden_users(f, id).is_empty()
        };
        match self {
            Removal::DeadEnds => {
                usize::from(ends_block && (!op.successors().is_empty() || f.parent(id).is_none()))
            }
            Removal::Edges if ends_block && !is_jump => op.successors().len(),
            Removal::Edges => 0,
            Removal::Ops => usize::from(can_go),
            Removal::OpsWithUsers => usize::from(can_go && has_users()),
            Removal::Regions => op.regions().len(),
            Removal::Merges | Removal::Bypasses => usize::from(ends_block && is_jump),
        }
    }
}

/// How far each block is from the one with the `fault`. Those that do not lead there count as further than
/// any that does, by their distance from an end of the function.
fn distances(f: &Function, fault: u32) -> FxHashMap<BlockId, usize> {
    let mut predecessors: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    let (mut faulty, mut ends) = (None, VecDeque::new());
    for op in f.walk(f.body()).map(|op| &f[op]) {
        op.successors()
            .iter()
            .for_each(|to| predecessors.entry(to.block).or_default().push(op.block()));
        if op.span.range().contains(&(fault as usize)) {
            faulty = Some(op.block());
        }
        if op.next().is_none() && op.successors().is_empty() {
            ends.push_back(op.block());
        }
    }

    // The order in which a search backwards meets the blocks serves as their distance.
    let mut distances = FxHashMap::default();
    for mut queue in [VecDeque::from_iter(faulty), ends] {
        while let Some(block) = queue.pop_front() {
            if !distances.contains_key(&block) {
                distances.insert(block, distances.len());
                queue.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
    }
    distances
}
