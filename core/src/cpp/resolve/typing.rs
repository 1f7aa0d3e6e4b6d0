//! The types that declarations spell, enums among them, and what `auto` stands for.

use super::initialize::Init;
use super::scope::Entity;
use super::{Resolver, braces};
use crate::cpp::ast::{self, Base, Layer, Words};
use crate::cpp::program::{Category, Enum, EnumId, Name};
use crate::cpp::types::{Int, Signature, Type, TypeKind};
use crate::cpp::{Result, invalid, too_deep, unsupported};
use crate::text::{MAX_NESTING, Span};

impl<'a> Resolver<'a> {
    fn enumeration(&mut self, written: &'a ast::Enum) -> Result<Type> {
        let fixed =
            written.underlying.as_ref().map(|specifiers| self.base_type(specifiers)).transpose()?;
        let TypeKind::Int(mut underlying) = fixed.map_or(TypeKind::Int(Int::Signed), |ty| ty.kind)
        else {
            return unsupported(written.name.span, "enums of other than an integer type");
        };
        let id = EnumId(self.program.enums.len() as u32);
        let is_fixed = fixed.is_some() || written.is_scoped;
        let ty = Type::from(TypeKind::Enum(id));
        let name = self.type_label(&written.name);
        self.bind_tag(&name.text, ty);
        let scope = self.new_scope(Some(self.scope), self.owner());
        self.enum_scopes.push(scope);
        self.program.enums.push(Enum { name, underlying, promoted: None, is_fixed });
        let mut values: Vec<(&ast::Name, i128)> = Vec::new();
        for (name, expr) in &written.values {
            let next = (values.last().map_or(0, |last| last.1 + 1), ty);
            let (value, _) = expr
                .as_ref()
                .map_or(Ok(next), |expr| self.within(scope, |this| this.constant_value(expr)))?;
            // Until the closing brace it is an integer.
            let int = if Int::Signed.wrap(value) == value { Int::Signed } else { Int::Long };
            self.within(scope, |this| {
                this.bind(&name.last, Entity::Enumerator(value, int.into()), name.span)
            })?;
            values.push((name, value));
        }
        let holding = |types: &[Int]| {
            types
                .iter()
                .copied()
                .find(|int| values.iter().all(|&(_, value)| int.wrap(value) == value))
        };
        let mut promoted = underlying.max(Int::Signed);
        if !is_fixed {
            underlying =
                holding(&[Int::Unsigned, Int::Signed, Int::UnsignedLong]).unwrap_or(Int::Long);
            promoted = holding(&[Int::Signed]).unwrap_or(underlying);
        }
        (self.program[id].underlying, self.program[id].promoted) =
            (underlying, Some(promoted).filter(|_| !written.is_scoped));
        self.scopes[scope].names.clear();
        for (name, value) in values {
            let entity = Entity::Enumerator(underlying.wrap(value), ty);
            self.within(scope, |this| this.bind(&name.last, entity.clone(), name.span))?;
            if !written.is_scoped {
                self.bind(&name.last, entity, name.span)?;
            }
        }
        Ok(ty)
    }

    /// The name of a new class or enum. One without is numbered, as Clang does.
    pub(super) fn type_label(&mut self, name: &ast::Name) -> Name {
        let number = self.program.classes.len() + self.program.enums.len();
        self.new_name(
            &if name.last.is_empty() { format!("$_{number}").into() } else { name.last.clone() },
            name.span,
        )
    }

    pub(super) fn base_type(&mut self, specifiers: &'a ast::Specifiers) -> Result<Type> {
        let ty = match &specifiers.base {
            Base::None => Type::VOID,
            Base::Builtin(ty) => *ty,
            Base::Named(name) => self.look_up_type(name)?,
            Base::Class(class) => self.class(class, false)?,
            Base::Enum(written) => self.enumeration(written)?,
        };
        Ok(ty.const_if(specifiers.words.contains(Words::CONST)))
    }

