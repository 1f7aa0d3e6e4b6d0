//! The loop that runs instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Frame;
use super::code::{Action, Code, EdgeId, Input, Instruction, Register, SCRATCH, Source};
use super::computation::Computation;
use super::exceptions::Exceptions;
use super::memory::{Memory, ObjectId};
use super::program::Program;
use super::value::{Site, Value, mistyped};
use super::watch::{Tag, Watch};
use super::world::{Context, World};
use super::{Options, Outcome, Run, Step};
use crate::exec::libc::AtExit;
use crate::exec::{Result, Trace, UNDEFINED, out_of_steps, stop};
use crate::text::{Finding, Span};

pub type Values = SmallVec<[Value; 4]>;

pub struct Machine<'p, 'w> {
    pub program: &'p Program<'p>,
    pub options: Options,
    pub memory: Memory,
    pub cx: Context<'w>,
    pub trace: Trace,

    /// The last is running, and the others stand at their calls.
    pub frames: Vec<Frame<'p>>,
    /// Of the running frame: its instructions, the next of them, and its first register.
    pub instructions: &'p [Instruction],
    pub next: usize,
    pub base: usize,
    pub registers: Vec<Value>,
    /// The objects that end with their frames, the latest last.
    pub slots: Vec<ObjectId>,
    /// How the outermost frame ended.
    pub outcome: Option<Outcome>,

    /// The [`Code::addresses`] of each function that has run, by its site.
    pub addresses: FxHashMap<Site, Vec<Value>>,
    pub bodies: FxHashMap<ObjectId, &'p Code>,
    pub exceptions: Exceptions,
    pub at_exit: Vec<AtExit<Value>>,
    pub watch: Option<Watch>,
    /// That of the running instruction.
    pub tag: Tag,
    pub path: Path,
}

/// The steps of the outermost frame.
#[derive(Default)]
pub struct Path {
    steps: Vec<Step>,
    /// How many steps it may have. Zero while nothing is recorded.
    pub room: usize,
    is_cut: bool,
    /// Where the result of the last step is going to be.
    pub awaited: Register,
}

impl<'p, 'w> Machine<'p, 'w> {
    pub fn new(
        program: &'p Program<'p>,
        mut memory: Memory,
        world: &'w mut dyn World,
        options: Options,
    ) -> Self {
        memory.begin_run();
        Machine {
            program,
            options,
            memory,
            cx: Context::new(world),
            trace: Trace::default(),
            frames: Vec::new(),
            instructions: &[],
            next: 0,
            base: 0,
            registers: Vec::new(),
            slots: Vec::new(),
            outcome: None,
            addresses: FxHashMap::default(),
            bodies: FxHashMap::default(),
            exceptions: Exceptions::default(),
            at_exit: Vec::new(),
            watch: None,
            tag: Tag::default(),
            path: Path::default(),
        }
    }

    pub fn run_entry(mut self, arguments: &[Value]) -> Run {
        let outcome = if self.options.is_program {
            self.run_program(arguments)
        } else {
            self.run_function(arguments)
        };
        let outcome =
            outcome.unwrap_or_else(|error| Outcome::Stopped(Box::new(self.explain(*error))));
        self.trace.steps = self.cx.steps;
        Run {
            outcome,
            memory: self.memory,
            trace: self.trace,
            steps: self.cx.steps,
            approximation: self
                .cx
                .approximation
                .map(|(site, why)| (self.program.site(site).0, why)),
            path: self.path.steps,
            is_path_cut: self.path.is_cut,
        }
    }

    /// Gives an error its place, the origin of its poison, and the calls that led there.
    fn explain(&self, mut finding: Finding) -> Finding {
        if finding.span == Span::default() {
            finding.span = self.span();
        }
        if let Some(origin) = self.cx.culprit {
            match self.program.site(origin.site()) {
                (span, _) if span == finding.span || span == Span::default() => {
                    finding.message += &format!(": {}", origin.cause());
                }
                (span, _) => finding
                    .related
                    .push((span, format!("the poison comes from here: {}", origin.cause()))),
            }
        }
        finding.related.retain(|&(span, _)| span != Span::default());

        for call in self.frames.iter().rev().filter_map(|frame| frame.call).take(3) {
            let span = self.program.site(call.site).0;
            if span != finding.span && finding.related.iter().all(|(other, _)| *other != span) {
                finding.related.push((span, "called from here".into()));
            }
        }
        if self.options.is_program { self.trace.with_guesses(finding) } else { finding }
    }

