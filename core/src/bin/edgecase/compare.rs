//! `edgecase compare`.

use std::io::stdout;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use edgecase::TextError;

use crate::Verdict;
use crate::args::{Common, Format};
use crate::file::{File, print, print_json};

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    common: Common,
    /// The later version. Without it, each `@src` is compared with its `@tgt`, or each function with what
    /// the passes make of it
    after: Option<PathBuf>,
    /// Stop after this long, with what has been found
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    #[arg(long, default_value = "text")]
    format: Format,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("this is no number of seconds")
}

impl Compare {
    pub fn execute(self) -> Verdict {
        let (before, options) = self.common.read()?;
        let after = self.after.map(|path| File::read(Some(path))).transpose()?;
        let start = Instant::now();
        let should_stop = || self.time_limit.is_some_and(|limit| start.elapsed() > limit);
        let found = match &after {
            None => edgecase::compare(&before.text, &options, &should_stop)
                .map_err(|error| before.refuse(&error))?,
            Some(after) => {
                edgecase::compare_texts(&before.text, &after.text, &options, &should_stop).map_err(
                    |error| match error {
                        TextError::Before(error) => before.refuse(&error),
                        TextError::After(error) => after.refuse(&error),
                    },
                )?
            }
        };

        if let Format::Json = self.format {
            print_json(&found)?;
            return Ok(found.has_errors());
        }
        for comparison in &found.comparisons {
            print(&match &comparison.finding {
                Some(finding) => after
                    .as_ref()
                    .unwrap_or(&before)
                    .render(std::slice::from_ref(finding), &stdout()),
                None => format!(
                    "`{}`: {}: {}\n",
                    comparison.function, comparison.verdict, comparison.reason
                ),
            })?;
        }
        Ok(found.has_errors())
    }
}
