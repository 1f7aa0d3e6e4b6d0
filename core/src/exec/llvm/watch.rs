//! What the outermost function promises of its accesses to memory: `readonly`, `memory(…)`, `noalias`, and
//! the metadata on aliasing. A pointer knows which parameter it is based on.

use rustc_hash::FxHashMap;

use super::memory::{Object, ObjectId};
use super::value::{Basis, Value};
use super::world::Context;
use crate::dialect::llvm::view::{self, Attr, Attribute, Captures, Header, ModRef};
use crate::exec::{Result, UNDEFINED, stop};

/// Aliasing is judged for this many bytes.
const MAX_WATCHED: u64 = 1 << 16;

/// What the metadata of an access says of the others that it may overlap.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tag {
    /// The node of its `!tbaa`.
    pub ty: Option<u32>,
    pub is_scoped: bool,
}

/// Each set has a bit for each [`Basis`].
#[derive(Clone, Copy)]
pub struct Rules {
    memory: view::Memory,
    unreadable: u64,
    unwritable: u64,
    unaliased: u64,
    uncaptured: u64,
    /// `initializes`: what is there before the call is not to be read.
    initialized: u64,
    /// What is written there is not for the caller to read.
    dying: u64,
}

impl Rules {
    pub fn of(header: &Header) -> Rules {
        let those = |holds: &dyn Fn(&view::Attributes) -> bool| {
            let parameters =
                header.parameters.iter().enumerate().filter(|(_, it)| holds(&it.attributes));
            parameters.fold(0, |set, (index, _)| set | Basis::of_parameter(index).bit())
                & !Basis::default().bit()
        };
        Rules {
            memory: header.attributes.memory(),
            unreadable: those(&|it| !it.access().contains(ModRef::READ)),
            unwritable: those(&|it| !it.access().contains(ModRef::WRITE)),
            unaliased: those(&|it| it.has(Attr::NOALIAS)),
            uncaptured: those(&|it| it.captures() != Captures::all()),
            initialized: those(&|it| it.iter().any(|it| matches!(it, Attribute::Initializes(_)))),
            dying: those(&|it| it.has(Attr::DEAD_ON_RETURN)),
        }
    }
}

/// All that has been done to one byte.
#[derive(Default)]
struct History {
    bases: u64,
    tag: Tag,
    is_mixed: bool,
    is_written: bool,
}

pub struct Watch {
    rules: Rules,
    /// Whether to look at metadata. It costs time, and only says that a run is in doubt.
    minds_tags: bool,
    bytes: FxHashMap<(ObjectId, u64), History>,
    /// A callee outside may have handed back a pointer that is based on a parameter.
    pub has_called_out: bool,
}

/// One access, which is in bounds.
pub struct Touch<'a> {
    pub object: &'a Object,
    /// Whether the caller can see the object.
    pub is_outside: bool,
    pub offset: u64,
    pub size: u64,
    pub kind: ModRef,
    /// None for a pointer that was made from an integer.
    pub basis: Option<Basis>,
    pub tag: Tag,
}

impl Watch {
    /// None if there is nothing to watch.
    pub fn new(rules: Rules, minds_tags: bool) -> Option<Watch> {
        let is_free = rules.memory == view::Memory::ANY
            && rules.unreadable | rules.unwritable | rules.unaliased == 0;
        (minds_tags || !is_free).then(|| Watch {
            rules,
            minds_tags,
            bytes: FxHashMap::default(),
            has_called_out: false,
        })
    }

    pub fn touch(&mut self, touch: &Touch<'_>, cx: &mut Context<'_>) -> Result<()> {
        let mut breach = self.forbids(touch);
        if breach.is_none() && self.follows(touch) {
            breach = self.record(touch, cx);
        }
        if touch.kind == ModRef::WRITE
            && self.rules.dying & touch.basis.unwrap_or_default().bit() != 0
        {
            cx.approximate("`dead_on_return` is not modelled");
        }

        let is_passed = touch.basis.is_some_and(Basis::is_parameter);
        if is_passed && touch.object.is_constant && !self.allowed(touch).contains(touch.kind) {
            cx.approximate("it is not settled whether `memory` covers a constant");
        }

        let Some(attribute) = breach else { return Ok(()) };
        if touch.basis.is_none() || self.has_called_out {
            cx.approximate("it is not known which parameter a pointer is based on");
            return Ok(());
        }
        let verb = if touch.kind == ModRef::READ { "reads" } else { "writes" };
        Err(stop(UNDEFINED, format!("this {verb} {}, against {attribute}", touch.object.quoted())))
    }

    fn allowed(&self, touch: &Touch<'_>) -> ModRef {
        let is_by_argument = touch.basis.unwrap_or_default().is_parameter();
        if is_by_argument { self.rules.memory.arguments } else { self.rules.memory.other }
    }

    fn forbids(&self, touch: &Touch<'_>) -> Option<&'static str> {
        let (rules, basis) = (&self.rules, touch.basis.unwrap_or_default());
        let allowed = self.allowed(touch);
        let barred = if touch.kind == ModRef::READ { rules.unreadable } else { rules.unwritable };
        if barred & basis.bit() != 0 {
            Some("the attributes of its parameter")
        } else if touch.is_outside && !touch.object.is_constant && !allowed.contains(touch.kind) {
            Some("the function's `memory` attribute")
        } else {
            None
        }
    }

    fn follows(&self, touch: &Touch<'_>) -> bool {
        touch.is_outside && self.rules.unaliased | self.rules.initialized != 0
            || self.minds_tags && touch.tag != Tag::default()
    }

    fn record(&mut self, touch: &Touch<'_>, cx: &mut Context<'_>) -> Option<&'static str> {
        if touch.size + self.bytes.len() as u64 > MAX_WATCHED {
            cx.approximate("too much memory is touched to judge its aliasing");
            return None;
        }

        let (basis, tag) = (touch.basis.unwrap_or_default().bit(), touch.tag);
        let mut breach = None;
        cx.steps += touch.size / 4;
        for offset in touch.offset..touch.offset + touch.size {
            let past = self.bytes.entry((touch.object.id(), offset)).or_default();
            past.bases |= basis;
            past.is_written |= touch.kind == ModRef::WRITE;
            past.is_mixed |= past.tag.ty.zip(tag.ty).is_some_and(|(a, b)| a != b)
                || past.tag.is_scoped && tag.is_scoped;
            past.tag =
                Tag { ty: past.tag.ty.or(tag.ty), is_scoped: past.tag.is_scoped || tag.is_scoped };

            if past.is_written && past.is_mixed {
                cx.approximate("accesses overlap that their metadata may keep apart");
            }
            if !past.is_written && self.rules.initialized & basis != 0 {
                cx.approximate("`initializes` is not modelled");
            }
            if past.is_written
                && past.bases & self.rules.unaliased != 0
                && !past.bases.is_power_of_two()
            {
                breach = Some("`noalias`");
            }
        }
        breach
    }

    /// `value` is returned, or stored where the caller sees it.
    pub fn escape(&self, value: &Value, cx: &mut Context<'_>) {
        let is_bound = |lane: &Value| matches!(lane, Value::Pointer(it) if self.rules.uncaptured & it.basis.bit() != 0);
        if value.lanes().iter().any(is_bound) {
            cx.approximate("`captures` is not modelled");
        }
    }
}