    pub(super) fn type_name(&mut self, name: &'a ast::TypeName) -> Result<Type> {
        let base = self.base_type(&name.specifiers)?;
        self.declared_type(base, &name.declarator)
    }

    pub(super) fn declared_type(
        &mut self,
        mut ty: Type,
        declarator: &'a ast::Declarator,
    ) -> Result<Type> {
        let span = declarator.name.span;
        for layer in &declarator.layers {
            ty = match layer {
                Layer::Pointer { is_const } if !ty.is_reference() => {
                    self.program.pointer_to(ty).const_if(*is_const)
                }
                Layer::Reference { is_rvalue } if ty.kind != TypeKind::Void => {
                    self.program.reference_to(ty, *is_rvalue)
                }
                Layer::Array(length) if !ty.is_reference() => {
                    self.layout(ty, span)?;
                    let length = length.as_ref().map_or(Ok(0), |length| self.length(length))?;
                    self.program.array_of(ty, length)
                }
                Layer::Function(prototype) if !ty.is_array() && !ty.is_function() => {
                    self.prototype_type(ty, prototype)?
                }
                _ => return invalid(span, "there is no such type in C++"),
            };
            if self.program.weight(ty) > MAX_NESTING {
                return too_deep(span);
            }
        }
        Ok(ty)
    }

    fn length(&mut self, expr: &'a ast::Expr) -> Result<u32> {
        match u32::try_from(self.constant_value(expr)?.0) {
            Ok(length @ 1..) => Ok(length),
            _ => invalid(expr.span, "the length of an array lies between 1 and 2³²"),
        }
    }

    fn prototype_type(&mut self, result: Type, prototype: &'a ast::Prototype) -> Result<Type> {
        let result =
            prototype.result.as_ref().map_or(Ok(result), |result| self.type_name(result))?;
        let mut params = Vec::new();
        for (param, _) in &prototype.params {
            let ty = self.type_name(param)?;
            let span = param.declarator.name.span;
            if self.has_auto(ty) {
                return unsupported(span, "templates (an `auto` parameter)");
            } else if ty.kind == TypeKind::Void {
                return invalid(span, "a parameter cannot be `void`");
            }
            params.push(self.decayed(ty));
        }
        Ok(self.program.function_type(Signature {
            params,
            result,
            is_variadic: prototype.is_variadic,
        }))
    }

    pub(super) fn has_auto(&self, ty: Type) -> bool {
        let inner = self.program.inner(ty);
        if inner == ty { ty.kind == TypeKind::Auto } else { self.has_auto(inner) }
    }

    /// `declared`, with what `auto` in it stands for.
    pub(super) fn deduce(&mut self, declared: Type, init: &Init, span: Span) -> Result<Type> {
        if !self.has_auto(declared) {
            return Ok(declared);
        }
        let values = match init {
            Init::Default => &[],
            Init::Copy(value) => std::slice::from_ref(value),
            Init::Direct(values) => &values[..],
            Init::List(list) => braces(list).unwrap_or_default(),
        };
        let [value] = values else {
            return invalid(span, "`auto` needs one value to take its type from");
        };
        if braces(value).is_some() {
            return unsupported(value.span, "`std::initializer_list`");
        }
        let given = match declared.kind {
            TypeKind::Reference { .. } => {
                self.program.reference_to(value.ty, value.category != Category::Lvalue)
            }
            _ => self.decayed(value.ty),
        };
        Ok(self.substitute(declared, given))
    }

    /// If the two do not fit, the initialization says so.
    fn substitute(&mut self, pattern: Type, given: Type) -> Type {
        if pattern.kind == TypeKind::Auto {
            return given.const_if(pattern.is_const);
        }
        let inner = self.substitute(self.program.inner(pattern), self.program.inner(given));
        match (pattern.kind, given.kind) {
            (
                TypeKind::Reference { is_rvalue, .. },
                TypeKind::Reference { is_rvalue: is_given, .. },
            ) => self.program.reference_to(inner, is_rvalue && is_given),
            _ => self.program.pointer_to(inner).const_if(pattern.is_const),
        }
    }
}
