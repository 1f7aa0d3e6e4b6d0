use std::collections::VecDeque;
use std::ops::Range;

pub type Node = usize;

/// A directed graph without parallel edges. Node 0 is the entry.
#[derive(Clone, Debug, Default)]
pub struct Digraph {
    successors: Lists,
    predecessors: Lists,
}

/// A list of nodes for each node, all in one vector.
#[derive(Clone, Debug, Default)]
struct Lists {
    /// One more than there are lists.
    starts: Vec<usize>,
    items: Vec<Node>,
}

impl Lists {
    /// A counting sort of `(list, item)`, which keeps the order within each list.
    fn new(lists: usize, pairs: &[(Node, Node)]) -> Lists {
        let (mut starts, mut items) = (vec![0; lists + 1], vec![0; pairs.len()]);
        pairs.iter().for_each(|&(list, _)| starts[list] += 1);
        (0..lists).for_each(|list| starts[list + 1] += starts[list]);
        for &(list, item) in pairs.iter().rev() {
            starts[list] -= 1;
            items[starts[list]] = item;
        }
        Lists { starts, items }
    }

    fn of(&self, node: Node) -> &[Node] {
        &self.items[self.starts[node]..self.starts[node + 1]]
    }
}

/// A depth-first search, which takes successors in their order.
pub struct Search {
    pub preorder: Vec<Node>,
    pub postorder: Vec<Node>,
    /// Each node's place in `preorder`, if it was reached.
    pub number: Vec<Option<usize>>,
    pub parent: Vec<Option<Node>>,
    /// One past the last place in `preorder` of a node's descendants.
    end: Vec<usize>,
}

impl Digraph {
    /// Successors keep the order of `edges`; a repeated edge counts once.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (Node, Node)>) -> Digraph {
        let listed = Lists::new(nodes, &Vec::from_iter(edges));
        let (mut pairs, mut last_source) =
            (Vec::with_capacity(listed.items.len()), vec![nodes; nodes]);
        for from in 0..nodes {
            let is_new = |&&to: &&Node| std::mem::replace(&mut last_source[to], from) != from;
            pairs.extend(listed.of(from).iter().filter(is_new).map(|&to| (from, to)));
        }
        let successors =
            if pairs.len() == listed.items.len() { listed } else { Lists::new(nodes, &pairs) };
        pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
        Digraph { successors, predecessors: Lists::new(nodes, &pairs) }
    }

    pub fn len(&self) -> usize {
        self.successors.starts.len().saturating_sub(1)
    }

    pub fn successors(&self, node: Node) -> &[Node] {
        self.successors.of(node)
    }

    /// In ascending order.
    pub fn predecessors(&self, node: Node) -> &[Node] {
        self.predecessors.of(node)
    }

    pub fn has_edge(&self, from: Node, to: Node) -> bool {
        self.predecessors(to).binary_search(&from).is_ok()
    }

    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> {
        (0..self.len()).flat_map(|from| self.successors(from).iter().map(move |&to| (from, to)))
    }

    pub fn reversed(&self) -> Digraph {
        Digraph::new(self.len(), self.edges().map(|(from, to)| (to, from)))
    }

    pub fn search(&self, root: Node) -> Search {
        let n = self.len();
        let mut search = Search {
            preorder: Vec::with_capacity(n),
            postorder: Vec::with_capacity(n),
            number: vec![None; n],
            parent: vec![None; n],
            end: vec![0; n],
        };
        let mut stack = Vec::with_capacity(n);
        let mut enter = (root < n).then_some(root);
        loop {
            if let Some(node) = enter {
                search.number[node] = Some(search.preorder.len());
                search.parent[node] = stack.last().map(|&(parent, _)| parent);
                search.preorder.push(node);
                stack.push((node, self.successors(node).iter()));
            }
            let Some((node, ahead)) = stack.last_mut() else { break };
            enter = ahead.copied().find(|&next| search.number[next].is_none());
            if enter.is_none() {
                search.end[*node] = search.preorder.len();
                search.postorder.push(*node);
                stack.pop();
            }
        }
        search
    }

    /// The reachable nodes, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Node> {
        self.search(0).postorder.into_iter().rev().collect()
    }

    /// A shortest path from `from` to `to`, both included, whose inner nodes are all `open`.
    pub fn shortest_path(
        &self,
        from: Node,
        to: Node,
        open: impl Fn(Node) -> bool,
    ) -> Option<Vec<Node>> {
        // From the end backwards, so that the links read forwards.
        let mut next = rustc_hash::FxHashMap::from_iter([(to, None)]);
        let mut queue = VecDeque::from([to]);
        while !next.contains_key(&from) {
            let node = queue.pop_front()?;
            for &before in self.predecessors(node) {
                if (before == from || open(before)) && !next.contains_key(&before) {
                    next.insert(before, Some(node));
                    queue.push_back(before);
                }
            }
        }
        Some(std::iter::successors(Some(from), |node| next[node]).collect())
    }
}

impl Search {
    /// The places in `preorder` of a node and its descendants. Empty if it was not reached.
    pub fn subtree(&self, node: Node) -> Range<usize> {
        self.number[node].map_or(0..0, |place| place..self.end[node])
    }

    /// A node is its own ancestor.
    pub fn is_ancestor(&self, ancestor: Node, node: Node) -> bool {
        self.number[node].is_some_and(|place| self.subtree(ancestor).contains(&place))
    }
}
