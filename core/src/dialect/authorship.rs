//! Whether the user wrote a function. It only decides which is shown first, never what is found.

use super::{Dialect, Outline, demangle};
use crate::text::among;

/// From the most interesting to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authorship {
    User,
    /// Inline, a template or an entry point: perhaps the user's, perhaps not.
    Unsure,
    /// Made by the compiler, or taken from its library.
    Compiler,
}

impl Authorship {
    /// `text` is the module that `outline` lies in.
    pub fn of(dialect: Dialect, text: &str, outline: &Outline) -> Authorship {
        let before_name = text[outline.span.range()].split('@').next().unwrap_or_default();
        let has = |words: &str| before_name.split_ascii_whitespace().any(|word| among(words, word));
        let name = outline.name.as_str();

        if is_reserved(name) || has("[thunk] [transparent] [global_init] public_external") {
            Authorship::Compiler
        } else if has("linkonce_odr available_externally shared")
            || dialect == Dialect::Sil && name == "main"
        {
            Authorship::Unsure
        } else {
            Authorship::User
        }
    }
}

/// In a namespace of the standard library of C++ or Rust, or spelled as only a compiler may.
fn is_reserved(symbol: &str) -> bool {
    let name = demangle(symbol).unwrap_or_else(|| symbol.to_owned());
    // A template's name comes after its result type, and a trait's method starts with `<Type as`.
    let name = name.trim_start_matches(['<', '(', ')', '&']);
    let name = name.split(['<', '(']).next().unwrap_or_default();
    let starts = ["__", "_GLOBAL__", "std::", "core::", "alloc::"];
    let last = name.split_ascii_whitespace().last().unwrap_or_default();
    starts.iter().any(|start| last.starts_with(start))
}

#[test]
fn tells_the_users_functions_from_the_rest() {
    let of = |dialect, words: &str, name: &str| {
        let text = format!("{words} @{name}() {{");
        let outline = Outline { name: name.into(), span: crate::text::Span::new(0, text.len()) };
        Authorship::of(dialect, &text, &outline)
    };
    for name in [
        "__cxx_global_var_init",
        "_ZN3std2rt10lang_start17h0123456789abcdefE",
        "_ZSt4swapIiEvRT_S1_",
    ] {
        assert_eq!(of(Dialect::Llvm, "define internal void", name), Authorship::Compiler, "{name}");
    }
    for name in ["main", "shared", "_Z1fSt6vectorIiSaIiEE", "_ZN4demo4main17h0123456789abcdefE"] {
        assert_eq!(of(Dialect::Llvm, "define void", name), Authorship::User, "{name}");
    }
    assert_eq!(of(Dialect::Sil, "sil private [transparent] [thunk]", "w"), Authorship::Compiler);
    assert_eq!(of(Dialect::Sil, "sil [ossa]", "main"), Authorship::Unsure);
}
