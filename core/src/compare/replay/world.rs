//! Answers the calls of one run as the input says, and keeps a record of them.

use compact_str::CompactString;

use super::callees::{Acquaintance, Callees};
use super::choices::Choices;
use super::stage::{Scene, assemble, store};
use crate::compare::input::{Answer, Given, Input, Leaving, Target, Write};
use crate::compare::library::{Routine, routine};
use crate::compare::numbers::{Numbers, Random, wrapped};
use crate::compare::pair::{Pair, Side};
use crate::dialect::llvm::view::{Attr, Attributes, Captures, ModRef, Type};
use crate::exec::llvm::{
    Byte, Call, Memory, Object, Pointer, Reply, Scalar, Shape, Storage, Value, World,
};
use crate::text::Span;

/// Memory is kept as it was at so many calls.
const MAX_SNAPSHOTS: usize = 6;
/// The call with this number ends the program, so that a loop without an end has something to compare.
const LAST_CALL: usize = 48;

/// What a callee does of which LLVM may know more than the text tells. A witness has to hold for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    /// It only computes something from its arguments.
    Computes,
    /// It returns this number, or null.
    Returns(i64),
    /// It returns this number, or some pointer. One callee may have a range while another returns an object.
    ReturnsOrPoints(i64),
    ReturnsArgument(usize),
    /// It returns new objects, and writes all that it is given.
    Initializes,
}

pub struct Event {
    pub name: Option<CompactString>,
    pub callee: Value,
    pub acquaintance: Acquaintance,
    pub span: Span,
    pub arguments: Vec<Passed>,
    /// Where the callee may read more than it is given.
    pub reads_all: bool,
    /// As the call found it.
    pub memory: Option<Memory>,
    pub result: Option<(Value, Type)>,
}

pub struct Passed {
    pub value: Value,
    pub ty: Type,
    pub attributes: Attributes,
    /// What the callee may do through it.
    pub access: ModRef,
}

/// What stays the same for all runs on one input.
#[derive(Clone, Copy)]
pub struct Setting<'w> {
    pub pair: &'w Pair<'w>,
    pub callees: &'w Callees<'w>,
    pub numbers: &'w Numbers,
    pub scene: &'w Scene,
    pub input: &'w Input,
    pub guess: Guess,
}

pub struct Outside<'w> {
    setting: Setting<'w>,
    side: &'w Side<'w>,
    /// The earlier version decides what a callee may do, and the later one has to put up with it.
    is_earlier: bool,
    pub choices: Choices,
    /// Those of the input, less what the attributes of the calls rule out.
    pub answers: Vec<Answer>,
    pub noticed: Vec<Event>,
    pub others: Vec<Event>,
    /// Why this run shows nothing.
    pub doubt: Option<String>,
}

impl World for Outside<'_> {
    fn choose(&mut self, bits: u32) -> u64 {
        self.choices.choose(bits)
    }

    fn call(&mut self, call: &Call<'_>, memory: &mut Memory) -> Reply {
        if let Some(routine) = routine(self.side.module, call.site) {
            let may_fail =
                matches!(routine, Routine::Allocate { may_fail: true } | Routine::AllocateZeros);
            let fails =
                may_fail && self.setting.input.may_run_out_of_memory && self.choose(1) & 1 == 0;
            return if fails { Reply::Return(Value::Bits(0)) } else { Reply::BuiltIn };
        }

        let attributes = call.site.function_attributes(call.declaration);
        let mut event = self.event(call, &attributes);
        if call.declaration.is_some_and(|callee| !call.site.fits(callee)) {
            self.doubt = Some("a call does not fit its callee".into());
        }
        let Ok(shape) = Shape::of(self.side.module, &call.site.result) else {
            self.doubt = Some(format!("the interpreter cannot make a `{}`", call.site.result));
            return Reply::Exit;
        };
        let reply = if event.acquaintance == Acquaintance::Noticed {
            if self.noticed.len() < MAX_SNAPSHOTS {
                event.memory = Some(memory.clone());
            }
            self.noticed.push(event);
            self.answer(call, &attributes, &shape, memory)
        } else {
            self.others.push(event);
            self.guess(call, &attributes, &shape, memory)
        };

        let is_noticed = self.setting.callees.acquaintance(call.name) == Acquaintance::Noticed;
        let events = if is_noticed { &mut self.noticed } else { &mut self.others };
        let (Reply::Return(value), Some(event)) = (&reply, events.last_mut()) else { return reply };
        let returned = event
            .arguments
            .iter()
            .find(|it| it.attributes.has(Attr::RETURNED) && it.ty == call.site.result);
        let value = returned.map_or(value, |it| &it.value).clone();
        event.result = Some((value.clone(), call.site.result.clone()));
        Reply::Return(value)
    }
}

