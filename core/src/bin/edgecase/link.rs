//! `edgecase link`.

use clap::Args;

use crate::Verdict;
use crate::args::Common;
use crate::file::print;

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    common: Common,
    /// Where the page is served; by default where `make run` serves it
    #[arg(long, value_name = "URL", default_value = "http://localhost:4173/")]
    base: String,
}

impl Link {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        print(
            &(edgecase::link(&file.text, &options, &self.base)
                .map_err(|error| file.refuse(&error))?
                + "\n"),
        )?;
        Ok(false)
    }
}
