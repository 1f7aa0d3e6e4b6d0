//! The table of instructions.

use super::view::{Builtin, Flags};
use crate::ir::{Op, Props};

/// What an instruction does with the ownership of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Looks at its operands for an instant. Its results are trivial or addresses.
    Looks,
    /// The same, but its result is owned.
    Creates,
    /// The same, but its result is an object that nobody owns.
    Unowned,
    /// Uses up its first operand. A result is owned.
    Consumes,
    /// Its results have the ownership of its first operand, which it uses up if that is owned.
    Forwards,
    /// The same for all of its operands.
    Aggregates,
    /// Its result is a part of its first operand, or an address in it, and lives no longer.
    Projects,
    /// Opens a scope that `end_borrow` closes.
    Borrows,
    /// The type of the callee tells.
    Calls,
    /// Hands its operands to block arguments.
    Branches,
}

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    pub props: Props,
    pub role: Role,
    /// The fewest operands that it takes.
    pub operands: usize,
}

/// None for an instruction that the table does not know, or that has an unknown flag.
pub fn role(op: &Op) -> Option<Role> {
    opcode(&op.name).filter(|_| !op.is(Props::UNKNOWN)).map(|opcode| opcode.role)
}

/// Whether `word` names an instruction.
pub fn is_opcode(word: &str) -> bool {
    opcode(word).is_some()
}

