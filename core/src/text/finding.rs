use serde::Serialize;

use super::{Checks, MAX_NESTING, Source, Span};

/// How much a finding matters. Only errors change the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// Something wrong or worth knowing, in the user's terms. Names in the message stand in backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// The names of the blocks on a shortest path that shows it.
    pub path: Vec<String>,
    /// An exception leaves the function from the last block of the path, though no edge says so.
    pub unwinds_out: bool,
    /// Other places that matter, such as where the object was built.
    pub related: Vec<(Span, String)>,
    /// The checks that did not run to their end in this function.
    pub unfinished: Checks,
    /// For a note that many functions of a text may have. A report lists one for each topic.
    pub topic: Option<&'static str>,
}

impl Finding {
    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Finding {
        let (path, related, unfinished) = Default::default();
        Finding {
            code,
            severity: Severity::Error,
            message: message.into(),
            span,
            path,
            unwinds_out: false,
            related,
            unfinished,
            topic: None,
        }
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Finding {
        Finding { severity: Severity::Warning, ..Finding::error(code, span, message) }
    }

    pub fn note(code: &'static str, span: Span, message: impl Into<String>) -> Finding {
        Finding { severity: Severity::Note, ..Finding::error(code, span, message) }
    }

    /// The text does not tell enough. The verdict then leaves `checks` out for this function.
    pub fn not_checked(checks: Checks, span: Span, message: impl Into<String>) -> Finding {
        Finding { unfinished: checks, ..Finding::note("not-checked", span, message) }
    }

    pub fn syntax(span: Span, message: impl Into<String>) -> Finding {
        Finding::error("syntax", span, message)
    }

    pub fn too_deep(span: Span) -> Finding {
        Finding::error(
            "limit",
            span,
            format!("this nests deeper than the limit of {MAX_NESTING} levels"),
        )
    }

    pub fn on_path(mut self, blocks: impl IntoIterator<Item = impl Into<String>>) -> Finding {
        self.path = blocks.into_iter().map(Into::into).collect();
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Finding {
        self.related.push((span, label.into()));
        self
    }

    /// With its places moved from `source` to the paste that it was cut from.
    pub fn in_paste(mut self, source: &Source<'_>) -> Finding {
        self.relocate(|span| source.origin(span));
        self
    }

    pub fn relocate(&mut self, moved: impl Fn(Span) -> Span) {
        self.span = moved(self.span);
        self.related.iter_mut().for_each(|related| related.0 = moved(related.0));
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
