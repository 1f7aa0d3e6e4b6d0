//! Turns a function into instructions. An op that cannot be run fails only if it is reached.

use rustc_hash::FxHashMap;

use super::code::{Action, Call, Code, Exceptional, Instruction, Local};
use super::routes::Routes;
use super::symbols::Image;
use super::types::{Shape, Type};
use super::value::Value;
use crate::dialect::Special;
use crate::dialect::cir::decode::{self, Operation, Slot, operation};
use crate::dialect::cir::view;
use crate::dialect::cir::{Kind, kind};
use crate::exec::trace::Life;
use crate::exec::{ABORTED, Result, UNDEFINED, stop, unsupported};
use crate::ir::{Function, Op, OpId, ValueId};

pub fn compile(image: &mut Image<'_>, f: &Function) -> Result<Code> {
    let routes = Routes::new(f);
    let mut compiler =
        Compiler { image, f, routes, code: Code::default(), locals: FxHashMap::default() };
    for &param in compiler.routes.params() {
        let is_pointer = matches!(compiler.ty(param)?.shape, Shape::Pointer | Shape::Text);
        let target = is_pointer.then(|| compiler.pointee(param)).transpose()?;
        compiler.code.params.push(target);
    }

    for op in compiler.routes.ops.clone() {
        let instruction = compiler.instruction(op)?;
        compiler.code.instructions.push(instruction);
    }
    Ok(compiler.routes.finish(compiler.code))
}

struct Compiler<'a, 'm> {
    image: &'a mut Image<'m>,
    f: &'a Function,
    routes: Routes<'a>,
    code: Code,
    /// For each alloca, its index among the locals.
    locals: FxHashMap<ValueId, usize>,
}

impl Compiler<'_, '_> {
    fn ty(&mut self, value: ValueId) -> Result<Type> {
        self.image.types.named(&self.f[value].ty)
    }

    fn pointee(&mut self, value: ValueId) -> Result<Type> {
        self.image.types.pointee(&self.f[value].ty)
    }

    fn number_type(&mut self, value: ValueId) -> Result<Type> {
        let ty = self.ty(value)?;
        if !ty.is_scalar() {
            return Err(unsupported(&format!("arithmetic on `{}`", self.f[value].ty)));
        }
        Ok(ty)
    }

    fn instruction(&mut self, id: OpId) -> Result<Instruction> {
        let op = &self.f[id];
        let [operands, results] = [op.operands(), op.results()]
            .map(|values| values.iter().map(|&value| self.routes.register(value)).collect());

        let mut edges = self.routes.successors(id);
        let first = op.operands().first().map_or(Ok(Type::POINTER), |&value| self.ty(value))?;
        let action = self.routes.route(id, first, &mut edges).unwrap_or_else(|| self.action(id));
        if edges.is_empty() && matches!(action, Ok(Action::Call(_))) {
            edges.push(self.routes.after(id));
        }

        let action = action.unwrap_or_else(Action::Fail);
        let guard = self.routes.guard(id);
        Ok(Instruction { action, operands, results, edges, guard, span: op.span })
    }

