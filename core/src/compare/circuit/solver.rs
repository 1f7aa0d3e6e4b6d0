//! Asks a SAT solver about a circuit. Only the gates that a question depends on become clauses.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use super::{Bit, Circuit, Gate};

/// What all solvers of one comparison may spend together. It counts work and not time, so that a verdict
/// is the same on every machine.
pub struct Budget<'a> {
    left: Cell<u64>,
    should_stop: &'a dyn Fn() -> bool,
}

impl<'a> Budget<'a> {
    pub fn new(conflicts: u64, should_stop: &'a dyn Fn() -> bool) -> Self {
        Budget { left: Cell::new(conflicts * GATES_PER_CONFLICT), should_stop }
    }

    fn spend(&self, amount: u64) {
        let left = if (self.should_stop)() { 0 } else { self.left.get().saturating_sub(amount) };
        self.left.set(left);
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}

/// In a circuit of this many gates, a conflict costs twice what it does in a small one.
const GATES_PER_CONFLICT: u64 = 4000;
/// Turning this many gates into clauses costs as much as a conflict.
const GATES_LOADED_PER_CONFLICT: u64 = 100;

struct Meter<'a> {
    budget: &'a Budget<'a>,
    gates: u64,
}

impl Callbacks for Meter<'_> {
    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.budget.spend(GATES_PER_CONFLICT + self.gates);
    }

    fn stop(&self) -> bool {
        self.budget.is_spent()
    }
}

pub enum Answer {
    Possible(Model),
    Impossible,
    /// The budget is spent.
    Unknown,
}

/// The value of every gate. A variable that did not matter is false.
pub struct Model(Vec<bool>);

impl Model {
    pub(super) fn new(circuit: &Circuit, variable: impl Fn(usize) -> bool) -> Model {
        let mut model = Model(vec![false]);
        for (index, (gate, _)) in circuit.gates.borrow().all.iter().enumerate().skip(1) {
            let [a, b, c] = gate.inputs().map(|input| model.bit(input));
            model.0.push(match gate {
                Gate::Variable => variable(index),
                Gate::And(..) => a && b,
                Gate::Xor(..) => a != b,
                Gate::Mux(..) => a && b || !a && c,
            });
        }
        model
    }

    /// `bit` has to be older than the model, or a variable.
    pub fn bit(&self, bit: Bit) -> bool {
        self.0.get(bit.gate()).copied().unwrap_or(false) != bit.is_negated()
    }

    /// The lowest 64 bits.
    pub fn number(&self, word: &[Bit]) -> u64 {
        word.iter().rev().fold(0, |high, &bit| high << 1 | u64::from(self.bit(bit)))
    }
}

pub struct Solver<'a> {
    circuit: &'a Circuit,
    sat: batsat::Solver<Meter<'a>>,
    /// For each gate that has its clauses.
    literals: Vec<Option<Lit>>,
}

impl<'a> Solver<'a> {
    pub fn new(circuit: &'a Circuit, budget: &'a Budget<'a>) -> Self {
        let mut sat = batsat::Solver::new(SolverOpts::default(), Meter { budget, gates: 0 });
        let never = Lit::new(sat.new_var_default(), true);
        sat.add_clause_reuse(&mut vec![!never]);
        Solver { circuit, sat, literals: vec![Some(never)] }
    }

    /// From now on, `bit` holds.
    pub fn require(&mut self, bit: Bit) {
        let literal = self.load(bit);
        self.sat.add_clause_reuse(&mut vec![literal]);
    }

    /// Whether all that is required can hold together with `assumed`. None once the budget is spent.
    pub fn is_possible(&mut self, assumed: &[Bit]) -> Option<bool> {
        let assumed: Vec<Lit> = assumed.iter().map(|&bit| self.load(bit)).collect();
        let meter = self.sat.cb();
        meter.budget.spend(GATES_PER_CONFLICT + 2 * meter.gates);
        let answer = self.sat.solve_limited(&assumed);
        (answer != lbool::UNDEF).then_some(answer == lbool::TRUE)
    }

    /// The same, with a model.
    pub fn solve(&mut self, assumed: &[Bit]) -> Answer {
        let answer = self.is_possible(assumed);
        if answer == Some(true) {
            let literal = |gate: usize| self.literals.get(gate).copied().flatten();
            let holds =
                |gate| literal(gate).is_some_and(|it| self.sat.value_lit(it) == lbool::TRUE);
            Answer::Possible(Model::new(self.circuit, holds))
        } else if answer == Some(false) {
            Answer::Impossible
        } else {
            Answer::Unknown
        }
    }

    fn literal(&self, bit: Bit) -> Option<Lit> {
        self.literals[bit.gate()].map(|literal| if bit.is_negated() { !literal } else { literal })
    }

    fn load(&mut self, root: Bit) -> Lit {
        self.literals.resize(self.circuit.size(), None);
        let mut work = vec![root];
        let mut clause = Vec::new();
        let mut loaded = 0;
        while let Some(&bit) = work.last() {
            if self.literal(bit).is_some() {
                work.pop();
                continue;
            }
            let gate = self.circuit.gate_of(bit);
            let [Some(a), Some(b), Some(c)] = gate.inputs().map(|input| self.literal(input)) else {
                work.extend(gate.inputs());
                continue;
            };

            let out = Lit::new(self.sat.new_var_default(), true);
            let clauses: &[&[Lit]] = match gate {
                Gate::Variable => &[],
                Gate::And(..) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
                Gate::Xor(..) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
                Gate::Mux(..) => &[
                    &[!out, !a, b],
                    &[out, !a, !b],
                    &[!out, a, c],
                    &[out, a, !c],
                    &[!out, b, c],
                    &[out, !b, !c],
                ],
            };
            for literals in clauses {
                clause.clear();
                clause.extend_from_slice(literals);
                self.sat.add_clause_reuse(&mut clause);
            }
            self.literals[bit.gate()] = Some(out);
            loaded += 1;
        }

        let meter = self.sat.cb_mut();
        meter.gates += loaded;
        meter.budget.spend(loaded * GATES_PER_CONFLICT / GATES_LOADED_PER_CONFLICT);
        self.literal(root).expect("it was just loaded")
    }
}
