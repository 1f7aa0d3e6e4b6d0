//! What the slots' names and the debug information tell of the user's variables.

use compact_str::CompactString;

use super::arrays;
use super::slots::{Deed, Slot};
use crate::dialect::llvm::view::Type;
use crate::dialect::llvm::{Module, debug};
use crate::dialect::plain;
use crate::ir::{Function, OpId, Props};
use crate::semantics::lifetime::Name;

/// For an object of type `ty` in `slot`.
pub fn name<'a>(module: &'a Module<'a>, f: &'a Function, slot: &Slot<'a>, ty: &Type) -> Name<'a> {
    let declaration = slot.ops(|deed| matches!(deed, Deed::Declare)).next();
    let declared = declaration.and_then(|op| debug::variable_name(module, f, op));

    // Clang numbers the slots, or names them after their variable, or else with a dot.
    let spelled = f[slot.address].name.as_str();
    let is_identifier =
        |name: &&str| !name.contains('.') && !name.starts_with(|c: char| c.is_ascii_digit());
    let variable = declared.or(spelled.strip_prefix('%').filter(is_identifier));

    let class = arrays::element(slot).unwrap_or(ty).class().map(|class| match class {
        "anon" => CompactString::from("lambda"),
        class => plain(class).into(),
    });
    let is_plain = *ty == slot.ty && (slot.is_result || variable.is_some());
    Name {
        place: Some(variable.unwrap_or(spelled)).filter(|_| !slot.is_result),
        class: class.filter(|_| !is_plain),
    }
}
/// Whether `slot` is a variable that `build` initializes, and no other is declared in between. One in a
/// statement expression or an inlined function is built first, and yet dies first.
pub fn keeps_order(f: &Function, slot: &Slot<'_>, build: OpId) -> bool {
    let declaration = slot.ops(|deed| matches!(deed, Deed::Declare)).last();
    declaration.filter(|_| !slot.is_result).is_some_and(|declaration| {
        super::following(f, declaration).find(|&op| op == build || f[op].is(Props::DEBUG))
            == Some(build)
    })
}
