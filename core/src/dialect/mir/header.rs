//! The little that is needed of the YAML before a function's body. Every answer is a slice of it.

use crate::text::Span;

/// What follows `key:`, up to the next key that is indented no deeper.
pub fn section<'a>(yaml: &'a str, key: &str) -> Option<&'a str> {
    let indent = |line: &str| line.len() - line.trim_ascii_start().len();
    let (start, depth) = memchr::memmem::find_iter(yaml.as_bytes(), key).find_map(|at| {
        let before = &yaml[yaml[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let is_key = indent(before) == before.len() && yaml[at + key.len()..].starts_with(':');
        is_key.then_some((at + key.len() + 1, before.len()))
    })?;
    let is_next_key = |line: &&str| {
        indent(line) <= depth && line.trim_ascii_start().starts_with(char::is_alphabetic)
    };
    let next = yaml[start..].split('\n').skip(1).find(is_next_key);
    Some(
        yaml[start..next.map_or(yaml.len(), |line| Span::of(line, yaml).start as usize)]
            .trim_ascii(),
    )
}

/// The items of the list under `key`.
pub fn items<'a>(yaml: &'a str, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    section(yaml, key).unwrap_or_default().split("- ").skip(1)
}

/// The plain value of `key` in an item such as `{ id: 0, class: gr32 }`.
pub fn field<'a>(item: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = item.split(['{', ',', '}', '\n']).filter_map(|pair| pair.split_once(':'));
    pairs.find(|pair| pair.0.trim_ascii() == key).map(|pair| pair.1.trim_ascii())
}

/// Each jump table's number, and the text that lists its blocks. A dump has them on lines of their own.
pub fn jump_tables(header: &str) -> Vec<(&str, &str)> {
    let in_yaml = items(header, "jumpTable").filter_map(|item| Some((field(item, "id")?, item)));
    let in_dump = header
        .lines()
        .filter_map(|line| line.trim_ascii().strip_prefix("%jump-table.")?.split_once(':'));
    in_yaml.chain(in_dump).collect()
}

/// The names of the blocks that `text` refers to, without their `%`.
pub fn block_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("%bb.").filter_map(|(at, start)| {
        let digits = text[at + start.len()..].bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then(|| &text[at + 1..at + start.len() + digits])
    })
}
