//! What an instruction does to an object.

use super::parts::PartId;
use crate::ir::{OpId, ValueId};

#[derive(Clone, Copy)]
pub struct Touch {
    pub op: OpId,
    pub kind: TouchKind,
    pub part: PartId,
    /// The operand through which it gets there.
    pub address: ValueId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TouchKind {
    Read,
    /// Hands the memory to something that may change it.
    Mutate,
    Capture,
    /// A capture by a closure whose body would tell which elements it needs, but is not in the text.
    UnseenCapture,
    /// A copy of the box, which may outlive the variable's scope.
    Share,
    /// Says itself that it initializes.
    Initialize,
    /// An initialization or an overwrite, which definite-init decides.
    Assign,
    /// An `assign_or_init` as a whole. The properties that it sets and reads have touches of their own.
    Accessor,
    /// A store into a field of an element.
    AssignInside,
    /// The call of `super.init` or `self.init` on an existing object.
    Delegate,
    /// The store of that call's result.
    StoreSelf,
    /// A load of a delegating `self` that only asks for its type.
    TypeOf,
    Destroy,
    Free,
    /// It may read as well as initialize.
    Unknown,
}
