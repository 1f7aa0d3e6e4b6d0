//! Declaring and defining functions.

use super::jumps::Jumps;
use super::scope::{CONSTRUCTORS, DESTRUCTOR, Entity, LIBRARY};
use super::{Callable, Resolver, prvalue, stmt};
use crate::cpp::ast::{self, Base, Words};
use crate::cpp::program::*;
use crate::cpp::types::{Signature, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

/// What is known of the body being resolved.
#[derive(Default)]
pub struct Frame {
    pub function: Option<FunctionId>,
    /// The type of `*this`.
    pub this: Option<Type>,
    pub jumps: Jumps,
    /// The locals in scope that every `return` since their declaration has named, and whether there was one.
    pub results: Vec<(VariableId, bool)>,
    /// The first variable inside the innermost `try`.
    pub first_in_try: u32,
}

impl<'a> Resolver<'a> {
    pub(super) fn callable(&self, function: FunctionId) -> &Callable {
        &self.callables[function.0 as usize]
    }

    pub(super) fn callable_mut(&mut self, function: FunctionId) -> &mut Callable {
        &mut self.callables[function.0 as usize]
    }

    /// In the current scope, which has it under `key`.
    pub(super) fn new_function(
        &mut self,
        key: &str,
        role: Role,
        signature: Signature,
        span: Span,
    ) -> Result<FunctionId> {
        let text = match role {
            Role::Constructor(class) => self.program[class].name.text.clone(),
            Role::Destructor(class) => format!("~{}", self.program[class].name.text).into(),
            _ => key.into(),
        };
        let function = FunctionId(self.callables.len() as u32);
        let defaults = vec![None; signature.params.len()];
        let access = self.scopes[self.scope].access;
        self.callables.push(Callable { defaults, access, ..Callable::default() });
        self.program.functions.push(Function {
            name: Name { text, owner: self.owner(), ordinal: 0, span },
            role,
            signature,
            is_const: false,
            is_noexcept: false,
            never_returns: false,
            is_internal: false,
            origin: if self.is_library { Origin::Library } else { Origin::Written },
            symbol: None,
            body: None,
        });
        self.bind(key, Entity::Functions(vec![function]), span).map(|()| function)
    }

    pub(super) fn function(
        &mut self,
        specifiers: &ast::Specifiers,
        item: &'a ast::Item,
        prototype: &'a ast::Prototype,
        ty: Type,
    ) -> Result<()> {
        let name = &item.declarator.name;
        let is_local = matches!(self.owner(), Owner::Function(_));
        let home = if is_local || specifiers.words.contains(Words::FRIEND) {
            self.enclosing_namespace()
        } else {
            self.scope
        };
        let function = self.within(home, |this| this.declare(specifiers, item, prototype, ty))?;
        if is_local {
            self.bind(&name.last, Entity::Functions(vec![function]), name.span)?;
        }
        self.program[function].never_returns |=
            prototype.never_returns || specifiers.words.contains(Words::NO_RETURN);
        if let Some(condition) = &prototype.noexcept {
            self.program[function].is_noexcept = self.constant_value(condition)?.0 != 0;
        }
        for (index, (_, default)) in prototype.params.iter().enumerate() {
            if let Some(default) = default {
                let ty = self.program[function].signature.params[index];
                let outer = std::mem::take(&mut self.frame);
                let default = self.preset(|this| {
                    this.argument(default).and_then(|value| this.convert(value, ty))
                })?;
                self.frame = outer;
                self.callable_mut(function).defaults[index] = Some(default);
            }
        }
        match item.body {
            ast::Body::None => {}
            ast::Body::Deleted => self.callable_mut(function).is_deleted = true,
            ast::Body::Defaulted
                if name.qualifiers.is_empty() && self.special_kind(function).is_some() =>
            {
                self.callable_mut(function).is_defaulted = true;
            }
            ast::Body::Defaulted => _ = self.synthesize(function)?,
            ast::Body::Written(_) if self.open_classes > 0 => {
                self.waiting.push((function, item, self.scope))
            }
            ast::Body::Written(_) => self.define(function, item)?,
        }
        Ok(())
    }

    /// Finds the earlier declaration, if there is one.
    fn declare(
        &mut self,
        specifiers: &ast::Specifiers,
        item: &ast::Item,
        prototype: &ast::Prototype,
        ty: Type,
    ) -> Result<FunctionId> {
        let name = &item.declarator.name;
        let words = specifiers.words;
        let signature = self.program.signature(ty).expect("its last layer is a prototype").clone();
        let is_untyped = matches!(specifiers.base, Base::None) && name.conversion.is_none();
        let (key, role) = match self.owner() {
            Owner::Class(class) if is_untyped && name.last == self.program[class].name.text => {
                (CONSTRUCTORS, Role::Constructor(class))
            }
            Owner::Class(class)
                if is_untyped
                    && name.last.strip_prefix('~') == Some(&self.program[class].name.text)
                    && signature.params.is_empty() =>
            {
                (DESTRUCTOR, Role::Destructor(class))
            }
            _ if is_untyped || name.last.starts_with('~') => {
                return invalid(
                    name.span,
                    format!("`{name}` is neither a special member nor has it a return type"),
                );
            }
            Owner::Class(class)
                if name.last == "what" && self.facts(class).is_exception && !self.is_library =>
            {
                return unsupported(name.span, "virtual functions (`what`)");
            }
            Owner::Class(class) if !words.contains(Words::STATIC) => {
                (&*name.last, Role::Method(class))
            }
            _ => (&*name.last, Role::Free),
        };
        let is_same = |&old: &FunctionId| {
            let old = &self.program[old];
            let has_same_result =
                name.conversion.is_none() || old.signature.result == signature.result;
            old.signature.params == signature.params
                && old.signature.is_variadic == signature.is_variadic
                && old.is_const == prototype.is_const
                && has_same_result
        };
        if let Some(old) = self.own_functions(self.scope, key).into_iter().find(is_same) {
            if self.program[old].signature.result != signature.result
                && !self.has_auto(signature.result)
            {
                return invalid(
                    name.span,
                    format!("`{name}` was declared with another return type"),
                );
            }
            return Ok(old);
        } else if !name.qualifiers.is_empty() {
            return invalid(name.span, format!("`{name}` is not declared with these parameters"));
        }
        let is_global = self.owner() == Owner::Global && !words.contains(Words::STATIC);
        let builtin =
            self.own_functions(LIBRARY, key).into_iter().find(is_same).filter(|_| is_global);
        if let Some(builtin) = builtin.filter(|&old| {
            self.program[old].signature == signature && matches!(item.body, ast::Body::None)
        }) {
            return self.bind(key, Entity::Functions(vec![builtin]), name.span).map(|()| builtin);
        }
        let id = self.new_function(key, role, signature, name.span)?;
        self.callable_mut(id).is_explicit = words.contains(Words::EXPLICIT);
        let is_member = matches!(self.owner(), Owner::Class(_));
        let is_unmangled = self.is_unmangled && !is_member && !name.is_operator();
        let function = &mut self.program[id];
        function.is_const = prototype.is_const;
        function.is_noexcept = key == DESTRUCTOR;
        function.is_internal = words.contains(Words::STATIC) && !is_member;
        function.symbol =
            item.symbol.clone().or((is_unmangled || function.is_main()).then(|| key.into()));
        Ok(id)
    }

    /// Gives the function the body that `make` returns, from its parameters.
    pub(super) fn with_body(
        &mut self,
        id: FunctionId,
        names: &[(&str, Span)],
        end: Span,
        make: impl FnOnce(&mut Self, &[VariableId]) -> Result<Vec<Stmt>>,
    ) -> Result<()> {
        let function = &self.program[id];
        let this = function
            .role
            .class()
            .map(|class| Type::from(TypeKind::Class(class)).const_if(function.is_const));
        let signature = function.signature.clone();
        let span = function.name.span;
        let outer = std::mem::replace(
            &mut self.frame,
            Frame { function: Some(id), this, ..Frame::default() },
        );
        let scope = self.new_scope(Some(self.scope), Owner::Function(id));
        let body = self.within(scope, |this| {
            if signature.result.kind != TypeKind::Void && !this.has_auto(signature.result) {
                this.layout(signature.result, span)?;
            }
            let mut params = Vec::new();
            for (&ty, &(name, span)) in signature.params.iter().zip(names) {
                this.layout(ty, span)?;
                params.push(this.new_local(name, ty, span)?);
            }
            Ok(Body { block: make(this, &params)?, params, end })
        });
        let frame = std::mem::replace(&mut self.frame, outer);
        self.program[id].body = Some(body?);
        frame.jumps.check()
    }

    pub(super) fn define(&mut self, id: FunctionId, item: &'a ast::Item) -> Result<()> {
        let (ast::Body::Written(definition), Some(prototype)) =
            (&item.body, item.declarator.prototype())
        else {
            return Ok(());
        };
        let name = &item.declarator.name;
        if self.program[id].body.is_some() {
            return invalid(name.span, format!("`{name}` is defined twice"));
        }
        (self.program[id].name.span, self.program[id].origin) = (name.span, Origin::Written);
        let names: Vec<_> = prototype
            .params
            .iter()
            .map(|(param, _)| &param.declarator.name)
            .map(|name| (&*name.last, name.span))
            .collect();
        self.with_body(id, &names, definition.end, |this, params| {
            for (&variable, (param, _)) in params.iter().zip(&prototype.params) {
                // The signature has lost the `const` of a parameter.
                let written = this.type_name(param)?;
                this.program[variable].ty.is_const = written.is_const && !written.is_array();
            }
            this.written_body(id, definition, name.span)
        })?;
        let result = &mut self.program[id].signature.result;
        if result.kind == TypeKind::Auto {
            *result = Type::VOID;
        }
        Ok(())
    }

    fn written_body(
        &mut self,
        id: FunctionId,
        definition: &'a ast::Definition,
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let role = self.program[id].role;
        let body = |this: &mut Self| {
            let mut block = match (role, definition.parts.first()) {
                (Role::Constructor(class), _) => {
                    this.build_parts(class, &definition.parts, span)?
                }
                (_, Some((part, _))) => {
                    return invalid(part.span, "only a constructor initializes members");
                }
                (Role::Destructor(class), _) => this.destroy_parts(class, span),
                _ => Vec::new(),
            };
            block.append(&mut this.block(&definition.block)?);
            Ok(block)
        };
        if definition.handlers.is_empty() {
            return body(self);
        }
        let (block, mut handlers) = self.guarded(body, &definition.handlers)?;
        if matches!(role, Role::Constructor(_) | Role::Destructor(_)) {
            self.program.may_throw = true;
            for Handler { block, span, .. } in &mut handlers {
                block.push(stmt(
                    StmtKind::Expr(prvalue(ExprKind::Throw(None), Type::VOID, *span)),
                    *span,
                ));
            }
        }
        Ok(vec![stmt(StmtKind::Try(block, handlers), span)])
    }
}
