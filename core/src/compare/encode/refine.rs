//! When the later version does something that the earlier one does not, as one bit.

use super::attributes::Restrictions;
use super::memory::{Byte, Place, State};
use super::outside::Outside;
use super::pointer::facts;
use super::value::{ANY_OBJECT, INDEX_BITS, Lane, OBJECT_BITS, Pointer, Scalar, is_local};
use super::{Behaviour, Encoded, Event, Observed, Unencoded};
use crate::compare::circuit::{Bit, Circuit, FALSE, TRUE, Taint, Word, zero_extend};

/// Which way to err where two things cannot be told apart exactly.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// They count as different.
    Proof,
    /// They count as the same.
    Witness,
}

pub struct Judge<'j, 'a> {
    c: &'a Circuit,
    outside: &'j mut Outside<'a>,
    before: &'j Behaviour,
    after: &'j Behaviour,
    goal: Goal,
    max_gates: usize,
    /// Memory is compared at one byte, which the solver picks.
    probe: Word,
    /// What was found there depends on a choice of the earlier version.
    pub has_probed_a_choice: bool,
}

impl<'j, 'a> Judge<'j, 'a> {
    pub fn new(
        outside: &'j mut Outside<'a>,
        sides: [&'j Behaviour; 2],
        goal: Goal,
        max_gates: usize,
    ) -> Self {
        let (c, [before, after]) = (outside.c, sides);
        let probe = c.variables(outside.width + INDEX_BITS + 1, Taint::INPUT);
        Judge { c, outside, before, after, goal, max_gates, probe, has_probed_a_choice: false }
    }

    fn in_doubt(&self, is_surely_the_same: Bit) -> Bit {
        if self.goal == Goal::Proof { is_surely_the_same } else { TRUE }
    }

    /// Whether two runs that both come to an end did the same.
    pub fn ends_alike(&mut self) -> Encoded<Bit> {
        let (c, before, after) = (self.c, self.before, self.after);
        let result = self.is_refined(&before.result, &after.result, Restrictions::empty());
        let memory = self.is_memory_refined(before.memory, after.memory, false)?;
        let mut is_alike = c.all([
            !c.xor(before.returns, after.returns),
            !c.xor(before.unwinds, after.unwinds),
            c.equal(&before.calls, &after.calls),
            c.implies(before.returns, result),
            c.implies(c.or(before.returns, before.unwinds), memory),
        ]);

        for old in &before.events {
            for new in &after.events {
                let meet = c.all([old.happens, new.happens, c.equal(&old.number, &new.number)]);
                if meet != FALSE {
                    is_alike = c.and(is_alike, c.implies(meet, self.is_same_call(old, new)?));
                }
                if c.size() > self.max_gates {
                    return Err(Unencoded::TooLarge);
                }
            }
        }
        Ok(is_alike)
    }

    fn is_same_call(&mut self, old: &Event, new: &Event) -> Encoded<Bit> {
        let c = self.c;
        let callee = match (&old.name, &new.name) {
            (Some(old), Some(new)) => (old == new).into(),
            _ => c.equal(&old.callee, &new.callee),
        };
        let types =
            |event: &Event| event.arguments.iter().map(|it| it.scalars.clone()).collect::<Vec<_>>();
        if callee == FALSE || types(old) != types(new) || old.result != new.result {
            return Ok(FALSE);
        }

        let (was, is) = (&old.promises, &new.promises);
        let promises_no_more = was.flags.contains(is.flags)
            && was.abi == is.abi
            && was.memory.intersection(is.memory) == was.memory
            && was.arguments.iter().zip(&is.arguments).all(|(was, is)| was.contains(*is));
        let mut is_same = c.and(callee, self.in_doubt(promises_no_more.into()));
        for (at, (old, new)) in old.arguments.iter().zip(&new.arguments).enumerate() {
            is_same = c.and(is_same, self.is_refined(old, new, was.arguments[at]));
        }
        if !(was.memory.arguments | was.memory.other).is_empty() {
            is_same = c.and(is_same, self.is_memory_refined(old.memory, new.memory, true)?);
        }
        Ok(is_same)
    }

    /// `kept` are the restrictions that whoever gets the value keeps to anyway.
    fn is_refined(&mut self, old: &Observed, new: &Observed, kept: Restrictions) -> Bit {
        let c = self.c;
        let mut holds = TRUE;
        for (old_use, new_use) in old.uses.iter().zip(&new.uses) {
            for ((a, b), scalar) in old_use.iter().zip(new_use.iter()).zip(&old.scalars) {
                let (is_same, may_leave) = match scalar {
                    Scalar::Pointer(_) => (
                        self.is_same_pointer(a, b, kept),
                        c.or(b.poison, self.may_leave(Pointer::of(&b.bits).parameter, kept)),
                    ),
                    _ => (c.equal(&a.bits, &b.bits), TRUE),
                };
                holds = c.and(holds, c.or(c.and(a.poison, may_leave), c.and(!b.poison, is_same)));
            }
        }
        holds
    }

    fn is_same_pointer(&mut self, old: &Lane, new: &Lane, kept: Restrictions) -> Bit {
        let c = self.c;
        let (a, b) = (Pointer::of(&old.bits), Pointer::of(&new.bits));
        let is_no_stricter = self.is_no_stricter(a.parameter, b.parameter, kept);
        let is_identical = c.and(c.equal(a.object, b.object), c.equal(a.offset, b.offset));
        if is_identical == TRUE {
            return is_no_stricter;
        }

        let x = c.add(&facts(self.outside, &self.before.locals, a.object).address, a.offset);
        let y = c.add(&facts(self.outside, &self.after.locals, b.object).address, b.offset);
        let is_made_up =
            c.and(c.is_number(a.object, ANY_OBJECT), !c.is_number(b.object, ANY_OBJECT));
        let may_stand_in = c.and(self.may_stand_in(a.object, b.object), self.in_doubt(!is_made_up));
        let may_stand_in = c.or(c.is_zero(&x), may_stand_in);
        let is_same = c.or(is_identical, c.and(c.equal(&x, &y), may_stand_in));
        match self.goal {
            Goal::Proof => c.and(is_same, is_no_stricter),
            Goal::Witness => c.or(is_same, c.and(is_local(a.object), is_local(b.object))),
        }
    }

    /// Whether a pointer into `new` is as good as one into `old` at the same address.
    fn may_stand_in(&self, old: &[Bit], new: &[Bit]) -> Bit {
        let c = self.c;
        let is_wild = c.and((self.goal == Goal::Witness).into(), c.is_number(new, ANY_OBJECT));
        c.any([c.equal(old, new), c.is_zero(&old[1..]), is_wild])
    }

    fn is_no_stricter(&self, old: &[Bit], new: &[Bit], kept: Restrictions) -> Bit {
        let c = self.c;
        let each = (0..8).map(|at| Restrictions::from_bits_truncate(1 << at) - kept);
        self.in_doubt(c.all(each.map(|restriction| {
            let was = restriction.hold_for(c, old, &self.before.restrictions);
            c.implies(restriction.hold_for(c, new, &self.after.restrictions), was)
        })))
    }

    /// Any pointer refines poison, but for one that the later version has promised not to capture.
    fn may_leave(&self, parameter: &[Bit], kept: Restrictions) -> Bit {
        let promise = Restrictions::CAPTURE - kept;
        self.in_doubt(!promise.hold_for(self.c, parameter, &self.after.restrictions))
    }

    /// A callee can also see the objects on the stack that others can reach.
    fn is_memory_refined(&mut self, old: State, new: State, sees_stack: bool) -> Encoded<Bit> {
        let (c, width) = (self.c, self.outside.width);
        let shapes = |side: &Behaviour| -> Vec<_> {
            let shared = side.locals.iter().filter(|local| local.object >> INDEX_BITS == 1);
            shared.map(|it| (it.facts.size.clone(), it.align, it.facts.is_on_heap)).collect()
        };
        let (old_shapes, new_shapes) = (shapes(self.before), shapes(self.after));
        if old == new
            && old_shapes == new_shapes
            && self.before.restrictions == self.after.restrictions
        {
            return Ok(TRUE);
        }

        let offset = self.probe[..width].to_vec();
        let mut object = zero_extend(&self.probe[width..], OBJECT_BITS);
        if self.goal == Goal::Witness && !sees_stack || old_shapes.is_empty() {
            object[INDEX_BITS] = FALSE;
        }
        let was = facts(self.outside, &self.before.locals, &object);
        let is = facts(self.outside, &self.after.locals, &object);
        let was_alive = self.outside.memory.is_alive(old, &object, was.is_on_heap)?;
        let is_alive = self.outside.memory.is_alive(new, &object, is.is_on_heap)?;
        let is_visible = c.any([sees_stack.into(), !is_local(&object), was.is_on_heap]);

        // Both have to be able to stand at the same address.
        let weaker =
            (0..).zip(old_shapes.iter().zip(&new_shapes)).filter(|(_, (old, new))| new.1 != old.1);
        let is_moved =
            c.any(weaker.map(|(index, _)| c.is_number(&object, 1 << INDEX_BITS | index)));
        let is_kept = c.all([
            !c.xor(was_alive, is_alive),
            c.implies(
                was_alive,
                c.all([
                    c.equal(&was.size, &is.size),
                    !c.xor(was.is_on_heap, is.is_on_heap),
                    !is_moved,
                ]),
            ),
        ]);

        let place: Place = self.outside.memory.place(&object, &offset);
        let (a, b) = (self.outside.memory.read(old, place)?, self.outside.memory.read(new, place)?);
        let matters = c.and(was_alive, c.unsigned_less(&offset, &was.size));
        let is_refined = c.implies(matters, c.and(is_alive, self.is_byte_refined(&a, &b)));
        let holds = c.implies(is_visible, c.and(self.in_doubt(is_kept), is_refined));
        self.has_probed_a_choice |= c.taint(&[holds]).contains(Taint::BEFORE);
        Ok(holds)
    }

    fn is_byte_refined(&mut self, old: &Byte, new: &Byte) -> Bit {
        let c = self.c;
        let ((a, old_parameter), (b, new_parameter)) =
            (old.provenance.split_at(OBJECT_BITS), new.provenance.split_at(OBJECT_BITS));
        let mut is_same = c.and(c.equal(&old.data, &new.data), !new.is_undef);
        is_same = match self.goal {
            Goal::Proof => {
                let is_no_stricter =
                    self.is_no_stricter(old_parameter, new_parameter, Restrictions::empty());
                c.all([is_same, self.may_stand_in(a, b), is_no_stricter])
            }
            Goal::Witness => c.or(is_same, c.and(is_local(a), is_local(b))),
        };

        // What is left in memory is read many times, so it must not vary where it did not.
        if self.goal == Goal::Proof && c.taint(&new.data).contains(Taint::UNDEF) {
            let settled = |byte: &Byte| c.substitute(&byte.data, Taint::UNDEF, |_| FALSE);
            let varies = |byte: &Byte| !c.equal(&settled(byte), &byte.data);
            let is_frozen =
                self.before.choices.iter().any(|it| !c.taint(&it.bits).contains(Taint::UNDEF));
            is_same = c.and(is_same, c.implies(c.and(is_frozen.into(), varies(new)), varies(old)));
        }
        let may_leave = c.or(new.poison, self.may_leave(new_parameter, Restrictions::empty()));
        let is_free = c.or(old.poison, c.and(old.is_undef, !new.poison));
        c.or(c.and(is_free, may_leave), c.and(!new.poison, is_same))
    }
}
