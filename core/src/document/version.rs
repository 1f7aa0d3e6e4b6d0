//! One function at one stage or step, and the version that it is compared with.

use rustc_hash::{FxHashMap, FxHashSet};

use super::input::{Input, find_function};
use super::state::Viewpoint;
use super::{Error, Options, Step};
use crate::analysis::Matching;
use crate::dialect::{Dialect, Flow, Listing, Module};
use crate::graph::{Emphasis, Folding, Marks, Scene};
use crate::ir::{BlockId, Function, Journal, Panel, Snapshot, Subject};
use crate::pass::{Outcome, Parsed, Pipeline};
use crate::text::{Finding, Severity, Span};

pub(crate) struct Version<'a> {
    pub input: &'a Input<'a>,
    pub module: &'a Module<'a>,
    pub index: usize,
    pub function: Function,
    /// Whether it differs from its text in the input.
    pub is_changed: bool,
    /// Their paths use the names in `function`.
    pub findings: Vec<Finding>,
    pub marks: Marks,
    /// It is a stage of a log, and so shares no ids with the other stages.
    pub is_listing: bool,
    /// For such a stage, what its blocks are called in the next.
    pub partners: FxHashMap<BlockId, String>,
    /// Of the step that it stands at.
    pub subject: Option<Subject>,
    pub panel: Option<Panel>,
}

/// The version on show, and beside it the one before; or, for the input, the one after.
pub(crate) struct Pair<'a> {
    pub shown: Version<'a>,
    pub other: Option<Version<'a>>,
    pub shown_is_first: bool,
    pub steps: Vec<Step>,
}

/// Function number so-and-so of an opened input.
type Home<'a> = (&'a Input<'a>, &'a Module<'a>, usize);

impl<'a> Pair<'a> {
    pub fn of_passes(
        home: Home<'a>,
        options: &Options,
        viewpoint: &Viewpoint,
    ) -> Result<Pair<'a>, Error> {
        let ((input, module, index), parsed, count) = (home, parse(home)?, options.passes.len());
        let run = |passes: usize, journal| {
            let pipeline = Pipeline { passes: &options.passes[..passes], bugs: &options.bugs };
            pipeline.run(module, parsed.clone(), journal)
        };
        let mut outcomes: Vec<Outcome> =
            (0..=count).map(|passes| run(passes, Journal::new(passes == count, None))).collect();
        let steps =
            super::report::steps(input, module, index, &outcomes[0].checked, &outcomes[count]);
        let at_stage = |outcome: Outcome| {
            let raised = outcome
                .journal
                .findings
                .into_iter()
                .map(|raised| renamed(raised.0, &parsed.function, &outcome.function));
            let (findings, is_changed) =
                (raised.chain(outcome.checked).collect(), !outcome.events.is_empty());
            Version { findings, is_changed, ..Version::new(home, outcome.function) }
        };
        let at_step = |step: usize| {
            let Journal { snapshot, findings, .. } =
                run(count, Journal::new(false, Some(step))).journal;
            let findings = findings
                .into_iter()
                .filter(|raised| raised.1 == step)
                .map(|raised| raised.0)
                .collect();
            let Snapshot { function, subject, events, panel } = snapshot?;
            Some((
                Version {
                    findings,
                    is_changed: true,
                    subject: Some(subject),
                    panel,
                    ..Version::new(home, function)
                },
                events,
            ))
        };

        let stage = match viewpoint.step {
            Some(0) => 0,
            Some(_) => count,
            None => viewpoint.stage.map_or(count, |stage| stage.min(count)),
        };
        let (mut before, mut after, events) =
            match viewpoint.step.and_then(|step| Some((step, at_step(step)?))) {
                Some((step, (after, events))) => {
                    let before =
                        at_step(step - 1).map(|before| Version { subject: None, ..before.0 });
                    (
                        before.unwrap_or_else(|| Version::new(home, parsed.function.clone())),
                        after,
                        events,
                    )
                }
                None if count == 0 => {
                    return Ok(Pair {
                        shown: at_stage(outcomes.remove(0)),
                        other: None,
                        shown_is_first: true,
                        steps,
                    });
                }
                None => {
                    let (after, before) =
                        (outcomes.remove(stage.max(1)), outcomes.remove(stage.max(1) - 1));
                    let events = after.events[before.events.len()..].to_vec();
                    (at_stage(before), at_stage(after), events)
                }
            };
        [before.marks, after.marks] =
            Marks::from_events(&before.function, &after.function, &events);
        let (shown, other) = if stage == 0 { (before, after) } else { (after, before) };
        Ok(Pair { shown, other: Some(other), shown_is_first: stage == 0, steps })
    }

    /// Two listings of a function that were read apart. The places of `findings` lie in the paste.
    pub fn of_listings(
        new: Home<'a>,
        old: Option<Home<'a>>,
        findings: Vec<Finding>,
    ) -> Result<Pair<'a>, Error> {
        let mut shown =
            Version { findings, is_listing: true, ..Version::new(new, parse(new)?.function) };
        let mut other = old.and_then(|old| {
            Some(Version { is_listing: true, ..Version::new(old, parse(old).ok()?.function) })
        });
        if let Some(other) = &mut other {
            let (old, new) = (&other.function, &shown.function);
            let matching = Matching::new(old, new);
            [other.marks, shown.marks] = Marks::from_matching(old, new, &matching);
            other.partners = old
                .blocks(old.body())
                .filter_map(|block| Some((block, new[matching.new_block(block)?].name.to_string())))
                .collect();
        }
        Ok(Pair { shown, other, shown_is_first: false, steps: Vec::new() })
    }

    pub fn in_order(&self) -> Option<[&Version<'a>; 2]> {
        self.other.as_ref().map(|other| {
            if self.shown_is_first { [&self.shown, other] } else { [other, &self.shown] }
        })
    }
}

