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
//! Raw SIL is also held to the rules of [`sil_variables`]: a variable is set before it is used.
//!
//! Paths that can only end in `unreachable` may leak. Where the text does not tell enough, such as whether
//! an imported type is trivial, a `not-checked` note takes the place of the error.

mod balance;
mod boxes;
mod gaps;
mod life;
mod lifetimes;
mod locations;
mod memory;
mod stack;
#[cfg(test)]
mod tests;

use super::first_few;
use crate::dialect::sil;
use crate::ir::{Function, ValueId};
use crate::semantics::sil_ownership::{Layout, Ownerships};
use crate::semantics::sil_variables::{self, dead_paths};
use crate::text::{Checks, Finding};

/// The checks that only ownership SSA allows.
const OF_OWNERSHIP: Checks = Checks::OWNERSHIP.union(Checks::BORROW_SCOPES).union(Checks::MEMORY);

/// Those that apply to `f`. A finding names the ones among them that did not run to their end.
pub fn checks(f: &Function) -> Checks {
    let mut checks = Checks::STACK_NESTING;
    checks.set(OF_OWNERSHIP, sil::has_ownership(f));
    checks.set(Checks::VARIABLES, sil_variables::markers(f).next().is_some());
    checks
}

pub fn check(module: &sil::Module<'_>, f: &Function) -> Vec<Finding> {
    let layout = Layout::new(f);
    let checks = checks(f);
    let mut findings = Vec::new();
    if checks.contains(OF_OWNERSHIP) {
        let ownerships = Ownerships::new(module, f);
        findings.extend(lifetimes::check(module, &layout, &ownerships));
        findings.extend(memory::check(module, &layout, &ownerships));
    }
    if checks.contains(Checks::VARIABLES) {
        findings.extend(variables(module, f));
    }
    findings.extend(stack::check(&layout));
    findings.extend(boxes::check(&layout));

    gaps::admit(&layout, checks, &mut findings);
    findings.sort_by_key(|finding| (finding.severity, finding.span.start));
    findings
}

fn variables(module: &sil::Module<'_>, f: &Function) -> Vec<Finding> {
    let layout = Layout::without(f, &dead_paths::find(module, f));
    let judge = |marker| sil_variables::judge(module, &layout, marker, false);
    first_few(sil_variables::markers(f).filter_map(judge).flat_map(|judged| judged.findings))
}

/// A value in a message, with the name of its variable where it has one: `` `%3` (`r`) ``.
fn describe(f: &Function, value: ValueId) -> String {
    match sil::variable(f, value) {
        Some(variable) => format!("`{}` (`{}`)", f[value].name, variable.name),
        None => format!("`{}`", f[value].name),
    }
}
