//! The edits on SIL.

use super::Module;
use super::make::{self, Instruction};
use crate::dialect::edit::{Edit, header_parts};
use crate::ir::{BlockId, Function, Op, Rewriter, ValueId};

impl Edit for Module<'_> {
    fn jump(&self, f: &Function, to: BlockId, values: &[ValueId]) -> Option<Op> {
        Some(make::op(self, f, Instruction::Jump((to, values))))
    }

    fn stand_in(&self, rw: &mut Rewriter, value: ValueId) -> Option<ValueId> {
        // These are the operands whose type is known without being spelled.
        let is_typed = rw[value].uses().iter().all(|used| {
            matches!(
                (&*rw[used.op].name, used.index),
                ("cond_br", 0) | ("apply" | "try_apply", 1..)
            )
        });
        is_typed.then(|| make::undef(rw))
    }

    fn ends_scope(&self, op: &Op) -> bool {
        let starts = ["end_", "dealloc_stack", "dealloc_pack", "abort_apply"];
        starts.iter().any(|start| op.name.starts_with(start))
            && !matches!(&*op.name, "end_lifetime" | "end_init_let_ref" | "end_cow_mutation")
    }

    fn is_jump(&self, op: &Op) -> bool {
        op.name == "br"
    }

    /// SIL allows no critical edge.
    fn may_redirect(&self, branch: &Op) -> bool {
        self.is_jump(branch)
    }

    fn declaration(&self, f: &Function) -> Option<String> {
        let (indent, _, rest) = header_parts(f)?;
        Some(format!("{indent}sil {rest}"))
    }
}
