//! The edits on ClangIR, where a constant is an op, an alloca may be an object, and a `goto` has no edge.

use rustc_hash::FxHashSet;

use super::view::{definition, quoted_name};
use super::{Kind, Module, kind, make};
use crate::dialect::edit::{Edit, header_parts};
use crate::ir::{BlockId, Event, Function, Op, OpId, Position, Props, Rewriter, ValueId};

impl Edit for Module<'_> {
    fn jump(&self, f: &Function, to: BlockId, values: &[ValueId]) -> Option<Op> {
        Some(make::jump_with(f, to, values))
    }

    fn dead_end(&self) -> Option<Op> {
        Some(make::unreachable())
    }

    /// A constant of the type of `value`, put where that is defined.
    fn stand_in(&self, rw: &mut Rewriter, value: ValueId) -> Option<ValueId> {
        let op = rw[value]
            .defining_op()
            .filter(|&op| !matches!(kind(&rw[op]), Kind::Const | Kind::Alloca))?;
        let ty = rw[value].ty.clone();
        let mut constant = make::any_constant(self, &ty)?;
        constant.lead = rw[op].lead.clone();
        Some(rw.build(Position::Before(op)).add_value(constant, &ty))
    }

    fn needs_unwinding(&self, op: &Op) -> bool {
        op.is(Props::HEAD) && op.name != "cir.label" || op.name == "cir.eh.inflight_exception"
    }

    fn is_jump(&self, op: &Op) -> bool {
        kind(op) == Kind::Br
    }

    /// The blocks of the labels that some op names.
    fn pinned_blocks(&self, f: &Function) -> FxHashSet<BlockId> {
        let targets = names(f, &JUMPS);
        let ops = f.walk(f.body()).map(|op| &f[op]);
        ops.filter(|op| kind(op) == Kind::Label && targets.contains(quoted_name(op)))
            .map(|op| op.block())
            .collect()
    }

    fn can_leave(&self, f: &Function, holder: OpId, block: BlockId) -> bool {
        let needs_holder = |op: OpId| {
            matches!(kind(&f[op]), Kind::Break | Kind::Continue | Kind::Case | Kind::CatchParam)
        };
        f.terminator(block).is_some_and(|end| kind(&f[end]) == Kind::Yield)
            && match kind(&f[holder]) {
                Kind::Scope | Kind::If | Kind::CleanupScope => true,
                Kind::Try | Kind::Coroutine => false,
                _ => !f.walk(f[block].region()).any(needs_holder),
            }
    }

    fn finish(&self, rw: &mut Rewriter) -> bool {
        drop_idle_allocas(rw);
        has_every_label(rw)
    }

    fn declaration(&self, f: &Function) -> Option<String> {
        let (indent, _, rest) = header_parts(f)?;
        let mut parts = rest.split('%');
        let name = parts.next()?;
        let types =
            parts.map(|part| part.split_once(':').map_or(part, |(_, ty)| ty.trim_ascii_start()));
        Some(format!("{indent}cir.func private {name}{}", types.collect::<String>()))
    }
}

/// An alloca goes with its last use. Left behind, it would be an object that is never destroyed.
fn drop_idle_allocas(rw: &mut Rewriter) {
    for event in rw.events().to_vec() {
        if let Event::LostUse(slot) = event
            && rw[slot].uses().is_empty()
            && definition(rw, slot, Kind::Alloca).is_some()
            && let Some(alloca) = rw[slot].defining_op()
        {
            rw.erase(alloca);
        }
    }
}

fn has_every_label(f: &Function) -> bool {
    names(f, &JUMPS).is_subset(&names(f, &[Kind::Label]))
}

const JUMPS: [Kind; 2] = [Kind::Goto, Kind::BlockAddress];

fn names<'a>(f: &'a Function, kinds: &[Kind]) -> FxHashSet<&'a str> {
    f.walk(f.body())
        .map(|op| &f[op])
        .filter(|op| kinds.contains(&kind(op)))
        .map(quoted_name)
        .collect()
}
