//! Runs LLVM IR, C++ or ClangIR in the interpreters.

pub(crate) mod llvm;

use serde::Serialize;

use super::{Diagnostic, Error, Options, Place};
use crate::cpp::{self, Purpose};
use crate::dialect::{Module, demangle};
use crate::document::Document;
use crate::document::input::{Input, find_function};
use crate::exec::Trace;
pub use crate::exec::{Change, Ending};
use crate::ir::{Function, Journal};
use crate::pass::Parsed;
use crate::text::{Finding, Severity};

/// How many steps [`exec`] allows C++ and ClangIR. LLVM IR gets four times as many. A step is one op, or
/// moving a few bytes.
pub const DEFAULT_STEPS: u64 = 50_000_000;

/// How [`exec_with`] runs a program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExecOptions {
    /// Another limit than [`DEFAULT_STEPS`].
    pub steps: Option<u64>,
    /// For a function of LLVM IR, as in `3, -1, undef, poison`. Those that are left out are zero, or
    /// point to zeros.
    pub arguments: String,
    /// For LLVM IR, how many steps [`Execution::path`] may have.
    pub path: usize,
}

/// What a program did.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Execution {
    /// The function that was run.
    pub function: String,
    /// For LLVM IR, what it was given.
    pub arguments: Vec<Argument>,
    /// What it returned, if it did, and not `void`.
    pub result: Option<String>,
    pub has_called_exit: bool,
    pub output: String,
    /// What it wrote to `stderr` or `std::cerr`.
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
    /// If it was asked for, the instructions that the function ran, without those of its callees.
    pub path: Vec<PathStep>,
    pub is_path_cut: bool,
}

/// A parameter with its value.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: String,
}

/// An instruction that ran.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PathStep {
    pub block: String,
    /// That of its result.
    pub name: Option<String>,
    /// None if it has no result, or did not come to one.
    pub value: Option<String>,
    #[serde(flatten)]
    pub place: Place,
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
    fn new(input: &Input<'_>, symbol: &str, ending: Ending, trace: Trace) -> Execution {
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
        Execution {
            function: demangle(symbol).unwrap_or_else(|| symbol.to_owned()),
            arguments: Vec::new(),
            result: None,
            has_called_exit: false,
            output: String::from_utf8_lossy(&trace.output).into_owned(),
            error_output: String::from_utf8_lossy(&trace.error_output).into_owned(),
            ending,
            calls: calls.collect(),
            findings: trace.findings.iter().map(|finding| input.diagnose(finding, "")).collect(),
            timeline: timeline.collect(),
            steps: trace.steps.try_into().unwrap_or(u32::MAX),
            path: Vec::new(),
            is_path_cut: false,
        }
    }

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
    exec_with(text, options, &ExecOptions::default())
}

/// Like [`exec`], with another limit on the steps.
pub fn exec_with_limit(text: &str, options: &Options, steps: u64) -> Result<Execution, Error> {
    exec_with(text, options, &ExecOptions { steps: Some(steps), ..ExecOptions::default() })
}

/// Like [`exec`], with arguments or other limits.
///
/// ```
/// let text = "define i8 @f(i8 %x) {\n  %y = add nsw i8 %x, 1\n  ret i8 %y\n}\n";
/// let mut how = edgecase::ExecOptions::default();
/// how.arguments = "127".into();
/// let run = edgecase::exec_with(text, &edgecase::Options::default(), &how)?;
/// assert_eq!(run.result.as_deref(), Some("poison"));
/// # Ok::<(), edgecase::Error>(())
/// ```
pub fn exec_with(text: &str, options: &Options, how: &ExecOptions) -> Result<Execution, Error> {
    Document::read(text, options)?.first(options, |input| run(input, options, how))
}

fn run(mut input: Input<'_>, options: &Options, how: &ExecOptions) -> Result<Execution, Error> {
    // A run needs more of C++ than the ClangIR that is shown can tell.
    if input.lowered.is_some() {
        let purpose =
            if options.passes.is_empty() { Purpose::Run } else { Purpose::TransformAndRun };
        let lowered = cpp::lower_for(input.snippet.source.text(), purpose);
        input.lowered = Some(lowered.map_err(|finding| input.refuse(&finding))?);
    }

    let module = input.module();
    let load = |index| load(&module, index, options);
    match &module {
        Module::Llvm(ir) => {
            let f = load(entry_point(&input, &module, options)?)
                .map_err(|finding| input.refuse(&finding))?;
            llvm::run(&input, ir, &f, &load, how).map(|(execution, _)| execution)
        }
        Module::Cir(_) if !how.arguments.is_empty() || how.path > 0 => {
            Err(Error::usage("only LLVM IR can be given arguments, or be traced"))
        }
        Module::Cir(cir) => {
            let entry = entry_point(&input, &module, options)?;
            let (end, trace) =
                crate::exec::cir::run(cir, &load, entry, how.steps.unwrap_or(DEFAULT_STEPS));
            Ok(Execution {
                result: end.result,
                has_called_exit: end.has_called_exit,
                ..Execution::new(&input, &module.outlines()[entry].name, end.ending, trace)
            })
        }
        Module::Mir(_) | Module::Sil(_) => Err(Error::usage(format!(
            "only LLVM IR, C++ and ClangIR can be run, and this is {}",
            input.snippet.dialect.title()
        ))),
    }
}

/// A function as it is after the passes, unless it has no meaning.
pub(crate) fn load(
    module: &Module<'_>,
    index: usize,
    options: &Options,
) -> Result<Function, Finding> {
    let parsed = Parsed::new(module, index)?;
    let error = parsed.findings.iter().find(|finding| finding.is_error()).cloned();
    let error = match (error, module) {
        // The other checkers find faults that a run is there to show.
        (None, Module::Llvm(module)) => crate::check::llvm_error(module, &parsed.function),
        (error, _) => error,
    };
    match error {
        Some(error) => Err(error),
        None if options.passes.is_empty() => Ok(parsed.function),
        None => Ok(options.pipeline().run(module, parsed, Journal::default()).function),
    }
}

/// Members and the helpers that a compiler adds do not count against being the only function.
fn entry_point(input: &Input<'_>, module: &Module<'_>, options: &Options) -> Result<usize, Error> {
    input.some_function(module)?;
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
