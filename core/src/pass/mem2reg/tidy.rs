//! Drops the new PHIs that choose nothing, since all their entries are one value.

use rustc_hash::FxHashSet;

use super::poison::is_never_poison;
use super::{Shape, Variable};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Constant, Instruction};
use crate::ir::{Function, OpId, Rewriter, StepKind, Subject, ValueId};

pub fn all(module: &Module<'_>, rw: &mut Rewriter, shape: &Shape, variables: &[Variable]) {
    let mut open: Vec<OpId> = variables.iter().flat_map(|it| &it.phis).rev().copied().collect();
    let own: FxHashSet<OpId> = open.iter().copied().collect();
    while let Some(phi) = open.pop() {
        if !rw.contains(phi) {
            continue;
        }
        let Some(only) = only_value(module, rw, shape, phi) else { continue };

        let result = rw[phi].results()[0];
        open.extend(rw[result].uses().iter().map(|used| used.op).filter(|op| own.contains(op)));
        rw.replace_uses(result, only);
        rw.erase(phi);
        rw.step(StepKind::Change, Subject::Op(phi), |rw| {
            format!("`{}` can only be `{}`, so this PHI goes", rw[result].name, rw[only].name)
        });
    }
}

/// An entry that is `undef` may be taken to be any value that is no poison, and poison any at all.
fn only_value(module: &Module<'_>, f: &Function, shape: &Shape, phi: OpId) -> Option<ValueId> {
    let Ok(Instruction::Phi { incoming, .. }) = module.instruction(f, phi) else { return None };
    let (mut only, mut undef, mut poison) = (None, None, None);
    for ((operand, _), &value) in incoming.iter().zip(f[phi].operands()) {
        match operand.constant() {
            Some(Constant::Undef) => undef = Some(value),
            Some(Constant::Poison) => poison = Some(value),
            _ if f[phi].results() == [value] => {}
            _ if only.get_or_insert((operand, value)).0 != operand => return None,
            _ => {}
        }
    }
    let Some((_, only)) = only else { return undef.or(poison) };

    // Where it comes in on every edge, it dominates the PHI.
    let is_everywhere = undef.or(poison).is_none();
    let dominates = f[only].defining_op().is_none_or(|op| {
        let [home, here] = [op, phi].map(|op| shape.cfg.node(f[op].block()));
        // The result of an `invoke` is only there on its first edge.
        let start = f[op].successors().first().map_or(home, |edge| shape.cfg.node(edge.block));
        let is_sole_way = f[op].successors().is_empty() || shape.cfg.predecessors(start) == [home];
        start != here && is_sole_way && shape.dominators.dominates(start, here)
    });
    let is_safe = undef.is_none() || is_never_poison(module, f, only);
    Some(only).filter(|_| is_everywhere || dominates && is_safe)
}
