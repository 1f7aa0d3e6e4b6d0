//! What can be done with a value of some type: whether it needs a destroy, can be copied, or fits in a
//! register. An answer holds for every [meaning](super::nominal) of the names in the type.

use super::declarations::{Copyable, Declaration, TypeKind};
use super::library::Library;
use super::nominal::{Meaning, Nominal};
use super::scan::{parts, word};
use super::signature::{Attributes, Representation};
use super::{Module, header_signature, types};
use crate::ir::Function;

/// Types may contain themselves, or double at each level.
const MOST_STEPS: usize = 200;

/// Each gives None, or false, where the text does not tell.
impl Module<'_> {
    /// Whether an object of type `ty` in `f` needs no destroy.
    pub fn is_trivial(&self, f: &Function, ty: &str) -> Option<bool> {
        Question::new(self, f).is_trivial(ty)
    }

    /// A value that is not has a life of its own whatever it holds, and may have a `deinit`.
    pub fn is_copyable(&self, f: &Function, ty: &str) -> Option<bool> {
        Question::new(self, f).is_copyable(ty)
    }

    /// Whether its own declaration lets a value of it outlive what it was made from.
    pub fn is_escapable(&self, f: &Function, ty: &str) -> Option<bool> {
        if types::is_function(ty) || types::is_box(ty) {
            return Some(true);
        }
        Question::new(self, f).agreed(ty, |_, _, meaning| match meaning {
            Meaning::Declared(it) => Some(it.is_escapable),
            Meaning::Library(it) if it != Library::Optional => Some(true),
            _ => None,
        })
    }

    /// Whether `ty` fits in a value, so that it can be loaded from memory.
    pub fn is_loadable(&self, f: &Function, ty: &str) -> bool {
        Question::new(self, f).is_loadable(ty) == Some(true)
    }

    /// Whether `ty` has no storage, so that memory of it needs no initialization.
    pub fn is_empty(&self, f: &Function, ty: &str) -> bool {
        Question::new(self, f).is_empty(ty) == Some(true)
    }

    /// `Never`, or another enum without cases.
    pub fn is_uninhabited(&self, f: &Function, ty: &str) -> bool {
        // Most results are no such thing, which shows without a look at the function's header.
        let holds =
            |generics| self.nominal(ty, generics).meanings.iter().all(|&it| has_no_value(it));
        holds("") && holds(generics(f))
    }

    /// Whether `ty` is one counted reference, which `strong_retain` takes.
    pub fn is_reference(&self, f: &Function, ty: &str) -> bool {
        if types::is_function(ty) {
            let attributes = Attributes::read(ty).0;
            return matches!(attributes.representation, Representation::Thick { .. })
                && !attributes.is_noescape
                && !attributes.has_unknown;
        }
        types::is_box(ty) || self.nominal(ty, generics(f)).meanings.iter().all(|&it| is_object(it))
    }
}

fn has_no_value(meaning: Meaning<'_, '_>) -> bool {
    match meaning {
        Meaning::Declared(it) => it.kind == TypeKind::Enum && it.members.is_empty(),
        Meaning::Library(it) => it == Library::Never,
        Meaning::Parameter | Meaning::Unseen => false,
    }
}

fn is_object(meaning: Meaning<'_, '_>) -> bool {
    match meaning {
        Meaning::Declared(it) => it.kind == TypeKind::Class,
        Meaning::Library(it) => it == Library::Reference,
        Meaning::Parameter | Meaning::Unseen => false,
    }
}

fn generics(f: &Function) -> &str {
    let signature = if f.header.contains('<') { header_signature(f) } else { None };
    signature.map_or("", |signature| signature.generics)
}

/// One question about a type, with those about its parts.
struct Question<'a> {
    module: &'a Module<'a>,
    generics: &'a str,
    steps_left: usize,
}

type Ask<'a> = fn(&mut Question<'a>, &str) -> Option<bool>;

