//! Frames: calling, returning, and the run of a whole program.
//!
//! ClangIR passes and returns objects by value, and its ABI lowering later makes them stay where they are.
//! A program can tell, so the same is done here: a parameter is the caller's `agg.tmp`, and `__retval` is the
//! place that the caller stores the result at.

use super::code::{Call, Code, Instruction, Local};
use super::compile::compile;
use super::machine::{Exit, Machine};
use super::types::{Shape, Type};
use super::value::Value;
use crate::dialect::cir::decode;
use crate::dialect::demangle;
use crate::exec::libc::AtExit;
use crate::exec::memory::Storage;
use crate::exec::trace::{Life, Subject};
use crate::exec::{BAD_MEMORY, Result, check_depth, ends_in, stop};
use crate::text::Finding;

pub struct Frame<'a> {
    pub code: &'a Code,
    /// The instruction that is running, and the one to follow.
    pub current: usize,
    pub next: usize,
    /// For each cleanup that is running, the exit that it holds up, and the next guard on its way.
    pub interrupted: Vec<(Option<usize>, Exit<'a>)>,
    /// The blocks that end with it, other than those of scoped locals.
    pub owned: Vec<(u64, Storage)>,
    /// Where its result is built.
    result: Option<u64>,
    /// The object that it builds or destroys, unless that is part of the object of a frame further out.
    subject: Option<Subject<'a>>,
    /// The start and the size of the innermost object that is being built or destroyed.
    whole: (u64, u64),
}

impl<'a> Frame<'a> {
    pub fn instruction(&self) -> &'a Instruction {
        &self.code.instructions[self.current]
    }
}

/// A value with its type.
pub type Argument = (Value, Type);

impl<'a> Machine<'a> {
    /// Gives the number that `entry` returns.
    pub fn run_program(&mut self, entry: &str) -> Result<Option<i64>> {
        for symbol in decode::constructors(self.image.module).into_iter().chain([entry]) {
            let function = self.image.function(symbol)?;
            if self.library.exit_status.is_none() {
                let arguments = self.blank_arguments(function, symbol == "main")?;
                self.call(function, arguments, None)?;
                self.run()?;
            }
        }

        let returned = self.result.scalar().map(|bits| bits as i64);
        while let Some(AtExit { function, object, span }) = self.library.at_exit.pop() {
            self.span = span;
            self.destroy(function, object)?;
            self.run()?;
        }

        if entry == "main" && self.library.exit_status.is_none() {
            for leak in self.image.memory.leaks() {
                self.trace.add_finding(Finding::warning(
                    "leak",
                    leak.span,
                    "this memory is never freed",
                ));
            }
        }
        Ok(returned)
    }

    /// Zeros, and pointers to zeros. `main` is told of one argument.
    fn blank_arguments(&mut self, function: u64, is_main: bool) -> Result<Vec<Argument>> {
        let (_, code) = self.callee(function)?;
        let blank = |target: &Option<Type>| {
            let Some(Type { size, .. }) = *target else {
                return Ok((Value::Scalar(is_main.into()), Type::POINTER));
            };
            let address =
                self.image.memory.allocate(Storage::Global, "an argument", self.span, size)?;
            self.image.memory.write_number(address, size, 0)?;
            Ok((Value::Scalar(address), Type::POINTER))
        };
        code.iter().flat_map(|code| &code.params).map(blank).collect()
    }

    /// Its index among the callees, and its body.
    fn callee(&mut self, function: u64) -> Result<(usize, Option<&'a Code>)> {
        let Some(Storage::Function(index)) =
            self.image.memory.block(function).map(|block| block.storage)
        else {
            return Err(stop(BAD_MEMORY, "this calls through a pointer that leads to no function"));
        };
        let Some(body) = self.image.callees[index].body else { return Ok((index, None)) };
        if self.bodies[body].get().is_none() {
            let _ = self.bodies[body].set(compile(&mut self.image, &(self.load)(body)?)?);
        }
        Ok((index, self.bodies[body].get()))
    }

