//! The arguments of a variadic function. Clang reads a `va_list` with plain loads, so the list is laid out
//! as the target has it, with all its registers used up and each argument on the stack.

use super::machine::Machine;
use super::memory::Byte;
use super::shape::{Scalar, Shape, layout};
use super::value::Value;
use crate::dialect::llvm::view::Argument;
use crate::exec::{Result, UNDEFINED, stop};

pub struct ListLayout {
    pub size: u64,
    /// Where in the list the pointer to the next argument is.
    cursor: u64,
    /// Each argument takes a multiple of this many bytes.
    slot: u64,
}

impl ListLayout {
    fn align(&self, natural: u64) -> u64 {
        natural.clamp(self.slot, 16)
    }
}

impl Machine<'_, '_> {
    pub fn list_layout(&self) -> ListLayout {
        let triple = self.program.module.triple().unwrap_or("x86_64");
        let slot = self.memory.pointer_shape().size();
        let is_unix = !triple.contains("windows");
        match triple.split('-').next() {
            Some("x86_64") if is_unix && slot == 8 => ListLayout { size: 24, cursor: 8, slot: 8 },
            Some("aarch64") if is_unix && !triple.contains("apple") => {
                ListLayout { size: 32, cursor: 0, slot: 8 }
            }
            _ => ListLayout { size: slot, cursor: 0, slot },
        }
    }

    /// Puts the arguments beyond the parameters into a stack slot of the running frame.
    pub fn spill_arguments(&mut self, arguments: &[Argument], values: &[Value]) -> Result<Value> {
        let (module, list) = (self.program.module, self.list_layout());
        let (mut offsets, mut end) = (Vec::new(), 0_u64);
        for argument in arguments {
            let copied =
                argument.attributes.pointee().filter(|_| argument.attributes.is_by_value());
            let layout = layout(module, copied.unwrap_or(&argument.operand.ty))?;
            let offset = end.next_multiple_of(list.align(layout.align));
            offsets.push((offset, copied.map(|_| layout.size)));
            end = offset + layout.size.min(1 << 40).next_multiple_of(list.slot);
        }

        let area = Value::Pointer(self.allocate_slot(&"the variadic arguments".into(), end, 16)?);
        for ((argument, value), (offset, copied)) in arguments.iter().zip(values).zip(offsets) {
            match copied {
                Some(size) => self.copy(&area.offset(offset), value, size, true)?,
                None => self.store(
                    &area.offset(offset),
                    value,
                    &Shape::of(module, &argument.operand.ty)?,
                    1,
                )?,
            }
        }
        Ok(area)
    }

    pub fn start_arguments(&mut self, list: &Value) -> Result<()> {
        let area = self.frame().variadic.clone();
        let area = area.ok_or_else(|| {
            stop(UNDEFINED, "this starts the arguments of a function that is not variadic")
        })?;
        let layout = self.list_layout();
        self.bytes_mut(list, layout.size)?.fill(Byte::ZERO);
        if layout.cursor != 0 {
            // The ends of x86-64's six registers for integers, and of its eight for floats.
            for (offset, end) in [(0, 48), (4, 176)] {
                self.store(
                    &list.offset(offset),
                    &Value::Bits(end),
                    &Shape::Scalar(Scalar::Int(32)),
                    1,
                )?;
            }
        }
        self.store(&list.offset(layout.cursor), &area, &self.memory.pointer_shape(), 1)
    }

    /// `va_arg`
    pub fn next_argument(&mut self, list: &Value, shape: &Shape, align: u64) -> Result<Value> {
        let (layout, pointer) = (self.list_layout(), self.memory.pointer_shape());
        let cursor = list.offset(layout.cursor);
        let next = self.load(&cursor, &pointer, 1)?;
        let next = next.offset(next.word().unwrap_or(0).wrapping_neg() % layout.align(align));
        self.store(&cursor, &next.offset(shape.size().next_multiple_of(layout.slot)), &pointer, 1)?;
        self.load(&next, shape, 1)
    }
}
