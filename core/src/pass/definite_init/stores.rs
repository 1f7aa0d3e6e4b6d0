//! Turns each assignment into an initialization or an overwrite.

use super::plan::Store;
use super::{Emitter, explain};
use crate::dialect::sil::make::{self, Cast, Instruction};
use crate::dialect::sil::type_of;
use crate::dialect::sil::view::{self, Flags};
use crate::ir::{Def, OpId, Position, StepKind};
use crate::semantics::sil_variables::{Set, all};

impl Emitter<'_> {
    pub fn store(&mut self, store: &Store) {
        let (op, states, object) = (store.op, &store.states, self.object);
        let (flags, verdict) = self.qualification(store);
        if flags == Flags::INIT {
            self.tear_down(op, store.base, states);
            self.allow_initialization(store);
        }
        let runs = states.chunk_by(|a, b| a.0 + 1 == b.0);
        for run in runs.filter(|run| run.iter().any(|it| it.1 != Set::Yes)) {
            self.set_bits(Position::Before(op), run[0].0..run[0].0 + run.len());
        }
        if !flags.is_empty() {
            make::qualify_store(self.rw, op, flags);
        }

        let kind = if flags.is_empty() { StepKind::Refusal } else { StepKind::Change };
        self.step(kind, op, |rw, object| {
            format!("`{}` {verdict} ({})", rw[op].name, explain::list(object, states))
        });
        if store.completes_self && object.is_actor {
            self.hop(store);
        }
    }

    /// The flag that a store gets, if any, and the words for that.
    fn qualification(&self, store: &Store) -> (Flags, &'static str) {
        let (op, states) = (&self.rw[store.op], &store.states);
        let is_accessor = op.name == "assign_or_init";
        let has_setter = (is_accessor || op.name == "assign_by_wrapper")
            && op.operands().last().is_some_and(|&it| self.rw[it].def() != Def::Literal);
        let is_mixed = !all(states, Set::No) && (is_accessor || !all(states, Set::Yes));

        match &*op.name {
            _ if has_setter && store.is_self_complete => (
                if is_accessor { Flags::SET } else { Flags::ASSIGN_WRAPPED_VALUE },
                "calls the setter, as everything is set",
            ),
            _ if all(states, Set::No) => (Flags::INIT, "is an initialization"),
            "assign" if is_mixed && states.iter().all(|it| self.object.is_trivial(it.0)) => {
                (Flags::empty(), "needs no test, as the old value needs no destroy")
            }
            _ if is_mixed => {
                (Flags::INIT, "first destroys what is set, and is then an initialization")
            }
            "assign" => (Flags::REASSIGN, "overwrites the old value"),
            "store" => (Flags::ASSIGN, "overwrites the old value"),
            "assign_by_wrapper" => (Flags::ASSIGN, "overwrites the old wrapper"),
            _ => (Flags::empty(), "overwrites the old value"),
        }
    }

    /// The checker of noncopyable values goes by a marker on the address.
    fn allow_initialization(&mut self, store: &Store) {
        let old = Flags::ASSIGNABLE_BUT_NOT_CONSUMABLE;
        let marker = self.rw[store.base.0].defining_op();
        if let Some(marker) = marker.filter(|&op| view::has(&self.rw[op], old)) {
            make::swap_flag(self.rw, marker, old, Flags::INITABLE_BUT_NOT_CONSUMABLE);
        }
    }

    /// The async initializer of an actor runs on the actor from the moment that it is whole.
    fn hop(&mut self, store: &Store) {
        let is_end = |&op: &OpId| {
            self.rw[op].name == "end_access" && self.rw[op].block() == self.rw[store.op].block()
        };
        let last = self.rw[store.base.0]
            .uses()
            .iter()
            .map(|used| used.op)
            .find(is_end)
            .unwrap_or(store.op);
        let (actor, Some(next)) = (self.rw[self.object.marker].results()[0], self.rw[last].next())
        else {
            return;
        };

        let at = Position::Before(next);
        let borrow = self.value(at, Instruction::BeginBorrow(actor));
        let hop = self.op(at, Instruction::HopToExecutor(borrow));
        self.op(at, Instruction::EndBorrow(borrow));
        self.step(StepKind::Change, hop, |_, _| {
            "`self` is whole now, so the initializer hops to the actor".to_owned()
        });
    }

    /// `type(of: self)` before `self.init` is the metatype that the initializer was called on.
    pub fn early_metatype(&mut self, load: OpId) {
        let arguments = self.rw.blocks(self.rw.body()).next().map(|entry| self.rw[entry].args());
        let Some(&metatype) = arguments.and_then(<[_]>::last) else { return };
        for used in self.rw[self.rw[load].results()[0]].uses().to_vec() {
            match self.rw[used.op].results() {
                &[result] => {
                    let ty = &type_of(self.rw, result).to_owned();
                    let cast = Instruction::Cast { cast: Cast::TrivialBits, value: metatype, ty };
                    make::replace(self.module, self.rw, used.op, cast);
                }
                _ if self.rw.contains(used.op) => self.rw.erase(used.op),
                _ => {}
            }
        }
        self.rw.erase(load);
        self.step(StepKind::Change, load, |rw, _| {
            format!("`self` is not set yet, so its type comes from `{}`", rw[metatype].name)
        });
    }
}
