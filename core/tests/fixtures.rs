//! Runs the command on every file under `tests/fixtures`.
//!
//! A fixture names its commands in comments, as `edgecase: run -p machine-sink`. What they print, and
//! their exit status, stands beside it in `NAME.out`. `UPDATE_EXPECT=1 cargo test --test fixtures`
//! rewrites those files, and `FIXTURE=cir/` runs only the fixtures whose path holds that.

#[path = "support/files.rs"]
mod files;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use files::files;

fn transcript(path: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let commands: Vec<_> =
        text.lines().filter_map(|line| Some(line.split_once("edgecase: ")?.1.trim())).collect();
    assert!(!commands.is_empty(), "{} names no command", path.display());
    let run = |arguments: &&str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_edgecase"));
        command
            .current_dir(path.parent().unwrap())
            .args(arguments.split_whitespace())
            .arg(path.file_name().unwrap());
        let done = command.output().unwrap();
        let (out, err) =
            (String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap());
        let out = if out == text { "(the input, byte for byte)\n" } else { &out };
        let status = done.status.code().filter(|&status| status <= 2);
        let status = status.unwrap_or_else(|| panic!("{} crashed: {err}", path.display()));
        format!("$ edgecase {arguments}\n{out}{err}(exit {status})\n")
    };
    commands.iter().map(run).collect::<Vec<_>>().join("\n")
}

#[test]
fn fixtures_print_what_stands_beside_them() {
    let filter = std::env::var("FIXTURE").unwrap_or_default();
    let mut paths = files("tests/fixtures");
    paths.retain(|path| {
        let name = path.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap().to_string_lossy();
        !name.ends_with(".out") && name.contains(&filter)
    });
    assert!(!paths.is_empty());
    let fails = |path: &PathBuf| {
        let expected = expect_test::expect_file![format!("{}.out", path.display())];
        std::panic::catch_unwind(|| expected.assert_eq(&transcript(path))).is_err()
    };
    paths.retain(fails);
    assert!(paths.is_empty(), "these differ: {paths:#?}");
}

/// PowerShell's `>` writes UTF-16.
#[test]
fn a_file_with_a_byte_order_mark_reads_as_its_text() {
    let text = "; größer\ndefine void @f() {\n  ret void\n}\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(marked.encode_utf16().flat_map(order));
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("marked.ll");
        fs::write(&path, bytes).unwrap();
        let done =
            Command::new(env!("CARGO_BIN_EXE_edgecase")).arg("run").arg(path).output().unwrap();
        assert_eq!(String::from_utf8(done.stdout).unwrap(), text);
    }
}

#[test]
fn findings_look_the_same_with_any_line_ends() {
    let text = include_str!("../../examples/flatten-cfg/incubator-break.cir");
    let shown = |line_end: &str| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("line-ends.cir");
        fs::write(&path, text.replace('\n', line_end)).unwrap();
        let done =
            Command::new(env!("CARGO_BIN_EXE_edgecase")).arg("check").arg(path).output().unwrap();
        String::from_utf8(done.stdout).unwrap()
    };
    assert!(shown("\n").contains("line-ends.cir:12:9"));
    assert_eq!(shown("\r\n"), shown("\n"));
    assert_eq!(shown("\r"), shown("\n"));
}
