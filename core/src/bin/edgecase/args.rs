//! The arguments that the commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use edgecase::{Bug, Dialect, Options, Pass};

use crate::file::File;

#[derive(Args)]
pub struct Common {
    /// The text to read [default: standard input]
    file: Option<PathBuf>,
    /// The passes to run, in order
    #[arg(
        short = 'p',
        long = "pass",
        alias = "passes",
        value_delimiter = ',',
        value_name = "PASS"
    )]
    passes: Vec<Pass>,
    /// Put an upstream bug back into its pass
    #[arg(long = "bug", value_delimiter = ',', value_name = "NAME")]
    bugs: Vec<Bug>,
    /// Work on this function alone
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Take this piece of code from a longer text, counting from 1
    #[arg(long, value_name = "N")]
    snippet: Option<usize>,
    /// Read the text as this, and change no line on a guess
    #[arg(long)]
    dialect: Option<Dialect>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Common {
    pub fn read(self) -> Result<(File, Options), String> {
        let mut options = Options::default();
        (options.passes, options.bugs, options.function) = (self.passes, self.bugs, self.function);
        (options.snippet, options.dialect) = (self.snippet, self.dialect);
        Ok((File::read(self.file)?, options))
    }
}
