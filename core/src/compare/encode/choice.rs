//! What a function is free to choose. A value that depends on `undef` is a circuit over variables that
//! each use replaces by new ones.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::{Lane, Scalar, Value};
use super::{Encoder, Observed};
use crate::compare::circuit::{Bit, FALSE, Taint, Word};

/// What is chosen. Choices of one source in the two versions are likely to correspond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Undef,
    /// With the numbers of the argument and of its lane.
    Argument(usize, usize),
    Freeze,
    NanSign,
    NanPayload,
    ZeroSign,
    Fusion,
    AllocationFails,
    Magnitude,
}

pub struct Choice {
    pub source: Source,
    pub bits: Word,
    /// It is made for the second use of an [`Observed`] value.
    pub is_echo: bool,
    /// A hash of the opcodes that have used it. It stays when instructions change places.
    pub history: u64,
}

impl Encoder<'_, '_> {
    fn new_choice(&mut self, source: Source, width: usize, taint: Taint) -> Word {
        let side = if self.earlier.is_some() { Taint::INPUT } else { Taint::BEFORE };
        let bits = self.c.variables(width, side | taint);
        if taint.contains(Taint::UNDEF) {
            let index = self.out.choices.len();
            self.undef_bits.extend(bits.iter().enumerate().map(|(at, &bit)| (bit, (index, at))));
        }
        self.out.choices.push(Choice {
            source,
            bits: bits.clone(),
            is_echo: self.is_echoing,
            history: 0,
        });
        bits
    }

    /// Chosen once for all uses.
    pub(super) fn choose(&mut self, source: Source, width: usize) -> Word {
        self.new_choice(source, width, Taint::empty())
    }

    pub(super) fn undef(&mut self, source: Source, width: usize) -> Word {
        self.new_choice(source, width, Taint::UNDEF)
    }

    fn wavers(&self, lane: &Lane) -> bool {
        (self.c.taint(&lane.bits) | self.c.taint(&[lane.poison])).contains(Taint::UNDEF)
    }

    /// `bits`, with new variables of `taint` for those that stand for `undef`.
    fn chosen_anew(&mut self, bits: &[Bit], taint: Taint) -> Word {
        let c = self.c;
        let mut copies = FxHashMap::<usize, Word>::default();
        c.substitute(bits, Taint::UNDEF, |variable| {
            // What both versions ask of the outside may bring in a choice of the other, which stays as it is.
            let Some(&(index, at)) = self.undef_bits.get(&variable) else { return variable };
            let Choice { source, history, ref bits, .. } = self.out.choices[index];
            let width = bits.len();
            let copy = || {
                let bits = self.new_choice(source, width, taint);
                let last = self.out.choices.len() - 1;
                self.out.choices[last].history = FxBuildHasher.hash_one((history, self.opcode));
                bits
            };
            copies.entry(index).or_insert_with(copy)[at]
        })
    }

    fn lanes_chosen_anew(&mut self, value: &Value, taint: Taint) -> Value {
        if !value.iter().any(|lane| self.wavers(lane)) {
            return value.clone();
        }
        let bits = value.iter().flat_map(|lane| lane.bits.iter().chain([&lane.poison]));
        let mut bits = self.chosen_anew(&bits.copied().collect::<Word>(), taint).into_iter();
        let mut lane = |like: &Lane| Lane {
            bits: bits.by_ref().take(like.bits.len()).collect(),
            poison: bits.next().unwrap_or(FALSE),
        };
        value.iter().map(&mut lane).collect()
    }

    /// What another use of `value` sees.
    pub(super) fn another_use(&mut self, value: &Value) -> Value {
        self.lanes_chosen_anew(value, Taint::UNDEF)
    }

    /// What one use of `value` sees, for good.
    pub(super) fn one_use(&mut self, value: &Value) -> Value {
        self.lanes_chosen_anew(value, Taint::empty())
    }

    pub(super) fn observe(&mut self, value: Value, scalars: Vec<Scalar>) -> Observed {
        self.is_echoing = true;
        let second = self.another_use(&value);
        self.is_echoing = false;
        self.out.outputs.extend(value.iter().chain(second.iter()).map(|lane| lane.bits.clone()));
        Observed { scalars, uses: [value, second] }
    }

    pub(super) fn freeze(&mut self, value: &Value, scalars: &[Scalar]) -> Value {
        let fixed = self.one_use(value);
        let lanes = fixed.iter().zip(scalars).map(|(lane, scalar)| {
            if lane.poison == FALSE {
                return lane.clone();
            }
            let any = scalar.holding(self.choose(Source::Freeze, scalar.width()));
            Lane::defined(self.c.select(lane.poison, &any, &lane.bits))
        });
        lanes.collect()
    }

    /// The bits of `lane`. It is undefined behaviour if they are poison, or can differ between uses.
    pub(super) fn well_defined(&mut self, lane: &Lane) -> Word {
        self.undefined_if(lane.poison);
        if !self.c.taint(&lane.bits).contains(Taint::UNDEF) {
            return lane.bits.clone();
        }
        let settled = self.c.substitute(&lane.bits, Taint::UNDEF, |_| FALSE);
        self.undefined_if(!self.c.equal(&settled, &lane.bits));
        settled
    }
}
