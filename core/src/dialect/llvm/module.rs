//! Finds a module's functions, and the few facts outside them that matter inside.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Classes;
use super::lexer::Lexer;
use super::symbols::{Symbols, item};
use super::{debug, extents, parser, printer, renumber};
use crate::dialect::{Consulted, Gleanings, Listing, Outline, Renamed, Syntax};
use crate::ir::Function;
use crate::text::{Finding, Span, lines};

pub struct Module<'a> {
    pub text: &'a str,
    outlines: Vec<Outline>,
    pub(super) symbols: Symbols<'a>,
    pub(super) classes: Classes,
    pub(super) consulted: Consulted,
    /// The weights of each `branch_weights` node.
    pub(super) weights: FxHashMap<&'a str, Vec<u32>>,
    /// It has the `=>` that Alive2 prints between two functions.
    pub(super) has_arrow: bool,
    /// The names of the blocks whose address is taken, in any function.
    pub(super) addressed_blocks: FxHashSet<&'a str>,
}

impl<'a> Module<'a> {
    pub fn open(text: &'a str) -> Self {
        let mut module = Module {
            text,
            outlines: Vec::new(),
            symbols: Symbols::default(),
            classes: Classes::default(),
            consulted: Consulted::default(),
            weights: FxHashMap::default(),
            has_arrow: false,
            addressed_blocks: FxHashSet::default(),
        };
        if memchr::memmem::find(text.as_bytes(), b"blockaddress").is_some() {
            module.addressed_blocks.extend(renumber::block_addresses(text).map(|(_, block)| block));
        }

        let mut done = 0;
        for span in extents::functions(text) {
            module.read_between(Span { start: done, end: span.start });
            let header = Span::of(text[span.range()].trim_ascii_start(), text);
            let name = module.symbols.add_function(text, header.start).to_owned();
            module.outlines.push(Outline { name, span });
            done = span.end;
        }

        let loose = module.read_between(Span::new(done as usize, text.len()));
        if let Some(span) = loose.filter(|_| module.outlines.is_empty()) {
            module.outlines.push(Outline { name: "fragment".to_owned(), span });
        }
        module.consulted = Consulted::none_of(module.outlines.len());
        module
    }

    /// Notes what stands outside functions. Returns the extent of the lines that can only stand inside one.
    fn read_between(&mut self, gap: Span) -> Option<Span> {
        let mut loose = None;
        for line in lines(self.text, gap) {
            let code = line.text.trim_ascii_start();
            if code.starts_with('!') {
                self.read_weights(code);
            } else if !self.symbols.add(self.text, code) {
                self.has_arrow |= code.trim_ascii_end() == "=>";
                loose = Some(loose.map_or(line.span, |first: Span| first.to(line.span)));
            }
        }
        loose
    }

    fn read_weights(&mut self, code: &'a str) {
        if let Some((node, rest)) = code.split_once(' ')
            && rest.starts_with("= !{!\"branch_weights\"")
        {
            let weights = Lexer::tokens(rest).filter_map(|token| token.text.parse().ok());
            self.weights.insert(node, weights.collect());
        }
    }
}

impl Gleanings for Module<'_> {
    fn body_start(&self, function: usize) -> u32 {
        let Span { start, end } = self.outlines[function].span;
        let header_end = start as usize + item(self.text, start).len();
        let brace = Lexer::new(self.text, Span::new(header_end, self.text.len())).next();
        brace.span.end.min(end)
    }

    fn facts(&self) -> String {
        format!("{:?} {}", self.addressed_blocks, self.facts_of_classes())
    }

    fn was_consulted(&self, function: usize) -> bool {
        self.consulted.has(function)
    }
}

impl Syntax for Module<'_> {
    fn outlines(&self) -> &[Outline] {
        &self.outlines
    }

    fn parse(&self, function: usize) -> Result<Function, Finding> {
        parser::parse(self, self.outlines[function].span)
    }

    fn renumber(&self, function: usize, f: &mut Function) -> Vec<Renamed> {
        let renamed = renumber::renumber(f)
            .into_iter()
            .filter(|(old, _)| self.addressed_blocks.contains(old.as_str()));
        renamed.map(|(old, new)| Renamed { function, old: old.into(), new: new.into() }).collect()
    }

    fn print(&self, f: &Function, out: &mut Listing) {
        printer::print(f, out);
    }

    fn mend(&self, output: &mut String, renamed: &[Renamed]) {
        let names = renamed
            .iter()
            .map(|block| ((&*self.outlines[block.function].name, &*block.old), &*block.new));
        renumber::mend_block_addresses(output, &names.collect());
        if output != self.text
            && let Cow::Owned(mended) = printer::without_use_list_orders(output)
        {
            *output = mended;
        }
    }

    fn noise(&self, template: &str) -> Vec<Range<usize>> {
        debug::noise(template)
    }
}
