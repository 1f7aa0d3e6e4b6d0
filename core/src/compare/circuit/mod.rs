//! Boolean circuits. Gates are folded where an input is constant and shared where they are alike, so what
//! two versions of a function have in common cancels before a solver sees it.
//!
//! A gate is younger than its inputs, so every walk is a loop.

pub mod float;
mod solver;

mod word;

use std::cell::RefCell;
use std::ops::Not;

use rustc_hash::{FxHashMap, FxHashSet};
pub use solver::{Answer, Budget, Model, Solver};
pub use word::{Word, constant, number, sign, sign_extend, value_of, zero_extend};

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

pub const FALSE: Bit = Bit(0);
pub const TRUE: Bit = Bit(1);

impl Bit {
    fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }

    fn plain(self) -> Bit {
        Bit(self.0 & !1)
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit(value.into())
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Variable,
    And(Bit, Bit),
    Xor(Bit, Bit),
    Mux(Bit, Bit, Bit),
}

impl Gate {
    fn inputs(self) -> [Bit; 3] {
        match self {
            Gate::Variable => [FALSE; 3],
            Gate::And(a, b) | Gate::Xor(a, b) => [a, b, FALSE],
            Gate::Mux(a, b, c) => [a, b, c],
        }
    }
}

bitflags::bitflags! {
    /// What kinds of variable a bit depends on.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Taint: u8 {
        const INPUT = 1;
        /// Chosen anew at each use.
        const UNDEF = 2;
        /// Chosen by the earlier version.
        const BEFORE = 4;
    }
}

struct Gates {
    all: Vec<(Gate, Taint)>,
    known: FxHashMap<Gate, Bit>,
}

/// Its methods take `&self`, so that calls nest as the formulas do.
pub struct Circuit {
    gates: RefCell<Gates>,
    /// The words that are another word plus a constant.
    sums: RefCell<FxHashMap<Word, (Word, u64)>>,
}

impl Default for Circuit {
    fn default() -> Circuit {
        let all = vec![(Gate::Variable, Taint::empty())];
        let gates = RefCell::new(Gates { all, known: FxHashMap::default() });
        Circuit { gates, sums: RefCell::default() }
    }
}

impl Circuit {
    pub fn size(&self) -> usize {
        self.gates.borrow().all.len()
    }

    pub fn variable(&self, taint: Taint) -> Bit {
        let all = &mut self.gates.borrow_mut().all;
        all.push((Gate::Variable, taint));
        Bit((all.len() as u32 - 1) << 1)
    }

    pub fn variables(&self, width: usize, taint: Taint) -> Word {
        (0..width).map(|_| self.variable(taint)).collect()
    }

    pub fn taint(&self, bits: &[Bit]) -> Taint {
        let all = &self.gates.borrow().all;
        bits.iter().fold(Taint::empty(), |taint, bit| taint | all[bit.gate()].1)
    }

    fn gate_of(&self, bit: Bit) -> Gate {
        self.gates.borrow().all[bit.gate()].0
    }

    fn make(&self, gate: Gate) -> Bit {
        let Gates { all, known } = &mut *self.gates.borrow_mut();
        *known.entry(gate).or_insert_with(|| {
            let [a, b, c] = gate.inputs().map(|input| all[input.gate()].1);
            all.push((gate, a | b | c));
            Bit((all.len() as u32 - 1) << 1)
        })
    }

    pub fn and(&self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == FALSE || a == !b {
            return FALSE;
        } else if a == TRUE || a == b {
            return b;
        }

        // Conditions of paths come apart at a branch, and together again at its end.
        if let Gate::And(x, y) = self.gate_of(b) {
            if x == !a || y == !a {
                return if b.is_negated() { a } else { FALSE };
            } else if (x == a || y == a) && !b.is_negated() {
                return b;
            }
            if let Gate::And(v, w) = self.gate_of(a)
                && a.is_negated()
                && b.is_negated()
            {
                let orders = [(v, w, x, y), (v, w, y, x), (w, v, x, y), (w, v, y, x)];
                if let Some((common, ..)) = orders.iter().find(|(v, w, x, y)| v == x && *w == !*y) {
                    return !*common;
                }
            }
        }
        self.make(Gate::And(a, b))
    }

    pub fn or(&self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn implies(&self, a: Bit, b: Bit) -> Bit {
        self.or(!a, b)
    }

    pub fn xor(&self, a: Bit, b: Bit) -> Bit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.plain().min(b.plain()), a.plain().max(b.plain()));
        let plain = match self.gate_of(b) {
            _ if a == b => FALSE,
            _ if a == FALSE => b,
            Gate::Xor(x, y) if x == a => y,
            Gate::Xor(x, y) if y == a => x,
            _ => self.make(Gate::Xor(a, b)),
        };
        plain.negated_if(negate)
    }

    pub fn mux(&self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_negated() {
            self.mux(!condition, otherwise, then)
        } else if condition == FALSE || then == otherwise {
            otherwise
        } else if then == TRUE || then == condition {
            self.or(condition, otherwise)
        } else if then == FALSE || then == !condition {
            self.and(!condition, otherwise)
        } else if otherwise == TRUE || otherwise == !condition {
            self.or(!condition, then)
        } else if otherwise == FALSE || otherwise == condition {
            self.and(condition, then)
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else {
            let negate = then.is_negated();
            let gate = Gate::Mux(condition, then.plain(), otherwise.negated_if(negate));
            self.make(gate).negated_if(negate)
        }
    }

    pub fn all(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(FALSE, |any, bit| self.or(any, bit))
    }

    /// The gates with some of `taint` that `roots` depend on, the oldest first.
    fn cone(&self, roots: &[Bit], taint: Taint) -> Vec<Bit> {
        let all = &self.gates.borrow().all;
        let mut seen = FxHashSet::default();
        let mut work = roots.to_vec();
        while let Some(bit) = work.pop() {
            let (gate, its_taint) = all[bit.gate()];
            if its_taint.intersects(taint) && seen.insert(bit.plain()) {
                work.extend(gate.inputs());
            }
        }
        let mut cone: Vec<_> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// The variables with some of `taint` that `roots` depend on.
    pub fn support(&self, roots: &[Bit], taint: Taint) -> FxHashSet<Bit> {
        let cone = self.cone(roots, taint).into_iter();
        cone.filter(|&bit| self.gate_of(bit) == Gate::Variable).collect()
    }

    /// `roots`, with what `replace` gives for each variable that has some of `taint`.
    pub fn substitute(
        &self,
        roots: &[Bit],
        taint: Taint,
        mut replace: impl FnMut(Bit) -> Bit,
    ) -> Word {
        let mut copies = FxHashMap::<Bit, Bit>::default();
        let copy = |copies: &FxHashMap<Bit, Bit>, bit: Bit| {
            copies.get(&bit.plain()).map_or(bit, |copy| copy.negated_if(bit.is_negated()))
        };
        for bit in self.cone(roots, taint) {
            let gate = self.gate_of(bit);
            let [a, b, c] = gate.inputs().map(|input| copy(&copies, input));
            let new = match gate {
                Gate::Variable => replace(bit),
                Gate::And(..) => self.and(a, b),
                Gate::Xor(..) => self.xor(a, b),
                Gate::Mux(..) => self.mux(a, b, c),
            };
            copies.insert(bit, new);
        }
        roots.iter().map(|&root| copy(&copies, root)).collect()
    }
}
