//! Memory as the history of what was done to it. A read walks back through that history.
//!
//! Both versions share one graph of histories, so that the same steps give the same [`State`].

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{ANY_OBJECT, INDEX_BITS, OBJECT_BITS, PROVENANCE_BITS, is_local, is_private};
use super::{Encoded, Unencoded};
use crate::compare::circuit::{Bit, Circuit, FALSE, TRUE, Taint, Word, number, zero_extend};

/// Reads recurse at joins and copies, this deep.
const MAX_DEPTH: usize = 200;
/// For the number of calls so far.
pub const CALL_BITS: usize = 10;
const PART_BITS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Byte {
    pub data: [Bit; 8],
    pub poison: Bit,
    pub is_undef: Bit,
    pub provenance: [Bit; PROVENANCE_BITS],
    /// Which byte of a stored pointer this is, counting from 1, and that byte of its offset.
    pub part: [Bit; PART_BITS],
    pub offset: [Bit; 8],
}

pub fn array<const N: usize>(bits: &[Bit]) -> [Bit; N] {
    std::array::from_fn(|at| bits.get(at).copied().unwrap_or(FALSE))
}

impl Byte {
    pub fn number(data: &[Bit], poison: Bit) -> Byte {
        let provenance = array(&number(ANY_OBJECT, PROVENANCE_BITS));
        let (part, offset) = (array(&[]), array(&[]));
        Byte { data: array(data), poison, is_undef: FALSE, provenance, part, offset }
    }

    pub fn undef() -> Byte {
        Byte { is_undef: TRUE, ..Byte::number(&[], FALSE) }
    }

    pub fn select(c: &Circuit, condition: Bit, then: &Byte, otherwise: &Byte) -> Byte {
        fn each<const N: usize>(c: &Circuit, condition: Bit, a: [Bit; N], b: [Bit; N]) -> [Bit; N] {
            std::array::from_fn(|at| c.mux(condition, a[at], b[at]))
        }
        Byte {
            data: each(c, condition, then.data, otherwise.data),
            poison: c.mux(condition, then.poison, otherwise.poison),
            is_undef: c.mux(condition, then.is_undef, otherwise.is_undef),
            provenance: each(c, condition, then.provenance, otherwise.provenance),
            part: each(c, condition, then.part, otherwise.part),
            offset: each(c, condition, then.offset, otherwise.offset),
        }
    }
}

/// A byte's address: a constant distance from an object and an offset in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    anchor: usize,
    distance: u64,
}

impl Place {
    pub fn plus(self, bytes: u64) -> Place {
        Place { distance: self.distance.wrapping_add(bytes), ..self }
    }
}

/// Memory at one moment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(pub usize);

pub const START: State = State(0);

#[derive(PartialEq, Eq, Hash)]
pub enum Step {
    Start,
    Write {
        to: Place,
        bytes: Vec<Byte>,
    },
    Fill {
        to: Place,
        length: Word,
        byte: Byte,
    },
    Copy {
        to: Place,
        length: Word,
        from: Place,
    },
    /// The object begins or ends, if `condition` holds.
    Life {
        object: Word,
        is_alive: bool,
        condition: Bit,
    },
    /// Call `number`, counting from 1. It may write to `objects`, or with none to all that it can reach.
    Call {
        number: Word,
        objects: Option<Vec<Word>>,
        may_free: bool,
        locals: usize,
    },
    /// Where `condition` holds, memory is as in `other` instead.
    Join {
        condition: Bit,
        other: State,
    },
}

/// A byte that the outside decides: at the start, or in a call.
pub struct OutsideByte {
    pub call: Word,
    pub place: Place,
    pub byte: Byte,
    pub is_written: Bit,
}

pub struct Memory<'a> {
    c: &'a Circuit,
    width: usize,
    steps: Vec<(State, Rc<Step>)>,
    states: FxHashMap<(State, Rc<Step>), State>,
    anchors: Vec<(Word, Word)>,
    anchor_numbers: FxHashMap<(Word, Word), usize>,
    meetings: FxHashMap<(usize, usize, u64), Bit>,
    reads: FxHashMap<(State, Place), Byte>,
    lives: FxHashMap<(State, Word), Bit>,
    pub outside: Vec<OutsideByte>,
    /// For each call and object that was asked about, whether the call frees it.
    pub frees: Vec<(Word, Bit)>,
    /// The contents of the constants, by object.
    pub constants: Vec<(u128, Vec<Byte>)>,
    /// Some constant was read as if it could hold anything.
    pub has_forgotten_constant: bool,
    /// The variables made for a place that the earlier version chose.
    pub dependent: FxHashSet<Bit>,
    /// How many more steps may be looked at.
    fuel: usize,
}

