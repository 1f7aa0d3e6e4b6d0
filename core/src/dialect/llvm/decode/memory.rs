//! Reads the instructions that allocate and access memory.

use super::Reader;
use crate::dialect::llvm::view::{Access, Decoded, Instruction, Ordering};

impl Reader<'_> {
    pub(super) fn alloca(&mut self) -> Decoded<Instruction> {
        while self.eat_word("inalloca") || self.eat_word("swifterror") {}
        let ty = self.ty()?;
        let (mut count, mut align, mut address_space) = (None, None, 0);
        while self.has_more() {
            if self.eat_word("align") {
                align = Some(self.number()?);
            } else if let Some(space) = self.address_space()? {
                address_space = space;
            } else {
                count = Some(self.operand()?);
            }
        }
        Ok(Instruction::Alloca { ty, count, align, address_space })
    }

    pub(super) fn load(&mut self) -> Decoded<Instruction> {
        let is_volatile = self.volatility();
        let ty = self.pointee()?;
        let pointer = self.operand()?;
        Ok(Instruction::Load { ty, pointer, access: self.access(is_volatile)? })
    }

    pub(super) fn store(&mut self) -> Decoded<Instruction> {
        let is_volatile = self.volatility();
        let value = self.operand()?;
        let pointer = self.next_operand()?;
        Ok(Instruction::Store { value, pointer, access: self.access(is_volatile)? })
    }

    /// An atomic access is known by its ordering.
    fn volatility(&mut self) -> bool {
        self.eat_word("atomic");
        self.eat_word("volatile")
    }

    /// What follows the operands of an access.
    pub(super) fn access(&mut self, is_volatile: bool) -> Decoded<Access> {
        let mut access = Access { is_volatile, ..Access::default() };
        if self.peek() != b',' {
            access.is_scoped = self.scope();
            access.ordering = self.keyword(Ordering::from_word);
        }
        access.align = self.alignment()?;
        Ok(access)
    }

    pub(super) fn scope(&mut self) -> bool {
        let is_scoped = self.eat_word("syncscope");
        if is_scoped {
            self.skip();
        }
        is_scoped
    }

    pub(super) fn ordering(&mut self) -> Decoded<Ordering> {
        self.keyword(Ordering::from_word).map_or_else(|| self.not_understood(), Ok)
    }

    fn alignment(&mut self) -> Decoded<Option<u64>> {
        let start = self.at;
        if self.eat(b',') && self.eat_word("align") {
            return self.number().map(Some);
        }
        self.at = start;
        Ok(None)
    }

    pub(super) fn compare_exchange(&mut self) -> Decoded<Instruction> {
        let is_weak = self.eat_word("weak");
        let is_volatile = self.eat_word("volatile");
        let pointer = self.operand()?;
        let expected = self.next_operand()?;
        let new = self.next_operand()?;
        let is_scoped = self.scope();
        let ordering = Some(self.ordering()?);
        let on_failure = self.ordering()?;
        let access = Access { align: self.alignment()?, is_volatile, ordering, is_scoped };
        Ok(Instruction::CompareExchange { pointer, expected, new, access, on_failure, is_weak })
    }
}
