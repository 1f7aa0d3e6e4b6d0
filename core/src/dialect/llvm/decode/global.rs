//! Reads the headers of functions, and global variables.

use super::Reader;
use super::attributes::Place;
use crate::dialect::llvm::view::{
    Attribute, Attributes, Decoded, Global, GlobalKind, Header, Linkage, Metadata, Parameter,
    Symbol, Type,
};

const EXTERNAL: Symbol = Symbol {
    linkage: Linkage::External,
    address_space: 0,
    has_unnamed_address: false,
    has_local_unnamed_address: false,
};

impl Reader<'_> {
    /// Adds the next word to `symbol`. False if it says nothing to the linker.
    fn symbol_word(&mut self, symbol: &mut Symbol) -> Decoded<bool> {
        if let Some(space) = self.address_space()? {
            symbol.address_space = space;
            return Ok(true);
        }
        match self.word() {
            "unnamed_addr" => symbol.has_unnamed_address = true,
            "local_unnamed_addr" => symbol.has_local_unnamed_address = true,
            "dso_local" | "dso_preemptable" | "default" | "hidden" | "protected" | "dllimport"
            | "dllexport" => {}
            word => match Linkage::from_word(word) {
                Some(linkage) => symbol.linkage = linkage,
                None => return Ok(false),
            },
        }
        self.take_word();
        Ok(true)
    }

    /// From `define` or `declare` on.
    pub fn header(&mut self) -> Decoded<Header> {
        let is_definition = self.take_word() == "define";
        while self.eat(b'!') {
            self.take_word();
            self.metadata()?;
        }
        let mut symbol = EXTERNAL;
        while self.symbol_word(&mut symbol)? {}
        let convention = self.convention();
        let result_attributes = self.attributes(Place::BeforeType);
        let result = self.ty()?;
        let name = self.name(b'@')?.into();

        let start = self.clone();
        let list = self.expect(b'(').and_then(|()| self.parameters(Self::parameter));
        let (parameters, is_variadic) = list.map_err(|why| start.unless_demangled(why))?;
        if self.is_in_demangled_name() {
            return self.not_understood();
        }

        let mut header = Header {
            name,
            is_definition,
            symbol,
            convention,
            result,
            result_attributes,
            parameters,
            is_variadic,
            attributes: Attributes::default(),
            personality: None,
            collector: None,
            subprogram: None,
        };
        while !self.is_at_end() && self.peek() != b'{' {
            self.header_word(&mut header)?;
        }
        Ok(header)
    }

    pub fn parameter(&mut self) -> Decoded<Parameter> {
        let ty = self.ty()?;
        let attributes = self.attributes(Place::BeforeValue);
        if self.peek() == b'%' {
            self.name(b'%')?;
        }
        Ok(Parameter { ty, attributes })
    }

    /// One of the things that follow the parameters.
    fn header_word(&mut self, header: &mut Header) -> Decoded<()> {
        if self.eat(b'!') {
            if let ("dbg", Metadata::Node(node)) = (self.take_word(), self.metadata()?) {
                header.subprogram = Some(node);
            }
        } else if self.eat_word("personality") {
            header.personality = Some(self.operand()?);
        } else if self.eat_word("gc") {
            header.collector = Some(self.string()?.into());
        } else if self.eat_word("section") || self.eat_word("partition") {
            self.string()?;
        } else if self.eat_word("prefix") {
            self.operand()?;
        } else if self.eat_word("prologue") {
            // Code that runs first, and that we cannot read.
            self.operand()?;
            header.attributes.own.push(Attribute::Unknown("prologue".into()));
        } else if self.eat_word("comdat") {
            if self.peek() == b'(' {
                self.skip();
            }
        } else if !self.symbol_word(&mut header.symbol)?
            && !self.attribute(Place::Function, &mut header.attributes)
        {
            return self.not_understood();
        }
        Ok(())
    }

    /// From its name on.
    pub fn global(&mut self) -> Decoded<Global> {
        let name = self.name(b'@')?.into();
        self.expect(b'=')?;
        let is_declaration = matches!(self.word(), "external" | "extern_weak");
        let mut symbol = EXTERNAL;
        let mut is_thread_local = false;
        let mut is_externally_initialized = false;
        let kind = loop {
            if let Some(kind) = self.keyword(GlobalKind::from_word) {
                break kind;
            } else if self.eat_word("thread_local") {
                is_thread_local = true;
                if self.peek() == b'(' {
                    self.skip();
                }
            } else if self.eat_word("externally_initialized") {
                is_externally_initialized = true;
            } else if !self.symbol_word(&mut symbol)? {
                return self.not_understood();
            }
        };

        let ty = self.ty()?;
        let start = self.at;
        let initializer = match kind {
            GlobalKind::Variable | GlobalKind::Constant if is_declaration => None,
            GlobalKind::Variable | GlobalKind::Constant => Some(self.operand_of(ty.clone())),
            // An expression there has no type in front.
            _ if self.eat(b',') && !self.is_at_type() => {
                Some(self.operand_of(Type::Pointer(symbol.address_space)))
            }
            _ => Some(self.operand()),
        };
        if matches!(initializer, Some(Err(_))) {
            self.at = start;
        }

        let mut align = None;
        while !self.is_at_end() {
            if !self.eat(b',') {
                self.skip();
            } else if self.eat_word("align") {
                align = Some(self.number()?);
            }
        }
        Ok(Global {
            name,
            kind,
            symbol,
            ty,
            initializer,
            align,
            is_thread_local,
            is_externally_initialized,
        })
    }
}
