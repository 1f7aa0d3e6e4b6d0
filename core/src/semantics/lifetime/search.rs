//! Searches the life of one object, breadth first: forwards from where it is built, and backwards from
//! where it is destroyed. In a correct function neither search leaves the object's life.

use std::collections::VecDeque;
use std::iter::successors;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Event, Model, Object, Role, Start, State, Transition};
use crate::analysis::Node;
use crate::ir::OpId;

pub struct Life<'a> {
    model: &'a Model<'a>,
    object: &'a Object<'a>,
    /// The events that can be reached in each node, in order.
    events: FxHashMap<Node, SmallVec<[(OpId, Event); 2]>>,
}

/// A place where the object is alive and should not be.
#[derive(Clone, Copy)]
pub enum Leak {
    /// Out of its scope, or out of the function.
    Leaves(Transition),
    /// An exception from this call leaves the function, with no edge.
    Unwinds(OpId),
    Rebuilt(OpId),
    /// Its storage ends.
    Expires(OpId),
}

/// What a search has visited.
#[derive(Default)]
pub struct Trail {
    /// The states that it came to from another.
    pub entered: FxHashSet<State>,
    visits: Vec<Visit>,
}

#[derive(Clone, Copy)]
struct Visit {
    state: State,
    /// The event at which it begins, if it is the first of its path.
    origin: Option<OpId>,
    previous: Option<usize>,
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
        matches!(self, Leak::Unwinds(_) | Leak::Leaves(Transition { unwinds: true, .. }))
    }
}

impl Trail {
    /// The event at which the search began, and the states from there to `visit`.
    pub fn path(&self, visit: usize) -> (OpId, Vec<State>) {
        let backwards =
            successors(Some(&self.visits[visit]), |it| Some(&self.visits[it.previous?]));
        let visits: Vec<_> = backwards.collect();
        let origin = visits.last().and_then(|it| it.origin).expect("a search begins at an event");
        (origin, visits.iter().rev().map(|visit| visit.state).collect())
    }

    pub fn states(&self) -> impl Iterator<Item = State> {
        self.visits.iter().map(|visit| visit.state)
    }

    fn enter(&mut self, state: State, from: usize, queue: &mut VecDeque<usize>) {
        if self.entered.insert(state) {
            queue.push_back(self.visits.len());
            self.visits.push(Visit { state, origin: None, previous: Some(from) });
        }
    }

    /// For a search that went backwards. The `earlier` call may be in a state that it did not enter.
    fn surplus(&self, visit: usize, earlier: Option<OpId>, first: Option<State>) -> Surplus {
        let (call, path) = self.path(visit);
        Surplus { call, earlier, path: first.into_iter().chain(path.into_iter().rev()).collect() }
    }
}

impl<'a> Life<'a> {
    pub fn new(model: &'a Model<'a>, object: &'a Object<'a>) -> Self {
        Life::of_events(model, object, object.events.clone())
    }

    /// The same life, in which the object is also built by the pieces that lie outside `trail`.
    pub fn with_pieces(&self, trail: &Trail) -> Self {
        let pieces = self.object.pieces.iter().filter(|&&op| !self.includes(trail, op));
        let events = self.object.events.iter().copied().chain(pieces.map(|&op| (op, Event::Fill)));
        Life::of_events(self.model, self.object, events.collect())
    }

    fn of_events(
        model: &'a Model<'a>,
        object: &'a Object<'a>,
        mut all: Vec<(OpId, Event)>,
    ) -> Self {
        let graph = &model.graph;
        all.sort_by_key(|event| graph.place(event.0));
        all.dedup_by_key(|event| event.0);

        let mut events = FxHashMap::<_, SmallVec<_>>::default();
        for event in all.into_iter().filter(|event| graph.follows_no_stop(event.0)) {
            events.entry(graph.node(event.0)).or_default().push(event);
        }
        Life { model, object, events }
    }

    fn events(&self, state: State) -> &[(OpId, Event)] {
        self.events_in(self.model.paths.nodes[state])
    }

    fn events_in(&self, node: Node) -> &[(OpId, Event)] {
        self.events.get(&node).map_or(&[], |events| events)
    }

    /// Those that have happened when `transition` is taken. A constructor that throws builds nothing, but a
    /// destructor that throws has done its work.
    pub fn events_before(&self, transition: Transition) -> &[(OpId, Event)] {
        let throws = |op| transition.unwinds && self.model.last_op(transition.from) == Some(op);
        match self.events(transition.from) {
            [earlier @ .., (op, event)] if event.builds() && throws(*op) => earlier,
            all => all,
        }
    }