impl<'a> Question<'a> {
    fn new(module: &'a Module<'a>, f: &'a Function) -> Self {
        Question { module, generics: generics(f), steps_left: MOST_STEPS }
    }

    fn is_trivial(&mut self, ty: &str) -> Option<bool> {
        self.step()?;
        if let Some(elements) = types::tuple_elements(ty) {
            return self.all(elements.iter().map(|it| it.1), Self::is_trivial);
        }
        if types::is_address(ty) {
            return Some(true);
        }
        if types::is_function(ty) {
            return is_trivial_function(Attributes::read(ty).0);
        }
        match ty.strip_prefix('@').map(|rest| word(rest).0) {
            Some("thin" | "thick" | "objc_metatype" | "sil_unmanaged") => return Some(true),
            Some(
                "sil_weak"
                | "sil_unowned"
                | "opened"
                | "moveOnly"
                | "dynamic_self"
                | "pack_element"
                | "block_storage"
                | "_opaqueReturnTypeOf",
            ) => return Some(false),
            Some(_) => return None,
            None if ty.ends_with(".Type") => return Some(true),
            None if types::is_box(ty) || ty.starts_with("any ") => return Some(false),
            None => {}
        }

        self.agreed(ty, |question, nominal, meaning| match meaning {
            Meaning::Parameter => {
                let mut constraints = question.generics.split([' ', ',', '(', '>', ':']);
                let may_be = constraints.any(|it| matches!(it, "BitwiseCopyable" | "_Trivial"));
                if may_be { None } else { Some(false) }
            }
            Meaning::Declared(it) => question.is_trivial_as_declared(nominal, it),
            Meaning::Library(it) => question.is_trivial_in_library(nominal, it),
            Meaning::Unseen => None,
        })
    }

    fn is_trivial_as_declared(
        &mut self,
        nominal: &Nominal<'_, '_>,
        declaration: &Declaration<'_>,
    ) -> Option<bool> {
        let is_counted = matches!(declaration.kind, TypeKind::Class | TypeKind::Protocol);
        if is_counted || declaration.is_indirect || declaration.copyable == Copyable::Never {
            return Some(false);
        }
        if !self.all_members(nominal, declaration, Self::is_trivial)? {
            return Some(false);
        }
        match declaration.copyable {
            // Versions of Swift disagree on these.
            _ if !declaration.is_escapable => None,
            Copyable::Conditionally => self.all(parts(&nominal.arguments), Self::is_copyable),
            Copyable::Always | Copyable::Never => Some(true),
        }
    }

    fn is_trivial_in_library(&mut self, nominal: &Nominal<'_, '_>, it: Library) -> Option<bool> {
        let held = parts(&nominal.arguments).last().unwrap_or("");
        match it {
            Library::Trivial if self.module.is_counted_somewhere(&nominal.name) => None,
            Library::Trivial | Library::Never => Some(true),
            Library::Reference | Library::Loadable | Library::Counted => Some(false),
            Library::Optional | Library::Wrapper => self.is_trivial(held),
            // The index of somebody's own collection may be anything.
            Library::Iterator => {
                let is_own = self.module.declarations.get(&types::nominal(held).0).is_some();
                self.is_trivial(held).filter(|&is_trivial| !is_trivial || !is_own)
            }
        }
    }

    fn is_copyable(&mut self, ty: &str) -> Option<bool> {
        self.step()?;
        if let Some(elements) = types::tuple_elements(ty) {
            return self.all(elements.iter().map(|it| it.1), Self::is_copyable);
        }
        if ty.starts_with("@moveOnly ") {
            return Some(false);
        }
        if types::is_function(ty) || types::is_box(ty) || ty.ends_with(".Type") {
            return Some(true);
        }

        self.agreed(ty, |question, nominal, meaning| match meaning {
            Meaning::Parameter if question.generics.contains("~Copyable") => None,
            Meaning::Declared(it) if it.kind == TypeKind::Alias => {
                question.all_members(nominal, it, Self::is_copyable)
            }
            Meaning::Declared(Declaration { copyable: Copyable::Never, .. }) => Some(false),
            Meaning::Declared(Declaration { copyable: Copyable::Conditionally, .. })
            | Meaning::Library(Library::Optional | Library::Wrapper) => {
                // The length of an array is an argument too.
                let types = parts(&nominal.arguments).filter(|it| it.parse::<i64>().is_err());
                question.all(types, Self::is_copyable)
            }
            Meaning::Parameter | Meaning::Declared(_) | Meaning::Library(_) => Some(true),
            Meaning::Unseen => None,
        })
    }

