//! How a pass explains itself. A step is recorded after its change is made. Steps are always counted,
//! but put into words only when somebody asks; the IR at one step comes from running the pass again.

use serde::Serialize;

use super::{BlockId, Event, Function, OpId, Panel, Rewriter};
use crate::text::{Finding, Span};

/// What came of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    /// The IR changed.
    Change,
    /// Something was considered, and stays.
    Refusal,
    /// Something was worked out, or put off until later.
    Note,
    /// A finding was raised.
    Fault,
}

/// What a step is about.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    /// It may just have been erased.
    Op(OpId),
    Block(BlockId),
    Edge(BlockId, BlockId),
    Function,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    pub message: String,
    pub span: Span,
}

/// The function just after the step that was asked for.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub function: Function,
    pub subject: Subject,
    /// What that step changed.
    pub events: Vec<Event>,
    pub panel: Option<Panel>,
}

/// What the passes said about one function. Steps count from 1, through all passes of a pipeline.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    pub steps: Vec<Step>,
    /// Each with the number of its step.
    pub findings: Vec<(Finding, usize)>,
    pub snapshot: Option<Snapshot>,
    explains: bool,
    wanted: Option<usize>,
    count: usize,
    events_seen: usize,
}

impl Journal {
    pub fn new(explains: bool, snapshot_at: Option<usize>) -> Journal {
        Journal { explains, wanted: snapshot_at, ..Journal::default() }
    }

    /// The same journal, for the next pass and its fresh events.
    pub fn continued(self) -> Journal {
        Journal { events_seen: 0, ..self }
    }
}

impl Rewriter {
    /// The number that the step under way will have.
    pub fn next_step(&self) -> usize {
        self.journal.count + 1
    }

    /// Whether anybody looks at the steps, for a pass that has to work for those that change nothing.
    pub fn is_explaining(&self) -> bool {
        self.journal.explains || self.journal.wanted.is_some()
    }

    /// `words` is called only if steps were asked for. It can still name what the step erased.
    pub fn step(
        &mut self,
        kind: StepKind,
        subject: Subject,
        words: impl FnOnce(&Rewriter) -> String,
    ) {
        if self.journal.explains {
            let step = Step { kind, message: words(self), span: self.span_of(subject) };
            self.journal.steps.push(step);
        }
        self.journal.count += 1;
        if self.is_watched() {
            let events = self.events()[self.journal.events_seen..].to_vec();
            self.journal.snapshot =
                Some(Snapshot { function: self.function.clone(), subject, events, panel: None });
        }
        self.journal.events_seen = self.events().len();
    }

    /// Adds the pass's state to the step just recorded. `panel` is called only if that step is on show.
    pub fn show(&mut self, panel: impl FnOnce(&Rewriter) -> Panel) {
        let panel = self.is_watched().then(|| panel(self));
        if let Some((snapshot, panel)) = self.journal.snapshot.as_mut().zip(panel) {
            snapshot.panel = Some(panel);
        }
    }

    /// Reports a finding of the pass or of a guard, as a step of its own.
    pub fn raise(&mut self, finding: Finding) {
        self.step(StepKind::Fault, Subject::Function, |_| finding.message.clone());
        if let Some(step) = self.journal.steps.last_mut() {
            step.span = finding.span;
        }
        self.journal.findings.push((finding, self.journal.count));
    }

    fn is_watched(&self) -> bool {
        self.journal.wanted == Some(self.journal.count)
    }

    fn span_of(&self, subject: Subject) -> Span {
        match subject {
            Subject::Op(op) => self.dead_or_alive(op).span,
            Subject::Block(block) if self.contains_block(block) => self[block].span,
            Subject::Edge(from, _) => {
                self[from].last_op().map_or(self[from].span, |op| self[op].span)
            }
            Subject::Block(_) | Subject::Function => self.span,
        }
    }
}
