//! Values as people read and write them.

use num_bigint::{BigInt, BigUint};

use super::memory::{Byte, Memory, Object};
use super::scalar;
use super::shape::{Scalar, Shape};
use super::value::{Value, ones};
use super::world::{Context, Hardware};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{FloatType, Parameter, Type};

/// Of a longer aggregate, only so many elements are shown.
const MAX_SHOWN: usize = 32;

/// An integer is shown as signed, as LLVM prints it, and a pointer as its object and offset.
pub fn spell(module: &Module<'_>, memory: &Memory, value: &Value, ty: &Type) -> String {
    let Value::Aggregate(elements) = value else {
        return Scalar::of(module, ty)
            .map_or_else(|_| "?".into(), |scalar| spell_scalar(memory, value, scalar));
    };
    let (open, close) = match ty {
        Type::Vector { .. } => ("<", ">"),
        Type::Array { .. } => ("[", "]"),
        _ if ty.is_aggregate() => ("{", "}"),
        _ => return ty.to_string(),
    };
    if !elements.is_empty() && elements.iter().all(|element| matches!(element, Value::Poison(_))) {
        return "poison".into();
    }

    let element = |(index, value)| {
        spell(module, memory, value, module.element(ty, index).unwrap_or(&Type::Void))
    };
    let mut shown: Vec<_> = (0..).zip(elements.iter().take(MAX_SHOWN)).map(element).collect();
    if elements.len() > MAX_SHOWN {
        shown.push("…".into());
    }
    format!("{open}{}{close}", shown.join(", "))
}

fn spell_scalar(memory: &Memory, value: &Value, scalar: Scalar) -> String {
    match (value, scalar) {
        (Value::Poison(_), _) => "poison".into(),
        (Value::Undef(undef), _) if undef.mask == ones(undef.width) => "undef".into(),
        (Value::Undef(undef), _) => format!("{:#x} with undef bits {:#x}", undef.bits, undef.mask),
        (Value::Varying(_), _) => "a value that varies with undef".into(),
        (Value::Pointer(pointer), _) => match memory.get(pointer.object) {
            Some(object) => {
                let name = if let Some(parameter) = object.name.strip_prefix('*') {
                    parameter.to_owned()
                } else if object.name.starts_with('%') {
                    format!("&{}", object.name)
                } else {
                    object.name.to_string()
                };
                match pointer.address.wrapping_sub(object.address) as i64 {
                    0 => name,
                    offset @ 1.. => format!("{name} + {offset}"),
                    offset => format!("{name} - {}", offset.unsigned_abs()),
                }
            }
            None => "a dangling pointer".into(),
        },
        (Value::Bits(0), Scalar::Pointer(_)) => "null".into(),
        (Value::Bits(address), Scalar::Pointer(_)) => format!("{address:#x}"),
        (Value::Bits(bit), Scalar::Int(1)) => (*bit != 0).to_string(),
        (_, Scalar::Float(ty)) => spell_float(value.low().unwrap_or(0), ty),
        (_, _) => {
            let (number, width) =
                (BigInt::from(value.to_number().unwrap_or_default()), scalar.width());
            let number = if number.bit((width - 1).into()) {
                number - (BigInt::from(1) << width)
            } else {
                number
            };
            if number.bits() > 1024 {
                format!("a number of {} bits", number.bits())
            } else {
                number.to_string()
            }
        }
    }
}

fn spell_float(bits: u128, ty: FloatType) -> String {
    let number = scalar::to_f64(bits, ty);
    match ty {
        _ if number.is_nan() && Some(bits) == scalar::parse("nan", ty) => "nan".into(),
        _ if number.is_nan() => format!("nan({bits:#x})"),
        FloatType::Double => format!("{number:?}"),
        _ if ty.bits() <= 32 => format!("{:?}", number as f32),
        _ => scalar::spell_wide(bits, ty),
    }
}

/// Splits a list at the commas that are in no bracket and no string.
pub fn split_list(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0_i32, false);
    let is_separator = |c: char| {
        is_quoted ^= c == '"';
        match c {
            '<' | '[' | '{' if !is_quoted => depth += 1,
            '>' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    };
    if text.trim().is_empty() {
        Vec::new()
    } else {
        text.split(is_separator).map(str::trim).collect()
    }
}

/// Zeros, or a pointer to a new object called `name` that is full of them.
pub fn blank_argument(
    module: &Module<'_>,
    memory: &mut Memory,
    name: &str,
    parameter: &Parameter,
) -> Result<Value, String> {
    if !parameter.ty.is_pointer() {
        return Shape::of(module, &parameter.ty)
            .map(|shape| shape.fill(&Scalar::zero))
            .map_err(|error| error.message);
    }
    let size = memory.ample().max(parameter.attributes.dereferenceable());
    let id =
        memory.add(Object::given(name, size), parameter.attributes.align().unwrap_or(1).max(64));
    Ok(Value::Pointer(memory.pointer(id, 0)))
}

/// Reads a value of type `ty`. A pointer may be `null`, a global, a `"string"` or a list such as
/// `[i32 1, 2, 3]`. The last two make an object, which is called `name`.
pub fn parse_argument(
    module: &Module<'_>,
    memory: &mut Memory,
    name: &str,
    text: &str,
    ty: &Type,
) -> Result<Value, String> {
    Parser { module, memory, name, depth: 0 }.value(text.trim(), ty)
}

