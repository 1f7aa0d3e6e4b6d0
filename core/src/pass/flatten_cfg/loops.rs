//! `cir.while`, `cir.do` and `cir.for`.

use super::Flattener;
use crate::dialect::cir::view::{BOOL, Role, When, region};
use crate::dialect::cir::{Kind, kind, make};
use crate::ir::{BlockId, OpId, RegionId};

/// The blocks of a loop, in the order in which they are laid out. Only a `cir.for` has a step.
struct Parts {
    cond: Vec<BlockId>,
    body: Vec<BlockId>,
    step: Vec<BlockId>,
}

impl Flattener<'_> {
    pub(super) fn plain_loop(&mut self, op: OpId) {
        let after = self.split_after(op);
        let Parts { cond, body, step } = self.lay_out(op, after);
        self.redirect(&body, Kind::Yield, cond[0]);
        self.redirect(&step, Kind::Yield, cond[0]);
        let all = [&cond[..], &body, &step].concat();
        self.redirect(&all, Kind::Continue, cond[0]);
        self.redirect(&all, Kind::Break, after);
        let first = if kind(&self.rw[op]) == Kind::Do { body[0] } else { cond[0] };
        let jump = self.replace(op, make::jump(first));
        let next = if step.is_empty() { "the condition" } else { "the step" };
        self.say(jump, |rw| {
            let name = &rw.dead_or_alive(op).name;
            format!("`{name}` becomes blocks: the end of the body and `continue` go to {next}, a false condition and `break` go past the loop")
        });
    }

    /// The cleanup runs once in each turn, however that ends. So the whole turn becomes the body of a
    /// cleanup scope, inside a loop that only a break can end.
    pub(super) fn loop_with_cleanup(&mut self, op: OpId, cleanup: RegionId, when: When) {
        let span = self.rw[op].span;
        let is_for = kind(&self.rw[op]) == Kind::For;
        let [turn, moved] = [(); 2].map(|()| self.rw.add_region());
        let end = self.rw.add_block(turn, None, span);
        let leave = self.append(end).add(make::break_());
        self.loop_ends.insert(leave);
        self.lay_out(op, end);
        self.rw.move_blocks(cleanup, moved, None);

        let mut new_part = || {
            let region = self.rw.add_region();
            (region, self.rw.add_block(region, None, span))
        };
        let (cond, cond_block) = new_part();
        let (body, body_block) = new_part();
        let step = is_for.then(new_part);

        let mut at = self.append(cond_block);
        let always = at.add_value(make::truth(), BOOL);
        at.add(make::condition(always));
        let mut at = self.append(body_block);
        let scope = at.add(make::cleanup_scope(turn, when, moved));
        at.add(make::yield_());
        if let Some((_, block)) = step {
            self.append(block).add(make::yield_());
        }

        let endless = self.replace(op, make::loop_(cond, body, step.map(|(region, _)| region)));
        self.say(endless, |_| "The loop's cleanup runs after every turn, so the turn becomes a cleanup scope that a false condition leaves by `break`".into());
        self.flatten(scope);
        self.flatten(endless);
    }

    /// Moves the parts to just above `end`, and leads from each to the next: from the condition to the
    /// body or to `end`, and from the body to the step.
    fn lay_out(&mut self, op: OpId, end: BlockId) -> Parts {
        let mut part = |role| {
            region(&self.rw[op], role).map(|region| self.inline(region, end)).unwrap_or_default()
        };
        let (cond, body, step) = (part(Role::Cond), part(Role::Body), part(Role::Step));
        for condition in self.exits(&cond, Kind::Condition) {
            let fork = make::fork(self.rw[condition].operands()[0], body[0], end);
            self.rw.rewrite(condition, fork);
        }
        self.redirect(&cond, Kind::Yield, body[0]);
        if let Some(&step) = step.first() {
            self.redirect(&body, Kind::Yield, step);
            self.redirect(&body, Kind::Continue, step);
        }
        Parts { cond, body, step }
    }
}
