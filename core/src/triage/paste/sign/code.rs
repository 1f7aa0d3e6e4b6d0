//! Which language a line of code is in.

use super::{
    CIR, CPP, Foreign, LLVM, Language, MIR, MLIR, SIL, SWIFT, Sign, first_word, is_closed, swift,
};
use crate::text::among;

const ASSEMBLY: Language = Language::Foreign(Foreign::Assembly);
const RUST: Language = Language::Foreign(Foreign::Rust);
const RUST_MIR: Language = Language::Foreign(Foreign::RustMir);

const CPP_WORDS: &str = "void int bool char long short unsigned auto const extern inline constexpr \
    template typedef using namespace double float virtual";
const SHARED_WORDS: &str =
    "struct class enum static public private internal open union return if for while";
const SIL_WORDS: &str =
    "apply tuple struct enum assign metatype upcast yield unwind throw builtin return";
const LLVM_STATEMENTS: &str =
    "store call tail musttail invoke br ret switch resume fence indirectbr callbr to";
const MNEMONICS: &str = "mov movl movq movabsq push pushq pop popq retq lea leaq callq jmp jne je \
    xorl addq subq cmpl ldr str stp ldp adrp cbz cbnz bl addi sd ld li";

/// The language of a line that only that language has, outside its functions.
pub fn head(line: &str) -> Option<Language> {
    let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let names_symbol = || rest.contains('@') && (rest.contains(['(', '$']) || !rest.contains(". "));
    Some(match word {
        "define" | "declare" if names_symbol() => LLVM,
        "target" if rest.starts_with("triple =") || rest.starts_with("datalayout =") => LLVM,
        "source_filename" => LLVM,
        "module" if rest.starts_with("asm") => LLVM,

        "cir.func" | "\"cir.func\"()" | "cir.global" if rest.contains(['@', '{']) => CIR,

        "sil" if names_symbol() => SIL,
        "sil_stage" | "sil_global" | "sil_scope" | "sil_vtable" | "sil_witness_table"
        | "sil_property" => SIL,

        "---" if rest.trim_ascii() == "|" => MIR,
        "name:" if !rest.trim_start().contains(' ') => MIR,
        "body:" if rest.trim_start().starts_with('|') => MIR,
        "#" if rest.starts_with("Machine code for function")
            || rest.starts_with("End machine code") =>
        {
            MIR
        }

        ".text" | ".globl" | ".section" | ".file" | ".cfi_startproc" | ".p2align" => ASSEMBLY,
        "let" if rest.starts_with("mut _0: ") => RUST_MIR,
        _ if word.starts_with("bb")
            && (rest == "{" && word.ends_with(':') || rest == "(cleanup): {") =>
        {
            RUST_MIR
        }
        _ if word.starts_with("#include") => CPP,
        _ => return None,
    })
}

