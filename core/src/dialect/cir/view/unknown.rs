//! The ops whose control flow is not known. Checkers and passes stop at them.

use std::fmt;

use super::{Role, case_of, roles};
use crate::dialect::cir::lexer::{Class, tokens};
use crate::dialect::cir::ops::is_unlisted;
use crate::dialect::cir::{Kind, kind};
use crate::ir::{Function, Op, Props};

/// It displays as the reason, to follow the op's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Coroutine,
    UnknownFlow,
    /// A handler, a cleanup, a case or a yield of a kind that is not known.
    UnknownForm,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Obstacle::Coroutine => "it is part of a coroutine",
            Obstacle::UnknownFlow => "its control flow is not known",
            Obstacle::UnknownForm => "this form of it is not known",
        })
    }
}

pub fn obstacle(f: &Function, op: &Op) -> Option<Obstacle> {
    let has_unknown_form = match kind(op) {
        Kind::Coroutine | Kind::Suspend => return Some(Obstacle::Coroutine),
        Kind::Other => {
            // A region that seems to lack its terminator may end in one that is new.
            let is_last = op.next().is_some_and(|next| f[next].is(Props::IMPLICIT));
            let may_end_block = is_last && op.results().is_empty() && is_unlisted(op);
            return (may_end_block || !op.regions().is_empty()).then_some(Obstacle::UnknownFlow);
        }
        Kind::Case => case_of(op).is_none(),
        // The oldest yields say where they go: `cir.yield break`.
        Kind::Yield => tokens(op.text()).nth(1).is_some_and(|word| {
            word.class == Class::Word && !matches!(word.text, "loc" | "fallthrough")
        }),
        kind => kind.is_structured() && roles(op).iter().any(|role| matches!(role, Role::Other(_))),
    };
    has_unknown_form.then_some(Obstacle::UnknownForm)
}

/// Whether the text ends before the function does.
pub fn is_cut_off(f: &Function) -> bool {
    !f.header.is_empty() && tokens(&f.footer).peek().text != "}"
}
