//! The passes, and the switches that put an upstream bug back into each.

mod catalog;
mod definite_init;
mod flatten_cfg;
mod machine_sink;
mod mem2reg;
mod pipeline;
mod sil_combine;

pub use catalog::{Bug, Pass};
pub use pipeline::{Outcome, Parsed, Pipeline};
