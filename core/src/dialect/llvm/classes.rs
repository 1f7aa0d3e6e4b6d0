//! What a module shows of the language that it came from, and of the classes of C++.
//!
//! LLVM's types do not say whether they have a destructor. The symbols and the calls in the rest of the text
//! do, and they are found by a scan of it: parsing each function twice would cost more than all the checks.

use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::Module;
use super::lexer::{Lexer, TokenKind};
use super::view::Type;
use crate::dialect::{Structor, Syntax, is_rust_symbol, plain};
use crate::ir::{Function, Op};
use crate::text::{Span, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// With the Itanium ABI.
    Cpp,
    MicrosoftCpp,
    Rust,
}

/// Each part is worked out when it is first asked for.
#[derive(Default)]
pub(super) struct Classes {
    language: OnceLock<Option<Language>>,
    is_optimized: OnceLock<bool>,
    forces_inlining: OnceLock<bool>,
    destructors: OnceLock<Destructors>,
}

/// Where the symbol of each destructor stands.
#[derive(Default)]
struct Destructors {
    /// By [`Structor::class`].
    of_classes: FxHashMap<Box<str>, Span>,
    /// By the name of the type of a stack slot that it is called on.
    of_types: FxHashMap<Box<str>, Span>,
}

impl<'a> Module<'a> {
    /// By the first mangled symbol. None for C, and for most that is written by hand.
    pub fn language(&self) -> Option<Language> {
        *self.classes.language.get_or_init(|| {
            let mut symbols = memchr::memchr_iter(b'@', self.text.as_bytes());
            symbols.find_map(|at| {
                let rest = self.text[at + 1..].trim_start_matches('"');
                if rest.starts_with('?') && !rest.starts_with("??_C@") && rest.contains("@@") {
                    return self.text[at + 1..].starts_with('"').then_some(Language::MicrosoftCpp);
                }
                if !rest.starts_with("_Z") && !rest.starts_with("_R") {
                    return None;
                }
                let symbol = Lexer::tokens(&self.text[at..]).next()?.name();
                if is_rust_symbol(symbol) {
                    return Some(Language::Rust);
                }
                symbol.starts_with("_Z").then_some(Language::Cpp)
            })
        })
    }

    /// Whether anything has `local_unnamed_addr`, which only the optimizer adds.
    pub fn is_optimized(&self) -> bool {
        *self.classes.is_optimized.get_or_init(|| self.mentions(" local_unnamed_addr"))
    }

    /// Whether anything is `alwaysinline`, and so is inlined even at `-O0`.
    pub fn forces_inlining(&self) -> bool {
        *self.classes.forces_inlining.get_or_init(|| self.mentions(" alwaysinline"))
    }

    fn mentions(&self, word: &str) -> bool {
        memmem::find(self.text.as_bytes(), word.as_bytes()).is_some()
    }

    /// Whether `function` is one of the parts that a coroutine has been split into.
    pub fn is_split_coroutine(&self, function: &str) -> bool {
        let whole = function.split_once('.').map_or(function, |(whole, _)| whole);
        let is_part = matches!(&function[whole.len()..], "" | ".resume" | ".destroy" | ".cleanup");
        is_part && self.layout_cache(&[whole, ".Frame"].concat()).is_some()
    }

    /// The function of that name, if the text defines it. It is parsed anew each time.
    pub fn body(&self, name: &str) -> Option<Function> {
        self.function(name)?.as_ref().ok().filter(|header| header.is_definition)?;
        let index = self.outlines().iter().position(|outline| outline.name == name)?;
        self.consulted.mark(index);
        self.parse(index).ok()
    }

    /// `f` before any pass has changed it.
    pub fn as_pasted(&self, f: &Function) -> Option<Function> {
        let index = self.outlines().partition_point(|outline| outline.span.end <= f.span.start);
        self.outlines().get(index).and_then(|_| self.parse(index).ok())
    }

    /// For [`Gleanings::facts`](crate::dialect::Gleanings::facts). Nobody asks for them unless there is a language.
    pub(super) fn facts_of_classes(&self) -> String {
        let Some(language) = self.language() else { return String::new() };
        let mut facts = format!("{language:?} {} {}", self.is_optimized(), self.forces_inlining());
        let Destructors { of_classes, of_types } = self.destructors();
        for (key, symbol) in of_classes.iter().chain(of_types) {
            facts.extend(["\n", key, " ", &self.text[symbol.range()]]);
        }
        facts
    }

    /// The symbol of a destructor of the class that `constructor` builds.
    pub fn destructor_for(&self, constructor: &Structor<'_>) -> Option<&'a str> {
        Some(&self.text[self.destructors().of_classes.get(constructor.class)?.range()])
    }

    /// The symbol of a destructor that objects of this type need.
    pub fn destructor_of(&self, ty: &Type) -> Option<&'a str> {
        let Type::Named(name) = ty else { return None };
        let Destructors { of_classes, of_types } = self.destructors();
        // A local class has no scope in its type's name, and only a number tells two of one name apart.
        let by_name = || of_classes.get(&*mangled(name)?).filter(|_| !self.has_namesake(name));
        let symbol = of_types.get(&**name).or_else(by_name)?;
        Some(&self.text[symbol.range()])
    }

