//! The examples and lessons that the page offers do what they say.

#[path = "support/files.rs"]
mod files;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use edgecase::page::{Playground, Question, Viewpoint};
use edgecase::{Bug, Options, Pass, Severity};
use serde::Deserialize;
use serde::de::DeserializeOwned;

const PASSES: [Pass; 5] =
    [Pass::FlattenCfg, Pass::MachineSink, Pass::DefiniteInit, Pass::SilCombine, Pass::Mem2Reg];

#[derive(Deserialize)]
struct Example {
    name: String,
    file: String,
    #[serde(flatten)]
    options: Options,
    /// The codes of its errors.
    finds: BTreeSet<String>,
    starter: bool,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
struct Lesson {
    bug: Option<Bug>,
    example: String,
    stops: Vec<Stop>,
}

#[derive(Deserialize)]
struct Stop {
    example: Option<String>,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    sight: Viewpoint,
    step: Option<String>,
}

fn json<T: DeserializeOwned>(path: impl AsRef<Path>) -> T {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn examples() -> Vec<Example> {
    let mut all = Vec::new();
    for index in files::files("../examples").into_iter().filter(|path| path.ends_with("index.json"))
    {
        for example in json::<Vec<Example>>(&index) {
            all.push(Example {
                text: fs::read_to_string(index.with_file_name(&example.file)).unwrap(),
                ..example
            });
        }
    }
    all
}

fn errors(text: &str, options: &Options) -> BTreeSet<String> {
    let findings = edgecase::check(text, options).unwrap().findings;
    findings
        .into_iter()
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| finding.code)
        .collect()
}

#[test]
fn each_example_has_the_errors_that_it_lists() {
    let mut names = BTreeSet::new();
    for Example { name, mut options, finds, text, .. } in examples() {
        assert_eq!(errors(&text, &options), finds, "{name}");
        if !std::mem::take(&mut options.bugs).is_empty() {
            assert!(
                !finds.is_empty() && errors(&text, &options).is_empty(),
                "{name} does not show its bug"
            );
        }
        assert!(names.insert(name));
    }
}

#[test]
fn each_pass_has_four_examples_from_a_starter_to_its_bug() {
    let all = examples();
    for pass in PASSES {
        let own: Vec<_> = all.iter().filter(|example| example.options.passes == [pass]).collect();
        assert!(own.len() >= 4, "{pass:?}");
        assert!(
            own.iter().any(|example| example.starter && example.text.lines().count() <= 20),
            "{pass:?}"
        );
        assert!(own.iter().any(|example| example.options.bugs == [pass.bug()]), "{pass:?}");
    }
}

#[test]
fn each_bug_has_a_lesson_whose_steps_exist() {
    let (all, lessons) = (examples(), json::<Vec<Lesson>>("../examples/lessons.json"));
    assert!(lessons.iter().filter_map(|lesson| lesson.bug).eq(PASSES.map(Pass::bug)));
    for lesson in lessons {
        assert!((5..=8).contains(&lesson.stops.len()), "{}", lesson.example);
        for Stop { example, options, sight, step } in lesson.stops {
            let example = example.unwrap_or(lesson.example.clone());
            let mut playground =
                Playground::new(&all.iter().find(|other| other.name == example).unwrap().text);

            let question = Question { options, viewpoint: sight, source: None };
            let steps = playground.view(&question).inspection.unwrap().steps;
            let exists = |words: &String| steps.iter().any(|step| step.message.contains(words));
            assert!(step.as_ref().is_none_or(exists), "{example} has no step {step:?}");
        }
    }
}
