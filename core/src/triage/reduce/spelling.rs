//! What the edits need to know of each dialect: how it spells a jump or a value that means nothing, and
//! the rules of its real verifier that the checkers do not enforce. The longer answers are in [`machine`]
//! and [`super::cir`].

use rustc_hash::FxHashSet;

use super::machine;
use crate::dialect::{Module, cir, llvm, mir, sil};
use crate::ir::template::{SUCC, USE};
use crate::ir::{BlockId, Function, Op, OpId, Position, Props, Rewriter, Successor, ValueId};
use crate::text::among;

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
    let values =
        edge.as_ref().map_or(Vec::new(), |edge| rw[old].operands()[edge.args.clone()].to_vec());
    let list = |hole: char| vec![hole.to_string(); values.len()].join(", ");
    let jump = match module {
        Module::Mir(module) => {
            return machine::end_block(module, rw, old, edge.map(|edge| edge.block));
        }
        Module::Cir(_) if edge.is_none() => cir::new_op("cir.unreachable"),
        _ if edge.is_none() => Op::new("unreachable", Props::TERMINATOR, "unreachable"),
        Module::Llvm(_) => llvm::jump(),
        Module::Cir(_) if values.is_empty() => cir::new_op(format!("cir.br {SUCC}")),
        Module::Cir(_) => {
            let types: Vec<_> = edge
                .iter()
                .flat_map(|edge| rw[edge.block].args())
                .map(|&value| &*rw[value].ty)
                .collect();
            cir::new_op(format!("cir.br {SUCC}({} : {})", list(USE), types.join(", ")))
                .using(values.clone())
        }
        Module::Sil(module) if values.is_empty() => module.op(rw, &format!("br {SUCC}"), &[]),
        Module::Sil(module) => module.op(rw, &format!("br {SUCC}({})", list(sil::TYPED)), &values),
    };
    let edge = edge.map(|edge| Successor { args: 0..values.len(), ..Successor::plain(edge.block) });
    let mut jump = jump.going_to(edge);
    jump.lead = rw[old].lead.clone();
    rw.build(Position::Before(old)).add(jump);
    rw.erase(old);
    true
}

/// Leaves `value` without uses, if the dialect has something to put in their place.
pub fn stand_in(module: &Module<'_>, rw: &mut Rewriter, value: ValueId) -> bool {
    let mut uses = rw[value].uses().iter();
    let other = match module {
        _ if uses.len() == 0 => return true,
        Module::Llvm(_) => Some(rw.literal("poison")),
        Module::Cir(module) => super::cir::constant(module, rw, value),
        Module::Sil(_) => {
            // These are the operands whose type is known without being spelled.
            let is_typed = uses.all(|used| {
                matches!(
                    (&*rw[used.op].name, used.index),
                    ("cond_br", 0) | ("apply" | "try_apply", 1..)
                )
            });
            is_typed.then(|| rw.literal("undef"))
        }
        Module::Mir(_) => None,
    };
    other.map(|other| rw.replace_uses(value, other)).is_some()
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

/// Blocks that are named by a jump table, a `blockaddress` or a `goto`.
pub fn pinned_blocks(module: &Module<'_>, f: &Function) -> FxHashSet<BlockId> {
    let names: FxHashSet<&str> = match module {
        Module::Llvm(module) => {
            let addresses = module.text.split("blockaddress(").skip(1);
            addresses.filter_map(|rest| Some(rest.split(')').next()?.rsplit_once('%')?.1)).collect()
        }
        Module::Mir(_) => mir::header::block_names(&f.header).collect(),
        Module::Cir(_) => return super::cir::label_blocks(f),
        Module::Sil(_) => FxHashSet::default(),
    };
    f.blocks(f.body()).filter(|&block| names.contains(&*f[block].name)).collect()
}

/// The last touch after an edit. False if the real tool would refuse the function.
pub fn finish(module: &Module<'_>, rw: &mut Rewriter) -> bool {
    let Module::Cir(_) = module else { return true };
    super::cir::drop_idle_allocas(rw);
    super::cir::has_every_label(rw)
}

/// The declaration that can stand for the function with this `header`. MIR needs none.
pub fn declaration(module: &Module<'_>, header: &str) -> Option<String> {
    const LINKAGES: &str =
        "define private internal available_externally linkonce linkonce_odr weak weak_odr";
    let header = header.trim_ascii_end().rsplit_once('{')?.0.trim_ascii_end();
    let (before, rest) = header.split_at(header.find('@')?);
    let indent = &before[..before.len() - before.trim_ascii_start().len()];
    Some(match module {
        Module::Llvm(_) => {
            let words = before.split_ascii_whitespace().filter(|word| !among(LINKAGES, word));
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
            let types = parts
                .map(|part| part.split_once(':').map_or(part, |(_, ty)| ty.trim_ascii_start()));
            format!("{indent}cir.func private {name}{}", types.collect::<String>())
        }
        Module::Sil(_) => format!("{indent}sil {rest}"),
        Module::Mir(_) => return None,
    })
}
