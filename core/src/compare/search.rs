//! Looks for a difference by running both versions on many inputs, which a fixed seed decides.

use rustc_hash::FxHashMap;

use super::input::{Answer, Given, Input, Leaving, Region, Target, Write};
use super::numbers::Random;
use super::pair::Side;
use super::replay::stage::{Scene, may_hold_anything, scalars};
use super::replay::{Found, Record, Replay, Replayer};
use crate::dialect::llvm::view::{Attr, Constant, Instruction, Operand};
use crate::exec::llvm::{Pointer, Scalar, Value};
use crate::ir::ValueId;

/// So many numbers are put into each object.
const CELLS: u64 = 24;
const MAX_FILLED_OBJECTS: usize = 12;
const MAX_REGIONS: usize = 24;
/// How many pointers are followed from an argument or a global.
const MAX_CHAIN: usize = 4;

pub struct Search {
    random: Random,
    /// How many inputs were drawn, and on how many of them the versions were seen to agree.
    drawn: u64,
    pub agreed: u64,
    too_long: u64,
    /// Why the first input that could not be judged could not.
    pub doubt: Option<String>,
    /// The types that the earlier version loads.
    loaded: Vec<Scalar>,
    has_noticed_calls: bool,
    /// There is only one input.
    pub is_closed: bool,
}

impl Search {
    pub fn new(replayer: &Replayer<'_>) -> Search {
        let before = &replayer.pair.before;
        let loaded = before.instructions().filter_map(|instruction| match instruction {
            Instruction::Load { ty, .. } => Scalar::of(before.module, ty).ok(),
            _ => None,
        });
        let is_closed = before.parameters().is_empty() && replayer.pair.globals.is_empty();
        Search {
            random: Random(0),
            drawn: 0,
            agreed: 0,
            too_long: 0,
            doubt: None,
            loaded: loaded.filter(|scalar| matches!(scalar.width(), 8 | 16 | 32 | 64)).collect(),
            has_noticed_calls: replayer.has_noticed_calls(),
            is_closed,
        }
    }

