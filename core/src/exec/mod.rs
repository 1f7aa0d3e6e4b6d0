//! An interpreter of ClangIR, structured or flat, in the spellings of the incubator and of upstream.
//!
//! It runs the text as it stands, faults included, and shares no reading of control flow with `flatten-cfg`
//! or the cleanup checker, so it can judge both. A function is turned into a list of instructions when it
//! is first called ([`decode`], [`routes`]). Frames live on the heap, and every access to [`memory`] is
//! checked. The target is x86-64 Linux.

mod calls;
mod code;
mod decode;
mod exceptions;
mod library;
mod machine;
mod memory;
mod routes;
mod symbols;
mod trace;
mod types;

use std::cell::OnceCell;

use serde::Serialize;

use crate::dialect::Syntax;
use crate::dialect::cir::Module;
use crate::ir::Function;
use crate::text::{Finding, Span};
use machine::Machine;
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

/// Gives the function with this index among the outlines.
pub type Loader<'a> = &'a dyn Fn(usize) -> std::result::Result<Function, Finding>;

/// Runs the constructors of globals, function number `entry`, and the destructors of globals.
pub fn run(module: &Module<'_>, load: Loader<'_>, entry: usize, steps: u64) -> (Ending, Trace) {
    let bodies: Vec<_> = module.outlines().iter().map(|_| OnceCell::new()).collect();
    let mut machine = Machine::new(module, load, &bodies, steps);
    let ending = match machine.run_program(&module.outlines()[entry].name) {
        Ok(status) => Ending::Exited { status },
        Err(stop) => {
            let ending = match stop.code {
                ABORTED => Ending::Aborted,
                BAD_MEMORY | UNDEFINED => Ending::Fault,
                LIMIT => Ending::Limit,
                _ => Ending::Unsupported,
            };
            machine.report(*stop);
            ending
        }
    };
    (ending, machine.trace)
}

/// An error ends the run. Unless it has a place, it gets that of the current instruction.
type Result<T> = std::result::Result<T, Box<Finding>>;

const ABORTED: &str = "aborted";
const BAD_MEMORY: &str = "bad-memory";
const UNDEFINED: &str = "undefined-behavior";
const LIMIT: &str = "limit";

fn stop(code: &'static str, message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::error(code, Span::default(), message))
}

fn unsupported(what: &str) -> Box<Finding> {
    stop("unsupported", format!("the interpreter cannot run {what}"))
}
