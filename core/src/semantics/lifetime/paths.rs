//! The paths that can be taken. Exits share a cleanup and then part again by a destination slot, and a
//! destructor may hang on a flag, so the plain graph has paths that no run takes. Here each node is split
//! into one state for each set of values that the flags can have when it starts.
//!
//! A flag is forgotten wherever no branch can read it any more, which keeps the states few.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Edge, Flag, Graph, Taken, Test};
use crate::analysis::Node;

pub type State = usize;

/// State 0 is the entry, and each other state comes after one that leads to it.
#[derive(Default)]
pub struct Paths {
    /// The node of each state.
    pub nodes: Vec<Node>,
    /// The states of each node.
    pub states: Vec<SmallVec<[State; 2]>>,
    transitions: Vec<Transition>,
    leaving: Vec<Range<usize>>,
    arriving: Vec<SmallVec<[usize; 2]>>,
}

#[derive(Clone, Copy)]
pub struct Transition {
    pub from: State,
    /// None if it leaves the function.
    pub to: Option<State>,
    pub unwinds: bool,
}

/// The flags whose values are known, in order.
type Known = SmallVec<[(Flag, i128); 2]>;

/// Each state holds its own list, so long ones would cost the square of the function's size.
const MOST_KNOWN: usize = 64;

impl Paths {
    /// Gives up the user's own variables, and then altogether, if there are too many states.
    pub fn new(graph: &Graph) -> Option<Paths> {
        let explore = |given_up: &FxHashSet<Flag>, per_node: usize| {
            Explorer::new(graph, given_up)?.explore(20_000 + per_node * graph.runs.len())
        };
        explore(&FxHashSet::default(), 8).or_else(|| explore(&graph.user_flags, 200))
    }

    pub fn leaving(&self, state: State) -> &[Transition] {
        &self.transitions[self.leaving[state].clone()]
    }

    pub fn arriving(&self, state: State) -> impl Iterator<Item = Transition> {
        self.arriving[state].iter().map(|&index| self.transitions[index])
    }
}

struct Explorer<'a> {
    graph: &'a Graph,
    given_up: &'a FxHashSet<Flag>,
    /// The flags that a branch may read after the start of a node, before they are set.
    live: Vec<SmallVec<[Flag; 2]>>,
    /// The edges that a node lists for a value. There may be one for each of thousands of exits.
    listed: FxHashMap<(Node, i128), SmallVec<[&'a Edge; 2]>>,
    paths: Paths,
    numbers: FxHashMap<(Node, Known), State>,
    /// What is known at the start of each state that is still to be left.
    known: Vec<Known>,
}

impl<'a> Explorer<'a> {
    /// None if too many flags are live at once.
    fn new(graph: &'a Graph, given_up: &'a FxHashSet<Flag>) -> Option<Self> {
        let mut listed: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for edge in graph.edges() {
            if let Taken::For(values) = &edge.taken {
                for &value in values {
                    listed.entry((edge.from, value)).or_default().push(edge);
                }
            }
        }
        Some(Explorer {
            graph,
            given_up,
            live: live_flags(graph, given_up)?,
            listed,
            paths: Paths { states: vec![SmallVec::new(); graph.runs.len()], ..Paths::default() },
            numbers: FxHashMap::default(),
            known: Vec::new(),
        })
    }

    /// Breadth first, so that low states are near the entry.
    fn explore(mut self, limit: usize) -> Option<Paths> {
        self.state(0, Known::new());
        while self.paths.leaving.len() < self.paths.nodes.len() {
            if self.paths.nodes.len() > limit {
                return None;
            }
            self.leave(self.paths.leaving.len());
        }
        Some(self.paths)
    }

    fn state(&mut self, node: Node, known: Known) -> State {
        *self.numbers.entry((node, known)).or_insert_with_key(|(_, known)| {
            let state = self.paths.nodes.len();
            self.paths.states[node].push(state);
            self.paths.nodes.push(node);
            self.paths.arriving.push(SmallVec::new());
            self.known.push(known.clone());
            state
        })
    }

