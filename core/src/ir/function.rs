//! The arenas of one function, and how to read them. Indexing with an erased id panics; code that may
//! hold one asks [`Function::contains`] or the rewriter's guard first.

use std::iter::successors;
use std::ops::Index;

use compact_str::{CompactString, format_compact};
use slotmap::SlotMap;
use smallvec::SmallVec;

use super::links::{Links, List};
use super::{BlockId, Op, OpId, Props, RegionId, Successor, ValueId, template};
use crate::text::Span;

#[derive(Clone, Debug)]
pub struct Function {
    /// The text before the first block, and after the last.
    pub header: String,
    pub footer: String,
    /// The place of its name in the input.
    pub span: Span,
    /// Quoted without its surroundings, so it may name values and blocks that it does not define.
    pub is_fragment: bool,
    /// Every value has one definition. Only MIR ever leaves this form.
    pub is_ssa: bool,
    /// A rewriter has changed it since it was parsed.
    pub is_rewritten: bool,
    pub(super) body: RegionId,
    pub(super) ops: SlotMap<OpId, Op>,
    pub(super) blocks: SlotMap<BlockId, Block>,
    pub(super) regions: SlotMap<RegionId, Region>,
    pub(super) values: SlotMap<ValueId, Value>,
    /// What numbered blocks are called (`^bb`), and the first numbers that nothing has.
    pub(super) block_prefix: &'static str,
    next_block: u64,
    next_value: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    pub(super) blocks: List<BlockId>,
    pub(super) parent: Option<OpId>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// As it is spelled in the holes of ops, less any sigil that the dialect leaves in the text.
    pub name: CompactString,
    /// Its label as written, for a dialect that keeps the spelling. Empty if there is none.
    pub label: CompactString,
    pub span: Span,
    /// The comments and blank lines before the label, and the comment after it.
    pub lead: CompactString,
    pub trail: CompactString,
    /// Named by an op, but not in the text. It has no ops and is not printed.
    pub is_missing: bool,
    pub(super) args: SmallVec<[ValueId; 2]>,
    pub(super) ops: List<OpId>,
    pub(super) region: RegionId,
    pub(super) links: Links<BlockId>,
}

#[derive(Clone, Debug)]
pub struct Value {
    /// With its sigil (`%x`), or the whole text of a literal.
    pub name: CompactString,
    /// As text, where the dialect has read it.
    pub ty: CompactString,
    /// Where it is defined, or else first used.
    pub span: Span,
    pub(super) def: Def,
    pub(super) uses: SmallVec<[Use; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    Result(OpId),
    Argument(BlockId),
    /// A constant or `undef` that stands where a value could.
    Literal,
    /// Used, but defined nowhere, or no longer.
    Undefined,
}

/// Operand `index` of `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub op: OpId,
    pub index: u32,
}

impl Region {
    pub fn entry(&self) -> Option<BlockId> {
        self.blocks.first
    }

    pub fn last_block(&self) -> Option<BlockId> {
        self.blocks.last
    }

    /// The op that holds it; none for the body of the function.
    pub fn parent(&self) -> Option<OpId> {
        self.parent
    }
}

impl Block {
    pub fn args(&self) -> &[ValueId] {
        &self.args
    }

    pub fn first_op(&self) -> Option<OpId> {
        self.ops.first
    }

    pub fn last_op(&self) -> Option<OpId> {
        self.ops.last
    }

    pub fn region(&self) -> RegionId {
        self.region
    }

    pub fn previous(&self) -> Option<BlockId> {
        self.links.previous
    }

    pub fn next(&self) -> Option<BlockId> {
        self.links.next
    }
}

impl Value {
    pub fn def(&self) -> Def {
        self.def
    }

    pub fn defining_op(&self) -> Option<OpId> {
        if let Def::Result(op) = self.def { Some(op) } else { None }
    }

    /// In no particular order.
    pub fn uses(&self) -> &[Use] {
        &self.uses
    }
}

impl Function {
    pub fn body(&self) -> RegionId {
        self.body
    }

    pub fn contains(&self, op: OpId) -> bool {
        self.ops.contains_key(op)
    }

