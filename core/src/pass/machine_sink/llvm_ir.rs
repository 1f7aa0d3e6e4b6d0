//! LLVM IR as a target for sinking.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::shares;
use super::target::{DebugInfo, Target};
use crate::analysis::{Cfg, Cycles, Node};
use crate::dialect::llvm::{self, debug, memory};
use crate::ir::{BlockId, Function, Op, OpId, Props, Rewriter, Successor, Use};
use crate::text::Finding;

pub struct LlvmIr<'a> {
    module: &'a llvm::Module<'a>,
    /// The blocks that inline assembly may jump to.
    asm_targets: FxHashSet<BlockId>,
    has_poison: bool,
}

impl<'a> LlvmIr<'a> {
    pub fn new(module: &'a llvm::Module<'a>, f: &Function) -> Self {
        let indirect =
            f.blocks(f.body()).flat_map(|block| f.successors(block)).filter(|to| to.label == "indirect");
        LlvmIr {
            module,
            asm_targets: indirect.map(|to| to.block).collect(),
            // `poison` is younger than typed pointers, but older than opaque ones.
            has_poison: f.header.contains("ptr") || f.walk(f.body()).any(|op| f[op].name.starts_with('#')),
        }
    }

    /// How control gets into `block` other than by a branch.
    fn hidden_entry(&self, f: &Function, block: BlockId) -> Option<&'static str> {
        let first = f.ops(block).find(|&op| !f[op].is(Props::PHI | Props::DEBUG));
        if first.is_some_and(|op| f[op].is(Props::HEAD)) {
            Some("that is a landing pad")
        } else {
            self.asm_targets.contains(&block).then_some("inline assembly jumps there")
        }
    }
}

/// As LLVM names a block on an edge, unless one of its ends has only a number.
fn name_for_edge(from: &str, to: &str) -> Option<String> {
    let quote = if from.starts_with('"') || to.starts_with('"') { "\"" } else { "" };
    let has_names = from.parse::<u32>().is_err() && to.parse::<u32>().is_err();
    has_names.then(|| format!("{quote}{}.{}_crit_edge{quote}", from.trim_matches('"'), to.trim_matches('"')))
}

impl Target for LlvmIr<'_> {
    /// From `!prof`, or else by LLVM's guesses: loops go on, and exceptions and dead ends are rare.
    fn odds(&self, f: &Function, cfg: &Cfg, cycles: &Cycles, node: Node) -> Vec<f64> {
        let edges = f.successors(cfg.block(node));
        if cfg.successors(node).len() < 2 {
            return vec![1.0; cfg.successors(node).len()];
        }
        let guess = |to: &Successor| match f.terminator(to.block).map(|op| &*f[op].name) {
            _ if to.label == "unwind" => 1e-6,
            Some("unreachable") => 1e-6,
            _ if cycles.left_by(node, cfg.node(to.block)).is_some() => 1.0 / 31.0,
            _ => 1.0,
        };
        let is_profiled =
            edges.iter().all(|to| to.weight.is_some()) && edges.iter().any(|to| to.weight > Some(0));
        let mut weights: FxHashMap<Node, f64> = FxHashMap::default();
        for to in edges {
            *weights.entry(cfg.node(to.block)).or_default() +=
                to.weight.filter(|_| is_profiled).map_or_else(|| guess(to), f64::from);
        }
        shares(cfg.successors(node), &weights)
    }

    fn bars(&self, f: &Function, _op: OpId, block: BlockId) -> Option<&'static str> {
        self.hidden_entry(f, block)
    }

    fn may_alias(&self, f: &Function, load: OpId, store: OpId) -> bool {
        memory::may_alias(self.module, f, &f[load], &f[store])
    }

    fn forbids_split(&self, f: &Function, from: BlockId, to: BlockId) -> Option<&'static str> {
        self.hidden_entry(f, to).or(match f.terminator(from).map(|op| &*f[op].name) {
            Some("br" | "switch" | "invoke" | "callbr") => None,
            Some("indirectbr") => Some("an `indirectbr` jumps to an address, which cannot be redirected"),
            _ => Some("its terminator cannot be redirected"),
        })
    }

    fn split(&self, rw: &mut Rewriter, from: BlockId, to: BlockId) -> Result<BlockId, Finding> {
        let middle = rw.split_edge(from, to, llvm::jump())?;
        if let Some(name) = name_for_edge(&rw[from].name, &rw[to].name) {
            rw.name_block(middle, &name);
        }
        // Several cases of a switch have become one edge.
        let is_merged = rw.successors(from).iter().filter(|edge| edge.block == middle).nth(1).is_some();
        for phi in rw.phis(to).take_while(|_| is_merged).collect::<Vec<_>>() {
            let entries: Vec<_> =
                (0..rw[phi].mentions().len()).filter(|&entry| rw[phi].mentions()[entry] == middle).collect();
            entries.into_iter().skip(1).rev().for_each(|entry| llvm::remove_incoming(rw, phi, entry));
        }
        Ok(middle)
    }

    fn location<'t>(&self, template: &'t str) -> Option<(&'t str, String)> {
        let place = debug::location(template)?;
        Some((&template[place.clone()], [&template[..place.start], &template[place.end..]].concat()))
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
