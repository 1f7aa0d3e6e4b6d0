//! Findings as rustc shows them.

use std::io::IsTerminal;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use edgecase::{Diagnostic, Error, Place, Severity};

use crate::file::File;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

impl File {
    /// Why a command could not work.
    pub fn refuse(&self, error: &Error) -> String {
        self.render(std::slice::from_ref(error.diagnostic()), &std::io::stderr())
    }

    /// In colour if `stream` is a terminal.
    pub fn render(&self, findings: &[Diagnostic], stream: &impl IsTerminal) -> String {
        let is_styled = stream.is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let renderer = if is_styled { Renderer::styled() } else { Renderer::plain() };
        findings.iter().map(|finding| self.render_one(finding, &renderer) + "\n\n").collect()
    }

    fn render_one(&self, finding: &Diagnostic, renderer: &Renderer) -> String {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(&finding.message);
        if finding.code == "usage" {
            return renderer.render(&[annotate_snippets::Group::with_title(title)]);
        }
        // The renderer reads all the text that it is given, so it gets only the lines that matter.
        let places =
            || finding.related.iter().map(|related| &related.place).chain([&finding.place]);
        let first = places().min_by_key(|place| place.bytes.start).unwrap_or(&finding.place);
        let start = self.text[..first.bytes.start].rfind(LINE_ENDS).map_or(0, |at| at + 1);
        let line_end = |place: &Place| {
            self.text[place.bytes.start..]
                .find(LINE_ENDS)
                .map_or(self.text.len(), |at| place.bytes.start + at)
        };
        let end = places().map(line_end).max().unwrap_or(start);
        let range =
            |place: &Place| place.bytes.start - start..place.bytes.end.min(line_end(place)) - start;
        let related = finding.related.iter().map(|related| {
            AnnotationKind::Context.span(range(&related.place)).label(&related.message)
        });
        let snippet = Snippet::source(with_line_feeds(&self.text[start..end]))
            .path(&self.name)
            .line_start(first.line);
        let snippet = snippet
            .annotation(AnnotationKind::Primary.span(range(&finding.place)))
            .annotations(related);
        let path = describe_path(&finding.path);
        let note = (!finding.function.is_empty())
            .then(|| Level::NOTE.message(format!("in `{}`{path}", finding.function)));
        renderer.render(&[title.id(&finding.code).element(snippet).elements(note)])
    }
}

/// The renderer does not end a line at a carriage return alone. Offsets stay as they are.
fn with_line_feeds(text: &str) -> String {
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

/// Of a long path only both ends are worth reading. JSON has all of it.
fn describe_path(blocks: &[String]) -> String {
    const END: usize = 12;
    match blocks.len() {
        0 | 1 => String::new(),
        count if count <= 3 * END => format!(", on the path {}", blocks.join(" → ")),
        count => {
            let [start, end] =
                [&blocks[..END], &blocks[count - END..]].map(|blocks| blocks.join(" → "));
            format!(", on the path {start} → ({} more) → {end}", count - 2 * END)
        }
    }
}
