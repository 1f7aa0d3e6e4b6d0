//! Who owns each value of SIL, what each use does to it or to memory, and the dataflow that follows
//! memory through a function. The checker judges by these, and the passes rely on them.

mod accesses;
pub mod history;
mod layout;
mod skeleton;
mod values;

pub use accesses::{Access, access};
pub use layout::{Cut, Layout, Point};
#[cfg(test)]
pub use skeleton::Dominance;
pub use values::{Effect, Ownership, Ownerships};
