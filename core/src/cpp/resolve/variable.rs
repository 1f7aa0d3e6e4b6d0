//! Local and static variables.

use super::initialize::Init;
use super::scope::Entity;
use super::{Resolver, constant, prvalue, stmt};
use crate::cpp::ast::{self, Words};
use crate::cpp::program::*;
use crate::cpp::types::{Type, TypeKind};
use crate::cpp::{Result, invalid};
use crate::text::Span;

impl<'a> Resolver<'a> {
    pub(super) fn hidden_variable(&mut self, name: &str, ty: Type, span: Span) -> VariableId {
        let name = Name { text: name.into(), owner: self.owner(), ordinal: 0, span };
        self.program.variables.push(Variable { name, ty, storage: Storage::Local, constant: None });
        VariableId(self.program.variables.len() as u32 - 1)
    }

    pub(super) fn new_local(&mut self, name: &str, ty: Type, span: Span) -> Result<VariableId> {
        let variable = self.hidden_variable(name, ty, span);
        if !name.is_empty() {
            self.bind(name, Entity::Variable(variable), span)?;
        }
        Ok(variable)
    }

    /// Completes the type of the variable from its initializer.
    fn initial_value(&mut self, variable: VariableId, init: Init) -> Result<Expr> {
        let span = self.program[variable].name.span;
        let mut ty = self.deduce(self.program[variable].ty, &init, span)?;
        let value = self.initialize(ty, init, span)?;
        if ty.is_array() {
            ty.kind = value.ty.kind;
        }
        self.layout(ty, span)?;
        self.program[variable].ty = ty;
        self.program[variable].constant =
            constant(&value).filter(|_| ty.is_const && !ty.is_pointer());
        Ok(value)
    }

    pub(super) fn define_local(&mut self, variable: VariableId, init: Init) -> Result<Stmt> {
        let mut value = self.initial_value(variable, init)?;
        extend(&mut value, &mut |_| Lifetime::Scope);
        let Variable { name, ty, .. } = &self.program[variable];
        if !matches!(value.kind, ExprKind::Nothing) || self.program.destructor(*ty).is_some() {
            self.frame.jumps.enter(format!("past the initialization of `{}`", name.text));
        }
        if ty.class().is_some_and(|class| self.program[class].is_pinned) {
            self.frame.results.push((variable, false));
        }
        Ok(stmt(StmtKind::Declare(variable, value), name.span))
    }

    pub(super) fn static_variable(
        &mut self,
        words: Words,
        item: &'a ast::Item,
        ty: Type,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let name = &item.declarator.name;
        let owner = self.owner();
        let is_local = matches!(owner, Owner::Function(_));
        let is_member = matches!(owner, Owner::Class(_));
        let variable = match self.own(self.scope, &name.last) {
            Some(&Entity::Variable(earlier)) if !is_local => earlier,
            _ if !name.qualifiers.is_empty() => return self.undeclared(name),
            _ => {
                let is_private = words.contains(Words::STATIC)
                    || ty.is_const && !words.intersects(Words::EXTERN | Words::INLINE);
                let variable = self.new_local(&name.last, ty, name.span)?;
                self.program[variable].name = self.new_name(&name.last, name.span);
                self.program[variable].storage =
                    Storage::Static { value: None, is_internal: is_private && !is_member };
                variable
            }
        };
        let Storage::Static { value: earlier, is_internal } = &self.program[variable].storage
        else {
            return self.undeclared(name);
        };
        let has_value = !matches!(item.initializer, ast::Initializer::None);
        let is_internal = *is_internal;
        let only_declares = words.contains(Words::EXTERN)
            || is_member && words.contains(Words::STATIC) && !words.contains(Words::INLINE);
        match earlier {
            _ if !has_value && (only_declares || is_member && earlier.is_some()) => return Ok(()),
            Some(_) => return invalid(name.span, format!("`{name}` is defined twice")),
            None if !matches!(ty.kind, TypeKind::Array(_, 0)) => self.program[variable].ty = ty,
            None => {}
        }
        let init = self.init(&item.initializer)?;
        let mut value = self.initial_value(variable, init)?;
        let ty = self.program[variable].ty;
        extend(&mut value, &mut |ty| {
            let holder = self.hidden_variable("", ty, name.span);
            self.program[holder].name = self.new_name(&format!("ref.tmp{}", holder.0), name.span);
            self.program[holder].storage = Storage::Static {
                value: Some(prvalue(ExprKind::Zero, ty, name.span)),
                is_internal: true,
            };
            Lifetime::Static(holder)
        });
        let mut first = prvalue(ExprKind::Nothing, ty, name.span);
        if self.is_known_at_link_time(&value) {
            std::mem::swap(&mut first, &mut value);
        }
        self.program[variable].storage = Storage::Static { value: Some(first), is_internal };
        match value.kind {
            ExprKind::Nothing if self.program.destructor(ty).is_none() => {}
            _ if is_local => out.push(stmt(StmtKind::Once(variable, value), name.span)),
            _ if words.contains(Words::INLINE) => self.inline_startup.push((variable, value)),
            _ => self.program.startup.push((variable, value)),
        }
        Ok(())
    }

    fn is_known_at_link_time(&self, value: &Expr) -> bool {
        let is_fixed = |place: &Expr| match place.kind {
            ExprKind::Variable(variable) => {
                matches!(self.program[variable].storage, Storage::Static { .. })
            }
            _ => matches!(place.kind, ExprKind::String(_) | ExprKind::Function(_)),
        };
        match &value.kind {
            ExprKind::Int(number) => *number == 0 || !value.ty.is_pointer(),
            ExprKind::Zero | ExprKind::Nothing => true,
            ExprKind::Address(place) | ExprKind::Cast(place) => is_fixed(place),
            ExprKind::Default(inner) => self.is_known_at_link_time(inner),
            ExprKind::Aggregate(items) => items.iter().all(|item| self.is_known_at_link_time(item)),
            ExprKind::Elements { first, rest, .. } => {
                rest.iter().all(|rest| matches!(rest.kind, ExprKind::Zero))
                    && first.iter().all(|item| self.is_known_at_link_time(item))
            }
            _ => false,
        }
    }
}

/// Gives a longer life to each temporary that a reference in `value` is bound to directly.
fn extend(value: &mut Expr, lifetime: &mut impl FnMut(Type) -> Lifetime) {
    let is_place = value.is_place();
    let ty = value.ty;
    match &mut value.kind {
        ExprKind::Address(place) if ty.is_reference() => extend(place, lifetime),
        ExprKind::Temporary(inner, life) => {
            *life = lifetime(ty);
            extend(inner, lifetime);
        }
        ExprKind::Field(inner, _)
        | ExprKind::Base(inner)
        | ExprKind::Element(inner, _)
        | ExprKind::Default(inner)
        | ExprKind::Comma(_, inner) => {
            extend(inner, lifetime);
        }
        ExprKind::Conditional(_, a, b) if is_place || ty.is_object() => {
            [a, b].into_iter().for_each(|arm| extend(arm, lifetime))
        }
        ExprKind::Aggregate(items) | ExprKind::Elements { first: items, .. } => {
            items.iter_mut().for_each(|item| extend(item, lifetime))
        }
        _ => {}
    }
}
