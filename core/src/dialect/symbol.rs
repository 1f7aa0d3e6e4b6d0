//! What the name of a symbol tells: how people know it, and whether it builds or ends a C++ object.

use super::escapes::plain;

/// The readable name of a Rust or Itanium C++ symbol.
pub fn demangle(symbol: &str) -> Option<String> {
    if is_rust_symbol(symbol) {
        return Some(format!("{:#}", rustc_demangle::demangle(symbol)));
    }
    if !symbol.starts_with("_Z") {
        return None;
    }
    let symbol = plain(symbol);
    if symbol.is_ascii() { itanium(symbol.as_bytes()) } else { beyond_ascii(&symbol) }
}

fn itanium(symbol: &[u8]) -> Option<String> {
    // Substitutions can double the length of a name again and again.
    let mut name = Bounded(String::new());
    let parsed = cpp_demangle::Symbol::new(symbol).ok()?;
    parsed.structured_demangle(&mut name, &Default::default()).ok()?;
    Some(name.0)
}

/// The demangler refuses such bytes. So it runs twice: with a small letter for the high half of each, and with a
/// capital for the low half. Where the two names differ, the halves are joined again.
fn beyond_ascii(symbol: &str) -> Option<String> {
    let spelled = |letter: fn(u8) -> u8| {
        let ascii = symbol.bytes().map(|byte| if byte.is_ascii() { byte } else { letter(byte) });
        itanium(&ascii.collect::<Vec<_>>())
    };
    let highs = spelled(|byte| b'a' + (byte >> 4))?;
    let lows = spelled(|byte| b'A' + (byte & 15))?;

    let joined = highs.bytes().zip(lows.bytes()).map(|halves| match halves {
        (high @ b'a'..=b'p', low @ b'A'..=b'P') => Some((high - b'a') << 4 | (low - b'A')),
        (one, other) => Some(one).filter(|_| one == other),
    });
    String::from_utf8(joined.collect::<Option<_>>()?).ok()
}

pub fn is_rust_symbol(symbol: &str) -> bool {
    // Rust's older names are valid C++ names too, and end in a hash.
    let looks_so = symbol.starts_with("_R")
        || symbol.rsplit_once("17h").is_some_and(|(_, hash)| hash.len() == 17);
    looks_so && rustc_demangle::try_demangle(symbol).is_ok()
}

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> std::fmt::Result {
        self.0.push_str(more);
        if self.0.len() > 4096 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

/// The object is the first argument of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Constructor,
    Destructor,
}

impl Special {
    /// By an Itanium name, mangled or not.
    pub fn named(symbol: &str) -> Option<Special> {
        let is_mangled = !symbol.contains("::");
        if is_mangled && markers(symbol).next().is_none() {
            return None;
        }

        let path = qualified_name(symbol)?;
        let mut parts = path.rsplit("::");
        let member = parts.next()?;
        let class = parts.next()?;
        if member.starts_with('~') {
            return Some(Special::Destructor);
        }

        let inherits = (symbol.contains("CI1") || symbol.contains("CI2")) && !member.contains("CI");
        // The abbreviations `Ss`, `Si`, `So` and `Sd` stand for classes whose names begin with `basic_`.
        let is_own = member.trim_start_matches("basic_") == class.trim_start_matches("basic_");
        let constructs =
            (is_own || inherits) && (!is_mangled || constructor_marker(symbol).is_some());
        constructs.then_some(Special::Constructor)
    }

    /// For the functions of the standard library that only call one on their first argument.
    pub fn forwarded_by(symbol: &str) -> Option<Special> {
        if !["destroy_at", "construct_at", "_Construct"].iter().any(|name| symbol.contains(name)) {
            return None;
        }

        let path = qualified_name(symbol)?;
        // A template's name comes after its result type.
        let name = path.split_whitespace().rfind(|word| word.contains("::"))?;
        let mut parts = name.strip_prefix("std::")?.rsplit("::");
        let special = match parts.next()? {
            "destroy_at" | "__destroy_at" => Special::Destructor,
            "construct_at" | "__construct_at" | "_Construct" => Special::Constructor,
            _ => return None,
        };
        parts.all(|namespace| namespace.starts_with("__")).then_some(special)
    }
}

