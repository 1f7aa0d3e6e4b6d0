//! Finds a module's functions, and the facts outside them that matter inside: aliases, declarations,
//! globals, and which types have destructors.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::callees::Summary;
use super::lexer::{Class, Lexer, string_length, tokens};
use super::parser::{self, Header};
use super::view::{callee, pointee, symbol_in};
use super::view::{inside, items, leading};
use super::{Control, printer, renumber};
use crate::dialect::Special;
use crate::dialect::{Flow, Gleanings, Listing, Outline, Renamed, Syntax};
use crate::ir::template::{REGION, SUCC, USE};
use crate::ir::{Function, Op};
use crate::text::brackets::find_outside;
use crate::text::{Finding, Span, lines};

#[derive(Default)]
pub struct Module<'a> {
    pub text: &'a str,
    outlines: Vec<Outline>,
    aliases: FxHashMap<&'a str, &'a str>,
    functions: FxHashMap<&'a str, Declaration<'a>>,
    /// The line of each `cir.global`, with its name.
    pub globals: Vec<(&'a str, &'a str)>,
    /// A destructor for each type that has one in the text.
    destructors: FxHashMap<&'a str, &'a str>,
    /// By the name of a record, whether `cir.record_layouts` calls its destructor trivial.
    trivial: FxHashMap<&'a str, bool>,
    /// One for each outline.
    summaries: Vec<OnceLock<Summary>>,
    /// By function, the labels whose addresses stand in constants and tables.
    listed_labels: FxHashMap<&'a str, Vec<&'a str>>,
}

/// A function, with a body or without.
pub struct Declaration<'a> {
    /// From `cir.func` to the body.
    pub header: &'a str,
    /// Its place among the outlines, if it has a body.
    pub body: Option<usize>,
    special: Option<Special>,
}

/// Functions that never return, for text that comes without its declarations.
const ENDLESS: [&str; 8] = [
    "abort",
    "exit",
    "_Exit",
    "longjmp",
    "__assert_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "_ZSt9terminatev",
];

/// The aliases that new ops are written with.
const USUAL_ALIASES: [(&str, &str); 4] = [
    ("!s32i", "!cir.int<s, 32>"),
    ("!u32i", "!cir.int<u, 32>"),
    ("!void", "!cir.void"),
    ("#true", "#cir.bool<true> : !cir.bool"),
];

impl<'a> Module<'a> {
    pub fn open(text: &'a str) -> Self {
        let mut module = Module { text, ..Module::default() };
        let (mut at, mut loose) = (0, None);
        while let Some(line) = lines(text, Span::new(at, text.len())).next() {
            let code = line.text.trim_ascii();
            at = line.span.end as usize + 1;
            if code.starts_with(['!', '#']) {
                module
                    .aliases
                    .extend(code.split_once('=').map(|(name, value)| (name.trim(), value.trim())));
                continue;
            }
            module.read_layouts(code);
            if let Some(keyword) = tokens(line.text).find(|token| token.bare() == "cir.func") {
                let indent =
                    if line.text[..keyword.start].trim().is_empty() { 0 } else { keyword.start };
                at = module.read_function(line.span.start as usize + indent);
            } else if code.starts_with("cir.global") {
                module.globals.extend(symbol_in(code).map(|name| (name, code)));
            } else if code.starts_with(['%', '^'])
                || code.starts_with("cir.")
                || code.starts_with('}')
            {
                loose = Some(loose.map_or(line.span, |first: Span| first.to(line.span)));
            }
        }
        let has_ops = |span: &Span| text[span.range()].contains("cir.");
        if let Some(span) = loose
            .filter(has_ops)
            .filter(|_| module.functions.is_empty() && module.globals.is_empty())
        {
            module.outlines.push(Outline { name: "fragment".to_owned(), span });
        }
        module.find_undeclared_destructors();
        module.find_listed_labels();
        module.summaries.resize_with(module.outlines.len(), OnceLock::new);
        module
    }

    /// Returns where the function ends.
    fn read_function(&mut self, start: usize) -> usize {
        let Header { name, end, has_body, .. } = parser::header(self.text, start);
        let header = &self.text[start..end];
        let special = declared_special(header).or_else(|| Special::named(name.bare()));
        if special == Some(Special::Destructor) && !header.contains("trivial true") {
            self.add_destructor(name.bare(), &self.text[name.end().min(end)..end]);
        }
        let body = has_body.then_some(self.outlines.len());
        if has_body || !self.functions.contains_key(name.bare()) {
            self.functions.insert(name.bare(), Declaration { header, body, special });
        }
        if !has_body {
            return end;
        }
        let span = Span::new(start, end_of_body(self.text, end));
        self.outlines.push(Outline { name: name.bare().to_owned(), span });
        span.end as usize
    }

