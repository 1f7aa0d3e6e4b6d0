//! Source text, places in it, and what is found there. Knows nothing of IR.

pub mod brackets;
mod checks;
mod edit;
mod finding;
mod lines;
mod source;
mod span;

pub use checks::Checks;
pub use edit::{Difference, gaps, splice};
pub use finding::{Finding, Severity};
pub use lines::{Line, LineIndex, lines, lines_with};
pub use source::Source;
pub use span::Span;

/// Long lists of words are written as one string, which reads better than an array.
pub fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Regions, brackets and expressions may nest this deep.
pub const MAX_NESTING: usize = 1000;
