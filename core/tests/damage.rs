//! Valid input of every dialect, damaged as a careless copy or a half-made edit would damage it.
//! `DAMAGE_SEED` and `DAMAGE_CASES` ask for another or a longer run.

#[path = "support/exercise.rs"]
mod exercise;
#[path = "support/files.rs"]
mod files;

use exercise::exercise;
use files::files;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

#[derive(Clone, Copy, Debug)]
enum Damage {
    Cut,
    Behead,
    Drop,
    Swap,
    Repeat,
    Overwrite,
}

fn damaged(text: &str, damage: Damage, by_line: bool, [a, b]: [Index; 2]) -> String {
    let ends_piece =
        |c: char| if by_line { c == '\n' } else { c.is_whitespace() || "(),:=<>[]{};".contains(c) };
    let mut pieces: Vec<&str> = text.split_inclusive(ends_piece).collect();
    if !pieces.is_empty() {
        let (a, b) = (a.index(pieces.len()), b.index(pieces.len()));
        match damage {
            Damage::Cut => pieces.truncate(a),
            Damage::Behead => drop(pieces.drain(..a)),
            Damage::Drop => drop(pieces.remove(a)),
            Damage::Swap => pieces.swap(a, b),
            Damage::Repeat => pieces.insert(a, pieces[a]),
            Damage::Overwrite => pieces[a] = pieces[b],
        }
    }
    pieces.concat()
}

#[test]
fn damaged_input_never_panics() {
    let is_input = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|ending| ending != "out" && ending != "json")
    };
    let paths = files("tests/fixtures").into_iter().chain(files("../examples")).filter(is_input);
    let texts: Vec<String> = paths
        .map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned())
        .collect();
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut runner = TestRunner::new(ProptestConfig {
        cases: setting("DAMAGE_CASES", 600),
        rng_seed: RngSeed::Fixed(setting("DAMAGE_SEED", 1).into()),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    });
    let kinds = prop::sample::select(vec![
        Damage::Cut,
        Damage::Behead,
        Damage::Drop,
        Damage::Drop,
        Damage::Swap,
        Damage::Swap,
        Damage::Repeat,
        Damage::Overwrite,
    ]);
    let inputs = (
        prop::sample::select(texts),
        prop::collection::vec((kinds, any::<bool>(), any::<[Index; 2]>()), 1..4),
    );
    let inputs = inputs.prop_map(|(text, damages)| {
        damages
            .into_iter()
            .fold(text, |text, (kind, by_line, at)| damaged(&text, kind, by_line, at))
    });
    let outcome = runner.run(&inputs, |text| {
        exercise(&text);
        Ok(())
    });
    outcome.unwrap();
}
