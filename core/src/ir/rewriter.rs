//! The one way for a pass to change a function. Every change leaves an [`Event`], and worklists, steps
//! and the marks in the graph are all made from those.

use std::ops::Deref;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{
    BlockId, Def, Function, Journal, Op, OpId, Position, Region, RegionId, Successor, ValueId,
    template,
};
use crate::text::{Finding, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Created(OpId),
    /// Its operands, successors or text changed.
    Changed(OpId),
    Moved(OpId),
    Erased(OpId),
    /// An op that used the value was erased or now uses another.
    LostUse(ValueId),
    /// A block was created, moved or erased, or its arguments changed.
    Block(BlockId),
}

/// Reads like the [`Function`] that it holds.
pub struct Rewriter {
    pub(super) function: Function,
    pub(super) journal: Journal,
    events: Vec<Event>,
    /// Erased ops, each with the number of the step that erased it.
    graves: FxHashMap<OpId, (Op, usize)>,
    /// The names in use, once a pass has asked for one.
    names: Option<FxHashSet<CompactString>>,
}

impl Deref for Rewriter {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Rewriter {
    pub fn new(function: Function, journal: Journal) -> Rewriter {
        Rewriter {
            function,
            journal,
            events: Vec::new(),
            graves: FxHashMap::default(),
            names: None,
        }
    }

    pub fn finish(mut self) -> (Function, Journal, Vec<Event>) {
        self.function.is_rewritten |= !self.events.is_empty();
        (self.function, self.journal, self.events)
    }

    /// All events so far. A reader keeps the count of those that it has seen.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub(super) fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    /// The generation check, for an id that was kept while the function changed.
    pub fn guard(&self, op: OpId) -> Result<&Op, Finding> {
        let Some((dead, freed)) = self.graves.get(&op) else { return Ok(&self[op]) };
        let (text, now) = (template::summary(self, dead), self.next_step());
        let message = format!("`{text}` was freed in step {freed}, and step {now} meets it again");
        let block = self.blocks.get(dead.block()).map(|block| block.name.as_str());
        Err(Finding::error("stale-instruction", dead.span, message).on_path(block))
    }

    /// An op as it is, or as it was when it was erased.
    pub fn dead_or_alive(&self, op: OpId) -> &Op {
        self.graves.get(&op).map_or_else(|| &self[op], |grave| &grave.0)
    }
}

/// Ops and values.
impl Rewriter {
    pub fn literal(&mut self, text: &str) -> ValueId {
        self.function.create_value(text, Def::Literal, Span::default())
    }

    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) {
        self.emit(Event::LostUse(self[op].operands[index]));
        self.function.drop_use(op, index);
        self.function.add_use(op, index, value);
        self.emit(Event::Changed(op));
    }

