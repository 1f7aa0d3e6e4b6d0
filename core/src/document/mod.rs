//! A text as the user gave it, with its snippets and its stages. The command and the page both ask here.
//!
//! A [`Document`] finds the snippets, and opens each as an [`Input`]. A [`Report`] has the findings on one
//! or on all of them. A [`version::Version`] is one function at one stage, ready to be drawn.

pub mod comparisons;
mod decode;
pub mod diagnostic;
pub mod hints;
pub mod input;
pub mod judge;
pub mod memo;
mod options;
pub mod outcomes;
pub mod pair;
mod repeats;
pub mod report;
pub mod state;
pub mod threads;
pub mod version;

use std::collections::BTreeMap;

pub use comparisons::StageVerdict;
pub(crate) use decode::within_limit;
pub use decode::{MAX_INPUT, decode_text};
use diagnostic::Locator;
pub use diagnostic::{Diagnostic, Error, Place, Related};
use input::{Input, find_function};
use judge::Detail;
pub use options::Options;
pub use report::{Report, Step};

use crate::pass::Pipeline;
use crate::text::Severity;
use crate::triage::paste::complaints::{Complaint, complaints};
use crate::triage::paste::{self, Piece};

/// The report on each snippet, by its number, or why it was refused.
pub(crate) type BySnippet = BTreeMap<usize, Result<Report, Error>>;

