//! Doubly linked lists threaded through an arena: the ops of a block, and the blocks of a region.

use slotmap::{Key, SlotMap};

#[derive(Clone, Copy, Debug, Default)]
pub struct Links<K> {
    pub previous: Option<K>,
    pub next: Option<K>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct List<K> {
    pub first: Option<K>,
    pub last: Option<K>,
}

pub trait Linked<K> {
    fn links(&mut self) -> &mut Links<K>;
}

impl<K: Key> List<K> {
    /// Puts `item` before `next`, or last.
    pub fn insert(&mut self, arena: &mut SlotMap<K, impl Linked<K>>, item: K, next: Option<K>) {
        self.splice(arena, List { first: Some(item), last: Some(item) }, next);
    }

    /// The same for a whole list.
    pub fn splice(
        &mut self,
        arena: &mut SlotMap<K, impl Linked<K>>,
        items: List<K>,
        next: Option<K>,
    ) {
        let List { first: Some(first), last: Some(last) } = items else { return };
        let previous = match next {
            Some(next) => arena[next].links().previous.replace(last),
            None => self.last.replace(last),
        };
        match previous {
            Some(previous) => arena[previous].links().next = Some(first),
            None => self.first = Some(first),
        }
        arena[first].links().previous = previous;
        arena[last].links().next = next;
    }

    /// Takes `item` and all after it out, as a list of their own.
    pub fn split_off(&mut self, arena: &mut SlotMap<K, impl Linked<K>>, item: K) -> List<K> {
        let previous = arena[item].links().previous.take();
        match previous {
            Some(previous) => arena[previous].links().next = None,
            None => self.first = None,
        }
        List { first: Some(item), last: std::mem::replace(&mut self.last, previous) }
    }

    pub fn remove(&mut self, arena: &mut SlotMap<K, impl Linked<K>>, item: K) {
        let Links { previous, next } = *arena[item].links();
        match previous {
            Some(previous) => arena[previous].links().next = next,
            None => self.first = next,
        }
        match next {
            Some(next) => arena[next].links().previous = previous,
            None => self.last = previous,
        }
    }
}

impl Linked<super::OpId> for super::Op {
    fn links(&mut self) -> &mut Links<super::OpId> {
        &mut self.links
    }
}

impl Linked<super::BlockId> for super::Block {
    fn links(&mut self) -> &mut Links<super::BlockId> {
        &mut self.links
    }
}