    pub fn call_from(&mut self, instruction: &Instruction, call: &'a Call) -> Result<()> {
        let function = call.callee.unwrap_or_else(|| self.operand(instruction, 0));
        let arguments =
            call.arguments.iter().map(|&(register, ty)| (self.get(register).clone(), ty));
        self.call(function, arguments.collect(), Some(call))
    }

    /// Calls a destructor that no instruction names.
    pub fn destroy(&mut self, destructor: u64, object: u64) -> Result<()> {
        let depth = self.frames.len();
        self.call(destructor, vec![(Value::Scalar(object), Type::POINTER)], None)?;
        let size = self.image.memory.block(object).map_or(0, |block| block.bytes.len() as u64);
        let subject = Subject { life: None, address: object, size, span: self.span };
        match self.frames.get_mut(depth) {
            Some(frame) => (frame.subject, frame.whole) = (Some(subject), (object, size)),
            None => self.trace.record(subject, &mut self.image.memory),
        }
        Ok(())
    }

    /// The object at `address`, unless it is part of one that a running frame builds or destroys.
    fn subject(&self, life: &'a Life, address: u64) -> Option<Subject<'a>> {
        let (start, size) = self.frames.last().map_or((0, 0), |frame| frame.whole);
        let subject = Subject { life: Some(life), address, size: life.size, span: self.span };
        (address.wrapping_sub(start) >= size).then_some(subject)
    }

    /// Enters `count` objects from `first` on in the timeline.
    pub fn record_built(&mut self, life: &'a Life, first: u64, count: u64) {
        for index in 0..count {
            match self.subject(life, first.wrapping_add(index * life.size)) {
                Some(subject) if !self.trace.is_timeline_full() => {
                    self.trace.record(subject, &mut self.image.memory)
                }
                _ => break,
            }
        }
    }

    /// Pushes a frame, or hands the result back at once if the function has no body.
    pub fn call(
        &mut self,
        function: u64,
        arguments: Vec<Argument>,
        site: Option<&'a Call>,
    ) -> Result<()> {
        let (callee, code) = self.callee(function)?;
        let life = site.and_then(|site| site.life.as_ref());
        let this = arguments.first().and_then(|(value, _)| value.scalar());
        let subject = life.zip(this).and_then(|(life, this)| self.subject(life, this));

        let Some(code) = code else {
            let symbol = self.image.callees[callee].symbol.clone();
            if self.call_library(&symbol, &arguments)? {
                return Ok(());
            }
            self.log_call(&symbol, &arguments, site.is_some_and(|site| site.never_returns))?;
            if let Some(subject) = subject {
                self.trace.record(subject, &mut self.image.memory);
            }
            return self.deliver(Value::Scalar(0));
        };

        let destination =
            site.and_then(|site| site.destination).map(|register| self.get(register).clone());
        let outer = self.frames.last().map_or((0, 0), |caller| caller.whole);
        let whole = subject.map_or(outer, |subject| (subject.address, subject.size));
        self.push(Frame {
            code,
            current: 0,
            next: 0,
            interrupted: Vec::new(),
            owned: Vec::new(),
            result: None,
            subject,
            whole,
        })?;
        for (register, (value, _)) in (0..code.params.len()).zip(arguments) {
            self.set(Some(&register), value);
        }
        self.place_locals(code, destination.unwrap_or_default())
    }

    fn push(&mut self, frame: Frame<'a>) -> Result<()> {
        let registers = self.registers.len() + frame.code.registers;
        check_depth(self.frames.len(), registers)?;
        self.image.memory.traffic += frame.code.registers as u64;
        self.base = self.registers.len();
        self.registers.resize(registers, Value::Uninitialized);
        self.frames.push(frame);
        Ok(())
    }

    fn place_locals(&mut self, code: &Code, destination: Value) -> Result<()> {
        for local in &code.locals {
            let lent = match local.param.map(|param| self.get(param)) {
                Some(&Value::InPlace(address)) => self.image.memory.block(address),
                _ => None,
            };
            let lent =
                lent.filter(|block| matches!(block.storage, Storage::Local | Storage::Scoped));
            let address = match (lent, &destination) {
                (Some(block), _) => block.address,
                (_, &Value::Scalar(address)) if local.is_result => {
                    *self.frame().result.insert(address)
                }
                _ => self.allocate_local(local)?,
            };
            self.set(Some(&local.register), Value::Scalar(address));
        }
        Ok(())
    }

    fn allocate_local(&mut self, local: &Local) -> Result<u64> {
        let storage = if local.is_scoped { Storage::Scoped } else { Storage::Local };
        let memory = &mut self.image.memory;
        let address = memory.allocate(storage, &local.title, local.span, local.ty.size)?;
        if let Some(block) = memory.block(address) {
            block.is_array = matches!(local.ty.shape, Shape::Array(_));
        }
        if !local.is_scoped {
            self.frame().owned.push((address, storage));
        }
        Ok(address)
    }

    fn release_scoped(&mut self, local: &Local) -> Result<()> {
        let address = self.get(local.register).scalar().unwrap_or(0);
        self.release(address, Storage::Scoped)
    }

    /// Leaves all pointers to the local with this index dangling.
    pub fn end_storage(&mut self, index: usize) -> Result<()> {
        let code = self.frame().code;
        let local = &code.locals[index];
        self.release_scoped(local)?;
        let address = self.allocate_local(local)?;
        self.set(Some(&local.register), Value::Scalar(address));
        Ok(())
    }

    /// The function might fill in what its arguments point to, so that no longer counts as uninitialized.
    fn log_call(
        &mut self,
        symbol: &str,
        arguments: &[Argument],
        never_returns: bool,
    ) -> Result<()> {
        let name = || demangle(symbol).unwrap_or_else(|| symbol.to_owned());
        let described =
            arguments.iter().map(|(value, ty)| value.describe(*ty, &mut self.image.memory));
        self.trace.add_call(self.span, || (name(), described.collect()));

        for (value, _) in
            arguments.iter().filter(|(_, ty)| matches!(ty.shape, Shape::Pointer | Shape::Text))
        {
            if let &Value::Scalar(address) = value
                && let Some(block) = self.image.memory.block(address)
            {
                block.bytes.iter_mut().for_each(|byte| _ = byte.get_or_insert(0));
                let size = block.bytes.len() as u64;
                self.image.memory.traffic += size;
            }
        }

        if never_returns { Err(ends_in(&name())) } else { Ok(()) }
    }

    /// Completes the call that the running frame stands at.
    pub fn deliver(&mut self, value: Value) -> Result<()> {
        let Some(call) = self.frames.last().map(Frame::instruction) else {
            self.result = value;
            return Ok(());
        };
        self.set(call.results.first(), value);

        call.edges.first().map_or(Ok(()), |normal| self.follow(normal, call.guard))
    }

    pub fn return_with(&mut self, value: Value) -> Result<()> {
        let value = self.frame().result.map_or(value, Value::InPlace);
        self.pop(true)?;
        self.deliver(value)
    }

    pub fn pop(&mut self, has_returned: bool) -> Result<()> {
        let code = self.frame().code;
        for local in code.locals.iter().filter(|local| local.is_scoped) {
            self.release_scoped(local)?;
        }

        let frame = self.frames.pop().expect("a frame is running");
        self.registers.truncate(self.base);
        self.base -= self.frames.last().map_or(0, |caller| caller.code.registers);

        // A constructor that throws has built nothing, but a destructor that throws has done its work.
        if let Some(subject) = frame.subject.filter(|subject| has_returned || !subject.is_built()) {
            self.trace.record(subject, &mut self.image.memory);
        }
        frame.owned.into_iter().try_for_each(|(address, storage)| self.release(address, storage))
    }

    pub fn release(&mut self, address: u64, storage: Storage) -> Result<()> {
        self.trace.release(&mut self.image.memory, address, storage, self.span)
    }
}
