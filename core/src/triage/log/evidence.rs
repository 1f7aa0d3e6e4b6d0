//! What the text says about the effects of a load, a store or a call.
//!
//! A compiler knows more than its dump says: declarations that are not printed, offsets, what a callee
//! does. So a move in its log has to be wrong by what is there. Other listings are taken to say it all.

use crate::dialect::llvm::view::{Instruction, Intrinsic, ModRef, Operand};
use crate::dialect::mir::{self, Role};
use crate::dialect::{Module, llvm};
use crate::ir::{Def, Function, OpId, Props, ValueId};

pub struct Evidence<'a, 'm> {
    pub module: &'a Module<'m>,
    pub f: &'a Function,
    pub is_from_compiler: bool,
}

impl Evidence<'_, '_> {
    /// Whether `op` only reads, and what it reads can change.
    pub fn is_load(&self, op: OpId) -> bool {
        let op = &self.f[op];
        let mut props = op.props;
        if let Module::Mir(_) = self.module
            && op.is(Props::UNKNOWN)
        {
            props = mir::view::Instruction::of(op).access_props();
        }
        let others = Props::WRITES | Props::CALL | Props::READ_ONLY_CALL | Props::UNKNOWN;
        props.contains(Props::READS) && !props.intersects(others | Props::INVARIANT)
    }

    /// Whether `op` may change what `load` reads. The load `has_left` its block, or has moved within it.
    pub fn may_clobber(&self, op: OpId, load: OpId, has_left: bool) -> bool {
        let (writer, reader) = (&self.f[op], &self.f[load]);
        match self.module {
            Module::Llvm(module) => self.clobbers_in_ir(module, op, load),
            Module::Mir(module) => {
                let [write, read] = [writer, reader].map(mir::view::Instruction::of);
                match module.machine.role(&writer.name) {
                    Role::Fence | Role::Call => !read.stays_in_frame() || !self.is_from_compiler,
                    _ if !write.access_props().contains(Props::WRITES) => false,
                    _ if !self.is_from_compiler => read.may_alias(&write, module),
                    // A scheduler asks the IR about aliasing, and sinking hardly does.
                    _ if has_left => read.may_alias(&write, module) && read.has_tags_of(&write),
                    _ => read.must_alias(&write),
                }
            }
            Module::Cir(_) | Module::Sil(_) if writer.is(Props::UNKNOWN) => false,
            Module::Cir(_) | Module::Sil(_) if self.is_from_compiler => {
                let is_store = writer.is(Props::WRITES) && !writer.is(Props::CALL);
                is_store && writer.operands().last() == reader.operands().last()
            }
            Module::Cir(_) | Module::Sil(_) => {
                writer.is(Props::WRITES | Props::CALL | Props::ORDERED)
            }
        }
    }

    /// Whether `op` is a call, and it would show if that did not run.
    pub fn is_needed_call(&self, op: OpId) -> bool {
        if !self.f[op].is(Props::CALL | Props::READ_ONLY_CALL) {
            return false;
        }
        let module = match self.module {
            Module::Llvm(module) => module,
            Module::Mir(_) => return true,
            Module::Cir(_) | Module::Sil(_) => return !self.is_from_compiler,
        };

        let Ok(Instruction::Call(call)) = module.instruction(self.f, op) else { return false };
        let effects = module.call_effects(&call);
        let may_not_end = effects.may_unwind || effects.may_not_return;
        match call.intrinsic() {
            Some(_) if !effects.is_known => false,
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => false,
            // What a call writes through an argument may be dead on the other paths.
            _ if self.is_from_compiler => {
                effects.is_known && (may_not_end || effects.memory.other.contains(ModRef::WRITE))
            }
            Some(_) => {
                may_not_end
                    || (effects.memory.arguments | effects.memory.other).contains(ModRef::WRITE)
            }
            None => effects.are_observable(),
        }
    }

    fn clobbers_in_ir(&self, module: &llvm::Module<'_>, op: OpId, load: OpId) -> bool {
        let f = self.f;
        let (Ok(writer), Ok(Instruction::Load { pointer: read, .. })) =
            (module.instruction(f, op), module.instruction(f, load))
        else {
            return false;
        };
        let may_be_so = |written: &Operand| {
            !self.is_from_compiler
                || *written == read
                || self.are_unrelated(module, written, &read) && have_same_tags(module, f, op, load)
        };

        match &writer {
            // `volatile` keeps its order only with other volatile accesses.
            Instruction::Load { access, .. } if access.ordering.is_none() => false,
            Instruction::Store { pointer, access, .. } if access.ordering.is_none() => {
                module.may_alias(f, pointer, &read) && may_be_so(pointer)
            }
            Instruction::Call(call) | Instruction::Invoke { call, .. } => {
                let effects = module.call_effects(call);
                let is_trusted =
                    effects.is_known || !self.is_from_compiler && call.intrinsic().is_none();
                let is_in_reach = if effects.memory.other.contains(ModRef::WRITE) {
                    !self.is_from_compiler
                        || self.origin(module, &read).is_some()
                            && have_same_tags(module, f, op, load)
                } else {
                    let pointers = call.arguments.iter().map(|argument| &argument.operand);
                    pointers.filter(|operand| operand.ty.is_pointer()).any(may_be_so)
                };
                is_trusted && is_in_reach && module.may_clobber(f, op, load)
            }
            _ => module.may_clobber(f, op, load),
        }
    }

    /// Whether no offsets can tell the two apart.
    fn are_unrelated(&self, module: &llvm::Module<'_>, a: &Operand, b: &Operand) -> bool {
        self.origin(module, a).zip(self.origin(module, b)).is_some_and(|(a, b)| a != b)
    }

    /// The argument or load that `pointer` is an offset from, of which a compiler knows no more than
    /// the text. It may know more about a PHI, a slot or a global.
    fn origin(&self, module: &llvm::Module<'_>, pointer: &Operand) -> Option<ValueId> {
        const MAX_OFFSETS: usize = 10;
        let mut value = pointer.local()?;
        for _ in 0..MAX_OFFSETS {
            let Def::Result(op) = self.f[value].def() else {
                return matches!(self.f[value].def(), Def::Argument(_)).then_some(value);
            };
            match module.instruction(self.f, op).ok()? {
                Instruction::GetElementPtr { base, .. } => value = base.local()?,
                Instruction::Load { .. } => return Some(value),
                _ => return None,
            }
        }
        None
    }
}

/// Whether no metadata may set the two accesses apart. A dump of one function has only its numbers.
fn have_same_tags(module: &llvm::Module<'_>, f: &Function, a: OpId, b: OpId) -> bool {
    let [Ok(a), Ok(b)] = [a, b].map(|op| module.attachments(f, op)) else { return false };
    a.iter().all(|a| {
        b.iter().all(|b| match (&*a.kind, &*b.kind) {
            ("tbaa", "tbaa") => a.node == b.node,
            ("tbaa.struct", "tbaa") | ("noalias", "alias.scope") | ("alias.scope", "noalias") => {
                false
            }
            _ => true,
        })
    })
}
