//! SILGen lets control flow on after a call of `fatalError` and the like, and out of a `while true`. Those
//! paths have to go first, or they would count as paths that set nothing.

use crate::analysis::Cfg;
use crate::dialect::sil::{self, Convention, parts, type_of, types};
use crate::ir::template::SUCC;
use crate::ir::{
    BlockId, Function, Op, OpId, Position, Rewriter, StepKind, Subject, Successor, ValueId,
};

/// `Bool.init(_builtinBooleanLiteral:)`, which is all that `true` and `false` are in raw SIL.
const BOOLEAN_LITERAL: &str = "$sSb22_builtinBooleanLiteralSbBi1__tcfC";

/// Cuts the paths that cannot be taken, and says whether there was one.
pub fn cut(module: &sil::Module<'_>, rw: &mut Rewriter) -> bool {
    let changes = rw.events().len();
    for block in rw.blocks(rw.body()).collect::<Vec<_>>() {
        fold_literal(module, rw, block);
        end_at_call(module, rw, block);
    }
    rw.events().len() > changes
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

fn fold_literal(module: &sil::Module<'_>, rw: &mut Rewriter, block: BlockId) {
    let Some(branch) = rw.terminator(block) else { return };
    let Some(value) = literal_condition(rw, &rw[branch]) else { return };
    let Some(to) = rw[branch].successors().get(usize::from(!value)).map(|to| to.block) else {
        return;
    };
    let location = sil::location(rw[branch].text()).map_or("", |place| &rw[branch].text()[place]);
    let jump = module.op(rw, &format!("br {SUCC}{location}"), &[]);
    rw.rewrite(branch, jump.going_to([Successor::plain(to)]));
    rw.step(StepKind::Change, Subject::Op(branch), |_| {
        format!("The condition is the literal `{value}`, so only one way is taken")
    });
}

fn literal_condition(f: &Function, branch: &Op) -> Option<bool> {
    let source = |op: &Op, index: usize, name: &str| {
        Some(&f[f[*op.operands().get(index)?].defining_op()?]).filter(|source| source.name == name)
    };
    let branch = Some(branch).filter(|op| op.name == "cond_br" && op.operands().len() == 1)?;
    let call = source(source(branch, 0, "struct_extract")?, 0, "apply")?;
    let (callee, bit) = (source(call, 0, "function_ref")?, source(call, 1, "integer_literal")?);
    (sil::referenced_function(callee)? == BOOLEAN_LITERAL)
        .then(|| parts(bit.text()).nth(1) != Some("0"))
}

/// What follows a call that returns `Never` moves to the end of the function, so that the other blocks
/// keep their numbers in the paths of errors.
fn end_at_call(module: &sil::Module<'_>, rw: &mut Rewriter, block: BlockId) {
    let Some((call, at)) = rw.ops(block).find_map(|op| Some((op, end_of_path(module, rw, op)?)))
    else {
        return;
    };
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

/// The place after `call`, if it never returns but the text goes on from there.
fn end_of_path(module: &sil::Module<'_>, f: &Function, call: OpId) -> Option<Position> {
    let (block, results, at) = match (&*f[call].name, f[call].successors().first()) {
        ("apply", _) => (f[call].block(), f[call].results(), Position::After(call)),
        ("try_apply", Some(normal)) => {
            (normal.block, f[normal.block].args(), Position::Start(normal.block))
        }
        _ => return None,
    };
    let goes_on = f.terminator(block).is_some_and(|last| f[last].name != "unreachable");
    // A generic callee takes the address of its result first.
    let is_out = || {
        sil::Call::of(&f[call]).is_some_and(|it| it.parameters()[0].convention == Convention::Out)
    };
    let is_never = |&value: &ValueId| module.is_uninhabited(types::object(type_of(f, value)));
    let never_returns =
        results.iter().any(is_never) || f[call].operands().get(1).is_some_and(is_never) && is_out();
    (goes_on && never_returns).then_some(at)
}
