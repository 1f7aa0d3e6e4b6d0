//! Draws a function's control flow. A [`Scene`] says what is in the picture, `layout` says where, and
//! `svg` and `dot` write it down. The page and the command show the same markup.

#![expect(clippy::disallowed_methods, reason = "it draws the text of each op")]

mod boxes;
mod code;
pub mod dot;
pub mod json;
mod jumps;
mod layout;
mod marks;
mod scene;
pub mod svg;

pub use layout::{Point, Rect};
pub use marks::{Mark, Marks};
pub use scene::{Emphasis, Folding, Jumps, Scene, SourceLine};
