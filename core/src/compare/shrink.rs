//! Makes a witness plainer, one edit at a time, as long as it still shows a difference.

use num_bigint::BigUint;

use super::input::{Answer, Given, Input, Leaving, Region, Target};
use super::numbers::{power_of_two, wrapped};
use super::replay::stage::scalars;
use super::replay::{Found, Replay, Replayer};
use crate::exec::llvm::Scalar;

struct Shrinker<'s, 'p> {
    replayer: &'s mut Replayer<'p>,
    found: Box<Found>,
    /// The replayer's count of steps at which it ends.
    end: u64,
    should_stop: &'s dyn Fn() -> bool,
}

pub fn shrink(
    replayer: &mut Replayer<'_>,
    found: Box<Found>,
    steps: u64,
    should_stop: &dyn Fn() -> bool,
) -> Box<Found> {
    let mut shrinker = Shrinker { end: replayer.steps + steps, replayer, found, should_stop };
    for _ in 0..3 {
        let old = shrinker.found.input.clone();
        shrinker.surroundings();
        shrinker.arguments();
        shrinker.contents();
        if shrinker.found.input == old {
            break;
        }
    }
    shrinker.found
}

impl Shrinker<'_, '_> {
    /// Keeps what `edit` makes of the input, if that is a witness too.
    fn attempt(&mut self, edit: impl FnOnce(&mut Input)) -> bool {
        let mut input = self.found.input.clone();
        edit(&mut input);
        if input == self.found.input || self.replayer.steps > self.end || (self.should_stop)() {
            return false;
        }
        let Replay::Differs(found) = self.replayer.replay(input, false) else { return false };
        self.found = found;
        true
    }

    fn surroundings(&mut self) {
        self.attempt(|input| input.may_run_out_of_memory = false);
        self.attempt(|input| input.answers.clear());
        let _ = self.attempt(|input| input.seed = 0)
            || self.attempt(|input| input.seed = input.seed.min(1));
        for call in 0..self.found.input.answers.len() {
            self.attempt(|input| input.answers[call] = Answer::default());
            self.attempt(|input| input.answers[call].leaves = Leaving::Returns);
            for at in (0..self.found.input.answers[call].writes.len()).rev() {
                self.attempt(|input| {
                    let writes = &mut input.answers[call].writes;
                    if at < writes.len() {
                        writes.remove(at);
                    }
                });
            }
        }

        let width = self.replayer.stage.width;
        for index in 0..self.found.input.regions.len() {
            let plain = Region::plain(index, width);
            self.attempt(|input| {
                input.regions[index] = plain.clone();
                input.rebase(index);
            });
            if !self.attempt(|input| input.regions[index] = plain.clone()) {
                self.attempt(|input| input.regions[index].address = plain.address);
                self.attempt(|input| input.regions[index].size = plain.size);
                self.attempt(|input| input.regions[index].is_constant = false);
                self.attempt(|input| input.regions[index].is_on_heap = false);
            }
        }
    }

    fn arguments(&mut self) {
        let types: Vec<_> = self.replayer.stage.parameters.iter().map(scalars).collect();
        for (index, scalars) in types.into_iter().enumerate() {
            self.attempt(|input| input.arguments[index].fill(Given::ZERO));
            for (lane, scalar) in scalars.into_iter().enumerate() {
                self.scalar(scalar, &|input| &mut input.arguments[index][lane]);
            }
        }
    }

    fn contents(&mut self) {
        let mut chunk = self.found.input.contents.len();
        while chunk > 0 {
            let mut start = 0;
            while start < self.found.input.contents.len() {
                let end = (start + chunk).min(self.found.input.contents.len());
                if !self.attempt(|input| _ = input.contents.drain(start..end)) {
                    start = end;
                }
            }
            chunk /= 2;
        }
        for at in 0..self.found.input.contents.len() {
            let scalar = Scalar::Int(8 * self.found.input.contents[at].size as u32);
            self.scalar(scalar, &|input| &mut input.contents[at].value);
        }
    }

    fn scalar(&mut self, scalar: Scalar, place: &dyn Fn(&mut Input) -> &mut Given) {
        let old = place(&mut self.found.input).clone();
        let width = scalar.width();
        let plainer: Vec<Given> = match (scalar, &old) {
            (_, Given::Pointer(target @ (Target::Region(_) | Target::Global(_)), _)) => {
                vec![Given::ZERO, Given::Pointer(*target, 0)]
            }
            (Scalar::Pointer(_), _) => vec![Given::ZERO],
            (Scalar::Float(ty), _) => {
                let sign = BigUint::from(1_u8) << (width - 1);
                let sizes =
                    [BigUint::ZERO, power_of_two(ty, 0), power_of_two(ty, 1), power_of_two(ty, -1)];
                sizes
                    .into_iter()
                    .flat_map(|it| [it.clone(), it | &sign])
                    .map(Given::Number)
                    .collect()
            }
            (Scalar::Int(_), _) => {
                let least = BigUint::from(1_u8) << (width - 1);
                let small = [0, 1, -1, 2, -2, 3, -3, 4, 5, 6, 7, 8].map(|it| wrapped(it, width));
                small.into_iter().chain([&least - 1_u8, least]).map(Given::Number).collect()
            }
        };
        for given in plainer {
            if given == old || self.attempt(|input| *place(input) = given) {
                return;
            }
        }

        // What is left of a large number is the bits that matter.
        let (Scalar::Int(_), Given::Number(mut number)) = (scalar, old) else { return };
        for bit in (0..number.bits().min(128)).rev() {
            let mut fewer = number.clone();
            fewer.set_bit(bit, false);
            if self.attempt(|input| *place(input) = Given::Number(fewer.clone())) {
                number = fewer;
            }
        }
    }
}
