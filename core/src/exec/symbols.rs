//! Functions and globals, which get their addresses when they are first named, and constants.

use rustc_hash::FxHashMap;

use super::memory::{Memory, Storage, Value};
use super::types::{Shape, Type, Types};
use super::{LIMIT, Result, stop, unsupported};
use crate::dialect::cir::{self, Module, inside, items, leading, symbol_in};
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
    /// The line of each global, and in it what follows the name.
    globals: FxHashMap<&'a str, (&'a str, &'a str)>,
    addresses: FxHashMap<String, (u64, Type)>,
    /// Constants that are yet to be written.
    unwritten: Vec<(u64, Type, String)>,
}

impl<'a> Image<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        let split = |&(name, line): &(&'a str, &'a str)| {
            (name, (line, line[Span::of(name, line).end as usize..].trim_start_matches(['"', ' '])))
        };
        let (memory, callees, addresses, unwritten) = Default::default();
        let globals = module.globals.iter().map(split).collect();
        Image { module, types: Types::new(module), memory, callees, globals, addresses, unwritten }
    }

    /// The address of a function. One that the text does not declare has no body.
    pub fn function(&mut self, symbol: &str) -> Result<u64> {
        if let Some(&(address, _)) = self.addresses.get(symbol) {
            return Ok(address);
        }
        let declared = self.module.declaration(symbol);
        let alias =
            declared.and_then(|declared| symbol_in(declared.header.split_once(" alias(")?.1));
        let body = alias
            .map_or(declared, |alias| self.module.declaration(alias))
            .and_then(|found| found.body);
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

    /// The attribute that a global starts with. It is empty if the text does not define the global.
    pub fn initializer(&self, symbol: &str) -> &'a str {
        self.globals.get(symbol).and_then(|(_, rest)| rest.strip_prefix('=')).map_or("", leading)
    }

    /// The value of `attribute`, which for an object lies in a block of its own.
    pub fn constant(&mut self, attribute: &str, ty: Type, span: Span) -> Result<Value> {
        let attribute = leading(self.module.resolve(leading(attribute)));
        let value = if ty.is_scalar() || attribute == "#cir.zero" {
            Value::Scalar(ty.wrap(self.scalar(attribute, ty)?))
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

    fn place(&mut self, symbol: &str, mut ty: Type) -> Result<(u64, Type)> {
        let (attribute, mut storage, mut span) =
            (self.initializer(symbol), Storage::Global, Span::default());
        if let Some(&(line, rest)) = self.globals.get(symbol) {
            let rest =
                rest.trim_start_matches(['=', ' ']).strip_prefix(attribute).unwrap_or_default();
            ty = self
                .types
                .named(rest.trim_start().strip_prefix(':').map_or("!cir.bool", leading))?;
            span = Span::of(line, self.module.text);
            if line.split('@').next().is_some_and(|words| words.contains(" constant ")) {
                storage = Storage::Constant;
            }
        }
        let address = self.memory.allocate(storage, symbol, span, ty.size)?;
        self.addresses.insert(symbol.to_owned(), (address, ty));
        self.define(address, ty, attribute);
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
        let mut budget = MAX_LEVELS * self.module.text.len();
        while let Some((address, ty, attribute)) = self.unwritten.pop() {
            let attribute = leading(self.module.resolve(&attribute));
            let within = inside(attribute, "<").unwrap_or_default().trim_start();
            budget = budget.checked_sub(attribute.len()).ok_or_else(|| {
                stop(
                    LIMIT,
                    format!("a constant nests deeper than the limit of {MAX_LEVELS} levels"),
                )
            })?;
            let bytes = if within.starts_with('"') {
                unescape(leading(within))
            } else if within.starts_with(['[', '{']) {
                for (index, item) in
                    (0..).zip(items(inside(within, &within[..1]).unwrap_or_default()))
                {
                    let (offset, part) = self.types.part(ty, index)?;
                    self.unwritten.push((
                        address.wrapping_add(offset),
                        part,
                        leading(item).to_owned(),
                    ));
                }
                continue;
            } else {
                self.scalar(attribute, ty)?.to_le_bytes().to_vec()
            };
            if let Some(block) = self.memory.block(address) {
                let place =
                    block.bytes.iter_mut().skip(address.wrapping_sub(block.address) as usize);
                place
                    .zip(bytes)
                    .take(ty.size as usize)
                    .for_each(|(place, byte)| *place = Some(byte));
            }
        }
        Ok(())
    }

    fn scalar(&mut self, attribute: &str, ty: Type) -> Result<u64> {
        let name = attribute.split('<').next().unwrap_or_default();
        match (name, cir::integer(attribute), symbol_in(attribute)) {
            (_, Some(number), _) if ty.is_scalar() => Ok(number as u64),
            ("" | "#cir.zero" | "#cir.null" | "#cir.undef" | "#cir.poison", ..) => Ok(0),
            ("#cir.ptr", ..) => {
                Ok(inside(attribute, "<").and_then(cir::integer).unwrap_or(0) as u64)
            }
            ("#cir.global_view", _, Some(symbol)) => {
                let path =
                    items(inside(attribute, "[").unwrap_or_default()).filter_map(cir::integer);
                self.locate(
                    symbol,
                    &path.map(|index| index as u64).collect::<Vec<_>>(),
                    Type::POINTER,
                )
            }
            ("#cir.fp", ..) => Err(unsupported("floating point")),
            ("ctor", ..) => Err(unsupported("the `ctor` region of a global")),
            _ => Err(unsupported(&format!("the constant `{name}`"))),
        }
    }

    /// The functions that run before `main`.
    pub fn constructors(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let list =
            self.module.text.split_once("cir.global_ctors").and_then(|(_, rest)| inside(rest, "["));
        items(list.unwrap_or_default()).filter_map(|item| item.split('"').nth(1))
    }
}

/// The bytes of a quoted string.
fn unescape(quoted: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (quoted.get(1..quoted.len() - 1).unwrap_or_default(), Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (byte, length) = match (code, escape.as_bytes().first()) {
            (Some(code), _) => (code, 2),
            (_, Some(b'n')) => (b'\n', 1),
            (_, Some(b't')) => (b'\t', 1),
            (_, Some(&byte @ (b'"' | b'\\'))) => (byte, 1),
            _ => (b'\\', 0),
        };
        bytes.extend(plain.bytes().chain([byte]));
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    bytes
}
