//! Which ops can unwind. Upstream, every call does unless it says `nothrow`. In the incubator, only a
//! call that says `exception` does.

use super::lexer::tokens;
use super::{Kind, Module, has_word, kind};
use crate::ir::template::{ARG, REGION};
use crate::ir::{Function, Op, RegionId};

impl Module<'_> {
    /// By upstream's rule.
    pub fn may_throw(&self, op: &Op) -> bool {
        match kind(op) {
            Kind::Call => {
                op.regions().is_empty()
                    && !self.promises(op, "nothrow")
                    && !has_word(op, "musttail")
            }
            kind => kind == Kind::Throw,
        }
    }
}

/// By the incubator's rule.
pub fn is_marked(op: &Op) -> bool {
    kind(op) == Kind::Call && (has_word(op, "exception") || !op.regions().is_empty())
}

/// Whether a `cir.try` is the incubator's: its handlers take no token, and stand in one list.
pub fn wants_marks(op: &Op) -> bool {
    let is_upstream = |lead: &str| {
        has_word(op, "all") || tokens(lead).last().is_some_and(|last| last.text == "]")
    };
    !op.text().contains(ARG) && !op.text().split(REGION).take(op.regions().len()).any(is_upstream)
}

/// A cleanup that only ends lifetimes is no reason to catch an exception.
pub fn only_ends_lifetimes(f: &Function, cleanup: RegionId) -> bool {
    let kinds = || f.walk(cleanup).map(|op| kind(&f[op]));
    kinds().all(|kind| matches!(kind, Kind::LifetimeEnd | Kind::Yield))
        && kinds().any(|kind| kind != Kind::Yield)
}
