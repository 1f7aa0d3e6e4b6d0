//! Moves that leave valid SSA behind and may still be wrong:
//!
//! | Code | Between two listings |
//! |---|---|
//! | `load-moved` | A load and a store, call or fence have changed their order. |
//! | `call-moved` | A call has moved to where only some paths run it. |
//!
//! The compiler may know more than the text says, so these are warnings. Ops that were copied, merged or
//! given other operands are not judged.

use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::evidence::Evidence;
use crate::analysis::{Cfg, Cycles, Dominators, Matching};
use crate::dialect::Module;
use crate::ir::{BlockId, Function, OpId, Props};
use crate::text::Finding;

/// How many ops are searched for one that a load has passed, which keeps the work linear.
const REACH: usize = 2000;

/// The warnings lie in `new`, a function of `module`.
pub fn between(
    module: &Module<'_>,
    old: &Function,
    new: &Function,
    is_from_compiler: bool,
) -> Vec<Finding> {
    let matching = Matching::new(old, new);
    let left = |op| matching.new_block(old[matching.old_op(op)?].block());
    let moved = new.walk(new.body()).filter(|&op| matching.is_moved(op));
    let stirred: FxHashSet<_> =
        moved.flat_map(|op| [Some(new[op].block()), left(op)]).flatten().collect();
    if stirred.is_empty() {
        return Vec::new();
    }

    let evidence = Evidence { module, f: new, is_from_compiler };
    let old = Side::new(old, &matching.ops.new, &matching.blocks.new);
    let new = Side::new(new, &matching.ops.old, &matching.blocks.old);
    let judge =
        Judge { evidence, matching: &matching, exits: Dominators::post(&new.cfg), old, new };
    let f = judge.new.f;
    let is_same = |&op: &OpId| matching.is_certain(op) && !matching.is_changed(op);
    let ops = f.walk(f.body()).filter(|&op| stirred.contains(&f[op].block())).filter(is_same);
    ops.filter_map(|op| judge.load(op).or_else(|| judge.call(op))).collect()
}

struct Judge<'a, 'm> {
    evidence: Evidence<'a, 'm>,
    matching: &'a Matching,
    old: Side<'a>,
    new: Side<'a>,
    exits: Dominators,
}

impl Judge<'_, '_> {
    fn load(&self, load: OpId) -> Option<Finding> {
        let f = self.new.f;
        if !self.evidence.is_load(load) || self.is_merged(load) {
            return None;
        }

        let was_in = self.old.f[self.new.ops[load]].block();
        let has_left = self.matching.new_block(was_in) != Some(f[load].block());
        let clobbers = |&op: &OpId| {
            self.matching.is_uncopied(op)
                && !self.matching.is_changed(op)
                && self.evidence.may_clobber(op, load, has_left)
        };
        let sunk =
            self.new.overtakers(load, &self.old).into_iter().find(clobbers).map(|op| (op, "down"));
        let (barrier, direction) = sunk.or_else(|| {
            let passed = self
                .old
                .overtakers(self.new.ops[load], &self.new)
                .into_iter()
                .map(|op| self.old.ops[op]);
            passed.into_iter().find(clobbers).map(|op| (op, "up"))
        })?;

        let message = format!(
            "`{}` has moved {direction} past `{}`, which may change what it reads",
            f.summary(load),
            f.summary(barrier)
        );
        let finding = Finding::warning("load-moved", f[load].span, message);
        let (first, last) = if direction == "down" { (barrier, load) } else { (load, barrier) };
        Some(
            finding
                .related(f[barrier].span, "it has passed this")
                .on_path(self.new.path(f[first].block(), f[last].block())),
        )
    }

    /// Whether a new PHI joins `load` with what is known to be in memory on other paths. It then stands
    /// for the old load on only some of them.
    fn is_merged(&self, load: OpId) -> bool {
        let f = self.new.f;
        let mut uses = f[load].results().iter().flat_map(|&value| f.real_uses(value));
        uses.any(|used| {
            let user = &f[used.op];
            user.is(Props::PHI) && user.operands().len() > 1 && !self.was_phi_user(load, used.op)
        })
    }

    fn was_phi_user(&self, load: OpId, phi: OpId) -> bool {
        let old = self.old.f;
        let results = old[self.new.ops[load]].results();
        self.matching
            .old_op(phi)
            .is_some_and(|was| old[was].operands().iter().any(|value| results.contains(value)))
    }