    /// The place of the running instruction.
    pub fn span(&self) -> Span {
        self.program.site(self.cx.site).0
    }

    pub fn frame(&self) -> &Frame<'p> {
        self.frames.last().expect("an instruction is running")
    }

    /// Runs until no frame is left.
    pub fn run(&mut self) -> Result<Outcome> {
        while let Some(instruction) = self.instructions.get(self.next) {
            self.next += 1;
            self.cx.site = instruction.site;
            if let Some(source) = &instruction.source {
                self.cx.steps += 1;
                if self.cx.steps > self.options.max_steps {
                    return Err(out_of_steps(self.options.max_steps));
                }
                if self.path.room != 0 {
                    self.record(source);
                }
            }
            self.step(instruction)?;
        }
        Ok(self.outcome.take().unwrap_or(Outcome::Returned(Value::void())))
    }

    /// Begins a step of the path.
    fn record(&mut self, source: &Source) {
        if self.frames.len() != 1 {
            return;
        }
        self.record_result();
        if self.path.steps.len() == self.path.room {
            (self.path.room, self.path.is_cut) = (0, true);
        } else {
            self.path.steps.push(Step { block: source.block, op: source.op, value: None });
            self.path.awaited = source.result;
        }
    }

    fn record_result(&mut self) {
        let register = std::mem::replace(&mut self.path.awaited, SCRATCH);
        if let Some(step) = self.path.steps.last_mut().filter(|_| register != SCRATCH) {
            step.value = self.registers.get(register as usize).cloned();
        }
    }

    #[inline]
    pub fn get<'v>(&'v self, input: &'v Input) -> &'v Value {
        get(&self.registers, self.base, input)
    }

    #[inline]
    pub fn set(&mut self, register: Register, value: Value) {
        self.registers[self.base + register as usize] = value;
    }

    pub fn values(&self, inputs: &[Input]) -> Values {
        inputs.iter().map(|input| self.get(input).clone()).collect()
    }

    /// An integer that has to be well defined, since the instruction `does` something with it. One that
    /// does not fit becomes the largest.
    #[inline]
    pub fn number(&mut self, value: &Value, does: &str) -> Result<u64> {
        match value.word() {
            Some(word) => Ok(word),
            None => {
                let number =
                    self.cx.settle(value, &|what| format!("this {does} {what}"))?.to_number();
                Ok(number.ok_or_else(mistyped)?.try_into().unwrap_or(u64::MAX))
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, instruction: &'p Instruction) -> Result<()> {
        let inputs = &*instruction.inputs;
        let value = match &instruction.action {
            Action::Compute(computation) => self.compute(computation, inputs)?,
            Action::Load { shape, align } => {
                self.tag = instruction.tag;
                self.load(&self.get(&inputs[0]).clone(), shape, *align)?
            }
            Action::Store { shape, align } => {
                self.tag = instruction.tag;
                let (address, value) = (self.get(&inputs[0]).clone(), self.get(&inputs[1]).clone());
                return self.store(&address, &value, shape, *align);
            }
            Action::Promise(promises) => promises.apply(
                get(&self.registers, self.base, &inputs[0]),
                &self.memory,
                &mut self.cx,
            )?,
            Action::Jump(edge) => return self.follow(*edge),
            Action::Branch(edges) => {
                let condition = match self.get(&inputs[0]) {
                    Value::Bits(bits) => *bits,
                    other => self.number(&other.clone(), "branches on")?,
                };
                return self.follow(edges[usize::from(condition != 0)]);
            }
            _ => return self.rare_step(instruction),
        };
        self.set(instruction.result, value);
        Ok(())
    }

    #[inline(always)]
    fn compute(&mut self, computation: &Computation, inputs: &[Input]) -> Result<Value> {
        let mut operands = inputs.iter().map(|input| get(&self.registers, self.base, input));
        let quick = match computation {
            Computation::Lanewise(operation) => operation.quickly(&mut operands, &self.cx),
            Computation::Address(address) if address.is_scalar() => {
                address.on_fixed(operands, &self.memory, &mut self.cx)
            }
            _ => None,
        };
        match quick {
            Some(value) => Ok(value),
            None => computation.apply(&self.values(inputs), &mut self.memory, &mut self.cx),
        }
    }

    #[inline(never)]
    fn rare_step(&mut self, instruction: &'p Instruction) -> Result<()> {
        self.tag = instruction.tag;
        let values = self.values(&instruction.inputs);
        let value = match (&instruction.action, &values[..]) {
            (Action::Nothing, _) => return Ok(()),
            (Action::Fail(error), _) => return Err(error.clone()),
            (Action::Approximate(why), _) => {
                self.cx.approximate(why);
                return Ok(());
            }

            (Action::Allocate { name, size, align, is_dormant }, count) => {
                let count = count
                    .first()
                    .map_or(Ok(1), |count| self.number(count, "takes its size from"))?;
                let slot = self.allocate_slot(name, size.saturating_mul(count), *align)?;
                if *is_dormant {
                    self.set_dormant(slot.object, true);
                }
                Value::Pointer(slot)
            }
            (Action::CopyArgument { name, size, align }, [original]) => {
                let copy = Value::Pointer(self.allocate_slot(name, *size, *align)?);
                // It is the caller who reads the original.
                let watch = self.watch.take();
                self.copy(&copy, original, *size, true)?;
                self.watch = watch;
                copy
            }
            (&Action::CompareExchange { scalar, align, is_weak }, [address, expected, new]) => self
                .compare_exchange(
                    [address, expected, new].map(Value::clone),
                    scalar,
                    align,
                    is_weak,
                )?,
            (Action::Update { op, scalar, shape, align }, [address, value]) => {
                let old = self.load(address, shape, *align)?;
                let new = self.updated(*op, *scalar, &old, value)?;
                self.store(address, &new, shape, *align).map(|()| old)?
            }
            (Action::NextArgument { shape, align }, [list]) => {
                self.next_argument(list, shape, *align)?
            }
            (Action::Effect(effect), arguments) => self.effect(effect, arguments)?,

            (Action::Call(site), [arguments @ .., callee]) => {
                return self.call(instruction, site, callee, arguments);
            }
            (Action::Return, [value]) => return self.return_with(value.clone()),
            (Action::Switch(switch), [value]) => {
                let edge =
                    match self.cx.settle(value, &|what| format!("this branches on {what}"))? {
                        Value::Bits(bits) => switch.narrow.get(&bits),
                        wide => {
                            self.cx.steps += switch.wide.len() as u64 / 4;
                            switch.wide.iter().find(|case| case.0 == wide).map(|case| &case.1)
                        }
                    };
                return self.follow(*edge.unwrap_or(&switch.default));
            }
            (Action::IndirectBranch(targets), [address]) => {
                let address = self.find(address, "jumps")?;
                let name = self.memory.get(address.object).map(|object| &object.name);
                self.cx.steps += targets.len() as u64 / 16;
                let target = targets.iter().find(|target| Some(&target.0) == name);
                return self.follow(
                    target.ok_or_else(|| stop(UNDEFINED, "this jumps to none of its blocks"))?.1,
                );
            }
            (Action::Land, _) => self.exceptions.landed.clone().ok_or_else(mistyped)?,
            (Action::Resume, [landed]) => return self.resume(landed),
            _ => return Err(mistyped()),
        };
        self.set(instruction.result, value);
        Ok(())
    }

    #[inline]
    pub fn follow(&mut self, edge: EdgeId) -> Result<()> {
        let edge = &self.frame().code.edges[edge as usize];
        self.next = edge.to;
        if edge.moves.is_empty() {
            return Ok(());
        }

        // All PHIs read before any writes. The values wait above the frame.
        let top = self.registers.len();
        self.cx.steps += edge.moves.len() as u64;
        for phi in &edge.moves {
            let mut value = self.get(&phi.from).clone();
            if let Some(operation) = &phi.operation {
                self.cx.site = phi.site;
                value = operation.apply(&[value], &mut self.cx)?;
            }
            self.registers.push(value);
        }
        for (at, phi) in edge.moves.iter().enumerate() {
            if self.path.room != 0 {
                self.record(&phi.source);
            }
            self.registers.swap(top + at, self.base + phi.source.result as usize);
        }
        self.registers.truncate(top);
        Ok(())
    }
}

#[inline(always)]
fn get<'v>(registers: &'v [Value], base: usize, input: &'v Input) -> &'v Value {
    match input {
        Input::Register(register) => &registers[base + *register as usize],
        Input::Constant(value) => value,
    }
}