    fn has_namesake(&self, ty: &str) -> bool {
        let top =
            &self.text[..self.outlines().first().map_or(0, |first| first.span.start as usize)];
        let numbered = [ty, "."].concat();
        let mut places = memmem::find_iter(top.as_bytes(), &numbered);
        places.any(|at| top[at + numbered.len()..].starts_with(|c: char| c.is_ascii_digit()))
    }

    fn destructors(&self) -> &Destructors {
        self.classes.destructors.get_or_init(|| {
            let mut found = Destructors::default();
            let mut slots = (Span::default(), FxHashMap::default());
            for (destructor, arguments) in destructor_mentions(self.text) {
                let symbol = Span::of(destructor.symbol, self.text);
                if !found.of_classes.contains_key(destructor.class) {
                    found.of_classes.insert(destructor.class.into(), symbol);
                }

                let outlines = self.outlines();
                let index = outlines.partition_point(|outline| outline.span.end <= symbol.start);
                let Some(caller) = outlines.get(index).filter(|it| it.span.start < symbol.start)
                else {
                    continue;
                };
                if slots.0 != caller.span {
                    slots = (caller.span, struct_slots(self.text, caller.span));
                }
                let this = Lexer::tokens(arguments).filter(|it| it.kind == TokenKind::Local).last();
                let ty = this.and_then(|this| slots.1.get(this.text));
                if let Some(&ty) = ty.filter(|&&ty| !found.of_types.contains_key(ty)) {
                    found.of_types.insert(ty.into(), symbol);
                }
            }
            found
        })
    }
}

/// Each call and each header of a destructor, with the rest of its line.
fn destructor_mentions(text: &str) -> impl Iterator<Item = (Structor<'_>, &str)> {
    let bytes = text.as_bytes();
    let ends = memmem::find_iter(bytes, "v(").chain(memmem::find_iter(bytes, "v\"("));
    ends.filter_map(move |end| {
        let start = memchr::memrchr3(b'@', b' ', b'(', &bytes[..end])?;
        let destructor =
            Structor::destructor(text[start..=end].strip_prefix('@')?.trim_matches('"'))?;
        let rest = &text[end + 1..];
        let length = memchr::memchr2(b'\n', b'@', rest.as_bytes()).unwrap_or(rest.len());
        Some((destructor, rest[..length].trim_start_matches('"')))
    })
}

/// The slots at the top of a function that hold a class, each with the name of its type.
fn struct_slots(text: &str, function: Span) -> FxHashMap<&str, &str> {
    let mut slots = FxHashMap::default();
    for line in lines(text, function).skip(1) {
        let mut tokens = Lexer::tokens(line.text);
        match [(); 4].map(|()| tokens.next()) {
            [Some(slot), _, Some(opcode), Some(ty)] if opcode.text == "alloca" => {
                if ty.kind == TokenKind::Local && !ty.name().starts_with("union.") {
                    slots.insert(slot.text, ty.name());
                }
            }
            [.., None] => {}
            _ => break,
        }
    }
    slots
}

/// How the symbols of the class start that Clang calls `struct.ns::Name`. The name of a template's type
/// lacks the arguments, so it matches no symbol.
fn mangled(ty: &str) -> Option<String> {
    let path = ty.strip_prefix("struct.").or_else(|| ty.strip_prefix("class."))?;
    let mut symbol = "_ZN".to_owned();
    for (index, part) in path.split("::").enumerate() {
        symbol += &match part {
            "std" if index == 0 => "St".to_owned(),
            "(anonymous namespace)" => "12_GLOBAL__N_1".to_owned(),
            _ => format!("{}{part}", plain(part).len()),
        };
    }
    Some(symbol)
}

/// What the name of a type tells, as Clang spells it.
impl Type {
    /// `ns::Name` for `%"class.ns::Name.7"`, and `anon` for a lambda's.
    pub fn class(&self) -> Option<&str> {
        let Type::Named(name) = self else { return None };
        let (_, name) = name.split_once('.').unwrap_or(("", name));
        let is_suffix = |word: &str| word == "base" || word.parse::<u32>().is_ok();
        let shorter = |name| Some(str::rsplit_once(name, '.').filter(|it| is_suffix(it.1))?.0);
        std::iter::successors(Some(name), |&name| shorter(name)).last()
    }

    pub fn is_union(&self) -> bool {
        matches!(self, Type::Named(name) if name.starts_with("union."))
    }
}

/// The symbol that a direct call names, without the cost of decoding it.
pub fn callee_symbol(call: &Op) -> Option<&str> {
    let text = call.text();
    let at = memchr::memchr(b'@', text.as_bytes())?;
    let mut tokens = Lexer::tokens(&text[at..]);
    let symbol = tokens.next().filter(|token| token.kind == TokenKind::Global)?;
    (tokens.next()?.text == "(").then(|| symbol.name())
}
