//! The questions about a log that need its stages parsed.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Log, Stage, hazards};
use crate::analysis::Matching;
use crate::check;
use crate::dialect::Module;
use crate::ir::{Function, OpId};
use crate::text::{Finding, Source, Span};

/// What a stage does to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Touch {
    Moved,
    Changed,
    Removed,
}

impl Log {
    /// For each of the `chosen` stages: what the checkers say, and the warnings from comparing it with the
    /// stage before. Places lie in the paste. Rising order parses each stage only once.
    pub fn check(&self, pasted: &str, chosen: &[usize]) -> Vec<Vec<Finding>> {
        let mut all = Vec::with_capacity(chosen.len());
        let mut latest: FxHashMap<(&str, bool), (Span, Function)> = FxHashMap::default();
        for group in chosen.chunk_by(|&a, &b| self.stages[a].dump.span == self.stages[b].dump.span)
        {
            let dump = self.stages[group[0]].dump;
            let source = dump.snippet(pasted).source;
            let module = Module::open(dump.dialect, source.text());
            for stage in group.iter().map(|&index| &self.stages[index]) {
                let mut judge = || -> Result<Vec<Finding>, Finding> {
                    let f = module.parse(stage.outline)?;
                    let mut findings = check::everything(&module, &f);
                    let key = (stage.function.as_str(), stage.is_fragment);
                    if let Some(before) =
                        self.comparable(stage).filter(|_| !findings.iter().any(Finding::is_error))
                    {
                        let kept = latest
                            .remove(&key)
                            .filter(|kept| kept.0 == before.span)
                            .map(|kept| kept.1);
                        let old = kept.or_else(|| Some(before.parse(pasted)?.0));
                        let warnings =
                            old.iter().flat_map(|old| hazards::between(&module, old, &f));
                        findings.extend(warnings.map(|warning| stage.qualify(warning)));
                    }
                    latest.insert(key, (stage.span, f));
                    Ok(findings)
                };
                let findings = judge().unwrap_or_else(|unreadable| vec![unreadable]);
                all.push(findings.into_iter().map(|finding| in_paste(finding, &source)).collect());
            }
        }
        all
    }

    fn comparable(&self, stage: &Stage) -> Option<&Stage> {
        let before =
            &self.stages[stage.previous.filter(|_| stage.is_changed || stage.follows_fragments)?];
        (before.is_fragment == stage.is_fragment && before.span != stage.span).then_some(before)
    }

    /// The first stage after `start` that does something to the instruction at offset `at` of the paste, with
    /// the place of the instruction there: that of the whole function if it is gone.
    pub fn next_touch(&self, pasted: &str, start: usize, at: u32) -> Option<(usize, Touch, Span)> {
        let first = &self.stages[start];
        let (mut old, source) = first.parse(pasted)?;
        let is_there = |&op: &OpId| source.origin(old[op].span).range().contains(&(at as usize));
        let mut op = old.walk(old.body()).filter(is_there).last()?;
        let later = self.stages.iter().enumerate().skip(start + 1);
        for (index, stage) in later.filter(|(_, stage)| stage.function == first.function) {
            let Some((new, source)) = (stage.is_changed || stage.follows_fragments)
                .then(|| stage.parse(pasted))
                .flatten()
            else {
                continue;
            };
            let (matching, is_partial) =
                (Matching::new(&old, &new), old.is_fragment != new.is_fragment);
            let touch = match matching.new_op(op) {
                Some(same) if matching.is_moved(same) => (Touch::Moved, same),
                // A fragment's silence proves nothing, and its operands may come from outside it.
                _ if stage.is_fragment && is_partial => continue,
                None if stage.is_fragment => continue,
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

impl Stage {
    /// The function, and the text that its spans lie in.
    pub fn parse<'a>(&self, pasted: &'a str) -> Option<(Function, Source<'a>)> {
        let source = self.dump.snippet(pasted).source;
        let f = Module::open(self.dump.dialect, source.text()).parse(self.outline).ok()?;
        Some((f, source))
    }

    fn qualify(&self, mut warning: Finding) -> Finding {
        if self.follows_fragments {
            warning.message += " (this may be the work of a loop pass just before)";
        }
        warning
    }
}

fn in_paste(mut finding: Finding, source: &Source<'_>) -> Finding {
    finding.span = source.origin(finding.span);
    finding.related.iter_mut().for_each(|related| related.0 = source.origin(related.0));
    finding
}
