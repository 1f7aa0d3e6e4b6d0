//! Reads one function. An op is its results, its name, and all that follows up to the next op, in which
//! values, blocks and regions become holes. So an op that is not in the table parses like any other.

use compact_str::{CompactString, format_compact};
use smallvec::SmallVec;

use super::lexer::{Class, ELISION, Lexer, Token};
use super::{Kind, new_op, symbol_in, types};
use crate::ir::template::{ARG, DEF, REGION, SUCC, USE};
use crate::ir::{Assembler, BlockId, Function, Op, Props, RegionId, Successor, ValueId};
use crate::text::{Finding, Span};

/// Words that carry an op or a function's header on to another line.
const CONTINUATIONS: [&str; 18] = [
    "else",
    "do",
    "while",
    "body",
    "step",
    "cleanup",
    "catch",
    "unwind",
    "loc",
    "extra",
    "attributes",
    "nothrow",
    "special_member",
    "func_info",
    "personality",
    "alias",
    "side_effect",
    "cc",
];

/// An argument of a function, a block or a handler, with its type.
type Argument<'a> = (Token<'a>, &'a str);

pub struct Header<'a> {
    pub name: Token<'a>,
    /// Past the brace that opens the body.
    pub end: usize,
    pub has_body: bool,
    arguments: Vec<Argument<'a>>,
}

/// Reads from `cir.func` to the body. A header that is followed by ops has a body, brace or no brace.
pub fn header(text: &str, start: usize) -> Header<'_> {
    let mut lexer = Lexer::new(text, start);
    let keyword = lexer.token();
    let mut header = Header { name: keyword, end: keyword.end(), has_body: false, arguments: Vec::new() };
    let (mut previous, mut depth) = (keyword, 0);
    loop {
        let token = lexer.token();
        let is_next = token.bare().starts_with("cir.func") || token.text == "cir.global";
        let has_ended = depth == 0 && (token.text == "}" || token.starts_line && !continues(previous, token));
        if token.class == Class::End || has_ended || is_next && lexer.peek().text != "<" {
            let is_op = matches!(token.class, Class::Value | Class::Block) || token.text.starts_with("cir.");
            header.has_body = depth > 0 || is_op && !is_next || !header.arguments.is_empty();
            return header;
        }
        header.end = token.end();
        match token.class {
            Class::Symbol if header.name.start == keyword.start => header.name = token,
            Class::Value => header.arguments.push((token, type_after(text, lexer))),
            Class::Word if token.text == "sym_name" => header.name = lexer.clone().nth(1).unwrap_or(token),
            _ if token.text == "{" && depth == 0 && previous.text != "attributes" => break,
            // The generic form has its body in parentheses.
            _ if token.text == "{"
                && depth == 1
                && previous.text == "("
                && keyword.class == Class::String =>
            {
                header.has_body = lexer.peek().text != "}";
                return header;
            }
            _ => {}
        }
        (previous, depth) = (token, 0.max(depth + token.nesting()));
    }
    Header { has_body: true, ..header }
}

/// Whether `token`, the first of its line, still belongs to what `previous` is part of.
fn continues(previous: Token<'_>, token: Token<'_>) -> bool {
    matches!(previous.text, "," | ":" | "=" | "->")
        || matches!(token.text, "," | ":" | "->" | "(" | "[" | "{")
        || token.class == Class::Symbol
        || CONTINUATIONS.contains(&token.text)
}

/// The type in `: T`, if that comes next.
fn type_after<'a>(text: &'a str, mut lexer: Lexer<'a>) -> &'a str {
    let colon = lexer.token();
    if colon.text == ":" { types::leading(&text[colon.end()..]) } else { "" }
}

