//! Dominators and post-dominators by Georgiadis's Semi-NCA algorithm.

use std::ops::Range;

use super::digraph::Search;
use super::{Digraph, Node};

pub struct Dominators {
    /// Edges lead from each immediate dominator to its children.
    tree: Digraph,
    walk: Search,
    /// The nodes of the graph; a post-dominator tree has one more, as its root.
    nodes: usize,
}

/// Something that the algorithm has settled. Each kind is settled for all nodes before the next.
pub enum Milestone {
    Numbered { node: Node, number: usize, parent: Option<Node> },
    Semidominator { node: Node, semi: Node },
    Dominator { node: Node, dominator: Node },
}

impl Dominators {
    pub fn new(graph: &Digraph) -> Dominators {
        Dominators::watched(graph, |_| {})
    }

    pub fn watched(graph: &Digraph, watch: impl FnMut(Milestone)) -> Dominators {
        Dominators::from_root(graph, 0, graph.len(), watch)
    }

    /// Every node without successors is an exit, and so is one node of each loop that never ends.
    pub fn post(graph: &Digraph) -> Dominators {
        let root = graph.len();
        let reversed = graph.edges().map(|(from, to)| (to, from));
        let edges = reversed.chain(exits(graph).into_iter().map(|exit| (root, exit)));
        Dominators::from_root(&Digraph::new(root + 1, edges), root, root, |_| {})
    }

    /// As in LLVM, a node dominates itself, and every node dominates one that cannot be reached.
    pub fn dominates(&self, a: Node, b: Node) -> bool {
        !self.is_reachable(b) || self.walk.is_ancestor(a, b)
    }

    /// The places in the tree's preorder of `node` and those that it dominates. Empty if it cannot be reached.
    pub fn subtree(&self, node: Node) -> Range<usize> {
        self.walk.subtree(node)
    }

    pub fn is_reachable(&self, node: Node) -> bool {
        self.walk.number[node].is_some()
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        self.walk.parent[node].filter(|&parent| parent < self.nodes)
    }

    /// In the order in which a depth-first search of the graph meets them.
    pub fn children(&self, node: Node) -> &[Node] {
        self.tree.successors(node)
    }

    fn from_root(
        graph: &Digraph,
        root: Node,
        nodes: usize,
        mut watch: impl FnMut(Milestone),
    ) -> Dominators {
        let Search { preorder, number, parent, .. } = graph.search(root);
        for (number, &node) in preorder.iter().enumerate() {
            watch(Milestone::Numbered { node, number, parent: parent[node] });
        }

        // From here to the tree, nodes go by their place in preorder.
        let mut idom: Vec<usize> =
            preorder.iter().map(|&v| parent[v].and_then(|p| number[p]).unwrap_or(0)).collect();
        let mut semi: Vec<usize> = (0..preorder.len()).collect();
        let (mut ancestor, mut least, mut path) = (idom.clone(), semi.clone(), Vec::new());
        for w in (1..preorder.len()).rev() {
            for v in graph.predecessors(preorder[w]).iter().filter_map(|&v| number[v]) {
                // Compress the path from v through the nodes that are done.
                let mut top = v;
                while top > w && ancestor[top] > w {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[ancestor[below]]);
                    ancestor[below] = ancestor[top];
                }
                semi[w] = semi[w].min(least[v]);
            }
            least[w] = semi[w];
            watch(Milestone::Semidominator { node: preorder[w], semi: preorder[semi[w]] });
        }

        // The nearest common ancestor of a node's parent and its semidominator.
        for w in 1..preorder.len() {
            while idom[w] > semi[w] {
                idom[w] = idom[idom[w]];
            }
            watch(Milestone::Dominator { node: preorder[w], dominator: preorder[idom[w]] });
        }

        let tree = Digraph::new(
            graph.len(),
            (1..preorder.len()).map(|w| (preorder[idom[w]], preorder[w])),
        );
        Dominators { walk: tree.search(root), tree, nodes }
    }
}

/// Nodes such that every node reaches one of them.
pub(super) fn exits(graph: &Digraph) -> Vec<Node> {
    let (mut exits, mut covered) = (Vec::new(), vec![false; graph.len()]);
    let ends = (0..graph.len()).filter(|&node| graph.successors(node).is_empty());
    // Postorder starts at the far end of an endless loop, so one exit serves all that leads there.
    let postorder = std::iter::once_with(|| graph.search(0).postorder).flatten();
    let (mut stack, mut left) = (Vec::new(), graph.len());
    for exit in ends.chain(postorder).chain(0..graph.len()) {
        exits.extend((!covered[exit]).then_some(exit));
        stack.push(exit);
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut covered[node], true) {
                stack.extend(graph.predecessors(node));
                left -= 1;
            }
        }
        if left == 0 {
            break;
        }
    }
    exits
}
