//! What attributes and metadata promise of values, and of the function itself.

use super::memory::Step;
use super::pointer::{Storage, WILD};
use super::value::{Lane, PARAMETER_BITS, Pointer, Scalar, Value, is_local, select};
use super::{Encoded, Encoder, Exit, Source, unsupported};
use crate::compare::circuit::float::Float;
use crate::compare::circuit::{Bit, Circuit, FALSE, TRUE, Word, constant, number};
use crate::compare::library::is_hint;
use crate::dialect::llvm::view::{Attr, Attribute, Attributes, Captures, Header, ModRef, Type};
use crate::ir::OpId;

bitflags::bitflags! {
    /// What must not be done with a pointer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Restrictions: u8 {
        const READ = 1;
        const WRITE = 2;
        /// As many bits as [`Captures`] has.
        const CAPTURE = 0b11_1100;
        const FREE = 0b100_0000;
    }
}

impl Restrictions {
    pub fn of(attributes: &Attributes) -> Restrictions {
        let allowed = attributes.access().bits() | attributes.captures().bits() << 2;
        let mut restrictions = Restrictions::from_bits_truncate(!allowed);
        restrictions.set(Restrictions::FREE, attributes.has(Attr::NOFREE));
        restrictions
    }

    /// Whether one of `self` holds for a pointer that is based on `parameter`.
    pub fn hold_for(self, c: &Circuit, parameter: &[Bit], all: &[Restrictions]) -> Bit {
        let restricted = (1..).zip(all).filter(|(_, its)| its.intersects(self));
        c.any(restricted.map(|(number, _)| c.is_number(parameter, number)))
    }
}

impl Encoder<'_, '_> {
    /// Gives the parameters their values.
    pub(super) fn enter(&mut self) -> Encoded<()> {
        let (c, side) = (self.c, self.side);
        self.function_attributes();
        let values = side.function[side.entry].args();
        for (index, (parameter, &id)) in side.header.parameters.iter().zip(values).enumerate() {
            let attributes = &parameter.attributes;
            let mut lanes = Vec::new();
            for at in 0..self.outside.arguments[index].len() {
                let given = &self.outside.arguments[index][at];
                let (scalar, mut lane, is_undef) =
                    (given.scalar, given.lane.clone(), given.is_undef);
                if is_undef != FALSE {
                    let any =
                        scalar.holding(self.undef(Source::Argument(index, at), scalar.width()));
                    lane.bits = c.select(is_undef, &any, &lane.bits);
                }
                lanes.push(lane);
            }

            self.out.restrictions.push(Restrictions::of(attributes));
            let mut value = self.with_attributes(lanes.into(), &parameter.ty, attributes)?;
            if attributes.is_by_value() {
                let length = self.pointee_size(attributes)?;
                let pointer = self.well_defined(&value[0]);
                let copy = self.allocate(
                    Some(id),
                    Storage::Stack,
                    length.clone(),
                    attributes.align().unwrap_or(1),
                )?;
                let (to, from) = (self.place(&copy), self.place(&pointer));
                self.then(Step::Copy { to, length, from });
                self.out.is_exact = false;
                value = [Lane::defined(copy)].into();
            }
            if parameter.ty.scalar().is_pointer() {
                if (index + 1) >> PARAMETER_BITS != 0 {
                    return unsupported("so many parameters");
                }
                let parameter = &number(index as u128 + 1, PARAMETER_BITS);
                let based = |lane: &Lane| {
                    let pointer = Pointer::of(&lane.bits);
                    Lane { bits: Pointer { parameter, ..pointer }.at(pointer.offset), ..*lane }
                };
                value = value.iter().map(based).collect();
            }
            self.values.insert(id, value);
        }
        Ok(())
    }

