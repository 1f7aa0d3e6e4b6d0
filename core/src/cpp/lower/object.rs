//! Building objects in place, and destroying them. No prvalue is ever copied: it is given its destination.

use super::Lowering;
use super::cleanup::{Action, Cleanup};
use super::writer::{Extent, Value};
use crate::cpp::Purpose;
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};

const VOID_POINTER: &str = "!cir.ptr<!void>";

impl<'p> Lowering<'_, 'p> {
    pub(super) fn initialize(&mut self, place: Value, value: &'p Expr) {
        use ExprKind::{Aggregate, Copy, Nothing, Zero};

        self.initialize_part(place, value);
        if matches!(value.kind, Nothing | Zero | Copy(_) | Aggregate(_))
            && self.is_watched(value.ty)
        {
            emit!(self, "edgecase.built {place} : {}", self.pointer(value.ty));
        }
    }

    /// Whether the interpreter's timeline has to be told of such an object, if it has no constructor.
    fn is_watched(&self, ty: Type) -> bool {
        self.module.purpose != Purpose::Show && self.program.destructor(ty).is_some()
    }

    fn initialize_part(&mut self, place: Value, value: &'p Expr) {
        let ty = value.ty;
        match &value.kind {
            ExprKind::Nothing => {}
            ExprKind::Zero => self.zero(place, ty),
            ExprKind::Copy(source) => {
                let source = self.evaluate(source);
                self.copy(source, place, ty);
            }
            ExprKind::Construct { function, args, is_zeroed } => {
                let at = std::mem::replace(&mut self.out.at, value.span);
                self.construct(place, ty, *function, args, *is_zeroed);
                self.out.at = at;
            }
            ExprKind::Aggregate(parts) => self.aggregate(place, ty, parts),
            ExprKind::Elements { first, rest, index } => {
                self.elements(place, ty, first, rest.as_ref(), *index)
            }
            ExprKind::Conditional(test, then, otherwise) if ty.is_object() => {
                _ = self.conditional(test, [then, otherwise], Some(place), value)
            }
            ExprKind::Comma(first, second) => {
                self.evaluate(first);
                self.initialize(place, second);
            }
            ExprKind::Throw(_) => _ = self.evaluate(value),
            _ => {
                let result = self.evaluate(value);
                self.store(result, place, ty);
            }
        }
    }

    /// An empty base shares its byte with a field.
    fn is_empty(&self, ty: Type) -> bool {
        ty.class().is_some_and(|class| self.program[class].is_empty)
    }

    fn zero(&mut self, place: Value, ty: Type) {
        if !self.is_empty(ty) {
            let zero = self.constant(0, ty);
            self.store(zero, place, ty);
        }
    }

    pub(super) fn copy(&mut self, source: Value, place: Value, ty: Type) {
        if !self.is_empty(ty) {
            emit!(self, "cir.copy {source} to {place} : {}", self.pointer(ty));
        }
    }

    fn construct(
        &mut self,
        place: Value,
        ty: Type,
        function: FunctionId,
        args: &'p [Expr],
        is_zeroed: bool,
    ) {
        if is_zeroed {
            self.zero(place, ty);
        }
        let mut args = self.arguments(args, false);
        args.insert(0, (place, self.pointer(ty)));
        self.call_function(function, &args);
    }

    pub(super) fn temporary(
        &mut self,
        value: &'p Expr,
        lifetime: Lifetime,
        stem: &'static str,
    ) -> Value {
        if let Lifetime::Static(holder) = lifetime {
            return self.build_static(holder, value);
        }

        let name = self.out.next_name(stem);
        let at = std::mem::replace(&mut self.out.at, value.span);
        let is_extended = matches!(lifetime, Lifetime::Scope);
        let place = self.alloca(&name, value.ty, false);
        self.out.confine_alloca(if is_extended { Extent::Block } else { Extent::FullExpression });

        self.initialize(place, value);
        self.own_temporary(place, value.ty, is_extended);
        self.out.at = at;
        place
    }

    /// Its destruction is left to `__cxa_atexit`.
    pub(super) fn build_static(&mut self, variable: VariableId, value: &'p Expr) -> Value {
        let ty = self.program[variable].ty;
        let symbol = self.module.global(variable, self.out.at);
        let place = value!(self, "cir.get_global @{symbol} : {}", self.pointer(ty));
        self.initialize(place, value);
        if let Some(destructor) = self.program.destructor(ty) {
            let destructor = if ty.is_array() {
                self.module.array_destructor(ty, self.out.at)
            } else {
                self.module.function(destructor, self.out.at)
            };
            let pointer = self.pointer(ty);
            let takes_any = "!cir.ptr<!cir.func<(!cir.ptr<!void>)>>";
            let function =
                value!(self, "cir.get_global @{destructor} : !cir.ptr<!cir.func<({pointer})>>");
            let function = value!(
                self,
                "cir.cast bitcast {function} : !cir.ptr<!cir.func<({pointer})>> -> {takes_any}"
            );
            let object = value!(self, "cir.cast bitcast {place} : {pointer} -> {VOID_POINTER}");
            let library = value!(self, "cir.const #cir.ptr<null> : {VOID_POINTER}");
            self.runtime_call(
                "__cxa_atexit",
                &[(function, takes_any), (object, VOID_POINTER), (library, VOID_POINTER)],
                Some("!s32i"),
            );
        }
        place
    }

    /// The parts that are done are destroyed if a later one throws.
    fn aggregate(&mut self, place: Value, ty: Type, parts: &'p [Expr]) {
        let class = ty.class().expect("an aggregate that is no array is a class");
        let first_field = usize::from(self.program[class].base.is_some());
        let mut guards = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let address = match index.checked_sub(first_field) {
                Some(field) => self.field(place, class, field),
                None => self.base(place, class),
            };
            if let ExprKind::Default(value) = &part.kind {
                let outer = std::mem::replace(&mut self.this, place);
                self.initialize_part(address, value);
                self.this = outer;
            } else {
                self.initialize_part(address, part);
            }
            guards.extend(self.guard(self.destruction(address, part.ty)));
        }
        guards.into_iter().rev().for_each(|guard| self.release(guard));
    }

    fn nth(&mut self, array: Value, ty: Type, index: usize) -> Value {
        let index = self.constant(index as i128, Int::Long.into());
        self.element(array, ty, index)
    }

    fn stride(&mut self, pointer: Value, element: Type, by: i128) -> Value {
        let by = self.constant(by, Int::Long.into());
        let ty = self.pointer(element);
        value!(self, "cir.ptr_stride {pointer}, {by} : ({ty}, !s64i) -> {ty}")
    }

    /// The address of the first element, the one past the last, and a slot for a pointer between them.
    fn bounds(&mut self, array: Value, ty: Type) -> [Value; 3] {
        let element = self.program.inner(ty);
        let first = value!(
            self,
            "cir.cast array_to_ptrdecay {array} : {} -> {}",
            self.pointer(ty),
            self.pointer(element)
        );
        let end = self.stride(first, element, (self.size(ty) / self.size(element)).into());
        [first, end, self.out.alloca("__array_idx", 8, false, &self.pointer(element))]
    }

    fn set_cursor(&mut self, slot: Value, to: Value, element: Type) {
        let ty = self.pointer(element);
        emit!(self, "cir.store {to}, {slot} : {ty}, !cir.ptr<{ty}>");
    }

    fn cursor(&mut self, slot: Value, element: Type) -> Value {
        let ty = self.pointer(element);
        value!(self, "cir.load {slot} : !cir.ptr<{ty}>, {ty}")
    }

    fn test_cursor(&mut self, slot: Value, limit: Value, element: Type) {
        let cursor = self.cursor(slot, element);
        let differs = value!(self, "cir.cmp ne {cursor}, {limit} : {}", self.pointer(element));
        self.out.end(format!("cir.condition({differs})"));
    }

    fn elements(
        &mut self,
        array: Value,
        ty: Type,
        first: &'p [Expr],
        mut rest: Option<&'p Expr>,
        index: Option<VariableId>,
    ) {
        let element = self.program.inner(ty);
        if !self.is_watched(ty)
            && rest.take_if(|rest| matches!(rest.kind, ExprKind::Zero)).is_some()
        {
            self.zero(array, ty);
        }
        // One cursor says how far it got, to the loop and to the cleanup.
        let needs_undo = self.unwinds && self.program.destructor(ty).is_some();
        let bounds = (needs_undo || rest.is_some()).then(|| self.bounds(array, ty));
        let guard =
            bounds.and_then(|[first, _, slot]| {
                self.set_cursor(slot, first, element);
                self.guard(needs_undo.then(|| {
                    Cleanup::new(Action::DestroyBuilt { first, slot, element }, self.out.at)
                }))
            });
        for (number, value) in first.iter().enumerate() {
            let place = self.nth(array, ty, number);
            self.initialize(place, value);
            if let Some([.., slot]) = bounds {
                let next = self.stride(place, element, 1);
                self.set_cursor(slot, next, element);
            }
        }
        if let Some((value, bounds)) = rest.zip(bounds) {
            self.fill(bounds, element, value, index);
        }
        guard.into_iter().for_each(|guard| self.release(guard));
    }

    fn fill(
        &mut self,
        [first, end, slot]: [Value; 3],
        element: Type,
        value: &'p Expr,
        index: Option<VariableId>,
    ) {
        self.out.line("cir.do {".into());
        let place = self.cursor(slot, element);
        if let Some(index) = index {
            let number =
                value!(self, "cir.ptr_diff {place}, {first} : {} -> !s64i", self.pointer(element));
            let index = self.slot(index, true);
            self.store(number, index, Int::Long.into());
        }
        self.full_expression(|this| this.initialize(place, value));
        let next = self.stride(place, element, 1);
        self.set_cursor(slot, next, element);
        self.out.close("} while {".into());
        self.test_cursor(slot, end, element);
        self.out.close("}".into());
    }

    pub(super) fn destroy(&mut self, place: Value, ty: Type) {
        match (ty.kind, self.program.destructor(ty)) {
            (_, None) => {}
            (TypeKind::Array(..), _) => {
                let ([first, end, slot], element) =
                    (self.bounds(place, ty), self.program.inner(ty));
                self.set_cursor(slot, end, element);
                // If a destructor throws, the other elements still die.
                let guard = self.guard(Some(Cleanup::new(
                    Action::DestroyBuilt { first, slot, element },
                    self.out.at,
                )));
                self.out.line("cir.do {".into());
                self.destroy_previous(slot, element);
                self.out.close("} while {".into());
                self.test_cursor(slot, first, element);
                self.out.close("}".into());
                guard.into_iter().for_each(|guard| self.release(guard));
            }
            (_, Some(destructor)) => {
                _ = self.call_function(destructor, &[(place, self.pointer(ty))])
            }
        }
    }

    pub(super) fn destroy_back_to(&mut self, first: Value, slot: Value, element: Type) {
        self.out.line("cir.while {".into());
        self.test_cursor(slot, first, element);
        self.out.close("} do {".into());
        self.destroy_previous(slot, element);
        self.out.close("}".into());
    }

    fn destroy_previous(&mut self, slot: Value, element: Type) {
        let cursor = self.cursor(slot, element);
        let previous = self.stride(cursor, element, -1);
        self.set_cursor(slot, previous, element);
        self.destroy(previous, element);
    }

    pub(super) fn allocate(&mut self, value: &'p Expr) -> Value {
        let bytes = self.size(value.ty);
        let size = self.constant(bytes.into(), Int::UnsignedLong.into());
        let memory = self.runtime_call("_Znwm", &[(size, "!u64i")], Some(VOID_POINTER));
        let place = value!(
            self,
            "cir.cast bitcast {memory} : {VOID_POINTER} -> {}",
            self.pointer(value.ty)
        );
        let guard = self.guard(Some(Cleanup::new(Action::Free(memory, bytes), self.out.at)));
        self.initialize(place, value);
        guard.into_iter().for_each(|guard| self.release(guard));
        place
    }

    pub(super) fn delete(&mut self, pointer: &'p Expr) -> Value {
        let place = self.evaluate(pointer);
        let ty = self.program.inner(pointer.ty);
        let text = self.ty(pointer.ty);
        let exists = value!(self, "cir.cast ptr_to_bool {place} : {text} -> !cir.bool");
        emit!(self, "cir.if {exists} {{");
        let memory = value!(self, "cir.cast bitcast {place} : {text} -> {VOID_POINTER}");
        let free = Cleanup::new(Action::Free(memory, self.size(ty)), self.out.at);
        let guard = self.guard(Some(free));
        self.destroy(place, ty);
        guard.into_iter().for_each(|guard| self.release(guard));
        self.perform(free);
        self.out.close_quietly("}".into());
        Value::NONE
    }

    pub(super) fn throw(&mut self, value: Option<&'p Expr>) -> Value {
        let operands = value.map_or(String::new(), |value| {
            let pointer = self.pointer(value.ty);
            let at = self.out.at;
            let place = value!(self, "cir.alloc.exception {} -> {pointer}", self.size(value.ty));
            self.initialize(place, value);
            let destructor = self
                .program
                .destructor(value.ty)
                .map(|destructor| format!(", @{}", self.module.function(destructor, at)));
            format!(
                " {place} : {pointer}, @{}{}",
                self.module.type_info(value.ty, at),
                destructor.unwrap_or_default()
            )
        });
        self.throws += 1;
        emit!(self, "cir.throw{operands}");
        self.out.end("cir.unreachable".into());
        Value::NONE
    }
}
