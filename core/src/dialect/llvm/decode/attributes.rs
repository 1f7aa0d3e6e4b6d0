//! Reads attributes.

use compact_str::{CompactString, format_compact};

use super::Reader;
use crate::dialect::llvm::ops::opcode;
use crate::dialect::llvm::view::{
    Attr, Attribute, Attributes, Captures, Constant, Decoded, Memory, ModRef, Type, Value,
};

/// Where a list of attributes stands, which tells what ends it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    BeforeType,
    BeforeValue,
    /// After the parameters or arguments, or in a group.
    Function,
}

fn flag(word: &str) -> Option<Attr> {
    Some(match word {
        "noundef" => Attr::NOUNDEF,
        "nonnull" => Attr::NONNULL,
        "noalias" => Attr::NOALIAS,
        "readnone" => Attr::READNONE,
        "readonly" => Attr::READONLY,
        "writeonly" => Attr::WRITEONLY,
        "returned" => Attr::RETURNED,
        "signext" => Attr::SIGNEXT,
        "zeroext" => Attr::ZEROEXT,
        "immarg" => Attr::IMMARG,
        "writable" => Attr::WRITABLE,
        "dead_on_unwind" => Attr::DEAD_ON_UNWIND,
        "dead_on_return" => Attr::DEAD_ON_RETURN,
        "allocalign" => Attr::ALLOCALIGN,
        "allocptr" => Attr::ALLOCPTR,
        "swifterror" => Attr::SWIFTERROR,
        "swiftself" => Attr::SWIFTSELF,
        "swiftasync" => Attr::SWIFTASYNC,
        "inreg" => Attr::INREG,
        "nest" => Attr::NEST,
        "nounwind" => Attr::NOUNWIND,
        "willreturn" => Attr::WILLRETURN,
        "noreturn" => Attr::NORETURN,
        "mustprogress" => Attr::MUSTPROGRESS,
        "nofree" => Attr::NOFREE,
        "nosync" => Attr::NOSYNC,
        "norecurse" => Attr::NORECURSE,
        "nocallback" => Attr::NOCALLBACK,
        "speculatable" => Attr::SPECULATABLE,
        "convergent" => Attr::CONVERGENT,
        "strictfp" => Attr::STRICTFP,
        "returns_twice" => Attr::RETURNS_TWICE,
        "noduplicate" => Attr::NODUPLICATE,
        "builtin" => Attr::BUILTIN,
        "nobuiltin" => Attr::NOBUILTIN,
        "null_pointer_is_valid" => Attr::NULL_POINTER_IS_VALID,
        "optnone" => Attr::OPTNONE,
        "naked" => Attr::NAKED,
        "presplitcoroutine" => Attr::PRESPLITCOROUTINE,
        "nocreateundeforpoison" => Attr::NOCREATEUNDEFORPOISON,
        _ => return None,
    })
}

/// It has no bearing on what the code computes.
#[rustfmt::skip]
fn is_hint(word: &str) -> bool {
    word.starts_with("sanitize_") || word.starts_with("nosanitize_") || matches!(word,
        "alignstack" | "alwaysinline" | "cold" | "coro_elide_safe" | "coro_only_destroy_when_complete"
        | "disable_sanitizer_instrumentation" | "fn_ret_thunk_extern" | "hot" | "hybrid_patchable"
        | "inlinehint" | "jumptable" | "minsize" | "nocf_check"
        | "nodivergencesource" | "noext" | "noimplicitfloat" | "noinline" | "nomerge" | "nonlazybind"
        | "noprofile" | "noredzone" | "optdebug" | "optforfuzzing" | "optsize" | "safestack"
        | "shadowcallstack" | "skipprofile" | "speculative_load_hardening" | "ssp" | "sspreq"
        | "sspstrong" | "uwtable")
}

/// As the mask of `llvm.is.fpclass`.
fn float_class(word: &str) -> Option<u16> {
    const CLASSES: [&str; 10] =
        ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    match word {
        "all" => Some(0x3ff),
        "nan" => Some(0x003),
        "inf" => Some(0x204),
        "norm" => Some(0x108),
        "sub" => Some(0x090),
        "zero" => Some(0x060),
        _ => CLASSES.iter().position(|class| *class == word).map(|n| 1 << n).or(word.parse().ok()),
    }
}

