//! Shrinks a reproducer.

use super::{Error, Options};
use crate::dialect::Dialect;
use crate::document::Document;
use crate::document::input::find_function;
use crate::pass::Pipeline;
use crate::triage::reduce::{Oracle, Search};

/// Looks for a smaller text with the same finding about the same object, and no new error. It works one try
/// at a time, so that the caller can show progress and stop whenever the result is good enough.
///
/// ```
/// let text = "define i32 @f(i32 %a) {\n  %b = add i32 %a, 1\n  ret i32 %x\n}\n";
/// let mut reducer = edgecase::Reducer::new(text, &edgecase::Options::default(), "undefined-value")?;
/// while reducer.step() {}
/// assert_eq!(reducer.best(), "define i32 @f(i32 %a) {\n  ret i32 %x\n}\n");
/// # Ok::<(), edgecase::Error>(())
/// ```
pub struct Reducer {
    search: Search,
    tries: usize,
    lines_at_start: usize,
}

impl Reducer {
    /// Follows the first finding with `code` that [`check`](super::check) reports. C++ is reduced as its ClangIR,
    /// and a `miscompile` as a pair of `@src` and `@tgt`.
    pub fn new(text: &str, options: &Options, code: &str) -> Result<Reducer, Error> {
        let document = Document::read(text, options)?;
        if code == "miscompile" {
            let pair = document.first_wrong_pair(options)?;
            return Reducer::start(&pair, Dialect::Llvm, Pipeline::NONE, code, None);
        }

        let findings = document.check(options).map(|report| report.findings).unwrap_or_default();
        let number = findings
            .iter()
            .find(|finding| finding.code == code)
            .and_then(|finding| finding.snippet);
        let input = match number {
            Some(number) => document.input(number)?,
            None => document.opening(options, &findings)?,
        };
        let pipeline = document.pipeline(input.number.unwrap_or(1), options);

        let (module, text) = (input.module(), input.text());
        let index =
            options.function.as_ref().map(|name| find_function(&module, name)).transpose()?;
        let function = index.map(|index| module.outlines()[index].name.as_str());
        let dialect = if input.snippet.dialect == Dialect::Cpp {
            Dialect::Cir
        } else {
            input.snippet.dialect
        };
        Reducer::start(text, dialect, pipeline, code, function)
    }

    fn start(
        text: &str,
        dialect: Dialect,
        pipeline: Pipeline<'_>,
        code: &str,
        function: Option<&str>,
    ) -> Result<Reducer, Error> {
        let oracle = Oracle::new(text, dialect, pipeline, code, function).map_err(|mut codes| {
            codes.sort_unstable();
            codes.dedup();
            Error::usage(match codes.join("`, `") {
                _ if codes.is_empty() => format!("there is no `{code}` to keep, nor any other finding. Give the passes and switches that bring it out"),
                others => format!("there is no `{code}` to keep; the findings are `{others}`"),
            })
        })?;
        Ok(Reducer {
            search: Search::new(text, dialect, oracle),
            tries: 0,
            lines_at_start: text.lines().count(),
        })
    }

    /// Makes one try, which takes about as long as checking the best text twice. False when there are no more.
    pub fn step(&mut self) -> bool {
        self.tries += 1;
        self.search.step()
    }

    /// The smallest text so far. It always has the finding.
    pub fn best(&self) -> &str {
        self.search.best()
    }

    /// How many steps have been made.
    pub fn tries(&self) -> usize {
        self.tries
    }

    /// The lines of the code at the start, and of the best text.
    pub fn lines(&self) -> (usize, usize) {
        (self.lines_at_start, self.best().lines().count())
    }
}
