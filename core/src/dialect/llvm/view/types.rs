//! Types. Two are the same type just when they are equal.

use std::fmt;
use std::sync::Arc;

use super::keywords;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// With its width in bits.
    Int(u32),
    Float(FloatType),
    /// With its address space. A typed pointer such as `i32*` is read as `ptr`, as LLVM 17 and later do.
    Pointer(u32),
    /// A scalable one has `vscale` times `length` elements.
    Vector {
        length: u32,
        is_scalable: bool,
        element: Arc<Type>,
    },
    Array {
        length: u64,
        element: Arc<Type>,
    },
    Struct(Arc<Struct>),
    /// A struct with a name, which may be opaque or defined nowhere. `Module::fields` looks inside.
    Named(Arc<str>),
    Function(Arc<Signature>),
    Label,
    Token,
    Metadata,
    /// Only its target knows it: `target("spirv.Image", …)`, `x86_amx`, `x86_mmx`. With its spelling.
    Target(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub fields: Vec<Type>,
    pub is_packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
}

keywords! {
    FloatType {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X87 = "x86_fp80", Quad = "fp128", DoubleDouble = "ppc_fp128",
    }
}

impl FloatType {
    pub fn bits(self) -> u32 {
        match self {
            FloatType::Half | FloatType::BFloat => 16,
            FloatType::Float => 32,
            FloatType::Double => 64,
            FloatType::X87 => 80,
            FloatType::Quad | FloatType::DoubleDouble => 128,
        }
    }
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const PTR: Type = Type::Pointer(0);

    /// The element of a vector, or else the type itself.
    pub fn scalar(&self) -> &Type {
        if let Type::Vector { element, .. } = self { element } else { self }
    }

    /// The length of a vector, and whether it is scalable.
    pub fn lanes(&self) -> Option<(u32, bool)> {
        match *self {
            Type::Vector { length, is_scalable, .. } => Some((length, is_scalable)),
            _ => None,
        }
    }

    /// `scalar`, in a vector as long as this one if this is one.
    pub fn with_scalar(&self, scalar: Type) -> Type {
        match self.lanes() {
            Some((length, is_scalable)) => {
                Type::Vector { length, is_scalable, element: Arc::new(scalar) }
            }
            None => scalar,
        }
    }

    /// The width of an integer or a float. That of a pointer is up to the data layout.
    pub fn bits(&self) -> Option<u32> {
        match *self {
            Type::Int(bits) => Some(bits),
            Type::Float(float) => Some(float.bits()),
            _ => None,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Type::Float(_))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array { .. } | Type::Struct(_) | Type::Named(_))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>();
        match self {
            Type::Void => out.write_str("void"),
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Float(float) => float.fmt(out),
            Type::Pointer(0) => out.write_str("ptr"),
            Type::Pointer(space) => write!(out, "ptr addrspace({space})"),
            Type::Vector { length, is_scalable, element } => {
                write!(out, "<{}{length} x {element}>", if *is_scalable { "vscale x " } else { "" })
            }
            Type::Array { length, element } => write!(out, "[{length} x {element}]"),
            Type::Struct(body) => {
                let (open, close) = if body.is_packed { ("<{", "}>") } else { ("{", "}") };
                let gap = if body.fields.is_empty() { "" } else { " " };
                write!(out, "{open}{gap}{}{gap}{close}", list(&body.fields).join(", "))
            }
            Type::Named(name) => {
                let is_plain =
                    name.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b));
                if is_plain { write!(out, "%{name}") } else { write!(out, "%\"{name}\"") }
            }
            Type::Function(signature) => {
                let mut parameters = list(&signature.parameters);
                if signature.is_variadic {
                    parameters.push("...".to_owned());
                }
                write!(out, "{} ({})", signature.result, parameters.join(", "))
            }
            Type::Label => out.write_str("label"),
            Type::Token => out.write_str("token"),
            Type::Metadata => out.write_str("metadata"),
            Type::Target(spelling) => out.write_str(spelling),
        }
    }
}
