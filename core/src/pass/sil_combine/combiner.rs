//! What a rule may ask about the function, and the few changes that most rules end in.

use std::ops::Deref;

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::emitter::Emitter;
use crate::dialect::sil::make::{self, Instruction, Maker};
use crate::dialect::sil::view::{self, Builtin};
use crate::dialect::sil::{self, type_of, types};
use crate::ir::{BlockId, Function, OpId, Position, Props, Rewriter, Successor, ValueId};
use crate::semantics::sil_ownership::{Ownership, Ownerships};

/// `Some` if a rule made its change. A rule that gives `None` has changed nothing, so `?` is its way out.
pub type Fired = Option<()>;

/// What a rule adds to the words of its step.
pub enum Remark {
    Stays(&'static str),
    NeededBy(OpId),
    LifeEnds(Vec<BlockId>),
}

/// Lives for one round, and reads like the [`Function`].
pub struct Combiner<'a> {
    pub module: &'a sil::Module<'a>,
    pub rw: &'a mut Rewriter,
    pub has_ownership: bool,
    pub remark: Option<Remark>,
    bug: bool,
    /// The terminators that led to each block as the round began, and by which of their successors. Rules
    /// remove edges, but add none.
    edges: SecondaryMap<BlockId, SmallVec<[(OpId, usize); 2]>>,
    /// The instructions that were there as the round began, counted from 1. Rules move none.
    order: SecondaryMap<OpId, usize>,
    /// The terminators that left the function as the round began.
    exits: Vec<OpId>,
    /// As the round began. Rules may take a value's ownership away, but give it no other.
    ownerships: SecondaryMap<ValueId, Ownership>,
}

impl Deref for Combiner<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.rw
    }
}

/// Questions.
impl<'a> Combiner<'a> {
    pub fn new(module: &'a sil::Module<'a>, rw: &'a mut Rewriter, bug: bool) -> Self {
        let (has_ownership, mut ownerships) = (sil::has_ownership(rw), SecondaryMap::new());
        if has_ownership {
            let all = Ownerships::new(module, rw);
            let arguments = rw.blocks(rw.body()).flat_map(|block| rw[block].args());
            let results = rw.walk(rw.body()).flat_map(|op| rw[op].results());
            ownerships.extend(arguments.chain(results).map(|&value| (value, all.of(value))));
        }

        let mut edges: SecondaryMap<_, _> =
            rw.blocks(rw.body()).map(|it| (it, SmallVec::new())).collect();
        let mut exits = Vec::new();
        for op in rw.blocks(rw.body()).filter_map(|block| rw.terminator(block)) {
            for (index, to) in rw[op].successors().iter().enumerate() {
                edges[to.block].push((op, index));
            }
            if rw[op].successors().is_empty() && rw[op].name != "unreachable" {
                exits.push(op);
            }
        }

        let order = rw.walk(rw.body()).zip(1..).collect();
        Combiner { module, rw, has_ownership, remark: None, bug, edges, order, exits, ownerships }
    }

    /// The way out for a rule that matched but must not fire. `why` ends the sentence "It stays: …".
    pub fn require(&mut self, holds: bool, why: &'static str) -> Option<()> {
        if !holds {
            self.remark = Some(Remark::Stays(why));
        }
        holds.then_some(())
    }

    pub fn operand(&self, op: OpId, index: usize) -> Option<ValueId> {
        self[op].operands().get(index).copied()
    }

    pub fn result(&self, op: OpId) -> Option<ValueId> {
        self[op].results().first().copied()
    }

    /// With a flag that is not known, an instruction is none of them.
    pub fn is(&self, op: OpId, names: &[&str]) -> bool {
        names.contains(&&*self[op].name) && !self[op].is(Props::UNKNOWN)
    }

    /// The instruction that defines `value`, if it is one of `names`.
    pub fn made_by(&self, value: ValueId, names: &[&str]) -> Option<OpId> {
        self[value].defining_op().filter(|&op| self.is(op, names))
    }

    /// The same for the first operand of `op`.
    pub fn fed_by(&self, op: OpId, names: &[&str]) -> Option<OpId> {
        self.made_by(self.operand(op, 0)?, names)
    }

    /// The field or case that `op` names.
    pub fn member(&self, op: OpId) -> Option<&str> {
        Some(view::member(&self[op])?.name)
    }

    pub fn integer(&self, value: ValueId) -> Option<i128> {
        view::integer(&self[self.made_by(value, &["integer_literal"])?])
    }

    /// The builtin that gives `value`, and its operands.
    pub fn builtin(&self, value: ValueId) -> Option<(Builtin<'_>, &[ValueId])> {
        let op = &self[self.made_by(value, &["builtin"])?];
        Some((view::builtin(op)?, op.operands()))
    }

    pub fn ty(&self, value: ValueId) -> Option<&str> {
        Some(type_of(self, value)).filter(|ty| types::is_known(ty))
    }

    pub fn have_same_type(&self, a: ValueId, b: ValueId) -> bool {
        self.ty(a).is_some() && self.ty(a) == self.ty(b)
    }

    /// In ownership SSA, a value that is owned or borrowed is not, whatever its type is called.
    pub fn is_trivial(&self, value: ValueId) -> Option<bool> {
        let is_counted = matches!(self.ownership(value), Ownership::Owned | Ownership::Guaranteed);
        self.module
            .is_trivial(self, self.ty(value)?)
            .filter(|&is_trivial| !is_trivial || !is_counted)
    }

