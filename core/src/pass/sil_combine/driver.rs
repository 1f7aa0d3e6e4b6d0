//! Applies the rules until none fires.
//!
//! A *round* queues every instruction, and pops until the worklist is empty. Meanwhile only the rewriter's
//! events queue and unqueue. Some rules look further than an event reaches, such as up the block for a
//! retain, so rounds repeat until one changes nothing.

use super::combiner::Combiner;
use super::explain::{panel, words};
use super::rules::Table;
use super::worklist::Worklist;
use crate::analysis::Cfg;
use crate::dialect::sil;
use crate::ir::{OpId, Props, Rewriter, StepKind, Subject, template};
use crate::text::Finding;

/// Rules that fire more often than this for each instruction and operand are undoing each other.
const FIRINGS_PER_PART: usize = 100;

pub struct Driver<'a> {
    module: &'a sil::Module<'a>,
    table: Table,
    bug: bool,
    worklist: Worklist,
    round: usize,
    firings_left: usize,
}

impl<'a> Driver<'a> {
    pub fn new(module: &'a sil::Module<'a>, table: Table, bug: bool) -> Self {
        Driver { module, table, bug, worklist: Worklist::default(), round: 0, firings_left: 0 }
    }

    /// `pick` chooses among so many entries of the worklist. Any order gives a correct result.
    pub fn run(mut self, rw: &mut Rewriter, mut pick: impl FnMut(usize) -> usize) {
        let parts: usize = rw.walk(rw.body()).map(|op| 1 + rw[op].operands().len()).sum();
        self.firings_left = FIRINGS_PER_PART * parts;
        loop {
            self.fill(rw);
            let events = rw.events().len();
            let mut c = Combiner::new(self.module, rw, self.bug);
            while let Some(op) = self.worklist.pop(&mut pick) {
                if let Err(finding) = self.visit(&mut c, op) {
                    rw.raise(finding);
                    return rw.show(|rw| {
                        panel(rw, &self.worklist, Some((op, rw.dead_or_alive(op))), None)
                    });
                }
            }
            if rw.events().len() == events {
                return self.note(rw, "changed nothing, so it is the last");
            }
        }
    }

    /// Starts a round. Blocks that nothing leads to go first, so that rules can rely on dominance.
    fn fill(&mut self, rw: &mut Rewriter) {
        let cfg = Cfg::new(rw, rw.body());
        let reached = cfg.search(0).number;
        for node in (0..cfg.len()).filter(|&node| reached[node].is_none()) {
            let name = rw[cfg.block(node)].name.clone();
            rw.erase_block(cfg.block(node));
            rw.step(StepKind::Change, Subject::Function, |_| {
                format!("`{name}` goes: no path leads to it")
            });
            rw.show(|rw| panel(rw, &self.worklist, None, None));
        }
        rw.walk(rw.body()).for_each(|op| self.worklist.push_last(op));
        self.round += 1;
        self.note(rw, "queues every instruction");
    }

    fn visit(&mut self, c: &mut Combiner<'_>, op: OpId) -> Result<(), Finding> {
        let (popped, events) = (c.rw.guard(op)?.clone(), c.rw.events().len());
        let is_known = c.require(!popped.is(Props::UNKNOWN), "what it does is not known").is_some();
        let mut rules = self.table.iter().copied().flatten().filter(|_| is_known);
        let fired = rules.find(|rule| rule.reads(&popped.name) && (rule.apply)(c, op).is_some());
        let (remark, rw) = (c.remark.take(), &mut *c.rw);
        rw.events()[events..].iter().for_each(|&event| self.worklist.notice(rw, event));

        let kind = match (fired, &remark) {
            (Some(_), _) => StepKind::Change,
            // The first round has shown each instruction that stays.
            (None, _) if self.round > 1 => return Ok(()),
            (None, Some(_)) => StepKind::Refusal,
            (None, None) => StepKind::Note,
        };
        rw.step(kind, Subject::Op(op), |rw| words(rw, &popped, fired, remark));
        rw.show(|rw| panel(rw, &self.worklist, Some((op, &popped)), fired));

        let Some(rule) = fired else { return Ok(()) };
        self.firings_left = self.firings_left.checked_sub(1).ok_or_else(|| {
            let (name, text) = (rule.name, template::summary(rw, &popped));
            Finding::error(
                "never-settles",
                popped.span,
                format!("the rule `{name}` keeps firing on `{text}`"),
            )
        })?;
        Ok(())
    }

    fn note(&self, rw: &mut Rewriter, what: &str) {
        rw.step(StepKind::Note, Subject::Function, |_| format!("Round {} {what}", self.round));
        rw.show(|rw| panel(rw, &self.worklist, None, None));
    }
}