    pub fn replace_uses(&mut self, old: ValueId, new: ValueId) {
        for used in self[old].uses.clone() {
            self.set_operand(used.op, used.index as usize, new);
        }
    }

    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) {
        self.function.ops[op].control_mut().successors[index].block = block;
        self.emit(Event::Changed(op));
    }

    pub fn set_mention(&mut self, op: OpId, index: usize, block: BlockId) {
        self.function.ops[op].control_mut().mentions[index] = block;
        self.emit(Event::Changed(op));
    }

    /// Gives `op` another template with the same holes.
    pub fn set_text(&mut self, op: OpId, text: impl Into<CompactString>) {
        self.function.ops[op].text = text.into();
        self.emit(Event::Changed(op));
    }

    /// Gives `op` the name, text, operands and blocks of `new`. It keeps its id, results, regions and comments.
    pub fn rewrite(&mut self, op: OpId, new: Op) {
        for index in 0..self[op].operands.len() {
            self.emit(Event::LostUse(self[op].operands[index]));
            self.function.drop_use(op, index);
        }
        let old = &mut self.function.ops[op];
        let new = new.holding(old.regions().iter().copied());
        (old.name, old.props, old.text, old.control) = (new.name, new.props, new.text, new.control);

        (old.operands, old.slots) = (new.operands.clone(), smallvec![0; new.operands.len()]);
        for (index, value) in new.operands.into_iter().enumerate() {
            self.function.add_use(op, index, value);
        }
        self.emit(Event::Changed(op));
    }

    pub fn set_type(&mut self, value: ValueId, ty: &str) {
        self.function.values[value].ty = ty.into();
    }

    pub fn move_op(&mut self, op: OpId, to: Position) {
        let (block, before) = to.resolve(self);
        if before != Some(op) {
            self.function.unlink_op(op);
            self.function.link_op(op, block, before);
            self.emit(Event::Moved(op));
        }
    }

    /// Erases `op` and all that it holds. Uses of its results are left undefined.
    pub fn erase(&mut self, op: OpId) {
        let inner = self[op].regions().iter().flat_map(|&region| self.walk(region));
        let doomed: SmallVec<[OpId; 2]> = std::iter::once(op).chain(inner).collect();
        for op in doomed.into_iter().rev() {
            for region in self[op].regions().to_vec() {
                while let Some(block) = self[region].entry() {
                    self.erase_block(block);
                }
            }
            self.events
                .extend(self.function[op].operands().iter().map(|&value| Event::LostUse(value)));
            self.bury(op);
            self.emit(Event::Erased(op));
        }
    }

    pub(super) fn bury(&mut self, op: OpId) {
        let grave = (self.function.destroy_op(op), self.next_step());
        self.graves.insert(op, grave);
    }

    /// For text around the blocks that has to follow them, such as MIR's jump tables.
    pub fn set_header(&mut self, header: String) {
        self.function.header = header;
    }
}

/// Blocks and regions.
impl Rewriter {
    /// An empty region, for an op that is about to [hold](Op::holding) it.
    pub fn add_region(&mut self) -> RegionId {
        self.function.regions.insert(Region::default())
    }

    /// An empty block with the next free number, before `before` or else last in `region`.
    pub fn add_block(&mut self, region: RegionId, before: Option<BlockId>, span: Span) -> BlockId {
        let block = self.function.create_block(&self.fresh_block_name(), span);
        self.function.link_block(block, region, before);
        self.emit(Event::Block(block));
        block
    }

    pub fn add_block_after(&mut self, previous: BlockId, span: Span) -> BlockId {
        self.add_block(self[previous].region(), self[previous].next(), span)
    }

    /// The block keeps its number if a block or a value has that name already.
    pub fn name_block(&mut self, block: BlockId, name: &str) {
        if self.claim(name) {
            self.function.rename_block(block, name.into());
        }
    }

    /// The same for a value. `name` has no sigil.
    pub fn name_value(&mut self, value: ValueId, name: &str) {
        if self.claim(name) {
            self.function.rename_value(value, format!("%{name}").into());
        }
    }

    fn claim(&mut self, name: &str) -> bool {
        let Function { blocks, values, .. } = &self.function;
        let taken = self.names.get_or_insert_with(|| {
            let values = values.values().filter_map(|value| value.name.strip_prefix('%'));
            blocks.values().map(|block| &*block.name).chain(values).map(Into::into).collect()
        });
        taken.insert(name.into())
    }

    /// For a dialect that keeps facts in the label, such as MIR's live-ins.
    pub fn set_label(&mut self, block: BlockId, label: &str) {
        self.function.blocks[block].label = label.into();
        self.emit(Event::Block(block));
    }

    pub fn add_argument(&mut self, block: BlockId, ty: &str) -> ValueId {
        let value = self.function.create_value(
            &self.fresh_value_name(),
            Def::Argument(block),
            self.function[block].span,
        );
        self.set_type(value, ty);
        self.function.blocks[block].args.push(value);
        self.emit(Event::Block(block));
        value
    }

    /// The caller sees to the branches that pass it.
    pub fn remove_argument(&mut self, block: BlockId, index: usize) {
        let value = self.function.blocks[block].args.remove(index);
        self.function.values[value].def = Def::Undefined;
        self.emit(Event::Block(block));
    }

