//! Runs the passes and the checkers.

use crate::document::judge::Detail;
use crate::document::report::report;
use crate::document::{Document, Error, Options, Report};

/// The findings on every snippet of `text`, each after the passes if they read its dialect. Where the text has
/// two versions of a function, as in a log or with `@src` and `@tgt`, they are compared.
pub fn check(text: &str, options: &Options) -> Result<Report, Error> {
    let document = Document::read(text, options)?;
    let mut report = document.check(options)?;
    document.compare_into(&mut report, options);

    // What a switch does to LLVM IR may be valid, and only compute something else.
    if !options.bugs.is_empty()
        && !report.has_errors()
        && let Ok(found) = super::compare(text, options, &|| false)
    {
        report.findings.extend(found.comparisons.into_iter().filter_map(|each| each.finding));
    }
    Ok(report)
}

/// The IR after the passes, with its findings, for the first snippet that they can read. A function that
/// they leave alone is printed as it was.
pub fn run(text: &str, options: &Options) -> Result<Report, Error> {
    transform(text, options, Detail::Output)
}

/// Like [`run`], with the steps.
pub fn explain(text: &str, options: &Options) -> Result<Report, Error> {
    transform(text, options, Detail::Steps)
}

fn transform(text: &str, options: &Options, detail: Detail) -> Result<Report, Error> {
    let document = Document::read(text, options)?;
    let function = options.function.as_deref();
    let report =
        document.first(options, |input| report(&input, function, options.pipeline(), detail))?;
    Ok(Report { snippets: document.pieces.len(), ..report })
}
