//! Runs both versions on one input. This is the only place that finds a difference.
//!
//! The later version is wrong if, for some choices of its own, no choices of the earlier version do the
//! same. Whatever is in doubt on the way makes the input count for nothing.

mod callees;
mod choices;
mod judge;
pub mod stage;
mod world;

use callees::{Acquaintance, Callees};
use choices::Choices;
pub use judge::Difference;
use judge::{Judge, Judgement};
use stage::{Scene, Stage};
pub use world::{Event, Passed};
use world::{Guess, Outside, Setting};

use super::input::{Answer, Input, Target};
use super::numbers::Numbers;
use super::pair::Pair;
use crate::dialect::llvm::view::Attr;
use crate::exec::Ending;
use crate::exec::llvm::{self, Byte, Options, Outcome, Program, Value};

/// The earlier version is run with at most so many of its choices.
const MAX_CHOICES: usize = 600;
/// Where they cannot all be tried, so many are.
const SAMPLED_CHOICES: u64 = 12;
/// Starting a run costs about as much as this many steps.
const STEPS_TO_START: u64 = 60;

/// One run, with its calls.
pub struct Record {
    pub run: llvm::Run,
    pub noticed: Vec<Event>,
    pub others: Vec<Event>,
    choices: Choices,
    answers: Vec<Answer>,
    doubt: Option<String>,
}

impl Record {
    /// None unless the interpreter stopped it.
    pub fn ending(&self) -> Option<Ending> {
        if let Outcome::Stopped(finding) = &self.run.outcome {
            Some(Ending::of(finding))
        } else {
            None
        }
    }
}

pub enum Replay {
    Refines,
    Differs(Box<Found>),
    /// The earlier version has undefined behaviour, or no caller can pass this.
    Undefined,
    /// A run takes more steps than it may.
    TooLong,
    Unsure(String),
}

pub struct Found {
    pub input: Input,
    pub difference: Difference,
    pub scene: Scene,
    pub records: [Record; 2],
    pub is_certified: bool,
}

pub struct Replayer<'p> {
    pub pair: &'p Pair<'p>,
    pub stage: Stage,
    pub numbers: Numbers,
    programs: [Program<'p>; 2],
    callees: Callees<'p>,
    /// For each run.
    pub max_steps: u64,
    /// How many steps of each run are recorded.
    pub record: usize,
    /// Of all runs so far.
    pub steps: u64,
}

/// The parts of a [`Replayer`] that a run changes, and the input that it is at.
struct Session<'s, 'p> {
    setting: Setting<'s>,
    programs: &'s mut [Program<'p>; 2],
    steps: &'s mut u64,
    options: Options,
    is_certified: bool,
}

impl<'p> Replayer<'p> {
    pub fn new(pair: &'p Pair<'p>, max_steps: u64) -> Result<Self, String> {
        let mut programs = pair.sides().map(|side| Program::new(side.module, side.function));
        let stage = Stage::new(pair, &mut programs)?;
        let (numbers, callees) = (Numbers::of(pair), Callees::new(pair));
        Ok(Replayer { pair, stage, numbers, programs, callees, max_steps, record: 0, steps: 0 })
    }

    /// Whether either version calls something whose answers the input can give.
    pub fn has_noticed_calls(&self) -> bool {
        let mut calls = self.pair.before.calls().filter(|call| call.intrinsic().is_none());
        calls.any(|call| self.callees.acquaintance(call.name()) == Acquaintance::Noticed)
    }

