//! Finds a module's functions, their names in the comments, and instructions that stand in no function.

use std::ops::Range;
use std::sync::OnceLock;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use super::instruction::{location, split_results};
use super::scan::{self, find_outside, word};
use super::view::{self, is_mangled};
use super::{Signature, flags, ops, parser, printer, types};
use crate::dialect::{Consulted, Gleanings, Listing, Outline, Renamed, Syntax, demangle};
use crate::ir::{Function, Op, OpId};
use crate::text::{Finding, Line, Span, gaps, lines};

pub struct Module<'a> {
    pub text: &'a str,
    outlines: Vec<Outline>,
    /// One for each outline.
    bodies: Vec<Body>,
    by_symbol: FxHashMap<&'a str, usize>,
    consulted: Consulted,
    titles: FxHashMap<&'a str, &'a str>,
    /// Older compilers print and need `destroy_value %3 : $Res`; newer ones leave the type out.
    pub(super) spells_operand_types: bool,
    pub(super) declarations: Declarations<'a>,
    /// Names that may stand for a type which the text does not declare, once somebody asks.
    pub(super) local_names: OnceLock<FxHashSet<CompactString>>,
    pub(super) counted_names: OnceLock<FxHashSet<CompactString>>,
}

pub(super) struct Body {
    pub name: Span,
    /// All between the braces.
    pub statements: Span,
    pub is_fragment: bool,
}

impl<'a> Module<'a> {
    pub fn open(text: &'a str) -> Self {
        let mut module = Module {
            text,
            outlines: Vec::new(),
            bodies: Vec::new(),
            by_symbol: FxHashMap::default(),
            consulted: Consulted::default(),
            titles: FxHashMap::default(),
            spells_operand_types: spells_operand_types(text),
            declarations: Declarations::default(),
            local_names: OnceLock::new(),
            counted_names: OnceLock::new(),
        };

        let mut lines = lines(text, Span::new(0, text.len())).peekable();
        let (mut comment, mut depth) = (None, 0usize);
        while let Some(line) = lines.next() {
            let mut code = scan::code(line.text);
            if starts_function(code) {
                let mut header = line.span;
                while !code.ends_with('{')
                    && let Some(next) =
                        lines.next_if(|next| scan::continues(code, scan::code(next.text)))
                {
                    (code, header) = (scan::code(next.text), header.to(next.span));
                }
                let symbol = symbol(&text[header.range()]);
                module
                    .titles
                    .extend(comment.filter(|_| is_mangled(symbol)).map(|title| (symbol, title)));
                if code.ends_with('{') {
                    let last = std::iter::from_fn(|| lines.next_if(|next| !ends_body(next))).last();
                    let close = lines.next_if(|next| next.text.trim_ascii_start().starts_with('}'));
                    module.add_function(symbol, header, last, close);
                }
                depth = 0;
            } else if depth == 0 && starts_sketch(code) {
                let run = std::iter::from_fn(|| lines.next_if(|next| !ends_body(next)));
                let last =
                    run.filter(|next| !scan::code(next.text).is_empty()).last().unwrap_or(line);
                let (name, statements) = (Span::of(code, text), line.span.to(last.span));
                module.outlines.push(Outline { name: "sketch".to_owned(), span: statements });
                module.bodies.push(Body { name, statements, is_fragment: true });
            } else {
                depth = depth.saturating_sub(code.starts_with('}').into())
                    + usize::from(code.ends_with('{'));
            }
            comment = match line.text.trim_ascii().strip_prefix("// ") {
                Some(words)
                    if words.starts_with("Isolation: ") || words.starts_with("clang name: ") =>
                {
                    comment
                }
                words => words.map(|words| &words[..words.find(", loc ").unwrap_or(words.len())]),
            };
        }

        module.consulted = Consulted::none_of(module.outlines.len());
        module.declarations =
            Declarations::read(module.lines_between_functions().map(|line| scan::code(line.text)));
        module
    }

    fn add_function(
        &mut self,
        symbol: &'a str,
        header: Span,
        last: Option<Line<'_>>,
        close: Option<Line<'_>>,
    ) {
        let statements =
            Span { start: header.end, end: last.map_or(header.end, |line| line.span.end) };
        let span = header.to(close.map_or(statements, |line| line.span));
        let is_fragment = close.is_none() || function_type(&self.text[header.range()]).is_none();
        // A declaration has braces too, around a summary of its effects.
        if lines(self.text, statements).any(|line| scan::is_statement(scan::code(line.text))) {
            self.by_symbol.insert(symbol, self.outlines.len());
            self.outlines.push(Outline { name: symbol.to_owned(), span });
            self.bodies.push(Body { name: Span::of(symbol, self.text), statements, is_fragment });
        }
    }

    /// The function `symbol`, if the text has a body for it that can be read.
    pub fn function(&self, symbol: &str) -> Option<Function> {
        let index = *self.by_symbol.get(symbol)?;
        self.consulted.mark(index);
        self.parse(index).ok()
    }

