//! What the Itanium C++ ABI says of exceptions, whatever the IR: which handler takes which type.

use super::{ABORTED, stop};
use crate::dialect::demangle;
use crate::text::{Finding, MAX_NESTING, among};

/// The standard exceptions with their bases, which no module defines.
const STANDARD_BASES: [(&str, &str); 2] = [
    ("St11logic_error", "St12out_of_range St16invalid_argument St12length_error St12domain_error"),
    ("St9exception", "St11logic_error St13runtime_error St9bad_alloc St8bad_cast"),
];

/// Types go by the symbols of their descriptors, such as `_ZTIi`.
pub trait Types {
    /// The direct ones, each with its offset.
    fn public_bases(&mut self, symbol: &str) -> Vec<(String, u64)>;

    /// Where in what is thrown the part lies that a handler takes, if it takes it.
    fn catches(&mut self, thrown: &str, wanted: &str) -> Option<u64> {
        if thrown == wanted {
            return Some(0);
        }
        let [thrown, wanted] = [thrown, wanted].map(|symbol| symbol.strip_prefix("_ZTI"));
        let (thrown, wanted) = thrown.zip(wanted)?;
        match (thrown.strip_prefix('P'), wanted.strip_prefix('P')) {
            (Some(from), Some(to)) if to.starts_with('K') || !from.starts_with('K') => {
                let [from, to] = [from, to].map(|ty| ty.trim_start_matches('K'));
                self.base_offset(from, to)
                    .filter(|&offset| offset == 0)
                    .or((to == "v").then_some(0))
            }
            (None, Some(_)) => (thrown == "Dn").then_some(0),
            _ => self.base_offset(thrown, wanted),
        }
    }

    /// Where `base` lies in `class`, if it is that class or a public base of it. Both lack the `_ZTI`.
    fn base_offset(&mut self, class: &str, base: &str) -> Option<u64> {
        let mut open = vec![(class.to_owned(), 0u64)];
        // The text may make a class its own base.
        for _ in 0..=MAX_NESTING {
            let (class, offset) = open.pop()?;
            if class == base {
                return Some(offset);
            }

            for (symbol, within) in self.public_bases(&format!("_ZTI{class}")) {
                open.extend(symbol.get(4..).map(|name| (name.into(), offset.wrapping_add(within))));
            }
            let standard = STANDARD_BASES.iter().find(|(_, derived)| among(derived, &class));
            open.extend(standard.map(|&(name, _)| (name.into(), offset)));
        }
        None
    }
}

pub fn uncaught(ty: &str) -> Box<Finding> {
    let name = demangle(ty).unwrap_or_default();
    let name = name.strip_prefix("typeinfo for ").unwrap_or(ty);
    let message = format!(
        "nothing catches this `{name}`, so `std::terminate` ends the program and no destructor runs"
    );
    stop(ABORTED, message)
}

pub fn nothing_to_rethrow() -> Box<Finding> {
    stop(ABORTED, "there is no exception to throw again, so `std::terminate` ends the program")
}
