//! Takes the paths that cannot be taken out of the function, as Swift does before it decides anything.

use crate::analysis::Cfg;
use crate::dialect::sil;
use crate::dialect::sil::make::{self, Instruction};
use crate::ir::{OpId, Position, Rewriter, StepKind, Subject};
use crate::semantics::sil_ownership::Cut;
use crate::semantics::sil_variables::dead_paths;

/// Says whether there was such a path.
pub fn cut(module: &sil::Module<'_>, rw: &mut Rewriter) -> bool {
    let cuts = dead_paths::find(module, rw);
    for &cut in &cuts {
        match cut {
            Cut::Branch { branch, taken } => fold(module, rw, branch, taken),
            Cut::NoReturn { call, at } => end_path(module, rw, call, at),
        }
    }
    !cuts.is_empty()
}

pub fn erase_dead_blocks(rw: &mut Rewriter) {
    let cfg = Cfg::new(rw, rw.body());
    let search = cfg.search(0);
    for node in (0..cfg.len()).filter(|&node| search.number[node].is_none()) {
        rw.erase_block(cfg.block(node));
    }
    rw.step(StepKind::Change, Subject::Function, |_| {
        "The code that no path reaches any more is deleted".to_owned()
    });
}

fn fold(module: &sil::Module<'_>, rw: &mut Rewriter, branch: OpId, taken: usize) {
    let to = rw[branch].successors()[taken].block;
    make::replace(module, rw, branch, Instruction::Jump((to, &[])));
    rw.step(StepKind::Change, Subject::Op(branch), |_| {
        format!("The condition is the literal `{}`, so only one way is taken", taken == 0)
    });
}

/// What follows the call moves to the end of the function, so that the other blocks keep their numbers
/// in the paths of errors.
fn end_path(module: &sil::Module<'_>, rw: &mut Rewriter, call: OpId, at: Position) {
    let rest = rw.split_block(at);
    let block = rw[rest].previous().expect("it was split off");
    rw.move_block(rest, rw.body(), None);

    let end = make::op(module, rw, Instruction::Unreachable).at(rw[call].span);
    rw.build(Position::End(block)).add(end);
    rw.step(StepKind::Change, Subject::Op(call), |_| {
        "This call never returns, so its path ends here".to_owned()
    });
}
