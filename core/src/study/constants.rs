//! Kildall's constant propagation, on the variables and values of LLVM IR that are integers of up to 64 bits.
//! Every edge counts, whatever its condition. The arithmetic is the interpreter's.

use rustc_hash::FxHashMap;

use super::worklist::{About, Explained};
use crate::analysis::Node;
use crate::analysis::dataflow::Problem;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Instruction, Operand, Type};
use crate::dialect::{Flow, Syntax};
use crate::exec::llvm::fold;
use crate::ir::{Def, Fact, Function, OpId, Props, ValueId};
use crate::semantics::slots::{Access, Slots};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Known {
    #[default]
    Unset,
    Is(u64),
    Varies,
}

pub(super) struct Constants<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    flow: &'a Flow,
    slots: Slots,
    instructions: FxHashMap<OpId, Instruction>,
    about: About,
    /// For each fact its width, and for each value or variable its fact.
    widths: Vec<u32>,
    numbers: FxHashMap<ValueId, usize>,
}

impl<'a> Constants<'a> {
    /// Its facts are the variables, the PHIs, and the results that leave their block.
    pub fn new(module: &'a Module<'a>, f: &'a Function, flow: &'a Flow, slots: Slots) -> Self {
        let decoded = |op| Some((op, module.instruction(f, op).ok()?));
        let instructions: FxHashMap<_, _> = f.walk(f.body()).filter_map(decoded).collect();

        let variables = slots.all.iter().map(|slot| (slot.address, slot.ty.clone()));
        let results = f.walk(f.body()).filter_map(|op| {
            let &result = f[op].results().first()?;
            let leaves = |user: OpId| f[user].is(Props::PHI) || f[user].block() != f[op].block();
            let is_fact = f[op].is(Props::PHI) || f.real_uses(result).any(|used| leaves(used.op));
            Some((result, module.result_type(instructions.get(&op).filter(|_| is_fact)?)?))
        });

        let (mut facts, mut widths, mut numbers) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (value, ty) in variables.chain(results) {
            let Type::Int(width @ ..=64) = ty else { continue };
            numbers.insert(value, facts.len());
            facts.push(Fact { name: f[value].name.to_string(), ..Fact::default() });
            widths.push(width);
        }

        let legend = "An empty cell has no value yet, and * is no constant.";
        let about = About { title: "Constants", legend, is_backward: false, facts };
        Constants { module, f, flow, slots, instructions, about, widths, numbers }
    }

    /// The variable that `op` loads or stores, or else its result.
    fn target(&self, op: OpId, access: Access) -> Option<ValueId> {
        match self.slots.accesses.get(&op) {
            Some(&(slot, own)) if own == access => Some(self.slots.all[slot].address),
            _ => self.f[op].results().first().copied().filter(|_| access == Access::Store),
        }
    }

    /// `local` has the values of this block that are no facts.
    fn read(&self, operand: &Operand, state: &[Known], local: &FxHashMap<ValueId, Known>) -> Known {
        let Some(value) = operand.local() else {
            return operand.unsigned().map_or(Known::Varies, Known::Is);
        };
        let fact = self.numbers.get(&value).map(|&fact| state[fact]);
        fact.or(local.get(&value).copied()).unwrap_or(Known::Varies)
    }

    fn evaluate(&self, op: OpId, state: &[Known], local: &FxHashMap<ValueId, Known>) -> Known {
        let Some(instruction) = self.instructions.get(&op) else { return Known::Varies };
        if let Some(variable) = self.target(op, Access::Load) {
            return self.numbers.get(&variable).map_or(Known::Varies, |&fact| state[fact]);
        }
        if let Instruction::Store { value, .. } = instruction {
            return self.read(value, state, local);
        }

        let mut operands = Vec::new();
        instruction.for_each_operand(|operand| operands.push(self.read(operand, state, local)));
        let is_arithmetic = self.f[op].props.difference(Props::COPY | Props::CHEAP).is_empty();
        if !is_arithmetic || operands.contains(&Known::Varies) {
            return Known::Varies;
        }
        let number = |known| if let Known::Is(number) = known { Some(number) } else { None };
        match operands.into_iter().map(number).collect::<Option<Vec<_>>>() {
            Some(numbers) => {
                fold(self.module, instruction, &numbers).map_or(Known::Varies, Known::Is)
            }
            None => Known::Unset,
        }
    }

