//! Remembers what was made of each function, so that an edit inside one has only that one read again.
//!
//! The others stand only if they can have learnt nothing from the edited text: see [`crate::dialect::Gleanings`].

use super::input::Input;
use super::judge::{Detail, FunctionReport, FunctionResult, judge};
use super::outcomes::Outcomes;
use super::threads::on_all_cores;
use crate::dialect::{Dialect, Module};
use crate::pass::{Bug, Parsed, Pass, Pipeline};
use crate::text::{Difference, Span};

#[derive(Default)]
pub(crate) struct Memo {
    /// Of the module, with the span of each function.
    text: String,
    spans: Vec<Span>,
    premises: Option<Premises>,
    functions: Vec<FunctionResult>,
    /// For each function, whether the judgement of some function rests on its body.
    is_consulted: Vec<bool>,
}

/// What all judgements rest on, apart from the text outside of bodies.
#[derive(PartialEq)]
struct Premises {
    dialect: Dialect,
    pipelines: Vec<(Vec<Pass>, Vec<Bug>)>,
    facts: String,
}

impl Memo {
    /// One result for each function of `module`, with its output. If only an edited function was read, also its
    /// outcomes, since it is likely to be shown next.
    pub fn judge_all(
        &mut self,
        input: &Input<'_>,
        module: &Module<'_>,
        pipelines: &[Pipeline<'_>],
    ) -> (&[FunctionResult], Option<Outcomes>) {
        let spans: Vec<Span> = module.outlines().iter().map(|outline| outline.span).collect();
        let premises = Some(Premises {
            dialect: input.snippet.dialect,
            pipelines: pipelines.iter().map(|it| (it.passes.into(), it.bugs.into())).collect(),
            facts: module.facts(),
        });

        let edit = Difference::between(&self.text, input.text());
        let mut edited = None;
        match self.edited_body(edit, &spans, module).filter(|_| premises == self.premises) {
            Some(index) => {
                self.functions.iter_mut().for_each(|function| follow(function, edit));
                self.functions[index] = Parsed::new(module, index).map(|parsed| {
                    let outcomes = edited.insert(Outcomes::new(module, parsed, pipelines));
                    let report = |outcome| FunctionReport::new(module, outcome, Detail::Output);
                    outcomes.each.iter().map(report).collect()
                });
            }
            None => {
                let judge = |index| judge(input, module, index, pipelines, Detail::Output);
                self.functions = on_all_cores(0..spans.len(), judge);
                self.is_consulted = vec![false; spans.len()];
            }
        }

        for (index, is_consulted) in self.is_consulted.iter_mut().enumerate() {
            *is_consulted |= module.was_consulted(index);
        }
        self.text.replace_range(edit.old.range(), &input.text()[edit.new.range()]);
        (self.spans, self.premises) = (spans, premises);
        (&self.functions, edited)
    }

    /// The function whose body holds all of `edit`, if no other is affected. `spans` are those of `module`.
    fn edited_body(&self, edit: Difference, spans: &[Span], module: &Module<'_>) -> Option<usize> {
        if !self.spans.iter().map(|&span| edit.moved(span)).eq(spans.iter().copied()) {
            return None;
        }
        let index = spans.iter().position(|span| edit.new.end < span.end)?;
        Some(index)
            .filter(|_| module.body_start(index) <= edit.new.start && !self.is_consulted[index])
    }
}

fn follow(function: &mut FunctionResult, edit: Difference) {
    match function {
        Ok(parts) => {
            let findings = parts.iter_mut().flat_map(|part| &mut part.findings);
            findings.for_each(|finding| finding.relocate(|span| edit.moved(span)));
        }
        Err(finding) => finding.relocate(|span| edit.moved(span)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Document, Options};
    use crate::text::Finding;

    /// The functions that are read after `old` in `text` has been replaced.
    fn read_again(text: &str, old: &str, new: &str) -> Vec<usize> {
        assert!(text.contains(old));
        let mut memo = Memo::default();
        let stale = || Err(Finding::syntax(Span::default(), "stale"));
        for text in [text, &text.replacen(old, new, 1)] {
            memo.functions.fill_with(stale);
            let input = Document::read(text, &Options::default()).unwrap().input(1).unwrap();
            memo.judge_all(&input, &input.module(), &[Pipeline::NONE]);
        }
        let is_stale =
            |it: &FunctionResult| it.as_ref().is_err_and(|found| found.message == "stale");
        (0..memo.functions.len()).filter(|&index| !is_stale(&memo.functions[index])).collect()
    }

    const LLVM: &str = "@g = global i32 0\n\
        define i32 @_Z1av() {\n  ret i32 1\n}\n\
        define i32 @b(i32 %x) nounwind {\n  %s = alloca %struct.S\n  ret i32 2\n}\n\
        define i32 @c() {\n  ret i32 3\n}\n";

    #[test]
    fn an_edit_in_a_body_reads_only_that() {
        assert_eq!(read_again(LLVM, "i32 2", "i32 22"), [1]);
        assert_eq!(read_again(LLVM, "i32 2", "i32 ("), [1]);

        let cir = "cir.func @a() {\n  cir.return\n}\ncir.func @b() {\n  cir.unreachable\n}\n";
        assert_eq!(read_again(cir, "cir.unreachable", "cir.trap"), [1]);
        let sil = "sil @a : $() -> () {\nbb0:\n  unreachable\n}\nsil @b : $() -> () {\nbb1:\n  unreachable\n}\n";
        assert_eq!(read_again(sil, "bb1", "bb2"), [1]);
        let mir = "---\nname: a\nbody: |\n  bb.0:\n    RET 1\n...\n---\nname: b\nbody: |\n  bb.0:\n    RET 2\n...\n";
        assert_eq!(read_again(mir, "RET 1", "RET 0"), [0]);
    }

    #[test]
    fn what_others_may_see_reads_all() {
        let destroys = "call void @_ZN1SD1Ev(ptr %s)\n  ret i32 2";
        for (old, new) in [("global i32", "global i8"), (" nounwind", ""), ("ret i32 2", destroys)]
        {
            assert_eq!(read_again(LLVM, old, new), [0, 1, 2], "{new}");
        }
        assert_eq!(
            read_again(LLVM, "i32 2\n}\n", "i32 2\n}\ndefine void @d() {\n}\n"),
            [0, 1, 2, 3]
        );

        // What a callee does with an object is taken from its body.
        let cir = "!S = !cir.record<struct \"S\" {!s32i}>\n\
            cir.func private @_ZN1SC1Ev(!cir.ptr<!S>)\ncir.func private @_ZN1SD1Ev(!cir.ptr<!S>)\n\
            cir.func @a(%arg0: !cir.ptr<!S>) {\n  cir.trap\n}\n\
            cir.func @b() {\n  %0 = cir.alloca !S, !cir.ptr<!S>, [\"s\", init]\n\
              cir.call @_ZN1SC1Ev(%0) : (!cir.ptr<!S>) -> ()\n  cir.call @a(%0) : (!cir.ptr<!S>) -> ()\n  cir.return\n}\n";
        assert_eq!(read_again(cir, "cir.trap", "cir.return"), [0, 1]);
    }
}
