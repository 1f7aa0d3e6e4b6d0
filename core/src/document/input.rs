//! One snippet of a document as a module, and the way from places in the module back to the text.

use super::diagnostic::Locator;
use super::{Diagnostic, Error, Place};
use crate::cpp::{self, Lowered};
use crate::dialect::{Authorship, Dialect, Module, demangle};
use crate::text::{Finding, Span};
use crate::triage::paste::{self, Snippet};

/// One snippet, ready to be parsed.
pub(crate) struct Input<'a> {
    pub snippet: Snippet<'a>,
    /// Counting from 1. A stage of a log has none.
    pub number: Option<usize>,
    /// The function that a crash in the text names.
    pub suspect: Option<String>,
    /// What the compiler's own verifier says, each with the index of its function.
    pub complaints: Vec<(usize, Finding)>,
    pub locator: Locator<'a>,
    pub lowered: Option<Lowered>,
}

impl<'a> Input<'a> {
    /// Fails on C++ that cannot be lowered.
    pub fn open(locator: Locator<'a>, snippet: Snippet<'a>) -> Result<Self, Error> {
        let complaints = Vec::new();
        let mut input =
            Input { snippet, number: None, suspect: None, complaints, locator, lowered: None };
        if input.snippet.dialect == Dialect::Cpp {
            input.lowered =
                Some(cpp::lower(input.text()).map_err(|finding| input.refuse(&finding))?);
        }
        Ok(input)
    }

    /// Fails if `module` has no function with a body, since there is then nothing to judge.
    pub fn some_function(&self, module: &Module<'_>) -> Result<(), Error> {
        if !module.outlines().is_empty() {
            return Ok(());
        }
        let dialect = self.snippet.dialect;
        Err(match paste::strays(self.text(), dialect, &[]).first() {
            Some(stray) => self.refuse(&Finding::syntax(stray.span, &stray.message)),
            None => Error::usage(format!("this {} has no function with a body", dialect.title())),
        })
    }

    /// The function to show when none is asked for: the one that a verifier or a crash names, or the first
    /// with an error among `findings`, or the first of the user's own that can be read.
    pub fn opening_function(
        &self,
        module: &Module<'_>,
        findings: &[Diagnostic],
    ) -> Result<usize, Error> {
        self.some_function(module)?;
        let outlines = module.outlines();
        let suspect = self.suspect.as_deref().and_then(|name| find_function(module, name).ok());
        let suspect = self.complaints.first().map(|&(index, _)| index).or(suspect);

        let errors =
            findings.iter().filter(|found| found.is_error() && found.snippet == self.number);
        let (unreadable, faults): (Vec<_>, Vec<_>) =
            errors.partition(|error| error.is_unreadable());
        let faulty = faults
            .iter()
            .find_map(|fault| outlines.iter().position(|outline| outline.name == fault.function));

        // A C++ program starts with its constructors, and what it is about is usually the longest.
        let readable = (0..outlines.len())
            .filter(|&index| unreadable.iter().all(|error| error.function != outlines[index].name));
        let plain = if self.snippet.dialect == Dialect::Cpp {
            readable.rev().max_by_key(|&index| outlines[index].span.range().len())
        } else {
            // It takes demangling, so the search stops at the first of the user's.
            let author = |&index: &usize| {
                Authorship::of(self.snippet.dialect, self.text(), &outlines[index])
            };
            let own = readable.clone().find(|index| author(index) == Authorship::User);
            own.or_else(|| readable.min_by_key(author))
        };
        Ok(suspect.or(faulty).or(plain).unwrap_or(0))
    }

    pub fn complaints_about(&self, function: usize) -> impl Iterator<Item = &Finding> {
        self.complaints.iter().filter(move |(index, _)| *index == function).map(|(_, said)| said)
    }

    /// The IR: for C++, the ClangIR made from it.
    pub fn text(&self) -> &str {
        self.lowered.as_ref().map_or(self.snippet.source.text(), |lowered| &lowered.cir)
    }

    pub fn module(&self) -> Module<'_> {
        Module::open(self.snippet.dialect, self.text())
    }

    /// From a span of [`Self::text`] to the paste.
    pub fn origin(&self, span: Span) -> Span {
        self.snippet
            .source
            .origin(self.lowered.as_ref().map_or(span, |lowered| lowered.origin(span)))
    }

    pub fn place(&self, span: Span) -> Place {
        self.locator.place(self.origin(span))
    }

    pub fn diagnose(&self, finding: &Finding, function: &str) -> Diagnostic {
        let diagnostic = self.locator.diagnose(finding, function, |span| self.origin(span));
        Diagnostic { snippet: self.number, ..diagnostic }
    }

    pub fn refuse(&self, finding: &Finding) -> Error {
        self.diagnose(finding, "").into()
    }
}

/// Whether the user means `symbol` by `name`.
pub(super) fn is_called(symbol: &str, name: &str) -> bool {
    symbol == bare(name) || demangle(symbol).is_some_and(|title| is_title(&title, name))
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('@').trim_matches('"')
}

fn is_title(title: &str, name: &str) -> bool {
    title == name || title.split('(').next() == Some(name)
}

/// The index of the function that the user calls `name`.
pub(crate) fn find_function(module: &Module<'_>, name: &str) -> Result<usize, Error> {
    let (outlines, symbol) = (module.outlines(), bare(name));
    let is_title = |title: String| is_title(&title, name);
    let found = outlines.iter().position(|outline| outline.name == symbol);
    found
        .or_else(|| {
            outlines.iter().position(|outline| module.title(&outline.name).is_some_and(is_title))
        })
        .ok_or_else(|| {
            let mut names: Vec<_> =
                outlines.iter().take(8).map(|outline| format!("`{}`", outline.name)).collect();
            names.extend((outlines.len() > 8).then(|| format!("and {} more", outlines.len() - 8)));
            let others =
                if names.is_empty() { "none with a body".to_owned() } else { names.join(", ") };
            Error::usage(format!("there is no function `{name}`; the text has {others}"))
        })
}
