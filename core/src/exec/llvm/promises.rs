//! What attributes and metadata say of a value. To break most of them makes poison. Only `noundef` and
//! `dereferenceable` make that undefined behaviour.

use num_bigint::BigUint;

use super::memory::Memory;
use super::scalar::{Survey, class};
use super::shape::Scalar;
use super::value::{Cause, Value, number};
use super::world::Context;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Attr, Attribute, Attributes, Bundle, Constant, Metadata, Type};
use crate::exec::{Result, UNDEFINED, stop};

#[derive(Clone, Default, PartialEq)]
pub struct Promises {
    /// None for an array or a struct.
    scalar: Option<Scalar>,
    is_defined: bool,
    is_not_null: bool,
    align: u64,
    /// What is aligned lies so far before the pointer.
    misalignment: u64,
    /// In each list, one range holds the value.
    ranges: Vec<Vec<(Value, Value)>>,
    excluded_classes: u16,
    bytes: u64,
    bytes_unless_null: u64,
}

impl Promises {
    pub fn none(module: &Module<'_>, ty: &Type) -> Promises {
        let scalar = if ty.is_aggregate() { None } else { Scalar::of(module, ty).ok() };
        Promises { scalar, ..Promises::default() }
    }

    /// None if the attributes promise nothing of the value itself.
    pub fn of(module: &Module<'_>, ty: &Type, attributes: &Attributes) -> Option<Promises> {
        let mut promises = Promises::none(module, ty);
        promises.is_defined = attributes.has(Attr::NOUNDEF);
        promises.is_not_null = attributes.has(Attr::NONNULL);
        let copied = attributes.pointee().filter(|_| attributes.is_by_value());
        promises.bytes = copied.and_then(|ty| module.layout(ty)).map_or(0, |layout| layout.size);
        for attribute in attributes.iter() {
            match *attribute {
                // That of a copy is no promise of the original.
                Attribute::Align(align) if !attributes.is_by_value() => {
                    promises.align = promises.align.max(align)
                }
                Attribute::Dereferenceable(bytes) => promises.bytes = promises.bytes.max(bytes),
                Attribute::DereferenceableOrNull(bytes) => {
                    promises.bytes_unless_null = promises.bytes_unless_null.max(bytes)
                }
                Attribute::NoFloatClass(classes) => promises.excluded_classes |= classes,
                Attribute::Range(ref range) => {
                    let width = promises.scalar.map_or(1, Scalar::width);
                    promises.ranges.push(vec![(number(&range.0, width), number(&range.1, width))]);
                }
                _ => {}
            }
        }
        (!promises.is_empty()).then_some(promises)
    }

    /// Those that a bundle of `llvm.assume` makes of its first operand, if it is understood.
    pub fn of_bundle(module: &Module<'_>, bundle: &Bundle) -> Option<Promises> {
        let (subject, rest) = bundle.operands.split_first()?;
        let mut promises = Promises { is_defined: true, ..Promises::none(module, &subject.ty) };
        match (bundle.tag.as_str(), rest) {
            ("noundef", []) => {}
            ("nonnull", []) => promises.is_not_null = true,
            ("align", [align, offset @ ..]) => {
                promises.align = align.unsigned().filter(|it| it.is_power_of_two())?;
                promises.misalignment = offset.first().map_or(Some(0), |it| it.unsigned())?;
            }
            ("dereferenceable", [bytes]) => promises.bytes = bytes.unsigned()?,
            _ => return None,
        }
        Some(promises)
    }

