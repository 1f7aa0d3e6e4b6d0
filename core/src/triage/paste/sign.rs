//! What one line looks like, taken alone. Real code must never pass for prose, so what is in doubt is
//! [`Sign::Unknown`], and its neighbours decide.

use crate::dialect::{Dialect, sil};
use crate::text::among;

/// What Edgecase reads, and what people paste in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Read(Dialect),
    Swift,
    Rust,
    Assembly,
    /// MLIR in which no ClangIR has been seen.
    Mlir,
}

pub const LLVM: Language = Language::Read(Dialect::Llvm);
pub const MIR: Language = Language::Read(Dialect::Mir);
pub const CIR: Language = Language::Read(Dialect::Cir);
pub const SIL: Language = Language::Read(Dialect::Sil);
pub const CPP: Language = Language::Read(Dialect::Cpp);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// A line that only this language has, outside its functions.
    Head(Language),
    /// Code, and a guess at its language.
    Code(Option<Language>),
    /// `word:`, which may also introduce a listing.
    Label,
    Comment,
    /// `# words` or `---`: part of MIR, and anywhere else a heading or a rule.
    Yaml,
    Prose,
    /// Plain words that are no sentence: prose, unless they go on from code.
    Phrase,
    Unknown,
}

const ENGLISH: &str = "the is are was were that which with when it I we you of please but has have should does \
    not my this an be will after before into here there gives becomes produces results see then";
const CPP_WORDS: &str = "void int bool char long short unsigned auto const extern inline constexpr template \
    typedef using namespace double float virtual";
const SWIFT_WORDS: &str =
    "func import let var init deinit guard extension protocol typealias final actor";
const SWIFT_MODIFIERS: &str = "public private internal fileprivate package open final static prefix postfix infix nonisolated";
const SHARED_WORDS: &str =
    "struct class enum static public private internal open union return if for while";
const SIL_WORDS: &str =
    "apply tuple struct enum assign metatype upcast yield unwind throw builtin return";
const LLVM_STATEMENTS: &str =
    "store call tail musttail invoke br ret switch resume fence indirectbr callbr to";
/// What starts a command, or a line that a pass manager logs.
const CONSOLE_WORDS: &str = "cat EOF clang clang++ opt llc swiftc swift-frontend sil-opt cir-opt Running \
    Invalidating Clearing Skipping BISECT:";
const MNEMONICS: &str = "mov movl movq movabsq push pushq pop popq retq lea leaq callq jmp jne je xorl addq \
    subq cmpl ldr str stp ldp adrp cbz cbnz bl addi sd ld li";

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || "_.$-".contains(c)
}

fn first_word(code: &str) -> &str {
    &code[..code.find(|c: char| !is_name(c)).unwrap_or(code.len())]
}

pub fn is_fence(code: &str) -> bool {
    code.starts_with("```") || code.starts_with("~~~") && !code.contains('^')
}

/// `word:`, alone or before a comment.
pub fn is_plain_label(code: &str) -> bool {
    let rest = code[first_word(code).len()..].strip_prefix(':').map(str::trim_ascii_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([';', '/']))
}

/// The ways to say that code is left out, other than the `...` that the parsers know.
pub fn is_elision(code: &str) -> bool {
    matches!(code, "…" | "[...]" | "[…]" | "<...>" | "<snip>" | "[snip]")
}

/// Whether it reads as SIL with bare names, such as `yes: assign x to slot`.
pub fn is_sil_sketch(code: &str) -> bool {
    let code = code.split("//").next().unwrap_or(code).trim_ascii_end();
    let mut words = code
        .split(' ')
        .filter(|word| !word.starts_with('['))
        .skip_while(|word| word.ends_with(':'));
    let is_opcode = words.next().is_some_and(sil::is_opcode);
    let words: Vec<_> = words.collect();
    let is_list = words.windows(2).all(|pair| pair[0].ends_with(',') || pair.contains(&"to"));
    is_opcode && is_list && !code.ends_with(['.', ':', '?', '!', ','])
}

/// Whether a text that starts with this line is cut from the middle of a function.
pub fn starts_excerpt(code: &str) -> bool {
    code.starts_with('}') || among("if else for while do switch case return", first_word(code))
}

/// The words of the line that a compiler prints above a dump, such as `IR Dump After SROAPass on f`.
pub fn banner(code: &str) -> Option<&str> {
    let rest = code.trim_start_matches([';', '#', '/', ' ']);
    let rest = rest.strip_prefix("*** ").or_else(|| rest.strip_prefix("-----// "))?;
    let words = rest.split(" ***").next()?.split(" //-").next()?;
    [
        "IR Dump ",
        "IR Pass ",
        "IR Deleted ",
        "IR for function ",
        "SIL function ",
        "SIL module ",
        "New SIL function ",
    ]
    .iter()
    .any(|start| words.starts_with(start))
    .then_some(words)
}

