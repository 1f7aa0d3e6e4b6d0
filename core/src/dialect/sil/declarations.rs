//! The Swift declarations that stand above the functions: stored properties, enum cases and aliases.

use rustc_hash::FxHashMap;

use super::scan::{find_outside, group, is_word_byte, parts, word};
use super::{Module, types};
use crate::text::among;

#[derive(Default)]
pub struct Declarations<'a> {
    /// By their full names, without generic arguments: `Dictionary.Index`.
    types: FxHashMap<String, Declaration<'a>>,
    /// For each computed property (`Type.name`), the inside of its `@storageRestrictions(…)`.
    restrictions: FxHashMap<String, &'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Struct,
    Enum,
    Class,
    Protocol,
    /// Its one member is what it stands for.
    Alias,
}

pub struct Declaration<'a> {
    pub kind: Kind,
    /// It is `~Copyable`, has a `deinit` or is an indirect enum, so it needs a destroy whatever it holds.
    pub needs_destroy: bool,
    /// Other modules see it and it is not frozen, so a library may hide its layout.
    pub may_be_resilient: bool,
    /// Its own generic parameters after those of the types around it.
    generics: String,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    name: &'a str,
    ty: &'a str,
    /// The words before its name: `weak var`, `indirect case`.
    modifiers: &'a str,
}

/// A stored property, or an enum case with its payload.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// As SIL spells it. Empty if the text cannot tell, and `()` for a case without payload.
    pub ty: String,
    pub is_let: bool,
}

impl<'a> Declarations<'a> {
    pub fn read(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut declarations, mut scopes) = (Declarations::default(), Vec::new());
        for line in lines.filter(|line| !line.starts_with("sil ") && !line.starts_with("sil_scope"))
        {
            for piece in line.split_inclusive(['{', '}', ';']) {
                let (statement, opens) =
                    (piece.trim_end_matches(['{', '}', ';']).trim(), piece.ends_with('{'));
                let scope = declarations.statement(
                    scopes.last().map_or(Some(""), Option::as_deref),
                    statement,
                    opens,
                );
                if opens {
                    scopes.push(scope);
                } else if piece.ends_with('}') {
                    scopes.pop();
                }
            }
        }
        declarations
    }

    /// Takes in a statement inside the type `owner`. Returns the type whose members its braces hold.
    fn statement(
        &mut self,
        owner: Option<&str>,
        statement: &'a str,
        has_body: bool,
    ) -> Option<String> {
        // Names grow with the nesting.
        let owner = owner.filter(|owner| owner.len() < 1000)?;
        if let Some(list) = statement.strip_prefix("@storageRestrictions") {
            self.restrictions.insert(owner.to_owned(), group(list, '(')?.0);
        }
        // Only a class or a noncopyable type has one.
        if statement.rsplit(' ').next() == Some("deinit") {
            self.types.get_mut(owner)?.needs_destroy = true;
        }
        let (modifiers, keyword, rest) = keyword(statement)?;
        let rest = rest.trim_start_matches('`');
        let (name, after) = rest.split_at(
            rest.bytes().position(|it| !is_word_byte(it) && it != b'$').unwrap_or(rest.len()),
        );
        let after = after.trim_start_matches('`');
        let has = |modifier| among(modifiers, modifier);
        let kind = match keyword {
            "extension" => return rest.split([' ', ':']).next().map(str::to_owned),
            "var" | "let" if has("static") || has("class") => return None,
            "var" | "let" if has_body && !has("@_hasStorage") => {
                let property = format!("{owner}.{name}");
                self.restrictions.insert(property.clone(), "");
                return Some(property);
            }
            "var" | "let" => {
                // `var x, y: Int` has one type for both.
                let (others, ty) = after.split_once(':')?;
                let ty = ty.split(" = ").next()?.trim();
                let names = [name].into_iter().chain(parts(others));
                self.types.get_mut(owner)?.members.extend(names.map(|name| Member {
                    name,
                    ty,
                    modifiers,
                }));
                return None;
            }
            "case" => {
                let cases = parts(rest).map(|case| word(case.trim_start_matches('`')));
                let payload = |after: &'a str| {
                    Some(after.trim_start_matches('`')).filter(|ty| ty.starts_with('('))
                };
                let cases = cases.map(|(name, after)| Member {
                    name,
                    ty: payload(after).unwrap_or("()"),
                    modifiers,
                });
                self.types.get_mut(owner)?.members.extend(cases);
                return None;
            }
            "struct" => Kind::Struct,
            "enum" => Kind::Enum,
            "protocol" => Kind::Protocol,
            "typealias" => Kind::Alias,
            _ => Kind::Class,
        };
        let (own, after) = group(after, '<').unwrap_or(("", after));
        let outer = self.types.get(owner).map_or("", |outer| &outer.generics);
        let generics =
            parts(outer).chain(types::generic_parameters(own)).collect::<Vec<_>>().join(", ");
        let aliased = after.split_once('=').filter(|_| kind == Kind::Alias);
        let members =
            Vec::from_iter(aliased.map(|(_, ty)| Member { name, ty: ty.trim(), modifiers }));
        let is_unique =
            after.split(" where ").next().is_some_and(|list| list.contains("~Copyable"));
        let needs_destroy = has("indirect") || is_unique && generics.is_empty();
        let is_visible = has("public") || has("package") || has("@usableFromInline");
        let may_be_resilient = is_visible && kind != Kind::Alias && !has("@frozen");
        let name = if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") };
        self.types.insert(
            name.clone(),
            Declaration { kind, needs_destroy, may_be_resilient, generics, members },
        );
        Some(name)
    }

    pub fn get(&self, name: &str) -> Option<&Declaration<'a>> {
        self.types.get(name)
    }

    /// Inside `owner`, `Index` may mean `owner.Index`.
    fn qualified(&self, owner: &str, ty: &str) -> Option<String> {
        let mut scopes =
            std::iter::successors(Some(owner), |scope| Some(scope.rsplit_once('.')?.0));
        let scope =
            scopes.find(|scope| self.types.contains_key(&format!("{scope}.{}", word(ty).0)))?;
        self.types.get(scope)?.generics.is_empty().then(|| format!("{scope}.{ty}"))
    }
}

