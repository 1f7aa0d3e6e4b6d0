//! What has to happen while the regions still show the scope of each variable.

use super::Flattener;
use crate::check::cleanup::{Gap, survey};
use crate::dialect::cir::{Kind, definition, kind, new_op, quoted_name};
use crate::ir::template::USE;
use crate::ir::{Function, OpId, Position, StepKind, Subject, ValueId};

impl Flattener<'_> {
    pub(super) fn complete_cleanups(&mut self) {
        let survey = survey(self.module, self.rw);
        survey.gaps.into_iter().for_each(|gap| self.fill(gap));
        for (object, op) in survey.unmarked {
            let mark = new_op(format!("cir.lifetime.start {USE} : {}", self.rw[object].ty))
                .using([object]);
            let place = if kind(&self.rw[op]) == Kind::Alloca {
                Position::After(op)
            } else {
                Position::Before(op)
            };
            let mark = self.rw.build(place).add(mark);
            self.say(mark, |f| {
                format!(
                    "No constructor shows where the life of `{}` begins, so the place is marked",
                    name(f, object)
                )
            });
        }
    }

    /// Adds a destructor call that an exit lacks.
    fn fill(&mut self, Gap { exit, object, model, before, is_certain }: Gap) {
        if !is_certain {
            let words = |f: &Function| {
                format!(
                    "`{}` is alive on only some paths to this exit, so no destructor call can be added",
                    name(f, object)
                )
            };
            return self.rw.step(StepKind::Refusal, Subject::Op(exit), |rw| words(rw));
        }
        if self.forgets(exit) {
            return;
        }
        let call = match model {
            Ok(call) => self.rw[call].blank_copy(),
            Err(symbol) => {
                let quote = if symbol.contains("::") { "\"" } else { "" };
                new_op(format!(
                    "cir.call @{quote}{symbol}{quote}({USE}) : ({}) -> ()",
                    self.rw[object].ty
                ))
            }
        };
        let call = call.using([object]);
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
                name(f, object)
            )
        });
    }

    /// An alloca whose size is computed has to stay behind that computation.
    pub(super) fn hoist_allocas(&mut self) {
        let f = &*self.rw;
        let Some(first) = f.walk(f.body()).next() else { return };
        let is_due = |&op: &OpId| {
            kind(&f[op]) == Kind::Alloca
                && f[op].operands().is_empty()
                && f[op].block() != f[first].block()
        };
        for alloca in f.walk(f.body()).filter(is_due).collect::<Vec<_>>() {
            self.rw.move_op(alloca, Position::Before(first));
            self.say(alloca, |f| {
                format!(
                    "The alloca of `{}` moves to the entry block",
                    name(f, f[alloca].results()[0])
                )
            });
        }
    }
}

fn name(f: &Function, address: ValueId) -> &str {
    definition(f, address, Kind::Alloca)
        .map(quoted_name)
        .filter(|name| !name.is_empty())
        .unwrap_or(&f[address].name)
}
