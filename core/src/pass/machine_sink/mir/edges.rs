//! Splits an edge of MIR. The new block goes right after the old one, which changes where that falls through
//! to, so its branches are written again as LLVM would write them.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::dialect::mir::view::{Ending, Instruction};
use crate::dialect::mir::{Machine, Role, Table, header, make};
use crate::ir::{BlockId, EdgeIndex, Function, Op, Position, Props, Rewriter};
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
                .filter(|op| op.is(Props::TERMINATOR) && machine.role(&op.name) == Role::Dispatch)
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
    std::iter::once(jump).chain(addends).find_map(|op| Instruction::of(op).jump_table())
}

/// Why no edge out of `from` can be split.
pub fn objection(
    machine: &Machine,
    tables: &JumpTables,
    f: &Function,
    from: BlockId,
) -> Option<&'static str> {
    if tables.tables.contains_key(&from) {
        return None;
    }
    let Some(ending) = Ending::of(machine, f, from) else {
        return Some("its terminator cannot be redirected");
    };
    let otherwise = ending.otherwise(f, from);
    let is_doubled =
        ending.branches.iter().any(|&branch| Some(f[branch].mentions()[0]) == otherwise);
    (is_doubled && ending.branches.len() == 1)
        .then_some("both sides of its branch lead to one block")
}

/// There must be no [`objection`].
pub fn split(
    machine: &Machine,
    table: &Table,
    rw: &mut Rewriter,
    index: &mut EdgeIndex,
    from: BlockId,
    to: BlockId,
) -> Result<BlockId, Finding> {
    let ending = Ending::of(machine, rw, from);
    let otherwise = ending.as_ref().and_then(|ending| ending.otherwise(rw, from));

    let middle = rw.split_edge(index, from, to, make::list_of_edge(rw, to))?;
    make::label_edge(rw, middle, to);
    if rw[middle].next() != Some(to) {
        let jump = make::jump(table, rw, Some(from), to);
        rw.build(Position::Start(middle)).add(jump);
    }

    // `from` now falls into the new block. A lone branch to that is turned round.
    let (Some(ending), Some(otherwise)) = (ending, otherwise) else { return Ok(middle) };
    let mut may_fall_through = otherwise == to;
    if !may_fall_through
        && let [only] = ending.branches[..]
        && let Some(negated) = make::negated(table, &rw[only], otherwise)
    {
        rw.rewrite(only, negated);
        may_fall_through = true;
    }

    match ending.jump {
        Some(jump) if may_fall_through => rw.erase(jump),
        None if !may_fall_through => {
            let list = rw[from].last_op().expect("it has a list of successors");
            let jump = make::jump(table, rw, Some(from), otherwise);
            rw.build(Position::Before(list)).add(jump);
        }
        _ => {}
    }
    Ok(middle)
}