    /// Goes on until `inputs` have been drawn in all, or the replayer has taken `steps`.
    pub fn run(
        &mut self,
        replayer: &mut Replayer<'_>,
        inputs: u64,
        steps: u64,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Box<Found>> {
        let inputs = if self.is_closed { 1 } else { inputs };
        while self.drawn < inputs && replayer.steps < steps && !should_stop() {
            let mut input = self.draw(replayer);
            self.drawn += 1;
            if self.loaded.iter().any(|scalar| matches!(scalar, Scalar::Pointer(_))) {
                self.provide_pointers(replayer, &mut input);
            }
            match replayer.replay(input, false) {
                Replay::Differs(found) => return Some(found),
                Replay::Refines => self.agreed += 1,
                Replay::Undefined => {}
                Replay::TooLong => self.too_long += 1,
                Replay::Unsure(why) => _ = self.doubt.get_or_insert(why),
            }
        }
        None
    }

    /// Why no input has counted.
    pub fn excuse(&self) -> String {
        match &self.doubt {
            Some(doubt) => doubt.clone(),
            None if self.too_long > 0 => "the runs take too many steps".into(),
            None if self.drawn == 0 => "there was no time".into(),
            None => "before has undefined behaviour on each input that was tried".into(),
        }
    }

    fn draw(&mut self, replayer: &Replayer<'_>) -> Input {
        let pair = replayer.pair;
        let seed = self.random.next();
        let mut draw = Draw {
            // Large numbers make long loops, so they get rare once that has been seen.
            is_small: self.drawn < 4 || self.random.below(4 + 8 * self.too_long as usize) >= 3,
            is_odd: self.drawn >= 16 && self.random.one_in(4),
            random: &mut self.random,
            replayer,
            loaded: &self.loaded,
            input: Input::default(),
        };
        draw.input.seed = seed & !1 | u64::from(draw.is_small);

        for (parameter, shape) in
            pair.before.header.parameters.iter().zip(&replayer.stage.parameters)
        {
            let is_loose = !parameter.attributes.has(Attr::NOUNDEF);
            let lanes =
                scalars(shape).into_iter().map(|scalar| draw.argument(scalar, is_loose)).collect();
            draw.input.arguments.push(lanes);
        }
        let variables = (0..pair.globals.len()).filter(|&index| may_hold_anything(pair, index));
        for index in variables.take(MAX_FILLED_OBJECTS) {
            if !draw.random.one_in(8) {
                draw.fill(Target::Global(index), 0, replayer.stage.global(index).size);
            }
        }
        if self.has_noticed_calls && draw.random.one_in(2) {
            draw.input.answers =
                (0..1 + draw.random.below(4)).map(|call| draw.answer(call)).collect();
        }
        draw.input
    }

    /// Puts pointers where the earlier version loads them. Numbers there would only make it undefined.
    fn provide_pointers(&mut self, replayer: &mut Replayer<'_>, input: &mut Input) {
        let mut settled = Vec::new();
        for _ in 0..MAX_CHAIN {
            let Some((scene, record)) = replayer.rehearse(input) else { return };
            let count = settled.len();
            let mut draw = Draw {
                random: &mut self.random,
                replayer,
                loaded: &self.loaded,
                input: std::mem::take(input),
                is_small: true,
                is_odd: false,
            };
            for place in pointers_loaded(&replayer.pair.before, &scene, &record).into_iter().take(8)
            {
                if !settled.contains(&place) {
                    settled.push(place);
                    let value = if draw.random.one_in(5) { Given::ZERO } else { draw.pointer() };
                    let size = u64::from(replayer.stage.width / 8);
                    draw.input.contents.push(Write {
                        target: place.0,
                        offset: place.1,
                        size,
                        value,
                    });
                }
            }
            *input = draw.input;
            if settled.len() == count {
                return;
            }
        }
    }
}

/// One input in the making.
struct Draw<'d, 'p> {
    random: &'d mut Random,
    replayer: &'d Replayer<'p>,
    loaded: &'d [Scalar],
    input: Input,
    is_small: bool,
    /// It may have poison, `undef`, and objects that are small or badly aligned.
    is_odd: bool,
}

impl Draw<'_, '_> {
    fn number(&mut self, scalar: Scalar) -> Given {
        Given::Number(self.replayer.numbers.draw(self.random, scalar, self.is_small))
    }

    fn argument(&mut self, scalar: Scalar, is_loose: bool) -> Given {
        if is_loose && self.is_odd && self.random.one_in(4) {
            return self.random.pick(&[Given::Poison, Given::Undef]).clone();
        }
        match scalar {
            Scalar::Pointer(_) if self.random.one_in(if self.is_odd { 4 } else { 16 }) => {
                Given::ZERO
            }
            Scalar::Pointer(_) => self.pointer(),
            _ => self.number(scalar),
        }
    }

    fn pointer(&mut self) -> Given {
        let (pair, count) = (self.replayer.pair, self.input.regions.len());
        if count > 0 && self.random.one_in(4) || count == MAX_REGIONS {
            let offset = *self.random.pick(&[0, 0, 0, 4, 8, 16]);
            return Given::Pointer(Target::Region(self.random.below(count)), offset);
        } else if !pair.globals.is_empty() && self.random.one_in(6) {
            let index = self.random.below(pair.globals.len());
            if !pair.globals[index].is_internal {
                return Given::Pointer(Target::Global(index), 0);
            }
        }

        let mut region = Region::plain(count, self.replayer.stage.width);
        region.is_on_heap = self.random.one_in(2);
        let offset = if self.random.one_in(4) { region.size / 8 } else { 0 };
        if self.is_odd && self.random.one_in(2) {
            region.address += *self.random.pick(&[0, 1, 2, 4, 8, 16]);
            region.size = offset + *self.random.pick(&[0, 1, 2, 4, 8, 16, 64]);
        }
        self.fill(Target::Region(count), offset, region.size);
        self.input.regions.push(region);
        Given::Pointer(Target::Region(count), offset)
    }

