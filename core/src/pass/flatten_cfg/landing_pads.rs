//! Exceptions as the incubator spells them. Each marked call has a landing pad of its own, which runs that
//! call's cleanup and hands a pointer and a type number to a chain of tests.

use super::Flattener;
use super::spell;
use crate::dialect::cir::{BOOL, Kind, Role, has_word, is_marked, kind, new_op, roles, symbol_in};
use crate::ir::template::{DEF, USE};
use crate::ir::{BlockId, Op, OpId, Position, ValueId};

const POINTER: &str = "!cir.ptr<!void>";
const TYPE_ID: &str = "!u32i";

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
            if let Role::Catch(ty) = role { symbol_in(ty).map(str::to_owned) } else { None }
        };
        let types: Vec<Option<String>> = roles(&self.rw[op]).iter().skip(1).map(caught).collect();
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
            self.append(rest).add(resume(exception));
        }
        for (index, handler) in handlers.iter().enumerate() {
            self.open_handler(handler, exception, after);
            if let Some(ty) = &types[index] {
                let mut at = self.append(links[index]);
                let id = at.add_value(new_op(format!("{DEF} = cir.eh.typeid @{ty}")), TYPE_ID);
                let is_equal =
                    new_op(format!("{DEF} = cir.cmp(eq, {USE}, {USE}) : {TYPE_ID}, {BOOL}"));
                let fits = at.add_value(is_equal.using([exception[1], id]), BOOL);
                at.add(spell::fork(fits, handler[0], links[index + 1]));
            }
        }

        let listed: Vec<_> = types.iter().flatten().map(|ty| format!("@{ty}")).collect();
        let listed =
            if listed.is_empty() { String::new() } else { format!(" [{}]", listed.join(", ")) };
        resumes.into_iter().for_each(|resume| self.branch_instead(resume, links[0]));
        self.land(&calls, &listed, links[0]);
        let jump = self.replace(op, spell::jump(body[0]));
        self.say(jump, |_| "`cir.try` becomes blocks: each call that can throw gets a landing pad, and tests of the type pick the handler".into());
    }

    /// A call with a cleanup and no try around it unwinds out of the function.
    pub(super) fn flatten_lone_call(&mut self, call: OpId) {
        if self.rw.contains(call) {
            let (block, span) = (self.rw[call].block(), self.rw[call].span);
            let leave = self.rw.add_block_after(block, span);
            let exception = self.take_exception(leave);
            self.append(leave).add(resume(exception));
            self.land(&[call], "", leave);
            self.say(call, |_| {
                "The cleanup of this call becomes a landing pad, from which the exception leaves the function"
                    .into()
            });
        }
    }

    fn take_exception(&mut self, block: BlockId) -> [ValueId; 2] {
        [POINTER, TYPE_ID].map(|ty| self.rw.add_argument(block, ty))
    }

    /// Lays out a landing pad for each call, above `target`.
    fn land(&mut self, calls: &[OpId], types: &str, target: BlockId) {
        let mut pads = Vec::new();
        for &call in calls {
            let (cleanup, owed) = (
                self.rw[call].regions().first().copied(),
                self.owed.remove(&call).unwrap_or_default(),
            );
            let flag = if cleanup.is_some() || !owed.is_empty() { " cleanup" } else { "" };
            let pad = cleanup.map(|region| self.inline(region, target)).unwrap_or_else(|| {
                let block = self.block_above(target, self.rw[call].span);
                for op in owed.into_iter().chain([new_op("cir.yield")]) {
                    self.append(block).add(op);
                }
                vec![block]
            });
            let mut at = self.rw.build(Position::Start(pad[0]));
            let exception = [POINTER, TYPE_ID].map(|ty| at.new_value(ty));
            at.add(
                new_op(format!("{DEF}, {DEF} = cir.eh.inflight_exception{flag}{types}"))
                    .defining(exception),
            );
            for end in self.exits(&pad, Kind::Yield) {
                let jump = spell::jump_with(self.rw, target, &exception);
                self.rw.rewrite(end, jump);
            }
            pads.push(pad[0]);
        }
        calls.iter().zip(pads).rev().for_each(|(&call, pad)| self.add_unwind_edge(call, pad));
    }

    /// A handler begins by claiming the exception, and lets go of it on each way out.
    fn open_handler(&mut self, handler: &[BlockId], exception: [ValueId; 2], after: BlockId) {
        let is_claim = |op: &OpId| {
            kind(&self.rw[*op]) == Kind::CatchParam
                && self.rw[*op].operands().is_empty()
                && !has_word(&self.rw[*op], "end")
        };
        let claim = handler.iter().flat_map(|&block| self.rw.ops(block)).find(is_claim);
        if let Some(claim) = claim {
            let text = self.rw[claim].text().replacen(
                "cir.catch_param",
                &format!("cir.catch_param begin {USE}"),
                1,
            );
            self.rw.rewrite(claim, new_op(text).using([exception[0]]));
            for exit in [Kind::Yield, Kind::Break, Kind::Continue, Kind::Return]
                .map(|kind| self.exits(handler, kind))
                .concat()
            {
                self.rw.build(Position::Before(exit)).add(new_op("cir.catch_param end"));
            }
        }
        for bare in self.exits(handler, Kind::Resume) {
            if self.rw[bare].operands().is_empty() {
                self.rw.rewrite(bare, resume(exception));
            }
        }
        self.redirect(handler, Kind::Yield, after);
    }
}

fn resume(exception: [ValueId; 2]) -> Op {
    new_op(format!("cir.resume.flat {USE}, {USE}")).using(exception)
}
