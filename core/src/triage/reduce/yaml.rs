//! The trimmings of a MIR file: its embedded IR, and the YAML above each body.

use super::Picker;

use super::strip::{cut, digits, each_line, llvm_metadata, word};
use crate::dialect::{Syntax, llvm, mir};
use crate::text::splice;

/// Keys that can go once the text no longer holds the words beside them. Some are never needed.
const SECTIONS: [(&str, Option<&str>); 7] = [
    ("stack:", Some("%stack.")),
    ("fixedStack:", Some("%fixed-stack.")),
    ("jumpTable:", Some("%jump-table.")),
    ("constants:", Some("%const.")),
    ("liveins:", None),
    ("callSites:", None),
    ("debugValueSubstitutions:", None),
];

pub fn trim(text: &str, picker: &mut Picker) -> String {
    let trims: [fn(&str) -> String; 4] =
        [without_ir, without_defaults, without_registers, without_sections];
    trims.iter().filter(|_| picker.takes()).fold(text.to_owned(), |text, trim| trim(&text))
}

/// Empties the embedded functions, and takes what refers to their insides out of the MIR.
fn without_ir(text: &str) -> String {
    if text.contains("ir-block-address-taken") || text.contains("blockaddress") {
        return text.to_owned();
    }
    let ir = llvm::Module::open(text);
    let bodies = ir.outlines().iter().enumerate().filter_map(|(index, outline)| {
        Some((
            outline.span,
            ir.parse(index).ok().filter(|f| !f.is_fragment)?.header + " unreachable }",
        ))
    });
    each_line(&splice(text, bodies), |line| {
        let code = line.trim_ascii_start();
        if code.starts_with('!') {
            return Some(line.to_owned());
        }
        let mut line = llvm_metadata(line).filter(|_| !code.starts_with("DBG_"))?;
        let with_offset = |rest: &str| {
            let end = word(rest)?;
            Some(
                rest[end..]
                    .strip_prefix(" + ")
                    .and_then(digits)
                    .map_or(end, |count| end + " + ".len() + count),
            )
        };
        for start in [" from %ir.", " into %ir.", " on %ir."] {
            line = cut(&line, start, with_offset);
        }
        let up_to = |end: &'static str| {
            move |rest: &str| {
                word(rest).filter(|&at| rest[at..].starts_with(end)).map(|at| at + end.len())
            }
        };
        line = cut(&cut(&line, " (%ir-block.", up_to(")")), "%ir-block.", up_to(", "));
        line = cut(&cut(&line, ", debug-location !", digits), " debug-location !", digits);
        line = cut(&line, ", name: ", word);
        if line.contains("debug-info-") {
            line = line
                .split('\'')
                .map(|part| if part.starts_with('!') { "" } else { part })
                .collect::<Vec<_>>()
                .join("'");
        }
        Some(without_names(&without_names(&line, "bb."), "%stack."))
    })
}

/// Turns `bb.1.then` into `bb.1`.
fn without_names(line: &str, start: &str) -> String {
    let mut parts = line.split(start);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |line, part| {
        let (number, rest) = part.split_at(digits(part).unwrap_or(0));
        let name = word(rest).filter(|_| !number.is_empty() && rest.starts_with('.'));
        line + start + number + &rest[name.unwrap_or(0)..]
    })
}

/// Leaves out the keys that only say what LLVM assumes without them.
fn without_defaults(text: &str) -> String {
    let is_default = |(key, value): (&str, &str)| {
        let is_key = key.trim_ascii().chars().all(char::is_alphanumeric) || key == "entry_values";
        is_key && key != "isSSA" && matches!(value.trim_ascii(), "false" | "0" | "''" | "[]" | "{}")
    };
    each_line(text, |line| (!line.split_once(':').is_some_and(is_default)).then(|| line.to_owned()))
}

/// Leaves out the registers that are gone, or that have their class where they are defined.
fn without_registers(text: &str) -> String {
    let mut has_class = rustc_hash::FxHashMap::<&str, bool>::default();
    for rest in text.split('%').skip(1) {
        let (number, rest) = rest.split_at(digits(rest).unwrap_or(0));
        *has_class.entry(number).or_default() |= rest.starts_with(':');
    }
    each_line(text, |line| {
        let id = mir::header::field(line, "id")
            .filter(|_| line.contains(" class: ") && line.ends_with('}'));
        id.is_none_or(|id| has_class.get(id) == Some(&false)).then(|| line.to_owned())
    })
}

/// Leaves out the [`SECTIONS`] that nothing needs, and lists that have become empty.
fn without_sections(text: &str) -> String {
    let spare: Vec<_> =
        SECTIONS.iter().filter(|(_, sign)| sign.is_none_or(|sign| !text.contains(sign))).collect();
    let (mut lines, mut result) = (text.lines().peekable(), String::new());
    while let Some(line) = lines.next() {
        let is_empty =
            line == "registers:" && lines.peek().is_some_and(|next| !next.starts_with(' '));
        if is_empty || spare.iter().any(|(key, _)| line.starts_with(key)) {
            while lines.next_if(|next| next.starts_with(' ')).is_some() {}
        } else {
            result.extend([line, "\n"]);
        }
    }
    result
}
