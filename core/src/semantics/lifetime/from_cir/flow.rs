//! The control flow, with the flags that it hangs on. A slot is a flag if it is private, is only ever given
//! constants, and decides a branch.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use crate::dialect::Special;
use crate::dialect::cir::view::{self, Case, Equality};
use crate::dialect::cir::{Control, ControlEdge, Kind, Module, kind};
use crate::ir::{Function, Op, OpId, ValueId};
use crate::semantics::lifetime::{Edge, Ending, Flag, Graph, Run, Taken, Test};

pub fn graph(module: &Module<'_>, f: &Function, control: Control, has_result: bool) -> Graph {
    let mut is_flag: FxHashMap<ValueId, bool> = FxHashMap::default();
    let mut runs = Vec::new();
    for node in &control.nodes {
        let test = test(f, &node.ops).filter(|test| match test.flag() {
            Some(Flag::Value(slot)) => {
                *is_flag.entry(slot).or_insert_with(|| holds_constants(f, slot))
            }
            _ => true,
        });
        let last = node.ops.last().copied();
        runs.push(Run {
            test,
            stop: node
                .ops
                .iter()
                .copied()
                .find(|&op| is_call(&f[op]) && module.never_returns(&f[op])),
            ending: last.map_or(Ending::Other, |op| ending(&f[op])),
            is_shared_cleanup: last.is_some_and(|op| control.is_in_cleanup(f, op)),
            ..Run::default()
        });
    }

    // Only the result can be alive where Clang has seen no reason to wait for an exception.
    let minds_open_unwinds = has_result && f.walk(f.body()).any(|op| view::uses_tokens(&f[op]));
    for (run, node) in runs.iter_mut().zip(&control.nodes) {
        for &id in &node.ops {
            let op = &f[id];
            if kind(op) == Kind::Store && is_flag.get(&op.operands()[1]) == Some(&true) {
                let value = view::constant(f, op.operands()[0]);
                run.sets.push((Flag::Value(op.operands()[1]), value.map(Test::Constant)));
            }
            if minds_open_unwinds
                && !control.is_awaited(f, id)
                && is_throwing_cleanup(module, f, op)
            {
                run.open_unwinds.push(id);
            }
        }
    }

    for edge in &control.edges {
        if let Some(ticket) = edge.needs {
            runs[edge.from].test = Some(Test::Flag(Flag::Cleanup(ticket.cleanup)));
        }
    }
    for (run, node) in runs.iter_mut().zip(control.nodes) {
        run.ops = node.ops;
    }

    let is_users = |&slot: &ValueId| {
        view::definition(f, slot, Kind::Alloca).is_some_and(|op| view::alloca(op).is_initialized)
    };
    let user_flags: FxHashSet<_> = is_flag.into_keys().filter(is_users).map(Flag::Value).collect();
    Graph::new(runs, control.edges.into_iter().map(edge).collect(), user_flags)
}

fn is_call(op: &Op) -> bool {
    matches!(kind(op), Kind::Call | Kind::TryCall)
}

/// Whether `op` calls the destructor of a local, and that may throw.
fn is_throwing_cleanup(module: &Module<'_>, f: &Function, op: &Op) -> bool {
    let is_slot = |&this: &ValueId| view::definition(f, this, Kind::Alloca).is_some();
    module.special(op) == Some(Special::Destructor)
        && view::arguments(op).first().is_some_and(is_slot)
        && module.may_throw(op)
}

fn ending(op: &Op) -> Ending {
    match kind(op) {
        Kind::Return => Ending::Return,
        Kind::Break | Kind::Continue | Kind::Goto => Ending::Exit,
        Kind::Br => Ending::Jump,
        _ => Ending::Other,
    }
}

fn edge(edge: ControlEdge) -> Edge {
    let taken = match (edge.needs, edge.case) {
        (Some(ticket), _) => Taken::For(smallvec![ticket.exit as i128]),
        (None, Some(Case::Values(values))) => Taken::For(values.into()),
        (None, Some(Case::Range(low, high))) => Taken::Within(low..=high),
        (None, Some(Case::Default)) => Taken::Otherwise,
        (None, None) => Taken::Whenever,
    };
    let sets = edge
        .takes
        .iter()
        .map(|ticket| (Flag::Cleanup(ticket.cleanup), Some(Test::Constant(ticket.exit as i128))));
    Edge { from: edge.from, to: edge.to, unwinds: edge.unwinds, taken, sets: sets.collect() }
}

fn holds_constants(f: &Function, slot: ValueId) -> bool {
    let mut stores =
        f[slot].uses().iter().map(|used| &f[used.op]).filter(|op| kind(op) == Kind::Store);
    view::is_private_slot(f, slot) && stores.all(|op| view::constant(f, op.operands()[0]).is_some())
}

/// How the last of `ops` depends on a constant, or on a slot that one of them loads.
fn test(f: &Function, ops: &[OpId]) -> Option<Test> {
    use Kind::*;
    /// In unreachable code, definitions may form a ring.
    const MOST_STEPS: usize = 8;

    let branch = &f[*ops.last()?];
    if !matches!(kind(branch), If | Ternary | Switch | Condition | BrCond | SwitchFlat) {
        return None;
    }

    // From the branch back to its source, a chain of comparisons is folded into one.
    let mut value = *branch.operands().first()?;
    let mut chain: Option<Equality> = None;
    for _ in 0..MOST_STEPS {
        let source = f[value].defining_op()?;
        let op = &f[source];
        if kind(op) == Const {
            let held = view::constant(f, value)?;
            let folded = chain.map(|it| i128::from((held == it.other) != it.is_negated));
            return Some(Test::Constant(folded.unwrap_or(held)));
        }

        value = *op.operands().first()?;
        if kind(op) == Load {
            let later = &ops[ops.iter().rposition(|&op| op == source)?..];
            if later.iter().any(|&op| kind(&f[op]) == Store && f[op].operands()[1] == value) {
                return None;
            }
            let flag = Flag::Value(value);
            return Some(match chain {
                Some(Equality { other, is_negated }) => Test::Equality { flag, other, is_negated },
                None => Test::Flag(flag),
            });
        }

        let mut inner = view::equality(f, op)?;
        match chain {
            None => {}
            Some(Equality { other: other @ (0 | 1), is_negated }) => {
                inner.is_negated ^= is_negated ^ (other == 0)
            }
            Some(_) => return None,
        }
        chain = Some(inner);
    }
    None
}
