//! Finds the functions among YAML documents and dumps.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Machine, header, parser, printer, view};
use crate::dialect::{Gleanings, Listing, Outline, Syntax};
use crate::ir::Function;
use crate::text::{Finding, Line, Span, brackets, lines, lines_with};

const DUMP_START: &str = "# Machine code for function ";
const DUMP_END: &str = "# End machine code";

pub struct Module<'a> {
    pub text: &'a str,
    pub machine: Machine,
    /// The global variables of the LLVM IR, if that is there, without sigil or quotes. Any other global
    /// name may be an alias.
    pub(super) variables: FxHashSet<&'a str>,
    outlines: Vec<Outline>,
    bodies: Vec<Body>,
}

/// The blocks of a function, and what the text around them says.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub span: Span,
    pub name: Span,
    /// A dump lists all successors, where YAML may leave them to be guessed.
    pub is_dump: bool,
    /// Nothing says that all of it is there.
    pub may_be_cut: bool,
    pub is_ssa: Option<bool>,
}

impl<'a> Module<'a> {
    pub fn open(text: &'a str) -> Self {
        let (mut found, mut ir, mut loose) = (Vec::new(), Span::default(), None);
        for part in parts(text) {
            let first = lines(text, part).next().map_or("", |line| line.text.trim_ascii());
            if first.starts_with("---") && first.contains('|') {
                ir = part;
            } else if let Some(body) = dump(text, part, first).or_else(|| document(text, part)) {
                found.push((part, body));
            } else if header::section(&text[part.range()], "name").is_none() {
                loose = loose.or_else(|| fragment(text, part).map(|body| (body.span, body)));
            }
        }
        found.extend(loose.filter(|_| found.is_empty()));
        let outline = |&(span, body): &(Span, Body)| {
            let name = if body.name.is_empty() { "fragment" } else { &text[body.name.range()] };
            Outline { name: name.to_owned(), span }
        };
        Module {
            text,
            machine: Machine::of(text),
            variables: lines_with(text, ir, |bytes| memchr::memchr(b'@', bytes))
                .filter_map(|line| variable(line.text))
                .collect(),
            outlines: found.iter().map(outline).collect(),
            bodies: found.iter().map(|found| found.1).collect(),
        }
    }
}

fn variable(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start().strip_prefix('@')?;
    let (name, rest) = line.split_at(brackets::find_outside(line, " = ").next()?);
    let keyword =
        rest.split(' ').find(|word| matches!(*word, "global" | "constant" | "alias" | "ifunc"))?;
    matches!(keyword, "global" | "constant").then_some(name.trim_matches('"'))
}

/// Cuts the text before each document and dump, and after it.
fn parts(text: &str) -> Vec<Span> {
    let (mut parts, mut is_open, mut in_dump) = (Vec::<Span>::new(), false, false);
    for Line { text: line, span } in lines(text, Span::new(0, text.len())) {
        let code = line.trim_ascii();
        let starts =
            code.starts_with("---") || code.starts_with(DUMP_START) || code.starts_with("# ***");
        match parts.last_mut().filter(|_| is_open && !starts) {
            Some(part) => part.end = span.end,
            None => {
                parts.push(span);
                in_dump = code.starts_with(DUMP_START);
            }
        }
        is_open = !(code.starts_with(DUMP_END) || line.trim_ascii_end() == "..." && !in_dump);
    }
    parts
}

fn dump(text: &str, part: Span, first: &str) -> Option<Body> {
    let title = first.strip_prefix(DUMP_START)?;
    let (name, properties) = title.rsplit_once(':').unwrap_or((title, ""));
    let mut rest = lines(text, part).skip(1).skip_while(|line| !parser::is_label(line.text));
    let start = rest.next().map_or(part.end, |line| line.span.start - 1);
    let end = rest.find(|line| line.text.trim_ascii_start().starts_with(DUMP_END));
    Some(Body {
        span: Span { start, end: end.map_or(part.end, |line| line.span.start) },
        name: Span::of(name, text),
        is_dump: true,
        may_be_cut: end.is_none(),
        is_ssa: Some(properties.contains("IsSSA")),
    })
}

fn document(text: &str, part: Span) -> Option<Body> {
    let mut rest = lines(text, part);
    let key = rest.find(|line| line.text.trim_ascii_start().starts_with("body:"))?;
    let indent = &key.text[..key.text.len() - key.text.trim_ascii_start().len()];
    let is_past_body = |line: &Line<'_>| {
        let code = line.text.strip_prefix(indent).unwrap_or(line.text);
        let word = code.bytes().take_while(u8::is_ascii_alphabetic).count();
        word > 0
            && code[word..].starts_with(':')
            && !matches!(&code[..word], "successors" | "liveins")
            || code.trim_ascii_end() == "..."
    };
    let span = Span {
        start: key.span.end,
        end: rest.find(is_past_body).map_or(part.end, |line| line.span.start),
    };
    let around = [Span { end: key.span.start, ..part }, Span { start: span.end, ..part }];
    let value = |key| {
        around.iter().find_map(|yaml| header::section(&text[yaml.range()], key)?.lines().next())
    };
    Some(Body {
        span,
        name: value("name")
            .map_or(Span::default(), |name| Span::of(name.trim().trim_matches(['\'', '"']), text)),
        is_dump: false,
        may_be_cut: false,
        is_ssa: value("isSSA").map(|value| value.starts_with("true")),
    })
}

/// Blocks or instructions with nothing around them.
fn fragment(text: &str, part: Span) -> Option<Body> {
    let is_code = |line: &Line<'_>| {
        line.text.trim_ascii().starts_with(|c| !matches!(c, '#' | ';' | '-' | '.'))
    };
    let span = Span { start: lines(text, part).find(is_code)?.span.start, ..part };
    let is_dump = text[span.range()].contains(printer::PREDECESSORS);
    Some(Body { span, name: Span::default(), is_dump, may_be_cut: true, is_ssa: None })
}

/// No function of MIR looks at another.
impl Gleanings for Module<'_> {
    fn body_start(&self, function: usize) -> u32 {
        self.outlines[function].span.start
    }

    fn facts(&self) -> String {
        format!("{:?}", self.machine.table.map(|table| table.triples))
    }

    fn was_consulted(&self, _function: usize) -> bool {
        false
    }
}

impl Syntax for Module<'_> {
    fn outlines(&self) -> &[Outline] {
        &self.outlines
    }

    fn parse(&self, function: usize) -> Result<Function, Finding> {
        parser::parse(self, self.outlines[function].span, self.bodies[function])
    }

    fn print(&self, f: &Function, out: &mut Listing) {
        printer::print(f, out);
    }

    fn noise(&self, template: &str) -> Vec<Range<usize>> {
        view::noise(template)
    }
}
