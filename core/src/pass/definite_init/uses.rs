//! Finds what touches an object, by following its address, box or reference through the function.

use rustc_hash::FxHashSet;

use super::object::Purpose;
use super::parts::{PartId, Parts, Top, WHOLE};
use crate::check::sil::{Access, access};
use crate::dialect::sil::{
    self, Call, Convention, has_flag, member, trailing_index, type_of, types,
};
use crate::ir::{Function, Op, OpId, Use, ValueId};
use crate::text::Finding;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Read,
    /// Hands the memory to something that may change it.
    Mutate,
    Capture,
    /// A capture by a closure whose body would tell which elements it needs, but is not in the text.
    Unseen,
    /// A copy of the box, which may outlive the variable's scope.
    Share,
    /// Says itself that it initializes.
    Initialize,
    /// An initialization or an overwrite, which the pass decides.
    Assign,
    /// An `assign_or_init` as a whole. The properties that it sets and reads have touches of their own.
    Accessor,
    /// A store into a field of an element.
    AssignInside,
    /// The call of `super.init` or `self.init` on an existing object, and the store of its result.
    Delegate,
    StoreSelf,
    /// A load of a delegating `self` that only asks for its type.
    TypeOf,
    Destroy,
    Free,
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub op: OpId,
    pub kind: Kind,
    pub part: PartId,
    /// The operand through which it gets there.
    pub address: ValueId,
}

/// What a value is to the object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Part(PartId),
    /// An address in an element.
    Inside(PartId),
    /// The address of a reference to the object.
    Slot,
    Box {
        is_owner: bool,
    },
    Reference {
        is_owner: bool,
        is_taken: bool,
        is_upcast: bool,
    },
}

impl Site {
    pub fn whole(purpose: Purpose) -> Site {
        if matches!(purpose, Purpose::Derived | Purpose::DelegatingAllocated) {
            Site::Slot
        } else {
            Site::Part(WHOLE)
        }
    }
}

/// An implicit closure, such as the right side of `&&`, with the argument that it captures the object in.
struct Closure {
    capture: Touch,
    symbol: String,
    from_end: usize,
    site: Site,
}

struct Walk<'a> {
    module: &'a sil::Module<'a>,
    f: &'a Function,
    parts: &'a mut Parts,
    shape: (Purpose, Top),
    open: Vec<(ValueId, Site)>,
    touches: Vec<Touch>,
    closures: Vec<Closure>,
}

pub fn collect(
    module: &sil::Module<'_>,
    f: &Function,
    parts: &mut Parts,
    shape: (Purpose, Top),
    root: ValueId,
    site: Site,
) -> Result<Vec<Touch>, Finding> {
    let (mut touches, mut closures) = Walk::run(module, f, parts, shape, root, site)?;
    // An implicit closure only needs the elements that it touches.
    let mut seen = FxHashSet::default();
    while let Some(Closure { capture, symbol, from_end, site }) = closures.pop() {
        let Some(body) = module.function(&symbol) else {
            touches.push(Touch { kind: Kind::Unseen, ..capture });
            continue;
        };
        let argument = body[body.body()]
            .entry()
            .and_then(|entry| body[entry].args().iter().rev().nth(from_end));
        let Some(&argument) = argument.filter(|_| seen.insert((capture.op, symbol, site))) else {
            continue;
        };
        let (inner, nested) = Walk::run(module, &body, parts, shape, argument, site)?;
        let only_reads =
            inner.iter().all(|it| matches!(it.kind, Kind::Read | Kind::Mutate | Kind::Capture));
        touches.extend(
            inner.iter().map(|it| Touch {
                part: if only_reads { it.part } else { capture.part },
                ..capture
            }),
        );
        closures.extend(nested.into_iter().map(|closure| Closure { capture, ..closure }));
    }
    Ok(touches)
}

