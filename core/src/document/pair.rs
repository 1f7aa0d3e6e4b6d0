//! The version on show, and the one that it is set beside: from the passes, or from two listings.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::outcomes::Outcomes;
use super::state::Viewpoint;
use super::version::{FunctionRef, Version};
use super::{Error, Step, judge};
use crate::analysis::Matching;
use crate::graph::Marks;
use crate::ir::{BlockId, Event, Function, Journal, Snapshot};
use crate::pass::{Outcome, Pipeline};
use crate::text::Finding;

pub(crate) struct Pair<'a> {
    pub shown: Version<'a>,
    /// The version before; or, beside the input, the one after.
    pub other: Option<Version<'a>>,
    pub shown_is_first: bool,
    pub steps: Vec<Step>,
    /// For each pass, how many steps have been taken when it ends.
    pub steps_after: Vec<usize>,
}

impl<'a> Pair<'a> {
    /// `outcomes` start with those of the [stages](Pipeline::stages) of `pipeline`.
    pub fn of_passes(
        source: FunctionRef<'a>,
        pipeline: Pipeline<'_>,
        outcomes: &'a Outcomes,
        viewpoint: &Viewpoint,
    ) -> Pair<'a> {
        let replay = Replay { source, pipeline, outcomes };
        let last = pipeline.passes.len();
        let stages = &outcomes.each[..=last];

        let FunctionRef { input, module, index } = source;
        let mut steps = judge::steps(input, module, index, &stages[0].checked, &stages[last]);
        let steps_after = stages[1..].iter().map(|stage| stage.journal.steps.len()).collect();
        if last == 0 {
            let shown = replay.at_stage(&stages[0]);
            return Pair { shown, other: None, shown_is_first: true, steps, steps_after };
        }

        // A step that no pass takes, such as a repair, shows the last stage.
        let stage = viewpoint.stage_among(last);
        let around_step = viewpoint
            .step_of_passes()
            .filter(|&step| step > 0)
            .and_then(|step| replay.around_step(step));
        let ([mut before, mut after], events) = around_step.unwrap_or_else(|| {
            let (before, after) = (&stages[stage.max(1) - 1], &stages[stage.max(1)]);
            let events = after.events[before.events.len()..].to_vec();
            ([before, after].map(|outcome| replay.at_stage(outcome)), events)
        });

        [before.marks, after.marks] =
            Marks::from_events(&before.function, &after.function, &events);
        let (shown, other) = if stage == 0 { (before, after) } else { (after, before) };
        tell_new_names(&mut steps, &stages[0].function, &shown.function);
        Pair { shown, other: Some(other), shown_is_first: stage == 0, steps, steps_after }
    }

    /// Two listings of a function that were read apart. The places of `findings` lie in the paste.
    pub fn of_listings(
        new: FunctionRef<'a>,
        old: Option<FunctionRef<'a>>,
        findings: Vec<Finding>,
    ) -> Result<Pair<'a>, Error> {
        let listing = |source: FunctionRef<'a>| -> Result<_, Error> {
            let function = Cow::Owned(source.parse()?.function);
            Ok(Version { is_listing: true, ..Version::new(source, function) })
        };
        let mut shown = Version { findings, ..listing(new)? };
        let mut other = old.and_then(|old| listing(old).ok());

        if let Some(other) = &mut other {
            let (old, new) = (&other.function, &shown.function);
            let matching = Matching::new(old, new);
            let partner = |block| Some((block, new[matching.new_block(block)?].name.to_string()));
            other.partners = old.blocks(old.body()).filter_map(partner).collect();
            [other.marks, shown.marks] = Marks::from_matching(old, new, &matching);
        }
        Ok(Pair { shown, other, shown_is_first: false, steps: Vec::new(), steps_after: Vec::new() })
    }

    /// The version that is drawn beside the one on show.
    pub fn before(&self, viewpoint: &Viewpoint) -> Option<&Version<'a>> {
        self.other.as_ref().filter(|other| viewpoint.is_side_by_side() || other.spotlight.is_some())
    }

    pub fn in_order(&self) -> Option<[&Version<'a>; 2]> {
        let other = self.other.as_ref()?;
        Some(if self.shown_is_first { [&self.shown, other] } else { [other, &self.shown] })
    }
}

