//! Recursive descent, without backtracking: where the grammar is ambiguous, [`lookahead`] decides.
//!
//! All that the parser knows of names is which are types. A type stays known after its class or namespace
//! ends, which stands in for qualified lookup. A wrong guess makes a tree that resolution rejects.

mod declaration;
mod declarator;
mod expression;
mod lookahead;
mod statement;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Declaration, Name};
use super::lexer::{self, Token, TokenKind};
use super::{Result, invalid, too_deep, unsupported};
use crate::text::{MAX_NESTING, Span};

/// The declarations of both texts. The second may use those of the first.
pub fn parse<'a>(
    library: &'a str,
    source: &'a str,
) -> Result<(Vec<Declaration>, Vec<Declaration>)> {
    let mut parser = Parser::default();
    Ok((parser.unit(library)?, parser.unit(source)?))
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// Every name that has been a type, and every name that has been anything.
    types: FxHashSet<&'a str>,
    seen: FxHashSet<&'a str>,
    /// The types that a variable or a function hides now, and how to undo that when scopes end.
    hidden: FxHashMap<&'a str, bool>,
    undo: Vec<(&'a str, bool)>,
    /// For each class, the types that its members hide, in all of its methods.
    hiding_members: FxHashMap<CompactString, Vec<&'a str>>,
    place: Place<'a>,
}

/// What the parser is directly inside of.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place<'a> {
    #[default]
    Namespace,
    Class(&'a str),
    Function,
}

impl<'a> Parser<'a> {
    fn unit(&mut self, text: &'a str) -> Result<Vec<Declaration>> {
        let (tokens, stop) = lexer::tokens(text);
        (self.tokens, self.at) = (tokens, 0);
        match (self.declarations(""), stop) {
            // A syntax error shortly before the lexer stopped may be due to the missing tokens.
            (Err(error), Some(_))
                if error.code != "syntax"
                    || self.tokens[self.at..].iter().any(|token| token.text == ";") =>
            {
                Err(error)
            }
            (_, Some(stop)) => Err(stop),
            (parsed, None) => parsed,
        }
    }

    fn token(&self, index: usize) -> Token<'a> {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.token(self.at + ahead)
    }

    fn here(&self) -> Span {
        self.peek(0).span
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        Span { end: self.token(self.at.saturating_sub(1)).span.end.max(start.start), ..start }
    }

    fn bump(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    fn is(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is(text);
        if is_there {
            self.bump();
        }
        is_there
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        match text {
            _ if self.eat(text) => Ok(()),
            ";" => self.missing_semicolon(),
            _ => self.expected(&format!("`{text}`")),
        }
    }

    /// It belongs after the last token, however far away the next one is.
    fn missing_semicolon<T>(&self) -> Result<T> {
        let Token { text, span, .. } = self.token(self.at.saturating_sub(1));
        invalid(span, format!("expected `;` after `{text:.40}`"))
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        match self.peek(0) {
            Token { kind: TokenKind::End, span, .. } => {
                invalid(span, format!("expected {what}, but the text ends"))
            }
            Token { text, span, .. } => {
                invalid(span, format!("expected {what}, but found `{text:.40}`"))
            }
        }
    }

    fn identifier(&mut self) -> Result<&'a str> {
        if self.peek(0).kind == TokenKind::Identifier {
            Ok(self.bump().text)
        } else {
            self.expected("a name")
        }
    }

    /// Parses one level further in. The names that it hides come back afterwards.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // The levels of a function, its statement and its expression are not the user's.
        if self.depth > MAX_NESTING + 3 {
            return too_deep(self.here());
        }
        let mark = self.undo.len();
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        self.reveal(mark);
        parsed
    }

    fn reveal(&mut self, mark: usize) {
        self.hidden.extend(self.undo.drain(mark..).rev());
    }

    fn hide_by_members(&mut self, class: &str) {
        for &name in self.hiding_members.get(class).into_iter().flatten() {
            self.undo.push((name, self.hidden.insert(name, true).unwrap_or(false)));
        }
    }

    fn declare(&mut self, name: &Name, is_type: bool) {
        // The token's text lives as long as the parser, and the name's does not.
        let index = self.tokens.partition_point(|token| token.span.end < name.span.end);
        let text = self.token(index).text;
        if text != name.last || !name.qualifiers.is_empty() {
            return;
        }
        self.seen.insert(text);
        if is_type {
            self.types.insert(text);
        }
        if self.types.contains(text) {
            self.undo.push((text, self.hidden.insert(text, !is_type).unwrap_or(false)));
        }
    }

    /// An empty name, unless one comes next.
    fn optional_name(&mut self) -> Result<Name> {
        let is_there = self.peek(0).kind == TokenKind::Identifier || self.is("::");
        if is_there { self.name() } else { Ok(Name { span: self.here(), ..Name::default() }) }
    }

    fn name(&mut self) -> Result<Name> {
        let start = self.here();
        let mut name = Name::default();
        if self.eat("::") {
            name.qualifiers.push("".into());
        }
        while self.peek(0).kind == TokenKind::Identifier && self.peek(1).text == "::" {
            name.qualifiers.push(self.bump().text.into());
            self.bump();
        }
        if self.is("*") && !name.qualifiers.is_empty() {
            return unsupported(self.here(), "pointers to members");
        } else if self.eat("~") {
            name.last = format!("~{}", self.identifier()?).into();
        } else if self.eat("operator") {
            self.operator_name(&mut name)?;
        } else {
            name.last = self.identifier()?.into();
            if !self.seen.contains(name.last.as_str()) && self.is_template_arguments() {
                return unsupported(self.since(start), format!("templates (`{name}`)"));
            }
        }
        name.span = self.since(start);
        Ok(name)
    }

    fn operator_name(&mut self, name: &mut Name) -> Result<()> {
        let token = self.peek(0);
        let spelling = match token.text {
            "new" | "delete" | "," | "&&" | "||" => {
                return unsupported(token.span, format!("overloads of `{}`", token.text));
            }
            _ if token.kind == TokenKind::String => {
                return unsupported(token.span, "user-defined literals");
            }
            "(" => "()",
            "[" => "[]",
            text if token.kind == TokenKind::Punctuation => text,
            _ => {
                name.last = "operator".into();
                name.conversion = Some(Box::new(self.nested(Self::type_without_suffixes)?));
                return Ok(());
            }
        };
        self.bump();
        if spelling != token.text {
            self.expect(&spelling[1..])?;
        }
        name.last = format!("operator{spelling}").into();
        Ok(())
    }
}
