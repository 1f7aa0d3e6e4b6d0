//! One run of code, as it grows line by line.
//!
//! Prose ends a run only outside braces, so that a mistake inside a function is left for the parser to
//! explain. A run's language is that of its first [head](Sign::Head), or else the one that most of its
//! lines suggest.

use super::rows::{Margin, Row, rows};
use super::sign::{self, CIR, CPP, LLVM, Language, MIR, MLIR, SIL, SWIFT, Sign};
use super::symbols::has_demangled;
use crate::text::Span;

#[derive(Clone)]
pub struct Run {
    /// Whole rows.
    pub span: Span,
    pub language: Language,
    pub margin: Margin,
    pub is_tidy: bool,
    pub has_head: bool,
    /// It has a function or a label, and is more than a few quoted instructions.
    pub has_shape: bool,
}

/// What a row is to the run before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Inside,
    Prose,
    /// It belongs to no run.
    Border,
    /// It starts the next run.
    Another,
}

/// The row before this one.
#[derive(Clone, Copy, Default)]
enum Above {
    /// Code with this indentation.
    Code(usize),
    /// Code that goes on, like a list after a comma.
    Unfinished,
    #[default]
    Other,
}

/// A run whose end has not been seen.
#[derive(Default)]
pub struct OpenRun {
    /// Up to the last row that surely belongs.
    span: Span,
    follows_prose: bool,
    /// Prose has come since the last code, in braces that may never close.
    is_interrupted: bool,
    above: Above,
    has_code: bool,
    has_values: bool,
    has_shape: bool,
    is_excerpt: bool,
    is_untidy: bool,
    has_exits: bool,
    gutters: usize,
    /// The language of the first head, and its indentation.
    head: Option<(Language, usize)>,
    votes: Vec<(Language, usize)>,
    depth: usize,
    in_comment: bool,
}

impl OpenRun {
    pub fn at(start: u32, gutters: usize, follows_prose: bool) -> OpenRun {
        OpenRun { span: Span { start, end: start }, gutters, follows_prose, ..OpenRun::default() }
    }

    /// Whether the next row lies in braces or a comment that may never close.
    pub fn is_open(&self) -> bool {
        self.depth > 0 || self.in_comment
    }

    /// Whether the next row belongs to it, whatever it starts with: `| 2`, `1: br label %2`.
    pub fn is_in_body(&self) -> bool {
        self.is_open() && !self.is_interrupted
    }

    fn language(&self) -> Option<Language> {
        let has_cir = self.votes.iter().any(|vote| vote.0 == CIR);
        let favourite = self.votes.iter().rev().max_by_key(|vote| vote.1).map(|vote| vote.0);
        self.head.map(|head| head.0).or(if has_cir { Some(CIR) } else { favourite })
    }

    pub fn take(&mut self, row: &Row<'_>) -> Verdict {
        let (code, above) = (row.code(), std::mem::take(&mut self.above));
        self.is_untidy |= !row.is_tidy;
        if code.is_empty() {
            return Verdict::Inside;
        }
        if self.in_comment {
            (self.in_comment, self.span.end) = (!code.contains("*/"), row.span.end);
            return Verdict::Inside;
        }
        let is_banner = sign::banner(code).is_some();
        if sign::is_fence(code) || is_banner && code.starts_with('*') {
            return Verdict::Border;
        }
        if is_banner && self.has_code {
            return Verdict::Another;
        }

        let is_body = self.depth > 0
            && !self.is_interrupted
            && self.head.is_some_and(|head| row.indent > head.1 || sign::is_plain_label(code));
        match if is_body { Sign::Code(None) } else { self.in_context(sign::of(code), row, above) } {
            Sign::Prose | Sign::Phrase => {
                self.is_interrupted = true;
                return Verdict::Prose;
            }
            Sign::Yaml if self.has_code && self.depth == 0 => return Verdict::Another,
            Sign::Unknown | Sign::Yaml | Sign::Label => return Verdict::Inside,
            Sign::Comment if self.is_interrupted => return Verdict::Inside,
            Sign::Comment => self.has_exits |= self.head.is_none() && code == "; Exit blocks",
            Sign::Head(language) if self.ends_before(language) => return Verdict::Another,
            Sign::Head(language) => {
                if self.depth == 0 || self.language() != Some(CPP) {
                    self.head.get_or_insert((language, row.indent));
                }
                (self.has_code, self.is_interrupted) = (true, false);
            }
            Sign::Code(language) => {
                self.vote(language);
                self.is_excerpt |= !self.has_code && sign::starts_excerpt(code);
                self.has_values |= code.starts_with('%');
                self.has_shape |=
                    self.head.is_none() && (code.starts_with("^bb") || code.starts_with("bb"));
                (self.has_code, self.is_interrupted) = (true, false);
            }
        }

        self.span.end = row.span.end;
        let is_unfinished =
            code.ends_with([',', '(', '[', '=', '\\']) && !code.starts_with([';', '/']);
        self.above = if is_unfinished { Above::Unfinished } else { Above::Code(row.indent) };
        self.follow_nesting(code);
        Verdict::Inside
    }

