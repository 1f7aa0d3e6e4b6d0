//! Declarations, in namespaces, classes and functions alike.

use super::{Parser, Place};
use crate::cpp::ast::{
    Access, Base, Body, Class, Declaration, Definition, Enum, Initializer, Item, Name, Specifiers,
    Words,
};
use crate::cpp::lexer::TokenKind;
use crate::cpp::{Result, invalid, literal, unsupported};

impl<'a> Parser<'a> {
    /// Up to and with `closer`.
    pub(super) fn declarations(&mut self, closer: &str) -> Result<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while !self.eat(closer) {
            if !self.eat(";") {
                self.declaration(&mut declarations)?;
            }
        }
        Ok(declarations)
    }

    fn braced_declarations(&mut self, place: Place<'a>) -> Result<Vec<Declaration>> {
        self.expect("{")?;
        let outer = std::mem::replace(&mut self.place, place);
        let declarations = self.nested(|this| this.declarations("}"));
        self.place = outer;
        declarations
    }

    fn declaration(&mut self, list: &mut Vec<Declaration>) -> Result<()> {
        let is_outermost = self.place == Place::Namespace;
        if self.is("extern") && self.peek(1).kind == TokenKind::String && is_outermost {
            self.bump();
            let is_c = self.bump().text == "\"C\"";
            let inner = if self.is("{") {
                self.braced_declarations(self.place)?
            } else {
                vec![self.statement_declaration(Words::EXTERN)?]
            };
            if is_c { list.push(Declaration::Unmangled(inner)) } else { list.extend(inner) }
        } else if self.is("namespace") && is_outermost {
            self.bump();
            let name = self.optional_name()?;
            if self.is("=") || !name.qualifiers.is_empty() {
                return unsupported(name.span, "namespace aliases and `namespace a::b`");
            }
            list.push(Declaration::Namespace(name, self.braced_declarations(self.place)?));
        } else if !is_outermost && let Some(access) = self.access() {
            self.expect(":")?;
            list.push(Declaration::Access(access));
        } else {
            list.push(self.statement_declaration(Words::empty())?);
        }
        Ok(())
    }

    fn access(&mut self) -> Option<Access> {
        let kinds = [
            ("public", Access::Public),
            ("protected", Access::Protected),
            ("private", Access::Private),
        ];
        kinds.into_iter().find(|(word, _)| self.eat(word)).map(|(_, access)| access)
    }

    /// A declaration that may also stand in a function, with its end. `implied` is as good as written.
    pub(super) fn statement_declaration(&mut self, implied: Words) -> Result<Declaration> {
        let mut declaration = match self.peek(0).text {
            "using" => self.using()?,
            "namespace" => return unsupported(self.here(), "namespace aliases"),
            "inline" if self.peek(1).text == "namespace" => {
                return unsupported(self.here(), "inline namespaces");
            }
            "static_assert" => {
                self.bump();
                let mut arguments = self.arguments("(", ")")?.into_iter();
                let Some(condition) = arguments.next() else { return self.expected("a condition") };
                Declaration::StaticAssert(condition)
            }
            _ => self.simple_declaration()?,
        };
        if let Declaration::Simple(specifiers, items) = &mut declaration {
            specifiers.words |= implied;
            if items.last().is_some_and(|item| matches!(item.body, Body::Written(_))) {
                return Ok(declaration);
            }
        }
        self.expect(";")?;
        Ok(declaration)
    }

    fn using(&mut self) -> Result<Declaration> {
        self.bump();
        if self.eat("namespace") {
            return Ok(Declaration::UsingNamespace(self.name()?));
        }
        let name = self.name()?;
        if !self.eat("=") {
            return Ok(Declaration::Using(name));
        }
        let mut aliased = self.type_name()?;
        self.declare(&name, true);
        aliased.specifiers.words |= Words::TYPEDEF;
        aliased.declarator.name = name;
        Ok(Declaration::Simple(
            aliased.specifiers,
            vec![Item { declarator: *aliased.declarator, ..Item::default() }],
        ))
    }

    /// Without its semicolon.
    pub(super) fn simple_declaration(&mut self) -> Result<Declaration> {
        if self.is("asm") {
            return unsupported(self.here(), "inline assembly");
        }
        let specifiers = self.specifiers()?;
        let mut items = Vec::new();
        while !self.is(";") || !items.is_empty() {
            self.item(&specifiers, &mut items)?;
            if items.last().is_some_and(|item| matches!(item.body, Body::Written(_)))
                || !self.eat(",")
            {
                break;
            }
        }
        Ok(Declaration::Simple(specifiers, items))
    }

    fn item(&mut self, specifiers: &Specifiers, items: &mut Vec<Item>) -> Result<()> {
        let has_type = !matches!(specifiers.base, Base::None);
        let is_member = matches!(self.place, Place::Class(_));
        let declarator = *self.declarator(has_type && !is_member)?;
        let mut item = Item { declarator, ..Item::default() };
        if item.declarator.name.last.is_empty() {
            return self.expected(if has_type { "a name" } else { "a declaration" });
        }
        if has_type {
            self.declare(&item.declarator.name, specifiers.words.contains(Words::TYPEDEF));
        }
        if self.eat("asm") {
            self.expect("(")?;
            if self.peek(0).kind != TokenKind::String {
                return self.expected("a symbol");
            }
            let span = self.here();
            let symbol = literal::bytes(self.bump())?;
            if symbol.is_empty()
                || !symbol.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            {
                return unsupported(span, "symbols that are not identifiers");
            }
            item.symbol = String::from_utf8(symbol).ok();
            self.expect(")")?;
        }
        match item.declarator.prototype() {
            None if is_member && self.is(":") => return unsupported(self.here(), "bit-fields"),
            None => item.initializer = self.initializer()?,
            Some(_) if self.eat("=") => {
                item.body = if self.eat("default") {
                    Body::Defaulted
                } else {
                    self.expect("delete").map(|()| Body::Deleted)?
                };
            }
            Some(_) if self.place == Place::Function && self.is("{") => {
                return invalid(self.here(), "a function cannot be defined inside another");
            }
            Some(prototype)
                if self.place != Place::Function
                    && matches!(self.peek(0).text, "{" | ":" | "try") =>
            {
                let mark = self.undo.len();
                let place = std::mem::replace(&mut self.place, Place::Function);
                if let Some(class) = item.declarator.name.qualifiers.last() {
                    self.hide_by_members(class);
                }
                prototype
                    .params
                    .iter()
                    .for_each(|(param, _)| self.declare(&param.declarator.name, false));
                item.body = Body::Written(self.definition()?);
                self.reveal(mark);
                self.place = place;
            }
            Some(_) => {}
        }
        items.push(item);
        Ok(())
    }

    pub(super) fn initializer(&mut self) -> Result<Initializer> {
        Ok(match self.peek(0).text {
            "=" => {
                self.bump();
                Initializer::Equals(self.assignment()?)
            }
            "(" => Initializer::Parentheses(self.arguments("(", ")")?),
            "{" => Initializer::Braces(self.assignment()?),
            _ => Initializer::None,
        })
    }

    fn definition(&mut self) -> Result<Box<Definition>> {
        let has_handlers = self.eat("try");
        let mut parts = Vec::new();
        while self.eat(if parts.is_empty() { ":" } else { "," }) {
            let name = self.name()?;
            if !self.is("(") && !self.is("{") {
                return self.expected("`(` or `{`");
            }
            parts.push((name, self.initializer()?));
        }
        let block = self.block()?;
        let handlers = if has_handlers { self.handlers()? } else { Vec::new() };
        Ok(Box::new(Definition { parts, block, handlers, end: self.token(self.at - 1).span }))
    }

    pub(super) fn class(&mut self) -> Result<Base> {
        let is_struct = self.bump().text == "struct";
        let name = self.optional_name()?;
        let text = self.token(self.at - 1).text;
        if self.is("{")
            || self.is(":")
            || self.is(";")
            || self.is("final")
            || !self.types.contains(text)
        {
            self.declare(&name, true);
        }

        self.eat("final");
        let mut class = Box::new(Class { name, is_struct, base: None, members: None });
        if self.eat(":") {
            let access =
                self.access().unwrap_or(if is_struct { Access::Public } else { Access::Private });
            class.base = Some((access, self.name()?));
            if self.is(",") {
                return unsupported(self.here(), "multiple inheritance");
            }
        }
        if self.is("{") || class.base.is_some() || class.name.last.is_empty() {
            let mut hiding = self.members_named_like_types();
            let inherited =
                class.base.as_ref().and_then(|(_, base)| self.hiding_members.get(&base.last));
            hiding.extend(inherited.into_iter().flatten());
            hiding.sort_unstable();
            hiding.dedup();
            self.hiding_members.insert(text.into(), hiding);

            let mark = self.undo.len();
            self.hide_by_members(text);
            class.members = Some(self.braced_declarations(Place::Class(text))?);
            self.reveal(mark);
        }
        Ok(Base::Class(class))
    }

    pub(super) fn enumeration(&mut self) -> Result<Base> {
        self.bump();
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = self.optional_name()?;
        let underlying = if self.eat(":") { Some(self.nested(Self::specifiers)?) } else { None };
        if self.is(";") {
            return unsupported(name.span, "enums that are declared without their values");
        } else if !self.eat("{") {
            return Ok(Base::Named(name));
        }
        self.declare(&name, true);
        let mut values = Vec::new();
        while !self.is("}") {
            let name =
                Name { span: self.here(), last: self.identifier()?.into(), ..Name::default() };
            if is_scoped {
                self.seen.insert(self.token(self.at - 1).text);
            } else {
                self.declare(&name, false);
            }
            values.push((name, if self.eat("=") { Some(self.assignment()?) } else { None }));
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(Base::Enum(Box::new(Enum { name, is_scoped, underlying, values })))
    }
}
