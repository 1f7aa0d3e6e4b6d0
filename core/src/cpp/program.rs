//! A program with nothing left implicit: every name is resolved, and every conversion, temporary, copy
//! and special member function is there to see. References are pointers by now.

use std::ops::{Index, IndexMut};

use compact_str::CompactString;

use super::types::{Int, Interner, Signature, Type};
use crate::text::Span;

#[derive(Default)]
pub struct Program {
    pub types: Interner<Type>,
    pub signatures: Interner<Signature>,
    pub namespaces: Vec<Name>,
    pub classes: Vec<Class>,
    pub enums: Vec<Enum>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// The globals to initialize or to register for destruction before `main`, in order.
    pub startup: Vec<(VariableId, Expr)>,
    /// If nothing can throw, the program is lowered as with `-fno-exceptions`.
    pub may_throw: bool,
}

macro_rules! ids {
    ($($id:ident => $list:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}
ids!(
    NamespaceId => namespaces: Name,
    ClassId => classes: Class,
    EnumId => enums: Enum,
    FunctionId => functions: Function,
    VariableId => variables: Variable
);

#[derive(Clone, Default)]
pub struct Name {
    pub text: CompactString,
    pub owner: Owner,
    /// How many of the same name came before it in the same function.
    pub ordinal: u32,
    pub span: Span,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Owner {
    #[default]
    Global,
    Namespace(NamespaceId),
    Class(ClassId),
    Function(FunctionId),
}

#[derive(Default)]
pub struct Class {
    pub name: Name,
    pub is_struct: bool,
    /// It is always at offset zero.
    pub base: Option<ClassId>,
    pub is_base_public: bool,
    pub fields: Vec<Field>,
    /// Size and alignment, once it is complete.
    pub layout: Option<(u64, u64)>,
    /// Holds no data, so that it takes no room as a base.
    pub is_empty: bool,
    /// How deep its bases and fields nest.
    pub depth: usize,
    /// None if it is trivial.
    pub destructor: Option<FunctionId>,
    /// Copying it runs code, or destroying it does, so its address matters.
    pub is_pinned: bool,
}

pub struct Field {
    pub name: CompactString,
    pub ty: Type,
    pub span: Span,
}

pub struct Enum {
    pub name: Name,
    pub underlying: Int,
    /// None if it is scoped.
    pub promoted: Option<Int>,
    pub is_fixed: bool,
}

pub struct Function {
    pub name: Name,
    pub role: Role,
    /// Without `this`.
    pub signature: Signature,
    pub is_const: bool,
    pub is_noexcept: bool,
    pub never_returns: bool,
    pub is_internal: bool,
    pub origin: Origin,
    /// If its name is not mangled.
    pub symbol: Option<String>,
    pub body: Option<Body>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Has no `this`.
    Free,
    Method(ClassId),
    Constructor(ClassId),
    Destructor(ClassId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Written,
    /// Its body is made up, and lowered only if it is called.
    Implicit,
    Library,
}

pub struct Body {
    pub params: Vec<VariableId>,
    pub block: Vec<Stmt>,
    pub end: Span,
}

pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub storage: Storage,
    /// Its value, if it is a constant integer.
    pub constant: Option<i128>,
}

pub enum Storage {
    Local,
    /// A local that is built where the function's result goes: the named return value optimization.
    Result,
    /// Outlives functions. It starts with this value, which is a constant, or is not defined here.
    Static {
        value: Option<Expr>,
        is_internal: bool,
    },
}

pub struct Stmt {
    pub kind: Box<StmtKind>,
    pub span: Span,
}

pub enum StmtKind {
    Expr(Expr),
    Declare(VariableId, Expr),
    /// Initializes a static local, the first time.
    Once(VariableId, Expr),
    /// In a constructor: builds a base or a field, which is destroyed if the rest of the block throws.
    BuildPart {
        place: Expr,
        value: Expr,
    },
    /// In a destructor: a base or a field is destroyed when the rest of the block is left.
    DestroyPart(Expr),
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Switch(Expr, Vec<Stmt>),
    Loop(Loop),
    Do(Vec<Stmt>, Expr),
    Case(Option<(i128, Type)>),
    Label(CompactString),
    Goto(CompactString),
    Break,
    Continue,
    /// `named` is the local that it returns. If that is in the result's place, `value` is not evaluated.
    Return {
        value: Option<Expr>,
        named: Option<VariableId>,
    },
    Try(Vec<Stmt>, Vec<Handler>),
}

pub struct Loop {
    pub is_for: bool,
    /// Declared anew in each iteration.
    pub variable: Option<(VariableId, Expr)>,
    pub condition: Expr,
    pub step: Option<Expr>,
    pub body: Vec<Stmt>,
}

pub struct Handler {
    /// A reference or a scalar. None catches everything.
    pub param: Option<VariableId>,
    /// An object that is caught by value is caught by reference, and copied first thing.
    pub copy: Option<(VariableId, Expr)>,
    pub block: Vec<Stmt>,
    pub span: Span,
}

pub type Expr = Box<Node>;

#[derive(Clone)]
pub struct Node {
    pub kind: ExprKind,
    pub ty: Type,
    pub category: Category,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Category {
    Lvalue,
    Xvalue,
    /// A scalar, or a recipe for building an object somewhere.
    Prvalue,
}

#[derive(Clone)]
pub enum ExprKind {
    // Places.
    Variable(VariableId),
    Function(FunctionId),
    String(Vec<u8>),
    Deref(Expr),
    Field(Expr, usize),
    Base(Expr),
    Element(Expr, Expr),
    Temporary(Expr, Lifetime),
    /// The value is a place too, if it is an object to copy bit by bit.
    Assign {
        target: Expr,
        value: Expr,
    },
    /// Compound assignment, `++` and `--`, computed in the type `within`. A prvalue is the old value.
    Update {
        target: Expr,
        op: Arithmetic,
        value: Expr,
        within: Type,
    },

    // Scalars.
    /// Also a null pointer.
    Int(i128),
    This,
    Load(Expr),
    Address(Expr),
    /// From a scalar to another, or from an array to its first element.
    Cast(Expr),
    Negate(Expr),
    Not(Expr),
    /// Either operand may be a pointer, or both.
    Arithmetic(Arithmetic, Expr, Expr),
    Compare(Comparison, Expr, Expr),
    New(Expr),
    Delete(Expr),
    Throw(Option<Expr>),

    // Initializers.
    Nothing,
    Zero,
    /// Bit by bit, from a place.
    Copy(Expr),
    Construct {
        function: FunctionId,
        args: Vec<Expr>,
        is_zeroed: bool,
    },
    /// The base, if there is one, and the fields.
    Aggregate(Vec<Expr>),
    /// A default member initializer in an aggregate, in which `this` is that aggregate.
    Default(Expr),
    /// `rest` builds each element after `first`, and may read which one from `index`.
    Elements {
        first: Vec<Expr>,
        rest: Option<Expr>,
        index: Option<VariableId>,
    },

    // Any of these.
    /// The callee is a function, or a pointer to one. `this` is the first argument.
    Call {
        callee: Expr,
        args: Vec<Expr>,
        is_backwards: bool,
    },
    /// Also `&&` and `||`.
    Conditional(Expr, Expr, Expr),
    Comma(Expr, Expr),
}

#[derive(Clone, Copy)]
pub enum Lifetime {
    FullExpression,
    /// Bound to a local reference.
    Scope,
    Static(VariableId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Left,
    Right,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Role {
    pub fn class(self) -> Option<ClassId> {
        match self {
            Role::Free => None,
            Role::Method(class) | Role::Constructor(class) | Role::Destructor(class) => Some(class),
        }
    }
}

impl Function {
    pub fn is_main(&self) -> bool {
        self.name.text == "main" && self.name.owner == Owner::Global
    }
}

impl Node {
    pub fn is_place(&self) -> bool {
        self.category != Category::Prvalue
    }
}

impl Program {
    pub fn name_of(&self, owner: Owner) -> Option<&Name> {
        match owner {
            Owner::Global => None,
            Owner::Namespace(id) => Some(&self[id]),
            Owner::Class(id) => Some(&self[id].name),
            Owner::Function(id) => Some(&self[id].name),
        }
    }

    /// With the classes and namespaces around it.
    pub fn qualified(&self, name: &Name) -> String {
        match self.name_of(name.owner).filter(|_| !matches!(name.owner, Owner::Function(_))) {
            Some(outer) => format!("{}::{}", self.qualified(outer), name.text),
            None => name.text.to_string(),
        }
    }

    /// The class itself, and then its bases.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self[class].base)
    }

    /// The function that destroys an object of this type, or each of its elements.
    pub fn destructor(&self, ty: Type) -> Option<FunctionId> {
        self[self.leaf(ty).class()?].destructor
    }
}