    /// Whether the search that left `trail` found the object alive just before `op`.
    pub fn includes(&self, trail: &Trail, op: OpId) -> bool {
        let Model { graph, paths, .. } = self.model;
        let events = self.events_in(graph.node(op));
        let above = events.partition_point(|event| graph.place(event.0) < graph.place(op));
        match events[..above].last() {
            Some(event) => event.1.builds(),
            None => paths.states[graph.node(op)].iter().any(|state| trail.entered.contains(state)),
        }
    }

    /// For each visit, the places of the ops that it passes before the next event.
    pub fn stretches(&self, trail: &Trail) -> impl Iterator<Item = Range<u32>> {
        let place = |&op: &OpId| self.model.graph.place(op);
        trail.visits.iter().map(move |visit| {
            let ops = &self.model.run(visit.state).ops;
            let start = visit.origin.map_or(ops.first().map_or(0, place), |op| place(&op) + 1);
            let mut events = self.events(visit.state).iter().map(|event| place(&event.0));
            let next = events.find(|&next| next >= start);
            start..next.unwrap_or(ops.last().map_or(0, |last| place(last) + 1))
        })
    }

    /// Whether `path`, between the ops `from` and `to`, lends the object to code that is not shown.
    pub fn is_lent_on(&self, path: &[State], from: Option<OpId>, to: OpId) -> bool {
        let Model { graph, paths, .. } = self.model;
        let mut steps = FxHashMap::<Node, SmallVec<[usize; 1]>>::default();
        for (step, &state) in path.iter().enumerate() {
            steps.entry(paths.nodes[state]).or_default().push(step);
        }

        let start = from.map(|op| (0, graph.place(op)));
        let end = (path.len() - 1, graph.place(to));
        self.object.loans.iter().any(|&loan| {
            let steps = steps.get(&graph.node(loan)).into_iter().flatten();
            steps.map(|&step| (step, graph.place(loan))).any(|at| start < Some(at) && at < end)
        })
    }

    /// A visit for each state of each event that is `wanted`.
    fn begin(&self, wanted: fn(Event) -> bool) -> (Trail, VecDeque<usize>) {
        let Model { graph, paths, .. } = self.model;
        let mut trail = Trail::default();
        for (&node, events) in &self.events {
            for &(op, _) in events.iter().filter(|event| wanted(event.1)) {
                let visit = |&state| Visit { state, origin: Some(op), previous: None };
                trail.visits.extend(paths.states[node].iter().map(visit));
            }
        }
        trail.visits.sort_by_key(|visit| (visit.origin.map(|op| graph.place(op)), visit.state));
        let queue = (0..trail.visits.len()).collect();
        (trail, queue)
    }

    /// The leaks, nearest first, each with its visit. A path ends where `leaves` says so.
    pub fn leaks(&self, leaves: impl Fn(Transition) -> bool) -> (Trail, Vec<(Leak, usize)>) {
        let (mut trail, mut queue) = self.begin(Event::builds);
        let mut leaks = Vec::new();
        while let Some(visit) = queue.pop_front() {
            let Visit { state, origin, .. } = trail.visits[visit];
            let events = self.events(state);
            let position = origin.and_then(|op| events.iter().position(|event| event.0 == op));
            let passed = position.map_or(0, |at| at + 1);
            let next = events[passed..].iter().find(|event| event.1 != Event::Fill);

            if let Some(call) = self.open_unwind(state, origin, next.map(|event| event.0)) {
                leaks.push((Leak::Unwinds(call), visit));
            }
            match next {
                Some(&(op, Event::Construct)) => leaks.push((Leak::Rebuilt(op), visit)),
                Some(&(op, Event::Expire)) => leaks.push((Leak::Expires(op), visit)),
                _ => {}
            }
            if next.is_some() {
                continue;
            }

            for &transition in self.model.paths.leaving(state) {
                // An exception may have cut short what only seems to be built.
                let is_whole = self.object.start == Start::Built
                    && self.events_before(transition).len() >= passed;
                match transition.to.filter(|_| !leaves(transition)) {
                    _ if transition.unwinds && !is_whole => {}
                    Some(to) => trail.enter(to, visit, &mut queue),
                    None if self.object.role == Role::Result && !transition.unwinds => {}
                    None => leaks.push((Leak::Leaves(transition), visit)),
                }
            }
        }
        (trail, leaks)
    }