    fn function_attributes(&mut self) {
        let header = &self.side.header;
        self.leave_unknown_aside(&header.attributes);
        if header.attributes.has(Attr::STRICTFP | Attr::NAKED | Attr::PRESPLITCOROUTINE) {
            self.leave_aside("an attribute of the function");
        } else if header
            .attributes
            .string("denormal-fp-math")
            .is_some_and(|mode| mode != "ieee,ieee")
        {
            self.leave_aside("`denormal-fp-math`");
        }
        if header.parameters.iter().any(|parameter| parameter.attributes.has(Attr::NOALIAS)) {
            self.leave_aside("`noalias`");
        }

        let Some(earlier) = self.earlier else { return };
        if header.convention != earlier.header.convention || !abi(header).eq(abi(&earlier.header)) {
            self.leave_aside("a change in how the function is called");
        }

        // These allow more, and it only costs proofs to ignore them, unless they are new.
        let allowances = Attr::WRITABLE | Attr::DEAD_ON_UNWIND | Attr::DEAD_ON_RETURN;
        let parameters = header.parameters.iter().zip(&earlier.header.parameters);
        let gains =
            |new: &Attributes, old: &Attributes, flags| (new.flags - old.flags).intersects(flags);
        if gains(
            &header.attributes,
            &earlier.header.attributes,
            Attr::SPECULATABLE | Attr::NOCREATEUNDEFORPOISON,
        ) || gains(&header.result_attributes, &earlier.header.result_attributes, Attr::NOALIAS)
            || { parameters }.any(|(new, old)| {
                gains(&new.attributes, &old.attributes, allowances)
                    || new.attributes.is_by_value() != old.attributes.is_by_value()
            })
        {
            self.leave_aside("a new attribute");
        }
    }

    pub(super) fn leave_unknown_aside(&mut self, attributes: &Attributes) {
        for attribute in attributes.iter() {
            match attribute {
                Attribute::Unknown(name) => self.leave_aside(format!("`{name}`")),
                Attribute::Initializes(_) => self.leave_aside("`initializes`"),
                Attribute::InAlloca(_) | Attribute::Preallocated(_) => {
                    self.leave_aside("`inalloca`")
                }
                _ => {}
            }
        }
    }

    /// Whether the function promises something of the functions that it calls which it did not before.
    pub(super) fn promises_more_of_callees(&self) -> bool {
        let Some(earlier) = self.earlier else { return false };
        let (new, old) = (&self.side.header.attributes, &earlier.header.attributes);
        let flags =
            Attr::NOFREE | Attr::NOSYNC | Attr::NORECURSE | Attr::NOCALLBACK | Attr::MUSTPROGRESS;
        (new.flags - old.flags).intersects(flags)
            || new.memory().intersection(old.memory()) != old.memory()
    }

    /// Whether the function's attributes forbid this access.
    pub(super) fn is_forbidden(&self, pointer: &[Bit], kind: ModRef, is_constant: Bit) -> Bit {
        let c = self.c;
        let Pointer { object, parameter, .. } = Pointer::of(pointer);
        let restrictions = Restrictions::from_bits_truncate(kind.bits());
        let by_parameter = restrictions.hold_for(c, parameter, &self.out.restrictions);

        // What a callee returns may be based on a parameter, unseen.
        let allowed = self.side.header.attributes.memory();
        let mut elsewhere = allowed.other;
        if self.has_called && self.earlier.is_none() {
            elsewhere |= allowed.arguments;
        }
        let is_allowed = c.mux(
            c.is_zero(parameter),
            elsewhere.contains(kind).into(),
            allowed.arguments.contains(kind).into(),
        );
        c.or(by_parameter, c.all([!is_allowed, !is_local(object), !is_constant]))
    }

    /// Something is learnt of the address of `pointer`.
    pub(super) fn note_capture(&mut self, pointer: &[Bit]) {
        let Some(earlier) = self.earlier else { return };
        let parameters = self.side.header.parameters.iter().zip(&earlier.header.parameters);
        let loses = |new: Captures, old: Captures| !new.contains(old);
        let newly = (1..)
            .zip(parameters)
            .filter(|(_, (new, old))| loses(new.attributes.captures(), old.attributes.captures()));
        let parameter = Pointer::of(pointer).parameter;
        let is_captured = self.c.any(newly.map(|(number, _)| self.c.is_number(parameter, number)));
        self.unknown_if(is_captured, "`captures`");
    }

