//! One function at one stage or step, and what is lit in its graph.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::input::Input;
use super::outcomes::Outcomes;
use super::state::Viewpoint;
use crate::compare::Run;
use crate::dialect::{Flow, FlowNode, Listing, Module};
use crate::graph::{Emphasis, Folding, Jumps, Marks, Scene, SourceLine};
use crate::ir::{BlockId, Function, OpId, Panel, Subject, ValueId};
use crate::pass::{Parsed, Pipeline};
use crate::text::{Finding, Severity, Span};

pub(crate) struct Version<'a> {
    pub input: &'a Input<'a>,
    pub module: &'a Module<'a>,
    pub index: usize,
    pub function: Cow<'a, Function>,
    /// The function as the input has it, if a pass has been at it since.
    pub pasted: Option<&'a Function>,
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
    /// What is lit in place of any finding: a run, or the step of an analysis.
    pub spotlight: Option<Emphasis>,
    /// Empty unless the page has filled it in.
    pub source_lines: FxHashMap<OpId, SourceLine>,
}

/// A function of an opened input, not yet parsed.
#[derive(Clone, Copy)]
pub(crate) struct FunctionRef<'a> {
    pub input: &'a Input<'a>,
    pub module: &'a Module<'a>,
    /// Among the module's outlines.
    pub index: usize,
}

impl FunctionRef<'_> {
    pub fn parse(self) -> Result<Parsed, Error> {
        let FunctionRef { input, module, index } = self;
        let name = &module.outlines()[index].name;
        Parsed::new(module, index).map_err(|finding| input.diagnose(&finding, name).into())
    }

    /// Before the passes, and after each.
    pub fn outcomes(self, pipeline: Pipeline<'_>) -> Result<Outcomes, Error> {
        Ok(Outcomes::new(self.module, self.parse()?, &pipeline.stages()))
    }
}

impl<'a> Version<'a> {
    pub fn new(
        FunctionRef { input, module, index }: FunctionRef<'a>,
        function: Cow<'a, Function>,
    ) -> Self {
        let (findings, marks, partners) = Default::default();
        Version {
            input,
            module,
            index,
            function,
            pasted: None,
            is_listing: false,
            findings,
            marks,
            partners,
            subject: None,
            panel: None,
            spotlight: None,
            source_lines: FxHashMap::default(),
        }
    }

    /// Where in the paste a place in one of its findings lies.
    pub fn origin_of_finding(&self, span: Span) -> Span {
        if self.is_listing { span } else { self.input.origin(span) }
    }

    /// The finding that is lit: the chosen one, or else the gravest.
    pub fn lit(&self, chosen: Option<usize>) -> Option<usize> {
        let serious = self
            .findings
            .iter()
            .enumerate()
            .filter(|(_, finding)| finding.severity != Severity::Note);
        let gravest = serious.min_by_key(|(_, finding)| finding.severity).map(|(index, _)| index);
        chosen.filter(|&index| index < self.findings.len()).or(gravest)
    }

    /// The text of the function alone.
    pub fn listing(&self) -> Listing {
        let f = &self.function;
        if self.pasted.is_some() {
            return self.module.listing(f);
        }

        let whole = self.module.outlines()[self.index].span;
        let within = |span: Span| {
            Some(Span { start: span.start.checked_sub(whole.start)?, end: span.end - whole.start })
        };
        let ops = f.walk(f.body()).filter_map(|op| Some((op, within(f[op].span)?)));
        Listing { text: self.input.text()[whole.range()].to_owned(), ops: ops.collect() }
    }

    /// Its changes, and the finding that is `lit` or else what its step is about.
    pub fn emphasis(&self, lit: Option<usize>) -> Emphasis {
        let flow = || self.module.flow(&self.function);
        let emphasis = match (&self.spotlight, lit, self.subject) {
            (Some(spotlight), ..) => spotlight.clone(),
            (None, Some(index), _) => self.on_finding(&flow(), &self.findings[index]),
            (None, None, Some(subject)) => on_subject(&flow(), subject),
            (None, None, None) => Emphasis::default(),
        };
        Emphasis { marks: self.marks.clone(), ..emphasis }
    }

    pub fn draw(&self, viewpoint: &Viewpoint, emphasis: Emphasis) -> (Flow, Scene) {
        // A whole pass may have made every jump there is. In a comparison, each change is the point.
        let compares = self.subject.is_some() || self.is_listing || viewpoint.both;
        let jumps = match (viewpoint.jumps || viewpoint.analysis.is_some(), compares) {
            (true, _) => Jumps::All,
            (false, true) => Jumps::LitOrChanged,
            (false, false) => Jumps::Lit,
        };
        let no_lines = FxHashMap::default();
        let folding = Folding {
            shows_details: viewpoint.details,
            unfolded: &viewpoint.unfolded,
            jumps,
            source_lines: if viewpoint.bare { &no_lines } else { &self.source_lines },
        };

        let flow = self.module.flow(&self.function);
        let scene = Scene::new(&**self.module, &self.function, &flow, &emphasis, folding);
        (flow, scene)
    }

    /// Lights its side of a counterexample.
    pub fn show_run(&mut self, run: &Run) {
        let f = &self.function;
        let remark = |(value, shown): &(ValueId, String)| {
            Some((f[*value].defining_op()?, format!("= {shown}")))
        };
        self.spotlight = Some(Emphasis {
            path: run.path.iter().map(|&block| f[block].name.to_string()).collect(),
            ops: run.parting.into_iter().collect(),
            remarks: run.values.iter().filter_map(remark).collect(),
            is_fault: true,
            ..Emphasis::default()
        });
    }

    fn on_finding(&self, flow: &Flow, finding: &Finding) -> Emphasis {
        let places = finding.related.iter().map(|&(span, _)| span).chain([finding.span]);
        let starts: Vec<_> = places.map(|span| span.start).collect();
        let is_named = |&op: &OpId| {
            let span = self.function[op].span;
            starts.contains(&if self.is_listing { self.input.origin(span) } else { span }.start)
        };

        // Copies and created ops share a place, so only those on the path count.
        let path: FxHashSet<&str> = finding.path.iter().map(String::as_str).collect();
        let on_path =
            flow.nodes.iter().filter(|node| path.is_empty() || path.contains(&*node.name));
        Emphasis {
            ops: on_path.flat_map(|node| node.ops.iter().copied()).filter(is_named).collect(),
            path: finding.path.clone(),
            is_fault: finding.is_error(),
            shows_gaps: finding.code == "not-an-edge",
            unwinds: finding.unwinds_out,
            ..Emphasis::default()
        }
    }
}

fn on_subject(flow: &Flow, subject: Subject) -> Emphasis {
    let name = |node: &FlowNode| node.name.to_string();
    let start_of = |block: BlockId| flow.nodes.iter().find(|node| node.block == block).map(name);

    let mut emphasis = Emphasis::default();
    match subject {
        Subject::Op(op) => {
            emphasis.ops.insert(op);
            emphasis.path.extend(flow.nodes.iter().find(|node| node.ops.contains(&op)).map(name));
        }
        Subject::Block(block) => emphasis.path.extend(start_of(block)),
        Subject::Edge(from, to) => {
            emphasis.path.extend([from, to].into_iter().filter_map(start_of));
            emphasis.shows_gaps = true;
        }
        Subject::Function => {}
    }
    emphasis
}
