//! The instructions that give a value and do nothing else. Constant expressions are among them.

use std::rc::Rc;

use super::address::{Address, note_comparison};
use super::bytes::regroup;
use super::memory::Memory;
use super::scalar::{Opcode, Operation, Survey};
use super::shape::{Scalar, Shape};
use super::value::{Cause, Value, mistyped};
use super::world::Context;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{
    BinaryOp, Call, CastOp, Flags, Instruction, Intrinsic, Operand, Type,
};
use crate::exec::{Result, unsupported};

pub enum Computation {
    /// Its first operand.
    First,
    Lanewise(Operation),
    /// The same, where the operands are pointers whose addresses matter.
    OnAddresses(Operation),
    /// A struct of two results.
    Pair(Operation, Operation),
    /// Folds all lanes of all operands.
    Reduce(Operation),
    Address(Address),
    Bitcast {
        from: u32,
        to: u32,
        is_vector: bool,
    },
    Freeze(Shape),
    /// A `select` of arrays or structs.
    Choose(Shape),
    ExtractElement,
    InsertElement,
    /// For each lane, its index among those of all operands. None is poison.
    Shuffle(Vec<Option<u64>>),
    ExtractValue(Vec<u32>),
    InsertValue(Vec<u32>),
    /// `get.active.lane.mask`, of this length.
    ActiveLanes(u32),
    Constant(Value),
}

type WithOperands<'i> = (Computation, Vec<&'i Operand>);

