//! The passes that a text speaks of.

use crate::dialect::Dialect;
use crate::pass::Pass;
use crate::triage::paste::Refusal;

/// The passes of the first `RUN:` line that has any for this dialect.
pub fn run_line(code: &str, dialect: Dialect) -> Vec<Pass> {
    let passes_of = |at: usize| {
        let options = code[at..].lines().next().unwrap_or_default().split_ascii_whitespace();
        let running =
            options.filter(|option| !option.contains("-before=") && !option.contains("-after="));
        let words = running.flat_map(|option| option.split(['=', ',', '(', ')', '\'', '"']));
        let names = words.map(|word| word.trim_start_matches('-').trim_start_matches("cir-"));
        let passes =
            names.filter_map(|name| Pass::ALL.into_iter().find(|pass| pass.name() == name));
        passes.filter(|pass| pass.reads().contains(&dialect)).collect::<Vec<_>>()
    };
    let lines = memchr::memmem::find_iter(code.as_bytes(), b"RUN:").take(100);
    lines.map(passes_of).find(|passes| !passes.is_empty()).unwrap_or_default()
}

/// The first of our passes that the start of a text names, however it is spelled there.
pub fn named_pass(pasted: &str) -> Option<Pass> {
    let squeeze = |text: &str| -> String {
        text.chars()
            .take(1 << 16)
            .filter(|c| !"-_ ".contains(*c))
            .map(|c| c.to_ascii_lowercase())
            .collect()
    };
    let text = squeeze(pasted).replace("[di]", "definiteinit");
    let places =
        Pass::ALL.into_iter().filter_map(|pass| Some((text.find(&squeeze(pass.name()))?, pass)));
    places.min_by_key(|place| place.0).map(|place| place.1)
}

/// The words for a refusal. A text without code may still show which pass it is about.
pub fn advise(refusal: Refusal, text: &str) -> String {
    match named_pass(text).filter(|_| refusal == Refusal::NoCode) {
        Some(pass) => format!(
            "{refusal}. It speaks of `{}`: open the lesson on that pass, or paste {}",
            pass.name(),
            pass.recipe()
        ),
        None => refusal.to_string(),
    }
}

#[test]
fn a_run_line_picks_the_pass() {
    let passes = |line| run_line(line, Dialect::Mir);
    assert_eq!(passes("# RUN: llc -run-pass=dce,machine-sink %s"), [Pass::MachineSink]);
    assert_eq!(passes("# RUN: llc -stop-before=machine-sink -run-pass=postra-machine-sink %s"), []);
}
