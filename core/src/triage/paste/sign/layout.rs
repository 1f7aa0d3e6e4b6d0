//! The lines that stand between and around code.

pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~") && !line.contains('^')
}

/// The ways to say that code is left out, other than the `...` that the parsers know.
pub fn is_elision(line: &str) -> bool {
    matches!(line, "…" | "[...]" | "[…]" | "<...>" | "<snip>" | "[snip]")
}

pub fn is_comment(line: &str) -> bool {
    [";", "//", "/*"].iter().any(|start| line.starts_with(start))
        || line == "..."
        || is_elision(line)
}

pub fn is_yaml(line: &str) -> bool {
    let after_hashes = line.trim_start_matches('#');
    line == "---"
        || line.starts_with('#') && (after_hashes.is_empty() || after_hashes.starts_with(' '))
}

/// The words of the line that a compiler prints above a dump, such as `IR Dump After SROAPass on f`.
pub fn banner(line: &str) -> Option<&str> {
    const STARTS: [&str; 7] = [
        "IR Dump ",
        "IR Pass ",
        "IR Deleted ",
        "IR for function ",
        "SIL function ",
        "SIL module ",
        "New SIL function ",
    ];
    let rest = line.trim_start_matches([';', '#', '/', ' ']);
    let rest = rest.strip_prefix("*** ").or_else(|| rest.strip_prefix("-----// "))?;
    let words = rest.split(" ***").next()?.split(" //-").next()?;
    STARTS.iter().any(|start| words.starts_with(start)).then_some(words)
}
