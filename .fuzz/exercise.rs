//! The check of the damage test, under libFuzzer. `scripts/fuzz` gives it the seeds of one dialect.

#![no_main]

#[path = "../core/tests/support/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|text: &str| exercise::exercise(text));