/// Without a header, `span` holds loose ops.
pub fn parse(text: &str, span: Span, is_headless: bool) -> Result<Function, Finding> {
    let (text, start) = (&text[..span.end as usize], span.start as usize);
    let header = (!is_headless).then(|| header(text, start));
    let at = header.as_ref().map_or(start, |header| header.end);
    let mut parser =
        Parser { text, lexer: Lexer::new(text, at), at, asm: Assembler::new("^bb"), around: Vec::new() };
    let f = &mut parser.asm.function;
    f.header = text[start..at].to_owned();
    f.span = header.as_ref().map_or(parser.lexer.peek().span(), |header| header.name.span());
    let body = &text[at..];
    f.is_fragment = is_headless || body.contains(ELISION) && body.lines().any(|line| line.trim() == ELISION);
    let span = f.span;
    if !is_headless && !f.header.ends_with('{') {
        return Err(Finding::syntax(span, "expected `{` after the header of this function"));
    }
    parser.blocks(span, &header.map(|header| header.arguments).unwrap_or_default())?;
    if !is_headless && parser.lexer.peek().text != "}" {
        return Err(Finding::syntax(span, "the body of this function is never closed"));
    }
    parser.asm.function.footer = text[parser.at..].to_owned();
    Ok(parser.asm.finish())
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The text before this place has been given to some op or block.
    at: usize,
    asm: Assembler,
    /// The ops whose regions are open.
    around: Vec<Kind>,
}

/// An op that is being read.
struct Draft<'a> {
    name: Token<'a>,
    kind: Kind,
    lead: CompactString,
    start: usize,
    template: String,
    results: SmallVec<[Token<'a>; 2]>,
    operands: SmallVec<[ValueId; 4]>,
    successors: Vec<Successor>,
    regions: SmallVec<[RegionId; 2]>,
    /// For the region that comes next.
    arguments: Vec<Argument<'a>>,
    previous: Token<'a>,
    /// Parentheses and square brackets that are open.
    open: Vec<Token<'a>>,
    /// Where the text since the last successor starts.
    clause: usize,
}

