//! Problems of the classic kind: each op makes some facts true or false, and paths merge by union.

use rustc_hash::FxHashMap;

use super::worklist::{About, Explained};
use crate::analysis::Node;
use crate::analysis::dataflow::Problem;
use crate::dialect::Syntax;
use crate::ir::{Function, OpId};

pub(super) struct Sets<'a> {
    pub syntax: &'a dyn Syntax,
    pub f: &'a Function,
    pub about: About,
    /// For each node, in the order in which facts flow through it.
    pub effects: Vec<Vec<Effect>>,
    /// The facts that come true on an edge, which points the way that facts flow.
    pub on_edges: FxHashMap<(Node, Node), Vec<usize>>,
    /// What an op does that makes a fact true: "reads it".
    pub deed: &'static str,
}

pub(super) struct Effect {
    pub fact: usize,
    /// The op that makes it true. None if it becomes false.
    pub maker: Option<OpId>,
}

impl Problem for Sets<'_> {
    type State = Vec<bool>;

    fn transfer(&self, node: Node, state: &mut Vec<bool>) {
        self.effects[node].iter().for_each(|effect| state[effect.fact] = effect.maker.is_some());
    }

    fn follow(&self, from: Node, to: Node, state: &mut Vec<bool>) {
        self.on_edges.get(&(from, to)).into_iter().flatten().for_each(|&fact| state[fact] = true);
    }

    fn join(&self, state: &mut Vec<bool>, other: &Vec<bool>) -> bool {
        let grows = state.iter().zip(other).any(|(&own, &other)| other && !own);
        state.iter_mut().zip(other).for_each(|(own, &other)| *own |= other);
        grows
    }
}

impl Explained for Sets<'_> {
    type Value = bool;

    fn about(&self) -> &About {
        &self.about
    }

    fn sign(&self, _: usize, holds: bool) -> String {
        if holds { "●" } else { "" }.into()
    }

    fn entry(&self, fact: usize, holds: bool) -> Option<String> {
        let fact = &self.about.facts[fact];
        holds.then(|| format!("{} {}", fact.name, fact.detail).trim_end().to_owned())
    }

    fn news(&self, fact: usize, _: bool) -> String {
        let fact = &self.about.facts[fact];
        format!("gains `{}` {}", fact.name, fact.detail).trim_end().to_owned()
    }

    fn cause(&self, node: Node, fact: usize) -> Option<String> {
        let maker = self.effects[node].iter().rfind(|effect| effect.fact == fact)?.maker?;
        Some(format!("`{}` {}", self.syntax.quote(self.f, maker), self.deed))
    }
}
