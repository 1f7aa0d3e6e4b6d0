//! Drives the dataflow solver, and says after each visit what has changed and why.

use super::{Facts, Order, Request, Study, Subject, list};
use crate::analysis::dataflow::{Problem, Solver};
use crate::analysis::{Digraph, Node};
use crate::ir::{Axes, Cell, Fact, Grid, IN_AND_OUT, Panel, PanelRow, Tone};

/// The most blocks times facts, and the most visits times facts.
pub const MAX_CELLS: usize = 4_000_000;
const MAX_WORK: usize = 25 * MAX_CELLS;
const MAX_STEPS: usize = 50_000;
/// So many changes are spelled out in one step.
const TOLD: usize = 3;

/// A problem whose state has one value for each fact. The default value is where iteration starts.
pub(super) trait Explained: Problem<State = Vec<Self::Value>> {
    type Value: Copy + Default + PartialEq;

    fn about(&self) -> &About;

    /// The state in which control enters the function.
    fn at_entry(&self) -> Self::State {
        vec![Self::Value::default(); self.about().facts.len()]
    }

    /// As it stands in the grid.
    fn sign(&self, fact: usize, value: Self::Value) -> String;

    /// As it stands in a list of what holds, unless it says nothing.
    fn entry(&self, fact: usize, value: Self::Value) -> Option<String>;

    /// To follow `IN` or `OUT`: "gains `%x`".
    fn news(&self, fact: usize, value: Self::Value) -> String;

    /// What in `node` decides the fact, unless it passes through: "`%y = load i32, ptr %x` reads it".
    fn cause(&self, node: Node, fact: usize) -> Option<String>;
}

pub(super) struct About {
    pub title: &'static str,
    pub legend: &'static str,
    pub is_backward: bool,
    pub facts: Vec<Fact>,
}

/// A cell that a visit has changed.
struct Change {
    node: Node,
    /// On the side where facts leave the block.
    is_end: bool,
    fact: usize,
}

struct Run<'a, P: Explained> {
    subject: &'a Subject,
    problem: &'a P,
    solver: Solver<'a, P>,
    /// The states as the last step left them: where facts come into each block, and where they leave it.
    states: [Vec<P::State>; 2],
    visits: usize,
}

pub fn too_large(blocks: usize, facts: usize) -> String {
    format!(
        "the function has {blocks} blocks and {facts} facts, and the limit is {MAX_CELLS} for their product"
    )
}

pub(super) fn study<P: Explained>(
    subject: &Subject,
    problem: &P,
    request: Request,
) -> Result<Study, String> {
    let About { is_backward, facts, .. } = problem.about();
    if subject.graph.len().saturating_mul(facts.len()) > MAX_CELLS {
        return Err(too_large(subject.graph.len(), facts.len()));
    }

    let natural = if *is_backward { Order::Postorder } else { Order::ReversePostorder };
    let order = request.order.unwrap_or(natural);
    let nodes = ordered(&subject.graph, order, *is_backward);
    let graph = if *is_backward { subject.graph.reversed() } else { subject.graph.clone() };
    let mut run = Run::new(subject, problem, Solver::new(&graph, problem, nodes.clone()), &nodes);

    let mut steps = Vec::new();
    let mut panel = None;
    let mut record = |run: &Run<'_, P>, node: Option<Node>, changes: &[Change]| {
        if request.explains {
            steps.push((run.words(node, changes), Vec::from_iter(node)));
            if request.watched == Some(steps.len()) {
                panel = Some(run.panel(node, changes));
            }
        }
    };
    record(&run, None, &[]);
    while let Some((node, changes)) = run.visit() {
        if run.visits.saturating_mul(facts.len()) > MAX_WORK
            || request.explains && run.visits > MAX_STEPS
        {
            return Err(format!(
                "in this order, {} visits do not reach the fixed point",
                run.visits
            ));
        }
        record(&run, Some(node), &changes);
    }
    record(&run, None, &[]);

    Ok(Study {
        steps,
        panel: panel.unwrap_or_else(|| run.panel(None, &[])),
        tree: None,
        visits: Some((run.visits, order)),
        facts: (0..graph.len()).map(|node| run.facts(node)).collect(),
    })
}

/// Facts flow backwards also out of blocks that the entry does not lead to.
fn ordered(graph: &Digraph, order: Order, is_backward: bool) -> Vec<Node> {
    let search = graph.search(0);
    let mut nodes = search.postorder;
    if order != Order::Postorder {
        nodes.reverse();
    }
    nodes.extend((0..graph.len()).filter(|&node| is_backward && search.number[node].is_none()));
    if order == Order::Text {
        nodes.sort_unstable();
    }
    nodes
}

