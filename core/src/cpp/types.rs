//! Types, which are small values. What a compound type is made of is interned in the [`Program`].

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::program::{ClassId, EnumId, Program};

/// An array is const, and never its element.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: TypeKind,
    pub is_const: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Bool,
    /// That of `nullptr`.
    Null,
    /// Yet to be deduced.
    Auto,
    Int(Int),
    Enum(EnumId),
    Class(ClassId),
    Pointer(u32),
    Reference {
        to: u32,
        is_rvalue: bool,
    },
    /// A length of zero is unknown.
    Array(u32, u32),
    Function(u32),
}

/// Each signed type before its unsigned one, by rising rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Int {
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Signed,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
    pub is_variadic: bool,
}

impl Int {
    /// Its name, its letter in symbols, its bytes, and whether it is signed.
    fn facts(self) -> (&'static str, char, u64, bool) {
        match self {
            Int::Char => ("char", 'c', 1, true),
            Int::SignedChar => ("signed char", 'a', 1, true),
            Int::UnsignedChar => ("unsigned char", 'h', 1, false),
            Int::Short => ("short", 's', 2, true),
            Int::UnsignedShort => ("unsigned short", 't', 2, false),
            Int::Signed => ("int", 'i', 4, true),
            Int::Unsigned => ("unsigned int", 'j', 4, false),
            Int::Long => ("long", 'l', 8, true),
            Int::UnsignedLong => ("unsigned long", 'm', 8, false),
            Int::LongLong => ("long long", 'x', 8, true),
            Int::UnsignedLongLong => ("unsigned long long", 'y', 8, false),
        }
    }

    pub fn letter(self) -> char {
        self.facts().1
    }

    pub fn size(self) -> u64 {
        self.facts().2
    }

    pub fn is_signed(self) -> bool {
        self.facts().3
    }

    /// What `value` becomes in this type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - 8 * self.size();
        if self.is_signed() {
            value << spare >> spare
        } else {
            ((value as u128) << spare >> spare) as i128
        }
    }

    /// The usual arithmetic conversions, of two promoted types.
    pub fn common(self, other: Int) -> Int {
        match (self.min(other), self.max(other)) {
            (Int::UnsignedLong, Int::LongLong) => Int::UnsignedLongLong,
            (_, higher) => higher,
        }
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Type {
        Type { kind, is_const: false }
    }
}

impl From<Int> for Type {
    fn from(int: Int) -> Type {
        TypeKind::Int(int).into()
    }
}

impl Type {
    pub const VOID: Type = Type { kind: TypeKind::Void, is_const: false };
    pub const BOOL: Type = Type { kind: TypeKind::Bool, is_const: false };

    pub fn plain(self) -> Type {
        self.kind.into()
    }

    pub fn const_if(self, is_const: bool) -> Type {
        Type { is_const: (self.is_const || is_const) && !self.is_reference(), ..self }
    }

    pub fn class(self) -> Option<ClassId> {
        if let TypeKind::Class(class) = self.kind { Some(class) } else { None }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, TypeKind::Pointer(_))
    }

    pub fn is_reference(self) -> bool {
        matches!(self.kind, TypeKind::Reference { .. })
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, TypeKind::Array(..))
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind, TypeKind::Function(_))
    }

    /// Whether its values are built in place, and never passed around in a register.
    pub fn is_object(self) -> bool {
        matches!(self.kind, TypeKind::Class(_) | TypeKind::Array(..))
    }
}

pub struct Interner<T> {
    /// Each with how many types it is made of.
    items: Vec<(T, usize)>,
    indices: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn intern(&mut self, item: T, weight: usize) -> u32 {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push((item.clone(), weight));
            self.items.len() as u32 - 1
        })
    }
}

impl Program {
    fn intern(&mut self, ty: Type) -> u32 {
        self.types.intern(ty, self.weight(ty))
    }

    pub fn pointer_to(&mut self, ty: Type) -> Type {
        TypeKind::Pointer(self.intern(ty)).into()
    }

    /// A reference to a reference collapses.
    pub fn reference_to(&mut self, ty: Type, is_rvalue: bool) -> Type {
        match ty.kind {
            TypeKind::Reference { to, is_rvalue: inner } => {
                TypeKind::Reference { to, is_rvalue: is_rvalue && inner }
            }
            _ => TypeKind::Reference { to: self.intern(ty), is_rvalue },
        }
        .into()
    }

    pub fn array_of(&mut self, element: Type, length: u32) -> Type {
        Type {
            kind: TypeKind::Array(self.intern(element.plain()), length),
            is_const: element.is_const,
        }
    }

