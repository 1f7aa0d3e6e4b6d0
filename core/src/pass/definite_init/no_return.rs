//! SILGen lets control flow on after a call of `fatalError` and the like. Those paths have to go first, or
//! they would count as paths that set nothing.

use crate::analysis::Cfg;
use crate::dialect::sil::{self, type_of};
use crate::ir::{Function, OpId, Position, Rewriter, StepKind, Subject};

/// Ends the block at each call that returns `Never`, and says whether there was one. What followed moves
/// to the end of the function, so that the other blocks keep their numbers in the paths of errors.
pub fn cut(module: &sil::Module<'_>, rw: &mut Rewriter) -> bool {
    let places: Vec<_> = rw
        .blocks(rw.body())
        .filter_map(|block| rw.ops(block).find_map(|op| Some((op, end_of_path(rw, op)?))))
        .collect();
    for &(call, at) in &places {
        let (region, span) = (rw.body(), rw[call].span);
        let rest = rw.split_block(at);
        let block = rw[rest].previous().expect("it was split off");
        rw.move_block(rest, region, None);
        let end = module.op(rw, "unreachable", &[]).at(span);
        rw.build(Position::End(block)).add(end);
        rw.step(StepKind::Change, Subject::Op(call), |_| {
            "This call never returns, so its path ends here".to_owned()
        });
    }
    !places.is_empty()
}

pub fn erase_dead_blocks(rw: &mut Rewriter) {
    let cfg = Cfg::new(rw, rw.body());
    let search = cfg.search(0);
    (0..cfg.len())
        .filter(|&node| search.number[node].is_none())
        .for_each(|node| rw.erase_block(cfg.block(node)));
    rw.step(StepKind::Change, Subject::Function, |_| {
        "The code that no path reaches any more is deleted".to_owned()
    });
}

/// The place after `call`, if it never returns but the text goes on from there.
fn end_of_path(f: &Function, call: OpId) -> Option<Position> {
    let (block, results, at) = match (&*f[call].name, f[call].successors().first()) {
        ("apply", _) => (f[call].block(), f[call].results(), Position::After(call)),
        ("try_apply", Some(normal)) => (normal.block, f[normal.block].args(), Position::Start(normal.block)),
        _ => return None,
    };
    let goes_on = f.terminator(block).is_some_and(|last| f[last].name != "unreachable");
    (goes_on && results.iter().any(|&result| type_of(f, result) == "Never")).then_some(at)
}
