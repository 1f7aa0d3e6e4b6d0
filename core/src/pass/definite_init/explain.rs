//! Puts the dataflow's result into steps, and into the panel beside the graph.

use crate::ir::{BlockId, Panel, PanelRow, Rewriter, StepKind, Subject, Tone};
use crate::semantics::sil_ownership::history::State;
use crate::semantics::sil_variables::{Facts, Holder, Object, Purpose, Set, States};

/// For each block in which the object lives, each element at the top and at the end.
#[derive(Default)]
pub struct Table(Vec<(BlockId, Vec<(Set, Set)>)>);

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

    pub fn panel(&self, rw: &Rewriter, object: &Object, current: BlockId) -> Panel {
        let row = |(block, states): &(BlockId, Vec<_>)| PanelRow {
            label: rw[*block].name.to_string(),
            text: changes(object, states, ""),
            tone: if *block == current { Tone::Current } else { Tone::Plain },
        };
        Panel { title: format!("Is {} set?", object.name), rows: self.0.iter().map(row).collect() }
    }
}

fn word(state: Set) -> &'static str {
    match state {
        Set::No => "no",
        Set::Yes => "yes",
        Set::Partial => "partial",
    }
}

/// `a: no → yes, b: partial`.
fn changes(object: &Object, states: &[(Set, Set)], quote: &str) -> String {
    let change = |(element, &(top, end)): (usize, &(Set, Set))| {
        let later = if top == end { String::new() } else { format!(" → {}", word(end)) };
        format!("{quote}{}{quote}: {}{later}", object.element_name(element), word(top))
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
    rw.show(|rw| table.panel(rw, object, rw[object.marker].block()));
    for (block, states) in table.0.iter().filter(|_| object.width() > 0) {
        let words = |rw: &Rewriter| {
            format!("Set in `{}`? {}", rw[*block].name, changes(object, states, "`"))
        };
        rw.step(StepKind::Note, Subject::Block(*block), words);
        rw.show(|rw| table.panel(rw, object, *block));
    }
}
