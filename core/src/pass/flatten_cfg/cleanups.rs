//! `cir.cleanup.scope`. All normal exits share one copy of the cleanup. If there are several, each stores
//! its number in a destination slot, and a switch behind the cleanup picks up where it left off.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Flattener;
use crate::dialect::cir::make::{self, EXIT_NUMBER, SlotKind};
use crate::dialect::cir::view::{
    self, Fingerprint, When, definition, is_private_slot, quoted_name,
};
use crate::dialect::cir::{Kind, kind};
use crate::ir::{BlockId, Function, Op, OpId, Position, RegionId, ValueId};
use crate::text::Finding;

/// Past this many exits from one scope, equal ones share a number. Otherwise each exit would cost a block for
/// every cleanup that it crosses, which is the square of a function's size.
const FEW_EXITS: usize = 16;
const MAX_COPIED_DEPTH: usize = 10;

#[derive(Default)]
pub struct Slots {
    /// One is enough, unless a cleanup has shared cleanups of its own.
    destinations: Vec<ValueId>,
    /// The same for the operands of exits, by their type and their number.
    operands: FxHashMap<(CompactString, usize), Vec<ValueId>>,
    is_private: FxHashMap<ValueId, bool>,
}

/// A cleanup is copied for exceptions, so each that lies in another doubles the output.
pub fn refuse_deep_copies(f: &Function, holders: &[OpId]) -> Result<(), Finding> {
    let mut depths = FxHashMap::from_iter([(f.body(), 0)]);
    for op in holders.iter().map(|&op| &f[op]) {
        let outer = depths[&f[op.block()].region()];
        depths.extend(op.regions().iter().map(|&region| (region, outer)));
        if let Some((region, When { normal: true, unwind: true })) = view::cleanup(op) {
            if outer == MAX_COPIED_DEPTH {
                let message = format!(
                    "cleanups nest in cleanups deeper than the limit of {MAX_COPIED_DEPTH} levels"
                );
                return Err(Finding::error("limit", op.span, message));
            }
            depths.insert(region, outer + 1);
        }
    }
    Ok(())
}

