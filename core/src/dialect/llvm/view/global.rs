//! What stands at the top of a module: variables, aliases, and the headers of functions.

use compact_str::CompactString;

use super::{Attributes, Decoded, Operand, Signature, Type, keywords};

/// A `declare`, or a `define` up to its brace.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub name: CompactString,
    pub is_definition: bool,
    pub symbol: Symbol,
    /// As written, such as `fastcc`. Empty for C's.
    pub convention: CompactString,
    pub result: Type,
    pub result_attributes: Attributes,
    /// Those of a definition are the arguments of its entry block, in this order.
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    pub attributes: Attributes,
    pub personality: Option<Operand>,
    /// The name of its garbage collector.
    pub collector: Option<CompactString>,
    /// The number of its `!dbg` node.
    pub subprogram: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub attributes: Attributes,
}

impl Header {
    pub fn signature(&self) -> Signature {
        let parameters = self.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        Signature { result: self.result.clone(), parameters, is_variadic: self.is_variadic }
    }
}

/// A global that is no function.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: CompactString,
    pub kind: GlobalKind,
    pub symbol: Symbol,
    /// Of what it holds; the global itself is a pointer.
    pub ty: Type,
    /// What a variable starts as, or what an alias stands for. None where it is only declared.
    pub initializer: Option<Decoded<Operand>>,
    pub align: Option<u64>,
    pub is_thread_local: bool,
    pub is_externally_initialized: bool,
}

keywords! {
    GlobalKind { Variable = "global", Constant = "constant", Alias = "alias", IFunc = "ifunc" }
}

/// What the linker knows of a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub linkage: Linkage,
    pub address_space: u32,
    /// `unnamed_addr`: it may share its address with another.
    pub has_unnamed_address: bool,
    /// `local_unnamed_addr`, which only the optimizer adds.
    pub has_local_unnamed_address: bool,
}

keywords! {
    Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
        Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// The linker may put something that behaves otherwise in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
    }
}