    pub(super) fn pointee_size(&self, attributes: &Attributes) -> Encoded<Word> {
        let Some(ty) = attributes.pointee() else { return unsupported("`byval` without a type") };
        Ok(number(self.layout(ty)?.size.into(), self.outside.width))
    }

    /// `value` as a parameter, an argument or a result with `attributes`.
    pub(super) fn with_attributes(
        &mut self,
        value: Value,
        ty: &Type,
        attributes: &Attributes,
    ) -> Encoded<Value> {
        self.leave_unknown_aside(attributes);
        let mut demands = Demands {
            is_well_defined: attributes.has(Attr::NOUNDEF),
            is_not_null: attributes.has(Attr::NONNULL),
            align: attributes.align().filter(|_| !attributes.is_by_value()),
            bytes: attributes.dereferenceable(),
            ..Demands::default()
        };
        for attribute in attributes.iter() {
            match attribute {
                Attribute::DereferenceableOrNull(bytes) => {
                    demands.bytes_or_null = demands.bytes_or_null.max(*bytes)
                }
                Attribute::NoFloatClass(classes) => demands.float_classes |= classes,
                Attribute::Range(range) => {
                    let width = self.scalar(ty)?.width();
                    demands
                        .ranges
                        .push(vec![[&range.0, &range.1].map(|it| constant(it.words(), width))]);
                }
                Attribute::ByValue(Some(ty)) => {
                    demands.bytes = demands.bytes.max(self.layout(ty)?.size)
                }
                _ => {}
            }
        }
        self.demand(value, ty, &demands)
    }

    /// `value` as the result of `op`.
    pub(super) fn with_metadata(&mut self, op: OpId, value: Value, ty: &Type) -> Encoded<Value> {
        let side = self.side;
        let mut demands = Demands::default();
        for attachment in side.attachments(op) {
            let elements =
                self.module.resolve(&attachment.node).map_or(&[][..], |it| it.elements());
            match (attachment.kind.as_str(), elements.first().and_then(|first| first.number())) {
                ("noundef", _) => demands.is_well_defined = true,
                ("nonnull", _) => demands.is_not_null = true,
                ("align", Some(align)) => demands.align = Some(align),
                ("dereferenceable", Some(bytes)) => demands.bytes = bytes,
                ("dereferenceable_or_null", Some(bytes)) => demands.bytes_or_null = bytes,
                ("range", _) if !elements.is_empty() => {
                    let mut ends = Vec::new();
                    for element in elements {
                        let Some(end) = element.operand().filter(|end| end.ty == *ty.scalar())
                        else {
                            return unsupported("this `!range`");
                        };
                        ends.push(self.operand(end)?[0].bits.clone());
                    }
                    demands.ranges.push(
                        ends.chunks_exact(2).map(|it| [it[0].clone(), it[1].clone()]).collect(),
                    );
                }
                (kind, _) if is_hint(kind) => {}
                (kind, _) => self.leave_aside(format!("`!{kind}`")),
            }
        }
        self.demand(value, ty, &demands)
    }

    pub(super) fn demand(&mut self, value: Value, ty: &Type, demands: &Demands) -> Encoded<Value> {
        if *demands == Demands::default() {
            return Ok(value);
        }
        let lanes = value.iter().zip(self.scalars(ty)?);
        lanes.map(|(lane, scalar)| self.demand_of_lane(lane, scalar, demands)).collect()
    }

