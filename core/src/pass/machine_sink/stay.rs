//! Why an instruction stays where it is.

use compact_str::CompactString;
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use crate::ir::{BlockId, Function, OpId, Rewriter, StepKind, Subject, ValueId};

#[derive(PartialEq)]
pub enum Stay {
    Because(&'static str),
    LoadAbove(OpId),
    /// It depends on this physical register.
    Reads(CompactString),
    Writes(CompactString),
    UsedHere,
    NotCovered,
    Unprofitable(BlockId),
    /// The move would only shorten its life in a loop, and would lengthen that of this operand.
    Crowded(BlockId, ValueId),
    Barred(BlockId, &'static str),
    /// It needs a block on the edge to there for the first reason, and gets none for the second.
    NoSplit(BlockId, &'static str, &'static str),
    /// The request was too cheap to grant, and is kept in case another copy wants to go there too.
    Postponed(BlockId, &'static str),
    /// A block on the edge to there has been asked for.
    Waits(BlockId, &'static str),
}

/// What has been said already, since each sweep refuses mostly what the last one did.
#[derive(Default)]
pub struct Refusals {
    ops: SecondaryMap<OpId, (BlockId, Stay)>,
    pub blocks: FxHashSet<BlockId>,
    pub edges: FxHashSet<(BlockId, BlockId)>,
}

impl Refusals {
    pub fn record(&mut self, rw: &mut Rewriter, op: OpId, stay: Stay) {
        let now = (rw[op].block(), stay);
        if self.ops.get(op) != Some(&now) {
            let is_open = matches!(now.1, Stay::Waits(..) | Stay::Postponed(..));
            rw.step(
                if is_open { StepKind::Note } else { StepKind::Refusal },
                Subject::Op(op),
                |f| explain(f, op, &now.1),
            );
            self.ops.insert(op, now);
        }
    }
}

fn explain(f: &Function, op: OpId, stay: &Stay) -> String {
    let (name, here) = (name_of(f, op), &f[f[op].block()].name);
    let wants = |to: BlockId, need: &str| {
        format!("it needs a new block on `{here}` → `{}`, since {need}", f[to].name)
    };
    let reason = match *stay {
        Stay::Because(reason) => reason.to_owned(),
        Stay::LoadAbove(barrier) => {
            format!("it reads memory, which `{}` below it may change", f.summary(barrier))
        }
        Stay::Reads(ref register) => {
            format!("it reads `{register}`, which may hold something else further down")
        }
        Stay::Writes(ref register) => {
            format!("it writes `{register}`, and that is not marked `dead`")
        }
        Stay::Crowded(to, value) => {
            format!("`{}` has no register to spare for its operand `{}`", f[to].name, f[value].name)
        }
        Stay::UsedHere => format!("it is used in `{here}` itself"),
        Stay::NotCovered => format!("no block just below `{here}` dominates all its uses"),
        Stay::Unprofitable(to) => {
            format!("`{}` uses it and runs whenever `{here}` does, so nothing is saved", f[to].name)
        }
        Stay::Barred(to, reason) => format!("it would go to `{}`, but {reason}", f[to].name),
        Stay::NoSplit(to, need, objection) => format!("{}, but {objection}", wants(to, need)),
        Stay::Postponed(to, need) => {
            format!(
                "{}. That is not worth it for one cheap instruction, so the request is recorded",
                wants(to, need)
            )
        }
        Stay::Waits(to, need) => {
            return format!("`{name}` waits: {}. The split is queued", wants(to, need));
        }
    };
    format!("`{name}` stays: {reason}")
}

/// An op goes by the name of its result.
pub fn name_of(f: &Function, op: OpId) -> String {
    f[op].results().first().map_or_else(|| f.summary(op), |&result| f[result].name.to_string())
}
