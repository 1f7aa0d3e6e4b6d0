//! Reads one function, a statement at a time. All text between statements is kept as their lead and trail.

use super::instruction::{Reader, split_results};
use super::module::Body;
use super::scan::{self, parts};
use super::{Module, infer, ops};
use crate::ir::{Assembler, BlockId, Function, Op};
use crate::text::{Finding, Span, lines};

pub fn parse(module: &Module<'_>, whole: Span, body: &Body) -> Result<Function, Finding> {
    let text = module.text;
    let mut parser =
        Parser { text, assembler: Assembler::new("bb"), done: body.statements.start as usize };
    let f = &mut parser.assembler.function;
    f.header = text[whole.start as usize..parser.done].to_owned();
    (f.span, f.is_fragment) = (body.name, body.is_fragment);

    let statements = statements(text, body.statements);
    parser.assembler.reserve(statements.len());
    let has_bare_names = body.is_fragment && has_bare_names(&statements);
    for &(mut code, mut trail) in &statements {
        if let Some((name, arguments, rest)) = scan::label(code) {
            let label = &code[..code.len() - rest.len()];
            code = rest.trim_ascii_start();
            parser.label(
                label,
                name,
                arguments,
                if code.is_empty() { trail } else { &rest[..0] },
            )?;
            trail = if code.is_empty() { continue } else { trail };
        }

        let block = match parser.assembler.current_block() {
            Some(block) => block,
            None => parser.unlabelled_entry(&statements)?,
        };
        let is_fragment = body.is_fragment;
        let mut op = Reader { assembler: &mut parser.assembler, text, has_bare_names, is_fragment }
            .read(code)?;
        if !body.is_fragment {
            require_parts(&op)?;
        }
        (op.lead, op.trail) = (parser.lead(code, trail).into(), trail.into());
        parser.assembler.append(block, op);
    }

    parser.assembler.function.footer = text[parser.done..whole.end as usize].to_owned();
    infer::missing_types(module, &mut parser.assembler);
    Ok(parser.assembler.finish())
}

/// The code of each label and instruction, and what follows it on its last line.
fn statements(text: &str, within: Span) -> Vec<(&str, &str)> {
    let mut statements: Vec<(&str, &str)> = Vec::new();
    for line in lines(text, within) {
        let code = scan::code(line.text);
        if !scan::is_statement(code) {
            continue;
        }
        let span = Span::of(code, text);
        let trail = &text[span.end as usize..line.span.end as usize];
        match statements.last_mut() {
            Some(last) if last.1.trim().is_empty() && scan::continues(last.0, code) => {
                *last = (&text[Span::of(last.0, text).to(span).range()], trail);
            }
            _ => statements.push((code, trail)),
        }
    }
    statements
}

/// Whether a sketch writes `x` for `%x`.
fn has_bare_names(statements: &[(&str, &str)]) -> bool {
    let defines_one = |code| split_results(code).0.starts_with(char::is_alphabetic);
    statements.iter().any(|it| defines_one(it.0)) || !statements.iter().any(|it| it.0.contains('%'))
}

/// A whole function has to spell out what a sketch may leave away.
fn require_parts(op: &Op) -> Result<(), Finding> {
    let operands = ops::opcode(&op.name).map_or(0, |opcode| opcode.operands);
    let blocks = match &*op.name {
        "cond_br" | "try_apply" | "yield" | "checked_cast_br" | "checked_cast_addr_br" => 2,
        "br" => 1,
        _ => 0,
    };
    let lack = match (op.operands().len() < operands, op.successors().len() < blocks) {
        (true, _) => ["an operand", "two operands"][operands - 1],
        (_, true) => ["a block to go to", "two blocks to go to"][blocks - 1],
        _ => return Ok(()),
    };
    Err(Finding::syntax(op.span, format!("`{}` needs {lack}", op.name)))
}

struct Parser<'a> {
    text: &'a str,
    assembler: Assembler,
    /// The end of the text that has found its place.
    done: usize,
}

impl<'a> Parser<'a> {
    /// The text before `code`. All up to the end of `trail` is then done.
    fn lead(&mut self, code: &str, trail: &str) -> &'a str {
        let start = std::mem::replace(&mut self.done, Span::of(trail, self.text).end as usize);
        &self.text[start..Span::of(code, self.text).start as usize]
    }

    fn label(
        &mut self,
        label: &str,
        name: &str,
        arguments: &str,
        trail: &str,
    ) -> Result<(), Finding> {
        let id = self.assembler.begin_block(name, Span::of(name, self.text))?;
        for argument in parts(arguments) {
            let (name, ty) = argument.split_once(':').unwrap_or((argument, ""));
            let (name, span) = (name.trim_end(), Span::of(name.trim_end(), self.text));
            if !matches!(scan::word(name.trim_start_matches('%')), (word, "") if !word.is_empty()) {
                return Err(Finding::syntax(span, "expected an argument, such as `%0 : $Int`"));
            }
            let value = self.assembler.define_argument(id, name, span)?;
            self.assembler.set_type(value, ty.trim_start());
        }
        let lead = self.lead(label, trail);
        let block = self.assembler.block_mut(id);
        (block.label, block.lead, block.trail) = (label.into(), lead.into(), trail.into());
        Ok(())
    }

    /// It has an empty place, and a name that no other block has.
    fn unlabelled_entry(&mut self, statements: &[(&str, &str)]) -> Result<BlockId, Finding> {
        let is_free = |name: &&str| !statements.iter().any(|(code, _)| code.contains(name));
        let name = ["bb0", "entry"].into_iter().find(is_free).unwrap_or("(entry)");
        self.assembler.begin_block(name, Span::new(self.done, self.done))
    }
}
