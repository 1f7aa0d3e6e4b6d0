//! The errors of definite initialization, each with the path on which the element is in the wrong state.
//!
//! | Code | Fault |
//! |---|---|
//! | `use-before-init` | An element is read, changed in place or passed on while it may be unset. |
//! | `capture-before-init` | The same for a closure or `defer` that captures it. |
//! | `let-changed` | A constant may be set twice, or is changed in place. |
//! | `missing-property` | An initializer returns, or calls `super.init`, with a property unset. |
//! | `missing-init-call` | It returns without `super.init` or `self.init`. |
//! | `double-init-call` | It may call one of them twice. |

use rustc_hash::FxHashSet;

use super::{Facts, Object, Purpose, Set, States, Touch, TouchKind, WHOLE};
use crate::ir::{Def, Function, OpId, ValueId};
use crate::semantics::sil_ownership::history::State;
use crate::text::{Checks, Finding};

struct Fault {
    code: &'static str,
    message: String,
    element: usize,
    /// The state that the element must not have been in.
    wrong: State,
}

/// Why the facts cannot be trusted, if they cannot.
pub fn obstacle(facts: &Facts<'_>) -> Option<Finding> {
    let (f, object) = (facts.layout.f, &facts.object);
    let has = |kind| object.touches.iter().any(|it| it.kind == kind && it.part == WHOLE);

    // An initializer that ends well names every property. One that always fails may not.
    if object.is_undeclared && !has(TouchKind::Read) && !has(TouchKind::Delegate) {
        let message = "`self` is not checked: the text does not declare its type, and the \
            initializer may not name all of its properties";
        return Some(Finding::not_checked(Checks::VARIABLES, f[object.marker].span, message));
    }
    if !object.touches.iter().any(|touch| touch.kind == TouchKind::Unknown) {
        return None;
    }

    let mut unknown = facts.touches().filter(|it| it.1.kind == TouchKind::Unknown);
    let op = &f[unknown.find(|it| may_be_unset(object, &it.2))?.1.op];
    let message = format!("`{}` is not checked: `{}` may read it or set it", object.name, op.name);
    Some(Finding::not_checked(Checks::VARIABLES, op.span, message))
}

/// One for each element and code: the later ones follow from the first.
pub fn findings(facts: &Facts<'_>) -> Vec<Finding> {
    let (f, object) = (facts.layout.f, &facts.object);
    let mut findings = Vec::new();
    if object.is_undeclared {
        let message = "the text does not declare the type of `self`, so it is not checked for a missing \
            property or a `let` that is set twice";
        findings.push(Finding::not_checked(Checks::VARIABLES, f[object.marker].span, message));
    }

    let mut reported = FxHashSet::default();
    for (index, touch, states) in facts.touches() {
        let span = f[touch.op].span;
        if touch.kind == TouchKind::UnseenCapture && may_be_unset(object, &states) {
            let message = format!(
                "what this closure needs of `{}` is not checked: its body is not in the text",
                object.name
            );
            findings.push(Finding::not_checked(Checks::VARIABLES, span, message));
        }

        let Some(fault) = fault(f, object, touch, &states) else { continue };
        if !reported.insert((fault.code, fault.element)) {
            continue;
        }
        let (path, cause) = facts.witness(index, fault.element, fault.wrong);
        let (place, label) = match cause {
            Some(first) => (first.op, "the first time is here".to_owned()),
            None => (object.marker, format!("`{}` starts out unset here", object.name)),
        };
        let finding = Finding::error(fault.code, span, fault.message);
        findings.push(finding.on_path(path).related(f[place].span, label));
    }
    findings
}

fn may_be_unset(object: &Object, states: &States) -> bool {
    states.iter().any(|&(element, state)| element < object.width() && state != Set::Yes)
}

