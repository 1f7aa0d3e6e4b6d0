//! The header of a function, which is read both to find the function and to parse it.

use super::lookahead::continues;
use super::{Argument, type_after};
use crate::dialect::cir::lexer::{Class, Lexer, Token};

pub struct Header<'a> {
    pub name: Token<'a>,
    /// Past the brace that opens the body.
    pub end: usize,
    pub has_body: bool,
    pub(super) arguments: Vec<Argument<'a>>,
}

/// Reads from `cir.func` to the body. A header that is followed by ops has a body, brace or no brace.
pub fn header(text: &str, start: usize) -> Header<'_> {
    let mut lexer = Lexer::new(text, start);
    let keyword = lexer.token();
    let mut header =
        Header { name: keyword, end: keyword.end(), has_body: false, arguments: Vec::new() };
    let (mut previous, mut depth) = (keyword, 0);
    loop {
        let token = lexer.token();
        let is_next = token.bare().starts_with("cir.func") || token.text == "cir.global";
        let has_ended =
            depth == 0 && (token.text == "}" || token.starts_line && !continues(previous, token));
        if token.class == Class::End || has_ended || is_next && lexer.peek().text != "<" {
            let is_op = matches!(token.class, Class::Value | Class::Block)
                || token.text.starts_with("cir.");
            header.has_body = depth > 0 || is_op && !is_next || !header.arguments.is_empty();
            return header;
        }
        header.end = token.end();
        match token.class {
            Class::Symbol if header.name.start == keyword.start => header.name = token,
            Class::Value => header.arguments.push((token, type_after(text, lexer))),
            Class::Word if token.text == "sym_name" => {
                header.name = lexer.clone().nth(1).unwrap_or(token)
            }
            _ if token.text == "{" && depth == 0 && previous.text != "attributes" => break,
            // The generic form has its body in parentheses.
            _ if token.text == "{"
                && depth == 1
                && previous.text == "("
                && keyword.class == Class::String =>
            {
                header.has_body = lexer.peek().text != "}";
                return header;
            }
            _ => {}
        }
        (previous, depth) = (token, 0.max(depth + token.nesting()));
    }
    Header { has_body: true, ..header }
}
