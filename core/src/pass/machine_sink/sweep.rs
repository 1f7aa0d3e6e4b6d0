//! One walk over all blocks. Going bottom-up and inserting at the top keeps the instructions in order,
//! and frees an operand to follow its last user at once.

use rustc_hash::FxHashMap;

use super::debug_values::{DebugValues, settle_location};
use super::destination::{Destination, Destinations};
use super::memory::Stores;
use super::splits::{Queue, Splits};
use super::stay::{Refusals, Stay, name_of};
use super::{Shape, Target};
use crate::analysis::Node;
use crate::ir::{BlockId, Def, Function, OpId, Position, Props, Rewriter, StepKind, Subject};

pub struct Sweep<'a, T> {
    target: &'a T,
    shape: &'a Shape,
    refusals: &'a mut Refusals,
    splits: Splits<'a>,
    stores: Stores,
    /// Where ops arrive in each block. PHIs and labels never move.
    tops: FxHashMap<BlockId, Position>,
}

impl<'a, T: Target> Sweep<'a, T> {
    pub fn new(target: &'a T, shape: &'a Shape, refusals: &'a mut Refusals, bug: bool) -> Self {
        let (stores, tops) = Default::default();
        Sweep { target, shape, refusals, splits: Splits::new(shape, bug), stores, tops }
    }

    pub fn run(mut self, rw: &mut Rewriter) -> Queue {
        for (node, &block) in self.shape.cfg.blocks().iter().enumerate() {
            if rw.ops(block).all(|op| rw[op].is(Props::TERMINATOR | Props::PHI | Props::DEBUG)) {
                continue;
            }
            let idle = match self.shape.cfg.successors(node) {
                _ if !self.shape.dominators.is_reachable(node) => "nothing leads to it",
                [] => "it has no successor",
                [_] => "it has only one successor, which runs whenever it does",
                _ => {
                    self.block(rw, node);
                    continue;
                }
            };
            if self.refusals.blocks.insert(block) {
                rw.step(StepKind::Refusal, Subject::Block(block), |f| {
                    format!("Nothing leaves `{}`: {idle}", f[block].name)
                });
            }
        }
        self.splits.into_queue()
    }

    fn block(&mut self, rw: &mut Rewriter, node: Node) {
        let (block, mut destinations) =
            (self.shape.cfg.block(node), Destinations::new(self.shape, node));
        let (mut barrier, mut debug_values) = (None, DebugValues::default());
        let mut next = rw[block].last_op();
        while let Some(op) = next {
            next = rw[op].previous();
            if rw[op].is(Props::DEBUG) {
                debug_values.note(rw, self.target, op);
                continue;
            }
            if rw[op].is(Props::TERMINATOR | Props::PHI) || coalesce(rw, self.target, op) {
                barrier =
                    barrier.or(Some(op).filter(|&op| rw.contains(op) && rw[op].is(Props::BARRIER)));
                continue;
            }
            let step = rw.next_step();
            match self.decide(rw, op, barrier, &mut destinations) {
                Ok((to, gain)) => {
                    rw.move_op(op, *self.tops.entry(to).or_insert_with(|| top_of(rw, to)));
                    settle_location(rw, self.target, op);
                    debug_values.follow(rw, self.shape, self.target, op, block);
                    rw.step(StepKind::Change, Subject::Op(op), |f| {
                        format!(
                            "`{}` sinks from `{}` to `{}`: {gain}",
                            name_of(f, op),
                            f[block].name,
                            f[to].name
                        )
                    });
                }
                Err(stay) => self.refusals.record(rw, op, stay),
            }
            if rw.next_step() > step {
                rw.show(|f| self.splits.panel(f));
            }
            if rw[op].is(Props::BARRIER) {
                barrier = Some(op);
            }
        }
    }

    /// `barrier` is the nearest op below that may change memory.
    fn decide(
        &mut self,
        rw: &mut Rewriter,
        op: OpId,
        barrier: Option<OpId>,
        destinations: &mut Destinations<'_>,
    ) -> Result<(BlockId, &'static str), Stay> {
        may_move(rw, op, barrier)?;
        self.target.pins(rw, op).map_or(Ok(()), Err)?;
        let (to, gain) = destinations.choose(rw, self.target, op)?;
        let block = self.shape.cfg.block(to.node);
        if let Some(reason) = self.target.bars(rw, op, block) {
            return Err(Stay::Barred(block, reason));
        }
        match self.need_for_split(rw, op, to) {
            Some(need) => Err(self.splits.request(rw, self.target, op, to, need)),
            None => Ok((block, gain)),
        }
    }

    fn need_for_split(&mut self, f: &Function, op: OpId, to: Destination) -> Option<&'static str> {
        let Shape { cfg, dominators, cycles, .. } = self.shape;
        if to.is_phi_only {
            Some("only PHIs use it, for that edge")
        } else if cfg.predecessors(to.node).len() < 2 {
            None
        } else if !dominators.dominates(cfg.node(f[op].block()), to.node) {
            Some("other paths lead there too")
        } else if cycles.headed_by(to.node).is_some() || self.shape.is_in_irreducible_cycle(to.node)
        {
            Some("it would otherwise run on every round of a loop")
        } else if reads_changing_memory(f, op)
            && self.stores.may_change(f, self.shape, self.target, op, to.node)
        {
            Some("memory may change on another way there")
        } else {
            None
        }
    }
}

fn may_move(f: &Function, op: OpId, barrier: Option<OpId>) -> Result<(), Stay> {
    const PINS: [(Props, &str); 7] = [
        (Props::UNKNOWN, "nothing is known about it"),
        (Props::HEAD, "it belongs at the top of its block"),
        (Props::CALL, "it is a call"),
        (Props::ORDERED, "it is a fence, or an access that may be volatile or atomic"),
        (Props::WRITES, "it writes memory"),
        (Props::EFFECTS, "it has side effects"),
        (Props::PINNED, "it would mean something else in another place"),
    ];
    match (PINS.iter().find(|pin| f[op].is(pin.0)), barrier) {
        (Some(pin), _) => Err(Stay::Because(pin.1)),
        (None, Some(barrier)) if reads_changing_memory(f, op) => Err(Stay::LoadAbove(barrier)),
        _ => Ok(()),
    }
}

fn reads_changing_memory(f: &Function, op: OpId) -> bool {
    f[op].is(Props::READS) && !f[op].is(Props::INVARIANT)
}

/// Deletes a copy that is the only use of its source, unless the source is a copy too.
fn coalesce(rw: &mut Rewriter, target: &impl Target, op: OpId) -> bool {
    let (&[result], Some(source)) = (rw[op].results(), target.copied(rw, op)) else { return false };
    let is_original = match rw[source].def() {
        Def::Result(def) => !target.is_copy_like(&rw[def]),
        def => matches!(def, Def::Argument(_)),
    };
    if !is_original || rw.real_uses(source).nth(1).is_some() {
        return false;
    }
    rw.replace_uses(result, source);
    rw.erase(op);
    rw.step(StepKind::Change, Subject::Op(op), |f| {
        format!(
            "The copy `{}` is merged into `{}`, which had no other use",
            f[result].name, f[source].name
        )
    });
    true
}

/// After the PHIs and labels.
fn top_of(f: &Function, block: BlockId) -> Position {
    let heads = f.ops(block).take_while(|&op| f[op].is(Props::PHI | Props::HEAD));
    heads.last().map_or(Position::Start(block), Position::After)
}
