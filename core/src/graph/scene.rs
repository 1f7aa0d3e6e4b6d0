//! What is in the picture of one function: boxes of code, the edges between them, and their places.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{self, Code, Style};
use super::layout::{Layout, Route, lay_out};
use super::{Mark, Marks, Rect};
use crate::analysis::Node;
use crate::dialect::{Flow, FlowNode, Syntax};
use crate::ir::{EdgeKind, Function, OpId, Props};

/// The measures of the text in a box, which `graph.css` has to agree with.
pub const COLUMN: f32 = 7.25;
pub const LINE: i32 = 16;
pub const TITLE: i32 = 22;
pub const BAND: i32 = 16;
pub const GUTTER: i32 = 16;
pub const PADDING: i32 = 5;

const BRIEF_COLUMNS: usize = 60;
const FULL_COLUMNS: usize = 200;
/// A longer block, or a longer op, shows its first and last lines and what stands out.
const MAX_LINES: usize = 24;
const MAX_OP_LINES: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Folding<'a> {
    /// Show locations, metadata and long types.
    pub shows_details: bool,
    /// The blocks that are shown whole, however long.
    pub unfolded: &'a [String],
}

/// What should catch the eye.
#[derive(Default)]
pub struct Emphasis {
    pub marks: Marks,
    /// The blocks of a path, by name. Where two that follow each other have no edge, one is drawn dashed
    /// if `shows_gaps`.
    pub path: Vec<String>,
    pub shows_gaps: bool,
    /// Whether the path shows a fault, rather than what a step is about.
    pub is_fault: bool,
    pub ops: FxHashSet<OpId>,
}

pub struct Scene {
    pub width: i32,
    pub height: i32,
    /// One for each node of the flow.
    pub boxes: Vec<CodeBox>,
    /// Successors with the same ends are drawn as one.
    pub arrows: Vec<Arrow>,
    pub is_fault: bool,
}

pub struct CodeBox {
    pub name: String,
    pub rect: Rect,
    pub band: String,
    pub title: Code,
    pub rows: Vec<Row>,
    pub mark: Option<Mark>,
    pub is_lit: bool,
    pub is_missing: bool,
}

pub struct Row {
    pub code: Code,
    /// Its op's place in the node; none for the row that stands for folded ones.
    pub op: Option<usize>,
    pub mark: Option<Mark>,
    pub is_lit: bool,
}

pub struct Arrow {
    pub from: Node,
    pub to: Node,
    /// Plain if it stands for several edges.
    pub kind: EdgeKind,
    pub label: String,
    pub route: Route,
    /// From a block with several successors to one with several predecessors.
    pub is_critical: bool,
    pub is_lit: bool,
    /// On the path, but not in the function.
    pub is_gap: bool,
}

impl Scene {
    pub fn new(
        syntax: &dyn Syntax,
        f: &Function,
        flow: &Flow,
        emphasis: &Emphasis,
        folding: Folding<'_>,
    ) -> Scene {
        let nodes: FxHashMap<&str, Node> =
            flow.nodes.iter().map(|node| node.name.as_str()).zip(0..).collect();
        let path: Vec<Node> =
            emphasis.path.iter().filter_map(|name| nodes.get(name.as_str()).copied()).collect();
        let mut boxes: Vec<CodeBox> =
            flow.nodes.iter().map(|node| code_box(syntax, f, node, emphasis, folding)).collect();
        path.iter().for_each(|&node| boxes[node].is_lit = true);

        let graph = flow.digraph();
        let hops: Vec<(Node, Node)> = path.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let sizes: Vec<_> = boxes
            .iter()
            .enumerate()
            .map(|(node, shown)| shown.size(graph.successors(node).len()))
            .collect();
        let Layout { width, height, blocks, routes } =
            lay_out(&graph, &sizes, if emphasis.shows_gaps { &hops } else { &[] });
        boxes.iter_mut().zip(blocks).for_each(|(shown, rect)| shown.rect = rect);

        let mut kinds: FxHashMap<(Node, Node), Vec<&EdgeKind>> = FxHashMap::default();
        for edge in flow.edges.iter().filter(|edge| edge.kind != EdgeKind::Plain) {
            kinds.entry((edge.from, edge.to)).or_default().push(&edge.kind);
        }
        let hops: FxHashSet<_> = hops.into_iter().collect();
        let arrow = |from: Node, (to, route): (Node, Route)| {
            let is_gap = !graph.has_edge(from, to);
            let kinds = kinds.get(&(from, to)).map_or(&[][..], Vec::as_slice);
            let kind = if let [only] = kinds { (*only).clone() } else { EdgeKind::Plain };
            let label = if is_gap {
                "no edge".to_owned()
            } else {
                kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
            };
            let is_critical =
                !is_gap && graph.successors(from).len() > 1 && graph.predecessors(to).len() > 1;
            let label = Code::new(Style::Plain, &label).cut_to(14).text();
            Arrow {
                from,
                to,
                kind,
                label,
                route,
                is_critical,
                is_lit: hops.contains(&(from, to)),
                is_gap,
            }
        };
        let arrows = routes
            .into_iter()
            .enumerate()
            .flat_map(|(from, routes)| routes.into_iter().map(move |route| (from, route)));
        let arrows = arrows.map(|(from, route)| arrow(from, route)).collect();
        Scene { width, height, boxes, arrows, is_fault: emphasis.is_fault }
    }
}

