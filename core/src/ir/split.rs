//! Edge splitting, with the guard that the edge exists.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BlockId, Function, Op, OpId, Position, Props, Rewriter, Successor};
use crate::text::Finding;

/// Where edges are spelled, for a batch of splits: a large switch or PHI is read once, not once for each edge.
#[derive(Default)]
pub struct EdgeIndex {
    /// By source and then by target, places among the successors of a terminator.
    outgoing: FxHashMap<BlockId, Places>,
    /// By target and then by source, places among the entries of PHIs.
    incoming: FxHashMap<BlockId, Places>,
}

type Places = FxHashMap<BlockId, SmallVec<[(OpId, usize); 1]>>;

impl EdgeIndex {
    /// The edges from `from` to `to`, as they were before the batch.
    pub fn edges(&mut self, f: &Function, from: BlockId, to: BlockId) -> &[(OpId, usize)] {
        let places = self.outgoing.entry(from).or_insert_with(|| {
            let mut places = Places::default();
            for (index, edge) in f.successors(from).iter().enumerate() {
                places
                    .entry(edge.block)
                    .or_default()
                    .extend(f[from].last_op().map(|op| (op, index)));
            }
            places
        });
        places.get(&to).map_or(&[], |found| found)
    }

    fn entries(&mut self, f: &Function, from: BlockId, to: BlockId) -> &[(OpId, usize)] {
        let places = self.incoming.entry(to).or_insert_with(|| {
            let mut places = Places::default();
            for phi in f.phis(to) {
                for (index, &source) in f[phi].mentions().iter().enumerate() {
                    places.entry(source).or_default().push((phi, index));
                }
            }
            places
        });
        places.get(&from).map_or(&[], |found| found)
    }

    /// For when the PHIs of `block` have lost entries.
    pub fn forget_phis(&mut self, block: BlockId) {
        self.incoming.remove(&block);
    }
}

impl Rewriter {
    /// Puts a new block after `from`, on every edge from there to `to`. `jump` becomes its terminator, and
    /// is given `to` as its successor. The edges must pass no block arguments. A batch splits a pair once.
    pub fn split_edge(
        &mut self,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
        jump: Op,
    ) -> Result<BlockId, Finding> {
        let edges = index.edges(self, from, to);
        let &(branch, _) = edges.first().ok_or_else(|| not_an_edge(self, from, to))?;
        let middle = self.add_block_after(from, self[branch].span);
        self.build(Position::End(middle)).add(jump.going_to([Successor::plain(to)]));
        edges.iter().for_each(|&(branch, edge)| self.set_successor(branch, edge, middle));
        // MIR ends a block with several branches, which name the successors that its last op lists.
        let branches = self
            .ops_backwards(from)
            .take_while(|&op| self[op].is(Props::TERMINATOR | Props::DEBUG));
        let mentions = branches.flat_map(|op| {
            self[op].mentions().iter().zip(0..).map(move |(&block, at)| (block, op, at))
        });
        for (_, op, at) in mentions.filter(|mention| mention.0 == to).collect::<Vec<_>>() {
            self.set_mention(op, at, middle);
        }
        index
            .entries(self, from, to)
            .iter()
            .for_each(|&(phi, entry)| self.set_mention(phi, entry, middle));
        Ok(middle)
    }
}

fn not_an_edge(f: &Function, from: BlockId, to: BlockId) -> Finding {
    let (source, target) = (f[from].name.as_str(), f[to].name.as_str());
    let message = format!("the pass asks to split `{source}` → `{target}`, which is not an edge");
    Finding::error("not-an-edge", f[from].last_op().map_or(f[from].span, |op| f[op].span), message)
        .related(f[to].span, format!("`{target}` is no successor of `{source}`"))
        .on_path([source, target])
}
