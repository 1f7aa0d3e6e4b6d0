//! The intrinsics that do more than compute.

use super::code::Input;
use super::machine::Machine;
use super::memory::Storage;
use super::shape::{Scalar, Shape, layout};
use super::value::{Value, mistyped, signed};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Call, Intrinsic};
use crate::exec::{Result, UNDEFINED, stop, unsupported};

pub enum Effect {
    Plain(Intrinsic),
    /// Its inputs are the address, the mask, and what is stored or passed through.
    Masked {
        spread: Spread,
        is_store: bool,
        element: Scalar,
        align: u64,
    },
}

/// Where the lanes of a masked access are.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// Each at its place in a vector.
    Vector,
    /// Those that are on, in a row.
    Packed,
    /// Each at an address of its own.
    Scattered,
}

impl Effect {
    /// It may reorder `inputs`.
    pub fn of(
        module: &Module<'_>,
        which: Intrinsic,
        call: &Call,
        inputs: &mut Vec<Input>,
    ) -> Result<Effect> {
        use Intrinsic::*;
        let spread = match which {
            MaskedLoad | MaskedStore => Spread::Vector,
            MaskedExpandload | MaskedCompressstore => Spread::Packed,
            MaskedGather | MaskedScatter => Spread::Scattered,
            Assume | EhTypeidFor | LoadRelative | Memcpy | MemcpyInline | Memmove | Memset
            | MemsetInline | LifetimeStart | LifetimeEnd | VaStart | VaCopy | Stacksave
            | Stackrestore => return Ok(Effect::Plain(which)),
            _ => return Err(unsupported(&format!("`{}`", call.name().unwrap_or_default()))),
        };

        // Before LLVM 22, the alignment was an argument after the address.
        let is_store = matches!(which, MaskedStore | MaskedCompressstore | MaskedScatter);
        let address = usize::from(is_store);
        let align = match inputs.len() {
            3 => call.arguments[address].attributes.align(),
            4 => {
                inputs.remove(address + 1);
                call.arguments[address + 1].operand.unsigned()
            }
            _ => return Err(mistyped()),
        };
        inputs.rotate_left(address);

        let ty = if is_store { &call.arguments[0].operand.ty } else { &call.result };
        let element = Scalar::of(module, ty)?;
        if layout(module, ty.scalar())?.size * 8 != u64::from(element.width()) {
            return Err(unsupported(&format!("a masked access of `{ty}`")));
        }
        Ok(Effect::Masked { spread, is_store, element, align: align.unwrap_or(1) })
    }
}

impl Machine<'_, '_> {
    pub fn effect(&mut self, effect: &Effect, arguments: &[Value]) -> Result<Value> {
        use Intrinsic::*;
        let which = match (effect, arguments) {
            (Effect::Plain(which), _) => *which,
            (&Effect::Masked { spread, is_store, element, align }, [address, mask, lanes]) => {
                return self.masked(spread, is_store, element, align, [address, mask, lanes]);
            }
            _ => return Err(mistyped()),
        };

        match (which, arguments) {
            (Assume, [condition]) => {
                if self.number(condition, "assumes")? == 0 {
                    return Err(stop(UNDEFINED, "this assumes what is false"));
                }
            }
            (Memcpy | MemcpyInline | Memmove, [to, from, size, ..]) => {
                let size = self.number(size, "takes its size from")?;
                self.copy(to, from, size, which == Memmove)?;
            }
            (Memset | MemsetInline, [to, byte, size, ..]) => {
                let size = self.number(size, "takes its size from")?;
                let byte = super::bytes::byte(byte, &mut self.cx)?;
                self.bytes_mut(to, size)?.fill(byte);
            }
            (LifetimeStart | LifetimeEnd, [.., slot]) => {
                self.mark_lifetime(slot, which == LifetimeEnd)
            }
            (VaStart, [list]) => self.start_arguments(list)?,
            (VaCopy, [to, from]) => self.copy(to, from, self.list_layout().size, true)?,

            (Stacksave, []) => return Ok(Value::Bits(self.slots.len() as u64)),
            (Stackrestore, [saved]) => {
                let count = self.number(saved, "restores the stack to")?;
                self.release_slots((count as usize).max(self.frame().first_slot));
            }
            (EhTypeidFor, [ty]) => return Ok(super::exceptions::selector(ty)),
            (LoadRelative, [table, offset]) => {
                let (table, offset) =
                    (self.find(table, "reads")?, self.number(offset, "takes its offset from")?);
                let entry = self.load(
                    &Value::Pointer(table.plus(offset)),
                    &Shape::Scalar(Scalar::Int(32)),
                    1,
                )?;
                let distance = signed(self.number(&entry, "takes its offset from")?, 32);
                return Ok(Value::Bits(table.address.wrapping_add_signed(distance)));
            }
            _ => return Err(mistyped()),
        }
        Ok(Value::void())
    }

    fn mark_lifetime(&mut self, slot: &Value, is_end: bool) {
        let pointer = self.memory.resolve(slot);
        let object = pointer.and_then(|it| {
            self.memory.get(it.object).filter(|object| object.address == it.address)
        });
        match object {
            Some(object) if object.storage == Storage::Stack && object.is_alive => {
                self.set_dormant(object.id(), is_end)
            }
            _ if matches!(slot, Value::Poison(_)) => {}
            _ => self.cx.approximate("the lifetime of what is no stack slot is not modelled"),
        }
    }

    fn masked(
        &mut self,
        spread: Spread,
        is_store: bool,
        element: Scalar,
        align: u64,
        [address, mask, lanes]: [&Value; 3],
    ) -> Result<Value> {
        let (shape, mut result) = (Shape::Scalar(element), lanes.lanes().to_vec());
        self.cx.steps += result.len() as u64;
        let mut count = 0;
        for (index, lane) in result.iter_mut().enumerate() {
            if !mask.lane(index)?.is_fixed() {
                self.cx.approximate("a mask that is poison or `undef` is not modelled");
            }
            if self.number(mask.lane(index)?, "takes its mask from")? == 0 {
                continue;
            }

            let offset =
                element.size() * if spread == Spread::Packed { count } else { index as u64 };
            let (address, align) = match spread {
                Spread::Scattered => (address.lane(index)?.clone(), align),
                _ => (address.offset(offset), if offset == 0 { align } else { 1 }),
            };
            if is_store {
                self.store(&address, lane, &shape, align)?;
            } else {
                *lane = self.load(&address, &shape, align)?;
            }
            count += 1;
        }
        Ok(if is_store { Value::void() } else { Value::aggregate(result) })
    }
}
