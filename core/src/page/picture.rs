//! A scene cut into pieces of SVG, so that the page can leave out what is off screen, with all that
//! links each piece to the text.

use rustc_hash::FxHashMap;
use serde::Serialize;
use slotmap::Key;

use crate::analysis::{Cycles, Dominators};
use crate::dialect::{Flow, FlowNode};
use crate::document::version::Version;
use crate::graph::svg::{self, value_key};
use crate::graph::{Point, Rect, Scene};
use crate::ir::{Def, ValueId};
use crate::text::Span;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Picture {
    pub width: i32,
    pub height: i32,
    pub is_fault: bool,
    pub blocks: Vec<PictureBlock>,
    pub edges: Vec<PictureEdge>,
    /// The name of each value, by its key.
    pub values: Vec<(u32, String)>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureBlock {
    pub name: String,
    /// The same for this block at other stages and steps.
    pub key: String,
    pub rect: Rect,
    pub class: String,
    pub svg: String,
    /// Its code as it is drawn, for the search.
    pub text: String,
    pub is_lit: bool,
    pub source: [u32; 2],
    pub arguments: Vec<u32>,
    pub ops: Vec<PictureOp>,
    pub dominator: Option<usize>,
    /// The header of the innermost loop around it, and how many loops there are.
    pub loop_header: Option<usize>,
    pub loop_depth: usize,
}

/// Its range in the paste, the keys of its results, and those of its operands.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureOp(u32, u32, Vec<u32>, Vec<u32>);

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PictureEdge {
    pub from: usize,
    pub to: usize,
    pub is_lit: bool,
    pub rect: Rect,
    pub svg: String,
}

impl Picture {
    pub(crate) fn new(version: &Version<'_>, flow: &Flow, scene: &Scene) -> Picture {
        let (f, graph) = (&version.function, flow.digraph());
        let (dominators, cycles) = (Dominators::new(&graph), Cycles::new(&graph));
        let source = |span: Span| version.input.locator.utf16(version.input.origin(span));
        let mut values = FxHashMap::default();
        let mut keys = |ids: &[ValueId]| -> Vec<u32> {
            let named = ids.iter().filter(|&&value| f[value].def() != Def::Literal);
            named.map(|&value| *values.entry(value).or_insert(value_key(value))).collect()
        };
        let key = |node: &FlowNode| match node.ops.first().filter(|_| !node.starts_block(f)) {
            _ if version.is_listing => {
                version.partners.get(&node.block).map_or(&*node.name, String::as_str).to_owned()
            }
            Some(op) => format!("o{}", op.data().as_ffi()),
            None => format!("b{}", node.block.data().as_ffi()),
        };
        let blocks =
            flow.nodes.iter().zip(&scene.boxes).enumerate().map(|(index, (node, shown))| {
                PictureBlock {
                    name: shown.name.clone(),
                    key: key(node),
                    rect: shown.rect,
                    class: svg::block_class(shown),
                    svg: svg::block(shown),
                    text: shown
                        .rows
                        .iter()
                        .fold(shown.title.text(), |text, row| text + "\n" + &row.code.text()),
                    is_lit: shown.is_lit,
                    source: source(
                        node.ops
                            .first()
                            .filter(|_| !node.starts_block(f))
                            .map_or(f[node.block].span, |&op| f[op].span),
                    ),
                    arguments: if node.starts_block(f) {
                        keys(f[node.block].args())
                    } else {
                        Vec::new()
                    },
                    ops: (node.ops.iter().map(|&op| &f[op]))
                        .map(|op| {
                            let [from, to] = source(op.span);
                            PictureOp(from, to, keys(op.results()), keys(op.operands()))
                        })
                        .collect(),
                    dominator: dominators.parent(index),
                    loop_header: cycles.innermost(index).map(|cycle| cycles.all[cycle].header),
                    loop_depth: cycles.depth(index),
                }
            });
        let blocks = blocks.collect();
        let edges = scene.arrows.iter().map(|arrow| PictureEdge {
            from: arrow.from,
            to: arrow.to,
            is_lit: arrow.is_lit,
            rect: bounds(&arrow.route.points),
            svg: svg::edge(arrow),
        });
        let values =
            values.into_iter().map(|(value, key)| (key, f[value].name.to_string())).collect();
        Picture {
            width: scene.width,
            height: scene.height,
            is_fault: scene.is_fault,
            blocks,
            edges: edges.collect(),
            values,
        }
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
