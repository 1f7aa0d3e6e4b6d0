//! `flatten-cfg` turns ClangIR's regions into blocks and branches, in the order of upstream's FlattenCFG.
//!
//! It takes one op at a time, inner before outer. So when an op's turn comes its regions are flat, and
//! each exit from them is the terminator of one of their blocks. The op turns those that end at it into
//! branches. A cleanup scope repeats the others behind its cleanup, for the ops around it to deal with.

mod branches;
mod cleanups;
mod edit;
mod gaps;
mod keep;
mod landing_pads;
mod loops;
mod prepare;
mod progress;
mod switches;
mod unwinding;

use rustc_hash::{FxHashMap, FxHashSet};

use self::keep::Kept;
use self::progress::Progress;
use crate::dialect::cir::make::Spelling;
use crate::dialect::cir::{self, Kind, kind, view};
use crate::ir::{Op, OpId, Rewriter, StepKind, Subject};
use crate::text::Finding;

pub fn run(
    module: &cir::Module<'_>,
    rw: &mut Rewriter,
    break_skips_cleanup: bool,
) -> Result<(), Finding> {
    let is_holder = |op: &OpId| !rw[*op].regions().is_empty() || kind(&rw[*op]) == Kind::Switch;
    let holders: Vec<OpId> = rw.walk(rw.body()).filter(is_holder).collect();
    if holders.is_empty() {
        rw.step(StepKind::Refusal, Subject::Function, |_| {
            "The function is flat already, and stays as it is".into()
        });
        return Ok(());
    }
    if view::is_cut_off(rw) {
        let message = "the text ends inside this function, so it stays as it is";
        rw.raise(Finding::note("not-flattened", rw.span, message));
        return Ok(());
    }
    cleanups::refuse_deep_copies(rw, &holders)?;

    let kept = Kept::find(module, rw);
    let is_due = |&op: &OpId| {
        !kept.includes(rw, op) && (kind(&rw[op]).is_structured() || kind(&rw[op]) == Kind::Call)
    };
    let (calls, due): (Vec<_>, Vec<_>) =
        holders.into_iter().filter(is_due).partition(|&op| kind(&rw[op]) == Kind::Call);
    if due.is_empty() && calls.is_empty() {
        return Ok(());
    }

    let mut pass = Flattener {
        module,
        break_skips_cleanup,
        spelling: Spelling::of(rw),
        cases: switches::Cases::new(rw, &due),
        slots: cleanups::Slots::default(),
        progress: Progress::default(),
        loop_ends: FxHashSet::default(),
        owed: FxHashMap::default(),
        rw,
    };
    pass.complete_cleanups();
    pass.hoist_allocas(&kept);

    // From the last to the first, so that no op is moved to a new block twice.
    due.into_iter().rev().for_each(|op| pass.flatten(op));
    calls.into_iter().rev().for_each(|call| pass.flatten_lone_call(call));
    Ok(())
}

struct Flattener<'a> {
    module: &'a cir::Module<'a>,
    rw: &'a mut Rewriter,
    break_skips_cleanup: bool,
    spelling: Spelling,
    cases: switches::Cases,
    slots: cleanups::Slots,
    progress: Progress,
    /// The breaks that stand for a false condition, and that the user never wrote.
    loop_ends: FxHashSet<OpId>,
    /// The destructor calls for the landing pad of a call that has no cleanup region to hold them.
    owed: FxHashMap<OpId, Vec<Op>>,
}

impl Flattener<'_> {
    fn flatten(&mut self, op: OpId) {
        self.open_cases(op);
        let cleanup = view::cleanup(&self.rw[op]);
        match (kind(&self.rw[op]), cleanup) {
            // Its switch, or an op between the two, sees to it.
            (Kind::Case, _) => {}
            (kind, Some((region, when))) if kind.is_loop() => {
                self.loop_with_cleanup(op, region, when)
            }
            (kind, None) if kind.is_loop() => self.plain_loop(op),
            (_, Some((region, when))) => self.cleanup_scope(op, region, when),
            (Kind::If | Kind::Ternary, _) => self.choice(op),
            (Kind::Switch, _) => self.switch(op),
            (Kind::Try, _) if self.rw[op].regions().len() == 1 => self.scope(op),
            (Kind::Try, _) if view::wants_marks(&self.rw[op]) => self.incubator_try(op),
            (Kind::Try, _) => self.upstream_try(op),
            _ => self.scope(op),
        }
    }

    /// The switch `break-skips-cleanup`: a break does not count as leaving the scopes that it leaves.
    fn forgets(&mut self, exit: OpId) -> bool {
        let forgets = self.break_skips_cleanup
            && kind(&self.rw[exit]) == Kind::Break
            && !self.loop_ends.contains(&exit);
        if forgets {
            let words =
                "With the bug, this `cir.break` goes straight to its target, past a cleanup";
            self.rw.step(StepKind::Refusal, Subject::Op(exit), |_| words.into());
        }
        forgets
    }

    fn say(&mut self, op: OpId, words: impl FnOnce(&Rewriter) -> String) {
        self.rw.step(StepKind::Change, Subject::Op(op), words);
    }
}