/// The places where a mangled name may say that it is a constructor's or a destructor's.
pub(super) fn markers(symbol: &str) -> impl DoubleEndedIterator<Item = usize> {
    let is_marker = |pair: &[u8]| matches!(pair, [b'C', b'1' | b'2' | b'I'] | [b'D', b'0'..=b'2']);
    let pairs = symbol.as_bytes().windows(2).enumerate();
    pairs.filter(move |(_, pair)| is_marker(pair)).map(|(at, _)| at)
}

/// A function may have the name of its namespace, and an identifier may hold `C1`. Only a real marker
/// turns into a destructor when it is respelled.
pub(super) fn constructor_marker(symbol: &str) -> Option<usize> {
    let tildes = |symbol: &str| qualified_name(symbol).map_or(0, |name| name.matches('~').count());
    let before = tildes(symbol);
    let symbol = symbol.replace("CI1", "C1").replace("CI2", "C2");
    markers(&symbol)
        .find(|&at| tildes(&format!("{}D1{}", &symbol[..at], &symbol[at + 2..])) > before)
}

/// The readable name without parameters, template arguments and ABI tags.
pub(super) fn qualified_name(symbol: &str) -> Option<String> {
    let name = if symbol.contains("::") { symbol.to_owned() } else { demangle(symbol)? };
    let mut depth = 0;
    let is_outside = |&c: &char| {
        let before = depth;
        depth += i32::from("(<[".contains(c)) - i32::from(")>]".contains(c));
        before <= 0 && depth <= 0
    };
    Some(name.chars().filter(is_outside).collect())
}

#[test]
fn tells_constructors_and_destructors() {
    let constructors = "A<int>::A() _ZN1SC1Ev _ZNSaIcEC1Ev _ZNSsC1Ev _ZN1AC2IiEET_ _ZN1BCI21AEi \
        _ZZ4mainEN1SC2Ev _ZN2C1C1Ev \
        _ZNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEC2B8ne200100Ev";
    let destructors = "S::~S() _ZN1SD1Ev _ZN1AIiED2Ev _ZN2C1D0Ev _ZN12_GLOBAL__N_11SD2Ev \
        _ZNSt3__16localeD2B8ne200100Ev";
    let others = "S::run() _ZN1S5setC1Ev _ZN1S5getD1Ev _Z2C1v _ZN2C13runEv _ZN2D1aSERKS_ main \
        ctor dtor _ZN2C12C1EP1S _ZN3CI13runEv";
    for (symbols, special) in [
        (constructors, Some(Special::Constructor)),
        (destructors, Some(Special::Destructor)),
        (others, None),
    ] {
        for symbol in symbols.split_whitespace() {
            assert_eq!(Special::named(symbol), special, "{symbol}");
        }
    }
}

#[test]
fn only_the_standard_library_forwards() {
    for (symbol, special) in [
        ("_ZSt10destroy_atI1SEvPT_", Some(Special::Destructor)),
        ("_ZNSt3__110destroy_atB8ne200100I1SEEvPT_", Some(Special::Destructor)),
        ("void std::destroy_at<S>(S*)", Some(Special::Destructor)),
        (
            "_ZSt12construct_atI1SJEEDTgsnwcvPvLi0E_T_pispcl7declvalIT0_EEEEPS2_DpOS3_",
            Some(Special::Constructor),
        ),
        ("_Z10destroy_atP1S", None),
        ("_ZN4mine3std10destroy_atEP1S", None),
    ] {
        assert_eq!(Special::forwarded_by(symbol), special, "{symbol}");
    }
}

#[test]
fn demangles_cpp_and_rust() {
    assert_eq!(demangle("_ZN1SD1Ev").as_deref(), Some("S::~S()"));
    assert_eq!(demangle("_ZN4demo4main17h0123456789abcdefE").as_deref(), Some("demo::main"));
    assert_eq!(demangle("i"), None);
    assert_eq!(demangle(r"_ZN7Gr\C3\B6\C3\9FeD1Ev").as_deref(), Some("Größe::~Größe()"));
    assert_eq!(demangle("_Z6数据P2Я").as_deref(), Some("数据(Я*)"));
    assert_eq!(demangle("_Z1fé"), None);
}
