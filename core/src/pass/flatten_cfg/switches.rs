//! `cir.switch` and `cir.case`. A case may sit in other ops, as in Duff's device. It is opened when the
//! innermost of them is flattened, and its first block is remembered for the switch.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::Flattener;
use crate::dialect::cir::view::{self, BOOL, Case, Role, roles};
use crate::dialect::cir::{Kind, Module, kind, make};
use crate::ir::{BlockId, Function, Op, OpId, ValueId};

/// A range of more values is tested, not listed.
const LISTED: i128 = 64;

#[derive(Default)]
pub struct Cases {
    /// The cases that each op has to open, in the order of the text.
    held: FxHashMap<OpId, Vec<OpId>>,
    of_switch: FxHashMap<OpId, Vec<OpId>>,
    opened: FxHashMap<OpId, (Case, BlockId)>,
}

impl Cases {
    pub fn new(f: &Function, ops: &[OpId]) -> Cases {
        let mut cases = Cases::default();
        for &case in ops.iter().filter(|&&op| kind(&f[op]) == Kind::Case) {
            let holder =
                successors(Some(case), |&op| f.parent(op)).find(|&op| kind(&f[op]) != Kind::Case);
            if let Some((holder, switch)) = holder.zip(switch_of(f, case)) {
                cases.held.entry(holder).or_default().push(case);
                cases.of_switch.entry(switch).or_default().push(case);
            }
        }
        cases
    }
}

pub fn switch_of(f: &Function, case: OpId) -> Option<OpId> {
    successors(Some(case), |&op| f.parent(op)).find(|&op| kind(&f[op]) == Kind::Switch)
}

/// Whether a range in `switch` would need a test, in a type whose width the text does not give.
pub fn has_untestable_range(module: &Module<'_>, f: &Function, switch: &Op) -> bool {
    if module.unsigned(view::switched_type(f, switch)).is_some() {
        return false;
    }
    let is_wide = |case: Case| matches!(case, Case::Range(low, high) if !is_listed(low, high));
    let inner = switch.regions().iter().flat_map(|&region| f.walk(region)).map(|op| &f[op]);
    let mut cases = inner.filter(|op| kind(op) == Kind::Case).filter_map(view::case_of);
    cases.any(is_wide)
        || roles(switch)
            .into_iter()
            .any(|role| matches!(role, Role::Case(case) if is_wide(case.clone())))
}

fn is_listed(low: i128, high: i128) -> bool {
    high.saturating_sub(low) < LISTED
}

impl Flattener<'_> {
    pub(super) fn open_cases(&mut self, holder: OpId) {
        for op in self.cases.held.remove(&holder).unwrap_or_default().into_iter().rev() {
            let after = self.split_after(op);
            let body = self.inline(self.rw[op].regions()[0], after);
            let falls_through = self.redirect(&body, Kind::Yield, after) > 0;
            if !falls_through && self.rw[after].first_op() == self.rw.terminator(after) {
                self.rw.erase_block(after);
            }
            let case = view::case_of(&self.rw[op]).expect("a case that is not known is kept");
            self.cases.opened.insert(op, (case, body[0]));
            self.replace(op, make::jump(body[0]));
        }
    }

    pub(super) fn switch(&mut self, op: OpId) {
        let nested = self.cases.of_switch.remove(&op).unwrap_or_default();
        let mut cases: Vec<_> =
            nested.iter().filter_map(|case| self.cases.opened.remove(case)).collect();
        let regions = self.rw[op].regions().to_vec();
        if regions
            .iter()
            .all(|&region| self.rw.walk(region).all(|op| kind(&self.rw[op]) == Kind::Yield))
            && !matches!(roles(&self.rw[op]).first(), Some(Role::Case(_)))
        {
            self.rw.erase(op);
            return self.say(op, |_| "This `cir.switch` is empty, and disappears".into());
        }

        let (after, span, value) =
            (self.split_after(op), self.rw[op].span, self.rw[op].operands()[0]);
        let parts: Vec<_> = regions.iter().map(|&region| self.inline(region, after)).collect();
        for (index, part) in parts.iter().enumerate() {
            self.redirect(part, Kind::Yield, parts.get(index + 1).map_or(after, |next| next[0]));
            self.redirect(part, Kind::Break, after);
        }

        let listed = roles(&self.rw[op]).into_iter().zip(&parts);
        let listed = listed.filter_map(|(role, part)| {
            if let Role::Case(case) = role { Some((case, part[0])) } else { None }
        });
        let in_brackets: Vec<_> = listed.collect();
        let has_own_block = in_brackets.is_empty();
        cases.extend(in_brackets);

        let ty = view::switched_type(self.rw, &self.rw[op]).to_owned();
        let mut default =
            cases.iter().find(|case| case.0 == Case::Default).map_or(after, |case| case.1);
        let mut table = Vec::new();
        for (case, block) in cases {
            match case {
                Case::Default => {}
                Case::Values(values) => {
                    table.extend(values.into_iter().map(|value| (value, block)))
                }
                Case::Range(low, high) if is_listed(low, high) => {
                    table.extend((low..=high).map(|value| (value, block)))
                }
                Case::Range(low, high) => {
                    let test = self.block_above(after, span);
                    let is_within = self.test_range(test, value, &ty, (low, high));
                    self.append(test).add(make::fork(is_within, block, default));
                    default = test;
                }
            }
        }

        let mut dispatch = make::switch(value, &ty, default, &table);
        if has_own_block {
            let block = self.block_above(parts[0][0], span);
            self.append(block).add(std::mem::replace(&mut dispatch, make::jump(block)));
        }
        let new = self.replace(op, dispatch);
        self.say(new, |_| "`cir.switch` becomes a table of branches: `break` goes past it, and the end of a case falls into the next".into());
    }

    /// One unsigned comparison tests both ends.
    fn test_range(
        &mut self,
        block: BlockId,
        value: ValueId,
        ty: &str,
        (low, high): (i128, i128),
    ) -> ValueId {
        let spelling = self.spelling;
        let unsigned = self.module.unsigned(ty).expect("a switch on an unknown type is kept");
        let mut at = self.append(block);
        let first = at.add_value(make::integer(low, ty), ty);
        let offset = at.add_value(spelling.subtract([value, first], ty), ty);
        let offset = at.add_value(spelling.convert(offset, ty, &unsigned), &unsigned);
        let length = at.add_value(make::integer(high.saturating_sub(low), &unsigned), &unsigned);
        at.add_value(spelling.at_most([offset, length], &unsigned), BOOL)
    }
}
