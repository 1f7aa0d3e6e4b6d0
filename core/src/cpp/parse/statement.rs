//! Statements.

use super::Parser;
use crate::cpp::ast::{Declaration, Handler, Head, Stmt, StmtKind, TypeName, Words};
use crate::cpp::lexer::TokenKind;
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

fn stmt(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind: Box::new(kind), span }
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        self.nested(Self::braced)
    }

    fn braced(&mut self) -> Result<Vec<Stmt>> {
        let mut list = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            self.statement(&mut list)?;
        }
        Ok(list)
    }

    /// The body of an `if` or a loop, which is a scope with or without braces.
    fn body(&mut self) -> Result<Vec<Stmt>> {
        let mark = self.undo.len();
        let mut list = Vec::new();
        if self.is("{") {
            list = self.braced()?;
        } else {
            self.statement(&mut list)?;
        }
        self.reveal(mark);
        Ok(list)
    }

    /// Appends a statement, after its labels.
    fn statement(&mut self, list: &mut Vec<Stmt>) -> Result<()> {
        while let Some(label) = self.label()? {
            list.push(label);
            if self.is("}") {
                return Ok(());
            }
        }
        let parse = match self.peek(0).text {
            ";" => return self.expect(";"),
            "{" => |this: &mut Self| {
                Ok(Stmt { span: this.here(), kind: Box::new(StmtKind::Block(this.braced()?)) })
            },
            "if" => Self::if_statement,
            "switch" | "while" => Self::switch_or_while,
            "do" => Self::do_statement,
            "for" => Self::for_statement,
            "try" => Self::try_statement,
            _ => return self.plain_statement().map(|stmt| list.push(stmt)),
        };
        self.nested(parse).map(|stmt| list.push(stmt))
    }

    fn label(&mut self) -> Result<Option<Stmt>> {
        let start = self.here();
        let kind = if self.eat("case") {
            StmtKind::Case(Some(self.assignment()?))
        } else if self.eat("default") {
            StmtKind::Case(None)
        } else if self.peek(0).kind == TokenKind::Identifier && self.peek(1).text == ":" {
            StmtKind::Label(self.bump().text.into())
        } else {
            return Ok(None);
        };
        if self.is("...") {
            return unsupported(self.here(), "case ranges");
        }
        self.expect(":")?;
        Ok(Some(stmt(kind, self.since(start))))
    }

    /// One that holds no other.
    fn plain_statement(&mut self) -> Result<Stmt> {
        let start = self.here();
        let kind = if self.eat("break") {
            StmtKind::Break
        } else if self.eat("continue") {
            StmtKind::Continue
        } else if self.eat("goto") {
            if self.is("*") {
                return unsupported(start, "computed `goto`");
            }
            StmtKind::Goto(self.identifier()?.into())
        } else if self.eat("return") {
            let has_value = !self.is(";") && !self.is_past_statement();
            StmtKind::Return(if has_value { Some(self.expression()?) } else { None })
        } else if self.is_declaration() || self.is("asm") {
            let declaration = self.statement_declaration(Words::empty())?;
            return Ok(stmt(StmtKind::Declaration(declaration), self.since(start)));
        } else {
            StmtKind::Expr(self.expression()?)
        };
        let span = self.since(start);
        self.expect(";").map(|()| stmt(kind, span))
    }

    /// An expression or a declaration in the head of a statement, unless that part is left out.
    fn clause(&mut self) -> Result<Option<Stmt>> {
        let start = self.here();
        let kind = match self.is_declaration() {
            _ if self.is(";") => return Ok(None),
            true => StmtKind::Declaration(self.simple_declaration()?),
            false => StmtKind::Expr(self.expression()?),
        };
        Ok(Some(stmt(kind, self.since(start))))
    }

    /// The keyword and the parentheses after it.
    fn head(&mut self) -> Result<(Head, Span)> {
        let keyword = self.bump();
        self.eat("constexpr");
        self.expect("(")?;
        let mut head = Head { init: None, condition: self.clause()? };
        if keyword.text != "while" && self.eat(";") {
            head = Head { init: head.condition, condition: self.clause()? };
        }
        self.expect(")")?;
        Ok((head, self.since(keyword.span)))
    }

    fn if_statement(&mut self) -> Result<Stmt> {
        let ((head, span), then) = (self.head()?, self.body()?);
        let otherwise = if self.eat("else") { self.body()? } else { Vec::new() };
        Ok(stmt(StmtKind::If { head, then, otherwise }, span))
    }

    fn switch_or_while(&mut self) -> Result<Stmt> {
        let make = if self.is("switch") { StmtKind::Switch } else { StmtKind::While };
        let ((head, span), body) = (self.head()?, self.body()?);
        Ok(stmt(make(head, body), span))
    }

    fn do_statement(&mut self) -> Result<Stmt> {
        let span = self.bump().span;
        let body = self.body()?;
        self.expect("while")?;
        let condition = self.parenthesized()?;
        self.expect(";").map(|()| stmt(StmtKind::Do(body, condition), span))
    }

    fn for_statement(&mut self) -> Result<Stmt> {
        let mut stmt = self.for_head()?;
        if let StmtKind::For { body, .. } | StmtKind::RangeFor { body, .. } = &mut *stmt.kind {
            *body = self.body()?;
        }
        Ok(stmt)
    }

    /// The loop, with an empty body.
    fn for_head(&mut self) -> Result<Stmt> {
        let start = self.bump().span;
        let body = Vec::new();
        self.expect("(")?;
        let mut init = None;
        let mut condition = self.clause()?;
        if !self.is(":") {
            self.expect(";")?;
            (init, condition) = (condition, self.clause()?);
        }
        let kind = if self.eat(":") {
            let variable = match condition.map(|clause| *clause.kind) {
                Some(StmtKind::Declaration(Declaration::Simple(specifiers, mut items)))
                    if items.len() == 1 =>
                {
                    TypeName { specifiers, declarator: Box::new(items.remove(0).declarator) }
                }
                _ => return invalid(start, "a range-for declares one variable"),
            };
            StmtKind::RangeFor { init, variable, range: self.expression()?, body }
        } else {
            self.expect(";")?;
            let step = if self.is(")") { None } else { Some(self.expression()?) };
            StmtKind::For { head: Head { init, condition }, step, body }
        };
        self.expect(")").map(|()| stmt(kind, self.since(start)))
    }

    fn try_statement(&mut self) -> Result<Stmt> {
        let span = self.bump().span;
        Ok(stmt(StmtKind::Try(self.braced()?, self.handlers()?), span))
    }

    pub(super) fn handlers(&mut self) -> Result<Vec<Handler>> {
        let mut handlers = Vec::new();
        while handlers.is_empty() || self.is("catch") {
            let start = self.here();
            let mark = self.undo.len();
            self.expect("catch")?;
            self.expect("(")?;
            let param = if self.eat("...") { None } else { Some(self.type_name()?) };
            self.expect(")")?;
            if let Some(param) = &param {
                self.declare(&param.declarator.name, false);
            }
            handlers.push(Handler { param, span: self.since(start), block: self.braced()? });
            self.reveal(mark);
        }
        Ok(handlers)
    }
}
