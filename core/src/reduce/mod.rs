//! Shrinks an input while a finding stays.
