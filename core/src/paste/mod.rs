//! Finds the code in whatever was pasted.

use crate::dialect::Dialect;
use crate::pass::Pass;
use crate::text::{Finding, Source, Span};

pub struct Paste<'a> {
    /// Never empty.
    pub snippets: Vec<Snippet<'a>>,
    /// The function that a crash in the paste names.
    pub function: Option<String>,
}

pub struct Snippet<'a> {
    pub source: Source<'a>,
    pub dialect: Dialect,
    /// The passes that its `RUN:` line asks for.
    pub passes: Vec<Pass>,
}

/// `dialect` overrides what the text looks like.
pub fn read(pasted: &str, dialect: Option<Dialect>) -> Result<Paste<'_>, Finding> {
    let has_line = |start: &str| pasted.lines().any(|line| line.trim_start().starts_with(start));
    let dialect = dialect.unwrap_or(if has_line("body:") || has_line("# Machine code for function") {
        Dialect::Mir
    } else if pasted.contains("cir.func") {
        Dialect::Cir
    } else if has_line("sil ") || has_line("sil_stage") {
        Dialect::Sil
    } else if has_line("define ") {
        Dialect::Llvm
    } else {
        Dialect::Cpp
    });
    let source = Source::slice(pasted, Span::new(0, pasted.len()));
    Ok(Paste { snippets: vec![Snippet { source, dialect, passes: Vec::new() }], function: None })
}
