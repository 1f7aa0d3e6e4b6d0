//! The branches at the end of a block, where the target's table knows them all: LLVM's `analyzeBranch`.

use smallvec::SmallVec;

use super::{Kind, Machine};
use crate::ir::{Block, BlockId, Function, OpId, Props};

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
            match machine.kind(&f[op].name) {
                Kind::Jump if is_simple && index == 0 => ending.jump = Some(op),
                Kind::Branch if is_simple => ending.branches.push(op),
                Kind::Unknown if index == 0 || !f[op].mentions().is_empty() => return None,
                _ if f[op].is(Props::TERMINATOR) => return None,
                _ => break,
            }
        }
        Some(ending)
    }
}

/// How control gets into `block` other than by a branch, if its label says that it does.
pub fn hidden_entry(block: &Block) -> Option<&'static str> {
    let attributes = &block.label[block.label.find('(')?..];
    if attributes.contains("landing-pad") {
        Some("that is a landing pad")
    } else {
        attributes.contains("inlineasm-br-indirect-target").then_some("inline assembly jumps there")
    }
}
