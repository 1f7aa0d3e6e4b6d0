//! Sorts the uses of one stack slot by what they do to the object in it.

use rustc_hash::FxHashSet;

use crate::dialect::Special;
use crate::dialect::cir::view::{self, Access, AddressUse, pointee};
use crate::dialect::cir::{Callees, Effect, Kind, Module, kind};
use crate::ir::{Def, Function, OpId, Props, ValueId};
use crate::semantics::lifetime::{Doubt, Event};

#[derive(Default)]
pub struct Uses {
    pub events: Vec<(OpId, Event)>,
    /// Any other use, which shows that the object is there.
    pub touches: Vec<OpId>,
    /// The touches that take the address of a member.
    pub members: Vec<OpId>,
    /// The touches that hand it to code that is not shown.
    pub loans: Vec<OpId>,
    /// A touch after which its address is in memory.
    pub exposure: Option<OpId>,
    pub doubt: Option<(OpId, Doubt)>,
    pub is_constructed: bool,
    pub is_parameter: bool,
    /// Its value goes to another slot, which may be where it is destroyed.
    pub is_moved: bool,
    /// Its value is given to a call, which may destroy it.
    pub is_passed: bool,
}

/// Sorts the uses of the slots of one function.
pub struct Sorter<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    callees: Callees<'a>,
}

/// What becomes of the pointers to elements that one use of an array leads to.
#[derive(Default)]
struct ElementUses {
    constructs: bool,
    writes: bool,
    /// Through a cursor, or by an op for the whole array.
    destroys_all: bool,
    destroys_one: bool,
    is_unclear: bool,
}

impl Uses {
    pub fn has(&self, wanted: fn(Event) -> bool) -> bool {
        self.events.iter().any(|event| wanted(event.1))
    }
}

impl<'a> Sorter<'a> {
    pub fn new(module: &'a Module<'a>, f: &'a Function) -> Self {
        Sorter { module, f, callees: Callees::new(module) }
    }

    pub fn record(&mut self, slot: ValueId, class: &'a str) -> Uses {
        let f = self.f;
        let mut uses = Uses::default();
        let mut base_destructors = Vec::new();
        for AddressUse { op, pointer, access } in view::address_uses(f, slot) {
            let is_whole = f[pointer].ty == f[slot].ty;
            let special = self.module.special(&f[op]).filter(|_| access == Access::Argument(0));
            match access {
                _ if !is_whole && special == Some(Special::Destructor) => base_destructors.push(op),
                // An aggregate is built base by base.
                _ if !is_whole && special == Some(Special::Constructor) => uses.touches.push(op),
                Access::Argument(index) => {
                    let effect = self.callees.effect(&f[op], index, &f[pointer].ty, class);
                    record_call(&mut uses, op, effect);
                }
                Access::Write if is_whole => {
                    let source = f[f[op].operands()[0]].def();
                    let is_argument = f[f.body()].entry().map(Def::Argument) == Some(source);
                    uses.is_parameter |= is_argument && kind(&f[op]) == Kind::Store;
                    uses.events.push((op, Event::Fill));
                }
                Access::Other if kind(&f[op]) == Kind::LifetimeEnd => {
                    uses.events.push((op, Event::Expire))
                }
                _ => self.record_touch(&mut uses, op, access, is_whole),
            }
        }

        uses.is_constructed = uses.has(|event| event == Event::Construct);

        // Clang calls the destructor of the base where that of the class would do nothing more.
        if uses.is_constructed && !uses.has(Event::destroys) {
            uses.events.extend(base_destructors.into_iter().map(|op| (op, Event::Destroy)));
        }
        uses
    }

    fn record_touch(&self, uses: &mut Uses, op: OpId, access: Access, is_whole: bool) {
        let f = self.f;
        uses.touches.push(op);
        match access {
            Access::Member => uses.members.push(op),
            Access::Escape => uses.exposure = Some(op),
            Access::Read => {
                let mut takers = f[op].results().iter().flat_map(|&value| f[value].uses());
                // What is read as another type is being passed or returned in registers.
                if !is_whole || takers.any(|used| f[used.op].is(Props::CALL)) {
                    uses.is_passed = true;
                } else {
                    uses.is_moved = true;
                }
            }
            _ => {}
        }
    }

