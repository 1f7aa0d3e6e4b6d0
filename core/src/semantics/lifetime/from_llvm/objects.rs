//! Sorts what is done to a slot into the lives of objects.
//!
//! An object is an offset and a class. The members of an aggregate are built one by one and destroyed
//! together, so each is an object too, which the destructor of the whole releases.

use std::cell::OnceCell;

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::arrays::{self, DestroyLoop};
use super::elision::{self, Call};
use super::slots::{Access, Deed, Slot};
use super::starts::{Predecessors, initializing, last_pieces};
use crate::dialect::Structor;
use crate::dialect::llvm::view::{Attr, Header, Instruction, Type};
use crate::dialect::llvm::{Module, debug};
use crate::ir::{Function, OpId, Props, ValueId};
use crate::semantics::lifetime::{Doubt, Event, Identity, Name, Object, Role, Start, Unjudged};

/// Each object of a slot is compared with all that is done there.
const MOST_PARTS: usize = 200;

pub struct Finder<'s, 'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    header: &'s Header,
    predecessors: OnceCell<Predecessors>,
    pub objects: Vec<Object<'a>>,
    pub unjudged: Vec<Unjudged<'a>>,
}

/// The constructions and destructions of one class at one offset.
struct Part<'s, 'a> {
    offset: u64,
    /// Empty where no symbol shows it.
    class: &'a str,
    ty: &'s Type,
    size: u64,
    builds: Vec<&'s Access<'a>>,
    destroys: Vec<&'s Access<'a>>,
}

impl<'s, 'a> Finder<'s, 'a> {
    pub fn new(module: &'a Module<'a>, f: &'a Function, header: &'s Header) -> Self {
        let (predecessors, objects, unjudged) = Default::default();
        Finder { module, f, header, predecessors, objects, unjudged }
    }

    pub fn consider(&mut self, slot: &Slot<'a>) {
        let Some(first) = slot.accesses.first() else { return };
        if let Some(element) = arrays::element(slot) {
            return self.array(slot, element);
        }
        match self.parts(slot) {
            Some(parts) => parts.iter().for_each(|part| self.part(slot, part)),
            None => self.doubt(self.name(slot, &slot.ty), first.op, Doubt::TooManyParts),
        }
    }

    fn doubt(&mut self, name: Name<'a>, op: OpId, doubt: Doubt) {
        self.unjudged.push(Unjudged { name, op, doubt });
    }

    /// The larger come first. None if there are too many.
    fn parts<'p>(&self, slot: &'p Slot<'a>) -> Option<Vec<Part<'p, 'a>>> {
        let mut parts: Vec<Part<'p, 'a>> = Vec::new();
        let destroys = slot.accesses.iter().filter(|access| access.destructor().is_some());
        for access in destroys.chain(slot.accesses.iter().filter(|access| access.builds())) {
            let Some(offset) = access.place.offset else { continue };
            let class = self.class(slot, access, &parts);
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
        if !parts.iter().any(is_whole) && self.module.destructor_of(&slot.ty).is_some() {
            let size = self.module.layout(&slot.ty).map_or(1, |layout| layout.size);
            let (builds, destroys) = Default::default();
            parts.push(Part { offset: 0, class: "", ty: &slot.ty, size, builds, destroys });
        }
        parts.sort_by_key(|part| (part.offset, *part.ty != slot.ty, std::cmp::Reverse(part.size)));
        Some(parts)
    }

