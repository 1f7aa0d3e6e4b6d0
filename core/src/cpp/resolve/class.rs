//! Classes: their fields, and their layout.

use super::scope::{CONSTRUCTORS, Entity};
use super::{Callable, FieldFacts, Members, Resolver};
use crate::cpp::ast::{self, Access, Declaration, Initializer, Words};
use crate::cpp::program::{Class, ClassId, Field, Origin, Owner};
use crate::cpp::types::{Type, TypeKind};
use crate::cpp::{Result, invalid, too_deep, unsupported};
use crate::text::{MAX_NESTING, Span};

impl<'a> Resolver<'a> {
    pub(super) fn facts(&self, class: ClassId) -> &Members {
        &self.members[class.0 as usize]
    }

    /// `stands_alone` if the declaration declares nothing else, as in `struct S;`.
    pub(super) fn class(&mut self, written: &'a ast::Class, stands_alone: bool) -> Result<Type> {
        let name = &written.name;
        let declares = stands_alone || written.members.is_some();
        let earlier = match self.qualifier(name)? {
            Some(_) => Some(self.look_up_type(name)?),
            None if declares => self.scopes[self.scope].tags.get(&name.last).copied(),
            None => self.find_tag(&name.last),
        };
        let home = if declares { self.scope } else { self.enclosing_namespace() };
        let ty =
            earlier.map_or_else(|| self.within(home, |this| Ok(this.new_class(written))), Ok)?;
        match (ty.class(), &written.members) {
            (Some(_), None) => {}
            (Some(class), Some(members))
                if self.scopes[self.facts(class).scope].tags.is_empty() =>
            {
                self.define_class(class, written, members)?
            }
            _ => return invalid(name.span, format!("`{name}` is defined twice")),
        }
        Ok(ty)
    }

    fn new_class(&mut self, written: &ast::Class) -> Type {
        let class = ClassId(self.members.len() as u32);
        let name = self.type_label(&written.name);
        self.bind_tag(&name.text, TypeKind::Class(class).into());
        let scope = self.new_scope(Some(self.scope), Owner::Class(class));
        let is_exception = self.is_library && name.text == "exception";
        self.members.push(Members {
            scope,
            is_aggregate: true,
            is_exception,
            ..Members::default()
        });
        self.program.classes.push(Class { name, is_struct: written.is_struct, ..Class::default() });
        TypeKind::Class(class).into()
    }

    fn define_class(
        &mut self,
        class: ClassId,
        written: &'a ast::Class,
        members: &'a [Declaration],
    ) -> Result<()> {
        let scope = self.facts(class).scope;
        self.program[class].name.span = written.name.span;
        if let Some((access, name)) = &written.base {
            let ty = self.look_up_type(name)?;
            let Some(base) = ty.class() else {
                return invalid(name.span, format!("`{name}` is not a class"));
            };
            self.layout(ty, name.span)?;
            (self.program[class].base, self.program[class].is_base_public) =
                (Some(base), *access == Access::Public);
            self.members[class.0 as usize].is_aggregate = *access == Access::Public;
            self.members[class.0 as usize].is_exception = self.facts(base).is_exception;
            let inherited = self.facts(base).scope;
            self.scopes[scope].others.push(inherited);
        }
        let outer_frame = std::mem::take(&mut self.frame);
        self.open_classes += 1;
        self.within(scope, |this| {
            this.bind_tag(&this.program[class].name.text.clone(), TypeKind::Class(class).into());
            this.scopes[scope].access =
                if written.is_struct { Access::Public } else { Access::Private };
            this.declarations(members)?;
            this.scopes[scope].access = Access::Public;
            this.complete(class, members)
        })?;
        self.open_classes -= 1;
        if self.open_classes == 0 {
            for (function, item, scope) in std::mem::take(&mut self.waiting) {
                self.within(scope, |this| this.define(function, item))?;
            }
        }
        self.frame = outer_frame;
        Ok(())
    }

    pub(super) fn field(
        &mut self,
        class: ClassId,
        words: Words,
        item: &ast::Item,
        ty: Type,
    ) -> Result<()> {
        let name = &item.declarator.name;
        if self.has_auto(ty) {
            return invalid(name.span, "a field cannot be `auto`");
        }
        self.layout(ty, name.span)?;
        self.bind(&name.last, Entity::Field(class, self.program[class].fields.len()), name.span)?;
        self.program[class].fields.push(Field { name: name.last.clone(), ty, span: name.span });
        let facts = &mut self.members[class.0 as usize];
        facts.fields.push(FieldFacts { default: None, is_mutable: words.contains(Words::MUTABLE) });
        facts.is_aggregate &= self.scopes[self.scope].access == Access::Public;
        Ok(())
    }

