//! What an instruction does to the memory at one of its address operands.

use crate::dialect::sil::Convention;
use crate::dialect::sil::view::{self, Flags, Taking};
use crate::ir::{Function, Op, Props, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Needs a value there, and leaves it.
    Read,
    /// Needs a value, and leaves none.
    Take,
    /// Needs no value there, and leaves one.
    Initialize,
    /// Needs a value, and may change it.
    Modify,
    /// Needs a value, and replaces it.
    Assign,
    Free,
    Nothing,
}

/// An access, and the index of the successor on whose edge it happens, if only there. None if it is not
/// known. Instructions that derive another address are the caller's business.
pub fn access(
    f: &Function,
    used: Use,
    convention: Option<Convention>,
) -> Option<(Access, Option<usize>)> {
    let (op, is_first) = (&f[used.op], used.index == 0);
    let reads = || if view::has(op, Flags::TAKE) { Access::Take } else { Access::Read };
    let writes = || if initializes(op) { Access::Initialize } else { Access::Assign };

    let access = match &*op.name {
        _ if op.is(Props::UNKNOWN) => return None,
        "load" | "load_weak" | "load_unowned" => reads(),
        "copy_addr" | "explicit_copy_addr" if is_first => reads(),
        "tuple_addr_constructor" if !is_first => Access::Take,
        "store"
        | "assign"
        | "store_weak"
        | "store_unowned"
        | "copy_addr"
        | "explicit_copy_addr"
        | "tuple_addr_constructor" => writes(),
        "assign_by_wrapper" if is_first => Access::Take,
        "assign_or_init" if used.index as usize + 3 == op.operands().len() => Access::Take,
        "destroy_addr" => Access::Take,
        "unconditional_checked_cast_addr" | "unchecked_ref_cast_addr" if is_first => Access::Take,
        "unconditional_checked_cast_addr" | "unchecked_ref_cast_addr" => Access::Initialize,
        "checked_cast_addr_br" if !is_first => return Some((Access::Initialize, Some(0))),
        "checked_cast_addr_br" => match view::taking(op)? {
            Taking::Always => Access::Take,
            Taking::OnSuccess => return Some((Access::Take, Some(0))),
            Taking::Never => Access::Read,
        },
        "load_borrow"
        | "select_enum_addr"
        | "switch_enum_addr"
        | "existential_metatype"
        | "value_metatype"
        | "fix_lifetime"
        | "keypath" => Access::Read,
        "is_unique" => Access::Modify,
        "dealloc_stack" => Access::Free,
        "debug_value"
        | "debug_value_addr"
        | "end_access"
        | "witness_method"
        | "mark_dependence"
        | "deinit_existential_addr"
        | "ignored_use"
        | "mark_dependence_addr"
        | "end_cow_mutation_addr" => Access::Nothing,
        _ => match (convention?, &*op.name) {
            (Convention::Inout | Convention::InoutAliasable, _) => Access::Modify,
            (Convention::In | Convention::InGuaranteed, "partial_apply")
                if view::has(op, Flags::ON_STACK) =>
            {
                Access::Read
            }
            (Convention::In, _) | (Convention::InGuaranteed, "partial_apply") => Access::Take,
            (Convention::InGuaranteed, _) => Access::Read,
            (Convention::Out, "try_apply") => return Some((Access::Initialize, Some(0))),
            (Convention::ErrorOut, "try_apply") => return Some((Access::Initialize, Some(1))),
            (Convention::Out, _) => Access::Initialize,
            (Convention::ErrorOut, _) => Access::Nothing,
            _ => return None,
        },
    };
    Some((access, None))
}

/// Whether a store-like instruction expects no value at its destination.
fn initializes(op: &Op) -> bool {
    let flags = view::flags(op);
    flags.intersects(Flags::INIT | Flags::TRIVIAL) || op.name == "store" && flags.is_empty()
}
