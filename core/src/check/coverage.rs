//! Which checks ran to their end, and in how many functions. A verdict claims no more than that.

use serde::Serialize;

use crate::dialect::Module;
use crate::ir::Function;
use crate::semantics::lifetime::from_llvm;
use crate::text::{Checks, Finding};

/// What was judged in one function.
#[derive(Clone, Copy, Debug)]
pub struct Judged {
    applicable: Checks,
    finished: Checks,
}

impl Judged {
    /// `findings` are all that the checkers say of `f`.
    pub fn new<'a>(
        module: &Module<'_>,
        f: &Function,
        findings: impl IntoIterator<Item = &'a Finding>,
    ) -> Judged {
        let mut applicable = Checks::TERMINATORS | Checks::NAMES | Checks::DOMINANCE;
        applicable |= match module {
            Module::Llvm(module) if from_llvm::applies(module, f) => {
                Checks::PHIS | Checks::TYPES | Checks::DESTRUCTORS
            }
            Module::Llvm(_) => Checks::PHIS | Checks::TYPES,
            Module::Mir(_) => Checks::PHIS | Checks::SUCCESSOR_LISTS,
            Module::Cir(_) => Checks::DESTRUCTORS,
            Module::Sil(_) => super::sil::checks(f),
        };
        if !f.is_ssa {
            applicable -= Checks::NAMES | Checks::DOMINANCE | Checks::PHIS;
        }

        let finished = findings.into_iter().fold(applicable, |left, found| left - found.unfinished);
        Judged { applicable, finished }
    }
}

/// How far one check got.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// What it looks for, such as `dominance of uses`.
    pub check: &'static str,
    /// How many functions it applies to.
    pub functions: usize,
    /// In how many of them it ran to its end.
    pub finished: usize,
    #[serde(skip)]
    kind: Checks,
}

impl Coverage {
    /// One for each check that applies to any of the functions.
    pub(crate) fn of(functions: &[Judged]) -> Vec<Coverage> {
        let count = |(check, title)| Coverage {
            check: title,
            kind: check,
            functions: functions.iter().filter(|f| f.applicable.contains(check)).count(),
            finished: functions.iter().filter(|f| f.finished.contains(check)).count(),
        };
        Checks::all().titles().map(count).filter(|coverage| coverage.functions > 0).collect()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.finished == self.functions
    }

    /// The verdict on functions without errors: a line on what was checked, and one on what was not.
    pub(crate) fn verdict(all: &[Coverage]) -> String {
        if all.iter().all(|coverage| coverage.finished == 0) {
            return "No verdict: no check could run to its end.".to_owned();
        }
        let (whole, partial): (Vec<_>, Vec<_>) = all.iter().partition(|check| check.is_whole());

        let mut verdict = "No errors.".to_owned();
        if !whole.is_empty() {
            verdict += &format!(" Checked: {}.", list(whole, |check| functions(check.functions)));
        }
        if all.iter().any(|check| check.kind == Checks::DESTRUCTORS && check.finished > 0) {
            verdict += " Only local objects and results are followed.";
        }
        if !partial.is_empty() {
            let missed = |check: &Coverage| match check.finished {
                0 => functions(check.functions),
                done => format!("{} of {}", check.functions - done, functions(check.functions)),
            };
            verdict += &format!("\nNot checked in full: {}.", list(partial, missed));
        }
        verdict
    }
}

/// Checks with the same count share it: `a, b in 3 functions; c in 1 function`.
fn list(mut checks: Vec<&Coverage>, count: impl Fn(&Coverage) -> String) -> String {
    checks.sort_by_key(|check| std::cmp::Reverse((check.functions, check.finished)));
    let groups = checks.chunk_by(|a, b| count(a) == count(b)).map(|group| {
        let names: Vec<_> = group.iter().map(|check| check.check).collect();
        format!("{} in {}", names.join(", "), count(group[0]))
    });
    groups.collect::<Vec<_>>().join("; ")
}

fn functions(count: usize) -> String {
    format!("{count} function{}", if count == 1 { "" } else { "s" })
}
