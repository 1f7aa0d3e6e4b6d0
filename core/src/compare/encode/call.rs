//! Calls. A callee is not looked into: it may do all that its attributes allow, and does the same for both
//! versions as long as they make the same calls.

use super::attributes::{Demands, Restrictions};
use super::memory::{CALL_BITS, Step};
use super::outside::{free_width, from_free};
use super::value::{Lane, Pointer, Scalar, Value, is_local};
use super::{Encoded, Encoder, Event, Exit, Position, Unencoded, unsupported};
use crate::compare::circuit::{Bit, TRUE, Word, number};
use crate::compare::library::is_library_function;
use crate::dialect::llvm::view::{
    self, Attr, Attribute, Attributes, Bundle, Call, Callee, Intrinsic, ModRef, Tail,
};
use crate::ir::OpId;

/// What a call promises of its callee.
#[derive(Debug)]
pub struct Promises {
    pub flags: Attr,
    pub memory: view::Memory,
    pub arguments: Vec<Restrictions>,
    /// How each argument is passed, and then the result.
    pub abi: Vec<Attr>,
}

const PROMISES: Attr = Attr::NOFREE
    .union(Attr::NOSYNC)
    .union(Attr::NORECURSE)
    .union(Attr::NOCALLBACK)
    .union(Attr::NOALIAS);

impl Encoder<'_, '_> {
    /// Goes on after the call has returned, and tells where the run stands if it unwinds.
    pub(super) fn call(&mut self, op: OpId, call: &Call) -> Encoded<Option<Position>> {
        let declaration = self.module.callee(call);
        let attributes = call.function_attributes(declaration);
        self.leave_unknown_aside(&attributes);
        if call.name().is_some_and(|name| self.module.function(name).is_some())
            && declaration.is_none()
        {
            return unsupported("a call that does not fit its callee");
        } else if declaration.is_some_and(|callee| callee.convention != call.convention) {
            return unsupported("a call with another convention than its callee");
        } else if attributes.has(Attr::RETURNS_TWICE | Attr::CONVERGENT | Attr::STRICTFP) {
            self.leave_aside("an attribute of a call");
        }

        let mut unwinding = None;
        let value = match self.computed(call)? {
            Some(value) => value,
            None => {
                let arguments = self.arguments(call)?;
                match self.built_in(op, call, &arguments)? {
                    Some(value) => value,
                    None => self.unknown_call(call, &attributes, arguments, &mut unwinding)?,
                }
            }
        };

        self.undefined_if(attributes.has(Attr::NORETURN).into());
        if self.scalars(&call.result)?.len() != value.len() {
            return unsupported("a call with the wrong type");
        }
        let value =
            self.with_attributes(value, &call.result, &call.returned_attributes(declaration))?;
        let value = self.with_metadata(op, value, &call.result)?;
        self.define(op, value);
        Ok(unwinding)
    }

