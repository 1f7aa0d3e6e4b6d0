//! The two versions, decoded and found fit to be compared.

use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::Version;
use super::library::is_hint;
use super::symbols::{self, GlobalUse};
use crate::check;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{
    Attachment, Call, GlobalKind, Header, Instruction, Metadata, Operand,
};
use crate::ir::{BlockId, Function, OpId, Props, ValueId};

pub struct Side<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function,
    pub header: Header,
    pub entry: BlockId,
    /// In the order of the text, without those for debuggers.
    pub ops: Vec<OpId>,
    decoded: SecondaryMap<OpId, (Instruction, Vec<Attachment>)>,
}

pub struct Pair<'a> {
    pub before: Side<'a>,
    pub after: Side<'a>,
    /// The variables and functions that either version names, or that their initializers do.
    pub globals: Vec<GlobalUse>,
}

impl<'a> Side<'a> {
    /// `name` is "before" or "after".
    fn new(Version { module, function: f }: Version<'a>, name: &str) -> Result<Self, String> {
        if module.is_in_alive2_notation(f) {
            return Err("this is Alive2's notation, which differs from LLVM's".into());
        }
        let whole = module.header(f).zip(f[f.body()].entry()).filter(|_| !f.is_fragment);
        let (header, entry) =
            whole.ok_or_else(|| format!("{name} is only a part of a function"))?;
        let header = header.map_err(|why| format!("in {name}, {why}"))?;
        if let Some(error) = check::llvm_error(module, f) {
            return Err(format!("{name} is not valid: {}", error.message));
        }

        let mut side = Side {
            module,
            function: f,
            header,
            entry,
            ops: Vec::new(),
            decoded: Default::default(),
        };
        for op in f.blocks(f.body()).flat_map(|block| f.ops(block)) {
            if f[op].is(Props::DEBUG) {
                continue;
            }
            let decoded =
                module.instruction(f, op).and_then(|it| Ok((it, module.attachments(f, op)?)));
            side.decoded.insert(op, decoded.map_err(|why| format!("in {name}, {why}"))?);
            side.ops.push(op);
        }
        Ok(side)
    }

    /// None for an op that only a debugger reads.
    pub fn instruction(&self, op: OpId) -> Option<&Instruction> {
        self.decoded.get(op).map(|decoded| &decoded.0)
    }

    pub fn attachments(&self, op: OpId) -> &[Attachment] {
        self.decoded.get(op).map_or(&[], |decoded| &decoded.1)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.ops.iter().map(|&op| &self.decoded[op].0)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.instructions().filter_map(Instruction::call)
    }

    pub fn parameters(&self) -> &[ValueId] {
        self.function[self.entry].args()
    }

    /// The instruction whose result `operand` is.
    pub fn definition(&self, operand: &Operand) -> Option<&Instruction> {
        self.instruction(self.function[operand.local()?].defining_op()?)
    }

    /// Each use of `pointer`, or of a pointer that is computed from it, but for those that compute one.
    pub fn final_uses(&self, pointer: ValueId) -> Vec<(ValueId, &Instruction)> {
        use Instruction::{Cast, GetElementPtr, Phi, Select};
        let f = self.function;
        let mut found = Vec::new();
        let mut seen = FxHashSet::from_iter([pointer]);
        let mut work = vec![pointer];
        while let Some(value) = work.pop() {
            for used in f.real_uses(value) {
                let Some(instruction) = self.instruction(used.op) else { continue };
                let passes_on = match instruction {
                    GetElementPtr { .. } | Phi { .. } | Select { .. } => true,
                    Cast { to, .. } => to.is_pointer(),
                    _ => false,
                };
                if passes_on {
                    work.extend(f[used.op].results().iter().filter(|&&it| seen.insert(it)));
                } else {
                    found.push((value, instruction));
                }
            }
        }
        found
    }

    /// What the constant `name` holds, if the linker cannot change that.
    pub fn constant_initializer(&self, name: &str) -> Option<&'a Operand> {
        let global = self.module.global(name)?.as_ref().ok()?;
        let is_fixed = global.kind == GlobalKind::Constant
            && !global.symbol.linkage.is_interposable()
            && !global.is_externally_initialized;
        global.initializer.as_ref().filter(|_| is_fixed)?.as_ref().ok()
    }
}

impl<'a> Pair<'a> {
    pub fn new(before: Version<'a>, after: Version<'a>) -> Result<Self, String> {
        let (before, after) = (Side::new(before, "before")?, Side::new(after, "after")?);
        if before.header.signature() != after.header.signature() {
            return Err("the two have other parameters or another result".into());
        }
        let [old, new] = [&before, &after].map(|side| side.module.data_layout());
        if old.is_big_endian != new.is_big_endian || old.pointer(0).bits != new.pointer(0).bits {
            return Err("the two are for different targets".into());
        }

        let globals = symbols::globals([&before, &after])?;
        Ok(Pair { before, after, globals })
    }

    pub fn sides(&self) -> [&Side<'a>; 2] {
        [&self.before, &self.after]
    }

    /// Whether they differ in nothing but names and hints.
    pub fn is_unchanged(&self) -> bool {
        let Pair { before, after, .. } = self;
        let renamed = Header {
            name: before.header.name.clone(),
            subprogram: before.header.subprogram,
            ..after.header.clone()
        };
        let is_same = |&op: &OpId| {
            let (old, new) = (&before.function[op], &after.function[op]);
            let [old_nodes, new_nodes] = self.sides().map(|side| {
                Vec::from_iter(side.attachments(op).iter().filter(|it| !is_hint(&it.kind)))
            });
            old.block() == new.block()
                && old.results() == new.results()
                && before.instruction(op) == after.instruction(op)
                && old_nodes == new_nodes
                && old_nodes.iter().all(|attachment| self.means_the_same(&attachment.node, 4))
        };
        let is_declared_alike = |global: &GlobalUse| {
            before.module.function(&global.name) == after.module.function(&global.name)
                && before.module.global(&global.name) == after.module.global(&global.name)
        };

        before.header == renamed
            && before.parameters() == after.parameters()
            && before.ops == after.ops
            && before.ops.iter().all(is_same)
            && (self.is_in_one_module()
                || self.globals.iter().all(is_declared_alike) && self.has_one_layout())
    }

    fn is_in_one_module(&self) -> bool {
        std::ptr::eq(self.before.module, self.after.module)
    }

    /// Whether each type that the text names has the same layout in both modules.
    fn has_one_layout(&self) -> bool {
        self.before.instructions().all(|instruction| {
            let ty = match instruction {
                Instruction::GetElementPtr { source: ty, .. }
                | Instruction::Alloca { ty, .. }
                | Instruction::Load { ty, .. }
                | Instruction::Store { value: Operand { ty, .. }, .. } => ty,
                _ => return true,
            };
            let [old, new] = self.sides().map(|side| side.module);
            old.layout(ty) == new.layout(ty) && old.fields(ty) == new.fields(ty)
        })
    }

    /// Whether both modules have the same for `metadata`, as far as `depth` nodes below it.
    fn means_the_same(&self, metadata: &Metadata, depth: usize) -> bool {
        if self.is_in_one_module() || depth == 0 {
            return true;
        }
        let [old, new] = self.sides().map(|side| side.module.resolve(metadata));
        let elements = old.map_or(&[][..], Metadata::elements);
        old == new && elements.iter().take(16).all(|it| self.means_the_same(it, depth - 1))
    }
}
