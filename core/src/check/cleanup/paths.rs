//! The paths that can be taken. Exits share a cleanup and then part again by a destination slot, and a
//! destructor may hang on a flag, so the plain graph has paths that no run takes. Here each node is split
//! into one state for each set of values that such slots can have when it starts.
//!
//! A slot is followed if it is private, only ever given constants, and decides a branch. It is forgotten
//! wherever no branch can read it any more, which keeps the states few. A constant that is a condition
//! itself, as in `while (true)`, is not followed: both ways count.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Digraph, Node};
use crate::dialect::cir::{
    Case, Control, Kind, Module, Way, constant, is_private_slot, kind, operator, quoted_name,
};
use crate::ir::{Function, OpId, ValueId};

pub type State = usize;

/// State 0 is the entry.
#[derive(Default)]
pub struct Paths {
    pub nodes: Vec<Node>,
    /// The states of each node.
    pub states: Vec<SmallVec<[State; 2]>>,
    /// For each node, the call in it that never returns.
    pub stops: Vec<Option<OpId>>,
    hops: Vec<Hop>,
    leaving: Vec<Range<usize>>,
    arriving: Vec<SmallVec<[usize; 2]>>,
}

#[derive(Clone, Copy)]
pub struct Hop {
    pub from: State,
    /// None if it leaves the function.
    pub to: Option<State>,
    pub unwinds: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Slot {
    Alloca(ValueId),
    /// The ticket of a cleanup region.
    Cleanup(usize),
}

/// The slots whose values are known, in order.
type Known = SmallVec<[(Slot, i128); 2]>;

/// Each state holds its own list, so long ones would cost the square of the function's size.
const MOST_KNOWN: usize = 64;

/// A branch on what a slot holds, or on whether it is equal to a constant.
#[derive(Clone, Copy)]
struct Test {
    slot: ValueId,
    compared: Option<i128>,
    is_negated: bool,
}

impl Paths {
    /// Gives up the user's own variables, and then altogether, if there are too many states.
    pub fn new(module: &Module<'_>, f: &Function, control: &Control) -> Option<Paths> {
        let is_generated = |slot: ValueId| {
            let name = f[slot].defining_op().map_or("", |alloca| quoted_name(&f[alloca]));
            name.is_empty() || name.contains("cleanup") || name.contains("active")
        };
        let ends = |&op: &OpId| {
            matches!(kind(&f[op]), Kind::Call | Kind::TryCall) && module.never_returns(&f[op])
        };
        let stops: Vec<_> =
            control.nodes.iter().map(|run| run.ops.iter().copied().find(ends)).collect();
        let explore = |wanted: &dyn Fn(ValueId) -> bool, per_node: usize| {
            Slots::new(f, control, wanted)?.explore(
                control,
                stops.clone(),
                20_000 + per_node * control.nodes.len(),
            )
        };
        explore(&|_| true, 8).or_else(|| explore(&is_generated, 200))
    }

    pub fn leaving(&self, state: State) -> &[Hop] {
        &self.hops[self.leaving[state].clone()]
    }

