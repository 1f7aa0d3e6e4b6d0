//! A text as the user gave it, with its snippets and its stages. The command and the page both ask here.

pub mod diagnostic;
pub mod input;
pub mod state;
pub mod threads;
pub mod version;

pub use diagnostic::{Diagnostic, Error, Place, Related};
pub use input::{MAX_INPUT, Options};
