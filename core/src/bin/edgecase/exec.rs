use clap::Args;

use crate::Verdict;

#[derive(Args)]
pub struct Exec {}

impl Exec {
    pub fn execute(self) -> Verdict {
        Err("error: this version does not have that command\n".into())
    }
}
