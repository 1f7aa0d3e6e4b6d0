//! Control flow as it is drawn. For flat code that is the blocks and their successors. A dialect with
//! regions cuts its blocks where control enters or leaves one.

use compact_str::CompactString;

use crate::analysis::{Cfg, Digraph, Node};
use crate::ir::{BlockId, EdgeKind, Function, OpId};

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// In the order of the text, the entry first.
    pub nodes: Vec<FlowNode>,
    /// One for each successor, so two may have the same ends.
    pub edges: Vec<FlowEdge>,
}

/// A run of ops of one block.
#[derive(Clone, Debug)]
pub struct FlowNode {
    /// Unique in the function. The paths of findings are made of these.
    pub name: CompactString,
    pub block: BlockId,
    pub ops: Vec<OpId>,
    /// The nearest regions around it, outermost first: `while › body`. Empty in the body of the function.
    pub band: String,
}

#[derive(Clone, Debug)]
pub struct FlowEdge {
    pub from: Node,
    pub to: Node,
    pub kind: EdgeKind,
}

impl FlowNode {
    /// Whether it is the first run of its block, and so has the label and the arguments.
    pub fn starts_block(&self, f: &Function) -> bool {
        self.ops.first().copied() == f[self.block].first_op()
    }
}

impl Flow {
    pub fn of_blocks(f: &Function) -> Flow {
        let (cfg, mut flow) = (Cfg::new(f, f.body()), Flow::default());
        for (from, &block) in cfg.blocks().iter().enumerate() {
            let (name, ops) = (f[block].name.clone(), f.ops(block).collect());
            flow.nodes.push(FlowNode { name, block, ops, band: String::new() });
            let edges = f.successors(block).iter();
            flow.edges.extend(edges.map(|to| FlowEdge {
                from,
                to: cfg.node(to.block),
                kind: to.kind.clone(),
            }));
        }
        flow
    }

    pub fn digraph(&self) -> Digraph {
        Digraph::new(self.nodes.len(), self.edges.iter().map(|edge| (edge.from, edge.to)))
    }
}
