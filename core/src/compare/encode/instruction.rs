//! The instructions that neither call nor branch, lane by lane.

use super::outside::{free_width, from_free};
use super::value::{ANY_OBJECT, Lane, Pointer, Scalar, Value};
use super::{Encoded, Encoder, unsupported};
use crate::compare::circuit::{FALSE, TRUE, Word, sign, sign_extend, value_of, zero_extend};
use crate::dialect::llvm::view::{CastOp, Constant, Flags, Instruction, Operand, Type};

impl Encoder<'_, '_> {
    pub(super) fn compute(&mut self, instruction: &Instruction) -> Encoded<Value> {
        use Instruction::*;
        let c = self.c;
        match instruction {
            Binary { op, flags, left, right } => match self.scalar(&left.ty)? {
                Scalar::Float(format) => self.each_lane(&[left, right], |it, lanes| {
                    it.float_binary(*op, *flags, format, &lanes[0], &lanes[1])
                }),
                _ => self.each_lane(&[left, right], |it, lanes| {
                    it.integer_binary(*op, *flags, &lanes[0], &lanes[1])
                }),
            },
            Negate { flags, value } => {
                let format = self.format(&value.ty)?;
                self.each_lane(&[value], |it, lanes| it.float_negate(*flags, format, &lanes[0]))
            }
            IntCompare { predicate, flags, left, right } => {
                self.each_lane(&[left, right], |it, lanes| {
                    Ok(if left.ty.scalar().is_pointer() {
                        it.compare_pointers(*predicate, *flags, &lanes[0], &lanes[1])
                    } else {
                        it.compare_integers(*predicate, *flags, &lanes[0], &lanes[1])
                    })
                })
            }
            FloatCompare { predicate, flags, left, right } => {
                let format = self.format(&left.ty)?;
                self.each_lane(&[left, right], |it, lanes| {
                    Ok(it.compare_floats(*predicate, *flags, format, &lanes[0], &lanes[1]))
                })
            }
            Cast { op: CastOp::BitCast, value, to, .. } => self.reinterpret(value, to),
            Cast { op, flags, value, to } => {
                let (from, to) = (self.scalar(&value.ty)?, self.scalar(to)?);
                self.each_lane(&[value], |it, lanes| it.cast(*op, *flags, &lanes[0], from, to))
            }
            Select { flags, condition, if_true, if_false } => {
                let conditions = self.operand(condition)?;
                let (then, otherwise) = (self.operand(if_true)?, self.operand(if_false)?);
                let lanes = conditions.iter().cycle().zip(then.iter().zip(otherwise.iter()));
                let chosen = lanes.map(|(condition, (then, otherwise))| {
                    let lane = Lane::select(c, condition.bits[0], then, otherwise);
                    Lane { poison: c.or(lane.poison, condition.poison), ..lane }
                });
                self.with_fast_math(chosen.collect(), *flags, &if_true.ty)
            }
            Freeze { value } => {
                let (lanes, scalars) = (self.operand(value)?, self.scalars(&value.ty)?);
                Ok(self.freeze(&lanes, &scalars))
            }

            ExtractElement { vector, index } => {
                let (lanes, index) = (self.operand(vector)?, self.operand(index)?);
                let mut found = self.poison(vector.ty.scalar())?[0].clone();
                for (at, lane) in (0..).zip(lanes.iter()) {
                    let is_it = c.and(!index[0].poison, c.is_number(&index[0].bits, at));
                    found = Lane::select(c, is_it, lane, &found);
                }
                Ok([found].into())
            }
            InsertElement { vector, element, index } => {
                let (lanes, element) = (self.operand(vector)?, self.operand(element)?);
                let index = self.operand(index)?[0].clone();
                let hits: Word =
                    (0..lanes.len() as u128).map(|at| c.is_number(&index.bits, at)).collect();
                let misses = c.or(index.poison, !c.any(hits.iter().copied()));
                let lanes = lanes.iter().zip(hits).map(|(old, hit)| {
                    let lane = Lane::select(c, hit, &element[0], old);
                    Lane { poison: c.or(lane.poison, misses), ..lane }
                });
                Ok(lanes.collect())
            }
            ShuffleVector { left, right, mask } => self.shuffle(left, right, mask),
            ExtractValue { aggregate, indices } => {
                let range = self.member_lanes(&aggregate.ty, indices)?;
                Ok(self.operand(aggregate)?[range].into())
            }
            InsertValue { aggregate, element, indices } => {
                let mut lanes = self.operand(aggregate)?.to_vec();
                lanes.splice(
                    self.member_lanes(&aggregate.ty, indices)?,
                    self.operand(element)?.to_vec(),
                );
                Ok(lanes.into())
            }

            Alloca { .. } => unsupported("other address spaces"),
            Load { ty, pointer, access } => self.load(ty, pointer, access),
            Store { value, pointer, access } => self.store(value, pointer, access),
            GetElementPtr { flags, source, base, indices } => {
                self.element_pointer(*flags, source, base, indices)
            }
            LandingPad { ty, .. } => self.exception(ty),
            _ => unsupported("atomics, `va_arg`, funclets and indirect branches"),
        }
    }