    pub fn arriving(&self, state: State) -> impl Iterator<Item = Hop> {
        self.arriving[state].iter().map(|&hop| self.hops[hop])
    }
}

/// What each node does with the slots that are followed.
struct Slots<'a> {
    tests: Vec<Option<Test>>,
    stores: Vec<Vec<(ValueId, i128)>>,
    /// The slots that a branch may read after the start of a node, before they are stored to.
    live: Vec<SmallVec<[ValueId; 2]>>,
    /// The ways that a node lists for a value or a ticket. There may be one for each of thousands of exits.
    listed: FxHashMap<(Node, i128), SmallVec<[&'a Way; 2]>>,
}

impl<'a> Slots<'a> {
    /// None if too many are live at once.
    fn new(f: &Function, control: &'a Control, wanted: &dyn Fn(ValueId) -> bool) -> Option<Self> {
        let stored = |op: OpId| {
            (kind(&f[op]) == Kind::Store)
                .then(|| (f[op].operands()[1], constant(f, f[op].operands()[0])))
        };
        let mut followed: FxHashMap<ValueId, bool> = FxHashMap::default();
        let is_followed = |slot: ValueId| {
            let mut stores = f[slot].uses().iter().filter_map(|used| stored(used.op));
            wanted(slot) && is_private_slot(f, slot) && stores.all(|store| store.1.is_some())
        };
        let mut tests: Vec<_> = control.nodes.iter().map(|run| test(f, &run.ops)).collect();
        for test in &mut tests {
            test.take_if(|test| {
                !*followed.entry(test.slot).or_insert_with(|| is_followed(test.slot))
            });
        }
        let kept = |op: &OpId| {
            stored(*op).and_then(|(slot, value)| followed.get(&slot)?.then_some((slot, value?)))
        };
        let stores: Vec<Vec<_>> =
            control.nodes.iter().map(|run| run.ops.iter().filter_map(kept).collect()).collect();

        let graph = Digraph::new(
            tests.len(),
            control.ways.iter().filter_map(|way| Some((way.from, way.to?))),
        );
        let mut pending: Vec<_> = tests
            .iter()
            .zip(0..)
            .filter_map(|(test, node)| Some((node, test.as_ref()?.slot)))
            .collect();
        let overwritten: FxHashSet<_> = stores
            .iter()
            .zip(0..)
            .flat_map(|(stores, node)| stores.iter().map(move |store| (node, store.0)))
            .collect();
        let mut live = vec![SmallVec::new(); tests.len()];
        while let Some((node, slot)) = pending.pop() {
            if !live[node].contains(&slot) && !overwritten.contains(&(node, slot)) {
                (live[node].len() < MOST_KNOWN).then(|| live[node].push(slot))?;
                pending.extend(graph.predecessors(node).iter().map(|&before| (before, slot)));
            }
        }
        let mut listed: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
        for way in &control.ways {
            let values = if let Some(Case::Values(values)) = &way.case { &values[..] } else { &[] };
            for value in values.iter().copied().chain(way.needs.map(|ticket| ticket.exit as i128)) {
                listed.entry((way.from, value)).or_default().push(way);
            }
        }
        Some(Slots { tests, stores, live, listed })
    }

    /// Breadth first, so that low states are near the entry.
    fn explore(
        &self,
        control: &'a Control,
        stops: Vec<Option<OpId>>,
        limit: usize,
    ) -> Option<Paths> {
        let mut paths =
            Paths { states: vec![SmallVec::new(); stops.len()], stops, ..Paths::default() };
        let (mut numbers, mut values) = (FxHashMap::default(), Vec::new());
        let mut state_of =
            |paths: &mut Paths, values: &mut Vec<Known>, node: Node, known: Known| {
                *numbers.entry((node, known.clone())).or_insert_with(|| {
                    paths.states[node].push(values.len());
                    paths.nodes.push(node);
                    paths.arriving.push(SmallVec::new());
                    values.push(known);
                    values.len() - 1
                })
            };
        state_of(&mut paths, &mut values, 0, Known::new());
        while let Some(&node) = paths.nodes.get(paths.leaving.len()) {
            let (from, first) = (paths.leaving.len(), paths.hops.len());
            let mut known = std::mem::take(&mut values[from]);
            self.stores[node]
                .iter()
                .for_each(|&(slot, value)| set(&mut known, Slot::Alloca(slot), value));
            let (stop, last) = (paths.stops[node], control.nodes[node].ops.last().copied());
            let ways = self.open_ways(control, node, &known);
            for way in ways.into_iter().filter(|way| stop.is_none() || way.unwinds && stop == last)
            {
                let to = way
                    .to
                    .map(|to| state_of(&mut paths, &mut values, to, self.carry(&known, way, to)));
                to.iter().for_each(|&to| paths.arriving[to].push(paths.hops.len()));
                paths.hops.push(Hop { from, to, unwinds: way.unwinds });
            }
            paths.leaving.push(first..paths.hops.len());
            if values.len() > limit || known.len() > MOST_KNOWN {
                return None;
            }
        }
        Some(paths)
    }

