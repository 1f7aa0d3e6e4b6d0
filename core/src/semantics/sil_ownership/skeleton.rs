//! Shrinks the control flow to the blocks that matter to one piece of memory: Choi, Cytron and Ferrante's
//! sparse evaluation graph. A function with many long-lived variables then costs their uses, not their lives.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Digraph, Dominators, Frontiers, Node, frontiers};

pub struct Dominance {
    /// The places in the dominator tree's preorder of each node and those that it dominates.
    subtrees: Vec<Range<usize>>,
    frontiers: Frontiers,
}

pub struct Skeleton {
    /// The block behind each node of `graph`, the root first.
    pub blocks: Vec<Node>,
    pub index: FxHashMap<Node, usize>,
    /// An edge stands for paths through no other of the blocks that were asked for. None leads to the root.
    pub graph: Digraph,
}

impl Dominance {
    pub fn new(graph: &Digraph) -> Dominance {
        let dominators = Dominators::new(graph);
        Dominance {
            subtrees: (0..graph.len()).map(|node| dominators.subtree(node)).collect(),
            frontiers: frontiers(graph, &dominators),
        }
    }

    /// A node dominates itself.
    pub fn dominates(&self, a: Node, b: Node) -> bool {
        !self.subtrees[b].is_empty() && self.subtrees[a].contains(&self.subtrees[b].start)
    }

    /// `root`, `wanted`, and the blocks where paths from them meet on the way to one of them.
    pub fn skeleton(
        &self,
        graph: &Digraph,
        root: Node,
        wanted: impl Iterator<Item = Node>,
    ) -> Skeleton {
        let (mut blocks, mut index) = (Vec::new(), FxHashMap::default());
        let mut enter = |blocks: &mut Vec<Node>, node| {
            *index.entry(node).or_insert_with(|| {
                blocks.push(node);
                blocks.len() - 1
            })
        };
        [root].into_iter().chain(wanted).for_each(|node| _ = enter(&mut blocks, node));
        let merges = self.merges(&blocks);
        let territories = self.territories(blocks.iter().chain(&merges).copied().collect());
        let (mut edges, mut to) = (Vec::new(), 1);
        while let Some(&node) = blocks.get(to) {
            // Where nothing merges, the state is that of the immediate dominator, which one way in shows.
            let is_way_in = |&&from: &&Node| merges.contains(&node) || !self.dominates(node, from);
            let places =
                graph.predecessors(node).iter().filter(is_way_in).map(|&from| &self.subtrees[from]);
            for place in places.filter(|subtree| !subtree.is_empty()).map(|subtree| subtree.start) {
                let territory =
                    territories[..territories.partition_point(|it| it.0 <= place)].last();
                edges.extend(
                    territory.and_then(|it| it.1).map(|from| (enter(&mut blocks, from), to)),
                );
            }
            to += 1;
        }
        Skeleton { graph: Digraph::new(blocks.len(), edges), blocks, index }
    }

    /// The iterated dominance frontier. Only in a sketch do paths from outside the root's reach matter.
    fn merges(&self, blocks: &[Node]) -> FxHashSet<Node> {
        let (root, mut merges) = (blocks[0], FxHashSet::default());
        let is_closed = blocks.iter().all(|&node| self.dominates(root, node));
        let mut open = blocks[usize::from(is_closed)..].to_vec();
        while let Some(node) = open.pop() {
            let frontier = self.frontiers[node].iter().copied();
            let inside = frontier
                .filter(|&merge| !is_closed || merge != root && self.dominates(root, merge));
            open.extend(inside.filter(|&merge| merges.insert(merge)));
        }
        merges
    }

    /// The places in preorder from which on another of `nodes`, or none, is the nearest dominator.
    fn territories(&self, mut nodes: Vec<Node>) -> Vec<(usize, Option<Node>)> {
        nodes.retain(|&node| !self.subtrees[node].is_empty());
        nodes.sort_by_key(|&node| self.subtrees[node].start);
        let (mut territories, mut around) = (Vec::new(), Vec::new());
        for next in nodes.into_iter().map(Some).chain([None]) {
            while let Some(left) =
                around.pop_if(|outer| next.is_none_or(|next| !self.dominates(*outer, next)))
            {
                territories.push((self.subtrees[left].end, around.last().copied()));
            }
            territories.extend(next.map(|node| (self.subtrees[node].start, next)));
            around.extend(next);
        }
        territories
    }
}