impl<'a> Memory<'a> {
    pub fn new(c: &'a Circuit, width: usize, fuel: usize) -> Self {
        Memory {
            c,
            width,
            steps: vec![(START, Rc::new(Step::Start))],
            states: FxHashMap::default(),
            anchors: Vec::new(),
            anchor_numbers: FxHashMap::default(),
            meetings: FxHashMap::default(),
            reads: FxHashMap::default(),
            lives: FxHashMap::default(),
            outside: Vec::new(),
            frees: Vec::new(),
            constants: Vec::new(),
            has_forgotten_constant: false,
            dependent: FxHashSet::default(),
            fuel,
        }
    }

    pub fn after(&mut self, state: State, step: Step) -> State {
        *self.states.entry((state, Rc::new(step))).or_insert_with_key(|key| {
            self.steps.push(key.clone());
            State(self.steps.len() - 1)
        })
    }

    pub fn join(&mut self, condition: Bit, then: State, otherwise: State) -> State {
        if then == otherwise {
            return then;
        }
        self.after(otherwise, Step::Join { condition, other: then })
    }

    pub fn place(&mut self, object: &[Bit], offset: &[Bit]) -> Place {
        let (base, distance) = self.c.as_sum(offset);
        let anchor =
            *self.anchor_numbers.entry((object.to_vec(), base)).or_insert_with_key(|key| {
                self.anchors.push(key.clone());
                self.anchors.len() - 1
            });
        Place { anchor, distance }
    }

    pub fn object(&self, place: Place) -> &[Bit] {
        &self.anchors[place.anchor].0
    }

    /// The offset of `place`, as a word and a constant to add to it.
    pub fn offset(&self, place: Place) -> (&[Bit], u64) {
        (&self.anchors[place.anchor].1, place.distance)
    }

    /// How far `place` is past `start`.
    fn past(&self, place: Place, start: Place) -> Word {
        let bases = self.c.subtract(self.offset(place).0, self.offset(start).0);
        self.c.add_number(&bases, place.distance.wrapping_sub(start.distance))
    }

    fn is_same(&mut self, a: Place, b: Place) -> Bit {
        let (a, b) = if a.anchor <= b.anchor { (a, b) } else { (b, a) };
        let gap = a.distance.wrapping_sub(b.distance) & u64::MAX >> (64 - self.width);
        if a.anchor == b.anchor {
            return (gap == 0).into();
        }
        let (c, first, second) = (self.c, &self.anchors[a.anchor], &self.anchors[b.anchor]);
        *self.meetings.entry((a.anchor, b.anchor, gap)).or_insert_with(|| {
            match c.equal(&first.0, &second.0) {
                FALSE => FALSE,
                same if first.1 == second.1 => c.and(same, (gap == 0).into()),
                same => c.and(same, c.equal(&c.add_number(&first.1, gap), &second.1)),
            }
        })
    }

    fn is_within(&self, place: Place, start: Place, length: &[Bit]) -> Bit {
        match self.c.equal(self.object(place), self.object(start)) {
            FALSE => FALSE,
            same => self.c.and(same, self.c.unsigned_less(&self.past(place, start), length)),
        }
    }

    fn burn(&mut self, fuel: usize, depth: usize) -> Encoded<()> {
        let left = self.fuel.checked_sub(fuel).filter(|_| depth < MAX_DEPTH);
        self.fuel = left.ok_or(Unencoded::TooLarge)?;
        Ok(())
    }

    pub fn read(&mut self, state: State, place: Place) -> Encoded<Byte> {
        self.read_within(state, place, 0)
    }

