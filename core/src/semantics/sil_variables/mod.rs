//! The variables of raw SIL, and where each of their parts is set. The checker reports the errors that
//! this finds, and definite-init rewrites by the same facts.
//!
//! Every `mark_uninitialized` is an [`Object`] of one or more elements. What [touches](touch) it feeds a
//! dataflow that finds each element set, unset or partial at every point.

pub mod dead_paths;
mod diagnose;
mod facts;
mod idioms;
mod object;
mod parts;
mod touch;
mod uses;

pub use facts::{Facts, Set, States, all};
pub use object::{Holder, Object, Purpose, source};
pub use parts::{Key, PartId, WHOLE};
pub use touch::{Touch, TouchKind};

use super::sil_ownership::Layout;
use crate::dialect::sil;
use crate::ir::{Function, OpId};
use crate::text::Finding;

/// The `mark_uninitialized`s of `f`, in the order of the text.
pub fn markers(f: &Function) -> impl Iterator<Item = OpId> {
    f.walk(f.body()).filter(|&op| f[op].name == "mark_uninitialized")
}

pub struct Judgement<'a> {
    pub findings: Vec<Finding>,
    /// None if the text does not tell what is set. The findings say why.
    pub facts: Option<Facts<'a>>,
}

/// None for a marker that cannot run, or that marks nothing. `layout` has to leave out the [`dead_paths`].
/// With `every_block`, the facts cover each block of the object's life, and not only those that touch it.
pub fn judge<'a>(
    module: &sil::Module<'_>,
    layout: &'a Layout<'a>,
    marker: OpId,
    every_block: bool,
) -> Option<Judgement<'a>> {
    layout.point(marker)?;
    let marked = *layout.f[marker].results().first()?;
    let facts = Object::new(module, layout, marker, marked)
        .map(|object| Facts::new(layout, object, every_block))
        .and_then(|facts| diagnose::obstacle(&facts).map_or(Ok(facts), Err));

    Some(match facts {
        Ok(facts) => Judgement { findings: diagnose::findings(&facts), facts: Some(facts) },
        Err(reason) => Judgement { findings: vec![reason], facts: None },
    })
}
