//! Whether a load still reads the same when it has moved to a block that several paths reach.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Shape, Target};
use crate::analysis::Node;
use crate::ir::{Function, OpId, Props};

/// Past these, LLVM stops looking and assumes the worst.
const MAX_BLOCKS: usize = 20;
const MAX_OPS: usize = 2000;

/// The stores between each pair of blocks; none where memory may change in any way. Stores never move.
#[derive(Default)]
pub struct Stores(FxHashMap<(Node, Node), Option<Vec<OpId>>>);

impl Stores {
    pub fn may_change(
        &mut self,
        f: &Function,
        shape: &Shape,
        target: &impl Target,
        load: OpId,
        to: Node,
    ) -> bool {
        let from = shape.cfg.node(f[load].block());
        let stores = self.0.entry((from, to)).or_insert_with(|| between(f, shape, from, to));
        stores.as_ref().is_none_or(|stores| stores.iter().any(|&store| target.may_alias(f, load, store)))
    }
}

fn between(f: &Function, shape: &Shape, from: Node, to: Node) -> Option<Vec<OpId>> {
    if !shape.dominators.dominates(from, to) || !shape.post_dominators.dominates(to, from) {
        return None;
    }
    // Past `to`, only a loop can lead to blocks that `to` post-dominates.
    let outermost = shape.cycles.around(to).last();
    let is_relevant = |node| {
        shape.post_dominators.dominates(to, node)
            || outermost.is_some_and(|cycle| shape.cycles.contains(cycle, node))
    };
    let (mut stores, mut blocks) = (Vec::new(), 0);
    let (mut seen, mut stack) = (FxHashSet::from_iter([from]), vec![from]);
    while let Some(node) = stack.pop() {
        stack.extend(
            shape.cfg.successors(node).iter().filter(|&&next| is_relevant(next) && seen.insert(next)),
        );
        if node == from || node == to || !shape.post_dominators.dominates(to, node) {
            continue;
        }
        blocks += 1;
        for (count, op) in f.ops(shape.cfg.block(node)).filter(|&op| !f[op].is(Props::DEBUG)).enumerate() {
            if blocks > MAX_BLOCKS || count >= MAX_OPS || f[op].is(Props::BARRIER - Props::WRITES) {
                return None;
            }
            stores.extend(f[op].is(Props::WRITES).then_some(op));
        }
    }
    Some(stores)
}
