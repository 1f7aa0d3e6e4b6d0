//! Routes the edges, and with that fixes the heights. Channel `i` is the gap above row `i`; each level
//! stretch of an edge gets a track in its channel, which it shares only with edges that it joins.

use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::{Layout, Point, Rect, Route};
use crate::analysis::{Digraph, Node};

const MARGIN: i32 = 20;
/// The room above the first track, for labels, and below the last, for arrowheads.
const LABEL_ROOM: i32 = 22;
const ARROW_ROOM: i32 = 12;
const TRACK_GAP: i32 = 8;
/// How near a corner an edge may meet a block.
const INSET: i32 = 24;
/// With more successors, the edges leave as one and are labelled where they part.
const MAX_PORTS: usize = 4;

/// A level stretch from `from` to `to`. Those with equal keys merge.
#[derive(Clone, Copy)]
struct Stretch {
    channel: usize,
    from: i32,
    to: i32,
    kind: Kind,
}

/// In the order in which they take tracks from the top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    IntoLane,
    Fan,
    Plain,
    OutOfLane,
}

type Key = (usize, Kind, i32);

impl Stretch {
    fn key(&self) -> Key {
        (self.channel, self.kind, if self.kind == Kind::Fan { self.from } else { self.to })
    }
}

pub fn draw(graph: &Digraph, rows: &[usize], columns: &Columns, sizes: &[Point]) -> Layout {
    let rect = |(&x, &[width, height]): (&i32, &Point)| Rect { x: x + MARGIN, y: 0, width, height };
    let mut blocks: Vec<Rect> = columns.left.iter().zip(sizes).map(rect).collect();
    let plans: Vec<Vec<Vec<Stretch>>> =
        (0..graph.len()).map(|node| plan(graph, rows, columns, &blocks, node)).collect();
    let row_count = rows.iter().max().map_or(0, |last| last + 1);
    let (tracks, track_counts) = assign_tracks(plans.iter().flatten().flatten(), row_count + 1);

    let mut heights = vec![0; row_count + 1];
    blocks.iter().zip(rows).for_each(|(block, &row)| heights[row] = heights[row].max(block.height));
    let (mut y, mut first_track, mut row_top) = (0, Vec::new(), Vec::new());
    for (channel, count) in track_counts.iter().enumerate() {
        let is_outer = channel == 0 || channel == row_count;
        first_track.push(y + LABEL_ROOM);
        y += if is_outer && *count == 0 {
            MARGIN
        } else {
            LABEL_ROOM + count * TRACK_GAP + ARROW_ROOM
        };
        row_top.push(y);
        y += heights[channel];
    }
    blocks.iter_mut().zip(rows).for_each(|(block, &row)| block.y = row_top[row]);

    let route = |from: Node, to: Node, stretches: &[Stretch]| {
        let (first, last) = (stretches[0], stretches[stretches.len() - 1]);
        let start = [first.from, blocks[from].y + blocks[from].height];
        let level = |stretch: &Stretch| {
            tracks.get(&stretch.key()).map(|track| first_track[stretch.channel] + track * TRACK_GAP)
        };
        let corners = stretches.iter().filter(|stretch| stretch.from != stretch.to);
        let corners = corners
            .filter_map(|stretch| level(stretch).map(|y| [[stretch.from, y], [stretch.to, y]]))
            .flatten();
        let label = match level(&first).filter(|_| first.kind == Kind::Fan) {
            Some(y) => [first.to + 6, y + 13],
            None => [start[0] + 8, start[1] + 14],
        };
        let points =
            std::iter::once(start).chain(corners).chain([[last.to, blocks[to].y]]).collect();
        (to, Route { points, label, is_back: rows[to] <= rows[from] })
    };
    let routes = plans.iter().enumerate().map(|(from, plans)| {
        graph
            .successors(from)
            .iter()
            .zip(plans)
            .map(|(&to, stretches)| route(from, to, stretches))
            .collect()
    });
    let rights = blocks
        .iter()
        .map(|block| block.x + block.width)
        .chain(columns.strips.values().map(|x| x + MARGIN));
    Layout {
        width: rights.max().unwrap_or(0) + MARGIN,
        height: y,
        routes: routes.collect(),
        blocks,
    }
}

