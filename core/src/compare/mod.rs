//! Whether one version of an LLVM function does only what another may do.
//!
//! Two engines share the work. [`search`] runs both versions on many inputs, which is quick and copes with
//! anything that the interpreter runs. [`solve`] turns both into a [`circuit`], and either proves that there
//! is no input to find or proposes one. Neither raises an alarm itself: an [`input`] counts only when
//! [`replay`] has seen the interpreter tell the versions apart on it.

mod circuit;
mod decide;
mod doubts;
mod encode;
mod input;
mod library;
mod numbers;
mod pair;
mod reading;
mod replay;
mod search;
mod shrink;
mod solve;
mod symbols;
mod witness;

use std::fmt;

use serde::Serialize;

use crate::dialect::llvm::Module;
use crate::ir::{BlockId, Function, OpId, ValueId};
use crate::text::{Finding, Span};

/// A function, and the module that it is read in. Both versions may have the same module.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function,
}

/// How many steps and conflicts a comparison may take. Time does not count, so a verdict is the same on
/// every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For each stage of a log, and after each edit: some tens of milliseconds.
    Quick,
    /// For one pair that was asked about: a few seconds at most.
    Full,
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub effort: Effort,
    /// Asked often. Once it holds, the comparison ends with what it has.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Limits<'static> {
    pub fn of(effort: Effort) -> Self {
        Limits { effort, should_stop: &|| false }
    }
}

/// Whether the later version of a function does only what the earlier one may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The interpreter has replayed an input on which it does not.
    Differs,
    /// The two could not be run or encoded.
    NotCompared,
    /// It does on all that was tried, which is not everything.
    NoDifferenceFound,
    /// It does, for every input.
    Proved,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Verdict::Differs => "differs",
            Verdict::NotCompared => "not-compared",
            Verdict::NoDifferenceFound => "no-difference-found",
            Verdict::Proved => "proved",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub verdict: Verdict,
    /// A clause without a full stop, with names in backticks: "for `%x = -1`, before returns 0 and after
    /// returns -1; they part at `%r`".
    pub reason: String,
    /// There is one just if the verdict is [`Verdict::Differs`].
    pub witness: Option<Witness>,
}

/// An input on which the versions differ, and what each does with it.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The name of each parameter of the earlier version, with its sigil, and its value.
    pub arguments: Vec<(String, String)>,
    /// What else the input holds, each as a clause: "`@g` holds 3", "the first call of `@f` returns 1".
    pub surroundings: Vec<String>,
    pub before: Run,
    pub after: Run,
}

/// What one version does with a witness. Its ids are those of that version's function.
#[derive(Clone, Debug)]
pub struct Run {
    /// What it does that the other does not, to follow "before" or "after": "returns 0".
    pub outcome: String,
    /// The blocks in the order that they ran, as far as the first 10,000.
    pub path: Vec<BlockId>,
    /// Each argument and result that got a value, with the last that it had before the run ended.
    pub values: Vec<(ValueId, String)>,
    /// The instruction at which it parts from the other version, and where that stands.
    pub parting: Option<OpId>,
    pub span: Span,
}

impl Comparison {
    pub fn not_compared(reason: impl Into<String>) -> Comparison {
        Comparison { verdict: Verdict::NotCompared, reason: reason.into(), witness: None }
    }

    /// The `miscompile` error, if they differ. Its place and its path are in `after`, the later version.
    pub fn finding(&self, after: &Function) -> Option<Finding> {
        let run = &self.witness.as_ref()?.after;
        let path = run.path.iter().take(64).map(|&block| after[block].name.to_string());
        Some(Finding::error("miscompile", run.span, &self.reason).on_path(path))
    }
}

/// Neither version needs to be valid: one that is not is `not-compared`.
pub fn compare(before: Version<'_>, after: Version<'_>, limits: Limits<'_>) -> Comparison {
    match pair::Pair::new(before, after) {
        Ok(pair) => decide::decide(&pair, limits),
        Err(reason) => Comparison::not_compared(reason),
    }
}

/// For each `srcX` among `names` that has a `tgtX`, the places of the two. Names have no sigil.
pub fn paired_names<'n>(names: impl IntoIterator<Item = &'n str>) -> Vec<(usize, usize)> {
    let names: Vec<_> = names.into_iter().enumerate().collect();
    let targets = names.iter().filter_map(|&(at, name)| Some((name.strip_prefix("tgt")?, at)));
    let targets: rustc_hash::FxHashMap<_, _> = targets.collect();
    let pair = |&(at, name): &(usize, &str)| Some((at, *targets.get(name.strip_prefix("src")?)?));
    names.iter().filter_map(pair).collect()
}
