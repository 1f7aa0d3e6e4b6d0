//! `edgecase exec`.

use std::fmt::Write;
use std::io::stderr;

use clap::Args;
use edgecase::{Change, DEFAULT_STEPS, Ending, Execution};

use crate::Verdict;
use crate::args::{Common, Format};
use crate::file::{eprint, print, print_json};

#[derive(Args)]
pub struct Exec {
    #[command(flatten)]
    common: Common,
    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    steps: u64,
    /// Also list the objects that are built and destroyed, on standard error
    #[arg(long)]
    timeline: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Exec {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let mut run = edgecase::exec_with_limit(&file.text, &options, self.steps)
            .map_err(|error| file.refuse(&error))?;
        if let Format::Json = self.format {
            print_json(&run)?;
        } else {
            run.findings.retain(|finding| self.timeline || finding.code != "timeline-cut");
            print(&run.output)?;
            eprint(&run.error_output);
            eprint(&log(&run, self.timeline));
            eprint(&file.render(&run.findings, &stderr()));
        }
        if run.ending == Ending::Unsupported { Err(String::new()) } else { Ok(run.has_errors()) }
    }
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
    if let Ending::Exited { status } = run.ending
        && status != 0
    {
        let _ = writeln!(text, "`{}` ends with the status {status}", run.function);
    }
    text
}
