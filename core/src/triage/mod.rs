//! What is done with a report: finding the code in it, following a pass log, and shrinking a reproducer.

pub mod log;
pub mod paste;
pub mod reduce;
