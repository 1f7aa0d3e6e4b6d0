//! What a module holds besides the bodies of its functions.

use rustc_hash::FxHashMap;

use crate::dialect::cir::Module;
use crate::dialect::cir::view;
use crate::dialect::cir::view::{BOOL, inside, items, leading, symbol_in};
use crate::text::Span;

pub struct Global<'a> {
    pub ty: &'a str,
    /// Empty if it is only declared.
    pub initializer: &'a str,
    pub is_constant: bool,
    pub span: Span,
}

/// The globals of a module, by their symbols.
pub struct Globals<'a> {
    text: &'a str,
    /// The symbol where it stands in its line, and that line.
    lines: FxHashMap<&'a str, &'a str>,
}

impl<'a> Globals<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        Globals { text: module.text, lines: module.globals.iter().copied().collect() }
    }

    pub fn get(&self, symbol: &str) -> Option<Global<'a>> {
        let (&symbol, &line) = self.lines.get_key_value(symbol)?;
        let place = Span::of(symbol, line).range();
        let rest = line[place.end..].trim_start_matches(['"', ' ']);

        let (initializer, rest) = match rest.strip_prefix('=') {
            Some(value) => value.trim_start().split_at_checked(leading(value).len())?,
            None => ("", rest),
        };
        Some(Global {
            // Only `#true` and `#false` go without a type.
            ty: rest.trim_start().strip_prefix(':').map_or(BOOL, leading),
            initializer,
            is_constant: line[..place.start].contains(" constant "),
            span: Span::of(line, self.text),
        })
    }
}

/// The function that `symbol` is another name for.
pub fn alias_of<'a>(module: &Module<'a>, symbol: &str) -> Option<&'a str> {
    symbol_in(module.declaration(symbol)?.header.split_once(" alias(")?.1)
}

/// The functions that run before `main`.
pub fn constructors<'a>(module: &Module<'a>) -> Vec<&'a str> {
    // A string in the program may hold the name of the attribute too.
    let mut lines =
        module.text.lines().filter(|line| !line.trim_start().starts_with("cir.global "));
    let list = lines.find_map(|line| inside(line.split_once("cir.global_ctors")?.1, "["));
    items(list.unwrap_or_default()).filter_map(|item| item.split('"').nth(1)).collect()
}

/// From the initializer of a class's type information: the symbol of that of each public, non-virtual
/// base, with the offset of the base.
pub fn public_bases(info: &str) -> Vec<(&str, u64)> {
    const PUBLIC: u64 = 2;

    // A single base stands alone. Each of several comes with its offset and flags in one number.
    let fields: Vec<_> = items(inside(info, "{").unwrap_or_default()).collect();
    let listed = fields.get(if fields.len() == 3 { 2 } else { 4 }..).unwrap_or_default();
    let bases = listed.chunks(2).filter_map(|entry| {
        let flags = entry.get(1).and_then(|flags| view::integer(flags));
        let flags = flags.map_or(PUBLIC, |flags| flags as u64);
        symbol_in(entry[0]).filter(|_| flags & 3 == PUBLIC).map(|symbol| (symbol, flags >> 8))
    });
    bases.collect()
}
