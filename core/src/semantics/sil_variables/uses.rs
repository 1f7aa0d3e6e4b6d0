//! Finds what touches an object, by following its address, box or reference through the function.

use rustc_hash::FxHashSet;

use super::object::Purpose;
use super::parts::{Key, Opening, PartId, Parts, WHOLE};
use super::{Touch, TouchKind, idioms};
use crate::dialect::sil::view::{self, Builtin, Call, Flags};
use crate::dialect::sil::{self, Convention, Role};
use crate::ir::{Function, Op, Props, Use, ValueId};
use crate::semantics::sil_ownership::{Access, access};
use crate::text::{Checks, Finding};

/// What a value is to the object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    /// The address of a part.
    Part(PartId),
    /// An address somewhere in an element.
    Inside(PartId),
    /// The address of a reference to the object.
    Slot,
    /// The box itself, or else a borrow of it.
    Box {
        is_owner: bool,
    },
    Reference(Reference),
}

/// How a reference to the object of a class has come about.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Reference {
    /// It is the marked value itself.
    pub is_owner: bool,
    /// It was taken out of the slot, and has to be put back.
    pub is_taken: bool,
    pub is_upcast: bool,
}

impl Site {
    /// That of the marked memory.
    pub fn memory(purpose: Purpose) -> Site {
        if purpose.delegates_object() { Site::Slot } else { Site::Part(WHOLE) }
    }

    fn part(self) -> PartId {
        match self {
            Site::Part(part) | Site::Inside(part) => part,
            Site::Slot | Site::Box { .. } | Site::Reference(_) => WHOLE,
        }
    }
}

/// What one use means for the object.
enum Meaning {
    Nothing,
    /// The op is no touch itself, but its result leads to the object too.
    Leads(Site),
    Touches(TouchKind),
}

/// The search for the touches of one object.
pub struct Search<'a> {
    module: &'a sil::Module<'a>,
    parts: &'a mut Parts,
    purpose: Purpose,
    /// The marked value is the object of a class, so there is no slot for `self`.
    is_bare_object: bool,
    /// The addresses of the slot that have been met.
    slots: FxHashSet<ValueId>,
    closures: Vec<ImplicitClosure>,
}

/// A closure such as the right side of `&&`. It only needs the elements that its body touches.
struct ImplicitClosure {
    capture: Touch,
    symbol: String,
    /// Which of its arguments leads to the object, counted from the last, and how.
    from_end: usize,
    site: Site,
}

impl<'a> Search<'a> {
    /// All touches of what `root` leads to, in no order. Fails where the text does not tell.
    pub fn run(
        module: &'a sil::Module<'a>,
        f: &Function,
        parts: &'a mut Parts,
        purpose: Purpose,
        (root, site): (ValueId, Site),
    ) -> Result<Vec<Touch>, Finding> {
        let mut search = Search {
            module,
            parts,
            purpose,
            is_bare_object: matches!(site, Site::Reference(_)),
            slots: FxHashSet::default(),
            closures: Vec::new(),
        };
        let mut touches = search.walk(f, root, site)?;

        // A closure may capture the object in another, or in itself.
        let mut seen = FxHashSet::default();
        while let Some(closure) = search.closures.pop() {
            if seen.insert((closure.capture.op, closure.symbol.clone(), closure.site)) {
                touches.extend(search.enter(&closure)?);
            }
        }
        Ok(touches)
    }

    /// The touches in the body of a closure, each as one by its capture.
    fn enter(&mut self, closure: &ImplicitClosure) -> Result<Vec<Touch>, Finding> {
        let capture = closure.capture;
        let Some(body) = self.module.function(&closure.symbol) else {
            return Ok(vec![Touch { kind: TouchKind::UnseenCapture, ..capture }]);
        };
        let arguments = body[body.body()].entry().map_or(&[][..], |entry| body[entry].args());
        let Some(&argument) = arguments.iter().rev().nth(closure.from_end) else {
            return Ok(Vec::new());
        };

        let outer = self.closures.len();
        let inner = self.walk(&body, argument, closure.site)?;
        self.closures[outer..].iter_mut().for_each(|nested| nested.capture = capture);

        // A body that does more than look needs all that it captures.
        let only_looks = inner
            .iter()
            .all(|it| matches!(it.kind, TouchKind::Read | TouchKind::Mutate | TouchKind::Capture));
        let charge =
            |it: &Touch| if only_looks { Touch { part: it.part, ..capture } } else { capture };
        Ok(inner.iter().map(charge).collect())
    }

