//! A pass log in the page. Its stages are checked a slice at a time, and parsed again to be shown.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Question;
use super::survey::{FunctionSummary, StageSummary, Survey};
use crate::api::{Diagnostic, Error, Options};
use crate::check::Coverage;
use crate::compare::{Effort, Limits};
use crate::dialect::demangle;
use crate::document::Document;
use crate::document::diagnostic::Locator;
use crate::document::input::Input;
use crate::document::pair::Pair;
use crate::document::version::FunctionRef;
use crate::text::{Severity, Span};
use crate::triage::log::{Cause, Dump, Log, Stage, Touch};
use crate::triage::paste::{self, Snippet};

/// How much of a log is checked before the page gets an answer.
const SLICE_BYTES: usize = 1 << 20;

/// The next stage that does something to an instruction.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct Touched {
    pub stage: usize,
    pub how: Touch,
    /// Where the instruction is there.
    pub from: u32,
}

/// Whether `log` is what the text is about. Shown as a log, its other code is not checked.
pub(super) fn is_the_point(log: &Log, document: &Document<'_>, asked: &Options) -> bool {
    if log.has_banners {
        return true;
    }
    let is_only_listings = document.pieces.len() <= log.stages.len();
    if !is_only_listings {
        return log.stages.iter().any(Stage::is_comparable)
            && document.check(asked).is_ok_and(|report| !report.has_errors());
    }

    let count = |number| document.input(number).map_or(0, |it| it.module().outlines().len());
    if (1..=document.pieces.len()).map(count).sum::<usize>() <= log.stages.len() {
        return true;
    }
    let is_hidden = |found: &Diagnostic| {
        let is_listed = |stage: &Stage| stage.own_name == found.function;
        found.is_error() && !found.function.is_empty() && !log.stages.iter().any(is_listed)
    };
    !document.check(asked).is_ok_and(|report| report.findings.iter().any(is_hidden))
}

pub(super) fn summarize(log: &Log, survey: &mut Survey) {
    // `@src` and `@tgt` go by those names.
    let targets = log.stages.iter().filter(|it| !log.has_banners && it.own_name != it.function);
    let paired: FxHashSet<_> = targets.map(|stage| &stage.function).collect();

    let mut seen = FxHashSet::default();
    for stage in &log.stages {
        if seen.insert(&stage.function) {
            let (name, title) = (stage.function.clone(), demangle(&stage.function));
            survey.functions.push(FunctionSummary {
                title: title.unwrap_or(name.clone()),
                name,
                source: None,
                is_library: false,
                span: Span::default(),
            });
        }
        let has_own_name = paired.contains(&stage.function);
        survey.stages.push(StageSummary {
            pass: if has_own_name { format!("@{}", stage.own_name) } else { stage.pass.clone() },
            function: stage.function.clone(),
            is_changed: stage.is_changed,
            is_fragment: stage.is_fragment(),
            ..StageSummary::default()
        });
    }
    survey.unchecked = log.stages.len();
}

pub(super) fn check_more(log: &Log, text: &str, survey: &mut Survey) {
    let mut bytes = 0;
    let has_room = |&index: &usize| {
        let before = bytes;
        bytes += log.stages[index].cost();
        before < SLICE_BYTES
    };
    let slice: Vec<usize> =
        (log.stages.len() - survey.unchecked..log.stages.len()).take_while(has_room).collect();
    let locator = Locator::new(text);
    for (&index, inspected) in slice.iter().zip(log.check(text, &slice)) {
        let (summary, function) = (&mut survey.stages[index], &log.stages[index].function);
        let findings = inspected.findings.iter();
        summary.set_findings(
            findings.map(|found| locator.diagnose(found, function, |span| span)).collect(),
        );
        summary.verdict = Coverage::verdict(&Coverage::of(inspected.judged.as_slice()));
    }
    survey.unchecked -= slice.len();
}

