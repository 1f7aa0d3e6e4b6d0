//! Replaces each destroy of an object that may be incomplete by the tear-down of what is set, and keeps
//! that inside the borrow of the box.

use rustc_hash::FxHashSet;

use super::plan::{Condition, Destroy, Plan};
use super::{Emitter, explain};
use crate::dialect::sil::make::Instruction;
use crate::dialect::sil::view::Flags;
use crate::ir::{OpId, Position, StepKind, ValueId};
use crate::semantics::sil_variables::{Holder, Purpose, Set, WHOLE, all};

/// An op that uses up the box, and the `end_borrow` that stood before the destroy that it comes from.
pub type Consumer = (OpId, Option<OpId>);

impl Emitter<'_> {
    /// Returns all that use up the box afterwards, or none if no destroy had to change.
    pub fn destroys(&mut self, plan: &Plan) -> Vec<Consumer> {
        let mut consumers = Vec::new();
        for destroy in &plan.destroys {
            let ops = self.destroy(destroy).into_iter();
            // A `destroy_addr` of the content leaves the box to a `dealloc_box` that is there already.
            let ops = ops.filter(|_| self.object.holder == Holder::Box(destroy.base.0));
            consumers.extend(ops.map(|op| (op, destroy.end_borrow)));
        }
        if plan.destroys.iter().all(|destroy| destroy.release == Condition::Always) {
            Vec::new()
        } else {
            consumers
        }
    }

    fn destroy(&mut self, destroy: &Destroy) -> Vec<OpId> {
        let (op, object) = (destroy.op, self.object);
        let arms = match destroy.release {
            Condition::Always => {
                self.step(StepKind::Refusal, op, |rw, object| {
                    format!(
                        "`{}` stays: all of `{}` that needs a destroy is set",
                        rw[op].name, object.name
                    )
                });
                return vec![op];
            }
            Condition::Never => None,
            Condition::SelfStored => Some(self.if_set(op, object.width())),
            Condition::AllSet => Some(self.if_all_set(op)),
        };

        let next = arms.map_or(op, |(_, no)| no);
        match destroy.delegated {
            Set::Yes => {}
            Set::No => self.dismantle(next, destroy),
            Set::Partial => {
                let (_, not_called) = self.if_set(next, object.stored());
                self.dismantle(not_called, destroy);
            }
        }

        let mut consumers = Vec::new();
        if object.holder == Holder::Box(destroy.base.0) {
            consumers
                .push(self.op(Position::Before(next), Instruction::DeallocBox(destroy.base.0)));
        }
        match arms {
            Some((yes, _)) => {
                self.rw.move_op(op, Position::Before(yes));
                consumers.insert(0, op);
            }
            None => self.rw.erase(op),
        }

        self.step(StepKind::Change, op, |rw, object| {
            let guard = match (destroy.release, object.has_deinit) {
                (Condition::SelfStored, _) => "now only runs if the other initializer has returned `self`. Otherwise the code",
                (Condition::AllSet, false) => "now only runs if everything is set, as then a closure may hold the box. Otherwise the code",
                (Condition::AllSet, true) => "now only runs if everything is set, as then `deinit` has to run. Otherwise the code",
                _ => "is replaced by code that",
            };
            let deed = match destroy.delegated {
                Set::Yes => "leaves the object to the initializer that failed".to_owned(),
                _ if destroy.states.is_empty() => "frees the object unless that has been handed over".to_owned(),
                _ if all(&destroy.states, Set::No) => "destroys nothing, as nothing is set".to_owned(),
                _ => format!("destroys what is set, testing the mask where that is partial ({})", explain::list(object, &destroy.states)),
            };
            format!("`{}` {guard} {deed}", rw.dead_or_alive(op).name)
        });
        consumers
    }

    /// Destroys the elements, and frees the object of a class without running its `deinit`.
    fn dismantle(&mut self, next: OpId, destroy: &Destroy) {
        let (object, at) = (self.object, Position::Before(next));
        let ty = &object.parts[WHOLE].ty;
        let mut base = match object.holder {
            Holder::Box(boxed) if destroy.base.0 == boxed => (self.content(at, boxed), WHOLE),
            _ => destroy.base,
        };
        if object.delegates_object() && object.holder != Holder::Reference {
            let flags = self.qualifier(Flags::TAKE);
            base.0 = self.value(at, Instruction::Load { address: base.0, flags });
        }
        self.tear_down(next, base, &destroy.states);

        if object.is_class() {
            // A convenience initializer may have been called on a subclass.
            let dynamic = Some(base.0).filter(|_| object.purpose == Purpose::DelegatingAllocated);
            let class = self.value(at, Instruction::Metatype { class: ty, object: dynamic });
            self.op(at, Instruction::DeallocPartialRef { object: base.0, class });
        }
    }

    fn content(&mut self, at: Position, boxed: ValueId) -> ValueId {
        let ty = &*self.object.parts[WHOLE].ty;
        self.object.address.unwrap_or_else(|| self.value(at, Instruction::ProjectBox { boxed, ty }))
    }

    /// The tear-down uses an address that comes from the borrow, and a box cannot be freed while it is
    /// borrowed. So the borrow has to end between the two, wherever it ended before.
    pub fn end_borrow_before(&mut self, consumers: &[Consumer], ends: &[OpId]) {
        let Some(borrow) = self.object.borrow.filter(|_| !consumers.is_empty()) else { return };
        let mut placed = FxHashSet::default();
        let kept: FxHashSet<_> = consumers.iter().filter_map(|consumer| consumer.1).collect();
        ends.iter().filter(|end| !kept.contains(end)).for_each(|&end| self.rw.erase(end));
        for &(consumer, end) in consumers {
            let end = match end.filter(|&end| placed.insert(end)) {
                Some(end) if self.rw[end].next() == Some(consumer) => continue,
                Some(end) => {
                    self.rw.move_op(end, Position::Before(consumer));
                    end
                }
                None => self.op(Position::Before(consumer), Instruction::EndBorrow(borrow)),
            };
            self.step(StepKind::Change, end, |rw, _| {
                format!(
                    "The borrow `{}` now ends just before `{}`, so that all uses of its address stay inside it",
                    rw[borrow].name, rw[consumer].name
                )
            });
        }
    }
}
