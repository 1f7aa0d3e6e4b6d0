//! The checkers. They judge any text, a real compiler's above all, and know nothing of passes or switches.

pub mod cleanup;
mod machine;
pub mod sil;
mod structure;

use crate::dialect::{Dialect, Module};
use crate::ir::Function;
use crate::text::{Finding, Severity, Span};

/// Whether the function is IR at all. Passes and the other checkers only see one that has no error here.
pub fn structure(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    use structure::Rules;
    let rules = match module {
        Module::Llvm(_) => {
            Rules { lists_every_edge: true, knows_every_op: true, ..Rules::default() }
        }
        Module::Mir(_) => {
            Rules { has_several_terminators: true, may_reenter: true, ..Rules::default() }
        }
        Module::Cir(_) => Rules::default(),
        Module::Sil(_) => Rules { may_reenter: f.is_fragment, ..Rules::default() },
    };
    let mut findings = structure::check(f, rules);
    if let Module::Mir(module) = module {
        findings.extend(machine::check(module, f));
    }
    findings
}

/// What the dialect demands beyond [`structure`].
pub fn meaning(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    match module {
        Module::Llvm(_) | Module::Mir(_) => Vec::new(),
        Module::Cir(module) => cleanup::check(module, f),
        Module::Sil(module) => sil::check(module, f),
    }
}

pub fn everything(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    let mut findings = structure(module, f);
    if !findings.iter().any(Finding::is_error) {
        findings.extend(meaning(module, f));
    }
    findings
}

/// What a clean result has been checked for.
pub fn subjects(dialect: Dialect) -> Vec<&'static str> {
    let own: &[&str] = match dialect {
        Dialect::Llvm => &["PHIs against predecessors"],
        Dialect::Mir => &["PHIs against predecessors", "successor lists against branches"],
        Dialect::Cir | Dialect::Cpp => &["destructors on every path"],
        Dialect::Sil => {
            &["ownership", "borrow scopes", "stack nesting", "initialization of memory"]
        }
    };
    [&["terminators", "undefined names", "dominance of uses"], own].concat()
}

/// The most faults that a checker reports in one function. The path of each may be as long as the function.
pub const MAX_FAULTS: usize = 100;

/// Stops a lazy search at [`MAX_FAULTS`], and says so. Notes do not count.
fn first_few(search: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let (mut findings, mut faults) = (Vec::new(), 0);
    for finding in search {
        faults += usize::from(finding.severity != Severity::Note);
        if faults > MAX_FAULTS {
            findings.push(too_many(finding.span));
            break;
        }
        findings.push(finding);
    }
    findings
}

pub fn too_many(span: Span) -> Finding {
    Finding::note(
        "not-checked",
        span,
        format!("only the first {MAX_FAULTS} faults of this function are listed"),
    )
}
