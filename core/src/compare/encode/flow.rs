//! The order of blocks, the turns of loops, and the values that flow between them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::value::{Value, select};
use super::{Encoded, Encoder, Exit, Position, Unencoded, unsupported};
use crate::analysis::{Cfg, CycleId, Cycles, Node};
use crate::compare::circuit::{Bit, FALSE};
use crate::dialect::llvm::view::{self, Instruction, Operand};
use crate::ir::{BlockId, Function, OpId, ValueId};

/// Encoding an instruction costs at least as much as this many gates, though all of them fold.
const GATES_PER_INSTRUCTION: usize = 100;
const MAX_LOOP_DEPTH: usize = 16;

pub struct Shape {
    cfg: Cfg,
    cycles: Cycles,
    /// The place of each block in reverse postorder.
    ranks: Vec<usize>,
}

impl Shape {
    pub fn new(f: &Function) -> Encoded<Shape> {
        let cfg = Cfg::new(f, f.body());
        let cycles = Cycles::new(&cfg);
        if cycles.all.iter().any(|cycle| !cycle.is_reducible) {
            return unsupported("a loop with several entries");
        } else if cycles.all.iter().any(|cycle| cycle.depth > MAX_LOOP_DEPTH) {
            return Err(Unencoded::TooLarge);
        }
        let mut ranks = vec![0; cfg.len()];
        for (rank, node) in cfg.reverse_postorder().into_iter().enumerate() {
            ranks[node] = rank;
        }
        Ok(Shape { cfg, cycles, ranks })
    }

    /// Sorts the blocks of a loop together, and the loop's next turn after them.
    fn key(&self, node: Node, is_next_turn: bool) -> Vec<usize> {
        let headers = self.cycles.around(node).map(|cycle| self.cycles.all[cycle].header);
        let mut key: Vec<_> = headers.map(|header| self.ranks[header]).collect();
        key.reverse();
        key.push(if is_next_turn { usize::MAX } else { self.ranks[node] });
        key
    }

    fn cycle(&self, block: BlockId) -> Option<CycleId> {
        self.cycles.innermost(self.cfg.node(block))
    }

    fn is_in(&self, cycle: Option<CycleId>, block: BlockId) -> bool {
        cycle.is_none_or(|cycle| self.cycles.contains(cycle, self.cfg.node(block)))
    }
}

/// All the ways into a block that are known so far.
struct Arrival {
    block: BlockId,
    position: Position,
    phis: Vec<(OpId, Value)>,
    is_next_turn: bool,
}

type Agenda = BTreeMap<Vec<usize>, Arrival>;

