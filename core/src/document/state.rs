//! All that a link restores. Links and drafts store this as JSON, so fields may be added, but never
//! renamed or given another meaning.
//!
//! A new field goes into [`Viewpoint`] if the engine's view depends on it, and else into [`Selection`].

use serde::{Deserialize, Serialize};

use super::Options;
use crate::study::{Analysis, Order};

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
    /// Side by side with what came before. The input has nothing before it, so the first pass is shown.
    pub both: bool,
    /// Among the findings of this function and stage. By default the first error.
    pub finding: Option<usize>,
    /// Whether blocks show locations, metadata and long types.
    pub details: bool,
    /// The blocks that are shown whole, however long, and even if they only jump.
    pub unfolded: Vec<String>,
    /// Whether all blocks that only jump are drawn, and none is folded into its edge.
    pub jumps: bool,
    /// Whether blocks leave out the lines of source that their ops come from.
    pub bare: bool,
    /// With one, the steps are those of this analysis, on the stage that is asked for.
    pub analysis: Option<Analysis>,
    pub order: Option<Order>,
    /// What the Run tab passes to a function of LLVM IR, and how many instructions of its path are drawn.
    pub arguments: Vec<String>,
    pub taken: Option<usize>,
}

/// What the user has picked out in a view. It changes without the view being worked out again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Selection {
    /// Release 0.1 showed either the findings or, with this, the steps. Now both are on show.
    pub steps: bool,
    pub block: Option<String>,
    /// Its place in the chosen block.
    pub op: Option<usize>,
    /// The name of a value that the chosen block mentions.
    pub value: Option<String>,
    pub overlay: Option<Overlay>,
    /// What the sender of a link says about it, as plain text.
    pub note: Option<String>,
    /// If it is there, the page has Clang compile the text, and all else here is about Clang's output.
    pub clang: Option<ClangChoice>,
    /// The lesson that this view is a stop of.
    pub tour: Option<Tour>,
    /// The homework that the text is an answer to.
    pub exercise: Option<Exercise>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Tour {
    /// That of a lesson that comes with the page. Any other is `own`.
    pub name: Option<String>,
    pub own: Option<Lesson>,
    /// From 0.
    pub stop: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Lesson {
    pub title: String,
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Stop {
    pub say: String,
    /// Whether the findings are hidden, so that the room can be asked first.
    pub conceals: bool,
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct Exercise {
    pub task: String,
    /// LLVM IR with `@src`. The text of an answer starts with it.
    pub source: String,
    /// Not counting `ret`.
    pub max_instructions: Option<usize>,
    /// Opcodes.
    pub forbidden: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub struct ClangChoice {
    /// As they would stand in a shell.
    pub flags: String,
    /// Which piece of code in a longer paste is compiled, counting from 1.
    pub snippet: Option<usize>,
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

impl Viewpoint {
    /// The stage on show, if there are so many `passes`. A step stands for the last stage.
    pub(crate) fn stage_among(&self, passes: usize) -> usize {
        let stage = match self.step_of_passes() {
            Some(0) => 0,
            Some(_) => passes,
            None => self.stage.unwrap_or(passes),
        };
        stage.max(usize::from(self.is_side_by_side())).min(passes)
    }

    pub(crate) fn step_of_passes(&self) -> Option<usize> {
        self.step.filter(|_| self.analysis.is_none())
    }

    /// Whether there is room for the graph of what came before.
    pub(crate) fn has_room(&self) -> bool {
        self.tab == Tab::Graph && self.analysis.is_none()
    }

    pub(crate) fn is_side_by_side(&self) -> bool {
        self.both && self.has_room()
    }
}

impl State {
    pub(crate) fn new(text: &str, options: &Options) -> State {
        State { text: text.to_owned(), options: options.clone(), sight: OnScreen::default() }
    }
}
