//! Puts a difference into words, and into the values and paths that the page shows.

mod parting;

use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

use super::input::{Given, Leaving, Region, Target, Write};
use super::pair::Pair;
use super::replay::{Difference, Event, Found, Passed, Record};
use super::{Comparison, Run, Verdict, Witness};
use crate::dialect::llvm::view::{Instruction, Type};
use crate::exec::Ending;
use crate::exec::llvm::{Byte, Memory, Object, ObjectId, Outcome, Value, spell};
use crate::ir::{OpId, Props};

/// So many clauses on memory and calls go into the reason. The witness has all.
const MAX_CLAUSES: usize = 4;

struct Teller<'t> {
    pair: &'t Pair<'t>,
    found: &'t Found,
}

/// The runs of `found` have been recorded.
pub fn describe(pair: &Pair<'_>, found: &Found) -> Comparison {
    let teller = Teller { pair, found };
    let partings = parting::parting(pair, found);
    let [before, after] = [0, 1].map(|side| teller.run(side, partings[side]));
    let arguments = pair.before.parameters().iter().zip(teller.arguments(0));
    let arguments =
        arguments.map(|(&id, value)| (pair.before.function[id].name.to_string(), value));
    let witness = Witness {
        arguments: arguments.collect(),
        surroundings: teller.surroundings(),
        before,
        after,
    };

    let mut reason = String::new();
    if !witness.arguments.is_empty() {
        let each = witness.arguments.iter().map(|(name, value)| format!("`{name} = {value}`"));
        reason += &format!("for {}, ", list(each.collect()));
    }
    if !witness.surroundings.is_empty() {
        let mut clauses = witness.surroundings.clone();
        if clauses.len() > MAX_CLAUSES {
            let more = clauses.split_off(MAX_CLAUSES - 1).len();
            clauses.push(format!("{more} more such things hold"));
        }
        reason += &format!("where {}, ", list(clauses));
    }
    reason += &format!("before {} and after {}", witness.before.outcome, witness.after.outcome);
    if let Some(op) = witness.after.parting {
        let f = pair.after.function;
        let name =
            f[op].results().first().map_or_else(|| f.summary(op), |&it| f[it].name.to_string());
        reason += &format!("; they part at `{name}`");
    }
    Comparison { verdict: Verdict::Differs, reason, witness: Some(witness) }
}

