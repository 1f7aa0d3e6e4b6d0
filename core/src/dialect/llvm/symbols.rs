//! What a module defines outside its functions. Opening it only notes where each thing stands; a thing is
//! decoded when it is first asked for, once for all threads.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Module;
use super::decode::Reader;
use super::layout::{DataLayout, StructLayout};
use super::lexer::{Lexer, Token, TokenKind};
use super::view::{
    Attachment, Attributes, Call, Decoded, Global, GlobalKind, Header, Instruction, Metadata,
    Parameter, Struct, Type,
};
use crate::dialect::Syntax;
use crate::ir::{Def, Function, Op, OpId, ValueId};
use crate::text::{Span, gaps, lines};

#[derive(Default)]
pub(super) struct Symbols<'a> {
    functions: FxHashMap<&'a str, Lazy<Decoded<Header>>>,
    globals: FxHashMap<&'a str, (GlobalKind, Lazy<Decoded<Global>>)>,
    structs: FxHashMap<&'a str, NamedStruct>,
    /// Other names for types that are no structs, and where each type stands.
    aliases: FxHashMap<&'a str, u32>,
    groups: FxHashMap<u32, Lazy<Option<Arc<Attributes>>>>,
    /// Most texts are read without a look at their metadata, so even its index waits.
    nodes: OnceLock<FxHashMap<u32, Lazy<Option<Metadata>>>>,
    data_layout: Option<DataLayout>,
    triple: Option<&'a str>,
}

struct NamedStruct {
    body: Lazy<Option<Struct>>,
    layout: OnceLock<Arc<StructLayout>>,
}

struct Lazy<T> {
    start: u32,
    decoded: OnceLock<Box<T>>,
}

impl<T> Lazy<T> {
    fn at(start: u32) -> Self {
        Lazy { start, decoded: OnceLock::new() }
    }

    fn get(&self, module: &Module<'_>, read: impl FnOnce(&mut Reader<'_>) -> T) -> &T {
        let decode = || read(&mut Reader::new(module, item(module.text, self.start)));
        self.decoded.get_or_init(|| Box::new(decode()))
    }
}

/// The text from `start` to the first end of a line that is in no bracket, or to the body of a function.
pub(super) fn item(text: &str, start: u32) -> &str {
    let mut lexer = Lexer::new(text, Span::new(start as usize, text.len()));
    let mut token = lexer.next();
    let is_function = token.text == "define";
    let (mut end, mut depth, mut is_named) = (start, 0, false);
    loop {
        let is_body = is_function && is_named && depth == 0 && token.text == "{";
        let starts_item = token.starts_line
            && (depth <= 0 && !is_function
                || matches!(token.text, "define" | "declare" | "attributes")
                || lexer.peek_byte() == Some(b'='));
        if token.kind == TokenKind::End || is_body || starts_item && end > start {
            return &text[start as usize..end as usize];
        }
        depth += token.depth_change();
        is_named |= token.kind == TokenKind::Global;
        end = token.span.end;
        token = lexer.next();
    }
}

impl<'a> Symbols<'a> {
    /// Notes the `define` or `declare` that starts at `start`, and returns its name.
    pub fn add_function(&mut self, text: &'a str, start: u32) -> &'a str {
        let mut tokens = Lexer::tokens(&text[start as usize..]).take(200);
        let name = tokens.find(|token| token.kind == TokenKind::Global).map_or("", Token::name);
        self.functions.insert(name, Lazy::at(start));
        name
    }

    /// Notes what the line `code` of `text` defines. False if no such line stands outside functions.
    pub fn add(&mut self, text: &'a str, code: &'a str) -> bool {
        let start = Span::of(code, text).start;
        let mut tokens = Lexer::tokens(code);
        let Some(first) = tokens.next() else { return true };
        match (first.kind, first.text) {
            (TokenKind::Global, _) => {
                if let Some(kind) = tokens.find_map(|token| GlobalKind::from_word(token.text)) {
                    self.globals.insert(first.name(), (kind, Lazy::at(start)));
                }
            }
            (TokenKind::Local, _) => {
                if tokens.nth(1).is_none_or(|token| token.text != "type") {
                    return false;
                }
                if let Some(body) = tokens.next() {
                    self.add_type(first.name(), &code[body.span.start as usize..], text);
                }
            }
            (_, "declare") => _ = self.add_function(text, start),
            (_, "attributes") => {
                let number = tokens.next().and_then(|it| it.text.strip_prefix('#')?.parse().ok());
                if let Some((number, body)) = number.zip(tokens.nth(1)) {
                    self.groups.insert(number, Lazy::at(start + body.span.start));
                }
            }
            (_, "target") => match (tokens.next().map(|token| token.text), tokens.nth(1)) {
                (Some("triple"), Some(value)) => self.triple = Some(value.text.trim_matches('"')),
                (Some("datalayout"), Some(value)) => {
                    self.data_layout = Some(DataLayout::new(value.text.trim_matches('"')));
                }
                _ => {}
            },
            (_, "source_filename" | "module" | "^" | "uselistorder" | "uselistorder_bb") => {}
            (_, word) => return word.starts_with('$'),
        }
        true
    }

    fn add_type(&mut self, name: &'a str, body: &str, text: &str) {
        let start = Span::of(body, text).start;
        if ["{", "<{", "opaque", "..."].iter().any(|open| body.starts_with(open)) {
            self.structs
                .insert(name, NamedStruct { body: Lazy::at(start), layout: OnceLock::new() });
        } else {
            self.aliases.insert(name, start);
        }
    }
}

/// The views of a function.
impl Module<'_> {
    pub fn instruction(&self, f: &Function, op: OpId) -> Decoded<Instruction> {
        self.decode(f, &f[op])
    }

