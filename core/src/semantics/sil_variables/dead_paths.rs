//! SILGen lets control flow on after a call of `fatalError` and the like, and out of a `while true`. Those
//! paths would count as paths that set nothing.

use crate::dialect::sil::view::{self, Call};
use crate::dialect::sil::{self, Convention};
use crate::ir::{Function, Op, OpId, Position, ValueId};
use crate::semantics::sil_ownership::Cut;

/// In the order of the text.
pub fn find(module: &sil::Module<'_>, f: &Function) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for block in f.blocks(f.body()) {
        if let Some(branch) = f.terminator(block)
            && let Some(condition) = literal_condition(f, &f[branch])
        {
            cuts.push(Cut::Branch { branch, taken: usize::from(!condition) });
        }
        cuts.extend(f.ops(block).find_map(|op| no_return(module, f, op)));
    }
    cuts
}

fn literal_condition(f: &Function, branch: &Op) -> Option<bool> {
    if branch.name != "cond_br" || branch.operands().len() != 1 || branch.successors().len() != 2 {
        return None;
    }
    let source = |op: &Op, index: usize| Some(&f[f[*op.operands().get(index)?].defining_op()?]);
    let extract = source(branch, 0).filter(|op| op.name == "struct_extract")?;
    let call = source(extract, 0).filter(|op| op.name == "apply")?;

    let bit = view::integer(source(call, 1)?)?;
    view::is_boolean_literal(source(call, 0)?).then_some(bit != 0)
}

/// If `call` never returns, but the text goes on from there.
fn no_return(module: &sil::Module<'_>, f: &Function, call: OpId) -> Option<Cut> {
    let (block, results, at) = match (&*f[call].name, f[call].successors().first()) {
        ("apply", _) => (f[call].block(), f[call].results(), Position::After(call)),
        ("try_apply", Some(normal)) => {
            (normal.block, f[normal.block].args(), Position::Start(normal.block))
        }
        _ => return None,
    };
    let goes_on = f.terminator(block).is_some_and(|last| f[last].name != "unreachable");

    // A generic callee takes the address of its result first.
    let is_out = || Call::of(&f[call]).is_some_and(|it| it.convention(1) == Convention::Out);
    let is_never = |&value: &ValueId| module.is_uninhabited(f, view::pointee(f, value));
    let never_returns = || {
        results.iter().any(is_never) || f[call].operands().get(1).is_some_and(is_never) && is_out()
    };
    (goes_on && never_returns()).then_some(Cut::NoReturn { call, at })
}
