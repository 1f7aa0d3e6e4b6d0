use crate::text::{Finding, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `%x`
    Local,
    /// `@x`
    Global,
    /// `!dbg`, `!7`, or a lone `!`
    Metadata,
    /// A keyword, a number, a label or `#0`.
    Word,
    String,
    Open,
    Close,
    Other,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

/// Skips spaces and comments. Never reads past the end of `text`.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

pub fn is_name_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'-' | b'$' | b'.' | b'_')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, within: Span) -> Self {
        Lexer { text: &text[..within.end as usize], at: within.start as usize }
    }

    /// The tokens of a template, whose holes are [`Kind::Other`].
    pub fn tokens(text: &'a str) -> impl Iterator<Item = Token<'a>> {
        let mut lexer = Lexer::new(text, Span::new(0, text.len()));
        std::iter::from_fn(move || lexer.next().ok().filter(|token| token.kind != Kind::End))
    }

    pub fn next(&mut self) -> Result<Token<'a>, Finding> {
        let starts_line = self.skip_trivia();
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let first = bytes.get(start).copied();
        self.at += usize::from(first.is_some());
        let kind = match first {
            None => Kind::End,
            Some(b'%') => self.name(Kind::Local)?,
            Some(b'@') => self.name(Kind::Global)?,
            Some(b'!') => self.name(Kind::Metadata)?,
            Some(b'"') => self.string().map(|()| Kind::String)?,
            Some(b'(' | b'[' | b'{' | b'<') => Kind::Open,
            Some(b')' | b']' | b'}' | b'>') => Kind::Close,
            Some(b) if is_name_byte(b) || b == b'#' => {
                self.skip_name();
                Kind::Word
            }
            Some(_) => {
                self.at = start + self.text[start..].chars().next().map_or(1, char::len_utf8);
                Kind::Other
            }
        };
        Ok(Token { kind, text: &self.text[start..self.at], span: Span::new(start, self.at), starts_line })
    }

    /// The next byte that is not a space or a tab.
    pub fn peek_byte(&self) -> Option<u8> {
        self.text.as_bytes()[self.at..].iter().copied().find(|b| !matches!(b, b' ' | b'\t'))
    }

    fn skip_trivia(&mut self) -> bool {
        let mut saw_line_feed = false;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            match rest {
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\n', ..] => (self.at, saw_line_feed) = (self.at + 1, true),
                [b';', ..] => self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    self.at += memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2)
                }
                _ => return saw_line_feed,
            }
        }
    }

    fn skip_name(&mut self) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&b| is_name_byte(b)).count();
    }

    fn name(&mut self, kind: Kind) -> Result<Kind, Finding> {
        let start = self.at;
        if self.text.as_bytes().get(start) == Some(&b'"') {
            self.at += 1;
            self.string()?;
        } else {
            // Alive2 calls an unnamed value `%#3`.
            self.at += usize::from(self.text.as_bytes().get(start) == Some(&b'#'));
            self.skip_name();
        }
        if self.at == start && kind != Kind::Metadata {
            let sigil = Span::new(start - 1, start);
            return Err(Finding::syntax(
                sigil,
                format!("expected a name after `{}`", &self.text[sigil.range()]),
            ));
        }
        Ok(kind)
    }

    fn string(&mut self) -> Result<(), Finding> {
        let rest = &self.text.as_bytes()[self.at..];
        let end = memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"');
        let unclosed = || Finding::syntax(Span::new(self.at - 1, self.at), "this quote is never closed");
        self.at += end.ok_or_else(unclosed)? + 1;
        Ok(())
    }
}

/// A name without quotes that it does not need, so that `%"x"` and `%x` are one value.
pub fn plain(name: &str) -> std::borrow::Cow<'_, str> {
    let Some((sigil, inner)) = name.strip_suffix('"').and_then(|open| open.split_once('"')) else {
        return name.into();
    };
    let is_simple = inner.bytes().all(is_name_byte) && inner.starts_with(|c: char| !c.is_ascii_digit());
    if is_simple { format!("{sigil}{inner}").into() } else { name.into() }
}
