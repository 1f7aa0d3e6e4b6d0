//! Scalars, places and calls.

use super::Lowering;
use super::writer::Value;
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};

impl<'p> Lowering<'_, 'p> {
    /// The value of a scalar, or the address of a place.
    pub(super) fn evaluate(&mut self, expr: &'p Expr) -> Value {
        let at = std::mem::replace(&mut self.out.at, expr.span);
        let value = match &expr.kind {
            ExprKind::Deref(inner) | ExprKind::Address(inner) => self.evaluate(inner),
            ExprKind::Field(inner, _)
            | ExprKind::Base(inner)
            | ExprKind::Load(inner)
            | ExprKind::Cast(inner)
            | ExprKind::Negate(inner)
            | ExprKind::Not(inner) => {
                let operand = self.evaluate(inner);
                self.unary(expr, operand, inner.ty)
            }
            ExprKind::Element(left, right)
            | ExprKind::Arithmetic(_, left, right)
            | ExprKind::Compare(_, left, right) => {
                let operands = [(self.evaluate(left), left.ty), (self.evaluate(right), right.ty)];
                self.binary(expr, operands)
            }
            ExprKind::Temporary(value, lifetime) => self.temporary(value, *lifetime, "ref.tmp"),
            ExprKind::Assign { target, value } => self.assign(target, value),
            ExprKind::Update { target, op, value, within } => {
                self.update(target, *op, value, *within, expr.is_place())
            }
            ExprKind::Call { callee, args, is_backwards } => self.call(callee, args, *is_backwards),
            ExprKind::Conditional(test, then, otherwise) => {
                self.conditional(test, [then, otherwise], None, expr)
            }
            ExprKind::Comma(first, second) => {
                self.evaluate(first);
                self.evaluate(second)
            }
            ExprKind::New(value) => self.allocate(value),
            ExprKind::Delete(pointer) => self.delete(pointer),
            ExprKind::Throw(value) => self.throw(value.as_ref()),
            _ => self.leaf(expr),
        };
        self.out.at = at;
        value
    }

    fn leaf(&mut self, expr: &Expr) -> Value {
        let symbol = match &expr.kind {
            ExprKind::Int(number) => return self.constant(*number, expr.ty),
            ExprKind::This => return self.this,
            ExprKind::Variable(id)
                if matches!(self.program[*id].storage, Storage::Static { .. }) =>
            {
                self.module.global(*id, expr.span)
            }
            ExprKind::Variable(id) => return self.slot(*id, true),
            ExprKind::Function(id) => self.module.function(*id, expr.span),
            ExprKind::String(bytes) => self.module.string(bytes, expr.span),
            _ => return Value::NONE,
        };
        value!(self, "cir.get_global @{symbol} : {}", self.pointer(expr.ty))
    }

    fn unary(&mut self, expr: &Expr, operand: Value, from: Type) -> Value {
        let ty = self.ty(expr.ty);
        match (&expr.kind, from.class()) {
            (&ExprKind::Field(_, index), Some(class)) => self.field(operand, class, index),
            (ExprKind::Base(_), Some(class)) => self.base(operand, class),
            (ExprKind::Load(_), _) => self.load(operand, expr.ty),
            (ExprKind::Cast(_), _) => self.cast(operand, from, expr.ty),
            (ExprKind::Negate(_), _) => {
                value!(self, "cir.minus{} {operand} : {ty}", self.no_wrap(from))
            }
            _ => value!(self, "cir.not {operand} : {ty}"),
        }
    }

    pub(super) fn field(&mut self, object: Value, class: ClassId, index: usize) -> Value {
        let Class { base, fields, .. } = &self.program[class];
        let (number, Field { name, ty, .. }) = (
            index + usize::from(base.is_some_and(|base| !self.program[base].is_empty)),
            &fields[index],
        );
        value!(
            self,
            "cir.get_member {object}[{number}] {{name = \"{name}\"}} : {} -> {}",
            self.pointer(TypeKind::Class(class).into()),
            self.pointer(*ty)
        )
    }

    pub(super) fn base(&mut self, object: Value, class: ClassId) -> Value {
        let [from, to] = [class, self.program[class].base.unwrap_or(class)]
            .map(|class| self.pointer(TypeKind::Class(class).into()));
        value!(self, "cir.base_class_addr {object} : {from} nonnull [0] -> {to}")
    }

    fn cast(&mut self, value: Value, from: Type, to: Type) -> Value {
        let source = if from.is_array() { self.pointer(from) } else { self.ty(from) };
        let target = self.ty(to);
        let is_address = |ty: Type| matches!(ty.kind, TypeKind::Pointer(_) | TypeKind::Null);
        let kind = match (is_address(from), is_address(to)) {
            _ if source == target => return value,
            _ if from.is_array() => "array_to_ptrdecay",
            (true, true) => "bitcast",
            (true, false) if to.kind == TypeKind::Bool => "ptr_to_bool",
            (true, false) => "ptr_to_int",
            (false, true) => "int_to_ptr",
            _ if to.kind == TypeKind::Bool => "int_to_bool",
            _ if from.kind == TypeKind::Bool => "bool_to_int",
            _ => "integral",
        };
        value!(self, "cir.cast {kind} {value} : {source} -> {target}")
    }

    fn no_wrap(&self, ty: Type) -> &'static str {
        if self.program.int(ty).is_some_and(Int::is_signed) { " nsw" } else { "" }
    }

    fn binary(&mut self, expr: &Expr, operands @ [(a, ty), (b, _)]: [(Value, Type); 2]) -> Value {
        let predicate = match expr.kind {
            ExprKind::Arithmetic(op, ..) => return self.arithmetic(op, operands),
            ExprKind::Compare(Comparison::Eq, ..) => "eq",
            ExprKind::Compare(Comparison::Ne, ..) => "ne",
            ExprKind::Compare(Comparison::Lt, ..) => "lt",
            ExprKind::Compare(Comparison::Le, ..) => "le",
            ExprKind::Compare(Comparison::Gt, ..) => "gt",
            ExprKind::Compare(Comparison::Ge, ..) => "ge",
            _ => return self.element(a, ty, b),
        };
        value!(self, "cir.cmp {predicate} {a}, {b} : {}", self.ty(ty))
    }

    pub(super) fn element(&mut self, array: Value, ty: Type, index: Value) -> Value {
        value!(
            self,
            "cir.get_element {array}[{index} : !s64i] : {} -> {}",
            self.pointer(ty),
            self.pointer(self.program.inner(ty))
        )
    }

    fn arithmetic(
        &mut self,
        op: Arithmetic,
        [(a, left), (mut b, right)]: [(Value, Type); 2],
    ) -> Value {
        let (ty, other) = (self.ty(left), self.ty(right));
        let (name, flag) = match op {
            _ if left.is_pointer() && right.is_pointer() => {
                return value!(self, "cir.ptr_diff {a}, {b} : {ty} -> !s64i");
            }
            _ if right.is_pointer() => return self.arithmetic(op, [(b, right), (a, left)]),
            _ if left.is_pointer() => {
                if op == Arithmetic::Sub {
                    b = value!(self, "cir.minus {b} : {other}");
                }
                return value!(self, "cir.ptr_stride {a}, {b} : ({ty}, {other}) -> {ty}");
            }
            Arithmetic::Left => {
                return value!(self, "cir.shift(left, {a} : {ty}, {b} : {other}) -> {ty}");
            }
            Arithmetic::Right => {
                return value!(self, "cir.shift(right, {a} : {ty}, {b} : {other}) -> {ty}");
            }
            Arithmetic::Add => ("add", self.no_wrap(left)),
            Arithmetic::Sub => ("sub", self.no_wrap(left)),
            Arithmetic::Mul => ("mul", self.no_wrap(left)),
            Arithmetic::Div => ("div", ""),
            Arithmetic::Rem => ("rem", ""),
            Arithmetic::And => ("and", ""),
            Arithmetic::Or => ("or", ""),
            Arithmetic::Xor => ("xor", ""),
        };
        value!(self, "cir.{name}{flag} {a}, {b} : {ty}")
    }

    fn assign(&mut self, target: &'p Expr, value: &'p Expr) -> Value {
        let (value, address) = (self.evaluate(value), self.evaluate(target));
        if target.ty.is_object() {
            self.copy(value, address, target.ty)
        } else {
            self.store(value, address, target.ty)
        }
        address
    }

    fn update(
        &mut self,
        target: &'p Expr,
        op: Arithmetic,
        value: &'p Expr,
        within: Type,
        is_place: bool,
    ) -> Value {
        let is_step =
            matches!((op, &value.kind), (Arithmetic::Add | Arithmetic::Sub, ExprKind::Int(1)))
                && !within.is_pointer();
        let operand = (!is_step).then(|| self.evaluate(value));
        let address = self.evaluate(target);
        let old = self.load(address, target.ty);
        let wide = self.cast(old, target.ty, within);
        let new = match operand {
            Some(operand) => self.arithmetic(op, [(wide, within), (operand, value.ty)]),
            None => value!(
                self,
                "cir.{}{} {wide} : {}",
                if op == Arithmetic::Add { "inc" } else { "dec" },
                self.no_wrap(within),
                self.ty(within)
            ),
        };
        let new = self.cast(new, within, target.ty);
        self.store(new, address, target.ty);
        if is_place { address } else { old }
    }

    /// With a `destination`, each arm builds its object there.
    pub(super) fn conditional(
        &mut self,
        test: &'p Expr,
        arms: [&'p Expr; 2],
        destination: Option<Value>,
        whole: &Expr,
    ) -> Value {
        let test = self.evaluate(test);
        let ty =
            Some(whole).filter(|whole| destination.is_none() && whole.ty.kind != TypeKind::Void);
        let ty = ty
            .map(|whole| if whole.is_place() { self.pointer(whole.ty) } else { self.ty(whole.ty) });
        self.branching(|this| {
            let result = this.open_ternary(test, ty.is_some());
            for (arm, is_last) in arms.into_iter().zip([false, true]) {
                let value = match destination {
                    Some(destination) => {
                        this.initialize(destination, arm);
                        Value::NONE
                    }
                    None => this.evaluate(arm),
                };
                this.close_arm(
                    value,
                    ty.as_deref(),
                    matches!(arm.kind, ExprKind::Throw(_)),
                    is_last,
                );
            }
            result
        })
    }

    fn open_ternary(&mut self, test: Value, has_result: bool) -> Value {
        let text = format!("cir.ternary({test}, true {{");
        if has_result {
            return self.out.value(&text);
        }
        self.out.line(text);
        Value::NONE
    }

    fn close_arm(&mut self, value: Value, ty: Option<&str>, throws: bool, is_last: bool) {
        if let Some(ty) = ty.filter(|_| !throws) {
            self.out.end(format!("cir.yield {value} : {ty}"));
        }
        self.out.close(if is_last {
            format!("}}) : (!cir.bool) -> {}", ty.unwrap_or("()"))
        } else {
            "}, false {".into()
        });
    }

    fn call(&mut self, callee: &'p Expr, args: &'p [Expr], is_backwards: bool) -> Value {
        if let ExprKind::Function(function) = callee.kind {
            let args = self.arguments(args, is_backwards);
            return self.call_function(function, &args);
        }
        let pointer = self.evaluate(callee);
        let args = self.arguments(args, is_backwards);
        let result =
            self.program.signature(self.program.inner(callee.ty)).map(|signature| signature.result);
        let result = result.filter(|ty| ty.kind != TypeKind::Void).map(|ty| self.ty(ty));
        self.emit_call(
            &pointer.to_string(),
            Some(&self.ty(callee.ty)),
            &args,
            result.as_deref(),
            true,
        )
    }

    /// An object that is passed by value is built and destroyed by the caller.
    pub(super) fn arguments(
        &mut self,
        args: &'p [Expr],
        is_backwards: bool,
    ) -> Vec<(Value, String)> {
        let mut values = vec![Value::NONE; args.len()];
        for index in
            (0..args.len()).map(|index| if is_backwards { args.len() - 1 - index } else { index })
        {
            let arg = &args[index];
            values[index] = if arg.ty.is_object() {
                self.temporary(arg, Lifetime::FullExpression, "agg.tmp")
            } else {
                self.evaluate(arg)
            };
        }
        let pass = |(value, arg): (Value, &Expr)| {
            (if arg.ty.is_object() { self.load(value, arg.ty) } else { value }, self.ty(arg.ty))
        };
        values.into_iter().zip(args).map(pass).collect()
    }

    pub(super) fn call_function(&mut self, id: FunctionId, args: &[(Value, String)]) -> Value {
        let function = &self.program[id];
        let callee = format!("@{}", self.module.function(id, self.out.at));
        let result = Some(function.signature.result)
            .filter(|ty| ty.kind != TypeKind::Void)
            .map(|ty| self.ty(ty));
        self.emit_call(&callee, None, args, result.as_deref(), !function.is_noexcept)
    }

    /// A call of the C++ run-time library, none of which throws in the interpreter.
    pub(super) fn runtime_call(
        &mut self,
        symbol: &str,
        args: &[(Value, &str)],
        result: Option<&str>,
    ) -> Value {
        let types: Vec<_> = args.iter().map(|(_, ty)| *ty).collect();
        self.module.declare_runtime(symbol, &types, result, self.out.at);
        self.emit_call(&format!("@{symbol}"), None, args, result, false)
    }

    fn emit_call(
        &mut self,
        callee: &str,
        pointer: Option<&str>,
        args: &[(Value, impl AsRef<str>)],
        result: Option<&str>,
        may_throw: bool,
    ) -> Value {
        let may_throw = may_throw && self.program.may_throw;
        self.throws += usize::from(may_throw);
        let values: Vec<_> = args.iter().map(|(value, _)| value.to_string()).collect();
        let types: Vec<_> =
            pointer.into_iter().chain(args.iter().map(|(_, ty)| ty.as_ref())).collect();
        let promise = if may_throw { "" } else { " nothrow" };
        let text = format!(
            "cir.call {callee}({}){promise} : ({}) -> {}",
            values.join(", "),
            types.join(", "),
            result.unwrap_or("()")
        );
        if result.is_some() {
            return self.out.value(&text);
        }
        self.out.line(text);
        Value::NONE
    }
}
