//! Facts about control flow, the same for every dialect. They are computed on a [`Digraph`], whose nodes
//! are small numbers, and none of them recurses: functions are long and the wasm stack is short.

mod cfg;
mod cycles;
pub mod dataflow;
mod digraph;
mod dominators;
mod frequency;
mod frontiers;
mod matching;
#[cfg(test)]
mod tests;

pub use cfg::Cfg;
pub use cycles::{CycleId, Cycles};
pub use digraph::{Digraph, Node};
pub use dominators::{Dominators, Milestone};
pub use frequency::{Odds, frequencies};
pub use frontiers::{Frontiers, frontiers, watch_frontiers};
pub use matching::{Matching, hash_unnumbered, shape};