impl Reader<'_> {
    pub(super) fn attributes(&mut self, place: Place) -> Attributes {
        let mut attributes = Attributes::default();
        while self.attribute(place, &mut attributes) {}
        attributes
    }

    /// `{ nounwind "key"="value" }`
    pub fn attribute_group(&mut self) -> Option<Attributes> {
        self.expect(b'{').ok()?;
        let attributes = self.nested(|it| Ok(it.attributes(Place::Function))).ok()?;
        (self.peek() == b'}').then_some(attributes)
    }

    /// Adds the next attribute to `all`. False if none comes next.
    pub(super) fn attribute(&mut self, place: Place, all: &mut Attributes) -> bool {
        match self.peek() {
            b'a'..=b'z' => self.named_attribute(place, all),
            b'"' => self.string_attribute().map(|it| all.own.push(it)).is_ok(),
            b'#' if place == Place::Function => self.group(all),
            _ => false,
        }
    }

    fn string_attribute(&mut self) -> Decoded<Attribute> {
        let key = self.string()?;
        let value = if self.eat(b'=') { self.string()? } else { "" };
        Ok(Attribute::String(key.into(), value.into()))
    }

    fn group(&mut self, all: &mut Attributes) -> bool {
        let Some(number) = self.keyword(|word| word[1..].parse().ok()) else { return false };
        // A group that names a group could name itself.
        match Some(number).filter(|_| self.depth == 0).and_then(|it| self.module.group(it)) {
            Some(group) => {
                all.flags |= group.flags;
                all.groups.push(group.clone());
            }
            None => all.own.push(Attribute::MissingGroup(number)),
        }
        true
    }

    fn named_attribute(&mut self, place: Place, all: &mut Attributes) -> bool {
        let word = self.word();
        if let Some(flag) = flag(word) {
            all.flags |= flag;
            self.advance(word.len());
            if self.peek() == b'(' {
                self.skip();
                all.own.push(Attribute::Unknown(format_compact!("{word}(…)")));
            }
            return true;
        }
        if self.ends_attributes(place, word) {
            return false;
        }

        self.advance(word.len());
        let start = self.at;
        if let Some(attribute) = self.valued_attribute(word) {
            all.own.push(attribute);
            return true;
        }
        self.at = start;
        if self.peek() == b'(' || self.eat(b'=') {
            self.skip();
        }
        if !is_hint(word) {
            all.own.push(Attribute::Unknown(word.into()));
        }
        true
    }

    fn ends_attributes(&self, place: Place, word: &str) -> bool {
        if matches!(word, "align" | "dereferenceable") {
            return false;
        }
        let mut ahead = self.clone();
        ahead.advance(word.len());
        match place {
            Place::Function => word == "to",
            Place::BeforeType => {
                let is_last = matches!(ahead.peek(), b'@' | b'*') || ahead.peek() < b' ';
                self.is_at_type() || word == "addrspace" || is_last
            }
            // A word with nothing after it is the value.
            Place::BeforeValue => {
                matches!(ahead.peek(), 0 | b',' | b')') && self.function.is_some()
                    || opcode(word).is_some()
                    || matches!(word, "splat" | "blockaddress" | "ptrauth" | "no_cfi")
                    || matches!(word, "c" | "dso_local_equivalent")
            }
        }
    }

    /// None if `word` is not known, or its argument is not understood.
    fn valued_attribute(&mut self, word: &str) -> Option<Attribute> {
        let only = |arguments, inaccessible| Memory { arguments, inaccessible, ..Memory::NONE };
        let (all, none) = (ModRef::all(), ModRef::empty());
        let plain = match word {
            "align" if self.peek() != b'(' => {
                self.eat(b'=');
                Attribute::Align(self.number().ok()?)
            }
            _ if self.eat(b'(') => return self.attribute_argument(word).filter(|_| self.eat(b')')),
            "nocapture" => {
                Attribute::Captures { returned: Captures::empty(), otherwise: Captures::empty() }
            }
            "sret" => Attribute::StructReturn(None),
            "byval" => Attribute::ByValue(None),
            "inalloca" => Attribute::InAlloca(None),
            "argmemonly" => Attribute::Memory(only(all, none)),
            "inaccessiblememonly" => Attribute::Memory(only(none, all)),
            "inaccessiblemem_or_argmemonly" => Attribute::Memory(only(all, all)),
            _ => return None,
        };
        Some(plain)
    }

    fn attribute_argument(&mut self, word: &str) -> Option<Attribute> {
        Some(match word {
            "align" => Attribute::Align(self.number().ok()?),
            "dereferenceable" => Attribute::Dereferenceable(self.number().ok()?),
            "dereferenceable_or_null" => Attribute::DereferenceableOrNull(self.number().ok()?),
            "sret" => Attribute::StructReturn(Some(self.ty().ok()?)),
            "byval" => Attribute::ByValue(Some(self.ty().ok()?)),
            "inalloca" => Attribute::InAlloca(Some(self.ty().ok()?)),
            "byref" => Attribute::ByReference(self.ty().ok()?),
            "preallocated" => Attribute::Preallocated(self.ty().ok()?),
            "elementtype" => Attribute::ElementType(self.ty().ok()?),
            "range" => self.range()?,
            "memory" => Attribute::Memory(self.memory()?),
            "captures" => self.captures()?,
            "allockind" => Attribute::AllocKind(self.string().ok()?.into()),
            "allocsize" => Attribute::AllocSize(self.number().ok()?, self.second_number()),
            "vscale_range" => Attribute::VScaleRange(self.number().ok()?, self.second_number()),
            "nofpclass" => {
                let classes = std::iter::from_fn(|| self.keyword(float_class));
                Attribute::NoFloatClass(classes.fold(0, |mask, class| mask | class))
            }
            "initializes" => {
                let mut ranges = Vec::new();
                while self.eat(b'(') {
                    ranges.push((self.number().ok()?, self.second_number()?));
                    self.expect(b')').ok()?;
                    self.eat(b',');
                }
                Attribute::Initializes(ranges)
            }
            _ => return None,
        })
    }

    fn second_number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.expect(b',').and_then(|()| self.number()).ok()
    }

    /// `i32 0, 10`
    fn range(&mut self) -> Option<Attribute> {
        let ty = self.ty().ok().filter(Type::is_int)?;
        let mut bound = || match self.operand_of(ty.clone()).ok()?.value {
            Value::Constant(Constant::Int(bits)) => {
                self.eat(b',');
                Some(bits)
            }
            _ => None,
        };
        Some(Attribute::Range(Box::new((bound()?, bound()?))))
    }

    /// `read, argmem: readwrite`
    fn memory(&mut self) -> Option<Memory> {
        let access = |word: &str| match word {
            "none" => Some(ModRef::empty()),
            "read" => Some(ModRef::READ),
            "write" => Some(ModRef::WRITE),
            "readwrite" => Some(ModRef::all()),
            _ => None,
        };
        let mut memory = Memory::everywhere(self.keyword(access).unwrap_or(ModRef::empty()));
        self.eat(b',');
        let mut of_the_target = ModRef::empty();
        while self.peek() != b')' {
            let place = self.take_word();
            self.expect(b':').ok()?;
            let access = self.keyword(access)?;
            match place {
                "argmem" => memory.arguments = access,
                "inaccessiblemem" => memory.inaccessible = access,
                _ if place.starts_with("target_mem") => of_the_target |= access,
                // `errnomem`, and whatever else is split off from the rest.
                _ => memory.other |= access,
            }
            self.eat(b',');
        }
        memory.inaccessible |= of_the_target;
        Some(memory)
    }

    /// `address, ret: address, provenance`
    fn captures(&mut self) -> Option<Attribute> {
        let mut otherwise = Captures::empty();
        let mut returned = None;
        while self.peek() != b')' {
            if self.eat_word("ret") && self.eat(b':') {
                returned = Some(Captures::empty());
            }
            *returned.as_mut().unwrap_or(&mut otherwise) |= match self.take_word() {
                "none" => Captures::empty(),
                "address_is_null" => Captures::ADDRESS_IS_NULL,
                "address" => Captures::ADDRESS,
                "read_provenance" => Captures::READ_PROVENANCE,
                "provenance" => Captures::PROVENANCE,
                _ => return None,
            };
            self.eat(b',');
        }
        Some(Attribute::Captures { returned: returned.unwrap_or(otherwise), otherwise })
    }

    /// The calling convention, which is empty for C's.
    pub(super) fn convention(&mut self) -> CompactString {
        const TARGETS: [&str; 9] =
            ["aarch64_", "amdgpu_", "arm_", "cc", "hhvm", "intel_", "ptx_", "riscv_", "spir_"];
        let word = self.word();
        if !word.ends_with("cc") && !TARGETS.iter().any(|target| word.starts_with(target)) {
            return CompactString::default();
        }
        let start = self.at;
        self.advance(word.len());
        if word == "cc" || self.peek() == b'(' {
            self.skip();
        }
        if word == "ccc" {
            CompactString::default()
        } else {
            self.text[start..self.at].trim().into()
        }
    }
}