/// The stage that was asked for, or else the function's first that breaks, or warns, or its first. Of two
/// listings, the second shows what they are about.
pub(super) fn chosen(log: &Log, question: &Question, survey: &Survey) -> usize {
    let wanted = question
        .options
        .function
        .as_ref()
        .filter(|name| survey.functions.iter().any(|function| function.name == **name));
    let own = (0..log.stages.len())
        .filter(|&index| wanted.is_none_or(|name| *name == log.stages[index].function));
    let gravest =
        |index: usize| survey.stages[index].findings.iter().map(|finding| finding.severity).min();
    let first_with = |severity| own.clone().find(|&index| gravest(index) == Some(severity));
    (own.clone().find(|&index| Some(index) == question.viewpoint.stage))
        .or_else(|| first_with(Severity::Error))
        .or_else(|| first_with(Severity::Warning))
        .or_else(|| own.clone().nth(usize::from(!log.has_banners)))
        .unwrap_or(0)
}

pub(super) fn look<T>(
    log: &Log,
    text: &str,
    index: usize,
    answer: impl FnOnce(Pair<'_>) -> T,
) -> Result<T, Error> {
    let stage = &log.stages[index];
    let read = |dump: &Dump| Input::open(Locator::new(text), dump.snippet(text));
    let input = read(&stage.dump)?;
    let module = input.module();

    let before = stage.before.as_ref().and_then(|dump| Some((read(dump).ok()?, dump.outline)));
    let old_module = before.as_ref().map(|(input, _)| input.module());
    let old = before.as_ref().zip(old_module.as_ref());
    let old = old.map(|((input, outline), module)| FunctionRef { input, module, index: *outline });
    let new = FunctionRef { input: &input, module: &module, index: stage.dump.outline };

    let findings = log.check(text, &[index]).remove(0).findings;
    Ok(answer(Pair::of_listings(new, old, findings)?))
}

/// A log of stage `index` and the one before it. It has only the function, unless the findings depend on the
/// rest of the dumps.
pub(super) fn excerpt(log: &Log, text: &str, index: usize) -> Option<String> {
    let stage = &log.stages[index];
    let codes = |log: &Log, text: &str, index: usize| -> Vec<&str> {
        let mut findings = log.check(text, &[index]).remove(0).findings;
        findings.extend(log.compare(text, &[index], Limits::of(Effort::Quick)).remove(0).findings);
        findings.iter().map(|finding| finding.code).collect()
    };
    let write = |is_whole: bool| {
        let mut excerpt = String::new();
        for (when, dump) in [("Before", stage.before.as_ref()?), ("After", &stage.dump)] {
            let snippet = Snippet { source: log.with_layouts(text, dump), dialect: dump.dialect };
            let input = Input::open(Locator::new(text), snippet).ok()?;
            let function = input.module().outlines().get(dump.outline)?.span;
            let code = if is_whole { input.text() } else { &input.text()[function.range()] };
            let pass = stage.pass.trim_start_matches("before ");
            let function = match stage.cause {
                Cause::AcrossFunctions => format!("({})", stage.function),
                Cause::Rewrite | Cause::Unknown => stage.function.clone(),
            };
            excerpt +=
                &format!("*** IR Dump {when} {pass} on {function} ***\n{}\n\n", code.trim_end());
        }
        Some(excerpt)
    };

    let says_the_same = |excerpt: &String| {
        let pieces = || paste::read(excerpt, None).map(|paste| paste.pieces).unwrap_or_default();
        let short = Log::read(excerpt, pieces).filter(|short| short.stages.len() == 2);
        short.is_some_and(|short| codes(&short, excerpt, 1) == codes(log, text, index))
    };
    write(false).filter(says_the_same).or_else(|| write(true).filter(says_the_same))
}

#[test]
fn a_loop_pass_is_shown_with_its_own_changes() {
    let mut playground =
        super::Playground::new(include_str!("../../tests/fixtures/stages/loops.log"));
    let mut diff = |stage| {
        let mut question = Question::default();
        question.viewpoint.stage = Some(stage);
        question.viewpoint.tab = crate::document::state::Tab::Diff;
        playground.view(&question).inspection.unwrap().diff.unwrap()
    };

    let set_in = diff(1);
    assert!(set_in.after.starts_with("define") && set_in.after.contains("%12 = add i32 %10, 1"));
    assert!(!set_in.changes.is_empty());
    assert!(diff(2).changes.is_empty());

    let alone = diff(3);
    assert!(alone.before.contains("%8 = icmp") && !alone.before.contains("ret"));
}
