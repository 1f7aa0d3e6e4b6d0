//! Reads one function. An op is its results, its name, and all that follows up to the next op, in which
//! values, blocks and regions become holes. So an op that is not in the table parses like any other.

mod header;
mod lookahead;
mod op;

use compact_str::CompactString;
pub use header::{Header, header};
use op::Draft;

use super::lexer::{Class, ELISION, Lexer, Token};
use super::view::types;
use crate::ir::template::DEF;
use crate::ir::{Assembler, BlockId, Function};
use crate::text::{Finding, Span};

/// An argument of a function, a block or a handler, with its type.
type Argument<'a> = (Token<'a>, &'a str);

/// The type in `: T`, if that comes next.
fn type_after<'a>(text: &'a str, mut lexer: Lexer<'a>) -> &'a str {
    let colon = lexer.token();
    if colon.text == ":" { types::leading(&text[colon.end()..]) } else { "" }
}

/// Without a header, `span` holds loose ops.
pub fn parse(text: &str, span: Span, is_headless: bool) -> Result<Function, Finding> {
    let (text, below) = text.split_at(span.end as usize);
    let may_be_cut_off = !is_headless && below.trim().is_empty();
    let start = span.start as usize;
    let header = (!is_headless).then(|| header(text, start));
    let at = header.as_ref().map_or(start, |header| header.end);
    let mut parser = Parser {
        text,
        lexer: Lexer::new(text, at),
        at,
        asm: Assembler::new("^bb"),
        around: Vec::new(),
        may_be_cut_off,
    };
    let f = &mut parser.asm.function;
    f.header = text[start..at].to_owned();
    f.span = header.as_ref().map_or(parser.lexer.peek().span(), |header| header.name.span());
    let body = &text[at..];
    f.is_fragment =
        is_headless || body.contains(ELISION) && body.lines().any(|line| line.trim() == ELISION);
    let span = f.span;
    if !is_headless && !f.header.ends_with('{') {
        return Err(Finding::syntax(span, "expected `{` after the header of this function"));
    }
    parser.entry(span, &header.map(|header| header.arguments).unwrap_or_default())?;
    parser.body()?;
    if !is_headless && parser.lexer.peek().text != "}" {
        if !may_be_cut_off {
            return Err(Finding::syntax(span, "the body of this function is never closed"));
        }
        parser.asm.function.is_fragment = true;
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
    /// The ops whose regions are open, each with the brace that opened it.
    around: Vec<(Draft<'a>, Token<'a>)>,
    /// Nothing follows the function, so what it leaves open was lost with the rest of the text.
    may_be_cut_off: bool,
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

    /// Reads up to the brace that ends the function.
    fn body(&mut self) -> Result<(), Finding> {
        loop {
            let token = self.lexer.peek();
            let draft = if token.class == Class::Block {
                self.label()?;
                continue;
            } else if token.class != Class::End && token.text != "}" {
                self.begin_op()?
            } else if let Some((draft, brace)) = self.around.pop() {
                self.close_region(draft, brace)?
            } else {
                return Ok(());
            };
            self.continue_op(draft)?;
        }
    }

    fn block(&self) -> BlockId {
        self.asm.current_block().expect("a region begins with its entry block")
    }

    fn entry(&mut self, span: Span, arguments: &[Argument<'a>]) -> Result<(), Finding> {
        let is_labelled = self.lexer.peek().class == Class::Block;
        let block = if is_labelled && arguments.is_empty() {
            self.label()?
        } else {
            let block = self.asm.begin_block("", span)?;
            self.asm.function.rename_block(block, "^bb0".into());
            block
        };
        arguments.iter().try_for_each(|&argument| self.define_argument(block, argument))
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
                _ => {
                    return Err(Finding::syntax(
                        name.span(),
                        format!("expected `:` after `{}`", name.text),
                    ));
                }
            }
        }
        let trail = self.trail();
        let labelled = self.asm.block_mut(block);
        (labelled.lead, labelled.label, labelled.trail) = (lead.into(), label.into(), trail);
        Ok(block)
    }
}
