//! `edgecase reduce`.

use std::time::{Duration, Instant};

use clap::Args;
use edgecase::Reducer;
use indicatif::ProgressBar;

use crate::Verdict;
use crate::args::Common;
use crate::file::print;

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    common: Common,
    /// The finding to keep, such as `missed-cleanup`
    #[arg(long, value_name = "CODE")]
    finding: String,
    /// Stop after this long, with the best result so far
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<u64>,
}

impl Reduce {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        let mut reducer = Reducer::new(&file.text, &options, &self.finding)
            .map_err(|error| file.refuse(&error))?;
        let (start, limit) =
            (Instant::now(), self.time_limit.map_or(Duration::MAX, Duration::from_secs));
        // It draws nothing unless standard error is a terminal.
        let progress = ProgressBar::new_spinner();
        while start.elapsed() < limit && reducer.step() {
            let (before, now) = reducer.lines();
            progress.set_message(format!(
                "{now} of {before} lines are left after {} tries",
                reducer.tries()
            ));
        }
        progress.finish();
        print(reducer.best())?;
        Ok(false)
    }
}
