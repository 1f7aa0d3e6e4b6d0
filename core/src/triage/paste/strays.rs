//! Lines of a snippet that look like part of a function, and lie in none. They would pass in silence.

use super::sign::{self, Sign};
use crate::dialect::{Dialect, Outline};
use crate::text::{Checks, Finding, Span, gaps, lines};

/// An error for each line that looks like the start of a function, and a note on loose instructions.
pub fn strays(text: &str, dialect: Dialect, functions: &[Outline]) -> Vec<Finding> {
    let keyword = match dialect {
        Dialect::Llvm => "define",
        Dialect::Mir => "body:",
        Dialect::Cir => "cir.func",
        Dialect::Sil => "sil",
        // The front end reads every line.
        Dialect::Cpp => return Vec::new(),
    };

    let mut findings = Vec::new();
    for gap in gaps(text, functions.iter().map(|function| function.span)) {
        // Globals, types and tables have bodies too.
        let mut depth = 0usize;
        let mut has_note = false;
        // The body under way has a header that has been reported.
        let mut is_misspelled = false;
        for line in lines(text, gap).filter(|line| !line.text.starts_with('!')) {
            let code = line.text.trim_ascii();
            let span = Span::of(code, text);
            is_misspelled &= depth > 0;
            // In LLVM IR no other body looks like a function's, so braces excuse nothing.
            let is_loose = depth == 0 || dialect == Dialect::Llvm && !is_misspelled;
            if depth == 0 && dialect != Dialect::Mir && looks_like_header(code) {
                findings.push(unknown_header(code, span, keyword));
                is_misspelled = true;
            } else if is_loose && !has_note && looks_like_body(code, dialect) {
                let message = format!(
                    "this is in no function, so it is not read. A function has `{keyword}` above its blocks"
                );
                findings.push(Finding::not_checked(Checks::empty(), span, message));
                has_note = true;
            }

            let is_comment = |&at: &usize| {
                (at == 0 || code[..at].ends_with(' ')) && code[at..].starts_with("//")
            };
            let comment = memchr::memchr_iter(b'/', code.as_bytes()).find(is_comment);
            let code = code[..comment.unwrap_or(code.len())].trim_ascii_end();
            depth = depth.saturating_sub(code.starts_with('}').into());
            depth += usize::from(code.ends_with('{') && !code.starts_with("module"));
        }
    }
    findings
}

/// `word … @name(…) {` or `word … @name : $… {`, where the word starts nothing else that we know.
fn looks_like_header(code: &str) -> bool {
    let Some((words, symbol)) = code.strip_suffix('{').and_then(|code| code.split_once(" @"))
    else {
        return false;
    };
    let has_signature =
        symbol.contains(" : $") || symbol.split(' ').next().is_some_and(|name| name.contains('('));
    has_signature
        && code.starts_with(char::is_alphabetic)
        && !words.contains(['(', ':', '=', '<'])
        && !words.starts_with("sil_")
        && !sign::starts_like_swift(code)
        && !matches!(sign::of(code), Sign::Head(_))
}

fn unknown_header(code: &str, span: Span, keyword: &str) -> Finding {
    let word = code.split(' ').next().unwrap_or(code);
    let span = Span { end: span.start + word.len() as u32, ..span };
    if word.ends_with(".func") {
        let message =
            format!("`{word}` is of another dialect than ClangIR, so this function is not read");
        return Finding::not_checked(Checks::empty(), span, message);
    }
    Finding::syntax(
        span,
        format!("this looks like a function, but starts with `{word}`. Expected `{keyword}`"),
    )
}

fn looks_like_body(code: &str, dialect: Dialect) -> bool {
    if dialect == Dialect::Mir {
        return code.starts_with("bb.") && code.ends_with(':');
    }
    let is_instruction =
        code.starts_with('%') && code.contains(" = ") && !code.contains(" = type ");
    is_instruction || code.starts_with("^bb") || sign::is_plain_label(code)
}
