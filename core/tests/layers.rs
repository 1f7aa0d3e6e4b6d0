//! A module of the library imports only from the rows above it, as in `docs/architecture.md`.

#[path = "support/files.rs"]
mod files;

/// A module may use those in earlier rows, and itself.
const ROWS: [&[&str]; 14] = [
    &["text"],
    &["ir", "cpp"],
    &["analysis"],
    &["dialect"],
    &["semantics", "graph", "triage/paste"],
    &["check", "exec"],
    &["compare", "study"],
    &["pass", "triage/log"],
    &["triage/reduce"],
    &["document"],
    &["api"],
    &["page"],
    &["triage"],
    &["lib.rs", "bin"],
];

/// The row and the name of the module that `path` lies in. Only the longest name counts.
fn layer(path: &str) -> Option<(usize, &'static str)> {
    let named =
        ROWS.iter().enumerate().flat_map(|(row, names)| names.iter().map(move |&name| (row, name)));
    let holds = |name: &str| {
        path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    named.filter(|(_, name)| holds(name)).max_by_key(|(_, name)| name.len())
}

#[test]
fn modules_import_only_from_the_rows_above() {
    let mut faults = Vec::new();
    for file in files::files("src")
        .iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "rs"))
    {
        let path = file.to_string_lossy().replace('\\', "/");
        let path = path.rsplit_once("/src/").unwrap().1;
        let (row, name) = layer(path).unwrap_or_else(|| panic!("{path} is in no row"));
        if name == "bin" || path.contains("tests") {
            continue;
        }

        // Documentation may point anywhere, and so may the tests at the end of a file.
        let text = std::fs::read_to_string(file).unwrap();
        let code = text.lines().take_while(|line| !["#[test]", "mod tests {"].contains(line));
        let code: String = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        for rest in code.split("crate::").skip(1) {
            let import: String =
                rest.chars().take_while(|&c| c.is_alphanumeric() || "_:".contains(c)).collect();
            match layer(&import.replace("::", "/")) {
                Some((other, used)) if other < row || used == name => {}
                _ => faults.push(format!("{path} uses crate::{import}")),
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
