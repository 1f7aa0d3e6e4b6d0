//! The `reduce` command.
