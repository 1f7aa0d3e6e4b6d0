//! Where things go from left to right. Blocks and strips are placed one after the other, each where it
//! would like to be unless the skyline of what is already in its rows pushes it right.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::skeleton::Skeleton;
use crate::analysis::{Digraph, Node};

const BLOCK_GAP: i32 = 28;
const STRIP_GAP: i32 = 14;
/// Further left than any picture reaches.
const FAR_LEFT: i32 = i32::MIN / 2;
/// Edges to one block that pass more rows than this share a strip.
const SHORT: usize = 2;

pub struct Columns {
    /// Of each block.
    pub left: Vec<i32>,
    /// For an edge that does not lead to the next row, the strip in which it passes rows.
    pub strips: FxHashMap<(Node, Node), i32>,
}

/// What takes up room in rows.
struct Item {
    rows: Range<usize>,
    left: i32,
    width: i32,
    /// The strip for a loop's back edges, which hugs the left side of the loop.
    is_lane: bool,
}

enum Visit {
    /// With the centre that the block would like.
    Enter(Node, i32),
    /// With the strips that start below it, and where each leads.
    Leave(Node, Vec<(usize, Node)>),
}

struct Placer<'a> {
    graph: &'a Digraph,
    skeleton: &'a Skeleton,
    rows: &'a [usize],
    widths: &'a [i32],
    /// The blocks first.
    items: Vec<Item>,
    placed: Vec<usize>,
    /// For each row, the first free x.
    skyline: Vec<i32>,
    strip_of: FxHashMap<(Node, Node), usize>,
    /// The newest strip that leads down to each block.
    newest: Vec<Option<usize>>,
}

pub fn place(graph: &Digraph, skeleton: &Skeleton, rows: &[usize], widths: &[i32]) -> Columns {
    let items = rows.iter().zip(widths).map(|(&row, &width)| Item {
        rows: row..row + 1,
        left: FAR_LEFT,
        width,
        is_lane: false,
    });
    let skyline = vec![FAR_LEFT; rows.iter().max().map_or(0, |last| last + 1)];
    let (placed, strip_of, newest) = (Vec::new(), FxHashMap::default(), vec![None; graph.len()]);
    let mut placer = Placer {
        graph,
        skeleton,
        rows,
        widths,
        items: items.collect(),
        placed,
        skyline,
        strip_of,
        newest,
    };
    placer.walk();
    placer.pull_lanes_in();
    let Placer { items, strip_of, .. } = placer;
    let leftmost = items.iter().map(|item| item.left).min().unwrap_or(0);
    Columns {
        left: items[..graph.len()].iter().map(|item| item.left - leftmost).collect(),
        strips: strip_of
            .into_iter()
            .map(|(edge, item)| (edge, items[item].left - leftmost))
            .collect(),
    }
}

