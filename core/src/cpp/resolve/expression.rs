//! Expressions, other than operators and calls.

use super::initialize::Init;
use super::scope::Entity;
use super::{Resolver, braces, lvalue, node, prvalue};
use crate::cpp::ast::{self, Cast, ExprKind as Written};
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

impl<'a> Resolver<'a> {
    pub(super) fn expression(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        match expr.kind {
            Written::Braces(_) => invalid(expr.span, "a list in braces cannot stand here"),
            _ => self.argument(expr),
        }
    }

    pub(super) fn arguments(&mut self, list: &'a [ast::Expr]) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        for expr in list {
            arguments.push(self.argument(expr)?);
        }
        Ok(arguments)
    }

    /// An expression, or a list in braces.
    pub(super) fn argument(&mut self, expr: &'a ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            Written::Braces(items) => self
                .arguments(items)
                .map(|items| prvalue(ExprKind::Aggregate(items), Type::VOID, span)),
            Written::Prefix(op, operand) => {
                self.expression(operand).and_then(|operand| self.prefix(op, operand, span))
            }
            Written::Postfix(op, operand) => {
                self.expression(operand).and_then(|operand| self.postfix(op, operand, span))
            }
            Written::Binary(op, left, right) => {
                let left = self.expression(left)?;
                let right = if op == "=" { self.argument(right) } else { self.expression(right) }?;
                self.binary(op, left, right, span)
            }
            Written::Conditional(condition, then, otherwise) => {
                let condition = self.expression(condition)?;
                let then = self.expression(then)?;
                let otherwise = self.expression(otherwise)?;
                self.conditional(condition, then, otherwise, span)
            }
            Written::Call(callee, arguments) => self.call(callee, arguments, span),
            Written::Member(object, name) => {
                self.expression(object).and_then(|object| self.member(object, name, span))
            }
            Written::Construct(ty, initializer) => self.construction(ty, initializer, span),
            Written::Cast(cast, ty, operand) => {
                let ty = self.type_name(ty)?;
                let operand = self.expression(operand)?;
                self.explicit_cast(*cast, operand, ty, span)
            }
            Written::New(ty, initializer) => self.allocation(ty, initializer, span),
            Written::Delete(pointer) => {
                self.expression(pointer).and_then(|pointer| self.deletion(pointer, span))
            }
            Written::Throw(value) => self.throw(value.as_ref(), span),
            other => self.leaf(other, span),
        }
    }

    /// One that evaluates no other.
    fn leaf(&mut self, expr: &'a Written, span: Span) -> Result<Expr> {
        let throws = self.throws;
        let size = Type::from(Int::UnsignedLong);
        let (value, ty) = match expr {
            Written::Name(name)
                if matches!(&*name.last, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") =>
            {
                return self.own_name(name).map(|text| self.string(text.into(), span));
            }
            Written::Name(name) => {
                return self.look_up(name).and_then(|entity| self.entity(entity, None, name));
            }
            Written::This => {
                return self
                    .this(span)
                    .map(|this| prvalue(ExprKind::This, self.program.pointer_to(this.ty), span));
            }
            Written::String(bytes) => return Ok(self.string(bytes.clone(), span)),
            Written::Literal(value, ty) => (*value, *ty),
            Written::SizeOf(operand) => (
                self.expression(operand).and_then(|operand| self.size_of(operand.ty, span))?.into(),
                size,
            ),
            Written::SizeOfType(ty) => (
                self.type_name(ty)
                    .and_then(|ty| self.size_of(self.program.without_reference(ty), span))?
                    .into(),
                size,
            ),
            Written::AlignOf(ty) => (
                self.type_name(ty)
                    .and_then(|ty| self.layout(self.program.without_reference(ty), span))?
                    .1
                    .into(),
                size,
            ),
            Written::Noexcept(operand) => {
                (self.expression(operand).map(|_| self.throws == throws)?.into(), Type::BOOL)
            }
            _ => unreachable!("`argument` takes the rest"),
        };
        self.throws = throws;
        Ok(prvalue(ExprKind::Int(value), ty, span))
    }

    fn string(&mut self, bytes: Vec<u8>, span: Span) -> Expr {
        let ty =
            self.program.array_of(Type::from(Int::Char).const_if(true), bytes.len() as u32 + 1);
        lvalue(ExprKind::String(bytes), ty, span)
    }

    /// The text of `__func__`, or that of `__PRETTY_FUNCTION__` as Clang spells it.
    fn own_name(&self, which: &ast::Name) -> Result<String> {
        let program = &self.program;
        let refuse = || unsupported(which.span, format!("`{which}` in this place"));
        let function = self.frame.function.map(|function| &program[function]);
        let Some(Function { name, role, signature, is_const, .. }) =
            function.filter(|function| function.name.text != "operator")
        else {
            return refuse();
        };
        if which.last != "__PRETTY_FUNCTION__" {
            return Ok(name.text.to_string());
        }
        let mut result = match (role, name.owner) {
            (Role::Constructor(_) | Role::Destructor(_), _) => String::new(),
            (Role::Free, Owner::Class(_)) => format!("static {}", program.spell(signature.result)),
            _ => program.spell(signature.result),
        };
        if !result.is_empty() && !result.ends_with(['*', '&']) {
            result.push(' ');
        }
        let params: Vec<_> = signature.params.iter().map(|&ty| program.spell(ty)).collect();
        let text = format!(
            "{result}{}({}){}",
            program.qualified(name),
            params.join(", "),
            if *is_const { " const" } else { "" }
        );
        let mut outward = std::iter::successors(Some(name), |name| program.name_of(name.owner));
        let is_hidden = outward.any(|name| {
            matches!(name.owner, Owner::Function(_)) || name.text.starts_with("_GLOBAL_")
        });
        if is_hidden
            || signature.is_variadic
            || params.iter().any(|param| param.contains(['(', '[']))
        {
            refuse()
        } else {
            Ok(text)
        }
    }

    pub(super) fn this_object(&mut self, ty: Type, span: Span) -> Expr {
        lvalue(
            ExprKind::Deref(prvalue(ExprKind::This, self.program.pointer_to(ty), span)),
            ty,
            span,
        )
    }

    /// `*this`.
    fn this(&mut self, span: Span) -> Result<Expr> {
        match self.frame.this {
            Some(ty) => Ok(self.this_object(ty, span)),
            None => invalid(span, "there is no `this` here"),
        }
    }

    /// What the reference in `slot` refers to. Any other place stays.
    fn through(&self, slot: Expr) -> Expr {
        let ty = slot.ty;
        let span = slot.span;
        if !ty.is_reference() {
            return slot;
        }
        lvalue(
            ExprKind::Deref(prvalue(ExprKind::Load(slot), ty, span)),
            self.program.inner(ty),
            span,
        )
    }

    pub(super) fn variable(&self, variable: VariableId, span: Span) -> Expr {
        self.through(lvalue(ExprKind::Variable(variable), self.program[variable].ty, span))
    }

    /// Where the field is kept, in an object of that very class.
    pub(super) fn slot(&self, object: Expr, class: ClassId, index: usize) -> Expr {
        let is_const = object.ty.is_const && !self.facts(class).fields[index].is_mutable;
        let category = object.category;
        let span = object.span;
        node(
            ExprKind::Field(object, index),
            self.program[class].fields[index].ty.const_if(is_const),
            category,
            span,
        )
    }

    /// The value of what `name` was found to be, in `object` if that was written before it.
    pub(super) fn entity(
        &mut self,
        entity: Entity,
        object: Option<Expr>,
        name: &ast::Name,
    ) -> Result<Expr> {
        let span = name.span;
        let value = match entity {
            Entity::Field(class, index) => {
                let object = object.map_or_else(|| self.this(span), Ok)?;
                if self.distance(object.ty, TypeKind::Class(class).into()).is_none() {
                    return invalid(
                        span,
                        format!("`{name}` belongs to an object of another class"),
                    );
                }
                let object = self.upcast(object, class);
                return Ok(self.through(self.slot(object, class, index)));
            }
            Entity::Variable(id) => {
                let variable = &self.program[id];
                let is_ours = self.frame.function.map(Owner::Function) == Some(variable.name.owner);
                match variable.constant {
                    _ if self.has_auto(variable.ty) => {
                        return invalid(span, format!("`{name}` has no type yet"));
                    }
                    _ if is_ours || matches!(variable.storage, Storage::Static { .. }) => {
                        self.variable(id, span)
                    }
                    Some(value) => prvalue(ExprKind::Int(value), variable.ty, span),
                    None => {
                        return invalid(span, format!("`{name}` is a local of another function"));
                    }
                }
            }
            Entity::Enumerator(value, ty) => prvalue(ExprKind::Int(value), ty, span),
            Entity::Functions(functions) => match functions[..] {
                [function] if self.program[function].role == Role::Free => {
                    self.function_value(function, span)?
                }
                [_] => {
                    return unsupported(
                        span,
                        format!("pointers to members, and `{name}` is not called"),
                    );
                }
                _ => {
                    return unsupported(
                        span,
                        format!("addresses of overloaded functions (`{name}`)"),
                    );
                }
            },
            Entity::Type(_) | Entity::Namespace(_) => {
                return invalid(span, format!("`{name}` is not a value"));
            }
        };
        Ok(self.after(object, value))
    }

    /// `value`, once `effect` has been evaluated.
    pub(super) fn after(&mut self, effect: Option<Expr>, value: Expr) -> Expr {
        let Some(effect) = effect else { return value };
        let ty = value.ty;
        let category = value.category;
        let span = value.span;
        node(ExprKind::Comma(self.discarded(effect), value), ty, category, span)
    }

    pub(super) fn find_member(&mut self, object: &Expr, name: &ast::Name) -> Result<Entity> {
        let Some(class) = object.ty.class() else {
            return invalid(
                name.span,
                format!("`{}` has no members", self.program.spell(object.ty)),
            );
        };
        self.layout(object.ty, name.span)?;
        let own = self.facts(class).scope;
        let scope = self
            .within(own, |this| this.qualifier(name))
            .or_else(|_| self.qualifier(name))?
            .unwrap_or(own);
        match self.find_in(scope, &name.last) {
            Some(found) => self.accessible(found, name),
            None if self.program.qualified(&self.program[class].name).starts_with("std::") => {
                unsupported(
                    name.span,
                    format!("`{}::{name}`", self.program.spell(object.ty.plain())),
                )
            }
            None => invalid(
                name.span,
                format!("`{}` has no member `{name}`", self.program.spell(object.ty)),
            ),
        }
    }

    pub(super) fn member(&mut self, object: Expr, name: &ast::Name, span: Span) -> Result<Expr> {
        let entity = self.find_member(&object, name)?;
        let object = self.materialized(object);
        let mut value = self.entity(entity, Some(object), name)?;
        value.span = span;
        Ok(value)
    }

    fn construction(
        &mut self,
        ty: &'a ast::TypeName,
        initializer: &'a ast::Initializer,
        span: Span,
    ) -> Result<Expr> {
        let ty = self.type_name(ty)?;
        let init = self.init(initializer)?;
        self.temporary_of(ty, init, span)
    }

    /// `T(...)` or `T{...}`.
    pub(super) fn temporary_of(&mut self, ty: Type, init: Init, span: Span) -> Result<Expr> {
        match init {
            Init::Direct(mut values) if values.len() == 1 && braces(&values[0]).is_none() => {
                self.explicit_cast(Cast::Any, values.remove(0), ty, span)
            }
            Init::Direct(values) if values.is_empty() && ty.kind == TypeKind::Void => {
                Ok(prvalue(ExprKind::Nothing, ty, span))
            }
            _ => self.initialize(ty, init, span).map(|value| self.dereferenced(value)),
        }
    }

    fn allocation(
        &mut self,
        ty: &'a ast::TypeName,
        initializer: &'a ast::Initializer,
        span: Span,
    ) -> Result<Expr> {
        let ty = self.type_name(ty)?;
        let init = self.init(initializer)?;
        let ty = self.deduce(ty, &init, span)?;
        if ty.is_array() || ty.is_reference() {
            return unsupported(span, "`new` of arrays");
        }
        let value = self.initialize(ty, init, span)?;
        Ok(prvalue(ExprKind::New(value), self.program.pointer_to(ty), span))
    }

    fn deletion(&mut self, pointer: Expr, span: Span) -> Result<Expr> {
        let pointer = self.scalar(pointer)?;
        if !pointer.ty.is_pointer() {
            return invalid(span, "`delete` needs a pointer");
        } else if self
            .program
            .inner(pointer.ty)
            .class()
            .is_some_and(|class| self.facts(class).is_exception)
        {
            return unsupported(span, "virtual functions (the destructor of `std::exception`)");
        }
        self.layout(self.program.inner(pointer.ty), span)?;
        Ok(prvalue(ExprKind::Delete(pointer), Type::VOID, span))
    }

    fn throw(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Result<Expr> {
        let thrown = |value| {
            let value = self.expression(value)?;
            let ty = self.decayed(value.ty);
            self.convert_leaving(value, ty, self.frame.first_in_try)
        };
        let value = value.map(thrown).transpose()?;
        self.throws += 1;
        self.program.may_throw = true;
        Ok(prvalue(ExprKind::Throw(value), Type::VOID, span))
    }
}
