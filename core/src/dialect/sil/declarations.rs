//! Reads the Swift declarations that stand above the functions: stored properties, enum cases and aliases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::{find_outside, group, identifier, parts, string_length, word};
use super::types;
use crate::text::among;

#[derive(Default)]
pub struct Declarations<'a> {
    /// By their full names, without generic arguments: `Dictionary.Index`.
    types: FxHashMap<String, Declaration<'a>>,
    /// Without `import Swift`, a type that the text declares is the only one of its name.
    pub imports_library: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeKind {
    Struct,
    Enum,
    Class,
    Protocol,
    /// Its one member is what it stands for.
    Alias,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copyable {
    Always,
    Never,
    /// An extension makes it so if its generic arguments are.
    Conditionally,
}

pub struct Declaration<'a> {
    pub kind: TypeKind,
    pub copyable: Copyable,
    pub is_escapable: bool,
    /// An enum whose payloads are all in boxes.
    pub is_indirect: bool,
    /// Other modules see it and it is not frozen, so a library may hide its layout.
    pub may_be_resilient: bool,
    /// Another file has a private type of the same name.
    pub has_namesake: bool,
    /// Its own generic parameters after those of the types around it.
    pub generics: String,
    pub members: Vec<Stored<'a>>,
    pub init_accessors: Vec<InitAccessor<'a>>,
    by_name: FxHashMap<&'a str, usize>,
    /// The first member of each type. A large enum has many cases, but few types of payload.
    distinct: Vec<usize>,
}

/// A stored property, or an enum case with its payload.
pub struct Stored<'a> {
    pub name: &'a str,
    /// As Swift source spells it.
    pub ty: &'a str,
    pub is_let: bool,
    pub is_indirect: bool,
}

/// The `init` of a computed property.
#[derive(Clone)]
pub struct InitAccessor<'a> {
    pub property: &'a str,
    pub initializes: Vec<&'a str>,
    pub accesses: Vec<&'a str>,
}

/// What a pair of braces holds.
enum Scope<'a> {
    /// The members of a type, or of the file if the name is empty.
    Type(String),
    /// The accessors of a computed property.
    Property {
        owner: String,
        name: &'a str,
    },
    Other,
}

impl<'a> Declarations<'a> {
    pub fn read(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut declarations = Declarations::default();
        let mut scopes = Vec::new();
        let is_swift = |line: &&str| !line.starts_with("sil ") && !line.starts_with("sil_scope");
        for (statement, end) in lines.filter(is_swift).flat_map(statements) {
            let inner = match scopes.last() {
                None => declarations.statement("", statement, end == Some('{')),
                Some(Scope::Type(owner)) => {
                    declarations.statement(owner, statement, end == Some('{'))
                }
                Some(Scope::Property { owner, name }) => {
                    declarations.accessor(owner, name, statement)
                }
                Some(Scope::Other) => None,
            };
            match end {
                Some('{') => scopes.push(inner.unwrap_or(Scope::Other)),
                Some('}') => _ = scopes.pop(),
                _ => {}
            }
        }

        declarations.types.values_mut().for_each(Declaration::index);
        declarations
    }

