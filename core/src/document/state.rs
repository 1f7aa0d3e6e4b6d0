//! All that a link restores. Links and drafts store this as JSON, so fields may be added, but never
//! renamed or given another meaning.
//!
//! A new field goes into [`Viewpoint`] if the engine's view depends on it, and else into [`Selection`].

use serde::{Deserialize, Serialize};

use super::Options;

/// What a link or a draft holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct State {
    pub text: String,
    /// Here `function` is the one on show, and hides no findings in the others.
    pub options: Options,
    pub sight: OnScreen,
}

/// The viewpoint and the selection, which are stored as one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct OnScreen {
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
    #[serde(flatten)]
    pub selection: Selection,
}

/// Which part of the result is on show, and how. The engine works out no more than that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Viewpoint {
    pub tab: Tab,
    /// How many passes have run, or which dump of a log. By default all, or the first dump that breaks.
    pub stage: Option<usize>,
    /// Show the listings in a report as the stages of a log, not as snippets.
    pub compares: bool,
    /// Overrides the stage. Step 0 is the input.
    pub step: Option<usize>,
    /// Side by side with what came before.
    pub both: bool,
    /// Among the findings of this function and stage. By default the first error.
    pub finding: Option<usize>,
    /// Whether blocks show locations, metadata and long types.
    pub details: bool,
    pub unfolded: Vec<String>,
}

/// What the user has picked out in a view. It changes without the view being worked out again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Selection {
    /// Whether the list under the graph holds the steps rather than the findings.
    pub steps: bool,
    pub block: Option<String>,
    /// Its place in the chosen block.
    pub op: Option<usize>,
    /// The name of a value that the chosen block mentions.
    pub value: Option<String>,
    pub overlay: Option<Overlay>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Graph,
    Output,
    Diff,
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Overlay {
    Dominators,
    Loops,
    Life,
}

impl State {
    pub(crate) fn new(text: &str, options: &Options) -> State {
        State { text: text.to_owned(), options: options.clone(), sight: OnScreen::default() }
    }
}
