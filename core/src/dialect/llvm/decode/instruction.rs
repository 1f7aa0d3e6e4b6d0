//! Reads instructions, and the constant expressions that look like them.

use smallvec::SmallVec;

use super::{Reader, unsupported};
use crate::dialect::llvm::view::{
    Access, AtomicOp, BinaryOp, CastOp, Clause, DebugKind, Decoded, Flags, FloatPredicate,
    Instruction, IntPredicate, Operand, Ordering, Tail, Type, Undecoded,
};
use crate::ir::BlockId;
use crate::ir::template::{DEF, USE};

fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nsw" => Flags::NSW,
        "nuw" => Flags::NUW,
        "inbounds" => Flags::INBOUNDS | Flags::NUSW,
        "nusw" => Flags::NUSW,
        "inrange" => Flags::INRANGE,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAMESIGN,
        "fast" => Flags::FAST,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        "reassoc" => Flags::REASSOC,
        _ => return None,
    })
}

fn binary_flags(op: BinaryOp) -> Flags {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Shl => Flags::NUW | Flags::NSW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        FAdd | FSub | FMul | FDiv | FRem => Flags::FAST,
        URem | SRem | And | Xor => Flags::empty(),
    }
}

fn cast_flags(op: CastOp) -> Flags {
    match op {
        CastOp::Trunc => Flags::NUW | Flags::NSW,
        CastOp::ZExt | CastOp::UiToFp => Flags::NNEG,
        CastOp::FpTrunc | CastOp::FpExt => Flags::FAST,
        _ => Flags::empty(),
    }
}

/// An operation is spelled as an instruction, or in brackets with a type on every operand.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Instruction,
    Constant,
}