impl Computation {
    /// None for any other instruction.
    pub fn of<'i>(
        module: &Module<'_>,
        instruction: &'i Instruction,
    ) -> Result<Option<WithOperands<'i>>> {
        use Instruction::*;
        let operation = |opcode, flags: &Flags, from: &Operand| -> Result<Operation> {
            let ty = module.result_type(instruction).ok_or_else(mistyped)?;
            Shape::of(module, &ty)?;
            Ok(Operation {
                opcode,
                flags: *flags,
                from: Scalar::of(module, &from.ty)?,
                to: Scalar::of(module, &ty)?,
            })
        };
        let lanewise =
            |opcode, flags, from| operation(opcode, flags, from).map(Computation::Lanewise);

        let computation = match instruction {
            Binary { op, flags, left, .. } => lanewise(Opcode::Binary(*op), flags, left)?,
            Negate { flags, value } => lanewise(Opcode::Negate, flags, value)?,
            IntCompare { predicate, flags, left, .. } if left.ty.scalar().is_pointer() => {
                Computation::OnAddresses(operation(Opcode::IntCompare(*predicate), flags, left)?)
            }
            IntCompare { predicate, flags, left, .. } => {
                lanewise(Opcode::IntCompare(*predicate), flags, left)?
            }
            FloatCompare { predicate, flags, left, .. } => {
                lanewise(Opcode::FloatCompare(*predicate), flags, left)?
            }
            Cast { op: CastOp::BitCast, value, to, .. } => {
                Computation::bitcast(module, &value.ty, to)?
            }
            Cast { op: op @ (CastOp::PtrToInt | CastOp::PtrToAddr), flags, value, .. } => {
                Computation::OnAddresses(operation(Opcode::Cast(*op), flags, value)?)
            }
            Cast { op, flags, value, .. } => lanewise(Opcode::Cast(*op), flags, value)?,
            Select { if_true, .. } if if_true.ty.is_aggregate() => {
                Computation::Choose(Shape::of(module, &if_true.ty)?)
            }
            Select { flags, if_true, .. } => lanewise(Opcode::Select, flags, if_true)?,
            Freeze { value } => Computation::Freeze(Shape::of(module, &value.ty)?),

            ExtractElement { .. } => Computation::ExtractElement,
            InsertElement { .. } => Computation::InsertElement,
            ShuffleVector { left, right, mask } => {
                let mask = super::link::literal(module, mask, 0)?;
                let lanes = mask.lanes().iter().map(Value::word).collect();
                return Ok(Some((Computation::Shuffle(lanes), vec![left, right])));
            }
            ExtractValue { indices, .. } => Computation::ExtractValue(indices.to_vec()),
            InsertValue { indices, .. } => Computation::InsertValue(indices.to_vec()),
            GetElementPtr { flags, source, base, indices } => {
                let (address, operands) = Address::of(module, *flags, source, base, indices)?;
                return Ok(Some((Computation::Address(address), operands)));
            }
            _ => return Ok(None),
        };

        let mut operands = Vec::new();
        instruction.for_each_operand(|operand| operands.push(operand));
        Ok(Some((computation, operands)))
    }

    fn bitcast(module: &Module<'_>, from: &Type, to: &Type) -> Result<Computation> {
        let is_vector = matches!(Shape::of(module, to)?, Shape::Vector { .. });
        let (from, to) = (Scalar::of(module, from)?.width(), Scalar::of(module, to)?.width());
        Ok(Computation::Bitcast { from, to, is_vector })
    }

    /// For an intrinsic that only computes. Its operands are all the arguments.
    pub fn of_intrinsic(module: &Module<'_>, which: Intrinsic, call: &Call) -> Result<Computation> {
        use Intrinsic::*;
        let argument =
            |index: usize| call.arguments.get(index).map(|it| &it.operand).ok_or_else(mistyped);
        let length = |ty: &Type| match Shape::of(module, ty)? {
            Shape::Vector { length, .. } => Ok(u64::from(length)),
            _ => Err(mistyped()),
        };
        let operation = |opcode, to: &Type| -> Result<Operation> {
            let from = Scalar::of(module, &argument(0)?.ty)?;
            Ok(Operation { opcode, flags: call.flags, from, to: Scalar::of(module, to)? })
        };
        if let Some(opcode) = reduction(which) {
            return operation(opcode, &call.result).map(Computation::Reduce);
        }

        Ok(match which {
            Expect | ExpectWithProbability => Computation::First,
            Vscale => return Err(unsupported("scalable vectors")),
            VectorReverse => {
                Computation::Shuffle((0..length(&call.result)?).rev().map(Some).collect())
            }
            VectorExtract => {
                let start = argument(1)?.unsigned().ok_or_else(mistyped)?;
                Computation::Shuffle(
                    (0..length(&call.result)?).map(|at| start.checked_add(at)).collect(),
                )
            }
            VectorInsert => {
                let (whole, part) = (length(&call.result)?, length(&argument(1)?.ty)?);
                let start = argument(2)?.unsigned().ok_or_else(mistyped)?;
                let lane = |at: u64| {
                    at.checked_sub(start).filter(|&at| at < part).map_or(at, |at| whole + at)
                };
                Computation::Shuffle((0..whole).map(lane).map(Some).collect())
            }
            Stepvector => {
                let width = Scalar::of(module, &call.result)?.width();
                Computation::Constant(Value::aggregate(
                    (0..length(&call.result)?).map(|at| Value::number(at.into(), width)),
                ))
            }
            GetActiveLaneMask => Computation::ActiveLanes(length(&call.result)? as u32),
            Ldexp | Powi => {
                let opcode = Opcode::Scale(which, Scalar::of(module, &argument(1)?.ty)?.width());
                Computation::Lanewise(operation(opcode, &call.result)?)
            }
            _ => match module.fields(&call.result).map(|body| &body.fields[..]) {
                Some([first, second]) => Computation::Pair(
                    operation(Opcode::Intrinsic(which), first)?,
                    operation(Opcode::Second(which), second)?,
                ),
                _ => Computation::Lanewise(operation(Opcode::Intrinsic(which), &call.result)?),
            },
        })
    }

    pub fn apply(
        &self,
        operands: &[Value],
        memory: &mut Memory,
        cx: &mut Context<'_>,
    ) -> Result<Value> {
        match (self, operands) {
            (Computation::First, [value, ..]) | (Computation::Constant(value), _) => {
                Ok(value.clone())
            }
            (Computation::Lanewise(operation), _) => operation.apply(operands, cx),
            (Computation::OnAddresses(operation), _) => {
                reveal(operation, operands, memory, cx);
                operation.apply(operands, cx)
            }
            (Computation::Pair(first, second), _) => {
                Ok(Value::aggregate([first.apply(operands, cx)?, second.apply(operands, cx)?]))
            }
            (Computation::Reduce(operation), _) => {
                let mut lanes = operands.iter().flat_map(Value::lanes).cloned();
                let first = lanes.next().ok_or_else(mistyped)?;
                lanes.try_fold(first, |so_far, lane| {
                    cx.steps += 1;
                    operation.apply(&[so_far, lane], cx)
                })
            }
            (Computation::Address(address), _) => address.apply(operands, memory, cx),
            (&Computation::Bitcast { from, to, is_vector }, [value]) => {
                let mut lanes = regroup(value.lanes(), from, to, memory.is_big_endian, cx)?;
                if is_vector {
                    Ok(Value::aggregate(lanes))
                } else {
                    lanes.pop().ok_or_else(mistyped)
                }
            }
            (Computation::Freeze(shape), [value]) => freeze(value, shape, cx),
            (Computation::Choose(shape), [condition, if_true, if_false]) => {
                if let Value::Poison(_) = condition {
                    cx.steps += shape.size();
                    return Ok(shape.fill(&|_| condition.clone()));
                }
                if !condition.is_fixed() {
                    cx.approximate("a value that depends on `undef` is only approximated");
                }
                Ok(if condition.sampled(cx)? == Value::Bits(0) { if_false } else { if_true }
                    .clone())
            }

            (Computation::ExtractElement, [vector, index]) => Ok(lane_index(vector, index, cx)?
                .map_or_else(|poison| poison, |at| vector.lanes()[at].clone())),
            (Computation::InsertElement, [vector, element, index]) => {
                let mut lanes = vector.lanes().to_vec();
                cx.steps += lanes.len() as u64 / 4;
                match lane_index(vector, index, cx)? {
                    Ok(at) => lanes[at] = element.clone(),
                    Err(poison) => lanes.fill(poison),
                }
                Ok(Value::Aggregate(Rc::new(lanes)))
            }
            (Computation::Shuffle(mask), [left, rest @ ..]) => {
                cx.steps += mask.len() as u64 / 4;
                let (left, right) = (left.lanes(), rest.first().map_or(&[][..], Value::lanes));
                let lane = |at: u64| {
                    let at = usize::try_from(at).ok()?;
                    left.get(at).or_else(|| right.get(at - left.len())).cloned()
                };
                Ok(Value::aggregate(
                    mask.iter()
                        .map(|at| at.and_then(lane).unwrap_or_else(|| cx.poison(Cause::Mask))),
                ))
            }
            (Computation::ExtractValue(indices), [aggregate]) => {
                indices.iter().try_fold(aggregate, |value, &at| value.lane(at as usize)).cloned()
            }
            (Computation::InsertValue(indices), [aggregate, element]) => {
                let mut result = aggregate.clone();
                let mut place = &mut result;
                for &at in indices {
                    let Value::Aggregate(members) = place else { return Err(mistyped()) };
                    cx.steps += members.len() as u64 / 4;
                    place = Rc::make_mut(members).get_mut(at as usize).ok_or_else(mistyped)?;
                }
                *place = element.clone();
                Ok(result)
            }
            (&Computation::ActiveLanes(length), [base, count]) => {
                cx.steps += u64::from(length);
                let (base, count) = base
                    .word()
                    .zip(count.word())
                    .ok_or_else(|| unsupported("this mask of lanes"))?;
                Ok(Value::aggregate(
                    (0..length).map(|at| Value::bool(base.saturating_add(at.into()) < count)),
                ))
            }
            _ => Err(mistyped()),
        }
    }
}

