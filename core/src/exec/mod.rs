//! The interpreter of ClangIR.
