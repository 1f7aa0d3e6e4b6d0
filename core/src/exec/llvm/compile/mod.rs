//! Turns a function into [`Code`]. An op that cannot be run becomes an instruction that says so, which
//! only matters if it is reached.

mod call;
mod op;

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{
    Action, Code, Edge, EdgeId, Input, Instruction, Move, Pad, Register, SCRATCH, Source,
};
use super::link::{is_literal, literal};
use super::program::Sites;
use super::promises::Promises;
use super::scalar::{Opcode, Operation};
use super::shape::{Scalar, Shape};
use super::value::{Site, Value};
use super::watch::{Rules, Tag};
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{
    self, Attr, Attribute, Attributes, Header, Intrinsic, Operand, Type, Undecoded,
};
use crate::exec::{LIMIT, Result, stop, unsupported};
use crate::ir::{BlockId, Function, ValueId};
use crate::text::{Finding, Span};

/// Code keeps its constants and the shapes of its values. Those of more than `LARGE` words may take so many
/// in all of a program.
pub const ROOM: u64 = 4 << 20;
const LARGE: u64 = 64;

struct Compiler<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    code: Code,
    /// What is left of [`ROOM`].
    room: &'a Cell<u64>,
    registers: FxHashMap<ValueId, Register>,
    edges: FxHashMap<(BlockId, BlockId), EdgeId>,
    pads: FxHashMap<BlockId, Rc<Pad>>,
    /// The stack slots that have a `lifetime.start`.
    started: FxHashSet<ValueId>,

    // Of the op at hand.
    site: Site,
    tag: Tag,
    source: Option<Source>,
}

pub fn compile(
    module: &Module<'_>,
    f: &Function,
    sites: &mut Sites,
    room: &Cell<u64>,
) -> Result<Code> {
    let span = Span { end: f.span.start + f.header.trim_end().len() as u32, ..f.span };
    let at_header = |error: Box<Finding>| Box::new(Finding { span, ..*error });
    let header = header(module, f).map_err(at_header)?;
    let Some(entry) =
        f[f.body()].entry().filter(|&it| f[it].args().len() == header.parameters.len())
    else {
        return Err(at_header(unsupported("a function without a body")));
    };

    let code = Code {
        site: sites.add(span, ""),
        instructions: Vec::new(),
        edges: Vec::new(),
        registers: SCRATCH + 1,
        extra_words: 0,
        addresses: Vec::new(),
        rules: Rules::of(&header),
        is_null_valid: header.attributes.has(Attr::NULL_POINTER_IS_VALID),
        header,
    };
    let mut compiler = Compiler {
        module,
        f,
        site: code.site,
        code,
        room,
        registers: FxHashMap::default(),
        edges: FxHashMap::default(),
        pads: FxHashMap::default(),
        started: FxHashSet::default(),
        tag: Tag::default(),
        source: None,
    };
    compiler.prologue(f[entry].args(), span, sites).map_err(at_header)?;
    compiler.body(sites);
    Ok(compiler.code)
}

fn header(module: &Module<'_>, f: &Function) -> Result<Header> {
    if module.is_in_alive2_notation(f) {
        return Err(unsupported("Alive2's notation, which only looks like LLVM IR"));
    }
    let header =
        module.header(f).ok_or_else(|| unsupported("instructions without their `define`"))?;
    header.map_err(|why| undecoded(&why))
}

pub fn undecoded(why: &Undecoded) -> Box<Finding> {
    stop("unsupported", format!("the interpreter cannot read this: {why}"))
}

