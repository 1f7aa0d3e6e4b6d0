//! What the nodes and regions are called in the picture and in the paths of findings.

use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;

use super::Control;
use crate::dialect::cir::renumber::Names;
use crate::dialect::cir::view::{Role, case_of, quoted_name, roles, symbol_in};
use crate::dialect::cir::{Kind, kind};
use crate::dialect::{Flow, FlowEdge, FlowNode};
use crate::ir::{Function, Op, Props, RegionId};

impl Control {
    /// A node that begins a block of the text has the name of that block. The others are named as Clang
    /// names blocks: `if.then`, `while.cond`, `scope.end`, and `if.then.2` for the next of that name.
    fn names(&self, f: &Function) -> Vec<CompactString> {
        let (parts, mut names) = (self.parts(f), Names::default());
        let wanted = self.nodes.iter().map(|run| {
            let (block, first) = (&f[run.block], run.ops.first().map(|&op| &f[op]));
            let holder = f[block.region()].parent().filter(|_| block.previous().is_none());
            match (first, first.and_then(Op::previous).map(|op| &f[op])) {
                (Some(op), _) if kind(op) == Kind::Case => "switch.case".into(),
                (Some(op), Some(_)) if kind(op) == Kind::Label => quoted_name(op).into(),
                (_, Some(previous))
                    if previous.regions().is_empty() || kind(previous) == Kind::Call =>
                {
                    format_compact!("{}.cont", word(previous))
                }
                (_, Some(previous)) => format_compact!("{}.end", word(previous)),
                _ => holder.map_or(block.name.clone(), |op| match parts[&block.region()].0 {
                    "cleanup" if kind(&f[op]) == Kind::CleanupScope => "cleanup".into(),
                    part => format_compact!("{}.{part}", word(&f[op])),
                }),
            }
        });
        wanted.map(|name: CompactString| names.unique(&name, '.')).collect()
    }

    pub fn flow(&self, f: &Function) -> Flow {
        let parts = self.parts(f);
        let mut bands = FxHashMap::from_iter([(f.body(), String::new())]);
        for id in f.walk(f.body()) {
            for region in f[id].regions() {
                let outer = &bands[&f[f[id].block()].region()];
                let separator = if outer.is_empty() { "" } else { " › " };
                bands.insert(*region, last_part(format!("{outer}{separator}{}", parts[region].1)));
            }
        }
        let nodes = self.nodes.iter().zip(self.names(f)).map(|(run, name)| FlowNode {
            name,
            block: run.block,
            ops: run.ops.iter().copied().filter(|&op| !f[op].is(Props::IMPLICIT)).collect(),
            band: bands[&f[run.block].region()].clone(),
        });
        let edges = self.edges.iter().filter_map(|edge| {
            Some(FlowEdge { from: edge.from, to: edge.to?, kind: edge.kind.clone() })
        });
        Flow { nodes: nodes.collect(), edges: edges.collect() }
    }

    /// For each region, a word for the names of its nodes, and the title of its band.
    fn parts<'a>(&self, f: &'a Function) -> FxHashMap<RegionId, (&'a str, String)> {
        let holders = self.nodes.iter().filter_map(|run| run.ops.last()).map(|&op| &f[op]);
        let parts = holders.flat_map(|op| {
            op.regions()
                .iter()
                .zip(roles(op))
                .map(move |(&region, role)| (region, describe(op, role)))
        });
        parts.collect()
    }
}

/// Only the innermost regions fit on a block.
fn last_part(band: String) -> String {
    const COLUMNS: usize = 40;
    match band.chars().count().saturating_sub(COLUMNS) {
        0 => band,
        excess => std::iter::once('…').chain(band.chars().skip(excess + 1)).collect(),
    }
}

fn word(op: &Op) -> &str {
    match kind(op) {
        Kind::CleanupScope => "cleanup",
        _ => op.name.trim_matches('"').trim_start_matches("cir."),
    }
}

fn describe<'a>(op: &'a Op, role: Role<'a>) -> (&'a str, String) {
    let part = match role {
        Role::Body if kind(op) == Kind::Case => {
            return ("body", case_of(op).map_or("case".to_owned(), |case| format!("case {case}")));
        }
        Role::Body if kind(op) == Kind::CleanupScope => {
            return ("body", "cleanup scope".to_owned());
        }
        Role::Body if !kind(op).is_loop() => return ("body", word(op).to_owned()),
        Role::Case(case) => return ("case", format!("case {case}")),
        Role::Catch(ty) => return ("catch", format!("catch {}", symbol_in(ty).unwrap_or(ty))),
        Role::CatchAll => return ("catch", "catch all".to_owned()),
        Role::Cleanup(_) => return ("cleanup", "cleanup".to_owned()),
        Role::Body => "body",
        Role::Then => "then",
        Role::Else => "else",
        Role::Cond => "cond",
        Role::Step => "step",
        Role::Unwind => "unwind",
        Role::Specification => "specification",
        Role::Other(word) => word,
    };
    (part, format!("{} {part}", word(op)))
}
