//! What the name of a type may stand for, and the fields of such a type.
//!
//! Swift prints a type without its module or its function. So `Int` may be the library's, one that the
//! text declares, one that is local to a function, or a generic parameter. A fact about a type has to
//! hold for each [`Meaning`] that the text leaves open.

use compact_str::CompactString;
use memchr::memmem;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::declarations::{Declaration, InitAccessor, Stored};
use super::library::Library;
use super::scan::{find_outside, group, is_word_byte, word};
use super::{Module, types};

#[derive(Clone, Copy)]
pub(super) enum Meaning<'m, 'a> {
    Parameter,
    Declared(&'m Declaration<'a>),
    Library(Library),
    /// Imported, or local to a function.
    Unseen,
}

/// A type such as `Pair<Int>`, taken apart.
pub(super) struct Nominal<'m, 'a> {
    pub name: String,
    pub arguments: String,
    /// At least one.
    pub meanings: SmallVec<[Meaning<'m, 'a>; 2]>,
}

/// A stored property, or an enum case with its payload.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// As SIL spells it. Empty if the text cannot tell, and `()` for a case without payload.
    pub ty: String,
    pub is_let: bool,
}

impl<'a> Module<'a> {
    /// `generics` is the generic clause of the function that names `ty`.
    pub(super) fn nominal(&self, ty: &str, generics: &str) -> Nominal<'_, 'a> {
        let (name, arguments) = types::nominal(ty);
        let mut meanings = SmallVec::new();
        if types::generic_parameters(generics).any(|parameter| parameter == word(&name).0) {
            meanings.push(Meaning::Parameter);
        }

        // Generic arguments, or the lack of them, tell some namesakes apart.
        let fits = |it: &&Declaration<'_>| {
            arguments.is_empty() || !it.generics.is_empty() || name.contains('.')
        };
        let declared = self.declarations.get(&name).filter(fits);
        meanings.extend(declared.map(Meaning::Declared));
        if let Some((library, is_generic)) = Library::named(&name) {
            let is_rival = self.declarations.imports_library && is_generic != arguments.is_empty();
            if meanings.is_empty() || is_rival {
                meanings.push(Meaning::Library(library));
            }
        }

