//! A worklist solver for dataflow problems over a [`Digraph`]. A backward problem is a forward one on the
//! [reversed](Digraph::reversed) graph.

use std::collections::BTreeSet;

use smallvec::SmallVec;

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
    let mut solver = Solver::new(graph, problem, graph.reverse_postorder());
    if graph.len() > 0 {
        solver.seed(0, at_entry);
    }
    while solver.visit().is_some() {}
    solver.states
}

/// The same, one visit at a time.
pub struct Solver<'a, P: Problem> {
    /// At the start of each node that has been seeded or reached.
    pub states: Vec<Option<P::State>>,
    graph: &'a Digraph,
    problem: &'a P,
    order: Vec<Node>,
    /// The place of each node in `order`, and the places of those that wait.
    ranks: Vec<usize>,
    pending: BTreeSet<usize>,
}

pub struct Visit<State> {
    pub node: Node,
    pub end: State,
    /// The successors whose state has changed, and that therefore wait.
    pub changed: SmallVec<[Node; 2]>,
}

impl<'a, P: Problem> Solver<'a, P> {
    /// Of the nodes that wait, the first in `order` is visited next. It holds all that the seeds lead to.
    pub fn new(graph: &'a Digraph, problem: &'a P, order: Vec<Node>) -> Self {
        let mut ranks = vec![0; graph.len()];
        order.iter().enumerate().for_each(|(place, &node)| ranks[node] = place);
        let states = vec![None; graph.len()];
        Solver { states, graph, problem, order, ranks, pending: BTreeSet::new() }
    }

    pub fn seed(&mut self, node: Node, state: P::State) {
        self.states[node] = Some(state);
        self.pending.insert(self.ranks[node]);
    }

    pub fn waiting(&self) -> impl ExactSizeIterator<Item = Node> {
        self.pending.iter().map(|&place| self.order[place])
    }

    /// None at the fixed point.
    pub fn visit(&mut self) -> Option<Visit<P::State>> {
        let node = self.order[self.pending.pop_first()?];
        let mut end = self.states[node].clone().expect("only reached nodes wait");
        self.problem.transfer(node, &mut end);

        let mut changed = SmallVec::new();
        for &next in self.graph.successors(node) {
            let mut arriving = end.clone();
            self.problem.follow(node, next, &mut arriving);
            let has_changed = match &mut self.states[next] {
                Some(state) => self.problem.join(state, &arriving),
                unreached => unreached.replace(arriving).is_none(),
            };
            if has_changed {
                self.pending.insert(self.ranks[next]);
                changed.push(next);
            }
        }
        Some(Visit { node, end, changed })
    }
}
