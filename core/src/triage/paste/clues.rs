//! What the text around the code says about it.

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
