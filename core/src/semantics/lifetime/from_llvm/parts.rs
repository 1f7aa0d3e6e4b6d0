//! Sorts the constructor and destructor calls on one slot by the object that they concern. That is an offset
//! and a class, since a union and its member, or an aggregate and its first, share an address.

use super::arrays::DestroyLoop;
use super::slots::{Access, Deed, Slot};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::Type;
use crate::dialect::{Structor, plain};
use crate::ir::Function;

/// Each part of a slot is compared with all that is done there.
const MOST_PARTS: usize = 200;

/// The constructions and destructions of one class at one offset.
pub struct Part<'s, 'a> {
    pub offset: u64,
    /// Empty where no symbol shows it.
    pub class: &'a str,
    pub ty: &'s Type,
    pub size: u64,
    pub builds: Vec<&'s Access<'a>>,
    pub destroys: Vec<&'s Access<'a>>,
}

/// The larger come first. None if there are too many.
pub fn of<'p, 'a>(module: &'a Module<'a>, slot: &'p Slot<'a>) -> Option<Vec<Part<'p, 'a>>> {
    let mut parts: Vec<Part<'p, 'a>> = Vec::new();
    let destroys = slot.accesses.iter().filter(|access| access.destructor().is_some());
    for access in destroys.chain(slot.accesses.iter().filter(|access| access.builds())) {
        let Some(offset) = access.place.offset else { continue };
        let class = class(module, slot, access, &parts);
        let known = parts.iter().position(|part| (part.offset, part.class) == (offset, class));
        let index = known.unwrap_or_else(|| {
            let (builds, destroys) = Default::default();
            parts.push(Part {
                offset,
                class,
                ty: &access.place.ty,
                size: access.size,
                builds,
                destroys,
            });
            parts.len() - 1
        });
        if index == MOST_PARTS {
            return None;
        }
        let part = &mut parts[index];
        if access.builds() { &mut part.builds } else { &mut part.destroys }.push(access);
    }

    // Only its type shows an object that has no constructor and is never destroyed.
    let is_whole = |part: &Part<'_, '_>| part.offset == 0 && *part.ty == slot.ty;
    if !parts.iter().any(is_whole) && module.destructor_of(&slot.ty).is_some() {
        let size = module.layout(&slot.ty).map_or(1, |layout| layout.size);
        let (builds, destroys) = Default::default();
        parts.push(Part { offset: 0, class: "", ty: &slot.ty, size, builds, destroys });
    }
    parts.sort_by_key(|part| (part.offset, *part.ty != slot.ty, std::cmp::Reverse(part.size)));
    Some(parts)
}

/// The class that `access` counts for. A call with `sret` names none, and from `-O1` on Clang calls the
/// destructor of the base where that of the class would do nothing more. So a construction goes by the
/// destructor that is called in its place, unless it only builds the base of an aggregate.
fn class<'a>(
    module: &'a Module<'a>,
    slot: &Slot<'a>,
    access: &Access<'a>,
    parts: &[Part<'_, 'a>],
) -> &'a str {
    let place = &access.place;
    let is_here = |part: &&Part<'_, 'a>| {
        Some(part.offset) == place.offset && *part.ty == place.ty && !part.destroys.is_empty()
    };
    let mut here = parts.iter().filter(is_here);
    let (own, ty) = match &access.deed {
        Deed::Construct(it) if here.clone().any(|part| part.class == it.class) => {
            return it.class;
        }
        Deed::Construct(it) if is_class(it, &place.ty) => (Some(it.class), &place.ty),
        Deed::Construct(it) | Deed::Destroy(it) => return it.class,
        Deed::Receive(ty) => (None, ty),
        _ => return "",
    };

    let is_named = |part: &&Part<'_, 'a>| part.structors().any(|it| is_class(&it, ty));
    let has_no_constructor = |part: &&Part<'_, 'a>| {
        !slot
            .accesses
            .iter()
            .any(|it| matches!(it.deed, Deed::Construct(it) if it.class == part.class))
    };
    let destroyed = here
        .clone()
        .find(is_named)
        .or_else(|| here.find(has_no_constructor).filter(|_| *ty == place.ty));
    let by_type = || Some(Structor::destructor(module.destructor_of(ty)?)?.class);
    destroyed.map(|part| part.class).or(own).or_else(by_type).unwrap_or_default()
}

impl<'a> Part<'_, 'a> {
    pub fn has(&self, access: &Access<'a>) -> bool {
        let own = if access.builds() { &self.builds } else { &self.destroys };
        // Both lists are in the order of the slot's accesses.
        own.binary_search_by_key(&std::ptr::from_ref(access), |&it| std::ptr::from_ref(it)).is_ok()
    }

    pub fn lies_in(&self, access: &Access<'_>) -> bool {
        access.covers(self.offset)
            && (access.place.offset != Some(self.offset) || access.size >= self.size)
    }

    /// A constructor and a destructor, as far as they are called.
    fn structors(&self) -> impl Iterator<Item = Structor<'a>> {
        self.builds.first().into_iter().chain(self.destroys.first()).filter_map(|access| {
            match access.deed {
                Deed::Construct(structor) | Deed::Destroy(structor) => Some(structor),
                _ => None,
            }
        })
    }

    /// Whether placement `new` or an explicit destructor call has a hand in its life. `is_member` if a
    /// destructor of something around it is called.
    pub fn is_manual(
        &self,
        module: &Module<'_>,
        f: &Function,
        slot: &Slot<'a>,
        is_member: bool,
    ) -> bool {
        let is_own_type = match self.builds.first().map(|build| &build.deed) {
            Some(Deed::Receive(ty)) => firsts(module, self.ty).any(|first| first == ty),
            _ if self.class.is_empty() => true,
            _ => self.structors().any(|it| firsts(module, self.ty).any(|ty| is_class(&it, ty))),
        };
        let is_base = is_member && !self.ty.is_union() && self.ty.class().is_some();
        let is_in_union = self.builds.iter().chain(&self.destroys).any(|it| it.place.is_in_union);
        if is_in_union || !(is_own_type || is_base) {
            return true;
        }

        let mut is_destroyed = false;
        slot.accesses.iter().any(|access| {
            is_destroyed |= access.destructor().is_some() && self.has(access);
            match access.deed {
                Deed::Manage => true,
                Deed::Destroy(_) if access.place.offset.is_none() => {
                    !is_member && DestroyLoop::of(f, access).is_none()
                }
                _ if !access.builds() || access.place.offset.is_none() => false,
                // Each `return` builds the result anew.
                _ if self.has(access) => is_destroyed && !slot.is_result,
                // What lies in an object that has a constructor is that object's business.
                _ => {
                    let is_outer = access.place.ty != *self.ty && *self.ty != slot.ty;
                    self.lies_in(access) && (access.size > self.size || is_outer)
                }
            }
        })
    }
}

/// `ty`, its first base or member, the first of that, and so on.
fn firsts<'t>(module: &'t Module<'_>, ty: &'t Type) -> impl Iterator<Item = &'t Type> {
    let first = |&ty: &&'t Type| module.fields(ty).filter(|_| !ty.is_union())?.fields.first();
    std::iter::successors(Some(ty), first).take(32)
}

/// By their names, which is all that a symbol and a type have in common.
pub fn is_class(structor: &Structor<'_>, ty: &Type) -> bool {
    let own = ty.class().and_then(|class| class.rsplit("::").next());
    own.is_some_and(|own| structor.class_name().as_deref().unwrap_or("anon") == plain(own))
}
