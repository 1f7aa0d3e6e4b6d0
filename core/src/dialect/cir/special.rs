//! Tells constructors and destructors from other functions.

use crate::dialect::demangle;

/// The object is the first argument of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Constructor,
    Destructor,
}

impl Special {
    /// By the attributes in a function's header.
    pub(super) fn declared(header: &str) -> Option<Special> {
        let constructs = header.contains("#cir.cxx_ctor").then_some(Special::Constructor);
        constructs.or(header.contains("#cir.cxx_dtor").then_some(Special::Destructor))
    }

    /// By an Itanium name, mangled or not, or the plain names that tests use.
    pub(super) fn named(symbol: &str) -> Option<Special> {
        match symbol {
            "ctor" => return Some(Special::Constructor),
            "dtor" => return Some(Special::Destructor),
            _ => {}
        }
        let is_marker =
            |pair: &[u8]| matches!(pair, [b'C', b'1' | b'2' | b'I'] | [b'D', b'0'..=b'2']);
        let path = match symbol.contains("::") {
            true => without_brackets(symbol),
            false if symbol.as_bytes().windows(2).any(is_marker) => {
                without_brackets(&demangle(symbol)?)
            }
            false => return None,
        };
        let mut parts = path.rsplit("::");
        let (member, class) = (parts.next()?, parts.next()?);
        let inherits = (symbol.contains("CI1") || symbol.contains("CI2")) && !member.contains("CI");
        // The abbreviations `Ss`, `Si`, `So` and `Sd` stand for classes whose names begin with `basic_`.
        let is_own = member.trim_start_matches("basic_") == class.trim_start_matches("basic_");
        match member.starts_with('~') {
            true => Some(Special::Destructor),
            false => (is_own || inherits).then_some(Special::Constructor),
        }
    }
}

/// A demangled name without parameters, template arguments and ABI tags.
fn without_brackets(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&c: &char| {
        let before = depth;
        depth += i32::from("(<[".contains(c)) - i32::from(")>]".contains(c));
        before <= 0 && depth <= 0
    };
    name.chars().filter(is_outside).collect()
}

#[test]
fn reads_the_last_part_of_a_name() {
    let constructors = "A<int>::A() _ZN1SC1Ev _ZNSaIcEC1Ev _ZNSsC1Ev _ZN1AC2IiEET_ _ZN1BCI21AEi _ZZ4mainEN1SC2Ev \
        _ZNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEEC2B8ne200100Ev";
    let destructors = "S::~S() _ZN1SD1Ev _ZN1AIiED2Ev _ZN2C1D0Ev _ZN12_GLOBAL__N_11SD2Ev _ZNSt3__16localeD2B8ne200100Ev";
    let others = "S::run() _ZN1S5setC1Ev _ZN1S5getD1Ev _Z2C1v _ZN2C13runEv _ZN2D1aSERKS_ main";
    let kinds =
        [(constructors, Some(Special::Constructor)), (destructors, Some(Special::Destructor))];
    for (symbols, kind) in kinds.into_iter().chain([(others, None)]) {
        symbols
            .split_whitespace()
            .for_each(|symbol| assert_eq!(Special::named(symbol), kind, "{symbol}"));
    }
}