    fn call(&self, call: OpId) -> Option<Finding> {
        let f = self.new.f;
        if f.is_fragment || !self.evidence.is_needed_call(call) {
            return None;
        }

        // If the branch has moved as well, the block was only cut in two.
        let was_in = self.old.f[self.new.ops[call]].block();
        let home = f[*self.old.ops.get(self.old.f.terminator(was_in)?)?].block();
        let block = f[call].block();
        let (from, to) = (self.new.node(home)?, self.new.node(block)?);
        if !self.new.dominators.dominates(from, to) || self.exits.dominates(to, from) {
            return None;
        }

        let message = format!(
            "`{}` has moved into `{}`, so some paths from `{}` no longer run it",
            f.summary(call),
            f[block].name,
            f[home].name
        );
        Some(
            Finding::warning("call-moved", f[call].span, message)
                .on_path(self.new.path(home, block)),
        )
    }
}

/// One of the two functions, with the way to the other.
struct Side<'a> {
    f: &'a Function,
    ops: &'a SecondaryMap<OpId, OpId>,
    blocks: &'a SecondaryMap<BlockId, BlockId>,
    cfg: Cfg,
    dominators: Dominators,
    cycles: Cycles,
    places: SecondaryMap<OpId, usize>,
}

impl<'a> Side<'a> {
    fn new(
        f: &'a Function,
        ops: &'a SecondaryMap<OpId, OpId>,
        blocks: &'a SecondaryMap<BlockId, BlockId>,
    ) -> Self {
        let cfg = Cfg::new(f, f.body());
        Side {
            f,
            ops,
            blocks,
            dominators: Dominators::new(&cfg),
            cycles: Cycles::new(&cfg),
            cfg,
            places: f.walk(f.body()).zip(0..).collect(),
        }
    }

    /// None for a block in a nested region, or out of reach.
    fn node(&self, block: BlockId) -> Option<usize> {
        let node = (self.f[block].region() == self.f.body()).then(|| self.cfg.node(block));
        node.filter(|&node| self.dominators.is_reachable(node))
    }

    fn depth(&self, block: BlockId) -> usize {
        self.node(block).map_or(0, |node| self.cycles.depth(node))
    }

    fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.node(a).zip(self.node(b)).is_some_and(|(a, b)| self.dominators.dominates(a, b))
    }

    fn precedes(&self, a: OpId, b: OpId) -> bool {
        let (first, second) = (self.f[a].block(), self.f[b].block());
        if first == second {
            self.places[a] < self.places[b]
        } else {
            self.dominates(first, second)
        }
    }

    /// The ops that can run before `op` here, and that always ran after it in `other`. The nearest come first.
    fn overtakers(&self, op: OpId, other: &Side<'_>) -> Vec<OpId> {
        let (f, block, twin) = (self.f, self.f[op].block(), self.ops[op]);
        let home = other.blocks.get(other.f[twin].block()).copied();
        let home = home.filter(|&home| self.dominates(home, block)).unwrap_or(block);
        // A loop has been rotated, or blocks have been merged, if the branch below it has come along.
        let end = other.f.terminator(other.f[twin].block()).and_then(|end| other.ops.get(end));
        let has_come_whole = end.is_some_and(|&end| f[end].block() == block);
        let mut before: Vec<_> =
            std::iter::successors(f[op].previous(), |&op| f[op].previous()).take(REACH).collect();
        let (mut open, mut seen) = (vec![block], FxHashSet::default());
        while let Some(next) = open.pop().filter(|_| before.len() < REACH) {
            let ways_in =
                if next == home { &[] } else { self.cfg.predecessors(self.cfg.node(next)) };
            for from in
                ways_in.iter().map(|&node| self.cfg.block(node)).filter(|&from| seen.insert(from))
            {
                before.extend(f.ops_backwards(from).take(REACH));
                open.push(from);
            }
        }
        let was_outside = |was: OpId| {
            other.depth(other.f[twin].block())
                < self.depth(block).min(other.depth(other.f[was].block()))
        };
        // What follows it here as well has overtaken it only if it has entered the loop that they now share.
        before.retain(|&early| {
            self.ops.get(early).is_some_and(|&was| {
                other.precedes(twin, was) && (!self.precedes(op, early) || was_outside(was))
            })
        });
        before.retain(|&early| {
            !has_come_whole || other.f[self.ops[early]].block() == other.f[twin].block()
        });
        before
    }

    fn path(&self, from: BlockId, to: BlockId) -> Vec<String> {
        let ends = self.node(from).zip(self.node(to)).filter(|(from, to)| from != to);
        let path = ends.and_then(|(from, to)| self.cfg.shortest_path(from, to, |_| true));
        path.map_or_else(|| vec![self.f[to].name.to_string()], |path| self.cfg.names(self.f, path))
    }
}