fn fault(f: &Function, object: &Object, touch: &Touch, states: &States) -> Option<Fault> {
    let own = if touch.part == WHOLE {
        0..object.width()
    } else {
        object.parts[touch.part].elements.clone()
    };
    let find = |wanted: &dyn Fn(usize, Set) -> bool| {
        states.iter().find(|it| own.contains(&it.0) && wanted(it.0, it.1)).map(|it| it.0)
    };
    let unset = find(&|_, state| state != Set::Yes);
    let is_let = |element| element < object.stored() && object.parts.element(element).is_let;
    let set_constant = find(&|element, state| is_let(element) && state != Set::No);
    let name = |element| object.element_name(element);
    let again = |code, element, message| Some(Fault { code, message, element, wrong: State::SET });

    match (touch.kind, unset, set_constant) {
        (TouchKind::Assign, _, Some(element)) => again(
            "let-changed",
            element,
            format!("the constant `{}` is assigned, but may be set already", name(element)),
        ),
        (TouchKind::AssignInside | TouchKind::Mutate, None, Some(element)) => again(
            "let-changed",
            element,
            format!("the constant `{}` is changed after it has been set", name(element)),
        ),
        (TouchKind::Delegate, ..) => {
            match (find(&|element, state| element == object.stored() && state != Set::No), unset) {
                (Some(call), _) => again(
                    "double-init-call",
                    call,
                    format!("`{}` may be called a second time on `self`", name(call)),
                ),
                (_, Some(element)) if element < object.stored() => {
                    let message =
                        format!("`{}` is not set when `super.init` is called", name(element));
                    Some(Fault { code: "missing-property", message, element, wrong: State::UNSET })
                }
                _ => None,
            }
        }
        (
            TouchKind::Read
            | TouchKind::Mutate
            | TouchKind::AssignInside
            | TouchKind::Capture
            | TouchKind::Share,
            Some(element),
            _,
        ) => {
            // With neither, the missing call is the greater fault.
            let call = find(&|element, state| element == object.stored() && state != Set::Yes);
            Some(too_early(f, object, touch, call.unwrap_or(element)))
        }
        (TouchKind::Read | TouchKind::Capture, ..) if object.delegates_object() => {
            let &(element, _) =
                states.last().filter(|last| last.0 == object.width() && last.1 != Set::Yes)?;
            let message = format!(
                "`self` is used after `{}` has failed and consumed it",
                name(object.stored())
            );
            Some(Fault { code: "use-before-init", message, element, wrong: State::UNSET })
        }
        _ => None,
    }
}

fn too_early(f: &Function, object: &Object, touch: &Touch, element: usize) -> Fault {
    let (used, missing) = (&object.parts[touch.part].name, object.element_name(element));
    let is_call = element == object.stored() || object.purpose == Purpose::Delegating;
    let call = if object.purpose == Purpose::Derived { "super.init" } else { "self.init" };
    let (code, verb) = match touch.kind {
        TouchKind::Capture | TouchKind::Share => {
            ("capture-before-init", "is captured by a closure")
        }
        TouchKind::Mutate => ("use-before-init", "is passed `inout`"),
        TouchKind::AssignInside => ("use-before-init", "has a field assigned"),
        _ => ("use-before-init", "is used"),
    };
    let is_return = touch.kind == TouchKind::Read
        && touch.part == WHOLE
        && object.purpose != Purpose::Variable
        && is_returned(f, touch.op);

    let (code, message) = match (is_return, is_call) {
        (true, true) => (
            "missing-init-call",
            format!("the initializer returns `self` without having called `{call}`"),
        ),
        (true, false) => {
            ("missing-property", format!("the initializer returns without having set `{missing}`"))
        }
        (false, true) => (code, format!("`self` {verb} before `{call}` is called")),
        _ if used == missing => (code, format!("`{used}` {verb} before it is set")),
        _ => (code, format!("`{used}` {verb} before `{missing}` is set")),
    };
    Fault { code, message, element, wrong: State::UNSET }
}

/// Whether `op` returns its operand, or copies or wraps it for that.
fn is_returned(f: &Function, op: OpId) -> bool {
    let only_user = |&op: &OpId| {
        let result = f[op].results().first().filter(|_| matches!(&*f[op].name, "load" | "enum"))?;
        f[*result].uses().first().map(|used| used.op)
    };
    let last = &f[std::iter::successors(Some(op), only_user).take(4).last().unwrap_or(op)];
    let is_result = |value: ValueId| match f[value].def() {
        Def::Argument(block) => f[block].args()[0] == value,
        _ => false,
    };
    match &*last.name {
        "return" => true,
        "br" => last
            .successors()
            .iter()
            .any(|to| f.terminator(to.block).is_some_and(|end| f[end].name == "return")),
        "copy_addr" => last.operands().get(1).is_some_and(|&to| {
            is_result(to)
                || f[to]
                    .defining_op()
                    .is_some_and(|op| f[op].operands().iter().any(|&whole| is_result(whole)))
        }),
        _ => false,
    }
}
