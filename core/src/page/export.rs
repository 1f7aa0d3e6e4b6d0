//! The graphs on show, as a file.

use crate::api::GraphFormat;
use crate::document::pair::Pair;
use crate::document::state::Viewpoint;
use crate::graph::{dot, json, svg};

/// `tints` is in the order of the pictures, so what came before comes first.
pub(super) fn write(
    pair: &Pair<'_>,
    viewpoint: &Viewpoint,
    format: GraphFormat,
    tints: &[Vec<u8>],
) -> String {
    let shown = &pair.shown;
    let function = &shown.module.outlines()[shown.index].name;
    let emphasis = || shown.emphasis(shown.lit(viewpoint.finding));
    let scenes = || {
        let before = pair
            .before(viewpoint)
            .map(|before| ("Before", before.draw(viewpoint, before.emphasis(None)).1));
        let mut scenes: Vec<_> = before.into_iter().collect();
        scenes.push(("After", shown.draw(viewpoint, emphasis()).1));
        for ((_, scene), tints) in scenes.iter_mut().zip(tints) {
            scene.boxes.iter_mut().zip(tints).for_each(|(block, &tint)| block.tint = tint);
        }
        scenes
    };

    match format {
        GraphFormat::Svg => svg::document(&scenes()),
        GraphFormat::Dot => {
            scenes().iter().map(|(_, scene)| dot::document(scene, function)).collect()
        }
        GraphFormat::Json => {
            let (flow, scene) =
                shown.draw(&Viewpoint { jumps: true, ..viewpoint.clone() }, emphasis());
            json::document(&scene, &flow, function)
        }
    }
}
