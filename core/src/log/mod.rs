//! Pass logs: the dumps that a compiler prints after each pass.
