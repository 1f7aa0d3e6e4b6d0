//! Reads what each op computes from its text. An op that cannot be read fails only if it is reached.

use super::code::{Action, Call, Code, Exceptional, Instruction, Local, Operator};
use super::memory::Value;
use super::routes::Routes;
use super::symbols::Image;
use super::types::{Shape, Type};
use super::{ABORTED, Result, UNDEFINED, stop, unsupported};
use crate::dialect::cir::{self, Kind, has_word, inside, items, kind, quoted_name, symbol_in};
use crate::ir::{Function, Op, OpId, ValueId};

pub fn decode(image: &mut Image<'_>, f: &Function) -> Result<Code> {
    let mut decoder = Decoder { image, f, routes: Routes::new(f), code: Code::default() };
    for &param in decoder.routes.params() {
        let is_pointer = matches!(decoder.ty(param)?.shape, Shape::Pointer | Shape::Text);
        let target = is_pointer.then(|| decoder.pointee(param)).transpose()?;
        decoder.code.params.push(target);
    }
    for op in decoder.routes.ops.clone() {
        let instruction = decoder.instruction(op)?;
        decoder.code.instructions.push(instruction);
    }
    Ok(decoder.routes.finish(decoder.code))
}

struct Decoder<'a, 'm> {
    image: &'a mut Image<'m>,
    f: &'a Function,
    routes: Routes<'a>,
    code: Code,
}

impl Decoder<'_, '_> {
    fn ty(&mut self, value: ValueId) -> Result<Type> {
        self.image.types.named(&self.f[value].ty)
    }

    fn pointee(&mut self, value: ValueId) -> Result<Type> {
        self.image.types.pointee(&self.f[value].ty)
    }

    fn number_type(&mut self, value: ValueId) -> Result<Type> {
        let ty = self.ty(value)?;
        if ty.is_scalar() {
            Ok(ty)
        } else {
            Err(unsupported(&format!("arithmetic on `{}`", self.f[value].ty)))
        }
    }

    fn instruction(&mut self, id: OpId) -> Result<Instruction> {
        let op = &self.f[id];
        let [operands, results] = [op.operands(), op.results()]
            .map(|values| values.iter().map(|&value| self.routes.register(value)).collect());
        let mut edges = self.routes.successors(id);
        let first = op.operands().first().map_or(Ok(Type::POINTER), |&value| self.ty(value))?;
        let action = self.routes.route(id, first, &mut edges).unwrap_or_else(|| self.action(op));
        if edges.is_empty() && matches!(action, Ok(Action::Call(_))) {
            edges.push(self.routes.after(id));
        }
        let (action, guard) = (action.unwrap_or_else(Action::Fail), self.routes.guard(id));
        Ok(Instruction { action, operands, results, edges, guard, span: op.span })
    }

