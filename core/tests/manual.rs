//! Each `edgecase` command in the manual runs, and each link between its pages leads somewhere.

#[path = "support/files.rs"]
mod files;

use std::path::{Path, PathBuf};
use std::process::Command;

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let tops = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(|name| root.join(name));
    let paths = files::files("../docs").into_iter().chain(tops);
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// They run from the root of the repository. Those that start with a compiler are left to the conformance area
/// `manual`.
#[test]
fn commands_run() {
    let tools = Path::new(env!("CARGO_BIN_EXE_edgecase")).parent().unwrap();
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let is_ours =
        |line: &&str| ["edgecase ", "printf ", "for "].iter().any(|it| line.starts_with(it));
    let mut count = 0;
    for (page, text) in pages() {
        let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        for line in blocks.flat_map(str::lines).filter(is_ours) {
            let mut shell = Command::new("sh");
            let done =
                shell.args(["-c", line]).env("PATH", &path).current_dir("..").output().unwrap();
            let said = String::from_utf8_lossy(&done.stderr);
            assert!(
                matches!(done.status.code(), Some(0 | 1)),
                "{}: {line}\n{said}",
                page.display()
            );
            assert!(!done.stdout.is_empty() || !said.is_empty(), "{line} prints nothing");
            count += 1;
        }
    }
    assert!(count > 20, "only {count} commands");
}

/// These take minutes or never end, and CI runs most. Here each target and each area only has to exist.
#[test]
fn make_targets_and_conformance_areas_exist() {
    let mut count = 0;
    for (page, text) in pages() {
        let inline = text.split('`').skip(1).step_by(2).flat_map(str::lines);
        for command in inline.map(|it| it.trim_start_matches("python3 ")) {
            let mut words = command.split_whitespace();
            let program = words.next();
            for name in words.take_while(|word| word.bytes().all(|it| it.is_ascii_lowercase())) {
                let exists = match program {
                    Some("make") => {
                        let dry_run = Command::new("make").args(["-nC", "..", name]).output();
                        dry_run.unwrap().status.success()
                    }
                    Some("conformance/run.py") => {
                        Path::new(&format!("../conformance/areas/{name}.py")).exists()
                    }
                    _ => break,
                };
                assert!(exists, "{}: {command}", page.display());
                count += 1;
            }
        }
    }
    assert!(count > 20, "only {count} names");
}

#[test]
fn links_lead_to_a_page_and_its_heading() {
    let anchor = |line: &str| {
        let words = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase();
        Some(
            words
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""),
        )
    };
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for target in targets.filter(|target| !target.starts_with("http") && !target.contains(' '))
        {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(path.exists(), "{}: {target}", page.display());

            let has_heading = || {
                std::fs::read_to_string(&path)
                    .unwrap()
                    .lines()
                    .filter_map(anchor)
                    .any(|it| it == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{}: {target}", page.display());
        }
    }
}
