//! The kinds of initialization other than copying: default, value, direct, list and aggregate.

use std::collections::VecDeque;

use super::ranking::Allow;
use super::special::Special;
use super::{Resolver, braces, constant, prvalue};
use crate::cpp::ast::Initializer;
use crate::cpp::program::*;
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

/// An initializer whose expressions are resolved, and not yet converted.
pub enum Init {
    Default,
    Copy(Expr),
    Direct(Vec<Expr>),
    List(Expr),
}

impl<'a> Resolver<'a> {
    pub(super) fn init(&mut self, initializer: &'a Initializer) -> Result<Init> {
        match initializer {
            Initializer::None => Ok(Init::Default),
            Initializer::Equals(value) => self.argument(value).map(Init::Copy),
            Initializer::Parentheses(values) => self.arguments(values).map(Init::Direct),
            Initializer::Braces(list) => self.argument(list).map(Init::List),
        }
    }

    /// The result has the length that an array of unknown length gets.
    pub(super) fn initialize(&mut self, ty: Type, init: Init, span: Span) -> Result<Expr> {
        self.layout(self.program.leaf(ty), span)?;
        let mut value = match init {
            Init::Default => self.default_value(ty, false, span),
            Init::Copy(value) => return self.convert(value, ty),
            Init::List(list) => self.list(list, ty, Allow::Explicit),
            Init::Direct(values) if values.is_empty() => self.default_value(ty, true, span),
            Init::Direct(values) => self.direct(values, ty, span),
        }?;
        value.span = span;
        Ok(value)
    }

    /// Default-initialization, or with `zeroes` value-initialization.
    fn default_value(&mut self, ty: Type, zeroes: bool, span: Span) -> Result<Expr> {
        let blank = if zeroes { ExprKind::Zero } else { ExprKind::Nothing };
        let kind = match ty.kind {
            TypeKind::Reference { .. } => {
                return invalid(span, "a reference has to be initialized");
            }
            TypeKind::Class(class) => {
                let function = self.choose(
                    &self.constructors(class),
                    None,
                    &[],
                    &self.program.spell(ty.plain()),
                    span,
                )?;
                match self.construct(function, Vec::new(), ty, span)?.kind {
                    ExprKind::Construct { function, args, .. } => ExprKind::Construct {
                        function,
                        args,
                        is_zeroed: zeroes && self.callable(function).is_defaulted,
                    },
                    _ => blank,
                }
            }
            TypeKind::Array(..) => {
                match self.default_value(self.program.inner(ty), zeroes, span)? {
                    rest if matches!(
                        rest.kind,
                        ExprKind::Int(0) | ExprKind::Zero | ExprKind::Nothing
                    ) =>
                    {
                        blank
                    }
                    rest => ExprKind::Elements { first: Vec::new(), rest: Some(rest), index: None },
                }
            }
            _ if zeroes => ExprKind::Int(0),
            _ => blank,
        };
        Ok(prvalue(kind, ty, span))
    }

    fn direct(&mut self, mut values: Vec<Expr>, ty: Type, span: Span) -> Result<Expr> {
        match (ty.kind, &values[..]) {
            (TypeKind::Class(_), [only]) if only.ty.kind == ty.kind && !only.is_place() => {
                self.convert(values.remove(0), ty)
            }
            (TypeKind::Class(class), _) => {
                let function = self.choose(
                    &self.constructors(class),
                    None,
                    &values,
                    &self.program.spell(ty.plain()),
                    span,
                )?;
                self.construct(function, values, ty, span)
            }
            (_, [only]) if ty.is_array() || braces(only).is_some() => {
                self.convert(values.remove(0), ty)
            }
            (TypeKind::Reference { .. }, [_]) => {
                self.bind_reference(values.remove(0), ty, Allow::Explicit)
            }
            (_, [_]) => self.convert_scalar(values.remove(0), ty, Allow::Explicit),
            _ => {
                invalid(span, format!("`{}` is initialized with one value", self.program.spell(ty)))
            }
        }
    }

