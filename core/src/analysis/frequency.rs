//! How often each block runs for one run of the entry, after Wu and Larus: find how often each cycle
//! repeats, innermost first, then spread the entry's mass forwards. Exact on reducible graphs; in an
//! irreducible cycle, mass that comes in past the header is counted on its first round only.

use smallvec::SmallVec;

use super::{Cycles, Digraph, Node};

/// What a cycle that is never left is taken to repeat, as in LLVM.
const MAX_ROUNDS: f64 = 4096.0;

/// Each level of a nest is spread anew, so cycles with more levels than this are taken to run once.
const MAX_HEIGHT: usize = 16;

/// The probability of going to each successor of a node.
pub type Odds = SmallVec<[f64; 2]>;

pub fn frequencies(graph: &Digraph, cycles: &Cycles, odds: &[Odds]) -> Vec<f64> {
    let order = graph.reverse_postorder();
    let mut members = vec![Vec::new(); cycles.all.len()];
    for &node in &order {
        let inner = cycles.around(node).take_while(|&cycle| cycles.all[cycle].height <= MAX_HEIGHT);
        inner.for_each(|cycle| members[cycle].push(node));
    }
    let (mut rounds, mut mass) = (vec![1.0; graph.len()], vec![0.0; graph.len()]);
    // Sends one unit from the first of `nodes` through the rest, and returns what comes back to it.
    let mut spread = |nodes: &[Node], rounds: &[f64]| {
        nodes.iter().for_each(|&node| mass[node] = f64::from(node == nodes[0]));
        let mut returned = 0.0;
        for &node in nodes {
            mass[node] *= rounds[node];
            for (&next, chance) in graph.successors(node).iter().zip(&odds[node]) {
                if next == nodes[0] {
                    returned += mass[node] * chance;
                } else if !cycles.is_back_edge(node, next) {
                    mass[next] += mass[node] * chance;
                }
            }
        }
        returned
    };
    for nodes in members.iter().filter(|nodes| !nodes.is_empty()) {
        let leaving = 1.0 - spread(nodes, &rounds);
        rounds[nodes[0]] = if leaving > 1e-9 { 1.0 / leaving } else { MAX_ROUNDS };
    }
    spread(&order, &rounds);
    mass
}
