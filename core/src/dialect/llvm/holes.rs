//! Turns the tokens of one instruction into an op.
//!
//! The hard part is that `%x` can be a type as well as a value, and a pasted function comes without
//! its types. Position decides: within an operand, a name after the type is the value.

use smallvec::SmallVec;

use super::debug;
use super::lexer::{Token, TokenKind, canonical};
use super::module::Module;
use super::ops::{Opcode, opcode};
use crate::ir::template::{BLOCK, DEF, SUCC, USE};
use crate::ir::{Assembler, BlockId, EdgeKind, Op, Props, Successor, ValueId};
use crate::text::{Finding, Span};

/// The op, still without its result, and whether it has one. Brackets in `tokens` are balanced.
pub fn read(
    module: &Module<'_>,
    asm: &mut Assembler,
    template: &mut String,
    tokens: &[Token<'_>],
) -> Result<(Op, bool), Finding> {
    let last = tokens[tokens.len() - 1];
    let span = tokens[0].span.to(last.span);
    let is_named =
        matches!(tokens, [name, equals, ..] if name.kind == TokenKind::Local && equals.text == "=");
    let at = if is_named { 2 } else { 0 };
    let at = at + usize::from(tokens.get(at).is_some_and(|token| is_tail_marker(token.text)));
    let (word, rest) = (tokens.get(at).unwrap_or(&last), tokens.get(at + 1..).unwrap_or_default());
    let code = match opcode(word.text) {
        Some(code) => code,
        None => unknown(word, rest, is_named)?,
    };
    if is_named && (!code.has_result || calls_void(rest)) {
        let message =
            format!("`{}` names a result, but this `{}` has none", tokens[0].text, word.text);
        return Err(Finding::syntax(tokens[0].span, message));
    }
    let filled = parts(rest).enumerate().try_fold(0, |filled, (index, part)| {
        (index == 0 || !part.is_empty()).then_some(filled + usize::from(!part.is_empty()))
    });
    if filled.is_none_or(|filled| filled < code.parts) {
        return Err(Finding::syntax(
            last.span,
            format!("`{}` needs an operand after `{}`", word.text, last.text),
        ));
    }

    let mut holes = Holes::new(module.text, asm, template, span);
    if is_named {
        holes.cut(tokens[0].span, DEF);
    }
    if code.props.contains(Props::PHI) {
        holes.incoming(rest)?
    } else {
        holes.operands(word.text, code, rest)?
    }

    let Holes { template, done, operands, mut successors, mentions, .. } = holes;
    template.push_str(&module.text[done..span.end as usize]);

    let has_targets = match word.text {
        "br" => successors.len() == if rest[0].text == "label" { 1 } else { 2 },
        "invoke" => successors.len() == 2,
        "switch" | "callbr" | "catchret" => !successors.is_empty(),
        _ => true,
    };
    if !has_targets {
        return Err(Finding::syntax(
            span,
            format!("this `{}` has the wrong number of `label` operands", word.text),
        ));
    }
    if successors.len() > 1
        && let Some(weights) = attachment(rest, "!prof").and_then(|node| module.weights.get(node))
    {
        successors
            .iter_mut()
            .zip(weights)
            .for_each(|(successor, &weight)| successor.weight = Some(weight));
    }
    let has_result =
        is_named || code.has_result && !(code.props.contains(Props::CALL) && returns_void(rest));
    let op = Op::new(
        word.text,
        refine(word.text, code.props, rest, !successors.is_empty()),
        &**template,
    );
    Ok((op.at(span).using(operands).going_to(successors).mentioning(mentions), has_result))
}

pub fn is_tail_marker(word: &str) -> bool {
    matches!(word, "tail" | "musttail" | "notail")
}

/// The runs of tokens between commas that are in no bracket.
pub fn parts<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.depth_change();
        depth == 0 && token.text == ","
    })
}

