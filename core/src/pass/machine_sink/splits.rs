//! Requests for a new block on an edge. They are collected during a sweep and granted after it.
//!
//! One cheap copy is not worth a block. But when copies of one value want to reach the same block over
//! several edges, sinking them all lets a later pass merge them. So the first such request is recorded,
//! and the second revives it (llvm-project pull 97618).

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::destination::Destination;
use super::stay::{Refusals, Stay, name_of};
use super::{Shape, Target};
use crate::analysis::Node;
use crate::ir::{
    BlockId, EdgeIndex, Function, OpId, Panel, PanelRow, Props, Rewriter, StepKind, Subject, Tone,
    ValueId,
};
use crate::text::Finding;

pub struct Splits<'a> {
    shape: &'a Shape,
    /// The switch `split-non-edge`.
    skips_edge_test: bool,
    seen: FxHashSet<(Node, Node)>,
    /// For the origin of a copy and its destination, the first block that asked.
    recorded: FxHashMap<(CompactString, Node), Node>,
    queue: Queue,
}

/// The pairs to split, in order, each once.
#[derive(Default)]
pub struct Queue {
    pairs: Vec<(BlockId, BlockId)>,
    members: FxHashSet<(BlockId, BlockId)>,
}

enum Worth {
    Yes,
    /// Together with the request that this block made earlier, for something of the same origin.
    With(Node, CompactString),
    No,
}

impl<'a> Splits<'a> {
    pub fn new(shape: &'a Shape, skips_edge_test: bool) -> Self {
        let (seen, recorded, queue) = Default::default();
        Splits { shape, skips_edge_test, seen, recorded, queue }
    }

    pub fn into_queue(self) -> Queue {
        self.queue
    }

    /// What has been queued in this sweep, and what has only been recorded. A pair that is no edge stands out.
    pub fn panel(&self, f: &Function) -> Panel {
        let cfg = &self.shape.cfg;
        let row = |label: &str, from: BlockId, to: BlockId, note: &str| PanelRow {
            label: label.to_owned(),
            text: format!("{} → {}{note}", f[from].name, f[to].name),
            tone: if cfg.has_edge(cfg.node(from), cfg.node(to)) { Tone::Plain } else { Tone::Bad },
        };
        let mut recorded: Vec<_> =
            self.recorded.iter().map(|((origin, to), &from)| (from, *to, origin)).collect();
        recorded.sort();
        let recorded = recorded.into_iter().map(|(from, to, origin)| {
            row("recorded", cfg.block(from), cfg.block(to), &format!(", for {origin}"))
        });
        let queued = self.queue.pairs.iter().map(|&(from, to)| row("queued", from, to, ""));
        Panel {
            title: "Requests to split an edge".to_owned(),
            rows: recorded.chain(queued).collect(),
            grid: None,
        }
    }

    /// `need` says why `op` cannot go straight to its destination.
    pub fn request(
        &mut self,
        rw: &mut Rewriter,
        target: &impl Target,
        op: OpId,
        to: Destination,
        need: &'static str,
    ) -> Stay {
        let (cfg, block) = (&self.shape.cfg, rw[op].block());
        let (from, goal) = (cfg.node(block), cfg.block(to.node));
        let earlier = match self.worth(rw, target, op, from, to.node) {
            Worth::No => return Stay::Postponed(goal, need),
            Worth::With(earlier, origin) => Some((earlier, origin)),
            Worth::Yes => None,
        };
        let revived = earlier.as_ref().map(|earlier| (cfg.block(earlier.0), goal));
        if let Some(((earlier, origin), pair)) = earlier.zip(revived) {
            // The earlier pair is judged with this request's flag, since its own was never stored.
            let objection =
                self.objection(earlier, to).filter(|_| !self.queue.members.contains(&pair));
            rw.step(StepKind::Note, Subject::Edge(pair.0, pair.1), |f| {
                let verdict = objection.map_or("It passes the tests for a split".to_owned(), |why| format!("It fails, since {why}"));
                let (name, source, target) = (name_of(f, op), &f[pair.0].name, &f[pair.1].name);
                format!("`{name}` revives the request for `{source}` → `{target}`, which was also made for `{origin}`. {verdict}")
            });
            rw.show(|f| self.panel(f));
            if objection.is_some() {
                return Stay::NoSplit(
                    goal,
                    need,
                    "that is only worth it together with the revived request",
                );
            }
        }
        if let Some(objection) = self.objection(from, to) {
            return Stay::NoSplit(goal, need, objection);
        }
        for pair in std::iter::once((block, goal)).chain(revived) {
            self.queue.pairs.extend(self.queue.members.insert(pair).then_some(pair));
        }
        Stay::Waits(goal, need)
    }

    fn worth(
        &mut self,
        f: &Function,
        target: &impl Target,
        op: OpId,
        from: Node,
        to: Node,
    ) -> Worth {
        if !self.seen.insert((from, to)) || !f[op].is(Props::COPY | Props::CHEAP) {
            return Worth::Yes;
        }
        for origin in target.origins(f, op) {
            let key = (origin.into(), to);
            if let Some(&earlier) = self.recorded.get(&key) {
                return Worth::With(earlier, key.0);
            }
            self.recorded.insert(key, from);
        }
        // An operand that only this op uses could follow it down.
        let frees = |&value: &ValueId| {
            f[value].defining_op().is_some_and(|def| f[def].block() == f[op].block())
                && f.real_uses(value).nth(1).is_none()
        };
        if self.shape.is_unlikely_edge(from, to) || f[op].operands().iter().any(frees) {
            Worth::Yes
        } else {
            Worth::No
        }
    }

    fn objection(
        &self,
        from: Node,
        Destination { node: to, is_phi_only }: Destination,
    ) -> Option<&'static str> {
        let Shape { cfg, cycles, dominators, .. } = self.shape;
        let share_a_cycle =
            cycles.innermost(from).is_some() && cycles.innermost(from) == cycles.innermost(to);
        // The test that pull 98540 added.
        if !self.skips_edge_test && !cfg.has_edge(from, to) {
            Some("there is no such edge")
        } else if from == to || share_a_cycle && cycles.headed_by(to).is_some() {
            Some("that is a back edge")
        } else if share_a_cycle && self.shape.is_in_irreducible_cycle(to) {
            Some("that edge is inside an irreducible cycle")
        } else if !is_phi_only
            && !cfg
                .predecessors(to)
                .iter()
                .all(|&other| other == from || dominators.dominates(to, other))
        {
            Some("other paths would reach its uses without passing that block")
        } else {
            None
        }
    }
}

impl Queue {
    /// Returns whether any edge was split.
    pub fn perform(
        self,
        target: &impl Target,
        rw: &mut Rewriter,
        refusals: &mut Refusals,
    ) -> Result<bool, Finding> {
        let (mut has_split, mut index) = (false, EdgeIndex::default());
        for (from, to) in self.pairs {
            let edge = |f: &Function| format!("`{}` → `{}`", f[from].name, f[to].name);
            match target.forbids_split(rw, from, to) {
                None => {
                    let middle = target.split(rw, &mut index, from, to)?;
                    rw.step(StepKind::Change, Subject::Block(middle), |f| {
                        format!("{} is split by the new block `{}`", edge(f), f[middle].name)
                    });
                    has_split = true;
                }
                Some(reason) if refusals.edges.insert((from, to)) => {
                    rw.step(StepKind::Refusal, Subject::Edge(from, to), |f| {
                        format!("{} is not split: {reason}", edge(f))
                    });
                }
                Some(_) => {}
            }
        }
        Ok(has_split)
    }
}