impl Placer<'_> {
    fn walk(&mut self) {
        let sizes = self.subtree_sizes();
        let mut stack: Vec<Visit> =
            self.skeleton.roots.iter().rev().map(|&root| Visit::Enter(root, 0)).collect();
        let mut deferred = vec![Vec::new(); self.graph.len()];
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(node, centre) => {
                    for (strip, port) in std::mem::take(&mut deferred[node]) {
                        self.put(strip, port);
                    }
                    self.add_lane(node);
                    self.put(node, centre - self.widths[node] / 2);
                    stack.push(Visit::Leave(node, self.plan_strips(node)));
                    stack.extend(self.children(node, &sizes).into_iter().rev());
                }
                Visit::Leave(node, strips) => {
                    // Under the port that the edge will leave from.
                    let offset = if self.graph.successors(node).len() > 1 {
                        self.widths[node] / 4
                    } else {
                        0
                    };
                    let port = self.centre(node) + offset;
                    for (strip, to) in strips {
                        // From the right, it passes the joins on its way on their right, so they go first.
                        match self.skeleton.late_join_of[to]
                            .filter(|_| self.items[to].left == FAR_LEFT)
                        {
                            Some(fork) if port > self.centre(fork) => {
                                deferred[to].push((strip, port))
                            }
                            _ => self.put(strip, port),
                        }
                    }
                }
            }
        }
    }

    fn subtree_sizes(&self) -> Vec<usize> {
        let below = |node: Node| self.skeleton.arms[node].iter().chain(&self.skeleton.joins[node]);
        let (mut order, mut sizes) = (self.skeleton.roots.clone(), vec![1; self.graph.len()]);
        for next in 0..self.graph.len() {
            order.extend(below(order[next]));
        }
        for &node in order.iter().rev() {
            sizes[node] += below(node).map(|&child| sizes[child]).sum::<usize>();
        }
        sizes
    }

    fn centre(&self, node: Node) -> i32 {
        self.items[node].left + self.widths[node] / 2
    }

    fn put(&mut self, item: usize, wanted: i32) {
        let Item { rows, left, width, .. } = &mut self.items[item];
        let skyline = &mut self.skyline[rows.clone()];
        *left = skyline.iter().copied().fold(wanted, i32::max);
        skyline.fill(*left + *width + if *width == 0 { STRIP_GAP } else { BLOCK_GAP });
        self.placed.push(item);
    }

    /// The arms in the next row lie side by side under `node`. If one of them holds most of what follows,
    /// that one goes straight under it, so that early exits do not make a staircase.
    fn children(&self, node: Node, sizes: &[usize]) -> Vec<Visit> {
        let (arms, centre) = (&self.skeleton.arms[node], self.centre(node));
        let beside = || arms.iter().copied().filter(|&arm| self.rows[arm] == self.rows[node] + 1);
        let room = |arm: Node| self.widths[arm] + BLOCK_GAP;
        let total: usize = beside().map(|arm| sizes[arm]).sum();
        let mut x = match beside().find(|&arm| sizes[arm] > 3 * (total - sizes[arm]) + 2) {
            Some(main) => {
                centre
                    - room(main) / 2
                    - beside().take_while(|&arm| arm != main).map(room).sum::<i32>()
            }
            None => centre - beside().map(room).sum::<i32>() / 2,
        };
        let mut visit = |child: Node, is_arm: bool| {
            if is_arm && self.rows[child] == self.rows[node] + 1 {
                x += room(child);
                return Visit::Enter(child, x - room(child) / 2);
            }
            // What follows a loop lines up with its header, where that is placed already.
            let header =
                self.skeleton.cycle_left_by(node, child).map(|cycle| self.skeleton.header(cycle));
            Visit::Enter(child, header.map_or(centre, |header| self.centre(header)))
        };
        let joins = self.skeleton.joins[node].iter().map(|&join| (join, false));
        arms.iter()
            .map(|&arm| (arm, true))
            .chain(joins)
            .map(|(child, is_arm)| visit(child, is_arm))
            .collect()
    }

    fn add_strip(&mut self, rows: Range<usize>, is_lane: bool) -> usize {
        self.items.push(Item { rows, left: FAR_LEFT, width: 0, is_lane });
        self.items.len() - 1
    }

    fn add_lane(&mut self, header: Node) {
        let rows = self.rows;
        let latches =
            self.graph.predecessors(header).iter().filter(|&&from| rows[from] >= rows[header]);
        if let Some(lowest) = latches.clone().map(|&latch| rows[latch]).max() {
            let lane = self.add_strip(rows[header]..lowest + 1, true);
            self.put(lane, FAR_LEFT);
            self.strip_of.extend(latches.map(|&latch| ((latch, header), lane)));
        }
    }

    /// The new strips for the long edges of `node`, the shortest first so that they nest.
    fn plan_strips(&mut self, node: Node) -> Vec<(usize, Node)> {
        let (top, mut new) = (self.rows[node] + 1, Vec::new());
        let successors = self.graph.successors(node);
        for &to in successors.iter().filter(|&&to| self.rows[to] > top) {
            let rows = top..self.rows[to];
            // A strip that is not placed yet belongs to a dominator, and will run along the outside.
            let suits = |item: &Item| {
                item.rows.start <= top
                    && (rows.len() > SHORT || item.left == FAR_LEFT && successors.len() > 1)
            };
            let strip =
                self.newest[to].filter(|&strip| suits(&self.items[strip])).unwrap_or_else(|| {
                    new.push((self.add_strip(rows, false), to));
                    self.items.len() - 1
                });
            self.newest[to] = Some(strip);
            self.strip_of.insert((node, to), strip);
        }
        new.sort_by_key(|&(_, to)| self.rows[to]);
        new
    }

    fn pull_lanes_in(&mut self) {
        self.skyline.fill(i32::MAX);
        for &item in self.placed.iter().rev() {
            let Item { rows, left, is_lane, .. } = &mut self.items[item];
            let skyline = &mut self.skyline[rows.clone()];
            if *is_lane {
                *left = skyline.iter().min().map_or(*left, |nearest| nearest - STRIP_GAP);
            }
            skyline.fill(*left);
        }
    }
}
