//! The words in brackets on an instruction, as in `copy_addr [take] %0 to [init] %1`.

use std::fmt;

use super::scan::{find_outside, group, word};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u64 {
        // How memory is read and written.
        const TAKE = 1 << 0;
        const COPY = 1 << 1;
        const TRIVIAL = 1 << 2;
        const INIT = 1 << 3;
        const ASSIGN = 1 << 4;
        const REASSIGN = 1 << 5;
        const SET = 1 << 6;
        const ASSIGN_WRAPPED_VALUE = 1 << 7;

        // What a slot, a borrow or a move stands for.
        const DYNAMIC_LIFETIME = 1 << 8;
        const LEXICAL = 1 << 9;
        const VAR_DECL = 1 << 10;
        const POINTER_ESCAPE = 1 << 11;
        const FIXED = 1 << 12;

        // Closures, dependences, pointers and counts.
        const ON_STACK = 1 << 13;
        const CALLEE_GUARANTEED = 1 << 14;
        const ISOLATED_ANY = 1 << 15;
        const NONESCAPING = 1 << 16;
        const STRICT = 1 << 17;
        const NONATOMIC = 1 << 18;

        // For the move checker.
        const ALLOWS_DIAGNOSTICS = 1 << 19;
        const ASSIGNABLE_BUT_NOT_CONSUMABLE = 1 << 20;
        const INITABLE_BUT_NOT_CONSUMABLE = 1 << 21;

        // The kinds of `mark_uninitialized`.
        const VAR = 1 << 22;
        const OUT = 1 << 23;
        const ROOTSELF = 1 << 24;
        const CROSSMODULEROOTSELF = 1 << 25;
        const DERIVEDSELF = 1 << 26;
        const DERIVEDSELFONLY = 1 << 27;
        const DELEGATINGSELF = 1 << 28;
        const DELEGATINGSELFALLOCATED = 1 << 29;

        /// One that is known to change nothing that a checker or a pass relies on.
        const OTHER = 1 << 30;
        /// It may change anything, so the instruction counts as unknown too.
        const UNKNOWN = 1 << 31;
    }
}

impl Flags {
    /// `text` is all that follows the name of an instruction. Flags stand at its start, or after its `to`.
    pub(super) fn read(text: &str) -> Flags {
        words(text).map(Flags::named).collect()
    }

    pub(super) fn named(flag: &str) -> Flags {
        match word(flag) {
            ("align" | "assign" | "callee_isolation" | "caller_isolation", rest)
                if rest.starts_with('=') =>
            {
                Flags::OTHER
            }
            ("tail_elems", _) => Flags::OTHER,
            ("initialization", "") => Flags::INIT,
            (name, "") if is_harmless(name) => Flags::OTHER,
            _ => {
                let mut known = Flags::all().difference(Flags::OTHER).iter_names();
                known.find(|it| it.0.eq_ignore_ascii_case(flag)).map_or(Flags::UNKNOWN, |it| it.1)
            }
        }
    }
}

/// Each in its brackets, with a space after it.
impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter_names().try_for_each(|(name, _)| write!(out, "[{}] ", name.to_ascii_lowercase()))
    }
}

/// What stands in each pair of brackets.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let destination = match memchr::memmem::find(text.as_bytes(), b" to [") {
        Some(_) => find_outside(text, " to [").next().map_or("", |at| &text[at + " to".len()..]),
        None => "",
    };
    run(text).chain(run(destination))
}

fn run(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let flag;
        (flag, text) = group(text.trim_ascii_start(), '[')?;
        Some(flag.trim_ascii())
    })
}

#[rustfmt::skip]
fn is_harmless(flag: &str) -> bool {
    matches!(
        flag,
        "read" | "modify" | "deinit" | "unknown" | "static" | "dynamic" | "unsafe" | "signed"
            | "no_nested_conflict" | "builtin" | "reinit" | "nothrow" | "noasync" | "throws"
            | "objc" | "stack" | "bare" | "reflection" | "moveable_value_debuginfo" | "moved"
            | "poison" | "trace" | "dead_end" | "defined" | "native" | "keep_unique" | "immutable"
            | "invariant" | "stack_protection" | "not_guaranteed" | "without_actually_escaping"
            | "unresolved" | "consumable_and_assignable" | "no_consume_or_assign" | "inout"
            | "owned" | "guaranteed" | "prohibit_isolated_conformances"
    )
}
