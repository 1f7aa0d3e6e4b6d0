//! Frames: calling, returning, and the run of a whole program.

use super::Outcome;
use super::code::{Action, CallSite, Code, Instruction, SCRATCH};
use super::link::Linker;
use super::machine::Machine;
use super::memory::Storage;
use super::value::{Basis, Cause, Origin, Pointer, Value};
use super::watch::Watch;
use super::world::{Call, Reply};
use crate::dialect::llvm::view::{Attr, Constant, Operand};
use crate::exec::libc::AtExit;
use crate::exec::{BAD_MEMORY, Result, UNDEFINED, check_depth, stop, unsupported};
use crate::text::Finding;

pub struct Frame<'p> {
    pub code: &'p Code,
    /// The instruction that called it, and the one after that.
    pub call: Option<&'p Instruction>,
    resume_at: usize,
    pub base: usize,
    pub first_slot: usize,
    /// The [`Code::extra_words`] of it and of all frames below.
    extra_words: usize,
    /// Where the arguments beyond its parameters are.
    pub variadic: Option<Value>,
}

impl Instruction {
    pub fn call_site(&self) -> Option<&CallSite> {
        if let Action::Call(site) = &self.action { Some(site) } else { None }
    }
}

impl<'p, 'w> Machine<'p, 'w> {
    pub fn run_program(&mut self, arguments: &[Value]) -> Result<Outcome> {
        let mut outcome = None;
        for constructor in self.listed("llvm.global_ctors")? {
            if outcome.is_none() {
                outcome = self.run_callback(&constructor, &[])?;
            }
        }
        let mut outcome = outcome.map_or_else(|| self.run_function(arguments), Ok)?;

        let mut destructors = self.listed("llvm.global_dtors")?;
        loop {
            let exit = match self.at_exit.pop() {
                Some(AtExit { function, object, .. }) => self.run_callback(&function, &[object])?,
                None => match destructors.pop() {
                    Some(destructor) => self.run_callback(&destructor, &[])?,
                    None => break,
                },
            };
            outcome = exit.unwrap_or(outcome);
        }

        if let Outcome::Returned(value) = &outcome
            && let Some(origin) = value.first_poison()
        {
            let message = format!("the poison in the result comes from here: {}", origin.cause());
            self.trace.add_finding(Finding::note(
                "poison",
                self.program.site(origin.site()).0,
                message,
            ));
        }
        if self.program.entry()?.header.name == "main" && matches!(outcome, Outcome::Returned(_)) {
            for leak in self.memory.leaks() {
                let span = self.program.site(leak.site).0;
                self.trace.add_finding(Finding::warning(
                    "leak",
                    span,
                    "this memory is never freed",
                ));
            }
        }
        Ok(outcome)
    }

    /// The functions in `llvm.global_ctors` or the like, by rising priority.
    fn listed(&mut self, name: &str) -> Result<Vec<Value>> {
        fn elements(operand: &Operand) -> &[Operand] {
            if let Some(Constant::Aggregate(elements)) = operand.constant() {
                elements
            } else {
                &[]
            }
        }
        let list = self
            .program
            .module
            .global(name)
            .and_then(|list| list.as_ref().ok()?.initializer.as_ref()?.as_ref().ok());
        let mut entries: Vec<_> =
            list.map_or(&[][..], elements).iter().map(elements).filter(|it| it.len() > 1).collect();
        entries.sort_by_key(|entry| entry[0].unsigned());
        entries.iter().map(|entry| self.linker().constant(&entry[1])).collect()
    }

    /// Runs a function that the run-time library calls. Gives an outcome if it ends the program.
    fn run_callback(&mut self, function: &Value, arguments: &[Value]) -> Result<Option<Outcome>> {
        let Some(code) = self.body(function)? else { return Ok(None) };
        self.enter(code, None, arguments)?;
        Ok(Some(self.run()?).filter(|outcome| matches!(outcome, Outcome::Exited(_))))
    }