        if meanings.is_empty()
            || self.local_names().contains(&*name)
            || declared.is_some_and(|it| it.has_namesake)
        {
            meanings.push(Meaning::Unseen);
        }
        Nominal { name, arguments, meanings }
    }

    /// Whether some function takes or gives a `name` with ownership, which the library's has none of.
    pub(super) fn is_counted_somewhere(&self, name: &str) -> bool {
        self.counted_names().contains(name)
    }

    pub(super) fn local_names(&self) -> &FxHashSet<CompactString> {
        self.local_names.get_or_init(|| local_names(self.text))
    }

    pub(super) fn counted_names(&self) -> &FxHashSet<CompactString> {
        self.counted_names.get_or_init(|| counted_names(self.text))
    }

    /// The stored properties of a struct or class, or the cases of an enum, if the text tells them.
    pub fn fields(&self, ty: &str) -> Option<Vec<Field<'a>>> {
        if let Some(payload) = self.optional_payload(ty) {
            let case = |name, ty: &str| Field { name, ty: ty.to_owned(), is_let: false };
            return Some(vec![case("none", "()"), case("some", payload)]);
        }

        let nominal = self.nominal(ty, "");
        let declaration = nominal.declaration()?;
        let field = |member: &Stored<'a>| Field {
            name: member.name,
            ty: self.stored_type(&nominal, declaration, member),
            is_let: member.is_let,
        };
        Some(declaration.members.iter().map(field).collect())
    }

    /// The type of the property or the payload of the case `name`.
    pub fn field_type(&self, ty: &str, name: &str) -> Option<String> {
        if self.optional_payload(ty).is_some() {
            return self.fields(ty)?.into_iter().find(|case| case.name == name).map(|case| case.ty);
        }
        let nominal = self.nominal(ty, "");
        let declaration = nominal.declaration()?;
        Some(self.stored_type(&nominal, declaration, declaration.member(name)?))
    }

    /// The `T` of the library's `Optional<T>`, unless the text has another enum of that name.
    pub fn optional_payload<'t>(&self, ty: &'t str) -> Option<&'t str> {
        let payload = types::optional_payload(ty)?;
        let is_alike = |meaning: &Meaning<'_, '_>| match meaning {
            Meaning::Library(_) => true,
            Meaning::Declared(it) => {
                let wrapped = format!("({})", it.generics);
                let has = |name, ty| it.member(name).is_some_and(|case| case.ty == ty);
                it.members.len() == 2 && has("none", "()") && has("some", &*wrapped)
            }
            Meaning::Parameter | Meaning::Unseen => false,
        };
        self.nominal("Optional<_>", "").meanings.iter().all(is_alike).then_some(payload)
    }

    /// Those of the type's computed properties. Empty also if the text does not declare it.
    pub fn init_accessors(&self, ty: &str) -> &[InitAccessor<'a>] {
        self.nominal(ty, "").declaration().map_or(&[], |it| &it.init_accessors)
    }

    /// The type of `member` as SIL spells it. Empty if the text cannot tell.
    pub(super) fn stored_type(
        &self,
        nominal: &Nominal<'_, '_>,
        declaration: &Declaration<'_>,
        member: &Stored<'_>,
    ) -> String {
        let lowered = self.lower(&nominal.name, member.ty, 0);
        match types::substitute(&lowered, &declaration.generics, &nominal.arguments) {
            Some(ty) if member.is_indirect => format!("{{ var {ty} }}"),
            ty => ty.unwrap_or_default(),
        }
    }

    /// Takes the sugar off a type as Swift source spells it inside `owner`.
    fn lower(&self, owner: &str, ty: &str, depth: usize) -> String {
        let inner = |ty: &str| {
            if depth < 16 { self.lower(owner, ty.trim(), depth + 1) } else { ty.to_owned() }
        };
        if let Some((storage, ty)) = ty.split_once(' ').filter(|_| ty.starts_with("@sil_")) {
            format!("{storage} {}", inner(ty))
        } else if let Some(payload) = types::optional_payload(ty) {
            format!("Optional<{}>", inner(payload))
        } else if let Some((inside, "")) = group(ty, '[') {
            match find_outside(inside, ":").next() {
                Some(at) => {
                    format!("Dictionary<{}, {}>", inner(&inside[..at]), inner(&inside[at + 1..]))
                }
                None => format!("Array<{}>", inner(inside)),
            }
        } else if let Some(elements) = types::tuple_elements(ty) {
            let element = |&(label, ty): &(&str, &str)| match label {
                "" => inner(ty),
                _ => format!("{label}: {}", inner(ty)),
            };
            match &elements[..] {
                [("", only)] => inner(only),
                _ => format!("({})", elements.iter().map(element).collect::<Vec<_>>().join(", ")),
            }
        } else if let Some(qualified) = self.declarations.qualified(owner, ty) {
            qualified
        } else if ty == "Void" && self.declarations.get(ty).is_none() {
            "()".to_owned()
        } else {
            ty.to_owned()
        }
    }
}

impl<'m, 'a> Nominal<'m, 'a> {
    /// The one that its fields can be looked up in. Those of a namesake in the library are not known, so
    /// they are simply not found there, but the cases of `Optional` would be miscounted.
    fn declaration(&self) -> Option<&'m Declaration<'a>> {
        match self.meanings[..] {
            [Meaning::Declared(_), Meaning::Library(Library::Optional)] => None,
            [Meaning::Declared(it)] | [Meaning::Declared(it), Meaning::Library(_)] => Some(it),
            _ => None,
        }
    }
}

/// The comments on the members of a local type read `init() in Name #1 in f()`.
fn local_names(text: &str) -> FxHashSet<CompactString> {
    let name = |at: usize| {
        let length = text[..at].bytes().rev().take_while(|&byte| is_word_byte(byte)).count();
        let (before, name) = text[..at].split_at(at - length);
        before.ends_with(" in ").then_some(name)
    };
    memmem::find_iter(text.as_bytes(), " #1 in ").filter_map(name).map(Into::into).collect()
}

/// The names of trivial library types that follow `@owned` or `@guaranteed`.
fn counted_names(text: &str) -> FxHashSet<CompactString> {
    let names = ["@owned ", "@guaranteed "].into_iter().flat_map(|mark| {
        memmem::find_iter(text.as_bytes(), mark).filter_map(move |at| {
            let ty = text[at + mark.len()..].trim_start_matches('$');
            let end = ty.bytes().position(|byte| !is_word_byte(byte) && byte != b'.')?;
            let is_generic = ty[end..].starts_with('<');
            // A type inside a generic one, such as an iterator, is not that one.
            let is_outer = is_generic && group(&ty[end..], '<')?.1.starts_with('.');
            (!is_outer && Library::named(&ty[..end]) == Some((Library::Trivial, is_generic)))
                .then(|| &ty[..end])
        })
    });
    names.map(Into::into).collect()
}
