//! `cir.scope`, `cir.if` and `cir.ternary`.

use super::Flattener;
use crate::dialect::cir::{Kind, kind, make};
use crate::ir::OpId;

impl Flattener<'_> {
    /// Also a try without handlers.
    pub(super) fn scope(&mut self, op: OpId) {
        let (f, region) = (&*self.rw, self.rw[op].regions()[0]);
        let is_empty = f[region].entry() == f[region].last_block()
            && f.walk(region).all(|op| kind(&f[op]) == Kind::Yield);
        if is_empty && f[op].results().is_empty() {
            self.rw.erase(op);
            return self.say(op, |rw| {
                format!("This `{}` is empty, and disappears", rw.dead_or_alive(op).name)
            });
        }
        let after = self.split_after(op);
        self.results_to_arguments(op, after);
        let body = self.inline(region, after);
        self.redirect(&body, Kind::Yield, after);
        let jump = self.replace(op, make::jump(body[0]));
        self.say(jump, |rw| {
            format!(
                "`{}` becomes a branch into its body, and another out of it",
                rw.dead_or_alive(op).name
            )
        });
    }

    pub(super) fn choice(&mut self, op: OpId) {
        let (after, span) = (self.split_after(op), self.rw[op].span);
        let is_ternary = kind(&self.rw[op]) == Kind::Ternary;
        let mut join = after;
        if is_ternary {
            join = self.block_above(after, span);
            self.results_to_arguments(op, join);
            self.append(join).add(make::jump(after));
        }
        let mut entries = [join; 2];
        for (entry, region) in entries.iter_mut().zip(self.rw[op].regions().to_vec()) {
            let arm = self.inline(region, join);
            self.redirect(&arm, Kind::Yield, join);
            *entry = arm[0];
        }
        let condition = self.rw[op].operands()[0];
        let fork = self.replace(op, make::fork(condition, entries[0], entries[1]));
        let words = match (is_ternary, entries[1] == join) {
            (true, _) => {
                "`cir.ternary` becomes a conditional branch, and its arms bring their results to one block"
            }
            (false, true) => {
                "`cir.if` becomes a conditional branch, whose false edge skips the region"
            }
            (false, false) => {
                "`cir.if` becomes a conditional branch to its two regions, which meet again below"
            }
        };
        self.say(fork, |_| words.into());
    }
}
