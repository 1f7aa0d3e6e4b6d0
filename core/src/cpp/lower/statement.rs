//! Statements.

use super::Lowering;
use super::cleanup::{Action, Cleanup};
use super::writer::{Extent, Value};
use crate::cpp::program::*;
use crate::cpp::types::{Type, TypeKind};

impl<'p> Lowering<'_, 'p> {
    /// The objects that it declares die at its end.
    fn block(&mut self, block: &'p [Stmt]) {
        self.open_storage(Extent::Block);
        self.statements(block);
        self.out.close_storage();
    }

    /// The same, but their storage stays.
    pub(super) fn statements(&mut self, statements: &'p [Stmt]) {
        let depth = self.cleanups.len();
        let at = self.out.at;
        statements.iter().for_each(|stmt| self.statement(stmt));
        self.close_to(depth);
        self.out.at = at;
    }

    fn statement(&mut self, stmt: &'p Stmt) {
        self.out.at = stmt.span;
        match &*stmt.kind {
            StmtKind::Expr(expr) => self.effect(expr),
            StmtKind::Declare(variable, value) => {
                self.declare(*variable, value).into_iter().for_each(|cleanup| self.open(cleanup));
                if self.returns.named.contains_key(variable) {
                    self.guard_returns();
                }
            }
            StmtKind::Once(variable, value) => self.once(*variable, value),
            StmtKind::BuildPart { place, value } => self.build_part(place, value),
            StmtKind::DestroyPart(place) => {
                let address = self.evaluate(place);
                self.open(Cleanup::new(Action::Destroy(address, place.ty), stmt.span));
            }
            StmtKind::Block(block) => {
                self.out.line("cir.scope {".into());
                self.block(block);
                self.out.close_quietly("}".into());
            }
            StmtKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise)
            }
            StmtKind::Switch(value, body) => self.switch(value, body),
            StmtKind::Loop(each) => self.looping(each),
            StmtKind::Do(body, condition) => self.do_statement(body, condition),
            StmtKind::Case(value) => self.case(*value, &[]),
            StmtKind::Label(name) => self.out.label(name),
            StmtKind::Goto(name) => self.out.end(format!("cir.goto \"{name}\"")),
            StmtKind::Break => self.out.end("cir.break".into()),
            StmtKind::Continue => self.out.end("cir.continue".into()),
            StmtKind::Return { value, named } => self.return_statement(value.as_ref(), *named),
            StmtKind::Try(body, handlers) => self.try_statement(body, handlers),
        }
    }

    pub(super) fn effect(&mut self, expr: &'p Expr) {
        self.full_expression(|this| _ = this.evaluate(expr));
    }

    fn scalar(&mut self, expr: &'p Expr) -> Value {
        self.full_value(expr.ty, |this| this.evaluate(expr))
    }

    /// The cleanups that are due afterwards, in the order of construction.
    fn declare(&mut self, variable: VariableId, value: &'p Expr) -> Vec<Cleanup> {
        let slot = self.declared_slot(variable, !matches!(value.kind, ExprKind::Nothing));
        let Variable { ty, storage, .. } = &self.program[variable];
        let mut cleanups = self.build_whole(slot, *ty, value);

        if matches!(storage, Storage::Result)
            && self.program.destructor(*ty).is_some()
            && let Some(own) = cleanups.last_mut()
        {
            let flag = self.alloca("nrvo", Type::BOOL, false);
            self.out.set(flag, false);
            self.returns.named.insert(variable, flag);
            own.flag = Some((flag, false));
        }
        cleanups
    }

    fn build_part(&mut self, place: &'p Expr, value: &'p Expr) {
        if matches!(value.kind, ExprKind::Nothing) && self.program.destructor(place.ty).is_none() {
            return;
        }
        let address = self.evaluate(place);
        for cleanup in self.build_whole(address, place.ty, value) {
            self.guard(Some(cleanup));
        }
    }

    fn once(&mut self, variable: VariableId, value: &'p Expr) {
        let guard =
            value!(self, "cir.get_global @{} : !cir.ptr<!cir.bool>", self.module.guard(variable));
        let is_done = self.load(guard, Type::BOOL);
        let is_due = value!(self, "cir.not {is_done} : !cir.bool");
        emit!(self, "cir.if {is_due} {{");
        self.full_expression(|this| _ = this.build_static(variable, value));
        self.out.set(guard, true);
        self.out.close_quietly("}".into());
    }

    fn if_statement(&mut self, condition: &'p Expr, then: &'p [Stmt], otherwise: &'p [Stmt]) {
        emit!(self, "cir.if {} {{", self.scalar(condition));
        self.block(then);
        if !otherwise.is_empty() {
            self.out.close_quietly("} else {".into());
            self.block(otherwise);
        }
        self.out.close_quietly("}".into());
    }

    /// Each case that stands directly in the body holds the statements up to the next.
    fn switch(&mut self, value: &'p Expr, body: &'p [Stmt]) {
        let at = self.out.at;
        self.open_storage(Extent::Block);
        emit!(self, "cir.switch({} : {}) {{", self.scalar(value), self.ty(value.ty));
        for run in body.chunk_by(|_, next| !matches!(*next.kind, StmtKind::Case(_))) {
            self.out.at = run[0].span;
            match *run[0].kind {
                StmtKind::Case(value) => self.case(value, &run[1..]),
                _ => self.statements(run),
            }
        }
        self.out.at = at;
        self.out.close("}".into());
        self.out.close_storage();
    }

    fn case(&mut self, value: Option<(i128, Type)>, block: &'p [Stmt]) {
        match value {
            Some((value, ty)) => {
                emit!(self, "cir.case(equal, [{}]) {{", self.module.spelling.constant(value, ty))
            }
            None => emit!(self, "cir.case(default, []) {{"),
        }
        self.statements(block);
        self.out.close("}".into());
    }

    fn test(&mut self, condition: &'p Expr) {
        let text = format!("cir.condition({})", self.scalar(condition));
        self.out.end(text);
    }

    fn looping(&mut self, each: &'p Loop) {
        let at = self.out.at;
        self.open_storage(Extent::Block);
        self.out.line(if each.is_for { "cir.for : cond {" } else { "cir.while {" }.into());
        let cleanups = each
            .variable
            .as_ref()
            .map_or(Vec::new(), |(variable, value)| self.condition_variable(*variable, value));
        self.test(&each.condition);
        self.out.close(if each.is_for { "} body {" } else { "} do {" }.into());

        let depth = self.cleanups.len();
        self.cleanups.extend(cleanups.iter().map(|cleanup| cleanup.unwritten()));
        self.block(&each.body);
        self.cleanups.truncate(depth);

        if each.is_for {
            self.out.close("} step {".into());
            each.step.iter().for_each(|step| self.effect(step));
        }
        if !cleanups.is_empty() {
            self.out.close(format!("}} cleanup {} {{", self.cleanup_kind()));
            cleanups.into_iter().rev().for_each(|cleanup| self.perform(cleanup));
            self.out.at = at;
        }
        self.out.close("}".into());
        self.out.close_storage();
    }

    /// The loop's cleanup also runs if the initializer throws, so then a flag has to hold it back.
    fn condition_variable(&mut self, variable: VariableId, value: &'p Expr) -> Vec<Cleanup> {
        let start = self.out.mark();
        let throws = self.throws;
        let mut cleanups = self.declare(variable, value);
        if self.throws > throws && !cleanups.is_empty() {
            let flag = self.alloca("cleanup.isactive", Type::BOOL, false);
            self.out.insert(start, |out| out.set(flag, false));
            self.out.set(flag, true);
            for cleanup in &mut cleanups {
                match cleanup.flag {
                    Some((own, wanted)) => self.out.insert(start, |out| out.set(own, !wanted)),
                    None => cleanup.flag = Some((flag, true)),
                }
            }
        }
        cleanups
    }

    fn do_statement(&mut self, body: &'p [Stmt], condition: &'p Expr) {
        self.out.line("cir.do {".into());
        self.block(body);
        self.out.close("} while {".into());
        self.test(condition);
        self.out.close("}".into());
    }

    fn try_statement(&mut self, body: &'p [Stmt], handlers: &'p [Handler]) {
        let at = self.out.at;
        let depth = self.cleanups.len();
        self.open_storage(Extent::Block);
        self.out.line("cir.try {".into());
        let outer = std::mem::replace(&mut self.unwinds, self.program.may_throw);
        self.guard_returns();
        self.block(body);
        self.close_to(depth);
        self.unwinds = outer;

        for handler in handlers {
            self.begin_catch(handler);
            if let Some((variable, value)) = &handler.copy {
                let cleanups = self.terminating(|this| this.declare(*variable, value));
                cleanups.into_iter().for_each(|cleanup| self.open(cleanup));
            }
            self.block(&handler.block);
            self.close_to(depth);
        }
        self.out.at = at;
        if handlers.iter().all(|handler| handler.param.is_some()) {
            let token = self.out.argument();
            self.out.close(format!("}} unwind ({token}: !cir.eh_token) {{"));
            self.out.end(format!("cir.resume {token} : !cir.eh_token"));
        }
        self.out.close("}".into());
        self.out.close_storage();
    }

    fn begin_catch(&mut self, handler: &Handler) {
        self.out.at = handler.span;
        let param = handler.param.map(|param| (param, self.program[param].ty));
        let what = param.map_or("all".into(), |(_, ty)| {
            format!(
                "[type #cir.global_view<@{}> : !cir.ptr<!u8i>]",
                self.module.type_info(self.program.without_reference(ty), handler.span)
            )
        });
        let token = self.out.argument();
        let caught = self.out.fresh();
        let exception = self.out.fresh();
        self.out.close(format!("}} catch {what} ({token}: !cir.eh_token) {{"));
        emit!(
            self,
            "{caught}, {exception} = cir.begin_catch {token} : !cir.eh_token -> (!cir.catch_token, !cir.ptr<!void>)"
        );
        self.open(Cleanup::new(Action::EndCatch(caught), handler.span));
        if let Some((param, ty)) = param {
            let kind = match ty.kind {
                TypeKind::Reference { .. } => "reference",
                TypeKind::Pointer(_) => "pointer",
                _ => "scalar",
            };
            emit!(
                self,
                "cir.init_catch_param {kind} {exception} to {} : !cir.ptr<!void>, {}",
                self.declared_slot(param, false),
                self.pointer(ty)
            );
        }
    }
}
