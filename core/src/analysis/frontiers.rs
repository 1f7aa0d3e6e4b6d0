//! Dominance frontiers, by the walk of Cooper, Harvey and Kennedy: where the reach of each node ends.

use smallvec::SmallVec;

use super::{Digraph, Dominators, Node};

/// For each node, in ascending order.
pub type Frontiers = Vec<SmallVec<[Node; 2]>>;

pub fn frontiers(graph: &Digraph, dominators: &Dominators) -> Frontiers {
    watch_frontiers(graph, dominators, |_, _, _| {})
}

/// `watch` hears of each edge that adds its target to some frontiers, and of whose they are.
pub fn watch_frontiers(
    graph: &Digraph,
    dominators: &Dominators,
    mut watch: impl FnMut(Node, Node, &[Node]),
) -> Frontiers {
    let mut frontiers: Frontiers = vec![SmallVec::new(); graph.len()];
    let mut passed = Vec::new();
    for to in 0..graph.len() {
        for &from in graph.predecessors(to).iter().filter(|&&from| dominators.is_reachable(from)) {
            // Up the tree, as far as a node that dominates `to` or that an earlier edge has passed.
            let mut runner = Some(from);
            while let Some(node) = runner.filter(|_| runner != dominators.parent(to))
                && frontiers[node].last() != Some(&to)
            {
                frontiers[node].push(to);
                passed.push(node);
                runner = dominators.parent(node);
            }
            if !passed.is_empty() {
                watch(from, to, &passed);
                passed.clear();
            }
        }
    }
    frontiers
}
