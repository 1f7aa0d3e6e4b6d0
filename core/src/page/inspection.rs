//! What the page shows of the chosen function. Only the open tab is worked out.

use serde::Serialize;

use super::appendix::{Appendix, Excerpt};
use super::comparisons::Judgement;
use super::diff::Diff;
use super::picture::Picture;
use super::runs::Runs;
use super::study::Studied;
use super::survey::Survey;
use super::trace::Trace;
use crate::api::{Diagnostic, Options, Step};
use crate::dialect::Module;
use crate::document::diagnostic::Locator;
use crate::document::pair::Pair;
use crate::document::state::{Tab, Viewpoint};
use crate::document::version::Version;
use crate::ir::Panel;
use crate::text::Span;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Inspection {
    pub function: String,
    pub findings: Vec<Diagnostic>,
    /// The finding whose path is lit.
    pub lit: Option<usize>,
    /// How it compares with the stage before, once that is known.
    pub comparison: Option<Judgement>,
    pub steps: Vec<Step>,
    /// For each pass, how many steps have been taken when it ends.
    pub steps_after: Vec<usize>,
    /// The one on show, from 1. None at a stage.
    pub step: Option<usize>,
    pub panel: Option<Panel>,
    pub picture: Picture,
    /// What came before, in a view side by side.
    pub before: Option<Picture>,
    pub output: Option<Output>,
    pub diff: Option<Diff>,
    /// The Run tab has the one for C++ and ClangIR, and the other for LLVM IR.
    pub runs: Option<Runs>,
    pub trace: Option<Trace>,
    pub study: Option<Studied>,
    /// The page fills it in.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(type = "Uint8Array"))]
    pub appendix: Appendix,
}

/// The whole module at the stage or step on show.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Output {
    pub text: Excerpt,
    /// Whether it has other numbers than the graph, as it needs in the middle of a pass.
    pub is_renumbered: bool,
    /// Where the function starts.
    pub start: u32,
    /// For each block of the picture, the range of each of its ops.
    pub ops: Vec<Vec<Option<[u32; 2]>>>,
}

impl Inspection {
    pub(crate) fn new(
        mut pair: Pair<'_>,
        text: &str,
        viewpoint: &Viewpoint,
        survey: &Survey,
        stage: usize,
    ) -> Inspection {
        let comparison = survey.comparisons.judgement(&pair, stage);
        let mut appendix = Appendix::default();
        let study = viewpoint
            .analysis
            .map(|analysis| Studied::new(&mut pair, analysis, viewpoint, &mut appendix));
        let trace = match (viewpoint.tab, pair.shown.module) {
            (Tab::Run, Module::Llvm(module)) => {
                let passes = survey.options.passes.iter().take(stage).copied().collect();
                let options = Options { passes, ..survey.options.clone() };
                Some(Trace::new(&mut pair.shown, module, &options, viewpoint))
            }
            _ => None,
        };

        let shown = &pair.shown;
        let own_name = &shown.module.outlines()[shown.index].name;
        let function =
            survey.log.as_ref().map_or(own_name, |log| &log.stages[stage].function).clone();

        let lit = shown.lit(viewpoint.finding);
        let before = pair.before(viewpoint);

        // At a step, the other functions are shown as they came in.
        let is_input = shown.subject.is_some() || survey.log.is_some();
        let whole = || match is_input {
            true => shown.input.text().to_owned(),
            false => survey.stages[stage].rewrites.apply(shown.input.text(), shown.module),
        };

        let output =
            (viewpoint.tab == Tab::Output).then(|| Output::new(shown, whole(), &mut appendix));
        let mut draw = |version: &Version<'_>, lit| {
            let (flow, scene) = version.draw(viewpoint, version.emphasis(lit));
            Picture::new(version, &flow, &scene, &mut appendix)
        };
        let diagnose = |finding| {
            shown.input.locator.diagnose(finding, &function, |span| shown.origin_of_finding(span))
        };
        Inspection {
            findings: shown.findings.iter().map(diagnose).collect(),
            lit,
            comparison,
            step: viewpoint.step.filter(|step| (1..=pair.steps.len()).contains(step)),
            panel: shown.panel.clone(),
            picture: draw(shown, lit),
            before: before.map(|before| draw(before, None)),
            output,
            diff: pair.in_order().filter(|_| viewpoint.tab == Tab::Diff).map(Diff::new),
            runs: (viewpoint.tab == Tab::Run && trace.is_none())
                .then(|| Runs::new(text, &survey.options, &function)),
            trace,
            study,
            steps: pair.steps,
            steps_after: pair.steps_after,
            function,
            appendix,
        }
    }
}

impl Output {
    /// `text` has the other functions at the stage on show.
    fn new(version: &Version<'_>, mut text: String, appendix: &mut Appendix) -> Output {
        let reopened = Module::open(version.input.snippet.dialect, &text);
        let span =
            reopened.outlines().get(version.index).map_or(Span::default(), |outline| outline.span);

        let mut listing = version.listing();
        let mut is_renumbered = false;
        if version.subject.is_some() {
            // Only LLVM refuses numbers that do not rise.
            if let Module::Llvm(_) = version.module {
                let mut renumbered = version.function.clone().into_owned();
                version.module.renumber(version.index, &mut renumbered);
                let valid = version.module.listing(&renumbered);
                is_renumbered = valid.text != listing.text;
                listing = valid;
            }
            text.replace_range(span.range(), &listing.text);
        }

        let flow = version.module.flow(&version.function);
        let (locator, places): (_, rustc_hash::FxHashMap<_, _>) =
            (Locator::new(&text), listing.ops.into_iter().collect());
        let range = |place: &Span| {
            locator.utf16(Span { start: span.start + place.start, end: span.start + place.end })
        };
        let ops = flow
            .nodes
            .iter()
            .map(|node| node.ops.iter().map(|op| places.get(op).map(range)).collect())
            .collect();
        let start = locator.utf16(span)[0];
        Output { start, ops, text: appendix.add(|out| out.push_str(&text)), is_renumbered }
    }
}