    /// Settles the signs that mean different things in different places.
    fn in_context(&mut self, sign: Sign, row: &Row<'_>, above: Above) -> Sign {
        let (code, is_inside) = (row.code(), self.depth > 0 && !self.is_interrupted);
        let goes_on = match above {
            Above::Unfinished => !code.ends_with(['.', '?']),
            Above::Code(indent) => {
                sign != Sign::Prose && row.indent >= indent.max(1) && self.head.is_none()
            }
            Above::Other => false,
        };
        match sign {
            Sign::Yaml if self.language() == Some(MIR) => Sign::Comment,
            Sign::Prose | Sign::Phrase | Sign::Unknown if goes_on => Sign::Code(None),
            Sign::Prose | Sign::Phrase | Sign::Unknown
                if self.is_sketch() && sign::is_sil_sketch(code) =>
            {
                Sign::Code(Some(SIL))
            }
            Sign::Prose | Sign::Phrase
                if self.language() == Some(SIL) && sign::starts_like_swift(code) =>
            {
                Sign::Unknown
            }
            Sign::Phrase if self.language() == Some(CPP) && sign::starts_like_cpp(code) => {
                Sign::Code(Some(CPP))
            }
            Sign::Unknown | Sign::Label if is_inside => Sign::Code(None),
            Sign::Label if self.depth > 0 => Sign::Unknown,
            Sign::Label if self.head.is_some() || self.language() == Some(CPP) => Sign::Prose,
            Sign::Label => {
                let is_heading = is_heading(code);
                self.has_shape |= self.has_code && !is_heading;
                if self.has_code && !is_heading { Sign::Code(None) } else { Sign::Label }
            }
            _ => sign,
        }
    }

    /// SIL without its function.
    fn is_sketch(&self) -> bool {
        self.head.is_none() && self.votes.iter().any(|vote| vote.0 == SIL)
    }

    fn ends_before(&self, head: Language) -> bool {
        let goes_on = match self.language() {
            Some(SWIFT) => head == SIL,
            Some(MLIR) => head == CIR,
            Some(language) => language == head || self.head.is_none() && !self.has_shape,
            None => true,
        };
        if self.depth > 0 { self.is_interrupted && self.language() != Some(MIR) } else { !goes_on }
    }

    fn vote(&mut self, language: Option<Language>) {
        match self.votes.iter_mut().find(|vote| Some(vote.0) == language) {
            Some(vote) => vote.1 += 1,
            None => self.votes.extend(language.map(|language| (language, 1))),
        }
    }

    fn follow_nesting(&mut self, code: &str) {
        let language = self.head.map(|head| head.0);
        if language == Some(MIR) {
            let is_end = code == "..." || code.starts_with("# End machine code");
            let is_between =
                self.depth == 0 && code.starts_with('#') && !code.starts_with("# Machine code");
            self.depth = usize::from(!is_end && !is_between);
            // Other YAML has a `name:` too.
            self.has_shape |= ["body:", "bb.", "# Machine code", "define "]
                .iter()
                .any(|start| code.starts_with(start));
        } else if self.depth == 0 || memchr::memchr2(b'{', b'}', code.as_bytes()).is_some() {
            self.follow_braces(code.as_bytes(), language == Some(LLVM));
        }
    }

