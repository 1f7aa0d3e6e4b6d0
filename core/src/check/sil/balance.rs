//! Shows that a value ends exactly once on every path, without walking the paths.
//!
//! Random weights flow through the function, from the entry to the exits and round the loops, so that as
//! much leaves each block as enters it. The blocks of the ends carry the same weight as that of the birth
//! exactly if every cycle and every way out passes them equally often, but for a chance of about 2⁻⁶⁴
//! (Pritchard and Thurimella's cycle space sampling). Then all paths to a block agree on whether the value
//! is alive there, and the one path in the search tree answers for them.

use std::num::Wrapping;
use std::ops::Range;

use crate::analysis::{Digraph, Node};

pub struct Balance {
    weights: Vec<Wrapping<u64>>,
    subtrees: Vec<Range<usize>>,
}

impl Balance {
    /// Nothing flows into a dead end.
    pub fn new(graph: &Digraph, is_dead_end: impl Fn(Node) -> bool) -> Balance {
        let (search, mut draws) = (graph.search(0), 0);
        let (mut weights, mut shortcuts) =
            (vec![Wrapping(0); graph.len()], vec![Wrapping(0); graph.len()]);
        let live = || search.postorder.iter().copied().filter(|&node| !is_dead_end(node));
        // The exits and the edges outside the tree draw their weight, and those of the tree make up for it.
        for from in live() {
            let next = graph.successors(from);
            if next.is_empty() {
                weights[from] += draw(&mut draws);
            }
            for &to in
                next.iter().filter(|&&to| !is_dead_end(to) && search.parent[to] != Some(from))
            {
                let weight = draw(&mut draws);
                weights[from] += weight;
                shortcuts[to] += weight;
            }
        }
        for (node, parent) in live().filter_map(|node| Some((node, search.parent[node]?))) {
            let needed = weights[node] - shortcuts[node];
            weights[parent] += needed;
        }
        Balance { weights, subtrees: (0..graph.len()).map(|node| search.subtree(node)).collect() }
    }

    /// Whether each pass through `birth` is followed by exactly one of `ends`, and the value is alive on
    /// entering each of `uses`, which includes the ends. None of these is a dead end.
    pub fn holds(&self, birth: Node, ends: &[Node], mut uses: impl Iterator<Item = Node>) -> bool {
        let mut ended: Vec<_> = ends.iter().map(|&end| &self.subtrees[end]).collect();
        ended.sort_by_key(|subtree| subtree.start);
        let is_alive = |node: Node| {
            let place = self.subtrees[node].start;
            let nearest = ended[..ended.partition_point(|subtree| subtree.start < place)].last();
            self.subtrees[birth].contains(&place)
                && nearest.is_none_or(|subtree| !subtree.contains(&place))
        };
        ends.iter().map(|&end| self.weights[end]).sum::<Wrapping<u64>>() == self.weights[birth]
            && uses.all(is_alive)
    }
}

/// SplitMix64, so that the verdicts are the same on every run.
fn draw(state: &mut u64) -> Wrapping<u64> {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    Wrapping(mixed ^ mixed >> 31)
}
