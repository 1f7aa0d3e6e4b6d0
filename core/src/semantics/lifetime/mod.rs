//! The lives of C++ objects: one model and one search, whatever the dialect.