impl<'a> Parser<'a> {
    /// Hands out the text up to `end`.
    fn take(&mut self, end: usize) -> &'a str {
        &self.text[std::mem::replace(&mut self.at, end)..end]
    }

    /// The rest of the line, if no token stands in it.
    fn trail(&mut self) -> CompactString {
        let gap = &self.text[self.at..self.lexer.peek().start];
        self.take(self.at + gap.find('\n').unwrap_or(0)).into()
    }

    fn hole(&mut self, template: &mut String, token: Token<'a>, hole: char) {
        template.push_str(self.take(token.start));
        template.push(hole);
        self.at = token.end();
    }

    /// Reads up to the brace that ends the region, and returns the last block.
    fn blocks(&mut self, span: Span, arguments: &[Argument<'a>]) -> Result<BlockId, Finding> {
        let mut block = self.entry(span, arguments)?;
        loop {
            let token = self.lexer.peek();
            match token.class {
                Class::End => return Ok(block),
                Class::Mark if token.text == "}" => return Ok(block),
                Class::Block => block = self.label()?,
                _ => self.op(block)?,
            }
        }
    }

    fn entry(&mut self, span: Span, arguments: &[Argument<'a>]) -> Result<BlockId, Finding> {
        let is_labelled = self.lexer.peek().class == Class::Block;
        let block = if is_labelled && arguments.is_empty() {
            self.label()?
        } else {
            let block = self.asm.begin_block("", span)?;
            self.asm.function.rename_block(block, "^bb0".into());
            block
        };
        arguments.iter().try_for_each(|&argument| self.define_argument(block, argument))?;
        Ok(block)
    }

    fn define_argument(&mut self, block: BlockId, (name, ty): Argument<'a>) -> Result<(), Finding> {
        let value = self.asm.define_argument(block, name.text, name.span())?;
        self.asm.set_type(value, ty);
        Ok(())
    }

    /// A block's label is kept as a template: what follows the name, with a hole for each argument.
    fn label(&mut self) -> Result<BlockId, Finding> {
        let name = self.lexer.token();
        let block = self.asm.begin_block(name.text, name.span())?;
        let (lead, mut label, mut depth) = (self.take(name.start), String::new(), 0);
        self.at = name.end();
        loop {
            let token = self.lexer.token();
            depth += token.nesting();
            match token.class {
                Class::Mark if depth == 0 && token.text == ":" => {
                    break label.push_str(self.take(token.end()));
                }
                Class::Value if depth > 0 => {
                    self.define_argument(block, (token, type_after(self.text, self.lexer)))?;
                    self.hole(&mut label, token, DEF);
                }
                class if class != Class::End && (depth > 0 || depth == 0 && token.text == ")") => {}
                _ => return Err(Finding::syntax(name.span(), format!("expected `:` after `{}`", name.text))),
            }
        }
        let trail = self.trail();
        let labelled = self.asm.block_mut(block);
        (labelled.lead, labelled.label, labelled.trail) = (lead.into(), label.into(), trail);
        Ok(block)
    }

    /// Only this, `region` and `blocks` are on the stack for each level of nesting.
    fn op(&mut self, block: BlockId) -> Result<(), Finding> {
        let mut draft = self.begin_op()?;
        while let Some(brace) = self.read_to_region(&mut draft)? {
            self.region(&mut draft, brace)?;
        }
        self.finish_op(&mut draft, block)
    }

    fn begin_op(&mut self) -> Result<Box<Draft<'a>>, Finding> {
        let first = self.lexer.peek();
        let (lead, mut template, mut results) =
            (self.take(first.start).into(), String::new(), SmallVec::new());
        if defines(self.lexer) {
            // Of `%0:2`, only `%0` becomes a value, and `%0#1` is a use of that.
            while let Some(token) = self.lexer.next().filter(|token| token.text != "=") {
                if token.class == Class::Value {
                    self.hole(&mut template, token, DEF);
                    results.push(token);
                }
            }
        }
        let name = self.lexer.token();
        if !is_op_name(name) {
            let found = if name.class == Class::End { "the end" } else { &format!("`{}`", name.text) };
            return Err(Finding::syntax(
                name.span(),
                format!("expected an op such as `cir.call`, found {found}"),
            ));
        }
        let kind = match Kind::named(name.bare()) {
            // In the generic form, what these do is hidden in numbers.
            Kind::Switch | Kind::Case | Kind::Try | Kind::CleanupScope if name.class == Class::String => {
                Kind::Other
            }
            Kind::TryCall if self.lexer.peek().text == "exception" => Kind::Other,
            kind => kind,
        };
        let (operands, successors, regions, arguments, open) = Default::default();
        let (start, previous, clause) = (first.start, name, name.end());
        Ok(Box::new(Draft {
            name,
            kind,
            lead,
            start,
            template,
            results,
            operands,
            successors,
            regions,
            arguments,
            previous,
            open,
            clause,
        }))
    }

    /// Stops after the brace that opens a region, or else at the end of the op.
    fn read_to_region(&mut self, draft: &mut Draft<'a>) -> Result<Option<Token<'a>>, Finding> {
        loop {
            let mut ahead = self.lexer;
            let mut token = ahead.token();
            if ends_op(draft, token, self.lexer) {
                return draft.open.last().map_or(Ok(None), |&bracket| Err(unclosed(bracket)));
            }
            self.lexer = ahead;
            match (token.class, token.text) {
                (Class::Value, _) if draft.kind == Kind::Try => {
                    draft.arguments.push((token, type_after(self.text, self.lexer)));
                    self.hole(&mut draft.template, token, ARG);
                }
                (Class::Value, _) => self.operand(draft, token),
                (Class::Block, _) => token = self.successor(draft, token),
                (_, "{") if opens_region(draft, self.lexer) => return Ok(Some(token)),
                (_, "{" | "<") => {
                    let close = self.lexer.close();
                    if !matches!((token.text, close.text), ("{", "}") | ("<", ">")) {
                        return Err(unclosed(token));
                    }
                    token = close;
                }
                (_, "(" | "[") => draft.open.push(token),
                (_, ")" | "]") if draft.open.pop().is_none() => {
                    return Err(Finding::syntax(
                        token.span(),
                        format!("this `{}` closes nothing", token.text),
                    ));
                }
                _ => {}
            }
            draft.previous = token;
        }
    }

    fn operand(&mut self, draft: &mut Draft<'a>, token: Token<'a>) {
        draft.operands.push(self.asm.value(token.text, token.span()));
        self.hole(&mut draft.template, token, USE);
    }

    /// Returns the last token of the successor and its arguments.
    fn successor(&mut self, draft: &mut Draft<'a>, name: Token<'a>) -> Token<'a> {
        let label = edge_label(draft.kind, draft.successors.len(), &self.text[draft.clause..name.start]);
        let mut successor = Successor::new(self.asm.block(name.text, name.span()), label);
        self.hole(&mut draft.template, name, SUCC);
        let (first, mut last) = (draft.operands.len(), name);
        if self.lexer.peek().text == "(" {
            self.lexer.token();
            let list = self.lexer;
            last = self.lexer.close();
            let values =
                list.take_while(|token| token.start < last.start).filter(|token| token.class == Class::Value);
            values.for_each(|value| self.operand(draft, value));
        }
        successor.args = first..draft.operands.len();
        draft.successors.push(successor);
        draft.clause = last.end();
        last
    }

    fn region(&mut self, draft: &mut Draft<'a>, brace: Token<'a>) -> Result<(), Finding> {
        self.hole(&mut draft.template, brace, REGION);
        self.asm.open_region(brace.span())?;
        self.around.push(draft.kind);
        let last = self.blocks(brace.span(), &std::mem::take(&mut draft.arguments))?;
        self.close_region(draft, brace, last)
    }

    /// The text before the closing brace goes to the trail of the region's last op.
    fn close_region(
        &mut self,
        draft: &mut Draft<'a>,
        brace: Token<'a>,
        last: BlockId,
    ) -> Result<(), Finding> {
        let close = self.lexer.token();
        if close.class == Class::End {
            return Err(unclosed(brace));
        }
        let terminator = self.asm.function.terminator(last).unwrap_or_else(|| {
            let mut implied = new_op("cir.yield").at(close.span());
            implied.props |= Props::IMPLICIT;
            self.asm.append(last, implied)
        });
        let gap = self.take(close.start);
        self.asm.op_mut(terminator).trail.push_str(gap);
        (self.at, draft.previous) = (close.end(), close);
        self.around.pop();
        draft.regions.push(self.asm.close_region());
        Ok(())
    }

    fn finish_op(&mut self, draft: &mut Draft<'a>, block: BlockId) -> Result<(), Finding> {
        draft.template.push_str(self.take(draft.previous.end()));
        self.verify(draft)?;
        let name = match draft.kind {
            Kind::Other if Kind::named(draft.name.bare()) != Kind::Other => {
                &format!("\"{}\"", draft.name.bare())
            }
            _ => draft.name.bare(),
        };
        let mut op = Op::new(name, draft.kind.props(), draft.template.as_str());
        if !draft.successors.is_empty() {
            op.props |= Props::TERMINATOR;
        }
        // An op with regions is marked by its head alone.
        let end = if draft.regions.is_empty() { self.at } else { draft.name.end() };
        (op.span, op.lead, op.trail) =
            (Span::new(draft.start, end), std::mem::take(&mut draft.lead), self.trail());
        let types = if draft.results.is_empty() {
            SmallVec::new()
        } else {
            types::of_results(draft.kind, &draft.template)
        };
        for (index, result) in draft.results.iter().enumerate() {
            let value = self.asm.define(result.text, result.span())?;
            self.asm.set_type(value, types.get(index).copied().unwrap_or_default());
            op = op.defining([value]);
        }
        let op = op.using(draft.operands.drain(..)).going_to(draft.successors.drain(..));
        self.asm.append(block, op.holding(draft.regions.drain(..)));
        Ok(())
    }

    /// Holds an op to the shape of its kind, and to the ops that it has to be in.
    fn verify(&self, draft: &Draft<'a>) -> Result<(), Finding> {
        let refuse =
            |fault: &str| Err(Finding::syntax(draft.name.span(), format!("`{}` {fault}", draft.name.bare())));
        let shape = draft.kind.shape();
        for (parts, count, allowed) in [
            ("results", draft.results.len(), shape.results),
            ("operands", draft.operands.len(), shape.operands),
            ("successors", draft.successors.len(), shape.successors),
            ("regions", draft.regions.len(), shape.regions),
        ] {
            if !allowed.contains(&count) {
                return refuse(&format!(
                    "has too {} {parts}",
                    if count < *allowed.start() { "few" } else { "many" }
                ));
            }
        }
        let is_outside = |home: fn(Kind) -> bool| {
            !self.asm.function.is_fragment
                && !self.around.iter().rev().any(|&kind| kind == Kind::Other || home(kind))
        };
        match draft.kind {
            Kind::Break if is_outside(|kind| kind.is_loop() || kind == Kind::Switch) => {
                refuse("is in no loop or switch")
            }
            Kind::Continue if is_outside(Kind::is_loop) => refuse("is in no loop"),
            Kind::Case if is_outside(|kind| kind == Kind::Switch) => refuse("is in no switch"),
            Kind::Yield | Kind::Condition if is_outside(|_| true) => {
                refuse("is in no region that it could end")
            }
            _ => Ok(()),
        }
    }
}