    /// A number of a type that is loaded somewhere.
    fn cell(&mut self) -> Scalar {
        match if self.loaded.is_empty() { Scalar::Int(32) } else { *self.random.pick(self.loaded) }
        {
            Scalar::Pointer(_) => Scalar::Int(32),
            scalar => scalar,
        }
    }

    fn fill(&mut self, target: Target, start: u64, end: u64) {
        let mut scalar = self.cell();
        if scalar.size() > end.saturating_sub(start) {
            scalar = Scalar::Int(8);
        }
        let size = scalar.size();
        for offset in
            (0..CELLS).map(|cell| start + cell * size).take_while(|offset| offset + size <= end)
        {
            let value = self.number(scalar);
            self.input.contents.push(Write { target, offset, size, value });
        }
    }

    /// The replay drops what the callee is not allowed to do.
    fn answer(&mut self, call: usize) -> Answer {
        let leaves = *self.random.pick(&[Leaving::Unwinds, Leaving::Exits]);
        let leaves = if self.random.one_in(4) { leaves } else { Leaving::Returns };
        let passed = |random: &mut Random| Target::Passed {
            call: random.below(call + 1),
            argument: random.below(2),
        };

        let mut writes = Vec::new();
        for _ in 0..self.random.below(4) {
            let (globals, regions) = (self.replayer.pair.globals.len(), self.input.regions.len());
            let target = match self.random.below(3) {
                0 if globals > 0 => Target::Global(self.random.below(globals)),
                1 if regions > 0 => Target::Region(self.random.below(regions)),
                _ => passed(self.random),
            };
            let scalar = self.cell();
            let offset = scalar.size() * *self.random.pick(&[0, 0, 0, 1, 2]);
            writes.push(Write { target, offset, size: scalar.size(), value: self.number(scalar) });
        }
        Answer { leaves, result: None, writes }
    }
}

/// The places in given objects from which a run has loaded a pointer that points into nothing.
fn pointers_loaded(side: &Side<'_>, scene: &Scene, record: &Record) -> Vec<(Target, u64)> {
    let mut values: FxHashMap<ValueId, &Value> =
        side.parameters().iter().copied().zip(&scene.arguments).collect();
    let mut places = Vec::new();
    for step in &record.run.path {
        if let Some(Instruction::Load { ty, pointer, .. }) = side.instruction(step.op)
            && ty.is_pointer()
            && !matches!(step.value, Some(Value::Pointer(_)))
            && let Some(from) = address(side, scene, &values, pointer)
            && let Some(target) = scene.target(from.object)
        {
            places.push((target, from.address.wrapping_sub(scene.memory[from.object].address)));
        }
        values.extend(side.function[step.op].results().first().copied().zip(step.value.as_ref()));
    }
    places
}

/// Where `operand` points, given the `values` of a run so far.
pub fn address(
    side: &Side<'_>,
    scene: &Scene,
    values: &FxHashMap<ValueId, &Value>,
    operand: &Operand,
) -> Option<Pointer> {
    match operand.constant() {
        Some(Constant::Global(name)) => Some(scene.memory.pointer(scene.memory.global(name)?, 0)),
        Some(Constant::Expression(inner)) => {
            let Instruction::GetElementPtr { source, base, indices, .. } = &**inner else {
                return None;
            };
            let (offset, _) = side.module.offset(source, indices)?;
            Some(address(side, scene, values, base)?.plus(offset as u64))
        }
        _ => match values.get(&operand.local()?)? {
            Value::Pointer(pointer) => Some(*pointer),
            _ => None,
        },
    }
}