/// No version between two stages is stored. Each comes from running the passes again.
struct Replay<'a, 'p> {
    source: FunctionRef<'a>,
    pipeline: Pipeline<'p>,
    outcomes: &'a Outcomes,
}

impl<'a> Replay<'a, '_> {
    fn input(&self) -> &'a Function {
        &self.outcomes.each[0].function
    }

    fn at_stage(&self, outcome: &'a Outcome) -> Version<'a> {
        let mut findings: Vec<_> =
            outcome.journal.findings.iter().map(|(raised, _)| raised.clone()).collect();
        follow_renumbering(&mut findings, self.input(), &outcome.function);
        findings.extend_from_slice(&outcome.checked);

        let is_changed = !outcome.events.is_empty();
        if !is_changed {
            findings.splice(..0, self.source.input.complaints_about(self.source.index).cloned());
        }
        Version {
            findings,
            pasted: is_changed.then_some(self.input()),
            ..Version::new(self.source, Cow::Borrowed(&outcome.function))
        }
    }

    /// The function after `step`, and what that step did. None if the passes take no such step.
    fn at_step(&self, step: usize) -> Option<(Version<'a>, Vec<Event>)> {
        let journal = Journal::new(false, Some(step));
        let journal = self.pipeline.run(self.source.module, self.outcomes.input(), journal).journal;
        let Snapshot { function, subject, events, panel } = journal.snapshot?;
        let raised = journal.findings.into_iter().filter(|&(_, at)| at == step);

        let version = Version {
            findings: raised.map(|(finding, _)| finding).collect(),
            pasted: Some(self.input()),
            subject: Some(subject),
            panel,
            ..Version::new(self.source, Cow::Owned(function))
        };
        Some((version, events))
    }

    /// The function before and after `step`, and what that step did.
    fn around_step(&self, step: usize) -> Option<([Version<'a>; 2], Vec<Event>)> {
        let (after, events) = self.at_step(step)?;
        let before = match self.at_step(step - 1) {
            Some((before, _)) => Version { subject: None, ..before },
            None => Version::new(self.source, Cow::Borrowed(self.input())),
        };
        Some(([before, after], events))
    }
}

/// A pass names blocks as the input does, and they may have been renumbered since.
fn follow_renumbering(findings: &mut [Finding], input: &Function, output: &Function) {
    let blocks = input.blocks(input.body()).filter(|&block| output.contains_block(block));
    let blocks: FxHashMap<&str, BlockId> =
        blocks.map(|block| (&*input[block].name, block)).collect();
    for name in findings.iter_mut().flat_map(|finding| &mut finding.path) {
        if let Some(&block) = blocks.get(name.as_str()) {
            *name = output[block].name.to_string();
        }
    }
}

/// Steps name values and blocks as the input does. Where `shown` has renumbered one, they say so.
fn tell_new_names(steps: &mut [Step], input: &Function, shown: &Function) {
    let kept_ops = input.walk(input.body()).filter(|&op| shown.contains(op));
    let results = kept_ops.flat_map(|op| input[op].results().iter().zip(shown[op].results()));
    let values = results.map(|(&old, &new)| (&input[old].name, &shown[new].name));
    let kept_blocks = input.blocks(input.body()).filter(|&block| shown.contains_block(block));
    let blocks = kept_blocks.map(|block| (&input[block].name, &shown[block].name));

    // Sibling regions use the same names, and then it is not known which is meant.
    let mut names: FxHashMap<&str, &str> = FxHashMap::default();
    for (old, new) in values.chain(blocks) {
        names.entry(old).and_modify(|name| *name = old).or_insert(new);
    }
    names.retain(|old, new| old != new);
    if names.is_empty() {
        return;
    }

    for step in steps {
        let tell = |(index, part): (usize, &str)| match names.get(part) {
            _ if index % 2 == 0 => part.to_owned(),
            Some(new) => format!("`{part}` (now `{new}`)"),
            None => format!("`{part}`"),
        };
        step.message = step.message.split('`').enumerate().map(tell).collect();
    }
}