/// "a, b and c"
fn list(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

fn callee(event: &Event) -> String {
    event.name.as_ref().map_or("an unknown function".into(), |name| format!("`@{name}`"))
}

fn place(object: &Object, offset: u64) -> String {
    if offset == 0 { object.quoted() } else { format!("{} at offset {offset}", object.quoted()) }
}

fn signed(number: &BigUint, size: u64) -> BigInt {
    let value = BigInt::from(number.clone());
    if number.bit(8 * size - 1) { value - (BigInt::from(1) << (8 * size)) } else { value }
}

impl Teller<'_> {
    fn spell(&self, side: usize, memory: &Memory, value: &Value, ty: &Type) -> String {
        spell(self.pair.sides()[side].module, memory, value, ty)
    }

    fn arguments(&self, side: usize) -> Vec<String> {
        let scene = &self.found.scene;
        let typed = scene.arguments.iter().zip(&self.pair.sides()[side].header.parameters);
        typed
            .map(|(value, parameter)| self.spell(side, &scene.memory, value, &parameter.ty))
            .collect()
    }

    fn run(&self, index: usize, parting: Option<OpId>) -> Run {
        let (side, run) = (self.pair.sides()[index], &self.found.records[index].run);
        let f = side.function;
        let mut path = Vec::new();
        let mut last = FxHashMap::default();
        let mut enters_block = true;
        for step in &run.path {
            if enters_block {
                path.push(step.block);
            }
            enters_block = f[step.op].is(Props::TERMINATOR);
            last.extend(step.value.as_ref().map(|value| (step.op, value)));
        }
        if path.is_empty() {
            path.push(side.entry);
        }

        let results = side.ops.iter().filter_map(|op| {
            let ty = side.module.result_type(side.instruction(*op)?)?;
            Some((*f[*op].results().first()?, self.spell(index, &run.memory, last.get(op)?, &ty)))
        });
        let values =
            side.parameters().iter().copied().zip(self.arguments(index)).chain(results).collect();
        let span = parting.map_or(f.span, |op| f[op].span);
        Run { outcome: self.outcome(index), path, values, parting, span }
    }

    fn outcome(&self, side: usize) -> String {
        let record = &self.found.records[side];
        match self.found.difference {
            Difference::Ending => self.ending(side, record),
            Difference::Call(number) => match record.noticed.get(number) {
                Some(event) => self.call(side, event),
                None => format!("{} without that call", self.ending(side, record)),
            },
            Difference::OtherCall(numbers) => self.call(side, &record.others[numbers[side]]),
            Difference::Freed(object) => {
                format!("{} {}", ["keeps", "frees"][side], record.run.memory[object].quoted())
            }
            Difference::Memory { call, places } => {
                // Two numbers that each have some poison in them are told apart by their bytes.
                let both = |cell| [0, 1].map(|side| self.held(side, call, places[side], cell));
                let numbers = both(self.cell(places));
                let held = if numbers[0] == numbers[1] { both((0, 1)) } else { numbers };
                match call.map(|number| &record.noticed[number]) {
                    Some(event) => format!("calls {} with {}", callee(event), held[side]),
                    None => format!("leaves {}", held[side]),
                }
            }
        }
    }

    /// "3 in obj1", for the [cell](Self::cell) around a byte, at a noticed call or at the end.
    fn held(
        &self,
        side: usize,
        call: Option<usize>,
        (object, offset): (ObjectId, u64),
        (back, size): (u64, u64),
    ) -> String {
        let record = &self.found.records[side];
        let at_call = call.and_then(|number| record.noticed[number].memory.as_ref());
        let memory = at_call.unwrap_or(&record.run.memory);
        let (object, start) = (&memory[object], offset.saturating_sub(back));
        format!("{} in {}", self.contents(memory, object, start, size), place(object, start))
    }

    /// How far before the differing byte the number starts that it is likely a part of, and its size.
    fn cell(&self, places: [(ObjectId, u64); 2]) -> (u64, u64) {
        let stored = self.pair.sides().into_iter().flat_map(|side| {
            side.instructions().filter_map(|instruction| match instruction {
                Instruction::Store { value, .. } => side.module.layout(value.ty.scalar()),
                _ => None,
            })
        });
        let size = stored
            .map(|layout| layout.store_size)
            .filter(|size| [1, 2, 4, 8].contains(size))
            .min()
            .unwrap_or(1);
        (places[0].1 % size, size)
    }

    fn contents(&self, memory: &Memory, object: &Object, start: u64, size: u64) -> String {
        let mut bytes: Vec<_> =
            (start..(start + size).min(object.size)).map(|at| object.byte(at)).collect();
        if self.found.scene.is_big_endian {
            bytes.reverse();
        }
        let mut digits = Vec::new();
        for byte in bytes {
            match byte {
                Byte::Bits { bits, undef: 0 } => digits.push(bits),
                Byte::Bits { .. } => return "undef".into(),
                Byte::Poison(_) => return "poison".into(),
                Byte::Pointer { object: to, .. } => {
                    let name = memory.get(to).map_or("an object".into(), Object::quoted);
                    return format!("a pointer into {name}");
                }
            }
        }
        BigInt::from_signed_bytes_le(&digits).to_string()
    }

    fn ending(&self, side: usize, record: &Record) -> String {
        let ty = &self.pair.sides()[side].header.result;
        match &record.run.outcome {
            Outcome::Returned(_) if *ty == Type::Void => "returns".into(),
            Outcome::Returned(value) => {
                format!("returns {}", self.spell(side, &record.run.memory, value, ty))
            }
            Outcome::Unwound => "unwinds".into(),
            Outcome::Exited(_) => match record.noticed.last() {
                Some(event) => format!("ends in {}", callee(event)),
                None => "ends the program".into(),
            },
            Outcome::Stopped(finding) if record.ending() == Some(Ending::Fault) => {
                format!("has undefined behaviour ({})", finding.message)
            }
            Outcome::Stopped(_) => "traps".into(),
        }
    }

    fn call(&self, side: usize, event: &Event) -> String {
        let memory = event.memory.as_ref().unwrap_or(&self.found.records[side].run.memory);
        let arguments =
            event.arguments.iter().map(|it| self.spell(side, memory, &it.value, &it.ty));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        match &event.name {
            Some(name) => format!("calls `@{name}({arguments})`"),
            None => format!(
                "calls {} with `({arguments})`",
                self.spell(side, memory, &event.callee, &Type::PTR)
            ),
        }
    }

    fn surroundings(&self) -> Vec<String> {
        let Found { input, scene, records, .. } = self.found;
        let mut clauses = Vec::new();
        let width = self.pair.before.module.data_layout().pointer(0).bits;
        for (index, (region, &id)) in input.regions.iter().zip(&scene.regions).enumerate() {
            let (plain, name) = (Region::plain(index, width), scene.memory[id].quoted());
            if region.size != plain.size {
                clauses.push(format!(
                    "{name} has {} byte{}",
                    region.size,
                    if region.size == 1 { "" } else { "s" }
                ));
            }
            if region.address != plain.address {
                clauses.push(format!("{name} lies at {:#x}", region.address));
            }
            if region.is_constant {
                clauses.push(format!("{name} is constant"));
            }
        }
        for write in &input.contents {
            clauses.push(format!(
                "{} holds {}",
                self.target(write.target, write.offset),
                self.written(write)
            ));
        }
        if input.may_run_out_of_memory {
            clauses.push("an allocation may fail".into());
        }

        let noticed = &records[0].noticed;
        for (number, event) in noticed.iter().enumerate().take(8) {
            let earlier = noticed[..number].iter().filter(|it| it.name == event.name).count();
            let name = if earlier == 0 {
                callee(event)
            } else {
                format!("call {} of {}", earlier + 1, callee(event))
            };
            let answer = input.answers.get(number).cloned().unwrap_or_default();
            for write in &answer.writes {
                clauses.push(format!(
                    "{name} writes {} to {}",
                    self.written(write),
                    self.target(write.target, write.offset)
                ));
            }
            match (answer.leaves, &event.result) {
                (Leaving::Unwinds, _) => clauses.push(format!("{name} throws")),
                (Leaving::Exits, _) => clauses.push(format!("{name} does not return")),
                (_, Some((value, ty))) if *ty != Type::Void => {
                    clauses.push(format!(
                        "{name} returns {}",
                        self.spell(0, &records[0].run.memory, value, ty)
                    ));
                }
                _ => {}
            }
        }
        clauses
    }

    fn target(&self, target: Target, offset: u64) -> String {
        let record = &self.found.records[0];
        let pointer = match target {
            Target::Passed { call, argument } => {
                match record.noticed.get(call).and_then(|it| it.arguments.get(argument)) {
                    Some(Passed { value: Value::Pointer(pointer), .. }) => Some(*pointer),
                    _ => None,
                }
            }
            _ => self.found.scene.pointer(target),
        };
        let named = pointer.and_then(|pointer| {
            let object = record.run.memory.get(pointer.object)?;
            Some(place(object, pointer.address.wrapping_sub(object.address).wrapping_add(offset)))
        });
        named.unwrap_or("an object".into())
    }

    fn written(&self, write: &Write) -> String {
        match write.value {
            Given::Number(ref number) => {
                format!("`i{} {}`", 8 * write.size, signed(number, write.size))
            }
            Given::Undef => "undef".into(),
            Given::Poison => "poison".into(),
            Given::Pointer(target, offset) => {
                format!("a pointer to {}", self.target(target, offset))
            }
        }
    }
}
