//! Compares the versions of a function that a text sets side by side, without being asked.

use serde::Serialize;

use super::input::is_called;
use super::threads::on_all_cores;
use super::{Document, Error, Options, Report};
use crate::compare::{Limits, Verdict};
use crate::triage::log::{Compared, Log, Stage};

/// How one stage of a text compares with the one before it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StageVerdict {
    pub function: String,
    /// Outside a log, `listing 2` and so on.
    pub pass: String,
    pub verdict: Verdict,
    pub reason: String,
}

impl Document<'_> {
    /// Adds to `report` how each stage of a log, or each pair of listings, compares.
    pub fn compare_into(&self, report: &mut Report, options: &Options) {
        let Some((log, chosen)) = self.changes(options) else { return };
        for (&index, compared) in chosen.iter().zip(compare_stages(&log, self.text, &chosen)) {
            let stage = &log.stages[index];
            let Compared { comparison, mut findings } = compared;
            findings.retain(|finding| finding.code == "miscompile");
            for mut finding in findings {
                if log.has_banners {
                    finding.message = format!("in `{}`, {}", stage.pass, finding.message);
                }
                let mut diagnostic = self.locator.diagnose(&finding, &stage.own_name, |span| span);
                diagnostic.snippet = Some(self.snippet_of(stage));
                report.findings.push(diagnostic);
            }
            report.comparisons.push(StageVerdict {
                function: stage.function.clone(),
                pass: stage.pass.clone(),
                verdict: comparison.verdict,
                reason: comparison.reason,
            });
        }
    }

    /// The first change that makes a difference, as a module with `@src` and `@tgt`.
    pub fn first_wrong_pair(&self, options: &Options) -> Result<String, Error> {
        let wrong = self.changes(options).and_then(|(log, chosen)| {
            let compared = compare_stages(&log, self.text, &chosen);
            let first =
                compared.iter().position(|each| each.comparison.verdict == Verdict::Differs)?;
            log.as_pair(self.text, &log.stages[chosen[first]])
        });
        wrong.ok_or_else(|| {
            Error::usage("there is no `miscompile` to keep: no two versions of a function were seen to differ")
        })
    }

    /// The log, and those of its stages that get a verdict and that `options` ask for.
    fn changes(&self, options: &Options) -> Option<(Log, Vec<usize>)> {
        let log = Log::read(self.text, || self.pieces.clone())?;
        let mut chosen = log.to_compare();
        chosen.retain(|&index| {
            let stage = &log.stages[index];
            let is_meant =
                |name| is_called(&stage.function, name) || is_called(&stage.own_name, name);
            options.function.as_deref().is_none_or(is_meant)
                && options.snippet.is_none_or(|number| number == self.snippet_of(stage))
        });
        Some((log, chosen))
    }

    fn snippet_of(&self, stage: &Stage) -> usize {
        self.pieces.partition_point(|piece| piece.span.start <= stage.span.start).max(1)
    }
}

/// [`Log::compare`] on all cores.
pub(crate) fn compare_stages(log: &Log, text: &str, chosen: &[usize]) -> Vec<Compared> {
    // Stages in one batch share their modules, which may be large.
    let batches: Vec<_> = chosen.chunks(chosen.len().div_ceil(64).max(1)).collect();
    let effort = log.effort();
    let compare = |batch: usize| log.compare(text, batches[batch], Limits::of(effort));
    on_all_cores(0..batches.len(), compare).into_iter().flatten().collect()
}

/// One line on all `verdicts`, such as `Compared: 3 proved, 1 not compared.`
pub fn tally(verdicts: impl Iterator<Item = Verdict> + Clone) -> String {
    let kinds = [
        (Verdict::Differs, "with a difference"),
        (Verdict::Proved, "proved"),
        (Verdict::NoDifferenceFound, "with no difference found"),
        (Verdict::NotCompared, "not compared"),
    ];
    let counts = kinds.iter().filter_map(|&(kind, words)| {
        let count = verdicts.clone().filter(|&verdict| verdict == kind).count();
        (count > 0).then(|| format!("{count} {words}"))
    });
    format!("Changes: {}.", counts.collect::<Vec<_>>().join(", "))
}
