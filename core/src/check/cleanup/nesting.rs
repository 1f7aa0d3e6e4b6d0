//! Shows in one walk that many objects are in order, where a search for each would cost all their lives.
//!
//! In correct code the living locals form a stack, which is the same on every path to a state. So each has
//! one object below it, and all that a path has to carry is the one on top.

use rustc_hash::FxHashMap;

use super::Subject;
use super::objects::{Event, Object};
use crate::ir::{OpId, RegionId};

/// The place of an object among those of the walk, or none for the empty stack.
type Top = Option<usize>;

#[derive(Clone, Copy)]
struct Entry {
    below: Top,
    depth: usize,
    /// The narrowest region that it or an object below it is declared in.
    scope: RegionId,
}

struct Stack<'a> {
    subject: &'a Subject<'a>,
    objects: &'a [&'a Object<'a>],
    /// For each object that some path has built.
    entries: Vec<Option<Entry>>,
}

/// Whether every path destroys each of the `objects` once, in its scope and before all that are older.
/// False does not mean that there is a fault.
pub fn holds(subject: &Subject<'_>, objects: &[&Object<'_>]) -> bool {
    Stack { subject, objects, entries: vec![None; objects.len()] }.walk().is_some()
}

impl Stack<'_> {
    fn walk(&mut self) -> Option<()> {
        let Subject { control, paths, .. } = self.subject;
        let mut events: FxHashMap<OpId, (usize, Event)> = FxHashMap::default();
        for (index, object) in self.objects.iter().enumerate() {
            events.extend(object.events.iter().map(|&(op, event)| (op, (index, event))));
        }
        let mut at_start: Vec<Option<Top>> = vec![None; paths.nodes.len()];
        // States are numbered as they were found, so each comes after one that leads to it.
        for (state, &node) in paths.nodes.iter().enumerate() {
            let mut top = *at_start[state].get_or_insert(None);
            let mut unwinding = top;
            for op in &control.nodes[node].ops {
                let (before, event) = (top, events.get(op));
                top = event.map_or(Some(top), |&(object, event)| self.apply(top, object, event))?;
                // A constructor that throws builds nothing.
                unwinding = if event.is_some_and(|event| event.1.builds()) { before } else { top };
                if paths.stops[node] == Some(*op) {
                    break;
                }
            }
            for &hop in paths.leaving(state) {
                let top = if hop.unwinds { unwinding } else { top };
                let is_in_scope =
                    self.entry(top).is_none_or(|entry| !self.subject.leaves(hop, entry.scope));
                let expected = hop.to.and_then(|to| *at_start[to].get_or_insert(top));
                (is_in_scope && top == expected).then_some(())?;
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
        let (alloca, lower) = (self.objects[object].alloca, self.entry(below));
        let narrower = lower
            .map(|lower| lower.scope)
            .filter(|&scope| !self.subject.control.holds(scope, alloca));
        let scope = narrower.unwrap_or(self.subject.region(alloca));
        let entry = Entry { below, depth: lower.map_or(0, |lower| lower.depth + 1), scope };
        (self.entries[object].get_or_insert(entry).below == below).then_some(Some(object))
    }

    fn is_alive(&self, top: Top, object: usize) -> bool {
        let height = || self.entry(top)?.depth.checked_sub(self.entries[object]?.depth);
        let mut downwards = std::iter::successors(top, |&above| self.entries[above]?.below);
        height().and_then(|height| downwards.nth(height)) == Some(object)
    }

    fn entry(&self, top: Top) -> Option<Entry> {
        self.entries[top?]
    }
}
