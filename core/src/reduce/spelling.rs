//! What the edits need to know of each dialect: how it spells a jump or a value that means nothing, and
//! the rules of its real verifier that the checkers do not enforce. MIR's longer answers are in [`machine`].

use rustc_hash::FxHashSet;

use super::machine;
use crate::dialect::cir::{self, Kind};
use crate::dialect::{Module, llvm, mir, sil};
use crate::ir::template::{SUCC, USE};
use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, Successor, ValueId};

/// Such an op goes only with the one that opens its scope.
pub fn ends_scope(op: &Op) -> bool {
    ["end_", "dealloc_stack", "dealloc_pack", "abort_apply", "ADJCALLSTACKUP"]
        .iter()
        .any(|start| op.name.starts_with(start))
        && !matches!(&*op.name, "end_lifetime" | "end_init_let_ref" | "end_cow_mutation")
}

/// Only an exception may lead to the block of such an op.
pub fn needs_unwinding(op: &Op) -> bool {
    op.is(Props::HEAD) && op.name != "cir.label" || op.name == "cir.eh.inflight_exception"
}

/// Replaces the terminator `old` by a jump to its successor `way`, or by a dead end. False if it cannot be.
pub fn end_block(module: &Module<'_>, rw: &mut Rewriter, old: OpId, way: Option<usize>) -> bool {
    let edge = way.map(|way| rw[old].successors()[way].clone());
    let values = edge.as_ref().map_or(Vec::new(), |edge| rw[old].operands()[edge.args.clone()].to_vec());
    let list = |hole: char| vec![hole.to_string(); values.len()].join(", ");
    let jump = match module {
        Module::Mir(module) => return machine::end_block(module, rw, old, edge.map(|edge| edge.block)),
        _ if rw[old].is(Props::HEAD) => return false,
        Module::Cir(_) if edge.is_none() => cir::new_op("cir.unreachable"),
        _ if edge.is_none() => Op::new("unreachable", Props::TERMINATOR, "unreachable"),
        Module::Llvm(_) => llvm::jump(),
        Module::Cir(_) if values.is_empty() => cir::new_op(format!("cir.br {SUCC}")),
        Module::Cir(_) => {
            let types: Vec<_> =
                edge.iter().flat_map(|edge| rw[edge.block].args()).map(|&value| &*rw[value].ty).collect();
            cir::new_op(format!("cir.br {SUCC}({} : {})", list(USE), types.join(", "))).using(values.clone())
        }
        Module::Sil(module) if values.is_empty() => module.op(rw, &format!("br {SUCC}"), &[]),
        Module::Sil(module) => module.op(rw, &format!("br {SUCC}({})", list(sil::TYPED)), &values),
    };
    let edge = edge.map(|edge| Successor { args: 0..values.len(), ..Successor::new(edge.block, "") });
    let mut jump = jump.going_to(edge);
    jump.lead = rw[old].lead.clone();
    rw.build(Position::Before(old)).add(jump);
    rw.erase(old);
    true
}

/// Leaves `value` without uses, if the dialect has something to put in their place.
pub fn stand_in(module: &Module<'_>, rw: &mut Rewriter, value: ValueId) -> bool {
    let mut uses = rw[value].uses().iter();
    let word = match module {
        _ if uses.len() == 0 => return true,
        Module::Llvm(_) => "poison",
        // These are the operands whose type is known without being spelled.
        Module::Sil(_)
            if uses.all(|used| {
                matches!((&*rw[used.op].name, used.index), ("cond_br", 0) | ("apply" | "try_apply", 1..))
            }) =>
        {
            "undef"
        }
        _ => return false,
    };
    let literal = rw.literal(word);
    rw.replace_uses(value, literal);
    true
}

/// Makes an op that has to stay depend on nothing.
pub fn hollow_out(module: &Module<'_>, rw: &mut Rewriter, op: OpId) {
    if let Module::Mir(_) = module {
        machine::hollow_out(rw, op);
    }
}

/// The ops that depend on `op` other than through its results.
pub fn hidden_users(module: &Module<'_>, f: &Function, op: OpId) -> Vec<OpId> {
    if let Module::Mir(_) = module { machine::readers(f, op) } else { Vec::new() }
}

pub fn remove_incoming(module: &Module<'_>, rw: &mut Rewriter, phi: OpId, index: usize) {
    if let Module::Mir(_) = module {
        machine::remove_incoming(rw, phi, index)
    } else {
        llvm::remove_incoming(rw, phi, index)
    }
}

/// Makes `first` ready to take the ops of `second`. False if it cannot.
pub fn open_end(module: &Module<'_>, rw: &mut Rewriter, first: BlockId, second: BlockId) -> bool {
    match module {
        Module::Mir(_) => machine::open_end(rw, first, second),
        _ => rw
            .terminator(first)
            .is_some_and(|jump| rw[jump].name.ends_with("br") && rw[jump].results().is_empty()),
    }
}

