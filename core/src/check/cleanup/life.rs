//! Searches the life of one object, breadth first: forwards from where it is built, and backwards from
//! where it is destroyed. In a correct function neither search leaves the object's life.

use std::collections::VecDeque;
use std::iter::successors;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Subject;
use super::objects::{Event, Object, Start};
use super::paths::{Hop, State};
use crate::analysis::Node;
use crate::ir::{OpId, RegionId};

pub struct Life<'a> {
    subject: &'a Subject<'a>,
    object: &'a Object<'a>,
    /// The events that can be reached in each node, in order.
    events: FxHashMap<Node, SmallVec<[(OpId, Event); 2]>>,
}

/// A place where the object is alive and should not be.
#[derive(Clone, Copy)]
pub enum Leak {
    /// Out of its scope, or out of the function.
    Leaves(Hop),
    /// It is built again, or its storage ends.
    At(State, OpId),
}

/// What a search has visited.
#[derive(Default)]
pub struct Trail {
    /// The states that it came to from another.
    pub entered: FxHashSet<State>,
    /// Each visit: its state, the event after which it begins or else none, and the visit before it.
    visits: Vec<(State, Option<OpId>, Option<usize>)>,
}

/// A destructor call that meets no living object.
pub struct Surplus {
    pub call: OpId,
    /// The call before it, or else the path comes from the entry.
    pub earlier: Option<OpId>,
    pub path: Vec<State>,
}

impl Leak {
    pub fn unwinds(self) -> bool {
        matches!(self, Leak::Leaves(hop) if hop.unwinds)
    }
}

impl Trail {
    /// The event at which the search began, and the states from there to `visit`.
    pub fn path(&self, visit: usize) -> (OpId, Vec<State>) {
        let visits: Vec<_> =
            successors(Some(&self.visits[visit]), |visit| Some(&self.visits[visit.2?])).collect();
        let origin = visits.last().and_then(|first| first.1).expect("a search begins at an event");
        (origin, visits.iter().rev().map(|visit| visit.0).collect())
    }

    fn enter(&mut self, state: State, from: usize, queue: &mut VecDeque<usize>) {
        if self.entered.insert(state) {
            queue.push_back(self.visits.len());
            self.visits.push((state, None, Some(from)));
        }
    }
}

impl<'a> Life<'a> {
    pub fn new(subject: &'a Subject<'a>, object: &'a Object<'a>) -> Self {
        Life::of_events(subject, object, object.events.clone())
    }

    /// The same life, in which the object is also built by the pieces that lie outside `trail`.
    pub fn with_pieces(&self, trail: &Trail) -> Self {
        let pieces = self.object.pieces.iter().filter(|&&op| !self.includes(trail, op));
        let events = self.object.events.iter().copied().chain(pieces.map(|&op| (op, Event::Fill)));
        Life::of_events(self.subject, self.object, events.collect())
    }

    fn of_events(
        subject: &'a Subject<'a>,
        object: &'a Object<'a>,
        mut sorted: Vec<(OpId, Event)>,
    ) -> Self {
        let (control, mut events) = (&subject.control, FxHashMap::<_, SmallVec<_>>::default());
        sorted.sort_by_key(|event| control.place(event.0));
        sorted.dedup();
        for event in sorted {
            let node = control.node(event.0);
            if subject.paths.stops[node]
                .is_none_or(|stop| control.place(event.0) <= control.place(stop))
            {
                events.entry(node).or_default().push(event);
            }
        }
        Life { subject, object, events }
    }

    fn events(&self, state: State) -> &[(OpId, Event)] {
        self.events.get(&self.subject.paths.nodes[state]).map_or(&[], |events| events)
    }

    /// Those that have happened when `hop` is taken. A constructor that throws builds nothing, but a
    /// destructor that throws has done its work.
    pub fn events_before(&self, hop: Hop) -> &[(OpId, Event)] {
        match self.events(hop.from) {
            [earlier @ .., (op, event)]
                if hop.unwinds && event.builds() && self.subject.last_op(hop.from) == Some(*op) =>
            {
                earlier
            }
            all => all,
        }
    }

    /// Whether the search that left `trail` found the object alive just before `op`.
    pub fn includes(&self, trail: &Trail, op: OpId) -> bool {
        let Subject { control, paths, .. } = self.subject;
        let events = self.events.get(&control.node(op)).map_or(&[][..], |events| events);
        match events[..events.partition_point(|event| control.place(event.0) < control.place(op))]
            .last()
        {
            Some(event) => event.1.builds(),
            None => {
                paths.states[control.node(op)].iter().any(|state| trail.entered.contains(state))
            }
        }
    }

    /// For each visit, the places of the ops that it passes before the next event.
    pub fn stretches(&self, trail: &Trail) -> impl Iterator<Item = Range<u32>> {
        let Subject { control, paths, .. } = self.subject;
        trail.visits.iter().map(|&(state, origin, _)| {
            let (ops, place) =
                (&control.nodes[paths.nodes[state]].ops, |&op: &OpId| control.place(op));
            let start = origin.as_ref().map_or(ops.first().map_or(0, place), |op| place(op) + 1);
            let next =
                self.events(state).iter().map(|event| place(&event.0)).find(|&next| next >= start);
            start..next.unwrap_or(ops.last().map_or(0, |last| place(last) + 1))
        })
    }