/// `code` is not empty, and has no spaces at its ends.
pub fn of(code: &str) -> Sign {
    if let Some(language) = head(code) {
        return Sign::Head(language);
    }
    if [";", "//", "/*"].iter().any(|start| code.starts_with(start))
        || code == "..."
        || is_elision(code)
    {
        return Sign::Comment;
    }
    if is_swift_declaration(code) {
        return Sign::Code(Some(Language::Swift));
    }
    if let Some(sign) = by_sigil(code) {
        return sign;
    }
    if first_word(code).contains('_') && is_sil_sketch(code) {
        return Sign::Code(Some(SIL));
    }
    // A diagnostic quotes source code behind its line number.
    if code.split_once(" |").is_some_and(|(number, _)| number.parse::<u32>().is_ok()) {
        return Sign::Prose;
    }
    // Neither strings nor comments count.
    let bare =
        code.split("//").next().unwrap_or(code).split(" ;").next().unwrap_or(code).trim_ascii_end();
    let said = bare.split('"').next().unwrap_or(bare);
    let english = said.split_ascii_whitespace().filter(|word| among(ENGLISH, word)).count();
    let is_closed = bare.ends_with(['{', '}', ';']);
    if english > if is_closed { 2 } else { 0 } || !is_closed && is_console(code) {
        return Sign::Prose;
    }
    match label(bare).or_else(|| statement(bare).map(|language| Sign::Code(Some(language)))) {
        Some(sign) => sign,
        None if is_closed
            || bare.starts_with(['}', ']', ')'])
            || among(SHARED_WORDS, first_word(bare)) =>
        {
            Sign::Code(None)
        }
        None if is_phrase(code) => Sign::Phrase,
        None => Sign::Unknown,
    }
}

fn head(code: &str) -> Option<Language> {
    let (word, rest) = code.split_once([' ', '\t']).unwrap_or((code, ""));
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
        "---" if rest.starts_with('|') => MIR,
        "name:" if !rest.trim_start().contains(' ') => MIR,
        "body:" if rest.trim_start().starts_with('|') => MIR,
        "#" if rest.starts_with("Machine code for function") => MIR,
        ".text" | ".globl" | ".section" | ".file" | ".cfi_startproc" | ".p2align" => {
            Language::Assembly
        }
        _ if word.starts_with("#include") => CPP,
        _ => return None,
    })
}

/// Whether a line among Swift's declarations could be one of them.
pub fn starts_like_swift(code: &str) -> bool {
    match code.strip_prefix('@') {
        Some(rest) => rest.starts_with('_') || rest[first_word(rest).len()..].starts_with('('),
        None => among(SWIFT_MODIFIERS, first_word(code)) || among(SWIFT_WORDS, first_word(code)),
    }
}

/// Their labels and attributes can hold any English, and `?` and `!` end their types.
fn is_swift_declaration(code: &str) -> bool {
    let is_keyword = |word: &&str| among("func var let typealias operator macro", word);
    let first = first_word(code);
    if !code.starts_with('@') && !among(SWIFT_MODIFIERS, first) && !is_keyword(&first)
        || code.ends_with(';')
    {
        return false;
    }
    let mut words = code.split_ascii_whitespace().skip_while(|word| !is_keyword(word)).skip(1);
    words.next().is_some_and(|name| {
        name.contains(['(', '<', ':'])
            || words.next().is_some_and(|next| next.starts_with(['(', '<', ':', '=']))
    })
}

/// Lines that start with `%`, `@`, `!`, `$`, `^`, `#` or `-`.
fn by_sigil(code: &str) -> Option<Sign> {
    let (sigil, rest) = (code.as_bytes()[0], code.get(1..)?);
    if code == "---"
        || sigil == b'#' && rest.trim_start_matches('#').chars().next().is_none_or(|c| c == ' ')
    {
        return Some(Sign::Yaml);
    }
    if !b"%@!$^#(".contains(&sigil) || rest.starts_with(' ') {
        return None;
    }
    let is_target = |left: &&str| left.contains(['"', ',', ':']) || !left.trim_end().contains(' ');
    let Some((left, right)) = code.split_once('=').filter(|(left, _)| is_target(left)) else {
        return match sigil {
            b'^' if rest.starts_with("bb") && code.contains(':') => {
                Some(Sign::Code(Some(Language::Mlir)))
            }
            b'#' if rest.starts_with("dbg_") => Some(Sign::Code(Some(LLVM))),
            b'#' if among("define if ifdef ifndef else endif pragma", first_word(rest)) => {
                Some(Sign::Code(None))
            }
            _ => None,
        };
    };
    let right = right.trim_start();
    let language = match sigil {
        b'#' | b'!' if right.starts_with("!cir") || right.starts_with("#cir") => Some(CIR),
        b'#' => Some(Language::Mlir),
        b'!' => {
            ["!{", "!D", "distinct"].iter().any(|start| right.starts_with(start)).then_some(LLVM)
        }
        b'@' | b'^' => Some(LLVM),
        b'$' if right.starts_with("comdat") => Some(LLVM),
        b'(' if !left.contains('%') => return None,
        _ => operation(right).or((left.contains(':') || sigil == b'$').then_some(MIR)),
    };
    Some(Sign::Code(language))
}

