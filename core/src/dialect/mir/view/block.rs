//! What stands at the top of a block: its label, as in `bb.1.name (landing-pad, align 16):`, and its lists.

use crate::ir::{Block, BlockId, Function, Props};
use crate::text::brackets;

/// The attributes in a block's label.
#[derive(Default)]
pub struct Label {
    pub hidden_entry: Option<HiddenEntry>,
    /// How much of the stack the call sequence that the block lies in has taken.
    pub call_frame_size: Option<u32>,
}

/// A way into a block other than by a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HiddenEntry {
    LandingPad,
    InlineAssembly,
}

impl Label {
    pub fn of(block: &Block) -> Label {
        let groups = brackets::find_outside(&block.label, "(");
        let last = groups.last().and_then(|at| brackets::group(&block.label[at..], '('));

        let mut label = Label::default();
        for attribute in last.into_iter().flat_map(|(list, _)| brackets::parts(list)) {
            match attribute.split_once(' ').unwrap_or((attribute, "")) {
                ("landing-pad", _) => label.hidden_entry = Some(HiddenEntry::LandingPad),
                ("inlineasm-br-indirect-target", _) => {
                    label.hidden_entry = Some(HiddenEntry::InlineAssembly);
                }
                ("call-frame-size", size) => label.call_frame_size = size.parse().ok(),
                _ => {}
            }
        }
        label
    }
}

/// The physical registers that hold a value when `block` starts, each with its lane mask if it has one.
pub fn live_ins(f: &Function, block: BlockId) -> impl Iterator<Item = &str> {
    let list = f[block].last_op().into_iter();
    let lines = list.flat_map(|list| f[list].lead.lines().chain(f[list].trail.lines()));
    let lists =
        lines.filter_map(|line| line.trim_ascii().strip_prefix("liveins:")?.split(';').next());
    lists.flat_map(brackets::parts)
}

/// Whether `block` lists no successors, and ends with an opcode of which only the looks say whether
/// control goes on to the next block.
pub fn has_guessed_successors(f: &Function, block: BlockId) -> bool {
    f.terminator(block).is_some_and(|list| f[list].props.contains(Props::IMPLICIT | Props::UNKNOWN))
}