    fn leave(&mut self, from: State) {
        let node = self.paths.nodes[from];
        let run = &self.graph.runs[node];
        let mut known = std::mem::take(&mut self.known[from]);
        for &(flag, value) in run.sets.iter().filter(|set| !self.given_up.contains(&set.0)) {
            let value = evaluate(&known, value);
            set(&mut known, flag, value);
        }

        let first = self.paths.transitions.len();
        for edge in self.open_edges(node, &known) {
            // A call that never returns may still throw.
            if run.stop.is_some_and(|stop| !edge.unwinds || run.ops.last() != Some(&stop)) {
                continue;
            }
            let to = edge.to.map(|to| self.state(to, self.carry(&known, edge, to)));
            if let Some(to) = to {
                self.paths.arriving[to].push(self.paths.transitions.len());
            }
            self.paths.transitions.push(Transition { from, to, unwinds: edge.unwinds });
        }
        self.paths.leaving.push(first..self.paths.transitions.len());
    }

    fn open_edges(&self, node: Node, known: &Known) -> SmallVec<[&'a Edge; 2]> {
        let edges = self.graph.edges_from(node);
        let Some(value) = evaluate(known, self.graph.runs[node].test) else {
            return edges.iter().collect();
        };
        if let Some(listed) = self.listed.get(&(node, value)) {
            return listed.clone();
        }

        let is_within =
            |edge: &&Edge| matches!(&edge.taken, Taken::Within(range) if range.contains(&value));
        let is_left = |edge: &&Edge| matches!(edge.taken, Taken::Otherwise | Taken::Whenever);
        match edges.iter().find(is_within) {
            Some(edge) => SmallVec::from_elem(edge, 1),
            None => edges.iter().filter(is_left).collect(),
        }
    }

    /// What is still worth knowing at the far end of `edge`.
    fn carry(&self, known: &Known, edge: &Edge, to: Node) -> Known {
        let live = &self.live[to];
        let mut carried: Known = known.iter().filter(|it| live.contains(&it.0)).copied().collect();
        for &(flag, value) in edge.sets.iter().filter(|it| live.contains(&it.0)) {
            set(&mut carried, flag, evaluate(known, value));
        }
        carried
    }
}

fn live_flags(graph: &Graph, given_up: &FxHashSet<Flag>) -> Option<Vec<SmallVec<[Flag; 2]>>> {
    let mut arriving = vec![SmallVec::<[&Edge; 2]>::new(); graph.runs.len()];
    for edge in graph.edges() {
        if let Some(to) = edge.to {
            arriving[to].push(edge);
        }
    }

    // For each flag that a node sets, the one whose value at the start of the node it gets, if any.
    let mut sources: FxHashMap<(Node, Flag), Option<Flag>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (node, run) in graph.runs.iter().enumerate() {
        for &(flag, value) in &run.sets {
            let read = value.and_then(Test::flag);
            let source = read.and_then(|read| *sources.get(&(node, read)).unwrap_or(&Some(read)));
            sources.insert((node, flag), source);
        }
        pending.extend(run.test.and_then(Test::flag).map(|flag| (node, flag)));
    }

    // From each test, a flag is live backwards as far as where it is given a constant.
    let mut live = vec![SmallVec::new(); graph.runs.len()];
    while let Some((node, at_end)) = pending.pop() {
        let Some(flag) = *sources.get(&(node, at_end)).unwrap_or(&Some(at_end)) else { continue };
        if given_up.contains(&flag) || live[node].contains(&flag) {
            continue;
        }
        if live[node].len() == MOST_KNOWN {
            return None;
        }
        live[node].push(flag);
        for edge in &arriving[node] {
            let assignment = edge.sets.iter().find(|set| set.0 == flag);
            let source = assignment.map_or(Some(flag), |set| set.1?.flag());
            pending.extend(source.map(|source| (edge.from, source)));
        }
    }
    Some(live)
}

fn evaluate(known: &Known, test: Option<Test>) -> Option<i128> {
    test?.value(|flag| known.iter().find(|entry| entry.0 == flag).map(|entry| entry.1))
}

fn set(known: &mut Known, flag: Flag, value: Option<i128>) {
    match (known.binary_search_by_key(&flag, |entry| entry.0), value) {
        (Ok(index), Some(value)) => known[index].1 = value,
        (Ok(index), None) => _ = known.remove(index),
        (Err(index), Some(value)) => known.insert(index, (flag, value)),
        (Err(_), None) => {}
    }
}