    fn action(&mut self, op: &Op) -> Result<Action> {
        let name = op.name.strip_prefix("cir.").unwrap_or_default();
        if let Some(exceptional) = self.exceptional(op, name)? {
            return Ok(Action::Exception(exceptional));
        }
        Ok(match (name, op.results(), op.operands()) {
            _ if matches!(kind(op), Kind::Call | Kind::TryCall) => {
                Action::Call(Box::new(self.call(op)?))
            }
            _ if !op.regions().is_empty() => return Err(unsupported(&format!("`{}`", op.name))),
            ("eh.terminate", ..) => {
                return Err(stop(
                    ABORTED,
                    "an exception may not pass here, so `std::terminate` ends the program",
                ));
            }
            ("trap", ..) => {
                return Err(stop(
                    UNDEFINED,
                    "this traps, as a function does that ends without its `return`",
                ));
            }
            ("unreachable", ..) => {
                return Err(stop(UNDEFINED, "this is marked as unreachable, and is reached"));
            }
            ("label" | "lifetime.start" | "lifetime.end" | "begin_cleanup" | "end_cleanup", ..) => {
                Action::Nothing
            }
            ("stacksave" | "stack_save" | "is_constant", [_], _) => {
                Action::Constant(Value::Scalar(0))
            }
            ("stackrestore" | "stack_restore" | "assume", [], _) => Action::Nothing,
            ("alloca", &[slot], count) => self.alloca(op, slot, !count.is_empty())?,
            ("const" | "cst", &[result], _) => {
                let ty = self.ty(result)?;
                Action::Constant(self.image.constant(cir::attribute(op), ty, op.span)?)
            }
            ("load", &[result], &[address, ..]) if self.is_lent(result, address)? => Action::Lend,
            ("load", &[result], _) => Action::Load(self.ty(result)?),
            ("store", _, &[value, ..]) => Action::Store(self.ty(value)?.size),
            ("copy", _, &[source, ..]) => Action::Copy(self.pointee(source)?.size),
            ("init_catch_param", _, [_, _]) if has_word(op, "reference") => Action::Store(8),
            ("init_catch_param", _, &[_, variable]) => Action::Copy(self.pointee(variable)?.size),
            ("cast", &[result], &[operand, ..]) => {
                let (_, to) = (self.number_type(operand)?, self.number_type(result)?);
                if to.shape == Shape::Bool { Action::IsNonzero } else { Action::Convert(Some(to)) }
            }
            ("cmp", _, &[left, ..]) => {
                let holding = [["lt", "le", "ne"], ["eq", "le", "ge"], ["gt", "ge", "ne"]];
                Action::Compare(
                    holding.map(|names| names.contains(&cir::operator(op))),
                    self.number_type(left)?,
                )
            }
            ("select", [_], [_, _, _]) => Action::Select,
            ("expect" | "vtable.get_vptr", [_], [_, ..]) => Action::Convert(None),
            (_, &[result, ..], operands) => {
                match operator(op).filter(|&(_, count)| count == operands.len()) {
                    Some((operator, _)) => Action::Compute(operator, self.number_type(result)?),
                    None => self.address(op, name, result)?,
                }
            }
            _ => return Err(unsupported(&format!("`{}`", op.name))),
        })
    }

    fn address(&mut self, op: &Op, name: &str, result: ValueId) -> Result<Action> {
        let index = inside(op.text(), "[").and_then(cir::integer).unwrap_or(0) as u64;
        let named = |key: &str| {
            op.text().split_once(key).and_then(|(_, rest)| cir::integer(rest)).map(|n| n as u64)
        };
        Ok(match (name, op.operands(), cir::symbol(op)) {
            (
                "get_global" | "eh.typeid" | "vtable.address_point" | "vtt.address_point",
                [],
                Some(symbol),
            ) => {
                let path: Vec<_> = named("index =").into_iter().chain(named("offset =")).collect();
                let guess = self.pointee(result)?;
                let is_function =
                    cir::pointee(&self.f[result].ty).is_some_and(|ty| ty.starts_with("!cir.func"));
                let address = if is_function {
                    self.image.function(symbol)
                } else {
                    self.image.global(symbol, &path, guess)
                };
                Action::Constant(Value::Scalar(address?))
            }
            ("get_member", &[record], _) => {
                let record = self.pointee(record)?;
                Action::Offset(self.image.types.part(record, index)?.0, false)
            }
            ("base_class_addr", [_], _) => Action::Offset(index, true),
            ("derived_class_addr", [_], _) => Action::Offset(index.wrapping_neg(), true),
            ("vtable.get_virtual_fn_addr", [_], _) => Action::Offset(index.wrapping_mul(8), false),
            ("vtt.address_point", [_], _) => {
                Action::Offset(named("offset =").unwrap_or(0).wrapping_mul(8), false)
            }
            ("ptr_stride" | "get_element", [_, _], _) => Action::Stride(self.pointee(result)?.size),
            ("ptr_diff", &[left, _], _) => Action::Distance(self.pointee(left)?.size.max(1)),
            _ => return Err(unsupported(&format!("`{}`", op.name))),
        })
    }

    fn alloca(&mut self, op: &Op, slot: ValueId, is_counted: bool) -> Result<Action> {
        let (f, name, ty) = (self.f, quoted_name(op).into(), self.pointee(slot)?);
        if is_counted {
            return Ok(Action::Reserve(name, ty.size));
        }
        let stores = f[slot]
            .uses()
            .iter()
            .filter(|used| kind(&f[used.op]) == Kind::Store && used.index == 1);
        let mut stored = stores.map(|used| self.routes.register(f[used.op].operands()[0]));
        let param = stored.find(|&register| register < self.code.params.len());
        self.code.locals.push(Local {
            register: self.routes.register(slot),
            name,
            ty,
            span: op.span,
            param,
        });
        Ok(Action::Nothing)
    }

