//! Which ops can unwind. Upstream, every call does unless it says `nothrow`. In the incubator, only a
//! call that says `exception` does.

use super::{cleanup, has_word, operator};
use crate::dialect::cir::lexer::tokens;
use crate::dialect::cir::ops::is_unlisted;
use crate::dialect::cir::{Kind, Module, kind};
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

    /// Whether an exception may come out of an op that has no form with an edge for it.
    pub fn may_throw_unseen(&self, f: &Function, op: &Op) -> bool {
        match kind(op) {
            Kind::ArrayCtor | Kind::ArrayDtor => {
                let mut inner = op.regions().iter().flat_map(|&region| f.walk(region));
                inner.any(|op| self.may_throw(&f[op]))
            }
            Kind::Other if operator(op) == "dyn_cast" => {
                tokens(op.text()).any(|token| token.text == "ref")
            }
            Kind::Other => is_unlisted(op) || has_word(op, "dtor_may_throw"),
            _ => false,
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

/// Whether `op` shows that exceptions are on, and are spelled as upstream does.
pub fn uses_tokens(op: &Op) -> bool {
    match kind(op) {
        Kind::Initiate => true,
        Kind::Try => op.regions().len() > 1 && !wants_marks(op),
        Kind::Call => false,
        _ => cleanup(op).is_some_and(|(_, when)| when.unwind),
    }
}

/// Whether a `cir.try` or a `cir.eh.initiate` asks the unwinder to stop though no handler fits.
pub fn asks_for_cleanup(op: &Op) -> bool {
    matches!(kind(op), Kind::Try | Kind::Initiate) && has_word(op, "cleanup")
}

/// Whether `op` is the `cir.catch_param` with which one of the incubator's handlers begins.
pub fn claims_exception(op: &Op) -> bool {
    kind(op) == Kind::CatchParam && op.operands().is_empty() && !has_word(op, "end")
}
