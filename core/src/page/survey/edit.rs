//! Carries a survey over an edit inside one function, without a new search of the whole text.

use super::{FunctionSummary, Survey};
use crate::api::link::fits_the_page;
use crate::dialect::{Dialect, Module, mir};
use crate::document::hints::run_line;
use crate::document::input::Input;
use crate::document::memo::Memo;
use crate::document::{BySnippet, Document, Options};
use crate::text::{Difference, Span, splice};
use crate::triage::paste;

impl Survey {
    /// Moves its places to where they lie once `place` in `old` holds `insert`. None unless both texts are one
    /// tidy module, and differ only inside a function. It has to [catch up](Self::catch_up) before it is shown.
    pub(in crate::page) fn follow(
        mut self,
        old: &str,
        place: Span,
        insert: &str,
    ) -> Option<Survey> {
        let [piece] = self.pieces[..] else { return None };
        let is_module = piece.is_all_of(old) && piece.dialect != Dialect::Cpp && !self.has_log;
        if !is_module || !self.complaints.is_empty() || self.failure.is_some() {
            return None;
        }
        let length = old.len() - place.range().len() + insert.len();
        fits_the_page(length).ok()?;

        let index = self.functions.iter().position(|function| place.end < function.span.end)?;
        let (span, is_again) = (self.functions[index].span, self.edited == Some(index));
        if place.start <= span.start || self.is_behind && !is_again {
            return None;
        }
        let before = &old[span.range()];
        let within = Span { start: place.start - span.start, end: place.end - span.start };
        let after = &splice(before, [(within, insert)]);
        let was_plain = is_again || is_plain(before, piece.dialect);
        if !was_plain
            || !is_plain(after, piece.dialect)
            || mir::llc_command(before) != mir::llc_command(after)
        {
            return None;
        }

        let new = Span { end: place.start + insert.len() as u32, ..place };
        let edit = Difference { old: place, new };
        let whole = Span::new(0, length);
        (self.pieces[0].span, self.snippets[0].span) = (whole, whole);
        self.sources.iter_mut().for_each(|source| *source = edit.moved(*source));
        self.functions.iter_mut().for_each(|function| function.span = edit.moved(function.span));
        Some(Survey { edited: Some(index), is_behind: true, ..self })
    }

    /// Runs the passes again if there has been an edit. False if it takes a new survey.
    pub(in crate::page) fn catch_up(
        &mut self,
        document: &Document<'_>,
        input: &Input<'_>,
        module: &Module<'_>,
        memo: &mut Memo,
    ) -> bool {
        let Some(index) = self.edited.filter(|_| self.is_behind) else { return true };

        // With other functions, the text might be a log.
        let known = self.functions.iter().map(|known| (&known.name, known.span));
        if !known.eq(module.outlines().iter().map(|outline| (&outline.name, outline.span))) {
            return false;
        }
        for function in &mut self.functions {
            function.source = Some(input.locator.utf16(function.span));
        }
        self.functions[index] = FunctionSummary::new(input, module, &module.outlines()[index]);

        (self.stages, self.idle_bugs, self.comparisons, self.is_behind) = Default::default();
        self.run_passes(document, input, module, BySnippet::new(), memo).is_ok()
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
        let at = old.find("ret i32 1").unwrap();
        let moved = survey.follow(old, Span::new(at, at + "ret i32 1".len()), new);
        moved.is_some_and(|mut survey| {
            let text = old.replace("ret i32 1", new);
            let (document, number) = survey.document(&text);
            let input = document.input(number).unwrap();
            survey.catch_up(&document, &input, &input.module(), memo)
        })
    };

    assert!(is_kept("ret i32 10") && is_kept("ret i3"));
    for new in ["```", "ret i32\u{a0}1", "}\ndefine i32 @b() {", "; *** IR Dump After X on a ***"] {
        assert!(!is_kept(new), "{new}");
    }
}