    /// Whether the `function_ref` `op` names a closure that Swift has made itself, such as the right side
    /// of `&&`. Without a body, the comment above `op` tells.
    pub fn is_implicit_closure(&self, op: &Op) -> bool {
        match view::referenced_function(op).and_then(|symbol| self.by_symbol.get(symbol)) {
            Some(&index) => {
                has_attribute(&self.text[self.outlines[index].span.range()], "transparent")
            }
            None => op.lead.contains("// function_ref implicit closure #"),
        }
    }

    fn lines_between_functions(&self) -> impl Iterator<Item = Line<'a>> {
        let functions = self.outlines.iter().map(|outline| outline.span);
        gaps(self.text, functions).flat_map(|gap| lines(self.text, gap))
    }
}

fn starts_function(code: &str) -> bool {
    code.starts_with("sil ") || code.starts_with("sil\t")
}

fn ends_body(line: &Line<'_>) -> bool {
    let code = line.text.trim_ascii_start();
    code.starts_with('}') || starts_function(code)
}

fn starts_sketch(code: &str) -> bool {
    let is_label = scan::label(code).is_some_and(|(_, _, rest)| rest.is_empty());
    let (name, rest) = word(split_results(code).1);
    // Swift declares types with two of the words that SIL builds values with.
    let is_declaration =
        matches!(name, "struct" | "enum") && code.starts_with(name) && !rest.contains('$');
    is_label || code.starts_with('%') || ops::is_opcode(name) && !is_declaration
}

/// Unless the text shows that it does not.
fn spells_operand_types(text: &str) -> bool {
    let telling = [
        "return",
        "destroy_value",
        "destroy_addr",
        "end_borrow",
        "dealloc_stack",
        "strong_release",
    ];
    let codes =
        text.lines().map(str::trim_ascii_start).filter(|code| telling.contains(&word(code).0));
    let mut spelled =
        codes.map(|code| find_outside(scan::code(code), "$").next().is_some()).peekable();
    spelled.peek().is_none() || spelled.any(|has_type| has_type)
}

fn symbol(header: &str) -> &str {
    let name =
        &header[find_outside(header, "@").next().map_or("sil".len(), |at| at + 1)..].trim_start();
    name[..name.find([' ', ':', '{', '\n']).unwrap_or(name.len())].trim_matches('"')
}

/// Whether `[wanted]` stands before the name of the function that `text` starts with.
fn has_attribute(text: &str, wanted: &str) -> bool {
    let head = &text[..find_outside(text, "@").next().unwrap_or(0)];
    head.find('[').is_some_and(|at| flags::words(&head[at..]).any(|attribute| attribute == wanted))
}

fn function_type(header: &str) -> Option<&str> {
    let ty = header[find_outside(header, ":").next()? + 1..].trim_start().strip_prefix('$')?;
    Some(types::leading(ty[..ty.rfind('{')?].trim_end()))
}

/// The function's own type, which a sketch does not have.
pub fn header_signature(f: &Function) -> Option<Signature<'_>> {
    Signature::parse(function_type(&f.header)?)
}

/// Whether `f` is in ownership SSA. Sketches have no `[ossa]`, nor has SIL from before Swift 5.1, so it is
/// also enough that the function does not count references itself and looks the part.
pub fn has_ownership(f: &Function) -> bool {
    let counts = |op: OpId| match &*f[op].name {
        "strong_retain" | "strong_release" | "retain_value" | "release_value" => true,
        "load" | "store" => view::spells_a_type(&f[op]) && view::flags(&f[op]).is_empty(),
        _ => false,
    };
    let tells = |op: OpId| matches!(&*f[op].name, "copy_value" | "destroy_value" | "end_borrow");
    has_attribute(&f.header, "ossa")
        || !f.walk(f.body()).any(counts)
            && (function_type(&f.header).is_none() || f.walk(f.body()).any(tells))
}

impl Gleanings for Module<'_> {
    fn body_start(&self, function: usize) -> u32 {
        self.bodies[function].statements.start
    }

    fn facts(&self) -> String {
        format!("{:?}", (self.spells_operand_types, self.local_names(), self.counted_names()))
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
        parser::parse(self, self.outlines[function].span, &self.bodies[function])
    }

    fn renumber(&self, _function: usize, f: &mut Function) -> Vec<Renamed> {
        printer::renumber(f);
        Vec::new()
    }

    fn print(&self, f: &Function, out: &mut Listing) {
        printer::print(f, out);
    }

    fn title(&self, symbol: &str) -> Option<String> {
        self.titles.get(symbol).map(|&title| title.to_owned()).or_else(|| demangle(symbol))
    }

    fn noise(&self, template: &str) -> Vec<Range<usize>> {
        // The type of a callee is long, and the `function_ref` has a comment that says more.
        let name = word(split_results(template).1).0;
        let is_call = name.ends_with("apply") || name.ends_with("function_ref");
        let callee = find_outside(template, " : $").next().filter(|_| is_call);
        let callee =
            callee.map(|at| at..at + " : $".len() + types::leading(&template[at + 4..]).len());
        let location =
            location(template).filter(|at| callee.as_ref().is_none_or(|ty| ty.end <= at.start));
        callee.into_iter().chain(location).collect()
    }
}
