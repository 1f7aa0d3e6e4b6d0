//! The facade: text in, report out. Only what is public here is promised to callers.

mod diagnostic;
mod exec;
mod input;
mod reduce;
mod run;
mod stages;

pub use diagnostic::{Diagnostic, Error, Place, Related};
pub use exec::*;
pub use input::{MAX_INPUT, Options};
pub use reduce::*;
pub use run::{Report, Step, check, explain, run};
pub use stages::*;
