//! The blocks in which a value is alive: those on a path from its definition to a use.

use crate::analysis::Node;
use crate::api::state::Sight;
use crate::api::version::Version;
use crate::dialect::FlowNode;
use crate::ir::{Props, ValueId};

pub(crate) fn blocks(version: &Version<'_>, sight: &Sight) -> Vec<Node> {
    let (f, flow) = (&version.function, version.module.flow(&version.function));
    let defined = |node: &FlowNode| -> Vec<ValueId> {
        let arguments = f[node.block].args().iter().filter(|_| node.starts_block(f));
        arguments.chain(node.ops.iter().flat_map(|&op| f[op].results())).copied().collect()
    };
    // Sibling regions use the same names, so the chosen block says which is meant.
    let chosen = flow.nodes.iter().filter(|node| sight.block.as_deref() == Some(&node.name));
    let mut mentioned = chosen.chain(&flow.nodes).flat_map(|node| {
        defined(node).into_iter().chain(node.ops.iter().flat_map(|&op| f[op].operands()).copied())
    });
    let Some(value) = mentioned.find(|&value| sight.value.as_deref() == Some(&f[value].name)) else {
        return Vec::new();
    };

    let (graph, mut is_alive, mut stack) = (flow.digraph(), vec![false; flow.nodes.len()], Vec::new());
    for (index, node) in flow.nodes.iter().enumerate() {
        is_alive[index] = defined(node).contains(&value);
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
