//! What one line looks like, taken alone. Real code must never pass for prose, so what is in doubt is
//! [`Sign::Unknown`], and its neighbours decide.

mod code;
mod layout;
mod prose;
mod swift;

pub use code::{is_plain_label, starts_excerpt, starts_like_cpp};
pub use layout::{banner, is_elision, is_fence};
pub use prose::is_diagnostic;
pub use swift::{is_sil_sketch, starts_like_swift};

use super::advice::Foreign;
use crate::dialect::Dialect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Read(Dialect),
    Foreign(Foreign),
}

pub const LLVM: Language = Language::Read(Dialect::Llvm);
pub const MIR: Language = Language::Read(Dialect::Mir);
pub const CIR: Language = Language::Read(Dialect::Cir);
pub const SIL: Language = Language::Read(Dialect::Sil);
pub const CPP: Language = Language::Read(Dialect::Cpp);
pub const SWIFT: Language = Language::Foreign(Foreign::Swift);
pub const MLIR: Language = Language::Foreign(Foreign::Mlir);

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

/// `line` is not empty, and has no spaces at its ends.
pub fn of(line: &str) -> Sign {
    // How these lines start tells what they are, whatever English follows.
    if let Some(language) = code::head(line) {
        return Sign::Head(language);
    }
    if layout::is_comment(line) {
        return Sign::Comment;
    }
    if layout::is_yaml(line) {
        return Sign::Yaml;
    }
    if code::has_slot_index(line) {
        return Sign::Code(Some(MIR));
    }
    if swift::is_declaration(line) {
        return Sign::Code(Some(SWIFT));
    }
    if let Some(sign) = code::by_sigil(line) {
        return sign;
    }
    if first_word(line).contains('_') && is_sil_sketch(line) {
        return Sign::Code(Some(SIL));
    }

    // A sentence can start like a statement, so prose is ruled out first.
    let bare = without_comment(line);
    if prose::is_sentence(bare)
        || prose::is_excerpt(line)
        || !is_closed(bare) && prose::is_console(line)
    {
        return Sign::Prose;
    }
    if let Some(sign) = code::label(bare) {
        return sign;
    }
    if let Some(language) = code::statement(bare) {
        return Sign::Code(Some(language));
    }

    // Only its punctuation is left to go by.
    if code::is_of_any_language(bare) {
        Sign::Code(None)
    } else if prose::is_phrase(line) {
        Sign::Phrase
    } else {
        Sign::Unknown
    }
}

fn first_word(line: &str) -> &str {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$' | '-');
    &line[..line.find(|c| !is_name(c)).unwrap_or(line.len())]
}

fn without_comment(line: &str) -> &str {
    let line = line.split("//").next().unwrap_or(line);
    line.split(" ;").next().unwrap_or(line).trim_ascii_end()
}

/// Whether it ends as a statement or a block does.
fn is_closed(bare: &str) -> bool {
    bare.ends_with(['{', '}', ';'])
}
