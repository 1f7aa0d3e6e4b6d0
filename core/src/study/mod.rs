//! The analyses of a compilers course, on any function, with each step put into words.
//!
//! Nothing here decides anything for show: [`dominance`] listens to the code that the checkers and passes
//! use, and [`worklist`] drives their solver.

mod constants;
mod dominance;
mod liveness;
mod reaching;
mod sets;
mod worklist;

use serde::{Deserialize, Serialize};

pub use self::liveness::blocks_alive;
use crate::analysis::{Digraph, Node};
use crate::dialect::{Flow, Module};
use crate::ir::{Function, Panel};
use crate::semantics::slots::Slots;

/// Something to work out about a function, without changing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Analysis {
    /// The dominator tree, and the dominance frontiers
    Dominators,
    /// The values and variables that may still be read
    Liveness,
    /// In LLVM IR, the stores whose value a variable may still hold
    ReachingStores,
    /// In LLVM IR, the integers that are the same on every path
    Constants,
}

/// Which of the blocks that wait is visited next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Order {
    /// A block before its successors
    ReversePostorder,
    /// A block after its successors
    Postorder,
    /// As the blocks are written
    Text,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub analysis: Analysis,
    /// By default the one in which facts flow.
    pub order: Option<Order>,
    pub explains: bool,
    /// The step, from 1, whose state is wanted. By default the last.
    pub watched: Option<usize>,
}

/// Nodes are those of the function's [`Flow`].
#[derive(Default)]
pub struct Study {
    /// What each says, and the nodes that it is about. Empty unless they were asked for.
    pub steps: Vec<(String, Vec<Node>)>,
    /// At the step that is watched.
    pub panel: Panel,
    pub tree: Option<Tree>,
    /// Of a worklist.
    pub visits: Option<(usize, Order)>,
    /// The result, for each node.
    pub facts: Vec<Facts>,
}

pub struct Tree {
    pub caption: &'static str,
    pub parents: Vec<Option<Node>>,
}

/// What an analysis has found about one block.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Facts {
    /// The entry has no immediate dominator, and neither has a block that cannot be reached.
    Dominance { dominator: Option<String>, frontier: Vec<String> },
    /// What holds at the top of the block, and at its end.
    Flow {
        #[serde(rename = "in")]
        top: Vec<String>,
        #[serde(rename = "out")]
        end: Vec<String>,
    },
}

/// The control flow of a function, and the name of each node.
struct Subject {
    graph: Digraph,
    names: Vec<String>,
}

/// The function has no errors in its structure. A refusal is a clause for the user.
pub fn study(
    module: &Module<'_>,
    f: &Function,
    flow: &Flow,
    request: Request,
) -> Result<Study, String> {
    let names = flow.nodes.iter().map(|node| node.name.to_string()).collect();
    let subject = &Subject { graph: flow.digraph(), names };
    let llvm = match module {
        Module::Llvm(module) => Some(module),
        Module::Mir(_) | Module::Cir(_) | Module::Sil(_) => None,
    };
    let slots = || llvm.map(|module| Slots::of(module, f)).unwrap_or_default();

    match (request.analysis, llvm) {
        (Analysis::Dominators, _) => Ok(dominance::study(subject, request)),
        (Analysis::Liveness, _) => {
            worklist::study(subject, &liveness::problem(&**module, f, flow, &slots()), request)
        }
        (Analysis::ReachingStores, Some(_)) => {
            worklist::study(subject, &reaching::problem(&**module, f, flow, &slots())?, request)
        }
        (Analysis::Constants, Some(module)) => {
            worklist::study(subject, &constants::Constants::new(module, f, flow, slots()), request)
        }
        (_, None) => {
            Err("this analysis reads only LLVM IR. Dominators and liveness read any".into())
        }
    }
}

/// `` `a`, `b` and 3 more ``.
pub fn list<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const LISTED: usize = 6;
    let count = names.len();
    let mut words: Vec<_> = names.take(LISTED).map(|name| format!("`{name}`")).collect();
    if count > LISTED {
        words.push(format!("{} more", count - LISTED));
    }
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

impl Subject {
    fn list(&self, nodes: &[Node]) -> String {
        list(nodes.iter().map(|&node| &*self.names[node]))
    }
}
