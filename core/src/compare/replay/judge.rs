//! Whether one run of the later version does only what one run of the earlier does.

use rustc_hash::FxHashSet;

use super::Record;
use super::callees::Acquaintance;
use super::world::{Event, Passed, Setting};
use crate::compare::input::Target;
use crate::compare::library::prints_its_arguments;
use crate::compare::pair::Side;
use crate::dialect::llvm::view::{Attr, ModRef};
use crate::exec::Ending;
use crate::exec::llvm::{Byte, Memory, Object, ObjectId, Outcome, Pointer, Survey, Value};

/// Where two runs were seen to differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    /// In how they end, or in what they return.
    Ending,
    /// In this of the noticed calls, which one may lack.
    Call(usize),
    /// In the arguments of these two of the other calls.
    OtherCall([usize; 2]),
    /// In a byte of these objects, at a noticed call or at the end.
    Memory { call: Option<usize>, places: [(ObjectId, u64); 2] },
    /// The later one frees this.
    Freed(ObjectId),
}

pub enum Judgement {
    Alike,
    Differs(Difference),
    Unsure(String),
}

/// Whether something of the later run is as good as its counterpart. The worst of several counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Yes,
    Perhaps,
    No,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Fit {
        if fits { Fit::Yes } else { Fit::No }
    }
}

pub struct Judge<'j> {
    pub setting: Setting<'j>,
    /// The solver has ruled out the choices of `undef` that cannot be tried.
    pub is_certified: bool,
    pub is_unsure: bool,
}

