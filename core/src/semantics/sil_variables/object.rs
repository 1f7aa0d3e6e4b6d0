//! The memory that one `mark_uninitialized` stands for.

use super::parts::{Opening, Parts, WHOLE};
use super::uses::{Reference, Search, Site};
use super::{Touch, TouchKind};
use crate::dialect::sil::view::{self, Flags};
use crate::dialect::sil::{self, Convention, type_of, types};
use crate::ir::{Function, Op, OpId, ValueId};
use crate::semantics::sil_ownership::Layout;
use crate::text::{Checks, Finding};

/// What the marker's flag says that the memory is.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Variable,
    /// A property that an init accessor has to set.
    Result,
    /// `self` of a struct or a root class, which is set property by property.
    Root,
    /// `self` of a subclass: its own properties, then `super.init`.
    Derived,
    /// `self` that is assigned as a whole, as a rule the result of `self.init`.
    Delegating,
    /// The same for a class whose object exists already, and is handed to `self.init`.
    DelegatingAllocated,
}

impl Purpose {
    /// Whether the memory holds a reference to an object that another initializer has to finish.
    pub(super) fn delegates_object(self) -> bool {
        matches!(self, Purpose::Derived | Purpose::DelegatingAllocated)
    }
}

/// What the marked value is.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Address,
    Box(ValueId),
    /// The object of a class.
    Reference,
}

pub struct Object {
    pub marker: OpId,
    pub name: String,
    pub purpose: Purpose,
    pub holder: Holder,
    pub parts: Parts,
    /// In the order in which they run, as far as there is one.
    pub touches: Vec<Touch>,
    /// For a box, an address of its content that every destroy can see, and the borrow that it comes from.
    pub address: Option<ValueId>,
    pub borrow: Option<ValueId>,
    /// It is an actor, which an async initializer has to hop to once it is whole.
    pub is_actor: bool,
    /// Its ordinary destroy may run a `deinit`, which must not see it half built.
    pub has_deinit: bool,
    /// The text does not declare its type, so it may have more properties than the function names.
    pub is_undeclared: bool,
}

impl Object {
    /// `marked` is the result of `marker`. Fails where the text does not tell what touches it.
    pub(super) fn new(
        module: &sil::Module<'_>,
        layout: &Layout<'_>,
        marker: OpId,
        marked: ValueId,
    ) -> Result<Object, Finding> {
        let f = layout.f;
        let (purpose, opening) = kind(&f[marker])?;
        let holder = holder(f, marked, purpose);
        let projection = if let Holder::Box(boxed) = holder { projection(f, boxed) } else { None };
        let ty = match (holder, projection) {
            (Holder::Box(_), Some((address, _))) => view::pointee(f, address).to_owned(),
            (Holder::Box(boxed), None) => types::box_content(type_of(f, boxed)).unwrap_or_default(),
            _ => view::pointee(f, marked).to_owned(),
        };

        let variable = sil::variable(f, marked);
        let name = match purpose {
            Purpose::Variable | Purpose::Result => {
                variable.as_ref().map_or(&*f[marked].name, |it| it.name)
            }
            _ => "self",
        };
        // Swift lets a convenience initializer replace its `self`, although that is a `let`.
        let is_let = purpose != Purpose::Delegating && variable.is_some_and(|it| it.is_let);
        let mut parts = Parts::new(name, &ty, is_let, opening);

        let root = match holder {
            Holder::Box(boxed) => (boxed, Site::Box { is_owner: true }),
            Holder::Reference => {
                (marked, Site::Reference(Reference { is_owner: true, ..Reference::default() }))
            }
            Holder::Address => (marked, Site::memory(purpose)),
        };
        let mut touches = Search::run(module, f, &mut parts, purpose, root)?;
        if purpose == Purpose::Result {
            let read = |&op| Touch { op, kind: TouchKind::Read, part: WHOLE, address: marked };
            touches.extend(layout.exits.iter().filter(|&&exit| f[exit].name == "return").map(read));
        }
        touches.retain(|touch| layout.point(touch.op).is_some());
        touches.sort_by_key(|touch| (layout.point(touch.op), touch.part));
        parts.complete(module, f, f[marker].span)?;

        // Only the declaration can tell that a type has no `deinit`.
        let has_properties = opening == Opening::Properties;
        let is_undeclared = has_properties && !f.is_fragment && module.fields(&ty).is_none();
        let is_noncopyable = has_properties && module.is_copyable(f, &ty) == Some(false);
        Ok(Object {
            marker,
            name: name.to_owned(),
            purpose,
            holder,
            parts,
            touches,
            address: projection.map(|it| it.0),
            borrow: projection.and_then(|it| it.1),
            is_actor: holder == Holder::Reference && runs_on_its_actor(f),
            has_deinit: holder == Holder::Reference || is_noncopyable || is_undeclared,
            is_undeclared,
        })
    }

