//! Runs a C++ or ClangIR program in the interpreter.

use serde::Serialize;

use super::{Diagnostic, Error, Options, Place};
use crate::cpp::{self, Purpose};
use crate::dialect::Module;
use crate::document::Document;
use crate::document::input::{Input, find_function};
pub use crate::exec::{Change, Ending};
use crate::ir::Journal;
use crate::pass::Parsed;
use crate::text::Severity;

/// How many steps [`exec`] allows. A step is one op, or moving a few bytes.
pub const DEFAULT_STEPS: u64 = 50_000_000;

/// What a program did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Execution {
    /// The function that was run.
    pub function: String,
    pub output: String,
    /// What it wrote to `std::cerr`.
    pub error_output: String,
    pub ending: Ending,
    /// The first 1,000.
    pub calls: Vec<ExternalCall>,
    /// An error says why it did not exit.
    pub findings: Vec<Diagnostic>,
    /// The first 2,000 events, of whole objects that have a destructor.
    pub timeline: Vec<LifeEvent>,
    /// How many ops ran.
    pub steps: u32,
}

/// A call of a function that has no body and is not built in. It returns zero.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ExternalCall {
    pub callee: String,
    pub arguments: Vec<String>,
    /// How long the output was by then, in UTF-16 units.
    pub offset: u32,
    #[serde(flatten)]
    pub place: Place,
}

/// A constructor or a destructor has finished, or an object is lost.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LifeEvent {
    pub change: Change,
    /// Counts from 1, and is the same in all events of one object.
    pub object: u32,
    pub name: String,
    pub class: String,
    /// How long the output was by then, in UTF-16 units.
    pub offset: u32,
    #[serde(flatten)]
    pub place: Place,
}

impl Execution {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }
}

/// Runs `text` as it is after the passes: from the function in `options`, from `main`, or from the only one.
///
/// ```
/// let text = "struct S { ~S() { puts(\"gone\"); } };\nint main() { S s; }\n";
/// assert_eq!(edgecase::exec(text, &edgecase::Options::default())?.output, "gone\n");
/// # Ok::<(), edgecase::Error>(())
/// ```
pub fn exec(text: &str, options: &Options) -> Result<Execution, Error> {
    exec_with_limit(text, options, DEFAULT_STEPS)
}

/// Like [`exec`], with another limit on the steps.
pub fn exec_with_limit(text: &str, options: &Options, steps: u64) -> Result<Execution, Error> {
    Document::read(text, options)?.first(options, |input| run(input, options, steps))
}

fn run(mut input: Input<'_>, options: &Options, steps: u64) -> Result<Execution, Error> {
    // A run needs more of C++ than the ClangIR that is shown can tell.
    if input.lowered.is_some() {
        let purpose =
            if options.passes.is_empty() { Purpose::Run } else { Purpose::TransformAndRun };
        let lowered = cpp::lower_for(input.snippet.source.text(), purpose);
        input.lowered = Some(lowered.map_err(|finding| input.refuse(&finding))?);
    }

    let module = input.module();
    let Module::Cir(cir) = &module else {
        return Err(Error::usage(format!(
            "only C++ and ClangIR can be run, and this is {}",
            input.snippet.dialect.title()
        )));
    };

    let entry = entry_point(&module, options)?;
    let load = |index| {
        let parsed = Parsed::new(&module, index)?;
        match parsed.findings.iter().find(|finding| finding.is_error()) {
            Some(error) => Err(error.clone()),
            None if options.passes.is_empty() => Ok(parsed.function),
            None => Ok(options.pipeline().run(&module, parsed, Journal::default()).function),
        }
    };
    let (ending, trace) = crate::exec::cir::run(cir, &load, entry, steps);

    let symbol = &module.outlines()[entry].name;
    let calls = trace.calls.into_iter().map(|call| ExternalCall {
        callee: call.callee,
        arguments: call.arguments,
        offset: call.offset,
        place: input.place(call.span),
    });
    let timeline = trace.events.into_iter().map(|event| LifeEvent {
        change: event.change,
        object: event.object,
        name: event.name,
        class: event.class,
        offset: event.offset,
        place: input.place(event.span),
    });
    Ok(Execution {
        function: module.title(symbol).unwrap_or_else(|| symbol.clone()),
        output: String::from_utf8_lossy(&trace.output).into_owned(),
        error_output: String::from_utf8_lossy(&trace.error_output).into_owned(),
        ending,
        calls: calls.collect(),
        findings: trace.findings.iter().map(|finding| input.diagnose(finding, "")).collect(),
        timeline: timeline.collect(),
        steps: trace.steps.try_into().unwrap_or(u32::MAX),
    })
}

/// Members and the helpers that a compiler adds do not count against being the only function.
fn entry_point(module: &Module<'_>, options: &Options) -> Result<usize, Error> {
    if let Some(name) = &options.function {
        return find_function(module, name);
    }
    let outlines = module.outlines();
    let is_free = |&index: &usize| {
        !["_ZN", "_ZZ", "__cxx_", "_GLOBAL__"]
            .iter()
            .any(|start| outlines[index].name.starts_with(start))
    };
    let free: Vec<_> = (0..outlines.len()).filter(is_free).collect();
    match (find_function(module, "main"), &free[..]) {
        (Ok(index), _) | (_, &[index]) => Ok(index),
        _ if outlines.len() == 1 => Ok(0),
        (Err(error), _) => {
            Err(Error::usage(format!("{error}. Choose the function to run (`--function`)")))
        }
    }
}
