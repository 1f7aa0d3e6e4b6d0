//! `edgecase mark`.

use clap::Args;

use crate::Verdict;
use crate::args::Format;
use crate::file::{File, print, print_json};

#[derive(Args)]
pub struct Mark {
    /// The link that was handed out, or a file that holds it
    exercise: String,
    /// The link that came back, or a file that holds it
    answer: String,
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Mark {
    pub fn execute(self) -> Verdict {
        let mark = edgecase::mark(&link(self.exercise)?, &link(self.answer)?)
            .map_err(|error| format!("error: in the exercise: {error}\n"))?;

        let mut reasons = mark.breaches.clone();
        if mark.verdict != edgecase::Verdict::Proved {
            reasons.insert(0, format!("{}: {}", mark.verdict, mark.reason));
        }
        match self.format {
            Format::Json => print_json(&mark)?,
            Format::Text if mark.solved => {
                print(&format!("solved: proved, instructions: {}\n", mark.instructions))?
            }
            Format::Text => print(&format!("not solved: {}\n", reasons.join("; ")))?,
        }
        Ok(!mark.solved)
    }
}

fn link(argument: String) -> Result<String, String> {
    if argument.contains('#') {
        return Ok(argument);
    }
    Ok(File::read(Some(argument.into()))?.text.trim().to_owned())
}
