//! Reads metadata.

use compact_str::CompactString;

use super::Reader;
use crate::dialect::escapes::unescape;
use crate::dialect::llvm::view::{Attachment, Decoded, Metadata};

impl Reader<'_> {
    pub fn metadata(&mut self) -> Decoded<Metadata> {
        self.nested(|it| {
            it.eat_word("distinct");
            if it.eat(b'!') {
                it.node()
            } else if it.peek() == b'"' {
                it.metadata_string()
            } else if it.eat_word("null") {
                Ok(Metadata::Null)
            } else if it.is_at_type() {
                it.operand().map(Metadata::Value)
            } else {
                it.words()
            }
        })
    }

    /// What follows a `!`.
    fn node(&mut self) -> Decoded<Metadata> {
        if self.eat(b'{') {
            self.list(b'}', Self::metadata).map(Metadata::Tuple)
        } else if self.peek() == b'"' {
            self.metadata_string()
        } else if self.peek().is_ascii_digit() {
            self.number().map(Metadata::Node)
        } else {
            let kind = self.take_word().into();
            self.expect(b'(')?;
            Ok(Metadata::Record { kind, fields: self.list(b')', Self::field)? })
        }
    }

    fn metadata_string(&mut self) -> Decoded<Metadata> {
        Ok(Metadata::String(String::from_utf8_lossy(&unescape(self.string()?)).into_owned()))
    }

    fn field(&mut self) -> Decoded<(CompactString, Metadata)> {
        let word = self.word();
        let name = if self.peek_at(word.len()) == b':' { word } else { "" };
        if !name.is_empty() {
            self.advance(name.len() + 1);
        }
        Ok((name.into(), self.metadata()?))
    }

    /// `3`, or `DIFlagA | DIFlagB`.
    fn words(&mut self) -> Decoded<Metadata> {
        let start = self.at;
        while !self.take_word().is_empty() && self.eat(b'|') {}
        if self.at == start {
            return self.not_understood();
        }
        Ok(Metadata::Word(self.text[start..self.at].trim_ascii_end().into()))
    }

    /// Passes all of an op up to its attachments, and reads those.
    pub fn attachments(&mut self) -> Decoded<Vec<Attachment>> {
        let mut attachments = Vec::new();
        while !self.is_at_end() {
            if !self.eat(b',') {
                self.skip();
            } else if self.eat(b'!') {
                let kind = self.take_word().into();
                attachments.push(Attachment { kind, node: self.metadata()? });
            }
        }
        Ok(attachments)
    }
}
