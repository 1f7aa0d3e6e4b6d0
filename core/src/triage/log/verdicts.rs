//! Whether each stage does only what the stage before it may do.

use std::cell::LazyCell;

use super::{Cause, Extent, Log, Stage, hazards};
use crate::check;
use crate::compare::{self, Comparison, Effort, Limits, Verdict, Version};
use crate::dialect::{Dialect, Module, Syntax, llvm};
use crate::ir::Function;
use crate::text::{Finding, Severity, splice};

/// No more stages of one text are compared.
const MAX_COMPARED: usize = 2000;
/// So many pairs of listings are worth the full effort each.
const FEW_PAIRS: usize = 8;

pub struct Compared {
    /// Its ids are those that parsing the two dumps gives.
    pub comparison: Comparison,
    /// The `miscompile`, or else the warnings that stand in for a verdict. Places lie in the paste.
    pub findings: Vec<Finding>,
}

impl Compared {
    fn not(reason: impl Into<String>) -> Compared {
        Compared { comparison: Comparison::not_compared(reason), findings: Vec::new() }
    }
}

impl Log {
    /// The stages that get a verdict. Two listings are there to be compared even if they are the same.
    pub fn to_compare(&self) -> Vec<usize> {
        let is_wanted = |stage: &Stage| match self.has_banners {
            true => stage.is_changed && (stage.before.is_some() || stage.is_fragment()),
            false => stage.before.is_some(),
        };
        (0..self.stages.len()).filter(|&index| is_wanted(&self.stages[index])).collect()
    }

    /// What each comparison deserves.
    pub fn effort(&self) -> Effort {
        let is_few = !self.has_banners && self.stages.len() <= 2 * FEW_PAIRS;
        if is_few { Effort::Full } else { Effort::Quick }
    }

    /// One for each of the `chosen` stages, which are among [`Self::to_compare`].
    pub fn compare(&self, pasted: &str, chosen: &[usize], limits: Limits<'_>) -> Vec<Compared> {
        let last = self.to_compare().get(MAX_COMPARED - 1).copied().unwrap_or(usize::MAX);
        let is_together = |&a: &usize, &b: &usize| {
            let (a, b) = (&self.stages[a], &self.stages[b]);
            let befores = a.before.as_ref().zip(b.before.as_ref());
            a.dump.shares_snippet(&b.dump) && befores.is_some_and(|(a, b)| a.shares_snippet(b))
        };

        let mut all = Vec::with_capacity(chosen.len());
        for group in chosen.chunk_by(is_together) {
            let first = &self.stages[group[0]];
            let dumps = [first.before.as_ref().unwrap_or(&first.dump), &first.dump];
            let sources = LazyCell::new(|| dumps.map(|dump| self.with_layouts(pasted, dump)));
            let modules = LazyCell::new(|| {
                sources.each_ref().map(|source| Module::open(Dialect::Llvm, source.text()))
            });

            for &index in group {
                let stage = &self.stages[index];
                all.push(match stage.obstacle() {
                    Some(reason) => Compared::not(reason),
                    None if index > last => {
                        Compared::not(format!("only the first {MAX_COMPARED} changes are compared"))
                    }
                    None => {
                        let Compared { comparison, findings } = self.judge(stage, &modules, limits);
                        let findings =
                            findings.into_iter().map(|found| found.in_paste(&sources[1]));
                        Compared { comparison, findings: findings.collect() }
                    }
                });
            }
        }
        all
    }

    /// `modules` hold the dumps before and after `stage`. Places lie in the latter.
    fn judge(&self, stage: &Stage, modules: &[Module<'_>; 2], limits: Limits<'_>) -> Compared {
        let ([Module::Llvm(old_module), Module::Llvm(new_module)], Some(before)) =
            (modules, &stage.before)
        else {
            unreachable!("the stage has no obstacle")
        };
        let parsed = (modules[0].parse(before.outline), modules[1].parse(stage.dump.outline));
        let (Ok(old), Ok(new)) = parsed else {
            return Compared::not("one of the two cannot be read");
        };

        let mut comparison = compare::compare(
            Version { module: old_module, function: &old },
            Version { module: new_module, function: &new },
            limits,
        );
        if comparison.verdict == Verdict::Differs && stage.cause == Cause::AcrossFunctions {
            let reason = "the pass looks across functions, and may know more than this one shows";
            comparison = Comparison::not_compared(reason);
        }

        let mut findings = Vec::from_iter(comparison.finding(&new));
        if stage.cause == Cause::Unknown {
            findings.iter_mut().for_each(|finding| {
                finding.severity = Severity::Warning;
                finding.message += ". That is wrong if the second listing was made from the first";
            });
        }

        let is_sound =
            |f: &Function| !check::structure(&modules[1], f).iter().any(Finding::is_error);
        if comparison.verdict == Verdict::NotCompared && is_sound(&new) {
            findings = hazards::between(&modules[1], &old, &new, self.has_banners);
        }
        Compared { comparison, findings }
    }

    /// The function before and after `stage`, as `@src` and `@tgt`, with what else its dump declares.
    pub fn as_pair(&self, pasted: &str, stage: &Stage) -> Option<String> {
        let before = stage.before.as_ref()?;
        let [old, new] = [before, &stage.dump].map(|dump| self.with_layouts(pasted, dump));
        let [old_module, new_module] = [&old, &new].map(|source| llvm::Module::open(source.text()));
        let source = llvm::make::renamed(&old_module, before.outline, "src")?;
        let target = llvm::make::renamed(&new_module, stage.dump.outline, "tgt")?;

        // Other sources and targets would be taken for the pair.
        let outlines = new_module.outlines().iter().enumerate();
        let edits = outlines.filter_map(|(index, outline)| {
            let is_rival = outline.name.starts_with("src")
                || outline.name.starts_with("tgt")
                || outline.name == stage.function;
            match index == stage.dump.outline {
                true => Some((outline.span, format!("{}\n\n{target}", source.trim_ascii_end()))),
                false => is_rival.then(|| (outline.span, String::new())),
            }
        });
        Some(splice(new.text(), edits))
    }
}

impl Stage {
    pub fn is_comparable(&self) -> bool {
        self.obstacle().is_none()
    }

    /// Why it cannot be compared with the stage before, as far as that shows without parsing either.
    fn obstacle(&self) -> Option<&'static str> {
        let dumps = self.before.iter().chain([&self.dump]);
        if dumps.into_iter().any(|dump| dump.dialect != Dialect::Llvm) {
            Some("only LLVM IR is compared")
        } else if self.extent == Extent::Unprinted {
            Some("the pass printed nothing")
        } else if self.is_fragment() || self.before.is_none() {
            Some("the log has only a part of the function")
        } else {
            None
        }
    }
}
