//! Where PHIs go: in the iterated dominance frontier of a variable's stores, wherever the variable is live.

use rustc_hash::{FxHashMap, FxHashSet};

use super::poison::is_fixed;
use super::{Shape, Variable};
use crate::analysis::Node;
use crate::dialect::llvm::{Module, make};
use crate::ir::{BlockId, OpId, Position, Rewriter, StepKind, Subject, ValueId};
use crate::semantics::slots::{Access, Slot, Slots};
use crate::study::list;

struct Placer<'a> {
    rw: &'a mut Rewriter,
    shape: &'a Shape,
    /// For each block, one for each edge that leads there, as a PHI has to list them.
    predecessors: FxHashMap<BlockId, Vec<BlockId>>,
    undef: ValueId,
    nothing: ValueId,
}

pub fn all(
    module: &Module<'_>,
    rw: &mut Rewriter,
    shape: &Shape,
    slots: &Slots,
    no_phi_in_one_block: bool,
) -> Vec<Variable> {
    let mut predecessors: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &block in shape.cfg.blocks() {
        rw.successors(block)
            .iter()
            .for_each(|to| predecessors.entry(to.block).or_default().push(block));
    }
    let (undef, nothing) = (rw.literal("undef"), rw.literal(make::nothing(rw)));
    let mut placer = Placer { rw, shape, predecessors, undef, nothing };
    slots.all.iter().map(|slot| placer.decide(module, slot, no_phi_in_one_block)).collect()
}

impl Placer<'_> {
    fn decide(&mut self, module: &Module<'_>, slot: &Slot, no_phi_in_one_block: bool) -> Variable {
        let ops = |wanted| slot.accesses.iter().filter(move |it| it.1 == wanted).map(|it| it.0);
        let without_phis = |initial| Variable { initial, phis: Vec::new() };
        let Some(load) = ops(Access::Load).next() else {
            self.note(slot, |_| "is never loaded, so it needs no PHI".into());
            return without_phis(self.undef);
        };

        // Before its store it is undefined, and so may as well hold the same.
        let stores: Vec<OpId> = ops(Access::Store).collect();
        if let [only] = stores[..]
            && let value = make::stored_value(self.rw, only, load)
            && is_fixed(module, self.rw, value)
        {
            self.note(slot, |rw| {
                format!("only ever holds `{}`, so it needs no PHI", rw[value].name)
            });
            return without_phis(value);
        }

        // The mistake of LLVM's bug 24179: a loop can carry a store round to a load above it.
        let home = self.rw[load].block();
        if no_phi_in_one_block && slot.accesses.iter().all(|&(op, _)| self.rw[op].block() == home) {
            self.note(slot, |rw| format!("is used only in `{}`, so it gets no PHI", rw[home].name));
            return without_phis(self.undef);
        }

        let mut storing: Vec<Node> = stores.iter().map(|&op| self.node(op)).collect();
        storing.dedup();
        let cfg = &self.shape.cfg;
        self.note(slot, |rw| match storing.len() {
            0 => "is never stored, so it is `undef`".into(),
            _ => {
                format!("is stored in {}", list(storing.iter().map(|&at| &*rw[cfg.block(at)].name)))
            }
        });
        Variable { initial: self.undef, phis: self.iterate(slot, load, storing) }
    }

    /// A PHI is a store too, so the frontier of its block is next.
    fn iterate(&mut self, slot: &Slot, load: OpId, mut open: Vec<Node>) -> Vec<OpId> {
        let Shape { cfg, frontiers, .. } = self.shape;
        let (mut phis, mut seen, mut live) = (Vec::new(), FxHashSet::default(), None);
        open.reverse();
        while let Some(node) = open.pop() {
            for &meeting in frontiers[node].iter().filter(|&&meeting| seen.insert(meeting)) {
                let (from, block) = (cfg.block(node), cfg.block(meeting));
                let because = |rw: &Rewriter| {
                    format!("`{}` is in the frontier of `{}`", rw[block].name, rw[from].name)
                };
                if !live.get_or_insert_with(|| self.live_at_top(slot)).contains(&meeting) {
                    self.rw.step(StepKind::Refusal, Subject::Block(block), |rw| {
                        let name = &rw[slot.address].name;
                        format!("{}, but `{name}` is dead there and gets no PHI", because(rw))
                    });
                    continue;
                }

                let phi = self.add_phi(slot, load, block, phis.len());
                self.rw.step(StepKind::Change, Subject::Op(phi), |rw| {
                    let (name, result) = (&rw[slot.address].name, &rw[rw[phi].results()[0]].name);
                    format!("{}, so `{name}` gets the PHI `{result}` there", because(rw))
                });
                phis.push(phi);
                open.push(meeting);
            }
        }
        phis
    }

    /// The blocks from whose top some path reaches a load before a store.
    fn live_at_top(&self, slot: &Slot) -> FxHashSet<Node> {
        let (mut open, mut storing) = (Vec::new(), FxHashSet::default());
        for own in slot.accesses.chunk_by(|a, b| self.node(a.0) == self.node(b.0)) {
            match own[0] {
                (op, Access::Load) => open.push(self.node(op)),
                (op, _) => _ = storing.insert(self.node(op)),
            }
        }

        let mut live = FxHashSet::default();
        while let Some(node) = open.pop() {
            if live.insert(node) {
                let before = self.shape.cfg.predecessors(node).iter();
                open.extend(before.filter(|node| !storing.contains(node)));
            }
        }
        live
    }

    /// Renaming fills in its entries, except those of blocks that never run.
    fn add_phi(&mut self, slot: &Slot, load: OpId, block: BlockId, count: usize) -> OpId {
        let from = &self.predecessors[&block];
        let phi = make::phi(self.rw, load, from.iter().map(|&from| (self.nothing, from)));
        let mut builder = self.rw.build(Position::Start(block));
        let result = builder.new_value("");
        let phi = builder.add(phi.defining([result]));
        if let Some(name) = make::name_for_version(&self.rw[slot.address].name, count) {
            self.rw.name_value(result, &name);
        }
        phi
    }

    fn node(&self, op: OpId) -> Node {
        self.shape.cfg.node(self.rw[op].block())
    }

    fn note(&mut self, slot: &Slot, words: impl FnOnce(&Rewriter) -> String) {
        let words = |rw: &Rewriter| format!("`{}` {}", rw[slot.address].name, words(rw));
        self.rw.step(StepKind::Note, Subject::Op(slot.alloca), words);
    }
}
