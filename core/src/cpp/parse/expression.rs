//! Expressions, by precedence climbing.

use super::Parser;
use super::declarator::is_builtin;
use crate::cpp::ast::{
    Base, Cast, Declarator, Expr, ExprKind, Initializer, Name, Node, Specifiers, TypeName,
};
use crate::cpp::lexer::TokenKind;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, literal, too_deep, unsupported};
use crate::text::{MAX_NESTING, Span};

/// That of `?:` and the assignments, which group to the right.
const ASSIGNMENT: u8 = 1;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => 0,
        "?" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
            ASSIGNMENT
        }
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | "<=" | ">" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}

fn height(kind: &ExprKind) -> usize {
    use ExprKind::*;
    let highest = |list: &[Expr]| list.iter().map(|expr| expr.height).max().unwrap_or(0);
    match kind {
        Literal(..) | String(_) | Name(_) | This | SizeOfType(_) | AlignOf(_) | Throw(None) => 0,
        Prefix(_, a)
        | Postfix(_, a)
        | Member(a, _)
        | Cast(_, _, a)
        | SizeOf(a)
        | Noexcept(a)
        | Delete(a)
        | Throw(Some(a)) => 1 + a.height,
        Binary(_, a, b) => 1 + a.height.max(b.height),
        Conditional(a, b, c) => 1 + a.height.max(b.height).max(c.height),
        Braces(list) => 1 + highest(list),
        Call(callee, list) => 1 + callee.height.max(highest(list)),
        Construct(_, initializer) | New(_, initializer) => match initializer {
            Initializer::None => 0,
            Initializer::Equals(a) | Initializer::Braces(a) => 1 + a.height,
            Initializer::Parentheses(list) => 1 + highest(list),
        },
    }
}

