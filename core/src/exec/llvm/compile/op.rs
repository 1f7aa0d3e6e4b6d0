//! The instructions for one op.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Compiler;
use crate::dialect::llvm::view::{self, Access, Instruction, Metadata, Operand, Type};
use crate::exec::llvm::code::{Action, Clause, Input, Pad, SCRATCH, Source, Switch};
use crate::exec::llvm::computation::Computation;
use crate::exec::llvm::link::{block_symbol, literal};
use crate::exec::llvm::promises::Promises;
use crate::exec::llvm::shape::{Scalar, Shape, layout};
use crate::exec::llvm::value::Value;
use crate::exec::{Result, UNDEFINED, stop, unsupported};
use crate::ir::BlockId;

impl Compiler<'_> {
    pub(super) fn op(&mut self, instruction: &Instruction, source: Source) -> Result<()> {
        if let Some(ty) = self.module.result_type(instruction) {
            self.code.extra_words += self.reserve(&ty)?.saturating_sub(1) as usize;
        }
        match instruction {
            Instruction::Debug { .. } => return Ok(()),
            Instruction::Phi { flags, ty, incoming } => {
                return self.phi(*flags, ty, incoming, source);
            }
            _ => {}
        }

        let promises = self.metadata(instruction, source)?;
        match instruction {
            Instruction::Call(call) => self.call(call, None, source.result)?,
            Instruction::Invoke { call, normal, unwind } => {
                let edges = [normal, unwind].map(|to| self.edge(source.block, *to));
                if promises.is_some() {
                    self.approximate("the metadata of an `invoke` is not modelled");
                }
                return self.call(call, Some(edges), source.result);
            }
            _ => {
                let (action, inputs) = self.action(instruction, source)?;
                self.emit(action, inputs, source.result);
            }
        }
        if let Some(promises) = promises {
            self.emit(
                Action::Promise(Box::new(promises)),
                [Input::Register(source.result)],
                source.result,
            );
        }
        Ok(())
    }

    /// Notes what the attachments say of aliasing, and gives what they say of the result.
    fn metadata(&mut self, instruction: &Instruction, source: Source) -> Result<Option<Promises>> {
        let attachments =
            self.module.attachments(self.f, source.op).map_err(|why| super::undecoded(&why))?;
        let mut promises = None;
        for attachment in &attachments {
            match attachment.kind.as_str() {
                "dbg" | "prof" | "llvm.loop" | "annotation" | "srcloc" | "unpredictable"
                | "nosanitize" | "DIAssignID" | "nontemporal" | "make.implicit"
                | "heapallocsite" | "tbaa.struct" => {}
                "tbaa" => {
                    self.tag.ty = Some(if let Metadata::Node(number) = attachment.node {
                        number
                    } else {
                        self.site
                    })
                }
                "alias.scope" | "noalias" | "llvm.access.group" => self.tag.is_scoped = true,
                kind => {
                    let ty = self.module.result_type(instruction).unwrap_or(Type::Void);
                    let promises = promises.get_or_insert_with(|| Promises::none(self.module, &ty));
                    if promises.add_metadata(kind, self.module.resolve(&attachment.node)).is_none()
                    {
                        self.approximate("some metadata is missing, or not modelled");
                    }
                }
            }
        }
        Ok(promises.filter(|promises| !promises.is_empty()))
    }

    fn action(
        &mut self,
        instruction: &Instruction,
        source: Source,
    ) -> Result<(Action, Vec<Input>)> {
        let module = self.module;
        if let Some((computation, operands)) = Computation::of(module, instruction)? {
            return Ok((Action::Compute(computation), self.inputs(operands)?));
        }

        let shape = |ty| Shape::of(module, ty);
        let align = |ty, access: &Access| {
            access.align.map_or_else(|| layout(module, ty).map(|it| it.align), Ok)
        };
        let mut edge = |to: &BlockId| self.edge(source.block, *to);
        let (action, operands): (_, &[&Operand]) = match instruction {
            Instruction::Alloca { ty, count, align, .. } => {
                let (size, align) = self.slot(ty, *align)?;
                let value = self.f[source.op].results().first();
                let name = value.map_or("a stack slot".into(), |&value| self.f[value].name.clone());
                let is_dormant = value.is_some_and(|value| self.started.contains(value));
                return Ok((
                    Action::Allocate { name, size, align, is_dormant },
                    self.inputs(count)?,
                ));
            }
            Instruction::Load { ty, pointer, access } => {
                (Action::Load { shape: shape(ty)?, align: align(ty, access)? }, &[pointer])
            }
            Instruction::Store { value, pointer, access } => (
                Action::Store { shape: shape(&value.ty)?, align: align(&value.ty, access)? },
                &[pointer, value],
            ),
            Instruction::CompareExchange { pointer, expected, new, access, is_weak, .. } => {
                let (scalar, align) = (Scalar::of(module, &new.ty)?, align(&new.ty, access)?);
                (
                    Action::CompareExchange { scalar, align, is_weak: *is_weak },
                    &[pointer, expected, new],
                )
            }
            Instruction::AtomicUpdate { op, pointer, value, access } => {
                let (scalar, align) = (Scalar::of(module, &value.ty)?, align(&value.ty, access)?);
                (
                    Action::Update { op: *op, scalar, shape: shape(&value.ty)?, align },
                    &[pointer, value],
                )
            }
            Instruction::VaArg { list, ty } => (
                Action::NextArgument { shape: shape(ty)?, align: layout(module, ty)?.align },
                &[list],
            ),
            Instruction::Fence { .. } => (Action::Nothing, &[]),

            Instruction::Return { value: None } => {
                return Ok((Action::Return, vec![Input::Constant(Value::void())]));
            }
            Instruction::Return { value: Some(value) } => {
                let (input, attributes) =
                    (self.input(value)?, self.code.header.result_attributes.clone());
                return Ok((
                    Action::Return,
                    vec![self.promise(input, &value.ty, &attributes, SCRATCH)],
                ));
            }
            Instruction::Jump { to } => (Action::Jump(edge(to)), &[]),
            Instruction::Branch { condition, if_true, if_false } => {
                (Action::Branch([if_false, if_true].map(edge)), &[condition])
            }
            Instruction::Switch { value, default, cases } => {
                let mut switch = Switch {
                    narrow: FxHashMap::default(),
                    wide: Vec::new(),
                    default: edge(default),
                };
                for (case, to) in cases {
                    match literal(module, case, 0)? {
                        Value::Bits(bits) => _ = switch.narrow.insert(bits, edge(to)),
                        wide => switch.wide.push((wide, edge(to))),
                    }
                }
                (Action::Switch(Box::new(switch)), &[value])
            }
            Instruction::IndirectBranch { address, targets } => {
                let (f, function) = (self.f, self.code.header.name.clone());
                let target = |&to: &BlockId| {
                    (block_symbol(&function, &f[to].name), self.edge(source.block, to))
                };
                (Action::IndirectBranch(targets.iter().map(target).collect()), &[address])
            }
            Instruction::Unreachable => return Err(stop(UNDEFINED, "this reaches `unreachable`")),

            Instruction::LandingPad { is_cleanup, clauses, .. } => {
                let clause = |clause: &view::Clause| match clause {
                    view::Clause::Catch(ty) => self.input(ty).map(Clause::Catch),
                    view::Clause::Filter(types) => self.input(types).map(Clause::Filter),
                };
                let clauses = clauses.iter().map(clause).collect::<Result<_>>()?;
                self.pads.insert(source.block, Rc::new(Pad { is_cleanup: *is_cleanup, clauses }));
                (Action::Land, &[])
            }
            Instruction::Resume { value } => (Action::Resume, &[value]),
            _ => return Err(unsupported(&format!("`{}`", self.f[source.op].name))),
        };
        Ok((action, self.inputs(operands.iter().copied())?))
    }
}
