//! The dataflow that the memory checker and definite-init share: what each element of one piece of memory
//! may hold at each point. A [`State`] is a set of possibilities, and paths merge by union.
//!
//! Only the blocks between the memory's birth and its events are solved, so a function with many
//! short-lived slots costs no more than their lives add up to. Each birth starts afresh, also in a loop.

use std::collections::VecDeque;
use std::iter::successors;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Layout, Point};
use crate::analysis::dataflow::{self, Problem};
use crate::analysis::{Digraph, Node};

bitflags::bitflags! {
    /// Empty where no path leads.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct State: u8 {
        const UNSET = 1;
        const SET = 2;
        /// Set to something that needs no destroy, such as `nil`.
        const TRIVIAL = 4;
    }
}

type States = SmallVec<[State; 16]>;

/// A question about some elements, which may also change them.
#[derive(Clone, Debug)]
pub struct Event {
    pub point: Point,
    pub elements: Range<usize>,
    pub leaves: Option<State>,
}

pub struct History {
    events: Vec<Event>,
    birth: Point,
    initial: State,
    /// The blocks that were solved, that of the birth first, with their events in order.
    blocks: Vec<(Node, SmallVec<[usize; 4]>)>,
    index: FxHashMap<Node, usize>,
    graph: Digraph,
    at_top: Vec<Option<States>>,
    before: Vec<States>,
}

impl History {
    /// Events at one point happen in the order of `events`.
    pub fn solve(
        layout: &Layout<'_>,
        birth: Point,
        initial: State,
        width: usize,
        events: Vec<Event>,
    ) -> History {
        let mut blocks = vec![(birth.node, SmallVec::new())];
        let mut index = FxHashMap::from_iter([(birth.node, 0)]);
        let mut enter = |blocks: &mut Vec<_>, node| {
            *index.entry(node).or_insert_with(|| {
                blocks.push((node, SmallVec::<[usize; 4]>::new()));
                blocks.len() - 1
            })
        };
        for (number, event) in events.iter().enumerate() {
            let block = enter(&mut blocks, event.point.node);
            blocks[block].1.extend((block > 0 || event.point >= birth).then_some(number));
        }
        let (mut edges, mut to) = (Vec::new(), 1);
        while let Some(&(node, _)) = blocks.get(to) {
            edges.extend(layout.cfg.predecessors(node).iter().map(|&from| (enter(&mut blocks, from), to)));
            to += 1;
        }
        blocks.iter_mut().for_each(|(_, own)| own.sort_by_key(|&number| events[number].point));
        let graph = Digraph::new(blocks.len(), edges);
        let before = events.iter().map(|event| smallvec![State::empty(); event.elements.len()]).collect();
        let mut history =
            History { events, birth, initial, blocks, index, graph, at_top: Vec::new(), before };
        history.at_top = dataflow::solve(&history.graph, &history, smallvec![initial; width]);
        for ((_, own), state) in history.blocks.iter().zip(&history.at_top) {
            let Some(mut state) = state.clone() else { continue };
            for &number in own {
                let event = &history.events[number];
                history.before[number].copy_from_slice(&state[event.elements.clone()]);
                event.apply(&mut state);
            }
        }
        history
    }

    /// The states of the elements of event `number`, just before it.
    pub fn before(&self, number: usize) -> &[State] {
        &self.before[number]
    }

    /// The states at the top and at the end of each block that was solved, in the order of the text.
    pub fn blocks(&self) -> Vec<(Node, States, States)> {
        let solved = self.at_top.iter().enumerate().filter_map(|(block, top)| {
            let mut end = top.clone()?;
            self.transfer(block, &mut end);
            Some((self.blocks[block].0, top.clone()?, end))
        });
        let mut solved: Vec<_> = solved.collect();
        solved.sort_by_key(|block| block.0);
        solved
    }

    /// A shortest path from the birth to event `number` on which `element` arrives as `wanted`, and the
    /// event that made it so, unless it was born that way.
    pub fn witness(
        &self,
        layout: &Layout<'_>,
        number: usize,
        element: usize,
        wanted: State,
    ) -> (Vec<String>, Option<usize>) {
        let last_change = |own: &[usize]| {
            let changes = |event: &Event| event.leaves.is_some() && event.elements.contains(&element);
            own.iter().copied().rfind(|&number| changes(&self.events[number]))
        };
        // Backwards from the event. Its own block may come up again, in a loop.
        let start = self.index[&self.events[number].point.node];
        let earlier = self.blocks[start].1.split(|&other| other == number).next().unwrap_or_default();
        let (mut queue, mut next) = (VecDeque::from([(start, earlier, None)]), FxHashMap::default());
        while let Some((block, own, after)) = queue.pop_front() {
            let cause = last_change(own);
            let state = cause.map_or((block == 0).then_some(self.initial), |cause| self.events[cause].leaves);
            if state.is_some_and(|state| state.intersects(wanted)) {
                let rest = successors(after, |&block| (block != start).then(|| next[&block]));
                let path: Vec<_> =
                    [block].into_iter().chain(rest).map(|block| self.blocks[block].0).collect();
                return (layout.path(self.birth.node, &path), cause);
            }
            for &from in self.graph.predecessors(block).iter().filter(|_| state.is_none()) {
                if self.at_top[from].is_some() && !next.contains_key(&from) {
                    next.insert(from, block);
                    queue.push_back((from, &self.blocks[from].1, Some(block)));
                }
            }
        }
        (Vec::new(), None)
    }
}

impl Event {
    fn apply(&self, states: &mut States) {
        if let Some(state) = self.leaves {
            states[self.elements.clone()].fill(state);
        }
    }
}

impl Problem for History {
    type State = States;

    fn transfer(&self, block: Node, states: &mut States) {
        self.blocks[block].1.iter().for_each(|&number| self.events[number].apply(states));
    }

    fn join(&self, states: &mut States, others: &States) -> bool {
        let grows = states.iter().zip(others).any(|(state, &other)| !state.contains(other));
        states.iter_mut().zip(others).for_each(|(state, &other)| *state |= other);
        grows
    }
}
