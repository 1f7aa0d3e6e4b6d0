use std::sync::OnceLock;

use super::Span;

/// One line of a text, without its line feed.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// The lines of the part of `text` that `within` covers.
pub fn lines(text: &str, within: Span) -> impl Iterator<Item = Line<'_>> + Clone {
    let (mut start, limit) = (within.start as usize, within.end as usize);
    std::iter::from_fn(move || {
        if start >= limit {
            return None;
        }
        let end =
            memchr::memchr(b'\n', &text.as_bytes()[start..limit]).map_or(limit, |at| start + at);
        let line = Line { text: &text[start..end], span: Span::new(start, end) };
        start = end + 1;
        Some(line)
    })
}

/// Turns byte offsets into lines and columns for people, and into UTF-16 offsets for the page.
pub struct LineIndex<'a> {
    text: &'a str,
    /// Of the lines, once one is asked for.
    starts: OnceLock<Vec<u32>>,
    /// For each character beyond ASCII: its end, and how many more bytes than UTF-16 units lie before that.
    surplus: Vec<(u32, u32)>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut surplus = Vec::new();
        if !text.is_ascii() {
            let mut total = 0;
            for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
                total += (c.len_utf8() - c.len_utf16()) as u32;
                surplus.push(((at + c.len_utf8()) as u32, total));
            }
        }
        LineIndex { text, starts: OnceLock::new(), surplus }
    }

    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            // As in editors, a carriage return alone ends a line too.
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
            let breaks = ends.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    /// Both count from 1, the column in characters.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let line = self.starts().partition_point(|&start| start <= offset);
        let before = &self.text[self.starts()[line - 1] as usize..offset as usize];
        (line, before.trim_start_matches('\u{feff}').chars().count() + 1)
    }

    pub fn utf16(&self, offset: u32) -> u32 {
        let wide = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - wide.checked_sub(1).map_or(0, |last| self.surplus[last].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_and_utf16_units() {
        let text = "é😀\nß x";
        let (index, x) = (LineIndex::new(text), text.find('x').unwrap() as u32);
        assert_eq!(index.line_and_column(x), (2, 3));
        assert_eq!(index.utf16(x), 6);
    }
}
