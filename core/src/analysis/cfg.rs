use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::{Digraph, Node};
use crate::ir::{BlockId, Function, RegionId};

/// The blocks of one region as a [`Digraph`], numbered in the order of the text.
pub struct Cfg {
    graph: Digraph,
    blocks: Vec<BlockId>,
    nodes: FxHashMap<BlockId, Node>,
}

impl Cfg {
    pub fn new(f: &Function, region: RegionId) -> Cfg {
        let blocks: Vec<BlockId> = f.blocks(region).collect();
        let nodes: FxHashMap<BlockId, Node> = blocks.iter().copied().zip(0..).collect();
        let edges = blocks.iter().enumerate().flat_map(|(from, &block)| {
            f.successors(block)
                .iter()
                .filter_map(|to| nodes.get(&to.block))
                .map(move |&to| (from, to))
        });
        Cfg { graph: Digraph::new(blocks.len(), edges), blocks, nodes }
    }

    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    pub fn block(&self, node: Node) -> BlockId {
        self.blocks[node]
    }

    pub fn node(&self, block: BlockId) -> Node {
        self.nodes[&block]
    }

    /// The names of the blocks on `path`, as a finding lists them.
    pub fn names(&self, f: &Function, path: impl IntoIterator<Item = Node>) -> Vec<String> {
        path.into_iter().map(|node| f[self.block(node)].name.to_string()).collect()
    }
}

impl Deref for Cfg {
    type Target = Digraph;

    fn deref(&self) -> &Digraph {
        &self.graph
    }
}
