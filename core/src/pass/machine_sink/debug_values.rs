//! Debug values never decide anything, but must not speak of a value before it exists.

use rustc_hash::FxHashSet;

use super::target::DebugInfo;
use super::{Shape, Target};
use crate::ir::{BlockId, Function, OpId, Position, Props, Rewriter};

/// What the walk up one block has seen.
#[derive(Default)]
pub struct DebugValues {
    variables: FxHashSet<String>,
    /// Those that are the last word on their variable. Only they may follow a value down, or the
    /// variable's assignments would change places.
    last: FxHashSet<OpId>,
}

impl DebugValues {
    pub fn note(&mut self, f: &Function, target: &impl Target, op: OpId) {
        if let DebugInfo::Value(variable) = target.debug_info(&f[op])
            && self.variables.insert(variable)
        {
            self.last.insert(op);
        }
    }

    /// `op` has just moved out of `from`.
    pub fn follow(
        &mut self,
        rw: &mut Rewriter,
        shape: &Shape,
        target: &impl Target,
        op: OpId,
        from: BlockId,
    ) {
        let home = shape.cfg.node(rw[op].block());
        let uses = rw[op].results().iter().flat_map(|&result| rw[result].uses());
        let mut stranded: Vec<_> =
            uses.copied().filter(|used| rw[used.op].is(Props::DEBUG)).collect();
        stranded
            .retain(|used| !shape.dominators.dominates(home, shape.cfg.node(rw[used.op].block())));
        stranded.sort_by_key(|used| std::cmp::Reverse(rw[used.op].span));
        let source = target.copied(rw, op);
        for used in stranded {
            let user = &rw[used.op];
            if matches!(target.debug_info(user), DebugInfo::Address) {
                rw.move_op(used.op, Position::After(op));
                continue;
            }
            if user.block() == from && self.last.remove(&used.op) {
                let clone = user.blank_copy().using(user.operands().iter().copied());
                rw.build(Position::After(op)).add(clone);
            }
            match source {
                Some(source) => rw.set_operand(used.op, used.index as usize, source),
                None => target.forget(rw, used),
            }
        }
    }
}

/// A debugger should not jump back to the old line, so an op that has moved loses its location, unless its
/// new neighbour has the same.
pub fn settle_location(rw: &mut Rewriter, target: &impl Target, op: OpId) {
    let Some(location) = target.location(&rw[op]) else { return };
    let mut below = std::iter::successors(rw[op].next(), |&op| rw[op].next()).map(|op| &rw[op]);
    let neighbour = below.find(|op| !op.is(Props::DEBUG));
    if neighbour.and_then(|op| target.location(op)) != Some(location) {
        target.drop_location(rw, op);
    }
}
