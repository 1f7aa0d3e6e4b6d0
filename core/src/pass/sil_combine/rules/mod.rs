//! The table of rules. Each file holds the rows for one subject, with their functions below them.
//!
//! A rule looks at the popped instruction. It changes nothing until it is sure to fire, and leaves what it
//! has made unused to the rule `unused`. The first row that fires is the only one.

mod aggregates;
mod branches;
mod casts;
mod closures;
mod counts;
mod enums;
mod integers;
mod ownership;

use super::combiner::{Combiner, Fired};
use crate::ir::OpId;

pub type Table = &'static [&'static [Rule]];

pub const TABLE: Table = &[
    ownership::RULES,
    aggregates::RULES,
    enums::RULES,
    closures::RULES,
    counts::RULES,
    branches::RULES,
    casts::RULES,
    integers::RULES,
];

pub struct Rule {
    pub name: &'static str,
    /// The instructions that it is tried on. Empty for all.
    pub on: &'static [&'static str],
    /// What its step tells the reader.
    pub says: &'static str,
    pub apply: fn(&mut Combiner<'_>, OpId) -> Fired,
}

impl Rule {
    pub fn reads(&self, instruction: &str) -> bool {
        self.on.is_empty() || self.on.contains(&instruction)
    }
}
