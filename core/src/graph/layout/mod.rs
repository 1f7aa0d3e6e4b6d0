//! A layered layout that follows the shape of the program, and does not search for few crossings.
//!
//! - `rows`: a block lies below its predecessors, and a loop's exits below the whole loop.
//! - `columns`: from left to right, everything keeps the order of one walk of the dominator tree.
//!   Splitting an edge does not change that order, so it swaps no blocks.
//! - `routes`: edges run sideways only between rows, and past rows only in a strip of their own. So
//!   no edge meets a block.

mod columns;
mod routes;
mod rows;
mod skeleton;
#[cfg(test)]
mod tests;

use crate::analysis::{Digraph, Node};

pub type Point = [i32; 2];

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    /// From the bottom of one block to the top of the other, in level and upright stretches.
    pub points: Vec<Point>,
    /// Where the text of its label begins.
    pub label: Point,
    pub is_back: bool,
}

impl Route {
    /// The middle of its longest upright stretch.
    pub fn middle(&self) -> Point {
        let stretches = self.points.windows(2).map(|ends| (ends[0], ends[1]));
        let longest = stretches.max_by_key(|(start, end)| (end[1] - start[1]).abs());
        longest.map_or([0, 0], |(start, end)| [start[0], (start[1] + end[1]) / 2])
    }
}

#[derive(Debug, Default)]
pub struct Layout {
    pub width: i32,
    pub height: i32,
    pub blocks: Vec<Rect>,
    /// For each block, in the order of its successors, and then of its extra edges.
    pub routes: Vec<Vec<(Node, Route)>>,
}

/// `extra` edges are drawn but have no say in where the blocks go. One that leads upwards is left out.
pub fn lay_out(graph: &Digraph, sizes: &[Point], extra: &[(Node, Node)]) -> Layout {
    let skeleton = skeleton::Skeleton::new(graph);
    let rows = rows::assign(graph, &skeleton);
    let downwards = extra.iter().copied().filter(|&(from, to)| rows[from] < rows[to]);
    let drawn = Digraph::new(graph.len(), graph.edges().chain(downwards));
    let widths: Vec<i32> = sizes.iter().map(|size| size[0]).collect();
    let columns = columns::place(&drawn, &skeleton, &rows, &widths);
    routes::draw(&drawn, &rows, &columns, sizes)
}
