//! Names and types: from the syntax tree to a [`Program`].
//!
//! One pass in the order of the text, except that the bodies of methods wait for the end of their class.
//! Constants are folded as expressions are built, so a constant expression is one that came out as a literal.
//! It rejects what it cannot give a meaning to, which is less than all that C++ forbids.

mod call;
mod class;
mod conversion;
mod declaration;
mod expression;
mod function;
mod initialize;
mod jumps;
mod operator;
mod ranking;
mod scope;
mod special;
mod statement;
mod typing;
mod variable;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::ast::{self, Access};
use super::program::*;
use super::types::Type;
use super::{Result, invalid};
use crate::text::{Finding, MAX_NESTING, Span};
use function::Frame;
use scope::{Scope, ScopeId};

pub fn resolve(library: &[ast::Declaration], unit: &[ast::Declaration]) -> Result<Program> {
    let mut resolver = Resolver { is_library: true, ..Resolver::default() };
    let builtins = resolver.new_scope(None, Owner::Global);
    resolver.scope = builtins;
    resolver.declarations(library)?;
    resolver.is_library = false;
    resolver.scope = resolver.new_scope(None, Owner::Global);
    resolver.share_library(builtins);
    resolver.declarations(unit)?;
    let Resolver { mut program, callables, mut inline_startup, .. } = resolver;
    inline_startup.append(&mut program.startup);
    program.startup = inline_startup;
    let is_unknown = |(function, callable): (&Function, &Callable)| {
        callable.is_used && function.body.is_none() && !function.is_noexcept
    };
    program.may_throw |= program.functions.iter().zip(&callables).any(is_unknown);
    Ok(program)
}

#[derive(Default)]
struct Resolver<'a> {
    program: Program,
    scopes: Vec<Scope>,
    scope: ScopeId,
    /// Beside the program's classes, enums and functions, what only resolution needs to know of them.
    members: Vec<Members>,
    enum_scopes: Vec<ScopeId>,
    callables: Vec<Callable>,
    frame: Frame,
    /// Bodies that wait until this many classes have ended.
    waiting: Vec<(FunctionId, &'a ast::Item, ScopeId)>,
    open_classes: usize,
    /// Clang initializes inline variables before all others.
    inline_startup: Vec<(VariableId, Expr)>,
    is_library: bool,
    is_unmangled: bool,
    /// Running counts: of calls and throws that may raise an exception, and of work that is not bounded by
    /// the length of the text.
    throws: usize,
    work: usize,
    ordinals: FxHashMap<(Owner, CompactString), u32>,
}

#[derive(Default)]
struct Members {
    scope: ScopeId,
    fields: Vec<FieldFacts>,
    is_aggregate: bool,
    /// Friends are not told apart: a class that has any is open to all.
    has_friends: bool,
    /// Value-initializing it is all zeros.
    is_plain: bool,
    /// The ABI would put the fields of a derived class into its last bytes, as we do not.
    has_spare_tail: bool,
    has_other_size: bool,
    /// It is a standard exception or derives from one, and would have virtual functions.
    is_exception: bool,
}

#[derive(Default)]
struct FieldFacts {
    default: Option<Preset>,
    is_mutable: bool,
}

#[derive(Default)]
struct Callable {
    /// One for each parameter.
    defaults: Vec<Option<Preset>>,
    access: Access,
    is_explicit: bool,
    is_deleted: bool,
    /// Implicit, or `= default` in its class.
    is_defaulted: bool,
    is_trivial: bool,
    is_used: bool,
}

/// A default argument or a default member initializer, which is copied to wherever it applies.
#[derive(Clone)]
struct Preset {
    value: Expr,
    throws: usize,
    /// How many other presets it holds copies of.
    size: usize,
}

impl Resolver<'_> {
    /// A few lines can ask for exponentially many initializers, or trial conversions.
    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > 2_000_000 { too_large(span) } else { Ok(()) }
    }

    fn preset(&mut self, make: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Preset> {
        let throws = self.throws;
        let work = self.work;
        let value = make(self)?;
        let preset = Preset {
            value,
            throws: std::mem::replace(&mut self.throws, throws) - throws,
            size: self.work - work,
        };
        if preset.size > MAX_NESTING { too_large(preset.value.span) } else { Ok(preset) }
    }

    fn apply(&mut self, preset: Preset, span: Span) -> Result<Expr> {
        self.throws += preset.throws.min(1);
        self.spend(preset.size + 1, span).map(|()| preset.value)
    }

    fn layout(&self, ty: Type, span: Span) -> Result<(u64, u64)> {
        match self.program.layout(ty) {
            Some((size, _)) if size > u32::MAX.into() => Err(Box::new(Finding::error(
                "limit",
                span,
                "this is larger than the limit of 4 GiB",
            ))),
            Some(layout) => Ok(layout),
            None => {
                invalid(span, format!("the type `{}` is incomplete here", self.program.spell(ty)))
            }
        }
    }
}

fn too_large<T>(span: Span) -> Result<T> {
    Err(Box::new(Finding::error(
        "limit",
        span,
        "this expands to more initializers than the limit allows",
    )))
}

fn node(kind: ExprKind, ty: Type, category: Category, span: Span) -> Expr {
    Box::new(Node { kind, ty, category, span })
}

fn lvalue(kind: ExprKind, ty: Type, span: Span) -> Expr {
    node(kind, ty, Category::Lvalue, span)
}

/// Only objects keep their `const` as values.
fn prvalue(kind: ExprKind, ty: Type, span: Span) -> Expr {
    node(kind, if ty.is_object() { ty } else { ty.plain() }, Category::Prvalue, span)
}

fn stmt(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind: Box::new(kind), span }
}

fn constant(expr: &Expr) -> Option<i128> {
    if let ExprKind::Int(value) = expr.kind { Some(value) } else { None }
}

/// A list in braces has no type until it initializes something. Until then it is a `void` aggregate.
fn braces(expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Aggregate(items) if expr.ty == Type::VOID => Some(items),
        _ => None,
    }
}