impl Encoder<'_, '_> {
    pub(super) fn run(&mut self) -> Encoded<()> {
        let (side, f) = (self.side, self.side.function);
        let start = Arrival {
            block: side.entry,
            position: self.now.clone(),
            phis: Vec::new(),
            is_next_turn: false,
        };
        let mut agenda = Agenda::from([(Vec::new(), start)]);
        // For each loop, how often it was in doubt whether it goes on, and the condition of its last turn.
        let mut turns = FxHashMap::<BlockId, (usize, Bit)>::default();
        let mut fuel = self.bounds.gates / GATES_PER_INSTRUCTION;

        while let Some((_, Arrival { block, position, phis, is_next_turn })) = agenda.pop_first() {
            let is_reached = position.is_reached;
            let doubts = match turns.get(&block) {
                Some(&(doubts, last)) if is_next_turn => doubts + usize::from(last != is_reached),
                _ => 0,
            };
            if doubts >= self.bounds.turns {
                self.out.is_cut = self.c.or(self.out.is_cut, is_reached);
                continue;
            }
            turns.insert(block, (doubts, is_reached));

            (self.block, self.now) = (block, position);
            for (phi, value) in phis {
                self.define(phi, value);
            }
            for op in f.ops(block) {
                fuel = fuel.checked_sub(1).ok_or(Unencoded::TooLarge)?;
                self.check_size()?;
                if self.now.is_reached == FALSE {
                    break;
                }
                self.step(op, &mut agenda)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, op: OpId, agenda: &mut Agenda) -> Encoded<()> {
        let c = self.c;
        let side = self.side;
        let Some(instruction) = side.instruction(op) else { return Ok(()) };
        self.opcode = &side.function[op].name;
        match instruction {
            Instruction::Phi { .. } | Instruction::Debug { .. } => {}
            Instruction::Jump { to } => self.go(*to, self.now.clone(), agenda)?,
            Instruction::Branch { condition, if_true, if_false } => {
                let holds = self.well_defined_operand(condition)?[0];
                self.go(*if_true, self.when(holds), agenda)?;
                self.go(*if_false, self.when(!holds), agenda)?;
            }
            Instruction::Switch { value, default, cases } => {
                let bits = self.well_defined_operand(value)?;
                let mut is_listed = FALSE;
                for (case, to) in cases {
                    let matches = c.equal(&bits, &self.operand(case)?[0].bits);
                    is_listed = c.or(is_listed, matches);
                    self.go(*to, self.when(matches), agenda)?;
                    self.check_size()?;
                }
                self.go(*default, self.when(!is_listed), agenda)?;
            }
            Instruction::Unreachable => self.undefined_if(!FALSE),
            Instruction::Return { value } => {
                let value = value.as_ref().map_or(Ok(Value::default()), |it| self.operand(it))?;
                let value = Some(self.returned(value)?);
                self.exits.push(Exit { position: self.now.clone(), value, unwinds: false });
            }
            Instruction::Resume { value } => {
                let value = Some(self.operand(value)?);
                self.exits.push(Exit { position: self.now.clone(), value, unwinds: true });
            }
            Instruction::Call(call) => {
                if let Some(position) = self.call(op, call)? {
                    self.exits.push(Exit { position, value: None, unwinds: true });
                }
            }
            Instruction::Invoke { call, normal, unwind } => {
                if let Some(position) = self.call(op, call)? {
                    self.go(*unwind, position, agenda)?;
                }
                self.go(*normal, self.now.clone(), agenda)?;
            }
            _ => {
                let value = match instruction {
                    Instruction::Alloca { ty, count, align, address_space: 0 } => {
                        self.alloca(op, ty, count.as_ref(), *align)?
                    }
                    _ => self.compute(instruction)?,
                };
                let ty = self.module.result_type(instruction).unwrap_or(view::Type::Void);
                let value = self.with_metadata(op, value, &ty)?;
                self.define(op, value);
            }
        }
        Ok(())
    }

    pub(super) fn when(&self, condition: Bit) -> Position {
        Position { is_reached: self.c.and(self.now.is_reached, condition), ..self.now.clone() }
    }

    fn go(&mut self, to: BlockId, mut position: Position, agenda: &mut Agenda) -> Encoded<()> {
        if position.is_reached == FALSE {
            return Ok(());
        }
        let side = self.side;
        let mut phis = Vec::new();
        for phi in side.function.phis(to) {
            let Some(Instruction::Phi { incoming, flags, ty }) = side.instruction(phi) else {
                return unsupported("a PHI here");
            };
            let Some((operand, _)) = incoming.iter().find(|entry| entry.1 == self.block) else {
                return unsupported("a PHI that lacks an entry");
            };
            let value = self.operand(operand)?;
            phis.push((phi, self.with_fast_math(value, *flags, ty)?));
        }

        let (from, node) = (self.shape.cfg.node(self.block), self.shape.cfg.node(to));
        let is_next_turn = self.shape.cycles.is_back_edge(from, node);
        let key = self.shape.key(node, is_next_turn);
        if let Some(other) = agenda.remove(&key) {
            for ((_, value), (_, other)) in phis.iter_mut().zip(&other.phis) {
                *value = select(self.c, position.is_reached, value, other);
            }
            position = self.join(&position, &other.position);
        }
        agenda.insert(key, Arrival { block: to, position, phis, is_next_turn });
        Ok(())
    }

    pub(super) fn join(&mut self, a: &Position, b: &Position) -> Position {
        Position {
            is_reached: self.c.or(a.is_reached, b.is_reached),
            memory: self.outside.memory.join(a.is_reached, a.memory, b.memory),
            calls: self.c.select(a.is_reached, &a.calls, &b.calls),
        }
    }

    pub(super) fn define(&mut self, op: OpId, value: Value) {
        let f = self.side.function;
        let Some(&result) = f[op].results().first() else { return };
        let cycle = self.shape.cycle(self.block);
        if cycle.is_some()
            && f.real_uses(result).any(|it| !self.shape.is_in(cycle, f.block_of_use(it)))
        {
            let last = match self.last_values.get(&result) {
                Some(earlier) => select(self.c, self.now.is_reached, &value, earlier),
                None => value.clone(),
            };
            self.last_values.insert(result, last);
        }
        self.values.insert(result, value);
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Encoded<Value> {
        match &operand.value {
            view::Value::Local(value) => self.local(*value),
            view::Value::Constant(constant) => self.constant(constant, &operand.ty),
            view::Value::Metadata(_) => unsupported("metadata as an argument"),
        }
    }

    pub(super) fn well_defined_operand(&mut self, operand: &Operand) -> Encoded<Vec<Bit>> {
        match &*self.operand(operand)? {
            [lane] => Ok(self.well_defined(lane)),
            _ => unsupported(format!("`{}` here", operand.ty)),
        }
    }

    fn local(&mut self, id: ValueId) -> Encoded<Value> {
        let f = self.side.function;
        let cycle = f.block_of_def(id).and_then(|block| self.shape.cycle(block));
        let values =
            if self.shape.is_in(cycle, self.block) { &self.values } else { &self.last_values };
        let Some(value) = values.get(&id).cloned() else {
            return unsupported(format!("`{}`, which has no value here", f[id].name));
        };

        // The only use of a value needs no choices of its own.
        let is_only_use = f[id].uses().len() == 1 && cycle == self.shape.cycle(self.block);
        Ok(if is_only_use { value } else { self.another_use(&value) })
    }
}
