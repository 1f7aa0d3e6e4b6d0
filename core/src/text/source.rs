use std::borrow::Cow;

use super::Span;

/// Text that a parser can read, cut out of what the user pasted. It remembers where each piece came
/// from, so that positions point into the paste.
#[derive(Clone, Debug, Default)]
pub struct Source<'a> {
    text: Cow<'a, str>,
    /// Where each piece starts in `text`, and the part of the paste that it stands for.
    pieces: Vec<(u32, Span)>,
}

impl<'a> Source<'a> {
    /// A part of the paste as it stands, without a copy.
    pub fn slice(pasted: &'a str, span: Span) -> Self {
        Source { text: Cow::Borrowed(&pasted[span.range()]), pieces: vec![(0, span)] }
    }

    /// Appends `text`, which is `origin` in the paste or stands for it.
    pub fn push(&mut self, text: &str, origin: Span) {
        let at = self.text.len() as u32;
        self.text.to_mut().push_str(text);
        let same_length = text.len() == origin.range().len();
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((start, last))
                if same_length
                    && last.end == origin.start
                    && at - *start == last.end - last.start =>
            {
                last.end = origin.end;
            }
            _ => self.pieces.push((at, origin)),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The part of the paste that `span` came from.
    pub fn origin(&self, span: Span) -> Span {
        let start = self.locate(span.start, false);
        let end = if span.is_empty() { start } else { self.locate(span.end, true) };
        Span { start, end: end.max(start) }
    }

    fn locate(&self, offset: u32, is_end: bool) -> u32 {
        let after = self.pieces.partition_point(|&(start, _)| start + u32::from(is_end) <= offset);
        let Some(&(start, origin)) = self.pieces.get(after.wrapping_sub(1)) else { return 0 };
        let end = self.pieces.get(after).map_or(self.text.len() as u32, |next| next.0);
        match (end - start == origin.end - origin.start, is_end || offset >= end) {
            (true, _) => (origin.start + (offset - start)).min(origin.end),
            (false, true) => origin.end,
            (false, false) => origin.start,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_lead_back_to_the_paste() {
        let pasted = "> a\u{a0}b\r\n> cd";
        let mut source = Source::default();
        for (text, start, end) in
            [("a", 2, 3), (" ", 3, 5), ("b", 5, 6), ("\n", 6, 8), ("cd", 10, 12)]
        {
            source.push(text, Span::new(start, end));
        }
        assert_eq!(source.text(), "a b\ncd");
        assert_eq!(&pasted[source.origin(Span::new(0, 3)).range()], "a\u{a0}b");
        assert_eq!(&pasted[source.origin(Span::new(5, 6)).range()], "d");
    }
}
