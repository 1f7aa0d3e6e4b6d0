//! Overload resolution: what it costs to pass an argument, and which candidate costs least.

use std::cmp::Ordering;

use super::scope::CONVERSIONS;
use super::special::Special;
use super::{Resolver, braces, constant, prvalue};
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, invalid};
use crate::text::Span;

/// An implicit conversion sequence.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    via: Via,
    /// Of the standard conversion, which comes last.
    rank: Rank,
    /// Orders conversions of one rank: the steps to a base, above all.
    distance: usize,
    /// For a reference, whether it is one to an lvalue, and then whether to const.
    binding: Option<(bool, bool)>,
    adds_const: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Via {
    #[default]
    Standard,
    Constructor(ClassId),
    Conversion(FunctionId),
    Ellipsis,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    #[default]
    Exact,
    Promotion,
    Conversion,
}

/// Which conversions that the program defines may be used.
#[derive(Clone, Copy, PartialEq)]
pub enum Allow {
    None,
    Implicit,
    Explicit,
}

impl Cost {
    fn of(rank: Rank, distance: usize) -> Cost {
        Cost { rank, distance, ..Cost::default() }
    }

    fn to_base(distance: usize) -> Cost {
        Cost::of(if distance == 0 { Rank::Exact } else { Rank::Conversion }, distance)
    }

    /// Equal also if neither is better.
    fn compare(&self, other: &Cost) -> Ordering {
        let tier =
            |cost: &Cost| u8::from(cost.via != Via::Standard) + u8::from(cost.via == Via::Ellipsis);
        if self.via != other.via {
            return tier(self).cmp(&tier(other));
        }
        let bindings = self
            .binding
            .zip(other.binding)
            .map_or(Ordering::Equal, |(ours, theirs)| ours.cmp(&theirs));
        (self.rank, self.distance, self.adds_const)
            .cmp(&(other.rank, other.distance, other.adds_const))
            .then(bindings)
    }
}

/// The one that is better than each of the others.
fn best<T>(candidates: &[T], is_better: impl Fn(&T, &T) -> bool) -> Option<&T> {
    let winner =
        candidates.iter().reduce(|best, next| if is_better(next, best) { next } else { best })?;
    candidates
        .iter()
        .all(|other| std::ptr::eq(other, winner) || is_better(winner, other))
        .then_some(winner)
}