    /// The class that `access` counts for. A call with `sret` names none, and from `-O1` on Clang calls the
    /// destructor of the base where that of the class would do nothing more. So a construction goes by the
    /// destructor that is called in its place, unless it only builds the base of an aggregate.
    fn class(&self, slot: &Slot<'a>, access: &Access<'a>, parts: &[Part<'_, 'a>]) -> &'a str {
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
        let by_type = || Some(Structor::destructor(self.module.destructor_of(ty)?)?.class);
        destroyed.map(|part| part.class).or(own).or_else(by_type).unwrap_or_default()
    }

    fn part(&mut self, slot: &Slot<'a>, part: &Part<'_, 'a>) {
        let others = || slot.accesses.iter().filter(|&access| !part.has(access));
        let around = || others().filter(|it| it.destructor().is_some() && it.covers(part.offset));
        let is_member = around().any(|destruction| part.lies_in(destruction));
        let handovers = self.handovers(slot);

        let own = part.destroys.first().and_then(|access| access.destructor());
        let destructor = own.map(|it| it.symbol).or_else(|| match part.builds.first() {
            Some(build) => self.destructor_for(build),
            None => self.module.destructor_of(part.ty),
        });
        let name = self.name(slot, part.ty);
        if destructor.is_none() && !slot.is_result {
            // What goes in registers has no destructor, or else the callee calls it.
            if around().next().is_none() && handovers.is_empty() {
                self.doubt(name, part.builds[0].op, Doubt::UnknownDestructor);
            }
            return;
        }

        let mut object = self.blank(slot, name, destructor);
        object.identity = Identity { slot: slot.address, offset: part.offset, class: part.class };
        object.may_be_empty = part.size == 1;
        object.events.extend(part.builds.iter().map(|access| (access.op, Event::Construct)));
        object.events.extend(part.destroys.iter().map(|access| (access.op, Event::Destroy)));
        let releases = around().map(|access| access.op).chain(handovers);
        object.events.extend(releases.map(|op| (op, Event::Release)));

        let is_piece = |access: &&Access<'_>| {
            let is_inside = access
                .place
                .offset
                .is_none_or(|at| at >= part.offset && at - part.offset < part.size);
            match access.deed {
                Deed::Lend => is_inside && access.place.ty != *part.ty,
                Deed::Write | Deed::WriteInPart => is_inside || access.covers(part.offset),
                _ => access.builds() && (is_inside || access.covers(part.offset)),
            }
        };
        let pieces: Vec<_> = others().filter(is_piece).collect();
        object.pieces = pieces.iter().map(|piece| piece.op).collect();
        if part.builds.is_empty() {
            self.find_start(slot, &mut object, &pieces, !is_member);
            // The whole answers for a member that leaves no trace.
            if object.ops(Event::builds).next().is_none() && (is_member || part.destroys.is_empty())
            {
                return;
            }
        }

        let call = match destructor {
            Some(symbol) if part.destroys.is_empty() && !is_member && !slot.is_result => {
                elision::call_of(self.module, symbol, object.may_be_empty || part.builds.is_empty())
            }
            _ => Call::Due,
        };
        if call == Call::Idle {
            return;
        }
        object.doubt = if destructor.is_none() {
            Some(Doubt::UnknownDestructor)
        } else if call == Call::Unknown {
            Some(Doubt::Elided)
        } else if part.destroys.is_empty() && self.may_be_inlined(slot, destructor) {
            Some(Doubt::Inlined)
        } else {
            self.is_manual(slot, part, is_member).then_some(Doubt::Manual)
        };
        if *part.ty == slot.ty && !is_member && self.is_ordered(slot, part) {
            object.role = Role::Variable;
        }
        self.add(slot, object);
    }

    /// The elements count as one object, which lives from the first of them on.
    fn array(&mut self, slot: &Slot<'a>, element: &Type) {
        let (module, f) = (self.module, self.f);
        let loops = || slot.accesses.iter().filter(|access| DestroyLoop::of(f, access).is_some());
        let is_element = |access: &Access<'_>| match &access.deed {
            Deed::Construct(constructor) => {
                access.place.ty == *element && is_class(constructor, element)
            }
            Deed::Receive(ty) => ty == element,
            _ => false,
        };
        let builds = || slot.accesses.iter().filter(|access| access.builds());
        let own = loops().find_map(|access| access.destructor()).map(|it| it.symbol);
        let destructor = own
            .or_else(|| builds().find_map(|it| self.destructor_for(it)))
            .or_else(|| module.destructor_of(element));
        let name = self.name(slot, &slot.ty);
        if destructor.is_none() {
            if let Some(build) = builds().next() {
                self.doubt(name, build.op, Doubt::UnknownDestructor);
            }
            return;
        }

        let mut object = self.blank(slot, name, destructor);
        object.role = Role::Array;
        let is_owed =
            |build: &&Access<'a>| is_element(build) || self.destructor_for(build).is_some();
        object.events.extend(builds().filter(is_owed).map(|build| (build.op, Event::Fill)));

        // Of two calls on one pointer, the second meets an element that is gone.
        let destroys: Vec<_> =
            slot.accesses.iter().filter(|it| it.destructor().is_some()).collect();
        let is_same = |a: &&Access<'_>, b: &&Access<'_>| {
            a.pointer == b.pointer && f[a.op].next() == Some(b.op)
        };
        for calls in destroys.chunk_by(is_same) {
            let ends_all =
                DestroyLoop::of(f, calls[0]).is_some_and(|it| it.starts_at_end(module, f, slot));
            let event = if ends_all || calls.len() > 1 { Event::Destroy } else { Event::Release };
            object.events.extend(calls.iter().map(|call| (call.op, event)));
        }

        if object.ops(Event::builds).next().is_none() {
            let is_piece = |it: &&Access<'_>| {
                it.builds() || matches!(it.deed, Deed::Write | Deed::WriteInPart)
            };
            let pieces: Vec<_> = slot.accesses.iter().filter(is_piece).collect();
            self.find_start(slot, &mut object, &pieces, true);
        }
        let is_constant =
            builds().next().is_none() || module.layout(element).is_none_or(|it| it.size == 1);
        let call = destructor
            .filter(|_| own.is_none())
            .map_or(Call::Due, |it| elision::call_of(module, it, is_constant));
        if call == Call::Idle {
            return;
        }
        if object.ops(Event::builds).next().is_none() {
            self.doubt(object.name.clone(), slot.accesses[0].op, Doubt::HiddenStart);
        } else if own.is_none() && !builds().any(is_element) {
            object.doubt = Some(Doubt::Manual);
        } else if call == Call::Unknown {
            object.doubt = Some(Doubt::Elided);
        } else if own.is_none() && self.may_be_inlined(slot, destructor) {
            object.doubt = Some(Doubt::Inlined);
        }
        self.add(slot, object);
    }

    fn blank(&self, slot: &Slot<'a>, name: Name<'a>, destructor: Option<&'a str>) -> Object<'a> {
        Object {
            identity: Identity { slot: slot.address, offset: 0, class: "" },
            name,
            destructor,
            scope: 0..u32::MAX,
            role: if slot.is_result { Role::Result } else { Role::Temporary },
            start: Start::Built,
            events: Vec::new(),
            marks: Vec::new(),
            pieces: Vec::new(),
            loans: ops(slot, |deed| matches!(deed, Deed::Lend | Deed::Manage)).collect(),
            may_be_empty: false,
            doubt: None,
        }
    }

    fn add(&mut self, slot: &Slot<'a>, mut object: Object<'a>) {
        let ends = ops(slot, |deed| matches!(deed, Deed::EndStorage));
        object.events.extend(ends.map(|op| (op, Event::Expire)));
        self.objects.push(object);
    }

    /// Adds the events that stand in for a constructor. `is_whole` is false for a member.
    fn find_start(
        &self,
        slot: &Slot<'a>,
        object: &mut Object<'a>,
        pieces: &[&Access<'a>],
        is_whole: bool,
    ) {
        let declarations = || ops(slot, |deed| matches!(deed, Deed::Declare | Deed::BeginStorage));
        let starts = if let Some(first) = pieces.first() {
            let predecessors = self.predecessors.get_or_init(|| Predecessors::of(self.f));
            let mut bounds: FxHashSet<_> = object.ops(Event::ends).chain(declarations()).collect();
            // Each `return` builds the result anew.
            if slot.is_result {
                last_pieces(self.f, predecessors, pieces, &bounds)
            } else {
                bounds.insert(first.op);
                last_pieces(self.f, predecessors, &initializing(pieces), &bounds)
            }
        } else if !is_whole || slot.is_result {
            Vec::new()
        } else if let Some(declaration) = declarations().last() {
            // Its initializer, which leaves no trace, may still throw.
            object.start = Start::Used;
            vec![declaration]
        } else {
            object.loans.clone()
        };
        object.events.extend(starts.into_iter().map(|op| (op, Event::Fill)));
    }

    fn destructor_for(&self, build: &Access<'a>) -> Option<&'a str> {
        match &build.deed {
            Deed::Construct(constructor) => self.module.destructor_for(constructor).or_else(|| {
                self.module
                    .destructor_of(&build.place.ty)
                    .filter(|_| is_class(constructor, &build.place.ty))
            }),
            Deed::Receive(ty) => self.module.destructor_of(ty),
            _ => None,
        }
    }

    /// Where the object leaves by value. A `trivial_abi` class is then destroyed by whoever gets it.
    fn handovers(&self, slot: &Slot<'a>) -> Vec<OpId> {
        let hands_over = |access: &&Access<'_>| match access.deed {
            Deed::HandOver => true,
            Deed::Read => {
                self.f[access.op].results().iter().any(|&it| self.is_passed_as_class(it, 2))
            }
            _ => false,
        };
        slot.accesses.iter().filter(hands_over).map(|access| access.op).collect()
    }

    /// Clang marks a scalar argument or result `noundef`, but not the registers that hold a class.
    fn is_passed_as_class(&self, value: ValueId, conversions: u32) -> bool {
        let f = self.f;
        f.real_uses(value).any(|used| match (f[used.op].operands(), f[used.op].results()) {
            ([_], &[converted]) if f[used.op].props.is_empty() => {
                conversions > 0 && self.is_passed_as_class(converted, conversions - 1)
            }
            _ if !f[used.op].is(Props::CALL | Props::READ_ONLY_CALL | Props::TERMINATOR) => false,
            _ => match self.module.instruction(f, used.op) {
                Ok(Instruction::Return { .. }) => {
                    self.header.name != "main" && !self.header.result_attributes.has(Attr::NOUNDEF)
                }
                Ok(instruction) => instruction
                    .call()
                    .filter(|call| call.intrinsic().is_none())
                    .is_some_and(|call| {
                        call.arguments.iter().any(|it| {
                            it.operand.local() == Some(value) && !it.attributes.has(Attr::NOUNDEF)
                        })
                    }),
                Err(_) => true,
            },
        })
    }

    /// An `always_inline` destructor leaves only a store of `this` behind.
    fn may_be_inlined(&self, slot: &Slot<'a>, destructor: Option<&str>) -> bool {
        let header = destructor.and_then(|symbol| self.module.function(symbol)?.as_ref().ok());
        !slot.is_result
            && ops(slot, |deed| matches!(deed, Deed::Keep)).next().is_some()
            && header.is_none_or(|header| header.is_definition)
            && self.module.forces_inlining()
    }

    /// Whether placement `new` or an explicit destructor call has a hand in its life.
    fn is_manual(&self, slot: &Slot<'a>, part: &Part<'_, 'a>, is_member: bool) -> bool {
        let is_own_type = match part.builds.first().map(|build| &build.deed) {
            Some(Deed::Receive(ty)) => self.firsts(part.ty).any(|first| first == ty),
            _ if part.class.is_empty() => true,
            _ => part.structors().any(|it| self.firsts(part.ty).any(|ty| is_class(&it, ty))),
        };
        let is_in_union = part.builds.iter().chain(&part.destroys).any(|it| it.place.is_in_union);
        if is_in_union
            || !(is_own_type || is_member && !part.ty.is_union() && part.ty.class().is_some())
        {
            return true;
        }

        let mut is_destroyed = false;
        slot.accesses.iter().any(|access| {
            is_destroyed |= access.destructor().is_some() && part.has(access);
            match access.deed {
                Deed::Manage => true,
                _ if access.place.offset.is_none() => {
                    access.destructor().is_some()
                        && DestroyLoop::of(self.f, access).is_none()
                        && !is_member
                }
                _ if !access.builds() => false,
                _ if part.has(access) => is_destroyed && !slot.is_result,
                // What lies in an object that has a constructor is that object's business.
                _ => {
                    part.lies_in(access) && access.size > part.size
                        || part.lies_in(access)
                            && access.place.ty != *part.ty
                            && *part.ty != slot.ty
                }
            }
        })
    }

    /// `ty`, its first base or member, the first of that, and so on.
    fn firsts<'t>(&'t self, ty: &'t Type) -> impl Iterator<Item = &'t Type> {
        let first =
            |&ty: &&'t Type| self.module.fields(ty).filter(|_| !ty.is_union())?.fields.first();
        std::iter::successors(Some(ty), first).take(32)
    }

    /// Whether it is a variable, and no other is declared in its initializer. One in a statement expression
    /// or an inlined function is built first, and yet dies first.
    fn is_ordered(&self, slot: &Slot<'a>, part: &Part<'_, 'a>) -> bool {
        let f = self.f;
        let declaration = ops(slot, |deed| matches!(deed, Deed::Declare)).last();
        let Some((declaration, build)) = declaration.zip(part.builds.last()) else { return false };
        let next = |&op: &OpId| f[op].next().or_else(|| f[f[f[op].block()].next()?].first_op());
        let mut following = std::iter::successors(next(&declaration), next);
        !slot.is_result
            && following.find(|&op| op == build.op || f[op].is(Props::DEBUG)) == Some(build.op)
    }

    /// For an object of type `ty` in `slot`.
    fn name(&self, slot: &Slot<'a>, ty: &Type) -> Name<'a> {
        let f = self.f;
        let declaration = ops(slot, |deed| matches!(deed, Deed::Declare)).next();
        let declared = declaration.and_then(|op| debug::variable_name(self.module, f, op));

        // Clang numbers the slots, or names them after their variable, or else with a dot.
        let spelled = f[slot.address].name.as_str();
        let is_identifier =
            |name: &&str| !name.contains('.') && !name.starts_with(|c: char| c.is_ascii_digit());
        let variable = declared.or(spelled.strip_prefix('%').filter(is_identifier));

        let class = arrays::element(slot).unwrap_or(ty).class().map(|class| match class {
            "anon" => CompactString::from("lambda"),
            class => class.into(),
        });
        let is_plain = *ty == slot.ty && (slot.is_result || variable.is_some());
        Name {
            place: Some(variable.unwrap_or(spelled)).filter(|_| !slot.is_result),
            class: class.filter(|_| !is_plain),
        }
    }
}

impl<'a> Part<'_, 'a> {
    fn has(&self, access: &Access<'a>) -> bool {
        let own = if access.builds() { &self.builds } else { &self.destroys };
        // Both lists are in the order of the slot's accesses.
        own.binary_search_by_key(&std::ptr::from_ref(access), |&it| std::ptr::from_ref(it)).is_ok()
    }

    fn lies_in(&self, access: &Access<'_>) -> bool {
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
}

fn ops(slot: &Slot<'_>, wanted: fn(&Deed<'_>) -> bool) -> impl Iterator<Item = OpId> {
    slot.accesses.iter().filter(move |access| wanted(&access.deed)).map(|access| access.op)
}

/// By their names, which is all that a symbol and a type have in common.
fn is_class(structor: &Structor<'_>, ty: &Type) -> bool {
    let own = ty.class().and_then(|class| class.rsplit("::").next());
    own.is_some_and(|own| structor.class_name().as_deref().unwrap_or("anon") == own)
}