impl<'w> Outside<'w> {
    pub fn new(setting: Setting<'w>, is_earlier: bool, choices: Choices) -> Self {
        Outside {
            setting,
            side: if is_earlier { &setting.pair.before } else { &setting.pair.after },
            is_earlier,
            choices,
            answers: setting.input.answers.clone(),
            noticed: Vec::new(),
            others: Vec::new(),
            doubt: None,
        }
    }

    fn event(&self, call: &Call<'_>, attributes: &Attributes) -> Event {
        let memory = attributes.memory();
        let passed = |(at, value): (usize, &Value)| {
            let attributes = call.site.argument_attributes(at, call.declaration);
            let (ty, access) = (
                call.site.arguments[at].operand.ty.clone(),
                attributes.access() & memory.arguments,
            );
            Passed { value: value.clone(), ty, attributes, access }
        };
        Event {
            name: call.name.map(Into::into),
            callee: call.callee.clone(),
            acquaintance: self.setting.callees.acquaintance(call.name),
            span: call.span,
            arguments: call
                .arguments
                .iter()
                .take(call.site.arguments.len())
                .enumerate()
                .map(passed)
                .collect(),
            reads_all: memory.other.contains(ModRef::READ),
            memory: None,
            result: None,
        }
    }

    /// For the last of the noticed calls.
    fn answer(
        &mut self,
        call: &Call<'_>,
        attributes: &Attributes,
        shape: &Shape,
        memory: &mut Memory,
    ) -> Reply {
        let number = self.noticed.len() - 1;
        let mut answer = self.answers.get(number).cloned().unwrap_or_default();
        let is_fresh = call.site.returned_attributes(call.declaration).has(Attr::NOALIAS);
        if self.is_earlier {
            let promised = attributes.flags | self.side.header.attributes.flags;
            match answer.leaves {
                Leaving::Unwinds if promised.contains(Attr::NOUNWIND) => {
                    answer.leaves = Leaving::Returns
                }
                Leaving::Exits if promised.contains(Attr::WILLRETURN) => {
                    answer.leaves = Leaving::Returns
                }
                _ => {}
            }
            if attributes.has(Attr::NORETURN) && answer.leaves == Leaving::Returns {
                answer.leaves = Leaving::Exits;
                self.answers.resize(self.answers.len().max(number + 1), Answer::default());
            }
            answer.writes.retain(|write| {
                self.may_write(write, attributes, memory) && self.may_name(&write.value, memory)
            });
            answer
                .result
                .take_if(|result| is_fresh || !result.iter().all(|it| self.may_name(it, memory)));
            if let Some(given) = self.answers.get_mut(number) {
                *given = answer.clone();
            }
        }

        for write in &answer.writes {
            let to = self.pointer(write.target, memory).filter(|to| !memory[to.object].is_constant);
            let value = self.value(&write.value, 8 * write.size as u32, memory);
            let is_big_endian = self.setting.scene.is_big_endian;
            if !to
                .zip(value)
                .is_some_and(|(to, value)| store(memory, to, write, &value, is_big_endian))
            {
                self.doubt = Some("a callee is given other objects".into());
            }
        }

        let will_return =
            (attributes.flags | self.side.header.attributes.flags).contains(Attr::WILLRETURN);
        match answer.leaves {
            Leaving::Unwinds => return Reply::Unwind,
            Leaving::Exits => return Reply::Exit,
            Leaving::Returns if attributes.has(Attr::NORETURN) => return Reply::Exit,
            Leaving::Returns if number + 1 == LAST_CALL && !will_return => return Reply::Exit,
            Leaving::Returns => {}
        }
        let given = answer.result.as_ref().and_then(|result| {
            let mut scalars = result.iter();
            assemble(shape, &mut |scalar| self.value(scalars.next()?, scalar.width(), memory))
        });
        Reply::Return(
            given.unwrap_or_else(|| self.draw(shape, Random(number as u64), is_fresh, memory)),
        )
    }

