//! A solver for forward dataflow problems over a [`Digraph`].

use std::collections::BTreeSet;

use super::{Digraph, Node};

pub trait Problem {
    type State: Clone;

    /// Turns the state at the start of `node` into that at its end.
    fn transfer(&self, node: Node, state: &mut Self::State);

    /// What happens on one edge alone, such as the result of a call that did not throw.
    fn follow(&self, _from: Node, _to: Node, _state: &mut Self::State) {}

    /// Merges `other` into `state`, and says whether that changed it. This must settle.
    fn join(&self, state: &mut Self::State, other: &Self::State) -> bool;
}

/// The state at the start of each node; none where the entry does not lead.
pub fn solve<P: Problem>(
    graph: &Digraph,
    problem: &P,
    at_entry: P::State,
) -> Vec<Option<P::State>> {
    let mut states = vec![None; graph.len()];
    let order = graph.reverse_postorder();
    let mut rank = vec![0; graph.len()];
    order.iter().enumerate().for_each(|(place, &node)| rank[node] = place);
    let Some(entry) = states.first_mut() else { return states };
    *entry = Some(at_entry);
    let mut pending = BTreeSet::from([0]);
    while let Some(node) = pending.pop_first().map(|place| order[place]) {
        let mut end = states[node].clone().expect("only reached nodes are pending");
        problem.transfer(node, &mut end);
        for &next in graph.successors(node) {
            let mut arriving = end.clone();
            problem.follow(node, next, &mut arriving);
            let changed = match &mut states[next] {
                Some(state) => problem.join(state, &arriving),
                unreached => unreached.replace(arriving).is_none(),
            };
            pending.extend(changed.then_some(rank[next]));
        }
    }
    states
}