    /// None if the kind is not understood, or the text lacks a node that matters.
    pub fn add_metadata(&mut self, kind: &str, node: Option<&Metadata>) -> Option<()> {
        let first = || node?.elements().first()?.number();
        match kind {
            "noundef" => self.is_defined = true,
            "nonnull" => self.is_not_null = true,
            "align" => self.align = first()?,
            "dereferenceable" => self.bytes = first()?,
            "dereferenceable_or_null" => self.bytes_unless_null = first()?,
            "nofpclass" => self.excluded_classes = first()? as u16,
            "range" => {
                let width = self.scalar?.width();
                let bound = |bound: &Metadata| match bound.operand()?.constant()? {
                    Constant::Int(bits) => Some(number(bits, width)),
                    _ => None,
                };
                let pairs = node?.elements().chunks_exact(2);
                self.ranges.push(
                    pairs
                        .map(|pair| bound(&pair[0]).zip(bound(&pair[1])))
                        .collect::<Option<_>>()?,
                );
            }
            _ => return None,
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        !self.needs_definition() && !self.may_poison()
    }

    fn needs_definition(&self) -> bool {
        self.is_defined || self.bytes > 0 || self.bytes_unless_null > 0
    }

    fn may_poison(&self) -> bool {
        self.is_not_null || self.align > 1 || !self.ranges.is_empty() || self.excluded_classes != 0
    }

    pub fn apply(&self, value: &Value, memory: &Memory, cx: &mut Context<'_>) -> Result<Value> {
        if let Value::Aggregate(elements) = value {
            cx.steps += elements.len() as u64;
            let elements: Result<Vec<_>> =
                elements.iter().map(|it| self.apply(it, memory, cx)).collect();
            return elements.map(Value::aggregate);
        }

        let value = match self.may_poison().then(|| self.breach(value, cx)).transpose()?.flatten() {
            Some(cause) => cx.poison(cause),
            None => value.clone(),
        };
        if !value.is_fixed() && self.needs_definition() {
            let attribute = if self.is_defined { "noundef" } else { "dereferenceable" };
            return cx
                .settle(&value, &|what| format!("this value is {what}, against `{attribute}`"));
        }

        let bytes =
            self.bytes.max(if value.word() == Some(0) { 0 } else { self.bytes_unless_null });
        if bytes > 0 && !memory.has_room(&value, bytes) {
            if memory.is_null_valid {
                cx.approximate("null may be a valid address here");
            }
            let message =
                format!("this pointer does not lead to {bytes} bytes, against `dereferenceable`");
            return Err(stop(UNDEFINED, message));
        }
        Ok(value)
    }

    fn breach(&self, value: &Value, cx: &mut Context<'_>) -> Result<Option<Cause>> {
        Ok(match value {
            Value::Poison(_) => None,
            _ if value.is_fixed() => self.fixed_breach(value),
            _ => {
                let survey = Survey::of(value, cx)?;
                let breach = survey.samples.iter().find_map(|sample| self.fixed_breach(sample));
                if breach.is_none() && !survey.is_complete {
                    cx.approximate("a value that depends on `undef` is only approximated");
                }
                breach
            }
        })
    }

    fn fixed_breach(&self, value: &Value) -> Option<Cause> {
        match self.scalar? {
            Scalar::Pointer(_) if self.is_not_null && value.word()? == 0 => Some(Cause::Null),
            Scalar::Pointer(_) => {
                (value.word()?.wrapping_sub(self.misalignment) % self.align.max(1) != 0)
                    .then_some(Cause::Alignment)
            }
            Scalar::Float(ty) => (class::of(value.low().ok()?, ty) & self.excluded_classes != 0)
                .then_some(Cause::Class),
            Scalar::Int(_) => {
                let holds =
                    |(low, high): &(Value, Value)| match (value.word(), low.word(), high.word()) {
                        (Some(value), Some(low), Some(high)) => is_within(value, low, high),
                        _ => is_within::<Option<BigUint>>(
                            value.to_number(),
                            low.to_number(),
                            high.to_number(),
                        ),
                    };
                self.ranges.iter().any(|list| !list.iter().any(holds)).then_some(Cause::Range)
            }
        }
    }
}

/// The range may wrap.
fn is_within<N: Ord>(number: N, low: N, high: N) -> bool {
    if low <= high { low <= number && number < high } else { low <= number || number < high }
}
