//! Findings as callers see them: with lines and columns in the text that was pasted.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use crate::text::{Finding, LineIndex, Severity, Span};
use crate::triage::paste::complaints;

/// Something wrong or worth knowing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: String,
    pub severity: Severity,
    /// Names in it stand in backticks.
    pub message: String,
    /// Empty outside functions.
    pub function: String,
    /// The piece of code that it is in, counting from 1. The stages of a log have none.
    pub snippet: Option<usize>,
    #[serde(flatten)]
    pub place: Place,
    /// The blocks on a shortest path that shows it.
    pub path: Vec<String>,
    pub related: Vec<Related>,
    #[serde(skip)]
    pub(crate) topic: Option<&'static str>,
}

impl Diagnostic {
    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it is what the compiler's own verifier says.
    pub(crate) fn is_complaint(&self) -> bool {
        self.code == complaints::CODE
    }

    /// Whether it keeps its function from being read at all.
    pub(crate) fn is_unreadable(&self) -> bool {
        matches!(&*self.code, "syntax" | "limit")
    }
}

/// Another place that matters to a [`Diagnostic`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Related {
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

/// A part of the pasted text.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Place {
    /// Both count from 1, the column in characters.
    pub line: usize,
    pub column: usize,
    /// Its start and end in UTF-16 units.
    pub from: u32,
    pub to: u32,
    #[serde(skip)]
    pub bytes: Range<usize>,
}

/// Why there is no report: the text cannot be read, or the options do not fit it.
#[derive(Clone, Debug)]
pub struct Error(Box<Diagnostic>);

impl Error {
    /// The code is `usage` if the fault lies with the options, and the place then means nothing.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }

    pub(crate) fn is_usage(&self) -> bool {
        self.0.code == "usage"
    }

    pub(crate) fn usage(message: impl Into<String>) -> Error {
        Error::at("", &Finding::error("usage", Span::default(), message))
    }

    /// The spans of `finding` lie in `pasted`.
    pub(crate) fn at(pasted: &str, finding: &Finding) -> Error {
        Locator::new(pasted).diagnose(finding, "", |span| span).into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error(Box::new(diagnostic))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_usage() {
            write!(out, "{}:{}: ", self.0.place.line, self.0.place.column)?;
        }
        out.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// Indexes the lines of a text when the first place in it is asked for. Clones share the index.
#[derive(Clone)]
pub(crate) struct Locator<'a> {
    text: &'a str,
    index: Arc<OnceLock<LineIndex<'a>>>,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Locator { text, index: Arc::default() }
    }

    fn index(&self) -> &LineIndex<'a> {
        self.index.get_or_init(|| LineIndex::new(self.text))
    }

    pub fn place(&self, span: Span) -> Place {
        // A parser may point at a byte inside a character, or past the end.
        let snap = |offset: u32| {
            (0..=offset).rfind(|&at| self.text.is_char_boundary(at as usize)).unwrap_or(0)
        };
        let span = Span { start: snap(span.start), end: snap(span.end.max(span.start)) };
        let ((line, column), [from, to]) =
            (self.index().line_and_column(span.start), self.utf16(span));
        Place { line, column, from, to, bytes: span.range() }
    }

    pub fn utf16(&self, span: Span) -> [u32; 2] {
        [span.start, span.end].map(|offset| self.index().utf16(offset))
    }

    /// `origin` leads from the spans of `finding` to this text.
    pub fn diagnose(
        &self,
        finding: &Finding,
        function: &str,
        origin: impl Fn(Span) -> Span,
    ) -> Diagnostic {
        let related = finding.related.iter();
        Diagnostic {
            code: finding.code.to_owned(),
            severity: finding.severity,
            message: finding.message.clone(),
            function: function.to_owned(),
            snippet: None,
            place: self.place(origin(finding.span)),
            path: finding.path.clone(),
            topic: finding.topic,
            related: related
                .map(|(span, message)| Related {
                    message: message.clone(),
                    place: self.place(origin(*span)),
                })
                .collect(),
        }
    }
}