/// The language of an instruction, told by what follows its `=`.
fn operation(code: &str) -> Option<Language> {
    let (word, mut tokens) =
        (first_word(code.trim_start_matches('"')), code.split([' ', ',', '*', '(', '>']));
    let is_type = |token: &str| {
        among("ptr label void float double type", token)
            || token.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    Some(match word {
        _ if word.starts_with("cir.") => CIR,
        _ if word.contains('.') => Language::Mlir,
        _ if word.starts_with(|c: char| c.is_ascii_uppercase()) => MIR,
        "va_arg" => LLVM,
        _ if word.contains('_') || among(SIL_WORDS, word) || code.contains(" $") => SIL,
        _ if tokens.any(is_type) => LLVM,
        "store" | "load" if code.contains(" to ") || code.contains(" [") => SIL,
        "br" => SIL,
        _ => return None,
    })
}

fn label(bare: &str) -> Option<Sign> {
    let word = first_word(bare);
    let rest = &bare[word.len()..];
    if word.starts_with("bb.") && rest.ends_with(':') {
        Some(Sign::Code(Some(MIR)))
    } else if !word.is_empty() && rest.starts_with("(%") && rest.ends_with("):") {
        Some(Sign::Code(Some(SIL)))
    } else {
        (!word.is_empty() && rest == ":" || bare.starts_with('"') && bare.ends_with("\":"))
            .then_some(Sign::Label)
    }
}

/// Instructions without a result, and source code.
fn statement(bare: &str) -> Option<Language> {
    let word = first_word(bare);
    let rest = bare[word.len()..].trim_start();
    let operands =
        rest.split(", ").all(|operand| !operand.contains(' ') && !operand.ends_with(['.', ':']));
    Some(match word {
        "fn" | "impl" | "pub" | "use" if bare.ends_with(['{', '}', ';']) => Language::Rust,
        "let" if bare.ends_with(';') => Language::Rust,
        _ if word.starts_with("cir.") => CIR,
        "module" | "func.func" | "llvm.func" if bare.ends_with('{') => Language::Mlir,
        "attributes" if rest.starts_with('#') => LLVM,
        "successors" | "liveins" if rest.starts_with(':') => MIR,
        _ if among(SWIFT_WORDS, word) && (operands || rest.contains(['(', ':', '=', '{'])) => {
            Language::Swift
        }
        _ if bare.trim_end_matches(['}', ' ']).ends_with(';')
            || among(CPP_WORDS, word) && (operands || rest.contains(['(', '<', '{'])) =>
        {
            CPP
        }
        _ if among(MNEMONICS, word) && (operands || rest.contains(',')) => Language::Assembly,
        _ if rest.starts_with("= ")
            && first_word(&rest[2..]).contains('_')
            && !rest.contains('(') =>
        {
            SIL
        }
        _ if among(LLVM_STATEMENTS, word)
            && (operands || rest.contains(['%', '@']) || word == "ret") =>
        {
            operation(bare).unwrap_or(LLVM)
        }
        "unreachable" if rest.is_empty() => return Some(LLVM),
        "define" if !rest.ends_with(['.', ':']) => LLVM,
        _ if !word.is_empty() && rest.contains(['%', '$']) && !rest.starts_with(':') => {
            operation(bare)?
        }
        _ => return None,
    })
}

/// A command, a diagnostic, a frame of a stack trace or a link.
fn is_console(code: &str) -> bool {
    let mut words = code.split_ascii_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_option = |word: &str| {
        word.len() > 1 && word.trim_start_matches('-').starts_with(char::is_alphabetic)
    };
    let is_numbered = first.trim_matches(['#', '.']).parse::<u32>().is_ok() && !second.is_empty();
    matches!(first, "$" | "%" | "@" | "=>" | "PS" | "❯" | "➜" | "***" | "*" | "-" | "•")
        || among(CONSOLE_WORDS, first.rsplit('/').next().unwrap_or(first))
        || first.ends_with('$')
        || first.starts_with(|c: char| c.is_alphanumeric() || c == '[') && first.contains('@')
        || first.contains(":\\")
        || first.contains("://")
        || first.starts_with("----")
        || first.starts_with("====")
        || is_numbered
        || second.starts_with('-') && is_option(second)
        || ["error:", "warning:", "note:", "ERROR:"]
            .iter()
            .any(|word| code.split('"').next().is_some_and(|said| said.contains(word)))
}

/// Words with none of the punctuation of code, or that end as a sentence does.
fn is_phrase(code: &str) -> bool {
    let words = code.split_ascii_whitespace().count();
    let is_capitalized = code.starts_with(char::is_uppercase) && code.contains(char::is_lowercase);
    let is_plain = !code.contains(['(', ')', '=', '<', '%', '_', '*', '&']) && !code.contains("::");
    code.ends_with(['.', '!', '?', ':']) && words > 1
        || is_plain && !code.starts_with('@') && (is_capitalized || words > 2)
        || code.starts_with('[') && code.ends_with(']') && is_plain
        || code.starts_with("**")
        || code.starts_with('<') && code.ends_with('>')
}