impl<'a> Walk<'a> {
    fn run(
        module: &'a sil::Module<'a>,
        f: &'a Function,
        parts: &'a mut Parts,
        shape: (Purpose, Top),
        root: ValueId,
        site: Site,
    ) -> Result<(Vec<Touch>, Vec<Closure>), Finding> {
        let mut walk = Walk {
            module,
            f,
            parts,
            shape,
            open: vec![(root, site)],
            touches: Vec::new(),
            closures: Vec::new(),
        };
        let mut seen = FxHashSet::default();
        while let Some((value, site)) = walk.open.pop() {
            for &used in f[value].uses().iter().filter(|&&used| seen.insert((used.op, used.index)))
            {
                let part =
                    if let Site::Part(part) | Site::Inside(part) = site { part } else { WHOLE };
                let touch = Touch { op: used.op, kind: Kind::Capture, part, address: value };
                let kind = match (&*f[used.op].name, site) {
                    (
                        "debug_value" | "debug_value_addr" | "end_access" | "end_borrow"
                        | "strong_retain",
                        _,
                    ) => None,
                    ("mark_dependence", _) if used.index > 0 => None,
                    (
                        "mark_uninitialized" | "begin_access" | "mark_dependence" | "drop_deinit",
                        _,
                    ) => walk.follow(used, site),
                    (name, _)
                        if name.starts_with("mark_unresolved_non")
                            || name.contains("moveonlywrapper") =>
                    {
                        walk.follow(used, site)
                    }
                    ("dealloc_stack" | "dealloc_box" | "dealloc_partial_ref", _) => {
                        Some(Kind::Free)
                    }
                    ("partial_apply", _) => walk.closure(used, touch, site),
                    ("assign_or_init", _) if used.index == 0 => walk.accessor(touch)?,
                    ("mark_function_escape", _) => Some(Kind::Capture),
                    (_, Site::Box { is_owner }) => walk.of_box(used, is_owner),
                    (_, Site::Slot) => walk.of_slot(used),
                    (_, Site::Reference { .. }) => walk.of_reference(used, site),
                    (_, Site::Part(_) | Site::Inside(_)) => walk.of_address(used, part, site),
                };
                walk.touches.extend(kind.map(|kind| Touch { kind, ..touch }));
            }
        }
        Ok((walk.touches, walk.closures))
    }

    /// The op is no touch itself, but its result is `site`.
    fn follow(&mut self, used: Use, site: Site) -> Option<Kind> {
        self.open.extend(self.f[used.op].results().iter().map(|&result| (result, site)));
        None
    }

    fn follow_child(&mut self, used: Use, parent: PartId, owner: &str, key: &str) -> Option<Kind> {
        let ty = self.f[used.op].results().first().map_or("", |&result| type_of(self.f, result));
        let child = self.parts.child(parent, owner, key, types::object(ty));
        self.follow(used, Site::Part(child))
    }

    fn of_box(&mut self, used: Use, is_owner: bool) -> Option<Kind> {
        let op = &self.f[used.op];
        match &*op.name {
            "begin_borrow" => self.follow(used, Site::Box { is_owner: false }),
            "project_box" => self.follow(used, Site::whole(self.shape.0)),
            "destroy_value" | "strong_release" if is_owner => Some(Kind::Destroy),
            "copy_value" if users(self.f, op).any(|closure| is_setter(self.f, closure)) => None,
            "copy_value" => Some(Kind::Share),
            _ => Some(Kind::Capture),
        }
    }

