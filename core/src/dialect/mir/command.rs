//! The way from LLVM IR to the MIR that machine-sink really sees.

/// The `llc` command that prints the MIR of pasted LLVM IR, saved as `input.ll`, just before machine-sink.
/// The target and the processor come from a command line anywhere in the paste, or else from the module.
pub fn llc_command(pasted: &str) -> String {
    let triple = setting(pasted, &["-mtriple", "--target", "-target", "-triple", "target triple"]);
    let cpu = setting(pasted, &["-mcpu", "-target-cpu", "\"target-cpu\""]);
    let flags = [("-mtriple", triple), ("-mcpu", cpu)];
    let flags: String =
        flags.iter().filter_map(|(flag, value)| Some(format!("{flag}={} ", (*value)?))).collect();
    format!("llc {flags}-stop-before=machine-sink input.ll -o input.mir")
}

/// The value behind the first of `keys` that has one. It is a whole word of characters that mean nothing
/// to a shell, so whatever was pasted cannot become part of the command in any other way.
fn setting<'a>(text: &'a str, keys: &[&str]) -> Option<&'a str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '+');
    let value_at = |at: usize, key: &str| {
        let starts_word = !text[..at].trim_end_matches('-').ends_with(is_plain);
        let after = &text[at + key.len()..];
        let rest = after.trim_start_matches([' ', '=', '"', '\'']);
        let (value, end) = rest.split_at(rest.find(|c| !is_plain(c)).unwrap_or(rest.len()));
        let is_whole = end
            .chars()
            .next()
            .is_none_or(|c| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | ','));
        let is_name = value.starts_with(|c: char| c.is_ascii_alphanumeric());
        (starts_word && rest.len() < after.len() && is_whole && is_name)
            .then(|| value.trim_end_matches('.'))
    };
    keys.iter().find_map(|key| {
        memchr::memmem::find_iter(text.as_bytes(), key).find_map(|at| value_at(at, key))
    })
}

#[cfg(test)]
mod tests {
    use super::llc_command;

    fn flags(pasted: &str) -> String {
        llc_command(pasted)
            .replace("llc ", "")
            .replace("-stop-before=machine-sink input.ll -o input.mir", "")
    }

    #[test]
    fn a_command_line_wins_over_the_module() {
        let module =
            "target triple = \"x86_64-linux\"\nattributes #0 = { \"target-cpu\"=\"znver4\" }\n";
        assert_eq!(flags(module), "-mtriple=x86_64-linux -mcpu=znver4 ");
        let quoted =
            format!("{module}> `clang -O2 --target=aarch64-linux-gnu -mcpu=cortex-a76 -c a.ll`");
        assert_eq!(flags(&quoted), "-mtriple=aarch64-linux-gnu -mcpu=cortex-a76 ");
        let cc1 = r#""-cc1" "-triple" "riscv64" "-target-feature" "+m" "-target-cpu" "sifive-u74""#;
        assert_eq!(flags(cc1), "-mtriple=riscv64 -mcpu=sifive-u74 ");
        assert_eq!(flags("; RUN: llc --mtriple arm64-apple-ios < %s"), "-mtriple=arm64-apple-ios ");
        assert_eq!(flags("a cross-target bug\ndefine void @f() {"), "");
    }

    #[test]
    fn only_plain_names_reach_the_command() {
        for value in ["$(date)", "a;b", "a|b", "a&b", "a>b", "-o", "a\\b", "é"] {
            assert_eq!(flags(&format!("target triple = \"{value}\"\n-mcpu={value}")), "");
        }
    }
}
