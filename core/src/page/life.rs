//! The blocks in which something is alive. A value or a borrow lives from its definition to its last use,
//! and a C++ object from its constructor to its destructor.

use crate::analysis::Node;
use crate::dialect::cir::Special;
use crate::dialect::{Flow, FlowNode, Module};
use crate::document::state::Sight;
use crate::document::version::Version;
use crate::ir::{Function, Op, Props, ValueId};

pub(crate) fn blocks(version: &Version<'_>, sight: &Sight) -> Vec<Node> {
    let (f, flow) = (&version.function, version.module.flow(&version.function));
    // Sibling regions use the same names, so the chosen block says which is meant.
    let chosen = flow.nodes.iter().filter(|node| sight.block.as_deref() == Some(&node.name));
    let mut mentioned = chosen.chain(&flow.nodes).flat_map(|node| {
        defined(f, node)
            .into_iter()
            .chain(node.ops.iter().flat_map(|&op| f[op].operands()).copied())
    });
    let Some(value) = mentioned.find(|&value| sight.value.as_deref() == Some(&f[value].name))
    else {
        return Vec::new();
    };

    let of_object = if let Module::Cir(module) = version.module {
        object(f, &flow, value, |op| module.special(op))
    } else {
        Vec::new()
    };
    if of_object.is_empty() { until_last_use(f, &flow, value) } else { of_object }
}

fn defined(f: &Function, node: &FlowNode) -> Vec<ValueId> {
    let arguments = f[node.block].args().iter().filter(|_| node.starts_block(f));
    arguments.chain(node.ops.iter().flat_map(|&op| f[op].results())).copied().collect()
}

/// Follows every edge, also those that a destination slot rules out.
fn object(
    f: &Function,
    flow: &Flow,
    address: ValueId,
    special: impl Fn(&Op) -> Option<Special>,
) -> Vec<Node> {
    let calls = |node: &FlowNode| -> Vec<Special> {
        node.ops
            .iter()
            .filter(|&&op| f[op].operands().first() == Some(&address))
            .filter_map(|&op| special(&f[op]))
            .collect()
    };
    let (graph, calls): (_, Vec<_>) = (flow.digraph(), flow.nodes.iter().map(calls).collect());
    let mut stack: Vec<Node> =
        (0..graph.len()).filter(|&node| calls[node].contains(&Special::Constructor)).collect();
    let mut is_alive = vec![false; graph.len()];
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut is_alive[node], true)
            && calls[node].last() != Some(&Special::Destructor)
        {
            stack.extend(graph.successors(node));
        }
    }
    (0..graph.len()).filter(|&node| is_alive[node]).collect()
}

fn until_last_use(f: &Function, flow: &Flow, value: ValueId) -> Vec<Node> {
    let (graph, mut is_alive, mut stack) =
        (flow.digraph(), vec![false; flow.nodes.len()], Vec::new());
    for (index, node) in flow.nodes.iter().enumerate() {
        is_alive[index] = defined(f, node).contains(&value);
        for op in node
            .ops
            .iter()
            .map(|&op| &f[op])
            .filter(|op| !op.is(Props::DEBUG) && op.operands().contains(&value))
        {
            // A PHI needs it only at the end of the blocks that it comes in from.
            let brings_it = |from: &&Node| {
                op.mentions()
                    .iter()
                    .zip(op.operands())
                    .any(|entry| entry == (&flow.nodes[**from].block, &value))
            };
            if op.is(Props::PHI) {
                stack.extend(graph.predecessors(index).iter().filter(brings_it))
            } else {
                stack.push(index)
            }
        }
    }
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut is_alive[node], true) {
            stack.extend(graph.predecessors(node));
        }
    }
    (0..graph.len()).filter(|&node| is_alive[node]).collect()
}
