//! From a paste and the options to a module, and from places in the module back to the paste.

use serde::{Deserialize, Serialize};

use super::diagnostic::Locator;
use super::{Diagnostic, Error, Place};
use crate::cpp::{self, Lowered};
use crate::dialect::{Dialect, Module};
use crate::pass::{Bug, Pass, Pipeline};
use crate::text::{Finding, Span};
use crate::triage::paste::{self, Paste, Snippet};

/// The most bytes of text that any function here reads.
pub const MAX_INPUT: usize = 256 << 20;

/// What to do with a text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// Told from the text unless it is given.
    pub dialect: Option<Dialect>,
    pub passes: Vec<Pass>,
    pub bugs: Vec<Bug>,
    /// Leave all other functions alone. The symbol, or the readable name with or without its parameters.
    pub function: Option<String>,
    /// Which piece of code in a longer paste, counting from 1.
    pub snippet: Option<usize>,
}

impl Options {
    pub(crate) fn pipeline(&self) -> Pipeline<'_> {
        Pipeline { passes: &self.passes, bugs: &self.bugs }
    }
}

pub(crate) fn fits(text: &str) -> Result<(), Error> {
    let refusal =
        || Error::usage(format!("the input is larger than the limit of {} MiB", MAX_INPUT >> 20));
    if text.len() > MAX_INPUT { Err(refusal()) } else { Ok(()) }
}

pub(crate) fn read_paste(pasted: &str, dialect: Option<Dialect>) -> Result<Paste<'_>, Error> {
    fits(pasted)?;
    paste::read(pasted, dialect).map_err(|finding| Error::at(pasted, &finding))
}

/// One snippet of a paste, ready to be parsed.
pub(crate) struct Input<'a> {
    pub snippet: Snippet<'a>,
    /// The function that a crash in the paste names.
    pub suspect: Option<String>,
    pub locator: Locator<'a>,
    /// How many snippets the caller had to choose from.
    pub count: usize,
    lowered: Option<Lowered>,
}

impl<'a> Input<'a> {
    /// Also makes sure that the passes fit.
    pub fn read(pasted: &'a str, options: &Options) -> Result<Self, Error> {
        let Paste { mut snippets, function, .. } = read_paste(pasted, options.dialect)?;
        let (number, count) = (options.snippet.unwrap_or(1), snippets.len());
        if !(1..=count).contains(&number) {
            return Err(Error::usage(format!(
                "there is no snippet {number}: the text has {count}, counting from 1"
            )));
        }
        let fit = |input: Self| match options.pipeline().fits(input.snippet.dialect) {
            Ok(()) => Ok(Input { count, ..input }),
            Err(finding) => Err(input.refuse(&finding)),
        };
        Input::new(pasted, snippets.swap_remove(number - 1), function).and_then(fit).map_err(
            |error| {
                let mut refusal = error.diagnostic().clone();
                if count > 1 && options.snippet.is_none() {
                    refusal.message += &format!(
                        ". This is the first of {count} snippets: `--snippet` chooses another"
                    );
                }
                refusal.into()
            },
        )
    }

    pub fn new(
        pasted: &'a str,
        snippet: Snippet<'a>,
        suspect: Option<String>,
    ) -> Result<Self, Error> {
        let mut input =
            Input { snippet, suspect, locator: Locator::new(pasted), count: 1, lowered: None };
        if input.snippet.dialect == Dialect::Cpp {
            input.lowered =
                Some(cpp::lower(input.text()).map_err(|finding| input.refuse(&finding))?);
        }
        Ok(input)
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
        self.locator.diagnose(finding, function, |span| self.origin(span))
    }

    pub fn refuse(&self, finding: &Finding) -> Error {
        self.diagnose(finding, "").into()
    }
}

/// The index of the function that the user calls `name`.
pub(crate) fn find_function(module: &Module<'_>, name: &str) -> Result<usize, Error> {
    let (outlines, symbol) = (module.outlines(), name.trim_start_matches('@').trim_matches('"'));
    let is_title = |title: String| title == name || title.split('(').next() == Some(name);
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
