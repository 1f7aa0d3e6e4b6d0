//! Tells C from C++, for those who have to choose a compiler. It goes by words alone, since it is mostly
//! asked about programs that our parser has refused.

use rustc_hash::FxHashSet;

use crate::text::among;

/// C has none of these, and hardly ever uses them as names.
const CPP_WORDS: &str = ":: class template typename namespace using operator virtual friend try catch \
    throw noexcept decltype constexpr consteval static_cast reinterpret_cast const_cast dynamic_cast \
    co_await co_return co_yield nullptr";
const C_WORDS: &str = "restrict _Bool _Generic _Atomic _Complex _Static_assert _Alignas _Noreturn";
/// These are C only after a header.
const BORROWED_WORDS: [(&str, &str); 2] =
    [("bool true false", "stdbool.h"), ("static_assert", "assert.h")];
const TYPES: &str = "void char short int long unsigned float double const";
const TAGS: &str = "struct union enum";

/// Whether nothing in `code` needs C++.
pub fn is_c(code: &str) -> bool {
    let is_cpp_header = |line: &str| {
        let header = line.trim_start().strip_prefix("#include").map(str::trim_start);
        header.is_some_and(|name| name.starts_with('<') && !name.contains(".h>"))
    };
    if code.lines().any(is_cpp_header) {
        return false;
    }

    let tokens = tokens(code);
    let is_borrowed = |token: &str| {
        BORROWED_WORDS.iter().any(|(words, header)| among(words, token) && !code.contains(header))
    };
    let is_cpp_phrase = |three: &[&str]| match *three {
        ["extern", "\"", _] | ["[", "&" | "=", _] | ["new", "(", "&"] => true,
        ["=" | "(" | "," | "return", "[", "]"] | ["delete", "[", "]"] => true,
        ["new" | "delete", name, _] => is_name(name),
        ["auto", name, next] => !is_name(name) || !is_name(next),
        ["struct", _, ":"] => true,
        [kind, "&", _] => among(TYPES, kind),
        _ => false,
    };
    !(tokens.iter().any(|token| among(CPP_WORDS, token) || is_borrowed(token))
        || tokens.windows(3).any(is_cpp_phrase)
        || has_bare_tag(&tokens)
        || has_method(&tokens))
}

/// Whether `code` is written as C is, and is not merely too plain to be anything else.
pub fn has_mark_of_c(code: &str) -> bool {
    let tokens = tokens(code);
    let is_mark = |three: &[&str]| match *three {
        ["(", "void", ")"] | [".", "h", ">"] | ["typedef", "struct", _] => true,
        ["struct", _, next] if is_name(next) || next == "*" => true,
        _ => three.iter().any(|word| among(C_WORDS, word)),
    };
    tokens.windows(3).any(is_mark)
}

/// `S s;` where C would have `struct S s;`.
fn has_bare_tag(tokens: &[&str]) -> bool {
    let defined = tokens.windows(3).filter(|three| among(TAGS, three[0]) && three[2] == "{");
    let mut tags: FxHashSet<&str> = defined.map(|three| three[1]).collect();

    // What a `typedef` declares stands just before its `;`, outside any braces.
    let (mut depth, mut typedef_depth) = (0, None);
    for pair in tokens.windows(2) {
        match pair[1] {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        if pair[0] == "typedef" {
            typedef_depth = Some(depth);
        }
        if typedef_depth == Some(depth) && among(", ;", pair[1]) {
            tags.remove(pair[0]);
            typedef_depth = typedef_depth.filter(|_| pair[1] == ",");
        }
    }

    let declares = |three: &[&str]| {
        tags.contains(three[1])
            && (among("; { } ( , const static", three[0]))
            && (is_name(three[2]) || among("* &", three[2]))
    };
    tokens.windows(3).any(declares)
}

/// A function that is declared in a `struct`. A pointer to one has `(*`.
fn has_method(tokens: &[&str]) -> bool {
    let mut is_struct = Vec::new();
    tokens.windows(4).any(|four| {
        match four[2] {
            "{" => is_struct.push(four[..2].iter().any(|word| among("struct union", word))),
            "}" => _ = is_struct.pop(),
            _ => {}
        }
        // Macros, attributes and `sizeof` look like calls.
        let name = four[1];
        let is_function = is_name(name)
            && name != "sizeof"
            && !name.starts_with('_')
            && (name.len() == 1 || name.contains(char::is_lowercase));
        is_struct.last() == Some(&true) && is_function && four[2] == "(" && four[3] != "*"
    })
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

/// Words, `::` and single signs. Comments are left out, and a literal is only its opening quote.
fn tokens(code: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(first) = rest.chars().next() {
        let until = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let (kept, length) = match first {
            _ if first.is_whitespace() => (0, first.len_utf8()),
            '/' if rest.starts_with("//") => (0, until("\n")),
            '/' if rest.starts_with("/*") => (0, until("*/")),
            '"' | '\'' => (1, literal_length(rest, first)),
            // Extended `asm` has `::` too, but not before a name.
            ':' if rest.strip_prefix("::").is_some_and(is_name) => (2, 2),
            _ if is_word(first) => {
                let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                (length, length)
            }
            _ => (first.len_utf8(), first.len_utf8()),
        };
        if kept > 0 {
            tokens.push(&rest[..kept]);
        }
        rest = &rest[length..];
    }
    tokens
}

/// One that is not closed ends with its line.
fn literal_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = text[1..].find(|c| {
        let ends = c == '\n' || c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |at| at + 2)
}

#[test]
fn tells_c_from_cpp() {
    for code in [
        "int f(int x) { return x & 1; } // a class",
        "#include <stdio.h>\nint main() { puts(\"try \\\" catch\"); }",
        "#include <stdbool.h>\nbool f(int *restrict p) { return true; }",
        "struct S { int (*f)(void); char a[sizeof(int)]; }; struct S s; int g(struct S *S) { }",
        "typedef struct N { struct N *next; } N; N *head;",
        "void f(int new) { asm volatile(\"\" ::: \"memory\"); new = 1; }",
    ] {
        assert!(is_c(code), "{code}");
    }
    for code in [
        "#include <vector>\nint f();",
        "extern \"C\" int f();",
        "int f(int &x);",
        "bool f();",
        "int *f() { return new int; }",
        "int f() { auto g = [] { return 1; }; }",
        "struct S { S(); };",
        "struct S { int x; }; S s;",
        "int f() { return std::max(1, 2); }",
    ] {
        assert!(!is_c(code), "{code}");
    }
}
