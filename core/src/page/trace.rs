//! The function of LLVM IR on show, run on the user's arguments, with its path drawn up to some instruction.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::runs::{MAX_STEPS, Run};
use crate::api::exec::{llvm, load};
use crate::api::{ExecOptions, Options};
use crate::check;
use crate::dialect::llvm::Module;
use crate::document::state::Viewpoint;
use crate::document::version::Version;
use crate::graph::Emphasis;

/// So many instructions of the function can be stepped through.
const MAX_PATH: usize = 2000;

#[derive(Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Trace {
    /// The name and the type of each.
    pub parameters: Vec<(String, String)>,
    pub run: Option<Run>,
    /// How many instructions of its path are drawn.
    pub taken: usize,
    /// Why there is no run.
    pub problem: Option<String>,
}

impl Trace {
    /// `options` bring the other functions to the stage of `version`.
    pub(super) fn new(
        version: &mut Version<'_>,
        module: &Module<'_>,
        options: &Options,
        viewpoint: &Viewpoint,
    ) -> Trace {
        let f = &version.function;
        let header = module.header(f).and_then(Result::ok);
        let ids = f[f.body()].entry().map_or(&[][..], |entry| f[entry].args());
        let parameters = ids.iter().zip(header.iter().flat_map(|header| &header.parameters));
        let parameters: Vec<_> =
            parameters.map(|(&id, it)| (f[id].name.to_string(), it.ty.to_string())).collect();

        // An edit may have taken parameters away.
        let typed = &viewpoint.arguments[..parameters.len().min(viewpoint.arguments.len())];
        let is_blank = typed.iter().all(|argument| argument.trim().is_empty());
        let arguments = if is_blank { String::new() } else { typed.join(",") };
        let how = ExecOptions { steps: Some(MAX_STEPS), arguments, path: MAX_PATH };
        let ran = match check::llvm_error(module, f) {
            Some(error) => Err(version.input.refuse(&error)),
            None => {
                llvm::run(version.input, module, f, &|it| load(version.module, it, options), &how)
            }
        };
        let (execution, path) = match ran {
            Ok(ran) => ran,
            Err(error) => {
                version.spotlight = Some(Emphasis::default());
                return Trace { parameters, problem: Some(error.to_string()), ..Trace::default() };
            }
        };

        let taken = viewpoint.taken.unwrap_or(path.len()).min(path.len());
        let mut blocks: Vec<String> = Vec::new();
        let mut remarks = FxHashMap::default();
        for (step, spelled) in path[..taken].iter().zip(&execution.path) {
            if blocks.is_empty()
                || f[step.block].first_op() == Some(step.op)
                || blocks.last() != Some(&spelled.block)
            {
                blocks.push(spelled.block.clone());
            }
            remarks.extend(spelled.value.as_ref().map(|value| (step.op, format!("= {value}"))));
        }
        version.spotlight = Some(Emphasis {
            path: blocks,
            ops: path[..taken].last().map(|step| step.op).into_iter().collect(),
            remarks,
            is_fault: execution.has_errors() && taken == path.len() && !execution.is_path_cut,
            ..Emphasis::default()
        });
        Trace { parameters, run: Some(Run::of(execution)), taken, problem: None }
    }
}