/// A line of a MIR dump behind its slot index, such as `16B`.
pub fn has_slot_index(line: &str) -> bool {
    line.split_once('\t')
        .and_then(|(index, _)| index.strip_suffix('B'))
        .is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// Lines that start with `%`, `@`, `!`, `$`, `^`, `#` or `(`. Most of them give a name to something.
pub fn by_sigil(line: &str) -> Option<Sign> {
    let rest = line
        .strip_prefix(['%', '@', '!', '$', '^', '#', '('])
        .filter(|rest| !rest.starts_with(' '))?;
    let sigil = line.as_bytes()[0];

    let is_name = |left: &str| left.contains(['"', ',', ':']) || !left.trim_end().contains(' ');
    if let Some((left, right)) = line.split_once('=').filter(|(left, _)| is_name(left)) {
        let is_expression = sigil == b'(' && !left.contains('%');
        return (!is_expression).then(|| Sign::Code(definition(sigil, left, right.trim_start())));
    }

    match sigil {
        b'^' if rest.starts_with("bb") && line.contains(':') => Some(Sign::Code(Some(MLIR))),
        b'#' if rest.starts_with("dbg_") => Some(Sign::Code(Some(LLVM))),
        b'#' if among("define if ifdef ifndef else endif pragma", first_word(rest)) => {
            Some(Sign::Code(None))
        }
        _ => None,
    }
}

/// The language of `left = right`.
fn definition(sigil: u8, left: &str, right: &str) -> Option<Language> {
    let right_starts = |starts: &[&str]| starts.iter().any(|start| right.starts_with(start));
    match sigil {
        b'#' | b'!' if right_starts(&["!cir", "#cir"]) => Some(CIR),
        b'#' => Some(MLIR),
        b'!' => right_starts(&["!{", "!D", "distinct"]).then_some(LLVM),
        b'@' | b'^' => Some(LLVM),
        b'$' if right.starts_with("comdat") => Some(LLVM),
        // A register with its class, or a physical one.
        _ => instruction(right).or((left.contains(':') || sigil == b'$').then_some(MIR)),
    }
}

/// The language of an instruction, told by what follows its `=`.
fn instruction(code: &str) -> Option<Language> {
    let opcode = first_word(code.trim_start_matches('"'));
    let is_llvm_type = |token: &str| {
        among("ptr label void float double type", token)
            || token.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    Some(match opcode {
        _ if opcode.starts_with("cir.") => CIR,
        _ if opcode.contains('.') => MLIR,
        _ if opcode.starts_with(|c: char| c.is_ascii_uppercase()) => MIR,
        "va_arg" => LLVM,
        _ if opcode.contains('_') || among(SIL_WORDS, opcode) || code.contains(" $") => SIL,
        _ if code.split([' ', ',', '*', '(', '>']).any(is_llvm_type) => LLVM,
        "store" | "load" if code.contains(" to ") || code.contains(" [") => SIL,
        "br" => SIL,
        _ => return None,
    })
}

pub fn label(bare: &str) -> Option<Sign> {
    let word = first_word(bare);
    let rest = &bare[word.len()..];
    let is_quoted = bare.starts_with('"') && bare.ends_with("\":");
    if word.starts_with("bb.") && rest.ends_with(':') {
        Some(Sign::Code(Some(MIR)))
    } else if !word.is_empty() && rest.starts_with("(%") && rest.ends_with("):") {
        Some(Sign::Code(Some(SIL)))
    } else if !word.is_empty() && rest == ":" || is_quoted {
        Some(Sign::Label)
    } else {
        None
    }
}

/// `word:`, alone or before a comment.
pub fn is_plain_label(line: &str) -> bool {
    let rest = line[first_word(line).len()..].strip_prefix(':').map(str::trim_ascii_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([';', '/']))
}

/// The language of source code, or of an instruction without a result.
pub fn statement(bare: &str) -> Option<Language> {
    let word = first_word(bare);
    let rest = bare[word.len()..].trim_start();
    // Many keywords are English too, but a sentence does not go on as a list of single words.
    let is_list = rest.split(", ").all(|item| !item.contains(' ') && !item.ends_with(['.', ':']));
    let starts =
        |keywords: &str, marks: &[char]| among(keywords, word) && (is_list || rest.contains(marks));
    let is_bare_sil = || {
        rest.strip_prefix("= ").is_some_and(|code| first_word(code).contains('_'))
            && !rest.contains('(')
    };

    Some(match word {
        "fn" | "impl" | "pub" | "use" if is_closed(bare) => RUST,
        "let" if bare.ends_with(';') => RUST,
        _ if word.starts_with("cir.") => CIR,
        "module" | "func.func" | "llvm.func" if bare.ends_with('{') => MLIR,
        "attributes" if rest.starts_with('#') => LLVM,
        "successors" | "liveins" if rest.starts_with(':') => MIR,

        _ if starts(swift::KEYWORDS, &['(', ':', '=', '{']) => SWIFT,
        _ if bare.trim_end_matches(['}', ' ']).ends_with(';') => CPP,
        _ if starts(CPP_WORDS, &['(', '<', '{']) => CPP,
        _ if starts(MNEMONICS, &[',']) => ASSEMBLY,
        _ if is_bare_sil() => SIL,
        _ if starts(LLVM_STATEMENTS, &['%', '@']) || word == "ret" => {
            instruction(bare).unwrap_or(LLVM)
        }

        "unreachable" if rest.is_empty() => LLVM,
        "define" if !rest.ends_with(['.', ':']) => LLVM,
        _ if !word.is_empty() && rest.contains(['%', '$']) && !rest.starts_with(':') => {
            instruction(bare)?
        }
        _ => return None,
    })
}

/// Whether a line among C++ could be a declaration that lacks its `;`.
pub fn starts_like_cpp(line: &str) -> bool {
    among(CPP_WORDS, first_word(line)) && !line.ends_with(['.', ':', '?', '!'])
}

pub fn is_of_any_language(bare: &str) -> bool {
    is_closed(bare) || bare.starts_with(['}', ']', ')']) || among(SHARED_WORDS, first_word(bare))
}

/// Whether a text that starts with this line is cut from the middle of a function.
pub fn starts_excerpt(line: &str) -> bool {
    line.starts_with('}') || among("if else for while do switch case return", first_word(line))
}
