//! Cleanup scopes: of variables, of temporaries, and of objects that are half built.
//!
//! A temporary in an arm of `?:`, `&&` or `||` lives on after that arm. Its scope opens before the outermost
//! such operator, and a flag says whether it was built.

use super::Lowering;
use super::writer::{Extent, Mark, Value};
use crate::cpp::program::Expr;
use crate::cpp::types::{Int, Type};
use crate::text::Span;

#[derive(Clone, Copy)]
pub struct Cleanup {
    pub action: Action,
    when: When,
    /// The action runs only if the flag has this value.
    pub flag: Option<(Value, bool)>,
    /// Nor does it run while this flag is set.
    unless: Option<Value>,
    /// The address in the action is a slot that holds the real one, which was computed in an arm.
    is_saved: bool,
    /// For a guard in an arm, how many cleanups the branch had when it began.
    older: usize,
    span: Span,
}

#[derive(Clone, Copy)]
pub enum Action {
    Destroy(Value, Type),
    /// The elements from the first, up to the one that the slot points at.
    DestroyBuilt {
        first: Value,
        slot: Value,
        element: Type,
    },
    Free(Value, u64),
    EndCatch(Value),
    /// Undoes a `return`, with the flag of the named result that is in scope.
    TakeBack(Option<Value>),
}

#[derive(Clone, Copy)]
enum When {
    Always,
    /// It is written at the mark, if more ops than these may throw by its end.
    Unwinding(Mark, usize),
    /// The same, if more than these `return`s may fail by its end.
    ReturnFails(Mark, usize),
    Never,
}

/// The outermost conditional operator that is being lowered.
pub struct Branch {
    start: Mark,
    cleanups: Vec<Cleanup>,
}

impl Cleanup {
    pub fn new(action: Action, span: Span) -> Cleanup {
        let when = When::Always;
        Cleanup { action, when, flag: None, unless: None, is_saved: false, older: 0, span }
    }

    /// For one that is written elsewhere, and is open only so that it can be seen.
    pub fn unwritten(self) -> Cleanup {
        Cleanup { when: When::Never, ..self }
    }
}

