//! LLVM IR as a target for sinking.

use rustc_hash::FxHashMap;

use super::target::{DebugInfo, Target};
use crate::dialect::llvm::{self, debug, memory};
use crate::ir::{
    BlockId, EdgeIndex, EdgeKind, Function, Op, OpId, Props, Rewriter, Successor, Use,
};
use crate::text::Finding;

pub struct LlvmIr<'a> {
    module: &'a llvm::Module<'a>,
    /// The blocks that control gets into other than by a branch, and how.
    hidden_entries: FxHashMap<BlockId, &'static str>,
    has_poison: bool,
}

impl<'a> LlvmIr<'a> {
    pub fn new(module: &'a llvm::Module<'a>, f: &Function) -> Self {
        let mut hidden_entries = FxHashMap::default();
        for block in f.blocks(f.body()) {
            let first = f.ops(block).map(|op| &f[op]).find(|op| !op.is(Props::PHI | Props::DEBUG));
            hidden_entries.extend(
                first.filter(|op| op.is(Props::HEAD)).map(|_| (block, "that is a landing pad")),
            );
            let indirect = f.successors(block).iter().filter(|to| to.kind == EdgeKind::Indirect);
            hidden_entries.extend(indirect.map(|to| (to.block, "inline assembly jumps there")));
        }
        LlvmIr {
            module,
            hidden_entries,
            // `poison` is younger than typed pointers, but older than opaque ones.
            has_poison: f.header.contains("ptr")
                || f.walk(f.body()).any(|op| f[op].name.starts_with('#')),
        }
    }
}

/// As LLVM names a block on an edge, unless one of its ends has only a number.
fn name_for_edge(from: &str, to: &str) -> Option<String> {
    let quote = if from.starts_with('"') || to.starts_with('"') { "\"" } else { "" };
    let has_names = from.parse::<u32>().is_err() && to.parse::<u32>().is_err();
    has_names.then(|| {
        format!("{quote}{}.{}_crit_edge{quote}", from.trim_matches('"'), to.trim_matches('"'))
    })
}

impl Target for LlvmIr<'_> {
    /// As LLVM guesses: loops go on, and exceptions and dead ends are rare.
    fn guess(&self, f: &Function, edge: &Successor, leaves_loop: bool) -> f64 {
        if edge.kind == EdgeKind::Unwind
            || f.terminator(edge.block).is_some_and(|op| f[op].name == "unreachable")
        {
            1e-6
        } else if leaves_loop {
            1.0 / 31.0
        } else {
            1.0
        }
    }

    fn bars(&self, _f: &Function, _op: OpId, block: BlockId) -> Option<&'static str> {
        self.hidden_entries.get(&block).copied()
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool {
        memory::may_alias(self.module, f, &f[load], &f[store])
    }

    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str> {
        self.hidden_entries.get(&to).copied().or(match f.terminator(from).map(|op| &*f[op].name) {
            Some("br" | "switch" | "invoke" | "callbr") => None,
            Some("indirectbr") => {
                Some("an `indirectbr` jumps to an address, which cannot be redirected")
            }
            _ => Some("its terminator cannot be redirected"),
        })
    }

    fn split(
        &self,
        rw: &mut Rewriter,
        index: &mut EdgeIndex,
        from: BlockId,
        to: BlockId,
    ) -> Result<BlockId, Finding> {
        let cases = index.edges(rw, from, to).len();
        let middle = rw.split_edge(index, from, to, llvm::jump())?;
        if let Some(name) = name_for_edge(&rw[from].name, &rw[to].name) {
            rw.name_block(middle, &name);
        }
        // Several cases of a switch have become one edge.
        if cases > 1 {
            for phi in rw.phis(to).collect::<Vec<_>>() {
                let mut repeats: Vec<bool> =
                    rw[phi].mentions().iter().map(|&block| block == middle).collect();
                repeats
                    .iter_mut()
                    .filter(|is_middle| **is_middle)
                    .take(1)
                    .for_each(|first| *first = false);
                llvm::remove_entries(rw, phi, |entry| repeats[entry]);
            }
            index.forget_phis(to);
        }
        Ok(middle)
    }

    fn location<'o>(&self, op: &'o Op) -> Option<&'o str> {
        debug::location(op.text()).map(|place| &op.text()[place])
    }

    fn drop_location(&self, rw: &mut Rewriter, op: OpId) {
        let mut text = rw[op].text().to_owned();
        text.replace_range(debug::location(&text).unwrap_or_default(), "");
        rw.set_text(op, text);
    }

    fn debug_info(&self, op: &Op) -> DebugInfo {
        match debug::variable(op) {
            _ if debug::is_declaration(op) => DebugInfo::Address,
            Some(variable) if debug::is_value(op) => DebugInfo::Value(variable),
            _ => DebugInfo::Other,
        }
    }

    fn forget(&self, rw: &mut Rewriter, used: Use) {
        let nothing = rw.literal(if self.has_poison { "poison" } else { "undef" });
        rw.set_operand(used.op, used.index as usize, nothing);
    }
}
