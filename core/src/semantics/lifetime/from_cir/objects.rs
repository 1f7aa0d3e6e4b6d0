//! The objects that a function owns.
//!
//! An object is an alloca that is handed to a destructor, or whose class is known to need one. So `this`,
//! members, globals and the heap are never objects, nor are the parameters that the caller destroys. What
//! an alloca is for is told from its uses and keywords, and never from its name.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::uses::{Sorter, Uses};
use crate::dialect::Special;
use crate::dialect::cir::view::{self, Alloca, definition, pointee};
use crate::dialect::cir::{Kind, Module, Strays, kind};
use crate::ir::{Function, OpId, Props, ValueId};
use crate::semantics::lifetime::{Doubt, Event, Identity, Name, Object, Role, Start, Unjudged};

/// The objects still lack their scopes.
pub fn find<'a>(module: &'a Module<'a>, f: &'a Function) -> (Vec<Object<'a>>, Vec<Unjudged<'a>>) {
    let mut finder = Finder {
        module,
        f,
        sorter: Sorter::new(module, f),
        returned: OnceCell::new(),
        strays: OnceCell::new(),
        objects: Vec::new(),
        unjudged: Vec::new(),
    };
    for op in f.walk(f.body()).filter(|&op| kind(&f[op]) == Kind::Alloca) {
        finder.consider(op);
    }
    (finder.objects, finder.unjudged)
}

struct Finder<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    sorter: Sorter<'a>,
    returned: OnceCell<Returned<'a>>,
    strays: OnceCell<Strays>,
    objects: Vec<Object<'a>>,
    unjudged: Vec<Unjudged<'a>>,
}

/// An alloca that may hold an object.
struct Slot<'a> {
    op: OpId,
    address: ValueId,
    alloca: Alloca,
    class: &'a str,
    role: Role,
    uses: Uses,
}

/// What the function returns.
#[derive(Default)]
struct Returned<'a> {
    slots: FxHashSet<ValueId>,
    types: FxHashSet<&'a str>,
}

impl<'a> Finder<'a> {
    fn consider(&mut self, op: OpId) {
        let Some(slot) = self.slot(op) else { return };

        if !slot.uses.has(Event::destroys) {
            if !self.is_made_here(&slot) {
                return;
            }
            match self.module.needs_destructor(slot.class) {
                Some(true) => {}
                None if slot.uses.is_constructed => {
                    return self.doubt(&slot, op, Doubt::UnknownDestructor);
                }
                Some(false) | None => return,
            }
        }

        if let Some((op, doubt)) = slot.uses.doubt {
            self.doubt(&slot, op, doubt);
            // A fault that shows in spite of these is real.
            if doubt != Doubt::SingleElements {
                return;
            }
        }
        let strays = || self.strays.get_or_init(|| Strays::of(self.module, self.f));
        if let Some(op) = slot.uses.exposure.filter(|_| strays().include(slot.class)) {
            return self.doubt(&slot, op, Doubt::Exposed);
        }

        self.add(slot);
    }

    fn slot(&mut self, op: OpId) -> Option<Slot<'a>> {
        let f = self.f;
        let address = f[op].results()[0];
        let ty = pointee(&f[address].ty)?;
        let class = std::iter::successors(Some(ty), |ty| Some(view::element(ty)?.0)).last()?;
        if self.module.is_scalar(class) {
            return None;
        }

        let alloca = view::alloca(&f[op]);
        let (uses, role) = if class != ty {
            (self.sorter.array(address, class), Role::Array)
        } else {
            let uses = self.sorter.record(address, class);
            let role = if alloca.is_return_slot || self.returned().slots.contains(&address) {
                Role::Result
            } else if alloca.is_initialized && !uses.is_parameter {
                Role::Variable
            } else {
                Role::Temporary
            };
            (uses, role)
        };
        Some(Slot { op, address, alloca, class, role, uses })
    }

    fn returned(&self) -> &Returned<'a> {
        self.returned.get_or_init(|| returned(self.f))
    }

    /// For a slot that no destructor is called on: whether it is for this function to destroy what it holds.
    fn is_made_here(&self, slot: &Slot<'_>) -> bool {
        let Slot { uses, alloca, .. } = slot;
        match slot.role {
            _ if uses.is_parameter => false,
            Role::Result => !uses.touches.is_empty() && !only_carries(self.f, slot.address),
            _ if uses.is_moved => false,
            _ if alloca.is_initialized || uses.is_constructed => true,
            // A slot for the result stays behind when each `return` has its value at hand.
            _ if self.f[slot.address].uses().is_empty() => {
                !self.returned().types.contains(slot.class)
            }
            _ => !uses.is_passed,
        }
    }

    fn doubt(&mut self, slot: &Slot<'a>, op: OpId, doubt: Doubt) {
        let name = Name::of(view::slot_name(self.f, slot.address));
        self.unjudged.push(Unjudged { name, op, doubt });
    }

    fn add(&mut self, mut slot: Slot<'a>) {
        let f = self.f;
        let mut pieces = std::mem::take(&mut slot.uses.members);
        pieces.extend(sort_stores(f, &mut slot));

        let Some((start, marks)) = find_start(f, &mut slot) else {
            // An alloca with no uses was hoisted out of code that has since been deleted.
            if !f[slot.address].uses().is_empty() {
                self.doubt(&slot, slot.op, Doubt::HiddenStart);
            }
            return;
        };

        let calls = slot.uses.events.iter().filter(|event| event.1.destroys()).map(|it| &f[it.0]);
        let destructors = calls.filter(|op| self.module.special(op) == Some(Special::Destructor));
        let place = Some(view::slot_name(f, slot.address)).filter(|_| slot.role != Role::Result);
        self.objects.push(Object {
            identity: Identity { slot: slot.address, offset: 0, class: slot.class },
            name: Name { place, class: None },
            destructor: destructors.min_by_key(|op| op.span.start).and_then(view::callee),
            scope: 0..0,
            role: slot.role,
            start,
            events: slot.uses.events,
            marks,
            pieces,
            loans: slot.uses.loans,
            may_be_empty: false,
            doubt: None,
        });
    }
}

