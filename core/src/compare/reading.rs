//! How a version uses a variable. To fold what a constant holds, a pass has to take away a read of it or a
//! comparison of what was read, or else move where a loop starts to read.

use rustc_hash::FxHashSet;

use super::pair::Side;
use super::symbols::globals_in;
use crate::dialect::llvm::view::{Instruction, Operand};
use crate::ir::OpId;

/// How far an address is followed back, and how widely.
const MAX_STEPS: usize = 8;

#[derive(Default, PartialEq)]
pub struct Reading {
    pub writes: bool,
    pub reads: usize,
    comparisons: usize,
    /// All loads and calls of the function, if its address or a copy of it may lead to any of them.
    possible_reads: usize,
    /// One for each read whose address goes back to a PHI.
    walks: Vec<Walk>,
}

/// A loop that is rotated or peeled keeps its load, but the first turn is folded, and the load starts later.
#[derive(PartialEq)]
struct Walk {
    /// How many instructions lie between the PHI and the read.
    steps: usize,
    /// The constants among the PHI's values.
    starts: Vec<Operand>,
}

pub fn reading(side: &Side<'_>, name: &str) -> Reading {
    let f = side.function;
    let is_named = |operand: &Operand| {
        let mut names = Vec::new();
        globals_in(operand, &mut names);
        names.contains(&name)
    };

    // The values that may point into it, and those that are computed from what it holds.
    let mut pointers = FxHashSet::default();
    let mut contents = FxHashSet::default();
    let mut reading = Reading::default();
    let mut has_escaped = false;
    for _ in 0..3 {
        reading = Reading::default();
        for &op in &side.ops {
            let Some(instruction) = side.instruction(op) else { continue };
            let points =
                |it: &Operand| is_named(it) || it.local().is_some_and(|it| pointers.contains(&it));
            let mut takes_pointer = false;
            instruction.for_each_operand(|operand| takes_pointer |= points(operand));
            let takes_contents = f[op].operands().iter().any(|operand| contents.contains(operand));
            let results = f[op].results().iter().copied();

            match instruction {
                Instruction::Store { pointer, .. } if points(pointer) => reading.writes = true,
                // Whoever gets the address may read through it.
                Instruction::Load { .. }
                | Instruction::Store { .. }
                | Instruction::Call(_)
                | Instruction::Invoke { .. }
                    if takes_pointer =>
                {
                    reading.reads += 1;
                    reading.walks.extend(walk(side, op));
                    has_escaped |= !matches!(instruction, Instruction::Load { .. });
                    contents.extend(results);
                }
                Instruction::IntCompare { .. }
                | Instruction::FloatCompare { .. }
                | Instruction::Switch { .. } => {
                    reading.comparisons += usize::from(takes_contents);
                }
                _ => {
                    if takes_pointer {
                        pointers.extend(results.clone());
                    }
                    if takes_contents {
                        contents.extend(results);
                    }
                }
            }
        }
    }

    if has_escaped {
        let may_read =
            |it: &&Instruction| matches!(it, Instruction::Load { .. }) || it.call().is_some();
        reading.possible_reads = side.instructions().filter(may_read).count();
    }
    reading
}

fn walk(side: &Side<'_>, read: OpId) -> Option<Walk> {
    let f = side.function;
    let mut ops = vec![read];
    for steps in 0..MAX_STEPS {
        let operands = ops.iter().flat_map(|&op| f[op].operands());
        ops = operands.filter_map(|&value| f[value].defining_op()).take(MAX_STEPS).collect();
        for &op in &ops {
            if let Some(Instruction::Phi { incoming, .. }) = side.instruction(op) {
                let constants = incoming.iter().map(|it| &it.0).filter(|it| it.local().is_none());
                return Some(Walk { steps, starts: constants.cloned().collect() });
            }
        }
    }
    None
}
