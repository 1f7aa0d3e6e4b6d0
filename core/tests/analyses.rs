//! The dataflow analyses and mem2reg, on random programs with three variables and any control flow.

use std::collections::BTreeSet;

use edgecase::{Analysis, AnalyzeOptions, Facts, Options, Order, Pass, Verdict};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

const BLOCKS: usize = 6;

/// It loads a variable, adds to it or not, stores that or a constant, and goes to one of two blocks.
#[derive(Clone, Debug)]
struct Block {
    loads: usize,
    stores: usize,
    constant: Option<u8>,
    successors: Option<[usize; 2]>,
}

fn for_programs(check: impl Fn(&[Block], &str)) {
    let block = (
        0..3_usize,
        0..3_usize,
        prop::option::of(0..3_u8),
        prop::option::weighted(0.8, [0..BLOCKS, 0..BLOCKS]),
    );
    let block = block.prop_map(|(loads, stores, constant, successors)| Block {
        loads,
        stores,
        constant,
        successors,
    });
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let outcome = runner.run(&prop::collection::vec(block, BLOCKS), |blocks| {
        check(&blocks, &text(&blocks));
        Ok(())
    });
    outcome.unwrap();
}

fn text(blocks: &[Block]) -> String {
    let mut text = "declare i1 @more()\ndefine i8 @f() {\nentry:\n".to_owned();
    text.extend((0..3).map(|n| format!("  %v{n} = alloca i8\n  store i8 1, ptr %v{n}\n")));
    text += "  br label %b0\n";
    for (n, Block { loads, stores, constant, successors }) in blocks.iter().enumerate() {
        let value = constant.map_or(format!("%sum{n}"), |constant| constant.to_string());
        text +=
            &format!("b{n}:\n  %old{n} = load i8, ptr %v{loads}\n  %sum{n} = add i8 %old{n}, 1\n");
        text += &format!("  store i8 {value}, ptr %v{stores}\n");
        text += &match successors {
            Some([a, b]) => {
                format!("  %c{n} = call i1 @more()\n  br i1 %c{n}, label %b{a}, label %b{b}\n")
            }
            None => format!("  ret i8 %old{n}\n"),
        };
    }
    text + "}\n"
}

/// At the top of each block but the entry.
fn facts(text: &str, analysis: Analysis, order: Order) -> Vec<BTreeSet<String>> {
    let mut how = AnalyzeOptions::default();
    how.order = Some(order);
    let mut found = edgecase::analyze(text, &Options::default(), analysis, &how).unwrap();
    let top = |facts| if let Facts::Flow { top, .. } = facts { top } else { unreachable!() };
    found
        .functions
        .remove(0)
        .blocks
        .into_iter()
        .skip(1)
        .map(|it| top(it.facts).into_iter().collect())
        .collect()
}

/// The blocks whose top is reached from `starts` without leaving one that stores `variable`.
fn reached(
    blocks: &[Block],
    starts: impl IntoIterator<Item = usize>,
    variable: usize,
) -> BTreeSet<usize> {
    let (mut seen, mut open) = (BTreeSet::new(), Vec::from_iter(starts));
    while let Some(n) = open.pop() {
        if seen.insert(n) && blocks[n].stores != variable {
            open.extend(blocks[n].successors.into_iter().flatten());
        }
    }
    seen
}

#[test]
fn liveness_and_reaching_stores_are_what_the_paths_say_in_any_order() {
    for_programs(|blocks, text| {
        let (mut live, mut reaching) =
            (vec![BTreeSet::new(); BLOCKS], vec![BTreeSet::new(); BLOCKS]);
        for variable in 0..3 {
            let is_read =
                |n| reached(blocks, [n], variable).iter().any(|&n| blocks[n].loads == variable);
            (0..BLOCKS)
                .filter(|&n| is_read(n))
                .for_each(|n| _ = live[n].insert(format!("%v{variable}")));
            for n in reached(blocks, [0], variable) {
                reaching[n].insert(format!("%v{variable} of entry"));
            }
        }
        for from in reached(blocks, [0], usize::MAX) {
            let Block { stores, successors, .. } = blocks[from];
            for n in reached(blocks, successors.into_iter().flatten(), stores) {
                reaching[n].insert(format!("%v{stores} of b{from}"));
            }
        }

        for order in [Order::ReversePostorder, Order::Postorder, Order::Text] {
            assert_eq!(facts(text, Analysis::Liveness, order), live, "{text}");
            assert_eq!(facts(text, Analysis::ReachingStores, order), reaching, "{text}");
        }
    });
}

#[test]
fn a_constant_holds_on_every_run_in_any_order() {
    for_programs(|blocks, text| {
        let constants = facts(text, Analysis::Constants, Order::ReversePostorder);
        assert_eq!(facts(text, Analysis::Constants, Order::Postorder), constants, "{text}");

        let (mut seen, mut open) = (BTreeSet::new(), vec![(0, [1_u8; 3])]);
        while let Some((n, mut values)) = open.pop().filter(|_| seen.len() < 2000) {
            if !seen.insert((n, values)) {
                continue;
            }
            let holds: BTreeSet<_> =
                (0..3).map(|v| format!("%v{v} = {}", values[v] as i8)).collect();
            assert!(constants[n].is_subset(&holds), "{text}");
            let Block { loads, stores, constant, successors } = blocks[n];
            values[stores] = constant.unwrap_or(values[loads].wrapping_add(1));
            open.extend(successors.into_iter().flatten().map(|next| (next, values)));
        }
    });
}

#[test]
fn mem2reg_leaves_no_memory_and_changes_no_run() {
    for_programs(|_, text| {
        let mut options = Options::default();
        options.passes = vec![Pass::Mem2Reg];
        let report = edgecase::run(text, &options).unwrap();
        assert!(!report.has_errors() && !report.output.contains("alloca"), "{}", report.output);

        let tries = std::sync::atomic::AtomicUsize::new(0);
        let has_had_enough = || tries.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 60;
        let found = edgecase::compare(text, &options, &has_had_enough).unwrap().comparisons;
        assert!(
            matches!(found[0].verdict, Verdict::Proved | Verdict::NoDifferenceFound),
            "{text}{found:?}"
        );
    });
}
