//! Reads instructions, and the constant expressions that look like them.

use smallvec::SmallVec;

use super::{Reader, unsupported};
use crate::dialect::llvm::view::{
    AtomicOp, BinaryOp, CastOp, DebugKind, Decoded, Flags, FloatPredicate, Instruction,
    IntPredicate, Operand, Tail, Type, Undecoded,
};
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
    pub(super) fn has_more(&mut self) -> bool {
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
    pub(super) fn pointee(&mut self) -> Decoded<Type> {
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
}
