//! Puts the dataflow's result into steps, and into the panel beside the graph.

use crate::ir::{Axes, BlockId, Cell, Fact, Grid, IN_AND_OUT, Panel, Rewriter, StepKind, Subject};
use crate::semantics::sil_ownership::history::State;
use crate::semantics::sil_variables::{Facts, Holder, Object, Purpose, Set, States};

/// For each block in which the object lives, each element at the top and at the end.
#[derive(Default)]
pub struct Table(Vec<(BlockId, Vec<(Set, Set)>)>);

/// How far the pass has come with an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    /// This row of the table.
    Explaining(usize),
    /// With so many bits in its mask.
    Rewriting {
        block: BlockId,
        bits: usize,
    },
}

impl Table {
    pub fn new(facts: &Facts<'_>) -> Table {
        let pair = |(&top, &end): (&State, &State)| (Set::of(top), Set::of(end));
        let rows = facts.history.blocks().into_iter().map(|(node, top, end)| {
            (
                facts.layout.cfg.block(node),
                top.iter().zip(&end).map(pair).take(facts.object.width()).collect(),
            )
        });
        Table(rows.collect())
    }

    /// Blocks by elements.
    pub fn panel(&self, rw: &Rewriter, object: &Object, moment: Moment) -> Panel {
        let (current, known, bits) = match moment {
            Moment::Start => (None, 0, 0),
            Moment::Explaining(row) => (Some(row), row + 1, 0),
            Moment::Rewriting { block, bits } => {
                (self.0.iter().position(|row| row.0 == block), self.0.len(), bits)
            }
        };
        let fact = |element: usize| Fact {
            name: object.element_name(element).to_owned(),
            detail: if element < bits { format!("bit {element}") } else { String::new() },
        };
        let facts: Vec<_> = (0..object.width()).map(fact).collect();
        let blocks: Vec<_> = self.0.iter().map(|(block, _)| rw[*block].name.to_string()).collect();

        let cell = |row: usize, side: usize, element: usize| {
            let Some(&(top, end)) = self.0[row].1.get(element).filter(|_| row < known) else {
                return Cell::default();
            };
            let why = match side {
                0 => "this is where the ways into the block agree or differ",
                _ if top == end => "the block leaves it as it is",
                _ => "the block changes it",
            };
            let change = (moment == Moment::Explaining(row)).then(|| why.to_owned());
            Cell { text: word([top, end][side]).to_owned(), change }
        };
        let mut legend = "Partial is set on some paths only.".to_owned();
        if bits > object.width() {
            legend += &format!(" Bit {} says whether `self` has been stored.", object.width());
        }
        let axes =
            Axes { blocks: &blocks, sides: IN_AND_OUT, facts: &facts, current, changed_facts: &[] };
        let grid = Some(Grid::new(axes, &legend, cell));
        Panel { title: format!("Is `{}` set?", object.name), rows: Vec::new(), grid }
    }
}

fn word(state: Set) -> &'static str {
    match state {
        Set::No => "no",
        Set::Yes => "yes",
        Set::Partial => "partial",
    }
}

/// `` `a`: no → yes, `b`: partial ``.
fn changes(object: &Object, states: &[(Set, Set)]) -> String {
    let change = |(element, &(top, end)): (usize, &(Set, Set))| {
        let later = if top == end { String::new() } else { format!(" → {}", word(end)) };
        format!("`{}`: {}{later}", object.element_name(element), word(top))
    };
    states.iter().enumerate().map(change).collect::<Vec<_>>().join(", ")
}

/// `` `a`: yes, `b`: partial ``.
pub fn list(object: &Object, states: &States) -> String {
    let entry = |&(element, state): &(usize, Set)| {
        format!("`{}`: {}", object.element_name(element), word(state))
    };
    states.iter().map(entry).collect::<Vec<_>>().join(", ")
}

/// A step that introduces the object, and one for each block.
pub fn states(rw: &mut Rewriter, object: &Object, table: &Table) {
    rw.step(StepKind::Note, Subject::Op(object.marker), |_| {
        let what = match (object.purpose, object.holder) {
            (Purpose::Variable, Holder::Box(_)) => "a variable in a box",
            (Purpose::Variable, _) => "a variable",
            (Purpose::Result, _) => "a property that this accessor has to set",
            (Purpose::Root, _) => "being built property by property",
            (Purpose::Derived, _) => "being built by the initializer of a subclass",
            (Purpose::Delegating | Purpose::DelegatingAllocated, _) => {
                "left to another initializer"
            }
        };
        let names: Vec<_> = (0..object.width())
            .map(|element| format!("`{}`", object.element_name(element)))
            .collect();
        match &names[..] {
            [] => format!("`{}` is {what}, and has nothing to set", object.name),
            [_] if object.element_name(0) == object.name => {
                format!("`{}` is {what}, and starts out unset", object.name)
            }
            _ => format!(
                "`{}` is {what}. Its elements start out unset: {}",
                object.name,
                names.join(", ")
            ),
        }
    });
    rw.show(|rw| table.panel(rw, object, Moment::Start));
    for (row, (block, states)) in table.0.iter().enumerate().filter(|_| object.width() > 0) {
        let words =
            |rw: &Rewriter| format!("Set in `{}`? {}", rw[*block].name, changes(object, states));
        rw.step(StepKind::Note, Subject::Block(*block), words);
        rw.show(|rw| table.panel(rw, object, Moment::Explaining(row)));
    }
}
