//! The two shortcuts against plain walks, on small random graphs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::balance::Balance;
use crate::analysis::{Digraph, Node};
use crate::semantics::sil_ownership::Dominance;

/// A graph, and some of the nodes that its entry leads to.
fn cases() -> impl Strategy<Value = (Digraph, Vec<Node>)> {
    let (edges, picks) = (
        prop::collection::vec((0..8usize, 0..8usize), 0..8),
        prop::collection::vec(0..56usize, 2..5),
    );
    (prop::collection::vec(0..3usize, 7), edges, picks).prop_map(|(steps, edges, picks)| {
        let tree =
            steps.iter().enumerate().map(|(node, &back)| (node.saturating_sub(back), node + 1));
        let graph = Digraph::new(8, tree.skip(usize::from(edges.len() == 7)).chain(edges));
        let reached = graph.reverse_postorder();
        let picks = picks.iter().map(|pick| reached[pick % reached.len()]).collect();
        (graph, picks)
    })
}

/// The first of `stops` on each path back from `node`.
fn sources(graph: &Digraph, node: Node, stops: &[Node]) -> BTreeSet<Node> {
    let (mut seen, mut open) = (BTreeSet::new(), graph.predecessors(node).to_vec());
    while let Some(node) = open.pop() {
        if seen.insert(node) && !stops.contains(&node) {
            open.extend(graph.predecessors(node));
        }
    }
    seen.into_iter().filter(|node| stops.contains(node)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_skeleton_keeps_what_reaches_what((graph, picks) in cases()) {
        let skeleton = Dominance::new(&graph).skeleton(&graph, picks[0], picks.iter().copied());
        let stops: Vec<_> = picks.iter().map(|node| skeleton.index[node]).collect();
        for &node in picks.iter().filter(|&&node| node != picks[0]) {
            let found = sources(&skeleton.graph, skeleton.index[&node], &stops);
            let found: BTreeSet<_> = found.into_iter().map(|source| skeleton.blocks[source]).collect();
            prop_assert_eq!(found, sources(&graph, node, &picks));
        }
    }

    #[test]
    fn the_balance_holds_if_no_path_goes_wrong((graph, picks) in cases()) {
        let is_dead_end = |node| graph.search(node).preorder.iter().all(|&it| !graph.successors(it).is_empty());
        let (birth, used) = (picks[0], picks[1]);
        let ends: Vec<_> = BTreeSet::from_iter(picks[2..].iter().copied()).into_iter().collect();
        if picks.iter().any(|&node| is_dead_end(node)) {
            return Ok(());
        }
        let (mut is_right, mut seen, mut open) = (true, BTreeSet::new(), vec![(0, false)]);
        while let Some((node, was_alive)) = open.pop() {
            if !is_dead_end(node) && seen.insert((node, was_alive)) {
                let (is_alive, is_end) = (was_alive || node == birth, ends.contains(&node));
                is_right &= !(was_alive && node == birth) && (is_alive || node != used && !is_end);
                is_right &= !(is_alive && !is_end && graph.successors(node).is_empty());
                open.extend(graph.successors(node).iter().map(|&to| (to, is_alive && !is_end)));
            }
        }
        let holds = Balance::new(&graph, is_dead_end).holds(birth, &ends, ends.iter().copied().chain([used]));
        prop_assert_eq!(holds, is_right);
    }
}