    /// Whether `loaded` is an object that was built only to be an argument.
    fn is_lent(&mut self, loaded: ValueId, address: ValueId) -> Result<bool> {
        let (f, slot) = (self.f, cir::definition(self.f, address, Kind::Alloca));
        Ok(slot.is_some_and(|slot| quoted_name(slot).starts_with("agg.tmp"))
            && matches!(f[loaded].uses(), [only] if matches!(kind(&f[only.op]), Kind::Call | Kind::TryCall))
            && !self.ty(loaded)?.is_scalar())
    }

    fn call(&mut self, op: &Op) -> Result<Call> {
        let (f, module, mut arguments) = (self.f, self.image.module, Vec::new());
        for &argument in cir::arguments(op) {
            arguments.push((self.routes.register(argument), self.ty(argument)?));
        }
        let next = op.successors().first().map_or(op.next(), |normal| f[normal.block].first_op());
        let destination =
            match (op.results(), next.map(|next| (kind(&f[next]), f[next].operands()))) {
                (&[result], Some((Kind::Store, &[value, address])))
                    if value == result && !self.ty(result)?.is_scalar() =>
                {
                    Some(self.routes.register(address))
                }
                _ => None,
            };
        let class = cir::arguments(op).first().and_then(|&this| cir::pointee(&f[this].ty));
        let life = match module.special(op).zip(class) {
            Some((special, class)) if module.needs_destructor(class) => Some((
                (special, class_name(module.resolve(class))),
                self.image.types.named(class)?.size,
            )),
            _ => None,
        };
        let callee = cir::callee(op).map(|symbol| self.image.function(symbol)).transpose()?;
        Ok(Call { callee, arguments, destination, life, never_returns: module.never_returns(op) })
    }

    fn exceptional(&mut self, op: &Op, name: &str) -> Result<Option<Exceptional>> {
        // A type has the number of its address.
        let mut numbered = |symbol: &str| {
            self.image.global(symbol, &[], Type::POINTER).map(|at| (symbol.to_owned(), at))
        };
        Ok(Some(match (name, op.results(), op.operands()) {
            ("alloc.exception", &[object], _) => Exceptional::Allocate(self.pointee(object)?.size),
            ("throw" | "try_throw", _, []) => Exceptional::Rethrow,
            ("throw" | "try_throw", ..) => {
                let mut symbols = items(op.text()).filter_map(symbol_in);
                let ty = symbols.next().unwrap_or_default().to_owned();
                Exceptional::Throw(
                    ty,
                    symbols.next().map(|symbol| self.image.function(symbol)).transpose()?,
                )
            }
            ("eh.initiate" | "eh.inflight_exception", ..) => {
                let types = items(inside(op.text(), "[").unwrap_or_default()).filter_map(symbol_in);
                Exceptional::Land(types.map(&mut numbered).collect::<Result<_>>()?)
            }
            ("resume" | "resume.flat", ..) => Exceptional::Resume,
            ("begin_catch", ..) => Exceptional::BeginCatch,
            ("end_catch", ..) => Exceptional::EndCatch,
            ("catch_param", ..) if has_word(op, "end") => Exceptional::EndCatch,
            ("catch_param", ..) => Exceptional::CatchParam,
            _ => return Ok(None),
        }))
    }
}

/// With the number of its operands.
fn operator(op: &Op) -> Option<(Operator, usize)> {
    Some(match cir::operator(op).trim_end_matches(".overflow") {
        "add" => (Operator::Add, 2),
        "sub" => (Operator::Sub, 2),
        "mul" => (Operator::Mul, 2),
        "div" => (Operator::Div, 2),
        "rem" => (Operator::Rem, 2),
        "and" => (Operator::And, 2),
        "or" => (Operator::Or, 2),
        "xor" => (Operator::Xor, 2),
        "left" => (Operator::Left, 2),
        "right" => (Operator::Right, 2),
        "max" => (Operator::Max, 2),
        "min" => (Operator::Min, 2),
        "plus" => (Operator::Add, 1),
        "inc" => (Operator::Inc, 1),
        "dec" => (Operator::Dec, 1),
        "minus" => (Operator::Minus, 1),
        "not" => (Operator::Not, 1),
        _ => return None,
    })
}

/// From its definition, or else from its alias.
fn class_name(record: &str) -> String {
    let aliased = record.trim_start_matches("!rec_").trim_start_matches("!ty_");
    record.split('"').nth(1).unwrap_or(aliased).to_owned()
}