    fn pointer(&self, target: Target, memory: &Memory) -> Option<Pointer> {
        let Target::Passed { call, argument } = target else {
            return self.setting.scene.pointer(target).filter(|it| is_alive(it, memory));
        };
        match self.noticed.get(call)?.arguments.get(argument)?.value {
            Value::Pointer(pointer) if is_alive(&pointer, memory) => Some(pointer),
            _ => None,
        }
    }

    fn value(&self, given: &Given, width: u32, memory: &Memory) -> Option<Value> {
        match *given {
            Given::Pointer(target @ Target::Passed { .. }, offset) => {
                Some(Value::Pointer(self.pointer(target, memory)?.plus(offset)))
            }
            _ => self.setting.scene.value(self.setting.pair, given, width),
        }
    }

    /// Whether the callee can come by `target` without being given it now.
    fn may_reach(&self, target: Target, memory: &Memory) -> bool {
        let Setting { pair, callees, scene, .. } = self.setting;
        let Some(pointer) = self.pointer(target, memory) else { return false };
        let is_open = !callees.are_restricted || !scene.is_given(pointer.object);
        is_open
            && match target {
                Target::Global(index) => !pair.globals[index].is_internal,
                Target::Region(_) => true,
                Target::Passed { call, argument } => {
                    let attributes = &self.noticed[call].arguments[argument].attributes;
                    attributes.captures() == Captures::all() && !attributes.is_by_value()
                }
            }
    }

    fn may_name(&self, given: &Given, memory: &Memory) -> bool {
        if let Given::Pointer(target, _) = given { self.may_reach(*target, memory) } else { true }
    }

    fn may_write(&self, write: &Write, attributes: &Attributes, memory: &Memory) -> bool {
        let Setting { callees, scene, .. } = self.setting;
        let (Some(to), Some(event)) = (self.pointer(write.target, memory), self.noticed.last())
        else {
            return false;
        };
        let object = &memory[to.object];
        let end = to
            .address
            .wrapping_sub(object.address)
            .wrapping_add(write.offset)
            .checked_add(write.size);
        let is_allowed = match write.target {
            Target::Passed { call, argument } if call + 1 == self.noticed.len() => {
                let passed = &event.arguments[argument];
                passed.access.contains(ModRef::WRITE)
                    && !passed.attributes.is_by_value()
                    && !(callees.are_restricted && scene.is_given(to.object))
            }
            target => {
                attributes.memory().other.contains(ModRef::WRITE)
                    && self.may_reach(target, memory)
                    && !event.arguments.iter().any(|it| it.attributes.has(Attr::NOALIAS))
            }
        };
        let is_undeclared = |target| matches!(target, Target::Global(at) if self.setting.pair.globals[at].home.is_none());
        is_allowed
            && !object.is_constant
            && !scene.target(to.object).is_some_and(is_undeclared)
            && end.is_some_and(|end| end <= object.size.min(super::stage::MAX_OFFSET))
    }