struct Parser<'a> {
    module: &'a Module<'a>,
    memory: &'a mut Memory,
    name: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn value(&mut self, text: &str, ty: &Type) -> Result<Value, String> {
        let shape = Shape::of(self.module, ty).map_err(|error| error.message)?;
        let text = text.strip_prefix(&format!("{ty} ")).map_or(text, str::trim_start);
        let value = match (text, &shape) {
            ("poison", _) => Some(shape.fill(&|_| Value::POISON)),
            ("undef", _) => Some(shape.fill(&|scalar| Value::undef(scalar.width()))),
            ("0" | "zeroinitializer", _) => Some(shape.fill(&Scalar::zero)),
            (_, &Shape::Scalar(Scalar::Int(width))) => integer(text, width),
            (_, &Shape::Scalar(Scalar::Float(ty))) => {
                float(text, ty).map(|bits| Value::number(bits.into(), ty.bits()))
            }
            (_, &Shape::Scalar(Scalar::Pointer(width))) => self.pointer(text, width)?,
            (_, Shape::Vector { .. }) if !text.starts_with(['<', '[']) => {
                let lane = self.value(text, ty.scalar())?;
                Some(shape.fill(&|_| lane.clone()))
            }
            _ => self.aggregate(text, ty)?,
        };
        value.ok_or_else(|| format!("`{text}` is no value of the type `{ty}`"))
    }

    fn aggregate(&mut self, text: &str, ty: &Type) -> Result<Option<Value>, String> {
        let Some(items) = bracketed(text).map(split_list) else { return Ok(None) };
        let module = self.module;
        let types: Vec<_> =
            (0..=items.len() as u64).map_while(|index| module.element(ty, index)).collect();
        if types.len() != items.len() {
            return Ok(None);
        }
        let elements = items.iter().zip(types).map(|(item, ty)| self.value(item, ty));
        Ok(Some(Value::aggregate(elements.collect::<Result<Vec<_>, _>>()?)))
    }

    fn pointer(&mut self, text: &str, width: u32) -> Result<Option<Value>, String> {
        let mut hardware = Hardware;
        let mut cx = Context::new(&mut hardware);
        if let Some(name) = text.strip_prefix('@').map(|name| name.trim_matches('"')) {
            if self.module.global_kind(name).is_none() && self.module.function(name).is_none() {
                return Err(format!("the text has no `{text}`"));
            }
            return super::link::Linker::new(self.module, self.memory, &mut cx)
                .link(name)
                .map(Some)
                .map_err(|error| error.message);
        }

        let id = if let Some(string) =
            text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
        {
            let bytes: Vec<_> = string.bytes().chain([0]).map(Byte::of).collect();
            self.memory
                .add(Object { size: bytes.len() as u64, bytes, ..Object::given(self.name, 0) }, 16)
        } else if let Some(list) = bracketed(text).filter(|_| self.depth < 8) {
            let items = split_list(list);
            let ty = items.first().and_then(|first| element_type(first.split_once(' ')?.0));
            let ty =
                ty.ok_or("a list starts with the type of its elements, as in `[i32 1, 2, 3]`")?;
            let stride = self.module.layout(&ty).map_or(0, |layout| layout.size);
            let shape = Shape::of(self.module, &ty).map_err(|error| error.message)?;

            let id = self.memory.add(Object::given(self.name, stride * items.len() as u64), 64);
            self.depth += 1;
            for (index, item) in (0..).zip(items) {
                let value = self.value(item, &ty)?;
                self.memory
                    .store(id, index * stride, &value, &shape, &mut cx)
                    .map_err(|error| error.message)?;
            }
            self.depth -= 1;
            id
        } else {
            return Ok(if text == "null" { Some(Value::Bits(0)) } else { integer(text, width) });
        };
        Ok(Some(Value::Pointer(self.memory.pointer(id, 0))))
    }
}

fn bracketed(text: &str) -> Option<&str> {
    text.strip_prefix(['<', '[', '{'])?.strip_suffix(['>', ']', '}'])
}

fn element_type(word: &str) -> Option<Type> {
    Some(match word {
        "ptr" => Type::PTR,
        "half" => Type::Float(FloatType::Half),
        "float" => Type::Float(FloatType::Float),
        "double" => Type::Float(FloatType::Double),
        _ => Type::Int(word.strip_prefix('i')?.parse().ok()?),
    })
}

/// It has to fit `width` bits, as signed or as unsigned.
fn integer(text: &str, width: u32) -> Option<Value> {
    let (is_negative, digits) =
        text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match (digits, digits.strip_prefix("0x")) {
        ("true" | "false", _) if width == 1 => u8::from(digits == "true").into(),
        _ if digits.len() > 1 << 12 => return None,
        (_, Some(hexadecimal)) => BigUint::parse_bytes(hexadecimal.as_bytes(), 16)?,
        (_, None) => BigUint::parse_bytes(digits.as_bytes(), 10)?,
    };
    let largest = if is_negative { ones(width - 1) + 1_u8 } else { ones(width) };
    (magnitude <= largest).then(|| {
        Value::number(if is_negative { ones(width) - magnitude + 1_u8 } else { magnitude }, width)
    })
}

/// Decimal, or as [`spell`] shows a NaN, or as LLVM's sixteen digits of a double.
fn float(text: &str, ty: FloatType) -> Option<u128> {
    if let Some(bits) = text.strip_prefix("nan(0x").and_then(|rest| rest.strip_suffix(')')) {
        return u128::from_str_radix(bits, 16).ok();
    }
    match text.strip_prefix("0x") {
        Some(digits) => Some(scalar::convert(
            u64::from_str_radix(digits, 16).ok()?.into(),
            FloatType::Double,
            ty,
        )),
        None => scalar::parse(text, ty),
    }
}