    /// Moves the ops from `at` on into a new block that follows. The old block is left without a terminator.
    pub fn split_block(&mut self, at: Position) -> BlockId {
        let (block, mut rest) = at.resolve(self);
        let tail = self.add_block_after(block, rest.map_or(self[block].span, |op| self[op].span));
        let Function { blocks, ops, .. } = &mut self.function;
        blocks[tail].ops =
            rest.map(|first| blocks[block].ops.split_off(ops, first)).unwrap_or_default();
        while let Some(op) = rest.map(|op| &mut ops[op]) {
            (op.block, rest) = (tail, op.links.next);
        }
        tail
    }

    /// Puts `block` before `before`, or else last in `region`.
    pub fn move_block(&mut self, block: BlockId, region: RegionId, before: Option<BlockId>) {
        if before != Some(block) {
            self.function.unlink_block(block);
            self.function.link_block(block, region, before);
            self.emit(Event::Block(block));
        }
    }

    /// The same for all blocks of `from`.
    pub fn move_blocks(&mut self, from: RegionId, region: RegionId, before: Option<BlockId>) {
        let Function { blocks, regions, .. } = &mut self.function;
        let list = std::mem::take(&mut regions[from].blocks);
        let mut next = list.first;
        while let Some(block) = next.map(|block| &mut blocks[block]) {
            (block.region, next) = (region, block.next());
        }
        regions[region].blocks.splice(blocks, list, before);
        self.events.extend(list.first.map(Event::Block));
    }

    /// Erases `block` with its ops. The caller sees to it that no op that stays names it.
    pub fn erase_block(&mut self, block: BlockId) {
        while let Some(op) = self[block].last_op() {
            self.erase(op);
        }
        while !self[block].args.is_empty() {
            self.remove_argument(block, self[block].args.len() - 1);
        }
        self.function.unlink_block(block);
        self.function.blocks.remove(block);
        self.emit(Event::Block(block));
    }

    /// Copies the blocks of `from`, with all that they hold, to before `before` or else the end of `into`.
    /// Returns the copies in order. Values and blocks from outside `from` are used as they are.
    pub fn copy_blocks(
        &mut self,
        from: RegionId,
        into: RegionId,
        before: Option<BlockId>,
    ) -> Vec<BlockId> {
        let originals: Vec<OpId> = self.walk(from).collect();
        let top: Vec<BlockId> = self.blocks(from).collect();
        let (mut regions, mut blocks, mut values) =
            <(FxHashMap<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        let mut targets = vec![(from, into, before)];
        for region in
            originals.iter().flat_map(|&op| self[op].regions().to_vec()).collect::<Vec<_>>()
        {
            let copy = self.add_region();
            regions.insert(region, copy);
            targets.push((region, copy, None));
        }
        for (region, target, before) in targets {
            for block in self.blocks(region).collect::<Vec<_>>() {
                let copy = self.add_block(target, before, self[block].span);
                blocks.insert(block, copy);
                for arg in self[block].args.clone() {
                    let ty = self[arg].ty.clone();
                    values.insert(arg, self.add_argument(copy, &ty));
                }
            }
        }
        for &op in &originals {
            for result in self[op].results.clone() {
                let ty = self[result].ty.clone();
                values.insert(result, self.build(Position::Before(op)).new_value(&ty));
            }
        }
        let value = |old: &ValueId| *values.get(old).unwrap_or(old);
        let block = |old: &BlockId| *blocks.get(old).unwrap_or(old);
        for id in originals {
            let op = &self[id];
            let successors = op
                .successors()
                .iter()
                .map(|to| Successor { block: block(&to.block), ..to.clone() });
            let copy = op
                .blank_copy()
                .defining(op.results.iter().map(value))
                .using(op.operands.iter().map(value));
            let copy = copy.going_to(successors).mentioning(op.mentions().iter().map(block));
            let (copy, home) =
                (copy.holding(op.regions().iter().map(|old| regions[old])), block(&op.block));
            self.build(Position::End(home)).add(copy);
        }
        top.iter().map(block).collect()
    }
}
