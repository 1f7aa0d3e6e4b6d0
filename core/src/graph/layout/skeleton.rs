//! The trees that the layout hangs on. Unlike the analyses, they take in blocks that nothing leads to.

use crate::analysis::{CycleId, Cycles, Digraph, Dominators, Node};

pub struct Skeleton {
    /// The entry, then enough other blocks to lead to all the rest.
    pub roots: Vec<Node>,
    /// The blocks that each block alone leads to, in the order of its successors.
    pub arms: Vec<Vec<Node>>,
    /// The other blocks that it immediately dominates, in the order of the text.
    pub joins: Vec<Vec<Node>>,
    /// For a join that is not the first of its dominator, that dominator.
    pub late_join_of: Vec<Option<Node>>,
    pub is_reachable: Vec<bool>,
    /// Of the graph below one more root, where each node's number is one higher.
    cycles: Cycles,
}

impl Skeleton {
    pub fn new(graph: &Digraph) -> Skeleton {
        let n = graph.len();
        let (mut roots, mut root_of) = (Vec::new(), vec![None; n]);
        let sources = (0..n).filter(|&node| node == 0 || graph.predecessors(node).is_empty());
        for root in sources.chain(0..n) {
            roots.extend(root_of[root].is_none().then_some(root));
            let mut stack = vec![root];
            while let Some(node) = stack.pop() {
                if root_of[node].is_none() {
                    root_of[node] = Some(root);
                    stack.extend(graph.successors(node));
                }
            }
        }
        // An edge into what an earlier root reaches closes no cycle, and should not disturb that tree.
        let kept = graph
            .edges()
            .filter(|&(from, to)| root_of[from] == root_of[to])
            .map(|(from, to)| (from + 1, to + 1));
        let rooted = Digraph::new(n + 1, roots.iter().map(|root| (0, root + 1)).chain(kept));
        let (cycles, dominators) = (Cycles::new(&rooted), Dominators::new(&rooted));
        let is_arm: Vec<bool> = (0..=n)
            .map(|to| {
                rooted
                    .predecessors(to)
                    .iter()
                    .copied()
                    .filter(|&from| !dominators.dominates(to, from))
                    .eq(dominators.parent(to))
            })
            .collect();
        let (mut arms, mut joins) = (vec![Vec::new(); n], vec![Vec::new(); n]);
        let mut late_join_of = vec![None; n];
        for node in 1..=n {
            let below = rooted
                .successors(node)
                .iter()
                .filter(|&&to| is_arm[to] && dominators.parent(to) == Some(node));
            arms[node - 1].extend(below.map(|to| to - 1));
            if let Some(parent @ 1..) = dominators.parent(node).filter(|_| !is_arm[node]) {
                late_join_of[node - 1] = joins[parent - 1].first().map(|_| parent - 1);
                joins[parent - 1].push(node - 1);
            }
        }
        Skeleton {
            roots,
            arms,
            joins,
            late_join_of,
            is_reachable: root_of.iter().map(|&root| root == Some(0)).collect(),
            cycles,
        }
    }

    pub fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.cycles.is_back_edge(from + 1, to + 1)
    }

    pub fn cycle_count(&self) -> usize {
        self.cycles.all.len()
    }

    pub fn cycle_of(&self, node: Node) -> Option<CycleId> {
        self.cycles.innermost(node + 1)
    }

    pub fn cycle_around(&self, cycle: CycleId) -> Option<CycleId> {
        self.cycles.all[cycle].parent
    }

    pub fn cycle_left_by(&self, from: Node, to: Node) -> Option<CycleId> {
        self.cycles.left_by(from + 1, to + 1)
    }

    pub fn header(&self, cycle: CycleId) -> Node {
        self.cycles.all[cycle].header - 1
    }
}
