//! Runs the dataflow for one object, and decides what each store and destroy has to become.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::object::{Object, source};
use super::parts::{PartId, WHOLE};
use super::uses::{Kind, Touch};
use super::{Table, diagnose};
use crate::check::sil::history::{Event, History, State};
use crate::check::sil::{Layout, Point};
use crate::dialect::sil::has_flag;
use crate::ir::{BlockId, Function, OpId, Position, ValueId};
use crate::text::Finding;

/// An element on all paths to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Set {
    No,
    Yes,
    Partial,
}

impl Set {
    /// What no path reaches counts as set, so that it raises no error.
    pub fn of(state: State) -> Set {
        match (state.contains(State::SET), state.contains(State::UNSET)) {
            (_, false) => Set::Yes,
            (true, true) => Set::Partial,
            (false, true) => Set::No,
        }
    }
}

/// Elements with their states.
pub type States = Vec<(usize, Set)>;

pub fn all(states: &States, wanted: Set) -> bool {
    states.iter().all(|&(_, state)| state == wanted)
}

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

pub struct Plan {
    pub findings: Vec<Finding>,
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

/// The dataflow's answers. One element past the object's own says that the result of `super.init` has been
/// stored, or for other objects that the box has been copied.
pub struct Facts<'a> {
    pub layout: &'a Layout<'a>,
    pub object: &'a Object,
    pub history: History,
}

impl Facts<'_> {
    /// Touch `index` asks with event `2 * index`, and then has its effect with the next.
    pub fn question(index: usize) -> usize {
        2 * index
    }

    pub fn states(&self, index: usize) -> States {
        let elements = asked(
            self.object,
            &self.layout.f[self.object.touches[index].op].name,
            &self.object.touches[index],
        );
        elements
            .zip(self.history.before(Facts::question(index)))
            .map(|(element, &state)| (element, Set::of(state)))
            .collect()
    }
}

/// The elements of the touch's part. The whole includes the extra element.
fn asked(object: &Object, op: &str, touch: &Touch) -> Range<usize> {
    let needs_whole = touch.part == WHOLE
        || op == "assign_by_wrapper"
        || touch.kind == Kind::Assign && object.is_actor;
    if needs_whole { 0..object.width() + 1 } else { object.parts[touch.part].elements.clone() }
}

/// The elements that the touch leaves set.
fn changed(object: &Object, touch: &Touch) -> Range<usize> {
    match touch.kind {
        Kind::Initialize | Kind::Assign => object.parts[touch.part].elements.clone(),
        Kind::Delegate => object.stored()..object.width(),
        Kind::StoreSelf | Kind::Share => object.width()..object.width() + 1,
        _ => 0..0,
    }
}

/// A call that throws leaves its result unset.
fn success_block(f: &Function, touch: &Touch) -> Option<BlockId> {
    f[touch.op].successors().first().filter(|_| touch.kind == Kind::Initialize).map(|to| to.block)
}

impl Plan {
    /// The table of states has its rows only if the pass `explains` itself.
    pub fn new(layout: &Layout<'_>, object: &Object, explains: bool) -> Plan {
        let f = layout.f;
        let point = |op| layout.point(op).expect("an object has only ops that can run");
        let events = object.touches.iter().flat_map(|touch| {
            let success = success_block(f, touch).map(|block| Point::top(layout.cfg.node(block)));
            [
                Event {
                    point: point(touch.op),
                    elements: asked(object, &f[touch.op].name, touch),
                    leaves: None,
                },
                Event {
                    point: success.unwrap_or(point(touch.op)),
                    elements: changed(object, touch),
                    leaves: Some(State::SET),
                },
            ]
        });
        let (birth, mut events) = (point(object.marker), Vec::from_iter(events));
        if explains {
            let nodes = layout.between(birth.node, events.iter().map(|event| event.point.node));
            events.extend(nodes.into_iter().map(|node| Event {
                point: Point::top(node),
                elements: 0..0,
                leaves: None,
            }));
        }
        let history = History::solve(layout, birth, State::UNSET, object.width() + 1, events);
        let facts = Facts { layout, object, history };
        let (stores, marks, destroys, early_metatypes) = Default::default();
        let (findings, table) = (
            diagnose::findings(&facts),
            if explains { Table::new(&facts) } else { Table::default() },
        );
        let users = object.borrow.iter().flat_map(|&borrow| f[borrow].uses()).map(|used| used.op);
        let end_borrows =
            users.filter(|&op| f[op].name == "end_borrow" && layout.point(op).is_some()).collect();
        let mut plan = Plan {
            findings,
            table,
            stores,
            marks,
            destroys,
            early_metatypes,
            end_borrows,
            is_done: false,
        };
        for (index, touch) in object.touches.iter().enumerate() {
            plan.decide(f, object, touch, facts.states(index));
        }
        let ends: FxHashMap<_, _> =
            plan.end_borrows.iter().map(|&op| (f[op].block(), op)).collect();
        plan.destroys
            .iter_mut()
            .for_each(|it| it.end_borrow = ends.get(&f[it.op].block()).copied());
        plan.is_done = plan.shows_earlier_run(layout, object);
        plan
    }

    /// The marker outlives the pass. Its traces are a flag on the slot, or else a free or a guarded destroy
    /// with no initialization left undecided.
    fn shows_earlier_run(&self, layout: &Layout<'_>, object: &Object) -> bool {
        let f = layout.f;
        let slot = f[object.marker].results().first().and_then(|&marked| source(f, marked));
        let is_trace = |touch: &Touch| match (touch.kind, layout.point(touch.op)) {
            (Kind::Free, _) => f[touch.op].name != "dealloc_stack",
            (Kind::Destroy, Some(point)) => {
                matches!(layout.cfg.predecessors(point.node), &[from] if layout.tests_flag(from))
            }
            _ => false,
        };
        let is_undecided =
            |store: &Store| all(&store.states, Set::No) && !has_flag(f[store.op].text(), "init");
        slot.is_some_and(|slot| has_flag(f[slot].text(), "dynamic_lifetime"))
            || object.touches.iter().any(is_trace) && !self.stores.iter().any(is_undecided)
    }

    fn decide(&mut self, f: &Function, object: &Object, touch: &Touch, mut states: States) {
        let extra = states.pop_if(|last| last.0 == object.width()).map_or(Set::No, |last| last.1);
        let (op, base, elements) = (touch.op, (touch.address, touch.part), changed(object, touch));
        let is_self_complete = all(&states, Set::Yes);
        let is_news = touch.kind == Kind::StoreSelf
            || states.iter().any(|it| elements.contains(&it.0) && it.1 != Set::Yes);
        if is_news && !matches!(touch.kind, Kind::Share | Kind::Assign) {
            let at = success_block(f, touch).map_or(Position::Before(op), Position::Start);
            self.marks.push(Mark { at, elements: elements.clone() });
        }
        match touch.kind {
            Kind::Accessor => {
                self.stores.push(Store {
                    op,
                    base: (touch.address, WHOLE),
                    states: Vec::new(),
                    is_self_complete,
                    completes_self: false,
                });
            }
            Kind::Assign => {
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
            Kind::TypeOf if !is_self_complete => self.early_metatypes.push(op),
            Kind::Destroy => {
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