    /// Whether the memory holds a reference to an object that another initializer has to finish.
    pub fn delegates_object(&self) -> bool {
        self.purpose.delegates_object()
    }

    pub fn is_class(&self) -> bool {
        self.delegates_object() || self.holder == Holder::Reference
    }

    /// How many elements hold a value. A `self` that is not opened up holds none of its own.
    pub fn stored(&self) -> usize {
        if self.delegates_object() && self.parts.elements == [WHOLE] {
            0
        } else {
            self.parts.elements.len()
        }
    }

    /// The elements that hold a value, and then the one for the call of the other initializer, if any.
    pub fn width(&self) -> usize {
        self.stored() + usize::from(self.delegates_object())
    }

    pub fn element_name(&self, index: usize) -> &str {
        match self.purpose {
            _ if index < self.stored() => &self.parts.element(index).name,
            Purpose::Derived => "super.init",
            _ => "self.init",
        }
    }

    pub fn is_trivial(&self, index: usize) -> bool {
        index < self.stored() && self.parts.element(index).is_trivial
    }
}

fn kind(marker: &Op) -> Result<(Purpose, Opening), Finding> {
    Ok(match view::flags(marker) {
        // A sketch may leave the kind out.
        flags if flags == Flags::VAR || flags.is_empty() => (Purpose::Variable, Opening::Tuple),
        Flags::OUT => (Purpose::Result, Opening::Tuple),
        Flags::ROOTSELF | Flags::CROSSMODULEROOTSELF => (Purpose::Root, Opening::Properties),
        Flags::DERIVEDSELF => (Purpose::Derived, Opening::Properties),
        Flags::DERIVEDSELFONLY => (Purpose::Derived, Opening::Closed),
        Flags::DELEGATINGSELF => (Purpose::Delegating, Opening::Closed),
        Flags::DELEGATINGSELFALLOCATED => (Purpose::DelegatingAllocated, Opening::Closed),
        _ => {
            let message = "this memory is not checked: its kind is none of `var`, `out`, `rootself`, \
                `crossmodulerootself`, `derivedself`, `derivedselfonly`, `delegatingself` and \
                `delegatingselfallocated`";
            return Err(Finding::not_checked(Checks::VARIABLES, marker.span, message));
        }
    })
}

/// Whether `f` is async, and isolated to an object that it owns.
fn runs_on_its_actor(f: &Function) -> bool {
    sil::header_signature(f).is_some_and(|signature| {
        let mut arguments = signature.arguments.iter();
        signature.attributes.is_async
            && arguments.any(|it| it.is_isolated && it.convention == Convention::Owned)
    })
}

/// The op that made what `marked` marks.
pub fn source(f: &Function, marked: ValueId) -> Option<OpId> {
    f[*f[f[marked].defining_op()?].operands().first()?].defining_op()
}

fn holder(f: &Function, marked: ValueId, purpose: Purpose) -> Holder {
    let (ty, made_by) = (type_of(f, marked), source(f, marked).map_or("", |op| &f[op].name));

    // Early versions of SILGen, and some people, mark the address in the box.
    let operand = |&value: &ValueId| f[f[value].defining_op()?].operands().first().copied();
    let is_box =
        |&value: &ValueId| f[value].defining_op().is_some_and(|op| f[op].name == "alloc_box");
    let around = std::iter::successors(Some(marked), operand).take(4).find(is_box);
    match made_by {
        "project_box" => around.map_or(Holder::Address, Holder::Box),
        _ if made_by == "alloc_box" || types::is_box(ty) || projection(f, marked).is_some() => {
            Holder::Box(marked)
        }
        _ if types::is_address(ty) || matches!(purpose, Purpose::Variable | Purpose::Result) => {
            Holder::Address
        }
        _ => Holder::Reference,
    }
}

/// A `project_box` in the box's own block, with the borrow in between, if the box has no other.
fn projection(f: &Function, boxed: ValueId) -> Option<(ValueId, Option<ValueId>)> {
    let users = |value: ValueId, name| {
        f[value].uses().iter().map(|used| &f[used.op]).filter(move |op| op.name == name)
    };
    let near = |value, name| {
        let mut near = users(value, name).filter(|op| Some(op.block()) == f.block_of_def(boxed));
        near.next().and_then(|op| op.results().first().copied())
    };
    let borrow = near(boxed, "begin_borrow").filter(|_| users(boxed, "begin_borrow").count() == 1);
    let borrowed = borrow.and_then(|borrow| Some((near(borrow, "project_box")?, Some(borrow))));
    borrowed.or_else(|| Some((near(boxed, "project_box")?, None)))
}
