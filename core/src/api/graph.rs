//! One function's graph, for the command and for the page's exports.

use serde::Deserialize;

use super::{Error, Options};
use crate::document::Document;
use crate::document::input::find_function;
use crate::document::pair::Pair;
use crate::document::state::Viewpoint;
use crate::document::version::{FunctionRef, Version};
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
    let viewpoint = Viewpoint::default();
    let pair = Pair::of_passes(
        FunctionRef { input: &input, module: &module, index },
        pipeline,
        &viewpoint,
    )?;
    Ok(write(&pair.shown, &viewpoint, format))
}

pub(crate) fn write(version: &Version<'_>, viewpoint: &Viewpoint, format: GraphFormat) -> String {
    let (flow, scene) = version.draw(viewpoint, viewpoint.finding);
    let function = &version.module.outlines()[version.index].name;
    match format {
        GraphFormat::Svg => svg::document(&scene),
        GraphFormat::Dot => dot::document(&scene, function),
        GraphFormat::Json => json::document(&scene, &flow, function),
    }
}
