//! From the solver's model to an input that the interpreter can replay.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::refute::Problem;
use crate::compare::circuit::{Bit, Model, number};
use crate::compare::encode::memory::{OutsideByte, Place};
use crate::compare::encode::value::{FIRST_GLOBAL, INDEX_BITS, Lane, OBJECT_BITS, Pointer, Scalar};
use crate::compare::input::{Answer, Given, Input, Leaving, Region, Target, Write};
use crate::compare::replay::stage::MAX_OFFSET;

/// What the solver may be asked to keep out of an input, each more than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Plainness {
    /// It has only what can be replayed.
    Replayable,
    /// Memory holds no poison either.
    CleanMemory,
    /// It has no poison or `undef` at all, calls return, and allocations succeed.
    Ordinary,
}

impl Problem<'_> {
    pub fn is_plain(&self, plainness: Plainness) -> Bit {
        let (c, outside) = (self.circuit(), &self.outside);
        let width = outside.width;
        let is_below =
            |word: &[Bit], bound: u64| c.unsigned_less(word, &number(bound.into(), width));
        let mut holds = c.all(outside.memory.frees.iter().map(|it| !it.1));

        let end = 1 << (width.min(47) - 2);
        for object in &outside.objects[FIRST_GLOBAL as usize + outside.globals.len()..] {
            let facts = &object.facts;
            let is_in_room =
                c.and(!is_below(&facts.address, end / 2), is_below(&facts.address, end / 4 * 3));
            holds = c.all([holds, is_in_room, is_below(&facts.size, MAX_OFFSET.min(end / 8))]);
        }
        for argument in
            outside.arguments.iter().flatten().filter(|it| matches!(it.scalar, Scalar::Pointer(_)))
        {
            let object = Pointer::of(&argument.lane.bits).object;
            let internal =
                (FIRST_GLOBAL..).zip(outside.globals).filter(|(_, global)| global.is_internal);
            holds = c.and(holds, !c.any(internal.map(|(index, _)| c.is_number(object, index))));
        }

        if plainness >= Plainness::CleanMemory {
            holds = c.and(holds, !c.any(outside.memory.outside.iter().map(|it| it.byte.poison)));
        }
        if plainness >= Plainness::Ordinary {
            let odd =
                outside.arguments.iter().flatten().flat_map(|it| [it.lane.poison, it.is_undef]);
            let replies =
                self.before.events.iter().flat_map(|it| it.reply.iter().map(|lane| lane.poison));
            let surprises = self.before.surprises.iter().copied().chain([outside.may_run_out]);
            holds = c.and(holds, !c.any(odd.chain(replies).chain(surprises)));
        }
        holds
    }
}

/// A byte of the outside: the call that writes it or zero, its object and its offset.
type Key = (u64, u64, u64);

struct Reader<'r> {
    problem: &'r Problem<'r>,
    model: &'r Model,
    /// The solver's number for each region.
    objects: Vec<u64>,
}

/// Its regions lie where the model has them.
pub fn input(problem: &Problem<'_>, model: &Model) -> Input {
    let mut reader = Reader { problem, model, objects: Vec::new() };
    let outside = &problem.outside;
    let mut input =
        Input { may_run_out_of_memory: model.bit(outside.may_run_out), ..Input::default() };
    for lanes in &outside.arguments {
        let given = lanes.iter().map(|it| {
            if model.bit(it.is_undef) { Given::Undef } else { reader.given(&it.lane, it.scalar) }
        });
        input.arguments.push(given.collect());
    }

    for event in problem.before.events.iter().filter(|event| model.bit(event.happens)) {
        let leaves = match event.fate.map(|bit| model.bit(bit)) {
            [true, _] => Leaving::Exits,
            [_, true] => Leaving::Unwinds,
            _ => Leaving::Returns,
        };
        let result = event
            .reply
            .iter()
            .zip(&event.scalars)
            .map(|(lane, &scalar)| reader.given(lane, scalar));
        input.answers.push(Answer { leaves, result: Some(result.collect()), writes: Vec::new() });
    }
    for (call, write) in reader.writes() {
        match call.checked_sub(1) {
            None => input.contents.push(write),
            Some(call) => input
                .answers
                .get_mut(call as usize)
                .into_iter()
                .for_each(|it| it.writes.push(write.clone())),
        }
    }

    for (index, &object) in reader.objects.iter().enumerate() {
        input
            .regions
            .push(reader.facts(object).unwrap_or(Region::plain(index, outside.width as u32)));
    }
    input
}

