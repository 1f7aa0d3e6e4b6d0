//! The program run before and after the passes, with the lines in which the two runs differ.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::api::{Execution, Options, exec_with_limit};

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Runs {
    /// Of the input, and then of the output if there is a pass.
    pub sides: Vec<Run>,
    /// Why there are none.
    pub problem: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Run {
    pub execution: Execution,
    /// As many on each side, so that equal lines stand level.
    pub lines: Vec<RunLine>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RunLine {
    pub text: String,
    /// A call to a function without a body, not something that was printed.
    pub is_call: bool,
    /// `removed`, `added`, `missing` for a gap across from one of those, or empty.
    pub mark: &'static str,
}

/// Past this many lines, the output is cut.
const MAX_LINES: usize = 2000;
/// Fewer than the command allows, since the program is run again as it is typed.
pub(super) const MAX_STEPS: u64 = 2_000_000;

impl Run {
    pub(super) fn of(execution: Execution) -> Run {
        Run { lines: transcript(&execution), execution }
    }
}

impl Runs {
    /// From `main`, or else from `function`.
    pub(super) fn new(text: &str, options: &Options, function: &str) -> Runs {
        let run = |options: &Options| {
            let from_function = Options { function: Some(function.to_owned()), ..options.clone() };
            let exec = |options| exec_with_limit(text, options, MAX_STEPS);
            let execution = exec(options).or_else(|_| exec(&from_function));
            let execution = execution.map_err(|error| error.diagnostic().message.clone())?;
            Ok(Run::of(execution))
        };
        let plain = Options { passes: Vec::new(), bugs: Vec::new(), ..options.clone() };
        let stages =
            [&plain, options].into_iter().take(if options.passes.is_empty() { 1 } else { 2 });
        match stages.map(run).collect::<Result<Vec<Run>, String>>() {
            Ok(mut sides) => {
                if let [before, after] = &mut sides[..] {
                    [before.lines, after.lines] = aligned(&before.lines, &after.lines);
                }
                Runs { sides, problem: None }
            }
            Err(problem) => Runs { sides: Vec::new(), problem: Some(problem) },
        }
    }
}

/// What was printed, with each call ahead of the first line that ends after it.
fn transcript(execution: &Execution) -> Vec<RunLine> {
    let (mut calls, mut lines, mut end) = (execution.calls.iter().peekable(), Vec::new(), 0);
    let printed = execution.output.split_inclusive('\n').take(MAX_LINES).map(Some);
    for line in printed.chain([None]) {
        end = line.map_or(u32::MAX, |line| end + line.encode_utf16().count() as u32);
        while let Some(call) = calls.next_if(|call| call.offset < end) {
            let name = call.callee.rsplit_once('(').map_or(&*call.callee, |(name, _)| name);
            lines.push(RunLine {
                text: format!("{name}({})", call.arguments.join(", ")),
                is_call: true,
                mark: "",
            });
        }
        lines.extend(line.map(|line| RunLine {
            text: line.trim_end_matches('\n').into(),
            ..RunLine::default()
        }));
    }
    if execution.output.lines().nth(MAX_LINES).is_some() {
        let text = format!("… `edgecase exec` prints the lines after the first {MAX_LINES}");
        lines.push(RunLine { text, is_call: true, mark: "" });
    }
    lines
}

fn aligned(before: &[RunLine], after: &[RunLine]) -> [Vec<RunLine>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for op in capture_diff_slices(Algorithm::Myers, before, after) {
        let (tag, old, new) = op.as_tag_tuple();
        let level = sides[0].len() + old.len().max(new.len());
        for (side, (lines, mark)) in
            sides.iter_mut().zip([(&before[old], "removed"), (&after[new], "added")])
        {
            let mark = if tag == DiffTag::Equal { "" } else { mark };
            side.extend(lines.iter().map(|line| RunLine { mark, ..line.clone() }));
            side.resize(level, RunLine { mark: "missing", ..RunLine::default() });
        }
    }
    sides
}