/// What joins two lanes, for a `vector.reduce`.
fn reduction(which: Intrinsic) -> Option<Opcode> {
    use Intrinsic::*;
    Some(match which {
        VectorReduceAdd => Opcode::Binary(BinaryOp::Add),
        VectorReduceMul => Opcode::Binary(BinaryOp::Mul),
        VectorReduceAnd => Opcode::Binary(BinaryOp::And),
        VectorReduceOr => Opcode::Binary(BinaryOp::Or),
        VectorReduceXor => Opcode::Binary(BinaryOp::Xor),
        VectorReduceFadd => Opcode::Binary(BinaryOp::FAdd),
        VectorReduceFmul => Opcode::Binary(BinaryOp::FMul),
        VectorReduceSmax => Opcode::Intrinsic(Smax),
        VectorReduceSmin => Opcode::Intrinsic(Smin),
        VectorReduceUmax => Opcode::Intrinsic(Umax),
        VectorReduceUmin => Opcode::Intrinsic(Umin),
        VectorReduceFmax => Opcode::Intrinsic(Maxnum),
        VectorReduceFmin => Opcode::Intrinsic(Minnum),
        VectorReduceFmaximum => Opcode::Intrinsic(Maximum),
        VectorReduceFminimum => Opcode::Intrinsic(Minimum),
        _ => return None,
    })
}