    fn of_address(&mut self, used: Use, part: PartId, site: Site) -> Option<Kind> {
        let (f, op) = (self.f, &self.f[used.op]);
        let is_open = site == Site::Part(part);
        let top = if part == WHOLE { self.shape.1 } else { Top::Tuple };
        match (&*op.name, member(op.text()), trailing_index(op.text())) {
            ("tuple_element_addr", _, Some(index)) if is_open && top == Top::Tuple => {
                self.follow_child(used, part, "", &index.to_string())
            }
            ("struct_element_addr", Some((owner, name)), _)
                if is_open && top == Top::Properties =>
            {
                self.follow_child(used, part, owner, name)
            }
            (
                "tuple_element_addr" | "struct_element_addr" | "unchecked_take_enum_data_addr",
                ..,
            ) => self.follow(used, Site::Inside(part)),
            ("init_enum_data_addr", ..) => None,
            ("inject_enum_addr" | "init_existential_addr", ..) => {
                Some(if is_open { Kind::Initialize } else { Kind::AssignInside })
            }
            ("open_existential_addr", ..) if op.text().contains(" mutable_access") => {
                Some(Kind::Mutate)
            }
            ("destroy_addr", ..) if is_open => Some(Kind::Destroy),
            // Without a qualifier or a type it is a sketch's word for `assign`.
            ("store", ..)
                if is_open
                    && used.index == 1
                    && f.is_fragment
                    && !op.text().contains(['[', '$']) =>
            {
                Some(Kind::Assign)
            }
            ("assign_by_wrapper", ..) if used.index == 1 => Some(Kind::Assign),
            ("load" | "load_borrow", ..) if users(f, op).any(|closure| is_setter(f, closure)) => {
                None
            }
            ("load" | "load_borrow", ..)
                if is_open && self.shape.0 == Purpose::Delegating && only_asks_type(f, op) =>
            {
                Some(Kind::TypeOf)
            }
            _ => {
                let call = Call::of(op);
                let parameter = call
                    .as_ref()
                    .and_then(|call| call.parameters().get((used.index as usize).checked_sub(1)?));
                let convention = parameter.map(|parameter| parameter.convention);
                match access(f, used, convention).map(|(access, _)| access) {
                    Some(Access::Initialize | Access::Assign) if !is_open => {
                        Some(Kind::AssignInside)
                    }
                    Some(Access::Initialize) => Some(Kind::Initialize),
                    Some(Access::Assign) => Some(Kind::Assign),
                    // A mutating method may well leave the constants of `self` alone.
                    Some(Access::Modify)
                        if convention == Some(Convention::Inout) && top != Top::Properties =>
                    {
                        Some(Kind::Mutate)
                    }
                    Some(Access::Nothing) => None,
                    _ => Some(Kind::Read),
                }
            }
        }
    }

    fn of_slot(&mut self, used: Use) -> Option<Kind> {
        let (f, op) = (self.f, &self.f[used.op]);
        match &*op.name {
            "load" | "load_borrow" => self.follow(
                used,
                Site::Reference {
                    is_owner: false,
                    is_taken: has_flag(op.text(), "take"),
                    is_upcast: false,
                },
            ),
            "store" | "assign" if is_old_self(f, op.operands()[0]) => None,
            "store" | "assign" => Some(Kind::StoreSelf),
            "destroy_addr" => Some(Kind::Destroy),
            _ => Some(Kind::Read),
        }
    }

    fn of_reference(&mut self, used: Use, site: Site) -> Option<Kind> {
        let (f, op) = (self.f, &self.f[used.op]);
        let Site::Reference { is_owner, is_taken, is_upcast } = site else { return None };
        match (&*op.name, member(op.text())) {
            ("move_value", _) if has_flag(op.text(), "var_decl") => Some(Kind::Read),
            (
                "begin_borrow"
                | "copy_value"
                | "move_value"
                | "unchecked_ref_cast"
                | "upcast"
                | "unchecked_ownership_conversion",
                _,
            ) => {
                // While the arguments of `super.init` are computed, SILGen casts `self` back down.
                let is_upcast = op.name == "upcast" || is_upcast && op.name != "unchecked_ref_cast";
                self.follow(used, Site::Reference { is_owner: false, is_taken, is_upcast })
            }
            ("ref_element_addr", Some((owner, name)))
                if !is_upcast && self.shape.1 == Top::Properties =>
            {
                self.follow_child(used, WHOLE, owner, name)
            }
            ("destroy_value" | "strong_release", _) => is_owner.then_some(Kind::Destroy),
            (
                "class_method" | "super_method" | "objc_method" | "objc_super_method"
                | "value_metatype",
                _,
            ) => None,
            ("store", _) if is_taken => None,
            ("builtin", _) if op.text().contains("Actor\"") => None,
            ("apply" | "try_apply", _)
                if self.shape.0 != Purpose::Root
                    && used.index as usize + 1 == op.operands().len()
                    && (is_taken || names_initializer(f, op)) =>
            {
                Some(Kind::Delegate)
            }
            _ => Some(Kind::Read),
        }
    }

