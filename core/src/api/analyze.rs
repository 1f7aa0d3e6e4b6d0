//! Prints the analyses that the page steps through.

use serde::Serialize;

use super::exec::load;
use super::{Error, Options};
use crate::document::Document;
use crate::document::input::find_function;
pub use crate::study::{Analysis, Facts, Order};
use crate::study::{Request, study};

/// How [`analyze`] goes about it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalyzeOptions {
    /// By default the order in which the facts flow.
    pub order: Option<Order>,
    /// Whether to put each step into words.
    pub steps: bool,
}

/// One analysis of each function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analyzed {
    pub analysis: Analysis,
    pub functions: Vec<AnalyzedFunction>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AnalyzedFunction {
    pub function: String,
    /// How many blocks the worklist handed out. Dominators need none.
    pub visits: Option<usize>,
    pub blocks: Vec<AnalyzedBlock>,
    pub steps: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AnalyzedBlock {
    pub name: String,
    #[serde(flatten)]
    pub facts: Facts,
}

/// Analyzes each function of the first snippet, or the one in `options`, as it is after the passes.
///
/// ```
/// use edgecase::{Analysis, Facts};
/// let text = "define i8 @f(i8 %x) {\nentry:\n  br label %end\nend:\n  ret i8 %x\n}\n";
/// let found = edgecase::analyze(text, &Default::default(), Analysis::Liveness, &Default::default())?;
/// assert!(matches!(&found.functions[0].blocks[0].facts, Facts::Flow { end, .. } if end == &["%x"]));
/// # Ok::<(), edgecase::Error>(())
/// ```
pub fn analyze(
    text: &str,
    options: &Options,
    analysis: Analysis,
    how: &AnalyzeOptions,
) -> Result<Analyzed, Error> {
    let request = Request { analysis, order: how.order, explains: how.steps, watched: None };
    Document::read(text, options)?.first(options, |input| {
        let module = input.module();
        input.some_function(&module)?;
        let only =
            options.function.as_ref().map(|name| find_function(&module, name)).transpose()?;

        let mut functions = Vec::new();
        for index in only.map_or(0..module.outlines().len(), |index| index..index + 1) {
            let function = module.outlines()[index].name.clone();
            let f = load(&module, index, options).map_err(|finding| input.refuse(&finding))?;
            let flow = module.flow(&f);
            let found = study(&module, &f, &flow, request)
                .map_err(|why| Error::usage(format!("`{function}` is not analyzed: {why}")))?;

            let blocks = flow.nodes.iter().zip(found.facts);
            let blocks =
                blocks.map(|(node, facts)| AnalyzedBlock { name: node.name.to_string(), facts });
            functions.push(AnalyzedFunction {
                function,
                visits: found.visits.map(|(count, _)| count),
                blocks: blocks.collect(),
                steps: found.steps.into_iter().map(|(words, _)| words).collect(),
            });
        }
        Ok(Analyzed { analysis, functions })
    })
}
