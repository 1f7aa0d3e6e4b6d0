//! What is in the picture of one function: boxes of code, the edges between them, and their places.

use rustc_hash::{FxHashMap, FxHashSet};

use super::boxes::CodeBox;
use super::code::{Code, Style};
use super::jumps::{self, Chains};
use super::layout::{Layout, Route, lay_out};
use super::{Marks, Rect};
use crate::analysis::{Digraph, Node};
use crate::dialect::{Flow, FlowNode, Syntax};
use crate::ir::{EdgeKind, Function, OpId};

/// How much is shown.
#[derive(Clone, Copy)]
pub struct Folding<'a> {
    /// Show locations, metadata and long types.
    pub shows_details: bool,
    /// The blocks that are shown whole, however long or dull.
    pub unfolded: &'a [String],
    pub jumps: Jumps,
    pub source_lines: &'a FxHashMap<OpId, SourceLine>,
}

/// Which of the blocks that only jump are drawn. The others are folded into their edge.
#[derive(Clone, Copy, PartialEq)]
pub enum Jumps {
    All,
    LitOrChanged,
    Lit,
}

/// The line of the program that an op was made from.
pub struct SourceLine {
    pub number: usize,
    /// With its range in the editor's text, in UTF-16 units, if it is there.
    pub text: Option<(String, [u32; 2])>,
}

/// What should catch the eye.
#[derive(Clone, Default)]
pub struct Emphasis {
    pub marks: Marks,
    /// The blocks of a path, by name. Where two that follow each other have no edge, one is drawn dashed
    /// if `shows_gaps`.
    pub path: Vec<String>,
    pub shows_gaps: bool,
    /// Whether an exception leaves the function at the end of the path, where it has no edge.
    pub unwinds: bool,
    /// Whether the path shows a fault, rather than what a step is about.
    pub is_fault: bool,
    pub ops: FxHashSet<OpId>,
    /// A few words beside an op, such as its value in a run.
    pub remarks: FxHashMap<OpId, String>,
}

pub struct Scene {
    pub width: i32,
    pub height: i32,
    /// One for each node of the flow, and then one for the caller if the path unwinds to it.
    pub boxes: Vec<CodeBox>,
    /// Successors with the same ends are drawn as one.
    pub arrows: Vec<Arrow>,
    pub is_fault: bool,
}

pub struct Arrow {
    pub from: Node,
    pub to: Node,
    /// The blocks that are folded into it.
    pub via: Vec<Node>,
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
        let mut path: Vec<Node> =
            emphasis.path.iter().filter_map(|name| nodes.get(name.as_str()).copied()).collect();
        let mut boxes: Vec<CodeBox> = flow
            .nodes
            .iter()
            .map(|node| CodeBox::new(syntax, f, node, emphasis, folding))
            .collect();

        let escape = path.last().filter(|_| emphasis.unwinds).map(|&last| (last, boxes.len()));
        if let Some((_, caller)) = escape {
            let name = "the caller";
            let title = Code::new(Style::Plain, name);
            boxes.push(CodeBox {
                name: name.into(),
                title,
                is_missing: true,
                ..CodeBox::default()
            });
            path.push(caller);
        }
        path.iter().for_each(|&node| boxes[node].is_lit = true);

        let graph = flow.digraph();
        let chains = jumps::chains(f, flow, &graph, |node| matters(&boxes[node], folding));
        chains.values().flatten().for_each(|&node| boxes[node].is_folded = true);

        let hops: Vec<(Node, Node)> = path.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let gaps = if emphasis.shows_gaps { &hops[..] } else { &[] };
        let mut scene = Scene::place(boxes, graph.edges().chain(escape), chains, gaps);
        scene.is_fault = emphasis.is_fault;

