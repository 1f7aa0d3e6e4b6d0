//! The checkers. They judge any text, a real compiler's above all, and know nothing of passes or switches.

pub mod cleanup;
mod coverage;
mod machine;
pub mod sil;
mod structure;
mod types;

pub use coverage::{Coverage, Judged};

use crate::dialect::Module;
use crate::ir::Function;
use crate::text::{Checks, Finding, Severity, Span};

/// Whether the function is IR at all. Passes and the other checkers only see one that has no error here.
pub fn structure(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    use structure::Rules;
    let rules = match module {
        Module::Llvm(_) => llvm_rules(),
        Module::Mir(_) => {
            Rules { has_several_terminators: true, may_reenter: true, ..Rules::default() }
        }
        Module::Cir(_) => Rules { spells_arguments: true, ..Rules::default() },
        Module::Sil(_) => {
            Rules { may_reenter: f.is_fragment, spells_arguments: true, ..Rules::default() }
        }
    };
    let mut findings = structure::check(f, rules);
    if let Module::Mir(module) = module {
        findings.extend(machine::check(module, f));
    }

    // The other checkers will not run.
    for error in findings.iter_mut().filter(|finding| finding.is_error()) {
        error.unfinished = Checks::STRUCTURE.complement();
    }
    findings
}

fn llvm_rules() -> structure::Rules {
    structure::Rules { lists_every_edge: true, knows_every_op: true, ..Default::default() }
}

/// The first reason why a function of LLVM IR has no meaning.
pub fn llvm_error(module: &crate::dialect::llvm::Module<'_>, f: &Function) -> Option<Finding> {
    let in_structure = structure::check(f, llvm_rules()).into_iter().find(Finding::is_error);
    in_structure.or_else(|| types::check(module, f).into_iter().find(Finding::is_error))
}

/// What the dialect demands beyond [`structure`].
pub fn meaning(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    match module {
        Module::Llvm(module) => {
            let mut findings = types::check(module, f);
            match findings.iter_mut().find(|finding| finding.is_error()) {
                Some(error) => error.unfinished |= Checks::DESTRUCTORS,
                None => findings.extend(cleanup::check_llvm(module, f)),
            }
            findings
        }
        Module::Mir(_) => Vec::new(),
        Module::Cir(module) => cleanup::check_cir(module, f),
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
    let message = format!("only the first {MAX_FAULTS} faults of this function are listed");
    Finding::not_checked(Checks::all(), span, message)
}
