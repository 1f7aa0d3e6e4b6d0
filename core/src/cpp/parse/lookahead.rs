//! Tells declarations from expressions, and types from values, without reading a token. Whatever can be a
//! declaration is one, as in C++.

use super::declarator::{is_builtin, word};
use super::{Parser, Place};
use crate::cpp::lexer::TokenKind;
use crate::text::among;

/// Keywords that never stand in the middle of an expression or after a type.
const OPENING_WORDS: &str = "break case class continue default do else enum for goto if namespace \
    private protected public return static_assert struct switch try using while";

/// No choice between two readings looks further than this, which keeps parsing linear.
const REACH: usize = 256;

impl<'a> Parser<'a> {
    fn text(&self, index: usize) -> &str {
        self.token(index).text
    }

    /// Where the possibly qualified identifier that starts at `index` ends.
    fn after_name(&self, mut index: usize) -> Option<usize> {
        index += usize::from(self.text(index) == "::");
        while self.token(index).kind == TokenKind::Identifier {
            if self.text(index + 1) != "::" {
                return Some(index + 1);
            }
            index += 2;
        }
        None
    }

    fn after_type_name(&self, index: usize) -> Option<usize> {
        let end = self.after_name(index)?;
        let last = self.text(end - 1);
        let is_qualified = end > index + 1;
        let is_known =
            self.types.contains(last) && (is_qualified || self.hidden.get(last) != Some(&true));
        // Outside functions every value has been seen, so an unknown name is best reported as a type.
        let is_unknown = self.place == Place::Namespace && !self.seen.contains(last);
        (is_known || is_unknown || self.token(end).kind == TokenKind::Identifier).then_some(end)
    }

    /// Where the specifiers that start at `index` end, and whether they could also start an expression.
    fn after_specifiers(&self, start: usize) -> Option<(usize, bool)> {
        let text = self.text(start);
        if word(text).is_some() || matches!(text, "struct" | "class" | "enum") {
            return Some((start + 1, false));
        }
        if is_builtin(text) {
            return Some((start + 1, !is_builtin(self.text(start + 1))));
        }
        self.after_type_name(start).map(|end| (end, true))
    }

    fn after_pointers(&self, mut index: usize) -> usize {
        while matches!(self.text(index), "*" | "&" | "&&" | "const") {
            index += 1;
        }
        index
    }

    /// Past the bracket that closes the one at `start`.
    fn after_brackets(&self, start: usize) -> usize {
        let mut open = 0;
        let closes = |index: &usize| {
            match self.text(*index) {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
            open == 0
        };
        (start..start + REACH).find(closes).unwrap_or(start + REACH) + 1
    }

    /// Past `(*x)`, `(x)` or the like, and the brackets after it.
    fn after_parenthesized_declarator(&self, open: usize, needs_name: bool) -> Option<usize> {
        let name = self.after_pointers(open + 1);
        let has_name = self.token(name).kind == TokenKind::Identifier;
        let mut index = name + usize::from(has_name);
        if self.text(index) == "[" && name > open + 1 {
            index = self.after_brackets(index);
        }
        if self.text(index) != ")" || needs_name && !has_name {
            return None;
        }
        index += 1;
        while matches!(self.text(index), "(" | "[") {
            index = self.after_brackets(index);
        }
        Some(index)
    }

    pub(super) fn is_declaration(&self) -> bool {
        let Some((end, is_ambiguous)) = self.after_specifiers(self.at) else {
            return matches!(self.peek(0).text, "using" | "static_assert" | "namespace");
        };
        match self.text(end) {
            _ if !is_ambiguous => true,
            "(" => self.after_parenthesized_declarator(end, true).is_some_and(|after| {
                matches!(self.text(after), ";" | "=" | "," | "{" | ":" | "noexcept")
            }),
            "*" | "&" | "&&" | "const" => true,
            "[" => self.is("auto"),
            text => self.token(end).kind == TokenKind::Identifier || word(text).is_some(),
        }
    }

    /// In the body of a class that comes next. A method may use a member that is declared after it.
    pub(super) fn members_named_like_types(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        let mut depth = 0;
        for index in self.at..self.tokens.len() {
            let text = self.token(index).text;
            match text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ if depth == 1 && self.types.contains(text) && self.is_declared(index) => {
                    names.push(text)
                }
                _ => {}
            }
            if depth <= 0 {
                break;
            }
        }
        names
    }