    pub fn function_type(&mut self, signature: Signature) -> Type {
        let weight =
            signature.params.iter().chain([&signature.result]).map(|&ty| self.weight(ty)).sum();
        TypeKind::Function(self.signatures.intern(signature, weight)).into()
    }

    /// What a pointer or a reference leads to, or an array holds. Any other type stays.
    pub fn inner(&self, ty: Type) -> Type {
        match ty.kind {
            TypeKind::Pointer(to) | TypeKind::Reference { to, .. } => {
                self.types.items[to as usize].0
            }
            TypeKind::Array(element, _) => {
                self.types.items[element as usize].0.const_if(ty.is_const)
            }
            _ => ty,
        }
    }

    pub fn without_reference(&self, ty: Type) -> Type {
        if ty.is_reference() { self.inner(ty) } else { ty }
    }

    /// What an array holds, through all its dimensions.
    pub fn leaf(&self, mut ty: Type) -> Type {
        while ty.is_array() {
            ty = self.inner(ty);
        }
        ty
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        if let TypeKind::Function(index) = ty.kind {
            Some(&self.signatures.items[index as usize].0)
        } else {
            None
        }
    }

    /// Bounds the depth of any recursion over the type, and the length of its spelling.
    pub fn weight(&self, ty: Type) -> usize {
        1 + match ty.kind {
            TypeKind::Pointer(to) | TypeKind::Reference { to, .. } | TypeKind::Array(to, _) => {
                self.types.items[to as usize].1
            }
            TypeKind::Function(index) => self.signatures.items[index as usize].1,
            TypeKind::Class(class) => self[class].depth,
            _ => 0,
        }
    }

    /// The integer type that holds its values.
    pub fn int(&self, ty: Type) -> Option<Int> {
        match ty.kind {
            TypeKind::Int(int) => Some(int),
            TypeKind::Enum(id) => Some(self[id].underlying),
            _ => None,
        }
    }

    /// The type that arithmetic on it is done in, if it is a number.
    pub fn promoted(&self, ty: Type) -> Option<Int> {
        match ty.kind {
            TypeKind::Bool => Some(Int::Signed),
            TypeKind::Int(int) => Some(int.max(Int::Signed)),
            TypeKind::Enum(id) => self[id].promoted,
            _ => None,
        }
    }

    /// Size and alignment, if it is complete.
    pub fn layout(&self, ty: Type) -> Option<(u64, u64)> {
        match ty.kind {
            TypeKind::Void | TypeKind::Auto | TypeKind::Function(_) | TypeKind::Array(_, 0) => None,
            TypeKind::Bool => Some((1, 1)),
            TypeKind::Int(_) | TypeKind::Enum(_) => {
                self.int(ty).map(|int| (int.size(), int.size()))
            }
            TypeKind::Null | TypeKind::Pointer(_) | TypeKind::Reference { .. } => Some((8, 8)),
            TypeKind::Class(class) => self[class].layout,
            TypeKind::Array(_, length) => self
                .layout(self.inner(ty))
                .map(|(size, align)| (size.saturating_mul(length.into()), align)),
        }
    }

    /// As Clang does, except for pointers to functions and arrays.
    pub fn spell(&self, ty: Type) -> String {
        let inner = || self.spell(self.inner(ty));
        let spaced = || match inner() {
            text if text.ends_with('*') => text,
            text => text + " ",
        };
        let name = match ty.kind {
            TypeKind::Void => "void".into(),
            TypeKind::Bool => "bool".into(),
            TypeKind::Null => "nullptr_t".into(),
            TypeKind::Auto => "auto".into(),
            TypeKind::Int(int) => int.facts().0.into(),
            TypeKind::Enum(id) => self.qualified(&self[id].name),
            TypeKind::Class(id) => self.qualified(&self[id].name),
            TypeKind::Pointer(_) => return spaced() + if ty.is_const { "*const" } else { "*" },
            TypeKind::Reference { is_rvalue, .. } => spaced() + if is_rvalue { "&&" } else { "&" },
            TypeKind::Array(_, length) => return format!("{}[{length}]", inner()),
            TypeKind::Function(index) => {
                let Signature { params, result, .. } = &self.signatures.items[index as usize].0;
                let params: Vec<_> = params.iter().map(|&param| self.spell(param)).collect();
                format!("{}({})", self.spell(*result), params.join(", "))
            }
        };
        if ty.is_const { format!("const {name}") } else { name }
    }
}
