//! The facade: text in, report out. Only what is public here is promised to callers.

mod analyze;
mod compare;
pub(crate) mod exec;
pub(crate) mod graph;
pub(crate) mod link;
pub(crate) mod mark;
mod reduce;
mod run;
mod stages;

pub use crate::document::{
    Diagnostic, Error, MAX_INPUT, Options, Place, Related, Report, StageVerdict, Step, decode_text,
};
pub use analyze::*;
pub use compare::*;
pub use exec::*;
pub use graph::{GraphFormat, graph};
pub use link::link;
pub use mark::{Mark, mark};
pub use reduce::*;
pub use run::{check, explain, run};
pub use stages::*;

pub use crate::check::Coverage;
