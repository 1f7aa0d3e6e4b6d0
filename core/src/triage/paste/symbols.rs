//! Compiler Explorer shows symbols demangled, as in `call void @S::~S()(ptr %s)`. No compiler reads that.
//! In quotes, it is a name like any other.

use std::ops::Range;

use crate::text::brackets;

/// What a demangler puts before the name of a class or variable.
const TABLES: [&str; 5] =
    ["vtable for ", "VTT for ", "typeinfo for ", "typeinfo name for ", "guard variable for "];

pub fn has_demangled(text: &str) -> bool {
    let signs = [")(", "const(", "&(", "](", "@vtable for", "@typeinfo ", "@std::"];
    let has = |sign: &&str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    signs.iter().any(has) && text.lines().any(|line| !demangled(line).is_empty())
}

/// `pieces` make up `line`, and each has its place in the paste.
pub fn quoted<'a>(
    pieces: Vec<(&'a str, Range<usize>)>,
    line: &str,
) -> Vec<(&'a str, Range<usize>)> {
    let mut cuts = demangled(line).into_iter().flat_map(|name| [name.start, name.end]).peekable();
    let (mut result, mut passed) = (Vec::new(), 0);
    for (mut text, mut place) in pieces {
        while let Some(cut) = cuts.next_if(|&cut| cut <= passed + text.len()) {
            let (head, tail) = text.split_at(cut - passed);
            let at = place.start + head.len();
            result.extend([(head, place.start..at), ("\"", at..at)]);
            (text, place.start, passed) = (tail, at, cut);
        }
        passed += text.len();
        result.push((text, place));
    }
    result
}

/// The symbols in `line` that need quotes.
fn demangled(line: &str) -> Vec<Range<usize>> {
    let mut names: Vec<Range<usize>> = Vec::new();
    // A line with a name in quotes has not been through a demangler that leaves them out.
    let code = &line
        [..line.find([';', '"']).unwrap_or(line.len()).min(line.find("//").unwrap_or(line.len()))];
    for (at, _) in code.match_indices('@') {
        let rest = code[at + 1..].split(['@', '%']).next().unwrap_or_default();
        names.extend(name_length(rest).map(|length| at + 1..at + 1 + length));
    }
    names
}

/// How much of `text` is a demangled name, if it starts with one.
fn name_length(text: &str) -> Option<usize> {
    if let Some(length) = function_length(text) {
        return Some(length);
    }

    let table = TABLES.iter().find(|table| text.starts_with(**table));
    let ends = |&(at, byte): &(usize, u8)| match byte {
        b' ' => {
            table.is_none()
                || ["=", ":", "]", "}"].iter().any(|next| text[at + 1..].starts_with(next))
        }
        b',' | b')' | b']' | b'}' | b'>' => true,
        b'(' => table.is_none(),
        _ => false,
    };
    let length = brackets::outside(text, |_| true)
        .find(ends)
        .map_or(text.trim_ascii_end().len(), |(at, _)| at);
    // MLIR nests symbols as `@module::@function`.
    let is_qualified = text[..length].contains("::") && !text[..length].ends_with(':');
    (table.is_some() || is_qualified).then_some(length)
}

/// A function has its parameters, any qualifiers and `[clone …]`, and then the parameters of the IR.
fn function_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut last_close = None;
    let mut length = None;
    for (at, c) in text.char_indices() {
        // The last seam counts, since `operator()` has one of its own.
        if c == '(' && depth == 0 && last_close.is_some_and(|close| is_seam(&text[close..at])) {
            length = Some(at);
        }
        depth += i32::from(c == '(') - i32::from(c == ')');
        match depth {
            ..0 => break,
            0 if c == ')' => last_close = Some(at + 1),
            _ => {}
        }
    }
    length
}

fn is_seam(between: &str) -> bool {
    let (qualifiers, clones) = between.split_once('[').unwrap_or((between, "]"));
    let is_qualifier = |word: &str| matches!(word, "const" | "volatile" | "&" | "&&");
    clones.ends_with(']')
        && !between.ends_with(' ')
        && qualifiers.split_ascii_whitespace().all(is_qualifier)
}
