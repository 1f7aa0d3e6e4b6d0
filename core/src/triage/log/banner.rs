//! What the line above a dump says, in the spellings of LLVM's two pass managers, MLIR and Swift.

#[derive(Debug, PartialEq)]
pub struct Banner<'a> {
    /// `SROAPass`, or `before SROAPass`.
    pub pass: String,
    /// The one function that the pass ran on.
    pub function: Option<&'a str>,
    pub is_after: bool,
    /// It ran on the module, or on a part of the call graph.
    pub is_across_functions: bool,
    pub sequel: Sequel,
}

/// What follows a banner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequel {
    Dump,
    /// Nothing, since the pass changed nothing.
    NoChange,
    /// Nothing, since the pass has deleted the loop or function that it ran on.
    Deleted,
}

const START: &str = "IR Dump At Start";
const NO_CHANGE: &str = " omitted because no change";

/// Whether only `-print-changed` prints such a banner.
pub fn is_of_print_changed(words: &str) -> bool {
    words == START || words.ends_with(NO_CHANGE)
}

/// None for a pass that the log only mentions.
pub fn read(words: &str) -> Option<Banner<'_>> {
    let bare = |pass: &str, sequel| Banner {
        pass: pass.to_owned(),
        function: None,
        is_after: true,
        is_across_functions: false,
        sequel,
    };
    if words == START {
        return Some(bare("start", Sequel::Dump));
    }
    if let Some(pass) = words.strip_prefix("IR Pass ") {
        // This names no function. That of a loop pass is the one before; its manager repeats the news.
        let pass = pass.strip_suffix(" invalidated")?;
        return (pass.contains("Loop") && !pass.contains('<')).then(|| bare(pass, Sequel::Deleted));
    }

    let words = words.strip_prefix("New ").unwrap_or(words);
    let rest = ["IR Dump ", "SIL function ", "SIL module "]
        .iter()
        .find_map(|start| words.strip_prefix(start))?;
    let (when, rest) = rest.split_once(' ').filter(|_| !rest.ends_with("filtered out"))?;
    let (rest, sequel) = [(NO_CHANGE, Sequel::NoChange), (" (invalidated)", Sequel::Deleted)]
        .into_iter()
        .find_map(|(end, sequel)| Some((rest.strip_suffix(end)?, sequel)))
        .unwrap_or((rest, Sequel::Dump));
    let rest = rest.trim_start();

    let (pass, function) = if words.starts_with("SIL") {
        let pass = rest.split_once(", pass").and_then(|(_, pass)| pass.split_once(": "));
        (pass.and_then(|(_, pass)| pass.split(", Function: ").next()).unwrap_or(rest), None)
    } else {
        pass_and_function(rest)
    };
    let is_after = !when.eq_ignore_ascii_case("before");
    let pass = if is_after { pass.to_owned() } else { format!("before {pass}") };
    let is_across_functions = rest.ends_with(" on [module]") || rest.contains(" on (");
    Some(Banner { pass, function, is_after, is_across_functions, sequel })
}

fn pass_and_function(words: &str) -> (&str, Option<&str>) {
    if let Some((pass, _)) = words.split_once(" ('") {
        return (pass, None);
    }
    if let Some((pass, function)) = words.split_once(" (function: ") {
        return (pass, function.strip_suffix(')'));
    }
    let Some((pass, unit)) = words.rsplit_once(" on ") else { return (words, None) };
    match unit.rsplit_once(" in function ") {
        Some((_, function)) => (pass, Some(function)),
        None if unit == "[module]" || unit.starts_with("Loop at") || unit.contains(", ") => {
            (pass, None)
        }
        // The old pass manager's titles are sentences.
        None if unit.contains(" (") => (words, None),
        None => (pass, Some(unit.trim_matches(['(', ')']))),
    }
}

#[test]
fn reads_each_spelling() {
    for (words, pass, function, is_omitted) in [
        ("IR Dump After SROAPass on f", "SROAPass", Some("f"), false),
        ("IR Dump Before InlinerPass on (f)", "before InlinerPass", Some("f"), false),
        (
            "IR Dump After GlobalOptPass on [module] omitted because no change",
            "GlobalOptPass",
            None,
            true,
        ),
        (
            "IR Dump After LICMPass on loop %<unnamed loop> in function g",
            "LICMPass",
            Some("g"),
            false,
        ),
        ("IR Dump After Fold on demand (fold)", "Fold on demand (fold)", None, false),
        (
            "IR Dump After Flatten (cir-flatten-cfg) ('cir.func' operation: @f)",
            "Flatten (cir-flatten-cfg)",
            None,
            false,
        ),
        (
            "New SIL function in  #8, stage Mid, pass: Clone (c), Function: f",
            "Clone (c)",
            None,
            false,
        ),
        ("SIL function after  #7, stage Early, pass 9: DCE (dce)", "DCE (dce)", None, false),
    ] {
        let banner = read(words).unwrap();
        assert_eq!((&*banner.pass, banner.function), (pass, function));
        assert_eq!(banner.sequel == Sequel::NoChange, is_omitted);
    }
    assert_eq!(read("IR Pass PassManager<Function> on f ignored"), None);
}
