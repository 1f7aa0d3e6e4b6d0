//! The ops that have to stay as they are, because flattening them might change what the function does.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::switches;
use crate::dialect::cir::view::{self, Obstacle};
use crate::dialect::cir::{Kind, Module, kind};
use crate::ir::{Function, Op, OpId, RegionId, Rewriter, StepKind, Subject};
use crate::text::Finding;

#[derive(Default)]
pub struct Kept {
    /// Each holds or is an op that the pass cannot follow.
    ops: FxHashSet<OpId>,
    /// Nothing in these changes or moves out, since what holds them may give it another meaning.
    sealed: FxHashSet<RegionId>,
}

/// What waits around a region for its exits.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// A try or a cleanup that waits for exceptions, as upstream spells it.
    takes_tokens: bool,
    /// One of the incubator's tries, which only waits for marked calls.
    takes_marks: bool,
    runs_cleanup: bool,
}

impl Kept {
    /// Says in a note why each kind of op stays.
    pub fn find(module: &Module<'_>, rw: &mut Rewriter) -> Kept {
        let mut kept = Kept::default();
        let mut named = FxHashSet::default();
        let mut surroundings = FxHashMap::from_iter([(rw.body(), Surroundings::default())]);
        let ops: Vec<OpId> = rw.walk(rw.body()).collect();
        for &id in &ops {
            let op = &rw[id];
            let region = rw[op.block()].region();
            if kept.sealed.contains(&region) {
                kept.sealed.extend(op.regions());
                continue;
            }
            let around = surroundings[&region];
            surroundings.extend(around.inside(op));

            let obstacle = view::obstacle(rw, op);
            let is_array = matches!(kind(op), Kind::ArrayCtor | Kind::ArrayDtor);
            if is_array || obstacle.is_some_and(|obstacle| obstacle != Obstacle::Coroutine) {
                kept.sealed.extend(op.regions());
            }

            let (name, span) = (op.name.clone(), op.span);
            let why = obstacle.map(|obstacle| obstacle.to_string());
            if let Some(why) = why.or_else(|| hazard(module, rw, op, around).map(str::to_owned)) {
                kept.keep(rw, id);
                if named.insert(name.clone()) {
                    let message = format!("`{name}` stays, with the ops that hold it: {why}");
                    rw.raise(Finding::note("not-flattened", span, message));
                }
            } else if is_array {
                rw.step(StepKind::Refusal, Subject::Op(id), |_| {
                    format!("`{name}` stays: an earlier pass of Clang's makes a loop of it")
                });
            }
        }

        kept.keep_cases(rw, &ops);
        kept
    }

    fn keep(&mut self, f: &Function, op: OpId) {
        for holder in successors(Some(op), |&op| f.parent(op)) {
            if !self.ops.insert(holder) {
                break;
            }
        }
    }

    /// A case stays if its switch does.
    fn keep_cases(&mut self, f: &Function, ops: &[OpId]) {
        for &case in ops.iter().filter(|&&op| kind(&f[op]) == Kind::Case) {
            if switches::switch_of(f, case).is_none_or(|switch| self.ops.contains(&switch)) {
                self.keep(f, case);
            }
        }
    }

    pub fn includes(&self, f: &Function, op: OpId) -> bool {
        self.ops.contains(&op) || self.sealed.contains(&f[f[op].block()].region())
    }
}

impl Surroundings {
    fn inside(self, op: &Op) -> impl Iterator<Item = (RegionId, Surroundings)> {
        let mut guarded = self;
        let mut guarded_regions = op.regions().len();
        if let Some((_, when)) = view::cleanup(op).filter(|_| kind(op) != Kind::Call) {
            guarded.takes_tokens |= when.unwind;
            guarded.runs_cleanup |= when.normal;
            guarded_regions -= 1;
        } else if kind(op) == Kind::Try && op.regions().len() > 1 {
            guarded.takes_marks |= view::wants_marks(op);
            guarded.takes_tokens |= !view::wants_marks(op);
            guarded_regions = 1;
        }
        let regions = op.regions().iter().enumerate();
        regions.map(move |(index, &it)| (it, if index < guarded_regions { guarded } else { self }))
    }
}

/// Why the pass could not give `op` the edges that its surroundings demand.
fn hazard(
    module: &Module<'_>,
    f: &Function,
    op: &Op,
    around: Surroundings,
) -> Option<&'static str> {
    const NO_EDGE: &str = "it may throw, and cannot be given an edge for that";
    const MIXED: &str = "it spells exceptions in another way than the ops around it";

    let is_awaited = around.takes_tokens || around.takes_marks;
    match kind(op) {
        Kind::IndirectGoto if around.runs_cleanup => Some("it may leave a cleanup behind"),
        Kind::Throw if around.takes_marks => Some(NO_EDGE),
        Kind::Call if around.takes_tokens && !op.regions().is_empty() => Some(MIXED),
        Kind::Try if around.takes_tokens && op.regions().len() > 1 && view::wants_marks(op) => {
            Some(MIXED)
        }
        Kind::Try if view::roles(op).contains(&view::Role::Specification) => {
            Some("exception specifications are not flattened")
        }
        Kind::Switch if switches::has_untestable_range(module, f, op) => {
            Some("the width of the type that it tests is not known")
        }
        _ if around.takes_marks && view::uses_tokens(op) => Some(MIXED),
        _ if is_awaited && module.may_throw_unseen(f, op) => Some(NO_EDGE),
        _ => None,
    }
}
