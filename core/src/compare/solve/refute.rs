//! Is there an input on which no choices of the earlier version match the later one?
//!
//! One call of a solver cannot decide that. So the solver is asked for an input that defeats the choices
//! tried so far, then for choices that match on that input, and these are tried from then on. A choice is
//! kept as a term over the input where one fits, so that it serves for many inputs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::circuit::{
    Answer, Bit, Budget, Circuit, FALSE, Model, Solver, TRUE, Taint, Word, zero_extend,
};
use crate::compare::encode::outside::Outside;
use crate::compare::encode::refine::{Goal, Judge};
use crate::compare::encode::{Behaviour, Choice, Encoded, Source};

/// Terms are tried for so many choices in one round, and so many for each.
const MAX_GENERALIZED: usize = 32;
const MAX_TERMS: usize = 8;

pub struct Problem<'a> {
    pub outside: Outside<'a>,
    pub before: Behaviour,
    pub after: Behaviour,
    pub max_gates: usize,
}

#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub goal: Goal,
    /// Runs that go beyond the bound on loops count as right.
    pub is_bounded: bool,
    /// What is asked of the input besides.
    pub wish: &'q dyn Fn(&Problem<'_>) -> Bit,
    pub rounds: usize,
}

/// A query as two bits over the input and the choices.
#[derive(Clone, Copy)]
struct Question {
    is_possible: Bit,
    is_matched: Bit,
    /// The byte at which memory is compared depends on a choice, so each set of choices needs its own.
    is_spent_by_use: bool,
}

/// What to put for each variable that the earlier version chooses. One that is left out is false.
type Strategy = FxHashMap<Bit, Bit>;

impl<'a> Problem<'a> {
    pub fn refute(&mut self, query: Query<'_>, budget: &'a Budget<'a>) -> Encoded<Answer> {
        let c = self.outside.c;
        let mut solver = Solver::new(c, budget);
        let mut question = self.question(query)?;
        let roots = [question.is_possible, question.is_matched];
        if !c.taint(&roots).contains(Taint::BEFORE) {
            solver.require(c.and(question.is_possible, !question.is_matched));
            return Ok(solver.solve(&[]));
        }

        let mut strategy = self.imitation(&roots, true);
        let mut fallback = Some(self.imitation(&roots, false)).filter(|it| *it != strategy);
        for round in 0..query.rounds {
            if round > 0 && question.is_spent_by_use {
                question = self.question(query)?;
            }
            solver.require(self.defeats(question, &strategy));
            let model = match solver.solve(&[]) {
                Answer::Possible(model) => model,
                other => return Ok(other),
            };
            if c.size() > 2 * self.max_gates {
                break;
            }

            let is_matched = c.and(question.is_possible, question.is_matched);
            let on_input = c.substitute(&[is_matched], Taint::INPUT, |it| model.bit(it).into())[0];
            let mut chooser = Solver::new(c, budget);
            chooser.require(on_input);
            match chooser.is_possible(&[]) {
                Some(false) => return Ok(Answer::Possible(model)),
                None => break,
                Some(true) => {}
            }
            match fallback
                .take()
                .or_else(|| self.generalize(&mut chooser, &model, on_input, &roots))
            {
                Some(next) => strategy = next,
                None => break,
            }
        }
        Ok(Answer::Unknown)
    }

    fn question(&mut self, query: Query<'_>) -> Encoded<Question> {
        let (c, before, after) = (self.outside.c, &self.before, &self.after);
        let mut judge = Judge::new(&mut self.outside, [before, after], query.goal, self.max_gates);
        let is_alike = judge.ends_alike()?;
        let is_spent_by_use = judge.has_probed_a_choice;

        let is_cut = c.or(before.is_cut, c.and(after.is_cut, !after.is_undefined));
        let is_unknown = c.or(before.is_unknown, after.is_unknown);
        let is_right = c.all([!is_cut, !after.is_undefined, !after.is_unknown, is_alike]);
        let is_excused = c.or(before.is_undefined, c.and(query.is_bounded.into(), is_cut));
        let is_matched = match query.goal {
            Goal::Proof => c.and(!before.is_unknown, c.or(is_excused, is_right)),
            Goal::Witness => c.any([is_unknown, is_excused, is_right]),
        };

        let lasting = |side: &Behaviour| -> Vec<_> {
            let locals = side.locals.iter().filter(|local| !local.may_end);
            locals.map(|local| (local.is_made, local.facts.clone())).collect()
        };
        let is_laid_out = self.outside.is_possible([&lasting(before), &lasting(after)]);
        let is_possible =
            c.all([is_laid_out, before.is_possible, after.is_possible, (query.wish)(self)]);
        Ok(Question { is_possible, is_matched, is_spent_by_use })
    }

