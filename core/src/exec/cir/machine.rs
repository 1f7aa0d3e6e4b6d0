//! The loop that runs instructions, and the ways in which control leaves cleanup scopes.

use std::cell::OnceCell;

use super::arithmetic::compute;
use super::calls::Frame;
use super::code::{Action, Code, Duty, Edge, Instruction};
use super::exceptions::Exceptions;
use super::library::Library;
use super::symbols::Image;
use super::value::Value;
use crate::dialect::cir::Module;
use crate::dialect::cir::view::Case;
use crate::exec::memory::{Storage, is_same};
use crate::exec::{ABORTED, Loader, Result, Trace, UNDEFINED, out_of_steps, stop};
use crate::text::{Finding, Span};

/// Moving this many bytes counts as a step.
const BYTES_PER_STEP: u64 = 16;

pub struct Machine<'a> {
    pub image: Image<'a>,
    pub load: Loader<'a>,
    /// The functions that have been called, by their index among the outlines.
    pub bodies: &'a [OnceCell<Code>],
    /// The last is running, and the others stand at their calls.
    pub frames: Vec<Frame<'a>>,
    /// Those of the running frame start at `base`.
    pub registers: Vec<Value>,
    pub base: usize,
    /// What the outermost function returned.
    pub result: Value,
    pub exceptions: Exceptions<'a>,
    pub library: Library,
    pub trace: Trace,
    /// The place of the instruction that is running.
    pub span: Span,
    limit: u64,
}

/// Where control is going, once the cleanups on the way have run.
pub enum Exit<'a> {
    Jump(&'a Edge),
    Return(Value),
    /// With the token of the exception.
    Unwind(u64),
}

impl<'a> Machine<'a> {
    pub fn new(
        module: &'a Module<'a>,
        load: Loader<'a>,
        bodies: &'a [OnceCell<Code>],
        limit: u64,
    ) -> Self {
        Machine {
            image: Image::new(module),
            load,
            bodies,
            frames: Vec::new(),
            registers: Vec::new(),
            base: 0,
            result: Value::Uninitialized,
            exceptions: Exceptions::default(),
            library: Library::default(),
            trace: Trace::default(),
            span: Span::default(),
            limit,
        }
    }

    /// Runs until no frame is left.
    pub fn run(&mut self) -> Result<()> {
        while let Some(frame) = self.frames.last_mut() {
            let instruction = &frame.code.instructions[frame.next];
            (frame.current, self.span) = (frame.next, instruction.span);
            frame.next += 1;
            self.trace.steps += 1;
            if self.trace.steps + self.image.memory.traffic / BYTES_PER_STEP > self.limit {
                return Err(out_of_steps(self.limit));
            }
            self.step(instruction)?;
        }
        Ok(())
    }

    /// Adds a finding about the running instruction, with the calls that led there.
    pub fn report(&mut self, mut finding: Finding) {
        if finding.span == Span::default() {
            finding.span = self.span;
        }
        finding.related.retain(|&(span, _)| span != Span::default());
        for caller in self.frames.iter().rev().skip(1).take(3) {
            let span = caller.instruction().span;
            if span != finding.span && finding.related.iter().all(|(other, _)| *other != span) {
                finding.related.push((span, "called from here".into()));
            }
        }
        self.trace.add_finding(finding);
    }

