//! `edgecase exec`.

use std::fmt::Write;
use std::io::stderr;

use clap::Args;
use edgecase::{Change, Ending, ExecOptions, Execution};

use crate::Verdict;
use crate::args::{Common, Format};
use crate::file::{eprint, print, print_json};

const MAX_TRACED: usize = 100_000;

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    common: Common,
    /// The arguments of a function of LLVM IR, as in `3,-1,undef,poison`
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    args: Option<String>,
    /// Give up after this many steps [default: 200000000 for LLVM IR, 50000000 for C++ and ClangIR]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Also list the blocks that a function of LLVM IR passes, with their values, on standard error
    #[arg(long)]
    trace: bool,
    /// Also list the objects that are built and destroyed, on standard error
    #[arg(long)]
    timeline: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Exec {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let mut how = ExecOptions::default();
        how.steps = self.steps;
        how.arguments = self.args.unwrap_or_default();
        how.path = if self.trace { MAX_TRACED } else { 0 };

        let mut run =
            edgecase::exec_with(&file.text, &options, &how).map_err(|error| file.refuse(&error))?;
        if let Format::Json = self.format {
            print_json(&run)?;
        } else {
            run.findings.retain(|finding| self.timeline || finding.code != "timeline-cut");
            print(&run.output)?;
            eprint(&run.error_output);
            eprint(&trace(&run));
            eprint(&log(&run, self.timeline));
            eprint(&file.render(&run.findings, &stderr()));
        }
        if run.ending == Ending::Unsupported { Err(String::new()) } else { Ok(run.has_errors()) }
    }
}

fn trace(run: &Execution) -> String {
    let mut text = String::new();
    let mut last: Option<&edgecase::PathStep> = None;
    for step in &run.path {
        // A block that jumps to itself is entered anew.
        if last.is_none_or(|last| last.block != step.block || last.place.line >= step.place.line) {
            let _ = writeln!(text, "{}:", step.block);
        }
        if let (Some(name), Some(value)) = (&step.name, &step.value) {
            let _ = writeln!(text, "  {name} = {value}");
        }
        last = Some(step);
    }
    if run.is_path_cut {
        let _ = writeln!(text, "the trace ends here, at its limit of {MAX_TRACED} instructions");
    }
    text
}

fn log(run: &Execution, with_timeline: bool) -> String {
    let mut text = String::new();
    for call in &run.calls {
        let with = if call.arguments.is_empty() { "" } else { " with " };
        let _ = writeln!(
            text,
            "line {}: calls `{}`{with}{}",
            call.place.line,
            call.callee,
            call.arguments.join(", ")
        );
    }
    for event in run.timeline.iter().filter(|_| with_timeline) {
        let verb = match event.change {
            Change::Built => "builds",
            Change::Destroyed => "destroys",
            _ => "abandons",
        };
        let _ = writeln!(
            text,
            "line {}: {verb} {} ({} #{})",
            event.place.line, event.name, event.class, event.object
        );
    }
    let is_main = run.function == "main";
    match (run.ending, &run.result) {
        (Ending::Exited { status: 0 }, _) if is_main => {}
        (Ending::Exited { status }, _) if is_main || run.has_called_exit => {
            let _ = writeln!(text, "`{}` ends with the status {status}", run.function);
        }
        (_, Some(result)) => _ = writeln!(text, "`{}` returns {result}", run.function),
        _ => {}
    }
    text
}