/// Tells apart what the stores of whole values mean, and returns those that are only a piece of a construction.
fn sort_stores(f: &Function, slot: &mut Slot<'_>) -> Vec<OpId> {
    let events = &mut slot.uses.events;
    let source = |store: OpId| f[f[store].operands()[0]].defining_op().map(|op| &f[op]);

    // Nothing assigns to the result, so a second call that fills it builds it again.
    if slot.role == Role::Result {
        for (op, event) in events.iter_mut().filter(|event| event.1 == Event::Fill) {
            if kind(&f[*op]) == Kind::Store && source(*op).is_some_and(|op| op.is(Props::CALL)) {
                *event = Event::Construct;
            }
        }
    }

    // Value-initialization stores zeros before it calls the constructor.
    if !events.iter().any(|event| event.1 == Event::Construct) {
        return Vec::new();
    }
    let is_constant = |&mut (op, event): &mut (OpId, Event)| {
        event == Event::Fill && source(op).is_some_and(|op| kind(op) == Kind::Const)
    };
    events.extract_if(.., is_constant).map(|event| event.0).collect()
}

/// How the object's life begins, and its marks. Adds the events that stand in for a construction.
fn find_start(f: &Function, slot: &mut Slot<'_>) -> Option<(Start, Vec<OpId>)> {
    // A copy into a variable that has no initializer is an assignment.
    let initializes = |&(op, event): &(OpId, Event)| match event {
        Event::Fill => slot.alloca.is_initialized || kind(&f[op]) == Kind::Store,
        event => event == Event::Construct,
    };
    if slot.uses.events.iter().any(initializes) {
        return Some((Start::Built, Vec::new()));
    }

    let destructors = slot.uses.events.iter().filter(|event| event.1.destroys());
    let marks: Vec<OpId> = destructors.filter_map(|event| protected_by(f, event.0)).collect();
    let uses = &mut slot.uses;
    if uses.has(Event::builds) || !uses.touches.is_empty() || !marks.is_empty() {
        uses.events.extend(uses.touches.iter().chain(&marks).map(|&op| (op, Event::Fill)));
        return Some((Start::Used, marks));
    }

    if slot.role == Role::Result || !stands_at_declaration(f, slot) {
        return None;
    }
    slot.uses.events.push((slot.op, Event::Fill));
    Some((Start::Declared, vec![slot.op]))
}

/// The cleanup scope that runs `destructor` with no test.
fn protected_by(f: &Function, destructor: OpId) -> Option<OpId> {
    let scope = f.parent(destructor).filter(|&op| kind(&f[op]) == Kind::CleanupScope)?;
    let (region, when) = view::cleanup(&f[scope])?;
    (when.normal && f[region].entry() == Some(f[destructor].block())).then_some(scope)
}

/// False if the alloca may have been hoisted, or may be that of a temporary that only some paths make.
fn stands_at_declaration(f: &Function, slot: &Slot<'_>) -> bool {
    let holder = f.parent(slot.op);
    let events = &slot.uses.events;
    let dies_beside = events.is_empty() || events.iter().any(|event| f.parent(event.0) == holder);
    match holder {
        Some(_) => dies_beside || slot.alloca.is_initialized,
        None => dies_beside && f.successors(f[slot.op].block()).is_empty(),
    }
}

/// Follows the returned values back to their slots, also through slots that only hold a value on its way.
fn returned(f: &Function) -> Returned<'_> {
    let returns = f.walk(f.body()).map(|op| &f[op]).filter(|op| kind(op) == Kind::Return);
    let mut pending: Vec<ValueId> = returns.flat_map(|op| op.operands()).copied().collect();
    let types = pending.iter().map(|&value| f[value].ty.as_str()).collect();

    let mut slots = FxHashSet::default();
    while let Some(value) = pending.pop() {
        let Some(load) = definition(f, value, Kind::Load) else { continue };
        let slot = view::pointer_root(f, load.operands()[0]);
        if slots.insert(slot) && view::is_private_slot(f, slot) {
            pending.extend(stored_values(f, slot));
        }
    }
    Returned { slots, types }
}

/// Whether `slot` only holds copies of what lives in other places.
fn only_carries(f: &Function, slot: ValueId) -> bool {
    let is_copy = |value| definition(f, value, Kind::Load).is_some();
    view::is_private_slot(f, slot) && stored_values(f, slot).all(is_copy)
}

fn stored_values(f: &Function, slot: ValueId) -> impl Iterator<Item = ValueId> {
    let users = f[slot].uses().iter().map(|used| &f[used.op]);
    users.filter(|op| kind(op) == Kind::Store).map(|store| store.operands()[0])
}