    fn session<'s>(
        &'s mut self,
        scene: &'s Scene,
        input: &'s Input,
        guess: Guess,
    ) -> Session<'s, 'p> {
        let Replayer { pair, numbers, programs, callees, steps, .. } = self;
        let options = Options {
            max_steps: self.max_steps,
            record: self.record,
            enters_callees: callees.are_entered,
            ..Options::default()
        };
        let setting = Setting { pair, callees, numbers, scene, input, guess };
        Session { setting, programs, steps, options, is_certified: false }
    }

    /// A recorded run of the earlier version alone.
    pub fn rehearse(&mut self, input: &Input) -> Option<(Scene, Record)> {
        let scene = self.stage.set(self.pair, input)?;
        let mut session = self.session(&scene, input, Guess::Computes);
        session.options.record = 2000;
        let record = session.run(0, Choices::default());
        Some((scene, record))
    }

    /// With `is_certified`, the solver has shown that no choice of the earlier version helps on this input.
    pub fn replay(&mut self, mut input: Input, mut is_certified: bool) -> Replay {
        self.steps += STEPS_TO_START + 2 * input.contents.len() as u64;
        let Some(scene) = self.stage.set(self.pair, &input) else { return Replay::Undefined };
        let first = self.session(&scene, &input, Guess::Computes).run(0, Choices::default());
        if first.answers != input.answers {
            input.answers.clone_from(&first.answers);
            is_certified = false;
        }

        let mut session = Session { is_certified, ..self.session(&scene, &input, Guess::Computes) };
        let (difference, records) = match session.differ(first) {
            Ok(found) => found,
            Err(replay) => return replay,
        };

        // The difference must not rest on what a callee was taken to do.
        let guessed = records
            .iter()
            .flat_map(|record| &record.others)
            .filter(|event| event.acquaintance != Acquaintance::Pure);
        let guessed: Vec<_> = guessed.collect();
        for guess in guesses(&guessed, &self.numbers) {
            let mut session = self.session(&scene, &input, guess);
            let first = session.run(0, Choices::default());
            if let Err(Replay::Refines | Replay::Unsure(_)) = session.differ(first) {
                let name =
                    guessed.iter().find_map(|event| event.name.as_deref()).unwrap_or_default();
                return Replay::Unsure(format!(
                    "it depends on what `@{name}` does, which the text does not tell"
                ));
            }
        }
        Replay::Differs(Box::new(Found { input, difference, scene, records, is_certified }))
    }
}

/// What else the callees of `events` might do, so far as that could matter.
fn guesses(events: &[&Event], numbers: &Numbers) -> Vec<Guess> {
    let mut guesses = Vec::new();
    let has_result =
        |event: &&&Event| event.result.as_ref().is_some_and(|it| !it.0.lanes().is_empty());
    if let Some(most) = events.iter().filter(has_result).map(|event| event.arguments.len()).max() {
        let near = numbers
            .integers
            .iter()
            .take(12)
            .flat_map(|it| [it.wrapping_sub(1), *it, it.wrapping_add(1)]);
        let small = [0, 1, -1].into_iter().chain(near);
        guesses.extend(small.clone().map(Guess::Returns));
        if events.iter().any(|event| event.result.as_ref().is_some_and(|it| it.1.is_pointer())) {
            guesses.extend(small.map(Guess::ReturnsOrPoints));
        }
        guesses.extend((0..most.min(8)).map(Guess::ReturnsArgument));
    }
    if !guesses.is_empty()
        || events.iter().flat_map(|it| &it.arguments).any(|it| it.ty.is_pointer())
    {
        guesses.push(Guess::Initializes);
    }
    guesses
}

impl Session<'_, '_> {
    /// Of version `side`, which is 0 for the earlier one.
    fn run(&mut self, side: usize, choices: Choices) -> Record {
        let Setting { pair, scene, .. } = self.setting;
        let mut memory = scene.memory.clone();

        // Poison stands for whatever a constant may hold.
        let folded =
            pair.globals.iter().enumerate().filter(|(_, global)| side == 0 && global.may_be_folded);
        for pointer in folded.filter_map(|(index, _)| scene.pointer(Target::Global(index))) {
            if let Value::Poison(origin) = Value::POISON {
                memory[pointer.object].bytes.clear();
                memory[pointer.object].fill = Byte::Poison(origin);
            }
        }

        let mut world = Outside::new(self.setting, side == 0, choices);

        let run = self.programs[side].run(&scene.arguments, memory, &mut world, self.options);
        let Outside { choices, answers, noticed, others, doubt, .. } = world;
        *self.steps += STEPS_TO_START + run.steps + 20 * (noticed.len() + others.len()) as u64;

        let doubt = doubt.or_else(|| run.approximation.map(|it| it.1.to_owned()));
        Record { run, noticed, others, choices, answers, doubt }
    }