impl CodeBox {
    /// The height of band and title.
    pub fn head(&self) -> i32 {
        TITLE + if self.band.is_empty() { 0 } else { BAND }
    }

    fn size(&self, successors: usize) -> [i32; 2] {
        const PORT: i32 = 72;
        let title = self.title.columns + self.mark.map_or(0, |mark| mark.name().len() + 2);
        let columns = self
            .rows
            .iter()
            .map(|row| row.code.columns)
            .fold(title.max(self.band.chars().count()), usize::max);
        let width = (columns as f32 * COLUMN).ceil() as i32 + GUTTER + 2 * PADDING;
        let body =
            if self.rows.is_empty() { 0 } else { self.rows.len() as i32 * LINE + 2 * PADDING };
        [width.max(PORT * successors.clamp(1, 4) as i32), self.head() + body]
    }
}

fn code_box(
    syntax: &dyn Syntax,
    f: &Function,
    node: &FlowNode,
    emphasis: &Emphasis,
    folding: Folding<'_>,
) -> CodeBox {
    let (block, is_whole) =
        (&f[node.block], folding.unfolded.iter().any(|name| *name == node.name));
    let columns = if folding.shows_details { FULL_COLUMNS } else { BRIEF_COLUMNS };
    let mut title = Code::new(Style::Block, &node.name);
    if node.starts_block(f) && !block.args().is_empty() {
        for (index, &arg) in block.args().iter().enumerate() {
            title.push(Style::Plain, if index == 0 { "(" } else { ", " });
            title.push(Style::Value(arg), &f[arg].name);
            if folding.shows_details && !f[arg].ty.is_empty() {
                title.push(Style::Type, &format!(": {}", f[arg].ty));
            }
        }
        title.push(Style::Plain, ")");
    }
    let mut rows = Vec::new();
    for (index, &op) in node.ops.iter().enumerate().filter(|&(_, &op)| !f[op].is(Props::IMPLICIT)) {
        let (mark, is_lit) = (emphasis.marks.ops.get(&op).copied(), emphasis.ops.contains(&op));
        let lines = code::lines(syntax, f, &f[op], folding.shows_details).into_iter();
        let lines = lines
            .map(|code| Row { code: code.cut_to(columns), op: Some(index), mark, is_lit })
            .collect();
        rows.extend(if is_whole { lines } else { fold(lines, MAX_OP_LINES, |_| false) });
    }
    CodeBox {
        name: node.name.to_string(),
        rect: Rect::default(),
        band: node.band.clone(),
        title: title.cut_to(columns),
        rows: if is_whole {
            rows
        } else {
            fold(rows, MAX_LINES, |row| row.is_lit || row.mark.is_some())
        },
        mark: emphasis.marks.blocks.get(&node.block).copied(),
        is_lit: false,
        is_missing: block.is_missing,
    }
}

/// Keeps both ends of more than `limit` rows, and up to `limit` that stand out.
fn fold(rows: Vec<Row>, limit: usize, stands_out: impl Fn(&Row) -> bool) -> Vec<Row> {
    if rows.len() <= limit {
        return rows;
    }
    let middle = limit / 2..rows.len() - limit / 4;
    let (mut kept, mut hidden, mut room) = (Vec::new(), 0, limit);
    for (index, row) in rows.into_iter().enumerate() {
        if middle.contains(&index) {
            if !stands_out(&row) || room == 0 && !row.is_lit {
                hidden += 1;
                continue;
            }
            room = room.saturating_sub(1);
        }
        if hidden > 0 {
            let code = Code::new(
                Style::Plain,
                &format!("… {hidden} more line{}", if hidden == 1 { "" } else { "s" }),
            );
            kept.push(Row { code, op: None, mark: None, is_lit: false });
            hidden = 0;
        }
        kept.push(row);
    }
    kept
}
