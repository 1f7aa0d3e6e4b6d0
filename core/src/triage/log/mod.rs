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
//! | `hazards`, `evidence` | warns of what has moved since the stage before |

mod banner;
mod dump;
mod evidence;
mod fingerprint;
mod hazards;
mod history;
mod inspect;
mod loops;
mod reader;
#[cfg(test)]
mod tests;

pub use dump::Dump;
pub use inspect::Touch;

use crate::text::{Finding, Span};

pub struct Log {
    /// In the order of the text. Never empty.
    pub stages: Vec<Stage>,
    /// A compiler printed it. Otherwise somebody has put listings side by side.
    pub has_banners: bool,
    /// What the compiler's own verifier says of some stage. Places lie in the paste.
    complaints: Vec<Finding>,
}

/// One function at one moment.
#[derive(Clone)]
pub struct Stage {
    pub pass: String,
    pub function: String,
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
