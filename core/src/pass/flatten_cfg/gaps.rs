//! The incubator spells a cleanup as a plain destructor call at the end of a scope, and ties no exit to
//! it. This works out which exits lack which calls.

use std::cmp::Reverse;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Special;
use crate::dialect::cir::{Kind, Module, kind, view};
use crate::ir::{Function, OpId, RegionId, ValueId};
use crate::semantics::lifetime::{
    Event, Leak, Life, Model, Object, Role, Start, State, Trail, Transition, from_cir,
};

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
    pub destructor: Destructor,
    /// The calls that destroy older objects on this exit, and have to stay behind the new one.
    pub before: Option<OpId>,
    /// It is alive on every path to the exit.
    pub is_certain: bool,
}

#[derive(Clone)]
pub enum Destructor {
    /// A call that destroys the object elsewhere.
    Like(OpId),
    Named(String),
}

pub fn survey(module: &Module<'_>, f: &Function) -> Survey {
    let mut survey = Survey::default();
    let Some(model) = from_cir::lifetimes(module, f).model else { return survey };
    let graph = &model.graph;

    let birth = |object: &Object<'_>| object.ops(Event::builds).map(|op| graph.place(op)).min();
    let mut objects: Vec<_> =
        model.objects.iter().filter_map(|it| Some((birth(it)?, it))).collect();
    objects.sort_by_key(|&(birth, _)| Reverse(birth));
    let mut births_of_dying = FxHashMap::default();
    for &(birth, object) in &objects {
        births_of_dying.extend(object.ops(Event::destroys).map(|op| (op, birth)));
    }
    let has_cleanup_ops =
        f.walk(f.body()).any(|op| kind(&f[op]) != Kind::Call && view::cleanup(&f[op]).is_some());

    for (birth, object) in objects {
        let slot = object.identity.slot;
        // A mark makes the memory undefined, so it must not come after anything has been put there.
        let first_use = f[slot].uses().iter().map(|used| graph.place(used.op)).min();
        let is_early = |&&mark: &&OpId| first_use.is_none_or(|first| graph.place(mark) < first);
        survey.unmarked.extend(object.marks.iter().filter(is_early).map(|&mark| (slot, mark)));

        // Where the cleanup is spelled out, a fault in it is the input's own.
        let is_spelled_out =
            object.ops(Event::destroys).any(|op| graph.runs[graph.node(op)].is_shared_cleanup);
        let is_plain = matches!(object.role, Role::Variable | Role::Temporary);
        if f.is_fragment || is_spelled_out || !is_plain || !model.needs_search(object) {
            continue;
        }
        let named = module.destructor(object.identity.class).filter(|_| !has_cleanup_ops);
        let named = named.map(|symbol| Destructor::Named(symbol.to_owned()));
        let Some(destructor) =
            plain_call(module, f, &model, object).map(Destructor::Like).or(named)
        else {
            continue;
        };

        for (exit, is_certain) in exits(f, &model, object, birth) {
            let above = successors(f[exit].previous(), |&op| f[op].previous())
                .filter(|&op| kind(&f[exit]) != Kind::Call && kind(&f[op]) != Kind::Load);
            let destroys_older = |op: &OpId| births_of_dying.get(op).is_some_and(|&it| it < birth);
            let before = above.take_while(destroys_older).last();
            let destructor = destructor.clone();
            survey.gaps.push(Gap { exit, object: slot, destructor, before, is_certain });
        }
    }
    survey
}

/// A call of the object's destructor that means the same in any place.
fn plain_call(
    module: &Module<'_>,
    f: &Function,
    model: &Model<'_>,
    object: &Object<'_>,
) -> Option<OpId> {
    let is_plain = |&op: &OpId| {
        kind(&f[op]) == Kind::Call
            && module.special(&f[op]) == Some(Special::Destructor)
            && f[op].operands() == [object.identity.slot]
            && f[op].results().is_empty()
            && !view::is_marked(&f[op])
    };
    object.ops(Event::destroys).filter(is_plain).min_by_key(|&op| model.graph.place(op))
}

/// The ops that leave the scope of `object` while it lives, and whether it always does there.
fn exits(f: &Function, model: &Model<'_>, object: &Object<'_>, birth: u32) -> Vec<(OpId, bool)> {
    let graph = &model.graph;
    let life = Life::new(model, object);
    let scope = home(f, model, object).map_or(object.scope.clone(), |it| graph.scope(f, it));
    let (trail, leaks) = life.leaks(|transition| {
        let is_goto = model.last_op(transition.from).is_some_and(|op| kind(&f[op]) == Kind::Goto);
        let label = transition.to.and_then(|to| model.run(to).ops.first());
        let goes_above = is_goto && label.is_some_and(|&label| graph.place(label) < birth);
        goes_above || model.leaves(transition, &scope)
    });
    if leaks.is_empty() {
        return Vec::new();
    }

    let doubtful = doubtful(model, &life, &trail);
    let is_alive = |state: &State| trail.entered.contains(state) && !doubtful.contains(state);
    let mut seen = FxHashSet::default();
    let mut exits = Vec::new();
    for (leak, _) in leaks {
        let Leak::Leaves(transition) = leak else { continue };
        let Some(exit) = model.last_op(transition.from) else { continue };
        let is_shared = model.run(transition.from).is_shared_cleanup;
        if seen.insert(exit) && !is_shared && can_take_calls(f, exit, object) {
            let is_certain = life.events_before(transition).iter().any(|event| event.1.builds())
                || model.paths.states[graph.node(exit)].iter().all(is_alive);
            exits.push((exit, is_certain));
        }
    }
    exits
}

fn can_take_calls(f: &Function, exit: OpId, object: &Object<'_>) -> bool {
    use Kind::*;
    match kind(&f[exit]) {
        // It may be declared below the return.
        Return => object.start != Start::Declared || object.ops(Event::destroys).next().is_none(),
        Call => view::is_marked(&f[exit]),
        kind => matches!(kind, Yield | Condition | Break | Continue | Goto | Resume),
    }
}

/// The innermost region that holds all that builds and destroys it. Its alloca may have been hoisted.
fn home(f: &Function, model: &Model<'_>, object: &Object<'_>) -> Option<RegionId> {
    let region_of = |op: OpId| f[f[op].block()].region();
    let holds_all = |&region: &RegionId| {
        let scope = model.graph.scope(f, region);
        object.events.iter().all(|event| scope.contains(&model.graph.place(event.0)))
    };
    let first = object.ops(Event::destroys).next().map(region_of);
    successors(first, |&region| f[region].parent().map(region_of)).find(holds_all)
}

/// The states that are entered with the object alive on some paths, and without it on others.
fn doubtful(model: &Model<'_>, life: &Life<'_>, trail: &Trail) -> FxHashSet<State> {
    let brings_it = |transition: Transition| match life.events_before(transition).last() {
        Some(event) => event.1.builds(),
        None => trail.entered.contains(&transition.from),
    };
    let is_mixed = |&state: &State| !model.paths.arriving(state).all(brings_it);
    let mut pending: Vec<_> = trail.entered.iter().copied().filter(is_mixed).collect();

    let mut doubtful = FxHashSet::default();
    while let Some(state) = pending.pop() {
        if trail.entered.contains(&state) && doubtful.insert(state) {
            let onward = model.paths.leaving(state).iter();
            let unchanged = onward.filter(|&&transition| life.events_before(transition).is_empty());
            pending.extend(unchanged.filter_map(|transition| transition.to));
        }
    }
    doubtful
}
