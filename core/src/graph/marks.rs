//! How two versions of a function differ.

use rustc_hash::FxHashMap;

use crate::analysis::Matching;
use crate::ir::{BlockId, Event, Function, OpId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Added,
    Removed,
    Moved,
    Changed,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Mark::Added => "added",
            Mark::Removed => "removed",
            Mark::Moved => "moved",
            Mark::Changed => "changed",
        }
    }

    /// So that colour is not the only way to tell.
    pub fn sign(self) -> char {
        match self {
            Mark::Added => '+',
            Mark::Removed => '−',
            Mark::Moved => '↕',
            Mark::Changed => '~',
        }
    }
}

/// The marks on one of the two versions.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub ops: FxHashMap<OpId, Mark>,
    pub blocks: FxHashMap<BlockId, Mark>,
}

impl Marks {
    /// For `before` and for `after`, which the rewriter made from it with these `events`.
    pub fn from_events(before: &Function, after: &Function, events: &[Event]) -> [Marks; 2] {
        let mut marks = [Marks::default(), Marks::default()];
        for &event in events {
            match event {
                Event::Created(op) | Event::Erased(op) | Event::Moved(op) | Event::Changed(op) => {
                    let (sides, mark) = match (before.contains(op), after.contains(op)) {
                        (false, true) => (1..2, Mark::Added),
                        (true, false) => (0..1, Mark::Removed),
                        (true, true) if event == Event::Moved(op) => (0..2, Mark::Moved),
                        (true, true) if marks[0].ops.get(&op) != Some(&Mark::Moved) => {
                            (0..2, Mark::Changed)
                        }
                        _ => continue,
                    };
                    marks[sides].iter_mut().for_each(|side| side.ops.extend([(op, mark)]));
                }
                Event::Block(block) => {
                    match (before.contains_block(block), after.contains_block(block)) {
                        (false, true) => marks[1].blocks.extend([(block, Mark::Added)]),
                        (true, false) => marks[0].blocks.extend([(block, Mark::Removed)]),
                        _ => {}
                    }
                }
                Event::LostUse(_) => {}
            }
        }
        marks
    }

    /// For two listings that were read apart.
    pub fn from_matching(old: &Function, new: &Function, matching: &Matching) -> [Marks; 2] {
        let (mut before, mut after) = (Marks::default(), Marks::default());
        before.ops.extend(
            old.walk(old.body())
                .filter(|&op| matching.new_op(op).is_none())
                .map(|op| (op, Mark::Removed)),
        );
        for op in new.walk(new.body()) {
            let mark = match matching.old_op(op) {
                None => Mark::Added,
                Some(_) if matching.is_moved(op) => Mark::Moved,
                Some(_) if matching.is_changed(op) => Mark::Changed,
                Some(_) => continue,
            };
            after.ops.insert(op, mark);
            before.ops.extend(matching.old_op(op).map(|partner| (partner, mark)));
        }
        before.blocks.extend(
            old.blocks(old.body())
                .filter(|&block| matching.new_block(block).is_none())
                .map(|block| (block, Mark::Removed)),
        );
        after.blocks.extend(
            new.blocks(new.body())
                .filter(|&block| matching.old_block(block).is_none())
                .map(|block| (block, Mark::Added)),
        );
        [before, after]
    }
}
