use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::analysis::Cycles;

fn drawings() -> impl Strategy<Value = (Digraph, Vec<Point>)> {
    (1..14usize).prop_flat_map(|n| {
        let sizes = prop::collection::vec(
            (60..300, 20..120).prop_map(|(width, height)| [width, height]),
            n,
        );
        (
            prop::collection::vec((0..n, 0..n), 0..3 * n)
                .prop_map(move |edges| Digraph::new(n, edges)),
            sizes,
        )
    })
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_overlaps_and_edges_join_their_blocks((graph, sizes) in drawings()) {
        let Layout { blocks, routes, width, height } = lay_out(&graph, &sizes, &[]);
        for (index, &block) in blocks.iter().enumerate() {
            prop_assert!(blocks[..index].iter().all(|&other| !overlap(block, other)));
            prop_assert_eq!(routes[index].len(), graph.successors(index).len());
            for (to, Route { points, .. }) in &routes[index] {
                let (start, end, target) = (points[0], points[points.len() - 1], blocks[*to]);
                prop_assert!(start[1] == block.y + block.height && (block.x..block.x + block.width).contains(&start[0]));
                prop_assert!(end[1] == target.y && (target.x..target.x + target.width).contains(&end[0]));
                for pair in points.windows(2) {
                    let ([x0, y0], [x1, y1]) = (pair[0], pair[1]);
                    let stretch = Rect { x: x0.min(x1), y: y0.min(y1), width: (x1 - x0).abs(), height: (y1 - y0).abs() };
                    prop_assert!((x0 == x1 || y0 == y1) && (0..width).contains(&x1) && (0..height).contains(&y1));
                    prop_assert!(blocks.iter().all(|&other| !overlap(stretch, other)));
                }
            }
        }
    }

    #[test]
    fn exits_lie_below_their_loop_and_back_edges_share_a_lane((graph, sizes) in drawings()) {
        let (layout, cycles) = (lay_out(&graph, &sizes, &[]), Cycles::new(&graph));
        let mut lanes = std::collections::HashMap::new();
        for from in graph.reverse_postorder() {
            for (to, route) in &layout.routes[from] {
                prop_assert_eq!(route.is_back, cycles.is_back_edge(from, *to));
                if route.is_back {
                    prop_assert_eq!(*lanes.entry(to).or_insert(route.points[2][0]), route.points[2][0]);
                } else if let Some(cycle) = cycles.left_by(from, *to) {
                    let mut inside = (0..graph.len()).filter(|&node| cycles.contains(cycle, node));
                    prop_assert!(inside.all(|node| layout.blocks[node].y < layout.blocks[*to].y));
                }
            }
        }
    }

    #[test]
    fn splitting_an_edge_swaps_no_blocks((graph, mut sizes) in drawings(), pick: prop::sample::Index) {
        let (n, live) = (graph.len(), graph.reverse_postorder());
        let edges: Vec<_> = graph.edges().filter(|edge| live.contains(&edge.0)).collect();
        if let Some(&(from, to)) = (!edges.is_empty()).then(|| pick.get(&edges)) {
            let before = lay_out(&graph, &sizes, &[]).blocks;
            sizes.push([80, 30]);
            let split = graph.edges().map(|edge| if edge == (from, to) { (from, n) } else { edge }).chain([(n, to)]);
            let after = lay_out(&Digraph::new(n + 1, split), &sizes, &[]).blocks;
            for (a, b) in (0..n).flat_map(|a| (0..n).map(move |b| (a, b))) {
                if before[a].y == before[b].y && after[a].y == after[b].y {
                    prop_assert_eq!(before[a].x < before[b].x, after[a].x < after[b].x);
                }
            }
        }
    }
}