impl<'a, P: Explained> Run<'a, P> {
    fn new(
        subject: &'a Subject,
        problem: &'a P,
        mut solver: Solver<'a, P>,
        nodes: &[Node],
    ) -> Self {
        let blank = vec![P::Value::default(); problem.about().facts.len()];
        let ends = vec![blank; subject.graph.len()];
        let mut starts = ends.clone();
        if let Some(entry) = starts.first_mut() {
            *entry = problem.at_entry();
        }
        nodes.iter().for_each(|&node| solver.seed(node, starts[node].clone()));
        Run { subject, problem, solver, states: [starts, ends], visits: 0 }
    }

    fn visit(&mut self) -> Option<(Node, Vec<Change>)> {
        let visit = self.solver.visit()?;
        self.visits += 1;

        let starts = visit
            .changed
            .iter()
            .filter_map(|&node| Some((node, false, self.solver.states[node].clone()?)));
        let mut changes = Vec::new();
        for (node, is_end, new) in [(visit.node, true, visit.end)].into_iter().chain(starts) {
            let old = &mut self.states[usize::from(is_end)][node];
            let changed = (0..new.len()).filter(|&fact| old[fact] != new[fact]);
            changes.extend(changed.map(|fact| Change { node, is_end, fact }));
            *old = new;
        }
        Some((visit.node, changes))
    }

    /// Whether `side`, a place in [`IN_AND_OUT`], is where facts leave a block.
    fn is_end(&self, side: usize) -> bool {
        (side == 1) != self.problem.about().is_backward
    }

    fn side(&self, is_end: bool) -> &'static str {
        IN_AND_OUT[usize::from(is_end != self.problem.about().is_backward)]
    }

    fn why(&self, visited: Node, change: &Change) -> String {
        if !change.is_end {
            return format!("it comes along the edge with `{}`", self.subject.names[visited]);
        }
        let passes = || format!("it passes through from {}", self.side(false));
        self.problem.cause(change.node, change.fact).unwrap_or_else(passes)
    }

    fn words(&self, visited: Option<Node>, changes: &[Change]) -> String {
        let Some(node) = visited else {
            return match self.visits {
                0 => "Nothing is known yet, and every block is on the worklist".into(),
                1 => "The worklist is empty after 1 visit: this is the fixed point".into(),
                visits => {
                    format!("The worklist is empty after {visits} visits: this is the fixed point")
                }
            };
        };

        let (own, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_end);
        let tell = |change: &&Change| {
            let news = self.problem.news(change.fact, self.states[1][node][change.fact]);
            match self.problem.cause(node, change.fact) {
                Some(cause) => format!("{news}, as {cause}"),
                None => format!("{news}, from {}", self.side(false)),
            }
        };
        let mut told: Vec<_> = own.iter().take(TOLD).map(tell).collect();
        if own.len() > TOLD {
            told.push(format!("and changes in {} more", own.len() - TOLD));
        }
        let told = if own.is_empty() { "stays as it is".into() } else { told.join("; ") };
        let name = &self.subject.names[node];
        let mut words = format!("Visit {}, `{name}`: {} {told}", self.visits, self.side(true));

        let mut others: Vec<_> = others.iter().map(|change| change.node).collect();
        others.dedup();
        if !others.is_empty() {
            let (side, others) = (self.side(false), self.subject.list(&others));
            words += &format!(". That changes {side} of {others}, now due a visit");
        }
        words
    }

    fn panel(&self, visited: Option<Node>, changes: &[Change]) -> Panel {
        let About { title, legend, facts, .. } = self.problem.about();
        let mut changed_facts: Vec<_> = changes.iter().map(|change| change.fact).collect();
        changed_facts.sort_unstable();
        changed_facts.dedup();

        let cell = |node: Node, side: usize, fact: usize| {
            let is_end = self.is_end(side);
            let is_here = |it: &&Change| (it.node, it.is_end, it.fact) == (node, is_end, fact);
            Cell {
                text: self.problem.sign(fact, self.states[usize::from(is_end)][node][fact]),
                change: visited.zip(changes.iter().find(is_here)).map(|(at, it)| self.why(at, it)),
            }
        };
        let (blocks, changed_facts) = (&self.subject.names, &changed_facts);
        let axes = Axes { blocks, sides: IN_AND_OUT, facts, current: visited, changed_facts };

        let waiting =
            list(self.solver.waiting().map(|node| &*blocks[node])).replace(" and `", ", `");
        let text = if waiting.is_empty() { "empty".into() } else { waiting };
        Panel {
            title: (*title).to_owned(),
            rows: vec![PanelRow { label: "worklist".into(), text, tone: Tone::Plain }],
            grid: Some(Grid::new(axes, legend, cell)),
        }
    }

    fn facts(&self, node: Node) -> Facts {
        let [top, end] = [0, 1].map(|side| {
            let state = self.states[usize::from(self.is_end(side))][node].iter().enumerate();
            state.filter_map(|(fact, &value)| self.problem.entry(fact, value)).collect()
        });
        Facts::Flow { top, end }
    }
}
