//! LLVM IR as a target for sinking.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::stay::Stay;
use super::target::{DebugInfo, Target};
use crate::dialect::llvm::view::{
    Attr, Call, CastOp, DebugKind, Decoded, Header, Instruction, Type,
};
use crate::dialect::llvm::{self, debug, make};
use crate::ir::{
    BlockId, EdgeIndex, EdgeKind, Function, Op, OpId, Props, Rewriter, Successor, Use,
};
use crate::text::Finding;

pub struct LlvmIr<'a> {
    module: &'a llvm::Module<'a>,
    header: Option<Decoded<Header>>,
    /// The blocks that control gets into other than by a branch, and how.
    hidden_entries: FxHashMap<BlockId, &'static str>,
    /// What a debug op says in place of a value that is gone.
    nothing: OnceCell<&'static str>,
}

impl<'a> LlvmIr<'a> {
    pub fn new(module: &'a llvm::Module<'a>, f: &Function) -> Self {
        let mut hidden_entries = FxHashMap::default();
        for block in f.blocks(f.body()) {
            let first = f.ops(block).map(|op| &f[op]).find(|op| !op.is(Props::PHI | Props::DEBUG));
            if first.is_some_and(|op| op.is(Props::HEAD)) {
                hidden_entries.insert(block, "that is a landing pad");
            }
            let indirect = f.successors(block).iter().filter(|to| to.kind == EdgeKind::Indirect);
            hidden_entries.extend(indirect.map(|to| (to.block, "inline assembly jumps there")));
        }
        LlvmIr { module, header: module.header(f), hidden_entries, nothing: OnceCell::new() }
    }

    /// Why a call that writes no memory has to stay all the same.
    fn pins_call(&self, call: &Call) -> Option<&'static str> {
        let effects = self.module.call_effects(call);
        let attributes = call.function_attributes(self.module.callee(call));
        Some(if !effects.is_known || !attributes.is_complete() {
            "it is a call, and not all that it does is known"
        } else if effects.may_unwind {
            "it is a call that is not `nounwind`, so it may throw"
        } else if effects.may_not_return {
            "it is a call that is not `willreturn`, so it may never end"
        } else if attributes.has(Attr::STRICTFP) {
            "it is a `strictfp` call, which depends on the floating-point environment"
        } else if call.intrinsic().is_some_and(|intrinsic| !intrinsic.only_computes()) {
            "it is an intrinsic that may mean something else in another place"
        } else if call.name().is_none() || !call.bundles.is_empty() || call.result == Type::Token {
            "it is a call that is tied to its place"
        } else {
            return None;
        })
    }

    /// Why the function that it is in, or its types, keep an op that only computes or reads in its place.
    fn holds(&self, instruction: &Instruction) -> Option<&'static str> {
        let Some(Ok(header)) = &self.header else {
            return Some("the header of the function is not understood");
        };
        let involves = |test: fn(&Type) -> bool| {
            let mut is_found = self.module.result_type(instruction).is_none_or(|ty| test(&ty));
            instruction.for_each_operand(|operand| is_found |= test(&operand.ty));
            is_found
        };

        if header.collector.is_some()
            && involves(|ty| ty.scalar().is_pointer() || ty.is_aggregate())
        {
            Some("the garbage collector may move an object on the way")
        } else if header.attributes.has(Attr::STRICTFP) && involves(|ty| ty.scalar().is_float()) {
            Some("in a `strictfp` function, the floating-point environment may change on the way")
        } else if header.attributes.has(Attr::PRESPLITCOROUTINE) && instruction.call().is_some() {
            Some("the coroutine may go on in another thread")
        } else if self.converts_unstable_pointer(instruction) {
            Some("the bits of a non-integral pointer may change on the way")
        } else {
            None
        }
    }

    fn converts_unstable_pointer(&self, instruction: &Instruction) -> bool {
        let Instruction::Cast { op, value, to, .. } = instruction else { return false };
        let is_unstable = |ty: &Type| matches!(*ty.scalar(), Type::Pointer(space) if self.module.data_layout().is_non_integral(space));
        *op != CastOp::BitCast && (is_unstable(&value.ty) || is_unstable(to))
    }
}

impl Target for LlvmIr<'_> {
    /// As LLVM guesses: loops go on, and exceptions and dead ends are rare.
    fn guess(&self, f: &Function, edge: &Successor, leaves_loop: bool) -> f64 {
        if edge.kind == EdgeKind::Unwind
            || f.terminator(edge.block).is_some_and(|op| f[op].name == "unreachable")
        {
            1e-6
        } else if leaves_loop {
            1.0 / 31.0
        } else {
            1.0
        }
    }

    fn pins(&self, f: &Function, op: OpId) -> Option<Stay> {
        if !f[op].is(Props::READ_ONLY_CALL) {
            return None;
        }
        self.pins_call(self.module.instruction(f, op).ok()?.call()?).map(Stay::Because)
    }

    /// Few ops get this far, so only they are decoded.
    fn bars(&self, f: &Function, op: OpId, block: BlockId) -> Option<&'static str> {
        self.hidden_entries.get(&block).copied().or_else(|| match self.module.instruction(f, op) {
            Ok(instruction) => self.holds(&instruction),
            Err(_) => Some("not all of it is understood"),
        })
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool {
        self.module.may_clobber(f, store, load)
    }

    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str> {
        self.hidden_entries.get(&to).copied().or(match f.terminator(from).map(|op| &*f[op].name) {
            Some("br" | "switch" | "invoke" | "callbr") => None,
            Some("indirectbr") => {
                Some("an `indirectbr` jumps to an address, which cannot be redirected")
            }
            _ => Some("its terminator cannot be redirected"),
        })
    }

    fn split(
        &self,
        rw: &mut Rewriter,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Finding> {
        let cases = index.edges(rw, from, to).len();
        let middle = rw.split_edge(index, from, to, make::jump())?;
        if let Some(name) = make::name_for_edge(&rw[from].name, &rw[to].name) {
            rw.name_block(middle, &name);
        }

        // Several cases of a switch have become one edge.
        if cases > 1 {
            for phi in rw.phis(to).collect::<Vec<_>>() {
                let blocks = rw[phi].mentions().to_vec();
                let first = blocks.iter().position(|&block| block == middle);
                make::remove_incoming(rw, phi, |entry| {
                    blocks[entry] == middle && Some(entry) != first
                });
            }
            index.forget_phis(to);
        }
        Ok(middle)
    }

    fn location<'o>(&self, op: &'o Op) -> Option<&'o str> {
        debug::location(op)
    }

    fn drop_location(&self, rw: &mut Rewriter, op: OpId) {
        debug::drop_location(rw, op);
    }

    fn debug_info(&self, op: &Op) -> DebugInfo {
        match (debug::kind(op), debug::variable(op)) {
            (Some(DebugKind::Declare | DebugKind::DeclareValue), _) => DebugInfo::Address,
            (Some(DebugKind::Value), Some(variable)) => DebugInfo::Value(variable),
            _ => DebugInfo::Other,
        }
    }

    fn forget(&self, rw: &mut Rewriter, used: Use) {
        let nothing = *self.nothing.get_or_init(|| make::nothing(rw));
        let nothing = rw.literal(nothing);
        rw.set_operand(used.op, used.index as usize, nothing);
    }
}