    pub fn run_function(&mut self, arguments: &[Value]) -> Result<Outcome> {
        let code = self.program.entry()?;
        self.cx.site = code.site;
        if arguments.len() != code.header.parameters.len() {
            return Err(unsupported("a function with the wrong number of arguments"));
        }

        let given = |(index, argument): (usize, &Value)| {
            argument.map(&mut |scalar| {
                Ok(match *scalar {
                    Value::Pointer(pointer) => {
                        Value::Pointer(Pointer { basis: Basis::of_parameter(index), ..pointer })
                    }
                    Value::Poison(_) => {
                        Value::Poison(Origin::new(code.site + 1 + index as u32, Cause::Given))
                    }
                    _ => scalar.clone(),
                })
            })
        };
        let arguments = arguments.iter().enumerate().map(given).collect::<Result<Vec<_>>>()?;
        self.enter(code, None, &arguments)?;

        self.watch = Watch::new(code.rules, !self.options.is_program);
        self.path.room = self.options.record;
        let outcome = self.run()?;
        self.path.room = 0;
        if let (Some(watch), Outcome::Returned(value)) = (self.watch.take(), &outcome) {
            watch.escape(value, &mut self.cx);
            let mut parameters = code.header.parameters.iter().zip(&arguments);
            if parameters
                .any(|(it, argument)| it.attributes.has(Attr::RETURNED) && argument != value)
            {
                self.cx.approximate("`returned` is not modelled");
            }
        }
        Ok(outcome)
    }

    fn linker(&mut self) -> Linker<'_, 'w> {
        Linker::new(self.program.module, &mut self.memory, &mut self.cx)
    }

    /// The name of the function that `callee` points to. One that the text does not declare looks like a
    /// variable.
    fn symbol(
        memory: &super::Memory,
        callee: &Value,
    ) -> Option<(super::ObjectId, compact_str::CompactString)> {
        let pointer = memory.resolve(callee)?;
        let object =
            memory.get(pointer.object).filter(|object| object.address == pointer.address)?;
        let is_code = object.storage == Storage::Function || object.is_external;
        Some((pointer.object, object.symbol().filter(|_| is_code)?.into()))
    }

