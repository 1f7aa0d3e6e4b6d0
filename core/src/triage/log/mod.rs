//! Pass logs, and other pastes that show one function more than once.
//!
//! Reading a log finds its stages, and parses only what it takes to set the dump of a loop into its
//! function. Any other stage is parsed when it is checked or shown, so a large log costs little until then.
//! A [`Log`] holds places, not text: its methods take the paste that it was read from.
//!
//! | File | Job |
//! |---|---|
//! | `reader`, `banner` | finds the dumps, and whose they are |
//! | `history`, `fingerprint` | follows one function: what has changed, and since when |
//! | `loops` | sets the dump of one loop into its function |
//! | `inspect` | checks stages |
//! | `layouts` | lends the dump of one function the types of its module |
//! | `verdicts` | compares each with the one before |
//! | `hazards`, `evidence` | where that cannot be done, warns of what has moved |

mod banner;
mod dump;
mod evidence;
mod fingerprint;
mod hazards;
mod history;
mod inspect;
mod layouts;
mod loops;
mod reader;
#[cfg(test)]
mod tests;
mod verdicts;

pub use dump::Dump;
pub use inspect::Touch;
pub use verdicts::Compared;

use crate::text::{Finding, Span};

pub struct Log {
    /// In the order of the text. Never empty.
    pub stages: Vec<Stage>,
    /// A compiler printed it. Otherwise somebody has put listings side by side.
    pub has_banners: bool,
    /// What the compiler's own verifier says of some stage. Places lie in the paste.
    complaints: Vec<Finding>,
    /// In the order of the text.
    modules: Vec<layouts::Layouts>,
}

/// One function at one moment.
#[derive(Clone)]
pub struct Stage {
    pub pass: String,
    pub function: String,
    /// What its text calls the function: `tgt` is a stage of `src`.
    pub own_name: String,
    pub cause: Cause,
    pub is_changed: bool,
    pub extent: Extent,
    /// Its text in the paste. A pass that printed nothing has that of the stage before.
    pub span: Span,
    pub dump: Dump,
    /// What to compare it with: as much of the function as `dump` has, as it last stood.
    pub before: Option<Dump>,
    /// The first pass since `before`, other than this one, whose changes the log does not show in full.
    pub includes: Option<String>,
}

/// What has led from the stage before to a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A pass over one function or loop, or the rewrite of a source into its target.
    Rewrite,
    /// A pass over the module or the call graph.
    AcrossFunctions,
    /// Two bare listings may be "actual" and "expected", in either order.
    Unknown,
}

/// How much of its function a stage has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Function,
    /// The log has one loop, which has been set into the function as it last stood.
    SetIn,
    /// One loop, which could not be set in.
    Loop,
    /// All blocks without the header, as in a diff of LLVM IR.
    Body,
    /// Some blocks or instructions.
    Excerpt,
    /// Nothing: LLVM prints no dump of what a pass has deleted. The text is that of the stage before.
    Unprinted,
}

impl Stage {
    /// About how many bytes have to be parsed to check it.
    pub fn cost(&self) -> usize {
        self.dump.made_size().unwrap_or(self.span.range().len())
    }

    pub fn is_fragment(&self) -> bool {
        !matches!(self.extent, Extent::Function | Extent::SetIn)
    }
}
