//! Sorts declarations by what they declare, and sees to namespaces and aliases.

use super::scope::{Entity, ScopeId};
use super::{Resolver, constant};
use crate::cpp::ast::{self, Base, Declaration, Words};
use crate::cpp::program::{NamespaceId, Owner, Stmt};
use crate::cpp::types::Type;
use crate::cpp::{Result, invalid, unsupported};

impl<'a> Resolver<'a> {
    /// Outside functions, where declarations make no statements.
    pub(super) fn declarations(&mut self, declarations: &'a [Declaration]) -> Result<()> {
        declarations
            .iter()
            .try_for_each(|declaration| self.declaration(declaration, &mut Vec::new()))
    }

    pub(super) fn declaration(
        &mut self,
        declaration: &'a Declaration,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        match declaration {
            Declaration::Simple(specifiers, items) => {
                return self.simple_declaration(specifiers, items, out);
            }
            Declaration::Namespace(name, inner) => {
                let scope = self.namespace(name)?;
                self.within(scope, |this| this.declarations(inner))?;
            }
            Declaration::Unmangled(inner) => {
                let outer = std::mem::replace(&mut self.is_unmangled, true);
                self.declarations(inner)?;
                self.is_unmangled = outer;
            }
            Declaration::UsingNamespace(name) => match self.look_up(name)? {
                Entity::Namespace(used) if self.scopes[self.scope].others.contains(&used) => {}
                Entity::Namespace(used) => self.scopes[self.scope].others.push(used),
                _ => return invalid(name.span, format!("`{name}` is not a namespace")),
            },
            Declaration::Using(name) if name.qualifiers.last() == Some(&name.last) => {
                return unsupported(name.span, "inheriting constructors");
            }
            Declaration::Using(name) if matches!(self.owner(), Owner::Class(_)) => {
                return unsupported(name.span, "`using` of the members of a base");
            }
            Declaration::Using(name) => self.bind(&name.last, self.look_up(name)?, name.span)?,
            Declaration::Access(access) => self.scopes[self.scope].access = *access,
            Declaration::StaticAssert(condition) => {
                if self.constant_value(condition)?.0 == 0 {
                    return invalid(condition.span, "this static assertion fails");
                }
            }
        }
        Ok(())
    }

    fn namespace(&mut self, name: &ast::Name) -> Result<ScopeId> {
        let text = if name.last.is_empty() { "_GLOBAL__N_1" } else { &name.last };
        if let Some(&Entity::Namespace(scope)) = self.own(self.scope, text) {
            return Ok(scope);
        } else if text == "std" && self.owner() == Owner::Global && !self.is_library {
            return unsupported(name.span, "additions to `namespace std`");
        }
        let id = NamespaceId(self.program.namespaces.len() as u32);
        let full_name = self.new_name(text, name.span);
        self.program.namespaces.push(full_name);
        let scope = self.new_scope(Some(self.scope), Owner::Namespace(id));
        if name.last.is_empty() {
            self.scopes[self.scope].others.insert(0, scope);
        }
        self.bind(text, Entity::Namespace(scope), name.span).map(|()| scope)
    }

    fn simple_declaration(
        &mut self,
        specifiers: &'a ast::Specifiers,
        items: &'a [ast::Item],
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let words = specifiers.words;
        if let (true, Owner::Class(class)) = (words.contains(Words::FRIEND), self.owner()) {
            self.members[class.0 as usize].has_friends = true;
            if items.iter().all(|item| !item.declarator.name.qualifiers.is_empty()) {
                return Ok(());
            }
        }
        match &specifiers.base {
            Base::Class(class) if items.is_empty() && class.name.last.is_empty() => {
                return unsupported(class.name.span, "anonymous structs");
            }
            Base::Class(class) if items.is_empty() => return self.class(class, true).map(drop),
            _ => {}
        }
        let base = self.base_type(specifiers)?;
        for item in items {
            let name = &item.declarator.name;
            let scope = self.qualifier(name)?.unwrap_or(self.scope);
            self.within(scope, |this| this.item(specifiers, base, item, out))?;
        }
        Ok(())
    }

    fn item(
        &mut self,
        specifiers: &'a ast::Specifiers,
        base: Type,
        item: &'a ast::Item,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let words = specifiers.words;
        let name = &item.declarator.name;
        let base = name.conversion.as_ref().map_or(Ok(base), |to| self.type_name(to))?;
        let ty = self.declared_type(base, &item.declarator)?;
        if words.contains(Words::TYPEDEF) {
            self.bind(&name.last, Entity::Type(ty), name.span)
        } else if let Some(prototype) = item.declarator.prototype() {
            self.function(specifiers, item, prototype, ty)
        } else if matches!(specifiers.base, Base::None) || name.last.starts_with('~') {
            invalid(name.span, format!("`{name}` is declared without a type"))
        } else if ty.is_function() {
            unsupported(name.span, "functions that are declared through a typedef")
        } else {
            let ty = ty.const_if(words.contains(Words::CONSTEXPR));
            match self.owner() {
                Owner::Class(class)
                    if name.qualifiers.is_empty() && !words.contains(Words::STATIC) =>
                {
                    self.field(class, words, item, ty)
                }
                Owner::Function(_) if words.contains(Words::EXTERN) => {
                    unsupported(name.span, "`extern` variables in a function")
                }
                Owner::Function(_) if !words.contains(Words::STATIC) => {
                    let variable = self.new_local(&name.last, ty, name.span)?;
                    let init = self.init(&item.initializer)?;
                    self.define_local(variable, init).map(|stmt| out.push(stmt))
                }
                _ => self.static_variable(words, item, ty, out),
            }
        }
    }

    pub(super) fn constant_value(&mut self, expr: &'a ast::Expr) -> Result<(i128, Type)> {
        let value = self.expression(expr)?;
        let value = self.rvalue(value);
        match constant(&value) {
            Some(number) => Ok((number, value.ty)),
            None => unsupported(
                expr.span,
                "lengths, cases and other constants that are computed at run time or by a call",
            ),
        }
    }
}
