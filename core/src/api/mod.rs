//! The facade: text in, report out. Only what is public here is promised to callers.

mod diagnostic;
mod exec;
mod graph;
mod input;
mod link;
#[doc(hidden)]
pub mod page;
mod reduce;
mod run;
mod stages;
mod state;
mod threads;
mod version;

pub use diagnostic::{Diagnostic, Error, Place, Related};
pub use exec::*;
pub use graph::{GraphFormat, graph};
pub use input::{MAX_INPUT, Options};
pub use link::link;
pub use reduce::*;
pub use run::{Report, Step, check, explain, run};
pub use stages::*;