    fn walk(&mut self, f: &Function, root: ValueId, site: Site) -> Result<Vec<Touch>, Finding> {
        let mut touches = Vec::new();
        let mut open = vec![(root, site)];
        let mut seen = FxHashSet::default();
        while let Some((address, site)) = open.pop() {
            if site == Site::Slot {
                self.slots.insert(address);
            }
            for &used in f[address].uses().iter().filter(|used| seen.insert((used.op, used.index)))
            {
                let op = &f[used.op];
                let touch = |kind| Touch { op: used.op, kind, part: site.part(), address };
                match self.meaning(f, used, site) {
                    Meaning::Nothing => {}
                    Meaning::Leads(site) => open.extend(op.results().iter().map(|&it| (it, site))),
                    Meaning::Touches(TouchKind::Accessor) => {
                        touches.extend(self.accessor(op, touch(TouchKind::Accessor))?);
                    }
                    Meaning::Touches(kind) => touches.push(touch(kind)),
                }
            }
        }
        Ok(touches)
    }

    fn meaning(&mut self, f: &Function, used: Use, site: Site) -> Meaning {
        let op = &f[used.op];
        match &*op.name {
            _ if op.is(Props::DEBUG) => Meaning::Nothing,
            _ if op.is(Props::UNKNOWN) => Meaning::Touches(TouchKind::Unknown),
            "end_access" | "end_borrow" | "strong_retain" => Meaning::Nothing,
            "mark_dependence" if used.index > 0 => Meaning::Nothing,

            "mark_uninitialized" | "begin_access" | "mark_dependence" | "drop_deinit" => {
                Meaning::Leads(site)
            }
            "end_init_let_ref" => Meaning::Leads(site),
            _ if view::marks_noncopyable(op) => Meaning::Leads(site),

            "dealloc_stack" | "dealloc_box" | "dealloc_partial_ref" => {
                Meaning::Touches(TouchKind::Free)
            }
            "mark_function_escape" => Meaning::Touches(TouchKind::Capture),
            "assign_or_init" if used.index == 0 => Meaning::Touches(TouchKind::Accessor),
            "partial_apply" => self.capture(f, used, site),

            _ => match site {
                Site::Part(_) | Site::Inside(_) => self.use_of_address(f, used, site),
                Site::Slot => use_of_slot(f, op),
                Site::Box { is_owner } => self.use_of_box(f, op, is_owner),
                Site::Reference(reference) => self.use_of_reference(f, used, reference),
            },
        }
    }

    fn use_of_box(&self, f: &Function, op: &Op, is_owner: bool) -> Meaning {
        match &*op.name {
            "begin_borrow" => Meaning::Leads(Site::Box { is_owner: false }),
            "project_box" => Meaning::Leads(Site::memory(self.purpose)),
            "destroy_value" | "strong_release" if is_owner => Meaning::Touches(TouchKind::Destroy),
            "copy_value" if idioms::feeds_setter(f, op) => Meaning::Nothing,
            "copy_value" => Meaning::Touches(TouchKind::Share),
            _ => Meaning::Touches(TouchKind::Capture),
        }
    }

