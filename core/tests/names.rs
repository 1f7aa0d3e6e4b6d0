//! No name that a user chose decides anything.
//!
//! The files in `names/` have a hole such as `«a»` for each name. They are filled once with words that mean
//! something to a compiler or in English, and once with nonsense of the same lengths, which keeps columns
//! and mangled symbols in step. Findings, steps, output and behaviour may differ only in those words.

use edgecase::{Options, Pass};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Valid as names in every language here.
const WORDS: &str = "tmp dtor ctor before after the then ptr ref coerce retval return_slot nothrow \
    unwind some none error normal init func let var self undef poison label invariant atomic load \
    store call phi define name body alloca rfc yield resume br to on with in from assign \
    cleanup loc scope dead killed implicit successors lifetime dbg opt cat";

/// Keywords of C++, which the other languages allow.
const KEYWORDS: &str = "default volatile case true false return catch";

fn filled(template: &str, names: &[String]) -> String {
    let holes = ('a'..).zip(names);
    holes.fold(template.to_owned(), |text, (hole, name)| text.replace(&format!("«{hole}»"), name))
}

/// All that Edgecase says about `text`: as it is, after the passes, and with their bugs.
fn transcript(text: &str, passes: &[Pass]) -> String {
    let mut said = String::new();
    for (has_passes, has_bugs) in [(false, false), (true, false), (true, true)] {
        let mut options = Options::default();
        options.passes = passes.iter().copied().filter(|_| has_passes).collect();
        options.bugs = passes.iter().filter(|_| has_bugs).map(|pass| pass.bug()).collect();

        let report =
            edgecase::explain(text, &options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(!report.is_malformed, "{:#?}\n{text}", report.findings);
        assert_eq!(report.steps.is_empty(), !has_passes);
        for finding in &report.findings {
            said += &format!(
                "{}: {} {} {:?}\n",
                finding.place.line, finding.code, finding.message, finding.path
            );
        }
        report.steps.iter().for_each(|step| said += &format!("{}\n", step.message));
        said += &report.output;
        said += &report.verdict();
        if let Ok(run) = edgecase::exec_with_limit(text, &options, 100_000) {
            said += &format!("{}{:?}\n", run.output, run.ending);
        }
    }

    // A quotation that is cut short may end inside a name.
    said.split('…')
        .map(|part| part.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'))
        .collect()
}

fn holds_for_any_names(template: &str, passes: &[Pass], pools: &[&'static str]) {
    let pool: Vec<&str> = pools.iter().flat_map(|pool| pool.split_whitespace()).collect();
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    });
    let outcome = runner.run(&Just(pool).prop_shuffle(), |pool| {
        let words: Vec<String> = pool[..15].iter().map(|&word| word.to_owned()).collect();
        let nonsense = ('a'..)
            .zip(&words)
            .map(|(letter, word)| format!("J{letter}{}", "q".repeat(word.len() - 2)));
        let nonsense: Vec<String> = nonsense.collect();

        let plain = transcript(&filled(template, &nonsense), passes);
        let expected =
            nonsense.iter().zip(&words).fold(plain, |said, (from, to)| said.replace(from, to));
        let got = transcript(&filled(template, &words), passes);
        for (expected, got) in expected.lines().zip(got.lines()) {
            prop_assert_eq!(expected, got, "with {:?}", words);
        }
        prop_assert_eq!(expected.len(), got.len());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn in_cpp() {
    holds_for_any_names(include_str!("names/exits.cpp"), &[Pass::FlattenCfg], &[WORDS]);
}

#[test]
fn in_clang_ir() {
    holds_for_any_names(include_str!("names/slots.cir"), &[Pass::FlattenCfg], &[WORDS, KEYWORDS]);
}

#[test]
fn in_llvm_ir() {
    holds_for_any_names(include_str!("names/sink.ll"), &[Pass::MachineSink], &[WORDS, KEYWORDS]);
}

#[test]
fn in_mir() {
    holds_for_any_names(include_str!("names/sink.mir"), &[Pass::MachineSink], &[WORDS, KEYWORDS]);
}

#[test]
fn in_sil() {
    let passes = [Pass::DefiniteInit, Pass::SilCombine];
    holds_for_any_names(include_str!("names/cases.sil"), &passes, &[WORDS, KEYWORDS]);
}