    /// The first type in `signature` points to the object.
    fn add_destructor(&mut self, symbol: &'a str, signature: &'a str) {
        let pointer = signature.find("cir.ptr").map(|start| leading(&signature[start..]));
        if let Some(ty) = pointer.and_then(pointee) {
            // A local is destroyed by D1 where there is one, and never by D0, which also frees it.
            let known = self.destructors.entry(ty).or_insert(symbol);
            if symbol.ends_with("D1Ev") || known.ends_with("D0Ev") {
                *known = symbol;
            }
        }
    }

    fn find_undeclared_destructors(&mut self) {
        let text = self.text;
        for at in memchr::memmem::find_iter(text.as_bytes(), "@_Z") {
            let symbol = Lexer::new(text, at).peek();
            let name = symbol.bare();
            if name.ends_with("Ev")
                && !self.functions.contains_key(name)
                && Special::named(name) == Some(Special::Destructor)
            {
                let call = lines(text, Span::new(symbol.end(), text.len())).next();
                self.add_destructor(
                    name,
                    call.map(|rest| rest.text).filter(|rest| rest.starts_with('(')).unwrap_or(""),
                );
            }
        }
    }

    fn find_listed_labels(&mut self) {
        for at in memchr::memmem::find_iter(self.text.as_bytes(), "#cir.block_addr") {
            let mut parts = Lexer::new(self.text, at).skip(2).step_by(2);
            if let (Some(function), Some(label)) = (parts.next(), parts.next()) {
                self.listed_labels.entry(function.bare()).or_default().push(label.bare());
            }
        }
    }

    /// The labels of `f` whose addresses are taken by an attribute, and not by an op.
    pub(super) fn listed_labels(&self, f: &Function) -> &[&'a str] {
        symbol_in(&f.header)
            .and_then(|name| self.listed_labels.get(name))
            .map_or(&[], Vec::as_slice)
    }

    fn read_layouts(&mut self, code: &'a str) {
        let layouts = code.split_once("cir.record_layouts").and_then(|(_, rest)| inside(rest, "{"));
        for layout in
            items(layouts.unwrap_or_default()).filter(|layout| layout.contains("has_trivial_dtor"))
        {
            self.trivial
                .insert(tokens(layout).peek().bare(), layout.contains("has_trivial_dtor = true"));
        }
    }

    /// What a `!type` or `#attribute` alias stands for. Any other text stands for itself.
    pub fn resolve<'b>(&'b self, text: &'b str) -> &'b str {
        // Aliases may form a ring.
        (0..8).fold(text, |text, _| self.aliases.get(text).copied().unwrap_or(text))
    }

    pub fn declaration(&self, symbol: &str) -> Option<&Declaration<'a>> {
        self.functions.get(symbol)
    }

    /// Whether `op` calls a constructor or a destructor.
    pub fn special(&self, op: &Op) -> Option<Special> {
        self.special_named(callee(op)?)
    }

    fn special_named(&self, symbol: &str) -> Option<Special> {
        self.declaration(symbol).map_or_else(|| Special::named(symbol), |declared| declared.special)
    }

    /// The same, or a function such as `std::destroy_at`.
    pub(super) fn acts_as(&self, symbol: &str) -> Option<Special> {
        self.special_named(symbol).or_else(|| Special::forwarded_by(symbol))
    }

    /// A body that does not parse has an empty one, as if it were not shown.
    pub(super) fn summary(&self, body: usize) -> &Summary {
        self.summaries[body].get_or_init(|| {
            let is_special = self.special_named(&self.outlines[body].name).is_some();
            let f = self.parse(body).ok().filter(|f| !f.is_fragment);
            f.map(|f| Summary::of(self, &f, is_special)).unwrap_or_default()
        })
    }

    /// Whether constants are spelled as in the first versions of ClangIR.
    pub(super) fn has_old_constants(&self) -> bool {
        self.text.contains("cir.const(")
    }

    pub fn destructor(&self, ty: &str) -> Option<&'a str> {
        self.destructors.get(ty).copied()
    }

    /// Whether the destructor of `ty` is not trivial, if the text shows that.
    pub fn needs_destructor(&self, ty: &str) -> Option<bool> {
        let name = tokens(self.resolve(ty)).find(|token| token.class == Class::String);
        match name.and_then(|name| self.trivial.get(name.bare())) {
            Some(is_trivial) => Some(!is_trivial),
            None => self.destructors.contains_key(ty).then_some(true),
        }
    }

    /// Whether `ty` is a pointer, an integer or a truth value.
    pub fn is_scalar(&self, ty: &str) -> bool {
        let full = self.resolve(ty);
        matches!(full, "!cir.bool" | "!s32i" | "!u32i")
            || full.starts_with("!cir.int<")
            || pointee(full).is_some()
    }

    /// The unsigned type of the same width as the integer type `ty`.
    pub fn unsigned(&self, ty: &str) -> Option<String> {
        let defined = inside(self.resolve(ty), "<").and_then(|shape| items(shape).nth(1));
        let usual = || ty.strip_prefix("!s").or(ty.strip_prefix("!u"))?.strip_suffix('i');
        let width: u32 = defined.or_else(usual)?.parse().ok()?;
        Some(format!("!cir.int<u, {width}>"))
    }

    /// Whether a call or its callee has an attribute such as `nothrow`.
    pub fn promises(&self, call: &Op, attribute: &str) -> bool {
        let has = |text: &str| {
            text.contains(attribute) && tokens(text).any(|token| token.text == attribute)
        };
        let has_in_alias = |text: &str| {
            let mut rest = tokens(text).skip_while(|token| token.text != "extra");
            text.contains("extra(")
                && rest.nth(2).is_some_and(|alias| has(self.resolve(alias.text)))
        };
        let says = |text: &str| has(text) || has_in_alias(text);
        says(call.text())
            || callee(call).and_then(|name| self.declaration(name)).is_some_and(|f| says(f.header))
    }

    pub fn never_returns(&self, call: &Op) -> bool {
        let is_library = |name| self.declaration(name).is_none_or(|callee| callee.body.is_none());
        self.promises(call, "noreturn")
            || callee(call).is_some_and(|name| ENDLESS.contains(&name) && is_library(name))
    }
}