impl Reader<'_> {
    /// All of an op's template but its attachments.
    pub fn instruction(&mut self) -> Decoded<Instruction> {
        if self.eat(DEF as u8) {
            self.eat(b'=');
        }
        let instruction = match self.take_word() {
            "load" => self.load(),
            "store" => self.store(),
            "br" => self.branch(),
            "call" => self.plain_call(None),
            "phi" => self.phi(),
            "alloca" => self.alloca(),
            "ret" => self.ret(),
            opcode => self.operation(opcode, Form::Instruction),
        };
        if instruction.is_ok() && !self.is_at_end() {
            self.tail()?;
        }
        instruction
    }

    /// Only attachments may follow the last operand.
    fn tail(&mut self) -> Decoded<()> {
        let has_comma = self.eat(b',');
        if has_comma && self.peek() == b'!' {
            Ok(())
        } else if self.peek() == USE as u8 {
            Err(Undecoded::Malformed(format!("{} is one operand too many", self.found())))
        } else {
            self.not_understood()
        }
    }

    /// A constant expression, after its opcode.
    pub(super) fn expression(&mut self, opcode: &str) -> Decoded<Instruction> {
        let expression = self.operation(opcode, Form::Constant)?;
        self.expect(b')')?;
        Ok(expression)
    }

    #[inline]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        // No flag has a digit, and most types do.
        while !self.peek_at(1).is_ascii_digit()
            && let Some(flag) = self.keyword(|word| flag(word).filter(|&it| allowed.contains(it)))
        {
            flags |= flag;
            if flag == Flags::INRANGE && self.peek() == b'(' {
                self.skip();
            }
        }
        flags
    }

    fn open(&mut self, form: Form) -> Decoded<()> {
        if form == Form::Constant { self.expect(b'(') } else { Ok(()) }
    }

    fn first_operand(&mut self, form: Form) -> Decoded<Operand> {
        self.open(form)?;
        self.operand()
    }

    /// Passes a comma that another operand follows, as against an attachment.
    fn has_more(&mut self) -> bool {
        let start = self.at;
        let has_more = self.eat(b',') && self.peek() != b'!';
        if !has_more {
            self.at = start;
        }
        has_more
    }

    #[inline]
    fn pair(&mut self, form: Form) -> Decoded<(Operand, Operand)> {
        let left = self.first_operand(form)?;
        self.expect(b',')?;
        let ty = if form == Form::Constant { self.ty()? } else { left.ty.clone() };
        Ok((left, self.operand_of(ty)?))
    }

    /// The operations that only compute, which are or once were constant expressions too.
    fn operation(&mut self, opcode: &str, form: Form) -> Decoded<Instruction> {
        if let Some(op) = BinaryOp::from_word(opcode) {
            let flags = self.flags(binary_flags(op));
            let (left, right) = self.pair(form)?;
            return Ok(Instruction::Binary { op, flags, left, right });
        }
        if let Some(op) = CastOp::from_word(opcode) {
            let flags = self.flags(cast_flags(op));
            let value = self.first_operand(form)?;
            self.expect_word("to")?;
            return Ok(Instruction::Cast { op, flags, value, to: self.ty()? });
        }
        Ok(match opcode {
            "getelementptr" => return self.get_element_ptr(form),
            "icmp" => {
                let flags = self.flags(Flags::SAMESIGN);
                let predicate = self.predicate(IntPredicate::from_word, "`eq` or `slt`")?;
                let (left, right) = self.pair(form)?;
                Instruction::IntCompare { predicate, flags, left, right }
            }
            "fcmp" => {
                let flags = self.flags(Flags::FAST);
                let predicate = self.predicate(FloatPredicate::from_word, "`oeq` or `olt`")?;
                let (left, right) = self.pair(form)?;
                Instruction::FloatCompare { predicate, flags, left, right }
            }
            "select" => Instruction::Select {
                flags: self.flags(Flags::FAST),
                condition: self.first_operand(form)?,
                if_true: self.next_operand()?,
                if_false: self.next_operand()?,
            },
            "fneg" => Instruction::Negate {
                flags: self.flags(Flags::FAST),
                value: self.first_operand(form)?,
            },
            _ => return self.on_elements(opcode, form),
        })
    }

    fn predicate<T>(&mut self, meaning: fn(&str) -> Option<T>, examples: &str) -> Decoded<T> {
        self.keyword(meaning).ok_or_else(|| {
            let mut ahead = self.clone();
            ahead.take_word();
            match meaning(ahead.word()) {
                Some(_) => {
                    Undecoded::Unsupported(format!("the flag {} is not known", self.found()))
                }
                None => self.expected(&format!("a comparison such as {examples}")),
            }
        })
    }

    fn on_elements(&mut self, opcode: &str, form: Form) -> Decoded<Instruction> {
        Ok(match opcode {
            "extractelement" => Instruction::ExtractElement {
                vector: self.first_operand(form)?,
                index: self.next_operand()?,
            },
            "insertelement" => Instruction::InsertElement {
                vector: self.first_operand(form)?,
                element: self.next_operand()?,
                index: self.next_operand()?,
            },
            "shufflevector" => {
                let left = self.first_operand(form)?;
                let right = self.next_operand()?;
                // Alive2 lists the mask as bare numbers.
                if self.has_more() && self.peek().is_ascii_digit() {
                    return self.not_understood();
                }
                Instruction::ShuffleVector { left, right, mask: self.operand()? }
            }
            "extractvalue" => Instruction::ExtractValue {
                aggregate: self.first_operand(form)?,
                indices: self.indices()?,
            },
            "insertvalue" => Instruction::InsertValue {
                aggregate: self.first_operand(form)?,
                element: self.next_operand()?,
                indices: self.indices()?,
            },
            _ if form == Form::Instruction => return self.rare(opcode),
            _ => return Err(Undecoded::Malformed(format!("`{opcode}` is not a value"))),
        })
    }

    fn indices(&mut self) -> Decoded<SmallVec<[u32; 4]>> {
        let mut indices = SmallVec::new();
        while self.has_more() || indices.is_empty() {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    fn get_element_ptr(&mut self, form: Form) -> Decoded<Instruction> {
        let mut flags = self.flags(Flags::INBOUNDS | Flags::NUSW | Flags::NUW | Flags::INRANGE);
        self.open(form)?;
        let source = self.pointee()?;
        let base = self.operand()?;
        let mut indices = SmallVec::new();
        while self.has_more() {
            // Before LLVM 19, this flag stood on an index.
            if self.eat_word("inrange") {
                flags |= Flags::INRANGE;
            }
            indices.push(self.operand()?);
        }
        Ok(Instruction::GetElementPtr { flags, source, base, indices })
    }

    /// The type and the comma that a `load` or a `getelementptr` starts with.
    #[inline]
    fn pointee(&mut self) -> Decoded<Type> {
        let ty = self.ty()?;
        if self.eat(b',') {
            Ok(ty)
        } else if ty.is_pointer() && self.text[..self.at].trim_ascii_end().ends_with('*') {
            unsupported("it is in the notation of LLVM 3.6")
        } else {
            Err(self.expected("`,` and then the pointer, as in `i32, ptr %p`"))
        }
    }

    fn phi(&mut self) -> Decoded<Instruction> {
        let flags = self.flags(Flags::FAST);
        let ty = self.ty()?;
        let mut incoming = Vec::with_capacity(self.operands.len());
        while self.eat(b'[') {
            let value = self.operand_of(ty.clone())?;
            self.expect(b',')?;
            incoming.push((value, self.incoming_block()?));
            self.expect(b']')?;
            self.has_more();
        }
        Ok(Instruction::Phi { flags, ty, incoming })
    }

    fn alloca(&mut self) -> Decoded<Instruction> {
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

    fn load(&mut self) -> Decoded<Instruction> {
        let is_volatile = self.volatility();
        let ty = self.pointee()?;
        let pointer = self.operand()?;
        Ok(Instruction::Load { ty, pointer, access: self.access(is_volatile)? })
    }

    fn store(&mut self) -> Decoded<Instruction> {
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
    fn access(&mut self, is_volatile: bool) -> Decoded<Access> {
        let mut access = Access { is_volatile, ..Access::default() };
        if self.peek() != b',' {
            access.is_scoped = self.scope();
            access.ordering = self.keyword(Ordering::from_word);
        }
        access.align = self.alignment()?;
        Ok(access)
    }

    fn scope(&mut self) -> bool {
        let is_scoped = self.eat_word("syncscope");
        if is_scoped {
            self.skip();
        }
        is_scoped
    }

    fn ordering(&mut self) -> Decoded<Ordering> {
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

    fn ret(&mut self) -> Decoded<Instruction> {
        let value = match self.ty()? {
            Type::Void => None,
            ty => Some(self.operand_of(ty)?),
        };
        Ok(Instruction::Return { value })
    }

    fn branch(&mut self) -> Decoded<Instruction> {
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

    fn labels(&mut self) -> Decoded<Vec<BlockId>> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    /// `to label %block`
    fn target(&mut self) -> Decoded<BlockId> {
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

    fn rare(&mut self, opcode: &str) -> Decoded<Instruction> {
        if let Some(tail) = Tail::from_word(opcode) {
            self.expect_word("call")?;
            return self.plain_call(Some(tail));
        }
        if let Some(kind) = opcode.strip_prefix("#dbg_").and_then(DebugKind::from_word) {
            self.expect(b'(')?;
            return Ok(Instruction::Debug { kind, arguments: self.list(b')', Self::metadata)? });
        }
        Ok(match opcode {
            "freeze" => Instruction::Freeze { value: self.operand()? },
            "unreachable" => Instruction::Unreachable,
            "switch" => self.switch()?,
            "indirectbr" => {
                let address = self.operand()?;
                self.expect(b',')?;
                Instruction::IndirectBranch { address, targets: self.labels()? }
            }
            "va_arg" => {
                let list = self.operand()?;
                self.expect(b',')?;
                Instruction::VaArg { list, ty: self.ty()? }
            }
            "callbr" => Instruction::CallBranch {
                call: self.call(None)?,
                normal: self.target()?,
                indirect: self.labels()?,
            },
            "fence" => {
                self.scope();
                Instruction::Fence { ordering: self.ordering()? }
            }
            "cmpxchg" => self.compare_exchange()?,
            "atomicrmw" => {
                let is_volatile = self.eat_word("volatile");
                let Some(op) = self.keyword(AtomicOp::from_word) else {
                    return self.not_understood();
                };
                let pointer = self.operand()?;
                let value = self.next_operand()?;
                Instruction::AtomicUpdate { op, pointer, value, access: self.access(is_volatile)? }
            }
            _ => return self.on_exceptions(opcode),
        })
    }

    fn switch(&mut self) -> Decoded<Instruction> {
        let value = self.operand()?;
        let default = self.next_label()?;
        let mut cases = Vec::with_capacity(self.successors.len());
        self.expect(b'[')?;
        while !self.eat(b']') {
            cases.push((self.operand()?, self.next_label()?));
        }
        Ok(Instruction::Switch { value, default, cases })
    }

    fn compare_exchange(&mut self) -> Decoded<Instruction> {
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

    fn on_exceptions(&mut self, opcode: &str) -> Decoded<Instruction> {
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