    fn is_loadable(&mut self, ty: &str) -> Option<bool> {
        self.step()?;
        if let Some(elements) = types::tuple_elements(ty) {
            return self.all(elements.iter().map(|it| it.1), Self::is_loadable);
        }
        if types::is_function(ty) || types::is_box(ty) {
            return Some(true);
        }

        self.agreed(ty, |question, nominal, meaning| match meaning {
            _ if is_object(meaning) => Some(true),
            Meaning::Declared(it) if !it.may_be_resilient && it.kind != TypeKind::Protocol => {
                question.all_members(nominal, it, Self::is_loadable)
            }
            Meaning::Library(Library::Trivial | Library::Never | Library::Loadable) => Some(true),
            Meaning::Library(Library::Optional) => question.is_loadable(&nominal.arguments),
            _ => None,
        })
    }

    fn is_empty(&mut self, ty: &str) -> Option<bool> {
        self.step()?;
        if let Some(elements) = types::tuple_elements(ty) {
            return self.all(elements.iter().map(|it| it.1), Self::is_empty);
        }
        if ty.starts_with("@thin ") {
            return Some(true);
        }

        self.agreed(ty, |question, nominal, meaning| match meaning {
            Meaning::Declared(it)
                if it.kind == TypeKind::Struct && it.copyable != Copyable::Never =>
            {
                question.all_members(nominal, it, Self::is_empty)
            }
            _ => Some(has_no_value(meaning)),
        })
    }

    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    /// The answer that all meanings of `ty` give.
    fn agreed(
        &mut self,
        ty: &str,
        answer: impl Fn(&mut Self, &Nominal<'a, 'a>, Meaning<'a, 'a>) -> Option<bool>,
    ) -> Option<bool> {
        let nominal = self.module.nominal(ty, self.generics);
        let mut answers = nominal.meanings.iter().map(|&meaning| answer(self, &nominal, meaning));
        let first = answers.next()??;
        answers.all(|other| other == Some(first)).then_some(first)
    }

    /// One no settles it, whatever is unknown beside it.
    fn all(&mut self, types: impl Iterator<Item = impl AsRef<str>>, ask: Ask<'a>) -> Option<bool> {
        let mut answer = Some(true);
        for ty in types {
            match ask(self, ty.as_ref()) {
                Some(true) => {}
                Some(false) => return Some(false),
                None if self.steps_left == 0 => return None,
                None => answer = None,
            }
        }
        answer
    }

    fn all_members(
        &mut self,
        nominal: &Nominal<'_, '_>,
        declaration: &Declaration<'_>,
        ask: Ask<'a>,
    ) -> Option<bool> {
        let module = self.module;
        let members = declaration.distinct_members();
        self.all(members.map(|member| module.stored_type(nominal, declaration, member)), ask)
    }
}

fn is_trivial_function(attributes: Attributes) -> Option<bool> {
    match attributes.representation {
        // A closure that cannot escape has a lifetime in ownership SSA only, so the type does not tell.
        _ if attributes.is_noescape => None,
        Representation::Thick { .. } | Representation::Unmarked | Representation::Block => {
            Some(false)
        }
        Representation::Unknown => None,
        _ if attributes.has_unknown => None,
        Representation::Thin | Representation::Method | Representation::Foreign => Some(true),
    }
}
