//! What stands before every line of a listing: a rising number, a time stamp, or one same mark.

/// Gutters nest, as when a mail quotes a numbered listing, but no deeper than this.
pub const MAX_GUTTERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gutter<'a> {
    Number(u64),
    Time,
    /// A mark that only ever quotes: `>`, `|`, lit's `# |`, the `+` of a patch.
    Quote(&'a str),
    /// Other punctuation, or a tag such as `[build]` or `remote:`.
    Mark(&'a str),
}

impl<'a> Gutter<'a> {
    /// What may be the gutter of `line`, and the line without it and one space.
    pub fn of(line: &'a str) -> Option<(Gutter<'a>, &'a str)> {
        let line = line.trim_ascii_start();
        let (gutter, length) = time(line).or_else(|| number(line)).or_else(|| mark(line))?;
        let rest = &line[length..];
        // In a patch, the space is the code's own.
        let is_spaced = gutter != Gutter::Quote("+");
        Some((gutter, rest.strip_prefix([' ', '\t']).filter(|_| is_spaced).unwrap_or(rest)))
    }

    /// Whether a line with `self` can follow one with `above` in a listing.
    pub fn follows(self, above: Gutter<'_>) -> bool {
        match (above, self) {
            (Gutter::Number(above), Gutter::Number(number)) => number > above,
            _ => self == above,
        }
    }

    /// No code starts like this outside a function, so one line is proof enough.
    pub fn is_certain(self) -> bool {
        matches!(self, Gutter::Time | Gutter::Quote(_))
    }

    /// Code that is commented out is only meant to be read if there is nothing else.
    pub fn is_comment(self) -> bool {
        matches!(self, Gutter::Mark(mark) if mark.starts_with([';', '/', '#', '*']))
    }
}

/// `line`, and then what is left of it as each possible gutter comes off.
pub fn peelings(line: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(line), |line| Some(Gutter::of(line)?.1)).take(MAX_GUTTERS + 1)
}

/// A line between numbered ones that only points into the one above, as FileCheck prints them.
pub fn is_pointer(line: &str) -> bool {
    let is_caret = |word: &str| word.starts_with('^') && !word.starts_with("^bb");
    line.contains("~~") && !line.starts_with("~~~") || line.split_ascii_whitespace().any(is_caret)
}

/// `2024-05-01T10:00:00.1Z`, `10:00:00` or `[10:00:00]`
fn time(line: &str) -> Option<(Gutter<'_>, usize)> {
    let length = line.bytes().take_while(|byte| b"0123456789[]-:.TZ".contains(byte)).count();
    let has_clock = line.as_bytes()[..length]
        .windows(8)
        .any(|clock| matches!(clock, [b'0'..=b'2', _, b':', _, _, b':', _, _]));
    has_clock.then_some((Gutter::Time, length))
}

/// `12`, `12:`, `12.` or `12 |`
fn number(line: &str) -> Option<(Gutter<'_>, usize)> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let separator = match line.as_bytes()[digits..] {
        [b' ', b'|', ..] => 2,
        [b':' | b'|' | b'.', ..] => 1,
        [] | [b' ' | b'\t', ..] => 0,
        _ => return None,
    };
    Some((Gutter::Number(line[..digits].parse().ok()?), digits + separator))
}

fn mark(line: &str) -> Option<(Gutter<'_>, usize)> {
    let quote = ["# |", ">", "|", "│", "+"].into_iter().find(|quote| line.starts_with(quote));
    if let Some(quote) = quote.filter(|_| !line.starts_with("+++ ")) {
        return Some((Gutter::Quote(quote), quote.len()));
    }

    let word = line.split_ascii_whitespace().next()?;
    let is_punctuation = !word.contains(|c: char| c.is_alphanumeric() || "{}()`".contains(c));
    let is_tag =
        word.ends_with([':', ']', '|', '>']) && !word.starts_with(['%', '!', '#', '@', '^']);
    (is_punctuation || is_tag).then_some((Gutter::Mark(word), word.len()))
}
