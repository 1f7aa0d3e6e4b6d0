use smallvec::SmallVec;

use super::Target;
use crate::analysis::{Cfg, Cycles, Dominators, Node, Odds, frequencies};
use crate::ir::{Function, Successor};

/// An edge taken no more often than this is always worth splitting.
const UNLIKELY: f64 = 0.4;

/// The analyses of the graph. They hold until an edge is split.
pub struct Shape {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub post_dominators: Dominators,
    pub cycles: Cycles,
    /// The successors of each node that are not [`UNLIKELY`]: two at most.
    likely: Vec<SmallVec<[Node; 2]>>,
    frequency: Vec<f64>,
}

impl Shape {
    pub fn new(f: &Function, target: &impl Target) -> Shape {
        let cfg = Cfg::new(f, f.body());
        let cycles = Cycles::new(&cfg);
        let odds = odds(f, target, &cfg, &cycles);
        let likely = |node| {
            let edges = cfg.successors(node).iter().zip(&odds[node]);
            edges.filter(|edge| *edge.1 > UNLIKELY + 1e-12).map(|edge| *edge.0).collect()
        };
        Shape {
            dominators: Dominators::new(&cfg),
            post_dominators: Dominators::post(&cfg),
            likely: (0..cfg.len()).map(likely).collect(),
            frequency: frequencies(&cfg, &cycles, &odds),
            cfg,
            cycles,
        }
    }

    pub fn is_unlikely_edge(&self, from: Node, to: Node) -> bool {
        self.cfg.has_edge(from, to) && !self.likely[from].contains(&to)
    }

    /// Where an instruction of `node` could go, the coldest block first: the successors, and the blocks
    /// where they join again. The latter are what lets a request name a pair that is no edge.
    pub fn candidates(&self, node: Node) -> Vec<Node> {
        let joins =
            self.dominators.children(node).iter().filter(|&&child| !self.cfg.has_edge(node, child));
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

/// From the weights in the text, or else from the target's guesses. Edges to one block add up.
fn odds(f: &Function, target: &impl Target, cfg: &Cfg, cycles: &Cycles) -> Vec<Odds> {
    let mut sums = vec![0.0; cfg.len()];
    let odds_at = |node: Node| {
        let (nodes, edges) = (cfg.successors(node), f.successors(cfg.block(node)));
        if nodes.len() < 2 {
            return Odds::from_elem(1.0, nodes.len());
        }
        let is_weighted = edges.iter().any(|edge| edge.weight > Some(0));
        let guess = |edge: &Successor, to: Node| {
            target.guess(
                f,
                edge,
                cycles.innermost(node).is_some_and(|cycle| !cycles.contains(cycle, to)),
            )
        };
        for edge in edges {
            let to = cfg.node(edge.block);
            sums[to] += if is_weighted { edge.weight.unwrap_or(0).into() } else { guess(edge, to) };
        }
        let total: f64 = nodes.iter().map(|&to| sums[to]).sum();
        nodes.iter().map(|&to| std::mem::take(&mut sums[to]) / total).collect()
    };
    (0..cfg.len()).map(odds_at).collect()
}
