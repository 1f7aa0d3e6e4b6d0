//! Dominators and their frontiers, told as Semi-NCA and the walk up the tree find them.

use super::{Facts, Request, Study, Subject, Tree};
use crate::analysis::{Dominators, Milestone, Node, watch_frontiers};
use crate::ir::{Axes, Cell, Fact, Grid, Panel};

const COLUMNS: [&str; 4] = ["number", "semi", "idom", "frontier"];
const LEGEND: &str = "`semi` is the semidominator, and `idom` the immediate dominator.";

/// What has been found out so far.
#[derive(Clone, Default)]
struct Row {
    number: Option<usize>,
    /// In the depth-first tree, until the dominator is known.
    parent: Option<Node>,
    semi: Option<Node>,
    dominator: Option<Node>,
    frontier: Vec<Node>,
}

struct Narrator<'a> {
    subject: &'a Subject,
    request: Request,
    rows: Vec<Row>,
    study: Study,
}

pub(super) fn study(subject: &Subject, request: Request) -> Study {
    let rows = vec![Row::default(); subject.graph.len()];
    let mut narrator = Narrator { subject, request, rows, study: Study::default() };
    let dominators = Dominators::watched(&subject.graph, |milestone| narrator.reach(milestone));
    watch_frontiers(&subject.graph, &dominators, |from, to, owners| {
        narrator.cross(from, to, owners)
    });

    if narrator.study.tree.is_none() {
        narrator.show(&[], 0, "");
    }
    let name = |&node: &Node| subject.names[node].clone();
    let facts = narrator.rows.iter().map(|row| Facts::Dominance {
        dominator: row.dominator.as_ref().map(name),
        frontier: row.frontier.iter().map(name).collect(),
    });
    Study { facts: facts.collect(), ..narrator.study }
}

impl Narrator<'_> {
    fn reach(&mut self, milestone: Milestone) {
        let names = &self.subject.names;
        match milestone {
            Milestone::Numbered { node, number, parent } => {
                (self.rows[node].number, self.rows[node].parent) = (Some(number), parent);
                let name = &names[node];
                self.step(
                    &[node],
                    0,
                    parent.into_iter().chain([node]).collect(),
                    || match parent {
                        None => {
                            format!("A depth-first search starts at `{name}`, and numbers it 0")
                        }
                        Some(from) => {
                            format!(
                                "The search goes from `{}` to `{name}`, number {number}",
                                names[from]
                            )
                        }
                    },
                );
            }
            Milestone::Semidominator { node, semi } => {
                self.rows[node].semi = Some(semi);
                let (name, is_parent) = (&names[node], self.rows[node].parent == Some(semi));
                let why = if is_parent {
                    "no way in avoids its parent in the search"
                } else {
                    "that is the earliest block with a way to it through later blocks only"
                };
                let words = || format!("The semidominator of `{name}` is `{}`: {why}", names[semi]);
                self.step(&[node], 1, vec![node], words);
            }
            Milestone::Dominator { node, dominator } => {
                let row = &mut self.rows[node];
                let why = if row.parent == Some(dominator) {
                    "its parent in the search, which is no later than its semidominator"
                } else {
                    "the first block up the tree that is no later than its semidominator"
                };
                (row.parent, row.dominator) = (Some(dominator), Some(dominator));
                let (name, above) = (&names[node], &names[dominator]);
                let words = || format!("The immediate dominator of `{name}` is `{above}`, {why}");
                self.step(&[node], 2, vec![node], words);
            }
        }
    }

    fn cross(&mut self, from: Node, to: Node, owners: &[Node]) {
        owners.iter().for_each(|&owner| self.rows[owner].frontier.push(to));
        let subject = self.subject;
        self.step(owners, 3, vec![from, to], || {
            let (from, to) = (&subject.names[from], &subject.names[to]);
            let (frontiers, they) =
                if owners.len() == 1 { ("frontier", "it") } else { ("frontiers", "each") };
            format!(
                "The edge from `{from}` puts `{to}` into the {frontiers} of {}: {they} dominates `{from}`, but does not strictly dominate `{to}`",
                subject.list(owners)
            )
        });
    }

    /// `column` has changed for the nodes in `changed`.
    fn step(
        &mut self,
        changed: &[Node],
        column: usize,
        lit: Vec<Node>,
        words: impl Fn() -> String,
    ) {
        if !self.request.explains {
            return;
        }
        self.study.steps.push((words(), lit));
        if self.request.watched == Some(self.study.steps.len()) {
            self.show(changed, column, &words());
        }
    }

    fn show(&mut self, changed: &[Node], column: usize, why: &str) {
        let names = &self.subject.names;
        let facts = COLUMNS.map(|name| Fact { name: name.into(), ..Fact::default() });
        let current = changed.first().copied();
        let axes = Axes { blocks: names, sides: &[""], facts: &facts, current, changed_facts: &[] };
        let cell = |node: Node, _, fact: usize| {
            let row = &self.rows[node];
            let name = |&node: &Node| names[node].clone();
            let words: Vec<String> = match fact {
                0 => row.number.iter().map(usize::to_string).collect(),
                1 => row.semi.iter().map(name).collect(),
                2 => row.dominator.iter().map(name).collect(),
                _ => row.frontier.iter().map(name).collect(),
            };
            let is_changed = fact == column && changed.contains(&node);
            Cell { text: words.join(", "), change: is_changed.then(|| why.to_owned()) }
        };
        let grid = Some(Grid::new(axes, LEGEND, cell));
        self.study.panel = Panel { title: "Dominators".into(), grid, ..Panel::default() };

        let is_done = self.rows.iter().all(|row| row.parent == row.dominator);
        let caption = match column {
            _ if changed.is_empty() || column > 1 && is_done => "Dominator tree",
            2 => "Towards the dominator tree",
            _ => "Depth-first tree",
        };
        let parents = self.rows.iter().map(|row| row.parent).collect();
        self.study.tree = Some(Tree { caption, parents });
    }
}
