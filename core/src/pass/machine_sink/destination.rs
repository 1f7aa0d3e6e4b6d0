//! Where an instruction would go, and whether that saves anything.

use super::stay::Stay;
use super::{Shape, Target};
use crate::analysis::Node;
use crate::ir::{Function, OpId, Props, ValueId};

#[derive(Clone, Copy)]
pub struct Destination {
    pub node: Node,
    /// Every use is a PHI there, for the edge from the instruction's block. So it belongs on that edge.
    pub is_phi_only: bool,
}

/// The first of `candidates` that covers all uses, and why going there pays. Later ones are not tried.
pub fn choose(
    f: &Function,
    shape: &Shape,
    target: &impl Target,
    op: OpId,
    candidates: &[Node],
) -> Result<(Destination, &'static str), Stay> {
    let from = shape.cfg.node(f[op].block());
    let to = first_to_cover(f, shape, op, from, candidates)?;
    Ok((to, gain(f, shape, target, op, from, to.node)?))
}

fn first_to_cover(
    f: &Function,
    shape: &Shape,
    op: OpId,
    from: Node,
    candidates: &[Node],
) -> Result<Destination, Stay> {
    let [first, others @ ..] = f[op].results() else { return Err(Stay::Because("it has no result")) };
    if is_used_in(f, shape, *first, from) {
        return Err(Stay::UsedHere);
    }
    let mut to =
        candidates.iter().find_map(|&to| covers(f, shape, *first, from, to)).ok_or(Stay::NotCovered)?;
    for &other in others {
        to.is_phi_only |= covers(f, shape, other, from, to.node).ok_or(Stay::NotCovered)?.is_phi_only;
    }
    if to.node == from { Err(Stay::Because("only the next round of its own loop uses it")) } else { Ok(to) }
}

fn covers(f: &Function, shape: &Shape, value: ValueId, from: Node, to: Node) -> Option<Destination> {
    let (source, target, mut uses) = (shape.cfg.block(from), shape.cfg.block(to), f.real_uses(value));
    let is_on_edge = |used: crate::ir::Use| {
        f[used.op].is(Props::PHI) && f[used.op].block() == target && f.block_of_use(used) == source
    };
    let is_phi_only = uses.clone().next().is_some() && uses.clone().all(is_on_edge);
    let is_covered =
        is_phi_only || uses.all(|used| shape.dominators.dominates(to, shape.cfg.node(f.block_of_use(used))));
    is_covered.then_some(Destination { node: to, is_phi_only })
}

/// By an instruction other than a PHI.
fn is_used_in(f: &Function, shape: &Shape, value: ValueId, node: Node) -> bool {
    let block = shape.cfg.block(node);
    f.real_uses(value).any(|used| f[used.op].block() == block && !f[used.op].is(Props::PHI))
}

/// LLVM also looks ahead from `to`, but only once `to` holds a use, and that use rules out any further block.
fn gain(
    f: &Function,
    shape: &Shape,
    target: &impl Target,
    op: OpId,
    from: Node,
    to: Node,
) -> Result<&'static str, Stay> {
    let (cycles, block) = (&shape.cycles, shape.cfg.block(to));
    // What is defined outside the loop, or by a PHI of its header, is live all through it anyway.
    let lives_longer = |&value: &ValueId| {
        f[value].defining_op().is_some_and(|def| {
            let home = shape.cfg.node(f[def].block());
            let is_carried = f[def].is(Props::PHI)
                && cycles.headed_by(home).is_some()
                && !shape.is_in_irreducible_cycle(home);
            cycles.innermost(home) == cycles.innermost(from) && !is_carried
        })
    };
    if !shape.post_dominators.dominates(to, from) {
        Ok("some paths never get there")
    } else if cycles.depth(to) < cycles.depth(from) {
        Ok("that takes it out of a loop")
    } else if !is_used_in(f, shape, f[op].results()[0], to) {
        Ok("it may sink further from there")
    } else if cycles.innermost(from).is_none() {
        Err(Stay::Unprofitable(block))
    } else {
        let mut operands = f[op].operands().iter().copied().filter(lives_longer);
        let crowding = operands.find(|&value| target.is_crowded(f, block, value));
        crowding.map_or(Ok("that shortens its life inside a loop"), |value| Err(Stay::Crowded(block, value)))
    }
}
