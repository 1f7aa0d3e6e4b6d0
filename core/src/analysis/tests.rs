//! Each analysis against its definition, on small random graphs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn graphs() -> impl Strategy<Value = Digraph> {
    (1..12usize).prop_flat_map(|n| {
        prop::collection::vec((0..n, 0..n), 0..3 * n).prop_map(move |edges| Digraph::new(n, edges))
    })
}

/// What `starts` lead to through `open` nodes, themselves included.
fn reach(graph: &Digraph, starts: &[Node], open: impl Fn(Node) -> bool) -> BTreeSet<Node> {
    let (mut seen, mut stack) = (BTreeSet::new(), starts.to_vec());
    while let Some(node) = stack.pop() {
        if open(node) && seen.insert(node) {
            stack.extend(graph.successors(node));
        }
    }
    seen
}

/// (header, nodes, is reducible) for each cycle among `nodes`.
fn naive_cycles(
    graph: &Digraph,
    nodes: &BTreeSet<Node>,
    found: &mut BTreeSet<(Node, BTreeSet<Node>, bool)>,
) {
    let (number, live) = (graph.search(0).number, reach(graph, &[0], |_| true));
    let leads =
        |a: Node, b: Node| reach(graph, graph.successors(a), |n| nodes.contains(&n)).contains(&b);
    for &header in nodes {
        let mut cycle: BTreeSet<Node> =
            nodes.iter().copied().filter(|&n| leads(header, n) && leads(n, header)).collect();
        if cycle.iter().min_by_key(|&&n| number[n]) == Some(&header) {
            let side_door = |&(from, to): &(Node, Node)| {
                live.contains(&from)
                    && !cycle.contains(&from)
                    && cycle.contains(&to)
                    && to != header
            };
            found.insert((header, cycle.clone(), !graph.edges().any(|edge| side_door(&edge))));
            cycle.remove(&header);
            naive_cycles(graph, &cycle, found);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_dominator_is_on_every_path_from_the_entry(graph in graphs()) {
        let dominators = Dominators::new(&graph);
        for a in 0..graph.len() {
            let without = reach(&graph, &[0], |n| n != a);
            for b in 0..graph.len() {
                prop_assert_eq!(dominators.dominates(a, b), !without.contains(&b));
            }
        }
    }

    #[test]
    fn a_post_dominator_is_on_every_path_to_an_exit(graph in graphs()) {
        let (post, exits) = (Dominators::post(&graph), dominators::exits(&graph));
        for b in 0..graph.len() {
            let ends = reach(&graph, &[b], |_| true).iter().any(|&n| graph.successors(n).is_empty());
            prop_assert!(!exits.contains(&b) || graph.successors(b).is_empty() || !ends);
            for a in 0..graph.len() {
                let without = reach(&graph, &[b], |n| n != a);
                prop_assert_eq!(post.dominates(a, b), !exits.iter().any(|exit| without.contains(exit)));
            }
        }
    }

    #[test]
    fn cycles_are_nested_strongly_connected_components(graph in graphs()) {
        let (cycles, mut expected) = (Cycles::new(&graph), BTreeSet::new());
        naive_cycles(&graph, &reach(&graph, &[0], |_| true), &mut expected);
        let members = |id| (0..graph.len()).filter(|&n| cycles.contains(id, n)).collect();
        let found: BTreeSet<_> = cycles.all.iter().enumerate().map(|(id, c)| (c.header, members(id), c.is_reducible)).collect();
        prop_assert_eq!(&found, &expected);
        for node in 0..graph.len() {
            prop_assert_eq!(cycles.depth(node), expected.iter().filter(|cycle| cycle.1.contains(&node)).count());
        }
    }

    #[test]
    fn what_flows_into_a_block_is_its_frequency(graph in graphs()) {
        // A tenth of each block's mass leaves the function, so that every loop ends.
        let odds: Vec<_> = (0..graph.len()).map(|n| graph.successors(n).len()).map(|k| Odds::from_elem(0.9 / k as f64, k)).collect();
        let cycles = Cycles::new(&graph);
        if cycles.all.iter().all(|cycle| cycle.is_reducible) {
            let frequency = frequencies(&graph, &cycles, &odds);
            for node in 0..graph.len() {
                let inflow: f64 = graph.predecessors(node).iter().map(|&p| frequency[p] * odds[p][0]).sum();
                prop_assert!((frequency[node] - inflow - f64::from(node == 0)).abs() < 1e-9);
            }
        }
    }
}
