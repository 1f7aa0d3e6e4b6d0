//! What constructors and destructors do besides their bodies, and the members that C++ writes by itself.
//!
//! Such a member is deleted if its body cannot be made, trivial if that body runs no code, and `noexcept`
//! if nothing in it throws.

use super::initialize::Init;
use super::scope::{CONSTRUCTORS, DESTRUCTOR, Entity};
use super::{Resolver, node, prvalue, stmt};
use crate::cpp::ast;
use crate::cpp::program::*;
use crate::cpp::types::{Int, Signature, Type, TypeKind};
use crate::cpp::{Result, invalid, unsupported};
use crate::text::Span;

const ASSIGNMENTS: &str = "operator=";

#[derive(Clone, Copy, PartialEq)]
pub enum Special {
    Default,
    Copy { is_move: bool },
    Assign { is_move: bool },
    Destroy,
}

impl<'a> Resolver<'a> {
    pub(super) fn special_kind(&self, id: FunctionId) -> Option<Special> {
        let Function { role, signature, name, .. } = &self.program[id];
        let source = signature
            .params
            .first()
            .filter(|&&ty| self.program.without_reference(ty).class() == role.class());
        let is_move =
            source.map(|ty| matches!(ty.kind, TypeKind::Reference { is_rvalue: true, .. }));
        let takes_one = self.callable(id).defaults.iter().skip(1).all(Option::is_some);
        match (role, is_move) {
            (Role::Destructor(_), _) => Some(Special::Destroy),
            (Role::Constructor(_), _) if signature.params.is_empty() => Some(Special::Default),
            (Role::Constructor(_), Some(is_move)) if takes_one => Some(Special::Copy { is_move }),
            (Role::Method(_), Some(is_move)) if name.text == ASSIGNMENTS => {
                Some(Special::Assign { is_move })
            }
            _ => None,
        }
    }

    fn specials(&self) -> Vec<(FunctionId, Special)> {
        let all = [DESTRUCTOR, CONSTRUCTORS, ASSIGNMENTS]
            .into_iter()
            .flat_map(|key| self.own_functions(self.scope, key));
        all.filter_map(|id| Some((id, self.special_kind(id)?))).collect()
    }

    /// For the class that is the current scope.
    pub(super) fn special_members(&mut self, class: ClassId) -> Result<()> {
        let declared: Vec<_> = self.specials().into_iter().map(|(_, kind)| kind).collect();
        let copies = [Special::Copy { is_move: false }, Special::Assign { is_move: false }];
        let moves = [Special::Copy { is_move: true }, Special::Assign { is_move: true }];
        if self.own(self.scope, CONSTRUCTORS).is_none() {
            self.declare_implicit(class, Special::Default)?;
        }
        for kind in
            copies.into_iter().chain([Special::Destroy]).filter(|kind| !declared.contains(kind))
        {
            let id = self.declare_implicit(class, kind)?;
            self.callable_mut(id).is_deleted =
                kind != Special::Destroy && moves.iter().any(|kind| declared.contains(kind));
        }
        if declared.iter().all(|&kind| kind == Special::Default) {
            moves.into_iter().try_for_each(|kind| self.declare_implicit(class, kind).map(drop))?;
        }
        for (id, kind) in self.specials() {
            if self.callable(id).is_defaulted && !self.callable(id).is_deleted {
                self.define_defaulted(id)?;
            }
            let is_trivial = self.callable(id).is_trivial;
            self.program[class].is_pinned |=
                !is_trivial && matches!(kind, Special::Copy { .. } | Special::Destroy);
            if kind == Special::Destroy && !is_trivial {
                if self.callable(id).is_deleted {
                    return unsupported(self.program[id].name.span, "deleted destructors");
                }
                let may_throw = |ty| {
                    self.program.destructor(ty).is_some_and(|part| !self.program[part].is_noexcept)
                };
                self.program[id].is_noexcept &= !self.part_types(class).into_iter().any(may_throw);
                self.program[class].destructor = Some(id);
            }
        }
        Ok(())
    }

    fn declare_implicit(&mut self, class: ClassId, kind: Special) -> Result<FunctionId> {
        let ty = Type::from(TypeKind::Class(class));
        let span = self.program[class].name.span;
        let (key, role, result) = match kind {
            Special::Default | Special::Copy { .. } => {
                (CONSTRUCTORS, Role::Constructor(class), Type::VOID)
            }
            Special::Assign { .. } => {
                (ASSIGNMENTS, Role::Method(class), self.program.reference_to(ty, false))
            }
            Special::Destroy => (DESTRUCTOR, Role::Destructor(class), Type::VOID),
        };
        let params = match kind {
            Special::Copy { is_move } | Special::Assign { is_move } => {
                vec![self.program.reference_to(ty.const_if(!is_move), is_move)]
            }
            _ => Vec::new(),
        };
        let id =
            self.new_function(key, role, Signature { params, result, is_variadic: false }, span)?;
        self.callable_mut(id).is_defaulted = true;
        Ok(id)
    }

