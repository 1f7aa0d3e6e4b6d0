//! What the moves have made untrue, put right once when the last sweep is over.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::JumpTables;
use crate::dialect::mir::{header, make};
use crate::ir::{Event, Function, OpId, Props, Rewriter, StepKind, Subject, ValueId};
use crate::text::Span;

/// `killed` marks the last use of a register, and a use that moved down may now come after it.
pub fn clear_kill_flags(rw: &mut Rewriter) {
    let gone = rw.events().iter().filter_map(|event| match *event {
        Event::Moved(op) => Some(rw.dead_or_alive(op)),
        Event::Erased(op) => Some(rw.dead_or_alive(op)).filter(|op| op.is(Props::COPY)),
        _ => None,
    });
    let values: FxHashSet<ValueId> = gone.flat_map(|op| op.operands()).copied().collect();
    let uses_one = |&op: &OpId| rw[op].operands().iter().any(|value| values.contains(value));
    let users: Vec<_> = rw.walk(rw.body()).filter(uses_one).collect();

    let mut has_changed = false;
    for op in users {
        has_changed |= make::drop_kills(rw, op, |value| values.contains(&value));
    }
    if has_changed {
        rw.step(StepKind::Change, Subject::Function, |_| {
            "`killed` is taken off the registers whose uses have moved, as another use may now be the last"
                .to_owned()
        });
    }
}

/// Handwritten MIR may say `%bb.2.exit`, which is wrong once the number is that of another block.
pub fn drop_block_names(rw: &mut Rewriter) {
    let changed = rw
        .events()
        .iter()
        .filter_map(|event| if let Event::Changed(op) = *event { Some(op) } else { None });
    let mut seen = FxHashSet::default();
    for op in changed.filter(|&op| rw.contains(op) && seen.insert(op)).collect::<Vec<_>>() {
        make::drop_block_names(rw, op);
    }
}

/// The calls that the header names by the position of their block and their offset in it.
pub struct Places(Vec<([Span; 2], OpId)>);

impl Places {
    pub fn new(f: &Function) -> Places {
        let items = || {
            ["callSites", "calledGlobals"].into_iter().flat_map(|key| header::items(&f.header, key))
        };
        let calls: FxHashMap<_, _> =
            items().next().into_iter().flat_map(|_| calls(f)).map(|(op, at)| (at, op)).collect();
        let place = |item| {
            let numbers = [header::field(item, "bb")?, header::field(item, "offset")?];
            let call = calls.get(&[numbers[0].parse().ok()?, numbers[1].parse().ok()?])?;
            Some((numbers.map(|number| Span::of(number, &f.header)), *call))
        };
        Places(items().filter_map(place).collect())
    }
}

/// Each call, or tail call, with the position of its block and its offset there.
fn calls(f: &Function) -> impl Iterator<Item = (OpId, [usize; 2])> {
    let blocks = f.blocks(f.body()).enumerate();
    let ops = blocks.flat_map(|(block, id)| {
        f.ops(id).enumerate().map(move |(offset, op)| (op, [block, offset]))
    });
    ops.filter(|&(op, _)| f[op].is(Props::CALL | Props::TERMINATOR | Props::UNKNOWN))
}

/// Points the jump tables at the new blocks, and the places of calls at where the calls are now.
pub fn update_header(rw: &mut Rewriter, tables: &JumpTables, places: &Places) {
    let mut edits = Vec::new();
    let new_blocks: FxHashSet<_> = rw
        .events()
        .iter()
        .filter_map(|event| if let Event::Block(block) = *event { Some(block) } else { None })
        .collect();
    let listed =
        if tables.owners.is_empty() { Vec::new() } else { header::jump_tables(&rw.header) };
    for (&owner, entries) in
        listed.iter().filter_map(|&(table, entries)| Some((tables.owners.get(table)?, entries)))
    {
        let middles = rw
            .successors(owner)
            .iter()
            .map(|to| to.block)
            .filter(|block| new_blocks.contains(block));
        let detours: FxHashMap<&str, &str> = middles
            .map(|middle| (&*rw[rw.successors(middle)[0].block].name, &*rw[middle].name))
            .collect();
        for name in header::block_names(entries) {
            edits
                .extend(detours.get(name).map(|&new| (Span::of(name, &rw.header), new.to_owned())));
        }
    }
    if !places.0.is_empty() && !rw.events().is_empty() {
        let now: FxHashMap<_, _> = calls(rw).collect();
        for (ranges, at) in
            places.0.iter().filter_map(|(ranges, call)| Some((ranges, now.get(call)?)))
        {
            edits.extend(ranges.iter().copied().zip(at.map(|number| number.to_string())));
        }
    }
    if !edits.is_empty() {
        make::update_header(rw, edits);
    }
}
