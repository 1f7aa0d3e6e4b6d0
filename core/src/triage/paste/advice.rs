//! What to paste instead, for text that holds nothing to read.

use std::fmt;

use super::run::Run;
use super::sign::Language;

const WANTED: &str = "LLVM IR, MIR, ClangIR, SIL or C++";

/// Why a text has no snippet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Binary,
    Empty,
    Link,
    Foreign(Foreign),
    NoCode,
}

/// What people paste in place of what Edgecase reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Foreign {
    Swift,
    Rust,
    RustMir,
    Assembly,
    /// MLIR in which no ClangIR has been seen.
    Mlir,
}

impl Refusal {
    /// `runs` are all in languages that Edgecase does not read.
    pub(super) fn of(pasted: &str, runs: &[Run]) -> Refusal {
        let longest = runs.iter().max_by_key(|run| run.span.range().len());
        if let Some(Language::Foreign(language)) = longest.map(|run| run.language) {
            Refusal::Foreign(language)
        } else if pasted.trim().is_empty() {
            Refusal::Empty
        } else if pasted.contains("godbolt.org/") || pasted.contains("compiler-explorer.com/") {
            Refusal::Link
        } else {
            Refusal::NoCode
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Binary => write!(
                out,
                "this is a binary file, or UTF-16 without a byte order mark. Paste the text of {WANTED}"
            ),
            Refusal::Empty => write!(out, "the text is empty. Paste {WANTED}"),
            Refusal::Link => write!(
                out,
                "Edgecase does not follow links. Open this one in Compiler Explorer, and paste the {WANTED} from there"
            ),
            Refusal::NoCode => write!(
                out,
                "there is no code in this text. Paste {WANTED}, alone or in a whole report"
            ),
            Refusal::Foreign(language) => out.write_str(language.advice()),
        }
    }
}

impl Foreign {
    fn advice(self) -> &'static str {
        match self {
            Foreign::Swift => {
                "this is Swift source. Run `swiftc -emit-silgen x.swift`, and paste the SIL that it \
                 prints. For a bug of the optimizer, paste the log of `swiftc -O -Xllvm -sil-print-all \
                 x.swift`. If the ownership verifier aborts, add `-Xfrontend -disable-sil-ownership-verifier`"
            }
            Foreign::Rust => {
                "this is Rust source. Run `rustc --emit=llvm-ir x.rs`, and paste the LLVM IR in `x.ll`"
            }
            Foreign::RustMir => {
                "this is rustc's MIR, which is another language than LLVM's. Run `rustc \
                 --emit=llvm-ir x.rs`, and paste the LLVM IR in `x.ll`"
            }
            Foreign::Assembly => {
                "this is assembly. Paste the LLVM IR from `clang -S -emit-llvm x.c`, or the MIR from \
                 `llc -stop-before=machine-sink x.ll`"
            }
            Foreign::Mlir => {
                "this is MLIR with no ClangIR in it. Paste the LLVM IR from `mlir-translate \
                 --mlir-to-llvmir`"
            }
        }
    }
}