    fn define_defaulted(&mut self, id: FunctionId) -> Result<()> {
        let throws = self.throws;
        self.program[id].origin = Origin::Implicit;
        match self.synthesize(id) {
            Ok(is_trivial) => self.callable_mut(id).is_trivial = is_trivial,
            Err(error) if error.code == "limit" => return Err(error),
            Err(_) => self.callable_mut(id).is_deleted = true,
        }
        self.program[id].is_noexcept |= std::mem::replace(&mut self.throws, throws) == throws;
        Ok(())
    }

    /// Gives it the body of `= default`, and says whether that is trivial.
    pub(super) fn synthesize(&mut self, id: FunctionId) -> Result<bool> {
        let span = self.program[id].name.span;
        let (Some(kind), Some(class)) = (self.special_kind(id), self.program[id].role.class())
        else {
            return invalid(span, "only a special member can be `= default`");
        };
        let names = vec![("", span); self.program[id].signature.params.len()];
        self.with_body(id, &names, span, |this, params| match kind {
            Special::Default => this.build_parts(class, &[], span),
            Special::Destroy => Ok(this.destroy_parts(class, span)),
            Special::Copy { is_move } | Special::Assign { is_move } => {
                let mut source = this.variable(params[0], span);
                source.category = if is_move { Category::Xvalue } else { Category::Lvalue };
                this.transfer_parts(class, source, matches!(kind, Special::Assign { .. }))
            }
        })?;
        let is_trivial = |stmt: &Stmt| match &*stmt.kind {
            StmtKind::BuildPart { value, .. } if kind == Special::Default => {
                matches!(value.kind, ExprKind::Nothing)
            }
            StmtKind::BuildPart { value, .. } | StmtKind::Expr(value) => is_bitwise(value),
            other => matches!(other, StmtKind::Return { .. }),
        };
        Ok(self.program[id].body.iter().flat_map(|body| &body.block).all(is_trivial))
    }

    /// The places of the base and the fields of `object`. That of a reference is where its address is kept.
    fn parts(&mut self, class: ClassId, object: Expr) -> Vec<Expr> {
        let base = self.program[class].base.map(|base| self.upcast(object.clone(), base));
        base.into_iter()
            .chain(
                (0..self.program[class].fields.len())
                    .map(|index| self.slot(object.clone(), class, index)),
            )
            .collect()
    }

    fn own_parts(&mut self, class: ClassId, span: Span) -> Vec<Expr> {
        let this = self.this_object(TypeKind::Class(class).into(), span);
        self.parts(class, this)
    }

    pub(super) fn destroy_parts(&mut self, class: ClassId, span: Span) -> Vec<Stmt> {
        let parts = self
            .own_parts(class, span)
            .into_iter()
            .filter(|part| self.program.destructor(part.ty).is_some());
        parts.map(|part| stmt(StmtKind::DestroyPart(part), span)).collect()
    }

    pub(super) fn build_parts(
        &mut self,
        class: ClassId,
        written: &'a [(ast::Name, ast::Initializer)],
        span: Span,
    ) -> Result<Vec<Stmt>> {
        let mut places = self.own_parts(class, span);
        let first_field = usize::from(self.program[class].base.is_some());
        let mut given = vec![None; places.len()];
        for part @ (name, _) in written {
            let found = self
                .find_in(self.facts(class).scope, &name.last)
                .filter(|_| name.qualifiers.is_empty());
            let index = match found.map_or_else(|| self.look_up(name), |(entity, _)| Ok(entity))? {
                Entity::Field(owner, index) if owner == class => first_field + index,
                Entity::Type(ty) if first_field == 1 && ty.class() == self.program[class].base => 0,
                Entity::Type(ty) if ty.class() == Some(class) && written.len() == 1 => {
                    (places, given) = (vec![self.this_object(ty, span)], vec![None]);
                    0
                }
                _ => {
                    return invalid(
                        name.span,
                        format!("`{name}` is neither a field nor the base of this class"),
                    );
                }
            };
            if given[index].replace(part).is_some() {
                return invalid(name.span, format!("`{name}` is initialized twice"));
            }
        }
        let mut block = Vec::new();
        for (index, (place, given)) in places.into_iter().zip(given).enumerate() {
            let default = index
                .checked_sub(first_field)
                .and_then(|field| self.facts(class).fields.get(field)?.default.clone());
            let span = given.map_or(span, |(name, _)| name.span);
            let value = match (given, default) {
                (Some((_, initializer)), _) => {
                    let mut init = self.init(initializer)?;
                    if !matches!(place.kind, ExprKind::Field(..)) {
                        init = match init {
                            Init::Direct(values) => Init::Direct(
                                values
                                    .into_iter()
                                    .map(|value| self.unelided(value, place.ty))
                                    .collect(),
                            ),
                            Init::List(list) => Init::List(self.unelided(list, place.ty)),
                            other => other,
                        };
                    }
                    self.initialize(place.ty, init, span)?
                }
                (None, Some(default)) => self.apply(default, span)?,
                (None, None) => self.initialize(place.ty, Init::Default, span)?,
            };
            block.push(stmt(StmtKind::BuildPart { place, value }, span));
        }
        Ok(block)
    }