    pub fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("an instruction is running")
    }

    pub fn get(&self, register: usize) -> &Value {
        &self.registers[self.base + register]
    }

    pub fn set(&mut self, register: Option<&usize>, value: Value) {
        if let Some(register) = register {
            self.registers[self.base + register] = value;
        }
    }

    /// An uninitialized value may be copied about. Only to look at it is a fault, which is read as zero.
    pub fn bits(&mut self, value: &Value) -> u64 {
        value.scalar().unwrap_or_else(|| {
            self.warn_uninitialized();
            0
        })
    }

    pub fn warn_uninitialized(&mut self) {
        let message = "this uses a value that was never initialized, and is taken to be zero";
        self.report(Finding::warning("uninitialized", self.span, message));
    }

    /// Zero if the instruction has no such operand.
    pub fn operand(&mut self, instruction: &Instruction, index: usize) -> u64 {
        match instruction.operands.get(index).map(|&register| self.get(register)) {
            Some(&Value::Scalar(bits)) => bits,
            Some(_) => self.bits(&Value::Uninitialized),
            None => 0,
        }
    }

    fn step(&mut self, instruction: &'a Instruction) -> Result<()> {
        let Instruction { action, operands, results, edges, guard, span } = instruction;
        let operand = |this: &mut Self, index| this.operand(instruction, index);
        let bits = match action {
            Action::Nothing => return Ok(()),
            Action::Fail(finding) => return Err(finding.clone()),
            Action::Jump => return self.follow(&edges[0], *guard),
            Action::Fork => {
                let is_false = operand(self, 0) == 0;
                return self.follow(&edges[usize::from(is_false)], *guard);
            }
            Action::Switch(cases, ty) => {
                let number = ty.number(operand(self, 0));
                let default = || cases.iter().position(|case| *case == Case::Default);
                let taken =
                    cases.iter().position(|case| case.has(number)).or_else(default).unwrap_or(0);
                self.image.memory.traffic += cases.len() as u64;
                return self.follow(&edges[taken], *guard);
            }
            Action::Return => {
                let value = operands
                    .first()
                    .map_or(Value::Uninitialized, |&register| self.get(register).clone());
                return self.leave(*guard, Exit::Return(value));
            }
            Action::EndCleanup => {
                let interrupted = self.frame().interrupted.pop();
                let (guard, exit) = interrupted
                    .ok_or_else(|| stop(UNDEFINED, "this cleanup was entered by a jump"))?;
                return self.leave(guard, exit);
            }
            Action::Call(call) => return self.call_from(instruction, call),
            Action::Exception(exceptional) => return self.exceptional(instruction, exceptional),

            Action::Store(size) => {
                let address = operand(self, 1);
                let value = &self.registers[self.base + operands[0]];
                return value.store(&mut self.image.memory, address, *size);
            }
            Action::EndStorage(local) => return self.end_storage(*local),
            Action::Built(count, life) => {
                let first = operand(self, 0);
                self.record_built(life, first, *count);
                return Ok(());
            }
            Action::Copy(size) => {
                let (from, to) = (operand(self, 0), operand(self, 1));
                return self.image.memory.copy(to, from, *size);
            }
            Action::Constant(_)
            | Action::Load(_)
            | Action::Lend
            | Action::Select
            | Action::Convert(_) => {
                let value = self.pass_on(instruction)?;
                self.set(results.first(), value);
                return Ok(());
            }

            Action::IsNonzero => (operand(self, 0) != 0).into(),
            Action::Compute(arithmetic, ty) => {
                let (bits, overflows) =
                    compute(*arithmetic, *ty, operand(self, 0), operand(self, 1))?;
                self.set(results.get(1), Value::Scalar(overflows.into()));
                bits
            }
            Action::Compare(orders, ty) => {
                let order = ty.number(operand(self, 0)).cmp(&ty.number(operand(self, 1)));
                orders.contains(&order).into()
            }

            Action::Offset(bytes, keeps_null) => match operand(self, 0) {
                0 if *keeps_null => 0,
                address => address.wrapping_add(*bytes),
            },
            Action::Stride(size) => {
                operand(self, 0).wrapping_add(operand(self, 1).wrapping_mul(*size))
            }
            Action::Distance(size) => {
                let (to, from) = (operand(self, 0), operand(self, 1));
                if !is_same(to, from) {
                    return Err(stop(UNDEFINED, "this subtracts pointers into different objects"));
                }
                (to.wrapping_sub(from) as i64 / *size as i64) as u64
            }
            Action::Reserve(name, size) => {
                let size = operand(self, 0).saturating_mul(*size);
                let address = self.image.memory.allocate(Storage::Local, name, *span, size)?;
                self.frame().owned.push((address, Storage::Local));
                address
            }
        };
        self.set(results.first(), Value::Scalar(bits));
        Ok(())
    }

    /// The result of an instruction that hands a value on without looking at it.
    fn pass_on(&mut self, instruction: &Instruction) -> Result<Value> {
        Ok(match &instruction.action {
            Action::Constant(value) => value.clone(),
            Action::Load(ty) => {
                let address = self.operand(instruction, 0);
                Value::load(&mut self.image.memory, address, *ty)?
            }
            Action::Lend => Value::InPlace(self.operand(instruction, 0)),
            Action::Select => {
                let chosen = if self.operand(instruction, 0) != 0 { 1 } else { 2 };
                self.get(instruction.operands[chosen]).clone()
            }
            action => match (action, self.get(instruction.operands[0])) {
                (Action::Convert(Some(ty)), &Value::Scalar(bits)) => Value::Scalar(ty.wrap(bits)),
                (_, value) => value.clone(),
            },
        })
    }

    pub fn follow(&mut self, edge: &'a Edge, guard: Option<usize>) -> Result<()> {
        let values: Vec<_> = edge.moves.iter().map(|&(from, _)| self.get(from).clone()).collect();
        edge.moves.iter().zip(values).for_each(|((_, to), value)| self.set(Some(to), value));
        self.leave(guard, Exit::Jump(edge))
    }

    /// Goes on to the first cleanup or handler from `guard` outwards that `exit` meets, or else to its goal.
    pub fn leave(&mut self, mut guard: Option<usize>, exit: Exit<'a>) -> Result<()> {
        loop {
            let code = self.frame().code;
            let next = guard.map(|guard| &code.guards[guard]);
            let Some(left) = next.filter(
                |next| !matches!(exit, Exit::Jump(edge) if next.holds.contains(&edge.anchor)),
            ) else {
                match exit {
                    Exit::Jump(edge) => self.frame().next = edge.to,
                    Exit::Return(value) => return self.return_with(value),
                    Exit::Unwind(token) => {
                        let call = self.unwind_frame(token)?;
                        guard = call.guard;
                        let Some(pad) = call.edges.get(1) else { continue };
                        return self.follow(pad, guard);
                    }
                }
                return Ok(());
            };

            guard = left.outer;
            let is_unwinding = matches!(exit, Exit::Unwind(_));
            match (&left.duty, &exit) {
                (&Duty::Cleanup(entry, when), _)
                    if if is_unwinding { when.unwind } else { when.normal } =>
                {
                    let frame = self.frame();
                    frame.interrupted.push((guard, exit));
                    frame.next = entry;
                    return Ok(());
                }
                (Duty::EndStorage(locals), _) => {
                    locals.iter().try_for_each(|&local| self.end_storage(local))?
                }
                (Duty::Abandon, _) => {
                    let abandoned = self.frame().interrupted.pop();
                    if is_unwinding && matches!(abandoned, Some((_, Exit::Unwind(_)))) {
                        let message = "a cleanup throws while another exception is in flight, so `std::terminate` ends the program";
                        return Err(stop(ABORTED, message));
                    }
                }
                (Duty::Catch(handlers), &Exit::Unwind(token))
                    if self.enter_handler(handlers, token)? =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
    }
}
