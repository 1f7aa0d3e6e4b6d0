//! Finds a module's functions, and the few facts outside them that matter inside.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Lexer};
use super::{debug, parser, printer, renumber};
use crate::dialect::{Listing, Outline, Renamed, Syntax};
use crate::ir::Function;
use crate::text::{Finding, Span, lines};

pub struct Module<'a> {
    pub text: &'a str,
    outlines: Vec<Outline>,
    /// The weights of each `branch_weights` node.
    pub(super) weights: FxHashMap<&'a str, Vec<u32>>,
    /// Variables, as against aliases and functions, and those of them that never change.
    pub(super) variables: FxHashSet<&'a str>,
    pub(super) constants: FxHashSet<&'a str>,
    takes_block_addresses: bool,
}

impl<'a> Module<'a> {
    pub fn open(text: &'a str) -> Self {
        let takes_block_addresses =
            memchr::memmem::find(text.as_bytes(), b"blockaddress").is_some();
        let (outlines, weights, variables, constants) = Default::default();
        let mut module =
            Module { text, outlines, weights, variables, constants, takes_block_addresses };
        let (mut is_open, mut loose) = (false, None);
        for line in lines(text, Span::new(0, text.len())) {
            let code = line.text.trim_ascii_start();
            if starts_function(code) {
                let name = Lexer::tokens(&text[line.span.start as usize..])
                    .take(200)
                    .find(|token| token.kind == Kind::Global);
                let name = name.map_or("", |token| token.text[1..].trim_matches('"'));
                module.outlines.push(Outline { name: name.to_owned(), span: line.span });
                is_open = !ends_function(code);
            } else if let Some(outline) = module.outlines.last_mut().filter(|_| is_open) {
                outline.span.end = line.span.end;
                is_open = !(code.starts_with('}') && Lexer::tokens(code).count() == 1);
            } else if !module.read_declaration(code) {
                loose = Some(loose.map_or(line.span, |first: Span| first.to(line.span)));
            }
        }
        if let Some(span) = loose.filter(|_| module.outlines.is_empty()) {
            module.outlines.push(Outline { name: "fragment".to_owned(), span });
        }
        module
    }

    /// Whether `code` belongs outside functions.
    fn read_declaration(&mut self, code: &'a str) -> bool {
        let mut tokens = Lexer::tokens(code);
        let Some(first) = tokens.next() else { return true };
        match first.kind {
            Kind::Metadata
                if code
                    .get(first.text.len()..)
                    .is_some_and(|rest| rest.starts_with(" = !{!\"branch_weights\"")) =>
            {
                self.weights.insert(
                    first.text,
                    tokens.filter_map(|token| token.text.parse().ok()).collect(),
                );
            }
            Kind::Global => {
                match tokens
                    .find(|token| matches!(token.text, "global" | "constant" | "alias" | "ifunc"))
                {
                    Some(keyword) if keyword.text == "global" => {
                        self.variables.extend([first.text])
                    }
                    Some(keyword) if keyword.text == "constant" => {
                        self.variables.insert(first.text);
                        self.constants.insert(first.text);
                    }
                    _ => {}
                }
            }
            Kind::Metadata => {}
            Kind::Local => return tokens.nth(1).is_some_and(|token| token.text == "type"),
            _ => {
                let keywords =
                    ["declare", "target", "source_filename", "attributes", "module", "^"];
                return keywords.contains(&first.text) || first.text.starts_with('$');
            }
        }
        true
    }
}

pub(super) fn starts_function(code: &str) -> bool {
    code.strip_prefix("define").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// A whole function on one line.
fn ends_function(code: &str) -> bool {
    code.contains('}') && Lexer::tokens(code).last().is_some_and(|token| token.text == "}")
}

impl Syntax for Module<'_> {
    fn outlines(&self) -> &[Outline] {
        &self.outlines
    }

    fn parse(&self, function: usize) -> Result<Function, Finding> {
        parser::parse(self, self.outlines[function].span)
    }

    fn renumber(&self, function: usize, f: &mut Function) -> Vec<Renamed> {
        let renamed = renumber::renumber(f).into_iter().filter(|_| self.takes_block_addresses);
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
    }

    fn noise(&self, template: &str) -> Vec<Range<usize>> {
        debug::noise(template)
    }
}