    /// A scalar among vectors is used in every lane.
    pub(super) fn each_lane(
        &mut self,
        operands: &[&Operand],
        mut compute: impl FnMut(&mut Self, &[Lane]) -> Encoded<Lane>,
    ) -> Encoded<Value> {
        let values = operands.iter().map(|it| self.operand(it)).collect::<Encoded<Vec<_>>>()?;
        if values.iter().any(|value| value.is_empty()) {
            return unsupported("an empty vector");
        }
        let length = values.iter().map(|value| value.len()).max().unwrap_or(0);
        let lanes = (0..length).map(|at| {
            self.check_size()?;
            let lanes = values.iter().map(|value| value[at % value.len()].clone());
            compute(self, &lanes.collect::<Vec<_>>())
        });
        lanes.collect()
    }

    fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        lane: &Lane,
        from: Scalar,
        to: Scalar,
    ) -> Encoded<Lane> {
        let (c, width) = (self.c, to.width());
        let (bits, poison) = match op {
            CastOp::Trunc => {
                let bits = &lane.bits[..width];
                let loses = |flag, extend: fn(&[_], usize) -> Word| {
                    c.and(
                        flags.contains(flag).into(),
                        !c.equal(&extend(bits, from.width()), &lane.bits),
                    )
                };
                (
                    bits.to_vec(),
                    c.or(loses(Flags::NUW, zero_extend), loses(Flags::NSW, sign_extend)),
                )
            }
            CastOp::ZExt => {
                let is_negative = c.and(flags.contains(Flags::NNEG).into(), sign(&lane.bits));
                (zero_extend(&lane.bits, width), is_negative)
            }
            CastOp::SExt => (sign_extend(&lane.bits, width), FALSE),
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                (zero_extend(&self.reveal_address(&lane.bits), width), FALSE)
            }
            CastOp::IntToPtr => {
                (Pointer::into_object(ANY_OBJECT, &zero_extend(&lane.bits, width)), FALSE)
            }
            _ => return self.float_cast(op, flags, lane, from, to),
        };
        Ok(Lane { bits, poison: c.or(lane.poison, poison) })
    }

    fn reinterpret(&mut self, value: &Operand, to: &Type) -> Encoded<Value> {
        let lanes = self.operand(value)?;
        if to.scalar().is_pointer() {
            return Ok(lanes);
        }
        Ok(self.unpack(&self.pack(&lanes), self.scalar(to)?.width()).into())
    }

    /// The lanes of a vector as the bits of one integer, each bit with its poison.
    pub(super) fn pack(&self, lanes: &[Lane]) -> Vec<Lane> {
        let mut lanes: Vec<_> = lanes.iter().collect();
        if self.module.data_layout().is_big_endian {
            lanes.reverse();
        }
        let bits = |lane: &Lane| -> Vec<Lane> {
            lane.bits.iter().map(|&bit| Lane { bits: vec![bit], poison: lane.poison }).collect()
        };
        lanes.into_iter().flat_map(bits).collect()
    }

    /// The lanes of `width` bits that an integer holds.
    pub(super) fn unpack(&self, bits: &[Lane], width: usize) -> Vec<Lane> {
        let lane = |bits: &[Lane]| Lane {
            bits: bits.iter().map(|bit| bit.bits[0]).collect(),
            poison: self.c.any(bits.iter().map(|bit| bit.poison)),
        };
        let mut lanes: Vec<_> = bits.chunks(width).map(lane).collect();
        if self.module.data_layout().is_big_endian {
            lanes.reverse();
        }
        lanes
    }

    fn shuffle(&mut self, left: &Operand, right: &Operand, mask: &Operand) -> Encoded<Value> {
        let both = [&self.operand(left)?[..], &self.operand(right)?[..]].concat();
        let poison = self.poison(left.ty.scalar())?[0].clone();
        let indices = match mask.constant() {
            Some(Constant::Undef) => self.poison(&mask.ty)?,
            _ => self.operand(mask)?,
        };

        // An index that is `undef` gives poison. A lane that is picked twice is used twice.
        let mut is_picked = vec![false; both.len()];
        let lanes = indices.iter().map(|index| {
            let at =
                value_of(&index.bits).filter(|&at| index.poison != TRUE && at < both.len() as u64);
            match at.map(|at| at as usize) {
                Some(at) if std::mem::replace(&mut is_picked[at], true) => {
                    self.another_use(&[both[at].clone()].into())[0].clone()
                }
                Some(at) => both[at].clone(),
                None => poison.clone(),
            }
        });
        Ok(lanes.collect())
    }

    fn member_lanes(&self, ty: &Type, indices: &[u32]) -> Encoded<std::ops::Range<usize>> {
        self.scalars(ty)?;
        let (mut start, mut ty) = (0, ty);
        for &index in indices {
            let member = |index: u32| match self.module.element(ty, index.into()) {
                Some(member) => Ok(member),
                None => unsupported("a member that is not there"),
            };
            for earlier in 0..index {
                start += self.scalars(member(earlier)?)?.len();
            }
            ty = member(index)?;
        }
        Ok(start..start + self.scalars(ty)?.len())
    }

    /// What the last call threw.
    fn exception(&mut self, ty: &Type) -> Encoded<Value> {
        self.leave_aside("exceptions that are caught");
        let (c, key) = (self.c, self.now.calls.clone());
        let lanes = self.scalars(ty)?.into_iter().enumerate().map(|(at, scalar)| {
            let bits = self.outside.answer(&format!("exception {at}"), &key, free_width(scalar));
            Lane::defined(from_free(c, scalar, &bits, 0))
        });
        Ok(lanes.collect())
    }
}
