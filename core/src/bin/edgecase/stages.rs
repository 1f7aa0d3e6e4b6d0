//! `edgecase stages`.

use std::collections::HashMap;
use std::fmt::Write;
use std::io::stdout;
use std::path::PathBuf;

use clap::Args;
use edgecase::{Severity, Stage};

use crate::Verdict;
use crate::args::Format;
use crate::file::{File, print, print_json};

#[derive(Args)]
pub struct Stages {
    /// The log to read [default: standard input]
    log: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Stages {
    pub fn execute(self) -> Verdict {
        let file = File::read(self.log)?;
        let report = edgecase::stages(&file.text).map_err(|error| file.refuse(&error))?;
        match self.format {
            Format::Json => print_json(&report)?,
            Format::Text => print(&describe(&file, &report))?,
        }
        Ok(report.stages.iter().any(|stage| stage.errors > 0))
    }
}

/// A table for each function, then the warnings up to the first stage that breaks, and its errors.
fn describe(file: &File, report: &edgecase::Stages) -> String {
    let stages = &report.stages;
    let (mut functions, mut order) = (Vec::<Vec<&Stage>>::new(), HashMap::new());
    for stage in stages {
        let index = *order.entry(&stage.function).or_insert_with(|| {
            functions.push(Vec::new());
            functions.len() - 1
        });
        functions[index].push(stage);
    }
    let mut text: String = functions.iter().map(|own| table(own) + "\n").collect();

    let broken = stages.iter().position(|stage| stage.errors > 0);
    for (index, stage) in
        stages.iter().enumerate().take(broken.map_or(usize::MAX, |index| index + 1))
    {
        let mut shown = stage.findings.clone();
        shown.retain(|finding| Some(index) == broken || finding.severity == Severity::Warning);
        if !shown.is_empty() {
            let _ = write!(text, "{}:\n{}", stage.pass, file.render(&shown, &stdout()));
        }
    }

    let mut findings = stages.iter().flat_map(|stage| &stage.findings);
    let has_warnings = findings.any(|finding| finding.severity == Severity::Warning);
    text.extend(report.tally().map(|tally| tally + "\n"));
    text + &match broken.map(|index| &stages[index]) {
        Some(stage) => {
            let Stage { pass, function, .. } = stage;
            let doubt = stage
                .includes
                .as_ref()
                .map(|earlier| format!(" It includes the work of `{earlier}`."));
            format!(
                "The first stage with an error is `{pass}`, in `{function}`.{}\n",
                doubt.unwrap_or_default()
            )
        }
        None if has_warnings => "No stage has an error, but see the warnings.\n".to_owned(),
        None => "No stage has an error.\n".to_owned(),
    }
}

/// The stages of one function. Those in a row that change nothing share a line.
fn table(stages: &[&Stage]) -> String {
    let mut table = format!("`{}`\n", stages[0].function);
    let mut number = 1;
    let stages: Vec<_> = stages.iter().map(|stage| (stage, remarks(stage))).collect();
    for row in stages.chunk_by(|(stage, own), (_, next)| !stage.changed && own == next) {
        let (first, remarks) = &row[0];
        let line = format!("line {}", first.place.line);
        let more =
            if row.len() > 1 { format!(" and {} more", row.len() - 1) } else { String::new() };
        let _ = writeln!(table, "{number:5}. {line:<10} {}{more}{remarks}", first.pass);
        number += row.len();
    }
    table
}

fn remarks(stage: &Stage) -> String {
    let count = |severity, noun| match stage
        .findings
        .iter()
        .filter(|finding| finding.severity == severity)
        .count()
    {
        0 => None,
        1 => Some(format!("1 {noun}")),
        count => Some(format!("{count} {noun}s")),
    };
    let remarks = [
        (!stage.changed).then(|| "no change".to_owned()),
        stage.fragment.then(|| "fragment".to_owned()),
        stage.set_in.then(|| "one loop".to_owned()),
        stage.includes.as_ref().map(|earlier| format!("includes {earlier}")),
        stage.verdict.map(|verdict| verdict.to_string()),
        count(Severity::Error, "error"),
        count(Severity::Warning, "warning"),
    ];
    remarks.into_iter().flatten().map(|remark| format!(" [{remark}]")).collect()
}
