//! The `stages` command.