    pub(super) fn decode(&self, f: &Function, op: &Op) -> Decoded<Instruction> {
        Reader::of_op(self, f, op).instruction()
    }

    pub fn attachments(&self, f: &Function, op: OpId) -> Decoded<Vec<Attachment>> {
        Reader::of_op(self, f, &f[op]).attachments()
    }

    /// None for a fragment that has no header. It is decoded anew each time.
    pub fn header(&self, f: &Function) -> Option<Decoded<Header>> {
        (!f.header.is_empty()).then(|| Reader::new(self, &f.header).header())
    }

    /// The type and the attributes of `value`, if it is an argument of the function.
    pub fn parameter(&self, f: &Function, value: ValueId) -> Option<Parameter> {
        let Def::Argument(_) = f[value].def() else { return None };
        Reader::new(self, &f[value].ty).parameter().ok()
    }

    /// Whether `f` is as Alive2 prints it, which only looks like LLVM IR.
    pub fn is_in_alive2_notation(&self, f: &Function) -> bool {
        let is_marked = |name: &str| name.contains('#') && !name.ends_with('"');
        let mut blocks = f.blocks(f.body()).map(|block| &f[block]);
        self.has_arrow || blocks.any(|block| is_marked(&block.name) || block.label.starts_with('%'))
    }
}

/// The views of what stands outside functions. Each is none where the text lacks the thing.
impl<'a> Module<'a> {
    pub fn function(&self, name: &str) -> Option<&Decoded<Header>> {
        Some(self.symbols.functions.get(name)?.get(self, |reader| reader.header()))
    }

    /// The function that `call` names, if its header is here and has the types of the call.
    pub fn callee(&self, call: &Call) -> Option<&Header> {
        self.function(call.name()?)?.as_ref().ok().filter(|header| call.fits(header))
    }

    pub fn global(&self, name: &str) -> Option<&Decoded<Global>> {
        Some(self.symbols.globals.get(name)?.1.get(self, |reader| reader.global()))
    }

    /// Cheaper than [`Module::global`], which reads the initializer.
    pub fn global_kind(&self, name: &str) -> Option<GlobalKind> {
        self.symbols.globals.get(name).map(|global| global.0)
    }

    /// The body of a struct. None for any other type, and for an opaque one.
    pub fn fields<'t>(&'t self, ty: &'t Type) -> Option<&'t Struct> {
        match ty {
            Type::Struct(body) => Some(body),
            Type::Named(name) => {
                let body = &self.symbols.structs.get(&**name)?.body;
                body.get(self, |reader| reader.struct_body().ok()).as_ref()
            }
            _ => None,
        }
    }

    /// The node `!number`.
    pub fn node(&self, number: u32) -> Option<&Metadata> {
        let nodes = self.symbols.nodes.get_or_init(|| {
            let node = |code: &str| {
                let (number, body) = code.trim_ascii_start().strip_prefix('!')?.split_once('=')?;
                let start = Span::of(body.trim_ascii_start(), self.text).start;
                Some((number.trim_ascii_end().parse().ok()?, Lazy::at(start)))
            };
            let between = gaps(self.text, self.outlines().iter().map(|outline| outline.span));
            between.flat_map(|gap| lines(self.text, gap)).filter_map(|it| node(it.text)).collect()
        });
        nodes.get(&number)?.get(self, |reader| reader.metadata().ok()).as_ref()
    }

    /// The node that a number stands for, or else `metadata` itself.
    pub fn resolve<'m>(&'m self, metadata: &'m Metadata) -> Option<&'m Metadata> {
        if let Metadata::Node(number) = *metadata { self.node(number) } else { Some(metadata) }
    }

    pub fn triple(&self) -> Option<&'a str> {
        self.symbols.triple
    }

    /// LLVM's default, if the text has none.
    pub fn data_layout(&self) -> &DataLayout {
        static DEFAULT: OnceLock<DataLayout> = OnceLock::new();
        let given = self.symbols.data_layout.as_ref();
        given.unwrap_or_else(|| DEFAULT.get_or_init(|| DataLayout::new("")))
    }

    pub fn has_data_layout(&self) -> bool {
        self.symbols.data_layout.is_some()
    }

    pub(super) fn group(&self, number: u32) -> Option<&Arc<Attributes>> {
        let group = self.symbols.groups.get(&number)?;
        group.get(self, |reader| reader.attribute_group().map(Arc::new)).as_ref()
    }

    pub(super) fn type_alias(&self, name: &str) -> Option<&'a str> {
        self.symbols.aliases.get(name).map(|&start| item(self.text, start))
    }

    pub(super) fn layout_cache(&self, name: &str) -> Option<&OnceLock<Arc<StructLayout>>> {
        self.symbols.structs.get(name).map(|named| &named.layout)
    }
}
