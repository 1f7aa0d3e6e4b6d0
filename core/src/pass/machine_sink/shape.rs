use rustc_hash::FxHashMap;

use super::Target;
use crate::analysis::{Cfg, Cycles, Dominators, Node, frequencies};
use crate::ir::Function;

/// The analyses of the graph. They hold until an edge is split.
pub struct Shape {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub post_dominators: Dominators,
    pub cycles: Cycles,
    odds: Vec<Vec<f64>>,
    frequency: Vec<f64>,
}

impl Shape {
    pub fn new(f: &Function, target: &impl Target) -> Shape {
        let cfg = Cfg::new(f, f.body());
        let cycles = Cycles::new(&cfg);
        let odds: Vec<_> = (0..cfg.len()).map(|node| target.odds(f, &cfg, &cycles, node)).collect();
        let frequency = frequencies(&cfg, &cycles, &odds);
        Shape {
            dominators: Dominators::new(&cfg),
            post_dominators: Dominators::post(&cfg),
            cfg,
            cycles,
            odds,
            frequency,
        }
    }

    /// None if there is no such edge.
    pub fn probability(&self, from: Node, to: Node) -> Option<f64> {
        self.cfg.successors(from).iter().position(|&next| next == to).map(|index| self.odds[from][index])
    }

    /// Where an instruction of `node` could go, the coldest block first: the successors, and the blocks
    /// where they join again. The latter are what lets a request name a pair that is no edge.
    pub fn candidates(&self, node: Node) -> Vec<Node> {
        let joins = self.dominators.children(node).iter().filter(|&&child| !self.cfg.has_edge(node, child));
        let mut nodes: Vec<Node> = self.cfg.successors(node).iter().chain(joins).copied().collect();
        // Rounded, so that the order of additions cannot break a tie.
        let heat = |node: Node| self.frequency[node] as f32;
        let depth = |node: Node| if heat(node) == 0.0 { self.cycles.depth(node) } else { 0 };
        nodes.sort_by(|&a, &b| heat(a).total_cmp(&heat(b)).then(depth(a).cmp(&depth(b))));
        nodes
    }

    pub fn is_in_irreducible_cycle(&self, node: Node) -> bool {
        self.cycles.innermost(node).is_some_and(|cycle| !self.cycles.all[cycle].is_reducible)
    }
}

/// The part of the total weight that each of `nodes` has.
pub fn shares(nodes: &[Node], weights: &FxHashMap<Node, f64>) -> Vec<f64> {
    let total: f64 = nodes.iter().map(|node| weights[node]).sum();
    nodes.iter().map(|node| weights[node] / total).collect()
}
