//! The variables of raw SIL, and where each of their parts is set.