    fn open_ways(&self, control: &'a Control, node: Node, known: &Known) -> SmallVec<[&'a Way; 2]> {
        let (ways, listed) =
            (control.ways_from(node), |value| self.listed.get(&(node, value)).cloned());
        if let Some(ticket) = ways.first().and_then(|way| way.needs) {
            return get(known, Slot::Cleanup(ticket.cleanup)).and_then(listed).unwrap_or_default();
        }
        let value = self.tests[node].and_then(|test| {
            let held = get(known, Slot::Alloca(test.slot))?;
            Some(test.compared.map_or(held, |other| i128::from((held == other) != test.is_negated)))
        });
        let Some(value) = value else { return ways.iter().collect() };
        listed(value).unwrap_or_else(|| {
            let range =
                ways.iter().find(|way| way.case.as_ref().is_some_and(|case| case.has(value)));
            range
                .or_else(|| ways.iter().find(|way| way.case == Some(Case::Default)))
                .into_iter()
                .collect()
        })
    }

    /// What is still worth knowing at the far end of `way`.
    fn carry(&self, known: &Known, way: &Way, to: Node) -> Known {
        let matters = |&(slot, _): &(Slot, i128)| match slot {
            Slot::Alloca(slot) => self.live[to].contains(&slot),
            Slot::Cleanup(cleanup) => way.needs.is_none_or(|ticket| ticket.cleanup != cleanup),
        };
        let mut known: Known = known.iter().copied().filter(matters).collect();
        way.takes
            .iter()
            .for_each(|ticket| set(&mut known, Slot::Cleanup(ticket.cleanup), ticket.exit as i128));
        known
    }
}

fn get(known: &Known, slot: Slot) -> Option<i128> {
    known.iter().find(|entry| entry.0 == slot).map(|entry| entry.1)
}

fn set(known: &mut Known, slot: Slot, value: i128) {
    match known.binary_search_by_key(&slot, |entry| entry.0) {
        Ok(index) => known[index].1 = value,
        Err(index) => known.insert(index, (slot, value)),
    }
}

/// How the last of `ops` depends on a slot that one of them loads, and that none stores to afterwards.
fn test(f: &Function, ops: &[OpId]) -> Option<Test> {
    use Kind::*;
    let (&last, earlier) = ops.split_last()?;
    let mut value = *f[last].operands().first().filter(|_| {
        matches!(kind(&f[last]), If | Ternary | Switch | Condition | BrCond | SwitchFlat)
    })?;
    let (mut compared, mut is_negated, mut stored) = (None, false, SmallVec::<[ValueId; 4]>::new());
    for op in earlier.iter().rev().map(|&op| &f[op]) {
        stored.extend(op.operands().get(1).copied().filter(|_| kind(op) == Store));
        if op.results() != [value] {
            continue;
        }
        value = *op.operands().first()?;
        if kind(op) == Load {
            return (!stored.contains(&value)).then_some(Test {
                slot: value,
                compared,
                is_negated,
            });
        }
        // Each of these asks whether its operand is equal to a constant, or the opposite.
        let (other, is_opposite) = match (kind(op), operator(op)) {
            (Cast, "int_to_bool") => (0, true),
            (Cmp, which @ ("eq" | "ne")) => (constant(f, op.operands()[1])?, which == "ne"),
            (_, "not") if f[value].ty == "!cir.bool" => (0, false),
            _ => return None,
        };
        is_negated = match compared {
            None => is_opposite,
            Some(outer @ (0 | 1)) => is_negated ^ is_opposite ^ (outer == 0),
            Some(_) => return None,
        };
        compared = Some(other);
    }
    None
}