    /// A visit for each state of each event that is `wanted`.
    fn begin(&self, wanted: fn(Event) -> bool) -> (Trail, VecDeque<usize>) {
        let (Subject { control, paths, .. }, mut trail) = (self.subject, Trail::default());
        for (&node, events) in &self.events {
            for event in events.iter().filter(|event| wanted(event.1)) {
                trail
                    .visits
                    .extend(paths.states[node].iter().map(|&state| (state, Some(event.0), None)));
            }
        }
        trail.visits.sort_by_key(|visit| (visit.1.map(|op| control.place(op)), visit.0));
        let queue = (0..trail.visits.len()).collect();
        (trail, queue)
    }

    /// The leaks, nearest first, each with its visit. A path ends where `leaves` says so.
    pub fn leaks(&self, leaves: impl Fn(Hop) -> bool) -> (Trail, Vec<(Leak, usize)>) {
        let ((mut trail, mut queue), mut leaks) = (self.begin(Event::builds), Vec::new());
        while let Some(visit) = queue.pop_front() {
            let (state, origin, _) = trail.visits[visit];
            let events = self.events(state);
            let skipped = origin
                .and_then(|op| events.iter().position(|event| event.0 == op))
                .map_or(0, |at| at + 1);
            match events[skipped..].iter().find(|event| event.1 != Event::Fill) {
                Some(&(op, Event::Construct | Event::Expire)) => {
                    leaks.push((Leak::At(state, op), visit))
                }
                Some(_) => {}
                None => {
                    let is_followed = |hop: &&Hop| {
                        !hop.unwinds
                            || self.object.start == Start::Built
                                && self.events_before(**hop).len() >= skipped
                    };
                    for &hop in self.subject.paths.leaving(state).iter().filter(is_followed) {
                        match hop.to.filter(|_| !leaves(hop)) {
                            Some(to) => trail.enter(to, visit, &mut queue),
                            None => leaks.push((Leak::Leaves(hop), visit)),
                        }
                    }
                }
            }
        }
        (trail, leaks)
    }

    /// The state of a leak's path from which on no destructor call can be reached, if one could before.
    pub fn point_of_no_return(&self, path: &[State]) -> Option<State> {
        let paths = &self.subject.paths;
        let (mut pending, mut hopeful): (Vec<_>, _) = (
            self.begin(Event::destroys).0.visits.iter().map(|visit| visit.0).collect(),
            FxHashSet::default(),
        );
        while let Some(state) = pending.pop() {
            if hopeful.insert(state)
                && !self.events(state).first().is_some_and(|event| event.1 == Event::Construct)
            {
                pending.extend(paths.arriving(state).map(|hop| hop.from));
            }
        }
        let is_hopeful = |state: &State| hopeful.contains(state);
        path.windows(2)
            .find(|step| is_hopeful(&step[0]) && !is_hopeful(&step[1]))
            .map(|step| step[1])
    }

    /// The nearest destructor call that a path from the entry reaches with nothing built, or else the
    /// nearest that follows another.
    pub fn surplus(&self) -> Option<Surplus> {
        let ((mut trail, mut queue), mut double) =
            (self.begin(|event| event == Event::Destroy), None);
        let is_change = |event: &&(OpId, Event)| event.1 != Event::Expire;
        // A class with no constructor may be empty, and then building it leaves no trace.
        let always_shows = self.object.ops(|event| event == Event::Construct).next().is_some();
        let found = |trail: &Trail, visit, earlier, first: Option<State>| {
            let (call, path) = trail.path(visit);
            Surplus {
                call,
                earlier,
                path: first.into_iter().chain(path.into_iter().rev()).collect(),
            }
        };
        while let Some(visit) = queue.pop_front() {
            let (state, origin, _) = trail.visits[visit];
            let above = self
                .events(state)
                .iter()
                .take_while(|event| origin.is_some_and(|op| op != event.0));
            match above.filter(is_change).last() {
                Some(&(op, Event::Destroy)) => {
                    double = double.or_else(|| Some(found(&trail, visit, Some(op), None)))
                }
                Some(_) => {}
                None if state == 0 && always_shows => {
                    return Some(found(&trail, visit, None, None));
                }
                None => {
                    // Where construction does not show, each turn of a loop may have an object of its own.
                    let nodes = &self.subject.paths.nodes;
                    let is_same_life = |hop: &Hop| {
                        always_shows
                            || self.object.start == Start::Declared
                            || nodes[hop.from] < nodes[state]
                    };
                    for hop in self.subject.paths.arriving(state).filter(is_same_life) {
                        match self.events_before(hop).iter().rfind(is_change) {
                            Some(&(op, Event::Destroy)) => {
                                double = double.or_else(|| {
                                    Some(found(&trail, visit, Some(op), Some(hop.from)))
                                });
                            }
                            Some(_) => {}
                            None => trail.enter(hop.from, visit, &mut queue),
                        }
                    }
                }
            }
        }
        double
    }
}

impl Subject<'_> {
    pub fn last_op(&self, state: State) -> Option<OpId> {
        self.control.nodes[self.paths.nodes[state]].ops.last().copied()
    }

    pub fn leaves(&self, hop: Hop, region: RegionId) -> bool {
        hop.to.and_then(|to| self.last_op(to)).is_some_and(|op| !self.control.holds(region, op))
    }

    pub fn region(&self, op: OpId) -> RegionId {
        self.f[self.f[op].block()].region()
    }
}
