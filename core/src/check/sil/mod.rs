//! The rules of ownership SSA in Swift's SIL:
//!
//! | Code | Rule |
//! |---|---|
//! | `leak` | An owned value is consumed, and a borrow ended, on every path that leaves the function. |
//! | `double-consume` | Only once. A borrowed value is not consumed at all. |
//! | `use-after-consume` | Nothing uses the value afterwards, and its borrows end before. |
//! | `use-outside-borrow` | What comes from a borrow, addresses included, is used before that ends. |
//! | `stack-order` | Stack slots are freed in the reverse order of their allocation. |
//! | `uninitialized-memory` | A stack slot or indirect argument holds a value when it is read or destroyed. |
//! | `memory-leak` | It holds none when it is initialized or freed. |
//! | `shared-box-freed` | A warning: no `dealloc_box` follows a capture of the box by an escaping closure. |
//!
//! Paths that can only end in `unreachable` may leak. Where the text does not tell enough, such as whether
//! an imported type is trivial, a `not-checked` note takes the place of the error.

mod accesses;
mod balance;
mod boxes;
pub mod history;
mod kinds;
mod layout;
mod lifetimes;
mod locations;
mod memory;
mod skeleton;
mod stack;
#[cfg(test)]
mod tests;

pub use accesses::{Access, access};
pub use kinds::{Ownership, Ownerships};
pub use layout::{Layout, Point};

use crate::dialect::sil;
use crate::ir::{Function, Props, ValueId};
use crate::text::{Checks, Finding};

const ASSUMPTIONS: &str = "this is read as a sketch: objects are owned and not trivial, a value that is not \
    defined is an argument, and a block without a terminator goes on elsewhere";

pub fn check(module: &sil::Module<'_>, f: &Function) -> Vec<Finding> {
    let layout = Layout::new(f);
    let mut findings =
        Vec::from_iter(f.is_fragment.then(|| Finding::note("sketch", f.span, ASSUMPTIONS)));
    if sil::has_ownership(f) {
        let ownerships = Ownerships::new(module, f);
        findings.extend(lifetimes::check(&layout, &ownerships));
        findings.extend(memory::check(module, &layout, &ownerships));
    } else if layout.ops().any(|op| f[op].name.contains("retain") || f[op].name.contains("release"))
    {
        let message =
            "this function is not in ownership SSA, so its retains and releases are not counted";
        findings.push(Finding::not_checked(Checks::OWNERSHIP, f.span, message));
    }
    findings.extend(stack::check(&layout));
    findings.extend(boxes::check(&layout));
    if let Some(op) = layout.ops().find(|&op| f[op].is(Props::UNKNOWN)) {
        let message =
            format!("`{}` is not a known instruction, so what it does is not checked", f[op].name);
        findings.push(Finding::not_checked(Checks::OWNERSHIP, f[op].span, message));
    }
    findings.sort_by_key(|finding| (finding.severity, finding.span.start));
    findings
}

/// A value in a message, with the name of its variable where it has one: `` `%3` (`r`) ``.
fn describe(f: &Function, value: ValueId) -> String {
    match sil::variable(f, value) {
        Some(variable) => format!("`{}` (`{}`)", f[value].name, variable.name),
        None => format!("`{}`", f[value].name),
    }
}
