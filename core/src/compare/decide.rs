//! The order in which the engines are asked, what each may spend, and the verdict that comes of it.

use super::doubts::doubt;
use super::pair::Pair;
use super::replay::{Found, Replay, Replayer};
use super::search::Search;
use super::shrink::shrink;
use super::solve::{Allowance, Solved, solve};
use super::{Comparison, Effort, Limits, Verdict, witness};

/// So many steps of each run of a witness are kept.
const MAX_RECORDED: usize = 100_000;
/// The search gets so many inputs, and a tenth of its steps, before the solver is asked.
const FIRST_INPUTS: u64 = 64;

struct Plan {
    inputs: u64,
    steps: u64,
    steps_of_one_run: u64,
    solver: Allowance,
}

impl Plan {
    fn of(effort: Effort) -> Plan {
        match effort {
            Effort::Quick => Plan {
                inputs: 400,
                steps: 400_000,
                steps_of_one_run: 20_000,
                solver: Allowance {
                    conflicts: 1_500,
                    gates: 60_000,
                    turns: &[4],
                    rounds: 6,
                    poisons_memory: false,
                },
            },
            Effort::Full => Plan {
                inputs: 3_000,
                steps: 5_000_000,
                steps_of_one_run: 300_000,
                solver: Allowance {
                    conflicts: 60_000,
                    gates: 600_000,
                    turns: &[4, 17],
                    rounds: 40,
                    poisons_memory: true,
                },
            },
        }
    }
}

pub fn decide(pair: &Pair<'_>, Limits { effort, should_stop }: Limits<'_>) -> Comparison {
    let verdict = |verdict, reason: String| Comparison { verdict, reason, witness: None };
    if pair.is_unchanged() {
        return verdict(Verdict::Proved, "the two are the same".into());
    }

    let plan = Plan::of(effort);
    let mut runner = Replayer::new(pair, plan.steps_of_one_run).map(|it| (Search::new(&it), it));
    let mut found = None;
    if let Ok((search, replayer)) = &mut runner {
        found = search.run(replayer, FIRST_INPUTS, plan.steps / 10, should_stop);
    }

    let mut solved = Solved::Failed(String::new());
    if found.is_none() {
        let mut confirm =
            |input, is_certified| match runner.as_mut().ok()?.1.replay(input, is_certified) {
                Replay::Differs(found) => Some(found),
                _ => None,
            };
        solved = solve(pair, plan.solver, should_stop, &mut confirm);
    }
    let (covered, why_unproved) = match solved {
        Solved::Proved => {
            return verdict(Verdict::Proved, "after refines before for every input".into());
        }
        Solved::Partly(inputs) => (Some(inputs), String::new()),
        Solved::Failed(why) => (None, why),
        Solved::Differs(solved) => {
            found = Some(solved);
            (None, String::new())
        }
    };

    let (tried, excuse) = match &mut runner {
        Ok((search, replayer)) => {
            if let Some(found) =
                found.or_else(|| search.run(replayer, plan.inputs, plan.steps, should_stop))
            {
                return match doubt(pair) {
                    Some(doubt) => Comparison::not_compared(doubt),
                    None => explain(replayer, found, plan.steps, should_stop),
                };
            }
            (search.agreed, search.excuse())
        }
        Err(why) => (0, why.clone()),
    };

    let runs = format!("they agree on {tried} input{}", if tried == 1 { "" } else { "s" });
    let reason = match (covered, tried) {
        (None, 0) => return Comparison::not_compared(excuse),
        (None, _) => format!("{runs}; there is no proof, as {why_unproved}"),
        (Some(inputs), 0) => format!("it is proved only for inputs {inputs}"),
        (Some(inputs), _) => format!("{runs}; it is proved only for inputs {inputs}"),
    };
    verdict(Verdict::NoDifferenceFound, reason)
}

/// Shrinks a witness, and runs it once more to see each step.
fn explain(
    replayer: &mut Replayer<'_>,
    found: Box<Found>,
    steps: u64,
    should_stop: &dyn Fn() -> bool,
) -> Comparison {
    let found = shrink(replayer, found, steps, should_stop);
    replayer.record = MAX_RECORDED;
    match replayer.replay(found.input.clone(), found.is_certified) {
        Replay::Differs(recorded) => witness::describe(replayer.pair, &recorded),
        _ => witness::describe(replayer.pair, &found),
    }
}