impl Reader<'_> {
    fn facts(&self, object: u64) -> Option<Region> {
        let model = self.model;
        let facts = &self
            .problem
            .outside
            .objects
            .iter()
            .find(|it| model.number(&it.index) == object)?
            .facts;
        Some(Region {
            address: model.number(&facts.address),
            size: model.number(&facts.size),
            is_on_heap: model.bit(facts.is_on_heap),
            is_constant: model.bit(facts.is_constant),
        })
    }

    /// What the interpreter knows `offset` in `object` as. None for null, and for a local that no call gets.
    fn target(&mut self, object: u64, offset: u64) -> Option<(Target, u64)> {
        let model = self.model;
        if object >> INDEX_BITS != 0 {
            let events = self.problem.before.events.iter().filter(|event| model.bit(event.happens));
            return events.enumerate().find_map(|(call, event)| {
                event.arguments.iter().enumerate().find_map(|(argument, passed)| {
                    let [Scalar::Pointer(_)] = passed.scalars[..] else { return None };
                    let pointer = Pointer::of(&passed.uses[0][0].bits);
                    let distance = offset.wrapping_sub(model.number(pointer.offset));
                    (model.number(pointer.object) == object)
                        .then_some((Target::Passed { call, argument }, distance))
                })
            });
        }

        let index = object.checked_sub(FIRST_GLOBAL as u64)? as usize;
        if index < self.problem.outside.globals.len() {
            return Some((Target::Global(index), offset));
        } else if !self.objects.contains(&object) {
            self.objects.push(object);
        }
        Some((Target::Region(self.objects.iter().position(|&it| it == object)?), offset))
    }

    fn pointer(&mut self, object: u64, offset: u64) -> Given {
        self.target(object, offset)
            .map_or(Given::Number(offset.into()), |it| Given::Pointer(it.0, it.1))
    }

    fn given(&mut self, lane: &Lane, scalar: Scalar) -> Given {
        let model = self.model;
        if model.bit(lane.poison) {
            return Given::Poison;
        } else if let Scalar::Pointer(_) = scalar {
            let pointer = Pointer::of(&lane.bits);
            return self.pointer(model.number(pointer.object), model.number(pointer.offset));
        }
        let bytes: Vec<_> = lane.bits.chunks(8).map(|byte| model.number(byte) as u8).collect();
        Given::Number(BigUint::from_bytes_le(&bytes))
    }

    fn locate(&self, place: Place) -> (u64, u64) {
        let outside = &self.problem.outside;
        let (base, distance) = outside.memory.offset(place);
        let offset =
            self.model.number(base).wrapping_add(distance) & u64::MAX >> (64 - outside.width);
        (self.model.number(outside.memory.object(place)), offset)
    }

    /// Each with the number of the call that makes it, or zero for the start.
    fn writes(&mut self) -> Vec<(u64, Write)> {
        let (model, outside) = (self.model, &self.problem.outside);
        let mut bytes = BTreeMap::<Key, &OutsideByte>::new();
        for byte in &outside.memory.outside {
            let (object, offset) = self.locate(byte.place);
            bytes.entry((model.number(&byte.call), object, offset)).or_insert(byte);
        }
        bytes.retain(|&(call, object, offset), byte| {
            let is_inside = self.facts(object).is_none_or(|it| offset < it.size);
            is_inside
                && if call == 0 { object >> INDEX_BITS == 0 } else { model.bit(byte.is_written) }
        });
        let pointer_places: Vec<_> =
            outside.pointer_places.iter().map(|&place| self.locate(place)).collect();

        let mut writes = Vec::new();
        while let Some((&(call, object, offset), _)) = bytes.first_key_value() {
            // The longest number that starts here and has no poison.
            let row = |size: u64| -> Option<Vec<&OutsideByte>> {
                let byte = |at| bytes.get(&(call, object, offset.checked_add(at)?)).copied();
                (0..size).map(|at| byte(at).filter(|it| !model.bit(it.byte.poison))).collect()
            };
            let pointer = row(outside.width as u64 / 8)
                .filter(|_| pointer_places.contains(&(object, offset)));
            let is_pointer = pointer.is_some();
            let row = pointer
                .or_else(|| [4, 2, 1].into_iter().filter(|size| offset % size == 0).find_map(row));

            let size = row.as_ref().map_or(1, |row| row.len() as u64);
            let value = row.map_or(Given::Poison, |row| self.stored(&row, is_pointer));
            (0..size).for_each(|at| _ = bytes.remove(&(call, object, offset + at)));
            if let Some((target, offset)) = self.target(object, offset) {
                writes.push((call, Write { target, offset, size, value }));
            }
        }
        writes
    }

    fn stored(&mut self, row: &[&OutsideByte], is_pointer: bool) -> Given {
        let model = self.model;
        let mut digits: Vec<_> = row.iter().map(|it| model.number(&it.byte.data)).collect();
        if !self.problem.outside.is_big_endian {
            digits.reverse();
        }
        let value = digits.into_iter().fold(0, |high, digit| high << 8 | digit);

        let object = model.number(&row[0].byte.provenance[..OBJECT_BITS]) & ((1 << INDEX_BITS) - 1);
        match self.facts(object).filter(|_| is_pointer && object >= FIRST_GLOBAL as u64) {
            Some(facts) => self.pointer(object, value.wrapping_sub(facts.address)),
            None => Given::Number(value.into()),
        }
    }
}