    fn demand_of_lane(&mut self, lane: &Lane, scalar: Scalar, demands: &Demands) -> Encoded<Lane> {
        let (c, bits) = (self.c, &lane.bits[..]);
        let mut poison = lane.poison;
        match scalar {
            Scalar::Int(_) => {
                for ranges in &demands.ranges {
                    let is_in = |[low, high]: &[Word; 2]| {
                        c.unsigned_less(&c.subtract(bits, low), &c.subtract(high, low))
                    };
                    poison = c.or(poison, !c.any(ranges.iter().map(is_in)));
                }
            }
            Scalar::Float(format) => {
                poison = c.or(
                    poison,
                    Float { circuit: c, format, bits }.is_in(demands.float_classes.into()),
                );
            }
            Scalar::Pointer(_) => {
                if demands.is_not_null {
                    poison = c.or(poison, self.is_null(bits));
                }
                if let Some(align) = demands.align {
                    poison = c.or(poison, !self.is_aligned(bits, align));
                }
            }
        }

        let lane = Lane { bits: bits.to_vec(), poison };
        let is_dereferenceable =
            matches!(scalar, Scalar::Pointer(_)) && demands.bytes.max(demands.bytes_or_null) > 0;
        if !demands.is_well_defined && !is_dereferenceable {
            return Ok(lane);
        }
        let bits = self.well_defined(&lane);
        for (bytes, may_be_null) in [(demands.bytes, false), (demands.bytes_or_null, true)] {
            if is_dereferenceable && bytes > 0 {
                let is_there =
                    self.is_in_bounds(&bits, &number(bytes.into(), self.outside.width))?;
                let is_there = c.and(is_there, self.is_alive(Pointer::of(&bits).object)?);
                let is_excused = if may_be_null { self.is_null(&bits) } else { FALSE };
                self.unknown_if(self.is_wild(&bits), WILD);
                self.undefined_if(c.all([!is_there, !is_excused, !self.is_wild(&bits)]));
            }
        }
        Ok(Lane::defined(bits))
    }

    /// `value` as the function returns it.
    pub(super) fn returned(&mut self, value: Value) -> Encoded<Value> {
        let (c, side) = (self.c, self.side);
        self.undefined_if(side.header.attributes.has(Attr::NORETURN).into());
        for (parameter, id) in side.header.parameters.iter().zip(side.function[side.entry].args()) {
            if parameter.attributes.has(Attr::RETURNED) && self.earlier.is_some() {
                let pairs = value.iter().zip(self.values[id].iter());
                let is_same = |(a, b): (&Lane, &Lane)| match a.bits.len() == b.bits.len() {
                    true => c.or(b.poison, c.equal(&a.bits, &b.bits)),
                    false => FALSE,
                };
                self.unknown_if(!c.all(pairs.map(is_same)), "`returned`");
            }
        }
        self.with_attributes(value, &side.header.result, &side.header.result_attributes)
    }

    /// Joins the ways out.
    pub(super) fn leave(&mut self) -> Encoded<()> {
        let (c, header) = (self.c, &self.side.header);
        let mut result = self.poison(&header.result)?;
        let mut end = None;
        let mut halts = FALSE;
        for Exit { position, value, unwinds } in std::mem::take(&mut self.exits) {
            let is_reached = position.is_reached;
            match (value, unwinds) {
                (None, false) => halts = c.or(halts, is_reached),
                (Some(value), false) => {
                    self.out.returns = c.or(self.out.returns, is_reached);
                    result = select(c, is_reached, &value, &result);
                }
                (_, true) => self.out.unwinds = c.or(self.out.unwinds, is_reached),
            }
            end = Some(match end {
                Some(other) => self.join(&position, &other),
                None => position,
            });
        }
        if let Some(end) = end {
            (self.out.memory, self.out.calls) = (end.memory, end.calls);
        }

        self.now.is_reached = TRUE;
        self.undefined_if(c.and(self.out.unwinds, header.attributes.has(Attr::NOUNWIND).into()));
        self.undefined_if(c.and(halts, header.attributes.has(Attr::WILLRETURN).into()));
        self.out.result = self.observe(result, self.scalars(&header.result)?);
        self.check_size()
    }
}

/// How each argument is passed, and then the result.
fn abi(header: &Header) -> impl Iterator<Item = Attr> {
    let parameters = header.parameters.iter().map(|it| &it.attributes);
    parameters.chain([&header.result_attributes]).map(|it| it.flags & Attr::ABI)
}

/// What is promised of one value.
#[derive(Default, PartialEq)]
pub struct Demands {
    pub is_well_defined: bool,
    pub is_not_null: bool,
    pub align: Option<u64>,
    /// How many are dereferenceable.
    pub bytes: u64,
    pub bytes_or_null: u64,
    /// It is in one range of each list.
    pub ranges: Vec<Vec<[Word; 2]>>,
    /// Those that it is not in.
    pub float_classes: u16,
}
