use crate::ir::{Function, OpId, template};
use crate::text::Span;

/// Printed text, with the place of each op in it.
#[derive(Default)]
pub struct Listing {
    pub text: String,
    pub ops: Vec<(OpId, Span)>,
}

impl Listing {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Prints an op that holds no region, without its comments.
    pub fn op(&mut self, f: &Function, op: OpId) {
        let start = self.text.len();
        template::write(f, &f[op], &mut self.text);
        self.mark_op(op, start);
    }

    /// The text from `start` on is `op`.
    pub fn mark_op(&mut self, op: OpId, start: usize) {
        self.ops.push((op, Span::new(start, self.text.len())));
    }

    /// Pads the last line with at least one space, up to `column`.
    pub fn pad_to(&mut self, column: usize) {
        let start = memchr::memrchr(b'\n', self.text.as_bytes()).map_or(0, |at| at + 1);
        let width = self.text[start..].chars().count();
        (0..column.saturating_sub(width).max(1)).for_each(|_| self.text.push(' '));
    }
}
