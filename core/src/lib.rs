//! Draws, checks and transforms compiler reproducers: LLVM IR, MIR, ClangIR, Swift SIL and small C++.
//!
//! Each function takes the text as it was pasted, and returns a report.
//!
//! ```
//! let text = "define i32 @f() {\n  ret i32 %x\n}\n";
//! let report = edgecase::check(text, &edgecase::Options::default())?;
//! assert_eq!(report.findings[0].message, "`%x` is never defined");
//! assert_eq!(report.findings[0].place.line, 2);
//! # Ok::<(), edgecase::Error>(())
//! ```

mod analysis;
mod api;
mod check;
mod compare;
mod cpp;
mod dialect;
mod document;
mod exec;
mod graph;
mod ir;
#[doc(hidden)]
pub mod page;
mod pass;
mod semantics;
mod study;
mod text;
mod triage;

pub use api::*;
pub use compare::Verdict;
pub use dialect::Dialect;
pub use ir::StepKind;
pub use pass::{Bug, Pass};
pub use text::Severity;
