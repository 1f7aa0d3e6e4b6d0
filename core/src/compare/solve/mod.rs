//! Proves that the later version refines the earlier one, or has the solver propose inputs to replay.

mod model;
mod refute;

use model::Plainness;
use refute::{Problem, Query};

use super::circuit::{Answer, Budget, Circuit, FALSE, TRUE};
use super::encode::outside::Outside;
use super::encode::refine::Goal;
use super::encode::{Bounds, Encoded, Unencoded, encode};
use super::input::{Input, Region};
use super::pair::Pair;
use super::replay::Found;
use crate::dialect::llvm::view::Attr;

/// What the solver may spend.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub conflicts: u64,
    pub gates: usize,
    /// The bounds on loops that are tried, the lowest first.
    pub turns: &'static [usize],
    /// Of the search for the earlier version's choices.
    pub rounds: usize,
    /// Whether a witness may have poison in memory.
    pub poisons_memory: bool,
}

pub enum Solved {
    Proved,
    Differs(Box<Found>),
    /// It holds for all inputs that this clause describes.
    Partly(String),
    /// With a clause that says why.
    Failed(String),
}

/// Replays an input, given whether the solver has ruled out all choices of the earlier version for it.
pub type Confirm<'c> = dyn FnMut(Input, bool) -> Option<Box<Found>> + 'c;

struct Prover<'p, 'c> {
    pair: &'p Pair<'p>,
    allowance: Allowance,
    budget: &'p Budget<'p>,
    confirm: &'p mut Confirm<'c>,
}

/// What one encoding has shown.
enum Shown {
    Everything,
    /// For the runs within the bound on loops.
    Bounded,
    Difference(Box<Found>),
    Nothing(String),
}

pub fn solve(
    pair: &Pair<'_>,
    allowance: Allowance,
    should_stop: &dyn Fn() -> bool,
    confirm: &mut Confirm<'_>,
) -> Solved {
    let budget = Budget::new(allowance.conflicts, should_stop);
    let mut prover = Prover { pair, allowance, budget: &budget, confirm };
    let mut bounds = Bounds { gates: allowance.gates, turns: 0, has_undef_arguments: false };

    // `undef` multiplies the circuit, so it comes last.
    let mut is_complete = false;
    for &turns in allowance.turns {
        match prover.attempt(Bounds { turns, ..bounds }) {
            Shown::Difference(found) => return Solved::Differs(found),
            Shown::Nothing(why) if bounds.turns == 0 => return Solved::Failed(why),
            Shown::Nothing(_) => break,
            Shown::Bounded => bounds.turns = turns,
            Shown::Everything => {
                (bounds.turns, is_complete) = (turns, true);
                break;
            }
        }
    }
    let is_loose = pair.before.header.parameters.iter().any(|it| !it.attributes.has(Attr::NOUNDEF));
    let covers_undef = !is_loose || {
        let turns = if is_complete { bounds.turns } else { allowance.turns[0] };
        match prover.attempt(Bounds { has_undef_arguments: true, turns, ..bounds }) {
            Shown::Difference(found) => return Solved::Differs(found),
            Shown::Everything => true,
            Shown::Bounded | Shown::Nothing(_) => false,
        }
    };

    let loops = format!("on which no loop takes more than {} turns", bounds.turns);
    match (is_complete, covers_undef) {
        (true, true) => Solved::Proved,
        (true, false) => Solved::Partly("without `undef`".into()),
        (false, true) => Solved::Partly(loops),
        (false, false) => Solved::Partly(format!("without `undef` {loops}")),
    }
}

impl Prover<'_, '_> {
    fn attempt(&mut self, bounds: Bounds) -> Shown {
        if self.budget.is_spent() {
            return Shown::Nothing(GAVE_UP.into());
        }
        self.decide(&Circuit::default(), bounds).unwrap_or_else(|why| {
            Shown::Nothing(match why {
                Unencoded::Unsupported(what) => not_modelled(&what),
                Unencoded::TooLarge => "it is too large for the solver".into(),
            })
        })
    }

    fn decide(&mut self, c: &Circuit, bounds: Bounds) -> Encoded<Shown> {
        let Pair { before, after, globals } = self.pair;
        let mut outside = Outside::new(c, self.pair, bounds)?;
        let later = encode(&mut outside, after, Some(before), bounds)?;
        let earlier = encode(&mut outside, before, None, bounds)?;
        let mut problem =
            Problem { outside, before: earlier, after: later, max_gates: bounds.gates };

        let odd_global = globals.iter().find(|global| global.is_changed || global.is_elusive);
        let gap = problem.before.gap.clone().or(problem.after.gap.clone());
        let gap = gap.or(odd_global.map(|global| format!("how `@{}` is defined", global.name)));
        let query = Query {
            goal: Goal::Proof,
            is_bounded: true,
            wish: &|_| TRUE,
            rounds: self.allowance.rounds,
        };
        let why = match gap {
            Some(gap) => not_modelled(&gap),
            None => match problem.refute(query, self.budget)? {
                Answer::Impossible => {
                    let is_cut = c.or(problem.before.is_cut, problem.after.is_cut) != FALSE;
                    let unbounded = Query { is_bounded: false, ..query };
                    let is_whole = !is_cut
                        || matches!(problem.refute(unbounded, self.budget), Ok(Answer::Impossible));
                    return Ok(if is_whole { Shown::Everything } else { Shown::Bounded });
                }
                Answer::Unknown => return Ok(Shown::Nothing(GAVE_UP.into())),
                Answer::Possible(model) => {
                    let unknown = [&problem.before, &problem.after]
                        .into_iter()
                        .find(|it| model.bit(it.is_unknown));
                    unknown.and_then(|it| it.unknown).map_or(UNCONFIRMED.into(), not_modelled)
                }
            },
        };

        // If even the loosest wish has no input, the plainer ones have none.
        let loosest = if self.allowance.poisons_memory {
            Plainness::Replayable
        } else {
            Plainness::CleanMemory
        };
        let mut inputs = Vec::new();
        for plainness in [loosest, Plainness::Ordinary] {
            let query = Query {
                goal: Goal::Witness,
                wish: &|problem| problem.is_plain(plainness),
                ..query
            };
            let Answer::Possible(model) = problem.refute(query, self.budget)? else { break };
            inputs.push(model::input(&problem, &model));
        }
        let outside = &problem.outside;
        let is_exact = problem.before.is_exact
            && problem.after.is_exact
            && !outside.addresses_matter
            && !outside.memory.has_forgotten_constant;
        for input in inputs.into_iter().rev() {
            let tidy = relocated(&input, outside.width as u32);
            let exact = (tidy != input).then_some(input);
            if let Some(found) =
                [tidy].into_iter().chain(exact).find_map(|it| (self.confirm)(it, is_exact))
            {
                return Ok(Shown::Difference(found));
            }
        }
        Ok(Shown::Nothing(why))
    }
}

const GAVE_UP: &str = "the solver gave up";
const UNCONFIRMED: &str =
    "the solver sees a difference that no run shows, as in an attribute or a new heap object";

fn not_modelled(what: &str) -> String {
    format!("the solver does not model {what}")
}

/// With its regions well apart, each as aligned as it was.
fn relocated(input: &Input, width: u32) -> Input {
    let mut input = input.clone();
    for (index, region) in input.regions.iter_mut().enumerate() {
        region.address = Region::home(index, width) + region.address % 128;
    }
    input
}
