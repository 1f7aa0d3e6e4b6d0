//! The symbols of constructors and destructors, taken apart.
//!
//! A module has thousands, and demangling one costs more than reading the function that calls it. So the
//! common shapes of the Itanium ABI are read here, and only the others are left to the demangler.

use compact_str::CompactString;

use super::symbol::{Special, constructor_marker, markers, qualified_name};

/// A constructor or a destructor.
#[derive(Clone, Copy)]
pub struct Structor<'a> {
    pub special: Special,
    pub symbol: &'a str,
    /// The start of the symbol, which all constructors and destructors of one class share.
    pub class: &'a str,
}

/// What a nested name ends in.
enum Member<'a> {
    /// With the place of its marker, and the last name before that.
    Special(Special, usize, &'a str),
    Ordinary,
}

impl<'a> Structor<'a> {
    /// By a mangled name.
    pub fn of(symbol: &'a str) -> Option<Self> {
        if let Some(destructor) = Structor::destructor(symbol) {
            return Some(destructor);
        }
        let at = match member(symbol) {
            Some(Member::Special(Special::Constructor, at, _)) => at,
            Some(_) => return None,
            None if Special::named(symbol)? == Special::Destructor => return None,
            None => constructor_marker(symbol)?,
        };
        Some(Structor { special: Special::Constructor, symbol, class: symbol.get(..at)? })
    }

    /// A destructor has no parameters, so the end of the symbol tells.
    pub fn destructor(symbol: &'a str) -> Option<Self> {
        let is_number = |c: char| c.is_ascii_digit() || c == '_';
        let name = symbol.strip_suffix('v')?.trim_end_matches(is_number).strip_suffix('E')?;
        let is_last = |&at: &usize| {
            name.as_bytes()[at] == b'D' && matches!(name.as_bytes().get(at + 2), None | Some(b'B'))
        };
        let at = markers(name).rev().find(is_last).filter(|_| name.starts_with("_Z"))?;

        let is_one = match member(symbol) {
            Some(member) => matches!(member, Member::Special(Special::Destructor, ..)),
            None if at + 2 == name.len() && !may_end_identifier(name) => true,
            None => Special::named(symbol) == Some(Special::Destructor),
        };
        is_one.then(|| Structor { special: Special::Destructor, symbol, class: &symbol[..at] })
    }

    /// Without scopes and template arguments. None for a lambda, or another class that has no name.
    pub fn class_name(&self) -> Option<CompactString> {
        let name: CompactString = match member(self.symbol) {
            Some(Member::Special(_, _, name)) => name.into(),
            _ => qualified_name(self.symbol)?.rsplit("::").nth(1)?.into(),
        };
        Some(name).filter(|name| !name.starts_with(['$', '{']))
    }
}

/// Whether some number in `name` may be the length of all that follows it.
fn may_end_identifier(name: &str) -> bool {
    name.contains('\\')
        || (0..name.len())
            .filter(|&at| name.as_bytes()[at].is_ascii_digit())
            .any(|at| identifier(&name[at..]).is_some_and(|(_, rest)| rest.is_empty()))
}

/// `5Guard`, and what follows it. None if it has escapes, since the number counts the bytes that they stand for.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (word, rest) = text[digits..].split_at_checked(text[..digits].parse().ok()?)?;
    (!word.contains('\\')).then_some((word, rest))
}