pub(crate) struct Document<'a> {
    pub text: &'a str,
    pub locator: Locator<'a>,
    /// The snippets, in the order of the text. Never empty.
    pub pieces: Vec<Piece>,
    /// The function that a crash in the text names.
    pub suspect: Option<String>,
    /// What the compiler's own verifier says in the text.
    pub complaints: Vec<Complaint>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str, options: &Options) -> Result<Self, Error> {
        within_limit(text.len())?;
        let paste = match (options.dialect, options.snippet) {
            (Some(dialect), None) => paste::read_whole(text, dialect),
            (dialect, _) => paste::read(text, dialect),
        };
        let paste = paste.map_err(|refusal| Error::usage(hints::advise(refusal, text)))?;
        Ok(Document {
            text,
            locator: Locator::new(text),
            complaints: complaints(text, paste.function.as_deref(), || paste.pieces.clone()),
            pieces: paste.pieces,
            suspect: paste.function,
        })
    }

    /// Snippet `number`, counting from 1.
    pub fn input(&self, number: usize) -> Result<Input<'a>, Error> {
        let snippet = self.pieces[number - 1].snippet(self.text);
        let input = Input::open(self.locator.clone(), snippet)?;
        let own = self.complaints.iter().filter_map(|Complaint { finding, about }| {
            Some((about.filter(|about| about.piece == number - 1)?.outline, finding.clone()))
        });
        let (suspect, complaints) = (self.suspect.clone(), own.collect());
        Ok(Input { number: Some(number), suspect, complaints, ..input })
    }

    /// The numbers of the snippets that `options` leave to choose from.
    pub fn numbers(&self, options: &Options) -> Result<Vec<usize>, Error> {
        let count = self.pieces.len();
        match options.snippet {
            None => Ok((1..=count).collect()),
            Some(number) if (1..=count).contains(&number) => Ok(vec![number]),
            Some(number) => Err(Error::usage(format!(
                "there is no snippet {number}: the text has {count}, counting from 1"
            ))),
        }
    }

    /// Those of [`Self::numbers`] that the passes read. Never empty.
    pub fn fitting(&self, options: &Options) -> Result<Vec<usize>, Error> {
        let numbers = self.numbers(options)?;
        let fit = |number: usize| options.pipeline().fits(self.pieces[number - 1].dialect);
        let fitting: Vec<_> =
            numbers.iter().copied().filter(|&number| fit(number).is_ok()).collect();
        if fitting.is_empty() {
            fit(numbers[0]).map_err(|misfit| Error::usage(misfit.message))?;
        }
        Ok(fitting)
    }

    /// The passes of `options` if they read snippet `number`, and else none.
    pub fn pipeline<'o>(&self, number: usize, options: &'o Options) -> Pipeline<'o> {
        let fits = options.pipeline().fits(self.pieces[number - 1].dialect).is_ok();
        if fits { options.pipeline() } else { Pipeline::NONE }
    }

    /// What `attempt` makes of the first snippet that the passes read and on which it succeeds. If there is
    /// none, the first failure.
    pub fn first<T>(
        &self,
        options: &Options,
        mut attempt: impl FnMut(Input<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut failure = None;
        for number in self.fitting(options)? {
            match self.input(number).and_then(&mut attempt) {
                Ok(answer) => return Ok(answer),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
        Err(failure.expect("some snippet fits"))
    }

    /// The findings on every snippet, each after the passes if they read it. One that is refused is a note,
    /// as long as another is read.
    pub fn check(&self, options: &Options) -> Result<Report, Error> {
        let fitting = self.fitting(options)?;
        let mut reports = self.check_each(options)?;

        // It would be no answer to a question about a pass, if that pass ran nowhere.
        if fitting.iter().all(|number| reports[number].is_err()) {
            return reports.remove(&fitting[0]).expect("it was checked");
        }
        if options.function.is_some() {
            reports.retain(|_, report| !report.as_ref().is_err_and(Error::is_usage));
        }
        Ok(self.combine(reports))
    }

    pub fn check_each(&self, options: &Options) -> Result<BySnippet, Error> {
        let numbers = self.numbers(options)?;
        let reports = threads::on_all_cores(0..numbers.len(), |index| {
            let input = self.input(numbers[index])?;
            let pipeline = self.pipeline(numbers[index], options);
            report::report(&input, options.function.as_deref(), pipeline, Detail::Findings)
        });
        Ok(numbers.into_iter().zip(reports).collect())
    }

    pub fn combine(&self, reports: BySnippet) -> Report {
        let mut whole = Report { snippets: self.pieces.len(), ..Report::default() };
        for (number, report) in reports {
            match report {
                Ok(report) => whole.absorb(report),
                Err(error) => whole.refuse(self.note_on_refusal(number, &error)),
            }
        }

        let without_code = self.complaints.iter().filter(|complaint| complaint.about.is_none());
        let place =
            |complaint: &Complaint| self.locator.diagnose(&complaint.finding, "", |span| span);
        whole.findings.extend(without_code.map(place));
        whole.counted()
    }

    fn note_on_refusal(&self, number: usize, error: &Error) -> Diagnostic {
        let mut note = error.diagnostic().clone();
        if error.is_usage() {
            note.place = self.locator.place(self.pieces[number - 1].span);
        }
        note.message = format!("snippet {number} is not checked: {}", note.message);
        Diagnostic {
            code: "not-checked".into(),
            severity: Severity::Note,
            snippet: Some(number),
            ..note
        }
    }

    /// The snippet to show: the one that a verifier complains of, the first with an error among `findings`,
    /// the first with the function that is asked for or that a crash names, or the first with any function.
    pub fn opening(&self, options: &Options, findings: &[Diagnostic]) -> Result<Input<'a>, Error> {
        let errors = findings.iter().filter(|found| found.is_error() && !found.is_unreadable());
        let complaint = findings.iter().filter(|found| found.is_complaint());
        if let Some(number) = complaint.chain(errors).find_map(|found| found.snippet) {
            return self.input(number);
        }

        let with = |name: Option<&str>| {
            self.first(options, |input| {
                let module = input.module();
                match name {
                    Some(name) => _ = find_function(&module, name)?,
                    None => input.some_function(&module)?,
                }
                drop(module);
                Ok(input)
            })
        };
        match (&options.function, &self.suspect) {
            (Some(name), _) => with(Some(name)),
            (None, Some(suspect)) => with(Some(suspect)).or_else(|_| with(None)),
            (None, None) => with(None),
        }
    }
}