/// Next year's instruction is welcome; a line of prose is not.
fn unknown(word: &Token<'_>, rest: &[Token<'_>], is_named: bool) -> Result<Opcode, Finding> {
    let is_code = |token: &Token<'_>| {
        matches!(token.kind, TokenKind::Local | TokenKind::Global) || is_type(token.text)
    };
    let is_opcode = word.kind == TokenKind::Word && word.text.starts_with(|c: char| c.is_ascii_lowercase())
 // Alive2 makes an op of an attachment, such as `!range`.
 || word.kind == TokenKind::Metadata && is_named;
    if is_opcode && !is_tail_marker(word.text) && rest.iter().any(is_code) {
        return Ok(Opcode {
            props: Props::ANYTHING,
            parts: 0,
            has_result: is_named,
            is_binary: true,
        });
    }
    let place = if word.text == "=" { "after" } else { "or a label, found" };
    Err(Finding::syntax(word.span, format!("expected an instruction {place} `{}`", word.text)))
}

fn is_type(word: &str) -> bool {
    match word.as_bytes() {
        [b'i' | b'b', digits @ ..]
            if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) =>
        {
            true
        }
        _ => matches!(
            word,
            "ptr"
                | "void"
                | "half"
                | "bfloat"
                | "float"
                | "double"
                | "fp128"
                | "x86_fp80"
                | "ppc_fp128"
                | "x86_mmx"
                | "x86_amx"
                | "token"
                | "target"
        ),
    }
}

/// Properties that the opcode alone does not settle.
fn refine(name: &str, props: Props, rest: &[Token<'_>], branches: bool) -> Props {
    match name {
        // `volatile`, `atomic`, or a word that we do not know.
        "load" | "store" if rest[0].kind == TokenKind::Word && !is_type(rest[0].text) => {
            props | Props::ORDERED
        }
        "call" if debug::intrinsic(rest.iter().copied()).is_some() => Props::DEBUG,
        "bitcast" if keeps_its_type(rest) => Props::COPY | Props::CHEAP,
        _ if branches => props | Props::TERMINATOR,
        _ => props,
    }
}

/// `T %x to T`
fn keeps_its_type(rest: &[Token<'_>]) -> bool {
    let cast = parts(rest).next().unwrap_or_default();
    let (from, to) = cast.split_at(cast.len().saturating_sub(2) / 2);
    matches!(to, [value, word, ty @ ..] if value.kind == TokenKind::Local && word.text == "to"
        && ty.iter().map(|token| token.text).eq(from.iter().map(|token| token.text)))
}

fn returns_void(rest: &[Token<'_>]) -> bool {
    let before_callee =
        rest.iter().take_while(|token| !matches!(token.kind, TokenKind::Global | TokenKind::Local));
    let mut types =
        before_callee.filter(|token| is_type(token.text) || token.text == "{" || token.text == "*");
    types.next().is_some_and(|token| token.text == "void")
}

/// Surer than [`returns_void`], which a pointer to a function can fool.
fn calls_void(rest: &[Token<'_>]) -> bool {
    matches!(rest, [ty, callee, ..] if ty.text == "void" && matches!(callee.kind, TokenKind::Global | TokenKind::Local))
}

fn attachment<'a>(rest: &[Token<'a>], name: &str) -> Option<&'a str> {
    rest.windows(2).rev().find(|pair| pair[0].text == name).map(|pair| pair[1].text)
}

/// A template in the making.
struct Holes<'a> {
    text: &'a str,
    asm: &'a mut Assembler,
    template: &'a mut String,
    /// The text before this offset is in the template.
    done: usize,
    operands: SmallVec<[ValueId; 4]>,
    successors: SmallVec<[Successor; 2]>,
    mentions: SmallVec<[BlockId; 4]>,
}

impl<'a> Holes<'a> {
    fn new(text: &'a str, asm: &'a mut Assembler, template: &'a mut String, span: Span) -> Self {
        let (operands, successors, mentions) = Default::default();
        template.clear();
        Holes { text, asm, template, done: span.start as usize, operands, successors, mentions }
    }

    fn cut(&mut self, span: Span, hole: char) {
        self.template.push_str(&self.text[self.done..span.start as usize]);
        self.template.push(hole);
        self.done = span.end as usize;
    }

