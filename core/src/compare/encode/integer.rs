//! Integer instructions and intrinsics.

use super::value::{Lane, Value};
use super::{Encoded, Encoder, unsupported};
use crate::compare::circuit::{Bit, FALSE, TRUE, Word, number, sign, value_of, zero_extend};
use crate::dialect::llvm::view::{BinaryOp, Flags, IntPredicate, Intrinsic, Operand, Type};

/// The least signed number.
fn minimum(width: usize) -> Word {
    [number(0, width - 1), vec![TRUE]].concat()
}

impl Encoder<'_, '_> {
    pub(super) fn integer_binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        left: &Lane,
        right: &Lane,
    ) -> Encoded<Lane> {
        use BinaryOp::*;
        let c = self.c;
        let (a, b, width) = (&left.bits[..], &right.bits[..], left.bits.len());
        if matches!(op, Mul | UDiv | SDiv | URem | SRem) {
            self.make_room(2 * width * width, &[a, b])?;
        }

        let mut poison = c.or(left.poison, right.poison);
        let mut forbid = |flag: Flags, condition: &dyn Fn() -> Bit| {
            if flags.contains(flag) {
                poison = c.or(poison, condition());
            }
        };
        let bits = match op {
            Add => {
                forbid(Flags::NUW, &|| c.add_overflows(false, a, b));
                forbid(Flags::NSW, &|| c.add_overflows(true, a, b));
                c.add(a, b)
            }
            Sub => {
                forbid(Flags::NUW, &|| c.subtract_overflows(false, a, b));
                forbid(Flags::NSW, &|| c.subtract_overflows(true, a, b));
                c.subtract(a, b)
            }
            Mul => {
                forbid(Flags::NUW, &|| c.multiply_overflows(false, a, b));
                forbid(Flags::NSW, &|| c.multiply_overflows(true, a, b));
                c.multiply(a, b)
            }
            UDiv | URem | SDiv | SRem => {
                self.undefined_if(c.or(right.poison, c.is_zero(b)));
                let (quotient, rest) = if matches!(op, SDiv | SRem) {
                    let is_minimum = c.or(left.poison, c.equal(a, &minimum(width)));
                    self.undefined_if(c.and(is_minimum, c.all(b.iter().copied())));
                    c.signed_divide(a, b)
                } else {
                    c.unsigned_divide(a, b)
                };
                forbid(Flags::EXACT, &|| !c.is_zero(&rest));
                if matches!(op, UDiv | SDiv) { quotient } else { rest }
            }
            Shl => {
                let shifted = c.shift_left(a, b);
                forbid(Flags::empty(), &|| self.shifts_too_far(b));
                forbid(Flags::NUW, &|| !c.equal(&c.shift_right(&shifted, b, FALSE), a));
                forbid(Flags::NSW, &|| !c.equal(&c.shift_right(&shifted, b, sign(&shifted)), a));
                shifted
            }
            LShr | AShr => {
                let shifted = c.shift_right(a, b, if op == AShr { sign(a) } else { FALSE });
                forbid(Flags::empty(), &|| self.shifts_too_far(b));
                forbid(Flags::EXACT, &|| !c.equal(&c.shift_left(&shifted, b), a));
                shifted
            }
            And => c.bitwise(|c, a, b| c.and(a, b), a, b),
            Or => {
                forbid(Flags::DISJOINT, &|| !c.is_zero(&c.bitwise(|c, a, b| c.and(a, b), a, b)));
                c.bitwise(|c, a, b| c.or(a, b), a, b)
            }
            Xor => c.bitwise(|c, a, b| c.xor(a, b), a, b),
            FAdd | FSub | FMul | FDiv | FRem => return unsupported(format!("`{op}` of integers")),
        };
        Ok(Lane { bits, poison })
    }

    fn shifts_too_far(&self, amount: &[Bit]) -> Bit {
        !self.c.unsigned_less(amount, &number(amount.len() as u128, amount.len()))
    }

    pub(super) fn compare_integers(
        &self,
        predicate: IntPredicate,
        flags: Flags,
        left: &Lane,
        right: &Lane,
    ) -> Lane {
        use IntPredicate::*;
        let (c, a, b) = (self.c, &left.bits[..], &right.bits[..]);
        let is_signed = matches!(predicate, Sgt | Sge | Slt | Sle);
        let holds = match predicate {
            Eq => c.equal(a, b),
            Ne => !c.equal(a, b),
            Ult | Slt => c.less(is_signed, a, b),
            Uge | Sge => !c.less(is_signed, a, b),
            Ugt | Sgt => c.less(is_signed, b, a),
            Ule | Sle => !c.less(is_signed, b, a),
        };
        let signs_differ = c.and(flags.contains(Flags::SAMESIGN).into(), c.xor(sign(a), sign(b)));
        Lane { bits: vec![holds], poison: c.any([left.poison, right.poison, signs_differ]) }
    }

    /// None if it is no intrinsic on integers that is known here.
    pub(super) fn integer_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[&Operand],
        result: &Type,
    ) -> Encoded<Option<Value>> {
        use Intrinsic::*;
        let c = self.c;
        let is_like = |operand: &&Operand| operand.ty == operands[0].ty;
        let fits = match (intrinsic, operands) {
            (_, [first, ..]) if !first.ty.scalar().is_int() => false,
            (Bswap | Bitreverse | Ctpop, [only]) => only.ty == *result,
            (Abs | Ctlz | Cttz, [first, flag]) => first.ty == *result && flag.ty == Type::BOOL,
            (
                Smax | Smin | Umax | Umin | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat
                | UshlSat | Expect,
                [first, _],
            )
            | (Fshl | Fshr, [first, _, _]) => first.ty == *result && operands.iter().all(is_like),
            (Scmp | Ucmp, [_, second]) => is_like(second) && result.scalar().is_int(),
            (
                SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow
                | SmulWithOverflow | UmulWithOverflow,
                [a, b],
            ) if is_like(b) => {
                return self.with_overflow(intrinsic, a, b).map(Some);
            }
            (_, [vector]) if vector.ty.scalar() == result => return self.reduce(intrinsic, vector),
            _ => false,
        };
        if !fits {
            return Ok(None);
        }

        let width = self.scalar(result)?.width();
        let value = self.each_lane(operands, |it, lanes| {
            let (bits, poison) = it.integer_function(intrinsic, lanes, width)?;
            Ok(Lane { bits, poison: c.or(poison, c.any(lanes.iter().map(|lane| lane.poison))) })
        });
        value.map(Some)
    }

    /// The bits, and whether they are poison though no operand is.
    fn integer_function(
        &mut self,
        intrinsic: Intrinsic,
        lanes: &[Lane],
        width: usize,
    ) -> Encoded<(Word, Bit)> {
        use Intrinsic::*;
        let c = self.c;
        let (a, b) = (&lanes[0].bits[..], &lanes[lanes.len().min(2) - 1].bits[..]);
        let is_signed = matches!(intrinsic, Smax | Smin | Scmp | SaddSat | SsubSat | SshlSat);
        let reversed: Word = a.iter().rev().copied().collect();
        // Where a signed result that is too large in the direction of `a` ends.
        let limit = || [vec![!sign(a); width - 1], vec![sign(a)]].concat();

        let bits = match intrinsic {
            Expect => a.to_vec(),
            Bswap => a.chunks(8).rev().flatten().copied().collect(),
            Bitreverse => reversed,
            Ctpop => c.count_ones(a, width),
            Abs => return Ok((c.magnitude(a), c.and(b[0], c.equal(a, &minimum(width))))),
            Ctlz | Cttz => {
                self.make_room(width * width / 8, &[a])?;
                let count = c.leading_zeros(if intrinsic == Ctlz { a } else { &reversed }, width);
                return Ok((count, c.and(b[0], c.is_zero(a))));
            }
            Smax | Umax => c.select(c.less(is_signed, a, b), b, a),
            Smin | Umin => c.select(c.less(is_signed, a, b), a, b),
            Scmp | Ucmp => {
                let mut bits = vec![c.less(is_signed, a, b); width];
                bits[0] = !c.equal(a, b);
                bits
            }
            SaddSat => c.select(c.add_overflows(true, a, b), &limit(), &c.add(a, b)),
            SsubSat => c.select(c.subtract_overflows(true, a, b), &limit(), &c.subtract(a, b)),
            UaddSat => c.select(c.add_overflows(false, a, b), &vec![TRUE; width], &c.add(a, b)),
            UsubSat => c.select(c.unsigned_less(a, b), &number(0, width), &c.subtract(a, b)),
            SshlSat | UshlSat => {
                let shifted = c.shift_left(a, b);
                let back = c.shift_right(&shifted, b, c.and(is_signed.into(), sign(&shifted)));
                let limit = if is_signed { limit() } else { vec![TRUE; width] };
                return Ok((c.select(c.equal(&back, a), &shifted, &limit), self.shifts_too_far(b)));
            }
            _ => {
                let amount = &lanes[2].bits;
                let amount = match value_of(amount) {
                    Some(amount) => number((amount % width as u64).into(), width),
                    None if width.is_power_of_two() => amount[..width.ilog2() as usize].to_vec(),
                    None => {
                        self.make_room(2 * width * width, &[amount])?;
                        c.unsigned_divide(amount, &number(width as u128, width)).1
                    }
                };
                let both = [b, a].concat();
                match intrinsic {
                    Fshl => c.shift_left(&both, &amount).split_off(width),
                    _ => zero_extend(&c.shift_right(&both, &amount, FALSE), width),
                }
            }
        };
        Ok((bits, FALSE))
    }

    fn with_overflow(
        &mut self,
        intrinsic: Intrinsic,
        left: &Operand,
        right: &Operand,
    ) -> Encoded<Value> {
        use Intrinsic::*;
        let c = self.c;
        let is_signed = matches!(intrinsic, SaddWithOverflow | SsubWithOverflow | SmulWithOverflow);
        let mut overflows = Vec::new();
        let results = self.each_lane(&[left, right], |it, lanes| {
            let (a, b) = (&lanes[0].bits[..], &lanes[1].bits[..]);
            let (bits, overflow) = match intrinsic {
                SaddWithOverflow | UaddWithOverflow => {
                    (c.add(a, b), c.add_overflows(is_signed, a, b))
                }
                SsubWithOverflow | UsubWithOverflow => {
                    (c.subtract(a, b), c.subtract_overflows(is_signed, a, b))
                }
                _ => {
                    it.make_room(2 * a.len() * a.len(), &[a, b])?;
                    (c.multiply(a, b), c.multiply_overflows(is_signed, a, b))
                }
            };
            let poison = c.or(lanes[0].poison, lanes[1].poison);
            overflows.push(Lane { bits: vec![overflow], poison });
            Ok(Lane { bits, poison })
        })?;
        Ok(results.iter().cloned().chain(overflows).collect())
    }

    fn reduce(&mut self, intrinsic: Intrinsic, vector: &Operand) -> Encoded<Option<Value>> {
        use Intrinsic::*;
        let step = match intrinsic {
            VectorReduceAdd => Ok(BinaryOp::Add),
            VectorReduceMul => Ok(BinaryOp::Mul),
            VectorReduceAnd => Ok(BinaryOp::And),
            VectorReduceOr => Ok(BinaryOp::Or),
            VectorReduceXor => Ok(BinaryOp::Xor),
            VectorReduceSmax => Err(Smax),
            VectorReduceSmin => Err(Smin),
            VectorReduceUmax => Err(Umax),
            VectorReduceUmin => Err(Umin),
            _ => return Ok(None),
        };
        let lanes = self.operand(vector)?;
        let Some((first, rest)) = lanes.split_first() else { return Ok(None) };
        let mut total = first.clone();
        for lane in rest {
            total = match step {
                Ok(op) => self.integer_binary(op, Flags::empty(), &total, lane)?,
                Err(function) => Lane {
                    poison: self.c.or(total.poison, lane.poison),
                    bits: self
                        .integer_function(function, &[total, lane.clone()], lane.bits.len())?
                        .0,
                },
            };
        }
        Ok(Some([total].into()))
    }
}