    pub(super) fn list(&mut self, list: Expr, ty: Type, allow: Allow) -> Result<Expr> {
        let target = self.program.without_reference(ty);
        let span = list.span;
        let is_whole = matches!(braces(&list), Some([only]) if self.is_whole(only, target));
        if ty.is_reference() && !is_whole {
            let value = self.list(list, target, Allow::Implicit)?;
            return self.bind_reference(value, ty, allow);
        }
        let ExprKind::Aggregate(mut items) = list.kind else {
            unreachable!("only lists come here")
        };
        if let [only] = &items[..] {
            self.refuse_narrowing(only, ty)?;
        }

        match ty.kind {
            _ if is_whole && allow == Allow::Implicit => self.convert(items.remove(0), ty),
            _ if is_whole => self.direct(items, ty, span),
            _ if self.is_aggregate(ty) => {
                let mut items = VecDeque::from(items);
                let value = self.aggregate(&mut items, ty, span)?;
                items.front().map_or(Ok(value), |extra| {
                    invalid(
                        extra.span,
                        format!("this is more than `{}` holds", self.program.spell(ty)),
                    )
                })
            }
            _ if items.is_empty() => self.default_value(ty, true, span),
            TypeKind::Class(class) => self.list_construct(items, class, ty, allow, span),
            TypeKind::Enum(id) if self.program[id].is_fixed && allow == Allow::Explicit => self
                .direct(items, self.program[id].underlying.into(), span)
                .map(|value| self.cast(value, ty)),
            _ => self.direct(items, ty, span),
        }
    }

    /// Only of a constant. g++ lets any other value pass, with a warning.
    fn refuse_narrowing(&self, item: &Expr, ty: Type) -> Result<()> {
        match (constant(item), ty.kind) {
            (Some(value), TypeKind::Int(int)) if int.wrap(value) != value => {
                let ty = self.program.spell(ty.plain());
                invalid(item.span, format!("braces do not narrow, and {value} does not fit `{ty}`"))
            }
            _ => Ok(()),
        }
    }

    /// Whether the only item of a list is the value of all that the list initializes.
    fn is_whole(&self, item: &Expr, ty: Type) -> bool {
        if ty.is_array() && matches!(item.kind, ExprKind::String(_)) {
            return matches!(self.program.inner(ty).kind, TypeKind::Int(int) if int.size() == 1);
        }
        self.distance(item.ty, ty).is_some()
    }

    fn list_construct(
        &mut self,
        items: Vec<Expr>,
        class: ClassId,
        ty: Type,
        allow: Allow,
        span: Span,
    ) -> Result<Expr> {
        let mut candidates = self.constructors(class);
        let is_builtin =
            candidates.iter().any(|&function| self.program[function].origin == Origin::Library);
        if is_builtin && items.iter().all(|item| self.program.promoted(item.ty).is_some()) {
            return unsupported(span, "`std::initializer_list`");
        }
        // `S{{1}}` does not copy an `S{1}`.
        if matches!(&items[..], [only] if braces(only).is_some()) {
            candidates.retain(|&function| {
                !matches!(self.special_kind(function), Some(Special::Copy { .. }))
            });
        }
        let function =
            self.choose(&candidates, None, &items, &self.program.spell(ty.plain()), span)?;
        if self.callable(function).is_explicit && allow != Allow::Explicit {
            return invalid(
                span,
                format!("this constructor of `{}` is explicit", self.program.spell(ty)),
            );
        }

        for (item, &param) in items.iter().zip(&self.program[function].signature.params) {
            self.refuse_narrowing(item, param)?;
        }
        self.construct(function, items, ty, span)
    }

    fn is_aggregate(&self, ty: Type) -> bool {
        ty.is_array()
            || ty.class().is_some_and(|class| {
                self.facts(class).is_aggregate && self.program[class].layout.is_some()
            })
    }