    fn spell(&self, fact: usize, number: u64) -> String {
        match self.widths[fact] {
            1 => (number == 1).to_string(),
            width => ((number << (64 - width)) as i64 >> (64 - width)).to_string(),
        }
    }
}

impl Problem for Constants<'_> {
    type State = Vec<Known>;

    fn transfer(&self, node: Node, state: &mut Vec<Known>) {
        let mut local = FxHashMap::default();
        for &op in self.flow.nodes[node].ops.iter().filter(|&&op| !self.f[op].is(Props::PHI)) {
            let Some(target) = self.target(op, Access::Store) else { continue };
            let known = self.evaluate(op, state, &local);
            match self.numbers.get(&target) {
                Some(&fact) => state[fact] = known,
                None if self.f[target].def() == Def::Result(op) => _ = local.insert(target, known),
                None => {}
            }
        }
    }

    /// The PHIs of a block all take their values at once.
    fn follow(&self, from: Node, to: Node, state: &mut Vec<Known>) {
        let (f, from) = (self.f, self.flow.nodes[from].block);
        let taken = |phi: OpId| {
            let Instruction::Phi { incoming, .. } = self.instructions.get(&phi)? else {
                return None;
            };
            let entry = incoming.iter().find(|(_, block)| *block == from);
            let read =
                |(operand, _): &(Operand, _)| self.read(operand, state, &FxHashMap::default());
            Some((*self.numbers.get(f[phi].results().first()?)?, entry.map_or(Known::Varies, read)))
        };
        let taken: Vec<_> = f.phis(self.flow.nodes[to].block).filter_map(taken).collect();
        taken.into_iter().for_each(|(fact, known)| state[fact] = known);
    }

    fn join(&self, state: &mut Vec<Known>, other: &Vec<Known>) -> bool {
        let mut has_changed = false;
        for (own, &other) in state.iter_mut().zip(other) {
            let joined = match *own {
                Known::Unset => other,
                same if other == Known::Unset || other == same => same,
                _ => Known::Varies,
            };
            has_changed |= std::mem::replace(own, joined) != joined;
        }
        has_changed
    }
}

impl Explained for Constants<'_> {
    type Value = Known;

    fn about(&self) -> &About {
        &self.about
    }

    /// The rest of a fragment's function may have set anything.
    fn at_entry(&self) -> Vec<Known> {
        vec![if self.f.is_fragment { Known::Varies } else { Known::Unset }; self.widths.len()]
    }

    fn sign(&self, fact: usize, known: Known) -> String {
        match known {
            Known::Unset => String::new(),
            Known::Is(number) => self.spell(fact, number),
            Known::Varies => "*".into(),
        }
    }

    fn entry(&self, fact: usize, known: Known) -> Option<String> {
        let Known::Is(number) = known else { return None };
        Some(format!("{} = {}", self.about.facts[fact].name, self.spell(fact, number)))
    }

    fn news(&self, fact: usize, known: Known) -> String {
        match self.entry(fact, known) {
            Some(equation) => format!("has `{equation}`"),
            None => format!("has no constant for `{}`", self.about.facts[fact].name),
        }
    }

    fn cause(&self, node: Node, fact: usize) -> Option<String> {
        let sets_it = |&&op: &&OpId| {
            let target = self.target(op, Access::Store).filter(|_| !self.f[op].is(Props::PHI));
            target.and_then(|target| self.numbers.get(&target)) == Some(&fact)
        };
        let &op = self.flow.nodes[node].ops.iter().rfind(sets_it)?;
        Some(format!("`{}` sets it", self.module.quote(self.f, op)))
    }
}
