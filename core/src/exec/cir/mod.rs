//! The interpreter of ClangIR, structured or flat, in the spellings of the incubator and of upstream.
//!
//! It shares no reading of control flow with `flatten-cfg` or the cleanup checker, so it can judge both.
//! A function is turned into a list of instructions when it is first called ([`compile`], [`routes`]).
//! Frames live on the heap.

mod arithmetic;
mod calls;
mod code;
mod compile;
mod exceptions;
mod library;
mod machine;
mod routes;
mod symbols;
mod types;
mod value;

use std::cell::OnceCell;

use super::{Ending, Loader, Trace};
use crate::dialect::Syntax;
use crate::dialect::cir::Module;
use machine::Machine;

pub struct End {
    pub ending: Ending,
    /// The number that the function returned.
    pub result: Option<String>,
    pub has_called_exit: bool,
}

/// Runs the constructors of globals, function number `entry`, and the destructors of globals.
pub fn run(module: &Module<'_>, load: Loader<'_>, entry: usize, steps: u64) -> (End, Trace) {
    let bodies: Vec<_> = module.outlines().iter().map(|_| OnceCell::new()).collect();
    let mut machine = Machine::new(module, load, &bodies, steps);
    let end = match machine.run_program(&module.outlines()[entry].name) {
        Ok(returned) => {
            let exit = machine.library.exit_status;
            End {
                ending: Ending::Exited {
                    status: exit.or(returned.map(|it| it as i32)).unwrap_or(0),
                },
                result: returned.filter(|_| exit.is_none()).map(|it| it.to_string()),
                has_called_exit: exit.is_some(),
            }
        }
        Err(stop) => {
            let stop = machine.trace.with_guesses(*stop);
            let ending = Ending::of(&stop);
            machine.report(stop);
            End { ending, result: None, has_called_exit: false }
        }
    };
    (end, machine.trace)
}
