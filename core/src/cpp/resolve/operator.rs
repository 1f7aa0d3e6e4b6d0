//! Operators: an overload if one fits, and else the built-in meaning, folded if its operands are constants.

use super::ranking::Allow;
use super::scope::Entity;
use super::{Resolver, constant, lvalue, node, prvalue};
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, invalid};
use crate::text::{MAX_NESTING, Span};

fn arithmetic(op: &str) -> Option<Arithmetic> {
    use Arithmetic::*;
    let all = [
        ("+", Add),
        ("-", Sub),
        ("*", Mul),
        ("/", Div),
        ("%", Rem),
        ("&", And),
        ("|", Or),
        ("^", Xor),
        ("<<", Left),
        (">>", Right),
    ];
    all.into_iter().find(|&(text, _)| text == op).map(|(_, op)| op)
}

fn comparison(op: &str) -> Option<Comparison> {
    use Comparison::*;
    [("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge)]
        .into_iter()
        .find(|&(text, _)| text == op)
        .map(|(_, op)| op)
}

/// None if it is undefined, which is left for the run to report.
fn fold(op: Arithmetic, a: i128, b: i128, int: Int) -> Option<i128> {
    let shift = || u32::try_from(b).ok().filter(|&shift| u64::from(shift) < 8 * int.size());
    let exact = match op {
        Arithmetic::Add => a + b,
        Arithmetic::Sub => a - b,
        Arithmetic::Mul => a.wrapping_mul(b),
        Arithmetic::Div => a.checked_div(b)?,
        Arithmetic::Rem => fold(Arithmetic::Div, a, b, int).map(|_| a % b)?,
        Arithmetic::And => a & b,
        Arithmetic::Or => a | b,
        Arithmetic::Xor => a ^ b,
        Arithmetic::Left => int.wrap(a << shift()?),
        Arithmetic::Right => a >> shift()?,
    };
    let wrapped = int.wrap(exact);
    if int.is_signed() && wrapped != exact { None } else { Some(wrapped) }
}

fn holds(op: Comparison, a: i128, b: i128) -> bool {
    match op {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::Lt => a < b,
        Comparison::Le => a <= b,
        Comparison::Gt => a > b,
        Comparison::Ge => a >= b,
    }
}

fn number(value: i128, ty: impl Into<Type>, span: Span) -> Expr {
    prvalue(ExprKind::Int(value), ty.into(), span)
}

impl Resolver<'_> {
    /// The call of the operator function that fits. If none does, the operands stay.
    fn overloaded(
        &mut self,
        op: &str,
        operands: &mut Vec<Expr>,
        span: Span,
    ) -> Result<Option<Expr>> {
        if !operands
            .iter()
            .any(|operand| matches!(operand.ty.kind, TypeKind::Class(_) | TypeKind::Enum(_)))
        {
            return Ok(None);
        }
        let name = format!("operator{op}");
        let functions = |found| {
            if let Some((Entity::Functions(functions), _)) = found { functions } else { Vec::new() }
        };
        let mut candidates =
            self.within(self.enclosing_namespace(), |this| Ok(functions(this.find(&name))))?;
        self.add_overloads(&mut candidates, functions(self.find(&name)));
        self.add_associated(&mut candidates, &name, operands);
        let has_object = operands.iter().any(|operand| operand.ty.class().is_some());
        candidates.retain(|&function| {
            let Function { role, signature, .. } = &self.program[function];
            let takes_enum = |(&param, operand): (&Type, &Expr)| {
                matches!(operand.ty.kind, TypeKind::Enum(_))
                    && self.program.without_reference(param).kind == operand.ty.kind
            };
            *role == Role::Free
                && (has_object || signature.params.iter().zip(&*operands).any(takes_enum))
        });
        if let Some(class) = operands[0].ty.class() {
            candidates.append(&mut functions(self.find_in(self.facts(class).scope, &name)));
        }
        let Some(function) = self.try_choose(&candidates, None, operands, span)? else {
            return Ok(None);
        };
        let object = (self.program[function].role != Role::Free).then(|| operands.remove(0));
        let mut result = self.invoke(function, object, std::mem::take(operands), span)?;
        let call =
            if let ExprKind::Deref(address) = &mut result.kind { address } else { &mut result };
        if let ExprKind::Call { is_backwards, .. } = &mut call.kind {
            *is_backwards = op.ends_with('=') && comparison(op).is_none();
        }
        Ok(Some(result))
    }

    fn no_operator<T>(&self, op: &str, operands: &[Expr], span: Span) -> Result<T> {
        invalid(span, format!("no `{op}` takes ({}) here", self.spell_all(operands)))
    }

    pub(super) fn prefix(&mut self, op: &str, operand: Expr, span: Span) -> Result<Expr> {
        let mut operands = vec![operand];
        for _ in 0..MAX_NESTING {
            match self.overloaded(op, &mut operands, span)? {
                Some(next) if op == "->" => operands = vec![next],
                Some(result) => return Ok(result),
                None => break,
            }
        }
        let operand = operands.remove(0);
        match op {
            "++" | "--" => {
                self.update(&op[1..], operand, number(1, Int::Signed, span), Category::Lvalue, span)
            }
            "&" if operand.category == Category::Lvalue => {
                let pointer = self.program.pointer_to(operand.ty);
                Ok(prvalue(ExprKind::Address(operand), pointer, span))
            }
            "!" => self.condition(operand).map(|test| match constant(&test) {
                Some(value) => number(1 - value, Type::BOOL, span),
                None => prvalue(ExprKind::Not(test), Type::BOOL, span),
            }),
            _ => self.scalar(operand).and_then(|value| self.scalar_prefix(op, value, span)),
        }
    }

    fn scalar_prefix(&mut self, op: &str, value: Expr, span: Span) -> Result<Expr> {
        let target = self.program.inner(value.ty);
        match (op, self.program.promoted(value.ty)) {
            ("*" | "->", _) if value.ty.is_pointer() && target.kind != TypeKind::Void => {
                Ok(lvalue(ExprKind::Deref(value), target, span))
            }
            ("+", _) if value.ty.is_pointer() => Ok(value),
            ("+" | "-" | "~", Some(int)) => {
                let value = self.cast(value, int.into());
                let known = constant(&value);
                let kind = match op {
                    "+" => return Ok(value),
                    "-" => known
                        .and_then(|known| fold(Arithmetic::Sub, 0, known, int))
                        .map_or(ExprKind::Negate(value), ExprKind::Int),
                    _ => {
                        known.map_or(ExprKind::Not(value), |known| ExprKind::Int(int.wrap(!known)))
                    }
                };
                Ok(prvalue(kind, int.into(), span))
            }
            _ => self.no_operator(op, &[value], span),
        }
    }

    pub(super) fn postfix(&mut self, op: &str, operand: Expr, span: Span) -> Result<Expr> {
        let mut operands = vec![operand, number(0, Int::Signed, span)];
        match self.overloaded(op, &mut operands, span)? {
            Some(result) => Ok(result),
            None => self.update(
                &op[1..],
                operands.remove(0),
                number(1, Int::Signed, span),
                Category::Prvalue,
                span,
            ),
        }
    }

    fn check_assignable(&self, target: &Expr) -> Result<()> {
        if target.category == Category::Lvalue
            && !target.ty.is_const
            && !target.ty.is_object()
            && !target.ty.is_function()
        {
            return Ok(());
        }
        invalid(
            target.span,
            format!("this `{}` cannot be assigned that way", self.program.spell(target.ty)),
        )
    }

    fn update(
        &mut self,
        text: &str,
        target: Expr,
        value: Expr,
        category: Category,
        span: Span,
    ) -> Result<Expr> {
        self.check_assignable(&target)?;
        let op = arithmetic(text).expect("the parser knows no others");
        let value = self.scalar(value)?;
        let ty = target.ty;
        let (within, operand) = match (self.program.promoted(ty), self.program.promoted(value.ty)) {
            (None, Some(right)) if ty.is_pointer() && matches!(text, "+" | "-") => {
                self.layout(self.program.inner(ty), span)?;
                (ty, right.max(Int::Long))
            }
            (Some(left), Some(right)) if matches!(text, "<<" | ">>") => (left.into(), right),
            (Some(left), Some(right)) => (left.common(right).into(), left.common(right)),
            _ => return self.no_operator(&format!("{text}="), &[target, value], span),
        };
        Ok(node(
            ExprKind::Update { target, op, value: self.cast(value, operand.into()), within },
            ty,
            category,
            span,
        ))
    }

    pub(super) fn binary(&mut self, op: &str, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let mut operands = vec![left, right];
        if let Some(result) = self.overloaded(op, &mut operands, span)? {
            return Ok(result);
        }
        let (left, right) = (operands.remove(0), operands.remove(0));
        match op {
            "," => Ok(self.after(Some(left), right)),
            "&&" | "||" => {
                let test = self.condition(left)?;
                let right = self.condition(right)?;
                let known = number((op == "||").into(), Type::BOOL, span);
                if op == "&&" {
                    self.conditional(test, right, known, span)
                } else {
                    self.conditional(test, known, right, span)
                }
            }
            "=" => {
                self.check_assignable(&left)?;
                let ty = left.ty;
                let value = self.convert(right, left.ty)?;
                Ok(lvalue(ExprKind::Assign { target: left, value }, ty, span))
            }
            "[]" if left.ty.is_array() => {
                let array = self.materialized(left);
                let index = self.convert(right, Int::Long.into())?;
                let ty = self.program.inner(array.ty);
                let category = array.category;
                Ok(node(ExprKind::Element(array, index), ty, category, span))
            }
            _ if op.ends_with('=') && comparison(op).is_none() => {
                self.update(&op[..op.len() - 1], left, right, Category::Lvalue, span)
            }
            _ => {
                let (left, right) = (self.scalar(left)?, self.scalar(right)?);
                match (comparison(op), arithmetic(op)) {
                    (Some(comparison), _) => self.compare(op, comparison, left, right, span),
                    (_, Some(arithmetic)) => self.calculate(op, arithmetic, left, right, span),
                    _ => self
                        .calculate(op, Arithmetic::Add, left, right, span)
                        .and_then(|address| self.scalar_prefix("*", address, span)),
                }
            }
        }
    }

    fn calculate(
        &mut self,
        text: &str,
        op: Arithmetic,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        if left.ty.is_pointer() {
            self.layout(self.program.inner(left.ty), span)?;
        }
        let is_same_pointer = left.ty.is_pointer()
            && right.ty.is_pointer()
            && self.program.inner(left.ty).kind == self.program.inner(right.ty).kind;
        let (left_ty, right_ty, ty) =
            match (op, self.program.promoted(left.ty), self.program.promoted(right.ty)) {
                (Arithmetic::Left | Arithmetic::Right, Some(a), Some(b)) => {
                    (a.into(), b.into(), a.into())
                }
                (_, Some(a), Some(b)) => {
                    (a.common(b).into(), a.common(b).into(), a.common(b).into())
                }
                (Arithmetic::Add | Arithmetic::Sub, None, Some(_)) if left.ty.is_pointer() => {
                    (left.ty, Int::Long.into(), left.ty)
                }
                (Arithmetic::Add, Some(_), None) if right.ty.is_pointer() => {
                    self.layout(self.program.inner(right.ty), span)?;
                    (Int::Long.into(), right.ty, right.ty)
                }
                (Arithmetic::Sub, ..) if is_same_pointer => (left.ty, right.ty, Int::Long.into()),
                _ => return self.no_operator(text, &[left, right], span),
            };
        let (left, right) = (self.cast(left, left_ty), self.cast(right, right_ty));
        let operands = constant(&left)
            .zip(constant(&right))
            .zip(self.program.int(left_ty))
            .filter(|_| !ty.is_pointer());
        let known = operands.and_then(|((a, b), int)| fold(op, a, b, int));
        Ok(prvalue(known.map_or(ExprKind::Arithmetic(op, left, right), ExprKind::Int), ty, span))
    }

    /// The type that two scalars meet in.
    fn common_type(&mut self, a: &Expr, b: &Expr) -> Option<Type> {
        if let (Some(a), Some(b)) = (self.program.promoted(a.ty), self.program.promoted(b.ty)) {
            return Some(a.common(b).into());
        }
        let to_const = |this: &mut Self, ty: Type| {
            if ty.is_pointer() {
                this.program.pointer_to(this.program.inner(ty).const_if(true))
            } else {
                ty
            }
        };
        let candidates = [a.ty, b.ty, to_const(self, a.ty), to_const(self, b.ty)];
        candidates
            .into_iter()
            .filter(|ty| !ty.is_object() && ty.kind != TypeKind::Bool)
            .find(|&ty| self.standard_cost(a, ty).and(self.standard_cost(b, ty)).is_some())
    }

    fn compare(
        &mut self,
        text: &str,
        op: Comparison,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        let Some(ty) = self.common_type(&left, &right) else {
            return self.no_operator(text, &[left, right], span);
        };
        let (left, right) = (self.cast(left, ty), self.cast(right, ty));
        let known = constant(&left).zip(constant(&right)).map(|(a, b)| holds(op, a, b).into());
        Ok(prvalue(
            known.map_or(ExprKind::Compare(op, left, right), ExprKind::Int),
            Type::BOOL,
            span,
        ))
    }

    pub(super) fn conditional(
        &mut self,
        test: Expr,
        then: Expr,
        otherwise: Expr,
        span: Span,
    ) -> Result<Expr> {
        let (test, (then, otherwise)) = (self.condition(test)?, self.arms(then, otherwise, span)?);
        let typed = if matches!(then.kind, ExprKind::Throw(_)) { &otherwise } else { &then };
        let ty = typed.ty.const_if(otherwise.ty.is_const);
        let category = typed.category;
        Ok(match constant(&test).filter(|_| ty.class().is_none()) {
            Some(0) if otherwise.ty == ty => otherwise,
            Some(1) if then.ty == ty => then,
            _ => node(ExprKind::Conditional(test, then, otherwise), ty, category, span),
        })
    }

    /// Brings the arms of `?:` to one type and category.
    fn arms(&mut self, mut a: Expr, mut b: Expr, span: Span) -> Result<(Expr, Expr)> {
        let is_throw = |arm: &Expr| matches!(arm.kind, ExprKind::Throw(_));
        if is_throw(&a) || is_throw(&b) || a.ty.kind == b.ty.kind && a.category == b.category {
            return Ok((a, b));
        }
        let is_const = a.ty.is_const || b.ty.is_const;
        let base = [(&a, &b), (&b, &a)]
            .into_iter()
            .find_map(|(from, to)| self.distance(from.ty, to.ty).and(to.ty.class()));
        let ty = match base {
            Some(class) if a.category == b.category && a.is_place() => {
                return Ok((self.upcast(a, class), self.upcast(b, class)));
            }
            Some(class) => Some(Type::from(TypeKind::Class(class)).const_if(is_const)),
            None if a.ty.class().or(b.ty.class()).is_some() => {
                let (a_ty, b_ty) = (self.decayed(a.ty), self.decayed(b.ty));
                [(&a, b_ty), (&b, a_ty)]
                    .into_iter()
                    .find_map(|(from, to)| self.cost(from, to, Allow::Implicit).and(Some(to)))
            }
            None => {
                (a, b) = (self.rvalue(a), self.rvalue(b));
                if a.ty == b.ty { Some(a.ty) } else { self.common_type(&a, &b) }
            }
        };
        let Some(ty) = ty else { return self.no_operator("?:", &[a, b], span) };
        Ok((self.convert(a, ty)?, self.convert(b, ty)?))
    }
}
