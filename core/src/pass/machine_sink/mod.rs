//! LLVM's MachineSink: moves an instruction out of a block that branches, down to the paths that use it.
//!
//! A *sweep* walks each block bottom-up and moves what it can. Where a move needs a new block on an edge,
//! it only asks for one; edges are split when the sweep ends, so the graph stays fixed during it and the
//! instruction follows in the next. Sweeps repeat until one changes nothing.
//!
//! | File | Decides |
//! |---|---|
//! | `sweep` | what may move, and moves it |
//! | `destination` | where to, and whether that pays |
//! | `memory` | whether a load may get there |
//! | `splits` | which edges are worth splitting and may be split; the switch is here |
//! | `debug_values` | what becomes of debug values |
//! | `target` | what the algorithm has to ask of a dialect; `llvm_ir` and `mir` answer |

mod debug_values;
mod destination;
mod llvm_ir;
mod memory;
mod mir;
mod shape;
mod splits;
mod stay;
mod sweep;
mod target;

use self::shape::Shape;
use self::stay::Refusals;
use self::sweep::Sweep;
use self::target::Target;
use crate::dialect;
use crate::dialect::mir::view::has_guessed_successors;
use crate::ir::{Rewriter, StepKind, Subject};
use crate::text::Finding;

pub fn on_ir(
    module: &dialect::llvm::Module<'_>,
    rw: &mut Rewriter,
    bug: bool,
) -> Result<(), Finding> {
    run(&llvm_ir::LlvmIr::new(module, rw), rw, bug)
}

pub fn on_mir(
    module: &dialect::mir::Module<'_>,
    rw: &mut Rewriter,
    bug: bool,
) -> Result<(), Finding> {
    if !rw.is_ssa {
        let message = "nothing moves: the function has left SSA form. `llc -stop-before=machine-sink` prints it in time";
        rw.raise(Finding::note("not-ssa", rw.span, message));
        return Ok(());
    }
    let Some(table) = module.machine.table else {
        let message = "nothing moves: only the opcodes and registers of x86 and AArch64 are known";
        rw.raise(Finding::note("unknown-target", rw.span, message));
        return Ok(());
    };
    let guessed = rw.blocks(rw.body()).find(|&block| has_guessed_successors(rw, block));
    if let Some(block) = guessed {
        rw.step(StepKind::Refusal, Subject::Block(block), |f| {
            format!(
                "Nothing moves: `{}` lists no successors, and ends with an unknown opcode",
                f[block].name
            )
        });
        return Ok(());
    }

    let target = mir::Mir::new(module, table, rw);
    let outcome = run(&target, rw, bug);
    target.finish(rw);
    outcome
}

fn run(target: &impl Target, rw: &mut Rewriter, bug: bool) -> Result<(), Finding> {
    if rw.is_fragment {
        let words = |_: &Rewriter| {
            "Nothing moves: part of the function is missing, and may use any value".to_owned()
        };
        rw.step(StepKind::Refusal, Subject::Function, words);
        return Ok(());
    }
    let (mut shape, mut refusals) = (Shape::new(rw, target), Refusals::default());
    for number in 1.. {
        let events = rw.events().len();
        let splits = Sweep::new(target, &shape, &mut refusals, bug).run(rw);
        if splits.perform(target, rw, &mut refusals)? {
            shape = Shape::new(rw, target);
        }
        let is_settled = rw.events().len() == events;
        let verdict = if is_settled {
            "changed nothing, so it is the last"
        } else {
            "made changes, so another follows"
        };
        rw.step(StepKind::Note, Subject::Function, |_| format!("Sweep {number} {verdict}"));
        if is_settled {
            break;
        }
    }
    Ok(())
}
