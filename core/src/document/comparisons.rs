//! Compares the versions of a function that a text sets side by side, without being asked.

use serde::Serialize;

use super::threads::on_all_cores;
use super::{Document, Options, Report};
use crate::compare::{Limits, Verdict};
use crate::triage::log::{Compared, Log};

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
        let Some(log) = Log::read(self.text, || self.pieces.clone()) else { return };
        let snippet_at = |offset: u32| self.pieces.partition_point(|piece| piece.span.start <= offset);

        let mut chosen = log.to_compare();
        chosen.retain(|&index| {
            let stage = &log.stages[index];
            let names = [stage.function.as_str(), stage.own_name.as_str()];
            options.function.as_deref().is_none_or(|name| names.iter().any(|own| is_called(own, name)))
                && options.snippet.is_none_or(|number| number == snippet_at(stage.span.start))
        });

        for (&index, compared) in chosen.iter().zip(compare_stages(&log, self.text, &chosen)) {
            let stage = &log.stages[index];
            let Compared { comparison, mut findings } = compared;
            findings.retain(|finding| finding.code == "miscompile");
            for mut finding in findings {
                if log.has_banners {
                    finding.message = format!("in `{}`, {}", stage.pass, finding.message);
                }
                let mut diagnostic = self.locator.diagnose(&finding, &stage.own_name, |span| span);
                diagnostic.snippet = Some(snippet_at(stage.span.start).max(1));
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
