//! Shows in one walk that many objects are in order, where a search for each would cost all their lives.
//!
//! In correct code the living locals form a stack, which is the same on every path to a state. So each has
//! one object below it, and all that a path has to carry is the one on top.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Scope;
use super::{Event, Identity, Model, Object, Role, Start};
use crate::ir::OpId;

/// The place of an object among those of the walk, or none for the empty stack.
type Top = Option<usize>;

#[derive(Clone, Copy)]
struct Entry<'a> {
    below: Top,
    depth: usize,
    /// The narrowest scope that it or an object below it has.
    scope: &'a Scope,
}

struct Stack<'a> {
    model: &'a Model<'a>,
    objects: &'a [&'a Object<'a>],
    /// For each object that some path has built.
    entries: Vec<Option<Entry<'a>>>,
}

/// Objects that every path destroys once, in their scope and before all that are older. The others need
/// not have a fault.
pub fn sound_objects<'a>(model: &Model<'a>) -> FxHashSet<Identity<'a>> {
    // Temporaries, and variables whose construction does not show, nest less often than the others.
    let of_role = |role| model.objects.iter().filter(move |object| object.role == role);
    let (built, others): (Vec<_>, Vec<_>) =
        of_role(Role::Variable).partition(|it| it.start == Start::Built);
    let temporaries = of_role(Role::Temporary).collect();

    let mut sound = FxHashSet::default();
    for objects in [built, others, temporaries] {
        let entries = vec![None; objects.len()];
        if !objects.is_empty() && (Stack { model, objects: &objects, entries }).walk().is_some() {
            sound.extend(objects.iter().map(|object| object.identity));
        }
    }
    sound
}

impl<'a> Stack<'a> {
    /// None as soon as a path breaks the nesting.
    fn walk(&mut self) -> Option<()> {
        let model = self.model;
        let mut events: FxHashMap<OpId, (usize, Event)> = FxHashMap::default();
        for (index, object) in self.objects.iter().enumerate() {
            for &(op, event) in &object.events {
                if events.insert(op, (index, event)).is_some_and(|other| other != (index, event)) {
                    return None;
                }
            }
        }

        let mut at_start: Vec<Option<Top>> = vec![None; model.paths.nodes.len()];
        for state in 0..at_start.len() {
            let run = model.run(state);
            let mut open_unwinds = run.open_unwinds.iter().peekable();
            let mut top = *at_start[state].get_or_insert(None);
            let mut unwinding = top;
            for op in &run.ops {
                let before = top;
                let event = events.get(op);
                if let Some(&(object, event)) = event {
                    top = self.apply(top, object, event)?;
                }
                // A constructor that throws builds nothing.
                unwinding = if event.is_some_and(|event| event.1.builds()) { before } else { top };
                if open_unwinds.next_if_eq(&op).is_some() && unwinding.is_some() {
                    return None;
                }
                if run.stop == Some(*op) {
                    break;
                }
            }

            for &transition in model.paths.leaving(state) {
                let top = if transition.unwinds { unwinding } else { top };
                let expected = transition.to.and_then(|to| *at_start[to].get_or_insert(top));
                let leaves_scope = |entry: Entry<'_>| model.leaves(transition, entry.scope);
                if top != expected || self.entry(top).is_some_and(leaves_scope) {
                    return None;
                }
            }
        }
        Some(())
    }

    /// The new top, unless the event breaks the nesting.
    fn apply(&mut self, top: Top, object: usize, event: Event) -> Option<Top> {
        match event {
            Event::Fill if self.is_alive(top, object) => Some(top),
            Event::Construct | Event::Fill => self.push(top, object),
            Event::Destroy if top == Some(object) => Some(self.entry(top)?.below),
            Event::Expire if !self.is_alive(top, object) => Some(top),
            _ => None,
        }
    }

    fn push(&mut self, below: Top, object: usize) -> Option<Top> {
        let own = &self.objects[object].scope;
        let lower = self.entry(below);
        let holds_own = |scope: &Scope| scope.start <= own.start && own.end <= scope.end;
        let scope = lower.map(|lower| lower.scope).filter(|scope| !holds_own(scope)).unwrap_or(own);
        let entry = Entry { below, depth: lower.map_or(0, |lower| lower.depth + 1), scope };
        (self.entries[object].get_or_insert(entry).below == below).then_some(Some(object))
    }

    fn is_alive(&self, top: Top, object: usize) -> bool {
        let height = || self.entry(top)?.depth.checked_sub(self.entries[object]?.depth);
        let mut downwards = std::iter::successors(top, |&above| self.entries[above]?.below);
        height().and_then(|height| downwards.nth(height)) == Some(object)
    }

    fn entry(&self, top: Top) -> Option<Entry<'a>> {
        self.entries[top?]
    }
}
