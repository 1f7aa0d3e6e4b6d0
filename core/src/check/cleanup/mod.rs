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

use std::borrow::Cow;
use std::fmt::Display;

use crate::dialect::{Syntax, cir, llvm};
use crate::ir::Function;
use crate::semantics::lifetime::{Doubt, Lifetimes, Refusal, Unjudged, from_cir, from_llvm};
use crate::text::{Checks, Finding, Severity, Span};

pub fn check_cir(module: &cir::Module<'_>, f: &Function) -> Vec<Finding> {
    judge(module, f, &from_cir::lifetimes(module, f), &|_| None)
}

pub fn check_llvm(module: &llvm::Module<'_>, f: &Function) -> Vec<Finding> {
    let callee = |op| {
        let instruction = module.instruction(f, op).ok()?;
        Some(match instruction.call()?.name() {
            Some("__cxa_throw" | "__cxa_rethrow") => "`throw`".to_owned(),
            Some(symbol) => format!("`{}`", report::readable(symbol)),
            None => "an indirect call".to_owned(),
        })
    };
    judge(module, f, &from_llvm::lifetimes(module, f), &callee)
}

fn judge(
    module: &dyn Syntax,
    f: &Function,
    lifetimes: &Lifetimes<'_>,
    callee: report::Callee<'_>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(Refusal { span, reason }) = &lifetimes.refusal {
        findings.push(not_checked(*span, "cleanups are not checked", reason.clone()));
    }
    if let Some(model) = &lifetimes.model {
        findings.extend(report::findings(module, f, model, callee));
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
        let extent = if first.doubt == Doubt::SingleElements { " in full" } else { "" };
        let more = if others == 0 { String::new() } else { format!(" (nor are {others} more)") };
        let subject = format!("{} is not checked{extent}{more}", first.name);
        not_checked(f[first.op].span, subject, explain(first.doubt))
    };
    groups.into_iter().map(note).collect()
}

fn explain(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::UnknownDestructor => "the text does not show whether its class has a destructor",
        Doubt::HiddenStart => "nothing shows where its life begins",
        Doubt::UnclearCall => "it is not clear whether this leaves it alive",
        Doubt::Exposed => "its address is kept, and it may be destroyed through that",
        Doubt::SingleElements => "its elements are destroyed one by one",
        Doubt::HalfBuilt => "the elements that an exception leaves half built are not counted",
        Doubt::Manual => "the program itself decides when it is built and destroyed",
        Doubt::Inlined => "its destructor may have been inlined, or its cleanups rewritten",
        Doubt::Elided => "its destructor may be `constexpr`, and have run at compile time",
        Doubt::TooManyParts => "it has over 200 members that are built one by one",
        Doubt::UnknownUnwinding => "the text lacks the attributes that say which calls may throw",
    }
}

/// A reason that is the same for any function is the note's topic.
fn not_checked(span: Span, subject: impl Display, why: impl Into<Cow<'static, str>>) -> Finding {
    let why = why.into();
    let note = Finding::not_checked(Checks::DESTRUCTORS, span, format!("{subject}: {why}"));
    Finding { topic: if let Cow::Borrowed(why) = why { Some(why) } else { None }, ..note }
}