    fn read_within(&mut self, state: State, place: Place, depth: usize) -> Encoded<Byte> {
        let c = self.c;
        let mut layers = self.constant_layers(place)?;
        let mut at = state;
        let mut byte = loop {
            if let Some(&(TRUE, byte)) = layers.last() {
                break byte;
            } else if let Some(&byte) = self.reads.get(&(at, place)) {
                break byte;
            }
            self.burn(1, depth)?;

            let (previous, step) = self.steps[at.0].clone();
            match &*step {
                Step::Start => layers.push((TRUE, self.at_start(place)?)),
                Step::Write { to, bytes } => {
                    self.burn(bytes.len(), depth)?;
                    for (index, byte) in bytes.iter().enumerate() {
                        match self.is_same(place, to.plus(index as u64)) {
                            FALSE => {}
                            hit => layers.push((hit, *byte)),
                        }
                    }
                }
                Step::Fill { to, length, byte } => {
                    layers.push((self.is_within(place, *to, length), *byte));
                }
                Step::Copy { to, length, from } => {
                    let hit = self.is_within(place, *to, length);
                    if hit != FALSE {
                        let (base, distance) = self.offset(*from);
                        let offset = c.add(&c.add_number(base, distance), &self.past(place, *to));
                        let object = self.object(*from).to_vec();
                        let source = self.place(&object, &offset);
                        layers.push((hit, self.read_within(previous, source, depth + 1)?));
                    }
                }
                Step::Life { object, condition, .. } => {
                    let hit = c.and(*condition, c.equal(object, self.object(place)));
                    layers.push((hit, Byte::undef()));
                }
                Step::Call { number, objects, locals, .. } => {
                    let reaches = self.reaches(objects.as_deref(), self.object(place));
                    if reaches != FALSE {
                        let (mut byte, is_written) = self.outside_byte(number, place)?;
                        let object = reachable_object(c, &byte.provenance, *locals);
                        byte.provenance = array(&object);
                        layers.push((c.and(reaches, is_written), byte));
                    }
                }
                Step::Join { condition, other } => {
                    let then = self.read_within(*other, place, depth + 1)?;
                    let otherwise = self.read_within(previous, place, depth + 1)?;
                    layers.push((TRUE, Byte::select(c, *condition, &then, &otherwise)));
                }
            }
            at = previous;
        };

        self.burn(8 * layers.len(), depth)?;
        for (hit, newer) in layers.iter().rev() {
            byte = Byte::select(c, *hit, newer, &byte);
        }
        self.reads.insert((state, place), byte);
        Ok(byte)
    }

    fn reaches(&self, objects: Option<&[Word]>, object: &[Bit]) -> Bit {
        match objects {
            Some(objects) => self.c.any(objects.iter().map(|it| self.c.equal(it, object))),
            None => !is_private(object),
        }
    }

    /// What `place` holds if it is in a constant, each with the condition for that.
    fn constant_layers(&mut self, place: Place) -> Encoded<Vec<(Bit, Byte)>> {
        /// A pointer that may point anywhere is not looked up in constants that are larger together.
        const MAX_GUESSED: usize = 128;

        let c = self.c;
        let mut layers = Vec::new();
        let mut guessed = 0;
        for index in 0..self.constants.len() {
            let (object, size) = (self.constants[index].0, self.constants[index].1.len());
            let is_there = c.is_number(self.object(place), object);
            if is_there == FALSE || size == 0 {
                continue;
            } else if is_there != TRUE && guessed + size > MAX_GUESSED {
                self.has_forgotten_constant = true;
                continue;
            }
            guessed += size;

            let (base, distance) = self.offset(place);
            let offset = c.add_number(base, distance);
            let digits = &offset[..(size.next_power_of_two().ilog2() as usize).min(self.width)];
            if !digits.iter().all(|digit| digit.is_constant()) {
                self.burn(4 * size, 0)?;
            }
            layers.push((is_there, look_up(c, &self.constants[index].1, digits)));
        }
        Ok(layers)
    }

    fn at_start(&mut self, place: Place) -> Encoded<Byte> {
        let is_local = is_local(self.object(place));
        if is_local == TRUE {
            return Ok(Byte::undef());
        }
        let mut byte = self.outside_byte(&number(0, CALL_BITS), place)?.0;
        byte.provenance = array(&reachable_object(self.c, &byte.provenance, 0));
        Ok(Byte::select(self.c, is_local, &Byte::undef(), &byte))
    }

    /// New variables, unless they were made for the same byte before.
    fn outside_byte(&mut self, call: &[Bit], place: Place) -> Encoded<(Byte, Bit)> {
        let c = self.c;
        let mut earlier = Vec::new();
        self.burn(self.outside.len(), 0)?;
        for index in 0..self.outside.len() {
            let same_call = c.equal(call, &self.outside[index].call);
            if same_call != FALSE {
                match c.and(same_call, self.is_same(place, self.outside[index].place)) {
                    FALSE => {}
                    hit => earlier.push((hit, index)),
                }
            }
        }

        if earlier.iter().all(|&(hit, _)| hit != TRUE) {
            let fresh = self.fresh(
                10 + INDEX_BITS + 1,
                &[call, self.object(place), self.offset(place).0].concat(),
            );
            let byte =
                Byte { provenance: array(&fresh[10..]), ..Byte::number(&fresh[..8], fresh[8]) };
            earlier.push((TRUE, self.outside.len()));
            self.outside.push(OutsideByte {
                call: call.to_vec(),
                place,
                byte,
                is_written: fresh[9],
            });
        }

        self.burn(8 * earlier.len(), 0)?;
        Ok(earlier.iter().rev().fold((Byte::undef(), FALSE), |later, &(hit, index)| {
            let known = &self.outside[index];
            (Byte::select(c, hit, &known.byte, &later.0), c.mux(hit, known.is_written, later.1))
        }))
    }

