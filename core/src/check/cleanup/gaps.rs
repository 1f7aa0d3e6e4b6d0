//! The incubator spells a cleanup as a plain destructor call at the end of a scope, and ties no exit to
//! it. This works out which exits lack which calls, for a pass that wants to add them.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::life::{Leak, Life, Trail};
use super::objects::{Event, Object, Start};
use super::paths::{Hop, State};
use crate::dialect::cir::{Kind, Module, cleanup, is_marked, kind};
use crate::ir::{Function, OpId, RegionId, ValueId};

#[derive(Default)]
pub struct Survey {
    /// The youngest object comes first.
    pub gaps: Vec<Gap>,
    /// Objects whose construction does not show, each with an op from which on it is there.
    pub unmarked: Vec<(ValueId, OpId)>,
}

/// An exit that leaves the scope of a living object.
pub struct Gap {
    /// A terminator, or a call that unwinds.
    pub exit: OpId,
    pub object: ValueId,
    /// A call that destroys it elsewhere, or else the name of its destructor.
    pub model: Result<OpId, String>,
    /// The calls that destroy older objects on this exit, and have to stay behind the new one.
    pub before: Option<OpId>,
    /// It is alive on every path to the exit.
    pub is_certain: bool,
}

pub fn survey(module: &Module<'_>, f: &Function) -> Survey {
    let mut survey = Survey::default();
    let Ok(Some(subject)) = Subject::new(module, f) else { return survey };
    let control = &subject.control;
    let birth = |object: &Object<'_>| object.ops(Event::builds).map(|op| control.place(op)).min();
    let mut objects: Vec<_> =
        subject.objects.iter().filter_map(|object| Some((birth(object)?, object))).collect();
    objects.sort_by_key(|&(birth, _)| std::cmp::Reverse(birth));
    let deaths = objects
        .iter()
        .flat_map(|&(birth, object)| object.ops(Event::destroys).map(move |op| (op, birth)));
    let deaths: FxHashMap<OpId, u32> = deaths.collect();
    let has_cleanup_ops =
        f.walk(f.body()).any(|op| kind(&f[op]) != Kind::Call && cleanup(&f[op]).is_some());

    for (birth, object) in objects {
        survey.unmarked.extend(object.marks.iter().map(|&op| (object.address, op)));
        if subject.sound.contains(&object.address) {
            continue;
        }
        let call = object
            .ops(|event| event == Event::Destroy)
            .filter(|&op| kind(&f[op]) == Kind::Call && f[op].operands() == [object.address]);
        let call = call.min_by_key(|&op| (is_marked(&f[op]), control.place(op)));
        let destructor =
            module.destructor(object.ty).filter(|_| !has_cleanup_ops && !object.is_array);
        let Some(model) = call.map(Ok).or(destructor.map(|name| Err(name.to_owned()))) else {
            continue;
        };
        // Where the cleanup is spelled out, a fault in it is the input's own.
        if f.is_fragment || object.ops(Event::destroys).any(|op| control.is_in_cleanup(f, op)) {
            continue;
        }
        for (exit, is_certain) in exits(&subject, object, birth) {
            let above = successors(f[exit].previous(), |&op| f[op].previous())
                .filter(|_| kind(&f[exit]) != Kind::Call);
            let calls = above.filter(|&op| kind(&f[op]) != Kind::Load);
            let before =
                calls.take_while(|op| deaths.get(op).is_some_and(|&other| other < birth)).last();
            survey.gaps.push(Gap {
                exit,
                object: object.address,
                model: model.clone(),
                before,
                is_certain,
            });
        }
    }
    survey
}

/// The ops that leave the scope of `object` while it lives, and whether it always does there.
fn exits(subject: &Subject<'_>, object: &Object<'_>, birth: u32) -> Vec<(OpId, bool)> {
    let (f, control, life, scope) =
        (subject.f, &subject.control, Life::new(subject, object), scope(subject, object));
    let leaves = |hop: Hop| {
        let is_goto = subject.last_op(hop.from).is_some_and(|op| kind(&f[op]) == Kind::Goto);
        let label = hop.to.and_then(|to| control.nodes[subject.paths.nodes[to]].ops.first());
        subject.leaves(hop, scope)
            || is_goto && label.is_some_and(|&label| control.place(label) < birth)
    };
    let (trail, leaks) = life.leaks(leaves);
    let doubtful =
        if leaks.is_empty() { FxHashSet::default() } else { doubtful(subject, &life, &trail) };
    let mut seen = FxHashSet::default();
    let hops = leaks
        .into_iter()
        .filter_map(|(leak, _)| if let Leak::Leaves(hop) = leak { Some(hop) } else { None });
    let ends = hops
        .filter_map(|hop| Some((subject.last_op(hop.from)?, hop)))
        .filter(|end| seen.insert(end.0));
    let judge = |(exit, hop): (OpId, Hop)| {
        let is_alive = |state: &State| trail.entered.contains(state) && !doubtful.contains(state);
        let is_certain = life.events_before(hop).iter().any(|event| event.1.builds())
            || subject.paths.states[control.node(exit)].iter().all(is_alive);
        let can_run_calls = match kind(&f[exit]) {
            // Other exits share it.
            _ if control.is_in_cleanup(f, exit) => false,
            Kind::Return => {
                object.start != Start::Declared || object.ops(Event::destroys).next().is_none()
            }
            Kind::Call => is_marked(&f[exit]),
            kind => matches!(
                kind,
                Kind::Yield
                    | Kind::Condition
                    | Kind::Break
                    | Kind::Continue
                    | Kind::Goto
                    | Kind::Resume
            ),
        };
        can_run_calls.then_some((exit, is_certain))
    };
    ends.filter_map(judge).collect()
}

/// The innermost region that holds all that builds and destroys it. Its alloca may have been hoisted.
fn scope(subject: &Subject<'_>, object: &Object<'_>) -> RegionId {
    let (f, declared) = (subject.f, subject.region(object.alloca));
    let holds_all = |&region: &RegionId| {
        object.events.iter().all(|event| subject.control.holds(region, event.0))
    };
    let first = object.ops(Event::destroys).next().map(|op| subject.region(op));
    successors(first, |&region| Some(subject.region(f[region].parent()?)))
        .find(holds_all)
        .unwrap_or(declared)
}

/// The states that are entered with the object alive on some paths, and without it on others.
fn doubtful(subject: &Subject<'_>, life: &Life<'_>, trail: &Trail) -> FxHashSet<State> {
    let brings_it = |hop: Hop| match life.events_before(hop).last() {
        Some(event) => event.1.builds(),
        None => trail.entered.contains(&hop.from),
    };
    let entered = trail.entered.iter().copied();
    let mut pending: Vec<_> =
        entered.filter(|&state| !subject.paths.arriving(state).all(brings_it)).collect();
    let mut doubtful = FxHashSet::default();
    while let Some(state) = pending.pop() {
        if trail.entered.contains(&state) && doubtful.insert(state) {
            let onward = subject
                .paths
                .leaving(state)
                .iter()
                .filter(|&&hop| life.events_before(hop).is_empty());
            pending.extend(onward.filter_map(|hop| hop.to));
        }
    }
    doubtful
}
