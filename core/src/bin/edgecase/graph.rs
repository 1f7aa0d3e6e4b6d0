//! `edgecase graph`.

use clap::Args;
use edgecase::GraphFormat;

use crate::Verdict;
use crate::args::Common;
use crate::file::print;

#[derive(Args)]
pub struct Graph {
    #[command(flatten)]
    common: Common,
    #[arg(long, default_value = "svg")]
    format: GraphFormat,
}

impl Graph {
    pub fn execute(self) -> Verdict {
        let (file, options) = self.common.read()?;
        print(
            &edgecase::graph(&file.text, &options, self.format)
                .map_err(|error| file.refuse(&error))?,
        )?;
        Ok(false)
    }
}
