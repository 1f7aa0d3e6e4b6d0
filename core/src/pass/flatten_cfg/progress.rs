//! Most blocks are finished long before the ops around them are. Looking through them again for each of
//! those would cost a function's size times its depth.

use slotmap::SecondaryMap;

use crate::dialect::cir::view::is_marked;
use crate::dialect::cir::{Kind, Module, kind};
use crate::ir::{BlockId, Function, Op, Props, RegionId};

#[derive(Default)]
pub struct Progress {
    finished: SecondaryMap<BlockId, ()>,
    /// The successors of all blocks that have been looked at.
    targets: SecondaryMap<BlockId, ()>,
}

impl Progress {
    /// The entry of a flat region, and then the blocks that an op around it may have to change.
    pub fn open_blocks(
        &mut self,
        module: &Module<'_>,
        f: &Function,
        region: RegionId,
    ) -> Vec<BlockId> {
        let mut open = Vec::new();
        for block in f.blocks(region) {
            if !self.finished.contains_key(block) {
                self.targets.extend(f.successors(block).iter().map(|to| (to.block, ())));
                if open.is_empty() || f.ops(block).any(|op| is_unsettled(module, &f[op])) {
                    open.push(block);
                } else {
                    self.finished.insert(block, ());
                }
            }
        }
        open
    }

    /// For one of the [open blocks](Self::open_blocks).
    pub fn has_predecessor(&self, block: BlockId) -> bool {
        self.targets.contains_key(block)
    }
}

/// An exit, a label, or a part of an exception's way.
fn is_unsettled(module: &Module<'_>, op: &Op) -> bool {
    match kind(op) {
        Kind::Label | Kind::Initiate | Kind::CatchParam | Kind::Resume => true,
        Kind::Call | Kind::Throw => is_marked(op) || module.may_throw(op),
        Kind::Stop => false,
        _ => op.is(Props::TERMINATOR) && op.successors().is_empty(),
    }
}