    fn use_of_address(&mut self, f: &Function, used: Use, site: Site) -> Meaning {
        let op = &f[used.op];
        let part = site.part();
        let is_whole_part = site == Site::Part(part);
        let opening = self.parts.opening(part);

        // A projection narrows the part, as far as parts go.
        let key = match (&*op.name, opening) {
            ("tuple_element_addr", Opening::Tuple) => view::element_index(op).map(Key::Index),
            ("struct_element_addr", Opening::Properties) => view::member(op).map(Key::from),
            _ => None,
        };
        if let Some(key) = key.filter(|_| is_whole_part) {
            return self.child(f, op, part, key);
        }

        let is_load = matches!(&*op.name, "load" | "load_borrow");
        let kind = match &*op.name {
            "tuple_element_addr" | "struct_element_addr" | "unchecked_take_enum_data_addr" => {
                return Meaning::Leads(Site::Inside(part));
            }
            "init_enum_data_addr" => return Meaning::Nothing,
            _ if is_load && idioms::feeds_setter(f, op) => return Meaning::Nothing,

            "inject_enum_addr" | "init_existential_addr" if is_whole_part => TouchKind::Initialize,
            "inject_enum_addr" | "init_existential_addr" => TouchKind::AssignInside,
            "open_existential_addr" if view::opens_mutably(op) => TouchKind::Mutate,
            "assign_by_wrapper" if used.index == 1 => TouchKind::Assign,
            "destroy_addr" if is_whole_part => TouchKind::Destroy,
            "store" if is_whole_part && used.index == 1 && is_sketched(f, op) => TouchKind::Assign,
            _ if is_load
                && is_whole_part
                && self.purpose == Purpose::Delegating
                && idioms::only_asks_type(f, op) =>
            {
                TouchKind::TypeOf
            }
            _ => return plain_access(f, used, is_whole_part, opening),
        };
        Meaning::Touches(kind)
    }

    fn use_of_reference(&mut self, f: &Function, used: Use, reference: Reference) -> Meaning {
        let op = &f[used.op];
        let derived = |is_upcast| {
            Meaning::Leads(Site::Reference(Reference { is_owner: false, is_upcast, ..reference }))
        };

        // An inherited property needs all of the object.
        if op.name == "ref_element_addr"
            && !reference.is_upcast
            && self.parts.opening(WHOLE) == Opening::Properties
            && let Some(property) = view::member(op)
        {
            return self.child(f, op, WHOLE, property.into());
        }

        match &*op.name {
            "move_value" if view::has(op, Flags::VAR_DECL) => Meaning::Touches(TouchKind::Read),
            "begin_borrow" | "copy_value" | "move_value" | "unchecked_ownership_conversion" => {
                derived(reference.is_upcast)
            }
            "upcast" => derived(true),
            // While the arguments of `super.init` are computed, SILGen casts `self` back down.
            "unchecked_ref_cast" => derived(false),

            "destroy_value" | "strong_release" if reference.is_owner => {
                Meaning::Touches(TouchKind::Destroy)
            }
            "destroy_value" | "strong_release" | "value_metatype" => Meaning::Nothing,
            "class_method" | "super_method" | "objc_method" | "objc_super_method" => {
                Meaning::Nothing
            }
            "store" if reference.is_taken => Meaning::Nothing,
            "builtin" if view::builtin(op) == Some(Builtin::ActorStorage) => Meaning::Nothing,

            "apply" | "try_apply" if self.delegates(f, used, reference) => {
                Meaning::Touches(TouchKind::Delegate)
            }
            _ => Meaning::Touches(TouchKind::Read),
        }
    }

    /// Whether a call hands the object to another initializer.
    fn delegates(&self, f: &Function, used: Use, reference: Reference) -> bool {
        let call = &f[used.op];
        if self.purpose == Purpose::Root || used.index as usize + 1 != call.operands().len() {
            return false;
        }

        // SILGen takes `self` out of its slot for the call. Without ownership, or by hand, it may not.
        reference.is_taken
            || idioms::calls_initializer(f, call)
            || idioms::destination(f, call).is_some_and(|address| self.slots.contains(&address))
            || self.is_bare_object && idioms::replaces_its_object(call)
            || reference.is_upcast && is_sketched(f, call)
    }

