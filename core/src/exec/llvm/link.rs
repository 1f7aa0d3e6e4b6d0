//! The values of constants, and the objects of the globals that they name.

use compact_str::{CompactString, format_compact};

use super::compile::undecoded;
use super::computation::Computation;
use super::memory::{Byte, Memory, Object, ObjectId, Storage};
use super::shape::{Scalar, Shape, layout, members_of};
use super::value::{Cause, Origin, Site, Value, mistyped, number};
use super::world::Context;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Constant, Global, GlobalKind, Operand};
use crate::exec::{Result, unsupported};

/// Aliases may lead through this many others.
const MAX_ALIASES: u32 = 16;
/// What any target may prefer, for a global without `align`.
const DEFAULT_ALIGN: u64 = 16;

/// Whether the value of a constant is the same wherever the globals are.
pub fn is_literal(operand: &Operand) -> bool {
    match operand.constant() {
        Some(Constant::Aggregate(elements)) => elements.iter().all(is_literal),
        Some(Constant::Splat(lane)) => is_literal(lane),
        Some(
            Constant::Global(_)
            | Constant::Expression(_)
            | Constant::BlockAddress { .. }
            | Constant::Wrapped(_),
        )
        | None => false,
        Some(_) => true,
    }
}

/// The value of such a constant. Poison comes from `site`.
pub fn literal(module: &Module<'_>, operand: &Operand, site: Site) -> Result<Value> {
    evaluate(module, operand, site, &mut |_| Err(mistyped()))
}

/// `link` gives the parts that are no literals.
fn evaluate(
    module: &Module<'_>,
    operand: &Operand,
    site: Site,
    link: &mut dyn FnMut(&Constant) -> Result<Value>,
) -> Result<Value> {
    let shape = Shape::of(module, &operand.ty)?;
    Ok(match (operand.constant().ok_or_else(mistyped)?, &shape) {
        (Constant::Int(bits) | Constant::Float(bits), Shape::Scalar(scalar)) => {
            number(bits, scalar.width())
        }
        (Constant::Null | Constant::Zero, _) => shape.fill(&Scalar::zero),
        (Constant::Undef, _) => shape.fill(&|scalar| Value::undef(scalar.width())),
        (Constant::Poison, _) => shape.fill(&|_| Value::Poison(Origin::new(site, Cause::Written))),
        (Constant::Bytes(bytes), _) => {
            Value::aggregate(bytes.iter().map(|&byte| Value::Bits(byte.into())))
        }
        (Constant::Splat(lane), _) => {
            let lane = evaluate(module, lane, site, link)?;
            shape.fill(&|_| lane.clone())
        }
        (Constant::Aggregate(elements), _) => {
            let elements = elements.iter().map(|element| evaluate(module, element, site, link));
            Value::aggregate(elements.collect::<Result<Vec<_>>>()?)
        }
        (constant, _) => link(constant)?,
    })
}

/// The name of the object that stands for the address of a block.
pub fn block_symbol(function: &str, block: &str) -> CompactString {
    format_compact!("blockaddress(@{function}, %{})", block.trim_matches(['%', '"']))
}

pub struct Linker<'a, 'w> {
    module: &'a Module<'a>,
    memory: &'a mut Memory,
    cx: &'a mut Context<'w>,
    /// The objects that wait for their initializers, which may name each other in long chains.
    pending: Vec<(ObjectId, &'a Operand)>,
    aliases: u32,
}

impl<'a, 'w> Linker<'a, 'w> {
    pub fn new(module: &'a Module<'a>, memory: &'a mut Memory, cx: &'a mut Context<'w>) -> Self {
        Linker { module, memory, cx, pending: Vec::new(), aliases: 0 }
    }

    pub fn link(mut self, name: &str) -> Result<Value> {
        let address = self.global(name)?;
        self.finish().map(|()| address)
    }

    pub fn constant(mut self, operand: &Operand) -> Result<Value> {
        let value = self.value(operand)?;
        self.finish().map(|()| value)
    }

    fn finish(&mut self) -> Result<()> {
        while let Some((id, initializer)) = self.pending.pop() {
            self.initialize(id, 0, initializer)?;
        }
        Ok(())
    }

    fn value(&mut self, operand: &Operand) -> Result<Value> {
        evaluate(self.module, operand, self.cx.site, &mut |constant| match constant {
            Constant::Global(name) => self.global(name),
            Constant::Wrapped(inner) => self.value(inner),
            Constant::BlockAddress { function, block } => {
                let name = block_symbol(function, block);
                let known = self.memory.global(&name);
                let id = known.map_or_else(
                    || self.add(&name, Object::new(name.clone(), Storage::Function, 1, 0), 1),
                    Ok,
                )?;
                Ok(Value::Pointer(self.memory.pointer(id, 0)))
            }
            Constant::Expression(instruction) => {
                let (computation, operands) =
                    Computation::of(self.module, instruction)?.ok_or_else(mistyped)?;
                let operands = operands.into_iter().map(|operand| self.value(operand));
                computation.apply(&operands.collect::<Result<Vec<_>>>()?, self.memory, self.cx)
            }
            _ => Err(mistyped()),
        })
    }

