//! Splits an edge of MIR. The new block goes right after the old one, which changes where that falls through
//! to, so its branches are written again as LLVM would write them.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::dialect::mir::{self, Ending, Instruction, Kind, Machine, Table, header};
use crate::ir::template::{BLOCK, SUCC};
use crate::ir::{BlockId, EdgeIndex, Function, Op, OpId, Position, Props, Rewriter};
use crate::text::Finding;

/// The numbers of the jump tables that only one block jumps through, with that block. They can be changed.
#[derive(Default)]
pub struct JumpTables {
    pub owners: FxHashMap<CompactString, BlockId>,
    tables: FxHashMap<BlockId, CompactString>,
}

impl JumpTables {
    pub fn new(machine: &Machine, f: &Function) -> JumpTables {
        let mut users: FxHashMap<&str, Vec<BlockId>> = FxHashMap::default();
        for block in
            f.blocks(f.body()).filter(|_| machine.table.is_some_and(|table| table.redirects_tables))
        {
            let last = f
                .ops_backwards(block)
                .map(|op| &f[op])
                .find(|op| !op.is(Props::IMPLICIT | Props::DEBUG));
            if let Some(jump) = last
                .filter(|op| op.is(Props::TERMINATOR) && machine.kind(&op.name) == Kind::Dispatch)
            {
                // A jump to an address of unknown origin could go through any of them.
                let Some(table) = table_behind(f, jump) else { return JumpTables::default() };
                users.entry(table).or_default().push(block);
            }
        }
        let listed = if users.is_empty() { Vec::new() } else { header::jump_tables(&f.header) };
        let owned = listed.iter().filter_map(|&(table, _)| match users.get(table)?[..] {
            [block] => Some((CompactString::from(table), block)),
            _ => None,
        });
        JumpTables {
            owners: owned.clone().collect(),
            tables: owned.map(|(table, block)| (block, table)).collect(),
        }
    }
}

/// Position-independent code adds the table's address to the entry before it jumps.
fn table_behind<'f>(f: &'f Function, jump: &'f Op) -> Option<&'f str> {
    let sources = |op: &'f Op| {
        op.operands().iter().filter_map(|&value| f[value].defining_op()).map(|op| &f[op])
    };
    let addends = sources(jump).filter(|op| op.name.starts_with("ADD")).flat_map(sources);
    std::iter::once(jump).chain(addends).find_map(|op| {
        op.text().split_once("%jump-table.")?.1.split(|c: char| !c.is_ascii_digit()).next()
    })
}

/// Why no edge out of `from` can be split.
pub fn objection(
    machine: &Machine,
    tables: &JumpTables,
    f: &Function,
    from: BlockId,
) -> Option<&'static str> {
    if machine.table.is_none() {
        return Some("the branches of this target are not known");
    } else if tables.tables.contains_key(&from) {
        return None;
    }
    let Some(ending) = Ending::of(machine, f, from) else {
        return Some("its terminator cannot be redirected");
    };
    let otherwise = default_target(f, from, &ending);
    let is_doubled =
        ending.branches.iter().any(|&branch| Some(f[branch].mentions()[0]) == otherwise);
    (is_doubled && ending.branches.len() == 1)
        .then_some("both sides of its branch lead to one block")
}

/// Where control goes when no conditional branch is taken.
fn default_target(f: &Function, block: BlockId, ending: &Ending) -> Option<BlockId> {
    let is_successor = |&next: &BlockId| f.successors(block).iter().any(|to| to.block == next);
    let next = || {
        f[block].next().filter(is_successor).filter(|&next| !f[next].label.contains("landing-pad"))
    };
    ending.jump.map(|jump| f[jump].mentions()[0]).or_else(next)
}

/// There must be no [`objection`].
pub fn split(
    machine: &Machine,
    rw: &mut Rewriter,
    index: &mut EdgeIndex,
    from: BlockId,
    to: BlockId,
) -> Result<BlockId, Finding> {
    let table = machine.table.expect("the branches are known");
    let ending = Ending::of(machine, rw, from);
    let otherwise = ending.as_ref().and_then(|ending| default_target(rw, from, ending));
    let (list, jump) = (successor_list(rw, to), jump(table, rw, from));
    let middle = rw.split_edge(index, from, to, list)?;
    rw.set_label(middle, &label(rw, middle, to));
    if rw[middle].next() != Some(to) {
        rw.build(Position::Start(middle)).add(jump.blank_copy().mentioning([to]));
    }
    let (Some(ending), Some(otherwise)) = (ending, otherwise) else { return Ok(middle) };
    let falls_into_middle = otherwise == to
        || matches!(ending.branches[..], [only] if negate(table, rw, only, otherwise));
    match ending.jump {
        Some(old) if falls_into_middle => rw.erase(old),
        None if !falls_into_middle => {
            let list = rw[from].last_op().expect("it has a list of successors");
            rw.build(Position::Before(list)).add(jump.mentioning([otherwise]));
        }
        _ => {}
    }
    Ok(middle)
}

/// For a block whose only successor is `to`, and so has the same live-ins.
fn successor_list(f: &Function, to: BlockId) -> Op {
    let mut list = mir::successor_list(format!("successors: %{SUCC}(0x80000000)"));
    let live: Vec<_> = mir::live_ins(f, to).collect();
    list.trail.extend((!live.is_empty()).then(|| format!("\nliveins: {}", live.join(", "))));
    list
}

/// A block inside a call sequence says how much of the stack that has taken.
fn label(f: &Function, block: BlockId, to: BlockId) -> String {
    let frame = f[to]
        .label
        .split(['(', ',', ')'])
        .map(str::trim)
        .find(|part| part.starts_with("call-frame-size"));
    format!("{}{}:", f[block].name, frame.map(|frame| format!(" ({frame})")).unwrap_or_default())
}

/// A jump, still without its target, at the source location of the branches of `block`.
fn jump(table: &Table, f: &Function, block: BlockId) -> Op {
    let branches =
        f.ops_backwards(block).map(|op| &f[op]).take_while(|op| op.is(Props::TERMINATOR));
    let last = branches.last().expect("it has a list of successors");
    let it = Instruction::of(last);
    let location =
        it.location().map_or("", |location| &last.text()[it.place_with_comma(location).start..]);
    let location = if location.starts_with(',') { location } else { "" };
    Op::new(table.jump, Props::TERMINATOR, format!("{} %{BLOCK}{location}", table.jump))
        .at(last.span)
}

/// Makes `branch` go to `target` when it used not to branch, if the table knows how.
fn negate(table: &Table, rw: &mut Rewriter, branch: OpId, target: BlockId) -> bool {
    let Some((place, opposite)) = Instruction::read(rw[branch].text())
        .and_then(|it| (table.negate)(&it).map(|(part, opposite)| (it.place(part), opposite)))
    else {
        return false;
    };
    let mut text = rw[branch].text().to_owned();
    text.replace_range(place, &opposite);
    let opcode = Instruction::read(&text).map_or("", |it| it.opcode);
    let negated =
        Op::new(opcode, rw[branch].props, &*text).using(rw[branch].operands().iter().copied());
    rw.rewrite(branch, negated.mentioning([target]));
    true
}