    fn value(&mut self, token: &Token<'_>) {
        self.cut(token.span, USE);
        self.operands.push(self.asm.value(&canonical(token.text), token.span));
    }

    /// The `%` stays in the text, since labels have none.
    fn block(&mut self, token: &Token<'_>, hole: char) -> BlockId {
        self.cut(Span { start: token.span.start + 1, ..token.span }, hole);
        self.asm.block(&canonical(&token.text[1..]), token.span)
    }

    /// The entries of a PHI. A constant gets a hole too, so that operands and blocks pair up.
    fn incoming(&mut self, rest: &[Token<'_>]) -> Result<(), Finding> {
        for (index, part) in
            parts(rest).enumerate().take_while(|(_, part)| part[0].kind != TokenKind::Metadata)
        {
            let mut depth = 0;
            let open = part.iter().rposition(|token| {
                depth -= token.depth_change();
                depth == 0
            });
            match &part[open.unwrap_or(0)..] {
                [open, value @ .., comma, block, _]
                    if open.text == "["
                        && comma.text == ","
                        && block.kind == TokenKind::Local
                        && !value.is_empty() =>
                {
                    if let [local @ Token { kind: TokenKind::Local, .. }] = value {
                        self.value(local);
                    } else {
                        let span = value[0].span.to(value[value.len() - 1].span);
                        self.cut(span, USE);
                        self.operands.push(self.asm.literal(&self.text[span.range()], span));
                    }
                    let block = self.block(block, BLOCK);
                    self.mentions.push(block);
                }
                // A block that nothing leads to can have a PHI with a type alone.
                _ if index == 0 && !part.iter().any(|token| token.text == "[") => {}
                _ => {
                    return Err(Finding::syntax(
                        part[0].span.to(part[part.len() - 1].span),
                        "expected `[ value, %block ]`",
                    ));
                }
            }
        }
        Ok(())
    }

    fn operands(&mut self, name: &str, code: Opcode, rest: &[Token<'_>]) -> Result<(), Finding> {
        // Whether the operand under way has had its type, here and in each bracket around.
        let (mut is_typed, mut around) = (false, SmallVec::<[bool; 16]>::new());
        let before = |at: usize, back: usize| at.checked_sub(back).map_or("", |at| rest[at].text);
        for (at, token) in rest.iter().enumerate() {
            match token.kind {
                TokenKind::Local if before(at, 1) == "label" => {
                    let kind = match (name, self.successors.len()) {
                        _ if before(at, 2) == "unwind" => EdgeKind::Unwind,
                        ("br", 0) if at > 1 => EdgeKind::True,
                        ("br", 1) => EdgeKind::False,
                        ("switch", 0) => EdgeKind::Default,
                        ("switch", _) => EdgeKind::Case(before(at, 3).into()),
                        ("callbr", 1..) => EdgeKind::Indirect,
                        ("catchswitch", _) => EdgeKind::Catch(None),
                        _ => EdgeKind::Plain,
                    };
                    let block = self.block(token, SUCC);
                    self.successors.push(Successor::new(block, kind));
                }
                TokenKind::Local if is_typed || matches!(before(at, 1), "within" | "from") => {
                    self.value(token)
                }
                TokenKind::Local => is_typed = true,
                TokenKind::Open => around.push(std::mem::take(&mut is_typed)),
                TokenKind::Close => {
                    is_typed = around.pop().unwrap_or_default() || token.text != ")"
                }
                TokenKind::Other if token.text == "," => {
                    is_typed &= code.is_binary && around.is_empty()
                }
                // It may give a value to an attribute, or to one of Alive2's modes.
                TokenKind::Other
                    if token.text == "="
                        && around.is_empty()
                        && !before(at, 1).ends_with('"')
                        && !matches!(before(at, 1), "rounding" | "exceptions") =>
                {
                    return Err(Finding::syntax(token.span, "unexpected `=`"));
                }
                TokenKind::Word
                    if matches!(token.text, "to" | "x" | "catch" | "filter" | "personality") =>
                {
                    is_typed = false
                }
                TokenKind::Word => is_typed = is_typed || is_type(token.text),
                _ => {}
            }
        }
        Ok(())
    }
}