/// Removes the `jump` that is left at the end of two merged blocks.
pub fn close_end(module: &Module<'_>, rw: &mut Rewriter, jump: OpId) {
    if let Module::Mir(_) = module { machine::close_end(rw, jump) } else { rw.erase(jump) }
}

/// Whether `branch` may lead to a block with other predecessors. SIL allows no critical edge.
pub fn may_redirect(module: &Module<'_>, branch: &Op) -> bool {
    match module {
        Module::Llvm(_) | Module::Cir(_) => !branch.is(Props::CALL),
        Module::Sil(_) => branch.name == "br",
        Module::Mir(_) => false,
    }
}

/// Whether the ops of `block`, the only one in a region of `holder`, mean anything outside it.
pub fn can_leave(f: &Function, holder: OpId, block: BlockId) -> bool {
    let needs_holder =
        |op: OpId| matches!(cir::kind(&f[op]), Kind::Break | Kind::Continue | Kind::Case | Kind::CatchParam);
    f.terminator(block).is_some_and(|end| cir::kind(&f[end]) == Kind::Yield)
        && (matches!(cir::kind(&f[holder]), Kind::Scope | Kind::If | Kind::CleanupScope)
            || !f.walk(f[block].region()).any(needs_holder))
        && !matches!(cir::kind(&f[holder]), Kind::Try | Kind::Coroutine)
}

/// Blocks that are named by a jump table, a `blockaddress` or a `goto`.
pub fn pinned_blocks(module: &Module<'_>, f: &Function) -> FxHashSet<BlockId> {
    let names: FxHashSet<&str> = match module {
        Module::Llvm(module) => {
            let addresses = module.text.split("blockaddress(").skip(1);
            addresses.filter_map(|rest| Some(rest.split(')').next()?.rsplit_once('%')?.1)).collect()
        }
        Module::Mir(_) => mir::header::block_names(&f.header).collect(),
        Module::Cir(_) => {
            let labels = f.walk(f.body()).filter(|&op| cir::kind(&f[op]) == Kind::Label);
            let is_target = |&op: &OpId| targets(f).any(|name| Some(name) == label(&f[op]));
            return labels.filter(is_target).map(|op| f[op].block()).collect();
        }
        Module::Sil(_) => FxHashSet::default(),
    };
    f.blocks(f.body()).filter(|&block| names.contains(&*f[block].name)).collect()
}

/// Every `cir.goto` still has its label.
pub fn is_sound(module: &Module<'_>, f: &Function) -> bool {
    !matches!(module, Module::Cir(_)) || {
        let labels = f.walk(f.body()).filter(|&op| cir::kind(&f[op]) == Kind::Label);
        let labels: FxHashSet<_> = labels.filter_map(|op| label(&f[op])).collect();
        targets(f).all(|name| labels.contains(name))
    }
}

fn targets(f: &Function) -> impl Iterator<Item = &str> {
    let jumps = f.walk(f.body()).filter(|&op| matches!(cir::kind(&f[op]), Kind::Goto | Kind::BlockAddress));
    jumps.filter_map(|op| label(&f[op]))
}

fn label(op: &Op) -> Option<&str> {
    op.text().split('"').nth(1)
}

/// The declaration that can stand for the function with this `header`. MIR needs none.
pub fn declaration(module: &Module<'_>, header: &str) -> Option<String> {
    const LINKAGES: &str = "define private internal available_externally linkonce linkonce_odr weak weak_odr";
    let header = header.trim_ascii_end().rsplit_once('{')?.0.trim_ascii_end();
    let (before, rest) = header.split_at(header.find('@')?);
    let indent = &before[..before.len() - before.trim_ascii_start().len()];
    Some(match module {
        Module::Llvm(_) => {
            let words = before
                .split_ascii_whitespace()
                .filter(|word| !LINKAGES.split(' ').any(|linkage| linkage == *word));
            let (mut depth, mut in_name) = (0, false);
            let end = rest.find(|c| {
                in_name ^= c == '"';
                depth += if in_name { 0 } else { i32::from(c == '(') - i32::from(c == ')') };
                c == ')' && depth == 0 && !in_name
            })?;
            format!("{indent}declare {} {}", words.collect::<Vec<_>>().join(" "), &rest[..=end])
        }
        Module::Cir(_) => {
            let mut parts = rest.split('%');
            let name = parts.next()?;
            let types = parts.map(|part| part.split_once(':').map_or(part, |(_, ty)| ty.trim_ascii_start()));
            format!("{indent}cir.func private {name}{}", types.collect::<String>())
        }
        Module::Sil(_) => format!("{indent}sil {rest}"),
        Module::Mir(_) => return None,
    })
}