    pub fn get(&self, name: &str) -> Option<&Declaration<'a>> {
        self.types.get(name)
    }

    /// Inside `owner`, `Index` may mean `owner.Index`.
    pub fn qualified(&self, owner: &str, ty: &str) -> Option<String> {
        let name = identifier(ty).0;
        let mut scopes =
            std::iter::successors(Some(owner), |scope| Some(scope.rsplit_once('.')?.0));
        let scope = scopes.find(|scope| self.types.contains_key(&format!("{scope}.{name}")))?;
        self.types.get(scope)?.generics.is_empty().then(|| format!("{scope}.{ty}"))
    }

    /// Takes in a statement inside the type `owner`, and returns what its braces would hold.
    fn statement(&mut self, owner: &str, statement: &'a str, has_body: bool) -> Option<Scope<'a>> {
        // Names grow with the nesting.
        if owner.len() >= 1000 {
            return None;
        }
        self.imports_library |= statement == "import Swift";
        if statement.rsplit(' ').next() == Some("deinit") && keyword(statement).is_none() {
            let declaration = self.types.get_mut(owner).filter(|it| it.kind != TypeKind::Class)?;
            declaration.copyable = Copyable::Never;
        }

        let (modifiers, keyword, rest) = keyword(statement)?;
        let has = |modifier| among(modifiers, modifier);
        let stored =
            |name, ty| Stored { name, ty, is_let: has("let"), is_indirect: has("indirect") };
        let (name, after) = identifier(rest);
        let kind = match keyword {
            "extension" => return Some(Scope::Type(self.extension(rest))),
            "var" | "let" if has("static") || has("class") => return None,
            "var" | "let" if has_body && !has("@_hasStorage") => {
                return Some(Scope::Property { owner: owner.to_owned(), name });
            }
            "var" | "let" => {
                // `var x, y: Int` has one type for both.
                let (others, ty) = after.split_once(':')?;
                let ty = ty.split(" = ").next()?.trim();
                let names = [name].into_iter().chain(parts(others).map(|it| identifier(it).0));
                self.types.get_mut(owner)?.members.extend(names.map(|name| stored(name, ty)));
                return None;
            }
            "case" => {
                let cases = parts(rest).map(identifier).map(|(name, after)| {
                    stored(name, if after.starts_with('(') { after } else { "()" })
                });
                self.types.get_mut(owner)?.members.extend(cases);
                return None;
            }
            "struct" => TypeKind::Struct,
            "enum" => TypeKind::Enum,
            "protocol" => TypeKind::Protocol,
            "typealias" => TypeKind::Alias,
            _ => TypeKind::Class,
        };

        let (own, after) = group(after, '<').unwrap_or(("", after));
        let outer = self.types.get(owner).map_or("", |outer| &outer.generics);
        let generics: Vec<_> = parts(outer).chain(types::generic_parameters(own)).collect();
        let aliased = after.split_once('=').filter(|_| kind == TypeKind::Alias);
        let inherits = |wanted| inherited(after).any(|it| it == wanted);
        let is_visible = has("public") || has("package") || has("@usableFromInline");
        let full = if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") };
        let declaration = Declaration {
            kind,
            copyable: if inherits("~Copyable") { Copyable::Never } else { Copyable::Always },
            is_escapable: !inherits("~Escapable"),
            is_indirect: has("indirect"),
            may_be_resilient: is_visible && kind != TypeKind::Alias && !has("@frozen"),
            has_namesake: (has("private") || has("fileprivate")) && self.types.contains_key(&full),
            generics: generics.join(", "),
            members: Vec::from_iter(aliased.map(|(_, ty)| stored(name, ty.trim()))),
            init_accessors: Vec::new(),
            by_name: FxHashMap::default(),
            distinct: Vec::new(),
        };
        self.types.insert(full.clone(), declaration);
        Some(Scope::Type(full))
    }

    /// Returns the name of the type that it extends.
    fn extension(&mut self, text: &str) -> String {
        let (name, rest) = text.split_at(text.find([' ', ':']).unwrap_or(text.len()));
        let name = name.replace('`', "");
        if let Some(declaration) = self.types.get_mut(&name)
            && declaration.copyable == Copyable::Never
            && inherited(rest).any(|it| it == "Copyable")
        {
            declaration.copyable = Copyable::Conditionally;
        }
        name
    }

    /// Takes in accessors such as `@storageRestrictions(initializes: a, b, accesses: c) init`.
    fn accessor(&mut self, owner: &str, property: &'a str, text: &'a str) -> Option<Scope<'a>> {
        let list = text.strip_prefix("@storageRestrictions").and_then(|rest| group(rest, '('));
        let accessors = &mut self.types.get_mut(owner)?.init_accessors;
        let is_new = accessors.last().is_none_or(|last| last.property != property);
        if !is_new || list.is_none() && !text.split([' ', '(']).any(|word| word == "init") {
            return None;
        }

        let mut accessor = InitAccessor { property, initializes: Vec::new(), accesses: Vec::new() };
        let mut label = "";
        for mut name in parts(list.map_or("", |(list, _)| list)) {
            (label, name) = name.split_once(':').unwrap_or((label, name));
            let names = if label == "accesses" {
                &mut accessor.accesses
            } else {
                &mut accessor.initializes
            };
            names.push(identifier(name.trim()).0);
        }
        accessors.push(accessor);
        None
    }
}

impl<'a> Declaration<'a> {
    fn index(&mut self) {
        let mut seen = FxHashSet::default();
        for (index, member) in self.members.iter().enumerate() {
            self.by_name.insert(member.name, index);
            if seen.insert((member.ty, member.is_indirect)) {
                self.distinct.push(index);
            }
        }
    }

    pub fn member(&self, name: &str) -> Option<&Stored<'a>> {
        Some(&self.members[*self.by_name.get(name)?])
    }

    /// One member for each type that any has.
    pub fn distinct_members(&self) -> impl Iterator<Item = &Stored<'a>> {
        self.distinct.iter().map(|&index| &self.members[index])
    }
}

/// The statements of a line, each with the brace or semicolon that ends it.
fn statements(mut line: &str) -> impl Iterator<Item = (&str, Option<char>)> {
    std::iter::from_fn(move || {
        let mut end = 0;
        while let Some(&byte) = line.as_bytes().get(end).filter(|byte| !b"{};".contains(byte)) {
            end += if byte == b'"' { string_length(&line[end..]) } else { 1 };
        }
        let statement = (line[..end].trim(), line[end..].chars().next());
        let is_done = line.is_empty();
        line = line.get(end + 1..).unwrap_or("");
        (!is_done).then_some(statement)
    })
}

/// The modifiers up to and with the keyword, the keyword, and the rest.
fn keyword(statement: &str) -> Option<(&str, &str, &str)> {
    let mut start = 0;
    for end in find_outside(statement, " ") {
        let (found, rest) = (&statement[start..end], statement[end..].trim_start());
        match found {
            "class" if matches!(word(rest).0, "var" | "let" | "func" | "subscript") => {}
            "class" if word(rest).0 == "override" && keyword_follows(rest) => {}
            "struct" | "enum" | "class" | "actor" | "protocol" | "extension" | "typealias"
            | "var" | "let" | "case" => return Some((&statement[..end], found, rest)),
            "func" | "->" => return None,
            _ => {}
        }
        start = end + 1;
    }
    None
}

/// `class override var` declares no class, but `class override : Base` does.
fn keyword_follows(text: &str) -> bool {
    !word(word(text).1.trim_start()).0.is_empty()
}

/// The protocols in `: A, ~B & C where …`.
fn inherited(text: &str) -> impl Iterator<Item = &str> {
    let list = text.trim_start().strip_prefix(':').unwrap_or("");
    let list = &list[..list.find(" where ").unwrap_or(list.len())];
    parts(list).flat_map(|part| part.split('&')).map(str::trim)
}
