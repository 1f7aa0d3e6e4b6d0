//! Reads calls, from after the opcode to the end of the bundles.

use super::attributes::Place;
use super::{Reader, unsupported};
use crate::dialect::llvm::view::{
    Argument, Attributes, Bundle, Call, Callee, DebugKind, Decoded, Flags, Instruction, Tail, Type,
    Undecoded, Value,
};

impl Reader<'_> {
    /// A call of `llvm.dbg.*` is read as the debug record that has taken its place.
    pub(super) fn plain_call(&mut self, tail: Option<Tail>) -> Decoded<Instruction> {
        let call = self.call(tail)?;
        let debug = call.name().and_then(|name| name.strip_prefix("llvm.dbg."));
        let Some(kind) = debug.and_then(DebugKind::from_word) else {
            return Ok(Instruction::Call(call));
        };
        let metadata = |argument: Argument| match argument.operand.value {
            Value::Metadata(metadata) => Some(*metadata),
            _ => None,
        };
        let arguments = call.arguments.into_iter().filter_map(metadata).collect();
        Ok(Instruction::Debug { kind, arguments })
    }

    pub(super) fn call(&mut self, tail: Option<Tail>) -> Decoded<Box<Call>> {
        let flags = self.flags(Flags::FAST);
        let convention = self.convention();
        let result_attributes = self.attributes(Place::BeforeType);
        let space = self.address_space()?;
        let (result, signature) = match self.ty()? {
            Type::Function(signature) => (signature.result.clone(), Some(signature)),
            result => (result, None),
        };
        let callee = self.callee(space)?;

        let arguments = self.arguments(tail)?;
        let attributes = self.attributes(Place::Function);
        let bundles = if self.eat(b'[') { self.list(b']', Self::bundle)? } else { Vec::new() };
        Ok(Box::new(Call {
            callee,
            result,
            signature,
            arguments,
            bundles,
            attributes,
            result_attributes,
            flags,
            tail,
            convention,
        }))
    }

    fn callee(&mut self, space: Option<u32>) -> Decoded<Callee> {
        if !self.eat_word("asm") {
            let space = space.unwrap_or(self.module.data_layout().program_space);
            return self.operand_of(Type::Pointer(space)).map(Callee::Pointer);
        }
        let mut has_side_effects = false;
        while self.peek().is_ascii_lowercase() {
            has_side_effects |= self.take_word() == "sideeffect";
        }
        self.string()?;
        self.expect(b',')?;
        self.string()?;
        Ok(Callee::Assembly { has_side_effects })
    }

    fn arguments(&mut self, tail: Option<Tail>) -> Decoded<Vec<Argument>> {
        let start = self.clone();
        let list = self.expect(b'(').and_then(|()| self.parameters(Self::argument));
        match list {
            // Only a `musttail` call hands on the rest of its own arguments.
            Ok((_, true)) if tail != Some(Tail::Must) => unsupported("arguments are left out"),
            Ok((arguments, _)) if !self.is_in_demangled_name() => Ok(arguments),
            Ok(_) => unsupported("the name of the callee has been demangled"),
            Err(why) => Err(start.unless_demangled(why)),
        }
    }

    /// Whether the list just read was part of a name, as in `@f(int) const [clone .1](i32 %x)`.
    pub(super) fn is_in_demangled_name(&self) -> bool {
        matches!(self.peek(), b'(' | b':' | b'.')
            || self.peek() == b'c' && self.word() == "const"
            || self.rest().starts_with("[clone")
    }

    #[cold]
    pub(super) fn unless_demangled(mut self, why: Undecoded) -> Undecoded {
        let has_list = self.peek() == b'(';
        self.skip();
        if self.is_in_demangled_name() || !has_list && !self.is_at_end() {
            return Undecoded::Unsupported("a function's name has been demangled".into());
        }
        why
    }

    fn argument(&mut self) -> Decoded<Argument> {
        let ty = self.ty()?;
        let attributes = match ty {
            Type::Metadata => Attributes::default(),
            Type::Label => return unsupported("it passes a block"),
            _ => self.attributes(Place::BeforeValue),
        };
        Ok(Argument { operand: self.operand_of(ty)?, attributes })
    }

    fn bundle(&mut self) -> Decoded<Bundle> {
        let Ok(tag) = self.string() else { return self.not_understood() };
        self.expect(b'(')?;
        Ok(Bundle { tag: tag.into(), operands: self.list(b')', Self::operand)? })
    }
}