    pub fn contains_block(&self, block: BlockId) -> bool {
        self.blocks.contains_key(block)
    }

    pub fn blocks(&self, region: RegionId) -> impl Iterator<Item = BlockId> + Clone {
        successors(self[region].entry(), |&block| self[block].next())
    }

    pub fn ops(&self, block: BlockId) -> impl Iterator<Item = OpId> + Clone {
        successors(self[block].first_op(), |&op| self[op].next())
    }

    pub fn ops_backwards(&self, block: BlockId) -> impl Iterator<Item = OpId> + Clone {
        successors(self[block].last_op(), |&op| self[op].previous())
    }

    /// Every op in `region`, however deep, in the order of the text.
    pub fn walk(&self, region: RegionId) -> impl Iterator<Item = OpId> {
        let ops_of = |region| self.blocks(region).flat_map(|block| self.ops(block));
        let mut open = vec![ops_of(region)];
        std::iter::from_fn(move || {
            loop {
                if let Some(op) = open.last_mut()?.next() {
                    open.extend(self[op].regions().iter().rev().map(|&region| ops_of(region)));
                    return Some(op);
                }
                open.pop();
            }
        })
    }

    /// The op whose region holds `op`.
    pub fn parent(&self, op: OpId) -> Option<OpId> {
        self[self[self[op].block()].region()].parent()
    }

    pub fn terminator(&self, block: BlockId) -> Option<OpId> {
        self[block].last_op().filter(|&op| self[op].is(Props::TERMINATOR))
    }

    pub fn successors(&self, block: BlockId) -> &[Successor] {
        self[block].last_op().map_or(&[], |op| self[op].successors())
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = OpId> {
        let heads =
            self.ops(block).take_while(|&op| self[op].is(Props::PHI | Props::DEBUG | Props::HEAD));
        heads.filter(|&op| self[op].is(Props::PHI))
    }

    /// The uses that are not only for a debugger.
    pub fn real_uses(&self, value: ValueId) -> impl Iterator<Item = Use> + Clone {
        self[value].uses().iter().copied().filter(|used| !self[used.op].is(Props::DEBUG))
    }

    /// The block that has to see the definition: for a PHI, the one that the value comes in from.
    pub fn block_of_use(&self, used: Use) -> BlockId {
        let op = &self[used.op];
        let incoming = op.mentions().get(used.index as usize).filter(|_| op.is(Props::PHI));
        incoming.copied().unwrap_or(op.block())
    }

    pub fn block_of_def(&self, value: ValueId) -> Option<BlockId> {
        match self[value].def {
            Def::Result(op) => Some(self[op].block()),
            Def::Argument(block) => Some(block),
            Def::Literal | Def::Undefined => None,
        }
    }

    /// The text of `op` on one short line, for a message.
    pub fn summary(&self, op: OpId) -> String {
        template::summary(self, &self[op])
    }

    /// Changes of spelling alone, for a dialect that brings its numbers up to date.
    pub fn rename_value(&mut self, value: ValueId, name: CompactString) {
        self.next_value = self.next_value.max(number_after(&name, "%"));
        self.values[value].name = name;
    }

    pub fn rename_block(&mut self, block: BlockId, name: CompactString) {
        self.next_block = self.next_block.max(number_after(&name, self.block_prefix));
        self.blocks[block].name = name;
    }

    pub fn set_block_comment(&mut self, block: BlockId, trail: CompactString) {
        self.blocks[block].trail = trail;
    }
}

/// The bare changes that the assembler, the builder and the rewriter are made of. They keep lists and
/// use lists right, and tell nobody.
impl Function {
    pub(super) fn new(block_prefix: &'static str) -> Function {
        let mut regions = SlotMap::with_key();
        Function {
            header: String::new(),
            footer: String::new(),
            span: Span::default(),
            is_fragment: false,
            is_ssa: true,
            is_rewritten: false,
            body: regions.insert(Region::default()),
            ops: SlotMap::with_key(),
            blocks: SlotMap::with_key(),
            regions,
            values: SlotMap::with_key(),
            block_prefix,
            next_block: 0,
            next_value: 0,
        }
    }

