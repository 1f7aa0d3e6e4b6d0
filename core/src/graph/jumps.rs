//! Chains of blocks that do nothing but jump, each of which can be drawn as one edge.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Digraph, Node};
use crate::dialect::{Flow, FlowNode};
use crate::ir::{BlockId, EdgeKind, Function, Props};

/// The blocks on the way from one block to another, by those two.
pub type Chains = FxHashMap<(Node, Node), Vec<Node>>;

/// A block that `matters` is in no chain.
pub fn chains(
    f: &Function,
    flow: &Flow,
    graph: &Digraph,
    matters: impl Fn(Node) -> bool,
) -> Chains {
    // A PHI tells its values apart by such blocks, and a `break` says why it jumps.
    let ops = flow.nodes.iter().flat_map(|node| &node.ops);
    let mentioned: FxHashSet<BlockId> = ops.flat_map(|&op| f[op].mentions()).copied().collect();
    let labelled = flow.edges.iter().filter(|edge| edge.kind != EdgeKind::Plain);
    let labelled: FxHashSet<Node> = labelled.map(|edge| edge.from).collect();

    let folds = |node: Node| {
        let is_link = graph.predecessors(node).len() == 1 && graph.successors(node).len() == 1;
        let is_named = labelled.contains(&node) || mentioned.contains(&flow.nodes[node].block);
        node > 0 && is_link && !is_named && only_jumps(f, &flow.nodes[node]) && !matters(node)
    };
    let folds: Vec<bool> = (0..graph.len()).map(folds).collect();

    // Two ways between the same blocks would look like one, so neither is folded.
    let mut ways: FxHashMap<(Node, Node), Option<Vec<Node>>> = FxHashMap::default();
    for (from, mut to) in graph.edges().filter(|&(from, _)| !folds[from]) {
        let mut chain = Vec::new();
        while folds[to] {
            chain.push(to);
            to = graph.successors(to)[0];
        }
        ways.entry((from, to)).and_modify(|way| *way = None).or_insert(Some(chain));
    }
    let ways = ways.into_iter().filter_map(|(ends, chain)| Some((ends, chain?)));
    ways.filter(|(_, chain)| !chain.is_empty()).collect()
}

fn only_jumps(f: &Function, node: &FlowNode) -> bool {
    let has_arguments = node.starts_block(f) && !f[node.block].args().is_empty();
    !has_arguments && node.ops.iter().all(|&op| is_jump(&f[op]))
}

/// It takes no value, and has no choice.
pub fn is_jump(op: &crate::ir::Op) -> bool {
    op.is(Props::TERMINATOR)
        && !op.is(Props::CALL | Props::UNKNOWN)
        && op.operands().is_empty()
        && op.successors().len() <= 1
}
