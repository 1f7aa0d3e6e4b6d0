use crate::text::{Finding, Span};

/// The ClangIR made from a C++ program.
pub struct Lowered {
    pub cir: String,
}

impl Lowered {
    /// The part of the C++ that a span of the ClangIR was made from.
    pub fn origin(&self, span: Span) -> Span {
        span
    }
}

pub fn lower(_source: &str) -> Result<Lowered, Finding> {
    Err(Finding::error("unsupported", Span::default(), "this version does not read C++"))
}
