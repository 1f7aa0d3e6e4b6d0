//! The state of a pass or an analysis at one step, as it is shown beside the graph.

use serde::Serialize;

/// A larger grid shows the blocks around the current one, and first of all the facts that have changed.
const MAX_BLOCKS: usize = 48;
const MAX_FACTS: usize = 24;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Panel {
    pub title: String,
    /// Such as a worklist.
    pub rows: Vec<PanelRow>,
    pub grid: Option<Grid>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PanelRow {
    /// A word or a name: `popped`, `bb3`.
    pub label: String,
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Current,
    Bad,
}

/// Blocks by facts.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Grid {
    pub facts: Vec<Fact>,
    /// What the lines of each block are called: `IN` and `OUT`, or one empty name.
    pub sides: &'static [&'static str],
    pub rows: Vec<GridRow>,
    /// What its signs mean, and what is left out.
    pub legend: String,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Fact {
    pub name: String,
    /// What tells it from another of that name, or where it is kept.
    pub detail: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GridRow {
    pub block: String,
    pub is_current: bool,
    /// For each side, a cell for each fact.
    pub lines: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cell {
    pub text: String,
    /// If this step has changed it, why.
    pub change: Option<String>,
}

/// All of a grid but its cells. Blocks, sides and facts go by their places here.
pub struct Axes<'a> {
    pub blocks: &'a [String],
    pub sides: &'static [&'static str],
    pub facts: &'a [Fact],
    pub current: Option<usize>,
    pub changed_facts: &'a [usize],
}

pub const IN_AND_OUT: &[&str] = &["IN", "OUT"];

impl Grid {
    /// `cell` is asked for a block, a side and a fact.
    pub fn new(axes: Axes<'_>, legend: &str, cell: impl Fn(usize, usize, usize) -> Cell) -> Grid {
        let Axes { blocks, sides, facts, current, changed_facts } = axes;
        let first = current.unwrap_or(0).saturating_sub(MAX_BLOCKS / 2);
        let first = first.min(blocks.len().saturating_sub(MAX_BLOCKS));
        let shown_blocks = first..blocks.len().min(first + MAX_BLOCKS);

        let others = (0..facts.len()).filter(|fact| !changed_facts.contains(fact));
        let mut shown: Vec<_> =
            changed_facts.iter().copied().chain(others).take(MAX_FACTS).collect();
        shown.sort_unstable();

        let mut legend = legend.to_owned();
        if shown_blocks.len() < blocks.len() || shown.len() < facts.len() {
            legend += &format!(
                " On show are {} of {} blocks and {} of {} columns.",
                shown_blocks.len(),
                blocks.len(),
                shown.len(),
                facts.len()
            );
        }

        let row = |block: usize| {
            let line = |side| shown.iter().map(|&fact| cell(block, side, fact)).collect();
            GridRow {
                block: blocks[block].clone(),
                is_current: current == Some(block),
                lines: (0..sides.len()).map(line).collect(),
            }
        };
        let facts = shown.iter().map(|&fact| facts[fact].clone()).collect();
        Grid { facts, sides, rows: shown_blocks.map(row).collect(), legend }
    }
}