    /// Copies or moves each part of `source`.
    fn transfer_parts(
        &mut self,
        class: ClassId,
        source: Expr,
        is_assignment: bool,
    ) -> Result<Vec<Stmt>> {
        let span = source.span;
        let mut block = Vec::new();
        for (place, source) in
            self.own_parts(class, span).into_iter().zip(self.parts(class, source))
        {
            let kind = if is_assignment {
                self.assign_part(place, source)?
            } else {
                StmtKind::BuildPart { value: self.copy_part(source)?, place }
            };
            block.push(stmt(kind, span));
        }
        if is_assignment {
            let this = self.this_object(TypeKind::Class(class).into(), span);
            let result = self.program.reference_to(TypeKind::Class(class).into(), false);
            block.push(stmt(
                StmtKind::Return { value: Some(self.convert(this, result)?), named: None },
                span,
            ));
        }
        Ok(block)
    }

    fn element_at(&mut self, array: &Expr, index: VariableId) -> Expr {
        let index = self.variable(index, array.span);
        node(
            ExprKind::Element(array.clone(), self.rvalue(index)),
            self.program.inner(array.ty),
            array.category,
            array.span,
        )
    }

    fn copy_part(&mut self, source: Expr) -> Result<Expr> {
        let ty = source.ty.plain();
        let span = source.span;
        match ty.kind {
            TypeKind::Class(_) => self.initialize(ty, Init::Direct(vec![source]), span),
            TypeKind::Array(..) => {
                let index = self.hidden_variable("__i", Int::Long.into(), span);
                let element = self.element_at(&source, index);
                let rest = self.copy_part(element)?;
                let kind = if is_bitwise(&rest) {
                    ExprKind::Copy(source)
                } else {
                    ExprKind::Elements { first: Vec::new(), rest: Some(rest), index: Some(index) }
                };
                Ok(prvalue(kind, ty, span))
            }
            _ => Ok(prvalue(ExprKind::Load(source), ty, span)),
        }
    }

    fn assign_part(&mut self, target: Expr, source: Expr) -> Result<StmtKind> {
        let ty = target.ty;
        let span = target.span;
        let TypeKind::Array(_, length) = ty.kind else {
            if ty.is_reference() {
                return invalid(span, "a reference cannot be assigned");
            }
            let assignment = self.binary("=", target, source, span)?;
            return Ok(StmtKind::Expr(self.discarded(assignment)));
        };
        let index = self.hidden_variable("__i", Int::Long.into(), span);
        let (to, from) = (self.element_at(&target, index), self.element_at(&source, index));
        let body = self.assign_part(to, from)?;
        if matches!(&body, StmtKind::Expr(assignment) if is_bitwise(assignment)) {
            return Ok(StmtKind::Expr(node(
                ExprKind::Assign { target, value: source },
                ty,
                Category::Lvalue,
                span,
            )));
        }
        let number = |value: u32| prvalue(ExprKind::Int(value.into()), Int::Long.into(), span);
        let counter = self.variable(index, span);
        let condition = self.binary("<", counter.clone(), number(length), span)?;
        let step = Some(self.prefix("++", counter, span)?);
        let each = StmtKind::Loop(Loop {
            is_for: true,
            variable: None,
            condition,
            step,
            body: vec![stmt(body, span)],
        });
        Ok(StmtKind::Block(vec![stmt(StmtKind::Declare(index, number(0)), span), stmt(each, span)]))
    }
}

fn is_bitwise(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Copy(_) | ExprKind::Load(_) | ExprKind::Assign { .. })
}
