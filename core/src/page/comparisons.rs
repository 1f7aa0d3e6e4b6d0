//! The verdict on each change. Comparisons are made one at a time, after the graph has been painted.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::api::Diagnostic;
use crate::compare::{self, Comparison, Effort, Limits, Verdict};
use crate::dialect::Module;
use crate::document::diagnostic::Locator;
use crate::document::pair::Pair;
use crate::document::state::Viewpoint;
use crate::document::version::Version;
use crate::triage::log::{Compared, Log};

/// What the page says of one comparison.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
}

/// How far the comparisons that a view waits for have come.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparing {
    pub done: usize,
    pub total: usize,
}

/// One function at one stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Change {
    pub stage: usize,
    pub outline: usize,
}

/// A comparison that has just been made, with its findings as the page lists them.
pub(super) struct Made {
    pub change: Change,
    pub listed: Vec<Diagnostic>,
    compared: Compared,
    effort: Effort,
}

#[derive(Default)]
pub(super) struct Comparisons(FxHashMap<Change, (Compared, Effort)>);

impl Comparisons {
    pub fn add(&mut self, made: Made) {
        self.0.insert(made.change, (made.compared, made.effort));
    }

    /// The stages of `log` that are still to be compared, in their order. Each gets a quick try before any
    /// gets the full effort, and the one `on_show` comes first.
    pub fn waiting_in(&self, log: &Log, on_show: usize) -> Vec<(Change, Effort)> {
        let changes = log.to_compare().into_iter();
        let changes =
            changes.map(|stage| Change { stage, outline: log.stages[stage].dump.outline });
        let mut waiting: Vec<_> = changes
            .filter_map(|change| Some((change, self.next_effort(change, log.effort())?)))
            .collect();
        waiting.sort_by_key(|&(change, effort)| (effort == Effort::Full, change.stage != on_show));
        waiting
    }

    /// What a pass of our own has done in `pair`, if that is still to be compared.
    pub fn waiting_for(&self, pair: &Pair<'_>, stage: usize) -> Option<(Change, Effort)> {
        let change = change_on_show(pair, stage).filter(|_| !pair.shown.is_listing)?;
        Some((change, self.next_effort(change, Effort::Quick)?))
    }

    fn next_effort(&self, change: Change, most: Effort) -> Option<Effort> {
        let Some((compared, spent)) = self.0.get(&change) else { return Some(Effort::Quick) };
        let is_open = compared.comparison.verdict == Verdict::NoDifferenceFound;
        Some(most).filter(|most| is_open && spent != most)
    }

    pub fn judgement(&self, pair: &Pair<'_>, stage: usize) -> Option<Judgement> {
        let (compared, _) = self.0.get(&change_on_show(pair, stage)?)?;
        Some(Judgement::of(&compared.comparison))
    }

    /// Gives `pair` the findings of its comparison and, while a counterexample is lit, its two runs.
    pub fn show(&self, pair: &mut Pair<'_>, stage: usize, viewpoint: &Viewpoint) {
        let known = change_on_show(pair, stage).and_then(|change| self.0.get(&change));
        let Some((Compared { comparison, findings }, _)) = known else { return };
        let first = pair.shown.findings.len();
        pair.shown.findings.extend(findings.iter().cloned());

        let is_lit = pair.shown.lit(viewpoint.finding) == Some(first) && viewpoint.has_room();
        if let (Some(witness), Some(before), true) = (&comparison.witness, &mut pair.other, is_lit)
        {
            before.show_run(&witness.before);
            pair.shown.show_run(&witness.after);
        }
    }
}

impl Made {
    pub fn in_log(log: &Log, text: &str, change: Change, effort: Effort) -> Made {
        let compared = log.compare(text, &[change.stage], Limits::of(effort)).remove(0);
        let (locator, function) = (Locator::new(text), &log.stages[change.stage].function);
        let findings = compared.findings.iter();
        let listed = findings.map(|found| locator.diagnose(found, function, |span| span)).collect();
        Made { change, listed, compared, effort }
    }

    pub fn of_pass(pair: &Pair<'_>, change: Change, effort: Effort) -> Option<Made> {
        let [before, after] = pair.in_order()?;
        let comparison = compare::compare(in_llvm(before)?, in_llvm(after)?, Limits::of(effort));
        let findings = Vec::from_iter(comparison.finding(&after.function));

        let function = &after.module.outlines()[after.index].name;
        let listed = findings.iter().map(|found| after.input.diagnose(found, function)).collect();
        Some(Made { change, listed, compared: Compared { comparison, findings }, effort })
    }

    pub fn judgement(&self) -> Judgement {
        Judgement::of(&self.compared.comparison)
    }
}

impl Judgement {
    fn of(comparison: &Comparison) -> Judgement {
        Judgement { verdict: comparison.verdict, reason: comparison.reason.clone() }
    }
}

/// None at the input, at a step, and where our pass has changed nothing or read no LLVM IR.
fn change_on_show(pair: &Pair<'_>, stage: usize) -> Option<Change> {
    let shown = &pair.shown;
    let is_after_pass =
        shown.pasted.is_some() && shown.subject.is_none() && in_llvm(shown).is_some();
    (shown.is_listing || is_after_pass).then_some(Change { stage, outline: shown.index })
}

fn in_llvm<'a>(version: &'a Version<'_>) -> Option<compare::Version<'a>> {
    let Module::Llvm(module) = version.module else { return None };
    Some(compare::Version { module, function: &version.function })
}
