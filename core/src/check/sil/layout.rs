//! Where each op stands in the control flow.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::skeleton::Dominance;
use crate::analysis::{Cfg, Node};
use crate::ir::{Def, Function, OpId, ValueId};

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

pub struct Layout<'a> {
    pub f: &'a Function,
    pub cfg: Cfg,
    /// The blocks that the entry leads to, in reverse postorder.
    pub order: Vec<Node>,
    /// The ops that leave the function.
    pub exits: Vec<OpId>,
    points: SecondaryMap<OpId, Point>,
    is_dead_end: Vec<bool>,
    dominance: OnceCell<Dominance>,
}

impl<'a> Layout<'a> {
    pub fn new(f: &'a Function) -> Self {
        let cfg = Cfg::new(f, f.body());
        let (order, mut points) = (cfg.reverse_postorder(), SecondaryMap::new());
        let (mut exits, mut open) = (Vec::new(), Vec::new());
        for &node in &order {
            points.extend(
                f.ops(cfg.block(node)).zip(1..).map(|(op, place)| (op, Point { node, place })),
            );
            match f.terminator(cfg.block(node)) {
                Some(last) if !is_exit(f, last) => {}
                // A block of a sketch that just stops may go on to anything.
                last => {
                    exits.extend(last);
                    open.push(node);
                }
            }
        }
        let mut is_dead_end = vec![true; cfg.len()];
        while let Some(node) = open.pop() {
            if std::mem::take(&mut is_dead_end[node]) {
                open.extend(cfg.predecessors(node));
            }
        }
        Layout { f, cfg, order, exits, points, is_dead_end, dominance: OnceCell::new() }
    }

    pub(super) fn dominance(&self) -> &Dominance {
        self.dominance.get_or_init(|| Dominance::new(&self.cfg))
    }

    /// `ends`, and the blocks that lead there without passing `start`, in the order of the text.
    pub fn between(&self, start: Node, ends: impl Iterator<Item = Node>) -> Vec<Node> {
        let (mut seen, mut open) = (FxHashSet::from_iter([start]), Vec::from_iter(ends));
        while let Some(node) = open.pop() {
            if seen.insert(node) {
                open.extend(self.cfg.predecessors(node));
            }
        }
        let mut nodes = Vec::from_iter(seen);
        nodes.sort();
        nodes
    }

    /// The ops that can run, each after those that dominate it.
    pub fn ops(&self) -> impl Iterator<Item = OpId> {
        self.order.iter().flat_map(|&node| self.f.ops(self.cfg.block(node)))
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
        let mut path = self.cfg.shortest_path(start, rest[0], |_| true).unwrap_or_default();
        path.pop();
        self.cfg.names(self.f, path.into_iter().chain(rest.iter().copied()))
    }
}

fn is_exit(f: &Function, op: OpId) -> bool {
    matches!(&*f[op].name, "return" | "throw" | "throw_addr" | "unwind")
}
