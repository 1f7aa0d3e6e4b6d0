//! What has to happen while the regions still show the scope of each variable.

use super::Flattener;
use super::gaps::{Destructor, Gap, survey};
use super::keep::Kept;
use crate::dialect::cir::view::slot_name;
use crate::dialect::cir::{Kind, kind, make};
use crate::ir::{Function, OpId, Position, StepKind, Subject};

impl Flattener<'_> {
    pub(super) fn complete_cleanups(&mut self) {
        let survey = survey(self.module, self.rw);
        survey.gaps.into_iter().for_each(|gap| self.fill(gap));
        for (object, op) in survey.unmarked {
            let mark = make::lifetime_start(self.rw, object);
            let place = if kind(&self.rw[op]) == Kind::Alloca {
                Position::After(op)
            } else {
                Position::Before(op)
            };
            let mark = self.rw.build(place).add(mark);
            self.say(mark, |f| {
                format!(
                    "No constructor shows where the life of `{}` begins, so the place is marked",
                    slot_name(f, object)
                )
            });
        }
    }

    /// Adds a destructor call that an exit lacks.
    fn fill(&mut self, Gap { exit, object, destructor, before, is_certain }: Gap) {
        if !is_certain {
            let words = |f: &Function| {
                format!(
                    "`{}` is alive on only some paths to this exit, so no destructor call can be added",
                    slot_name(f, object)
                )
            };
            return self.rw.step(StepKind::Refusal, Subject::Op(exit), |rw| words(rw));
        }
        if self.forgets(exit) {
            return;
        }

        let call = match destructor {
            Destructor::Like(call) => self.rw[call].blank_copy().using([object]),
            Destructor::Named(symbol) => make::destructor_call(self.rw, &symbol, object),
        };
        let how = match kind(&self.rw[exit]) {
            Kind::Call => {
                self.owed.entry(exit).or_default().push(call);
                "An exception from this call".to_owned()
            }
            _ => {
                self.rw.build(Position::Before(before.unwrap_or(exit))).add(call);
                format!("This `{}`", self.rw[exit].name)
            }
        };
        self.say(exit, |f| {
            format!(
                "{how} leaves the scope of `{}` without destroying it, so it gets a call of the destructor",
                slot_name(f, object)
            )
        });
    }

    /// An alloca whose size is computed has to stay behind that computation.
    pub(super) fn hoist_allocas(&mut self, kept: &Kept) {
        let f = &*self.rw;
        let Some(first) = f.walk(f.body()).next() else { return };
        let is_due = |&op: &OpId| {
            kind(&f[op]) == Kind::Alloca
                && f[op].operands().is_empty()
                && !kept.includes(f, op)
                && f[op].block() != f[first].block()
        };
        for alloca in f.walk(f.body()).filter(is_due).collect::<Vec<_>>() {
            self.rw.move_op(alloca, Position::Before(first));
            self.say(alloca, |f| {
                format!(
                    "The alloca of `{}` moves to the entry block",
                    slot_name(f, f[alloca].results()[0])
                )
            });
        }
    }
}
