//! Float instructions and intrinsics, with the flags of fast math and the freedom that a NaN has.

use super::value::{Lane, Scalar, Value};
use super::{Encoded, Encoder, Source, unsupported};
use crate::compare::circuit::float::{Float, Format, from_integer};
use crate::compare::circuit::{Bit, FALSE, TRUE, Word, sign};
use crate::dialect::llvm::view::{
    BinaryOp, CastOp, Flags, FloatPredicate, Intrinsic, Operand, Type,
};

impl<'a> Encoder<'a, '_> {
    pub(super) fn format(&self, ty: &Type) -> Encoded<Format> {
        match self.scalar(ty)? {
            Scalar::Float(format) => Ok(format),
            _ => unsupported(format!("`{ty}` as a float")),
        }
    }

    fn float<'b>(&self, format: Format, bits: &'b [Bit]) -> Float<'b>
    where
        'a: 'b,
    {
        Float { circuit: self.c, format, bits }
    }

    /// What `flags` make of an operand or a result.
    fn flagged(&mut self, lane: &Lane, flags: Flags, format: Format) -> Lane {
        if flags.intersects(Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC) {
            self.leave_aside("fast math");
        }
        let (c, float) = (self.c, self.float(format, &lane.bits));
        let poison = c.any([
            lane.poison,
            c.and(flags.contains(Flags::NNAN).into(), float.is_nan()),
            c.and(flags.contains(Flags::NINF).into(), float.is_infinite()),
        ]);
        if !flags.contains(Flags::NSZ) || float.is_zero() == FALSE {
            return Lane { bits: lane.bits.clone(), poison };
        }
        let flips = c.and(float.is_zero(), self.choose(Source::ZeroSign, 1)[0]);
        Lane { bits: float.with_sign(c.xor(float.is_negative(), flips)), poison }
    }

    /// For a `select`, a PHI or a call.
    pub(super) fn with_fast_math(
        &mut self,
        value: Value,
        flags: Flags,
        ty: &Type,
    ) -> Encoded<Value> {
        if !flags.intersects(Flags::FAST) {
            return Ok(value);
        }
        let format = self.format(ty)?;
        Ok(value.iter().map(|lane| self.flagged(lane, flags, format)).collect())
    }

    /// Applies `compute` to the operands as `flags` leave them.
    fn float_operation(
        &mut self,
        flags: Flags,
        formats: [Format; 2],
        operands: &[&Lane],
        compute: impl FnOnce(&mut Self, &[Float<'_>]) -> Encoded<Word>,
    ) -> Encoded<Lane> {
        let [from, to] = formats;
        let lanes: Vec<_> = operands.iter().map(|lane| self.flagged(lane, flags, from)).collect();
        let floats: Vec<_> = lanes.iter().map(|lane| self.float(from, &lane.bits)).collect();
        let poison = self.c.any(lanes.iter().map(|lane| lane.poison));
        let bits = compute(self, &floats)?;
        Ok(self.flagged(&Lane { bits, poison }, flags, to))
    }

    /// A NaN that arithmetic gives has any sign, and either no payload or that of an operand, which it
    /// may leave signalling.
    fn with_any_nan(&mut self, bits: Word, format: Format, operands: &[Float<'_>]) -> Word {
        let c = self.c;
        let is_nan = self.float(format, &bits).is_nan();
        if is_nan == FALSE {
            return bits;
        }

        let mut nan = format.nan();
        let choice = self.choose(Source::NanPayload, 4);
        for (operand, &is_picked) in operands.iter().zip(&choice[1..]) {
            let digits = operand.fraction().iter().rev().copied().chain(std::iter::repeat(FALSE));
            let mut fraction: Word = digits.take(format.fraction).collect();
            fraction[0] = c.any([fraction[0], !choice[0], c.is_zero(&fraction)]);
            fraction.reverse();
            let payload =
                c.select(c.and(is_picked, operand.is_nan()), &fraction, &nan[..format.fraction]);
            nan[..format.fraction].copy_from_slice(&payload);
        }
        let nan = self.float(format, &nan).with_sign(self.choose(Source::NanSign, 1)[0]);
        c.select(is_nan, &nan, &bits)
    }

    /// A function that has no circuit here: all that is known is that it is one.
    fn opaque(&mut self, name: &str, format: Format, operands: &[Float<'_>]) -> Word {
        self.out.is_exact = false;
        let key: Word = operands.iter().flat_map(|operand| operand.bits).copied().collect();
        let name = format!("{name} {}", format.fraction);
        self.outside.answer(&name, &key, Scalar::Float(format).width())
    }

    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        format: Format,
        left: &Lane,
        right: &Lane,
    ) -> Encoded<Lane> {
        self.make_room(6 * format.fraction * format.fraction, &[&left.bits, &right.bits])?;
        self.float_operation(flags, [format; 2], &[left, right], |it, floats| {
            let (a, b) = (floats[0], floats[1]);
            let bits = match op {
                BinaryOp::FAdd => a.add(b),
                BinaryOp::FSub => a.add(Float { bits: &b.with_sign(!b.is_negative()), ..b }),
                BinaryOp::FMul => a.multiply(b),
                BinaryOp::FDiv => a.divide(b),
                _ => it.opaque("frem", format, floats),
            };
            Ok(it.with_any_nan(bits, format, floats))
        })
    }

    pub(super) fn float_negate(
        &mut self,
        flags: Flags,
        format: Format,
        lane: &Lane,
    ) -> Encoded<Lane> {
        self.float_operation(flags, [format; 2], &[lane], |_, floats| {
            Ok(floats[0].with_sign(!floats[0].is_negative()))
        })
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        format: Format,
        left: &Lane,
        right: &Lane,
    ) -> Lane {
        let flags = flags & (Flags::NNAN | Flags::NINF);
        let (left, right) = (self.flagged(left, flags, format), self.flagged(right, flags, format));
        let relations = self.float(format, &left.bits).relations(self.float(format, &right.bits));
        let wanted = (0..4).filter(|at| predicate as u8 >> at & 1 == 1).map(|at| relations[at]);
        Lane { bits: vec![self.c.any(wanted)], poison: self.c.or(left.poison, right.poison) }
    }

    pub(super) fn float_cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        lane: &Lane,
        from: Scalar,
        to: Scalar,
    ) -> Encoded<Lane> {
        let c = self.c;
        match (from, to) {
            (Scalar::Float(from), Scalar::Float(to)) => {
                self.float_operation(flags, [from, to], &[lane], |it, floats| {
                    Ok(it.with_any_nan(floats[0].convert(to), to, floats))
                })
            }
            (Scalar::Float(format), Scalar::Int(width)) => {
                let (bits, fits) =
                    self.float(format, &lane.bits).to_integer(width, op == CastOp::FpToSi);
                Ok(Lane { bits, poison: c.or(lane.poison, !fits) })
            }
            (Scalar::Int(_), Scalar::Float(format)) => {
                let is_negative = c.and(flags.contains(Flags::NNEG).into(), sign(&lane.bits));
                let bits = from_integer(c, &lane.bits, op == CastOp::SiToFp, format);
                Ok(Lane { bits, poison: c.or(lane.poison, is_negative) })
            }
            _ => unsupported(format!("`{op}`")),
        }
    }

    /// None if it is no intrinsic on floats that is known here.
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        operands: &[&Operand],
        result: &Type,
    ) -> Encoded<Option<Value>> {
        use Intrinsic::*;
        let Some(Ok(format)) = operands.first().map(|first| self.format(&first.ty)) else {
            return Ok(None);
        };
        if let (IsFpclass, [value, mask]) = (intrinsic, operands)
            && let Some(mask) = mask.unsigned()
        {
            let class = self.each_lane(&[value], |it, lanes| {
                let holds = it.float(format, &lanes[0].bits).is_in(mask);
                Ok(Lane { bits: vec![holds], poison: lanes[0].poison })
            });
            return class.map(Some);
        }

        let arity = match intrinsic {
            Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven => 1,
            Copysign | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => 2,
            Fma | Fmuladd => 3,
            _ => return Ok(None),
        };
        if operands.len() != arity || operands.iter().any(|operand| operand.ty != *result) {
            return Ok(None);
        }
        let value = self.each_lane(operands, |it, lanes| {
            let lanes: Vec<_> = lanes.iter().collect();
            it.float_operation(flags, [format; 2], &lanes, |it, floats| {
                it.float_function(intrinsic, floats)
            })
        });
        value.map(Some)
    }

    fn float_function(&mut self, intrinsic: Intrinsic, floats: &[Float<'_>]) -> Encoded<Word> {
        use Intrinsic::*;
        let (c, a, format) = (self.c, floats[0], floats[0].format);
        let bits = match intrinsic {
            Fabs => return Ok(a.with_sign(FALSE)),
            Copysign => return Ok(a.with_sign(floats[1].is_negative())),
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                self.extreme(intrinsic, a, floats[1])
            }
            Fmuladd => {
                self.make_room(6 * format.fraction * format.fraction, &[a.bits])?;
                let apart = self.float(format, &a.multiply(floats[1])).add(floats[2]);
                let is_fused = self.choose(Source::Fusion, 1)[0];
                c.select(is_fused, &self.opaque(&Fma.to_string(), format, floats), &apart)
            }
            _ => self.opaque(&intrinsic.to_string(), format, floats),
        };
        Ok(self.with_any_nan(bits, format, floats))
    }

    fn extreme(&mut self, intrinsic: Intrinsic, a: Float<'_>, b: Float<'_>) -> Word {
        use Intrinsic::*;
        let c = self.c;
        let is_minimum = matches!(intrinsic, Minnum | Minimum | Minimumnum);
        let mut takes_first = if is_minimum { a.is_below(b) } else { b.is_below(a) };
        let mut spreads_nan = if matches!(intrinsic, Minimum | Maximum) { TRUE } else { FALSE };

        // Versions of LLVM disagree on zeros and on signalling NaNs, so both ways are allowed.
        if matches!(intrinsic, Minnum | Maxnum) {
            let choice = self.choose(Source::ZeroSign, 2);
            takes_first = c.xor(takes_first, c.all([a.is_zero(), b.is_zero(), choice[0]]));
            spreads_nan = c.and(choice[1], c.or(a.is_signalling(), b.is_signalling()));
        }
        let takes_first =
            c.mux(a.is_nan(), spreads_nan, c.mux(b.is_nan(), !spreads_nan, takes_first));
        c.select(takes_first, a.bits, b.bits)
    }
}