    fn action(&mut self, id: OpId) -> Result<Action> {
        let op = &self.f[id];
        let unknown = || unsupported(&format!("`{}`", op.name));
        if is_call(op) {
            return Ok(Action::Call(Box::new(self.call(op)?)));
        } else if !op.regions().is_empty() {
            return Err(unknown());
        }

        Ok(match (operation(op), op.results(), op.operands()) {
            (Operation::Nothing, ..) => Action::Nothing,
            (Operation::Placeholder, [_], _) => Action::Constant(Value::Scalar(0)),
            (Operation::Identity, [_], [_, ..]) => Action::Convert(None),
            (Operation::Trap, ..) => {
                let message = "this traps, as a function does that ends without its `return`";
                return Err(stop(UNDEFINED, message));
            }
            (Operation::Unreachable, ..) => {
                return Err(stop(UNDEFINED, "this is marked as unreachable, and is reached"));
            }
            (Operation::Terminate, ..) => {
                let message =
                    "an exception may not pass here, so `std::terminate` ends the program";
                return Err(stop(ABORTED, message));
            }

            (Operation::Alloca(slot), &[address], []) => self.local(id, slot, address)?,
            (Operation::Alloca(slot), &[address], _) => {
                Action::Reserve(title(slot).into(), self.pointee(address)?.size)
            }
            (Operation::EndLifetime, _, [address, ..]) => self.end_lifetime(*address),
            (Operation::Built, _, &[object]) => self.built(object)?,
            (Operation::Load, &[result], &[address, ..]) if self.is_lent(result, address)? => {
                Action::Lend
            }
            (Operation::Load, &[result], _) => Action::Load(self.ty(result)?),
            (Operation::Store, _, &[value, ..]) => Action::Store(self.ty(value)?.size),
            (Operation::Copy, _, &[source, ..]) => Action::Copy(self.pointee(source)?.size),
            (Operation::InitCatchParam { is_reference: true }, _, [_, _]) => {
                Action::Store(Type::POINTER.size)
            }
            (Operation::InitCatchParam { .. }, _, &[_, variable]) => {
                Action::Copy(self.pointee(variable)?.size)
            }

            (Operation::Const(attribute), &[result], _) => {
                let ty = self.ty(result)?;
                Action::Constant(self.image.constant(attribute, ty, op.span)?)
            }
            (Operation::Cast, &[result], &[operand, ..]) => {
                self.number_type(operand)?;
                let to = self.number_type(result)?;
                if to.shape == Shape::Bool { Action::IsNonzero } else { Action::Convert(Some(to)) }
            }
            (Operation::Compare(orders), _, &[left, ..]) => {
                Action::Compare(orders, self.number_type(left)?)
            }
            (Operation::Select, [_], [_, _, _]) => Action::Select,
            (Operation::Arithmetic(arithmetic), &[result, ..], _) => {
                Action::Compute(arithmetic, self.number_type(result)?)
            }

            (Operation::Address { symbol, path }, &[result], []) => {
                Action::Constant(Value::Scalar(self.address(symbol, &path, result)?))
            }
            (Operation::Member(index), [_], &[record]) => {
                let record = self.pointee(record)?;
                Action::Offset(self.image.types.part(record, index)?.0, false)
            }
            (Operation::ClassOffset(bytes), [_], [_]) => Action::Offset(bytes, true),
            (Operation::TableEntry(index), [_], [_]) => {
                Action::Offset(index.wrapping_mul(Type::POINTER.size), false)
            }
            (Operation::Stride, &[result], [_, _]) => Action::Stride(self.pointee(result)?.size),
            (Operation::Distance, [_], &[left, _]) => {
                Action::Distance(self.pointee(left)?.size.max(1))
            }

            (other, ..) => Action::Exception(self.exceptional(other, op)?.ok_or_else(unknown)?),
        })
    }

    fn address(&mut self, symbol: &str, path: &[u64], result: ValueId) -> Result<u64> {
        let target = self.image.types.target(&self.f[result].ty);
        if matches!(decode::ty(self.image.module, target), decode::Type::Function) {
            return self.image.function(symbol);
        }
        let guess = self.pointee(result)?;
        self.image.global(symbol, path, guess)
    }

    fn local(&mut self, alloca: OpId, slot: Slot<'_>, address: ValueId) -> Result<Action> {
        let f = self.f;
        let ty = self.pointee(address)?;
        let uses = f[address].uses().iter();
        let stores = uses.filter(|used| kind(&f[used.op]) == Kind::Store && used.index == 1);
        let mut stored = stores.map(|used| self.routes.register(f[used.op].operands()[0]));
        let param = stored.find(|&register| register < self.code.params.len());

        // If no pointer to it is ever made, nothing can tell when its storage ends.
        let index = self.code.locals.len();
        let is_result = slot == Slot::Result;
        let is_hidden = ty.is_scalar() && view::is_private_slot(f, address);
        let may_end_early = param.is_none() && !is_result && !is_hidden;
        let has_marker =
            f[address].uses().iter().any(|used| kind(&f[used.op]) == Kind::LifetimeEnd);
        let is_scoped = may_end_early && (self.routes.confine(alloca, index) || has_marker);

        self.locals.insert(address, index);
        self.code.locals.push(Local {
            register: self.routes.register(address),
            title: title(slot).into(),
            ty,
            span: f[alloca].span,
            param,
            is_result,
            is_scoped,
        });
        Ok(Action::Nothing)
    }

