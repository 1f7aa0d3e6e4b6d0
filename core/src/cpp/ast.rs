//! A program as it was written.

use compact_str::CompactString;

use super::types::Type;
use crate::text::Span;

#[derive(Default)]
pub struct Name {
    /// A leading `::` is an empty one.
    pub qualifiers: Vec<CompactString>,
    /// An identifier, `~S`, `operator+`, or `operator` for a conversion.
    pub last: CompactString,
    pub conversion: Option<Box<TypeName>>,
    pub span: Span,
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.qualifiers.iter().try_for_each(|qualifier| write!(out, "{qualifier}::"))?;
        out.write_str(&self.last)
    }
}

pub enum Declaration {
    Simple(Box<Specifiers>, Vec<Item>),
    Namespace(Name, Vec<Declaration>),
    /// `extern "C"`.
    Unmangled(Vec<Declaration>),
    UsingNamespace(Name),
    Using(Name),
    Access(Access),
    StaticAssert(Expr),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Access {
    #[default]
    Public,
    Protected,
    Private,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Words: u16 {
        const CONST = 1 << 0;
        const CONSTEXPR = 1 << 1;
        const STATIC = 1 << 2;
        const EXTERN = 1 << 3;
        const TYPEDEF = 1 << 4;
        const FRIEND = 1 << 5;
        const EXPLICIT = 1 << 6;
        const MUTABLE = 1 << 7;
        const INLINE = 1 << 8;
        const NO_RETURN = 1 << 9;
    }
}

#[derive(Default)]
pub struct Specifiers {
    pub words: Words,
    pub base: Base,
}

#[derive(Default)]
pub enum Base {
    /// Constructors, destructors and conversions name no type.
    #[default]
    None,
    Builtin(Type),
    Named(Name),
    Class(Box<Class>),
    Enum(Box<Enum>),
}

pub struct Class {
    /// Empty if it has none.
    pub name: Name,
    pub is_struct: bool,
    pub base: Option<(Access, Name)>,
    pub members: Option<Vec<Declaration>>,
}

pub struct Enum {
    pub name: Name,
    pub is_scoped: bool,
    pub underlying: Option<Box<Specifiers>>,
    pub values: Vec<(Name, Option<Expr>)>,
}

/// One of the things that a declaration declares.
#[derive(Default)]
pub struct Item {
    pub declarator: Declarator,
    pub initializer: Initializer,
    pub body: Body,
    /// From `asm("...")`.
    pub symbol: Option<String>,
}

#[derive(Default)]
pub struct Declarator {
    /// Empty in a type, and for a parameter without one.
    pub name: Name,
    /// In the order that they apply to the base type.
    pub layers: Vec<Layer>,
}

pub enum Layer {
    Pointer { is_const: bool },
    Reference { is_rvalue: bool },
    Array(Option<Expr>),
    Function(Box<Prototype>),
}

impl Declarator {
    pub fn prototype(&self) -> Option<&Prototype> {
        if let Some(Layer::Function(prototype)) = self.layers.last() {
            Some(prototype)
        } else {
            None
        }
    }
}

#[derive(Default)]
pub struct Prototype {
    /// Each with its default.
    pub params: Vec<(TypeName, Option<Expr>)>,
    pub is_variadic: bool,
    pub is_const: bool,
    pub noexcept: Option<Expr>,
    pub never_returns: bool,
    /// After `->`.
    pub result: Option<TypeName>,
}

pub struct TypeName {
    pub specifiers: Box<Specifiers>,
    pub declarator: Box<Declarator>,
}

#[derive(Default)]
pub enum Initializer {
    #[default]
    None,
    /// `= x` or `= {x}`.
    Equals(Expr),
    Parentheses(Vec<Expr>),
    Braces(Expr),
}

#[derive(Default)]
pub enum Body {
    #[default]
    None,
    Defaulted,
    Deleted,
    Written(Box<Definition>),
}

pub struct Definition {
    pub parts: Vec<(Name, Initializer)>,
    pub block: Vec<Stmt>,
    /// Those of a function-try-block.
    pub handlers: Vec<Handler>,
    pub end: Span,
}

pub struct Handler {
    pub param: Option<TypeName>,
    pub block: Vec<Stmt>,
    pub span: Span,
}

pub struct Stmt {
    pub kind: Box<StmtKind>,
    /// Its head, if it holds other statements.
    pub span: Span,
}

pub enum StmtKind {
    Expr(Expr),
    Declaration(Declaration),
    Block(Vec<Stmt>),
    If {
        head: Head,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Switch(Head, Vec<Stmt>),
    While(Head, Vec<Stmt>),
    Do(Vec<Stmt>, Expr),
    For {
        head: Head,
        step: Option<Expr>,
        body: Vec<Stmt>,
    },
    RangeFor {
        init: Option<Stmt>,
        variable: TypeName,
        range: Expr,
        body: Vec<Stmt>,
    },
    /// Labels stand before their statement, in the same list. None is `default`.
    Case(Option<Expr>),
    Label(CompactString),
    Goto(CompactString),
    Break,
    Continue,
    Return(Option<Expr>),
    Try(Vec<Stmt>, Vec<Handler>),
}

/// The init statement and the condition, which is an expression or a declaration.
pub struct Head {
    pub init: Option<Stmt>,
    pub condition: Option<Stmt>,
}

pub type Expr = Box<Node>;

pub struct Node {
    pub kind: ExprKind,
    pub span: Span,
    /// Chains of operators nest without any recursion in the parser, so it measures them by this.
    pub height: usize,
}

pub enum ExprKind {
    Literal(i128, Type),
    String(Vec<u8>),
    Name(Name),
    This,
    Braces(Vec<Expr>),
    Prefix(Operator, Expr),
    Postfix(Operator, Expr),
    /// Also assignments, the comma, and `[]`.
    Binary(Operator, Expr, Expr),
    Conditional(Expr, Expr, Expr),
    /// The callee may turn out to name a type.
    Call(Expr, Vec<Expr>),
    /// `p->x` is `Member(Prefix("->", p), x)`.
    Member(Expr, Name),
    Construct(TypeName, Initializer),
    Cast(Cast, TypeName, Expr),
    SizeOf(Expr),
    SizeOfType(TypeName),
    AlignOf(TypeName),
    Noexcept(Expr),
    New(TypeName, Initializer),
    Delete(Expr),
    Throw(Option<Expr>),
}

/// As it is spelled.
pub type Operator = CompactString;

#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    Static,
    /// `const_cast` and `reinterpret_cast`.
    Reinterpret,
    /// `(T)x`: the first of the two that works.
    Any,
}

impl Name {
    /// Whether it names an operator or a conversion, and does not merely begin like one.
    pub fn is_operator(&self) -> bool {
        let rest = self.last.strip_prefix("operator");
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    }
}
