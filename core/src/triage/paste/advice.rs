//! What to paste instead, for text that holds nothing to read.

use super::clues::named_pass;
use super::sign::Language;
use super::split::Run;
use crate::text::{Finding, Span};

const WANTED: &str = "LLVM IR, MIR, ClangIR, SIL or C++";

fn refuse(message: impl Into<String>) -> Finding {
    Finding::error("usage", Span::default(), message)
}

pub fn refuse_binary(pasted: &str) -> Result<(), Finding> {
    let start = &pasted.as_bytes()[..pasted.len().min(1024)];
    let zeros = memchr::memchr_iter(0, start).count();
    if pasted.starts_with("BC\u{fffd}") {
        Err(refuse(
            "this is LLVM bitcode. Turn it into text with `llvm-dis x.bc -o -`, and paste that",
        ))
    } else if zeros > 3 {
        Err(refuse(format!("this is a binary file. Paste the text of {WANTED}")))
    } else {
        Ok(())
    }
}

/// `runs` are all in languages that Edgecase does not read.
pub fn no_code(pasted: &str, runs: &[Run]) -> Finding {
    let longest = runs.iter().max_by_key(|run| run.span.range().len());
    refuse(match longest.map(|run| run.language) {
        Some(Language::Swift) => {
            "this is Swift source. Run `swiftc -emit-silgen x.swift`, and paste the SIL that it prints".into()
        }
        Some(Language::Rust) => {
            "this is Rust source. Run `rustc --emit=llvm-ir x.rs`, and paste the LLVM IR in `x.ll`".into()
        }
        Some(Language::Assembly) => {
            "this is assembly. Paste the LLVM IR from `clang -S -emit-llvm x.c`, or the \
            MIR from `llc -stop-before=machine-sink x.ll`"
                .into()
        }
        Some(Language::Mlir) => "this is MLIR with no ClangIR in it. Paste the output of `clang++ -fclangir \
            -emit-cir x.cpp`, or the LLVM IR from `mlir-translate --mlir-to-llvmir`"
            .into(),
        _ if pasted.trim().is_empty() => format!("the text is empty. Paste {WANTED}"),
        _ if pasted.contains("godbolt.org/") || pasted.contains("compiler-explorer.com/") => format!(
            "Edgecase does not follow links. Open this one in Compiler Explorer, and paste the {WANTED} from there"
        ),
        _ => match named_pass(pasted) {
            Some(pass) => format!(
                "there is no code in this text, but it speaks of `{}`. Open the lesson on that pass, or paste \
                 {WANTED}, such as the output of `{}`",
                pass.name(),
                pass.recipe(),
            ),
            None => format!("there is no code in this text. Paste {WANTED}, alone or in a whole report"),
        },
    })
}