    /// Elements are built and destroyed through pointers, often in a loop. Each use of the array counts
    /// as what becomes of the pointer that it makes.
    pub fn array(&mut self, slot: ValueId, class: &'a str) -> Uses {
        let f = self.f;
        let mut uses = Uses::default();
        let mut loops = Vec::new();
        for op in f[slot].uses().iter().map(|used| used.op) {
            let elements = self.element_uses(op, slot, class);
            uses.is_constructed |= elements.constructs;
            match kind(&f[op]) {
                Kind::LifetimeStart => uses.touches.push(op),
                Kind::LifetimeEnd => uses.events.push((op, Event::Expire)),
                Kind::ArrayDtor => uses.events.push((op, Event::Destroy)),
                _ if elements.is_unclear => uses.doubt = Some((op, Doubt::UnclearCall)),
                // What is being built may have to be destroyed again, if a later element throws.
                _ if elements.constructs || elements.writes => uses.touches.push(op),
                _ if elements.destroys_all => loops.push(op),
                _ if elements.destroys_one => {
                    uses.events.push((op, Event::DestroyPart));
                    uses.doubt.get_or_insert((op, Doubt::SingleElements));
                }
                _ => {}
            }
        }

        // One of two loops may only undo a construction, but any loop meets an element that is gone.
        let event = if uses.doubt.is_some() { Event::Destroy } else { Event::DestroyPart };
        uses.events.extend(loops.into_iter().map(|op| (op, event)));
        uses
    }

    /// Follows the pointer that `first` makes through arithmetic and through local variables.
    fn element_uses(&mut self, first: OpId, array: ValueId, class: &'a str) -> ElementUses {
        let f = self.f;
        let mut found = ElementUses::default();
        let mut pending = vec![(first, array, false)];
        let mut seen = FxHashSet::default();
        while let Some((id, pointer, is_cursor)) = pending.pop() {
            let op = &f[id];
            let is_element = pointee(&f[pointer].ty) == Some(class);
            let argument = view::arguments(op).iter().position(|&value| value == pointer);
            let effect = match (kind(op), argument) {
                (Kind::ArrayCtor, _) => Effect::Constructs,
                (Kind::ArrayDtor, _) => Effect::Destroys,
                (Kind::Call | Kind::TryCall, Some(index)) if is_element => {
                    self.callees.effect(op, index, &f[pointer].ty, class)
                }
                _ => Effect::Nothing,
            };
            let is_all = is_cursor || kind(op) == Kind::ArrayDtor;
            found.constructs |= effect == Effect::Constructs;
            found.destroys_all |= effect == Effect::Destroys && is_all;
            found.destroys_one |= effect == Effect::Destroys && !is_all;
            found.is_unclear |= effect == Effect::Unclear;

            let access = view::access_of(op, pointer);
            found.writes |= is_element && matches!(access, Access::Write | Access::Member);
            let derived = match kind(op) {
                Kind::Store => Some(op.operands()[1])
                    .filter(|&slot| view::definition(f, slot, Kind::Alloca).is_some()),
                Kind::Cast | Kind::Load => op.results().first().copied(),
                _ => op.results().first().copied().filter(|_| access == Access::Element),
            };
            let is_cursor = is_cursor || kind(op) == Kind::Store;
            if let Some(next) =
                derived.filter(|&it| pointee(&f[it].ty).is_some() && seen.insert(it))
            {
                pending.extend(f[next].uses().iter().map(|used| (used.op, next, is_cursor)));
            }
        }
        found
    }
}

fn record_call(uses: &mut Uses, call: OpId, effect: Effect) {
    match effect {
        Effect::Constructs => return uses.events.push((call, Event::Construct)),
        Effect::Destroys => return uses.events.push((call, Event::Destroy)),
        Effect::Unclear => uses.doubt = Some((call, Doubt::UnclearCall)),
        Effect::Exposes => {
            uses.exposure = Some(call);
            uses.loans.push(call);
        }
        Effect::Lends => uses.loans.push(call),
        Effect::Nothing => {}
    }
    uses.touches.push(call);
}