impl<'p> Lowering<'_, 'p> {
    /// None if there is nothing to do.
    pub(super) fn destruction(&self, address: Value, ty: Type) -> Option<Cleanup> {
        self.program.destructor(ty).map(|_| Cleanup::new(Action::Destroy(address, ty), self.out.at))
    }

    /// Opens its scope, which [`Self::close_to`] closes.
    pub(super) fn open(&mut self, cleanup: Cleanup) {
        emit!(self, "cir.cleanup.scope {{");
        self.cleanups.push(cleanup);
    }

    /// Like [`Self::open`], for what has to be undone only if something throws.
    pub(super) fn guard(&mut self, cleanup: Option<Cleanup>) -> Option<usize> {
        let cleanup = cleanup.filter(|_| self.unwinds)?;
        let older = self.branch.as_ref().map_or(0, |branch| branch.cleanups.len());
        let cleanup =
            Cleanup { when: When::Unwinding(self.out.mark(), self.throws), older, ..cleanup };
        self.cleanups.push(cleanup);
        Some(self.cleanups.len() - 1)
    }

    /// Ends a guard. If a temporary has been built since, the scope has to stay open, and a flag ends it.
    pub(super) fn release(&mut self, guard: usize) {
        let is_overtaken = self
            .branch
            .as_ref()
            .is_some_and(|branch| branch.cleanups.len() > self.cleanups[guard].older);
        match self.cleanups[guard].when {
            When::Unwinding(mark, throws) if self.throws > throws && is_overtaken => {
                let cleanup = self.cleanups.remove(guard);
                self.hoist(cleanup, mark, throws);
            }
            _ if guard + 1 == self.cleanups.len() => self.close_to(guard),
            When::Unwinding(mark, throws) if self.throws > throws => {
                let flag = self.alloca("cleanup.isactive", Type::BOOL, false);
                self.out.insert(mark, |out| out.set(flag, true));
                self.out.set(flag, false);
                self.cleanups[guard].flag = Some((flag, true));
            }
            _ => self.cleanups[guard].when = When::Never,
        }
    }

    /// Moves a guard that began at `mark` out of its arm, so that later temporaries die before it acts.
    fn hoist(&mut self, mut cleanup: Cleanup, mark: Mark, throws: usize) {
        let (address, ty) = self.address_in(&mut cleanup.action);
        let slot = self.out.alloca("cleanup.save", 8, false, &ty);
        let flag = self.alloca("cleanup.isactive", Type::BOOL, false);
        let address = std::mem::replace(address, slot);
        let Some(branch) = &mut self.branch else { return };
        self.out.insert(branch.start, |out| out.set(flag, false));
        self.out.insert(mark, |out| {
            out.line(format!("cir.store {address}, {slot} : {ty}, !cir.ptr<{ty}>"));
            out.set(flag, true);
        });
        self.out.set(flag, false);
        let when = When::Unwinding(branch.start, throws);
        branch.cleanups.insert(
            cleanup.older,
            Cleanup { when, flag: Some((flag, true)), is_saved: true, ..cleanup },
        );
    }

    /// With its type.
    fn address_in<'a>(&self, action: &'a mut Action) -> (&'a mut Value, String) {
        match action {
            Action::Destroy(address, ty)
            | Action::DestroyBuilt { first: address, element: ty, .. } => {
                (address, self.pointer(*ty))
            }
            Action::Free(address, _) | Action::EndCatch(address) => {
                (address, self.pointer(Type::VOID))
            }
            Action::TakeBack(_) => unreachable!("no statement stands in an arm"),
        }
    }

    pub(super) fn cleanup_kind(&self) -> &'static str {
        if self.unwinds { "all" } else { "normal" }
    }

    pub(super) fn close_to(&mut self, depth: usize) {
        let at = self.out.at;
        let unwinds = self.unwinds;
        for cleanup in self.cleanups.split_off(depth).into_iter().rev() {
            self.out.at = cleanup.span;
            let kind = match cleanup.when {
                When::Always => self.cleanup_kind(),
                When::Unwinding(mark, throws) if self.throws > throws => self.open_late(mark),
                When::ReturnFails(mark, count) if self.returns.fallible > count => {
                    self.open_late(mark)
                }
                _ => continue,
            };
            self.out.close(format!("}} cleanup {kind} {{"));
            self.unwinds &= kind != "eh";
            self.perform(cleanup);
            self.unwinds = unwinds;
            self.out.close("}".into());
        }
        self.out.at = at;
    }

    /// Gives the kind of the cleanup.
    fn open_late(&mut self, mark: Mark) -> &'static str {
        self.out.insert(mark, |out| out.line("cir.cleanup.scope {".into()));
        "eh"
    }

    /// Opens a `cir.if` on a flag.
    pub(super) fn open_test(&mut self, flag: Value, wanted: bool) {
        let mut test = self.load(flag, Type::BOOL);
        if !wanted {
            test = value!(self, "cir.not {test} : !cir.bool");
        }
        emit!(self, "cir.if {test} {{");
    }

    pub(super) fn perform(&mut self, mut cleanup: Cleanup) {
        self.out.at = cleanup.span;
        let tests = cleanup.unless.map(|flag| (flag, false)).into_iter().chain(cleanup.flag);
        for (flag, wanted) in tests.clone() {
            self.open_test(flag, wanted);
        }

        if cleanup.is_saved {
            let (address, ty) = self.address_in(&mut cleanup.action);
            *address = value!(self, "cir.load {address} : !cir.ptr<{ty}>, {ty}");
        }
        match cleanup.action {
            Action::Destroy(address, ty) => self.destroy(address, ty),
            Action::DestroyBuilt { first, slot, element } => {
                self.destroy_back_to(first, slot, element)
            }
            Action::Free(memory, size) => {
                let size = self.constant(size.into(), Int::UnsignedLong.into());
                self.runtime_call("_ZdlPvm", &[(memory, "!cir.ptr<!void>"), (size, "!u64i")], None);
            }
            Action::EndCatch(token) => emit!(self, "cir.end_catch {token} : !cir.catch_token"),
            Action::TakeBack(named) => self.take_back(named),
        }

        for _ in tests {
            self.out.close_quietly("}".into());
        }
    }

    /// An exception that comes out of `work` ends the program.
    pub(super) fn terminating<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.out.mark();
        let throws = self.throws;
        let unwinds = std::mem::take(&mut self.unwinds);
        let done = work(self);
        if self.throws > throws {
            self.out.insert(start, |out| out.line("cir.try {".into()));
            let token = self.out.argument();
            self.out.close(format!("}} catch all ({token}: !cir.eh_token) {{"));
            self.out.end(format!("cir.eh.terminate {token} : !cir.eh_token"));
            self.out.close("}".into());
        }
        (self.throws, self.unwinds) = (throws, unwinds);
        done
    }

    /// Whether one of the open cleanups from `depth` on calls a destructor that may throw.
    pub(super) fn may_throw_from(&self, depth: usize) -> bool {
        let may_throw = |cleanup: &Cleanup| match (cleanup.when, cleanup.action) {
            (When::Always | When::Never, Action::Destroy(_, ty)) => {
                self.program.destructor(ty).is_some_and(|id| !self.program[id].is_noexcept)
            }
            _ => false,
        };
        self.unwinds && self.cleanups[depth..].iter().any(may_throw)
    }

    /// Takes back each `return` in the rest of the block that an exception interrupts.
    pub(super) fn guard_returns(&mut self) {
        // Only the cleanup of a named result waits for its flag to be false.
        let named = self.cleanups.iter().rev().find_map(|open| open.flag.filter(|flag| !flag.1));
        let cleanup = Cleanup::new(Action::TakeBack(named.map(|(flag, _)| flag)), self.out.at);
        if self.unwinds {
            let when = When::ReturnFails(self.out.mark(), self.returns.fallible);
            self.cleanups.push(Cleanup { when, ..cleanup });
        }
    }

    /// Builds an object in a full expression, and gives the cleanups that are due afterwards, in the
    /// order of construction. They also run if the destructor of a temporary throws.
    pub(super) fn build_whole(&mut self, place: Value, ty: Type, value: &'p Expr) -> Vec<Cleanup> {
        let start = self.out.mark();
        let depth = self.cleanups.len();
        let mut watch = None;
        self.full_expression(|this| {
            this.initialize(place, value);
            let has_cleanups = !this.extended.is_empty() || this.program.destructor(ty).is_some();
            if has_cleanups && this.may_throw_from(depth) {
                watch = Some((this.end_guards(depth, start), this.throws));
            }
        });

        let own = self.destruction(place, ty);
        let due: Vec<_> = self.extended.drain(..).chain(own).collect();
        if let Some((is_built, throws)) = watch {
            let is_building = self.alloca("cleanup.inactive", Type::BOOL, false);
            self.out.insert(start, |out| out.set(is_building, true));
            self.out.insert(is_built, |out| out.set(is_building, false));
            let when = When::Unwinding(start, throws);
            let guards = due.iter().map(|&due| Cleanup { when, unless: Some(is_building), ..due });
            self.cleanups.extend(guards);
            self.close_to(depth);
        }
        due
    }

    /// Ends the guards from `depth` on, which all began after `start`. Gives the place where they end.
    fn end_guards(&mut self, depth: usize, start: Mark) -> Mark {
        let is_guard = |cleanup: &Cleanup| matches!(cleanup.when, When::Unwinding(..));
        if self.cleanups[depth..].iter().any(is_guard) {
            let has_ended = self.alloca("cleanup.inactive", Type::BOOL, false);
            self.out.insert(start, |out| out.set(has_ended, false));
            self.out.set(has_ended, true);
            for guard in self.cleanups[depth..].iter_mut().filter(|open| is_guard(open)) {
                guard.unless = Some(has_ended);
            }
        }
        self.out.mark()
    }

    /// Destroys the temporaries that `work` makes, when it is done.
    pub(super) fn full_expression(&mut self, work: impl FnOnce(&mut Self)) {
        let depth = self.cleanups.len();
        let branch = self.branch.take();
        self.open_storage(Extent::FullExpression);
        work(self);
        self.close_to(depth);
        self.out.close_storage();
        self.branch = branch;
    }

    /// The same for a scalar, which leaves their scopes through memory.
    pub(super) fn full_value(&mut self, ty: Type, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let depth = self.cleanups.len();
        self.open_storage(Extent::FullExpression);
        let value = work(self);
        if self.cleanups.len() == depth && !self.out.has_storage() {
            self.out.close_storage();
            return value;
        }

        let slot = self.alloca("tmp.exprcleanup", ty, false);
        self.store(value, slot, ty);
        self.close_to(depth);
        self.out.close_storage();
        self.load(slot, ty)
    }

    /// `work` writes an op whose regions may not run.
    pub(super) fn branching<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.branch.is_some() {
            return work(self);
        }
        self.branch = Some(Branch { start: self.out.mark(), cleanups: Vec::new() });
        let done = work(self);
        self.cleanups.extend(self.branch.take().into_iter().flat_map(|branch| branch.cleanups));
        done
    }

    /// For a temporary that has just been built. It may be `extended` to the life of a reference.
    pub(super) fn own_temporary(&mut self, address: Value, ty: Type, extended: bool) {
        let Some(mut cleanup) = self.destruction(address, ty) else { return };
        if let Some(start) = self.branch.as_ref().map(|branch| branch.start) {
            let flag = self.alloca("cleanup.cond", Type::BOOL, false);
            self.out.insert(start, |out| out.set(flag, false));
            self.out.set(flag, true);
            cleanup.flag = Some((flag, true));
        }
        if extended {
            self.extended.push(cleanup);
        }
        match &mut self.branch {
            None if extended => _ = self.guard(Some(cleanup)),
            None => self.open(cleanup),
            Some(branch) if extended => {
                let when = When::Unwinding(branch.start, self.throws);
                if self.unwinds {
                    branch.cleanups.push(Cleanup { when, ..cleanup });
                }
            }
            Some(branch) => {
                self.out.insert(branch.start, |out| out.line("cir.cleanup.scope {".into()));
                branch.cleanups.push(cleanup);
            }
        }
    }
}