/// The stretches of each edge out of `node`, some of them of no length.
fn plan(
    graph: &Digraph,
    rows: &[usize],
    columns: &Columns,
    blocks: &[Rect],
    node: Node,
) -> Vec<Vec<Stretch>> {
    let (successors, block) = (graph.successors(node), blocks[node]);
    let centre = |block: Rect| block.x + block.width / 2;
    let nearest = |block: Rect, x: i32| x.min(block.x + block.width - INSET).max(block.x + INSET);
    let strip = |to: Node| columns.strips.get(&(node, to)).map(|x| x + MARGIN);
    let goal = |to: Node| strip(to).unwrap_or(centre(blocks[to]));
    let (count, is_fan) = (successors.len() as i32, successors.len() > MAX_PORTS);
    let plan_edge = |&to: &Node| {
        let port = match count {
            _ if is_fan => centre(block),
            1 => nearest(block, goal(to)),
            _ => {
                let place = successors
                    .iter()
                    .filter(|&&other| (goal(other), other) < (goal(to), to))
                    .count() as i32;
                block.x + block.width * (2 * place + 1) / (2 * count)
            }
        };
        let (below, kind) = (rows[node] + 1, if is_fan { Kind::Fan } else { Kind::Plain });
        let stretch = |channel, from, to, kind| Stretch { channel, from, to, kind };
        match strip(to) {
            None => {
                vec![stretch(
                    below,
                    port,
                    if is_fan { goal(to) } else { nearest(blocks[to], port) },
                    kind,
                )]
            }
            Some(lane) if rows[to] < below => {
                vec![
                    stretch(below, port, lane, Kind::IntoLane),
                    stretch(rows[to], lane, blocks[to].x + INSET / 2 - 2, Kind::OutOfLane),
                ]
            }
            Some(x) => {
                vec![
                    stretch(below, port, x, kind),
                    stretch(rows[to], x, nearest(blocks[to], x), Kind::Plain),
                ]
            }
        }
    };
    successors.iter().map(plan_edge).collect()
}

/// The track of each key, and the number of tracks in each channel.
fn assign_tracks<'a>(
    stretches: impl Iterator<Item = &'a Stretch>,
    channels: usize,
) -> (FxHashMap<Key, i32>, Vec<i32>) {
    let mut spans: FxHashMap<Key, (i32, i32)> = FxHashMap::default();
    for stretch in stretches.filter(|stretch| stretch.from != stretch.to) {
        let (low, high) = spans.entry(stretch.key()).or_insert((stretch.from, stretch.from));
        (*low, *high) =
            (stretch.from.min(stretch.to).min(*low), stretch.from.max(stretch.to).max(*high));
    }
    let mut spans: Vec<_> = spans.into_iter().collect();
    // Of stretches that run the same way, the one that starts furthest along goes on top: then they do not cross.
    spans.sort_by_key(|&((channel, kind, end), (low, high))| {
        (channel, kind, end == high, if end == high { -low } else { high }, end)
    });
    let (mut tracks, mut counts) = (FxHashMap::default(), vec![0; channels]);
    for channel in spans.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut taken: Vec<(i32, i32, i32)> = Vec::new();
        for &(key, (low, high)) in channel {
            let overlapping = taken
                .iter()
                .filter(|other| other.0 <= high + TRACK_GAP && low <= other.1 + TRACK_GAP);
            let track = overlapping.map(|other| other.2 + 1).max().unwrap_or(0);
            taken.push((low, high, track));
            tracks.insert(key, track);
            counts[key.0] = (track + 1 + i32::from(key.1 == Kind::Fan)).max(counts[key.0]);
        }
    }
    (tracks, counts)
}
