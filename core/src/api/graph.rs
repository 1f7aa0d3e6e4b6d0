//! One function's graph, for the command and for the page's exports.

use serde::{Deserialize, Serialize};

use super::{Diagnostic, Error, Options};
use crate::document::Document;
use crate::document::input::find_function;
use crate::document::state::Viewpoint;
use crate::document::version::{Pair, Version, default_function};
use crate::graph::{Point, Rect, dot, svg};
use crate::text::Severity;

/// How a graph is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GraphFormat {
    Svg,
    Dot,
    Json,
}

/// The graph of one function after the passes, with their changes marked and its first error lit.
pub fn graph(text: &str, options: &Options, format: GraphFormat) -> Result<String, Error> {
    let document = Document::read(text, options)?;
    let findings = document.check(options)?.findings;
    // A function that cannot be read cannot be drawn.
    let (unreadable, readable): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| matches!(&*finding.code, "syntax" | "limit"));
    let input = document.opening(options, &readable)?;
    let module = input.module();

    let is_here = |finding: &&Diagnostic| finding.snippet == input.number;
    let error = readable.iter().filter(is_here).find(|finding| finding.severity == Severity::Error);
    let is_wanted = |name: &str| match error {
        Some(error) => error.function == name,
        None => {
            !unreadable.is_empty()
                && unreadable.iter().filter(is_here).all(|finding| finding.function != name)
        }
    };
    let index = match &options.function {
        Some(name) => find_function(&module, name)?,
        None => default_function(&input, &module, is_wanted)?,
    };

    let pipeline = document.pipeline(input.number.unwrap_or(1), options);
    let options = &Options {
        passes: pipeline.passes.to_vec(),
        bugs: pipeline.bugs.to_vec(),
        ..options.clone()
    };
    let viewpoint = Viewpoint::default();
    Ok(write(
        &Pair::of_passes((&input, &module, index), options, &viewpoint)?.shown,
        &viewpoint,
        format,
    ))
}

#[derive(Serialize)]
struct Json<'a> {
    function: &'a str,
    width: i32,
    height: i32,
    blocks: Vec<JsonBlock<'a>>,
    edges: Vec<JsonEdge<'a>>,
}

#[derive(Serialize)]
struct JsonBlock<'a> {
    name: &'a str,
    #[serde(flatten)]
    rect: Rect,
}

#[derive(Serialize)]
struct JsonEdge<'a> {
    from: &'a str,
    to: &'a str,
    label: String,
    back: bool,
    critical: bool,
    points: &'a [Point],
}

pub(crate) fn write(version: &Version<'_>, viewpoint: &Viewpoint, format: GraphFormat) -> String {
    let ((flow, scene), function) = (
        version.draw(viewpoint, viewpoint.finding),
        &version.module.outlines()[version.index].name,
    );
    match format {
        GraphFormat::Svg => svg::document(&scene),
        GraphFormat::Dot => dot::document(&scene, function),
        GraphFormat::Json => {
            let arrows: rustc_hash::FxHashMap<_, _> =
                scene.arrows.iter().map(|arrow| ((arrow.from, arrow.to), arrow)).collect();
            let edges = flow.edges.iter().map(|edge| {
                let (arrow, from, to) = (
                    arrows[&(edge.from, edge.to)],
                    &scene.boxes[edge.from].name,
                    &scene.boxes[edge.to].name,
                );
                JsonEdge {
                    from,
                    to,
                    label: edge.kind.to_string(),
                    back: arrow.route.is_back,
                    critical: arrow.is_critical,
                    points: &arrow.route.points,
                }
            });
            let blocks = scene
                .boxes
                .iter()
                .map(|shown| JsonBlock { name: &shown.name, rect: shown.rect })
                .collect();
            let json = Json {
                function,
                width: scene.width,
                height: scene.height,
                blocks,
                edges: edges.collect(),
            };
            serde_json::to_string(&json).expect("a graph is plain data") + "\n"
        }
    }
}
