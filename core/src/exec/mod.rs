//! Running programs as their text stands, faults included. The target is x86-64 Linux.
//!
//! Each IR has an interpreter of its own: [`cir`] and [`llvm`]. What they share knows of no IR: checked [`memory`], the
//! C library ([`libc`]), the rules of exceptions ([`itanium`]), and the [`trace`] that a run leaves.

pub mod cir;
mod itanium;
mod libc;
pub mod llvm;
mod memory;
mod trace;

use serde::Serialize;

use crate::ir::Function;
use crate::text::{Finding, Span};
pub use trace::{Change, Trace};

/// How a run ended. All but `Exited` come with a finding that says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// The function returned this, or zero if it has no integer result, or the program called `exit`.
    Exited { status: i32 },
    /// By `abort`, a failed assertion, or `std::terminate`.
    Aborted,
    /// The program did what has no meaning, such as reading freed memory.
    Fault,
    /// It took too many steps, or too much memory.
    Limit,
    /// It reached something that the interpreter cannot read or run.
    Unsupported,
}

impl Ending {
    pub fn of(error: &Finding) -> Ending {
        match error.code {
            ABORTED => Ending::Aborted,
            BAD_MEMORY | UNDEFINED => Ending::Fault,
            LIMIT => Ending::Limit,
            _ => Ending::Unsupported,
        }
    }
}

/// Gives the function with this index among the outlines.
pub type Loader<'a> = &'a dyn Fn(usize) -> std::result::Result<Function, Finding>;

/// An error ends the run. Unless it has a place, it gets that of the current instruction.
type Result<T> = std::result::Result<T, Box<Finding>>;

const ABORTED: &str = "aborted";
const BAD_MEMORY: &str = "bad-memory";
const UNDEFINED: &str = "undefined-behavior";
const LIMIT: &str = "limit";

fn stop(code: &'static str, message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::error(code, Span::default(), message))
}

fn out_of_steps(limit: u64) -> Box<Finding> {
    stop(LIMIT, format!("the program is still running after the limit of {limit} steps"))
}

/// Fails if no further call fits on so many frames, where all of them need so many registers.
fn check_depth(frames: usize, registers: usize) -> Result<()> {
    const MAX_REGISTERS: usize = 4 << 20;
    if frames >= 100_000 {
        return Err(stop(LIMIT, format!("the stack overflows, {frames} calls deep")));
    }
    if registers > MAX_REGISTERS {
        let message =
            format!("the stack overflows: its values pass the limit of {MAX_REGISTERS} words");
        return Err(stop(LIMIT, message));
    }
    Ok(())
}

fn ends_in(function: &str) -> Box<Finding> {
    stop(ABORTED, format!("the program ends in `{function}`"))
}

fn unsupported(what: &str) -> Box<Finding> {
    stop("unsupported", format!("the interpreter cannot run {what}"))
}