    /// For the last of the other calls, whose place among the calls must not matter.
    fn guess(
        &mut self,
        call: &Call<'_>,
        attributes: &Attributes,
        shape: &Shape,
        memory: &mut Memory,
    ) -> Reply {
        let name = call.name.unwrap_or_default();
        let acquaintance = self.setting.callees.acquaintance(call.name);
        let is_pure = acquaintance == Acquaintance::Pure;
        let guess = if is_pure { Guess::Computes } else { self.setting.guess };
        if attributes.has(Attr::NORETURN) || self.setting.callees.may_not_return(name) {
            self.doubt = Some(format!("`@{name}` may not return"));
            return Reply::Exit;
        }

        if self.is_earlier
            && acquaintance == Acquaintance::Library
            && passes_bad_pointer(call, memory)
        {
            self.doubt = Some(format!("`@{name}` may need a pointer that it can read through"));
        }

        // Where pointers point is left out, as a copy may be passed in place of an object.
        let mut random = Random(0);
        name.bytes().for_each(|byte| random.stir(byte.into()));
        let mut scalars = Vec::from_iter(
            call.arguments
                .iter()
                .zip(&call.site.arguments)
                .filter(|it| !it.1.operand.ty.is_pointer())
                .map(|it| it.0),
        );
        while let Some(value) = scalars.pop() {
            match value {
                Value::Aggregate(elements) => scalars.extend(elements.iter()),
                Value::Bits(bits) => random.stir(*bits),
                Value::Wide(number) => number.iter_u64_digits().for_each(|word| random.stir(word)),
                Value::Pointer(_) => {}
                _ if scalars_of(shape) == 0 => {}
                _ => self.doubt = Some(format!("`@{name}` is given `undef` or poison")),
            }
        }

        let is_fresh = call.site.returned_attributes(call.declaration).has(Attr::NOALIAS);
        let same_type = |at: usize| {
            call.site.arguments.get(at).is_some_and(|it| it.operand.ty == call.site.result)
        };
        Reply::Return(match guess {
            Guess::ReturnsArgument(at) if same_type(at) => call.arguments[at].clone(),
            Guess::ReturnsOrPoints(_) if call.site.result.is_pointer() => {
                self.draw(shape, random, is_fresh, memory)
            }
            Guess::Returns(number) | Guess::ReturnsOrPoints(number) => {
                shape.fill(&|scalar| match scalar {
                    Scalar::Pointer(_) => Value::Bits(0),
                    _ => Value::number(wrapped(number, scalar.width()), scalar.width()),
                })
            }
            Guess::Initializes => {
                call.arguments.iter().for_each(|argument| overwrite(argument, memory));
                self.draw(shape, random, true, memory)
            }
            _ => self.draw(shape, random, is_fresh, memory),
        })
    }

    /// A result that depends on `random` and on the input's seed.
    fn draw(
        &self,
        shape: &Shape,
        mut random: Random,
        is_fresh: bool,
        memory: &mut Memory,
    ) -> Value {
        let Setting { numbers, scene, input, guess, .. } = self.setting;
        random.stir(input.seed);
        let may_be_null = input.seed != 0 && !(is_fresh && guess == Guess::Initializes);
        let mut next = |scalar| {
            Some(match scalar {
                Scalar::Pointer(_) if random.one_in(8) && may_be_null => Value::Bits(0),
                Scalar::Pointer(_) if is_fresh => {
                    let mut object = Object::given("a new object", memory[scene.spare].size);
                    object.storage = Storage::Heap;
                    let object = memory.add(object, 64);
                    Value::Pointer(memory.pointer(object, 0))
                }
                Scalar::Pointer(_) => Value::Pointer(memory.pointer(scene.spare, 0)),
                _ if input.seed == 0 => scalar.zero(),
                _ => Value::number(
                    numbers.draw(&mut random, scalar, input.seed % 2 == 1),
                    scalar.width(),
                ),
            })
        };
        assemble(shape, &mut next).unwrap_or(Value::POISON)
    }
}

fn scalars_of(shape: &Shape) -> usize {
    super::stage::scalars(shape).len()
}

fn is_alive(pointer: &Pointer, memory: &Memory) -> bool {
    memory.get(pointer.object).is_some_and(|object| object.is_alive)
}

/// Whether a pointer that is no constant of the text points at no byte.
fn passes_bad_pointer(call: &Call<'_>, memory: &Memory) -> bool {
    call.arguments.iter().zip(&call.site.arguments).any(|(value, argument)| {
        let has_byte = matches!(value, Value::Pointer(it) if is_alive(it, memory)
            && it.address.wrapping_sub(memory[it.object].address) < memory[it.object].size);
        argument.operand.ty.is_pointer() && argument.operand.local().is_some() && !has_byte
    })
}

/// Clears all of the object that `value` points into.
fn overwrite(value: &Value, memory: &mut Memory) {
    if let Value::Pointer(pointer) = value
        && is_alive(pointer, memory)
        && !memory[pointer.object].is_constant
    {
        memory[pointer.object].bytes.fill(Byte::ZERO);
        memory[pointer.object].fill = Byte::ZERO;
    }
}