    fn end_lifetime(&self, address: ValueId) -> Action {
        let local = self.locals.get(&address).filter(|&&local| self.code.locals[local].is_scoped);
        local.map_or(Action::Nothing, |&local| Action::EndStorage(local))
    }

    fn built(&mut self, object: ValueId) -> Result<Action> {
        let module = self.image.module;
        let mut class = self.image.types.target(&self.f[object].ty);
        let whole = self.image.types.named(class)?;
        while let decode::Type::Array { element, .. } = decode::ty(module, class) {
            class = element;
        }
        let life = self.life(class, true)?;
        Ok(Action::Built(whole.size / life.size.max(1), Box::new(life)))
    }

    fn life(&mut self, class: &str, begins: bool) -> Result<Life> {
        let size = self.image.types.named(class)?.size;
        Ok(Life { begins, class: decode::class_name(self.image.module, class).to_owned(), size })
    }

    /// Whether `loaded` is an object that was built only to be an argument.
    fn is_lent(&mut self, loaded: ValueId, address: ValueId) -> Result<bool> {
        let f = self.f;
        let source = f[address].defining_op().map(|op| operation(&f[op]));
        Ok(matches!(source, Some(Operation::Alloca(Slot::Argument)))
            && matches!(f[loaded].uses(), [only] if is_call(&f[only.op]))
            && !self.ty(loaded)?.is_scalar())
    }

    fn call(&mut self, op: &Op) -> Result<Call> {
        let module = self.image.module;
        let passed = view::arguments(op);
        let mut arguments = Vec::new();
        for &argument in passed {
            arguments.push((self.routes.register(argument), self.ty(argument)?));
        }

        let class = passed.first().map(|&this| self.image.types.target(&self.f[this].ty));
        let life = match module.special(op).zip(class) {
            Some((special, class)) if module.needs_destructor(class) == Some(true) => {
                Some(self.life(class, special == Special::Constructor)?)
            }
            _ => None,
        };

        Ok(Call {
            callee: view::callee(op).map(|symbol| self.image.function(symbol)).transpose()?,
            arguments,
            destination: self.destination(op)?,
            life,
            never_returns: module.never_returns(op),
        })
    }

    /// The register with the address that the object from `call` is stored at next.
    fn destination(&mut self, call: &Op) -> Result<Option<usize>> {
        let f = self.f;
        let next = call.successors().first().map_or(call.next(), |to| f[to.block].first_op());
        Ok(match (call.results(), next.map(|next| (kind(&f[next]), f[next].operands()))) {
            (&[result], Some((Kind::Store, &[value, address])))
                if value == result && !self.ty(result)?.is_scalar() =>
            {
                Some(self.routes.register(address))
            }
            _ => None,
        })
    }

    fn exceptional(&mut self, operation: Operation<'_>, op: &Op) -> Result<Option<Exceptional>> {
        Ok(Some(match (operation, op.results()) {
            (Operation::AllocateException, &[object]) => {
                Exceptional::Allocate(self.pointee(object)?.size)
            }
            (Operation::Throw { ty, destructor }, _) => {
                let destructor =
                    destructor.map(|symbol| self.image.function(symbol)).transpose()?;
                Exceptional::Throw(ty.to_owned(), destructor)
            }
            (Operation::Land(types), _) => {
                // A type has the number of its address.
                let numbered = |symbol: &str| {
                    self.image.global(symbol, &[], Type::POINTER).map(|at| (symbol.to_owned(), at))
                };
                Exceptional::Land(types.into_iter().map(numbered).collect::<Result<_>>()?)
            }
            (Operation::Rethrow, _) => Exceptional::Rethrow,
            (Operation::Resume, _) => Exceptional::Resume,
            (Operation::BeginCatch, _) => Exceptional::BeginCatch,
            (Operation::CatchParam, _) => Exceptional::CatchParam,
            (Operation::EndCatch, _) => Exceptional::EndCatch,
            _ => return Ok(None),
        }))
    }
}

fn is_call(op: &Op) -> bool {
    matches!(kind(op), Kind::Call | Kind::TryCall)
}

/// What the user calls it.
fn title(slot: Slot<'_>) -> &str {
    match slot {
        Slot::Result => "the result",
        Slot::Argument | Slot::Temporary => "a temporary",
        Slot::Unnamed => "an unnamed variable",
        Slot::Named(name) => name,
    }
}