    /// The first call of `state` between two events from which an exception leaves with no edge.
    fn open_unwind(&self, state: State, after: Option<OpId>, before: Option<OpId>) -> Option<OpId> {
        if self.object.start != Start::Built && self.object.role != Role::Result {
            return None;
        }
        let graph = &self.model.graph;
        let calls = &self.model.run(state).open_unwinds;
        let passed = calls.partition_point(|&call| {
            after.is_some_and(|event| graph.place(call) <= graph.place(event))
        });
        calls.get(passed).copied().filter(|&call| {
            graph.follows_no_stop(call)
                && before.is_none_or(|event| graph.place(call) < graph.place(event))
        })
    }

    /// The state of a leak's path from which on no destructor call can be reached, if one could before.
    pub fn point_of_no_return(&self, path: &[State]) -> Option<State> {
        let Model { graph, paths, .. } = self.model;
        let rebuilds =
            |node| self.events_in(node).first().is_some_and(|it| it.1 == Event::Construct);
        let first_hopeless = |is_hopeful: &dyn Fn(State) -> bool| {
            let turn = path.windows(2).find(|step| is_hopeful(step[0]) && !is_hopeful(step[1]));
            turn.map(|step| step[1])
        };

        let calls: Vec<State> = self.begin(Event::ends).0.states().collect();
        if !calls.is_empty() {
            let hopeful = reach(calls, |state, pending| {
                if !rebuilds(paths.nodes[state]) {
                    pending.extend(paths.arriving(state).map(|transition| transition.from));
                }
            });
            return first_hopeless(&|state| hopeful.contains(&state));
        }

        // Constant conditions keep every path from the calls, and the jump past them is still to blame.
        let plain = graph.digraph();
        let calls = self.object.ops(Event::ends).map(|op| graph.node(op)).collect();
        let hopeful = reach(calls, |node, pending| {
            if !rebuilds(node) {
                pending.extend(plain.predecessors(node));
            }
        });
        first_hopeless(&|state| hopeful.contains(&paths.nodes[state]))
    }

    /// The nearest destructor call that a path from the entry reaches with nothing built, or else the
    /// nearest that follows another. Where building may leave no trace, the latter comes first.
    pub fn surplus(&self) -> Option<Surplus> {
        let paths = &self.model.paths;
        let always_shows = self.object.shows_every_construction();
        let is_change = |event: &&(OpId, Event)| !matches!(event.1, Event::Expire | Event::Release);
        // Where construction does not show, each turn of a loop may have an object of its own.
        let is_same_life = |transition: Transition, to: State| {
            always_shows
                || self.object.start == Start::Declared
                || paths.nodes[transition.from] < paths.nodes[to]
        };

        let (mut trail, mut queue) = self.begin(Event::destroys);
        let mut double = None;
        let mut traceless = None;
        while let Some(visit) = queue.pop_front() {
            let Visit { state, origin, .. } = trail.visits[visit];
            let above =
                self.events(state).iter().take_while(|it| origin.is_some_and(|op| op != it.0));
            if let Some(&(op, event)) = above.filter(is_change).last() {
                if event.destroys() && double.is_none() {
                    double = Some(trail.surplus(visit, Some(op), None));
                }
                continue;
            }

            if state == 0 && always_shows {
                return Some(trail.surplus(visit, None, None));
            }
            if state == 0 && self.object.role != Role::Array && traceless.is_none() {
                traceless = Some(trail.surplus(visit, None, None));
            }

            for transition in paths.arriving(state).filter(|&it| is_same_life(it, state)) {
                match self.events_before(transition).iter().rfind(is_change) {
                    Some(&(op, event)) if event.destroys() && double.is_none() => {
                        double = Some(trail.surplus(visit, Some(op), Some(transition.from)));
                    }
                    Some(_) => {}
                    None => trail.enter(transition.from, visit, &mut queue),
                }
            }
        }
        double.or(traceless)
    }
}

/// The `pending` items, and all that `expand` adds for one of them.
fn reach(mut pending: Vec<usize>, expand: impl Fn(usize, &mut Vec<usize>)) -> FxHashSet<usize> {
    let mut reached = FxHashSet::default();
    while let Some(item) = pending.pop() {
        if reached.insert(item) {
            expand(item, &mut pending);
        }
    }
    reached
}
