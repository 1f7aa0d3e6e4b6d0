//! The cleanup checker. On every path, an object that needs destroying is destroyed once, before its scope
//! ends, the function is left or it is built again.
//!
//! | Code | Rule |
//! |---|---|
//! | `missed-cleanup` | Every path from a construction meets a destructor call in time. |
//! | `double-cleanup` | No path meets two destructor calls with no construction between them. |
//! | `cleanup-of-unbuilt` | No path from the entry meets a destructor call before a construction. |
//! | `cleanup-order` | Named locals die in reverse order of construction. A warning. |
//!
//! [`crate::semantics::lifetime`] has the model and the searches. Here their results are put into words.

mod report;

use crate::dialect::{Syntax, cir};
use crate::ir::Function;
use crate::semantics::lifetime::{Doubt, Lifetimes, Unjudged, from_cir};
use crate::text::{Checks, Finding, Severity, Span};

pub fn check(module: &cir::Module<'_>, f: &Function) -> Vec<Finding> {
    judge(module, f, &from_cir::lifetimes(module, f))
}

fn judge(module: &dyn Syntax, f: &Function, lifetimes: &Lifetimes<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(refusal) = &lifetimes.refusal {
        let message = format!("cleanups are not checked: {}", refusal.reason);
        findings.push(not_checked(refusal.span, message));
    }
    if let Some(model) = &lifetimes.model {
        findings.extend(report::findings(module, f, model));
    }
    findings.extend(doubts(f, &lifetimes.unjudged));

    // What is missing from a fragment may be in the part that was left out.
    for finding in findings.iter_mut().filter(|finding| f.is_fragment && finding.is_error()) {
        finding.severity = Severity::Warning;
    }
    findings
}

/// One note for each kind of doubt, at the first object that it concerns.
fn doubts(f: &Function, unjudged: &[Unjudged<'_>]) -> Vec<Finding> {
    let mut groups: Vec<(&Unjudged<'_>, usize)> = Vec::new();
    for object in unjudged {
        match groups.iter_mut().find(|(first, _)| first.doubt == object.doubt) {
            Some((_, others)) => *others += 1,
            None => groups.push((object, 0)),
        }
    }

    let note = |(first, others): (&Unjudged<'_>, usize)| {
        let why = match first.doubt {
            Doubt::UnknownDestructor => "the text does not show whether its class has a destructor",
            Doubt::HiddenStart => "nothing shows where its life begins",
            Doubt::UnclearCall => "it is not clear whether this leaves it alive",
            Doubt::Exposed => "its address is kept, and it may be destroyed through that",
            Doubt::SingleElements => "its elements are destroyed one by one",
        };
        let extent = if first.doubt == Doubt::SingleElements { " in full" } else { "" };
        let more = if others == 0 { String::new() } else { format!(" (nor are {others} more)") };
        not_checked(
            f[first.op].span,
            format!("`{}` is not checked{extent}{more}: {why}", first.name),
        )
    };
    groups.into_iter().map(note).collect()
}

fn not_checked(span: Span, message: impl Into<String>) -> Finding {
    Finding::not_checked(Checks::DESTRUCTORS, span, message)
}
