//! Scopes, and the lookup of names in them.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Resolver;
use crate::cpp::ast::{self, Access};
use crate::cpp::program::{ClassId, FunctionId, Name, Origin, Owner, VariableId};
use crate::cpp::types::{Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

pub type ScopeId = usize;

/// The library's scope is made first.
pub const LIBRARY: ScopeId = 0;

/// What a class has its special members under. No name is spelled so.
pub const CONSTRUCTORS: &str = "";
pub const DESTRUCTOR: &str = "~";
pub const CONVERSIONS: &str = "operator";

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub owner: Owner,
    pub names: FxHashMap<CompactString, (Entity, Access)>,
    /// Classes and enums again, as a variable or a function of the same name may hide them.
    pub tags: FxHashMap<CompactString, Type>,
    /// Also searched: a base class, or namespaces that it uses.
    pub others: Vec<ScopeId>,
    /// In a class, that of the members to come.
    pub access: Access,
}

#[derive(Clone)]
pub enum Entity {
    Variable(VariableId),
    Field(ClassId, usize),
    Functions(Vec<FunctionId>),
    Enumerator(i128, Type),
    Type(Type),
    Namespace(ScopeId),
}

impl Resolver<'_> {
    pub(super) fn new_scope(&mut self, parent: Option<ScopeId>, owner: Owner) -> ScopeId {
        self.scopes.push(Scope { parent, owner, ..Scope::default() });
        self.scopes.len() - 1
    }

    /// The user's names hide the library's, as we cannot tell which headers they meant to include.
    pub(super) fn share_library(&mut self, library: ScopeId) {
        self.scopes[self.scope].others.push(library);
        if let Some((Entity::Namespace(std), _)) = self.scopes[library].names.get("std").cloned() {
            self.scopes[std].others.push(library);
        }
    }

    pub(super) fn within<T>(
        &mut self,
        scope: ScopeId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let done = work(self);
        self.scope = outer;
        done
    }

    pub(super) fn owner(&self) -> Owner {
        self.scopes[self.scope].owner
    }

    fn enclosing(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.scope), |&scope| self.scopes[scope].parent)
    }

    pub(super) fn enclosing_namespace(&self) -> ScopeId {
        let is_namespace = |&scope: &ScopeId| {
            matches!(self.scopes[scope].owner, Owner::Global | Owner::Namespace(_))
        };
        self.enclosing().find(is_namespace).unwrap_or(LIBRARY)
    }

    /// For something that is declared in the current scope, and gets a symbol.
    pub(super) fn new_name(&mut self, text: &str, span: Span) -> Name {
        let count = self.ordinals.entry((self.scopes[self.scope].owner, text.into())).or_default();
        *count += 1;
        Name { text: text.into(), ordinal: *count - 1, owner: self.owner(), span }
    }

    pub(super) fn own(&self, scope: ScopeId, name: &str) -> Option<&Entity> {
        self.scopes[scope].names.get(name).map(|(entity, _)| entity)
    }

    pub(super) fn own_functions(&self, scope: ScopeId, name: &str) -> Vec<FunctionId> {
        if let Some(Entity::Functions(functions)) = self.own(scope, name) {
            functions.clone()
        } else {
            Vec::new()
        }
    }

    pub(super) fn bind(&mut self, name: &str, entity: Entity, span: Span) -> Result<()> {
        let scope = &mut self.scopes[self.scope];
        // Functions have their own access, each overload apart.
        let access =
            if matches!(entity, Entity::Functions(_)) { Access::Public } else { scope.access };
        match (scope.names.get_mut(name).map(|(old, _)| old), entity) {
            (Some(Entity::Functions(old)), Entity::Functions(mut new)) => {
                new.retain(|function| !old.contains(function));
                old.append(&mut new);
            }
            (Some(Entity::Type(old)), Entity::Type(new)) if *old == new => {}
            (Some(old), _) if !matches!(old, Entity::Type(_)) || !scope.tags.contains_key(name) => {
                return invalid(span, format!("`{name}` is declared twice"));
            }
            (_, entity) => _ = scope.names.insert(name.into(), (entity, access)),
        }
        Ok(())
    }

    pub(super) fn bind_tag(&mut self, name: &str, ty: Type) {
        let scope = &mut self.scopes[self.scope];
        scope.tags.insert(name.into(), ty);
        scope.names.entry(name.into()).or_insert((Entity::Type(ty), scope.access));
    }

    /// `scope`, and all that it takes names from, the nearest first.
    fn reach(&self, scope: ScopeId) -> SmallVec<[ScopeId; 4]> {
        let mut reach = SmallVec::<[ScopeId; 4]>::from_elem(scope, 1);
        let mut next = 0;
        while next < reach.len() {
            for other in &self.scopes[reach[next]].others {
                if !reach.contains(other) {
                    reach.push(*other);
                }
            }
            next += 1;
        }
        reach
    }

    /// Also says where it was found. Functions from several namespaces overload each other.
    pub(super) fn find_in(&self, scope: ScopeId, name: &str) -> Option<(Entity, ScopeId)> {
        let mut found = self
            .reach(scope)
            .into_iter()
            .filter_map(|scope| Some((self.own(scope, name)?.clone(), scope)));
        let mut first = found.next()?;
        if let (Entity::Functions(all), false) =
            (&mut first.0, matches!(self.scopes[scope].owner, Owner::Class(_)))
        {
            for (entity, _) in found {
                if let Entity::Functions(more) = entity {
                    self.add_overloads(all, more);
                }
            }
        }
        Some(first)
    }

    pub(super) fn add_overloads(&self, all: &mut Vec<FunctionId>, mut more: Vec<FunctionId>) {
        let params = |function: FunctionId| &self.program[function].signature.params;
        let is_builtin = |function: FunctionId| self.program[function].origin == Origin::Library;
        more.retain(|&new| {
            !all.iter().any(|&old| old == new || is_builtin(new) && params(old) == params(new))
        });
        all.append(&mut more);
    }

    pub(super) fn find(&self, name: &str) -> Option<(Entity, ScopeId)> {
        let (at, mut found) =
            self.enclosing().find_map(|scope| Some((scope, self.find_in(scope, name)?)))?;
        // What `using namespace` brings into a block does not hide what is outside.
        if at != found.1 && matches!(self.scopes[at].owner, Owner::Function(_)) {
            let mut outside = self.enclosing().skip_while(|&scope| scope != at).skip(1);
            match (&mut found.0, outside.find_map(|scope| self.find_in(scope, name))) {
                (Entity::Functions(all), Some((Entity::Functions(mut outer), _))) => {
                    self.add_overloads(&mut outer, std::mem::take(all));
                    *all = outer;
                }
                (_, outer) => return outer.or(Some(found)),
            }
        }
        Some(found)
    }

    pub(super) fn find_tag(&self, name: &str) -> Option<Type> {
        self.enclosing()
            .flat_map(|scope| self.reach(scope))
            .find_map(|scope| self.scopes[scope].tags.get(name).copied())
    }

    pub(super) fn scope_of_type(&self, ty: Type) -> Option<ScopeId> {
        match ty.kind {
            TypeKind::Class(class) => Some(self.members[class.0 as usize].scope),
            TypeKind::Enum(id) => Some(self.enum_scopes[id.0 as usize]),
            _ => None,
        }
    }

    /// The scope that the qualifiers of `name` lead to, if it has any.
    pub(super) fn qualifier(&self, name: &ast::Name) -> Result<Option<ScopeId>> {
        let mut scope = None;
        for qualifier in &name.qualifiers {
            let found =
                scope.map_or_else(|| self.find(qualifier), |scope| self.find_in(scope, qualifier));
            scope = match found {
                _ if qualifier.is_empty() => self.enclosing().last(),
                Some((Entity::Namespace(scope), _)) => Some(scope),
                Some((Entity::Type(ty), _)) => self.scope_of_type(ty),
                _ => self.find_tag(qualifier).and_then(|ty| self.scope_of_type(ty)),
            };
            if scope.is_none() {
                return self.undeclared(name);
            }
        }
        Ok(scope)
    }

    pub(super) fn try_look_up(&self, name: &ast::Name) -> Result<Option<Entity>> {
        let found = self
            .qualifier(name)?
            .map_or_else(|| self.find(&name.last), |scope| self.find_in(scope, &name.last));
        found.map(|found| self.accessible(found, name)).transpose()
    }

    pub(super) fn look_up(&self, name: &ast::Name) -> Result<Entity> {
        self.try_look_up(name)?.map_or_else(|| self.undeclared(name), Ok)
    }

    pub(super) fn look_up_type(&self, name: &ast::Name) -> Result<Type> {
        match self.look_up(name)? {
            Entity::Type(ty) => Ok(ty),
            _ => invalid(name.span, format!("`{name}` is not a type here")),
        }
    }

    pub(super) fn undeclared<T>(&self, name: &ast::Name) -> Result<T> {
        let is_standard = name.qualifiers.first().is_some_and(|first| first == "std");
        match self.misspelled_builtin(&name.last) {
            Some(meant) => {
                invalid(name.span, format!("`{name}` is not declared, but `{meant}` is"))
            }
            None if is_standard => unsupported(name.span, format!("`{name}`")),
            None if name.last == "assert" => {
                unsupported(name.span, "macros, and `assert` is not declared")
            }
            None if name.last.starts_with("__") => unsupported(name.span, format!("`{name}`")),
            None => invalid(name.span, format!("`{name}` is neither declared nor built in")),
        }
    }

    /// The library's name that `written` is a slip of the fingers for.
    fn misspelled_builtin(&self, written: &str) -> Option<&str> {
        let Some(&(Entity::Namespace(std), _)) = self.scopes[LIBRARY].names.get("std") else {
            return None;
        };
        let names = [LIBRARY, std].into_iter().flat_map(|scope| self.scopes[scope].names.keys());
        names.map(|name| name.as_str()).filter(|name| is_slip(written, name)).min()
    }

    pub(super) fn accessible(
        &self,
        (entity, scope): (Entity, ScopeId),
        name: &ast::Name,
    ) -> Result<Entity> {
        // The return type of a member that is defined outside its class may be a private one.
        if !matches!(entity, Entity::Type(_)) {
            self.check_access(
                self.scopes[scope].owner,
                self.scopes[scope].names[&name.last].1,
                &name.last,
                name.span,
            )?;
        }
        Ok(entity)
    }

    pub(super) fn check_access(
        &self,
        owner: Owner,
        access: Access,
        name: &str,
        span: Span,
    ) -> Result<()> {
        let Owner::Class(class) = owner else { return Ok(()) };
        let may_use = |scope: ScopeId| match self.scopes[scope].owner {
            Owner::Class(user) if access == Access::Protected => {
                self.program.lineage(user).any(|base| base == class)
            }
            user => user == owner,
        };
        if access == Access::Public
            || self.members[class.0 as usize].has_friends
            || self.enclosing().any(may_use)
        {
            return Ok(());
        }
        invalid(
            span,
            format!("`{name}` is not a public member of `{}`", self.program[class].name.text),
        )
    }
}

/// Two letters swapped, one doubled, or an inner one left out. Any other change by one letter may well
/// be a real name that is not built in: `wcout`, `istream`, `end`.
fn is_slip(written: &str, meant: &str) -> bool {
    let same = written.bytes().zip(meant.bytes()).take_while(|(a, b)| a == b).count();
    let written = written.as_bytes();
    let meant = meant.as_bytes();
    match (&written[same..], &meant[same..]) {
        ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b) == (d, c) && rest == others => true,
        ([extra, rest @ ..], others) if rest == others => written[..same].last() == Some(extra),
        (rest, [_, others @ ..]) => same > 0 && !rest.is_empty() && rest == others,
        _ => false,
    }
}