        let mut kinds: FxHashMap<(Node, Node), Vec<&EdgeKind>> = FxHashMap::default();
        for edge in flow.edges.iter().filter(|edge| edge.kind != EdgeKind::Plain) {
            kinds.entry((edge.from, edge.to)).or_default().push(&edge.kind);
        }
        let hops: FxHashSet<_> = hops.into_iter().collect();
        for arrow in &mut scene.arrows {
            let (from, to) = (arrow.from, arrow.via.first().copied().unwrap_or(arrow.to));
            arrow.is_lit = hops.contains(&(from, to));
            if Some((from, to)) == escape {
                (arrow.is_gap, arrow.label) = (true, "unwinds".into());
            } else if !graph.has_edge(from, to) {
                (arrow.is_gap, arrow.label) = (true, "no edge".into());
            } else {
                arrow.is_critical =
                    graph.successors(from).len() > 1 && graph.predecessors(to).len() > 1;
                arrow.name(kinds.get(&(from, to)).map_or(&[], Vec::as_slice));
            }
        }
        scene
    }

    /// The names of the blocks, each under its parent. Only the entry is drawn without one.
    pub fn of_tree(flow: &Flow, parents: &[Option<Node>], lit: &[Node]) -> Scene {
        let name_box = |(index, node): (Node, &FlowNode)| CodeBox {
            name: node.name.to_string(),
            title: Code::new(Style::Block, &node.name),
            is_lit: lit.contains(&index),
            is_folded: index > 0 && parents[index].is_none(),
            ..CodeBox::default()
        };
        let edges = parents.iter().enumerate().filter_map(|(node, &parent)| Some((parent?, node)));
        let boxes = flow.nodes.iter().enumerate().map(name_box).collect();
        Scene::place(boxes, edges, Chains::default(), &[])
    }

    /// Lays out the boxes that are not folded, with a plain arrow for each edge or chain between them.
    fn place(
        mut boxes: Vec<CodeBox>,
        edges: impl Iterator<Item = (Node, Node)>,
        mut chains: Chains,
        gaps: &[(Node, Node)],
    ) -> Scene {
        // The layout has its own numbers. The start of a chain has the number of its end.
        let drawn: Vec<Node> = (0..boxes.len()).filter(|&node| !boxes[node].is_folded).collect();
        let mut numbers = vec![0; boxes.len()];
        drawn.iter().enumerate().for_each(|(number, &node)| numbers[node] = number);
        chains.iter().for_each(|(&(_, to), chain)| numbers[chain[0]] = numbers[to]);
        let renumber = |(from, to): (Node, Node)| (numbers[from], numbers[to]);

        let edges = edges.filter(|&(from, _)| !boxes[from].is_folded).map(renumber);
        let graph = Digraph::new(drawn.len(), edges);
        let size =
            |(number, &node): (usize, &Node)| boxes[node].size(graph.successors(number).len());
        let sizes: Vec<_> = drawn.iter().enumerate().map(size).collect();
        let gaps: Vec<_> = gaps.iter().copied().map(renumber).collect();
        let Layout { width, height, blocks, routes } = lay_out(&graph, &sizes, &gaps);

        let mut arrows = Vec::new();
        for ((&from, rect), routes) in drawn.iter().zip(blocks).zip(routes) {
            boxes[from].rect = rect;
            for (to, route) in routes {
                let via = chains.remove(&(from, drawn[to])).unwrap_or_default();
                for &node in &via {
                    let [x, y] = route.middle();
                    boxes[node].rect = Rect { x, y, width: 0, height: 0 };
                }
                arrows.push(Arrow {
                    from,
                    to: drawn[to],
                    via,
                    route,
                    kind: EdgeKind::Plain,
                    label: String::new(),
                    is_critical: false,
                    is_lit: false,
                    is_gap: false,
                });
            }
        }
        Scene { width, height, boxes, arrows, is_fault: false }
    }
}

impl Arrow {
    fn name(&mut self, kinds: &[&EdgeKind]) {
        if let [only] = kinds {
            self.kind = (*only).clone();
        }
        let label = kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        self.label = Code::new(Style::Plain, &label).cut_to(14).text().to_owned();
    }
}

/// Whether a block has to be drawn, even if it only jumps.
fn matters(shown: &CodeBox, folding: Folding<'_>) -> bool {
    let is_lit = shown.is_lit || shown.rows.iter().any(|row| row.is_lit);
    let is_kept = match folding.jumps {
        Jumps::All => true,
        Jumps::LitOrChanged => is_lit || shown.is_changed(),
        Jumps::Lit => is_lit,
    };
    is_kept || folding.unfolded.contains(&shown.name)
}
