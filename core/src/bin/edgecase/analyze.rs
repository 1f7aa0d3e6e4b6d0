//! `edgecase analyze`.

use std::fmt::Write;

use clap::Args;
use edgecase::{Analysis, AnalyzeOptions, AnalyzedFunction, Facts, Order};

use crate::Verdict;
use crate::args::{Common, Format};
use crate::file::{print, print_json};

#[derive(Args)]
pub struct Analyze {
    analysis: Analysis,
    #[command(flatten)]
    common: Common,
    /// Which block of the worklist is next [default: the order in which the facts flow]
    #[arg(long)]
    order: Option<Order>,
    /// Also list each step
    #[arg(long)]
    steps: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Analyze {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let mut how = AnalyzeOptions::default();
        (how.order, how.steps) = (self.order, self.steps);
        let found = edgecase::analyze(&file.text, &options, self.analysis, &how)
            .map_err(|error| file.refuse(&error))?;

        match self.format {
            Format::Json => print_json(&found)?,
            Format::Text => {
                print(&found.functions.iter().map(table).collect::<Vec<_>>().join("\n"))?
            }
        }
        Ok(false)
    }
}

fn table(found: &AnalyzedFunction) -> String {
    let visits = found.visits.map(|count| format!(", visits: {count}"));
    let mut text = format!("`{}`{}\n", found.function, visits.unwrap_or_default());
    for (number, step) in (1..).zip(&found.steps) {
        let _ = writeln!(text, "{number:4}. {step}");
    }

    let width = found.blocks.iter().map(|block| block.name.chars().count()).max().unwrap_or(0);
    let set = |names: &[String]| if names.is_empty() { "-".to_owned() } else { names.join(", ") };
    for block in &found.blocks {
        let (first, second) = match &block.facts {
            Facts::Dominance { dominator, frontier } => (
                format!("idom      {}", set(dominator.as_slice())),
                format!("frontier  {}", set(frontier)),
            ),
            Facts::Flow { top, end } => {
                (format!("IN   {}", set(top)), format!("OUT  {}", set(end)))
            }
            _ => continue,
        };
        let _ = writeln!(text, "  {:width$}  {first}\n  {:width$}  {second}", block.name, "");
    }
    text
}
