//! A store reaches a point if some path leads there without another store to the same variable.

use rustc_hash::FxHashMap;

use super::sets::{Effect, Sets};
use super::worklist::{About, MAX_CELLS, too_large};
use crate::dialect::{Flow, Syntax};
use crate::ir::{BlockId, Fact, Function, OpId};
use crate::semantics::slots::{Access, Slots};

/// Its facts are the last stores to each variable in each block. An earlier one never leaves its block.
pub(super) fn problem<'a>(
    syntax: &'a dyn Syntax,
    f: &'a Function,
    flow: &Flow,
    slots: &Slots,
) -> Result<Sets<'a>, String> {
    let nodes: FxHashMap<BlockId, usize> =
        flow.nodes.iter().map(|node| node.block).zip(0..).collect();
    let mut effects: Vec<Vec<Effect>> = flow.nodes.iter().map(|_| Vec::new()).collect();
    let mut facts = Vec::new();

    for slot in &slots.all {
        let stores = slot.accesses.iter().filter(|(_, access)| *access == Access::Store);
        let stores: Vec<OpId> = stores.map(|&(op, _)| op).collect();
        let blocks = stores.chunk_by(|&a, &b| f[a].block() == f[b].block());
        let stores: Vec<OpId> = blocks.filter_map(|own| own.last().copied()).collect();

        let rivals = facts.len()..facts.len() + stores.len();
        if rivals.end.saturating_mul(flow.nodes.len()) > MAX_CELLS {
            return Err(too_large(flow.nodes.len(), rivals.end));
        }
        for (own, store) in rivals.clone().zip(stores) {
            let block = f[store].block();
            let effect = |fact| Effect { fact, maker: Some(store).filter(|_| fact == own) };
            effects[nodes[&block]].extend(rivals.clone().map(effect));
            let name = f[slot.address].name.to_string();
            facts.push(Fact { name, detail: format!("of {}", f[block].name) });
        }
    }

    let legend = "● the variable may still hold what that block stored.";
    let about = About { title: "Reaching stores", legend, is_backward: false, facts };
    Ok(Sets {
        syntax,
        f,
        about,
        effects,
        on_edges: FxHashMap::default(),
        deed: "is its last store here",
    })
}
