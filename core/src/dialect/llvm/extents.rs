//! Where each function starts and ends. Only lines with `define` or a brace are read.

use memchr::{memchr2, memmem};

use super::lexer::{Lexer, TokenKind};
use crate::text::{Line, Span, lines, lines_with};

/// In the order of the text. Each has whole lines, unless it shares one with other code.
pub fn functions(text: &str) -> Vec<Span> {
    let (whole, define) = (Span::new(0, text.len()), memmem::Finder::new("define"));
    let mut starts = Vec::new();
    for line in lines_with(text, whole, |bytes| define.find(bytes)) {
        add_starts(line, &mut starts);
    }

    let limits = starts.iter().skip(1).chain([&whole.end]);
    starts.iter().zip(limits).map(|(&start, &end)| extent(text, Span { start, end })).collect()
}

pub fn starts_function(code: &str) -> bool {
    code.strip_prefix("define").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

fn add_starts(line: Line<'_>, starts: &mut Vec<u32>) {
    let mut rest = line.text.trim_ascii_start();
    if starts_function(rest) {
        starts.push(line.span.start);
        rest = &rest[1..];
    }
    if !rest.contains("define") {
        return;
    }

    // LLVM needs no line feed before a function. A name has to follow, since prose has the word too.
    let mut keyword = None;
    for token in Lexer::tokens(line.text).skip(1) {
        if token.text == "define" && starts_function(&line.text[token.span.start as usize..]) {
            keyword = Some(line.span.start + token.span.start);
        } else if token.kind == TokenKind::Global {
            starts.extend(keyword.take());
        }
    }
}

/// The function at the start of `room`: to its closing brace, or else to the last line.
fn extent(text: &str, room: Span) -> Span {
    let header = lines(text, room).next().map_or(room, |line| line.span);
    let code = &text[header.range()];
    if code.contains('}') && Lexer::tokens(code).last().is_some_and(|token| token.text == "}") {
        return header;
    }

    let body = Span { start: header.end, ..room };
    let mut open = 0;
    for line in lines_with(text, body, |bytes| memchr2(b'{', b'}', bytes)) {
        let count = |brace| memchr::memchr_iter(brace, line.text.as_bytes()).count();
        if count(b'{') == count(b'}') && !line.text.trim_ascii_start().starts_with('}') {
            continue;
        }

        let mut tokens = Lexer::tokens(line.text).peekable();
        let mut is_first = true;
        while let Some(token) = tokens.next() {
            open += i32::from(token.text == "{") - i32::from(token.text == "}");
            let is_last = tokens.peek().is_none();
            // A brace alone on its line ends the function, whatever a typo has left open.
            if open < 0 || token.text == "}" && is_first && is_last {
                let end = if is_last { line.span.end } else { line.span.start + token.span.end };
                return Span { end, ..room };
            }
            is_first = false;
        }
    }
    Span { end: room.end - u32::from(text[room.range()].ends_with('\n')), ..room }
}

#[test]
fn functions_may_share_lines_with_other_code() {
    let is_found = |before: &str, wanted: &[&str], after: &str| {
        let text = [before, &wanted.concat(), after].concat();
        let found = Vec::from_iter(functions(&text).iter().map(|span| &text[span.range()]));
        assert_eq!(found, wanted);
    };
    let (short, long) = ("define void @a() { ret void }", "define {} @b() {\n  ret {} {}\n}");

    is_found("", &[long, short, short, long], "\n");
    is_found("declare void @c() ", &[long], " attributes #0 = { nounwind }\n");
    is_found("", &["define void @a() {\n  ret void } ; }"], "\n@g = global {} {\n}\n");
    is_found("", &["define void @a() {\n  store {i8} {\n i8 1 }, ptr @g\n  ret void\n}"], "\n");
    is_found("", &["define void @a()\n{\ndefine: br label @g ; define @b()\n}"], "\n");
    is_found("", &["define void @a() {\n  ret {"], "\n");
}
