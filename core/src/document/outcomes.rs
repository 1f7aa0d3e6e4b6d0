//! What each of some pipelines makes of one function, kept whole so that it can be shown.

use crate::dialect::Module;
use crate::ir::Journal;
use crate::pass::{Outcome, Parsed, Pipeline};
use crate::text::Finding;

pub(crate) struct Outcomes {
    /// Among the module's outlines.
    pub index: usize,
    /// One for each pipeline, with its steps in words.
    pub each: Vec<Outcome>,
    structure: Vec<Finding>,
}

impl Outcomes {
    /// `pipelines` start with the [stages](Pipeline::stages) of one, so the first has no pass.
    pub fn new(module: &Module<'_>, input: Parsed, pipelines: &[Pipeline<'_>]) -> Outcomes {
        let (index, structure) = (input.index, input.findings.clone());
        let inputs = std::iter::repeat_n(input, pipelines.len());
        let run = |(input, pipeline): (_, &Pipeline<'_>)| {
            pipeline.run(module, input, Journal::new(true, None))
        };
        Outcomes { index, each: inputs.zip(pipelines).map(run).collect(), structure }
    }

    pub fn input(&self) -> Parsed {
        let function = self.each[0].function.clone();
        Parsed { index: self.index, function, findings: self.structure.clone() }
    }
}
