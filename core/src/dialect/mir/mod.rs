use std::ops::Range;

use super::{Listing, Outline, Syntax};
use crate::ir::Function;
use crate::text::{Finding, Span};

pub struct Module<'a> {
    pub text: &'a str,
}

impl<'a> Module<'a> {
    pub fn open(_text: &'a str) -> Result<Self, Finding> {
        Err(Finding::error("unsupported", Span::default(), "this version does not read MIR"))
    }
}

impl Syntax for Module<'_> {
    fn outlines(&self) -> &[Outline] {
        &[]
    }

    fn parse(&self, _function: usize) -> Result<Function, Finding> {
        unreachable!("there are no outlines")
    }

    fn print(&self, _f: &Function, _out: &mut Listing) {}

    fn noise(&self, _template: &str) -> Vec<Range<usize>> {
        Vec::new()
    }
}
