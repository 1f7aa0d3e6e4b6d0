//! Functions and globals, which get their addresses when they are first named, and constants.

use rustc_hash::FxHashMap;

use super::types::{Shape, Type, Types};
use super::value::Value;
use crate::dialect::cir::Module;
use crate::dialect::cir::decode::{self, Constant, Globals};
use crate::exec::memory::{Memory, Storage};
use crate::exec::{LIMIT, Result, stop, unsupported};
use crate::text::Span;

const MAX_LEVELS: usize = 12;

/// Something that can be called.
pub struct Callee {
    pub symbol: String,
    /// Its index among the outlines.
    pub body: Option<usize>,
}

/// The memory of a program, with all that its module puts there.
pub struct Image<'a> {
    pub module: &'a Module<'a>,
    pub types: Types<'a>,
    pub memory: Memory,
    pub callees: Vec<Callee>,
    pub globals: Globals<'a>,
    addresses: FxHashMap<String, (u64, Type)>,
    /// Constants that are yet to be written.
    unwritten: Vec<(u64, Type, String)>,
}

impl<'a> Image<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Image {
            module,
            types: Types::new(module),
            memory: Memory::default(),
            callees: Vec::new(),
            globals: Globals::new(module),
            addresses: FxHashMap::default(),
            unwritten: Vec::new(),
        }
    }

    /// The address of a function. One that the text does not declare has no body.
    pub fn function(&mut self, symbol: &str) -> Result<u64> {
        if let Some(&(address, _)) = self.addresses.get(symbol) {
            return Ok(address);
        }

        let defined = decode::alias_of(self.module, symbol).unwrap_or(symbol);
        let body = self.module.declaration(defined).and_then(|found| found.body);
        let address = self.memory.allocate(
            Storage::Function(self.callees.len()),
            symbol,
            Span::default(),
            0,
        )?;
        self.callees.push(Callee { symbol: symbol.to_owned(), body });
        self.addresses.insert(symbol.to_owned(), (address, Type::POINTER));
        Ok(address)
    }

    /// The value of `attribute`, which for an object lies in a block of its own.
    pub fn constant(&mut self, attribute: &str, ty: Type, span: Span) -> Result<Value> {
        let constant = decode::constant(self.module, attribute);
        let value = if ty.is_scalar() || matches!(constant, Constant::Zero) {
            Value::Scalar(ty.wrap(self.scalar(constant, ty)?))
        } else {
            let address = self.memory.allocate(Storage::Constant, "a constant", span, ty.size)?;
            self.define(address, ty, attribute);
            Value::InPlace(address)
        };
        self.write_constants().map(|()| value)
    }

    /// The address of the part of a global that `path` leads to. If the text does not declare the global, it
    /// is taken to be a zero of the type `guess`.
    pub fn global(&mut self, symbol: &str, path: &[u64], guess: Type) -> Result<u64> {
        let address = self.locate(symbol, path, guess)?;
        self.write_constants().map(|()| address)
    }

    fn locate(&mut self, symbol: &str, path: &[u64], guess: Type) -> Result<u64> {
        if self.module.declaration(symbol).is_some() {
            return self.function(symbol);
        }
        let (mut address, mut ty) = match self.addresses.get(symbol) {
            Some(&known) => known,
            None => self.place(symbol, guess)?,
        };
        for &index in path {
            let (offset, part) = self.types.part(ty, index)?;
            (address, ty) = (address.wrapping_add(offset), part);
        }
        Ok(address)
    }

    fn place(&mut self, symbol: &str, guess: Type) -> Result<(u64, Type)> {
        let global = self.globals.get(symbol);
        let ty = global.as_ref().map_or(Ok(guess), |global| self.types.named(global.ty))?;
        let (storage, span, initializer) = match global {
            Some(global) if global.is_constant => {
                (Storage::Constant, global.span, global.initializer)
            }
            Some(global) => (Storage::Global, global.span, global.initializer),
            None => (Storage::Global, Span::default(), ""),
        };

        // No name of the user's holds a dot.
        let title = match symbol {
            _ if symbol.starts_with(".str") => "a string literal",
            _ if symbol.contains("ref.tmp") => "a temporary",
            _ => symbol,
        };
        let address = self.memory.allocate(storage, title, span, ty.size)?;
        self.addresses.insert(symbol.to_owned(), (address, ty));
        self.define(address, ty, initializer);
        Ok((address, ty))
    }

    fn define(&mut self, address: u64, ty: Type, attribute: &str) {
        if let Some(block) = self.memory.block(address) {
            block.bytes.fill(Some(0));
            block.is_array = matches!(ty.shape, Shape::Array(_));
        }
        self.unwritten.push((address, ty, attribute.to_owned()));
    }

    /// A loop, since globals can point at each other in chains of any length.
    fn write_constants(&mut self) -> Result<()> {
        // Each level of a constant reads all that it holds again.
        let module = self.module;
        let mut budget = MAX_LEVELS * module.text.len();
        let too_deep = || {
            stop(LIMIT, format!("a constant nests deeper than the limit of {MAX_LEVELS} levels"))
        };
        while let Some((address, ty, attribute)) = self.unwritten.pop() {
            budget = budget.checked_sub(module.resolve(&attribute).len()).ok_or_else(too_deep)?;

            let bytes = match decode::constant(module, &attribute) {
                Constant::Bytes(bytes) => bytes,
                Constant::Parts(parts) => {
                    for (index, attribute) in (0..).zip(parts) {
                        let (offset, part) = self.types.part(ty, index)?;
                        self.unwritten.push((address.wrapping_add(offset), part, attribute.into()));
                    }
                    continue;
                }
                scalar => self.scalar(scalar, ty)?.to_le_bytes().to_vec(),
            };

            // Past the checks of memory, since the block may be constant.
            if let Some(block) = self.memory.block(address) {
                let start = address.wrapping_sub(block.address) as usize;
                let places = block.bytes.iter_mut().skip(start).take(ty.size as usize);
                places.zip(bytes).for_each(|(place, byte)| *place = Some(byte));
            }
        }
        Ok(())
    }

    fn scalar(&mut self, constant: Constant<'_>, ty: Type) -> Result<u64> {
        match constant {
            Constant::Zero => Ok(0),
            Constant::Number(number) if ty.is_scalar() => Ok(number as u64),
            Constant::Address { symbol, path } => self.locate(symbol, &path, Type::POINTER),
            Constant::Float => Err(unsupported("floating point")),
            Constant::Constructed => Err(unsupported("the `ctor` region of a global")),
            Constant::Unknown(name) => Err(unsupported(&format!("the constant `{name}`"))),
            Constant::Number(_) | Constant::Bytes(_) | Constant::Parts(_) => {
                Err(unsupported("a constant of this type"))
            }
        }
    }
}
