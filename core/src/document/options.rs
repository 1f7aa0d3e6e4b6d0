//! What the caller asks for.

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;
use crate::pass::{Bug, Pass, Pipeline};

/// What to do with a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// Told from the text unless it is given. With it, no line is changed on a guess.
    pub dialect: Option<Dialect>,
    pub passes: Vec<Pass>,
    pub bugs: Vec<Bug>,
    /// Leave all other functions alone. The symbol, or the readable name with or without its parameters.
    pub function: Option<String>,
    /// Which piece of code in a longer paste, counting from 1.
    pub snippet: Option<usize>,
}

impl Options {
    pub(crate) fn pipeline(&self) -> Pipeline<'_> {
        Pipeline { passes: &self.passes, bugs: &self.bugs }
    }
}