impl Judge<'_> {
    /// `old` has come to an end without undefined behaviour.
    pub fn judge(mut self, old: &Record, new: &Record) -> Judgement {
        if let Some(name) = self.changed_library_call(old, new) {
            return Judgement::Unsure(format!(
                "calls of `@{name}` have changed, and it is not modelled"
            ));
        }
        match self.difference(old, new) {
            Err(_) if self.stops_at_library_call(old, new) => Judgement::Unsure(
                "LLVM knows what a library function needs of its arguments".into(),
            ),
            Err(_) if self.may_have_inlined(old, new) => {
                Judgement::Unsure("a call is gone, and the text does not tell what it did".into())
            }
            Err(difference) => Judgement::Differs(difference),
            Ok(()) if self.is_unsure => {
                Judgement::Unsure("some values cannot be told apart".into())
            }
            Ok(()) => Judgement::Alike,
        }
    }

    fn demand(&mut self, fit: Fit, otherwise: Difference) -> Result<(), Difference> {
        self.is_unsure |= fit == Fit::Perhaps;
        if fit == Fit::No { Err(otherwise) } else { Ok(()) }
    }

    fn difference(&mut self, old: &Record, new: &Record) -> Result<(), Difference> {
        for (number, (old, new)) in old.noticed.iter().zip(&new.noticed).enumerate() {
            self.demand(self.call(old, new), Difference::Call(number))?;
            self.memory_at_call(number, old, new)?;
        }
        if new.ending() == Some(Ending::Fault) {
            return Err(Difference::Ending);
        }
        let common = old.noticed.len().min(new.noticed.len());
        self.demand((old.noticed.len() == new.noticed.len()).into(), Difference::Call(common))?;
        self.other_calls(old, new)?;

        let (ending, dead) = match (&old.run.outcome, &new.run.outcome) {
            (Outcome::Returned(old), Outcome::Returned(new)) => {
                (self.value(old, new), Attr::DEAD_ON_RETURN)
            }
            (Outcome::Unwound, Outcome::Unwound) => {
                (Fit::Yes, Attr::DEAD_ON_RETURN | Attr::DEAD_ON_UNWIND)
            }
            (Outcome::Exited(_), Outcome::Exited(_))
            | (Outcome::Stopped(_), Outcome::Stopped(_)) => return Ok(()),
            _ => return Err(Difference::Ending),
        };
        self.demand(ending, Difference::Ending)?;
        self.memory_at_end(&old.run.memory, &new.run.memory, dead)
    }

    fn call(&self, old: &Event, new: &Event) -> Fit {
        let callee = match (&old.name, &new.name) {
            (None, None) => self.value(&old.callee, &new.callee),
            (old, new) => (old == new).into(),
        };
        let arguments =
            old.arguments.iter().zip(&new.arguments).map(|(old, new)| self.argument(old, new));
        arguments.fold(callee.max((old.arguments.len() == new.arguments.len()).into()), Fit::max)
    }

    /// A copy may be passed in place of an object, and an object in place of its copy.
    fn argument(&self, old: &Passed, new: &Passed) -> Fit {
        match (&old.value, &new.value) {
            _ if old.ty != new.ty => Fit::No,
            (Value::Pointer(a), Value::Pointer(b))
                if old.attributes.is_by_value()
                    || self.is_local(a.object)
                    || self.is_local(b.object) =>
            {
                Fit::Yes
            }
            (old, new) => self.value(old, new),
        }
    }

    /// Calls may be dropped, merged or added, but not each have arguments that the other version never has.
    fn other_calls(&mut self, old: &Record, new: &Record) -> Result<(), Difference> {
        const MAX_SEARCHED: usize = 200;
        let is_matched = |old: &Event, new: &Event| self.call(old, new) != Fit::No;
        if old.others.len() == new.others.len()
            && old.others.iter().zip(&new.others).all(|(a, b)| is_matched(a, b))
        {
            return Ok(());
        } else if old.others.len().max(new.others.len()) > MAX_SEARCHED {
            self.is_unsure = true;
            return Ok(());
        }

        let counts =
            |event: &Event| event.acquaintance != Acquaintance::Pure && event.name.is_some();
        for (at, stray) in new.others.iter().enumerate() {
            if !counts(stray) || old.others.iter().any(|old| is_matched(old, stray)) {
                continue;
            }
            let is_missed = |old: &Event| {
                old.name == stray.name && !new.others.iter().any(|new| is_matched(old, new))
            };
            if let Some(missed) = old.others.iter().position(is_missed) {
                return Err(Difference::OtherCall([missed, at]));
            }
        }
        Ok(())
    }

    /// The library function that the two do not call alike.
    fn changed_library_call<'r>(&self, old: &'r Record, new: &'r Record) -> Option<&'r str> {
        let calls = |record: &'r Record| {
            record.others.iter().filter(|it| it.acquaintance == Acquaintance::Library)
        };
        let (mut olds, mut news) = (calls(old), calls(new));
        loop {
            let (old, new) = match (olds.next(), news.next()) {
                (None, None) => return None,
                (Some(old), Some(new)) => (old, new),
                // A run that has undefined behaviour need not get to them.
                (Some(_), None)
                    if new.ending() == Some(Ending::Fault) && self.has_same_library_calls() =>
                {
                    return None;
                }
                (Some(only), None) | (None, Some(only)) => return only.name.as_deref(),
            };
            let is_same_format = old.name == new.name
                && old.name.as_deref().is_some_and(prints_its_arguments)
                && old.arguments.len() == new.arguments.len()
                && old
                    .arguments
                    .iter()
                    .zip(&new.arguments)
                    .all(|(a, b)| !a.ty.is_pointer() || self.argument(a, b) == Fit::Yes);
            if !is_same_format && self.call(old, new) != Fit::Yes {
                return old.name.as_deref();
            }
        }
    }

    /// The later run breaks a promise about the arguments of a library call that the earlier one makes too.
    fn stops_at_library_call(&self, old: &Record, new: &Record) -> bool {
        let Outcome::Stopped(fault) = &new.run.outcome else { return false };
        let after = &self.setting.pair.after;
        let op = after.ops.iter().find(|&&op| after.function[op].span == fault.span);
        let Some(call) = op.and_then(|&op| after.instruction(op)?.call()) else { return false };

        let is_it = |event: &&Event| {
            event.acquaintance == Acquaintance::Library && event.name.as_deref() == call.name()
        };
        let needs_more = call.name().is_some_and(|it| self.setting.callees.is_declared_anew(it))
            || call.arguments.iter().any(|argument| argument.attributes.dereferenceable() > 1);
        needs_more
            && old.others.iter().filter(is_it).count() > new.others.iter().filter(is_it).count()
    }

    /// A callee of which nothing is known is called less, and from fewer places.
    fn may_have_inlined(&self, old: &Record, new: &Record) -> bool {
        let vague = old.others.iter().filter(|event| event.acquaintance == Acquaintance::Vague);
        FxHashSet::from_iter(vague.map(|event| event.name.as_deref())).into_iter().any(|name| {
            let made = |record: &Record| {
                record.others.iter().filter(|it| it.name.as_deref() == name).count()
            };
            // A body that is inlined may bring indirect calls with it, so those are counted apart.
            let has_fewer_sites = |name| {
                let sites = |side: &Side<'_>| side.calls().filter(|it| it.name() == name).count();
                sites(&self.setting.pair.after) < sites(&self.setting.pair.before)
            };
            made(new) < made(old) && (has_fewer_sites(name) || has_fewer_sites(None))
        })
    }

    fn has_same_library_calls(&self) -> bool {
        let Setting { pair, callees, .. } = self.setting;
        let [old, new] = pair.sides().map(|side| {
            let names = side.calls().filter_map(|call| call.name());
            Vec::from_iter(
                names.filter(|&name| callees.acquaintance(Some(name)) == Acquaintance::Library),
            )
        });
        old == new
    }

    fn is_local(&self, object: ObjectId) -> bool {
        !self.setting.scene.is_given(object)
    }

    /// Whether LLVM may put another object with the same contents in its place.
    fn may_be_merged(&self, object: ObjectId) -> bool {
        let Some(Target::Global(index)) = self.setting.scene.target(object) else { return false };
        let global = &self.setting.pair.globals[index];
        global.may_share_address || global.is_changed || global.is_elusive
    }

    fn value(&self, old: &Value, new: &Value) -> Fit {
        match (old, new) {
            (Value::Poison(_), _) => Fit::Yes,
            (Value::Aggregate(old), Value::Aggregate(new)) => old
                .iter()
                .zip(new.iter())
                .map(|(old, new)| self.value(old, new))
                .max()
                .unwrap_or(Fit::Yes),
            (Value::Varying(_), Value::Poison(_)) => {
                old.survey().map_or(Fit::Perhaps, |old| self.unseen(&old))
            }
            (_, Value::Poison(_)) => Fit::No,
            (Value::Undef(old), Value::Undef(new)) => {
                let mask = &old.mask;
                (&new.mask | mask == *mask && &new.bits | mask == &old.bits | mask).into()
            }
            _ if old == new => Fit::Yes,
            (_, Value::Undef(_) | Value::Varying(_)) => new.survey().map_or(Fit::Perhaps, |new| {
                new.samples.iter().map(|new| self.value(old, new)).max().unwrap_or(Fit::Perhaps)
            }),
            (Value::Undef(old), _) => new
                .to_number()
                .map_or(Fit::Perhaps, |new| (new | &old.mask == &old.bits | &old.mask).into()),
            (Value::Varying(_), _) => old.survey().map_or(Fit::Perhaps, |old| {
                old.samples.iter().map(|old| self.value(old, new)).fold(self.unseen(&old), Fit::min)
            }),
            (Value::Pointer(old), Value::Pointer(new)) => {
                self.objects(old.object, new.object, old.address == new.address)
            }
            (Value::Pointer(pointer), Value::Bits(bits))
            | (Value::Bits(bits), Value::Pointer(pointer)) => {
                if pointer.address == *bits || self.is_local(pointer.object) && *bits != 0 {
                    Fit::Perhaps
                } else {
                    Fit::No
                }
            }
            _ => Fit::No,
        }
    }

    /// Whether something that `survey` has not come across might fit.
    fn unseen(&self, survey: &Survey) -> Fit {
        let is_ruled_out = survey.is_complete || self.is_certified && !survey.has_choices;
        if is_ruled_out { Fit::No } else { Fit::Perhaps }
    }

    /// For two pointers into these objects.
    fn objects(&self, old: ObjectId, new: ObjectId, have_one_address: bool) -> Fit {
        if self.is_local(old) && self.is_local(new) {
            Fit::Yes
        } else if old != new && (self.may_be_merged(old) || self.may_be_merged(new)) {
            Fit::Perhaps
        } else {
            (old == new && have_one_address).into()
        }
    }

    fn byte(&self, old: Byte, new: Byte) -> Fit {
        match (old, new) {
            (Byte::Poison(_), _) => Fit::Yes,
            (_, Byte::Poison(_)) => Fit::No,
            (Byte::Bits { bits: old, undef: free }, Byte::Bits { bits, undef }) => {
                (undef & !free == 0 && bits & !free == old).into()
            }
            (
                Byte::Pointer { bits: a, object: old, .. },
                Byte::Pointer { bits: b, object: new, .. },
            ) => self.objects(old, new, a == b),
            (Byte::Bits { undef: 0xff, .. }, _) => Fit::Yes,
            (Byte::Pointer { .. }, Byte::Bits { undef: 1.., .. }) => Fit::No,
            (Byte::Pointer { bits: a, object, .. }, Byte::Bits { bits: b, undef })
            | (Byte::Bits { bits: b, undef }, Byte::Pointer { bits: a, object, .. }) => {
                if self.is_local(object) { Fit::Perhaps } else { (a & !undef == b).into() }
            }
        }
    }

    /// Compares up to `length` bytes from these offsets on.
    fn bytes(
        &mut self,
        call: Option<usize>,
        old: (&Object, u64),
        new: (&Object, u64),
        length: u64,
    ) -> Result<(), Difference> {
        // Past those that were written, all bytes are the same.
        let written =
            |(object, start): (&Object, u64)| (object.bytes.len() as u64).saturating_sub(start);
        let room = |(object, start): (&Object, u64)| object.size.saturating_sub(start);
        for at in 0..(written(old).max(written(new)) + 1).min(length).min(room(old)).min(room(new))
        {
            let (a, b) = (old.0.byte(old.1 + at), new.0.byte(new.1 + at));
            if a != b {
                let places = [(old.0.id(), old.1 + at), (new.0.id(), new.1 + at)];
                self.demand(self.byte(a, b), Difference::Memory { call, places })?;
            }
        }
        Ok(())
    }

    /// The objects that were there at the start, less those that the two modules disagree on.
    fn shared_objects(&self, with_internal: bool) -> Vec<ObjectId> {
        let Setting { pair, scene, .. } = self.setting;
        let globals = pair.globals.iter().enumerate().filter(|(_, it)| {
            !(it.is_function || it.is_constant || it.is_changed || it.may_be_folded)
                && (with_internal || !it.is_internal)
        });
        let globals =
            globals.filter_map(|(index, _)| Some(scene.pointer(Target::Global(index))?.object));
        globals.chain(scene.regions.iter().copied()).chain([scene.spare]).collect()
    }

    fn memory_at_call(
        &mut self,
        number: usize,
        old: &Event,
        new: &Event,
    ) -> Result<(), Difference> {
        let (Some(was), Some(is)) = (&old.memory, &new.memory) else { return Ok(()) };
        for (old, new) in old.arguments.iter().zip(&new.arguments) {
            if let (Value::Pointer(a), Value::Pointer(b)) = (&old.value, &new.value)
                && old.access.contains(ModRef::READ)
                && !old.attributes.is_struct_return()
                && let Some((a, b)) = place(was, a).zip(place(is, b))
                && ![a, b].iter().any(|it| self.is_unknown(it.0.id()))
            {
                let layout = old
                    .attributes
                    .pointee()
                    .and_then(|ty| self.setting.pair.before.module.layout(ty));
                self.bytes(Some(number), a, b, layout.map_or(u64::MAX, |it| it.size))?;
            }
        }

        if old.reads_all && !self.setting.callees.are_restricted {
            for id in self
                .shared_objects(false)
                .into_iter()
                .filter(|&id| was[id].is_alive && is[id].is_alive)
            {
                self.bytes(Some(number), (&was[id], 0), (&is[id], 0), u64::MAX)?;
            }
        }
        Ok(())
    }

    /// What it holds is made up, though it may be a constant.
    fn is_unknown(&self, object: ObjectId) -> bool {
        matches!(self.setting.scene.target(object), Some(Target::Global(at)) if self.setting.pair.globals[at].home.is_none())
    }

    /// Nobody reads what a parameter with one of the attributes `dead` points to.
    fn memory_at_end(&mut self, old: &Memory, new: &Memory, dead: Attr) -> Result<(), Difference> {
        let Setting { pair, scene, .. } = self.setting;
        let is_dead = |id: ObjectId| {
            pair.before.header.parameters.iter().zip(&scene.arguments).any(
                |(parameter, argument)| {
                    parameter.attributes.has(dead)
                        && matches!(argument, Value::Pointer(it) if it.object == id)
                },
            )
        };
        for id in
            self.shared_objects(true).into_iter().filter(|&id| old[id].is_alive && !is_dead(id))
        {
            self.demand(new[id].is_alive.into(), Difference::Freed(id))?;
            self.bytes(None, (&old[id], 0), (&new[id], 0), u64::MAX)?;
        }
        Ok(())
    }
}

/// The living object that `pointer` points into, and the offset.
fn place<'m>(memory: &'m Memory, pointer: &Pointer) -> Option<(&'m Object, u64)> {
    let object = memory.get(pointer.object).filter(|object| object.is_alive)?;
    Some((object, pointer.address.wrapping_sub(object.address)))
}
