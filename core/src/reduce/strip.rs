//! The removals that work on the text alone: comments, blank lines, locations and other trimmings.

use super::Picker;
use super::items::{nesting, splice};
use crate::dialect::{Dialect, Module, Syntax, llvm, mir};

/// Offers each line that has a comment or is blank.
pub fn comments(text: &str, dialect: Dialect, picker: &mut Picker) -> String {
    let start = if matches!(dialect, Dialect::Llvm | Dialect::Mir) { ";" } else { "//" };
    let mut result = String::new();
    for line in text.lines() {
        let is_yaml =
            dialect == Dialect::Mir && line.starts_with('#') && !line.contains("achine code for function");
        let end = if is_yaml { Some(0) } else { find(line, start).filter(|_| !line.contains("; <label>:")) };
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
        Module::Llvm(_) => &[llvm_metadata, llvm_attributes],
        Module::Cir(_) => &[cir_locations, cir_module],
        Module::Sil(_) => &[sil_locations],
        Module::Mir(_) => &[mir_defaults],
    };
    let mut text = match module {
        Module::Mir(_) if picker.takes() => without_ir(text),
        _ => text.to_owned(),
    };
    if matches!(module, Module::Mir(_)) && picker.takes() {
        text = without_registers(&text);
    }
    for strip in strips.iter().filter(|_| picker.takes()) {
        text = each_line(&text, strip);
    }
    text
}

fn each_line(text: &str, strip: impl Fn(&str) -> Option<String>) -> String {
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
fn cut(line: &str, start: &str, length: impl Fn(&str) -> Option<usize>) -> String {
    let (mut kept, mut rest) = (String::new(), line);
    while let Some(at) = find(rest, start) {
        let after = at + start.len();
        let length = length(&rest[after..]);
        kept.push_str(&rest[..if length.is_some() { at } else { after }]);
        rest = &rest[after + length.unwrap_or(0)..];
    }
    kept + rest
}

fn digits(text: &str) -> Option<usize> {
    Some(text.bytes().take_while(u8::is_ascii_digit).count()).filter(|&count| count > 0)
}

/// A name, or a string.
fn word(text: &str) -> Option<usize> {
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
    let name = text
        .find(" !")
        .filter(|&end| text.starts_with(char::is_alphabetic) && !text[..end].contains([' ', ',', '(']))?;
    Some(name + 2 + digits(&text[name + 2..])?)
}

fn llvm_metadata(line: &str) -> Option<String> {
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

fn llvm_attributes(line: &str) -> Option<String> {
    let is_group = line.trim_ascii_start().starts_with("attributes");
    let line = if is_group { line.to_owned() } else { cut(line, " #", digits) };
    let whole_word = |rest: &str| (rest.is_empty() || rest.starts_with([' ', ',', ')'])).then_some(0);
    let line = if line.starts_with('$') {
        line
    } else {
        cut(&cut(&line, ", comdat", whole_word), " comdat", whole_word)
    };
    Some(
        [" noundef", " dso_local", " local_unnamed_addr"]
            .iter()
            .fold(line, |line, start| cut(&line, start, whole_word)),
    )
}

fn cir_locations(line: &str) -> Option<String> {
    (!(line.starts_with('#') && line.contains(" = loc("))).then(|| cut(line, " loc(", bracket))
}

fn cir_module(line: &str) -> Option<String> {
    Some(
        if line.starts_with("module ") && line.trim_ascii_end().ends_with('{') { "module {" } else { line }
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

/// Keys that only say what LLVM assumes without them.
fn mir_defaults(line: &str) -> Option<String> {
    let is_default = |(key, value): (&str, &str)| {
        !key.contains(['-', '%', '$'])
            && !key.contains("isSSA")
            && matches!(value.trim_ascii(), "false" | "0" | "''" | "[]" | "{}")
    };
    (!line.split_once(':').is_some_and(is_default)).then(|| line.to_owned())
}

/// Leaves out the function's live-ins, and the registers that have their class where they are defined.
fn without_registers(text: &str) -> String {
    let is_needed = |id: &str| {
        let name = format!("%{id}");
        let mut after = text
            .match_indices(&name)
            .map(|(at, _)| &text[at + name.len()..])
            .filter(|rest| digits(rest).is_none() && !rest.starts_with('\''));
        after.clone().next().is_some() && !after.any(|rest| rest.starts_with(':'))
    };
    let text = each_line(text, |line| {
        let is_spare =
            line.contains(" class: ") && mir::header::field(line, "id").is_some_and(|id| !is_needed(id));
        let is_live_in = line.contains("- { reg: '$") && line.ends_with('}') && !line.contains("arg:");
        (!is_spare && !is_live_in).then(|| line.to_owned())
    });
    let mut lines = text.lines().peekable();
    let mut result = String::new();
    while let Some(line) = lines.next() {
        let is_empty_list = matches!(line, "registers:" | "liveins:")
            && lines.peek().is_some_and(|next| !next.starts_with(' '));
        result.extend([line, "\n"].into_iter().filter(|_| !is_empty_list));
    }
    result
}

/// Empties the embedded functions, and takes the names of their values and blocks out of the MIR.
fn without_ir(text: &str) -> String {
    if text.contains("ir-block-address-taken") || text.contains("blockaddress") {
        return text.to_owned();
    }
    let ir = llvm::Module::open(text);
    let bodies = ir.outlines().iter().enumerate().filter_map(|(index, outline)| {
        Some((outline.span, ir.parse(index).ok().filter(|f| !f.is_fragment)?.header + " unreachable }"))
    });
    let dotted = |rest: &str| rest.starts_with('.').then(|| word(rest)).flatten();
    each_line(&splice(text, bodies), |line| {
        if line.trim_ascii_start().starts_with("DBG_") {
            return None;
        }
        let mut line = llvm_metadata(line)?;
        for start in [" from %ir.", " into %ir.", " on %ir.", " from unknown-address"] {
            line = cut(&line, start, |rest| {
                word(rest).map(|end| {
                    rest[end..].strip_prefix(" + ").and_then(digits).map_or(end, |count| end + 3 + count)
                })
            });
        }
        line = cut(&cut(&line, ", debug-location !", digits), " debug-location !", digits);
        line = cut(&line, " (%ir-block.", |rest| {
            word(rest).filter(|&end| rest[end..].starts_with(')')).map(|end| end + 1)
        });
        line = cut(&line, "%ir-block.", |rest| {
            word(rest).filter(|&end| rest[end..].starts_with(", ")).map(|end| end + 2)
        });
        line = cut(&line, ", name: ", word);
        // The name after the number of a block or a stack slot is optional.
        let parts = |line: &str, start: &str| {
            let mut parts = line.split(start);
            let first = parts.next().unwrap_or_default().to_owned();
            parts.fold(first, |line, rest| {
                let number = digits(rest).unwrap_or(0);
                let name = if number > 0 { dotted(&rest[number..]).unwrap_or(0) } else { 0 };
                line + start + &rest[..number] + &rest[number + name..]
            })
        };
        Some(parts(&parts(&line, "bb."), "%stack."))
    })
}
