//! Exceptions as the incubator spells them. Each marked call has a landing pad of its own, which runs that
//! call's cleanup and hands a pointer and a type number to a chain of tests.

use compact_str::CompactString;

use super::Flattener;
use crate::dialect::cir::Kind;
use crate::dialect::cir::make::{self, EXCEPTION_POINTER, TYPE_ID, resume_flat};
use crate::dialect::cir::view::{self, BOOL, Role, is_marked, roles, symbol_in};
use crate::ir::{BlockId, OpId, Position, ValueId};

impl Flattener<'_> {
    pub(super) fn incubator_try(&mut self, op: OpId) {
        let (span, regions) = (self.rw[op].span, self.rw[op].regions().to_vec());
        let after = self.split_after(op);
        let body = self.inline(regions[0], after);
        self.redirect(&body, Kind::Yield, after);
        let calls: Vec<_> = body
            .iter()
            .flat_map(|&block| self.rw.ops(block))
            .filter(|&op| is_marked(&self.rw[op]))
            .collect();
        let mut resumes = self.exits(&body, Kind::Resume);
        resumes.retain(|&resume| self.rw[resume].operands().len() == 2);
        if calls.is_empty() && resumes.is_empty() {
            return self.drop_handlers(op, body[0]);
        }

        let caught = |role: &Role<'_>| {
            if let Role::Catch(ty) = role { symbol_in(ty).map(CompactString::from) } else { None }
        };
        let types: Vec<_> = roles(&self.rw[op]).iter().skip(1).map(caught).collect();
        // The chain: each typed handler has a test above it, and any other is its own link.
        let (mut links, mut handlers) = (Vec::new(), Vec::new());
        for (&region, ty) in regions[1..].iter().zip(&types) {
            let test = ty.as_ref().map(|_| self.block_above(after, span));
            let handler = self.inline(region, after);
            links.push(test.unwrap_or(handler[0]));
            handlers.push(handler);
        }
        let rest = matches!(types.last(), Some(Some(_))).then(|| self.block_above(after, span));
        links.extend(rest);
        let exception = self.take_exception(links[0]);
        if let Some(rest) = rest {
            self.append(rest).add(resume_flat(exception));
        }
        for (index, handler) in handlers.iter().enumerate() {
            self.open_handler(handler, exception, after);
            if let Some(ty) = &types[index] {
                let mut at = self.append(links[index]);
                let id = at.add_value(make::type_id(ty), TYPE_ID);
                let fits = at.add_value(make::is_same_type([exception[1], id]), BOOL);
                at.add(make::fork(fits, handler[0], links[index + 1]));
            }
        }

        let listed: Vec<_> = types.into_iter().flatten().collect();
        resumes.into_iter().for_each(|resume| self.branch_instead(resume, links[0]));
        self.land(&calls, &listed, links[0]);
        let jump = self.replace(op, make::jump(body[0]));
        self.say(jump, |_| "`cir.try` becomes blocks: each call that can throw gets a landing pad, and tests of the type pick the handler".into());
    }

    /// A call with a cleanup and no try around it unwinds out of the function.
    pub(super) fn flatten_lone_call(&mut self, call: OpId) {
        if self.rw.contains(call) {
            let (block, span) = (self.rw[call].block(), self.rw[call].span);
            let leave = self.rw.add_block_after(block, span);
            let exception = self.take_exception(leave);
            self.append(leave).add(resume_flat(exception));
            self.land(&[call], &[], leave);
            self.say(call, |_| {
                "The cleanup of this call becomes a landing pad, from which the exception leaves the function"
                    .into()
            });
        }
    }

    fn take_exception(&mut self, block: BlockId) -> [ValueId; 2] {
        [EXCEPTION_POINTER, TYPE_ID].map(|ty| self.rw.add_argument(block, ty))
    }

    /// Lays out a landing pad for each call, above `target`.
    fn land(&mut self, calls: &[OpId], types: &[CompactString], target: BlockId) {
        let mut pads = Vec::new();
        for &call in calls {
            let cleanup = self.rw[call].regions().first().copied();
            let owed = self.owed.remove(&call).unwrap_or_default();
            let runs_cleanup = cleanup.is_some() || !owed.is_empty();
            let pad = cleanup.map(|region| self.inline(region, target)).unwrap_or_else(|| {
                let block = self.block_above(target, self.rw[call].span);
                for op in owed.into_iter().chain([make::yield_()]) {
                    self.append(block).add(op);
                }
                vec![block]
            });

            let mut at = self.rw.build(Position::Start(pad[0]));
            let exception = [EXCEPTION_POINTER, TYPE_ID].map(|ty| at.new_value(ty));
            at.add(make::inflight_exception(runs_cleanup, types).defining(exception));
            for end in self.exits(&pad, Kind::Yield) {
                let jump = make::jump_with(self.rw, target, &exception);
                self.rw.rewrite(end, jump);
            }
            pads.push(pad[0]);
        }
        calls.iter().zip(pads).rev().for_each(|(&call, pad)| self.add_unwind_edge(call, pad));
    }

    /// A handler begins by claiming the exception, and lets go of it on each way out.
    fn open_handler(&mut self, handler: &[BlockId], exception: [ValueId; 2], after: BlockId) {
        let f = &*self.rw;
        let claim = handler
            .iter()
            .flat_map(|&block| f.ops(block))
            .find(|&op| view::claims_exception(&f[op]));
        if let Some(claim) = claim {
            let exits = self.exits_of(handler);
            self.rw.rewrite(claim, make::begin_catch(&self.rw[claim], exception[0]));
            for exit in exits {
                self.rw.build(Position::Before(exit)).add(make::end_catch());
            }
        }

        for bare in self.exits(handler, Kind::Resume) {
            if self.rw[bare].operands().is_empty() {
                self.rw.rewrite(bare, resume_flat(exception));
            }
        }
        self.redirect(handler, Kind::Yield, after);
    }
}
