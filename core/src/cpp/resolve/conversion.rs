//! Conversions, implicit and explicit, and the binding of references.

use super::initialize::Init;
use super::ranking::Allow;
use super::{Resolver, braces, constant, node, prvalue};
use crate::cpp::ast::Cast;
use crate::cpp::program::*;
use crate::cpp::types::{Type, TypeKind};
use crate::cpp::{Result, invalid};
use crate::text::Span;

impl Resolver<'_> {
    /// The type of its value.
    pub(super) fn decayed(&mut self, ty: Type) -> Type {
        match ty.kind {
            TypeKind::Array(..) => self.program.pointer_to(self.program.inner(ty)),
            TypeKind::Function(_) => self.program.pointer_to(ty.plain()),
            _ => ty.plain(),
        }
    }

    /// Reads a scalar, and takes the address of an array or a function. An object of a class stays.
    pub(super) fn rvalue(&mut self, expr: Expr) -> Expr {
        let ty = self.decayed(expr.ty);
        let span = expr.span;
        let known = if let ExprKind::Variable(variable) = expr.kind {
            self.program[variable].constant
        } else {
            None
        };
        let kind = match expr.ty.kind {
            TypeKind::Array(..) => ExprKind::Cast(self.materialized(expr)),
            TypeKind::Function(_) => ExprKind::Address(expr),
            TypeKind::Class(_) | TypeKind::Void => return expr,
            _ if !expr.is_place() => return expr,
            _ => known.map_or(ExprKind::Load(expr), ExprKind::Int),
        };
        prvalue(kind, ty, span)
    }

    /// For a built-in operator, which takes an object for what it converts to.
    pub(super) fn scalar(&mut self, mut expr: Expr) -> Result<Expr> {
        if let Some(&(function, _)) = self.conversions(&expr, Allow::Implicit).first() {
            // If the others give other types, this one would be a guess.
            let result = |this: &Self, function: FunctionId| {
                this.program.without_reference(this.program[function].signature.result).plain()
            };
            let ty = result(self, function);
            let all = self.conversions(&expr, Allow::Implicit);
            if ty.class().is_none() && all.iter().all(|&(other, _)| result(self, other) == ty) {
                expr = self.convert(expr, ty)?;
            }
        }
        Ok(self.rvalue(expr))
    }

    pub(super) fn materialized(&self, expr: Expr) -> Expr {
        let ty = expr.ty;
        let span = expr.span;
        if expr.is_place() || ty.kind == TypeKind::Void {
            return expr;
        }
        node(ExprKind::Temporary(expr, Lifetime::FullExpression), ty, Category::Xvalue, span)
    }

    /// An object has to be built somewhere, even if nobody looks at it.
    pub(super) fn discarded(&self, expr: Expr) -> Expr {
        if expr.ty.is_object() { self.materialized(expr) } else { expr }
    }

    /// `place` is of that class, or of one derived from it.
    pub(super) fn upcast(&self, mut place: Expr, class: ClassId) -> Expr {
        while let Some(base) =
            place.ty.class().filter(|&own| own != class).and_then(|own| self.program[own].base)
        {
            let ty = Type { kind: TypeKind::Class(base), ..place.ty };
            let category = place.category;
            let span = place.span;
            place = node(ExprKind::Base(place), ty, category, span);
        }
        place
    }

    /// From one scalar to any other.
    pub(super) fn cast(&self, value: Expr, to: Type) -> Expr {
        let span = value.span;
        let kind = match (constant(&value), self.program.int(to)) {
            _ if value.ty.kind == to.kind => return value,
            (Some(number), _) if to.kind == TypeKind::Bool => ExprKind::Int((number != 0).into()),
            (Some(number), Some(int)) => ExprKind::Int(int.wrap(number)),
            (Some(0), None) => ExprKind::Int(0),
            _ => ExprKind::Cast(value),
        };
        prvalue(kind, to, span)
    }

    pub(super) fn condition(&mut self, expr: Expr) -> Result<Expr> {
        self.convert_scalar(expr, Type::BOOL, Allow::Explicit)
    }

    pub(super) fn mismatch<T>(&self, from: &Expr, to: Type) -> Result<T> {
        let from_type = self.spell_all(std::slice::from_ref(from));
        invalid(
            from.span,
            format!("this {from_type} does not convert to `{}`", self.program.spell(to)),
        )
    }

    /// Copy-initialization: as for `T x = value`, an argument or a result.
    pub(super) fn convert(&mut self, value: Expr, to: Type) -> Result<Expr> {
        self.layout(to, value.span)
            .map(drop)
            .or_else(|error| if to.is_array() { Ok(()) } else { Err(error) })?;
        match to.kind {
            _ if braces(&value).is_some() => self.list(value, to, Allow::Implicit),
            TypeKind::Reference { .. } => self.bind_reference(value, to, Allow::Implicit),
            TypeKind::Class(class) => self.convert_object(value, class, to),
            TypeKind::Array(..) => self.characters(value, to),
            _ => self.convert_scalar(value, to, Allow::Implicit),
        }
    }

    pub(super) fn convert_scalar(
        &mut self,
        mut value: Expr,
        to: Type,
        allow: Allow,
    ) -> Result<Expr> {
        let is_null_test = value.ty.kind == TypeKind::Null
            && to.kind == TypeKind::Bool
            && allow == Allow::Explicit;
        let span = value.span;
        if self.standard_cost(&value, to).is_none() && !is_null_test {
            let Some((function, _)) = self.user_conversion(&value, to, allow) else {
                return self.mismatch(&value, to);
            };
            value = self.invoke(function, Some(value), Vec::new(), span)?;
        }
        let value = self.rvalue(value);
        Ok(self.cast(value, to))
    }

    fn convert_object(&mut self, mut value: Expr, class: ClassId, to: Type) -> Result<Expr> {
        let span = value.span;
        if value.ty.kind == to.kind && !value.is_place() {
            value.ty = to;
            return Ok(value);
        }
        let function = if self.distance(value.ty, to).is_some() {
            let mut candidates = self.constructors(class);
            candidates.retain(|&function| !self.callable(function).is_explicit);
            self.try_choose(&candidates, None, std::slice::from_ref(&value), span)?
        } else {
            self.user_conversion(&value, to, Allow::Implicit).map(|(function, _)| function)
        };
        match function {
            Some(function) if self.program[function].role == Role::Constructor(class) => {
                self.construct(function, vec![value], to, span)
            }
            Some(function) => self
                .invoke(function, Some(value), Vec::new(), span)
                .and_then(|result| self.convert(result, to)),
            None => self.mismatch(&value, to),
        }
    }

    /// The address that a reference of type `to` holds.
    pub(super) fn bind_reference(
        &mut self,
        mut value: Expr,
        to: Type,
        allow: Allow,
    ) -> Result<Expr> {
        let target = self.program.inner(to);
        let span = value.span;
        if self.cost(&value, to, allow).is_none() {
            return self.mismatch(&value, to);
        }
        if self.distance(value.ty, target).is_none() {
            // A conversion function may give a reference, or an object of a derived class, to bind to.
            let direct = value.ty.class().and_then(|_| self.user_conversion(&value, to, allow));
            let is_related = |&(function, _): &(FunctionId, _)| {
                self.distance(
                    self.program.without_reference(self.program[function].signature.result),
                    target,
                )
                .is_some()
            };
            value = match direct.filter(is_related) {
                Some((function, _)) => self.invoke(function, Some(value), Vec::new(), span)?,
                None => self.convert(value, target)?,
            };
        }
        let place = self.materialized(value);
        let place = match target.class() {
            Some(class) => self.upcast(place, class),
            None => place,
        };
        Ok(prvalue(ExprKind::Address(place), to, span))
    }

    pub(super) fn explicit_cast(
        &mut self,
        cast: Cast,
        value: Expr,
        to: Type,
        span: Span,
    ) -> Result<Expr> {
        let mut result = match to.kind {
            TypeKind::Void => self.after(Some(value), prvalue(ExprKind::Nothing, to, span)),
            TypeKind::Reference { is_rvalue, .. } => {
                self.cast_to_reference(cast, value, to, is_rvalue)?
            }
            _ if to.is_object() || value.ty.class().is_some() => {
                self.initialize(to, Init::Direct(vec![value]), span)?
            }
            _ => {
                let value = self.rvalue(value);
                let is_address =
                    |ty: Type| matches!(ty.kind, TypeKind::Pointer(_) | TypeKind::Null);
                let mixes = is_address(value.ty) != is_address(to)
                    && to.kind != TypeKind::Bool
                    && constant(&value) != Some(0);
                if value.ty.kind == TypeKind::Void
                    || self.program.layout(to).is_none()
                    || mixes && cast == Cast::Static
                {
                    return self.mismatch(&value, to);
                }
                self.cast(value, to)
            }
        };
        result.span = span;
        Ok(result)
    }

    fn cast_to_reference(
        &mut self,
        cast: Cast,
        value: Expr,
        to: Type,
        is_rvalue: bool,
    ) -> Result<Expr> {
        let target = self.program.inner(to);
        let span = value.span;
        let is_downcast = self.distance(target, value.ty).is_some();
        let mut place = if self.distance(value.ty, target).is_some() {
            let place = self.materialized(value);
            if let Some(class) = target.class() { self.upcast(place, class) } else { place }
        } else if value.is_place()
            && (is_downcast
                || cast == Cast::Reinterpret
                || cast == Cast::Any && self.cost(&value, to, Allow::Explicit).is_none())
        {
            let from = self.program.pointer_to(value.ty);
            let pointer = self.program.pointer_to(target);
            node(
                ExprKind::Deref(self.cast(prvalue(ExprKind::Address(value), from, span), pointer)),
                target,
                Category::Lvalue,
                span,
            )
        } else {
            match self.bind_reference(value, to, Allow::Explicit)?.kind {
                ExprKind::Address(place) => place,
                _ => unreachable!("a reference is bound to an address"),
            }
        };
        if let ExprKind::Variable(_) = place.kind {
            // It is no longer the bare name that `return` treats specially.
            place = self.dereferenced(prvalue(ExprKind::Address(place), to, span));
        }
        (place.ty, place.category) =
            (target, if is_rvalue { Category::Xvalue } else { Category::Lvalue });
        Ok(place)
    }
}
