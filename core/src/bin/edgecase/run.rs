//! `edgecase run` and `edgecase check`.

use std::fmt::Write;
use std::io::{stderr, stdout};

use clap::Args;
use edgecase::Step;

use crate::Verdict;
use crate::args::{Common, Format};
use crate::file::{eprint, print, print_json};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    common: Common,
    /// Also print each decision of the passes, on standard error
    #[arg(long)]
    explain: bool,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    common: Common,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Run {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let run = if self.explain { edgecase::explain } else { edgecase::run };
        let report = run(&file.text, &options).map_err(|error| file.refuse(&error))?;
        print(&report.output)?;
        eprint(&list(&report.steps));
        eprint(&file.render(&report.findings, &stderr()));
        if let (Some(number), None, count @ 2..) =
            (report.snippet, options.snippet, report.snippets)
        {
            eprint(&format!(
                "note: this is snippet {number} of {count}; `--snippet` chooses another\n"
            ));
        }
        Ok(report.has_errors())
    }
}

impl Check {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let report = edgecase::check(&file.text, &options).map_err(|error| file.refuse(&error))?;
        match self.format {
            Format::Json => print_json(&report)?,
            Format::Text if report.has_errors() => {
                print(&file.render(&report.findings, &stdout()))?
            }
            Format::Text => {
                let notes = file.render(&report.findings, &stdout());
                print(&format!("{notes}{}\n", report.verdict()))?;
                if report.is_lowered {
                    print(
                        "That is Edgecase's own lowering. To judge Clang, check what `clang++ -S -emit-llvm` prints.\n",
                    )?;
                }
            }
        }
        Ok(report.has_errors())
    }
}

fn list(steps: &[Step]) -> String {
    let mut text = String::new();
    for step in steps {
        if step.number == 1 {
            let _ = writeln!(text, "steps in `{}`:", step.function);
        }
        let _ = writeln!(text, "{:4}. {}", step.number, step.message);
    }
    text
}