/// By the attributes in a function's header.
fn declared_special(header: &str) -> Option<Special> {
    if header.contains("#cir.cxx_ctor") {
        Some(Special::Constructor)
    } else {
        header.contains("#cir.cxx_dtor").then_some(Special::Destructor)
    }
}

/// Past the brace that closes the body, or else before the next function.
fn end_of_body(text: &str, mut at: usize) -> usize {
    let (bytes, mut depth) = (text.as_bytes(), 1);
    while depth > 0 && at < bytes.len() {
        let rest = &bytes[at..];
        at += match rest {
            [b'"', ..] => string_length(rest),
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'\n', ..] if rest.trim_ascii_start().starts_with(b"cir.func ") => break,
            [b'\n', ..] => rest.len() - rest.trim_ascii_start().len(),
            _ => 1,
        };
        depth += i32::from(rest[0] == b'{') - i32::from(rest[0] == b'}');
    }
    at
}

impl Gleanings for Module<'_> {
    fn body_start(&self, function: usize) -> u32 {
        let span = self.outlines[function].span;
        if self.functions.is_empty() {
            return span.start;
        }
        parser::header(self.text, span.start as usize).end as u32
    }

    fn facts(&self) -> String {
        format!("{:?}", (&self.destructors, &self.listed_labels, self.has_old_constants()))
    }

    fn was_consulted(&self, function: usize) -> bool {
        self.summaries[function].get().is_some()
    }
}

impl Syntax for Module<'_> {
    fn outlines(&self) -> &[Outline] {
        &self.outlines
    }

    fn parse(&self, function: usize) -> Result<Function, Finding> {
        parser::parse(self.text, self.outlines[function].span, self.functions.is_empty())
    }

    fn is_closed(&self) -> bool {
        let mut code = self.text.lines().skip_while(|line| !line.starts_with("module"));
        !self.functions.is_empty() && code.any(|line| line.starts_with('}'))
    }

    fn renumber(&self, _function: usize, f: &mut Function) -> Vec<Renamed> {
        renumber::renumber(f);
        Vec::new()
    }

    fn print(&self, f: &Function, out: &mut Listing) {
        printer::print(f, out);
    }

    fn flow(&self, f: &Function) -> Flow {
        Control::new(self, f).flow(f)
    }

    /// Defines the aliases that only new ops use, unless the text came without any definitions.
    fn mend(&self, output: &mut String, _renamed: &[Renamed]) {
        let first = self.aliases.keys().map(|name| Span::of(name, self.text).start as usize).min();
        let functions = self.outlines.first().map_or(0, |outline| outline.span.start as usize);
        let Some(first) = first.filter(|&first| first < functions) else { return };
        for (name, value) in USUAL_ALIASES.into_iter().rev() {
            if !self.text.contains(name) && output.contains(name) {
                output.insert_str(first, &format!("{name} = {value}\n"));
            }
        }
    }

    fn noise(&self, template: &str) -> Vec<Range<usize>> {
        let mut noise: Vec<Range<usize>> = Vec::new();
        let mut lexer = tokens(template);
        while let Some(token) = lexer.next() {
            let (next, start) = (lexer.peek().text, template[..token.start].trim_end().len());
            let end = match token.text {
                "loc" | "extra" | "align" | "tbaa" if next == "(" => {
                    lexer.token();
                    lexer.close().end()
                }
                "{" if next == "alignment" || next.starts_with("llvm.") => lexer.close().end(),
                "ast" if next.starts_with('#') => lexer.token().end(),
                _ => continue,
            };
            noise.push(start..end);
        }

        // The types after the colon, unless a region follows or they are all that the op says.
        let colon = find_outside(template, " : ").next();
        let says_more = |at: &usize| !template[..*at].contains("cir.cast");
        let is_last = |at: &usize| !template[*at..].contains([REGION, SUCC, USE, '\n']);
        if let Some(at) = colon.filter(says_more).filter(is_last) {
            noise.retain(|range| range.end <= at);
            noise.push(at..template.len());
        }
        noise
    }
}
