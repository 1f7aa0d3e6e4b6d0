//! Types: the specifiers that a declaration starts with, and the declarators that wrap them.

use super::{Parser, Place};
use crate::cpp::ast::{Base, Declarator, ExprKind, Layer, Prototype, Specifiers, TypeName, Words};
use crate::cpp::lexer::{NO_RETURN, TokenKind};
use crate::cpp::types::{Int, Type, TypeKind};
use crate::cpp::{Result, unsupported};

pub(super) fn word(text: &str) -> Option<Words> {
    Some(match text {
        "const" => Words::CONST,
        "constexpr" => Words::CONSTEXPR,
        "static" => Words::STATIC,
        "extern" => Words::EXTERN,
        "typedef" => Words::TYPEDEF,
        "friend" => Words::FRIEND,
        "explicit" => Words::EXPLICIT,
        "mutable" => Words::MUTABLE,
        "inline" => Words::INLINE,
        NO_RETURN => Words::NO_RETURN,
        _ => return None,
    })
}

pub(super) fn is_builtin(text: &str) -> bool {
    matches!(
        text,
        "void" | "bool" | "auto" | "char" | "short" | "int" | "long" | "signed" | "unsigned"
    )
}

fn builtin(words: &[&str]) -> Option<Type> {
    let (sign, size): (Vec<&str>, Vec<&str>) =
        words.iter().partition(|word| word.ends_with("signed"));
    let (signed, unsigned) = match (&sign[..], &size[..]) {
        ([], ["void"]) => return Some(Type::VOID),
        ([], ["bool"]) => return Some(Type::BOOL),
        ([], ["auto"]) => return Some(TypeKind::Auto.into()),
        ([], ["char"]) => return Some(Int::Char.into()),
        ([_, _, ..], _) => return None,
        (_, ["char"]) => (Int::SignedChar, Int::UnsignedChar),
        (_, ["short"] | ["int", "short"] | ["short", "int"]) => (Int::Short, Int::UnsignedShort),
        (_, [] | ["int"]) => (Int::Signed, Int::Unsigned),
        (_, ["long"] | ["int", "long"] | ["long", "int"]) => (Int::Long, Int::UnsignedLong),
        (
            _,
            ["long", "long"]
            | ["int", "long", "long"]
            | ["long", "int", "long"]
            | ["long", "long", "int"],
        ) => (Int::LongLong, Int::UnsignedLongLong),
        _ => return None,
    };
    Some(if sign == ["unsigned"] { unsigned } else { signed }.into())
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Result<Box<Specifiers>> {
        let mut specifiers = Box::<Specifiers>::default();
        let mut builtins = Vec::new();
        loop {
            let token = self.peek(0);
            let has_type = !matches!(specifiers.base, Base::None);
            if let Some(word) = word(token.text) {
                specifiers.words |= word;
                self.bump();
            } else if is_builtin(token.text) && (!has_type || !builtins.is_empty()) {
                builtins.push(token.text);
                // A word that does not fit those before it may start the next declaration.
                let Some(ty) = builtin(&builtins) else { break };
                specifiers.base = Base::Builtin(ty);
                self.bump();
            } else if has_type {
                break;
            } else if matches!(token.text, "struct" | "class") {
                specifiers.base = self.class()?;
                self.end_of_type()?;
            } else if token.text == "enum" {
                specifiers.base = self.enumeration()?;
                self.end_of_type()?;
            } else if (token.kind == TokenKind::Identifier || token.text == "::")
                && !self.is_special_member()
            {
                specifiers.base = Base::Named(self.name()?);
            } else {
                break;
            }
        }
        Ok(specifiers)
    }

    /// After a class or an enum, what starts the next declaration would be taken for a declarator.
    fn end_of_type(&self) -> Result<()> {
        if self.is_next_declaration() { self.missing_semicolon() } else { Ok(()) }
    }

    fn type_specifiers(&mut self) -> Result<Box<Specifiers>> {
        let specifiers = self.specifiers()?;
        if matches!(specifiers.base, Base::None) { self.expected("a type") } else { Ok(specifiers) }
    }

    /// A type, or a parameter with its name.
    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        self.nested(|this| {
            Ok(TypeName {
                specifiers: this.type_specifiers()?,
                declarator: this.declarator(false)?,
            })
        })
    }

    /// The type after `new` or `operator`, where a bracket means something else.
    pub(super) fn type_without_suffixes(&mut self) -> Result<TypeName> {
        let start = self.here();
        let specifiers = self.type_specifiers()?;
        let mut declarator =
            Box::new(Declarator { layers: self.pointers(), ..Declarator::default() });
        declarator.name.span = self.since(start);
        Ok(TypeName { specifiers, declarator })
    }

    fn pointers(&mut self) -> Vec<Layer> {
        let mut layers = Vec::new();
        while matches!(self.peek(0).text, "*" | "&" | "&&") {
            layers.push(match self.bump().text {
                "*" => Layer::Pointer { is_const: self.eat("const") },
                text => Layer::Reference { is_rvalue: text == "&&" },
            });
        }
        layers
    }

    /// `may_construct` if parentheses after it may hold the arguments of a constructor.
    pub(super) fn declarator(&mut self, may_construct: bool) -> Result<Box<Declarator>> {
        let mut layers = self.pointers();
        let is_named_type =
            may_construct && self.is("(") && self.peek(1).kind == TokenKind::Identifier;
        let mut inner = if self.is_grouping() || is_named_type {
            self.bump();
            let inner = self.nested(|this| this.declarator(false))?;
            self.expect(")")?;
            inner
        } else if may_construct && self.is("[") {
            return unsupported(self.here(), "structured bindings");
        } else {
            let name = if self.is("~") || self.is("operator") {
                self.name()?
            } else {
                self.optional_name()?
            };
            Box::new(Declarator { name, layers: Vec::new() })
        };
        // The parameters of a member that is defined outside its class may use the names in there.
        let is_function = inner.name.last.starts_with('~') || inner.name.is_operator();
        let outermost = layers.len();
        loop {
            if self.eat("[") {
                layers.push(Layer::Array(if self.is("]") {
                    None
                } else {
                    Some(self.assignment()?)
                }));
                self.expect("]")?;
            } else if self.is("(") && (!may_construct || is_function || self.is_parameters()) {
                layers.push(Layer::Function(self.prototype()?));
            } else {
                break;
            }
        }
        layers[outermost..].reverse();
        layers.append(&mut inner.layers);
        inner.layers = layers;
        Ok(inner)
    }

    fn prototype(&mut self) -> Result<Box<Prototype>> {
        let mut prototype = Box::<Prototype>::default();
        let place = self.place;
        self.expect("(")?;
        if self.peek(1).text == ")" {
            self.eat("void");
        }
        self.place = Place::Function;
        while !self.is(")") && !self.is("...") {
            let param = self.type_name()?;
            prototype
                .params
                .push((param, if self.eat("=") { Some(self.assignment()?) } else { None }));
            if !self.eat(",") {
                break;
            }
        }
        prototype.is_variadic = self.eat("...");
        self.expect(")")?;
        prototype.is_const = self.eat("const");
        if self.is("&") || self.is("&&") {
            return unsupported(self.here(), "reference qualifiers on methods");
        }
        let start = self.here();
        if self.is("noexcept") && self.peek(1).text == "(" {
            self.bump();
            prototype.noexcept = Some(self.parenthesized()?);
        } else if self.is("noexcept") || self.is("throw") {
            if self.bump().text == "throw" && !(self.eat("(") && self.eat(")")) {
                return unsupported(start, "dynamic exception specifications");
            }
            prototype.noexcept = Some(self.node(ExprKind::Literal(1, Type::BOOL), start)?);
        }
        prototype.never_returns = self.eat(NO_RETURN);
        if self.eat("->") {
            prototype.result = Some(self.type_name()?);
        }
        if self.is("override") || self.is("final") {
            return unsupported(
                self.here(),
                format!("virtual functions (`{}`)", self.peek(0).text),
            );
        }
        self.place = place;
        Ok(prototype)
    }
}
