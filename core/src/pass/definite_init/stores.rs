//! Turns each assignment into an initialization or an overwrite.

use super::plan::{Set, Store, all};
use super::{Emitter, explain};
use crate::dialect::sil::{TYPED, type_of};
use crate::ir::template::{DEF, USE};
use crate::ir::{Op, OpId, Position, StepKind};

impl Emitter<'_> {
    pub fn store(&mut self, store: &Store) {
        let (op, states, object) = (store.op, &store.states, self.object);
        let is_accessor = self.rw[op].name == "assign_or_init";
        let has_setter = self.rw[op].name.starts_with("assign_")
            && self.rw[op].operands().last().is_some_and(|&it| self.rw[it].name != "undef");
        let is_mixed = !all(states, Set::No) && (is_accessor || !all(states, Set::Yes));
        let (flag, verdict) = match &*self.rw[op].name {
            _ if has_setter && store.is_self_complete => (
                if is_accessor { "set" } else { "assign_wrapped_value" },
                "calls the setter, as everything is set",
            ),
            _ if all(states, Set::No) => ("init", "is an initialization"),
            "assign" if is_mixed && states.iter().all(|it| object.is_trivial(it.0)) => {
                ("", "needs no test, as the old value needs no destroy")
            }
            _ if is_mixed => ("init", "first destroys what is set, and is then an initialization"),
            "assign" => ("reassign", "overwrites the old value"),
            "store" => ("assign", "overwrites the old value"),
            "assign_by_wrapper" => ("assign", "overwrites the old wrapper"),
            _ => ("", "overwrites the old value"),
        };
        if flag == "init" {
            self.tear_down(op, store.base, states);
            self.allow_initialization(store);
        }
        for run in states
            .chunk_by(|a, b| a.0 + 1 == b.0)
            .filter(|run| run.iter().any(|it| it.1 != Set::Yes))
        {
            self.set_bits(Position::Before(op), run[0].0..run[0].0 + run.len());
        }
        if !flag.is_empty() {
            let text = with_flag(&self.rw[op], flag);
            self.rw.set_text(op, text);
        }
        let kind = if flag.is_empty() { StepKind::Refusal } else { StepKind::Change };
        self.step(kind, op, |rw, object| {
            format!("`{}` {verdict} ({})", rw[op].name, explain::list(object, states))
        });
        if store.completes_self && object.is_actor {
            self.hop(store);
        }
    }

    /// The checker of noncopyable values goes by a marker on the address.
    fn allow_initialization(&mut self, store: &Store) {
        let marker = self.rw[store.base.0].defining_op();
        if let Some(marker) =
            marker.filter(|&op| self.rw[op].text().contains("[assignable_but_not_consumable]"))
        {
            let text = self.rw[marker].text().replace("[assignable_", "[initable_");
            self.rw.set_text(marker, text);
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
        let (at, ty) = (Position::Before(next), type_of(self.rw, actor).to_owned());
        let borrow = self.value(at, &format!("begin_borrow {TYPED}"), &[actor], &ty);
        let hop = self.op(at, &format!("hop_to_executor {TYPED}"), &[borrow]);
        self.op(at, &format!("end_borrow {TYPED}"), &[borrow]);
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
                    let cast = format!(
                        "{DEF} = unchecked_trivial_bit_cast {TYPED} to ${}",
                        type_of(self.rw, result)
                    );
                    self.rw.rewrite(used.op, self.module.op(self.rw, &cast, &[metatype]));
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

/// The text of a store with `[flag]` in place of any other: before the destination, or else after its name.
fn with_flag(op: &Op, flag: &str) -> String {
    let text = op.text();
    let place = match &*op.name {
        "assign_or_init" | "tuple_addr_constructor" => text.find([USE, '#']),
        _ => text.match_indices(USE).nth(1).map(|(at, _)| at),
    };
    let (before, after) = text.split_at(place.unwrap_or(text.len()));
    let old = before.rfind(" [").filter(|_| before.trim_end().ends_with(']'));
    format!("{} [{flag}] {after}", before[..old.unwrap_or(before.len())].trim_end())
}