    fn closure(&mut self, used: Use, capture: Touch, site: Site) -> Option<Kind> {
        let (f, op) = (self.f, &self.f[used.op]);
        if is_setter(f, op) {
            return None;
        }
        if matches!(site, Site::Box { .. }) {
            return Some(Kind::Share);
        }
        let callee = f[op.operands()[0]].defining_op().map(|op| &f[op]);
        let is_implicit = |symbol: &&str| match self.module.header(symbol) {
            Some(header) => has_flag(header, "transparent"),
            None => callee.is_some_and(|callee| callee.lead.contains("implicit closure")),
        };
        let Some(symbol) = callee.and_then(sil::referenced_function).filter(is_implicit) else {
            return Some(Kind::Capture);
        };
        let from_end = op.operands().len() - 1 - used.index as usize;
        self.closures.push(Closure { capture, symbol: symbol.to_owned(), from_end, site });
        None
    }

    /// An init accessor sets and reads the properties that its declaration lists.
    fn accessor(&mut self, touch: Touch) -> Result<Option<Kind>, Finding> {
        let op = &self.f[touch.op];
        let (owner, property) = member(op.text()).unwrap_or_default();
        let Some((initialized, accessed)) = self.module.storage_restrictions(owner, property)
        else {
            let message = format!(
                "what the init accessor of `{property}` sets is in the declaration of `{owner}`, which is not in the text"
            );
            return Err(Finding::error("unsupported", op.span, message));
        };
        for (names, kind) in [(initialized, Kind::Assign), (accessed, Kind::Read)] {
            let parts = names.into_iter().map(|name| self.parts.child(WHOLE, owner, name, ""));
            self.touches.extend(parts.map(|part| Touch { kind, part, ..touch }));
        }
        Ok(Some(Kind::Accessor))
    }
}

fn users<'a>(f: &'a Function, op: &'a Op) -> impl Iterator<Item = &'a Op> + Clone {
    op.results().iter().flat_map(|&result| f[result].uses()).map(|used| &f[used.op])
}

/// The setter that SILGen offers beside the initializer is only called once everything is set.
fn is_setter(f: &Function, closure: &Op) -> bool {
    let offers = |user: &Op| {
        user.name.starts_with("assign_") && user.operands().last() == closure.results().first()
    };
    closure.name == "partial_apply" && users(f, closure).any(offers)
}

fn only_asks_type(f: &Function, load: &Op) -> bool {
    users(f, load).any(|user| user.name == "value_metatype")
        && users(f, load)
            .all(|user| matches!(&*user.name, "value_metatype" | "end_borrow" | "destroy_value"))
}

/// The incoming `self`, or one that was taken out of its slot and is put back.
fn is_old_self(f: &Function, value: ValueId) -> bool {
    let uncast = |&value: &ValueId| {
        let op = &f[f[value].defining_op()?];
        op.operands()
            .first()
            .copied()
            .filter(|_| matches!(&*op.name, "upcast" | "unchecked_ref_cast" | "move_value"))
    };
    let origin = std::iter::successors(Some(value), uncast).take(8).last().unwrap_or(value);
    match f[origin].defining_op() {
        Some(op) => f[op].name == "load",
        None => f.block_of_def(origin).is_none_or(|block| f[block].previous().is_none()),
    }
}

/// For SIL that does not take `self` out of its slot for the call: hand-written, or without ownership.
fn names_initializer(f: &Function, call: &Op) -> bool {
    let callee = &f[call.operands()[0]];
    let text = callee.defining_op().map_or(&*callee.name, |op| f[op].text());
    ["superinit", "selfinit", "super_init", "self_init", "fc : ", ".init!initializer"]
        .iter()
        .any(|mark| text.contains(mark))
}
