//! Where each op stands in the control flow.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SecondaryMap;

use super::skeleton::Dominance;
use crate::analysis::{Cfg, Digraph, Node};
use crate::ir::{Def, Function, OpId, Position, ValueId};

/// Points of one block are ordered as they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub node: Node,
    /// Zero is the top of the block, before its first op.
    place: u32,
}

impl Point {
    pub fn top(node: Node) -> Point {
        Point { node, place: 0 }
    }
}

/// A place where control does not go on as the text says.
#[derive(Clone, Copy)]
pub enum Cut {
    /// It only takes one of its edges.
    Branch { branch: OpId, taken: usize },
    /// Nothing runs from `at` on: just after the call, or at the start of the block that it returns to.
    NoReturn { call: OpId, at: Position },
}

pub struct Layout<'a> {
    pub f: &'a Function,
    /// Numbers the blocks. The edges that count are those of [`Self::graph`].
    pub cfg: Cfg,
    /// The blocks that the entry leads to, in reverse postorder.
    pub order: Vec<Node>,
    /// The ops that leave the function.
    pub exits: Vec<OpId>,
    /// The edges that are left, if any are cut.
    cut_graph: Option<Digraph>,
    points: SecondaryMap<OpId, Point>,
    is_dead_end: Vec<bool>,
    dominance: OnceCell<Dominance>,
}

impl<'a> Layout<'a> {
    pub fn new(f: &'a Function) -> Self {
        Layout::without(f, &[])
    }

    /// As if the function had been changed to match the `cuts`.
    pub fn without(f: &'a Function, cuts: &[Cut]) -> Self {
        let cfg = Cfg::new(f, f.body());
        let (cut_graph, stops) = apply(f, &cfg, cuts);
        let graph = cut_graph.as_ref().unwrap_or(&cfg);

        let order = graph.reverse_postorder();
        let mut points = SecondaryMap::new();
        let mut exits = Vec::new();
        let mut open = Vec::new();
        for &node in &order {
            let stop = stops.get(&node).copied();
            let running = f.ops(cfg.block(node)).take_while(|&op| Some(op) != stop);
            points.extend(running.zip(1..).map(|(op, place)| (op, Point { node, place })));

            // A block of a sketch that just stops may go on to anything.
            let last = f.terminator(cfg.block(node));
            if stop.is_none() && last.is_none_or(|last| is_exit(f, last)) {
                exits.extend(last);
                open.push(node);
            }
        }

        let mut is_dead_end = vec![true; cfg.len()];
        while let Some(node) = open.pop() {
            if std::mem::take(&mut is_dead_end[node]) {
                open.extend(graph.predecessors(node));
            }
        }
        Layout { f, cfg, order, exits, cut_graph, points, is_dead_end, dominance: OnceCell::new() }
    }

    pub fn graph(&self) -> &Digraph {
        self.cut_graph.as_ref().unwrap_or(&self.cfg)
    }

    pub fn dominance(&self) -> &Dominance {
        self.dominance.get_or_init(|| Dominance::new(self.graph()))
    }

    /// `ends`, and the blocks that lead there without passing `start`, in the order of the text.
    pub fn between(&self, start: Node, ends: impl Iterator<Item = Node>) -> Vec<Node> {
        let (mut seen, mut open) = (FxHashSet::from_iter([start]), Vec::from_iter(ends));
        while let Some(node) = open.pop() {
            if seen.insert(node) {
                open.extend(self.graph().predecessors(node));
            }
        }
        let mut nodes = Vec::from_iter(seen);
        nodes.sort();
        nodes
    }

    /// The ops that can run, each after those that dominate it.
    pub fn ops(&self) -> impl Iterator<Item = OpId> {
        let ops = self.order.iter().flat_map(|&node| self.f.ops(self.cfg.block(node)));
        ops.filter(|&op| self.points.contains_key(op))
    }

    /// None for an op that cannot run.
    pub fn point(&self, op: OpId) -> Option<Point> {
        self.points.get(op).copied()
    }

    /// Where a value comes to be. One that is not defined is an argument.
    pub fn birth(&self, value: ValueId) -> Option<Point> {
        match self.f[value].def() {
            Def::Result(op) => self.point(op),
            Def::Argument(block) => Some(Point::top(self.cfg.node(block))),
            Def::Undefined | Def::Literal => Some(Point::top(0)),
        }
    }

    /// No path from here leaves the function.
    pub fn is_dead_end(&self, node: Node) -> bool {
        self.is_dead_end[node]
    }

    /// The op with which the block leaves the function.
    pub fn exit(&self, node: Node) -> Option<OpId> {
        self.f.terminator(self.cfg.block(node)).filter(|&last| is_exit(self.f, last))
    }

    /// Whether the block branches on a builtin integer from a stack slot, or on some of its bits.
    pub fn tests_flag(&self, node: Node) -> bool {
        let f = self.f;
        let source = |&op: &OpId| f[*f[op].operands().first()?].defining_op();
        let branch = f.terminator(self.cfg.block(node)).filter(|&op| f[op].name == "cond_br");
        let chain = std::iter::successors(branch, source).skip(1).take(4).map(|op| &*f[op].name);
        chain.skip_while(|&name| name == "builtin").take(2).eq(["load", "alloc_stack"])
    }

    /// The names of the blocks on a shortest path from `start` to the first of `rest`, and then on `rest`.
    pub fn path(&self, start: Node, rest: &[Node]) -> Vec<String> {
        let mut path = self.graph().shortest_path(start, rest[0], |_| true).unwrap_or_default();
        path.pop();
        self.cfg.names(self.f, path.into_iter().chain(rest.iter().copied()))
    }
}

/// The graph that `cuts` leave, and for each block that stops early, its first op that does not run.
fn apply(f: &Function, cfg: &Cfg, cuts: &[Cut]) -> (Option<Digraph>, FxHashMap<Node, OpId>) {
    let mut stops = FxHashMap::default();
    let mut only_successors = FxHashMap::default();
    for &cut in cuts {
        match cut {
            Cut::Branch { branch, taken } => {
                let to = f[branch].successors()[taken].block;
                only_successors.insert(cfg.node(f[branch].block()), cfg.node(to));
            }
            Cut::NoReturn { at: Position::Start(block), .. } => {
                stops.extend(f[block].first_op().map(|first| (cfg.node(block), first)));
            }
            Cut::NoReturn { call, .. } => {
                if let Some(next) = f[call].next() {
                    stops.entry(cfg.node(f[call].block())).or_insert(next);
                }
            }
        }
    }

    let is_taken = |&(from, to): &(Node, Node)| {
        !stops.contains_key(&from) && only_successors.get(&from).is_none_or(|&only| only == to)
    };
    let graph = (!cuts.is_empty()).then(|| Digraph::new(cfg.len(), cfg.edges().filter(is_taken)));
    (graph, stops)
}

fn is_exit(f: &Function, op: OpId) -> bool {
    matches!(&*f[op].name, "return" | "throw" | "throw_addr" | "unwind")
}
