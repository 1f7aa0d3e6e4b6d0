//! Cuts a function into its header, labels and instructions, and keeps all that lies between them.

use compact_str::{CompactString, ToCompactString, format_compact};
use smallvec::SmallVec;

use super::extents::starts_function;
use super::lexer::{Lexer, Token, TokenKind, canonical};
use super::module::Module;
use super::{holes, ops};
use crate::ir::{Assembler, BlockId, Function, ValueId};
use crate::text::{Finding, MAX_NESTING, Span};

/// How LLVM 8 and older label a numbered block.
pub const COMMENT_LABEL: &str = "; <label>:";

pub fn parse(module: &Module<'_>, span: Span) -> Result<Function, Finding> {
    let mut lexer = Lexer::new(module.text, span);
    let token = lexer.next();
    let (mut asm, kept) = (Assembler::new(""), span.start as usize);
    asm.reserve(memchr::memchr_iter(b'\n', &module.text.as_bytes()[span.range()]).count());
    let (template, arguments) = Default::default();
    let mut parser = Parser { module, lexer, token, asm, kept, number: 0, template, arguments };
    let has_header = starts_function(&module.text[token.span.start as usize..]);
    parser.asm.function.span = token.span;
    parser.asm.function.is_fragment = !has_header;
    let brace = if has_header { Some(parser.header()?) } else { None };
    parser.body()?;
    match brace {
        Some(brace) if parser.token.text != "}" => {
            let end = Span::new(parser.kept, parser.kept);
            return Err(Finding::syntax(end, "expected `}` to end the function")
                .related(brace, "it starts here"));
        }
        _ if parser.asm.current_block().is_none() => return Err(parser.expected("an instruction")),
        _ => parser.asm.function.footer = module.text[parser.kept..span.end as usize].to_owned(),
    }
    Ok(parser.asm.finish())
}

