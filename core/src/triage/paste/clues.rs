//! What the text around the code says about it.

use crate::dialect::Dialect;
use crate::pass::Pass;

/// What stands before the name of the function in the crash reports of LLVM, Clang and Swift.
const BLAMES: [&str; 8] = [
    "' on function '",
    "\" on function \"",
    " on SILFunction \"",
    "While verifying SIL function \"",
    "Error in Function: '",
    "Error in function: '",
    "Generating code for declaration '",
    "- function: ",
];

/// The function that a line of a crash report names.
pub fn blamed_function(line: &str) -> Option<String> {
    let rest = BLAMES.iter().find_map(|before| Some(line.split_once(before)?.1));
    let rest =
        rest.or_else(|| line.strip_prefix("in function ").filter(|name| !name.contains(' ')))?;
    let name = rest.trim_start_matches([' ', '@', '"']).split(['\'', '"']).next()?;
    (!name.is_empty()).then(|| name.to_owned())
}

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