    /// Variables for what the outside answers to `question`.
    pub fn fresh(&mut self, width: usize, question: &[Bit]) -> Word {
        if !self.c.taint(question).contains(Taint::BEFORE) {
            return self.c.variables(width, Taint::INPUT);
        }
        let fresh = self.c.variables(width, Taint::BEFORE);
        self.dependent.extend(&fresh);
        fresh
    }

    /// `may_be_freed` tells whether the object is on the heap.
    pub fn is_alive(&mut self, state: State, object: &[Bit], may_be_freed: Bit) -> Encoded<Bit> {
        self.is_alive_within(state, object, may_be_freed, 0)
    }

    fn is_alive_within(
        &mut self,
        state: State,
        object: &[Bit],
        may_be_freed: Bit,
        depth: usize,
    ) -> Encoded<Bit> {
        let c = self.c;
        let mut layers = Vec::new();
        let mut at = state;
        while layers.last().is_none_or(|&(hit, _)| hit != TRUE) {
            self.burn(4, depth)?;
            if let Some(&known) = self.lives.get(&(at, object.to_vec())) {
                layers.push((TRUE, known));
                break;
            }

            let (previous, step) = self.steps[at.0].clone();
            match &*step {
                Step::Start => layers.push((TRUE, !is_local(object))),
                Step::Life { object: other, is_alive, condition } => {
                    layers.push((c.and(*condition, c.equal(other, object)), (*is_alive).into()));
                }
                Step::Call { number, objects, may_free: true, .. } => {
                    let may = c.and(may_be_freed, self.reaches(objects.as_deref(), object));
                    if may != FALSE {
                        layers.push((c.and(may, self.call_frees(number, object)?), FALSE));
                    }
                }
                Step::Join { condition, other } => {
                    let then = self.is_alive_within(*other, object, may_be_freed, depth + 1)?;
                    let otherwise =
                        self.is_alive_within(previous, object, may_be_freed, depth + 1)?;
                    layers.push((TRUE, c.mux(*condition, then, otherwise)));
                }
                _ => {}
            }
            at = previous;
        }
        let is_alive = layers.iter().rev().fold(FALSE, |older, &(hit, new)| c.mux(hit, new, older));
        self.lives.insert((state, object.to_vec()), is_alive);
        Ok(is_alive)
    }

    fn call_frees(&mut self, call: &[Bit], object: &[Bit]) -> Encoded<Bit> {
        self.burn(4 * self.frees.len(), 0)?;
        let key = [call, object].concat();
        if self.frees.iter().all(|known| known.0 != key) {
            let fresh = self.fresh(1, &key)[0];
            self.frees.push((key.clone(), fresh));
        }
        let earlier = self.frees.iter().rev();
        Ok(earlier
            .fold(FALSE, |later, known| self.c.mux(self.c.equal(&known.0, &key), known.1, later)))
    }
}

/// The object that free `bits` name: one of the outside, or one of the first `locals` that others can reach.
pub fn reachable_object(c: &Circuit, bits: &[Bit], locals: usize) -> Word {
    let mut object = zero_extend(&bits[..INDEX_BITS], OBJECT_BITS);
    let exists = c.unsigned_less(&object, &number(locals as u128, OBJECT_BITS));
    object[INDEX_BITS] = c.and(bits[INDEX_BITS], exists);
    object[0] = c.and(object[0], !c.is_number(&object, ANY_OBJECT));
    object
}

fn look_up(c: &Circuit, bytes: &[Byte], digits: &[Bit]) -> Byte {
    let Some((&highest, lower)) = digits.split_last() else { return bytes[0] };
    let (low, high) = bytes.split_at(bytes.len().min(1 << lower.len()));
    match highest {
        _ if high.is_empty() => look_up(c, low, lower),
        FALSE => look_up(c, low, lower),
        TRUE => look_up(c, high, lower),
        _ => Byte::select(c, highest, &look_up(c, high, lower), &look_up(c, low, lower)),
    }
}