struct Parser<'a> {
    module: &'a Module<'a>,
    lexer: Lexer<'a>,
    token: Token<'a>,
    asm: Assembler,
    /// The text before this offset is stored somewhere in the function.
    kept: usize,
    /// What the next value or block without a name is called.
    number: u64,
    /// Room to put the template of each op together in.
    template: String,
    /// Names and attributes, until there is an entry block to take them.
    arguments: Vec<(CompactString, Span, &'a str)>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    fn expected(&self, what: &str) -> Finding {
        if self.token.kind == TokenKind::Broken {
            return self.token.fault();
        }
        let found = if self.token.kind == TokenKind::End {
            "the end".into()
        } else {
            format!("`{}`", self.token.text)
        };
        Finding::syntax(self.token.span, format!("expected {what}, found {found}"))
    }

    /// Moves one token, or a bracket with all that it holds, to `tokens`.
    #[inline]
    fn take_group(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<(), Finding> {
        if matches!(self.token.kind, TokenKind::Open | TokenKind::Close | TokenKind::Broken) {
            return self.take_bracket(tokens);
        }
        tokens.push(self.advance());
        Ok(())
    }

    #[inline(never)]
    fn take_bracket(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<(), Finding> {
        let mut open = SmallVec::<[Token<'a>; 4]>::new();
        loop {
            let token = self.token;
            match (token.kind, open.last()) {
                (TokenKind::Broken, _) => return Err(token.fault()),
                (TokenKind::Open, _) if open.len() == MAX_NESTING => {
                    return Err(Finding::too_deep(token.span));
                }
                (TokenKind::Open, _) => open.push(token),
                (TokenKind::Close, Some(last))
                    if matches!(
                        (last.text, token.text),
                        ("(", ")") | ("[", "]") | ("{", "}") | ("<", ">")
                    ) =>
                {
                    open.pop();
                }
                (TokenKind::Close | TokenKind::End, Some(last)) => {
                    return Err(Finding::syntax(
                        last.span,
                        format!("this `{}` is never closed", last.text),
                    ));
                }
                (TokenKind::Close, None) => {
                    return Err(Finding::syntax(
                        token.span,
                        format!("this `{}` closes nothing", token.text),
                    ));
                }
                _ => {}
            }
            tokens.push(self.advance());
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    /// Returns the place of the opening brace.
    fn header(&mut self) -> Result<Span, Finding> {
        let mut tokens = Vec::new();
        while self.token.kind != TokenKind::Global {
            if self.token.kind == TokenKind::End
                || self.token.kind == TokenKind::Local && self.lexer.peek_byte() == Some(b'=')
            {
                return Err(self.expected("the function's `@name`"));
            }
            self.take_group(&mut tokens)?;
        }
        self.asm.function.span = self.advance().span;
        if self.token.text != "(" {
            return Err(self.expected("`(`"));
        }
        tokens.clear();
        self.take_group(&mut tokens)?;
        // A demangled name has a list of its own, as in `@f(int) const [clone .1](i32 %x)`.
        while matches!(self.token.text, "(" | "[" | "const") && !self.token.starts_line {
            let mut group = Vec::new();
            self.take_group(&mut group)?;
            if group[0].text == "(" {
                tokens = group;
            }
        }

        for part in holes::parts(&tokens[1..tokens.len() - 1])
            .filter(|part| !part.is_empty() && part[0].text != "...")
        {
            let (last, whole) = (part[part.len() - 1], part[0].span.to(part[part.len() - 1].span));
            let name = self
                .name((part.len() > 1 && last.kind == TokenKind::Local).then(|| &last.text[1..]));
            let ty = if last.kind == TokenKind::Local && part.len() > 1 {
                part[0].span.to(part[part.len() - 2].span)
            } else {
                whole
            };
            self.arguments.push((
                format_compact!("%{name}"),
                last.span,
                &self.module.text[ty.range()],
            ));
        }

        // Prefix data and the like can hold braces too: a type and then a value.
        let mut aggregates = 0;
        while self.token.text != "{" || aggregates > 0 {
            if self.token.kind == TokenKind::End
                || self.at_label()
                || self.token.starts_line && self.at_instruction()
            {
                return Err(self.expected("`{`"));
            }
            let has_data = matches!(self.token.text, "prefix" | "prologue")
                && self.lexer.peek_byte() == Some(b'{');
            aggregates = if has_data { 2 } else { 0.max(aggregates - 1) };
            self.take_group(&mut tokens)?;
        }
        let brace = self.advance().span;
        self.asm.function.header = self.keep_until(brace.end).to_owned();
        Ok(brace)
    }

    fn body(&mut self) -> Result<(), Finding> {
        let (mut open_block, mut tokens) = (None, Vec::new());
        while self.token.kind != TokenKind::End && self.token.text != "}" {
            if matches!(self.token.text, "..." | "…") {
                // Somebody has left lines out.
                self.asm.function.is_fragment = true;
                self.advance();
            } else if matches!(self.token.text, "uselistorder" | "uselistorder_bb")
                && !self.at_label()
            {
                while self.token.kind != TokenKind::End && self.token.text != "}" {
                    self.take_group(&mut tokens)?;
                }
            } else if self.at_label() {
                open_block = Some(self.label()?);
            } else {
                let block = open_block.map_or_else(|| self.unlabelled_block(), Ok)?;
                tokens.clear();
                self.take_instruction(&mut tokens)?;
                self.append(block, &tokens)?;
                open_block = self.asm.function.terminator(block).is_none().then_some(block);
            }
        }
        Ok(())
    }

    fn at_label(&self) -> bool {
        matches!(self.token.kind, TokenKind::Word | TokenKind::String | TokenKind::Local)
            && self.lexer.peek_byte() == Some(b':')
    }

    fn at_assignment(&self) -> bool {
        self.token.kind == TokenKind::Local && self.lexer.peek_byte() == Some(b'=')
    }

    fn at_instruction(&self) -> bool {
        self.at_assignment()
            || ops::opcode(self.token.text).is_some()
            || holes::is_tail_marker(self.token.text)
    }

    fn label(&mut self) -> Result<BlockId, Finding> {
        let (label, colon) = (self.advance(), self.advance());
        let name = self.name(Some(label.text.trim_start_matches('%')));
        self.begin_block(&name, label.span.to(colon.span))
    }

    fn unlabelled_block(&mut self) -> Result<BlockId, Finding> {
        let before = &self.module.text[self.kept..self.token.span.start as usize];
        let label = before
            .rfind(COMMENT_LABEL)
            .map(|at| before[at..].split(['\n', '\t']).next().unwrap_or_default());
        let label =
            label.map(|line| &line[..line[2..].find(' ').map_or(line.len(), |space| space + 2)]);
        let digits = label.map(|label| label[COMMENT_LABEL.len()..].trim_end_matches(':'));
        let name = self.name(digits.filter(|digits| digits.parse::<u32>().is_ok()));
        let start = self.token.span.start;
        self.begin_block(
            &name,
            label.map_or(Span { start, end: start }, |label| Span::of(label, self.module.text)),
        )
    }

    /// `label` is empty if the block has none.
    fn begin_block(&mut self, name: &str, label: Span) -> Result<BlockId, Finding> {
        let id = self.asm.begin_block(name, label)?;
        if !label.is_empty() {
            let (lead, text, trail) =
                (self.keep_until(label.start), self.keep_until(label.end), self.keep_comment());
            let block = self.asm.block_mut(id);
            (block.lead, block.label, block.trail) = (lead.into(), text.into(), trail.into());
        }
        for (name, span, ty) in std::mem::take(&mut self.arguments) {
            let argument = self.asm.define_argument(id, &name, span)?;
            self.asm.set_type(argument, ty);
        }
        Ok(id)
    }

    /// An instruction ends with its line, unless a bracket is open or the next line plainly goes on.
    fn take_instruction(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<(), Finding> {
        self.take_group(tokens)?;
        while self.token.kind != TokenKind::End && self.token.text != "}" && !self.at_assignment() {
            let last = tokens[tokens.len() - 1].text;
            let goes_on = || match self.token.text {
                _ if self.at_label() => false,
                "to" | "unwind" | "cleanup" | "catch" | "filter" | "personality" | "," | "[" => {
                    true
                }
                _ => last == "=" || last == "," && !self.at_instruction(),
            };
            let is_over =
                if self.token.starts_line { !goes_on() } else { self.starts_after(tokens) };
            if is_over {
                break;
            }
            self.take_group(tokens)?;
        }
        Ok(())
    }

    /// Whether a label, or an instruction that needs no name, starts on the line of `tokens`.
    #[inline]
    fn starts_after(&self, tokens: &[Token<'a>]) -> bool {
        if self.token.kind != TokenKind::Word {
            return false;
        }
        let is_under_way = || {
            let opcode = if tokens[0].kind == TokenKind::Local { 2 } else { 0 };
            tokens.len() > opcode + 1 || tokens[0].text == "unreachable"
        };
        match self.token.text {
            "br" | "ret" | "store" | "call" | "tail" | "musttail" | "notail" | "invoke"
            | "switch" | "unreachable" | "resume" | "fence" | "indirectbr" | "callbr"
            | "catchret" | "cleanupret" | "#dbg_value" | "#dbg_declare" | "#dbg_assign" => {
                is_under_way()
            }
            _ => {
                self.at_label() && matches!(tokens[0].text, "br" | "ret" | "switch" | "unreachable")
            }
        }
    }

    fn append(&mut self, block: BlockId, tokens: &[Token<'a>]) -> Result<(), Finding> {
        let (mut op, has_result) =
            holes::read(self.module, &mut self.asm, &mut self.template, tokens)?;
        if has_result {
            let result = self.define(tokens[0], op.span)?;
            op = op.defining([result]);
        }
        op.props = self.module.refined_props(&self.asm.function, &op, tokens);
        op.lead = self.keep_until(op.span.start).into();
        self.keep_until(op.span.end);
        op.trail = self.keep_comment().into();
        self.asm.append(block, op);
        Ok(())
    }

    /// The result of the op that starts with `first`.
    fn define(&mut self, first: Token<'a>, op: Span) -> Result<ValueId, Finding> {
        if first.kind != TokenKind::Local {
            let name = format_compact!("%{}", self.name(None));
            return self.asm.define(&name, op);
        }
        self.count(&first.text[1..]);
        self.asm.define(&canonical(first.text), first.span)
    }

    /// The name as written, or else the next number.
    fn name(&mut self, written: Option<&str>) -> CompactString {
        let name: CompactString =
            written.map_or_else(|| self.number.to_compact_string(), |name| canonical(name).into());
        self.count(&name);
        name
    }

    /// Numbering goes on after a name that is a number.
    fn count(&mut self, name: &str) {
        if let Ok(number) = name.parse::<u32>() {
            self.number = u64::from(number) + 1;
        }
    }

    fn keep_until(&mut self, end: u32) -> &'a str {
        &self.module.text[std::mem::replace(&mut self.kept, end as usize)..end as usize]
    }

    /// What is left of the line, if that is no code.
    fn keep_comment(&mut self) -> &'a str {
        let gap = &self.module.text[self.kept..self.token.span.start as usize];
        let end = if gap.starts_with('\n') { None } else { memchr::memchr(b'\n', gap.as_bytes()) };
        let length =
            end.filter(|&end| !gap[..end].trim_ascii_start().starts_with("/*")).unwrap_or(0);
        self.keep_until((self.kept + length) as u32)
    }
}
