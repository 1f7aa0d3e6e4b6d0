//! The questions about a log that need its stages parsed.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::dump::{Dump, Parsed};
use super::{Extent, Log, Stage, hazards, loops};
use crate::analysis::Matching;
use crate::check::{self, Judged};
use crate::dialect::Module;
use crate::ir::{Function, OpId};
use crate::text::{Checks, Finding, Source, Span};

/// What a stage does to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Touch {
    Moved,
    Changed,
    Removed,
}

/// What the checkers say of one stage.
pub struct Inspected {
    /// Places lie in the paste.
    pub findings: Vec<Finding>,
    /// None if it does not parse.
    pub judged: Option<Judged>,
}

/// A stage that has been parsed and checked.
struct Checked<'a> {
    dump: &'a Dump,
    f: Option<Function>,
    findings: Vec<Finding>,
}

impl Log {
    /// For each of the `chosen` stages: what the checkers say and, if it cannot be compared with the stage
    /// before, what has moved. Rising order parses each stage only once.
    pub fn check(&self, pasted: &str, chosen: &[usize]) -> Vec<Inspected> {
        let mut all = Vec::with_capacity(chosen.len());
        let mut latest: FxHashMap<&str, Checked<'_>> = FxHashMap::default();
        let is_together =
            |&a: &usize, &b: &usize| self.stages[a].dump.shares_snippet(&self.stages[b].dump);
        for group in chosen.chunk_by(is_together) {
            let dump = &self.stages[group[0]].dump;
            let source = LazyCell::new(|| dump.snippet(pasted).source);
            let module = LazyCell::new(|| Module::open(dump.dialect, source.text()));

            for stage in group.iter().map(|&index| &self.stages[index]) {
                let mut warnings = Vec::new();
                let checked = match latest.remove(&*stage.function) {
                    Some(same) if *same.dump == stage.dump => same,
                    last => {
                        let checked = stage.check(&module, &source);
                        if !stage.is_comparable()
                            && let Some(new) = checked.sound()
                            && let Some(old) = stage.old(last, pasted)
                        {
                            let moves = hazards::between(&module, &old, new, self.has_banners);
                            warnings.extend(moves.into_iter().map(|found| found.in_paste(&source)));
                        }
                        checked
                    }
                };
                let is_here =
                    |said: &&Finding| stage.span.range().contains(&said.span.range().start);
                warnings.extend(self.complaints.iter().filter(is_here).cloned());
                let findings = [checked.findings.clone(), warnings, stage.notes()].concat();
                let judged = checked.f.as_ref().map(|f| Judged::new(&module, f, &findings));
                all.push(Inspected { findings, judged });
                latest.insert(&stage.function, checked);
            }
        }
        all
    }

    /// The first stage after `start` that does something to the instruction at offset `at` of the paste, with
    /// the place of the instruction there: that of the whole function if it is gone.
    pub fn next_touch(&self, pasted: &str, start: usize, at: u32) -> Option<(usize, Touch, Span)> {
        let first = &self.stages[start];
        let Parsed { f: mut old, source } = first.dump.parse(pasted)?;
        let is_there = |&op: &OpId| source.origin(old[op].span).range().contains(&(at as usize));
        let mut op = old.walk(old.body()).filter(is_there).last()?;

        let later = self.stages.iter().enumerate().skip(start + 1);
        for (index, stage) in later.filter(|(_, stage)| stage.function == first.function) {
            if !stage.is_changed || stage.extent == Extent::Unprinted {
                continue;
            }
            let Some(Parsed { f: new, source }) = stage.dump.parse(pasted) else { continue };

            let matching = Matching::new(&old, &new);
            let is_partial = old.is_fragment != new.is_fragment;
            let touch = match matching.new_op(op) {
                Some(same) if matching.is_moved(same) => (Touch::Moved, same),
                // A fragment's silence proves nothing, and its operands may come from outside it.
                _ if stage.is_fragment() && is_partial => continue,
                None if stage.is_fragment() => continue,
                None => return Some((index, Touch::Removed, stage.span)),
                Some(same) if !is_partial && matching.is_changed(same) => (Touch::Changed, same),
                Some(same) => {
                    (old, op) = (new, same);
                    continue;
                }
            };
            return Some((index, touch.0, source.origin(new[touch.1].span)));
        }
        None
    }
}

impl Checked<'_> {
    fn sound(&self) -> Option<&Function> {
        self.f.as_ref().filter(|_| !self.findings.iter().any(Finding::is_error))
    }
}

impl Stage {
    fn check(&self, module: &Module<'_>, source: &Source<'_>) -> Checked<'_> {
        let parsed = module.parse(self.dump.outline);
        let mut findings = match &parsed {
            Ok(f) => check::everything(module, f),
            Err(unreadable) => vec![unreadable.clone()],
        };
        if let (Ok(f), Extent::Loop) = (&parsed, self.extent) {
            // The stage has a note of its own on what is missing.
            findings.retain(|finding| finding.unfinished != Checks::all() || !self.is_changed);
            findings.extend(loops::check_dominance(f));
        }

        let findings = findings.into_iter().map(|finding| finding.in_paste(source)).collect();
        Checked { dump: &self.dump, f: parsed.ok(), findings }
    }

    /// The function that this stage has changed. It is usually the `last` that was checked.
    fn old(&self, last: Option<Checked<'_>>, pasted: &str) -> Option<Function> {
        let before =
            self.before.as_ref().filter(|&before| self.is_changed && *before != self.dump)?;
        match last {
            Some(last) if last.dump == before => last.f,
            _ => Some(before.parse(pasted)?.f),
        }
    }

    /// What the log does not tell about this stage.
    fn notes(&self) -> Vec<Finding> {
        const ADVICE: &str =
            "`-print-loop-func-scope` prints the whole function after each loop pass";
        let mut messages = Vec::new();
        if let Some(earlier) = &self.includes {
            messages.push(format!(
                "this stage also has the work of `{earlier}` and of the loop passes after it, which the log \
                 does not show in full. Any of them may be to blame. {ADVICE}"
            ));
        }
        match self.extent {
            Extent::Loop if self.is_changed => messages.push(format!(
                "only this loop is checked: it could not be set into its function, which may have changed \
                 around it. {ADVICE}"
            )),
            Extent::Unprinted => messages.push(
                "this pass deleted what it ran on and printed nothing, so a later stage has its work"
                    .to_owned(),
            ),
            _ => {}
        }

        let start = Span { end: self.span.start, ..self.span };
        let checks = if self.is_fragment() { Checks::all() } else { Checks::empty() };
        messages.into_iter().map(|message| Finding::not_checked(checks, start, message)).collect()
    }
}
