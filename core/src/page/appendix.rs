//! The long texts of a view. They cross to the page as bytes beside its JSON, so they are not escaped, and
//! the page decodes only those that it shows.

use serde::Serialize;

#[derive(Default)]
pub struct Appendix(String);

/// Where a text starts and ends in the appendix, in bytes.
#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Excerpt(usize, usize);

impl Appendix {
    /// Takes what `write` appends.
    pub(super) fn add(&mut self, write: impl FnOnce(&mut String)) -> Excerpt {
        let start = self.0.len();
        write(&mut self.0);
        Excerpt(start, self.0.len())
    }

    pub fn get(&self, Excerpt(start, end): Excerpt) -> &str {
        &self.0[start..end]
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.0.into_bytes()
    }
}
