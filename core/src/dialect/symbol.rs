/// The readable name of a Rust or Itanium C++ symbol.
pub fn demangle(symbol: &str) -> Option<String> {
    // Rust's older names are valid C++ names too, and end in a hash.
    let is_rust = symbol.starts_with("_R")
        || symbol.rsplit_once("17h").is_some_and(|(_, hash)| hash.len() == 17);
    if is_rust && let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return Some(format!("{name:#}"));
    }
    // Substitutions can double the length of a name again and again.
    let mut name = Bounded(String::new());
    let parsed =
        cpp_demangle::Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?;
    parsed.structured_demangle(&mut name, &Default::default()).ok()?;
    Some(name.0)
}

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> std::fmt::Result {
        self.0.push_str(more);
        if self.0.len() > 4096 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

#[test]
fn demangles_cpp_and_rust() {
    assert_eq!(demangle("_ZN1SD1Ev").as_deref(), Some("S::~S()"));
    assert_eq!(demangle("_ZN4demo4main17h0123456789abcdefE").as_deref(), Some("demo::main"));
    assert_eq!(demangle("i"), None);
}
