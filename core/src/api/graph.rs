//! One function's graph, for the command.

use serde::Deserialize;

use super::{Error, Options};
use crate::document::Document;
use crate::document::input::find_function;
use crate::document::pair::Pair;
use crate::document::state::Viewpoint;
use crate::document::version::FunctionRef;
use crate::graph::{dot, json, svg};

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
    let input = document.opening(options, &findings)?;
    let module = input.module();
    let index = match &options.function {
        Some(name) => find_function(&module, name)?,
        None => input.opening_function(&module, &findings)?,
    };

    let pipeline = document.pipeline(input.number.unwrap_or(1), options);
    // Nobody can unfold a file, so it has every block.
    let viewpoint = Viewpoint { jumps: true, ..Viewpoint::default() };
    let source = FunctionRef { input: &input, module: &module, index };
    let outcomes = source.outcomes(pipeline)?;
    let version = Pair::of_passes(source, pipeline, &outcomes, &viewpoint).shown;
    let (flow, scene) = version.draw(&viewpoint, version.emphasis(version.lit(None)));

    let function = &module.outlines()[index].name;
    Ok(match format {
        GraphFormat::Svg => svg::document(&[("", scene)]),
        GraphFormat::Dot => dot::document(&scene, function),
        GraphFormat::Json => json::document(&scene, &flow, function),
    })
}