/// Notes what an operation on pointers gives away of their addresses.
fn reveal(operation: &Operation, operands: &[Value], memory: &mut Memory, cx: &mut Context<'_>) {
    if let [left, right] = operands {
        for (a, b) in left.lanes().iter().zip(right.lanes()) {
            note_comparison(operation.opcode, a, b, memory, cx);
        }
        return;
    }
    for lane in operands.iter().flat_map(Value::lanes) {
        let Value::Pointer(pointer) = lane else { continue };
        if !memory.is_inherited(pointer.object) {
            cx.approximate("this depends on where objects are in memory");
        }
        if operation.opcode == Opcode::Cast(CastOp::PtrToInt) {
            memory.expose(pointer.object);
        }
    }
}

fn freeze(value: &Value, shape: &Shape, cx: &mut Context<'_>) -> Result<Value> {
    let lanes = value.lanes().iter();
    let frozen: Result<Vec<_>> = match shape {
        Shape::Scalar(scalar) => {
            return Ok(match value.sampled(cx)? {
                Value::Poison(_) => Value::number(cx.choose_number(scalar.width()), scalar.width()),
                sample => sample,
            });
        }
        Shape::Vector { element, .. } => {
            lanes.map(|lane| freeze(lane, &Shape::Scalar(*element), cx)).collect()
        }
        Shape::Members { members, .. } => {
            lanes.zip(members).map(|(it, (_, shape))| freeze(it, shape, cx)).collect()
        }
    };
    cx.steps += value.lanes().len() as u64;
    frozen.map(Value::aggregate)
}

/// The lane that `index` names, or else the poison that comes of it.
fn lane_index(
    vector: &Value,
    index: &Value,
    cx: &mut Context<'_>,
) -> Result<std::result::Result<usize, Value>> {
    if let Value::Undef(_) | Value::Varying(_) = index {
        let survey = Survey::of(index, cx)?;
        for sample in &survey.samples {
            if let Err(poison) = lane_index(vector, sample, cx)? {
                return Ok(Err(poison));
            }
        }
        cx.approximate("a value that depends on `undef` is only approximated");
        return lane_index(vector, &survey.samples[0], cx);
    }

    let at = match index {
        Value::Poison(_) => return Ok(Err(index.clone())),
        Value::Wide(number) => usize::try_from(&**number).ok(),
        _ => usize::try_from(index.word().ok_or_else(mistyped)?).ok(),
    };
    Ok(at.filter(|&at| at < vector.lanes().len()).ok_or_else(|| cx.poison(Cause::Lane)))
}

/// What an instruction on small integers makes of these, unless that is poison or undefined.
pub fn fold(module: &Module<'_>, instruction: &Instruction, operands: &[u64]) -> Option<u64> {
    let Ok(Some((Computation::Lanewise(operation), _))) = Computation::of(module, instruction)
    else {
        return None;
    };
    let operands: Vec<_> = operands.iter().copied().map(Value::Bits).collect();
    operation.quickly(&mut operands.iter(), &Context::new(&mut super::Hardware))?.word()
}