    fn complete(&mut self, class: ClassId, members: &'a [Declaration]) -> Result<()> {
        let constructors = self.own_functions(self.scope, CONSTRUCTORS);
        let is_provided = |callable: &Callable| {
            callable.is_explicit || !callable.is_defaulted && !callable.is_deleted
        };
        let has_constructor =
            constructors.iter().any(|&function| is_provided(self.callable(function)));
        let is_builtin =
            constructors.iter().any(|&function| self.program[function].origin == Origin::Library);
        self.members[class.0 as usize].is_aggregate &= !has_constructor && !is_builtin;
        let has_tail = self.lay_out(class)?;
        self.member_defaults(class, members)?;
        self.special_members(class)?;
        let is_plain_part = |ty: Type| {
            self.program.leaf(ty).class().is_none_or(|part| self.facts(part).is_plain)
                && !ty.is_reference()
        };
        let is_plain = self.facts(class).is_aggregate
            && self.facts(class).fields.iter().all(|field| field.default.is_none())
            && self.part_types(class).into_iter().all(is_plain_part);
        let is_pod =
            is_plain && self.program[class].base.is_none() && !self.program[class].is_pinned;
        let facts = &mut self.members[class.0 as usize];
        (facts.is_plain, facts.has_spare_tail) = (is_plain, has_tail && !is_pod);
        Ok(())
    }

    /// The base and the fields.
    pub(super) fn part_types(&self, class: ClassId) -> Vec<Type> {
        let Class { base, fields, .. } = &self.program[class];
        base.map(|base| TypeKind::Class(base).into())
            .into_iter()
            .chain(fields.iter().map(|field| field.ty))
            .collect()
    }

    /// Whether it ends in padding.
    fn lay_out(&mut self, class: ClassId) -> Result<bool> {
        let Class { base, fields, name, .. } = &self.program[class];
        let span = name.span;
        let parts = self.part_types(class);
        let has_empty_base = base.is_some_and(|base| self.program[base].is_empty);
        let mut end = 0u64;
        let mut align = 1;
        for &ty in &parts[usize::from(has_empty_base)..] {
            let (size, part_align) = self.layout(ty, span)?;
            (end, align) = (end.next_multiple_of(part_align) + size, align.max(part_align));
        }
        let size = end.max(1).next_multiple_of(align);
        let has_spare_base = base.is_some_and(|base| self.facts(base).has_spare_tail);
        let has_tail = 0 < end && end < size || has_spare_base && fields.is_empty();
        let may_clash = has_empty_base && fields.first().is_some_and(|first| first.ty.is_object());
        let is_off = |&ty: &Type| {
            self.program.leaf(ty).class().is_some_and(|part| self.facts(part).has_other_size)
        };
        let has_other_size = self.is_library
            || has_spare_base && !fields.is_empty()
            || may_clash
            || parts.iter().any(is_off);
        let depth = parts
            .iter()
            .filter(|ty| ty.is_object())
            .map(|&ty| self.program.weight(ty))
            .max()
            .unwrap_or(0);
        if depth > MAX_NESTING {
            return too_deep(span);
        }
        self.members[class.0 as usize].has_other_size = has_other_size;
        let class = &mut self.program[class];
        (class.layout, class.is_empty, class.depth) = (Some((size, align)), end == 0, depth);
        Ok(has_tail)
    }

    pub(super) fn size_of(&self, ty: Type, span: Span) -> Result<u64> {
        if self.program.leaf(ty).class().is_some_and(|class| self.facts(class).has_other_size) {
            return unsupported(
                span,
                "`sizeof` of a class that holds one of the library, or whose fields may overlap its base",
            );
        }
        Ok(self.layout(ty, span)?.0)
    }

    /// Default member initializers see the whole class.
    fn member_defaults(&mut self, class: ClassId, members: &'a [Declaration]) -> Result<()> {
        self.frame.this = Some(TypeKind::Class(class).into());
        let items = members.iter().flat_map(|member| {
            if let Declaration::Simple(_, items) = member { &items[..] } else { &[] }
        });
        for item in items.filter(|item| !matches!(item.initializer, Initializer::None)) {
            if let Some(&Entity::Field(_, index)) = self.own(self.scope, &item.declarator.name.last)
            {
                let Field { ty, span, .. } = self.program[class].fields[index];
                let default = self.preset(|this| {
                    this.init(&item.initializer).and_then(|init| this.initialize(ty, init, span))
                })?;
                self.members[class.0 as usize].fields[index].default = Some(default);
            }
        }
        self.frame.this = None;
        Ok(())
    }
}
