//! Why a variable may rightly have no destructor call. From C++20 on, Clang leaves out a `constexpr`
//! destructor that it can run at compile time, and the IR does not say which are `constexpr`.

use super::slots::is_private;
use crate::dialect::demangle;
use crate::dialect::llvm::view::Linkage;
use crate::dialect::llvm::{Module, callee_symbol};
use crate::ir::{Function, Op, Props};

/// A destructor that takes more functions than this to do nothing is not followed to its end.
const MOST_CALLEES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    /// The destructor does nothing that could be missed.
    Idle,
    Unknown,
    Due,
}

/// `is_constant` if Clang may know the variable's value: it has no members, or no constructor call.
pub fn call_of(module: &Module<'_>, destructor: &str, is_constant: bool) -> Call {
    let header = module.function(destructor).and_then(|header| header.as_ref().ok());
    let may_be_inline = match header.filter(|header| header.is_definition) {
        Some(header) => header.symbol.linkage != Linkage::External,
        // An `extern template` hides its members.
        None => demangle(destructor).is_none_or(|name| name.contains('<')),
    };
    if !may_be_inline {
        return Call::Due;
    }

    let mut pending = vec![destructor.to_owned()];
    let mut call = Call::Idle;
    for _ in 0..MOST_CALLEES {
        let Some(symbol) = pending.pop() else { return call };
        let Some(body) = module.body(&symbol) else {
            // Members that hold nothing known cannot be read at compile time.
            call = call.max(if is_constant { Call::Unknown } else { Call::Due });
            continue;
        };

        let entry = body[body.body()].entry();
        for op in body.walk(body.body()).map(|op| &body[op]) {
            let callee = callee_symbol(op).filter(|_| op.is(Props::CALL));
            match callee {
                Some(name) if name.starts_with("_Z") => pending.push(name.to_owned()),
                Some(name) if name.starts_with("llvm.") || name == "__clang_call_terminate" => {}
                // A function of C is never `constexpr`.
                Some(_) if symbol == destructor && Some(op.block()) == entry => return Call::Due,
                None if !op.is(Props::CALL) && !touches_outside(&body, op) => {}
                None if op.operands().is_empty() && Some(op.block()) == entry => return Call::Due,
                _ if is_constant => call = Call::Unknown,
                _ => return Call::Due,
            }
        }
    }
    call.max(Call::Unknown)
}

/// Whether `op` reads anything but its function's own variables, or writes a global.
fn touches_outside(f: &Function, op: &Op) -> bool {
    match op.operands().last() {
        Some(&address) => op.is(Props::READS) && !is_private(f, address),
        None => op.is(Props::READS | Props::WRITES),
    }
}
