//! Typed reads of constants, types and arithmetic, for the interpreter.