    pub fn body(&mut self, callee: &Value) -> Result<Option<&'p Code>> {
        if let Value::Pointer(pointer) = callee
            && let Some(&code) = self.bodies.get(&pointer.object)
            && self.memory[pointer.object].address == pointer.address
        {
            return Ok(Some(code));
        }
        let Some((id, name)) = Self::symbol(&self.memory, callee) else { return Ok(None) };
        let code = self.program.body(&name).transpose()?;
        self.bodies.extend(code.map(|code| (id, code)));
        Ok(code)
    }

    pub fn call(
        &mut self,
        instruction: &'p Instruction,
        site: &'p CallSite,
        callee: &Value,
        arguments: &[Value],
    ) -> Result<()> {
        self.cx.steps += arguments.len() as u64 / 4;
        if self.options.enters_callees
            && let Some(code) = self.body(callee)?
        {
            return self.call_body(code, instruction, site, arguments);
        }

        let callee = &self.cx.settle(callee, &|what| format!("this calls {what}"))?;
        if callee.word() == Some(0) && !self.memory.is_null_valid {
            return Err(stop(BAD_MEMORY, "this calls through a null pointer"));
        }
        let name = Self::symbol(&self.memory, callee).map(|symbol| symbol.1);
        let declaration =
            name.as_ref().and_then(|name| self.program.module.function(name)?.as_ref().ok());
        if declaration.is_some_and(|header| header.convention != site.call.convention) {
            return Err(wrong_convention());
        }

        let call = Call {
            name: name.as_deref(),
            callee,
            arguments,
            site: &site.call,
            declaration,
            span: self.span(),
        };
        let reply = self.cx.world.call(&call, &mut self.memory);
        if let (Some(watch), false) = (&mut self.watch, matches!(reply, Reply::BuiltIn)) {
            watch.has_called_out |= arguments
                .iter()
                .any(|it| matches!(it, Value::Pointer(it) if it.basis.is_parameter()));
        }
        match (reply, name) {
            (Reply::Return(value), _) => {
                self.deliver(instruction, site.returned.map_or(value, |at| arguments[at].clone()))
            }
            (Reply::Unwind, _) => self.throw_foreign(instruction),
            (Reply::Exit, _) if self.must_return(site) => {
                Err(stop(UNDEFINED, "this call does not return, against `willreturn`"))
            }
            (Reply::Exit, _) => {
                self.exit(0);
                Ok(())
            }
            (Reply::BuiltIn, Some(name)) => match self.body(callee)? {
                Some(code) => self.call_body(code, instruction, site, arguments),
                None => self.call_library(&name, instruction, site, arguments),
            },
            (Reply::BuiltIn, None) => {
                Err(stop(BAD_MEMORY, "this calls through a pointer that leads to no function"))
            }
        }
    }

    fn must_return(&self, site: &CallSite) -> bool {
        site.attributes.contains(Attr::WILLRETURN)
            || self.frame().code.header.attributes.has(Attr::WILLRETURN)
    }

    fn call_body(
        &mut self,
        code: &'p Code,
        instruction: &'p Instruction,
        site: &CallSite,
        arguments: &[Value],
    ) -> Result<()> {
        let (header, passed) = (&code.header, &site.call.arguments);
        let count = header.parameters.len();
        let fits = header.result == site.call.result
            && (passed.len() == count || header.is_variadic && passed.len() > count)
            && header
                .parameters
                .iter()
                .zip(passed)
                .all(|(parameter, it)| parameter.ty == it.operand.ty);
        if !fits {
            return Err(unsupported(&format!(
                "a call of `@{}` with other types than it has",
                header.name
            )));
        } else if header.convention != site.call.convention {
            return Err(wrong_convention());
        }

        self.enter(code, Some(instruction), &arguments[..count])?;
        if header.is_variadic {
            let area = self.spill_arguments(&passed[count..], &arguments[count..])?;
            self.frames.last_mut().expect("it was just entered").variadic = Some(area);
        }
        Ok(())
    }

    /// Pushes a frame. Arguments beyond the parameters are dropped.
    pub fn enter(
        &mut self,
        code: &'p Code,
        call: Option<&'p Instruction>,
        arguments: &[Value],
    ) -> Result<()> {
        let base = self.registers.len();
        let extra_words = code.extra_words + self.frames.last().map_or(0, |it| it.extra_words);
        check_depth(self.frames.len(), base + code.registers as usize + extra_words)?;
        self.memory.is_null_valid |= code.is_null_valid;
        if !code.addresses.is_empty() && !self.addresses.contains_key(&code.site) {
            let mut values = Vec::with_capacity(code.addresses.len());
            for (_, operand, site) in &code.addresses {
                self.cx.site = *site;
                values.push(self.linker().constant(operand)?);
            }
            self.addresses.insert(code.site, values);
        }

        self.cx.steps += u64::from(code.registers / 32);
        self.registers.push(Value::POISON);
        self.registers.extend(arguments.iter().take(code.header.parameters.len()).cloned());
        self.registers.resize_with(base + code.registers as usize, || Value::POISON);
        for (address, value) in
            code.addresses.iter().zip(self.addresses.get(&code.site).into_iter().flatten())
        {
            self.registers[base + address.0 as usize] = value.clone();
        }

        // Without a call, there are no more arguments: reading one is out of bounds.
        let first_slot = self.slots.len();
        let variadic = (code.header.is_variadic && call.is_none())
            .then(|| self.spill_arguments(&[], &[]))
            .transpose()?;
        self.frames.push(Frame {
            code,
            call,
            resume_at: self.next,
            base,
            first_slot,
            extra_words,
            variadic,
        });
        (self.instructions, self.next, self.base) = (&code.instructions, 0, base);
        Ok(())
    }

    /// Gives the instruction that called the running frame, which is then the running one.
    pub fn pop(&mut self) -> Option<&'p Instruction> {
        let frame = self.frames.pop()?;
        self.release_slots(frame.first_slot);
        self.registers.truncate(frame.base);
        self.next = frame.resume_at;
        (self.instructions, self.base) =
            self.frames.last().map_or((&[][..], 0), |it| (&it.code.instructions, it.base));
        self.cx.site = frame.call?.site;
        frame.call
    }

    pub fn release_slots(&mut self, kept: usize) {
        while self.slots.len() > kept
            && let Some(slot) = self.slots.pop()
        {
            self.memory.release(slot);
        }
    }

    pub fn return_with(&mut self, value: Value) -> Result<()> {
        if self.frame().code.header.attributes.has(Attr::NORETURN) {
            return Err(stop(UNDEFINED, "this returns, against `noreturn`"));
        }
        match self.pop() {
            Some(call) => self.deliver(call, value),
            None => {
                self.outcome = Some(Outcome::Returned(value));
                Ok(())
            }
        }
    }

    /// Completes a call of the running frame.
    pub fn deliver(&mut self, call: &'p Instruction, mut value: Value) -> Result<()> {
        let Some(site) = call.call_site() else { return Ok(()) };
        if site.attributes.contains(Attr::NORETURN) {
            return Err(stop(UNDEFINED, "this call returns, against `noreturn`"));
        }
        if let Some(promises) = &site.promises {
            value = promises.apply(&value, &self.memory, &mut self.cx)?;
        }
        self.set(call.result, value);
        site.edges.map_or(Ok(()), |[normal, _]| self.follow(normal))
    }

    /// Ends all frames. Their stack slots stay, for the destructors of globals to see.
    pub fn exit(&mut self, status: i32) {
        self.frames.clear();
        self.registers.clear();
        (self.instructions, self.base, self.path.awaited) = (&[], 0, SCRATCH);
        self.outcome = Some(Outcome::Exited(status));
    }
}

fn wrong_convention() -> Box<Finding> {
    stop(UNDEFINED, "this call has another calling convention than its callee")
}
