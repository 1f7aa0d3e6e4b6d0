//! Writes a [`Program`] as structured ClangIR, in the spelling of upstream Clang.
//!
//! Each object with a destructor opens a `cir.cleanup.scope` that holds the rest of its life, and jumps stay
//! `cir.break`, `cir.continue`, `cir.goto` and `cir.return`. Objects are passed and returned by value, as
//! they are before Clang's ABI lowering. Where allocas stand depends on the [`Purpose`].

/// Appends an op without a result.
macro_rules! emit {
    ($this:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $this.out.line(text)
    }};
}

/// Appends an op, and gives its result.
macro_rules! value {
    ($this:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $this.out.value(&text)
    }};
}

mod cleanup;
mod expression;
mod mangle;
mod module;
mod object;
mod result;
mod spelling;
mod statement;
mod writer;

use rustc_hash::FxHashMap;

use super::program::*;
use super::types::{Type, TypeKind};
use super::{Lowered, Purpose};
use crate::text::Span;
use cleanup::{Branch, Cleanup};
use module::Module;
use result::Returns;
use writer::{Extent, Line, Value, Writer};

/// Clang's name for the slot of the result, by which the checker and the interpreter know it.
const RESULT: &str = "__retval";

pub fn lower(program: &Program, purpose: Purpose) -> Lowered {
    let mut module = Module::new(program, purpose);
    module.define_all();
    module.finish()
}

/// The state of one function.
struct Lowering<'m, 'p> {
    program: &'p Program,
    module: &'m mut Module<'p>,
    out: Writer,
    slots: FxHashMap<VariableId, Value>,
    this: Value,
    /// Where the result goes, and its type.
    result: Option<(Value, Type)>,
    returns: Returns,
    /// The open cleanup scopes, the outermost first.
    cleanups: Vec<Cleanup>,
    branch: Option<Branch>,
    /// Those of temporaries that outlive the current full expression.
    extended: Vec<Cleanup>,
    /// How many ops so far may unwind.
    throws: usize,
    /// Whether an exception from here could be caught. If not, Clang runs no cleanup before `std::terminate`.
    unwinds: bool,
}

impl<'m, 'p> Lowering<'m, 'p> {
    fn new(module: &'m mut Module<'p>, span: Span) -> Self {
        let program = module.program;
        Lowering {
            program,
            module,
            out: Writer::new(span),
            slots: FxHashMap::default(),
            this: Value::NONE,
            result: None,
            returns: Returns::default(),
            cleanups: Vec::new(),
            branch: None,
            extended: Vec::new(),
            throws: 0,
            unwinds: program.may_throw,
        }
    }

    /// The lines between the braces.
    fn function(mut self, function: &'p Function, body: &'p Body) -> Vec<Line> {
        let this = function.role.class().map(|class| self.pointer(TypeKind::Class(class).into()));
        if let Some(pointer) = &this {
            let slot = self.out.alloca("this", 8, true, pointer);
            emit!(self, "cir.store %arg0, {slot} : {pointer}, !cir.ptr<{pointer}>");
            self.this = value!(self, "cir.load {slot} : !cir.ptr<{pointer}>, {pointer}");
        }
        for (&param, number) in body.params.iter().zip(usize::from(this.is_some())..) {
            let slot = self.slot(param, true);
            let ty = self.ty(self.program[param].ty);
            emit!(self, "cir.store %arg{number}, {slot} : {ty}, !cir.ptr<{ty}>");
        }

        let ty = function.signature.result;
        self.result = (ty.kind != TypeKind::Void).then(|| (self.alloca(RESULT, ty, false), ty));
        if let Some((slot, ty)) = self.result.filter(|_| function.is_main()) {
            let zero = self.constant(0, ty);
            self.store(zero, slot, ty);
        }

        self.returns.start = Some(self.out.mark());
        let block = |this: &mut Self| {
            this.guard_returns();
            this.statements(&body.block);
            this.close_to(0);
            this.out.at = body.end;
        };
        if function.is_noexcept {
            self.terminating(block)
        } else {
            block(&mut self)
        }

        match self.result {
            _ if self.out.has_ended() => {}
            Some(_) if !function.is_main() => self.out.end("cir.trap".into()),
            _ => self.leave(),
        }
        self.out.finish(body.params.len() + usize::from(this.is_some()))
    }

    fn ty(&self, ty: Type) -> String {
        self.module.spelling.ty(ty)
    }

    fn pointer(&self, ty: Type) -> String {
        format!("!cir.ptr<{}>", self.ty(ty))
    }

    fn size(&self, ty: Type) -> u64 {
        self.program.layout(ty).map_or(0, |(size, _)| size)
    }

    /// A slot that lasts as long as the function.
    fn alloca(&mut self, name: &str, ty: Type, is_initialized: bool) -> Value {
        let align = self.program.layout(ty).map_or(1, |(_, align)| align);
        self.out.alloca(name, align, is_initialized, &self.ty(ty))
    }

    /// Until [`Writer::close_storage`].
    fn open_storage(&mut self, extent: Extent) {
        if self.module.purpose == Purpose::Run {
            self.out.open_storage(extent);
        }
    }

    /// The place of a local, which its first mention makes.
    fn slot(&mut self, id: VariableId, is_initialized: bool) -> Value {
        if let Some(&slot) = self.slots.get(&id) {
            return slot;
        }

        let Variable { name, ty, storage, .. } = &self.program[id];
        let at = std::mem::replace(&mut self.out.at, name.span);
        let slot = match (storage, self.result) {
            (Storage::Result, Some((slot, _))) => slot,
            _ if name.text == RESULT => self.alloca(&format!("{RESULT}_"), *ty, is_initialized),
            _ => self.alloca(&name.text, *ty, is_initialized),
        };
        self.out.at = at;
        self.slots.insert(id, slot);
        slot
    }

    /// The same at its declaration, which says in which block it lies.
    fn declared_slot(&mut self, id: VariableId, is_initialized: bool) -> Value {
        let slot = self.slot(id, is_initialized);
        if !matches!(self.program[id].storage, Storage::Result) {
            self.out.confine_alloca(Extent::Block);
        }
        slot
    }

    fn constant(&mut self, number: i128, ty: Type) -> Value {
        value!(self, "cir.const {}", self.module.spelling.constant(number, ty))
    }

    fn load(&mut self, address: Value, ty: Type) -> Value {
        let ty = self.ty(ty);
        value!(self, "cir.load {address} : !cir.ptr<{ty}>, {ty}")
    }

    fn store(&mut self, value: Value, address: Value, ty: Type) {
        let ty = self.ty(ty);
        emit!(self, "cir.store {value}, {address} : {ty}, !cir.ptr<{ty}>");
    }
}