/// None where the name holds a local class, a lambda, an expression or an escape.
fn member(symbol: &str) -> Option<Member<'_>> {
    let Some(mut rest) = symbol.strip_prefix("_ZN") else {
        return if symbol.starts_with("_ZZ") { None } else { Some(Member::Ordinary) };
    };

    // For each bracket that is open, whether it is a literal's.
    let mut open = smallvec::SmallVec::<[bool; 16]>::new();
    let mut name = "";
    loop {
        let at = symbol.len() - rest.len();
        let length = match (rest.as_bytes(), open.last()) {
            ([b'C', b'1' | b'2' | b'I', ..], None) => {
                return Some(Member::Special(Special::Constructor, at, name));
            }
            ([b'D', b'0'..=b'2', ..], None) => {
                return Some(Member::Special(Special::Destructor, at, name));
            }
            // The end of the name, a qualifier of `this`, or an operator.
            ([b'E' | b'K' | b'V' | b'R' | b'O' | b'a'..=b'z', ..], None) => {
                return Some(Member::Ordinary);
            }

            // The value of a literal, which may follow the name of its enum.
            ([b'0'..=b'9', ..], Some(true)) if !symbol[..at].ends_with('L') => rest.find('E')?,
            ([b'0'..=b'9', ..], within) => {
                let (word, after) = identifier(rest)?;
                if within.is_none() {
                    name = word;
                }
                rest.len() - after.len()
            }
            ([b'B', ..], _) => rest.len() - identifier(&rest[1..])?.1.len(),
            ([b'S', letter @ b'a'..=b'z', ..], within) => {
                if within.is_none() {
                    name = abbreviated(*letter);
                }
                2
            }
            ([b'S' | b'T', ..] | [b'A', b'0'..=b'9' | b'_', ..], Some(_)) => rest.find('_')? + 1,
            ([b'D', b'n' | b'p' | b'i' | b's' | b'u', ..], Some(_)) => 2,
            ([opening @ (b'I' | b'N' | b'J' | b'F' | b'L'), ..], _) => {
                open.push(*opening == b'L');
                1
            }
            ([b'E', ..], Some(_)) => {
                open.pop();
                1
            }
            ([b'K' | b'V' | b'R' | b'O' | b'P' | b'M' | b'a'..=b'z', ..], Some(_)) => 1,
            _ => return None,
        };
        rest = &rest[length..];
    }
}

/// The class of `std` that `S` and this letter stand for.
fn abbreviated(letter: u8) -> &'static str {
    match letter {
        b'a' => "allocator",
        b'b' | b's' => "basic_string",
        b'i' => "basic_istream",
        b'o' => "basic_ostream",
        b'd' => "basic_iostream",
        _ => "std",
    }
}

#[test]
fn agrees_with_the_demangler_and_names_the_class() {
    let structors = [
        ("_ZN1S", "C1Ev", "D2Ev", Some("S")),
        ("_ZN2C1", "C2IiEET_", "D1Ev", Some("C1")),
        ("_ZN1B", "CI21AEi", "D2Ev", Some("B")),
        ("_ZNSaIcE", "C1Ev", "D1Ev", Some("allocator")),
        ("_ZNSt5arrayIA2_1SLm12EE", "C2ERKS2_", "D2Ev", Some("array")),
        ("_ZNSt5countILN3gnu6PolicyE2ELNS0_2D1E1EE", "C2Ev", "D2Ev", Some("count")),
        ("_ZNSt3__16locale", "C2B8ne200100Ev", "D2B8ne200100Ev", Some("locale")),
        ("_ZZ4mainEN1S", "C2E_0v", "D2E_0v", Some("S")),
        ("_ZN3BoxIZN1SC1EvEUlvE_E", "C2Ev", "D2Ev", Some("Box")),
        (r"_ZN4\D0\B0\D1\8F", "C1Ev", "D1Ev", Some("ая")),
        ("_ZZ1fvEN3$_0", "C2EOS_", "D2Ev", None),
    ];
    for (class, constructor, destructor, name) in structors {
        for (end, special) in
            [(constructor, Special::Constructor), (destructor, Special::Destructor)]
        {
            let symbol = [class, end].concat();
            let found = Structor::of(&symbol).unwrap_or_else(|| panic!("{symbol}"));
            assert_eq!((found.special, found.class), (special, class));
            assert_eq!(found.class_name().as_deref(), name, "{symbol}");
        }
    }

    let others = "_ZN1S5setC1Ev _ZN1S5getD1Ev _Z2C1v _ZN2C13runEv _ZN2D1aSERKS_ main _ZN2C12C1EP1S \
        _ZZN1SC1EvENKUlvE_clEv _ZZ4mainEN1S5getD1Ev _ZN _ZN9S _ZN1SIé _ZNK1S3getEv";
    for symbol in others.split_whitespace().chain([r"_ZN1S4\C3\B6D1Ev"]) {
        assert!(Structor::of(symbol).is_none(), "{symbol}");
    }
}
