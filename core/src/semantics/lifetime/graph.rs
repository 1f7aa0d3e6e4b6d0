//! A function's control flow, with just what decides which paths can be taken.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::{Digraph, Node};
use crate::ir::{Function, OpId, RegionId, ValueId};

/// The [places](Graph::place) of the ops in a region.
pub type Scope = Range<u32>;

pub struct Graph {
    /// One for each node of the function's [`Flow`](crate::dialect::Flow), which has their names.
    pub runs: Vec<Run>,
    /// The user's own variables among the flags. They are given up first if there are too many.
    pub user_flags: FxHashSet<Flag>,
    /// In the order of the nodes that they leave.
    edges: Vec<Edge>,
    places: SecondaryMap<OpId, (Node, u32)>,
}

/// Ops that run one after the other.
#[derive(Default)]
pub struct Run {
    pub ops: Vec<OpId>,
    /// In order, and all before the test.
    pub sets: Vec<Assignment>,
    /// The value that picks the edge, if it can be followed.
    pub test: Option<Test>,
    /// The call that never returns.
    pub stop: Option<OpId>,
    /// In order, the calls from which an exception leaves the function though no edge says so.
    pub open_unwinds: Vec<OpId>,
    pub ending: Ending,
    /// It is in a cleanup that several exits share.
    pub is_shared_cleanup: bool,
}

/// What the last op of a run is, as far as a finding tells them apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    Return,
    /// `break`, `continue` or `goto`.
    Exit,
    Jump,
    #[default]
    Other,
}

/// Something that only ever holds constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Flag {
    /// A stack slot, a PHI, or a value on its way from one to a branch.
    Value(ValueId),
    /// The exit that a shared cleanup is being run for, where no slot in the text holds it.
    Cleanup(usize),
}

/// A flag and its new value, if that can be followed.
pub type Assignment = (Flag, Option<Test>);

#[derive(Clone, Copy)]
pub enum Test {
    Constant(i128),
    Flag(Flag),
    /// One if the flag is equal to `other` and else zero, or the opposite.
    Equality {
        flag: Flag,
        other: i128,
        is_negated: bool,
    },
}

pub struct Edge {
    pub from: Node,
    /// None if it leaves the function.
    pub to: Option<Node>,
    /// An exception is on its way, so a call that ends `from` has not returned.
    pub unwinds: bool,
    pub taken: Taken,
    /// What it gives to flags, all at once, as an edge does to PHIs.
    pub sets: SmallVec<[Assignment; 1]>,
}

/// For which values of its node's test an edge is taken.
pub enum Taken {
    /// The edge does not say.
    Whenever,
    For(SmallVec<[i128; 1]>),
    Within(RangeInclusive<i128>),
    Otherwise,
}

impl Test {
    pub fn flag(self) -> Option<Flag> {
        match self {
            Test::Constant(_) => None,
            Test::Flag(flag) | Test::Equality { flag, .. } => Some(flag),
        }
    }

    pub fn value(self, held: impl Fn(Flag) -> Option<i128>) -> Option<i128> {
        match self {
            Test::Constant(value) => Some(value),
            Test::Flag(flag) => held(flag),
            Test::Equality { flag, other, is_negated } => {
                Some(i128::from((held(flag)? == other) != is_negated))
            }
        }
    }
}

impl Graph {
    /// `runs` are in the order of the text, the entry first.
    pub fn new(runs: Vec<Run>, edges: Vec<Edge>, user_flags: FxHashSet<Flag>) -> Graph {
        debug_assert!(edges.is_sorted_by_key(|edge| edge.from));
        let mut places = SecondaryMap::new();
        for (node, run) in runs.iter().enumerate() {
            for &op in &run.ops {
                places.insert(op, (node, places.len() as u32));
            }
        }
        Graph { runs, user_flags, edges, places }
    }

    pub fn node(&self, op: OpId) -> Node {
        self.places[op].0
    }

    /// Ops count up in the order of the text.
    pub fn place(&self, op: OpId) -> u32 {
        self.places[op].1
    }

    pub fn scope(&self, f: &Function, region: RegionId) -> Scope {
        if region == f.body() {
            return 0..self.places.len() as u32;
        }
        // A block that the text lacks has no ops.
        let first = f.blocks(region).find_map(|block| f[block].first_op());
        let mut upwards =
            std::iter::successors(f[region].last_block(), |&block| f[block].previous());
        let last = upwards.find_map(|block| f[block].last_op());
        first.zip(last).map_or(0..0, |(first, last)| self.place(first)..self.place(last) + 1)
    }

    /// False after a call that never returns.
    pub fn follows_no_stop(&self, op: OpId) -> bool {
        self.runs[self.node(op)].stop.is_none_or(|stop| self.place(op) <= self.place(stop))
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn edges_from(&self, node: Node) -> &[Edge] {
        let first = |node| self.edges.partition_point(|edge| edge.from < node);
        &self.edges[first(node)..first(node + 1)]
    }

    /// With every edge, whether or not a path can take it.
    pub fn digraph(&self) -> Digraph {
        let edges = self.edges.iter().filter_map(|edge| Some((edge.from, edge.to?)));
        Digraph::new(self.runs.len(), edges)
    }
}
