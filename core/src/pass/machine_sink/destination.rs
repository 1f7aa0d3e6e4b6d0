//! Where an instruction would go, and whether that saves anything.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stay::Stay;
use super::{Shape, Target};
use crate::analysis::Node;
use crate::ir::{Function, OpId, Props, Use, ValueId};

/// Up to this many candidates are simply tried in turn.
const FEW: usize = 8;

#[derive(Clone, Copy)]
pub struct Destination {
    pub node: Node,
    /// Every use is a PHI there, for the edge from the instruction's block. So it belongs on that edge.
    pub is_phi_only: bool,
}

/// Chooses for the instructions of one block.
pub struct Destinations<'a> {
    shape: &'a Shape,
    from: Node,
    /// The coldest first.
    candidates: Vec<Node>,
    /// The place of each among them, where they are many.
    ranks: FxHashMap<Node, usize>,
    /// Whether a block is short of registers for a type. Like LLVM's, the answer is kept while ops arrive.
    crowded: FxHashMap<(Node, CompactString), bool>,
}

impl<'a> Destinations<'a> {
    pub fn new(shape: &'a Shape, from: Node) -> Self {
        let candidates = shape.candidates(from);
        let ranks = if candidates.len() > FEW {
            candidates.iter().copied().zip(0..).collect()
        } else {
            FxHashMap::default()
        };
        Destinations { shape, from, candidates, ranks, crowded: FxHashMap::default() }
    }

    /// The first candidate that covers all uses, and why going there pays. Later ones are not tried.
    pub fn choose(
        &mut self,
        f: &Function,
        target: &impl Target,
        op: OpId,
    ) -> Result<(Destination, &'static str), Stay> {
        let (shape, from) = (self.shape, self.from);
        let [first, others @ ..] = f[op].results() else {
            return Err(Stay::Because("it has no result"));
        };
        if is_used_in(f, shape, *first, from) {
            return Err(Stay::UsedHere);
        }
        let mut to = self.first_to_cover(f, *first).ok_or(Stay::NotCovered)?;
        for &other in others {
            to.is_phi_only |=
                covers(f, shape, other, from, to.node).ok_or(Stay::NotCovered)?.is_phi_only;
        }
        if to.node == from {
            return Err(Stay::Because("only the next round of its own loop uses it"));
        }
        Ok((to, self.gain(f, target, op, to.node)?))
    }

    fn first_to_cover(&self, f: &Function, value: ValueId) -> Option<Destination> {
        let Shape { cfg, dominators, .. } = self.shape;
        let cover = |&to: &Node| covers(f, self.shape, value, self.from, to);
        // Only the block of a use and the dominators of that can cover it. After a large switch they are fewer.
        let suspects =
            f.real_uses(value).next().filter(|_| !self.ranks.is_empty()).and_then(|used| {
                let start = Some(cfg.node(f.block_of_use(used)))
                    .filter(|&node| dominators.is_reachable(node))?;
                let above = std::iter::successors(Some(start), |&node| dominators.parent(node));
                let mut nodes: SmallVec<[Node; 8]> = above.take(self.candidates.len()).collect();
                nodes.push(cfg.node(f[used.op].block()));
                (nodes.len() <= self.candidates.len()).then_some(nodes)
            });
        match suspects {
            Some(nodes) => nodes
                .iter()
                .filter(|node| self.ranks.contains_key(node))
                .filter_map(cover)
                .min_by_key(|to| self.ranks[&to.node]),
            None => self.candidates.iter().find_map(cover),
        }
    }

    /// LLVM also looks ahead from `to`, but only once `to` holds a use, and that use rules out any further block.
    fn gain(
        &mut self,
        f: &Function,
        target: &impl Target,
        op: OpId,
        to: Node,
    ) -> Result<&'static str, Stay> {
        let (shape, from) = (self.shape, self.from);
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
            let crowding = operands.find(|&value| {
                let ty = &f[value].ty;
                *self
                    .crowded
                    .entry((to, ty.clone()))
                    .or_insert_with(|| target.is_crowded(f, block, ty))
            });
            crowding.map_or(Ok("that shortens its life inside a loop"), |value| {
                Err(Stay::Crowded(block, value))
            })
        }
    }
}

fn covers(
    f: &Function,
    shape: &Shape,
    value: ValueId,
    from: Node,
    to: Node,
) -> Option<Destination> {
    let (source, target, mut uses) =
        (shape.cfg.block(from), shape.cfg.block(to), f.real_uses(value));
    let is_on_edge = |used: Use| {
        f[used.op].is(Props::PHI) && f[used.op].block() == target && f.block_of_use(used) == source
    };
    let is_phi_only = uses.clone().next().is_some() && uses.clone().all(is_on_edge);
    let is_covered = is_phi_only
        || uses.all(|used| shape.dominators.dominates(to, shape.cfg.node(f.block_of_use(used))));
    is_covered.then_some(Destination { node: to, is_phi_only })
}

/// By an instruction other than a PHI.
fn is_used_in(f: &Function, shape: &Shape, value: ValueId, node: Node) -> bool {
    let block = shape.cfg.block(node);
    f.real_uses(value).any(|used| f[used.op].block() == block && !f[used.op].is(Props::PHI))
}
