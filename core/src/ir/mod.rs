//! One IR for every dialect. A function holds a region, regions hold blocks, blocks hold ops, and ops
//! hold regions again. All live in arenas under generational ids, so a stale id is never a wrong op.
//!
//! Only three types change a function: the [`Assembler`] while it is read, the [`Builder`], which only
//! creates, and the [`Rewriter`], which changes and erases and reports each change as an [`Event`].
//! This module knows no dialect: what an op means comes in as its [`Props`].

#![expect(clippy::disallowed_methods, reason = "it keeps the text of each op")]

mod assembler;
mod builder;
mod edge;
mod function;
mod links;
mod op;
mod panel;
mod props;
mod rewriter;
mod split;
mod steps;
pub mod template;
#[cfg(test)]
mod tests;

pub use assembler::Assembler;
pub use builder::{Builder, Position};
pub use edge::{EdgeKind, Successor};
pub use function::{Block, Def, Function, Region, Use};
pub use op::Op;
pub use panel::{Axes, Cell, Fact, Grid, IN_AND_OUT, Panel, PanelRow, Tone};
pub use props::Props;
pub use rewriter::{Event, Rewriter};
pub use split::EdgeIndex;
pub use steps::{Journal, Snapshot, Step, StepKind, Subject};

slotmap::new_key_type! {
    pub struct OpId;
    pub struct BlockId;
    pub struct RegionId;
    pub struct ValueId;
}