fn parse((input, module, index): Home<'_>) -> Result<Parsed, Error> {
    Parsed::new(module, index)
        .map_err(|finding| input.diagnose(&finding, &module.outlines()[index].name).into())
}

/// A pass names blocks as the input does, and they may have been renumbered since.
fn renamed(mut finding: Finding, input: &Function, output: &Function) -> Finding {
    let blocks: FxHashMap<&str, BlockId> =
        input.blocks(input.body()).map(|block| (&*input[block].name, block)).collect();
    for name in &mut finding.path {
        if let Some(&block) =
            blocks.get(name.as_str()).filter(|&&block| output.contains_block(block))
        {
            *name = output[block].name.to_string();
        }
    }
    finding
}

impl<'a> Version<'a> {
    fn new((input, module, index): Home<'a>, function: Function) -> Self {
        let (findings, marks, partners) = Default::default();
        Version {
            input,
            module,
            index,
            function,
            is_changed: false,
            is_listing: false,
            findings,
            marks,
            partners,
            subject: None,
            panel: None,
        }
    }

    /// Where in the paste a place in one of its findings lies.
    pub fn origin_of_finding(&self, span: Span) -> Span {
        if self.is_listing { span } else { self.input.origin(span) }
    }

    /// The finding that is lit: the chosen one, or else the gravest.
    pub fn lit(&self, chosen: Option<usize>) -> Option<usize> {
        let gravest =
            self.findings.iter().zip(0..).filter(|(finding, _)| finding.severity != Severity::Note);
        chosen
            .filter(|&index| index < self.findings.len())
            .or(gravest.min_by_key(|(finding, _)| finding.severity).map(|found| found.1))
    }

    /// The text of the function alone.
    pub fn listing(&self) -> Listing {
        let (f, whole) = (&self.function, self.module.outlines()[self.index].span);
        if self.is_changed {
            return self.module.listing(f);
        }
        let within = |span: Span| {
            Some(Span { start: span.start.checked_sub(whole.start)?, end: span.end - whole.start })
        };
        let ops = f.walk(f.body()).filter_map(|op| Some((op, within(f[op].span)?)));
        Listing { text: self.input.text()[whole.range()].to_owned(), ops: ops.collect() }
    }

    pub fn draw(&self, viewpoint: &Viewpoint, finding: Option<usize>) -> (Flow, Scene) {
        let (f, flow) = (&self.function, self.module.flow(&self.function));
        let mut emphasis = Emphasis { marks: self.marks.clone(), ..Emphasis::default() };
        let name = |block: BlockId| {
            flow.nodes.iter().find(|node| node.block == block).map(|node| node.name.to_string())
        };
        if let Some(finding) = self.lit(finding).map(|index| &self.findings[index]) {
            (emphasis.path, emphasis.is_fault) = (finding.path.clone(), finding.is_error());
            emphasis.shows_gaps = finding.code == "not-an-edge";
            let start = |span: Span| {
                if self.is_listing { self.input.origin(span).start } else { span.start }
            };
            // Copies and created ops share a place, so only those on the path count.
            let places: Vec<_> =
                finding.related.iter().map(|related| related.0).chain([finding.span]).collect();
            let path: FxHashSet<&str> = finding.path.iter().map(String::as_str).collect();
            let on_path = flow
                .nodes
                .iter()
                .filter(|node| path.is_empty() || path.contains(&*node.name))
                .flat_map(|node| &node.ops);
            emphasis.ops.extend(
                on_path.filter(|&&op| places.iter().any(|place| place.start == start(f[op].span))),
            );
        } else {
            match self.subject {
                Some(Subject::Op(op)) => {
                    emphasis.ops.insert(op);
                    emphasis.path.extend(
                        flow.nodes
                            .iter()
                            .find(|node| node.ops.contains(&op))
                            .map(|node| node.name.to_string()),
                    );
                }
                Some(Subject::Block(block)) => emphasis.path.extend(name(block)),
                Some(Subject::Edge(from, to)) => {
                    (emphasis.path, emphasis.shows_gaps) =
                        ([from, to].into_iter().filter_map(name).collect(), true)
                }
                Some(Subject::Function) | None => {}
            }
        }
        let folding = Folding { shows_details: viewpoint.details, unfolded: &viewpoint.unfolded };
        let scene = Scene::new(&**self.module, f, &flow, &emphasis, folding);
        (flow, scene)
    }
}

/// The function to show when none is asked for: the one that a crash names, or the first that `has_error`.
pub(crate) fn default_function(
    input: &Input<'_>,
    module: &Module<'_>,
    has_error: impl Fn(&str) -> bool,
) -> Result<usize, Error> {
    let outlines = module.outlines();
    let suspect = input.suspect.as_deref().and_then(|name| find_function(module, name).ok());
    // A C++ program starts with its constructors, and what it is about is usually the longest.
    let longest =
        || (0..outlines.len()).rev().max_by_key(|&index| outlines[index].span.range().len());
    let plain =
        if input.snippet.dialect == Dialect::Cpp { longest() } else { (0..outlines.len()).next() };
    let found =
        suspect.or_else(|| outlines.iter().position(|outline| has_error(&outline.name))).or(plain);
    found
        .ok_or_else(|| Error::usage("there is nothing to draw: no function in the text has a body"))
}
