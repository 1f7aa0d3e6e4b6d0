//! Statements. An init statement or a condition variable becomes a declaration in a block around its own.

use super::initialize::Init;
use super::{Resolver, braces, prvalue, stmt};
use crate::cpp::ast;
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

impl<'a> Resolver<'a> {
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.frame.jumps.depth();
        let first = self.program.variables.len() as u32;
        let scope = self.new_scope(Some(self.scope), self.owner());
        let done = self.within(scope, work)?;
        self.frame.jumps.leave_to(depth);
        while let Some((variable, is_returned)) =
            self.frame.results.pop_if(|(variable, _)| variable.0 >= first)
        {
            if is_returned {
                self.program[variable].storage = Storage::Result;
            }
        }
        Ok(done)
    }

    pub(super) fn block(&mut self, statements: &'a [ast::Stmt]) -> Result<Vec<Stmt>> {
        self.scoped(|this| {
            let mut out = Vec::new();
            for statement in statements {
                this.statement(statement, &mut out)?;
            }
            Ok(out)
        })
    }

    fn statement(&mut self, statement: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        let span = statement.span;
        let resolved = match &*statement.kind {
            ast::StmtKind::Declaration(declaration) => return self.declaration(declaration, out),
            ast::StmtKind::Block(inner) => {
                self.block(inner).map(|block| stmt(StmtKind::Block(block), span))
            }
            ast::StmtKind::If { head, then, otherwise } => {
                self.headed(head.init.as_ref(), span, |this, before| {
                    this.if_statement(head, [then, otherwise], before, span)
                })
            }
            ast::StmtKind::Switch(head, body) => {
                self.headed(head.init.as_ref(), span, |this, before| {
                    this.switch(head, body, before, span)
                })
            }
            ast::StmtKind::While(head, body) => {
                self.headed(None, span, |this, _| this.looping(head, None, body, span))
            }
            ast::StmtKind::For { head, step, body } => {
                self.headed(head.init.as_ref(), span, |this, _| {
                    this.looping(head, Some(step), body, span)
                })
            }
            ast::StmtKind::RangeFor { init, variable, range, body } => {
                self.headed(init.as_ref(), span, |this, before| {
                    this.range_for(variable, range, body, before, span)
                })
            }
            ast::StmtKind::Do(body, condition) => self.do_statement(body, condition, span),
            ast::StmtKind::Try(body, handlers) => self.try_statement(body, handlers, span),
            simple => self.simple_statement(simple, span),
        };
        resolved.map(|resolved| out.push(resolved))
    }

    /// One that holds no other.
    fn simple_statement(&mut self, statement: &'a ast::StmtKind, span: Span) -> Result<Stmt> {
        let jumps = &mut self.frame.jumps;
        let kind = match statement {
            ast::StmtKind::Expr(expr) => StmtKind::Expr(self.effect(expr)?),
            ast::StmtKind::Return(value) => self.return_statement(value.as_ref(), span)?,
            ast::StmtKind::Label(name) => {
                jumps.label(name, span).map(|()| StmtKind::Label(name.clone()))?
            }
            ast::StmtKind::Goto(name) => {
                jumps.goto(name, span);
                StmtKind::Goto(name.clone())
            }
            ast::StmtKind::Case(value) => {
                let ty = jumps.switches.last().map_or(Int::Signed.into(), |switch| switch.ty);
                let value = value.as_ref().map(|value| self.constant_value(value)).transpose()?;
                let value = value
                    .map(|(value, _)| self.program.int(ty).map_or(value, |int| int.wrap(value)));
                self.frame.jumps.case(value, span)?;
                StmtKind::Case(value.map(|value| (value, ty)))
            }
            ast::StmtKind::Break if jumps.loops + jumps.switches.len() > 0 => StmtKind::Break,
            ast::StmtKind::Continue if jumps.loops > 0 => StmtKind::Continue,
            _ => return invalid(span, "there is no loop around this"),
        };
        Ok(stmt(kind, span))
    }

    fn effect(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        self.expression(expr).map(|expr| self.discarded(expr))
    }

    /// `make` may add declarations to stand before what it returns.
    fn headed(
        &mut self,
        init: Option<&'a ast::Stmt>,
        span: Span,
        make: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<Stmt>,
    ) -> Result<Stmt> {
        self.scoped(|this| {
            let mut before = Vec::new();
            init.map_or(Ok(()), |init| this.statement(init, &mut before))?;
            let main = make(this, &mut before)?;
            if before.is_empty() {
                return Ok(main);
            }
            before.push(main);
            Ok(stmt(StmtKind::Block(before), span))
        })
    }

    /// The value to test. If the condition declares a variable, that comes to stand last in `before`.
    fn tested(&mut self, head: &'a ast::Head, before: &mut Vec<Stmt>, span: Span) -> Result<Expr> {
        let Some(condition) = &head.condition else {
            return invalid(span, "the condition is missing");
        };
        if let ast::StmtKind::Expr(expr) = &*condition.kind {
            return self.expression(expr);
        }
        let count = before.len();
        self.statement(condition, before)?;
        match before.last().map(|last| &*last.kind) {
            Some(&StmtKind::Declare(variable, _)) if before.len() == count + 1 => {
                Ok(self.variable(variable, condition.span))
            }
            _ => invalid(condition.span, "a condition declares one local variable"),
        }
    }

    fn if_statement(
        &mut self,
        head: &'a ast::Head,
        [then, otherwise]: [&'a [ast::Stmt]; 2],
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> Result<Stmt> {
        let condition = self.tested(head, before, span).and_then(|value| self.condition(value))?;
        Ok(stmt(
            StmtKind::If { condition, then: self.block(then)?, otherwise: self.block(otherwise)? },
            span,
        ))
    }

    fn switch(
        &mut self,
        head: &'a ast::Head,
        body: &'a [ast::Stmt],
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> Result<Stmt> {
        let value = self.tested(head, before, span).and_then(|value| self.scalar(value))?;
        let Some(int) = self.program.promoted(value.ty).or(self.program.int(value.ty)) else {
            return invalid(value.span, "a `switch` needs an integer or an enum");
        };
        self.frame.jumps.open_switch(int.into());
        let body = self.block(body)?;
        self.frame.jumps.switches.pop();
        Ok(stmt(StmtKind::Switch(self.cast(value, int.into()), body), span))
    }

    fn loop_body(&mut self, body: &'a [ast::Stmt]) -> Result<Vec<Stmt>> {
        self.frame.jumps.loops += 1;
        let body = self.block(body);
        self.frame.jumps.loops -= 1;
        body
    }

    /// A `for` has a place for a step.
    fn looping(
        &mut self,
        head: &'a ast::Head,
        step: Option<&'a Option<ast::Expr>>,
        body: &'a [ast::Stmt],
        span: Span,
    ) -> Result<Stmt> {
        let mut before = Vec::new();
        let condition = match (&head.condition, step) {
            (None, Some(_)) => prvalue(ExprKind::Int(1), Type::BOOL, span),
            _ => self.tested(head, &mut before, span).and_then(|value| self.condition(value))?,
        };
        let variable = before.pop().and_then(declared);
        let is_for = step.is_some();
        let step = step.and_then(Option::as_ref).map(|step| self.effect(step)).transpose()?;
        Ok(stmt(
            StmtKind::Loop(Loop { is_for, variable, condition, step, body: self.loop_body(body)? }),
            span,
        ))
    }

    fn do_statement(
        &mut self,
        body: &'a [ast::Stmt],
        condition: &'a ast::Expr,
        span: Span,
    ) -> Result<Stmt> {
        let body = self.loop_body(body)?;
        let value = self.expression(condition)?;
        Ok(stmt(StmtKind::Do(body, self.condition(value)?), span))
    }

    fn helper_variable(
        &mut self,
        name: &str,
        ty: Type,
        value: Expr,
        out: &mut Vec<Stmt>,
    ) -> Result<Expr> {
        let span = value.span;
        let variable = self.hidden_variable(name, ty, value.span);
        out.push(self.define_local(variable, Init::Copy(value))?);
        Ok(self.variable(variable, span))
    }

    fn range_for(
        &mut self,
        variable: &'a ast::TypeName,
        range: &'a ast::Expr,
        body: &'a [ast::Stmt],
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> Result<Stmt> {
        let mut each = self.range_loop(variable, range, before, span)?;
        each.body.append(&mut self.loop_body(body)?);
        Ok(stmt(StmtKind::Loop(each), span))
    }

    /// Its body only declares the variable so far.
    fn range_loop(
        &mut self,
        variable: &'a ast::TypeName,
        range: &'a ast::Expr,
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> Result<Loop> {
        let range = self.argument(range)?;
        let auto = Type::from(TypeKind::Auto);
        let any_reference = self.program.reference_to(auto, true);
        let range = self.helper_variable("__range", any_reference, range, before)?;
        let (begin, end) = match range.ty.kind {
            TypeKind::Array(_, length) => (
                range.clone(),
                self.binary(
                    "+",
                    range,
                    prvalue(ExprKind::Int(length.into()), Int::Long.into(), span),
                    span,
                )?,
            ),
            TypeKind::Class(_) => {
                let name = |text: &str| ast::Name {
                    last: text.into(),
                    span: range.span,
                    ..ast::Name::default()
                };
                (
                    self.call_member(range.clone(), &name("begin"), Vec::new(), span)?,
                    self.call_member(range.clone(), &name("end"), Vec::new(), span)?,
                )
            }
            _ => return invalid(range.span, "a range is an array, or has `begin` and `end`"),
        };
        let begin = self.helper_variable("__begin", auto, begin, before)?;
        let end = self.helper_variable("__end", auto, end, before)?;
        let condition = self
            .binary("!=", begin.clone(), end, span)
            .and_then(|differ| self.condition(differ))?;
        let step = self.prefix("++", begin.clone(), span).map(|step| self.discarded(step))?;
        let element = self.prefix("*", begin, span)?;
        let ty = self.type_name(variable)?;
        let name = &variable.declarator.name;
        let variable = self.new_local(&name.last, ty, name.span)?;
        let body = vec![self.define_local(variable, Init::Copy(element))?];
        Ok(Loop { is_for: true, variable: None, condition, step: Some(step), body })
    }

    fn return_statement(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Result<StmtKind> {
        let function = self.frame.function.expect("statements are in functions");
        let value = value.map(|value| self.argument(value)).transpose()?;
        let mut ty = self.program[function].signature.result;
        if self.has_auto(ty) {
            ty = value
                .clone()
                .map_or(Ok(Type::VOID), |value| self.deduce(ty, &Init::Copy(value), span))?;
            self.program[function].signature.result = ty;
        }
        let named = value.as_ref().and_then(|value| match value.kind {
            ExprKind::Variable(variable)
                if value.ty.kind == ty.kind && value.category == Category::Lvalue =>
            {
                Some(variable)
            }
            _ => None,
        });
        self.frame.results.retain_mut(|(variable, is_returned)| {
            *is_returned = Some(*variable) == named;
            *is_returned
        });
        let value = match value {
            None if ty.kind == TypeKind::Void => None,
            Some(value)
                if ty.kind == TypeKind::Void
                    && value.ty.kind == TypeKind::Void
                    && braces(&value).is_none() =>
            {
                Some(value)
            }
            Some(value) if ty.kind != TypeKind::Void => Some(self.convert_leaving(value, ty, 0)?),
            _ => {
                return invalid(
                    span,
                    format!("this function returns `{}`", self.program.spell(ty)),
                );
            }
        };
        Ok(StmtKind::Return { value, named })
    }

    /// For `return` and `throw`: a local object from number `first` on is moved if it can be.
    pub(super) fn convert_leaving(
        &mut self,
        mut value: Expr,
        to: Type,
        first: u32,
    ) -> Result<Expr> {
        let slot = match &value.kind {
            ExprKind::Deref(address) => {
                if let ExprKind::Load(slot) = &address.kind {
                    slot
                } else {
                    &value
                }
            }
            _ => &value,
        };
        let may_move = matches!(slot.kind, ExprKind::Variable(variable) if variable.0 >= first && matches!(self.program[variable].storage, Storage::Local))
            && matches!(
                slot.ty.kind,
                TypeKind::Class(_) | TypeKind::Reference { is_rvalue: true, .. }
            );
        if may_move && !to.is_reference() {
            value.category = Category::Xvalue;
            let throws = self.throws;
            let moved = self.convert(value.clone(), to);
            if moved.is_ok() {
                return moved;
            }
            (self.throws, value.category) = (throws, Category::Lvalue);
        }
        self.convert(value, to)
    }

    fn try_statement(
        &mut self,
        body: &'a [ast::Stmt],
        handlers: &'a [ast::Handler],
        span: Span,
    ) -> Result<Stmt> {
        let (body, handlers) = self.guarded(|this| this.block(body), handlers)?;
        Ok(stmt(StmtKind::Try(body, handlers), span))
    }

    pub(super) fn guarded(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<Vec<Stmt>>,
        written: &'a [ast::Handler],
    ) -> Result<(Vec<Stmt>, Vec<Handler>)> {
        let outer =
            std::mem::replace(&mut self.frame.first_in_try, self.program.variables.len() as u32);
        let body = self.scoped(|this| {
            this.frame.jumps.enter("into a `try`".into());
            body(this)
        })?;
        self.frame.first_in_try = outer;
        let mut handlers: Vec<Handler> = Vec::new();
        for handler in written {
            if handlers.last().is_some_and(|last| last.param.is_none()) {
                return invalid(handler.span, "`catch (...)` has to come last");
            }
            handlers.push(self.scoped(|this| this.handler(handler))?);
        }
        Ok((body, handlers))
    }

    fn handler(&mut self, written: &'a ast::Handler) -> Result<Handler> {
        self.frame.jumps.enter("into a handler".into());
        let mut copy = None;
        let param =
            written.param.as_ref().map(|param| self.caught(param, &mut copy)).transpose()?;
        Ok(Handler {
            param,
            copy: copy.and_then(declared),
            block: self.block(&written.block)?,
            span: written.span,
        })
    }

    fn caught(&mut self, param: &'a ast::TypeName, copy: &mut Option<Stmt>) -> Result<VariableId> {
        let ty = self.type_name(param)?;
        let name = &param.declarator.name;
        let ty = self.decayed(ty).const_if(ty.is_const);
        if self.has_auto(ty) || self.program.without_reference(ty).is_array() {
            return unsupported(name.span, "handlers for `auto` and for arrays");
        }
        self.layout(self.program.without_reference(ty), name.span)?;
        let variable = self.new_local(&name.last, ty, name.span)?;
        if ty.class().is_none() {
            return Ok(variable);
        }
        let reference = self.program.reference_to(ty.plain(), false);
        let exception = self.hidden_variable("__exception", reference, name.span);
        *copy = Some(self.define_local(variable, Init::Copy(self.variable(exception, name.span)))?);
        self.frame.results.pop_if(|(last, _)| *last == variable);
        Ok(exception)
    }
}

/// The variable of a declaration, and its value.
fn declared(statement: Stmt) -> Option<(VariableId, Expr)> {
    if let StmtKind::Declare(variable, value) = *statement.kind {
        Some((variable, value))
    } else {
        None
    }
}
