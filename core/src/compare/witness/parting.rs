//! The instructions at which two runs first go apart.

use rustc_hash::FxHashMap;

use crate::analysis::Matching;
use crate::compare::pair::{Pair, Side};
use crate::compare::replay::{Difference, Found};
use crate::compare::search::address;
use crate::dialect::llvm::view::Instruction;
use crate::exec::llvm::{Outcome, Step, Value};
use crate::ir::{OpId, ValueId};
use crate::text::Span;

/// One for each version. The runs have been recorded.
pub fn parting(pair: &Pair<'_>, found: &Found) -> [Option<OpId>; 2] {
    let seen = [0, 1].map(|side| where_it_shows(pair.sides()[side], found, side));
    first_disagreement(pair, found, seen[1]).map_or(seen, |ops| ops.map(Some))
}

/// The first instruction that both run and that gives another value or takes another way, up to `end`.
fn first_disagreement(pair: &Pair<'_>, found: &Found, end: Option<OpId>) -> Option<[OpId; 2]> {
    let (old, new) = (pair.before.function, pair.after.function);
    let matching = Matching::new(old, new);
    let [old_path, new_path] = found.records.each_ref().map(|record| &record.run.path[..]);
    let mut turns = FxHashMap::<OpId, Vec<usize>>::default();
    for (at, step) in old_path.iter().enumerate().rev() {
        turns.entry(step.op).or_default().push(at);
    }

    // An instruction that a pass replaces leaves its name to the new one. Numbers tell nothing.
    let is_named =
        |value: &ValueId| !new[*value].name[1..].starts_with(|c: char| c.is_ascii_digit());
    let names =
        pair.before.ops.iter().filter_map(|&op| Some((&old[*old[op].results().first()?].name, op)));
    let names: FxHashMap<_, _> = names.collect();
    let namesake = |op: OpId| {
        names.get(&new[new[op].results().first().copied().filter(is_named)?].name).copied()
    };
    let type_of = |side: &Side<'_>, op| side.module.result_type(side.instruction(op)?);

    let last = new_path.iter().rposition(|step| Some(step.op) == end).unwrap_or(new_path.len());
    for (at, step) in new_path.iter().enumerate().take(last + 1) {
        let Some(partner) = matching.old_op(step.op).or_else(|| namesake(step.op)) else {
            continue;
        };
        let Some(turn) = turns.get_mut(&partner).and_then(Vec::pop) else { continue };
        let disagrees = match (&old_path[turn].value, &step.value) {
            (Some(a), Some(b)) if !new[step.op].results().is_empty() => {
                type_of(&pair.before, partner) == type_of(&pair.after, step.op)
                    && is_other(found, a, b)
            }
            _ => old_path.get(turn + 1).zip(new_path.get(at + 1)).is_some_and(|(a, b)| {
                let is_offered =
                    |block| new[step.op].successors().iter().any(|to| to.block == block);
                matching
                    .new_block(a.block)
                    .is_some_and(|block| block != b.block && is_offered(block))
            }),
        };
        if disagrees {
            return Some([partner, step.op]);
        }
    }
    None
}

fn is_other(found: &Found, old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Poison(_), _) => false,
        (Value::Aggregate(old), Value::Aggregate(new)) => {
            old.iter().zip(new.iter()).any(|(old, new)| is_other(found, old, new))
        }
        (_, Value::Poison(_)) => true,
        (Value::Pointer(pointer), _) if !found.scene.is_given(pointer.object) => false,
        _ => old.is_fixed() && old != new,
    }
}

/// The instruction of version `index` that the difference shows at, or that gives the value for it.
fn where_it_shows(side: &Side<'_>, found: &Found, index: usize) -> Option<OpId> {
    let record = &found.records[index];
    let last = record.run.path.last().map(|step| step.op);
    let at = |span: Span| side.ops.iter().copied().find(|&op| side.function[op].span == span);
    let shown = match found.difference {
        Difference::Call(number) | Difference::Memory { call: Some(number), .. } => {
            record.noticed.get(number).and_then(|event| at(event.span))
        }
        Difference::OtherCall(numbers) => at(record.others[numbers[index]].span),
        Difference::Memory { call: None, places } => {
            let mut values: FxHashMap<_, _> =
                side.parameters().iter().copied().zip(&found.scene.arguments).collect();
            let (object, offset) = places[index];
            let byte = record.run.memory[object].address + offset;
            let mut writer = None;
            for Step { op, value, .. } in &record.run.path {
                if let Some(Instruction::Store { pointer, value, .. }) = side.instruction(*op)
                    && let Some(to) = address(side, &found.scene, &values, pointer)
                    && let Some(layout) = side.module.layout(&value.ty)
                    && byte.wrapping_sub(to.address) < layout.store_size
                {
                    writer = Some(*op);
                }
                values.extend(side.function[*op].results().first().copied().zip(value.as_ref()));
            }
            writer
        }
        Difference::Ending => match (&record.run.outcome, side.instruction(last?)) {
            (Outcome::Returned(_), Some(Instruction::Return { value: Some(value) })) => {
                value.local().and_then(|value| side.function[value].defining_op())
            }
            _ => None,
        },
        Difference::Freed(_) => None,
    };
    shown.or(last)
}
