//! A scene cut into pieces of SVG, so that the page can leave out what is off screen, with all that
//! links each piece to the text.

use rustc_hash::FxHashMap;
use serde::Serialize;
use slotmap::Key;

use super::appendix::{Appendix, Excerpt};
use crate::analysis::{Cycles, Dominators};
use crate::dialect::{Flow, FlowNode};
use crate::document::version::Version;
use crate::graph::svg::{self, value_key};
use crate::graph::{Point, Rect, Scene};
use crate::ir::{Def, OpId, ValueId};
use crate::text::Span;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Picture {
    pub width: i32,
    pub height: i32,
    pub is_fault: bool,
    /// Whether any op is known to come from a line of source.
    pub has_lines: bool,
    pub blocks: Vec<PictureBlock>,
    pub edges: Vec<PictureEdge>,
    /// The name of each value, by its key.
    pub values: Vec<(u32, String)>,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureBlock {
    pub name: String,
    /// The same for this block at other stages and steps.
    pub key: String,
    pub rect: Rect,
    pub class: String,
    pub svg: Excerpt,
    /// Its code as it is drawn, for the search.
    pub text: String,
    pub is_lit: bool,
    /// It or one of its ops is marked.
    pub is_changed: bool,
    /// It is part of an edge, and not drawn.
    pub is_folded: bool,
    pub source: [u32; 2],
    pub arguments: Vec<u32>,
    pub ops: Vec<PictureOp>,
    pub dominator: Option<usize>,
    /// The header of the innermost loop around it, and how many loops there are.
    pub loop_header: Option<usize>,
    pub loop_depth: usize,
}

/// Its range in the paste, the keys of its results, those of its operands, and the range of its line of
/// source if the paste has that beside the IR.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureOp(u32, u32, Vec<u32>, Vec<u32>, Option<[u32; 2]>);

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureEdge {
    pub from: usize,
    pub to: usize,
    /// The blocks that are folded into it.
    pub via: Vec<usize>,
    pub is_lit: bool,
    pub rect: Rect,
    pub svg: Excerpt,
}

impl Picture {
    pub(super) fn new(
        version: &Version<'_>,
        flow: &Flow,
        scene: &Scene,
        appendix: &mut Appendix,
    ) -> Picture {
        let mut blocks: Vec<PictureBlock> = Vec::with_capacity(scene.boxes.len());
        for shown in &scene.boxes {
            let mut lines = vec![shown.title.text()];
            lines.extend(shown.rows.iter().map(|row| row.code.text()));
            blocks.push(PictureBlock {
                name: shown.name.clone(),
                key: shown.name.clone(),
                rect: shown.rect,
                class: svg::block_class(shown),
                svg: appendix.add(|out| svg::block(shown, out)),
                text: lines.join("\n"),
                is_lit: shown.is_lit,
                is_changed: shown.is_changed(),
                is_folded: shown.is_folded,
                ..PictureBlock::default()
            });
        }

        let f = &version.function;
        let mut values = FxHashMap::default();
        let mut keys = |ids: &[ValueId]| -> Vec<u32> {
            let named = ids.iter().filter(|&&value| f[value].def() != Def::Literal);
            named.map(|&value| *values.entry(value).or_insert(value_key(value))).collect()
        };
        let source = |span: Span| version.input.locator.utf16(version.input.origin(span));
        let source_line = |op: OpId| {
            let (_, range) = version.source_lines.get(&op)?.text.as_ref()?;
            version.input.lowered.is_none().then_some(*range)
        };

        let graph = flow.digraph();
        let (dominators, cycles) = (Dominators::new(&graph), Cycles::new(&graph));
        for (index, (block, node)) in blocks.iter_mut().zip(&flow.nodes).enumerate() {
            let start = node.ops.first().filter(|_| !node.starts_block(f));
            block.key = key(version, node, start);
            block.source = source(start.map_or(f[node.block].span, |&op| f[op].span));
            if node.starts_block(f) {
                block.arguments = keys(f[node.block].args());
            }
            for &op in &node.ops {
                let [from, to] = source(f[op].span);
                let (results, operands) = (keys(f[op].results()), keys(f[op].operands()));
                block.ops.push(PictureOp(from, to, results, operands, source_line(op)));
            }

            block.dominator = dominators.parent(index);
            block.loop_header = cycles.innermost(index).map(|cycle| cycles.all[cycle].header);
            block.loop_depth = cycles.depth(index);
        }

        let edges = scene.arrows.iter().map(|arrow| PictureEdge {
            from: arrow.from,
            to: arrow.to,
            via: arrow.via.clone(),
            is_lit: arrow.is_lit,
            rect: bounds(&arrow.route.points),
            svg: appendix.add(|out| svg::edge(scene, arrow, out)),
        });
        Picture {
            width: scene.width,
            height: scene.height,
            is_fault: scene.is_fault,
            has_lines: !version.source_lines.is_empty(),
            blocks,
            edges: edges.collect(),
            values: values
                .into_iter()
                .map(|(value, key)| (key, f[value].name.to_string()))
                .collect(),
        }
    }
}

/// `start` is the first op of a node that begins in the middle of its block.
fn key(version: &Version<'_>, node: &FlowNode, start: Option<&OpId>) -> String {
    match start {
        _ if version.is_listing => {
            version.partners.get(&node.block).map_or(&*node.name, String::as_str).to_owned()
        }
        Some(op) => format!("o{}", op.data().as_ffi()),
        None => format!("b{}", node.block.data().as_ffi()),
    }
}

fn bounds(points: &[Point]) -> Rect {
    let [(x, right), (y, bottom)] = [0, 1].map(|axis| {
        points.iter().fold((i32::MAX, i32::MIN), |(low, high), point| {
            (low.min(point[axis]), high.max(point[axis]))
        })
    });
    Rect { x, y, width: right - x, height: bottom - y }
}
