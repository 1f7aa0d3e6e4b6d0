//! A value is live where some path leads to a use without passing its definition. So is a variable in a
//! stack slot, for which a load is a use and a store a definition.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sets::{Effect, Sets};
use super::worklist::About;
use crate::analysis::Node;
use crate::analysis::dataflow::Solver;
use crate::dialect::{Flow, Syntax};
use crate::ir::{Def, Fact, Function, OpId, Props, ValueId};
use crate::semantics::slots::{Access, Slots};

/// What each node does to values, from its end to its top: a use names its op, and a definition does not.
type Touches = Vec<Vec<(ValueId, Option<OpId>)>>;
/// A PHI needs a value only at the end of the block that it comes from: its own node, that one, the value.
type Incoming = Vec<(Node, Node, ValueId)>;

/// Its facts are the variables, and the values that are live at the edge of some block.
pub(super) fn problem<'a>(
    syntax: &'a dyn Syntax,
    f: &'a Function,
    flow: &Flow,
    slots: &Slots,
) -> Sets<'a> {
    let (touches, incoming) = touches(f, flow, slots);
    let mut wanted: FxHashSet<ValueId> = slots.all.iter().map(|slot| slot.address).collect();
    wanted.extend(incoming.iter().map(|&(.., value)| value));
    for own in &touches {
        // The touch that is nearest to the top comes last, and stays.
        let first: FxHashMap<_, _> = own.iter().copied().collect();
        wanted.extend(first.into_iter().filter_map(|(value, user)| user.map(|_| value)));
    }

    let mut values: Vec<_> = wanted.into_iter().filter(|&it| f[it].def() != Def::Literal).collect();
    values.sort_by_key(|&value| (f[value].span.start, value));
    restricted(syntax, f, &values, &touches, &incoming)
}

/// The nodes in any part of which `value` is live or defined.
pub fn blocks_alive(syntax: &dyn Syntax, f: &Function, flow: &Flow, value: ValueId) -> Vec<Node> {
    let (touches, incoming) = touches(f, flow, &Slots::default());
    let problem = restricted(syntax, f, &[value], &touches, &incoming);
    let graph = flow.digraph().reversed();

    let mut solver = Solver::new(&graph, &problem, (0..graph.len()).rev().collect());
    (0..graph.len()).for_each(|node| solver.seed(node, vec![false]));
    while solver.visit().is_some() {}

    let is_live_out = |node: Node| solver.states[node].as_ref().is_some_and(|state| state[0]);
    (0..graph.len())
        .filter(|&node| is_live_out(node) || !problem.effects[node].is_empty())
        .collect()
}

fn touches(f: &Function, flow: &Flow, slots: &Slots) -> (Touches, Incoming) {
    let nodes: FxHashMap<_, Node> = flow.nodes.iter().map(|node| node.block).zip(0..).collect();
    let (mut touches, mut incoming) = (Touches::new(), Incoming::new());
    for (index, node) in flow.nodes.iter().enumerate() {
        let mut own = Vec::new();
        for &id in node.ops.iter().rev().filter(|&&op| !f[op].is(Props::DEBUG)) {
            let op = &f[id];
            own.extend(op.results().iter().map(|&result| (result, None)));
            if op.is(Props::PHI) {
                let entries = op.mentions().iter().zip(op.operands());
                incoming
                    .extend(entries.filter_map(|(from, &it)| Some((index, *nodes.get(from)?, it))));
                continue;
            }

            let access = slots.accesses.get(&id).map(|&(slot, how)| (slots.all[slot].address, how));
            for &value in op.operands() {
                match access.filter(|&(address, _)| address == value) {
                    Some((_, Access::Store)) => own.push((value, None)),
                    Some((_, Access::Marker)) => {}
                    Some((_, Access::Load)) | None => own.push((value, Some(id))),
                }
            }
        }

        // The function's own arguments come from outside, and so are live at its top.
        if index > 0 && node.starts_block(f) {
            own.extend(f[node.block].args().iter().map(|&argument| (argument, None)));
        }
        touches.push(own);
    }
    (touches, incoming)
}

fn restricted<'a>(
    syntax: &'a dyn Syntax,
    f: &'a Function,
    values: &[ValueId],
    touches: &Touches,
    incoming: &Incoming,
) -> Sets<'a> {
    let numbers: FxHashMap<ValueId, usize> = values.iter().copied().zip(0..).collect();
    let effect = |&(value, maker): &_| Some(Effect { fact: *numbers.get(&value)?, maker });
    let mut on_edges: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (node, from, value) in incoming {
        on_edges.entry((*node, *from)).or_default().extend(numbers.get(value));
    }

    let fact = |&value: &ValueId| Fact { name: f[value].name.to_string(), ..Fact::default() };
    let about = About {
        title: "Liveness",
        legend: "● may still be read.",
        is_backward: true,
        facts: values.iter().map(fact).collect(),
    };
    let effects = touches.iter().map(|own| own.iter().filter_map(effect).collect()).collect();
    Sets { syntax, f, about, effects, on_edges, deed: "reads it" }
}
