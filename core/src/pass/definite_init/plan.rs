//! Decides what each store and destroy of one object has to become.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Table;
use crate::dialect::sil::view::{self, Flags};
use crate::ir::{Function, OpId, Position, ValueId};
use crate::semantics::sil_ownership::Layout;
use crate::semantics::sil_variables::{
    Facts, Object, PartId, Set, States, Touch, TouchKind, WHOLE, all, source,
};

pub struct Store {
    pub op: OpId,
    /// The operand from which its elements can be reached, and the part that it stands for.
    pub base: (ValueId, PartId),
    pub states: States,
    pub is_self_complete: bool,
    /// It sets the last element that was missing.
    pub completes_self: bool,
}

/// A place other than an assignment where elements become set.
pub struct Mark {
    pub at: Position,
    pub elements: Range<usize>,
}

pub struct Destroy {
    pub op: OpId,
    pub base: (ValueId, PartId),
    pub states: States,
    /// The ordinary release is right exactly if this holds.
    pub release: Condition,
    /// Whether the other initializer has taken the object over.
    pub delegated: Set,
    /// The `end_borrow` of the box in the same block.
    pub end_borrow: Option<OpId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    Always,
    Never,
    /// The result of the other initializer has been stored to `self`.
    SelfStored,
    AllSet,
}

#[derive(Default)]
pub struct Plan {
    pub table: Table,
    pub stores: Vec<Store>,
    pub marks: Vec<Mark>,
    pub destroys: Vec<Destroy>,
    pub early_metatypes: Vec<OpId>,
    /// The ends of the box's borrow that can run.
    pub end_borrows: Vec<OpId>,
    /// Definite initialization has been here before.
    pub is_done: bool,
}

impl Plan {
    /// The table of states has its rows only if the pass `explains` itself.
    pub fn new(facts: &Facts<'_>, explains: bool) -> Plan {
        let (layout, object) = (facts.layout, &facts.object);
        let f = layout.f;
        let table = if explains { Table::new(facts) } else { Table::default() };
        let mut plan = Plan { table, ..Plan::default() };
        for (_, touch, states) in facts.touches() {
            plan.decide(f, object, touch, states);
        }

        let users = object.borrow.iter().flat_map(|&borrow| f[borrow].uses()).map(|used| used.op);
        plan.end_borrows =
            users.filter(|&op| f[op].name == "end_borrow" && layout.point(op).is_some()).collect();
        let ends: FxHashMap<_, _> =
            plan.end_borrows.iter().map(|&op| (f[op].block(), op)).collect();
        for destroy in &mut plan.destroys {
            destroy.end_borrow = ends.get(&f[destroy.op].block()).copied();
        }

        plan.is_done = plan.shows_earlier_run(layout, object);
        plan
    }

    /// The marker outlives the pass. Its traces are a flag on the slot, or else a free or a guarded destroy
    /// with no initialization left undecided.
    fn shows_earlier_run(&self, layout: &Layout<'_>, object: &Object) -> bool {
        let f = layout.f;
        let slot = f[object.marker].results().first().and_then(|&marked| source(f, marked));
        let is_trace = |touch: &Touch| match (touch.kind, layout.point(touch.op)) {
            (TouchKind::Free, _) => f[touch.op].name != "dealloc_stack",
            (TouchKind::Destroy, Some(point)) => {
                matches!(layout.cfg.predecessors(point.node), &[from] if layout.tests_flag(from))
            }
            _ => false,
        };
        let is_undecided =
            |store: &Store| all(&store.states, Set::No) && !view::has(&f[store.op], Flags::INIT);
        slot.is_some_and(|slot| view::has(&f[slot], Flags::DYNAMIC_LIFETIME))
            || object.touches.iter().any(is_trace) && !self.stores.iter().any(is_undecided)
    }

    fn decide(&mut self, f: &Function, object: &Object, touch: &Touch, mut states: States) {
        let extra = states.pop_if(|last| last.0 == object.width()).map_or(Set::No, |last| last.1);
        let op = touch.op;
        let base = (touch.address, touch.part);
        let elements = object.changed_by(touch);
        let is_self_complete = all(&states, Set::Yes);

        let is_news = touch.kind == TouchKind::StoreSelf
            || states.iter().any(|it| elements.contains(&it.0) && it.1 != Set::Yes);
        if is_news
            && !matches!(touch.kind, TouchKind::Share | TouchKind::Unknown | TouchKind::Assign)
        {
            let at = touch.success_block(f).map_or(Position::Before(op), Position::Start);
            self.marks.push(Mark { at, elements: elements.clone() });
        }

        match touch.kind {
            TouchKind::Accessor => {
                self.stores.push(Store {
                    op,
                    base: (touch.address, WHOLE),
                    states: Vec::new(),
                    is_self_complete,
                    completes_self: false,
                });
            }
            TouchKind::Assign => {
                let completes_self =
                    is_news && states.iter().all(|it| elements.contains(&it.0) || it.1 == Set::Yes);
                states.retain(|(element, _)| elements.contains(element));
                match self.stores.last_mut().filter(|accessor| accessor.op == op) {
                    Some(accessor) => accessor.states.extend(states),
                    None => self.stores.push(Store {
                        op,
                        base,
                        states,
                        is_self_complete,
                        completes_self,
                    }),
                }
            }
            TouchKind::TypeOf if !is_self_complete => self.early_metatypes.push(op),
            TouchKind::Destroy => {
                let delegated =
                    states.pop_if(|last| last.0 == object.stored()).map_or(Set::No, |last| last.1);
                let may_be_complete = states.iter().all(|it| it.1 != Set::No);
                let release = match (object.delegates_object(), extra) {
                    (true, Set::Yes) => Condition::Always,
                    (true, Set::Partial) => Condition::SelfStored,
                    (true, Set::No) => Condition::Never,
                    _ if is_self_complete => Condition::Always,
                    _ if object.has_deinit && may_be_complete => Condition::AllSet,
                    _ if object.has_deinit => Condition::Never,
                    _ if states.iter().all(|it| object.is_trivial(it.0) || it.1 == Set::Yes) => {
                        Condition::Always
                    }
                    // A closure may hold the box, which it can only have captured with every element set.
                    (_, Set::Yes | Set::Partial) => Condition::AllSet,
                    _ => Condition::Never,
                };
                self.destroys.push(Destroy {
                    op,
                    base,
                    states,
                    release,
                    delegated,
                    end_borrow: None,
                });
            }
            _ => {}
        }
    }
}
