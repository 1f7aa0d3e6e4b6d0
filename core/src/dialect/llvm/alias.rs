//! Whether two ops may touch the same memory. Like LLVM's basic analysis, this follows each pointer back to
//! the object that it is based on. It does not look at offsets, nor at `!tbaa`.

use compact_str::CompactString;

use super::Module;
use super::view::{Attr, CastOp, Constant, GlobalKind, Instruction, ModRef, Operand, Value};
use crate::ir::{Def, Function, OpId, Props, ValueId};

/// LLVM looks as far.
const MAX_OFFSETS: usize = 10;
const MAX_USES: usize = 100;

/// What a pointer is based on.
#[derive(Clone, PartialEq)]
enum Object {
    /// A stack slot, or a `noalias` or `byval` argument: the function starts with the only pointer to it.
    Own(ValueId),
    Global(CompactString),
    Argument,
    /// Whatever a pointer that was loaded or returned can reach.
    Escaped,
    Any,
}

impl Module<'_> {
    /// Whether `writer` may change what `reader` reads. Either may be a call.
    pub fn may_clobber(&self, f: &Function, writer: OpId, reader: OpId) -> bool {
        let (Ok(writer), Ok(reader)) = (self.instruction(f, writer), self.instruction(f, reader))
        else {
            return true;
        };
        let (writes, reads) = (self.effects_of(&writer), self.effects_of(&reader));
        let share_hidden_state = writes.memory.inaccessible.contains(ModRef::WRITE)
            && reads.memory.inaccessible.contains(ModRef::READ);
        if writes.is_ordered || share_hidden_state {
            return true;
        }

        let read = self.objects(f, &reader, ModRef::READ);
        let written = self.objects(f, &writer, ModRef::WRITE);
        written.iter().any(|a| read.iter().any(|b| self.may_overlap(f, a, b)))
    }

    /// Whether two pointers may point into the same object.
    pub fn may_alias(&self, f: &Function, a: &Operand, b: &Operand) -> bool {
        self.may_overlap(f, &self.object(f, a), &self.object(f, b))
    }

    /// What `instruction` may read, or write.
    fn objects(&self, f: &Function, instruction: &Instruction, access: ModRef) -> Vec<Object> {
        use Instruction::*;
        let memory = self.effects_of(instruction).memory;
        let mut objects = Vec::new();
        if memory.other.contains(access) {
            objects.push(Object::Escaped);
        }
        match instruction {
            _ if !memory.arguments.contains(access) => {}
            Load { pointer, .. }
            | Store { pointer, .. }
            | CompareExchange { pointer, .. }
            | AtomicUpdate { pointer, .. } => objects.push(self.object(f, pointer)),
            Call(call) | Invoke { call, .. } | CallBranch { call, .. } => {
                let callee = self.callee(call);
                for (index, argument) in call.arguments.iter().enumerate() {
                    let attributes = call.argument_attributes(index, callee);
                    let allowed =
                        if attributes.is_by_value() { ModRef::READ } else { attributes.access() };
                    if argument.operand.ty.scalar().is_pointer() && allowed.contains(access) {
                        objects.push(self.object(f, &argument.operand));
                    }
                }
            }
            _ => objects.push(Object::Any),
        }
        objects
    }

    fn object(&self, f: &Function, pointer: &Operand) -> Object {
        let mut pointer = pointer.value.clone();
        for _ in 0..MAX_OFFSETS {
            let source = match pointer {
                Value::Constant(Constant::Global(name)) => {
                    let kind = self.global_kind(&name);
                    let is_variable =
                        matches!(kind, Some(GlobalKind::Variable | GlobalKind::Constant));
                    return if is_variable { Object::Global(name) } else { Object::Escaped };
                }
                Value::Constant(Constant::Expression(expression)) => Ok(*expression),
                Value::Local(value) => match f[value].def() {
                    Def::Result(op) if f[op].name == "alloca" => return Object::Own(value),
                    Def::Result(op) => self.instruction(f, op),
                    Def::Argument(_) => return self.argument_object(f, value),
                    Def::Literal | Def::Undefined => break,
                },
                Value::Constant(_) | Value::Metadata(_) => break,
            };
            pointer = match source {
                Ok(Instruction::GetElementPtr { base, .. }) => base.value,
                Ok(Instruction::Cast { op: CastOp::BitCast, value, .. }) => value.value,
                Ok(Instruction::Load { .. } | Instruction::Call(_)) => return Object::Escaped,
                _ => break,
            };
        }
        Object::Any
    }

    fn argument_object(&self, f: &Function, value: ValueId) -> Object {
        match self.parameter(f, value).map(|parameter| parameter.attributes) {
            Some(it) if it.has(Attr::NOALIAS) || it.is_by_value() => Object::Own(value),
            Some(_) => Object::Argument,
            None => Object::Any,
        }
    }

    fn may_overlap(&self, f: &Function, a: &Object, b: &Object) -> bool {
        use Object::*;
        match (a, b) {
            (Own(_) | Global(_), Own(_) | Global(_)) => a == b,
            (Own(_), Argument) | (Argument, Own(_)) => false,
            (Own(value), Escaped) | (Escaped, Own(value)) => self.may_escape(f, *value),
            _ => true,
        }
    }

    /// Whether a copy of `pointer` may be kept where other code finds it.
    fn may_escape(&self, f: &Function, pointer: ValueId) -> bool {
        let mut derived = vec![pointer];
        let mut seen = 0;
        while let Some(value) = derived.pop() {
            seen += f[value].uses().len();
            if seen > MAX_USES {
                return true;
            }
            for user in f[value].uses().iter().map(|used| used.op) {
                let is_it = |operand: &Operand| operand.local() == Some(value);
                match self.instruction(f, user) {
                    _ if f[user].is(Props::DEBUG) => {}
                    Ok(Instruction::Load { .. }) => {}
                    Ok(Instruction::Store { value, .. }) if !is_it(&value) => {}
                    Ok(Instruction::GetElementPtr { .. })
                    | Ok(Instruction::Cast { op: CastOp::BitCast, .. }) => {
                        derived.extend(f[user].results());
                    }
                    Ok(Instruction::Call(call)) if call.bundles.is_empty() => {
                        let callee = self.callee(&call);
                        let mut places = 0..call.arguments.len();
                        if places.any(|index| {
                            is_it(&call.arguments[index].operand)
                                && !call.argument_attributes(index, callee).captures().is_empty()
                        }) {
                            return true;
                        }
                    }
                    _ => return true,
                }
            }
        }
        f.is_fragment
    }
}