impl Compiler<'_> {
    fn prologue(&mut self, arguments: &[ValueId], span: Span, sites: &mut Sites) -> Result<()> {
        let header = self.code.header.clone();
        self.note_unknown(&header.attributes);
        let denormals =
            ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| header.attributes.string(key));
        if denormals.into_iter().flatten().any(|mode| !matches!(mode, "ieee" | "ieee,ieee")) {
            self.approximate("`denormal-fp-math` allows other results");
        }

        // Registers first, so that those of the parameters are in a row.
        let registers: Vec<_> = arguments.iter().map(|&value| self.register(value)).collect();
        for ((parameter, &value), register) in
            header.parameters.iter().zip(arguments).zip(registers)
        {
            let value = &self.f[value];
            self.site = sites
                .add(if value.span == Span::default() { span } else { value.span }, &value.name);
            let attributes = &parameter.attributes;
            self.promise(Input::Register(register), &parameter.ty, attributes, register);
            if attributes.is_by_value() {
                let ty =
                    attributes.pointee().ok_or_else(|| unsupported("`byval` without a type"))?;
                let (size, align) = self.slot(ty, attributes.align())?;
                let copy = Action::CopyArgument { name: value.name.clone(), size, align };
                self.emit(copy, [Input::Register(register)], register);
            }
        }
        Ok(())
    }

    fn body(&mut self, sites: &mut Sites) {
        let (module, f) = (self.module, self.f);
        let decode =
            |block| f.ops(block).map(|op| (op, module.instruction(f, op))).collect::<Vec<_>>();
        let blocks: Vec<_> = f.blocks(f.body()).map(|block| (block, decode(block))).collect();
        let calls =
            blocks.iter().flat_map(|block| &block.1).filter_map(|op| op.1.as_ref().ok()?.call());
        for call in calls.filter(|call| call.intrinsic() == Some(Intrinsic::LifetimeStart)) {
            self.started.extend(call.arguments.last().and_then(|slot| slot.operand.local()));
        }

        let mut starts = FxHashMap::default();
        for (block, ops) in &blocks {
            starts.insert(*block, self.code.instructions.len());
            for (op, decoded) in ops {
                let result = f[*op].results().first();
                let source = Source {
                    block: *block,
                    op: *op,
                    result: result.map_or(SCRATCH, |&it| self.register(it)),
                };
                self.site = sites.add(f[*op].span, result.map_or("", |&it| &f[it].name));
                (self.source, self.tag) = (Some(source), Tag::default());

                let decoded = decoded.as_ref().map_err(undecoded);
                if let Err(error) = decoded.and_then(|instruction| self.op(instruction, source)) {
                    self.emit(Action::Fail(error), [], SCRATCH);
                }
            }
            self.source = None;
            self.emit(Action::Fail(unsupported("past the end of a block")), [], SCRATCH);
        }

        let nowhere = self.code.instructions.len() - 1;
        for (&(_, to), &edge) in &self.edges {
            let edge = &mut self.code.edges[edge as usize];
            edge.to = starts.get(&to).copied().unwrap_or(nowhere);
            edge.pad = self.pads.get(&to).cloned();
        }
    }

    fn emit(&mut self, action: Action, inputs: impl Into<Box<[Input]>>, result: Register) {
        let (inputs, site, tag, source) = (inputs.into(), self.site, self.tag, self.source.take());
        self.code.instructions.push(Instruction { action, inputs, result, site, tag, source });
    }

    fn approximate(&mut self, why: &'static str) {
        self.emit(Action::Approximate(why), [], SCRATCH);
    }

    fn temporary(&mut self) -> Register {
        self.code.registers += 1;
        self.code.registers - 1
    }

    fn register(&mut self, value: ValueId) -> Register {
        let register = *self.registers.entry(value).or_insert(self.code.registers);
        self.code.registers += u32::from(register == self.code.registers);
        register
    }

    /// Makes room for a value of type `ty`, and returns its words.
    fn reserve(&self, ty: &Type) -> Result<u64> {
        if self.room.get() == 0 {
            let message = format!("the program's large values pass the limit of {ROOM} words");
            return Err(stop(LIMIT, message));
        }

        // A type without a shape is refused by whatever needs one.
        let words = Shape::words(self.module, ty).unwrap_or(1);
        if words > LARGE {
            self.room.set(self.room.get().saturating_sub(words));
        }
        Ok(words)
    }

    fn input(&mut self, operand: &Operand) -> Result<Input> {
        self.reserve(&operand.ty)?;
        self.code.is_null_valid |= matches!(operand.ty.scalar(), Type::Pointer(1..));
        Ok(match &operand.value {
            view::Value::Local(value) if self.f.block_of_def(*value).is_none() => {
                return Err(unsupported(&format!(
                    "this, as nothing defines `{}`",
                    self.f[*value].name
                )));
            }
            view::Value::Local(value) => Input::Register(self.register(*value)),
            view::Value::Metadata(_) => Input::Constant(Value::void()),
            view::Value::Constant(_) if is_literal(operand) => {
                Input::Constant(literal(self.module, operand, self.site)?)
            }
            view::Value::Constant(_) => {
                let register = self.temporary();
                self.code.addresses.push((register, operand.clone(), self.site));
                Input::Register(register)
            }
        })
    }

    fn inputs<'o>(
        &mut self,
        operands: impl IntoIterator<Item = &'o Operand>,
    ) -> Result<Vec<Input>> {
        operands.into_iter().map(|operand| self.input(operand)).collect()
    }

    fn edge(&mut self, from: BlockId, to: BlockId) -> EdgeId {
        *self.edges.entry((from, to)).or_insert_with(|| {
            self.code.edges.push(Edge::default());
            self.code.edges.len() as EdgeId - 1
        })
    }

    fn phi(
        &mut self,
        flags: view::Flags,
        ty: &Type,
        incoming: &[(Operand, BlockId)],
        source: Source,
    ) -> Result<()> {
        let copy = |ty| Operation { flags, ..Operation::plain(Opcode::Copy, ty) };
        let operation = Scalar::of(self.module, ty).ok().filter(|_| !flags.is_empty()).map(copy);
        for (operand, block) in incoming {
            let (from, edge) = (self.input(operand)?, self.edge(*block, source.block));
            let moves = &mut self.code.edges[edge as usize].moves;
            // Each case of a `switch` has an entry.
            if moves.last().is_none_or(|last| last.source.op != source.op) {
                moves.push(Move { from, source, site: self.site, operation });
            }
        }
        Ok(())
    }

    /// The size and the alignment of a stack slot. Without `align`, it gets what any target may prefer.
    fn slot(&self, ty: &Type, align: Option<u64>) -> Result<(u64, u64)> {
        let layout = super::shape::layout(self.module, ty)?;
        Ok((layout.size, align.unwrap_or(layout.align.max(16))))
    }

    /// Gives `input` as the attributes leave it. They may put it into `register`.
    fn promise(
        &mut self,
        input: Input,
        ty: &Type,
        attributes: &Attributes,
        register: Register,
    ) -> Input {
        self.note_unknown(attributes);
        let Some(promises) = Promises::of(self.module, ty, attributes) else { return input };
        self.emit(Action::Promise(Box::new(promises)), [input], register);
        Input::Register(register)
    }

    fn note_unknown(&mut self, attributes: &Attributes) {
        use Attribute::{InAlloca, Preallocated, Unknown};
        if attributes.iter().any(|it| matches!(it, Unknown(_) | InAlloca(_) | Preallocated(_))) {
            self.approximate("an attribute is not modelled");
        }
    }
}
