//! The layout as data, for other programs.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Point, Rect, Scene};
use crate::dialect::{Flow, FlowEdge};

#[derive(Serialize)]
struct Graph<'a> {
    function: &'a str,
    width: i32,
    height: i32,
    blocks: Vec<Block<'a>>,
    edges: Vec<Edge<'a>>,
}

#[derive(Serialize)]
struct Block<'a> {
    name: &'a str,
    #[serde(flatten)]
    rect: Rect,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: &'a str,
    to: &'a str,
    label: String,
    back: bool,
    critical: bool,
    points: &'a [Point],
}

pub fn document(scene: &Scene, flow: &Flow, function: &str) -> String {
    // Edges with the same ends share an arrow.
    let arrows: FxHashMap<_, _> =
        scene.arrows.iter().map(|arrow| ((arrow.from, arrow.to), arrow)).collect();
    let edge = |edge: &FlowEdge| {
        let arrow = arrows[&(edge.from, edge.to)];
        Edge {
            from: &scene.boxes[edge.from].name,
            to: &scene.boxes[edge.to].name,
            label: edge.kind.to_string(),
            back: arrow.route.is_back,
            critical: arrow.is_critical,
            points: &arrow.route.points,
        }
    };

    let graph = Graph {
        function,
        width: scene.width,
        height: scene.height,
        blocks: scene.boxes[..flow.nodes.len()]
            .iter()
            .map(|shown| Block { name: &shown.name, rect: shown.rect })
            .collect(),
        edges: flow.edges.iter().map(edge).collect(),
    };
    serde_json::to_string(&graph).expect("a graph is plain data") + "\n"
}
