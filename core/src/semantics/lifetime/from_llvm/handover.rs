//! Objects that leave by value. Such a class has no destructor, or else it is `trivial_abi`, as
//! `std::unique_ptr` may be in libc++, and whoever gets the object destroys it.

use super::slots::{Access, Deed, Slot};
use crate::dialect::llvm::view::{Attr, Header, Instruction};
use crate::dialect::llvm::{Module, callee_symbol};
use crate::dialect::{demangle, plain};
use crate::ir::{Function, OpId, Props, ValueId};

/// How far an argument is looked for after its construction, in ops.
const REACH: usize = 64;

pub struct Handovers<'a> {
    pub module: &'a Module<'a>,
    pub f: &'a Function,
    pub header: &'a Header,
}

impl Handovers<'_> {
    /// The ops at which what is in `slot` leaves it.
    pub fn of(&self, slot: &Slot<'_>) -> Vec<OpId> {
        let hands_over = |access: &&Access<'_>| match access.deed {
            Deed::HandOver => true,
            Deed::Read => {
                self.f[access.op].results().iter().any(|&it| self.is_passed_as_class(it, 2))
            }
            _ => false,
        };
        let ops = slot.accesses.iter().filter(hands_over).map(|access| access.op);
        ops.chain(self.of_empty(slot)).collect()
    }

    /// An empty class takes no register, so only the callee's symbol shows that it is passed.
    fn of_empty(&self, slot: &Slot<'_>) -> Option<OpId> {
        let build =
            slot.accesses.iter().find(|access| access.builds()).filter(|it| it.size == 1)?;
        if slot.ops(|deed| matches!(deed, Deed::Lend | Deed::Declare)).next().is_some() {
            return None;
        }

        let class = slot.ty.class()?;
        let own_name = class.rsplit("::").next()?;
        let is_class = |ty: &str| {
            ty.trim().strip_prefix(&*plain(class)).is_some_and(|rest| {
                rest.is_empty() || rest.starts_with('<') && !rest.ends_with(['&', '*'])
            })
        };
        let takes_it = |&op: &OpId| {
            let symbol = callee_symbol(&self.f[op]).filter(|symbol| symbol.contains(own_name));
            symbol
                .and_then(demangle)
                .is_some_and(|name| name.split(['(', ',', ')']).skip(1).any(is_class))
        };
        super::following(self.f, build.op).take(REACH).find(takes_it)
    }

    /// Clang marks a scalar argument or result `noundef`, but not the registers that hold a class.
    fn is_passed_as_class(&self, value: ValueId, conversions: u32) -> bool {
        let f = self.f;
        f.real_uses(value).any(|used| match (f[used.op].operands(), f[used.op].results()) {
            ([_], &[converted]) if f[used.op].props.is_empty() => {
                conversions > 0 && self.is_passed_as_class(converted, conversions - 1)
            }
            _ if !f[used.op].is(Props::CALL | Props::READ_ONLY_CALL | Props::TERMINATOR) => false,
            _ => match self.module.instruction(f, used.op) {
                Ok(Instruction::Return { .. }) => {
                    self.header.name != "main" && !self.header.result_attributes.has(Attr::NOUNDEF)
                }
                Ok(instruction) => instruction
                    .call()
                    .filter(|call| call.intrinsic().is_none())
                    .is_some_and(|call| {
                        call.arguments.iter().any(|it| {
                            it.operand.local() == Some(value) && !it.attributes.has(Attr::NOUNDEF)
                        })
                    }),
                Err(_) => true,
            },
        })
    }
}
