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

/// Those of [`lines`] in which `find` finds something. The others cost much less than a look at each.
pub fn lines_with(
    text: &str,
    mut rest: Span,
    find: impl Fn(&[u8]) -> Option<usize>,
) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes().get(rest.range())?;
        let above = memchr::memrchr(b'\n', &bytes[..find(bytes)?]);
        rest.start += above.map_or(0, |end| end as u32 + 1);
        let line = lines(text, rest).next()?;
        rest.start = line.span.end + 1;
        Some(line)
    })
}

/// Turns byte offsets into lines and columns for people, and into UTF-16 offsets for the page.
pub struct LineIndex<'a> {
    text: &'a str,
    /// Once a line is asked for.
    breaks: OnceLock<Breaks>,
    /// For each character beyond ASCII: its end, and how many more bytes than UTF-16 units lie before that.
    surplus: Vec<(u32, u32)>,
}

/// A text is indexed in steps of so many bytes, which is much faster than by line or by character.
const CHUNK: usize = 1024;

struct Breaks {
    /// How many line feeds come before each chunk.
    feeds: Vec<usize>,
    /// As in editors, a carriage return alone ends a line too.
    returns: Vec<usize>,
}

impl Breaks {
    fn of(bytes: &[u8]) -> Breaks {
        let mut feeds = vec![0];
        for (index, chunk) in bytes.chunks(CHUNK).enumerate() {
            feeds.push(feeds[index] + count_feeds(chunk));
        }
        let is_alone = |at: &usize| bytes.get(at + 1) != Some(&b'\n');
        Breaks { feeds, returns: memchr::memchr_iter(b'\r', bytes).filter(is_alone).collect() }
    }
}

fn count_feeds(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut surplus, mut total) = (Vec::new(), 0);
        let chunks = text.as_bytes().chunks(CHUNK).zip((0..).step_by(CHUNK));
        for (chunk, start) in chunks.filter(|(chunk, _)| !chunk.is_ascii()) {
            for at in start..start + chunk.len() {
                let first = text.get(at..).and_then(|rest| rest.chars().next());
                if let Some(c) = first.filter(|c| !c.is_ascii()) {
                    total += (c.len_utf8() - c.len_utf16()) as u32;
                    surplus.push(((at + c.len_utf8()) as u32, total));
                }
            }
        }
        LineIndex { text, breaks: OnceLock::new(), surplus }
    }

    /// Both count from 1, the column in characters.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let (bytes, offset) = (self.text.as_bytes(), offset as usize);
        let Breaks { feeds, returns } = self.breaks.get_or_init(|| Breaks::of(bytes));
        let feeds = feeds[offset / CHUNK] + count_feeds(&bytes[offset - offset % CHUNK..offset]);
        let returns = &returns[..returns.partition_point(|&at| at < offset)];

        let after_return = &self.text[returns.last().map_or(0, |at| at + 1)..offset];
        let before = after_return.rsplit('\n').next().unwrap_or_default();
        (feeds + returns.len() + 1, before.trim_start_matches('\u{feff}').chars().count() + 1)
    }

    pub fn utf16(&self, offset: u32) -> u32 {
        let wide = self.surplus.partition_point(|&(end, _)| end <= offset);
        offset - self.surplus_of(wide)
    }

    /// The way back from [`Self::utf16`].
    pub fn utf8(&self, units: u32) -> u32 {
        let wide = self.surplus.partition_point(|&(end, surplus)| end - surplus <= units);
        units + self.surplus_of(wide)
    }

    /// Of the first `wide` characters beyond ASCII.
    fn surplus_of(&self, wide: usize) -> u32 {
        wide.checked_sub(1).map_or(0, |last| self.surplus[last].1)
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
        assert_eq!([0, 1, 3, 6, 7].map(|units| index.utf8(units)), [0, 2, 6, x, x + 1]);
    }

    #[test]
    fn each_kind_of_break_ends_one_line() {
        let text = "ab\ncd\r\nef\r".repeat(CHUNK);
        let index = LineIndex::new(&text);
        for (start, line) in (0..).step_by(10).zip((1..).step_by(3)).take(CHUNK) {
            let places = [1, 3, 6, 8, 10].map(|offset| index.line_and_column(start + offset));
            assert_eq!(
                places,
                [(line, 2), (line + 1, 1), (line + 1, 4), (line + 2, 2), (line + 3, 1)]
            );
        }
    }

    #[test]
    fn a_line_with_a_word_comes_once() {
        let text = "ab ab\nb\n\n cab\nab";
        let find = |bytes: &[u8]| memchr::memmem::find(bytes, b"ab");
        let found =
            |end| Vec::from_iter(lines_with(text, Span::new(0, end), find).map(|it| it.text));
        assert_eq!(found(text.len()), ["ab ab", " cab", "ab"]);
        assert_eq!(found(text.len() - 1), ["ab ab", " cab"]);
    }
}
