//! The `exec` command.
