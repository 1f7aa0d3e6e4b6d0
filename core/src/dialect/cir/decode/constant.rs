//! The attributes of `cir.const`, and those that globals start with.

use crate::dialect::cir::Module;
use crate::dialect::cir::view;
use crate::dialect::cir::view::{inside, items, leading, symbol_in};

pub enum Constant<'a> {
    /// Of any type. Also for `undef` and poison, and for the empty text.
    Zero,
    /// An integer, a truth value, or a pointer that is given as a number.
    Number(i128),
    /// That of a function, or of the part of a global that the indices lead to.
    Address {
        symbol: &'a str,
        path: Vec<u64>,
    },
    Bytes(Vec<u8>),
    /// The first members of a record or elements of an array. The others are zero.
    Parts(Vec<&'a str>),
    Float,
    /// A global that a region of code builds.
    Constructed,
    /// With the name of the attribute.
    Unknown(&'a str),
}

/// That with which `text` begins.
pub fn constant<'a>(module: &'a Module<'_>, text: &'a str) -> Constant<'a> {
    let attribute = leading(module.resolve(leading(text)));
    if let Some(number) = view::integer(attribute) {
        return Constant::Number(number);
    }

    let name = attribute.split('<').next().unwrap_or_default();
    let within = inside(attribute, "<").unwrap_or_default().trim_start();
    match (name, within.get(..1)) {
        ("" | "#cir.zero" | "#cir.null" | "#cir.undef" | "#cir.poison", _) => Constant::Zero,
        ("#cir.ptr", _) => Constant::Number(view::integer(within).unwrap_or(0)),
        ("#cir.fp", _) => Constant::Float,
        ("ctor", _) => Constant::Constructed,
        ("#cir.global_view", _) => address(attribute).unwrap_or(Constant::Unknown(name)),
        (_, Some("\"")) => Constant::Bytes(unescape(leading(within))),
        (_, Some(open @ ("[" | "{"))) => {
            Constant::Parts(items(inside(within, open).unwrap_or_default()).map(leading).collect())
        }
        _ => Constant::Unknown(name),
    }
}

fn address(view: &str) -> Option<Constant<'_>> {
    let path = items(inside(view, "[").unwrap_or_default()).filter_map(view::integer);
    Some(Constant::Address { symbol: symbol_in(view)?, path: path.map(|at| at as u64).collect() })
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