    /// Whether `value` is more than its parts: its type may have a `deinit`, or that has been dropped.
    pub fn has_identity(&self, value: ValueId) -> bool {
        self.made_by(value, &["drop_deinit"]).is_some()
            || self.ty(value).is_some_and(|ty| self.module.is_copyable(self, ty) == Some(false))
    }

    /// `None` for all values of a function without ownership.
    pub fn ownership(&self, value: ValueId) -> Ownership {
        let otherwise = if self.has_ownership { Ownership::Unsure } else { Ownership::None };
        self.ownerships.get(value).copied().unwrap_or(otherwise)
    }

    pub fn may_be_owned(&self, value: ValueId) -> bool {
        matches!(self.ownership(value), Ownership::Owned | Ownership::Unsure)
    }

    /// Whether the users of one would accept the other, as far as ownership goes.
    pub fn have_same_ownership(&self, a: ValueId, b: ValueId) -> bool {
        let is_same =
            self.ownership(a) == self.ownership(b) && self.ownership(a) != Ownership::None;
        !self.has_ownership || is_same || self.is_trivial(a) == Some(true)
    }

    /// Whether nothing but `user` and the debugger sees the results of `op`.
    pub fn serves_only(&self, op: OpId, user: OpId) -> bool {
        self[op].results().iter().all(|&result| self.real_uses(result).all(|used| used.op == user))
    }

    pub fn exits(&self) -> Vec<OpId> {
        self.exits.iter().copied().filter(|&op| self.contains(op)).collect()
    }

    /// Sorts the instructions of one block, without a walk through it.
    pub fn rank(&self, op: OpId) -> (usize, usize) {
        let mut upwards = std::iter::successors(Some(op), |&op| self[op].previous());
        let newer = upwards.clone().take_while(|&op| !self.order.contains_key(op)).count();
        (upwards.nth(newer).map_or(0, |op| self.order[op]), newer)
    }

    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.ways_into(block).map(|(branch, _)| self[branch].block())
    }

    /// The only edge into `block`, and the terminator that it belongs to.
    pub fn only_way_into(&self, block: BlockId) -> Option<(OpId, &Successor)> {
        let mut ways = self.ways_into(block);
        ways.next().filter(|_| ways.next().is_none())
    }

    fn ways_into(&self, block: BlockId) -> impl Iterator<Item = (OpId, &Successor)> {
        self.edges[block].iter().filter(|edge| self.contains(edge.0)).filter_map(
            move |&(branch, index)| {
                // Most edges are where they were, which spares a search through a wide switch.
                let all = self[branch].successors();
                Some((branch, all.get(index).into_iter().chain(all).find(|to| to.block == block)?))
            },
        )
    }
}

/// Changes.
impl Combiner<'_> {
    pub fn build(&mut self, at: Position) -> Emitter<'_> {
        let maker = Maker::new(self.module, self.rw, at);
        Emitter { maker, has_ownership: self.has_ownership, bug: self.bug }
    }

    /// Erases `op`, and the `debug_value`s of its results. It may be gone already: a list of users names an
    /// instruction once for each operand.
    pub fn erase(&mut self, op: OpId) -> Fired {
        if !self.contains(op) {
            return Some(());
        }
        let uses = self[op].results().iter().flat_map(|&result| self[result].uses());
        let debug: Vec<_> =
            uses.map(|used| used.op).filter(|&user| self[user].is(Props::DEBUG)).collect();
        for doomed in debug.into_iter().chain([op]) {
            if self.contains(doomed) {
                self.rw.erase(doomed);
            }
        }
        Some(())
    }

    /// Gives the users of `old` the value `new`, which has the same type.
    pub fn replace_uses(&mut self, old: ValueId, new: ValueId) {
        if let Some(ty) = self.ty(old).filter(|_| self[new].ty.is_empty()).map(str::to_owned) {
            self.rw.set_type(new, &ty);
        }
        self.rw.replace_uses(old, new);
    }

    /// Erases `op`, whose users get `value`.
    pub fn replace(&mut self, op: OpId, value: ValueId) -> Fired {
        self.replace_uses(self.result(op)?, value);
        self.erase(op)
    }

    /// Replaces `op` by the `original` that `inner` took apart or wrapped. An owned one can be consumed only
    /// once, so then `inner` has to go as well.
    pub fn undo(&mut self, op: OpId, inner: OpId, original: ValueId) -> Fired {
        let is_owned = self.may_be_owned(original) && self.is_trivial(original) != Some(true);
        let is_handed_on = self[inner]
            .results()
            .iter()
            .any(|&part| self.ownership(part) == self.ownership(original));
        let is_alike =
            self.have_same_ownership(original, self.result(op)?) && (!is_owned || is_handed_on);
        self.require(is_alike, "the value that it repeats may differ in ownership")?;
        self.require(
            !is_owned || self.serves_only(inner, op),
            "its owned operand has other users",
        )?;
        self.replace(op, original);
        if is_owned { self.erase(inner) } else { Some(()) }
    }

    /// Turns `op` into another instruction with the same results, comments and source location.
    pub fn respell(&mut self, op: OpId, new: Instruction<'_>) -> Fired {
        make::replace(self.module, self.rw, op, new);
        Some(())
    }
}