impl Resolver<'_> {
    /// Like [`Self::try_choose`], for a call of `name` that has to work.
    pub(super) fn choose(
        &mut self,
        candidates: &[FunctionId],
        object: Option<&Expr>,
        args: &[Expr],
        name: &str,
        span: Span,
    ) -> Result<FunctionId> {
        self.try_choose(candidates, object, args, span)?.map_or_else(
            || invalid(span, format!("no `{name}` takes ({}) here", self.spell_all(args))),
            Ok,
        )
    }

    pub(super) fn spell_all(&self, args: &[Expr]) -> String {
        let spell = |arg: &Expr| {
            if braces(arg).is_some() {
                "`{...}`".into()
            } else {
                format!("`{}`", self.program.spell(arg.ty))
            }
        };
        args.iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    /// Without an `object`, as for an operator, a method takes the first argument for one.
    pub(super) fn try_choose(
        &mut self,
        candidates: &[FunctionId],
        object: Option<&Expr>,
        args: &[Expr],
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let mut viable = Vec::new();
        for &function in candidates {
            viable.extend(
                self.costs(function, object, args, Allow::Implicit).map(|costs| (function, costs)),
            );
        }
        self.spend(0, span)?;
        let is_better = |(_, ours): &(_, Vec<Cost>), (_, theirs): &(_, Vec<Cost>)| {
            let orders = || ours.iter().zip(theirs).map(|(ours, theirs)| ours.compare(theirs));
            orders().all(Ordering::is_le) && orders().any(Ordering::is_lt)
        };
        match (best(&viable, is_better), viable.first()) {
            (None, Some(&(function, _))) => invalid(
                span,
                format!(
                    "more than one `{}` takes ({}) equally well",
                    self.program[function].name.text,
                    self.spell_all(args)
                ),
            ),
            (winner, _) => Ok(winner.map(|&(function, _)| function)),
        }
    }

    fn costs(
        &mut self,
        id: FunctionId,
        object: Option<&Expr>,
        mut args: &[Expr],
        allow: Allow,
    ) -> Option<Vec<Cost>> {
        let function = &self.program[id];
        let callable = self.callable(id);
        let is_move = matches!(
            self.special_kind(id),
            Some(Special::Copy { is_move: true } | Special::Assign { is_move: true })
        );
        if is_move && callable.is_deleted && callable.is_defaulted {
            return None;
        }
        let mut costs = Vec::new();
        if let Role::Method(class) = function.role {
            let object = object.or_else(|| args.split_off_first())?;
            let distance = self
                .distance(object.ty, TypeKind::Class(class).into())
                .filter(|_| function.is_const || !object.ty.is_const)?;
            costs
                .push(Cost { binding: Some((true, function.is_const)), ..Cost::to_base(distance) });
        } else if object.is_some() {
            costs.push(Cost::default());
        }
        let params = function.signature.params.clone();
        if args.len() > params.len() && !function.signature.is_variadic
            || callable.defaults.iter().skip(args.len()).any(Option::is_none)
        {
            return None;
        }
        for (index, arg) in args.iter().enumerate() {
            let ellipsis = Cost { via: Via::Ellipsis, ..Cost::default() };
            costs.push(
                params.get(index).map_or(Some(ellipsis), |&param| self.cost(arg, param, allow))?,
            );
        }
        Some(costs)
    }

    /// How many steps lead from a class to its base. Any type is no step from itself.
    pub(super) fn distance(&self, from: Type, to: Type) -> Option<usize> {
        match (from.kind, to.kind) {
            (TypeKind::Class(from), TypeKind::Class(to)) => {
                self.program.lineage(from).position(|class| class == to)
            }
            (from, to) => (from == to).then_some(0),
        }
    }

    pub(super) fn cost(&mut self, arg: &Expr, to: Type, allow: Allow) -> Option<Cost> {
        let TypeKind::Reference { is_rvalue, .. } = to.kind else {
            return match braces(arg) {
                Some(items) => self.list_cost(arg, items, to, allow),
                None => self
                    .standard_cost(arg, to)
                    .or_else(|| Some(self.user_conversion(arg, to, allow)?.1)),
            };
        };
        let target = self.program.inner(to);
        let takes_temporary = is_rvalue || target.is_const;
        let is_lvalue = arg.category == Category::Lvalue;
        let cost = match (self.distance(arg.ty, target), braces(arg)) {
            (Some(distance), _) => {
                let fits = (target.is_const || !arg.ty.is_const)
                    && if is_lvalue { !is_rvalue } else { takes_temporary };
                fits.then(|| Cost::to_base(distance))
            }
            (None, Some([only])) if self.distance(only.ty, target).is_some() => {
                return self.cost(only, to, allow);
            }
            (None, _) if takes_temporary => self.cost(arg, target.plain(), allow),
            (None, _) => self.user_conversion(arg, to, allow).map(|(_, cost)| cost),
        };
        cost.map(|cost| Cost { binding: Some((!is_rvalue, target.is_const)), ..cost })
    }

    fn list_cost(&mut self, list: &Expr, items: &[Expr], to: Type, allow: Allow) -> Option<Cost> {
        match items {
            [only] if !to.is_object() || self.distance(only.ty, to).is_some() => {
                self.cost(only, to, allow)
            }
            _ if to.is_object() && allow == Allow::None => None,
            _ => {
                let throws = self.throws;
                let fits = self.spend(items.len() + 1, list.span).is_ok()
                    && self.convert(list.clone(), to).is_ok();
                self.throws = throws;
                fits.then(|| Cost {
                    via: to.class().map_or(Via::Standard, Via::Constructor),
                    ..Cost::default()
                })
            }
        }
    }

    /// `to` is not a reference.
    pub(super) fn standard_cost(&mut self, arg: &Expr, to: Type) -> Option<Cost> {
        let from = self.decayed(arg.ty);
        if let Some(distance) = self.distance(from, to) {
            return (to.kind != TypeKind::Void).then(|| Cost::to_base(distance));
        }
        let is_null = from.kind == TypeKind::Null
            || constant(arg) == Some(0)
                && matches!(from.kind, TypeKind::Int(int) if int >= Int::Signed);
        let promoted = self.program.promoted(from);
        let conversion = Cost::of(Rank::Conversion, 0);
        match (from.kind, to.kind) {
            (TypeKind::Enum(id), TypeKind::Int(int))
                if promoted.is_some()
                    && self.program[id].is_fixed
                    && self.program[id].underlying == int =>
            {
                Some(Cost::of(Rank::Promotion, 0))
            }
            (_, TypeKind::Int(int)) if promoted == Some(int) => Some(Cost::of(Rank::Promotion, 1)),
            (_, TypeKind::Int(_) | TypeKind::Bool) if promoted.is_some() => Some(conversion),
            (_, TypeKind::Pointer(_) | TypeKind::Null) if is_null => Some(conversion),
            (TypeKind::Pointer(_), TypeKind::Bool) => Some(Cost::of(Rank::Conversion, usize::MAX)),
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) => {
                self.pointer_cost(arg, self.program.inner(from), self.program.inner(to))
            }
            _ => None,
        }
    }

    /// From a pointer to `from`, to one to `to`.
    fn pointer_cost(&self, arg: &Expr, from: Type, to: Type) -> Option<Cost> {
        let cost = match self.distance(from, to) {
            // Clang still lets a string literal be a `char*`.
            Some(_) if from.is_const && !to.is_const && matches!(arg.kind, ExprKind::String(_)) => {
                Cost::of(Rank::Conversion, 0)
            }
            _ if from.is_const && !to.is_const => return None,
            Some(distance) => Cost::to_base(distance),
            None if to.kind == TypeKind::Void && !from.is_function() => {
                Cost::of(Rank::Conversion, usize::MAX - 1)
            }
            None if from.is_pointer() && to.is_pointer() && to.is_const => self
                .pointer_cost(arg, self.program.inner(from), self.program.inner(to))
                .filter(|cost| cost.rank == Rank::Exact)?,
            None => return None,
        };
        Some(Cost { adds_const: to.is_const, ..cost })
    }

    /// The conversion functions that apply to `arg`, each with the cost of being called on it.
    pub(super) fn conversions(&mut self, arg: &Expr, allow: Allow) -> Vec<(FunctionId, Cost)> {
        let lineage = arg.ty.class().into_iter().flat_map(|class| self.program.lineage(class));
        let mut functions: Vec<_> = lineage
            .flat_map(|class| self.own_functions(self.facts(class).scope, CONVERSIONS))
            .collect();
        functions
            .retain(|&function| allow == Allow::Explicit || !self.callable(function).is_explicit);
        functions
            .into_iter()
            .filter_map(|function| {
                Some((function, self.costs(function, Some(arg), &[], allow)?[0]))
            })
            .collect()
    }

    /// The best constructor or conversion function from `arg` to `to`.
    pub(super) fn user_conversion(
        &mut self,
        arg: &Expr,
        to: Type,
        allow: Allow,
    ) -> Option<(FunctionId, Cost)> {
        if allow == Allow::None {
            return None;
        }
        // Each with the costs before and after it.
        let mut viable = Vec::new();
        for function in to.class().map_or(Vec::new(), |class| self.constructors(class)) {
            if !self.callable(function).is_explicit
                && let Some(costs) =
                    self.costs(function, None, std::slice::from_ref(arg), Allow::None)
            {
                viable.push((function, costs[0], Cost::default()));
            }
        }
        for (function, before) in self.conversions(arg, allow) {
            let result = self.dereferenced(prvalue(
                ExprKind::Nothing,
                self.program[function].signature.result,
                arg.span,
            ));
            let after = self
                .cost(&result, to, Allow::None)
                .filter(|after| after.rank == Rank::Exact || !self.callable(function).is_explicit);
            viable.extend(after.map(|after| (function, before, after)));
        }
        let &(function, _, after) =
            best(&viable, |a, b| a.1.compare(&b.1).then(a.2.compare(&b.2)).is_lt())?;
        let via = if let Role::Constructor(class) = self.program[function].role {
            Via::Constructor(class)
        } else {
            Via::Conversion(function)
        };
        Some((function, Cost { via, ..after }))
    }
}