    /// Whether the name at `index` stands where only a declarator can.
    fn is_declared(&self, index: usize) -> bool {
        let before = self.token(index - 1);
        let follows_type = before.kind == TokenKind::Identifier || is_builtin(before.text);
        follows_type
            || matches!(before.text, "*" | "&" | ",")
                && matches!(self.text(index + 1), ";" | "=" | "," | "[")
    }

    /// Whether what comes next cannot go on with the statement or the declaration before it.
    pub(super) fn is_past_statement(&self) -> bool {
        let token = self.peek(0);
        token.kind == TokenKind::End || token.text == "}" || among(OPENING_WORDS, token.text)
    }

    /// Whether what comes next, after a class or an enum, can be no declarator of that type.
    pub(super) fn is_next_declaration(&self) -> bool {
        let words = (self.at..).take_while(|&index| word(self.text(index)).is_some()).count();
        let start = self.at + words;
        let text = self.text(start);
        if self.is_past_statement() || is_builtin(text) || among(OPENING_WORDS, text) {
            return true;
        }

        // A member that is defined outside its class, or a name that is followed by another.
        let is_defined = self.text(self.at - 1) == "}";
        let is_declared = |end| self.token(self.after_pointers(end)).kind == TokenKind::Identifier;
        is_defined
            && (text == "~"
                || self.text(start + 1) == "::"
                || self.after_name(start).is_some_and(is_declared))
    }

    /// Whether the `(` that comes next holds a type, as in a cast.
    pub(super) fn is_parenthesized_type(&self) -> bool {
        let Some((end, is_ambiguous)) = self.after_specifiers(self.at + 1).filter(|_| self.is("("))
        else {
            return false;
        };
        let index = self.after_pointers(end);
        let is_abstract = || {
            self.after_pointers(index + 1) > index + 1
                && self.text(self.after_pointers(index + 1)) == ")"
        };
        !is_ambiguous
            || matches!(self.text(index), ")" | "[")
            || self.text(index) == "(" && is_abstract()
    }

    /// Whether the `(` that comes next holds parameters, and not the arguments of a constructor.
    pub(super) fn is_parameters(&self) -> bool {
        let mut index = self.at + 1;
        while !matches!(self.text(index), ")" | "...") {
            let Some((end, is_ambiguous)) = self.after_specifiers(index) else { return false };
            if !is_ambiguous || self.text(end) != "(" {
                return !is_ambiguous || self.text(end) != "{";
            }
            match self.after_parenthesized_declarator(end, false) {
                Some(after) if self.text(after) == "," => index = after + 1,
                Some(after) => return matches!(self.text(after), ")" | "="),
                None => {
                    return self
                        .after_specifiers(end + 1)
                        .is_some_and(|(after, _)| matches!(self.text(after), ")" | ","));
                }
            }
        }
        true
    }

    /// Whether the `(` that comes next groups a declarator, and does not hold parameters.
    pub(super) fn is_grouping(&self) -> bool {
        let is_value =
            self.peek(1).kind == TokenKind::Identifier && !self.types.contains(self.peek(1).text);
        self.is("(")
            && (matches!(self.peek(1).text, "*" | "&" | "&&")
                || is_value && matches!(self.peek(2).text, ")" | "::"))
    }

    /// Whether a name that is declared without a type comes next: that of a constructor, say.
    pub(super) fn is_special_member(&self) -> bool {
        let Some(end) = self.after_name(self.at) else {
            return self.peek(0).kind == TokenKind::Identifier;
        };
        let last = self.text(end - 1);
        let is_constructor = match end - self.at {
            1 => self.place == Place::Class(last) && !matches!(self.text(end + 1), "*" | "&"),
            2 => false,
            _ => self.text(end - 3) == last,
        };
        is_constructor && self.text(end) == "("
    }

    /// Whether the `<` that may come next, after an unknown name, opens the arguments of a template.
    pub(super) fn is_template_arguments(&self) -> bool {
        let is_inside =
            |text: &str| !matches!(text, ";" | "{" | "}" | "&&" | "||" | "?" | ">" | ">>" | "");
        let end =
            (self.at..self.at + REACH).find(|&index| self.is("<") && !is_inside(self.text(index)));
        let opens_with_type =
            self.after_specifiers(self.at + 1).is_some() || self.peek(1).text == "std";
        end.is_some_and(|end| {
            self.text(end).starts_with('>') && (opens_with_type || end <= self.at + 2)
        })
    }
}
