//! Reads terminators, and the instructions that handle exceptions.

use super::{Reader, unsupported};
use crate::dialect::llvm::view::{Clause, Decoded, Instruction, Operand, Type};
use crate::ir::BlockId;

impl Reader<'_> {
    pub(super) fn ret(&mut self) -> Decoded<Instruction> {
        let value = match self.ty()? {
            Type::Void => None,
            ty => Some(self.operand_of(ty)?),
        };
        Ok(Instruction::Return { value })
    }

    pub(super) fn branch(&mut self) -> Decoded<Instruction> {
        if self.successors.len() == 1 {
            return Ok(Instruction::Jump { to: self.label()? });
        }
        let condition = self.operand()?;
        Ok(Instruction::Branch {
            condition,
            if_true: self.next_label()?,
            if_false: self.next_label()?,
        })
    }

    fn next_label(&mut self) -> Decoded<BlockId> {
        self.expect(b',')?;
        self.label()
    }

    pub(super) fn labels(&mut self) -> Decoded<Vec<BlockId>> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    /// `to label %block`
    pub(super) fn target(&mut self) -> Decoded<BlockId> {
        self.expect_word("to")?;
        self.label()
    }

    /// `unwind label %block`, or `unwind to caller`.
    fn unwind_target(&mut self) -> Decoded<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    /// `within %pad`, or `from %pad`.
    fn pad(&mut self, word: &str) -> Decoded<Operand> {
        self.expect_word(word)?;
        self.operand_of(Type::Token)
    }

    fn pad_arguments(&mut self) -> Decoded<Vec<Operand>> {
        self.expect(b'[')?;
        self.list(b']', Self::operand)
    }

    pub(super) fn switch(&mut self) -> Decoded<Instruction> {
        let value = self.operand()?;
        let default = self.next_label()?;
        let mut cases = Vec::with_capacity(self.successors.len());
        self.expect(b'[')?;
        while !self.eat(b']') {
            cases.push((self.operand()?, self.next_label()?));
        }
        Ok(Instruction::Switch { value, default, cases })
    }

    pub(super) fn on_exceptions(&mut self, opcode: &str) -> Decoded<Instruction> {
        Ok(match opcode {
            "invoke" => {
                let call = self.call(None)?;
                let normal = self.target()?;
                self.expect_word("unwind")?;
                Instruction::Invoke { call, normal, unwind: self.label()? }
            }
            "landingpad" => {
                let ty = self.ty()?;
                let is_cleanup = self.eat_word("cleanup");
                let mut clauses = Vec::new();
                while let word @ ("catch" | "filter") = self.word() {
                    self.take_word();
                    let clause = if word == "catch" { Clause::Catch } else { Clause::Filter };
                    clauses.push(clause(self.operand()?));
                }
                Instruction::LandingPad { ty, is_cleanup, clauses }
            }
            "resume" => Instruction::Resume { value: self.operand()? },
            "catchswitch" => Instruction::CatchSwitch {
                parent: self.pad("within")?,
                handlers: self.labels()?,
                unwind: self.unwind_target()?,
            },
            "catchpad" => Instruction::CatchPad {
                parent: self.pad("within")?,
                arguments: self.pad_arguments()?,
            },
            "cleanuppad" => Instruction::CleanupPad {
                parent: self.pad("within")?,
                arguments: self.pad_arguments()?,
            },
            "catchret" => Instruction::CatchReturn { pad: self.pad("from")?, to: self.target()? },
            "cleanupret" => {
                Instruction::CleanupReturn { pad: self.pad("from")?, unwind: self.unwind_target()? }
            }
            _ => return unsupported(format!("`{opcode}` is not a known instruction")),
        })
    }
}