    /// Takes as many items as it has parts.
    fn aggregate(&mut self, items: &mut VecDeque<Expr>, ty: Type, span: Span) -> Result<Expr> {
        self.spend(1, span)?;
        let leaf = self.program.leaf(ty);
        if items.is_empty() && leaf.class().is_none_or(|class| self.facts(class).is_plain) {
            return Ok(prvalue(ExprKind::Zero, ty, span));
        }
        let TypeKind::Array(_, length) = ty.kind else { return self.fields(items, ty, span) };
        let element = self.program.inner(ty);
        let mut first = Vec::new();
        while !items.is_empty() && (length == 0 || first.len() < length as usize) {
            let left = items.len();
            first.push(self.part(items, element, span)?);
            if items.len() == left {
                return self.mismatch(&items[0], element);
            }
        }
        let ty = self.program.array_of(element, length.max(first.len() as u32));
        let rest =
            (first.len() < length as usize).then(|| self.part(items, element, span)).transpose()?;
        let rest = rest.map(|rest| {
            if matches!(rest.kind, ExprKind::Int(0)) {
                prvalue(ExprKind::Zero, element, span)
            } else {
                rest
            }
        });
        Ok(prvalue(ExprKind::Elements { first, rest, index: None }, ty, span))
    }

    fn fields(&mut self, items: &mut VecDeque<Expr>, ty: Type, span: Span) -> Result<Expr> {
        let class = ty.class().expect("an aggregate is an array or a class");
        let first_field = usize::from(self.program[class].base.is_some());
        let mut values = Vec::new();
        if let Some(base) = self.program[class].base
            && let Some(first) = items.pop_front()
        {
            items.push_front(self.unelided(first, TypeKind::Class(base).into()));
        }
        for (index, part) in self.part_types(class).into_iter().enumerate() {
            let default = index
                .checked_sub(first_field)
                .filter(|_| items.is_empty())
                .and_then(|field| self.facts(class).fields[field].default.clone());
            values.push(match default {
                Some(default) => prvalue(ExprKind::Default(self.apply(default, span)?), part, span),
                None => self.part(items, part, span)?,
            });
        }
        Ok(prvalue(ExprKind::Aggregate(values), ty, span))
    }

    /// Clang never builds a value of the type `base` in the place of a base, or for a delegating constructor.
    pub(super) fn unelided(&self, mut value: Expr, base: Type) -> Expr {
        match &mut value.kind {
            _ if value.ty.kind == base.kind => return self.materialized(value),
            ExprKind::Aggregate(items) if value.ty == Type::VOID && items.len() == 1 => {
                let only = items.remove(0);
                items.push(self.unelided(only, base));
            }
            _ => {}
        }
        value
    }

    /// A part of an aggregate. If that is one too, its braces may be left out.
    fn part(&mut self, items: &mut VecDeque<Expr>, ty: Type, span: Span) -> Result<Expr> {
        let Some(item) = items.pop_front() else {
            return if self.is_aggregate(ty) {
                self.aggregate(items, ty, span)
            } else {
                self.default_value(ty, true, span)
            };
        };

        self.refuse_narrowing(&item, ty)?;
        if !self.is_aggregate(ty)
            || braces(&item).is_some()
            || self.is_whole(&item, ty)
            || self.cost(&item, ty, Allow::Implicit).is_some()
        {
            return self.convert(item, ty);
        }
        items.push_front(item);
        self.aggregate(items, ty, span)
    }

    /// An array of characters, from a string literal.
    pub(super) fn characters(&mut self, value: Expr, ty: Type) -> Result<Expr> {
        let element = self.program.inner(ty);
        let span = value.span;
        let (
            ExprKind::String(bytes),
            TypeKind::Int(int @ (Int::Char | Int::SignedChar | Int::UnsignedChar)),
        ) = (&value.kind, element.kind)
        else {
            return self.mismatch(&value, ty);
        };
        let character = |&byte: &u8| prvalue(ExprKind::Int(int.wrap(byte.into())), element, span);
        let list = prvalue(
            ExprKind::Aggregate(bytes.iter().chain(&[0]).map(character).collect()),
            Type::VOID,
            span,
        );
        self.list(list, ty, Allow::Implicit)
    }
}