    fn capture(&mut self, f: &Function, used: Use, site: Site) -> Meaning {
        let op = &f[used.op];
        if idioms::is_setter(f, op) {
            return Meaning::Nothing;
        }
        if let Site::Box { .. } = site {
            return Meaning::Touches(TouchKind::Share);
        }

        let callee = f[op.operands()[0]].defining_op().map(|op| &f[op]);
        let implicit = callee.filter(|callee| self.module.is_implicit_closure(callee));
        let Some(symbol) = implicit.and_then(view::referenced_function) else {
            return Meaning::Touches(TouchKind::Capture);
        };
        let index = used.index as usize;
        let address = op.operands()[index];
        self.closures.push(ImplicitClosure {
            capture: Touch { op: used.op, kind: TouchKind::Capture, part: site.part(), address },
            symbol: symbol.to_owned(),
            from_end: op.operands().len() - 1 - index,
            site,
        });
        Meaning::Nothing
    }

    /// An init accessor sets and reads the properties that its declaration lists. `whole` comes first.
    fn accessor(&mut self, op: &Op, whole: Touch) -> Result<Vec<Touch>, Finding> {
        let (owner, property) = view::member(op).map_or(("", ""), |it| (it.owner, it.name));
        let accessors = self.module.init_accessors(owner);
        let Some(accessor) = accessors.iter().find(|it| it.property == property) else {
            let message = format!(
                "`self` is not checked: what the init accessor of `{property}` sets is in the \
                 declaration of `{owner}`, which is not in the text"
            );
            return Err(Finding::not_checked(Checks::VARIABLES, op.span, message));
        };

        // One that sets no stored property is an element itself.
        let own = [property];
        let set = if accessor.initializes.is_empty() { &own[..] } else { &accessor.initializes };
        let mut touches = vec![whole];
        for (names, kind) in [(set, TouchKind::Assign), (&accessor.accesses, TouchKind::Read)] {
            for name in names {
                let part = self.parts.child(WHOLE, view::Member { owner, name }.into(), "");
                touches.push(Touch { kind, part, ..whole });
            }
        }
        Ok(touches)
    }

    /// The result of `projection` is the address of a part of `parent`.
    fn child(&mut self, f: &Function, projection: &Op, parent: PartId, key: Key) -> Meaning {
        let ty = projection.results().first().map_or("", |&result| view::pointee(f, result));
        Meaning::Leads(Site::Part(self.parts.child(parent, key, ty)))
    }
}

fn use_of_slot(f: &Function, op: &Op) -> Meaning {
    match &*op.name {
        "load" | "load_borrow" => {
            let is_taken = view::has(op, Flags::TAKE);
            Meaning::Leads(Site::Reference(Reference { is_taken, ..Reference::default() }))
        }
        "store" | "assign" if idioms::is_old_self(f, op.operands()[0]) => Meaning::Nothing,
        "store" | "assign" => Meaning::Touches(TouchKind::StoreSelf),
        "destroy_addr" => Meaning::Touches(TouchKind::Destroy),
        _ => Meaning::Touches(TouchKind::Read),
    }
}

/// A use of an address that means to a variable what it means to any memory.
fn plain_access(f: &Function, used: Use, is_whole_part: bool, opening: Opening) -> Meaning {
    let op = &f[used.op];
    let convention = Call::of(op).map(|call| call.convention(used.index as usize));
    let kind = match access(f, used, convention).map(|(access, _)| access) {
        Some(Access::Nothing) => return Meaning::Nothing,
        Some(Access::Initialize | Access::Assign) if !is_whole_part => TouchKind::AssignInside,
        Some(Access::Initialize) => TouchKind::Initialize,
        Some(Access::Assign) => TouchKind::Assign,
        // A mutating method may well leave the constants of `self` alone.
        Some(Access::Modify)
            if convention == Some(Convention::Inout) && opening != Opening::Properties =>
        {
            TouchKind::Mutate
        }
        // A builtin, or a callee whose conventions are not known, may put its result there.
        None if op.name == "builtin" => TouchKind::Unknown,
        None if sil::role(op) == Some(Role::Calls) && op.name != "yield" && !is_sketched(f, op) => {
            TouchKind::Unknown
        }
        // Swift counts any other escape of the address as a read.
        _ => TouchKind::Read,
    };
    Meaning::Touches(kind)
}

/// Whether a sketch leaves away the flags and types that would tell more of `op`.
fn is_sketched(f: &Function, op: &Op) -> bool {
    f.is_fragment && view::flags(op).is_empty() && !view::spells_a_type(op)
}
