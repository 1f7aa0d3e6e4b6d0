//! The blocks in which something is alive. A value or a borrow lives from its definition to its last use,
//! and a C++ object as the cleanup checker sees it.

use crate::analysis::Node;
use crate::dialect::{FlowNode, Module};
use crate::document::state::Selection;
use crate::document::version::Version;
use crate::ir::{Function, ValueId};
use crate::semantics::lifetime::{Life, Model, from_cir, from_llvm};
use crate::study::blocks_alive;

pub(crate) fn blocks(version: &Version<'_>, selection: &Selection) -> Vec<Node> {
    let (f, flow) = (&version.function, version.module.flow(&version.function));
    // Sibling regions use the same names, so the chosen block says which is meant.
    let chosen = flow.nodes.iter().filter(|node| selection.block.as_deref() == Some(&node.name));
    let mut mentioned = chosen.chain(&flow.nodes).flat_map(|node| {
        defined(f, node)
            .into_iter()
            .chain(node.ops.iter().flat_map(|&op| f[op].operands()).copied())
    });
    let Some(value) = mentioned.find(|&value| selection.value.as_deref() == Some(&f[value].name))
    else {
        return Vec::new();
    };

    let model = match version.module {
        Module::Cir(module) => from_cir::lifetimes(module, f).model,
        Module::Llvm(module) => from_llvm::lifetimes(module, f).model,
        Module::Mir(_) | Module::Sil(_) => None,
    };
    let of_object = model.and_then(|model| objects(&model, value));
    of_object.unwrap_or_else(|| blocks_alive(&**version.module, f, &flow, value))
}

fn defined(f: &Function, node: &FlowNode) -> Vec<ValueId> {
    let arguments = f[node.block].args().iter().filter(|_| node.starts_block(f));
    arguments.chain(node.ops.iter().flat_map(|&op| f[op].results())).copied().collect()
}

/// Where any object in `slot` lives: an aggregate's members live longer than the whole.
fn objects(model: &Model<'_>, slot: ValueId) -> Option<Vec<Node>> {
    let mut nodes = Vec::new();
    for object in model.objects.iter().filter(|object| object.identity.slot == slot) {
        let (trail, _) = Life::new(model, object).leaks(|step| model.leaves(step, &object.scope));
        nodes.extend(trail.states().map(|state| model.paths.nodes[state]));
    }
    nodes.sort_unstable();
    nodes.dedup();
    Some(nodes).filter(|nodes| !nodes.is_empty())
}
