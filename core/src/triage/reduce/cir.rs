//! The edits on ClangIR, where a constant is an op, an alloca may be an object, and a `goto` has no edge.

use rustc_hash::FxHashSet;

use super::Picker;
use crate::dialect::cir::{Kind, Module, definition, inside, kind, new_op, pointee, quoted_name};
use crate::ir::template::DEF;
use crate::ir::{BlockId, Event, Function, OpId, Position, Rewriter, ValueId};

/// A constant of the type of `value`, put where that is defined. Only for types whose constants every era spells alike.
pub fn constant(module: &Module<'_>, rw: &mut Rewriter, value: ValueId) -> Option<ValueId> {
    let op = rw[value]
        .defining_op()
        .filter(|&op| !matches!(kind(&rw[op]), Kind::Const | Kind::Alloca))?;
    let ty = rw[value].ty.clone();
    let attribute = match module.resolve(&ty) {
        _ if module.text.contains("cir.const(") => return None,
        "!cir.bool" => "#cir.bool<true>",
        full if full.starts_with("!cir.int<") || matches!(full, "!s32i" | "!u32i") => "#cir.int<0>",
        full if full.starts_with('!') && pointee(full).is_some() => "#cir.ptr<null>",
        _ => return None,
    };
    let mut constant = new_op(format!("{DEF} = cir.const {attribute} : {ty}"));
    constant.lead = rw[op].lead.clone();
    Some(rw.build(Position::Before(op)).add_value(constant, &ty))
}

/// An alloca goes with its last use. Left behind, it would be an object that is never destroyed.
pub fn drop_idle_allocas(rw: &mut Rewriter) {
    for event in rw.events().to_vec() {
        if let Event::LostUse(slot) = event
            && rw[slot].uses().is_empty()
            && definition(rw, slot, Kind::Alloca).is_some()
            && let Some(alloca) = rw[slot].defining_op()
        {
            rw.erase(alloca);
        }
    }
}

/// Whether the ops of `block`, the only one in a region of `holder`, mean anything outside it.
pub fn can_leave(f: &Function, holder: OpId, block: BlockId) -> bool {
    let needs_holder = |op: OpId| {
        matches!(kind(&f[op]), Kind::Break | Kind::Continue | Kind::Case | Kind::CatchParam)
    };
    f.terminator(block).is_some_and(|end| kind(&f[end]) == Kind::Yield)
        && match kind(&f[holder]) {
            Kind::Scope | Kind::If | Kind::CleanupScope => true,
            Kind::Try | Kind::Coroutine => false,
            _ => !f.walk(f[block].region()).any(needs_holder),
        }
}

/// The blocks of the labels that some op names.
pub fn label_blocks(f: &Function) -> FxHashSet<BlockId> {
    let targets = names(f, &JUMPS);
    let ops = f.walk(f.body()).map(|op| &f[op]);
    ops.filter(|op| kind(op) == Kind::Label && targets.contains(quoted_name(op)))
        .map(|op| op.block())
        .collect()
}

pub fn has_every_label(f: &Function) -> bool {
    names(f, &JUMPS).is_subset(&names(f, &[Kind::Label]))
}

const JUMPS: [Kind; 2] = [Kind::Goto, Kind::BlockAddress];

fn names<'a>(f: &'a Function, kinds: &[Kind]) -> FxHashSet<&'a str> {
    f.walk(f.body())
        .map(|op| &f[op])
        .filter(|op| kinds.contains(&kind(op)))
        .map(quoted_name)
        .collect()
}

/// Offers to empty each record whose members nothing looks at, so that their types can go.
pub fn hollow_records(text: &str, picker: &mut Picker) -> String {
    let looks_inside = |line: &&str| {
        ["_member", "_bitfield", "#cir.const_", "#cir.global_view"]
            .iter()
            .any(|word| line.contains(word))
            && !line.contains("cir.func ")
    };
    let opened: String = text.lines().filter(looks_inside).collect();
    let mut hollow = |line: &str| {
        let (alias, record) = line.split_once(" = !cir.").filter(|_| line.starts_with('!'))?;
        let (name, members) =
            (record.split('"').nth(1)?, inside(record, "{").filter(|list| list.contains('!'))?);
        // A record that is also spelled out elsewhere has to be the same there.
        let is_only = |name: String| text.matches(&name).count() == line.matches(&name).count();
        (picker.takes() && !opened.contains(alias) && is_only(format!("\"{name}\""))).then(|| {
            line.replacen(&format!("{{{members}}}"), "{}", 1).replacen(" padded {", " {", 1)
        })
    };
    text.split_inclusive('\n').map(|line| hollow(line).unwrap_or_else(|| line.to_owned())).collect()
}
