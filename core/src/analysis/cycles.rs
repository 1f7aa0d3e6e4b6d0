//! The nest of cycles, irreducible ones included, as LLVM defines it. The outermost cycles are the
//! strongly connected components. A cycle's header is its first node in a depth-first search, and its
//! children are the cycles that remain when the header is taken out.

use std::ops::Range;

use super::{Digraph, Node};

/// A cycle has a smaller id than the cycles around it.
pub type CycleId = usize;

#[derive(Debug)]
pub struct Cycle {
    pub header: Node,
    pub parent: Option<CycleId>,
    /// The header is the only way in.
    pub is_reducible: bool,
    /// 1 for an outermost cycle.
    pub depth: usize,
    /// 1 for a cycle that holds no other.
    pub height: usize,
    /// Its place in a preorder of the nest, and those of the cycles in it.
    places: Range<usize>,
}

pub struct Cycles {
    pub all: Vec<Cycle>,
    innermost: Vec<Option<CycleId>>,
}

impl Cycles {
    pub fn new(graph: &Digraph) -> Cycles {
        let search = graph.search(0);
        let (mut all, mut innermost) = (Vec::<Cycle>::new(), vec![None; graph.len()]);
        // For each cycle: the outermost cycle known to hold it, and the nodes outside it that lead in.
        let (mut top, mut feeders) = (Vec::<CycleId>::new(), Vec::<Vec<Node>>::new());
        for &header in search.preorder.iter().rev() {
            let is_latch = |&node: &Node| search.is_ancestor(header, node);
            if !graph.predecessors(header).iter().any(is_latch) {
                continue;
            }
            let (mut work, mut outside): (Vec<Node>, Vec<Node>) =
                graph.predecessors(header).iter().copied().partition(is_latch);
            let (id, mut is_reducible) = (all.len(), true);
            innermost[header] = Some(id);
            top.push(id);
            while let Some(node) = work.pop() {
                let before = match innermost[node].map(|inner| outermost(&mut top, inner)) {
                    Some(same) if same == id => continue,
                    Some(child) => {
                        (all[child].parent, top[child]) = (Some(id), id);
                        std::mem::take(&mut feeders[child])
                    }
                    None => {
                        innermost[node] = Some(id);
                        graph.predecessors(node).to_vec()
                    }
                };
                for node in before.into_iter().filter(|&node| search.number[node].is_some()) {
                    let is_inside = search.is_ancestor(header, node);
                    is_reducible &= is_inside;
                    if is_inside { work.push(node) } else { outside.push(node) }
                }
            }
            all.push(Cycle {
                header,
                parent: None,
                is_reducible,
                depth: 1,
                height: 1,
                places: 0..1,
            });
            feeders.push(outside);
        }
        measure(&mut all);
        Cycles { all, innermost }
    }

    pub fn innermost(&self, node: Node) -> Option<CycleId> {
        self.innermost[node]
    }

    /// The cycles that hold `node`, innermost first.
    pub fn around(&self, node: Node) -> impl Iterator<Item = CycleId> {
        std::iter::successors(self.innermost[node], |&cycle| self.all[cycle].parent)
    }

    pub fn contains(&self, cycle: CycleId, node: Node) -> bool {
        self.innermost[node]
            .is_some_and(|inner| self.all[cycle].places.contains(&self.all[inner].places.start))
    }

    pub fn depth(&self, node: Node) -> usize {
        self.innermost[node].map_or(0, |cycle| self.all[cycle].depth)
    }

    pub fn headed_by(&self, node: Node) -> Option<CycleId> {
        self.innermost[node].filter(|&cycle| self.all[cycle].header == node)
    }

    /// Without these edges, the reachable graph has no cycle.
    pub fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.headed_by(to).is_some_and(|cycle| self.contains(cycle, from))
    }

    /// The outermost cycle that the edge leaves.
    pub fn left_by(&self, from: Node, to: Node) -> Option<CycleId> {
        self.around(from).take_while(|&cycle| !self.contains(cycle, to)).last()
    }
}

/// Fills in heights from the inside out, then depths and places from the outside in.
fn measure(all: &mut [Cycle]) {
    let mut outermost = 0;
    for id in 0..all.len() {
        let (size, height) = (all[id].places.end, all[id].height);
        // For now, its place counts from that of its parent.
        let taken = match all[id].parent {
            Some(parent) => {
                all[parent].height = all[parent].height.max(height + 1);
                &mut all[parent].places.end
            }
            None => &mut outermost,
        };
        let start = std::mem::replace(taken, *taken + size);
        all[id].places = start..start + size;
    }
    for id in (0..all.len()).rev() {
        let (depth, base) =
            all[id].parent.map_or((0, 0), |parent| (all[parent].depth, all[parent].places.start));
        let cycle = &mut all[id];
        cycle.depth += depth;
        cycle.places = base + cycle.places.start..base + cycle.places.end;
    }
}

/// Union-find with path halving.
fn outermost(top: &mut [CycleId], mut cycle: CycleId) -> CycleId {
    while top[cycle] != cycle {
        top[cycle] = top[top[cycle]];
        cycle = top[cycle];
    }
    cycle
}
