//! Holds the entries of a PHI against the edges into its block.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, OpId, ValueId};
use crate::text::Finding;

/// Tables that all PHIs of a function share, so that each costs no more than its entries.
#[derive(Default)]
pub struct Phis {
    /// For each block, what the last PHI that named it says about it.
    entries: SecondaryMap<BlockId, Entry>,
    /// For each block that names a successor twice, how many edges lead to each.
    edges: FxHashMap<BlockId, FxHashMap<BlockId, usize>>,
}

#[derive(Clone, Copy)]
struct Entry {
    phi: OpId,
    count: usize,
    first: ValueId,
}

impl Phis {
    pub fn check(
        &mut self,
        f: &Function,
        cfg: &Cfg,
        phi: OpId,
        lists_every_edge: bool,
    ) -> Vec<Finding> {
        let block = f[phi].block();
        let here = f[block].name.as_str();
        let name = f[phi].results().first().map_or("PHI", |&result| &f[result].name);
        let mut findings = Vec::new();
        let mut report = |from: &str, fault: String| {
            let finding = Finding::error("phi-mismatch", f[phi].span, format!("`{name}` {fault}"));
            findings.push(finding.on_path([from, here]));
        };

        // Each entry has an edge.
        for (&from, &value) in f[phi].mentions().iter().zip(f[phi].operands()) {
            let mut entry = self.entry(phi, from).unwrap_or(Entry { phi, count: 0, first: value });
            entry.count += 1;
            self.entries.insert(from, entry);

            let source = f[from].name.as_str();
            if entry.first != value && f[entry.first].name != f[value].name {
                report(source, format!("has two different values for `{source}`"));
            } else if entry.count == 1
                && !f[from].is_missing
                && !cfg.has_edge(cfg.node(from), cfg.node(block))
            {
                report(
                    source,
                    format!("has a value for `{source}`, which does not lead to `{here}`"),
                );
            }
        }

        // Each edge has an entry.
        for from in cfg.predecessors(cfg.node(block)).iter().map(|&node| cfg.block(node)) {
            let source = f[from].name.as_str();
            let Some(Entry { count, .. }) = self.entry(phi, from) else {
                report(source, format!("has no value for `{source}`, which leads to `{here}`"));
                continue;
            };
            let edges = self.count_edges(f, cfg, from, block);
            if lists_every_edge && count != edges {
                report(
                    source,
                    format!(
                        "needs one entry for each of the {edges} edges from `{source}`, and has {count}"
                    ),
                );
            }
        }
        findings
    }

    fn entry(&self, phi: OpId, from: BlockId) -> Option<Entry> {
        self.entries.get(from).copied().filter(|entry| entry.phi == phi)
    }

    fn count_edges(&mut self, f: &Function, cfg: &Cfg, from: BlockId, to: BlockId) -> usize {
        if f.successors(from).len() == cfg.successors(cfg.node(from)).len() {
            return 1;
        }
        let counts = self.edges.entry(from).or_insert_with(|| {
            let mut counts = FxHashMap::default();
            f.successors(from).iter().for_each(|edge| *counts.entry(edge.block).or_default() += 1);
            counts
        });
        counts[&to]
    }
}