    fn arguments(&mut self, call: &Call) -> Encoded<Vec<Value>> {
        let declaration = self.module.callee(call);
        let mut values = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            let attributes = call.argument_attributes(index, declaration);
            let value = self.operand(&argument.operand)?;
            values.push(self.with_attributes(value, &argument.operand.ty, &attributes)?);

            if attributes.is_by_value()
                || attributes.has(Attr::NOALIAS) && call.intrinsic().is_none()
            {
                self.leave_aside("`byval` or `noalias` in a call");
            } else if matches!(call.tail, Some(Tail::May | Tail::Must))
                && argument.operand.ty.is_pointer()
            {
                let object = Pointer::of(&values[index][0].bits).object;
                let is_on_stack = self.c.and(is_local(object), !self.facts(object).is_on_heap);
                self.unknown_if(is_on_stack, "a tail call that is given a local");
            }
        }
        Ok(values)
    }

    /// The result of an intrinsic that only computes.
    fn computed(&mut self, call: &Call) -> Encoded<Option<Value>> {
        let Some(intrinsic) = call.intrinsic().filter(|it| it.only_computes()) else {
            return Ok(None);
        };
        let operands: Vec<_> = call.arguments.iter().map(|argument| &argument.operand).collect();
        if call.arguments.iter().any(|argument| argument.attributes != Attributes::default()) {
            let before = self.arguments(call)?;
            for (operand, value) in operands.iter().zip(before) {
                let plain = self.operand(operand)?;
                let lanes = value.iter().zip(plain.iter());
                let is_worse =
                    self.c.any(lanes.map(|(value, plain)| self.c.and(value.poison, !plain.poison)));
                self.unknown_if(is_worse, "attributes on the arguments of an intrinsic");
            }
        }

        let value = match self.integer_intrinsic(intrinsic, &operands, &call.result)? {
            None => self.float_intrinsic(intrinsic, call.flags, &operands, &call.result)?,
            value => value,
        };
        value.map_or_else(|| unsupported(format!("`llvm.{intrinsic}`")), |value| Ok(Some(value)))
    }

    pub(super) fn assume(&mut self, condition: &Lane, bundles: &[Bundle]) -> Encoded<()> {
        let holds = self.well_defined(condition)[0];
        self.undefined_if(!holds);
        for bundle in bundles {
            let amount = |at: usize| bundle.operands.get(at).and_then(|operand| operand.unsigned());
            let mut demands = Demands { is_well_defined: true, ..Demands::default() };
            let mut back = 0;
            match (bundle.tag.as_str(), bundle.operands.len(), amount(1), amount(2)) {
                ("ignore" | "cold", ..) => continue,
                ("noundef", 1, ..) => {}
                ("nonnull", 1, ..) => demands.is_not_null = true,
                ("dereferenceable", 2, Some(bytes), _) => demands.bytes = bytes,
                ("align", 2, Some(align), _) if align.is_power_of_two() => {
                    demands.align = Some(align)
                }
                ("align", 3, Some(align), Some(offset)) if align.is_power_of_two() => {
                    (demands.align, back) = (Some(align), offset);
                }
                (tag, ..) => return unsupported(format!("this assumption of `{tag}`")),
            }

            let subject = &bundle.operands[0];
            let mut value = self.operand(subject)?;
            if back != 0 && subject.ty.is_pointer() {
                let pointer = Pointer::of(&value[0].bits);
                let bits = pointer.at(&self.c.add_number(pointer.offset, back.wrapping_neg()));
                value = [Lane { bits, ..value[0] }].into();
            }
            self.demand(value, &subject.ty, &demands)?;
        }
        Ok(())
    }

    fn unknown_call(
        &mut self,
        call: &Call,
        attributes: &Attributes,
        arguments: Vec<Value>,
        unwinding: &mut Option<Position>,
    ) -> Encoded<Value> {
        let c = self.c;
        let Callee::Pointer(callee) = &call.callee else { return unsupported("inline assembly") };
        let declaration = self.module.callee(call);
        let intrinsic = call.intrinsic();
        if !call.bundles.is_empty() {
            return unsupported("operand bundles");
        } else if !matches!(intrinsic, None | Some(Intrinsic::Trap | Intrinsic::Sideeffect)) {
            return unsupported(format!("`{}`", call.name().unwrap_or_default()));
        } else if attributes
            .iter()
            .any(|it| matches!(it, Attribute::AllocSize(..) | Attribute::AllocKind(_)))
        {
            self.leave_aside("`allocsize`");
        }
        self.has_called = true;
        self.unknown_if(
            self.promises_more_of_callees().into(),
            "what the function newly promises of its callees",
        );

        let pointer = self.well_defined_operand(callee)?;
        let address = self.address(&pointer);
        if call.name().is_none() {
            self.undefined_if(c.is_zero(&address));
        }

        let mut flags = attributes.flags;
        let mut memory = attributes.memory();
        if let Some(intrinsic) = intrinsic {
            flags |= Attr::NOUNWIND
                | if intrinsic == Intrinsic::Trap { Attr::NORETURN } else { Attr::WILLRETURN };
            memory = view::Memory { inaccessible: ModRef::all(), ..view::Memory::NONE };
        }
        let argument_attributes: Vec<_> =
            (0..arguments.len()).map(|at| call.argument_attributes(at, declaration)).collect();
        let returned = call.returned_attributes(declaration);
        let passed = argument_attributes.iter().chain([&returned]);
        let promises = Promises {
            flags: (flags | returned.flags) & PROMISES,
            abi: passed.map(|it| it.flags & Attr::ABI).collect(),
            memory,
            arguments: argument_attributes.iter().map(Restrictions::of).collect(),
        };
        let is_plain = declaration
            .is_some_and(|callee| !callee.is_definition && !is_library_function(&callee.name));
        self.out.is_exact &= is_plain && memory.writes() && !flags.contains(Attr::WILLRETURN);

        // The outside answers a call that it notices by its number, and any other by what it is given.
        let (name, key) = if memory.writes() {
            if self.out.events.len() + 2 >= 1 << CALL_BITS {
                return Err(Unencoded::TooLarge);
            }
            self.now.calls = c.add_number(&self.now.calls, 1);
            (String::new(), self.now.calls.clone())
        } else {
            self.note_unnoticed_call(call, &arguments, &promises)
        };
        let fate = self.outside.answer(&format!("fate {name}"), &key, 3);
        let reply = self.reply(call, &name, &key)?;
        let returned =
            argument_attributes.iter().zip(&call.arguments).position(|(attributes, argument)| {
                attributes.has(Attr::RETURNED) && argument.operand.ty == call.result
            });
        let result = returned.map_or_else(|| reply.clone(), |at| arguments[at].clone());

        if memory.writes() {
            self.notice(call, address, arguments, promises, reply, [fate[0], fate[1]])?;
        } else if !flags.contains(Attr::SPECULATABLE) {
            self.undefined_if(fate[2]);
        }

        // It may never come back, or unwind. Where that is ruled out for both versions, nothing is left.
        let halts = c.or(fate[0], (intrinsic == Some(Intrinsic::Trap)).into());
        let unwinds = c.and(!halts, fate[1]);
        let mut goes_on = TRUE;
        for (happens, is_ruled_out, unwinds) in
            [(halts, Attr::WILLRETURN, false), (unwinds, Attr::NOUNWIND, true)]
        {
            if flags.contains(is_ruled_out) {
                self.undefined_if(happens);
                continue;
            }
            goes_on = c.and(goes_on, !happens);
            let position = self.when(happens);
            if unwinds {
                *unwinding = Some(position);
            } else {
                self.exits.push(Exit { position, value: None, unwinds });
            }
        }
        self.out.surprises.extend(&fate[usize::from(flags.contains(Attr::NORETURN))..]);
        self.now = self.when(goes_on);

        if self.scalar(&call.result).is_ok_and(|scalar| matches!(scalar, Scalar::Float(_))) {
            return self.with_fast_math(result, call.flags, &call.result);
        }
        Ok(result)
    }

    /// The function and the key that the answer to a call which writes nothing depends on.
    fn note_unnoticed_call(
        &mut self,
        call: &Call,
        arguments: &[Value],
        promises: &Promises,
    ) -> (String, Word) {
        let mut key = Word::new();
        for argument in arguments {
            // A callee can tell `undef` from a number by using it twice.
            let [first, second] = [(); 2].map(|()| self.one_use(argument));
            for (lane, again) in first.iter().zip(second.iter()) {
                key.extend(self.c.select(lane.poison, &number(0, lane.bits.len()), &lane.bits));
                key.push(lane.poison);
                key.push(self.c.or(lane.poison, self.c.equal(&lane.bits, &again.bits)));
            }
        }
        if let Callee::Pointer(pointer) = &call.callee
            && let Ok(callee) = self.operand(pointer)
        {
            key.extend(&callee[0].bits);
        }
        if promises.memory.reads() {
            key.extend(&self.now.calls);
            key.extend(number(self.now.memory.0 as u128, 32));
        }

        // What is promised may be broken, so calls that promise differently are different calls.
        (format!("{promises:?} {:?}", call.result), key)
    }

    fn reply(&mut self, call: &Call, name: &str, key: &[Bit]) -> Encoded<Value> {
        let locals = self.shared_locals();
        let lanes = self.scalars(&call.result)?.into_iter().enumerate().map(|(at, scalar)| {
            let width = free_width(scalar);
            let bits = self.outside.answer(&format!("result {at} {name}"), key, width + 1);
            Lane { bits: from_free(self.c, scalar, &bits[..width], locals), poison: bits[width] }
        });
        Ok(lanes.collect())
    }

    /// Records a call that may write, and lets it.
    fn notice(
        &mut self,
        call: &Call,
        callee: Word,
        values: Vec<Value>,
        promises: Promises,
        reply: Value,
        fate: [Bit; 2],
    ) -> Encoded<()> {
        let mut written = Vec::new();
        let mut arguments = Vec::new();
        for (at, value) in values.into_iter().enumerate() {
            let scalars = self.scalars(&call.arguments[at].operand.ty)?;
            let may_write = promises.memory.arguments.contains(ModRef::WRITE)
                && !promises.arguments[at].contains(Restrictions::WRITE);
            for (lane, scalar) in value.iter().zip(&scalars) {
                if may_write && matches!(scalar, Scalar::Pointer(_)) {
                    written.push(Pointer::of(&lane.bits).object.to_vec());
                    self.unknown_if(self.is_wild(&lane.bits), super::pointer::WILD);
                }
            }
            arguments.push(self.observe(value, scalars));
        }

        let step = Step::Call {
            number: self.now.calls.clone(),
            objects: if promises.memory.other.contains(ModRef::WRITE) {
                None
            } else {
                Some(written)
            },
            may_free: !promises.flags.contains(Attr::NOFREE),
            locals: self.shared_locals(),
        };
        self.out.events.push(Event {
            happens: self.now.is_reached,
            number: self.now.calls.clone(),
            name: call.name().map(Into::into),
            callee,
            result: call.result.clone(),
            arguments,
            promises,
            memory: self.now.memory,
            reply,
            scalars: self.scalars(&call.result)?,
            fate,
        });
        self.then(step);
        Ok(())
    }
}