pub(super) fn opcode(name: &str) -> Option<Opcode> {
    use Role::*;
    let (pure, pinned, reads, writes) =
        (Props::empty(), Props::PINNED, Props::READS, Props::WRITES);
    let (effects, end, call) = (Props::EFFECTS, Props::TERMINATOR, Props::CALL | Props::EFFECTS);
    let (props, role, operands) = match name {
        "function_ref"
        | "dynamic_function_ref"
        | "prev_dynamic_function_ref"
        | "integer_literal"
        | "float_literal"
        | "string_literal"
        | "metatype"
        | "global_addr"
        | "witness_method"
        | "objc_protocol"
        | "base_addr_for_offset"
        | "global_value"
        | "has_symbol"
        | "pack_length"
        | "scalar_pack_index"
        | "type_value" => (pure, Looks, 0),
        "class_method"
        | "super_method"
        | "objc_method"
        | "objc_super_method"
        | "address_to_pointer"
        | "pointer_to_address"
        | "index_raw_pointer"
        | "ref_to_raw_pointer"
        | "ref_to_unmanaged"
        | "unchecked_trivial_bit_cast"
        | "bridge_object_to_word"
        | "classify_bridge_object"
        | "value_to_bridge_object"
        | "init_existential_metatype"
        | "thick_to_objc_metatype"
        | "objc_to_thick_metatype"
        | "select_enum"
        | "thin_to_thick_function"
        | "dynamic_pack_index"
        | "pack_pack_index"
        | "extract_executor" => (pure, Looks, 1),
        "value_metatype" | "existential_metatype" | "select_enum_addr" | "pack_element_get" => {
            (reads, Looks, 1)
        }
        "alloc_stack" | "alloc_pack" | "alloc_pack_metadata" | "alloc_vector" => (pinned, Looks, 0),
        "debug_value" | "debug_value_addr" => (Props::DEBUG, Looks, 1),
        "alloc_global"
        | "debug_step"
        | "increment_profiler_counter"
        | "specify_test"
        | "builtin"
        | "test_specification"
        | "get_async_continuation"
        | "get_async_continuation_addr"
        | "mark_function_escape" => (effects, Looks, 0),
        "dealloc_stack"
        | "dealloc_stack_ref"
        | "dealloc_pack"
        | "dealloc_pack_metadata"
        | "cond_fail"
        | "fix_lifetime"
        | "end_borrow"
        | "end_access"
        | "end_apply"
        | "abort_apply"
        | "is_unique"
        | "is_escaping_closure"
        | "begin_unpaired_access"
        | "end_unpaired_access"
        | "hop_to_executor"
        | "bind_memory"
        | "rebind_memory"
        | "open_existential_metatype"
        | "open_pack_element"
        | "extend_lifetime"
        | "ignored_use"
        | "strong_retain"
        | "strong_release"
        | "retain_value"
        | "release_value"
        | "retain_value_addr"
        | "release_value_addr"
        | "unowned_retain"
        | "unowned_release"
        | "strong_retain_unowned"
        | "unmanaged_retain_value"
        | "set_deallocating"
        | "unmanaged_release_value"
        | "unmanaged_autorelease_value"
        | "end_cow_mutation_addr"
        | "merge_isolation_region"
        | "mark_dependence_addr" => (effects, Looks, 1),
        "destroy_addr" | "inject_enum_addr" | "deinit_existential_addr" => {
            (writes | effects, Looks, 1)
        }
        "copy_addr"
        | "explicit_copy_addr"
        | "mark_unresolved_move_addr"
        | "store_weak"
        | "store_unowned"
        | "unchecked_ref_cast_addr"
        | "unconditional_checked_cast_addr"
        | "pack_element_set" => (reads | writes | effects, Looks, 2),

        "alloc_box" | "alloc_ref" | "alloc_ref_dynamic" | "alloc_existential_box" | "keypath" => {
            (effects, Creates, 0)
        }
        "copy_value"
        | "explicit_copy_value"
        | "copy_block"
        | "strong_copy_unowned_value"
        | "strong_copy_unmanaged_value"
        | "strong_copy_weak_value"
        | "unowned_copy_value"
        | "weak_copy_value"
        | "objc_metatype_to_object"
        | "objc_existential_metatype_to_object" => (effects, Creates, 1),
        "convert_escape_to_noescape" => (pure, Creates, 1),
        "unchecked_ownership_conversion" => (effects, Creates, 1),
        "load" => (reads, Creates, 1),
        "load_weak" | "load_unowned" => (reads | effects, Creates, 1),
        "raw_pointer_to_ref"
        | "unmanaged_to_ref"
        | "unchecked_bitwise_cast"
        | "ref_to_unowned"
        | "unowned_to_ref" => (pure, Unowned, 1),

        "destroy_value"
        | "end_lifetime"
        | "autorelease_value"
        | "dealloc_box"
        | "dealloc_ref"
        | "dealloc_partial_ref"
        | "dealloc_existential_box"
        | "move_value"
        | "begin_cow_mutation"
        | "end_cow_mutation"
        | "end_init_let_ref"
        | "begin_dealloc_ref"
        | "destroy_not_escaped_closure"
        | "deinit_existential_value" => (effects, Consumes, 1),
        "store" | "assign" | "assign_by_wrapper" | "assign_or_init" => {
            (writes | effects, Consumes, 2)
        }
        "tuple_addr_constructor" => (writes | effects, Consumes, 1),
        "return" | "throw" => (end, Consumes, 1),

        "upcast"
        | "unchecked_ref_cast"
        | "unchecked_value_cast"
        | "convert_function"
        | "mark_dependence"
        | "unchecked_enum_data"
        | "destructure_struct"
        | "destructure_tuple"
        | "init_existential_ref"
        | "open_existential_ref"
        | "ref_to_bridge_object"
        | "bridge_object_to_ref"
        | "borrowed"
        | "init_existential_value"
        | "copyable_to_moveonlywrapper"
        | "moveonlywrapper_to_copyable"
        | "moveonlywrapper_to_copyable_box" => (pure, Forwards, 1),
        "mark_uninitialized"
        | "unconditional_checked_cast"
        | "drop_deinit"
        | "mark_must_check"
        | "mark_unresolved_non_copyable_value"
        | "mark_unresolved_reference_binding" => (effects, Forwards, 1),
        "switch_enum" | "checked_cast_br" => (end, Forwards, 1),
        "struct" | "tuple" | "enum" | "object" | "vector" => (pure, Aggregates, 0),

        "struct_extract"
        | "tuple_extract"
        | "struct_element_addr"
        | "tuple_element_addr"
        | "project_box"
        | "ref_element_addr"
        | "ref_tail_addr"
        | "index_addr"
        | "tail_addr"
        | "unchecked_addr_cast"
        | "init_enum_data_addr"
        | "project_existential_box"
        | "project_block_storage"
        | "vector_base_addr"
        | "tuple_pack_element_addr"
        | "tuple_pack_extract"
        | "function_extract_isolation"
        | "copyable_to_moveonlywrapper_addr"
        | "moveonlywrapper_to_copyable_addr" => (pure, Projects, 1),
        "open_existential_addr"
        | "open_existential_box"
        | "open_existential_value"
        | "open_existential_box_value" => (reads, Projects, 1),
        "begin_access" | "init_existential_addr" | "unchecked_take_enum_data_addr" => {
            (writes | effects, Projects, 1)
        }

        "begin_borrow" | "load_borrow" => (reads | effects, Borrows, 1),
        "store_borrow" => (writes | effects, Borrows, 2),

        "apply" | "begin_apply" => (call, Calls, 1),
        "partial_apply" => (effects, Calls, 1),
        "try_apply" => (end | Props::CALL, Calls, 1),
        "yield" => (end, Calls, 0),

        "br" => (end, Branches, 0),
        "cond_br" => (end, Branches, 1),
        "unreachable" | "unwind" | "throw_addr" => (end, Looks, 0),
        "switch_value"
        | "switch_enum_addr"
        | "checked_cast_addr_br"
        | "dynamic_method_br"
        | "await_async_continuation" => (end, Looks, 1),
        _ => return None,
    };
    Some(Opcode { props, role, operands })
}

/// Those of the table, made exact by the op's flags or its builtin. `tail` is all that follows its name.
pub(super) fn props(name: &str, tail: &str) -> Props {
    let Some(opcode) = opcode(name) else { return Props::ANYTHING };
    let flags = if tail.contains('[') { Flags::read(tail) } else { Flags::empty() };
    match name {
        _ if flags.contains(Flags::UNKNOWN) => opcode.props | Props::ANYTHING,
        "load" if flags.intersects(Flags::TAKE | Flags::COPY) => Props::READS | Props::EFFECTS,
        "builtin" if Builtin::read(tail).is_some_and(Builtin::is_pure) => Props::empty(),
        _ => opcode.props,
    }
}
