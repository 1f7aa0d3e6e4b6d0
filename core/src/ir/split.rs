//! Edge splitting, with the guard that the edge exists.

use super::{BlockId, Op, OpId, Position, Props, Rewriter, Successor};
use crate::text::Finding;

impl Rewriter {
    /// Puts a new block after `from`, on every edge from there to `to`. `jump` becomes its terminator, and
    /// is given `to` as its successor. The edges must pass no block arguments.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId, jump: Op) -> Result<BlockId, Finding> {
        let branch = self.guard_edge(from, to)?;
        let middle = self.add_block_after(from, self[branch].span);
        self.build(Position::End(middle)).add(jump.going_to([Successor::new(to, "")]));
        let edges = self[branch].successors().iter().zip(0..).filter(|edge| edge.0.block == to);
        for index in edges.map(|edge| edge.1).collect::<Vec<_>>() {
            self.set_successor(branch, index, middle);
        }
        // MIR ends a block with several branches, which name the successors that its last op lists.
        let branches =
            self.ops_backwards(from).take_while(|&op| self[op].is(Props::TERMINATOR | Props::DEBUG));
        for op in branches.collect::<Vec<_>>() {
            self.replace_mentions(op, to, middle);
        }
        for phi in self.phis(to).collect::<Vec<_>>() {
            self.replace_mentions(phi, from, middle);
        }
        Ok(middle)
    }

    /// The terminator that leads from `from` to `to`.
    pub fn guard_edge(&self, from: BlockId, to: BlockId) -> Result<OpId, Finding> {
        let last = self[from].last_op();
        last.filter(|_| self.successors(from).iter().any(|edge| edge.block == to)).ok_or_else(|| {
            let (source, target) = (self[from].name.as_str(), self[to].name.as_str());
            let message = format!("the pass asks to split `{source}` → `{target}`, which is not an edge");
            Finding::error("not-an-edge", last.map_or(self[from].span, |op| self[op].span), message)
                .related(self[to].span, format!("`{target}` is no successor of `{source}`"))
                .on_path([source, target])
        })
    }

    fn replace_mentions(&mut self, op: OpId, old: BlockId, new: BlockId) {
        let mentions = self[op].mentions().iter().zip(0..).filter(|mention| *mention.0 == old);
        for index in mentions.map(|mention| mention.1).collect::<Vec<_>>() {
            self.set_mention(op, index, new);
        }
    }
}
