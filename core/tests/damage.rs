//! Valid input of every dialect, damaged as a careless copy or a half-made edit would damage it.
//! `DAMAGE_SEED` and `DAMAGE_CASES` ask for another or a longer run.

#[path = "support/exercise.rs"]
mod exercise;
#[path = "support/files.rs"]
mod files;

use edgecase::page::{Playground, Question};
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

/// Tries `check` on valid texts, each with a copy that is damaged up to `most` times.
fn on_damaged(cases: u32, most: usize, check: impl Fn(&str, &str)) {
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
        cases: setting("DAMAGE_CASES", cases),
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
        prop::collection::vec((kinds, any::<bool>(), any::<[Index; 2]>()), 1..=most),
    );
    let inputs = inputs.prop_map(|(text, damages)| {
        let damage = |text: String, (kind, by_line, at)| damaged(&text, kind, by_line, at);
        (damages.into_iter().fold(text.clone(), damage), text)
    });
    let outcome = runner.run(&inputs, |(damaged, valid)| {
        check(&valid, &damaged);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn damaged_input_never_panics() {
    on_damaged(600, 3, |_, damaged| exercise(damaged));
}

/// The page reads only the edited function again, which must not show.
#[test]
fn the_view_after_an_edit_is_that_of_a_fresh_start() {
    on_damaged(400, 1, |valid, damaged| {
        let mut question = Question::default();
        let mut edited = Playground::new(valid);
        let survey = edited.view(&question).survey;
        let dialect = survey.snippets.first().map(|it| it.dialect);
        let fitting =
            survey.passes.iter().find(|it| dialect.is_some_and(|own| it.reads.contains(&own)));
        question.options.passes.extend(fitting.map(|it| it.pass));
        question.viewpoint = serde_json::from_str(r#"{"tab": "output"}"#).unwrap();
        let view = |playground: &mut Playground| {
            String::from_utf8(playground.view(&question).into_bytes()).unwrap()
        };

        let first = view(&mut edited);
        edit_to(&mut edited, damaged);
        assert_eq!(view(&mut edited), view(&mut Playground::new(damaged)));
        edit_to(&mut edited, valid);
        assert_eq!(view(&mut edited), first);

        // A link is made of edits that are never shown.
        edit_to(&mut edited, damaged);
        edit_to(&mut edited, valid);
        assert_eq!(view(&mut edited), first);
    });
}

/// Replaces only what differs, as the page does.
fn edit_to(playground: &mut Playground, new: &str) {
    let [old, new] = [playground.text(), new].map(|text| Vec::from_iter(text.chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();

    let units = |end: usize| old[..end].iter().map(|c| c.len_utf16() as u32).sum();
    let insert = String::from_iter(&new[start..new.len() - tail]);
    playground.edit([units(start), units(old.len() - tail)], &insert);
}
