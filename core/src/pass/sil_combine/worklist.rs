//! The instructions that wait for their turn. An entry is queued at most once.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::ir::{Event, Function, OpId};

#[derive(Default)]
pub struct Worklist {
    /// The next comes first. An entry that is not in `queued` has been blanked.
    entries: VecDeque<OpId>,
    queued: FxHashSet<OpId>,
}

impl Worklist {
    /// All that a change tells the worklist. What is erased without an event stays queued.
    pub fn notice(&mut self, f: &Function, event: Event) {
        match event {
            Event::Created(op) | Event::Changed(op) | Event::Moved(op) if f.contains(op) => {
                let uses = f[op].results().iter().flat_map(|&result| f[result].uses());
                uses.for_each(|used| self.push_next(used.op));
                self.push_next(op);
            }
            Event::Erased(op) => {
                self.queued.remove(&op);
            }
            // A value that is still in use can wait, or its rules would read all of its uses once for each.
            Event::LostUse(value) => match f[value].defining_op() {
                Some(op) if f[value].uses().len() <= 1 => self.push_next(op),
                Some(op) => self.push_last(op),
                None => {}
            },
            _ => {}
        }
    }

    fn push_next(&mut self, op: OpId) {
        if self.queued.insert(op) {
            self.entries.push_front(op);
        }
    }

    pub fn push_last(&mut self, op: OpId) {
        if self.queued.insert(op) {
            self.entries.push_back(op);
        }
    }

    /// `pick` is given the number of entries, and says which to take.
    pub fn pop(&mut self, mut pick: impl FnMut(usize) -> usize) -> Option<OpId> {
        while !self.entries.is_empty() {
            let op = self.entries.remove(pick(self.entries.len()))?;
            if self.queued.remove(&op) {
                return Some(op);
            }
        }
        None
    }

    pub fn waiting(&self) -> impl Iterator<Item = OpId> {
        self.entries.iter().copied().filter(|op| self.queued.contains(op))
    }
}
