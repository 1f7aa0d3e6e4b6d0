//! Stack slots are freed in the reverse order of their allocation, and paths that meet hold the same ones.
//!
//! Each slot remembers the one below it, so the state of a path is only its top slot.

use rustc_hash::FxHashMap;

use super::describe;
use crate::analysis::Node;
use crate::ir::{Function, Op, OpId, ValueId};
use crate::semantics::sil_ownership::Layout;
use crate::text::Finding;

/// After one fault the stack means nothing, so there is at most one finding.
pub fn check(layout: &Layout<'_>) -> Option<Finding> {
    let (f, cfg) = (layout.f, &layout.cfg);
    let mut below: FxHashMap<ValueId, (Option<ValueId>, usize)> = FxHashMap::default();
    // The top slot at the start of each block, and the block that it came from.
    let mut at_top: Vec<Option<(Option<ValueId>, Node)>> = vec![None; cfg.len()];
    // Paths into a dead end may disagree, and then nothing is known.
    let mut is_unknown = vec![false; cfg.len()];
    let report = |op: OpId, slot: ValueId, path: &[Node], message: String| {
        let finding = Finding::error("stack-order", f[op].span, message)
            .related(f[slot].span, "allocated here");
        Some(finding.on_path(layout.path(layout.birth(slot).map_or(0, |birth| birth.node), path)))
    };

    for &node in &layout.order {
        let mut top = at_top[node].and_then(|(top, _)| top);
        for id in f.ops(cfg.block(node)).filter(|_| !is_unknown[node]) {
            if let Some(slot) =
                f[id].results().last().copied().filter(|&slot| is_slot(f, &f[id], slot))
            {
                below.insert(slot, (top, top.map_or(0, |top| below[&top].1) + 1));
                top = Some(slot);
            } else if let Some(slot) = freed(f, &f[id]).filter(|slot| below.contains_key(slot)) {
                let mut live = std::iter::successors(top, |slot| below[slot].0);
                match top {
                    Some(newest) if newest == slot => top = below[&slot].0,
                    Some(newest) if live.any(|other| other == slot) => {
                        let (slot, name) = (describe(f, slot), describe(f, newest));
                        let message =
                            format!("{slot} is freed before {name}, which was allocated after it");
                        return report(id, newest, &[node], message);
                    }
                    _ => {
                        return report(
                            id,
                            slot,
                            &[node],
                            format!("{} is freed a second time", describe(f, slot)),
                        );
                    }
                }
            }
        }

        if let Some((exit, slot)) = layout.exit(node).zip(top) {
            return report(
                exit,
                slot,
                &[node],
                format!("{} is still on the stack at `{}`", describe(f, slot), f[exit].name),
            );
        }

        for &to in cfg.successors(node) {
            let (other, first) = *at_top[to].get_or_insert((top, node));
            if is_unknown[node] || other != top && layout.is_dead_end(to) {
                is_unknown[to] = true;
            } else if other != top {
                let depth = |slot: Option<ValueId>| slot.map_or(0, |slot| below[&slot].1);
                let (slot, with, without) = if depth(top) > depth(other) {
                    (top?, node, first)
                } else {
                    (other?, first, node)
                };
                let name = |node| &f[cfg.block(node)].name;
                let message = format!(
                    "{} is on the stack when `{}` is reached from `{}`, but not from `{}`",
                    describe(f, slot),
                    name(to),
                    name(with),
                    name(without)
                );
                return report(f[cfg.block(with)].last_op()?, slot, &[with, to], message);
            }
        }
    }
    None
}

/// Closures, objects and coroutine frames are on the stack if something frees them there.
fn is_slot(f: &Function, op: &Op, result: ValueId) -> bool {
    match &*op.name {
        "alloc_stack" | "alloc_pack" => true,
        "alloc_ref"
        | "alloc_ref_dynamic"
        | "partial_apply"
        | "begin_apply"
        | "alloc_pack_metadata"
        | "alloc_vector" => f[result].uses().iter().any(|used| freed(f, &f[used.op]).is_some()),
        _ => false,
    }
}

fn freed(f: &Function, op: &Op) -> Option<ValueId> {
    let frees = op.name.starts_with("dealloc_stack") || op.name.starts_with("dealloc_pack");
    let operand = *op.operands().first().filter(|_| frees)?;
    let marker = f[operand].defining_op().filter(|&op| f[op].name.starts_with("mark_"));
    Some(marker.and_then(|op| f[op].operands().first().copied()).unwrap_or(operand))
}
