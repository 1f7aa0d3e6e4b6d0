//! What the line above a dump says, in the spellings of LLVM's two pass managers, MLIR and Swift.

#[derive(Debug, PartialEq)]
pub struct Banner<'a> {
    /// `SROAPass`, or `before SROAPass`.
    pub pass: String,
    /// The one function that the pass ran on.
    pub function: Option<&'a str>,
    /// The pass changed nothing, so no dump follows.
    pub is_omitted: bool,
}

/// None for a pass that the log only mentions.
pub fn read(words: &str) -> Option<Banner<'_>> {
    if words == "IR Dump At Start" {
        return Some(Banner { pass: "start".to_owned(), function: None, is_omitted: false });
    }
    let words = words.strip_prefix("New ").unwrap_or(words);
    let rest = ["IR Dump ", "SIL function ", "SIL module "]
        .iter()
        .find_map(|start| words.strip_prefix(start))?;
    let (when, rest) = rest.split_once(' ').filter(|_| !rest.ends_with("filtered out"))?;
    let omitted = [" omitted because no change", " (invalidated)"]
        .iter()
        .find_map(|end| rest.strip_suffix(end));
    let rest = omitted.unwrap_or(rest).trim_start();
    let (pass, function) = if words.starts_with("SIL") {
        let pass = rest.split_once(", pass").and_then(|(_, pass)| pass.split_once(": "));
        (pass.and_then(|(_, pass)| pass.split(", Function: ").next()).unwrap_or(rest), None)
    } else {
        pass_and_function(rest)
    };
    let prefix = if when.eq_ignore_ascii_case("before") { "before " } else { "" };
    Some(Banner { pass: format!("{prefix}{pass}"), function, is_omitted: omitted.is_some() })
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
        assert_eq!(read(words), Some(Banner { pass: pass.to_owned(), function, is_omitted }));
    }
    assert_eq!(read("IR Pass PassManager<Function> on f ignored"), None);
}
