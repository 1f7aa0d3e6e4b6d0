//! What `call`, `invoke` and `callbr` have in common.

use std::sync::Arc;

use compact_str::CompactString;

use super::{Attributes, Flags, Header, Intrinsic, Operand, Signature, Type, keywords};

/// The attributes here are those of the call site. The methods add the declaration's, which
/// `Module::callee` finds.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    pub result: Type,
    /// Where it is spelled out, as it is for a variadic callee.
    pub signature: Option<Arc<Signature>>,
    pub arguments: Vec<Argument>,
    pub bundles: Vec<Bundle>,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    pub flags: Flags,
    pub tail: Option<Tail>,
    /// As written, such as `fastcc`. Empty for C's.
    pub convention: CompactString,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Pointer(Operand),
    Assembly { has_side_effects: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub operand: Operand,
    pub attributes: Attributes,
}

/// `"funclet"(token %pad)`
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub tag: CompactString,
    pub operands: Vec<Operand>,
}

keywords! {
    Tail { May = "tail", Must = "musttail", Never = "notail" }
}

impl Call {
    /// The function that a direct call names.
    pub fn name(&self) -> Option<&str> {
        if let Callee::Pointer(pointer) = &self.callee { pointer.global() } else { None }
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        Intrinsic::named(self.name()?)
    }

    pub fn function_attributes(&self, callee: Option<&Header>) -> Attributes {
        joined(&self.attributes, callee.map(|callee| &callee.attributes))
    }

    pub fn returned_attributes(&self, callee: Option<&Header>) -> Attributes {
        joined(&self.result_attributes, callee.map(|callee| &callee.result_attributes))
    }

    pub fn argument_attributes(&self, index: usize, callee: Option<&Header>) -> Attributes {
        let parameter = callee.and_then(|callee| callee.parameters.get(index));
        joined(&self.arguments[index].attributes, parameter.map(|parameter| &parameter.attributes))
    }

    /// Whether it passes and expects just the types that `callee` has.
    pub fn fits(&self, callee: &Header) -> bool {
        match &self.signature {
            Some(signature) => **signature == callee.signature(),
            None => {
                let passed = self.arguments.iter().map(|argument| &argument.operand.ty);
                self.result == callee.result
                    && !callee.is_variadic
                    && passed.eq(callee.parameters.iter().map(|parameter| &parameter.ty))
            }
        }
    }
}

fn joined(site: &Attributes, declared: Option<&Attributes>) -> Attributes {
    let mut all = site.clone();
    if let Some(declared) = declared {
        all.extend(declared);
    }
    all
}