    fn global(&mut self, name: &str) -> Result<Value> {
        if let Some(id) = self.memory.global(name) {
            return Ok(Value::Pointer(self.memory.pointer(id, 0)));
        }

        let object = |storage, size| Object {
            fill: Byte::ZERO,
            ..Object::new(format_compact!("@{name}"), storage, size, 0)
        };
        let id = match self
            .module
            .global(name)
            .map(|it| it.as_ref().map_err(undecoded))
            .transpose()?
        {
            None if self.module.function(name).is_some() => {
                self.add(name, object(Storage::Function, 1), DEFAULT_ALIGN)?
            }
            Some(Global { kind: GlobalKind::IFunc, .. }) => return Err(unsupported("an `ifunc`")),
            Some(Global { kind: GlobalKind::Alias, initializer: Some(target), .. }) => {
                return self.alias(target.as_ref().map_err(undecoded)?);
            }
            Some(global @ Global { initializer: Some(initializer), .. }) => {
                let layout = layout(self.module, &global.ty)?;
                let object = Object {
                    is_constant: global.kind == GlobalKind::Constant,
                    ..object(Storage::Global, layout.size)
                };
                let id = self.add(
                    name,
                    object,
                    global.align.unwrap_or(layout.align.max(DEFAULT_ALIGN)),
                )?;
                self.pending.push((id, initializer.as_ref().map_err(undecoded)?));
                id
            }
            // The definition is elsewhere, and may be larger than a declaration says.
            declared => {
                let size =
                    declared.and_then(|it| self.module.layout(&it.ty)).map_or(0, |it| it.size);
                let object = Object {
                    is_external: true,
                    ..object(Storage::Global, size.max(self.memory.ample()))
                };
                let id =
                    self.add(name, object, declared.and_then(|it| it.align).unwrap_or(1).max(64))?;
                self.open_stream(name, id)?;
                id
            }
        };
        Ok(Value::Pointer(self.memory.pointer(id, 0)))
    }

    fn alias(&mut self, target: &Operand) -> Result<Value> {
        if self.aliases == MAX_ALIASES {
            return Err(unsupported("so long a chain of aliases"));
        }
        self.aliases += 1;
        let address = self.value(target);
        self.aliases -= 1;
        address
    }

    fn add(&mut self, name: &str, object: Object, align: u64) -> Result<ObjectId> {
        let id = self.memory.allocate(object, align)?;
        self.memory.globals.insert(name.into(), id);
        self.memory.expose(id);
        Ok(id)
    }

    /// The library's `stdout` and `stderr` point to themselves, which is how it knows them.
    fn open_stream(&mut self, name: &str, id: ObjectId) -> Result<()> {
        if !matches!(name, "stdout" | "stderr") || self.memory[id].size < 8 {
            return Ok(());
        }
        let (value, shape) =
            (Value::Pointer(self.memory.pointer(id, 0)), self.memory.pointer_shape());
        self.memory[id].is_external = false;
        self.memory.store(id, 0, &value, &shape, self.cx)
    }

    /// The object is full of zeros so far. A large constant is never held as one value.
    fn initialize(&mut self, id: ObjectId, offset: u64, operand: &Operand) -> Result<()> {
        let size = layout(self.module, &operand.ty)?.store_size;
        if offset.checked_add(size).is_none_or(|end| end > self.memory[id].size) {
            return Err(mistyped());
        }
        match operand.constant().ok_or_else(mistyped)? {
            Constant::Zero | Constant::Null => {}
            Constant::Undef if size == self.memory[id].size => self.memory[id].fill = Byte::UNDEF,
            Constant::Undef => self.memory.bytes_mut(id, offset, size)?.fill(Byte::UNDEF),
            Constant::Bytes(bytes) => {
                let out = self.memory.bytes_mut(id, offset, size)?;
                out.iter_mut().zip(bytes).for_each(|(out, &byte)| *out = Byte::of(byte));
            }
            Constant::Aggregate(elements) if operand.ty.is_aggregate() => {
                for (element, (within, _)) in
                    elements.iter().zip(members_of(self.module, &operand.ty))
                {
                    self.initialize(id, offset + within, element)?;
                }
            }
            _ => {
                let (value, shape) = (self.value(operand)?, Shape::of(self.module, &operand.ty)?);
                self.memory.store(id, offset, &value, &shape, self.cx)?;
            }
        }
        Ok(())
    }
}
