//! The dataflow for one object: which of its elements are set at each touch.

use std::ops::Range;

use super::{Object, Touch, TouchKind, WHOLE};
use crate::ir::{BlockId, Function};
use crate::semantics::sil_ownership::history::{Event, History, State};
use crate::semantics::sil_ownership::{Layout, Point};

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

/// One element past the object's own says that the result of `super.init` has been stored, or for other
/// objects that the box has been copied.
pub struct Facts<'a> {
    pub layout: &'a Layout<'a>,
    pub object: Object,
    /// Touch `index` asks with event `2 * index`, and then has its effect with the next.
    pub history: History,
}

impl<'a> Facts<'a> {
    pub(super) fn new(layout: &'a Layout<'a>, object: Object, every_block: bool) -> Self {
        let f = layout.f;
        let point = |op| layout.point(op).expect("an object has only ops that can run");
        let birth = point(object.marker);

        let mut events = Vec::new();
        for touch in &object.touches {
            let here = point(touch.op);
            let success = touch.success_block(f).map(|block| Point::top(layout.cfg.node(block)));
            let changed = object.changed_by(touch);
            events.push(Event { point: here, elements: object.asked_by(f, touch), leaves: None });
            events.push(Event {
                point: success.unwrap_or(here),
                elements: changed,
                leaves: Some(State::SET),
            });
        }
        if every_block {
            let nodes = layout.between(birth.node, events.iter().map(|event| event.point.node));
            let idle = |node| Event { point: Point::top(node), elements: 0..0, leaves: None };
            events.extend(nodes.into_iter().map(idle));
        }

        let history = History::solve(layout, birth, State::UNSET, object.width() + 1, events);
        Facts { layout, object, history }
    }

    /// Each touch with its number, and the states just before it.
    pub fn touches(&self) -> impl Iterator<Item = (usize, &Touch, States)> {
        self.object.touches.iter().enumerate().map(|(index, touch)| {
            let elements = self.object.asked_by(self.layout.f, touch);
            let states = self.history.before(2 * index).iter().map(|&state| Set::of(state));
            (index, touch, elements.zip(states).collect())
        })
    }

    /// A shortest path on which `element` comes to touch `index` as `wanted`, and the touch that made it so.
    pub(super) fn witness(
        &self,
        index: usize,
        element: usize,
        wanted: State,
    ) -> (Vec<String>, Option<&Touch>) {
        let (path, cause) = self.history.witness(self.layout, 2 * index, element, wanted);
        (path, cause.map(|event| &self.object.touches[event / 2]))
    }
}

impl Object {
    /// The elements of the touch's part. The whole includes the extra element.
    fn asked_by(&self, f: &Function, touch: &Touch) -> Range<usize> {
        let needs_whole = touch.part == WHOLE
            || f[touch.op].name == "assign_by_wrapper"
            || touch.kind == TouchKind::Assign && self.is_actor;
        if needs_whole { 0..self.width() + 1 } else { self.parts[touch.part].elements.clone() }
    }

    /// The elements that the touch leaves set.
    pub fn changed_by(&self, touch: &Touch) -> Range<usize> {
        let extra = self.width()..self.width() + 1;
        match touch.kind {
            TouchKind::Initialize | TouchKind::Assign => self.parts[touch.part].elements.clone(),
            TouchKind::Delegate => self.stored()..self.width(),
            TouchKind::StoreSelf | TouchKind::Share => extra,
            TouchKind::Unknown if !self.delegates_object() => extra,
            _ => 0..0,
        }
    }
}

impl Touch {
    /// A call that throws leaves its result unset, so that is only set from this block on.
    pub fn success_block(&self, f: &Function) -> Option<BlockId> {
        let edge = f[self.op].successors().first().filter(|_| self.kind == TouchKind::Initialize);
        edge.map(|to| to.block)
    }
}
