//! The few moves that every op is flattened with.

use super::Flattener;
use crate::dialect::cir::{Kind, kind, make};
use crate::ir::{BlockId, Builder, Op, OpId, Position, RegionId};
use crate::text::Span;

impl Flattener<'_> {
    /// Moves what follows `op` to a new block.
    pub(super) fn split_after(&mut self, op: OpId) -> BlockId {
        self.rw.split_block(Position::After(op))
    }

    /// Moves the blocks of `region` to just above `anchor`, and returns the [open](super::Progress) ones.
    pub(super) fn inline(&mut self, region: RegionId, anchor: BlockId) -> Vec<BlockId> {
        let open = self.progress.open_blocks(self.module, self.rw, region);
        self.move_above(region, anchor);
        open
    }

    pub(super) fn move_above(&mut self, region: RegionId, anchor: BlockId) {
        let home = self.rw[anchor].region();
        self.rw.move_blocks(region, home, Some(anchor));
    }

    pub(super) fn block_above(&mut self, anchor: BlockId, span: Span) -> BlockId {
        let home = self.rw[anchor].region();
        self.rw.add_block(home, Some(anchor), span)
    }

    pub(super) fn append(&mut self, block: BlockId) -> Builder<'_> {
        self.rw.build(Position::End(block))
    }

    /// Erases `op`, and gives its place and its comments to `new`.
    pub(super) fn replace(&mut self, op: OpId, mut new: Op) -> OpId {
        let old = &self.rw[op];
        (new.span, new.lead, new.trail) = (old.span, old.lead.clone(), old.trail.clone());
        let place = old.next().map_or(Position::End(old.block()), Position::Before);
        self.rw.erase(op);
        self.rw.build(place).add(new)
    }

    /// The terminators of that kind.
    pub(super) fn exits(&self, blocks: &[BlockId], wanted: Kind) -> Vec<OpId> {
        let terminators = blocks.iter().filter_map(|&block| self.rw.terminator(block));
        terminators.filter(|&op| kind(&self.rw[op]) == wanted).collect()
    }

    /// Turns the terminators of that kind into branches to `target`, and counts them.
    pub(super) fn redirect(&mut self, blocks: &[BlockId], wanted: Kind, target: BlockId) -> usize {
        let exits = self.exits(blocks, wanted);
        exits.iter().for_each(|&exit| self.branch_instead(exit, target));
        exits.len()
    }

    /// The operands of `exit` become the arguments of `target`.
    pub(super) fn branch_instead(&mut self, exit: OpId, target: BlockId) {
        let operands = self.rw[exit].operands();
        let passed = &operands[..operands.len().min(self.rw[target].args().len())];
        let jump = make::jump_with(self.rw, target, passed);
        self.rw.rewrite(exit, jump);
    }

    /// The results of `op` become arguments of `block`.
    pub(super) fn results_to_arguments(&mut self, op: OpId, block: BlockId) {
        for result in self.rw[op].results().to_vec() {
            let ty = self.rw[result].ty.clone();
            let argument = self.rw.add_argument(block, &ty);
            self.rw.replace_uses(result, argument);
        }
    }
}