impl Parser<'_> {
    /// One that ends with the last token read.
    pub(super) fn node(&self, kind: ExprKind, start: Span) -> Result<Expr> {
        let height = height(&kind);
        let span = self.since(start);
        if height > MAX_NESTING {
            too_deep(span)
        } else {
            Ok(Box::new(Node { kind, span, height }))
        }
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    /// An expression without a comma, or a list in braces.
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.binary(ASSIGNMENT)
    }

    pub(super) fn parenthesized(&mut self) -> Result<Expr> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    pub(super) fn arguments(&mut self, open: &str, close: &str) -> Result<Vec<Expr>> {
        let mut list = Vec::new();
        self.expect(open)?;
        while !self.is(close) {
            if self.is(".") {
                return unsupported(self.here(), "designated initializers");
            }
            list.push(self.assignment()?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close).map(|()| list)
    }

    fn binary(&mut self, lowest: u8) -> Result<Expr> {
        self.nested(|this| {
            let start = this.here();
            if this.is("{") {
                return this.braces();
            }
            let mut left = this.unary()?;
            while let Some(level) = precedence(this.peek(0).text).filter(|&level| level >= lowest) {
                left = this.infix(left, level, start)?;
            }
            Ok(left)
        })
    }

    fn braces(&mut self) -> Result<Expr> {
        let start = self.here();
        let list = self.arguments("{", "}")?;
        self.node(ExprKind::Braces(list), start)
    }

    fn infix(&mut self, left: Expr, level: u8, start: Span) -> Result<Expr> {
        let operator = self.bump().text;
        if operator != "?" {
            let right = self.binary(level + u8::from(level != ASSIGNMENT))?;
            return self.node(ExprKind::Binary(operator.into(), left, right), start);
        }
        if self.is(":") {
            return unsupported(self.here(), "`?:` without a middle operand");
        }
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.assignment()?;
        self.node(ExprKind::Conditional(left, then, otherwise), start)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.here();
        match self.peek(0).text {
            "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" => self.prefix(),
            "(" if self.is_parenthesized_type() => self.c_cast(),
            "sizeof" | "alignof" | "noexcept" | "new" | "delete" | "throw" => {
                self.keyword_operator()
            }
            _ => {
                let mut operand = self.primary()?;
                while matches!(self.peek(0).text, "(" | "[" | "." | "->" | "++" | "--") {
                    operand = self.postfix(operand, start)?;
                }
                Ok(operand)
            }
        }
    }

    fn prefix(&mut self) -> Result<Expr> {
        let operator = self.bump();
        let operand = self.nested(Self::unary)?;
        self.node(ExprKind::Prefix(operator.text.into(), operand), operator.span)
    }

    fn enclosed_type(&mut self, open: &str, close: &str) -> Result<TypeName> {
        self.expect(open)?;
        let ty = self.type_name()?;
        self.expect(close).map(|()| ty)
    }

    fn c_cast(&mut self) -> Result<Expr> {
        let start = self.here();
        let ty = self.enclosed_type("(", ")")?;
        if self.is("{") {
            return unsupported(self.since(start), "compound literals");
        }
        let operand = self.nested(Self::unary)?;
        self.node(ExprKind::Cast(Cast::Any, ty, operand), start)
    }

    fn keyword_operator(&mut self) -> Result<Expr> {
        let keyword = self.bump();
        let kind = match keyword.text {
            "sizeof" if self.is_parenthesized_type() => {
                ExprKind::SizeOfType(self.enclosed_type("(", ")")?)
            }
            "sizeof" => ExprKind::SizeOf(self.nested(Self::unary)?),
            "alignof" => ExprKind::AlignOf(self.enclosed_type("(", ")")?),
            "noexcept" => ExprKind::Noexcept(self.parenthesized()?),
            "new" if self.is("(") => return unsupported(keyword.span, "placement `new`"),
            "new" => match self.nested(Self::type_without_suffixes)? {
                _ if self.is("[") => {
                    return unsupported(self.since(keyword.span), "`new[]` of arrays");
                }
                ty if self.is("=") => ExprKind::New(ty, Initializer::None),
                ty => ExprKind::New(ty, self.initializer()?),
            },
            "delete" if self.is("[") => return unsupported(keyword.span, "`delete[]` of arrays"),
            "delete" => ExprKind::Delete(self.nested(Self::unary)?),
            _ if matches!(self.peek(0).text, ";" | ")" | ":" | ",") => ExprKind::Throw(None),
            _ => ExprKind::Throw(Some(self.assignment()?)),
        };
        self.node(kind, keyword.span)
    }

    fn postfix(&mut self, operand: Expr, start: Span) -> Result<Expr> {
        if self.is("(") {
            let arguments = self.arguments("(", ")")?;
            return self.node(ExprKind::Call(operand, arguments), start);
        }
        let kind = match self.bump().text {
            "[" => {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Binary("[]".into(), operand, index)
            }
            "." => ExprKind::Member(operand, self.name()?),
            "->" => ExprKind::Member(
                self.node(ExprKind::Prefix("->".into(), operand), start)?,
                self.name()?,
            ),
            operator => ExprKind::Postfix(operator.into(), operand),
        };
        self.node(kind, start)
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.peek(0);
        match token.text {
            "(" if self.peek(1).text == "{" => unsupported(token.span, "statement expressions"),
            "(" => self.parenthesized(),
            "[" => unsupported(token.span, "lambdas"),
            "&&" => unsupported(token.span, "addresses of labels"),
            "static_cast" | "const_cast" | "reinterpret_cast" => self.named_cast(),
            text if token.kind == TokenKind::Identifier
                || matches!(text, "::" | "operator")
                || is_builtin(text) =>
            {
                self.named()
            }
            _ => self.literal(),
        }
    }

    fn named_cast(&mut self) -> Result<Expr> {
        let keyword = self.bump();
        let cast = if keyword.text == "static_cast" { Cast::Static } else { Cast::Reinterpret };
        let ty = self.enclosed_type("<", ">")?;
        let operand = self.parenthesized()?;
        self.node(ExprKind::Cast(cast, ty, operand), keyword.span)
    }

    /// A name, `T{x}` or `int(x)`.
    fn named(&mut self) -> Result<Expr> {
        let start = self.here();
        let specifiers = if is_builtin(self.peek(0).text) {
            self.specifiers()?
        } else {
            match self.name()? {
                name if self.is("{") => {
                    Box::new(Specifiers { base: Base::Named(name), ..Specifiers::default() })
                }
                name => return self.node(ExprKind::Name(name), start),
            }
        };
        if !self.is("(") && !self.is("{") {
            return self.expected("`(` or `{`");
        }
        let declarator = Box::new(Declarator {
            name: Name { span: start, ..Name::default() },
            layers: Vec::new(),
        });
        let initializer = self.initializer()?;
        self.node(ExprKind::Construct(TypeName { specifiers, declarator }, initializer), start)
    }

    fn literal(&mut self) -> Result<Expr> {
        let token = self.peek(0);
        let kind = match (token.kind, token.text) {
            (TokenKind::Number, _) => {
                literal::integer(token).map(|(value, int)| ExprKind::Literal(value, int.into()))?
            }
            (TokenKind::Character, _) => {
                ExprKind::Literal(literal::character(token)?, Int::Char.into())
            }
            (TokenKind::String, _) => {
                let mut bytes = literal::bytes(token)?;
                while self.peek(1).kind == TokenKind::String {
                    self.bump();
                    bytes.extend(literal::bytes(self.peek(0))?);
                }
                if self.peek(1).kind == TokenKind::Identifier {
                    return unsupported(
                        self.peek(1).span,
                        format!("macros and literal suffixes (`{}`)", self.peek(1).text),
                    );
                }
                ExprKind::String(bytes)
            }
            (_, "true" | "false") => ExprKind::Literal((token.text == "true").into(), Type::BOOL),
            (_, "nullptr") => ExprKind::Literal(0, TypeKind::Null.into()),
            (_, "NULL") => ExprKind::Literal(0, Int::Long.into()),
            (_, "this") => ExprKind::This,
            _ => return self.expected("an expression"),
        };
        self.bump();
        self.node(kind, token.span)
    }
}
