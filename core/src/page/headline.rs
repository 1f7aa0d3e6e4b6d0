//! What a text is about, for its row in the list of drafts.

use serde::Serialize;

use crate::dialect::Dialect;
use crate::document::{Document, Options};

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(export))]
pub struct Headline {
    /// The readable name of the first function.
    pub function: String,
    pub dialect: Dialect,
}

impl Headline {
    /// None if no function of the text can be read.
    pub fn of(text: &str) -> Option<Headline> {
        let document = Document::read(text, &Options::default()).ok()?;
        (1..=document.pieces.len()).find_map(|number| {
            let input = document.input(number).ok()?;
            let module = input.module();

            // C++ is not lowered in the order of its text.
            let outlines = module.outlines().iter();
            let name = &outlines.min_by_key(|outline| input.origin(outline.span).start)?.name;
            let function = module.title(name).unwrap_or_else(|| name.clone());
            Some(Headline { function, dialect: input.snippet.dialect })
        })
    }
}
