//! An analysis of the version on show. Its steps take the place of those of the passes.

use serde::Serialize;

use super::appendix::Appendix;
use super::picture::Picture;
use crate::api::Step;
use crate::check;
use crate::document::pair::Pair;
use crate::document::state::Viewpoint;
use crate::graph::{Emphasis, Scene};
use crate::ir::StepKind;
use crate::study::{Analysis, Order, Request, study};

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Studied {
    /// How many the worklist takes, and in which order.
    pub visits: Option<(usize, Order)>,
    /// To stand beside the graph, under its caption.
    pub tree: Option<(&'static str, Picture)>,
    /// Why there is no result.
    pub problem: Option<String>,
}

impl Studied {
    pub(super) fn new(
        pair: &mut Pair<'_>,
        analysis: Analysis,
        viewpoint: &Viewpoint,
        appendix: &mut Appendix,
    ) -> Studied {
        let shown = &mut pair.shown;
        (pair.steps, pair.steps_after) = (Vec::new(), Vec::new());
        let refuse = |why| Studied { problem: Some(why), ..Studied::default() };
        if check::structure(shown.module, &shown.function).iter().any(|found| found.is_error()) {
            return refuse("the function has errors in its structure".into());
        }

        let flow = shown.module.flow(&shown.function);
        let request =
            Request { analysis, order: viewpoint.order, explains: true, watched: viewpoint.step };
        let found = match study(shown.module, &shown.function, &flow, request) {
            Ok(found) => found,
            Err(why) => return refuse(why),
        };

        let watched = viewpoint.step.and_then(|step| found.steps.get(step.checked_sub(1)?));
        let lit = watched.map(|(_, nodes)| nodes.clone()).unwrap_or_default();
        let path = lit.iter().map(|&node| flow.nodes[node].name.to_string()).collect();
        shown.spotlight = Some(Emphasis { path, ..Emphasis::default() });
        (shown.marks, shown.panel) = (Default::default(), Some(found.panel));

        for ((message, nodes), number) in found.steps.into_iter().zip(1..) {
            let f = &shown.function;
            let span = nodes.last().map_or(f.span, |&node| f[flow.nodes[node].block].span);
            let (kind, place) = (StepKind::Note, shown.input.place(span));
            pair.steps.push(Step { number, kind, message, function: String::new(), place });
        }
        let tree = found.tree.map(|tree| {
            let scene = Scene::of_tree(&flow, &tree.parents, &lit);
            (tree.caption, Picture::new(shown, &flow, &scene, appendix))
        });
        Studied { visits: found.visits, tree, problem: None }
    }
}