fn unclosed(bracket: Token<'_>) -> Finding {
    Finding::syntax(bracket.span(), format!("this `{}` is never closed", bracket.text))
}

fn is_op_name(token: Token<'_>) -> bool {
    matches!(token.class, Class::Word | Class::String)
        && token.bare().starts_with(|c: char| c.is_ascii_alphabetic())
        && token.text.contains('.')
}

/// Whether `%a, %b =` or `%a:2 =` comes next.
fn defines(mut lexer: Lexer<'_>) -> bool {
    const MOST_RESULTS: usize = 16;
    for _ in 0..MOST_RESULTS {
        if lexer.token().class != Class::Value {
            return false;
        }
        let mut next = lexer.token();
        if next.text == ":" && lexer.token().text.parse::<u32>().is_ok() {
            next = lexer.token();
        }
        if next.text != "," {
            return next.text == "=";
        }
    }
    false
}

/// Whether `token`, which `lexer` reads next, is no part of `draft`.
fn ends_op(draft: &Draft<'_>, token: Token<'_>, mut lexer: Lexer<'_>) -> bool {
    let is_next_op = match token.class {
        Class::End => true,
        Class::Mark => token.text == "}",
        Class::Value => {
            (token.starts_line || draft.open.is_empty() && draft.name.text.starts_with("cir."))
                && defines(lexer)
        }
        // The oldest types have no `!`.
        Class::Word => token.text.starts_with("cir.") && lexer.nth(1).is_none_or(|next| next.text != "<"),
        _ => false,
    };
    let lacks_successor =
        token.class == Class::Block && draft.successors.len() < *draft.kind.shape().successors.start();
    is_next_op
        || token.starts_line && draft.open.is_empty() && !continues(draft.previous, token) && !lacks_successor
}