impl Flattener<'_> {
    pub(super) fn cleanup_scope(&mut self, op: OpId, cleanup: RegionId, when: When) {
        let region = self.rw[op].regions()[0];
        let mut body = self.progress.open_blocks(self.module, self.rw, region);
        self.drop_dead_yields(&mut body);
        let mut exits = if when.normal { self.exits_of(&body) } else { Vec::new() };
        exits.retain(|&exit| !self.forgets(exit));
        // This has to be asked while the region still shows which values end with it.
        let is_inner = |value: ValueId| {
            self.rw.block_of_def(value).is_some_and(|block| self.rw[block].region() == region)
        };
        let inner: FxHashSet<_> = exits
            .iter()
            .flat_map(|&exit| self.rw[exit].operands())
            .copied()
            .filter(|&value| is_inner(value))
            .collect();

        let after = self.split_after(op);
        self.results_to_arguments(op, after);
        self.move_above(region, after);
        if !when.normal {
            self.redirect(&body, Kind::Yield, after);
        }
        let unwinding =
            if when.unwind { self.unwind_through(op, &body, cleanup, after) } else { None };
        let landings = self.share_cleanup(op, &exits, &inner, cleanup, unwinding.unwrap_or(after));
        self.redirect(&landings, Kind::Yield, after);

        let jump = self.replace(op, make::jump(body[0]));
        self.say(jump, |_| {
            let normal = match exits.len() {
                0 => "No normal exit runs this cleanup".to_owned(),
                1 => "The one exit from this cleanup scope runs the cleanup, and then goes on".to_owned(),
                n => format!("The {n} exits from this cleanup scope share one copy of the cleanup: each stores its number, and a switch behind the cleanup reads it"),
            };
            normal + if unwinding.is_some() { ". Exceptions get a copy of their own" } else { "" }
        });
    }

    /// A yield that nothing leads to would count as one more exit.
    fn drop_dead_yields(&mut self, body: &mut Vec<BlockId>) {
        let f = &*self.rw;
        let is_dead = |&mut block: &mut BlockId| {
            !self.progress.has_predecessor(block)
                && f[block].first_op().is_some_and(|op| kind(&f[op]) == Kind::Yield)
        };
        for block in body.extract_if(1.., is_dead).collect::<Vec<_>>() {
            self.rw.erase_block(block);
        }
    }

    /// The yields, then the other exits in the order of the text.
    pub(super) fn exits_of(&self, body: &[BlockId]) -> Vec<OpId> {
        let f = &*self.rw;
        let ops = body.iter().flat_map(|&block| f.ops(block));
        let labels: FxHashSet<_> =
            ops.map(|op| &f[op]).filter(|op| kind(op) == Kind::Label).map(quoted_name).collect();
        let leaves = |&op: &OpId| match kind(&f[op]) {
            Kind::Goto => !labels.contains(quoted_name(&f[op])),
            Kind::Return => !view::returns_tail_call(f, &f[op]),
            kind => matches!(kind, Kind::Yield | Kind::Condition | Kind::Break | Kind::Continue),
        };
        let mut exits: Vec<_> =
            body.iter().filter_map(|&block| f.terminator(block)).filter(leaves).collect();
        exits.sort_by_key(|&exit| kind(&f[exit]) != Kind::Yield);
        exits
    }

    /// Lays out the cleanup above `anchor`, and moves each exit to a block behind it. Returns those blocks.
    fn share_cleanup(
        &mut self,
        op: OpId,
        exits: &[OpId],
        inner: &FxHashSet<ValueId>,
        cleanup: RegionId,
        anchor: BlockId,
    ) -> Vec<BlockId> {
        if exits.is_empty() {
            return Vec::new();
        }
        let (f, span) = (&*self.rw, self.rw[op].span);
        let stores = f.walk(cleanup).map(|op| &f[op]).filter(|op| kind(op) == Kind::Store);
        let written: FxHashSet<ValueId> = stores.map(|store| store.operands()[1]).collect();
        let blocks = self.inline(cleanup, anchor);
        let dispatch = (exits.len() > 1)
            .then(|| (self.block_above(anchor, span), self.destination_slot(&written)));

        let mut landings = Vec::new();
        let mut numbers = FxHashMap::default();
        for &exit in exits {
            let (from, span) = (self.rw[exit].block(), self.rw[exit].span);
            let landing = self.block_above(anchor, span);
            self.rw.move_op(exit, Position::End(landing));
            for index in 0..self.rw[exit].operands().len() {
                if inner.contains(&self.rw[exit].operands()[index]) {
                    self.carry_operand(exit, index, from, &written);
                }
            }

            let mut number = landings.len();
            if exits.len() > FEW_EXITS {
                number = *numbers.entry(behaviour(self.rw, landing)).or_insert(number);
            }
            if number == landings.len() {
                landings.push(landing)
            } else {
                self.rw.erase_block(landing)
            }

            let mut at = self.append(from);
            if let Some((_, slot)) = dispatch {
                let number =
                    at.add_value(make::integer(number as i128, EXIT_NUMBER).at(span), EXIT_NUMBER);
                at.add(make::store(number, slot, EXIT_NUMBER).at(span));
            }
            at.add(make::jump(blocks[0]).at(span));
        }

        if let Some((block, slot)) = dispatch {
            let default = self.block_above(anchor, span);
            self.append(default).add(make::unreachable());
            let table: Vec<_> = (0..).zip(landings.iter().copied()).collect();
            let mut at = self.append(block);
            let number = at.add_value(make::load(slot, EXIT_NUMBER), EXIT_NUMBER);
            at.add(make::switch(number, EXIT_NUMBER, default, &table));
        }
        self.redirect(&blocks, Kind::Yield, dispatch.map_or(landings[0], |(block, _)| block));
        landings
    }

    /// Gets an operand of `exit` from the end of `from` past a cleanup that stores to `written`.
    fn carry_operand(
        &mut self,
        exit: OpId,
        index: usize,
        from: BlockId,
        written: &FxHashSet<ValueId>,
    ) {
        let (value, span) = (self.rw[exit].operands()[index], self.rw[exit].span);
        let (ty, is_only_use) = (self.rw[value].ty.clone(), self.rw[value].uses().len() == 1);
        let is_constant = definition(self.rw, value, Kind::Const).is_some();
        let copy = match self.rw[value].defining_op() {
            Some(source)
                if is_only_use && (is_constant || self.can_wait(source, from, written)) =>
            {
                return self.rw.move_op(source, Position::Before(exit));
            }
            Some(source) if is_constant => self.rw[source].blank_copy(),
            _ => {
                let slot = self.operand_slot(&ty, index, written);
                self.append(from).add(make::store(value, slot, &ty).at(span));
                make::load(slot, &ty)
            }
        };
        let copy = self.rw.build(Position::Before(exit)).add_value(copy, &ty);
        self.rw.set_operand(exit, index, copy);
    }

    /// Whether `load` is a load in `block` that would read the same after the cleanup.
    fn can_wait(&mut self, load: OpId, block: BlockId, written: &FxHashSet<ValueId>) -> bool {
        let (f, op) = (&*self.rw, &self.rw[load]);
        if kind(op) != Kind::Load || op.block() != block || view::is_ordered(op) {
            return false;
        }
        let slot = op.operands()[0];
        let mut later = f.ops_backwards(block).take_while(|&other| other != load);
        *self.slots.is_private.entry(slot).or_insert_with(|| is_private_slot(f, slot))
            && f.block_of_def(slot) == f[f.body()].entry()
            && !written.contains(&slot)
            && later.all(|other| !f[other].operands().contains(&slot))
    }

    fn destination_slot(&mut self, written: &FxHashSet<ValueId>) -> ValueId {
        if let Some(&slot) = self.slots.destinations.iter().find(|slot| !written.contains(slot)) {
            return slot;
        }
        let slot = self.new_slot(SlotKind::Destination, EXIT_NUMBER);
        self.slots.destinations.push(slot);
        slot
    }

    fn operand_slot(&mut self, ty: &str, index: usize, written: &FxHashSet<ValueId>) -> ValueId {
        let key = (CompactString::from(ty), index);
        let mut slots = self.slots.operands.get(&key).into_iter().flatten();
        if let Some(&slot) = slots.find(|slot| !written.contains(slot)) {
            return slot;
        }
        let slot = self.new_slot(SlotKind::Operand, ty);
        self.slots.operands.entry(key).or_default().push(slot);
        slot
    }

    fn new_slot(&mut self, kind: SlotKind, ty: &str) -> ValueId {
        let entry = self.rw[self.rw.body()].entry().expect("a function has an entry block");
        let alloca = self.spelling.alloca(kind, ty);
        self.rw.build(Position::Start(entry)).add_value(alloca, &make::pointer_to(ty))
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Operand {
    /// The result of the op at this place in the same block.
    Local(usize),
    Outer(ValueId),
}

/// Equal for two blocks that do the same, wherever they come from.
fn behaviour(f: &Function, block: BlockId) -> Vec<(Fingerprint, Vec<Operand>)> {
    let operand = |&value: &ValueId| {
        let place = f.ops(block).position(|op| f[op].results() == [value]);
        place.map_or(Operand::Outer(value), Operand::Local)
    };
    let describe = |op: &Op| (view::fingerprint(op), op.operands().iter().map(operand).collect());
    f.ops(block).map(|op| describe(&f[op])).collect()
}
