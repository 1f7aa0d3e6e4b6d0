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
        stores
            .as_ref()
            .is_none_or(|stores| stores.iter().any(|&store| target.may_alias(f, load, store)))
    }
}

fn between(f: &Function, shape: &Shape, from: Node, to: Node) -> Option<Vec<OpId>> {
    if !shape.dominators.dominates(from, to) || !shape.post_dominators.dominates(to, from) {
        return None;
    }
    // Like LLVM, this also counts what a loop runs after `to` and before it again.
    let outermost = shape.cycles.around(to).last();
    let is_in_loop = |node| outermost.is_some_and(|cycle| shape.cycles.contains(cycle, node));
    let (mut stores, mut seen, mut stack) =
        (Vec::new(), FxHashSet::from_iter([from, to]), vec![from, to]);
    while let Some(node) = stack.pop() {
        let ahead = shape.cfg.successors(node).iter().filter(|_| node != to);
        let behind = shape.cfg.predecessors(node).iter().filter(|&&before| is_in_loop(before));
        stack.extend(
            ahead
                .chain(behind)
                .filter(|&&next| shape.post_dominators.dominates(to, next) && seen.insert(next)),
        );
        if seen.len() > MAX_BLOCKS + 2 {
            return None;
        }
        let ops = f.ops(shape.cfg.block(node)).take_while(|_| node != from && node != to);
        for (count, op) in ops.filter(|&op| !f[op].is(Props::DEBUG)).enumerate() {
            if count >= MAX_OPS || f[op].is(Props::BARRIER - Props::WRITES) {
                return None;
            }
            stores.extend(f[op].is(Props::WRITES).then_some(op));
        }
    }
    Some(stores)
}
