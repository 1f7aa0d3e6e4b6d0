//! Carries a survey over an edit inside one function, without a new search of the whole text.

use super::{FunctionSummary, Survey};
use crate::api::link::fits_the_page;
use crate::dialect::{Dialect, mir};
use crate::document::hints::run_line;
use crate::document::memo::Memo;
use crate::document::{BySnippet, Document, Options};
use crate::text::{Difference, Span};
use crate::triage::paste;

impl Survey {
    /// The survey of `new`, from this one of `old`. None unless both are one tidy module, and differ only
    /// inside a function.
    pub(in crate::page) fn after_edit(
        mut self,
        old: &str,
        new: &str,
        memo: &mut Memo,
    ) -> Option<Survey> {
        let [piece] = self.pieces[..] else { return None };
        let is_module = piece.is_all_of(old) && piece.dialect != Dialect::Cpp && !self.has_log;
        if !is_module || !self.complaints.is_empty() || self.failure.is_some() {
            return None;
        }
        fits_the_page(new).ok()?;

        let edit = Difference::between(old, new);
        let index = self.functions.iter().position(|function| edit.old.end < function.span.end)?;
        let span = Some(self.functions[index].span).filter(|span| span.start < edit.old.start)?;
        let [before, after] = [&old[span.range()], &new[edit.moved(span).range()]];
        let are_plain = is_plain(before, piece.dialect) && is_plain(after, piece.dialect);
        if !are_plain || mir::llc_command(before) != mir::llc_command(after) {
            return None;
        }

        let whole = Span::new(0, new.len());
        (self.pieces[0].span, self.snippets[0].span) = (whole, whole);
        self.sources.iter_mut().for_each(|source| *source = edit.moved(*source));
        let (document, number) = self.document(new);
        let input = document.input(number).ok()?;
        let module = input.module();

        // With other functions, the text might be a log.
        let known = self.functions.iter().map(|known| (&known.name, edit.moved(known.span)));
        if !known.eq(module.outlines().iter().map(|outline| (&outline.name, outline.span))) {
            return None;
        }
        for function in &mut self.functions {
            function.span = edit.moved(function.span);
            function.source = Some(input.locator.utf16(function.span));
        }
        self.functions[index] = FunctionSummary::new(&input, &module, &module.outlines()[index]);

        (self.stages, self.idle_bugs, self.comparisons) = Default::default();
        self.run_passes(&document, &input, &module, BySnippet::new(), memo).ok()?;
        Some(self)
    }
}

/// Whether the text of one function holds nothing but code, so that it says nothing about the text around it.
fn is_plain(function: &str, dialect: Dialect) -> bool {
    let Ok(alone) = Document::read(function, &Options::default()) else { return false };
    matches!(alone.pieces[..], [piece] if piece.dialect == dialect && piece.is_all_of(function))
        && alone.suspect.is_none()
        && alone.complaints.is_empty()
        && paste::banners(function).is_empty()
        && run_line(function, dialect).is_empty()
}

#[test]
fn only_a_plain_edit_of_one_function_keeps_the_survey() {
    let old = "define i32 @a() {\n  ret i32 1\n}\n\ndefine i32 @b() {\n  ret i32 2\n}\n";
    let is_kept = |new: &str| {
        let memo = &mut Memo::default();
        let survey = Survey::new(old, &Options::default(), false, memo);
        survey.after_edit(old, &old.replace("ret i32 1", new), memo).is_some()
    };

    assert!(is_kept("ret i32 10") && is_kept("ret i3"));
    for new in ["```", "ret i32\u{a0}1", "}\ndefine i32 @b() {", "; *** IR Dump After X on a ***"] {
        assert!(!is_kept(new), "{new}");
    }
}
