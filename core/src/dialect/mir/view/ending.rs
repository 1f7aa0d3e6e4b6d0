//! The branches at the end of a block, where the target's table knows them all: LLVM's `analyzeBranch`.

use smallvec::SmallVec;

use super::{HiddenEntry, Label};
use crate::dialect::mir::{Machine, Role};
use crate::ir::{BlockId, Function, OpId, Props};

/// Conditional branches, then perhaps a jump. Each names one block.
#[derive(Default)]
pub struct Ending {
    /// The last one first.
    pub branches: SmallVec<[OpId; 2]>,
    /// Without it, control falls through to the next block, unless a call never returns.
    pub jump: Option<OpId>,
}

impl Ending {
    /// None if the block ends otherwise, or with an instruction that might be a terminator.
    pub fn of(machine: &Machine, f: &Function, block: BlockId) -> Option<Ending> {
        machine.table?;
        let mut ending = Ending::default();
        let ops = f.ops_backwards(block).filter(|&op| !f[op].is(Props::IMPLICIT | Props::DEBUG));
        for (index, op) in ops.enumerate() {
            let is_simple = f[op].mentions().len() == 1 && !f[op].is(Props::PINNED);
            match machine.role(&f[op].name) {
                Role::Jump if is_simple && index == 0 => ending.jump = Some(op),
                Role::Branch if is_simple => ending.branches.push(op),
                Role::Unknown if index == 0 || !f[op].mentions().is_empty() => return None,
                _ if f[op].is(Props::TERMINATOR) => return None,
                _ => break,
            }
        }
        Some(ending)
    }

    /// Where control goes from `block` when no conditional branch is taken.
    pub fn otherwise(&self, f: &Function, block: BlockId) -> Option<BlockId> {
        if let Some(jump) = self.jump {
            return Some(f[jump].mentions()[0]);
        }
        f[block].next().filter(|&next| {
            f.successors(block).iter().any(|to| to.block == next)
                && Label::of(&f[next]).hidden_entry != Some(HiddenEntry::LandingPad)
        })
    }
}
