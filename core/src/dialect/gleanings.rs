//! What the judging of one function can learn from the text of the others.

use std::sync::atomic::{AtomicBool, Ordering};

/// A function's header is there for all to read. Its body reaches the others in only these two ways, so
/// whatever else a module comes to take from bodies has to be added here.
pub trait Gleanings {
    /// Where the header of `function` ends.
    fn body_start(&self, function: usize) -> u32;

    /// All that the module gathers by scanning its whole text, in a form that only serves to compare it.
    fn facts(&self) -> String;

    /// Whether the body of `function` has been read for the sake of a function that calls it.
    fn was_consulted(&self, function: usize) -> bool;
}

/// A mark for each function, which any thread may set.
#[derive(Default)]
pub(super) struct Consulted(Vec<AtomicBool>);

impl Consulted {
    pub fn none_of(functions: usize) -> Self {
        Consulted((0..functions).map(|_| AtomicBool::new(false)).collect())
    }

    pub fn mark(&self, function: usize) {
        self.0[function].store(true, Ordering::Relaxed);
    }

    pub fn has(&self, function: usize) -> bool {
        self.0[function].load(Ordering::Relaxed)
    }
}
