//! Makes objects of what is done to a slot.
//!
//! The members of an aggregate are built one by one and destroyed together. So each is an object too, which
//! the destructor of the whole releases.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::arrays::{self, DestroyLoop};
use super::elision::{self, Call};
use super::handover::Handovers;
use super::parts::{self, Part, is_class};
use super::slots::{Access, Deed, Slot};
use super::starts::{Predecessors, initializing, last_pieces};
use super::variables::{keeps_order, name};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Header, Type};
use crate::ir::{Function, OpId};
use crate::semantics::lifetime::{Doubt, Event, Identity, Name, Object, Role, Start, Unjudged};

pub struct Finder<'s, 'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    header: &'s Header,
    predecessors: OnceCell<Predecessors>,
    pub objects: Vec<Object<'a>>,
    pub unjudged: Vec<Unjudged<'a>>,
}

impl<'s, 'a> Finder<'s, 'a> {
    pub fn new(module: &'a Module<'a>, f: &'a Function, header: &'s Header) -> Self {
        let (predecessors, objects, unjudged) = Default::default();
        Finder { module, f, header, predecessors, objects, unjudged }
    }

    pub fn consider(&mut self, slot: &Slot<'a>) {
        let Some(first) = slot.accesses.first() else { return };
        let (module, f, judged) = (self.module, self.f, self.objects.len());
        let whole = || name(module, f, slot, &slot.ty);

        if let Some(element) = arrays::element(slot) {
            self.array(slot, element);
        } else if let Some(parts) = parts::of(module, slot) {
            parts.iter().for_each(|part| self.part(slot, part));
        } else {
            self.doubt(whole(), first.op, Doubt::TooManyParts);
        }

        if self.objects.len() > judged
            && let Some(build) = arrays::inner_build(f, slot)
        {
            self.doubt(whole(), build, Doubt::HalfBuilt);
        }
    }

    fn doubt(&mut self, name: Name<'a>, op: OpId, doubt: Doubt) {
        self.unjudged.push(Unjudged { name, op, doubt });
    }

    fn part(&mut self, slot: &Slot<'a>, part: &Part<'_, 'a>) {
        let others = || slot.accesses.iter().filter(|&access| !part.has(access));
        let around = || others().filter(|it| it.destructor().is_some() && it.covers(part.offset));
        let is_member = around().any(|destruction| part.lies_in(destruction));
        let handovers = Handovers { module: self.module, f: self.f, header: self.header }.of(slot);

        let own = part.destroys.first().and_then(|access| access.destructor());
        let destructor = own.map(|it| it.symbol).or_else(|| match part.builds.first() {
            Some(build) => self.destructor_for(build),
            None => self.module.destructor_of(part.ty),
        });
        let name = name(self.module, self.f, slot, part.ty);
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
            part.is_manual(self.module, self.f, slot, is_member).then_some(Doubt::Manual)
        };
        if *part.ty == slot.ty
            && !is_member
            && part.builds.last().is_some_and(|build| keeps_order(self.f, slot, build.op))
        {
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
        let name = name(self.module, self.f, slot, &slot.ty);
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
            loans: slot.ops(|deed| matches!(deed, Deed::Lend | Deed::Manage)).collect(),
            may_be_empty: false,
            doubt: None,
        }
    }

    fn add(&mut self, slot: &Slot<'a>, mut object: Object<'a>) {
        let ends = slot.ops(|deed| matches!(deed, Deed::EndStorage));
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
        let declarations = || slot.ops(|deed| matches!(deed, Deed::Declare | Deed::BeginStorage));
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

    /// An `always_inline` destructor leaves only a store of `this` behind.
    fn may_be_inlined(&self, slot: &Slot<'a>, destructor: Option<&str>) -> bool {
        let header = destructor.and_then(|symbol| self.module.function(symbol)?.as_ref().ok());
        !slot.is_result
            && slot.ops(|deed| matches!(deed, Deed::Keep)).next().is_some()
            && header.is_none_or(|header| header.is_definition)
            && self.module.forces_inlining()
    }
}
