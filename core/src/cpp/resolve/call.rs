//! Calls: finding the candidates, and passing arguments to the one that is chosen.

use super::initialize::Init;
use super::scope::{CONSTRUCTORS, Entity};
use super::special::Special;
use super::{Resolver, braces, lvalue, node, prvalue};
use crate::cpp::ast::{self, ExprKind as Written};
use crate::cpp::program::*;
use crate::cpp::types::{Signature, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

impl<'a> Resolver<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        match &callee.kind {
            Written::Name(name) => {
                self.arguments(arguments).and_then(|args| self.call_name(name, args, span))
            }
            Written::Member(object, name) => {
                let object = self.expression(object)?;
                let args = self.arguments(arguments)?;
                match name.conversion.as_ref().map(|ty| self.type_name(ty)).transpose()? {
                    Some(ty) => self.temporary_of(ty, Init::Direct(vec![object]), span),
                    None => self.call_member(object, name, args, span),
                }
            }
            _ => {
                let callee = self.expression(callee)?;
                let args = self.arguments(arguments)?;
                self.call_value(callee, args, span)
            }
        }
    }

    fn call_name(&mut self, name: &ast::Name, mut args: Vec<Expr>, span: Span) -> Result<Expr> {
        let mut candidates = match self.try_look_up(name)? {
            _ if name.conversion.is_some() => {
                return unsupported(name.span, "calls of a conversion by its name alone");
            }
            Some(Entity::Type(ty)) => return self.temporary_of(ty, Init::Direct(args), span),
            Some(Entity::Functions(functions)) => functions,
            Some(other) => {
                return self
                    .entity(other, None, name)
                    .and_then(|callee| self.call_value(callee, args, span));
            }
            None => Vec::new(),
        };
        let class = candidates.iter().find_map(|&function| self.program[function].role.class());
        if name.qualifiers.is_empty() && class.is_none() {
            self.add_associated(&mut candidates, &name.last, &args);
        }
        let this = self.frame.this.filter(|&this| {
            class.is_some_and(|class| self.distance(this, TypeKind::Class(class).into()).is_some())
        });
        let object = this.map(|this| self.this_object(this, name.span));
        if candidates.is_empty() {
            return self.undeclared(name);
        }
        candidates
            .retain(|&function| object.is_some() || self.program[function].role == Role::Free);
        let function = self.choose(&candidates, object.as_ref(), &args, &name.to_string(), span)?;
        if self.program[function].origin == Origin::Library
            && name.last == "move"
            && args.len() == 1
        {
            let place = self.materialized(args.remove(0));
            let reference = self.program.reference_to(place.ty, true);
            return Ok(self.dereferenced(prvalue(ExprKind::Address(place), reference, span)));
        }
        self.invoke(function, object, args, span)
    }

    /// Argument-dependent lookup.
    pub(super) fn add_associated(
        &self,
        candidates: &mut Vec<FunctionId>,
        name: &str,
        args: &[Expr],
    ) {
        for scope in args.iter().filter_map(|arg| self.scope_of_type(self.program.inner(arg.ty))) {
            let mut outward = std::iter::successors(self.scopes[scope].parent, |&scope| {
                self.scopes[scope].parent
            });
            let home = outward.find(|&scope| {
                matches!(self.scopes[scope].owner, Owner::Global | Owner::Namespace(_))
            });
            self.add_overloads(
                candidates,
                home.map_or(Vec::new(), |home| self.own_functions(home, name)),
            );
        }
    }

    pub(super) fn call_member(
        &mut self,
        object: Expr,
        name: &ast::Name,
        args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        if name.last.starts_with('~') {
            return match self.program.destructor(object.ty) {
                _ if object.ty.class().is_some_and(|class| self.facts(class).is_exception) => {
                    unsupported(span, "virtual functions (the destructor of `std::exception`)")
                }
                Some(destructor) => self.invoke(destructor, Some(object), args, span),
                None => Ok(self.after(Some(object), prvalue(ExprKind::Nothing, Type::VOID, span))),
            };
        }
        let Entity::Functions(candidates) = self.find_member(&object, name)? else {
            return self
                .member(object, name, span)
                .and_then(|callee| self.call_value(callee, args, span));
        };
        let function = self.choose(&candidates, Some(&object), &args, &name.last, span)?;
        self.invoke(function, Some(object), args, span)
    }

    fn call_value(&mut self, callee: Expr, mut args: Vec<Expr>, span: Span) -> Result<Expr> {
        if callee.ty.class().is_some() {
            let name = ast::Name { last: "operator()".into(), span, ..ast::Name::default() };
            return self.call_member(callee, &name, args, span);
        }
        let callee = self.rvalue(callee);
        let Some(signature) = self.program.signature(self.program.inner(callee.ty)).cloned() else {
            return invalid(
                callee.span,
                format!("`{}` is not a function", self.program.spell(callee.ty)),
            );
        };
        if args.len() < signature.params.len()
            || args.len() > signature.params.len() && !signature.is_variadic
        {
            return invalid(
                span,
                format!("this function has {} parameters", signature.params.len()),
            );
        }
        args = self.pass(&signature, args)?;
        self.throws += 1;
        self.called(ExprKind::Call { callee, args, is_backwards: false }, signature.result, span)
    }

    fn called(&mut self, call: ExprKind, result: Type, span: Span) -> Result<Expr> {
        if result.kind != TypeKind::Void {
            self.layout(result, span)?;
        }
        Ok(self.dereferenced(prvalue(call, result, span)))
    }

    /// A value of a reference type is the place that it refers to.
    pub(super) fn dereferenced(&self, value: Expr) -> Expr {
        let TypeKind::Reference { is_rvalue, .. } = value.ty.kind else { return value };
        let ty = self.program.inner(value.ty);
        let span = value.span;
        node(
            ExprKind::Deref(value),
            ty,
            if is_rvalue { Category::Xvalue } else { Category::Lvalue },
            span,
        )
    }

    fn pass(&mut self, signature: &Signature, args: Vec<Expr>) -> Result<Vec<Expr>> {
        let mut passed = Vec::new();
        for (index, arg) in args.into_iter().enumerate() {
            let ty = match (signature.params.get(index), self.program.promoted(arg.ty)) {
                (Some(&param), _) => param,
                (None, Some(int)) => int.into(),
                (None, None) if arg.ty.class().is_none() && arg.ty.kind != TypeKind::Void => {
                    self.decayed(arg.ty)
                }
                (None, None) => {
                    return invalid(
                        arg.span,
                        format!("`{}` cannot be passed as `...`", self.program.spell(arg.ty)),
                    );
                }
            };
            passed.push(self.convert(arg, ty)?);
        }
        Ok(passed)
    }

    fn pass_to(&mut self, function: FunctionId, args: Vec<Expr>, span: Span) -> Result<Vec<Expr>> {
        let mut passed = self.pass(&self.program[function].signature.clone(), args)?;
        let defaults: Vec<_> =
            self.callable(function).defaults.iter().skip(passed.len()).flatten().cloned().collect();
        for default in defaults {
            passed.push(self.apply(default, span)?);
        }
        self.throws += usize::from(!self.program[function].is_noexcept);
        Ok(passed)
    }

    pub(super) fn function_value(&mut self, id: FunctionId, span: Span) -> Result<Expr> {
        let Function { name, signature, .. } = &self.program[id];
        if self.callable(id).is_deleted {
            let params: Vec<_> =
                signature.params.iter().map(|&ty| self.program.spell(ty)).collect();
            return invalid(
                span,
                format!("`{}({})` is deleted", self.program.qualified(name), params.join(", ")),
            );
        } else if self.has_auto(signature.result) {
            return unsupported(
                span,
                format!("uses of `{}` before its `auto` result is deduced", name.text),
            );
        }
        self.check_access(name.owner, self.callable(id).access, &name.text, span)?;
        let ty = self.program.function_type(self.program[id].signature.clone());
        self.callable_mut(id).is_used = true;
        Ok(lvalue(ExprKind::Function(id), ty, span))
    }

    /// `object` is there for a method.
    pub(super) fn invoke(
        &mut self,
        function: FunctionId,
        object: Option<Expr>,
        args: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let callee = self.function_value(function, span)?;
        let mut args = self.pass_to(function, args, span)?;
        let result = self.program[function].signature.result;
        let mut effect = None;
        match (self.program[function].role.class(), object) {
            (Some(class), Some(object)) => {
                let object = self.materialized(object);
                let target = self.upcast(object, class);
                if self.callable(function).is_trivial {
                    let ty = target.ty;
                    let value = self.dereferenced(args.remove(0));
                    return Ok(lvalue(ExprKind::Assign { target, value }, ty, span));
                }
                let pointer = self.program.pointer_to(target.ty);
                args.insert(0, prvalue(ExprKind::Address(target), pointer, span));
            }
            (_, object) => effect = object,
        }
        let value =
            self.called(ExprKind::Call { callee, args, is_backwards: false }, result, span)?;
        Ok(self.after(effect, value))
    }

    pub(super) fn constructors(&self, class: ClassId) -> Vec<FunctionId> {
        self.own_functions(self.facts(class).scope, CONSTRUCTORS)
    }

    /// With a constructor that is known to fit.
    pub(super) fn construct(
        &mut self,
        function: FunctionId,
        args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Result<Expr> {
        self.function_value(function, span)?;
        let is_converted = matches!(&args[..], [arg] if braces(arg).is_none() && self.distance(arg.ty, ty).is_none());
        let mut args = self.pass_to(function, args, span)?;
        let is_copy = matches!(self.special_kind(function), Some(Special::Copy { .. }));
        if let (true, Some(ExprKind::Address(place))) =
            (is_copy && is_converted, args.first().map(|arg| &arg.kind))
            && let ExprKind::Temporary(value, _) = &place.kind
        {
            // Clang builds the result of a conversion function in place.
            return Ok(value.clone());
        }
        let kind = match (self.callable(function).is_trivial, is_copy) {
            (true, true) => ExprKind::Copy(self.dereferenced(args.remove(0))),
            (true, false) => ExprKind::Nothing,
            (false, _) => ExprKind::Construct { function, args, is_zeroed: false },
        };
        Ok(prvalue(kind, ty, span))
    }
}