/// Tells a region from a dictionary of attributes by what follows the brace.
fn opens_region(draft: &Draft<'_>, mut lexer: Lexer<'_>) -> bool {
    let (first, second) = (lexer.token(), lexer.token());
    match (first.class, second.text) {
        (Class::Value | Class::Block, _) => true,
        (Class::Mark, _) if first.text == "}" => match draft.kind {
            Kind::Call => draft.previous.text == "cleanup",
            Kind::Other => first.starts_line,
            kind => *kind.shape().regions.end() > 0 && draft.previous.text != "}",
        },
        (_, "=" | ",") => false,
        (_, "}") => first.text.starts_with("cir.") && *draft.kind.shape().regions.end() > 0,
        _ => true,
    }
}

/// `clause` is the text between this successor and the one before.
fn edge_label(kind: Kind, index: usize, clause: &str) -> CompactString {
    let word = || super::lexer::tokens(clause).filter(|token| token.class == Class::Word).last();
    match (kind, index) {
        (Kind::BrCond, 0) => "true".into(),
        (Kind::BrCond, _) => "false".into(),
        (Kind::TryCall | Kind::TryThrow, 1) => "unwind".into(),
        (Kind::SwitchFlat, 0) => "default".into(),
        (Kind::SwitchFlat | Kind::Dispatch, _) => match symbol_in(clause) {
            Some(caught) => format_compact!("catch {caught}"),
            None => word().map_or("", |word| word.text).into(),
        },
        _ => CompactString::default(),
    }
}
