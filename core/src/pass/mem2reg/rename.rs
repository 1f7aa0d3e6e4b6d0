//! Walks the dominator tree with a stack of values for each variable. The top of it is what a load would read.

use rustc_hash::FxHashMap;

use super::{Shape, Variable};
use crate::analysis::Node;
use crate::dialect::llvm::make;
use crate::ir::{BlockId, OpId, Panel, PanelRow, Rewriter, StepKind, Subject, Tone, ValueId};
use crate::semantics::slots::{Access, Slots};
use crate::study::list;

/// Of the stacks, and of the values on each, so many are shown.
const SHOWN: usize = 24;

struct Renamer<'a> {
    rw: &'a mut Rewriter,
    slots: &'a Slots,
    stacks: Vec<Vec<ValueId>>,
    /// The variable of each push, so that a block's pushes can be undone.
    pushes: Vec<usize>,
    /// The new PHIs of each block, and the entries that each block has to fill; each with its variable.
    phis: FxHashMap<BlockId, Vec<(usize, OpId)>>,
    entries: FxHashMap<BlockId, Vec<(usize, OpId, usize)>>,
    /// For each variable that is read, a load of it.
    loads: Vec<Option<OpId>>,
}

pub fn all(rw: &mut Rewriter, shape: &Shape, slots: &Slots, variables: &[Variable]) {
    let mut renamer = Renamer::new(rw, slots, variables);
    let mut walk: Vec<(Node, usize)> = vec![(0, 0)];
    while let Some((node, inherited)) = walk.pop() {
        renamer.undo_to(inherited);
        renamer.visit(shape.cfg.block(node));
        let children = shape.dominators.children(node).iter().rev();
        walk.extend(children.map(|&child| (child, renamer.pushes.len())));
    }
    for node in (0..shape.cfg.len()).filter(|&node| !shape.dominators.is_reachable(node)) {
        renamer.undo_to(0);
        renamer.rewrite(shape.cfg.block(node));
    }

    slots.all.iter().for_each(|slot| rw.erase(slot.alloca));
    rw.step(StepKind::Change, Subject::Function, |rw| {
        let names = list(slots.all.iter().map(|slot| &*rw[slot.address].name));
        format!("No load or store is left, so the memory of {names} goes")
    });
}

impl<'a> Renamer<'a> {
    fn new(rw: &'a mut Rewriter, slots: &'a Slots, variables: &[Variable]) -> Self {
        let (mut phis, mut entries) = <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (index, variable) in variables.iter().enumerate() {
            for &phi in &variable.phis {
                phis.entry(rw[phi].block()).or_default().push((index, phi));
                for (entry, &from) in rw[phi].mentions().iter().enumerate() {
                    entries.entry(from).or_default().push((index, phi, entry));
                }
            }
        }
        let loads =
            slots.all.iter().map(|slot| slot.accesses.iter().find(|it| it.1 == Access::Load));
        let loads = loads.map(|load| load.map(|it| it.0)).collect();
        let stacks = variables.iter().map(|variable| vec![variable.initial]).collect();
        Renamer { rw, slots, stacks, pushes: Vec::new(), phis, entries, loads }
    }

    fn visit(&mut self, block: BlockId) {
        let inherited = self.pushes.len();
        for (variable, phi) in self.phis.remove(&block).unwrap_or_default() {
            self.push(variable, self.rw[phi].results()[0]);
        }
        let replaced = self.rewrite(block);
        let entries = self.entries.remove(&block).unwrap_or_default();
        for &(variable, phi, entry) in &entries {
            self.rw.set_operand(phi, entry, self.top(variable));
        }

        let mut defined = self.pushes[inherited..].to_vec();
        defined.sort_unstable();
        defined.dedup();
        let (slots, stacks) = (self.slots, &self.stacks);
        let is_idle = replaced.is_empty() && defined.is_empty() && entries.is_empty();
        let kind = if is_idle { StepKind::Note } else { StepKind::Change };
        self.rw.step(kind, Subject::Block(block), |rw| {
            let top = |variable: usize| &rw[stacks[variable][stacks[variable].len() - 1]].name;
            let loads = replaced
                .iter()
                .map(|&(old, new)| format!("`{}` becomes `{}`", rw[old].name, rw[new].name));
            let stores = defined
                .iter()
                .map(|&it| format!("`{}` is now `{}`", rw[slots.all[it].address].name, top(it)));
            let entries = entries.iter().map(|&(it, phi, _)| {
                format!("`{}` gets `{}`", rw[rw[phi].results()[0]].name, top(it))
            });
            format!(
                "Renaming in `{}`: {}",
                rw[block].name,
                clauses(loads.chain(stores).chain(entries))
            )
        });
        self.rw.show(|rw| panel(rw, slots, stacks, &defined));
    }

    /// Erases the block's loads and stores. Returns each loaded value, with what has taken its place.
    fn rewrite(&mut self, block: BlockId) -> Vec<(ValueId, ValueId)> {
        let mut replaced = Vec::new();
        for op in self.rw.ops(block).collect::<Vec<_>>() {
            let Some(&(variable, access)) = self.slots.accesses.get(&op) else { continue };
            match (access, self.rw[op].results(), self.loads[variable]) {
                (Access::Load, &[loaded], _) => {
                    self.rw.replace_uses(loaded, self.top(variable));
                    replaced.push((loaded, self.top(variable)));
                }
                (Access::Store, _, Some(load)) => {
                    let value = make::stored_value(self.rw, op, load);
                    self.push(variable, value);
                }
                _ => {}
            }
            self.rw.erase(op);
        }
        replaced
    }

    fn top(&self, variable: usize) -> ValueId {
        *self.stacks[variable].last().expect("the initial value stays")
    }

    fn push(&mut self, variable: usize, value: ValueId) {
        self.stacks[variable].push(value);
        self.pushes.push(variable);
    }

    fn undo_to(&mut self, count: usize) {
        for variable in self.pushes.drain(count..) {
            self.stacks[variable].pop();
        }
    }
}

fn clauses(all: impl Iterator<Item = String>) -> String {
    let mut all: Vec<_> = all.take(7).collect();
    all.dedup();
    if let Some(last) = all.get_mut(6) {
        *last = "and so on".into();
    }
    if all.is_empty() { "nothing to do".into() } else { all.join(", ") }
}

fn panel(rw: &Rewriter, slots: &Slots, stacks: &[Vec<ValueId>], defined: &[usize]) -> Panel {
    let row = |(variable, stack): (usize, &Vec<ValueId>)| {
        let values: Vec<_> = stack.iter().rev().take(SHOWN).map(|&it| &*rw[it].name).collect();
        PanelRow {
            label: rw[slots.all[variable].address].name.to_string(),
            text: values.join(", "),
            tone: if defined.contains(&variable) { Tone::Current } else { Tone::Plain },
        }
    };
    let rows = stacks.iter().enumerate().take(SHOWN).map(row).collect();
    Panel { title: "Stacks, each with its top first".into(), rows, grid: None }
}
