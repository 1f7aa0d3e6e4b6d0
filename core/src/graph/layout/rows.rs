//! Each block's row: the longest path to it, with one more node for the end of each cycle.

use super::skeleton::Skeleton;
use crate::analysis::{Digraph, Node};

pub fn assign(graph: &Digraph, skeleton: &Skeleton) -> Vec<usize> {
    let n = graph.len();
    let end_of = |cycle| n + cycle;
    let forward = graph.edges().filter(|&(from, to)| !skeleton.is_back_edge(from, to));
    let forward =
        forward.map(|(from, to)| (skeleton.cycle_left_by(from, to).map_or(from, end_of), to));
    let members = (0..n).filter_map(|node| Some((node, end_of(skeleton.cycle_of(node)?))));
    let nested = (0..skeleton.cycle_count())
        .filter_map(|cycle| Some((end_of(cycle), end_of(skeleton.cycle_around(cycle)?))));
    let above = Digraph::new(n + skeleton.cycle_count(), forward.chain(members).chain(nested));

    let mut rows = vec![0; above.len()];
    let mut waiting: Vec<usize> =
        (0..above.len()).map(|node| above.predecessors(node).len()).collect();
    let mut order: Vec<Node> = (0..above.len()).filter(|&node| waiting[node] == 0).collect();
    for next in 0..above.len() {
        let node = order[next];
        for &below in above.successors(node) {
            rows[below] = rows[below].max(rows[node] + usize::from(below < n));
            waiting[below] -= 1;
            order.extend((waiting[below] == 0).then_some(below));
        }
    }
    // Dead code sits just above where it leads, or else beside the block before it in the text.
    for &node in order.iter().rev().filter(|&&node| {
        node < n && !skeleton.is_reachable[node] && skeleton.cycle_of(node).is_none()
    }) {
        match above.successors(node).iter().map(|&below| rows[below]).min() {
            Some(lowest) => rows[node] = lowest - 1,
            None if graph.predecessors(node).is_empty() => rows[node] = rows[node - 1],
            None => {}
        }
    }
    rows.truncate(n);
    rows
}