    pub(super) fn create_value(&mut self, name: &str, def: Def, span: Span) -> ValueId {
        self.next_value = self.next_value.max(number_after(name, "%"));
        let ty = CompactString::default();
        self.values.insert(Value { name: name.into(), ty, span, def, uses: SmallVec::new() })
    }

    pub(super) fn create_block(&mut self, name: &str, span: Span) -> BlockId {
        self.next_block = self.next_block.max(number_after(name, self.block_prefix));
        self.blocks.insert(Block { name: name.into(), span, ..Block::default() })
    }

    pub(super) fn fresh_value_name(&self) -> CompactString {
        format_compact!("%{}", self.next_value)
    }

    pub(super) fn fresh_block_name(&self) -> CompactString {
        // Blocks with bare numbers share them with values.
        let taken = if self.block_prefix.is_empty() { self.next_value } else { 0 };
        format_compact!("{}{}", self.block_prefix, self.next_block.max(taken))
    }

    pub(super) fn create_op(&mut self, op: Op) -> OpId {
        let id = self.ops.insert(op);
        let op = &mut self.ops[id];
        for (index, &value) in op.operands.iter().enumerate() {
            let uses = &mut self.values[value].uses;
            op.slots.push(uses.len() as u32);
            uses.push(Use { op: id, index: index as u32 });
        }
        for &result in &op.results {
            let def = &mut self.values[result].def;
            if *def == Def::Undefined {
                *def = Def::Result(id);
            }
        }
        for &region in op.regions() {
            self.regions[region].parent = Some(id);
        }
        id
    }

    pub(super) fn link_op(&mut self, op: OpId, block: BlockId, before: Option<OpId>) {
        self.ops[op].block = block;
        self.blocks[block].ops.insert(&mut self.ops, op, before);
    }

    pub(super) fn unlink_op(&mut self, op: OpId) {
        self.blocks[self.ops[op].block].ops.remove(&mut self.ops, op);
    }

    pub(super) fn link_block(&mut self, block: BlockId, region: RegionId, before: Option<BlockId>) {
        self.blocks[block].region = region;
        self.regions[region].blocks.insert(&mut self.blocks, block, before);
    }

    pub(super) fn unlink_block(&mut self, block: BlockId) {
        self.regions[self.blocks[block].region].blocks.remove(&mut self.blocks, block);
    }

    /// Makes `value` operand `index` of `op`, whose old operand has been dropped.
    pub(super) fn add_use(&mut self, op: OpId, index: usize, value: ValueId) {
        let uses = &mut self.values[value].uses;
        self.ops[op].operands[index] = value;
        self.ops[op].slots[index] = uses.len() as u32;
        uses.push(Use { op, index: index as u32 });
    }

    pub(super) fn drop_use(&mut self, op: OpId, index: usize) {
        let slot = self.ops[op].slots[index];
        let uses = &mut self.values[self.ops[op].operands[index]].uses;
        uses.swap_remove(slot as usize);
        if let Some(moved) = uses.get(slot as usize) {
            self.ops[moved.op].slots[moved.index as usize] = slot;
        }
    }

    /// Takes `op`, whose regions are empty, out of the arena. Its results stay, undefined.
    pub(super) fn destroy_op(&mut self, id: OpId) -> Op {
        self.unlink_op(id);
        (0..self[id].operands.len()).for_each(|index| self.drop_use(id, index));
        let op = self.ops.remove(id).expect("it was just unlinked");
        for &result in &op.results {
            let def = &mut self.values[result].def;
            if *def == Def::Result(id) {
                *def = Def::Undefined;
            }
        }
        op
    }
}

/// One more than the number in a name like `%7` or `^bb7`, and zero for any other name.
fn number_after(name: &str, prefix: &str) -> u64 {
    name.strip_prefix(prefix)
        .and_then(|digits| digits.parse::<u32>().ok())
        .map_or(0, |n| u64::from(n) + 1)
}

macro_rules! index_arenas {
    ($($id:ty => $arena:ident: $item:ty),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$arena[id]
            }
        }
    )*};
}
index_arenas!(OpId => ops: Op, BlockId => blocks: Block, RegionId => regions: Region, ValueId => values: Value);