    /// That the versions differ if the earlier one follows `strategy`.
    fn defeats(&self, question: Question, strategy: &Strategy) -> Bit {
        let c = self.outside.c;
        let dependent = &self.outside.memory.dependent;
        let differs = c.and(question.is_possible, !question.is_matched);
        // What the outside holds at a place that was chosen may be something else for each strategy.
        let replace = |variable| match strategy.get(&variable) {
            Some(&term) => term,
            None if dependent.contains(&variable) => c.variable(Taint::INPUT),
            None => FALSE,
        };
        c.substitute(&[differs], Taint::BEFORE, replace)[0]
    }

    /// The choices of `side` that `support` has a part of.
    fn live<'b>(side: &'b Behaviour, support: &FxHashSet<Bit>) -> Vec<&'b Choice> {
        side.choices.iter().filter(|it| it.bits.iter().any(|bit| support.contains(bit))).collect()
    }

    /// Chooses as the later version does, if it can where that has the same history: each in turn, or else always as it does the first time.
    fn imitation(&self, roots: &[Bit], is_in_turn: bool) -> Strategy {
        let support = self.outside.c.support(roots, Taint::all());
        let mut models = FxHashMap::<_, Vec<&Word>>::default();
        let keys = |choice: &Choice| {
            let key = |is_echo, history| (choice.source, is_echo, choice.bits.len(), history);
            [key(choice.is_echo, Some(choice.history)), key(choice.is_echo, None), key(false, None)]
        };
        for choice in Self::live(&self.after, &support) {
            for &key in &keys(choice)[..2] {
                models.entry(key).or_default().push(&choice.bits);
            }
        }

        let mut turns = FxHashMap::<_, usize>::default();
        let mut strategy = Strategy::default();
        for choice in Self::live(&self.before, &support) {
            let mut found =
                keys(choice).into_iter().filter_map(|key| Some((key, models.get(&key)?)));
            let Some((key, models)) = found.next() else { continue };
            let turn = turns.entry((key, choice.is_echo)).or_default();
            let model = models[(*turn).min(models.len() - 1)];
            strategy.extend(choice.bits.iter().copied().zip(model.iter().copied()));
            *turn += usize::from(is_in_turn);
        }
        strategy
    }

    /// Choices that match on the input of `model`, as terms where that can be done.
    fn generalize(
        &self,
        chooser: &mut Solver<'_>,
        model: &Model,
        on_input: Bit,
        roots: &[Bit],
    ) -> Option<Strategy> {
        let c = self.outside.c;
        let theirs = Self::live(&self.after, &c.support(roots, Taint::INPUT));
        let ours = Self::live(&self.before, &c.support(&[on_input], Taint::BEFORE));
        let mut strategy = self.imitation(roots, true);
        let mut settled = FxHashSet::default();
        let mut assumed = Vec::new();
        for (index, choice) in ours.iter().enumerate().take(MAX_GENERALIZED) {
            for term in self.terms(choice, &theirs, &strategy) {
                let count = assumed.len();
                assumed.extend(
                    choice
                        .bits
                        .iter()
                        .zip(&term)
                        .map(|(&bit, &it)| c.xor(bit, (!model.bit(it)).into())),
                );
                if chooser.is_possible(&assumed)? {
                    strategy.extend(choice.bits.iter().copied().zip(term));
                    settled.insert(index);
                    break;
                }
                assumed.truncate(count);
            }
        }

        let Answer::Possible(values) = chooser.solve(&assumed) else { return None };
        for (_, choice) in ours.iter().enumerate().filter(|(index, _)| !settled.contains(index)) {
            strategy.extend(choice.bits.iter().map(|&bit| (bit, values.bit(bit).into())));
        }
        Some(strategy)
    }

    /// What might be chosen for `choice`, the likeliest first.
    fn terms(&self, choice: &Choice, theirs: &[&Choice], imitation: &Strategy) -> Vec<Word> {
        let width = choice.bits.len();
        let imitated: Option<Word> =
            choice.bits.iter().map(|bit| imitation.get(bit).copied()).collect();
        let is_data = matches!(
            choice.source,
            Source::Undef | Source::Argument(..) | Source::Freeze | Source::Magnitude
        );
        let outputs = self.after.outputs.iter().rev().filter(|it| is_data && it.len() >= width);
        let choices = theirs
            .iter()
            .filter(|it| it.bits.len() == width && (is_data || it.source == choice.source));
        let arguments = self
            .outside
            .arguments
            .iter()
            .flatten()
            .map(|it| &it.lane.bits)
            .filter(|it| is_data && it.len() == width);

        let mut terms = Vec::from_iter(imitated);
        for term in outputs.chain(choices.map(|it| &it.bits)).chain(arguments) {
            let term = zero_extend(term, width);
            if terms.len() < MAX_TERMS && !terms.contains(&term) {
                terms.push(term);
            }
        }
        terms.extend([vec![FALSE; width], vec![TRUE; width]]);
        terms
    }
}

impl Problem<'_> {
    pub fn circuit(&self) -> &Circuit {
        self.outside.c
    }
}