    /// Fails unless `record` can be judged, which for the earlier version means that it is defined.
    fn vet(&self, record: &Record, is_earlier: bool) -> Result<(), Replay> {
        match (record.ending(), &record.run.outcome, &record.doubt) {
            (Some(Ending::Limit), ..) => Err(Replay::TooLong),
            (Some(Ending::Unsupported), Outcome::Stopped(finding), _) => {
                Err(Replay::Unsure(finding.message.clone()))
            }
            (.., Some(doubt)) => Err(Replay::Unsure(doubt.clone())),
            (Some(Ending::Fault), ..) if is_earlier => Err(Replay::Undefined),
            _ if is_earlier && self.breaks_promise(record) => Err(Replay::Undefined),
            _ if is_earlier && record.answers != self.setting.input.answers => {
                Err(Replay::Unsure("the calls depend on a choice".into()))
            }
            _ => Ok(()),
        }
    }

    /// Against `returned` or `willreturn`, in the earlier version.
    fn breaks_promise(&self, record: &Record) -> bool {
        let header = &self.setting.pair.before.header;
        let mut parameters = header.parameters.iter().zip(&self.setting.scene.arguments);
        match &record.run.outcome {
            Outcome::Returned(result) => parameters.any(|(parameter, value)| {
                parameter.attributes.has(Attr::RETURNED) && value != result
            }),
            Outcome::Unwound => false,
            Outcome::Exited(_) | Outcome::Stopped(_) => header.attributes.has(Attr::WILLRETURN),
        }
    }

    fn judge(&self, old: &Record, new: &Record) -> Judgement {
        Judge { setting: self.setting, is_certified: self.is_certified, is_unsure: false }
            .judge(old, new)
    }

    /// `first` is the earlier version with its default choices.
    fn differ(&mut self, first: Record) -> Result<(Difference, [Record; 2]), Replay> {
        self.vet(&first, true)?;
        let mut verdict = Replay::Refines;
        for attempt in 0..if self.is_certified { 4 * SAMPLED_CHOICES } else { 4 } {
            let choices = if attempt == 0 { Choices::default() } else { Choices::random(attempt) };
            let new = self.run(1, choices);
            self.vet(&new, false)?;
            let has_choices = new.choices.were_needed();
            match self.judge(&first, &new) {
                Judgement::Alike => {}
                Judgement::Unsure(why) => verdict = Replay::Unsure(why),
                Judgement::Differs(difference) => match self.rule_out_other_choices(&first, &new) {
                    Ok(()) => return Ok((difference, [first, new])),
                    Err(Replay::Refines) => {}
                    Err(other) => return Err(other),
                },
            }
            if !has_choices {
                break;
            }
        }
        Err(verdict)
    }

    /// Fails if the earlier version might match `new` with other choices than those of `first`.
    fn rule_out_other_choices(&mut self, first: &Record, new: &Record) -> Result<(), Replay> {
        let attempt = |session: &mut Self, choices| {
            let old = session.run(0, choices);
            session.vet(&old, true)?;
            match session.judge(&old, new) {
                Judgement::Alike => Err(Replay::Refines),
                Judgement::Unsure(why) => Err(Replay::Unsure(why)),
                Judgement::Differs(_) => Ok(old.choices),
            }
        };
        if !first.choices.were_needed() {
            return Ok(());
        } else if new.choices.were_needed() {
            attempt(self, new.choices.rewound())?;
        }

        let mut choices = first.choices.clone();
        let end = *self.steps + 10 * self.options.max_steps;
        for _ in 0..MAX_CHOICES {
            if !choices.can_be_counted() || *self.steps > end {
                break;
            }
            let Some(next) = choices.following() else { return Ok(()) };
            choices = attempt(self, next)?;
        }
        for seed in 0..SAMPLED_CHOICES {
            attempt(self, Choices::random(seed))?;
        }
        if self.is_certified {
            Ok(())
        } else {
            Err(Replay::Unsure("before has too many choices to try".into()))
        }
    }
}
