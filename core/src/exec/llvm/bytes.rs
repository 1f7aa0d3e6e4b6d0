//! Values as bytes, and as lanes of another width.

use num_bigint::BigUint;

use super::memory::{Byte, Memory, ObjectId};
use super::scalar::Survey;
use super::shape::{Scalar, Shape};
use super::value::{Pointer, Value, low_ones, mistyped};
use super::world::Context;
use crate::exec::Result;

impl Memory {
    /// Reads at `offset`, where the object has room.
    #[inline]
    pub(super) fn load(
        &mut self,
        id: ObjectId,
        offset: u64,
        shape: &Shape,
        cx: &mut Context<'_>,
    ) -> Result<Value> {
        let size = shape.size();
        if let (&Shape::Scalar(scalar), false) = (shape, self.is_big_endian)
            && offset + size <= self[id].bytes.len() as u64
            && let Some(value) = plain(&self[id].bytes[offset as usize..][..size as usize], scalar)
        {
            return Ok(value);
        }
        cx.steps += size / 4;
        let bytes = self.read(id, offset, size)?;
        self.decode(&bytes, shape, cx)
    }

    /// Writes at `offset`, where the object has room.
    #[inline]
    pub(super) fn store(
        &mut self,
        id: ObjectId,
        offset: u64,
        value: &Value,
        shape: &Shape,
        cx: &mut Context<'_>,
    ) -> Result<()> {
        let (size, is_big_endian) = (shape.size(), self.is_big_endian);
        cx.steps += size / 16;
        encode(value, shape, self.bytes_mut(id, offset, size)?, is_big_endian, cx)
    }

    fn decode(&mut self, bytes: &[Byte], shape: &Shape, cx: &mut Context<'_>) -> Result<Value> {
        let elements: Result<Vec<_>> = match *shape {
            Shape::Scalar(scalar) if self.is_big_endian => {
                let reversed: Vec<_> = bytes.iter().rev().copied().collect();
                return Ok(self.decode_scalar(&reversed, scalar, cx));
            }
            Shape::Scalar(scalar) => return Ok(self.decode_scalar(bytes, scalar, cx)),
            Shape::Vector { element, .. } if element.width() % 8 == 0 => {
                let lanes = bytes.chunks(element.size() as usize);
                lanes.map(|lane| self.decode(lane, &Shape::Scalar(element), cx)).collect()
            }
            Shape::Vector { length, element } => {
                let width = length * element.width();
                let whole = self.decode(bytes, &Shape::Scalar(Scalar::Int(width)), cx)?;
                regroup(&[whole], width, element.width(), self.is_big_endian, cx)
            }
            Shape::Members { ref members, .. } => {
                let member = |(offset, shape): &(u64, Shape)| {
                    self.decode(&bytes[*offset as usize..][..shape.size() as usize], shape, cx)
                };
                members.iter().map(member).collect()
            }
        };
        elements.map(Value::aggregate)
    }

    /// The lowest byte comes first.
    fn decode_scalar(&mut self, bytes: &[Byte], scalar: Scalar, cx: &mut Context<'_>) -> Value {
        if let Some(value) = plain(bytes, scalar) {
            return value;
        }

        let (mut number, mut mask) = (Vec::new(), Vec::new());
        for &byte in bytes {
            let (bits, undef) = match byte {
                Byte::Bits { bits, undef } => (bits, undef),
                Byte::Poison(origin) => return Value::Poison(origin),
                Byte::Pointer { bits, object, .. } => {
                    cx.approximate("a pointer in memory is read as a number");
                    self.expose(object);
                    (bits, 0)
                }
            };
            number.push(bits);
            mask.push(undef);
        }

        let number = BigUint::from_bytes_le(&number);
        if number.bits() > scalar.width().into() {
            cx.approximate("an integer of an odd width is read from what another type wrote");
        }
        Value::masked(number, BigUint::from_bytes_le(&mask), scalar.width())
    }
}

/// A small number whose bits are all defined, or a whole pointer. The lowest byte comes first.
#[inline]
fn plain(bytes: &[Byte], scalar: Scalar) -> Option<Value> {
    let mut word = 0;
    match (*bytes.first()?, scalar) {
        (Byte::Pointer { object: first, basis, .. }, Scalar::Pointer(_)) => {
            for (at, &byte) in bytes.iter().enumerate() {
                let Byte::Pointer { bits, part, object, .. } = byte else { return None };
                if usize::from(part) != at || object != first {
                    return None;
                }
                word |= u64::from(bits) << (8 * at);
            }
            Some(Value::Pointer(Pointer { address: word, object: first, basis }))
        }
        _ if bytes.len() > 8 => None,
        _ => {
            for &byte in bytes.iter().rev() {
                let Byte::Bits { bits, undef: 0 } = byte else { return None };
                word = word << 8 | u64::from(bits);
            }
            (word <= low_ones(scalar.width())).then_some(Value::Bits(word))
        }
    }
}

