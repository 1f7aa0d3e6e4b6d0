//! The removals that work on the text alone: comments, blank lines, locations and other trimmings.

use super::items::nesting;
use super::{Picker, yaml};
use crate::dialect::{Dialect, Module};

/// Offers each line that has a comment or is blank.
pub fn comments(text: &str, dialect: Dialect, picker: &mut Picker) -> String {
    let start = dialect.comment();
    let mut result = String::new();
    for line in text.lines() {
        let is_yaml = dialect == Dialect::Mir
            && line.starts_with('#')
            && !line.contains("achine code for function");
        let end = if is_yaml {
            Some(0)
        } else {
            find(line, start).filter(|_| !line.contains("; <label>:"))
        };
        let code = line[..end.unwrap_or(line.len())].trim_ascii_end();
        let code = if (code != line || code.is_empty()) && !picker.takes() {
            Some(line)
        } else {
            Some(code).filter(|code| !code.is_empty())
        };
        result.extend(code.into_iter().flat_map(|code| [code, "\n"]));
    }
    result
}

/// Indents each line by the braces around it, for ops that have left their region.
pub fn reindent(text: &str) -> String {
    let (mut result, mut depth) = (String::new(), 0usize);
    for code in text.lines().map(str::trim_ascii) {
        let outdent = usize::from(code.starts_with(['}', '^']));
        result.extend([&"  ".repeat(depth.saturating_sub(outdent)), code, "\n"]);
        depth = depth.saturating_add_signed(nesting(code));
    }
    result
}

/// Offers each kind of trimming for the whole text at once, since debug information is only valid as a whole.
pub fn locations(text: &str, module: &Module<'_>, picker: &mut Picker) -> String {
    let strips: &[fn(&str) -> Option<String>] = match module {
        Module::Llvm(_) => &[llvm_metadata, llvm_comdats, llvm_attributes],
        Module::Cir(_) => &[cir_locations, cir_module],
        Module::Sil(_) => &[sil_locations],
        Module::Mir(_) => &[llvm_comdats],
    };
    let mut text =
        if let Module::Mir(_) = module { yaml::trim(text, picker) } else { text.to_owned() };
    for strip in strips.iter().filter(|_| picker.takes()) {
        text = each_line(&text, strip);
    }
    text
}

pub fn each_line(text: &str, strip: impl Fn(&str) -> Option<String>) -> String {
    text.lines().filter_map(strip).map(|line| line + "\n").collect()
}

/// The first `needle` that is in no string.
fn find(line: &str, needle: &str) -> Option<usize> {
    let (mut in_string, mut is_escaped) = (false, false);
    line.char_indices().find_map(|(at, c)| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        (!in_string && line[at..].starts_with(needle)).then_some(at)
    })
}

/// Cuts out each `start`, with as many bytes after it as `length` says. None leaves it in.
pub fn cut(line: &str, start: &str, length: impl Fn(&str) -> Option<usize>) -> String {
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(at) = find(rest, start) {
        let after = at + start.len();
        let length = length(&rest[after..]);
        kept.push_str(&rest[..if length.is_some() { at } else { after }]);
        rest = &rest[after + length.unwrap_or(0)..];
    }
    kept + rest
}

pub fn digits(text: &str) -> Option<usize> {
    Some(text.bytes().take_while(u8::is_ascii_digit).count()).filter(|&count| count > 0)
}

/// A name, or a string.
pub fn word(text: &str) -> Option<usize> {
    let quoted = text.strip_prefix('"').and_then(|name| name.find('"')).map(|end| end + 2);
    quoted.or(text.find([',', ' ', ')', ':']).or(Some(text.len())))
}

/// Up to the `)` that closes a bracket that is open.
fn bracket(text: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += find(&text[at..], ")")? + 1;
        let code = || text[..at].split('"').step_by(2).flat_map(str::bytes);
        if code().filter(|&b| b == b'(').count() < code().filter(|&b| b == b')').count() {
            return Some(at);
        }
    }
}

/// `tbaa !7`
fn attachment(text: &str) -> Option<usize> {
    let name = text.find(" !").filter(|&end| {
        text.starts_with(char::is_alphabetic) && !text[..end].contains([' ', ',', '('])
    })?;
    Some(name + 2 + digits(&text[name + 2..])?)
}

pub fn llvm_metadata(line: &str) -> Option<String> {
    let code = line.trim_ascii_start();
    if code.starts_with("#dbg_") || code.contains("call void @llvm.dbg.") {
        return None;
    }
    Some(if code.starts_with('!') {
        line.to_owned()
    } else {
        cut(&cut(line, ", !", attachment), " !", attachment)
    })
}

fn whole_word(rest: &str) -> Option<usize> {
    (rest.is_empty() || rest.starts_with([' ', ',', ')'])).then_some(0)
}

/// A bare `comdat` needs a declaration that it does not name.
fn llvm_comdats(line: &str) -> Option<String> {
    let is_declaration = line.trim_ascii_start().starts_with('$');
    Some(if is_declaration {
        line.to_owned()
    } else {
        cut(&cut(line, ", comdat", whole_word), " comdat", whole_word)
    })
}

fn llvm_attributes(line: &str) -> Option<String> {
    let is_group = line.trim_ascii_start().starts_with("attributes");
    let line = if is_group { line.to_owned() } else { cut(line, " #", digits) };
    let words = [" noundef", " dso_local", " local_unnamed_addr"];
    Some(words.iter().fold(line, |line, word| cut(&line, word, whole_word)))
}

fn cir_locations(line: &str) -> Option<String> {
    (!(line.starts_with('#') && line.contains(" = loc("))).then(|| cut(line, " loc(", bracket))
}

fn cir_module(line: &str) -> Option<String> {
    Some(
        if line.starts_with("module ") && line.trim_ascii_end().ends_with('{') {
            "module {"
        } else {
            line
        }
        .to_owned(),
    )
}

fn sil_locations(line: &str) -> Option<String> {
    let place = |rest: &str| {
        let file = rest.find('"').filter(|&open| open <= "* ".len())?;
        let end = file + word(&rest[file..])?;
        Some(end + rest[end..].bytes().take_while(|&b| b == b':' || b.is_ascii_digit()).count())
    };
    (!line.starts_with("sil_scope ")).then(|| cut(&cut(line, ", loc ", place), ", scope ", digits))
}
