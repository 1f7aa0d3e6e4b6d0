//! `cir.switch` and `cir.case`. A case may sit in other ops, as in Duff's device. It is opened when the
//! innermost of them is flattened, and its first block is remembered for the switch.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::{Flattener, spell};
use crate::dialect::cir::{BOOL, Case, Kind, Role, case, inside, items, kind, roles};
use crate::ir::{BlockId, Function, OpId, ValueId};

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

impl Flattener<'_> {
    pub(super) fn open_cases(&mut self, holder: OpId) {
        for op in self.cases.held.remove(&holder).unwrap_or_default().into_iter().rev() {
            let after = self.split_after(op);
            let body = self.inline(self.rw[op].regions()[0], after);
            let falls_through = self.redirect(&body, Kind::Yield, after) > 0;
            if !falls_through && self.rw[after].first_op() == self.rw.terminator(after) {
                self.rw.erase_block(after);
            }
            self.cases.opened.insert(op, (case(self.rw[op].text()), body[0]));
            self.replace(op, spell::jump(body[0]));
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

        let spelled = inside(self.rw[op].text(), "(").and_then(|head| head.split_once(':'));
        let ty = spelled.map_or(self.rw[value].ty.as_str(), |(_, ty)| ty.trim()).to_owned();
        let mut default =
            cases.iter().find(|case| case.0 == Case::Default).map_or(after, |case| case.1);
        let mut table = Vec::new();
        for (case, block) in cases {
            match case {
                Case::Default => {}
                Case::Values(values) => {
                    table.extend(values.into_iter().map(|value| (value, block)))
                }
                Case::Range(low, high) if high.saturating_sub(low) < LISTED => {
                    table.extend((low..=high).map(|value| (value, block)))
                }
                Case::Range(low, high) => {
                    let test = self.block_above(after, span);
                    let is_within = self.test_range(test, value, &ty, (low, high));
                    self.append(test).add(spell::fork(is_within, block, default));
                    default = test;
                }
            }
        }
        let mut dispatch = spell::switch(value, &ty, default, &table);
        if has_own_block {
            let block = self.block_above(parts[0][0], span);
            self.append(block).add(std::mem::replace(&mut dispatch, spell::jump(block)));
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
        let defined = inside(self.module.resolve(ty), "<").and_then(|shape| items(shape).nth(1));
        let width = defined.unwrap_or(ty.trim_matches(|c: char| !c.is_ascii_digit()));
        let (era, unsigned) = (self.era, format!("!cir.int<u, {width}>"));
        let mut at = self.append(block);
        let first = at.add_value(spell::integer(low, ty), ty);
        let offset = at.add_value(era.subtract(ty).using([value, first]), ty);
        let offset = at.add_value(era.convert(ty, &unsigned).using([offset]), &unsigned);
        let length = at.add_value(spell::integer(high.saturating_sub(low), &unsigned), &unsigned);
        at.add_value(era.compare("le", &unsigned).using([offset, length]), BOOL)
    }
}