/// The modifiers up to and with the keyword, the keyword, and the rest.
fn keyword(statement: &str) -> Option<(&str, &str, &str)> {
    let mut start = 0;
    for end in find_outside(statement, " ") {
        let (found, rest) = (&statement[start..end], statement[end..].trim_start());
        match found {
            "class"
                if matches!(word(rest).0, "var" | "let" | "func" | "subscript" | "override") => {}
            "struct" | "enum" | "class" | "actor" | "protocol" | "extension" | "typealias"
            | "var" | "let" | "case" => return Some((&statement[..end], found, rest)),
            "func" => return None,
            _ => {}
        }
        start = end + 1;
    }
    None
}

impl<'a> Module<'a> {
    /// The stored properties of a struct or class, or the cases of an enum, if the text declares it.
    pub fn fields(&self, ty: &str) -> Option<Vec<Field<'a>>> {
        if let Some(payload) = types::optional_payload(ty) {
            let case = |name, ty: &str| Field { name, ty: ty.to_owned(), is_let: false };
            return Some(vec![case("none", "()"), case("some", payload)]);
        }
        let (name, arguments) = types::nominal(ty);
        let declaration = self.declarations.get(&name)?;
        let field = |member: &Member<'a>| {
            let has = |modifier| among(member.modifiers, modifier);
            let written = self.declarations.qualified(&name, member.ty);
            let ty = types::substitute(
                &lower(written.as_deref().unwrap_or(member.ty), 0),
                &declaration.generics,
                &arguments,
            );
            let ty = ty.map(|ty| if has("indirect") { format!("{{ var {ty} }}") } else { ty });
            Field { name: member.name, ty: ty.unwrap_or_default(), is_let: has("let") }
        };
        Some(declaration.members.iter().map(field).collect())
    }

    /// The properties that the init accessor of `owner.property` initializes, and those that it reads.
    pub fn storage_restrictions(
        &self,
        owner: &str,
        property: &str,
    ) -> Option<(Vec<&'a str>, Vec<&'a str>)> {
        let (mut lists, mut current) = ([Vec::new(), Vec::new()], 0);
        for part in parts(self.declarations.restrictions.get(&format!("{owner}.{property}"))?) {
            let (label, name) = part.split_once(':').unwrap_or(("", part));
            current = if label.is_empty() { current } else { usize::from(label == "accesses") };
            lists[current].push(name.trim());
        }
        Some(lists.into())
    }

    /// Whether destroying `ty` may do more than destroying its properties, as with a `deinit`.
    pub fn has_own_destroy(&self, ty: &str) -> bool {
        self.declarations.get(&types::nominal(ty).0).is_some_and(|it| it.needs_destroy)
    }

    /// `Never`, or another enum without cases.
    pub fn is_uninhabited(&self, ty: &str) -> bool {
        ty == "Never"
            || self
                .declarations
                .get(ty)
                .is_some_and(|it| it.kind == Kind::Enum && it.members.is_empty())
    }

    /// The type of the property or the payload of the case `name`.
    pub fn field_type(&self, ty: &str, name: &str) -> Option<String> {
        self.fields(ty)?.into_iter().find(|field| field.name == name).map(|field| field.ty)
    }
}

/// Takes the sugar off a type as Swift source spells it.
fn lower(ty: &str, depth: usize) -> String {
    let inner = |ty: &str| if depth < 16 { lower(ty.trim(), depth + 1) } else { ty.to_owned() };
    if let Some((storage, ty)) = ty.split_once(' ').filter(|_| ty.starts_with("@sil_")) {
        format!("{storage} {}", inner(ty))
    } else if let Some(payload) = types::optional_payload(ty) {
        format!("Optional<{}>", inner(payload))
    } else if let Some((inside, "")) = group(ty, '[') {
        match find_outside(inside, ":").next() {
            Some(colon) => {
                format!("Dictionary<{}, {}>", inner(&inside[..colon]), inner(&inside[colon + 1..]))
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
    } else {
        if ty == "Void" { "()" } else { ty }.to_owned()
    }
}
