//! Both ends of a compile by Clang, which the page runs itself: the program that goes in, and the way from
//! the IR that comes out back to the text in the editor.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::source::source_line;
use crate::api::Diagnostic;
use crate::cpp;
use crate::dialect::{Authorship, Dialect, Locations};
use crate::document::diagnostic::Locator;
use crate::document::version::Version;
use crate::graph::SourceLine;
use crate::ir::{Function, OpId, Props};
use crate::text::{Line, Span, lines};
use crate::triage::paste;

/// What Clang is given.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct Program {
    pub language: Language,
    /// Its lines and columns are those of the text.
    pub code: String,
}

/// By the names of Clang's `-x`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Language {
    #[serde(rename = "c")]
    C,
    #[serde(rename = "c++")]
    Cpp,
    #[serde(rename = "ir")]
    Ir,
}

impl Program {
    /// That of `snippet`, or else the first. Where none is found, Clang gets all of the text to judge.
    pub fn of(text: &str, dialect: Option<Dialect>, snippet: Option<usize>) -> Program {
        let pieces = paste::read(text, dialect).map(|paste| paste.pieces).unwrap_or_default();
        let asked = snippet.and_then(|number| pieces.get(number.checked_sub(1)?));
        let mut fitting = asked.into_iter().chain(&pieces);
        let piece = fitting.find(|piece| matches!(piece.dialect, Dialect::Cpp | Dialect::Llvm));

        let is_whole = dialect.is_some() && snippet.is_none() && !text.contains("```");
        let code = match piece {
            Some(&piece) if !is_whole => paste::program(text, piece, &pieces),
            _ => text.to_owned(),
        };
        let language = match piece {
            Some(piece) if piece.dialect == Dialect::Llvm => Language::Ir,
            _ if cpp::is_c(&code) => Language::C,
            _ => Language::Cpp,
        };
        Program { language, code }
    }
}

/// Where in the source the things of the stage on show are written.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Written {
    /// Each function that the source defines, with the range of its statements.
    pub functions: Vec<(String, [u32; 2])>,
    pub findings: Vec<WrittenFinding>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct WrittenFinding {
    /// Where the finding starts in the IR.
    pub from: u32,
    pub line: usize,
    pub range: [u32; 2],
}

/// The text that some IR is known to be compiled from.
pub(super) struct Origin<'a> {
    lines: Vec<Line<'a>>,
    locator: Locator<'a>,
}

impl<'a> Origin<'a> {
    pub fn new(source: &'a str) -> Self {
        let lines = lines(source, Span::new(0, source.len())).collect();
        Origin { lines, locator: Locator::new(source) }
    }

    /// Code from a header has none.
    pub fn source_lines(&self, version: &Version<'_>) -> FxHashMap<OpId, SourceLine> {
        let locations = Locations::new(Dialect::Llvm, version.input.text());
        self.located(&version.function, &locations).collect()
    }

    pub fn written(&self, version: &Version<'_>, findings: &[Diagnostic]) -> Written {
        let (input, module) = (version.input, version.module);
        let locations = Locations::new(Dialect::Llvm, input.text());
        let mut written = Written::default();

        for (index, outline) in module.outlines().iter().enumerate() {
            let own = findings.iter().filter(|finding| finding.function == outline.name);
            let is_library =
                Authorship::of(Dialect::Llvm, input.text(), outline) == Authorship::Compiler;
            if is_library && own.clone().next().is_none() {
                continue;
            }
            let Ok(f) = module.parse(index) else { continue };
            let places: Vec<(usize, usize, [u32; 2])> = (self.located(&f, &locations))
                .filter_map(|(op, line)| {
                    Some((input.origin(f[op].span).start as usize, line.number, line.text?.1))
                })
                .collect();

            let ranges = places.iter().map(|place| place.2);
            let (Some(first), Some(last)) = (ranges.clone().min(), ranges.max()) else { continue };
            written.functions.push((outline.name.clone(), [first[0], last[1]]));

            // An op without a location goes with the one before it.
            for Diagnostic { place, .. } in own {
                let after = places.partition_point(|&(start, ..)| start <= place.bytes.start);
                let (_, line, range) = places[after.saturating_sub(1)];
                written.findings.push(WrittenFinding { from: place.from, line, range });
            }
        }
        written
    }

    fn located(
        &self,
        f: &Function,
        locations: &Locations<'_>,
    ) -> impl Iterator<Item = (OpId, SourceLine)> {
        let ops = f.walk(f.body()).filter(|&op| !f[op].is(Props::DEBUG));
        ops.filter_map(|op| {
            let location = locations.of(&f[op]).filter(|at| locations.is_in_main_file(at))?;
            Some((op, source_line(location.line, &self.lines, &self.locator)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::{Playground, Question};

    #[test]
    fn a_program_keeps_its_lines_and_columns() {
        let report = "It is wrong:\n\n> int f(int x) {\n>   return x;\n> }\n\nThat is all.\n";
        let Program { language, code } = Program::of(report, None, None);
        assert_eq!(code, "\n\n  int f(int x) {\n    return x;\n  }\n");
        assert_eq!(language, Language::C);

        let fenced = "With this:\n```\n#define T template <class A>\nT\nA f(A);\n```\n";
        let Program { language, code } = Program::of(fenced, None, None);
        assert_eq!(code, "\n\n#define T template <class A>\nT\nA f(A);\n");
        assert_eq!(language, Language::Cpp);
    }

    #[test]
    fn only_code_of_the_main_file_leads_back_to_the_source() {
        let ir = "source_filename = \"a.c\"\n\
            define i32 @f() {\n  %x = add i32 %x, 1, !dbg !1\n  ret i32 %x\n}\n\
            define i32 @g() {\n  ret i32 0, !dbg !2\n}\n\
            !1 = !DILocation(line: 2, column: 3, scope: !3)\n\
            !2 = !DILocation(line: 2, column: 3, scope: !4)\n\
            !3 = distinct !DISubprogram(name: \"f\", file: !5)\n\
            !4 = distinct !DISubprogram(name: \"g\", file: !6)\n\
            !5 = !DIFile(filename: \"a.c\", directory: \"/\")\n\
            !6 = !DIFile(filename: \"g.h\", directory: \"/\")\n";
        let mut playground = Playground::new(ir);
        let source = Some("// é\n  return x + 1;\n".to_owned());
        let view = playground.view(&Question { source, ..Question::default() });

        let written = view.written.unwrap();
        assert_eq!(written.functions, [("f".to_owned(), [5, 20])]);
        assert_eq!((written.findings[0].line, written.findings[0].range), (2, [5, 20]));
        let shown = view.inspection.unwrap();
        assert!(shown.appendix.get(shown.picture.blocks[0].svg).contains("return x + 1;"));
    }
}
