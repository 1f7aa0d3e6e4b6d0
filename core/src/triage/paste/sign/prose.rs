//! The lines that are no code: English, and what a terminal shows.

use super::is_closed;
use crate::text::among;

const ENGLISH: &str = "the is are was were that which with when it I we you of please but has have \
    should does not my this an be will after before into here there gives becomes produces results \
    see then";

const PROMPTS: [&str; 11] = ["$", "%", "@", "=>", "PS", "❯", "➜", "***", "*", "-", "•"];

/// What starts a command, or a line that a pass manager logs.
const CONSOLE_WORDS: &str = "cat EOF clang clang++ opt llc swiftc swift-frontend sil-opt cir-opt \
    Running Invalidating Clearing Skipping BISECT:";

fn before_string(line: &str) -> &str {
    line.split('"').next().unwrap_or(line)
}

/// A statement may use a common word or two as names, and a list of parameters any number.
pub fn is_sentence(bare: &str) -> bool {
    let said = before_string(bare);
    let list = said
        .match_indices('(')
        .map(|(at, _)| at)
        .find(|&at| said[..at].ends_with(char::is_alphanumeric));
    let (before, after) = match list {
        Some(at) => (&said[..at], said[at..].split_once(')').map_or("", |(_, after)| after)),
        None => (said, ""),
    };
    let words = before.split_ascii_whitespace().chain(after.split_ascii_whitespace());
    words.filter(|word| among(ENGLISH, word)).count() > if is_closed(bare) { 2 } else { 0 }
}

pub fn is_diagnostic(line: &str) -> bool {
    ["error:", "warning:", "note:", "ERROR:"].iter().any(|word| before_string(line).contains(word))
}

/// Source code that a diagnostic quotes behind its line number.
pub fn is_excerpt(line: &str) -> bool {
    line.split_once(" |").is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

/// A command, a diagnostic, a rule, a frame of a stack trace or a link.
pub fn is_console(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let second = words.next().unwrap_or_default();

    let is_login =
        first.starts_with(|c: char| c.is_alphanumeric() || c == '[') && first.contains('@');
    let is_prompt =
        PROMPTS.contains(&first) || first.ends_with('$') || first.contains(":\\") || is_login;
    let has_option =
        second.starts_with('-') && second.trim_start_matches('-').starts_with(char::is_alphabetic);
    let is_command = among(CONSOLE_WORDS, first.rsplit('/').next().unwrap_or(first)) || has_option;
    let is_rule =
        ["----", "====", "===-", "****", "+++"].iter().any(|rule| first.starts_with(rule));
    let is_frame = first.trim_matches(['#', '.']).parse::<u32>().is_ok() && !second.is_empty();

    is_prompt || is_command || is_rule || is_frame || first.contains("://") || is_diagnostic(line)
}

/// Words with none of the punctuation of code, or that end as a sentence does.
pub fn is_phrase(line: &str) -> bool {
    let words = line.split_ascii_whitespace().count();
    let is_plain = !line.contains(['(', ')', '=', '<', '%', '_', '*', '&']) && !line.contains("::");
    let is_capitalized = line.starts_with(char::is_uppercase) && line.contains(char::is_lowercase);

    let ends_sentence = line.ends_with(['.', '!', '?', ':']) && words > 1;
    let is_title = is_plain && !line.starts_with('@') && (is_capitalized || words > 2);
    let is_markup = is_plain && line.starts_with('[') && line.ends_with(']')
        || line.starts_with("**")
        || line.starts_with('<') && line.ends_with('>');
    ends_sentence || is_title || is_markup
}