    fn follow_braces(&mut self, mut rest: &[u8], is_llvm: bool) {
        let past =
            |rest: &[u8], end: &[u8]| memchr::memmem::find(rest, end).map(|at| at + end.len());
        let (mut in_string, is_comment) = (false, rest.starts_with(b";"));
        while !is_comment && !rest.is_empty() {
            let mut length = 1;
            match rest {
                [b'\\', _, ..] if in_string && !is_llvm => length = 2,
                [b'"', ..] => in_string = !in_string,
                _ if in_string => {}
                [b'\'', _, b'\'', ..] => length = 3,
                [b'/', b'/', ..] => return,
                [b';', ..] if is_llvm => return,
                [b'/', b'*', ..] => {
                    let end = past(rest, b"*/");
                    (self.in_comment, length) = (end.is_none(), end.unwrap_or(rest.len()));
                }
                [b'{', ..] => (self.depth, self.has_shape) = (self.depth + 1, true),
                [b'}', ..] => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            rest = &rest[length..];
        }
    }

    /// `border` is where a fence or the end of the text comes. With no prose before it, all up to there belongs.
    pub fn finish(self, pasted: &str, border: Option<u32>) -> Option<Run> {
        let plausible = if self.has_values { Some(LLVM) } else { self.has_shape.then_some(CPP) };
        let language = self.language().or(plausible)?;
        let end = border.filter(|_| !self.is_interrupted).unwrap_or(self.span.end);
        let (start, has_label) = self.start(pasted, language);
        // Only YAML and SIL tell things by their indentation, and functions of ClangIR come indented.
        let indent =
            self.head.filter(|_| language != CIR && language != CPP).map_or(0, |head| head.1);
        let margin = Margin {
            gutters: self.gutters,
            indent,
            has_exits: self.has_exits,
            is_demangled: matches!(language, LLVM | CIR)
                && has_demangled(&pasted[start as usize..end as usize]),
            ..Margin::default()
        };
        // Braces alone prove little: JSON has them, and so has a line that a diagnostic quotes.
        let is_doubtful = language == CPP
            && self.head.is_none()
            && (self.is_excerpt || self.votes.is_empty() || self.depth > 0 && self.is_interrupted);
        let has_shape = self.has_shape && !is_doubtful || has_label;
        Some(Run {
            span: Span { start, end },
            language,
            margin,
            is_tidy: !self.is_untidy,
            has_head: self.head.is_some(),
            has_shape,
        })
    }

    /// Where the run starts without the headings above it, and whether it starts with a label.
    fn start(&self, pasted: &str, language: Language) -> (u32, bool) {
        let (mut start, mut last, mut has_label) = (self.span.start, None, false);
        let mut is_trimming = self.follows_prose;
        let is_fragment = self.head.is_none() && language != CPP;
        for row in rows(pasted, self.span, Margin { gutters: self.gutters, ..Margin::default() }) {
            let sign = (!row.code().is_empty()).then(|| sign::of(row.code()));
            let is_foreign = match sign {
                Some(Sign::Head(_) | Sign::Code(_)) => break,
                Some(Sign::Comment) if row.code().starts_with("/*") => break,
                // A blank line shows that the line above it was no label, and no start of a declaration.
                None if last == Some(Sign::Label) => true,
                None if last == Some(Sign::Unknown) => self.follows_prose,
                None => is_trimming,
                Some(Sign::Label) => !is_fragment,
                Some(Sign::Yaml) => language != MIR,
                Some(Sign::Unknown) => self.follows_prose && language != CPP,
                Some(Sign::Comment | Sign::Prose | Sign::Phrase) => false,
            };
            (is_trimming, last) = (is_foreign, sign);
            has_label = sign == Some(Sign::Label) && !is_heading(row.code());
            start = if is_foreign { row.span.end } else { start };
        }
        (start, is_fragment && has_label)
    }
}

/// `Before:` is more likely to introduce a listing than to be a block of it.
fn is_heading(label: &str) -> bool {
    label.starts_with(char::is_uppercase) && !label.contains(char::is_numeric)
}