#[inline]
fn encode(
    value: &Value,
    shape: &Shape,
    out: &mut [Byte],
    is_big_endian: bool,
    cx: &mut Context<'_>,
) -> Result<()> {
    let Shape::Scalar(scalar) = shape else {
        return encode_elements(value.lanes(), shape, out, is_big_endian, cx);
    };
    match *value {
        Value::Bits(mut word) => {
            for byte in out.iter_mut() {
                *byte = Byte::of(word as u8);
                word >>= 8;
            }
        }
        Value::Pointer(Pointer { mut address, object, basis }) => {
            for (part, byte) in out.iter_mut().enumerate() {
                *byte = Byte::Pointer { bits: address as u8, part: part as u8, object, basis };
                address >>= 8;
            }
        }
        _ => encode_rare(&without_recipe(value, scalar.width(), cx)?, out)?,
    }
    if is_big_endian {
        out.reverse();
    }
    Ok(())
}

/// The byte that an `i8` is in memory.
pub fn byte(value: &Value, cx: &mut Context<'_>) -> Result<Byte> {
    let mut byte = [Byte::UNDEF];
    encode(value, &Shape::Scalar(Scalar::Int(8)), &mut byte, false, cx).map(|()| byte[0])
}

fn encode_rare(value: &Value, out: &mut [Byte]) -> Result<()> {
    if let Value::Poison(origin) = *value {
        out.fill(Byte::Poison(origin));
        return Ok(());
    }
    let (bits, mask) = value.to_masked().ok_or_else(mistyped)?;
    let [bits, mask] =
        [bits, mask].map(|number| number.to_bytes_le().into_iter().chain(std::iter::repeat(0)));
    for (byte, (bits, undef)) in out.iter_mut().zip(bits.zip(mask)) {
        *byte = Byte::Bits { bits, undef };
    }
    Ok(())
}

fn encode_elements(
    elements: &[Value],
    shape: &Shape,
    out: &mut [Byte],
    is_big_endian: bool,
    cx: &mut Context<'_>,
) -> Result<()> {
    match *shape {
        Shape::Vector { length, element } if element.width() % 8 != 0 => {
            if elements.iter().any(|lane| matches!(lane, Value::Poison(_))) {
                cx.approximate("a lane of poison shares its byte with other lanes");
            }
            let width = length * element.width();
            let whole = regroup(elements, element.width(), width, is_big_endian, cx)?;
            let whole = whole.first().ok_or_else(mistyped)?;
            encode(whole, &Shape::Scalar(Scalar::Int(width)), out, is_big_endian, cx)
        }
        Shape::Vector { element, .. } | Shape::Scalar(element) => {
            let mut lanes = elements.iter().zip(out.chunks_mut(element.size() as usize));
            let shape = Shape::Scalar(element);
            lanes.try_for_each(|(lane, out)| encode(lane, &shape, out, is_big_endian, cx))
        }
        Shape::Members { ref members, .. } => {
            out.fill(Byte::UNDEF);
            elements.iter().zip(members).try_for_each(|(element, (offset, shape))| {
                let out = &mut out[*offset as usize..][..shape.size() as usize];
                encode(element, shape, out, is_big_endian, cx)
            })
        }
    }
}

/// Bytes and parts of lanes have masks, but no recipes.
fn without_recipe(value: &Value, width: u32, cx: &mut Context<'_>) -> Result<Value> {
    match value {
        Value::Varying(_) => Ok(Survey::of(value, cx)?.blur(width, cx)),
        _ => Ok(value.clone()),
    }
}

/// The same bits in lanes of another width. A lane that takes any bit from poison is poison.
pub fn regroup(
    lanes: &[Value],
    from: u32,
    to: u32,
    is_big_endian: bool,
    cx: &mut Context<'_>,
) -> Result<Vec<Value>> {
    if from == to {
        return Ok(lanes.to_vec());
    }
    let lanes = lanes.iter().map(|lane| without_recipe(lane, from, cx));
    let mut lanes = lanes.collect::<Result<Vec<_>>>()?;
    if is_big_endian {
        lanes.reverse();
    }

    let (total, from_bits) = (lanes.len() * from as usize, from as usize);
    let new_lane = |start: usize| {
        let (mut bits, mut mask) = (BigUint::ZERO, BigUint::ZERO);
        let end = (start + to as usize).min(total);
        let covered =
            lanes.iter().enumerate().take(end.div_ceil(from_bits)).skip(start / from_bits);
        for (index, lane) in covered {
            let Some((more_bits, more_mask)) = lane.to_masked() else { return lane.clone() };
            let at = index * from_bits;
            let placed =
                |part: BigUint| part << at.saturating_sub(start) >> start.saturating_sub(at);
            bits |= placed(more_bits);
            mask |= placed(more_mask);
        }
        Value::masked(bits, mask, to)
    };
    let mut regrouped: Vec<_> = (0..total).step_by(to as usize).map(new_lane).collect();

    cx.steps += (lanes.len() + regrouped.len()) as u64 * u64::from(2 + from.max(to) / 256);
    if is_big_endian {
        regrouped.reverse();
    }
    Ok(regrouped)
}
