//! The dataflow that the memory checker and definite-init share: what each element of one piece of memory
//! may hold at each point. A [`State`] is a set of possibilities, and paths merge by union.
//!
//! It is solved on the [`Skeleton`] of the blocks with events. Each birth starts afresh, also in a loop.

use std::collections::VecDeque;
use std::iter::successors;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::skeleton::Skeleton;
use super::{Layout, Point};
use crate::analysis::Node;
use crate::analysis::dataflow::{self, Problem};

bitflags::bitflags! {
    /// Empty where no path leads.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct State: u8 {
        const UNSET = 1;
        const SET = 2;
        /// Set to something that needs no destroy, such as `nil`.
        const TRIVIAL = 4;
        /// The memory itself is gone.
        const FREED = 8;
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
    skeleton: Skeleton,
    /// For each of its blocks, the numbers of the events there in order.
    own: Vec<SmallVec<[usize; 4]>>,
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
        let nodes = events.iter().map(|event| event.point.node);
        let skeleton = layout.dominance().skeleton(layout.graph(), birth.node, nodes);
        let mut own = vec![SmallVec::<[usize; 4]>::new(); skeleton.blocks.len()];
        for (number, event) in events.iter().enumerate() {
            let block = skeleton.index[&event.point.node];
            if block > 0 || event.point >= birth {
                own[block].push(number);
            }
        }
        own.iter_mut().for_each(|own| own.sort_by_key(|&number| events[number].point));

        let before =
            events.iter().map(|event| smallvec![State::empty(); event.elements.len()]).collect();
        let mut history =
            History { events, birth, initial, skeleton, own, at_top: Vec::new(), before };
        history.at_top =
            dataflow::solve(&history.skeleton.graph, &history, smallvec![initial; width]);

        for (own, state) in history.own.iter().zip(&history.at_top) {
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

    /// The states at the top and at the end of each block of the skeleton, in the order of the text.
    pub fn blocks(&self) -> Vec<(Node, States, States)> {
        let solved = self.at_top.iter().enumerate().filter_map(|(block, top)| {
            let mut end = top.clone()?;
            self.transfer(block, &mut end);
            Some((self.skeleton.blocks[block], top.clone()?, end))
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
            let changes =
                |event: &Event| event.leaves.is_some() && event.elements.contains(&element);
            own.iter().copied().rfind(|&number| changes(&self.events[number]))
        };

        // Backwards from the event. Its own block may come up again, in a loop.
        let in_block =
            |node| self.skeleton.index.get(&node).map_or(&[][..], |&block| &self.own[block]);
        let start = self.events[number].point.node;
        let earlier = in_block(start).split(|&other| other == number).next().unwrap_or_default();
        let (mut queue, mut next) =
            (VecDeque::from([(start, earlier, None)]), FxHashMap::default());
        while let Some((node, own, after)) = queue.pop_front() {
            let cause = last_change(own);
            let born = (node == self.birth.node).then_some(self.initial);
            let state = cause.map_or(born, |cause| self.events[cause].leaves);
            if state.is_some_and(|state| state.intersects(wanted)) {
                let rest = successors(after, |&node| (node != start).then(|| next[&node]));
                let path: Vec<_> = [node].into_iter().chain(rest).collect();
                return (layout.path(self.birth.node, &path), cause);
            }
            for &from in layout.graph().predecessors(node).iter().filter(|_| state.is_none()) {
                next.entry(from).or_insert_with(|| {
                    queue.push_back((from, in_block(from), Some(node)));
                    node
                });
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
        self.own[block].iter().for_each(|&number| self.events[number].apply(states));
    }

    fn join(&self, states: &mut States, others: &States) -> bool {
        let grows = states.iter().zip(others).any(|(state, &other)| !state.contains(other));
        states.iter_mut().zip(others).for_each(|(state, &other)| *state |= other);
        grows
    }
}
