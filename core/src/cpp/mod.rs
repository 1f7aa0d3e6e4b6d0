//! A front end for the C++ of reproducers and lecture slides, which ends in the text of structured ClangIR.
//!
//! The [`lexer`] and the parser ([`parse`]) give an [`ast`] that holds no meaning. [`resolve`] looks up
//! names, chooses overloads and spells out all that C++ leaves implicit, which gives a [`program`].
//! [`lower`](mod@lower) writes that down. It says which cleanups there are, and leaves the routing of exits to
//! `flatten-cfg`. The target is x86-64 Linux, and where C++17 leaves a choice we make Clang's.
//!
//! Whatever is outside the subset is refused, at the first stage that can name it.

mod ast;
mod language;
mod lexer;
mod literal;
mod lower;
mod parse;
mod program;
mod resolve;
mod types;

use language::has_mark_of_c;
pub use language::is_c;

use crate::text::{Finding, Span};

/// What is built in, in place of the headers. The interpreter has the bodies.
const LIBRARY: &str = include_str!("library.h");

/// The ways out for a valid program that is beyond the subset. They work with any packaged Clang.
const CLANG_FOR_CPP: &str = "clang++ -std=c++20 -S -emit-llvm x.cpp -o - | edgecase check";
const CLANG_FOR_C: &str = "clang -S -emit-llvm x.c -o - | edgecase check";

/// What the ClangIR is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// All allocas stand in the entry block, as after Clang's `HoistAllocas`, which passes rely on.
    Show,
    /// The same, and an `edgecase.built` op follows each object that is built without a constructor.
    TransformAndRun,
    /// Has those ops too, and each alloca stands in a `cir.scope` that ends where its storage does.
    Run,
}

/// The ClangIR made from a C++ program.
pub struct Lowered {
    pub cir: String,
    /// Where each line of `cir` starts, and the C++ that it stands for.
    origins: Vec<(u32, Span)>,
}

impl Lowered {
    /// The part of the C++ that a span of the ClangIR was made from.
    pub fn origin(&self, span: Span) -> Span {
        let after = self.origins.partition_point(|&(start, _)| start <= span.start);
        after.checked_sub(1).map_or(Span::default(), |line| self.origins[line].1)
    }
}

/// For [`Purpose::Show`].
pub fn lower(source: &str) -> std::result::Result<Lowered, Finding> {
    lower_for(source, Purpose::Show)
}

pub fn lower_for(source: &str, purpose: Purpose) -> std::result::Result<Lowered, Finding> {
    let resolved =
        parse::parse(LIBRARY, source).and_then(|(library, unit)| resolve::resolve(&library, &unit));
    resolved.map(|program| lower::lower(&program, purpose)).map_err(|mut finding| {
        // What is no C++ may well be C.
        let (is_c, is_unsupported) = (is_c(source), finding.code == "unsupported");
        if is_unsupported {
            let pipe = if is_c { CLANG_FOR_C } else { CLANG_FOR_CPP };
            finding.message += &format!("; check Clang's LLVM IR instead: `{pipe}`");
        } else if is_c && has_mark_of_c(source) {
            finding.message += &format!("; as C, check Clang's LLVM IR instead: `{CLANG_FOR_C}`");
        }
        *finding
    })
}

/// Boxed, as are all trees here, so that a thousand levels of nesting fit a small stack.
type Result<T> = std::result::Result<T, Box<Finding>>;

/// The program is not C++.
fn invalid<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Finding::syntax(span, message)))
}

/// The program may be C++, but not of our subset.
fn unsupported<T>(span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Box::new(Finding::error(
        "unsupported",
        span,
        format!("the C++ subset does not include {what}"),
    )))
}

fn too_deep<T>(span: Span) -> Result<T> {
    Err(Box::new(Finding::too_deep(span)))
}
