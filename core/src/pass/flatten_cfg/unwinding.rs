//! Exceptions as upstream spells them. A call that can throw gets an edge to a block that makes a token.
//! The token is passed from cleanup to cleanup, each ending in a `cir.resume` that the next op around
//! turns into a branch, until a dispatch hands it to a handler.

use std::iter::successors;

use super::Flattener;
use crate::dialect::cir::make::{self, CLEANUP_TOKEN, TOKEN, resume, terminate};
use crate::dialect::cir::view::{self, Role, only_ends_lifetimes, roles};
use crate::dialect::cir::{Kind, kind};
use crate::ir::{BlockId, OpId, Position, RegionId, ValueId};
use crate::text::Span;

impl Flattener<'_> {
    /// Lays out the copy of `cleanup` that exceptions from `body` run, and returns its first block.
    pub(super) fn unwind_through(
        &mut self,
        op: OpId,
        body: &[BlockId],
        cleanup: RegionId,
        after: BlockId,
    ) -> Option<BlockId> {
        let is_needed = !only_ends_lifetimes(self.rw, cleanup) || self.is_awaited(op);
        let (calls, resumes) =
            (if is_needed { self.throwers(body) } else { Vec::new() }, self.resumes(body));
        if calls.is_empty() && resumes.is_empty() {
            return None;
        }

        let (span, home) = (self.rw[op].span, self.rw[after].region());
        let copy = self.rw.copy_blocks(cleanup, home, Some(after));
        let token = self.rw.add_argument(copy[0], TOKEN);
        let begin = make::begin_cleanup(token);
        let begun = self.rw.build(Position::Start(copy[0])).add_value(begin, CLEANUP_TOKEN);
        for end in self.exits(&copy, Kind::Yield) {
            self.rw.build(Position::Before(end)).add(make::end_cleanup(begun));
            self.rw.rewrite(end, resume(token));
        }

        // A second exception, while one is on its way, ends the program.
        let (nested, escaping) = (self.throwers(&copy), self.resumes(&copy));
        for inner in escaping {
            let other = self.rw[inner].operands()[0];
            if other != token {
                self.rw.rewrite(inner, terminate(other));
            }
        }
        if let Some((block, other)) = self.initiate(&nested, after, false, span) {
            self.append(block).add(terminate(other));
        }
        Some(self.catch_at(copy[0], &calls, &resumes, true, span))
    }

    /// Whether an op around `op` waits for exceptions.
    fn is_awaited(&self, op: OpId) -> bool {
        let f = &*self.rw;
        successors(f.parent(op), |&op| f.parent(op)).any(|outer| match view::cleanup(&f[outer]) {
            Some((region, when)) => when.unwind && !only_ends_lifetimes(f, region),
            None => kind(&f[outer]) == Kind::Try && f[outer].regions().len() > 1,
        })
    }

    pub(super) fn upstream_try(&mut self, op: OpId) {
        let (span, regions) = (self.rw[op].span, self.rw[op].regions().to_vec());
        let after = self.split_after(op);
        let body = self.inline(regions[0], after);
        self.redirect(&body, Kind::Yield, after);
        let (calls, resumes) = (self.throwers(&body), self.resumes(&body));
        if calls.is_empty() && resumes.is_empty() {
            return self.drop_handlers(op, body[0]);
        }

        let dispatch = self.block_above(after, span);
        let token = self.rw.add_argument(dispatch, TOKEN);
        let mut entries = Vec::new();
        for &region in &regions[1..] {
            let handler = self.inline(region, after);
            self.redirect(&handler, Kind::Yield, after);
            entries.push(handler[0]);
            // Early handlers took no token.
            for bare in self.exits(&handler, Kind::Resume) {
                if self.rw[bare].operands().is_empty() {
                    self.rw.rewrite(bare, resume(token));
                }
            }
        }

        // An exception that no handler takes goes on unwinding.
        let holder = self.rw[op].clone();
        let mut handlers: Vec<_> = roles(&holder).into_iter().skip(1).zip(entries).collect();
        let has = |wanted| handlers.iter().any(|(role, _)| *role == wanted);
        let catches_all = has(Role::CatchAll);
        if !catches_all && !has(Role::Unwind) {
            let rest = self.block_above(after, span);
            let token = self.rw.add_argument(rest, TOKEN);
            self.append(rest).add(resume(token));
            handlers.push((Role::Unwind, rest));
        }
        self.append(dispatch).add(make::dispatch(token, &handlers));

        if catches_all {
            self.forget_cleanup_flags(&body);
        }
        let runs_cleanup = !catches_all && view::asks_for_cleanup(&self.rw[op]);
        self.catch_at(dispatch, &calls, &resumes, runs_cleanup, span);
        let jump = self.replace(op, make::jump(body[0]));
        self.say(jump, |_| "`cir.try` becomes blocks: whatever throws in its body unwinds to a dispatch, which picks the handler".into());
    }

    pub(super) fn drop_handlers(&mut self, op: OpId, body: BlockId) {
        let jump = self.replace(op, make::jump(body));
        self.say(jump, |_| {
            "Nothing in this `cir.try` can throw, so its handlers are deleted".into()
        });
    }

    /// The flag asks the unwinder to stop here though no handler fits. With a catch-all, one always does.
    fn forget_cleanup_flags(&mut self, body: &[BlockId]) {
        for &block in body {
            let flagged = self.rw[block].first_op().filter(|&op| {
                kind(&self.rw[op]) == Kind::Initiate && view::asks_for_cleanup(&self.rw[op])
            });
            if let Some(op) = flagged {
                self.rw.rewrite(op, make::without_cleanup_flag(&self.rw[op]));
            }
        }
    }

    fn throwers(&self, blocks: &[BlockId]) -> Vec<OpId> {
        let ops = blocks.iter().flat_map(|&block| self.rw.ops(block));
        ops.filter(|&op| self.module.may_throw(&self.rw[op])).collect()
    }

    fn resumes(&self, blocks: &[BlockId]) -> Vec<OpId> {
        self.exits(blocks, Kind::Resume)
            .into_iter()
            .filter(|&op| self.rw[op].operands().len() == 1)
            .collect()
    }

    /// Brings the exceptions of `calls` and `resumes` to `target`, and returns the first block that takes.
    fn catch_at(
        &mut self,
        target: BlockId,
        calls: &[OpId],
        resumes: &[OpId],
        runs_cleanup: bool,
        span: Span,
    ) -> BlockId {
        resumes.iter().for_each(|&resume| self.branch_instead(resume, target));
        let Some((block, token)) = self.initiate(calls, target, runs_cleanup, span) else {
            return target;
        };
        let jump = make::jump_with(self.rw, target, &[token]);
        self.append(block).add(jump);
        block
    }

    /// Gives `calls`, if there are any, an edge to a new block above `anchor`, which still needs its terminator.
    fn initiate(
        &mut self,
        calls: &[OpId],
        anchor: BlockId,
        runs_cleanup: bool,
        span: Span,
    ) -> Option<(BlockId, ValueId)> {
        calls.first()?;
        let block = self.block_above(anchor, span);
        let token = self.append(block).add_value(make::initiate(runs_cleanup), TOKEN);
        calls.iter().rev().for_each(|&call| self.add_unwind_edge(call, block));
        Some((block, token))
    }

    pub(super) fn add_unwind_edge(&mut self, call: OpId, unwind: BlockId) {
        let normal = self.split_after(call);
        self.replace(call, make::trying(&self.rw[call], normal, unwind));
    }
}
