//! The objects that a function owns, and the ops that build and destroy them.
//!
//! An object is an alloca that is handed to a destructor, or whose type is known to need one. So `this`,
//! members, globals and the heap are never objects. Nor are parameters and results, which the caller destroys.

use rustc_hash::FxHashSet;

use crate::dialect::cir::{
    Kind, Module, Special, arguments, cleanup, definition, element, kind, pointee, quoted_name,
};
use crate::ir::{Def, Function, OpId, Props, ValueId};

pub struct Object<'a> {
    pub address: ValueId,
    pub alloca: OpId,
    /// The user's name for it, or else that of its address.
    pub name: &'a str,
    /// Of an array, that of its elements.
    pub ty: &'a str,
    pub is_array: bool,
    /// A variable of the user's, as against a temporary or a parameter.
    pub is_local: bool,
    pub start: Start,
    pub events: Vec<(OpId, Event)>,
    /// Ops after which it is certainly there, for an object whose construction does not show.
    pub marks: Vec<OpId>,
    /// Ops that may be building it piece by piece, on a path that has no other construction.
    pub pieces: Vec<OpId>,
}

/// How well the text shows where an object's life begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// It is built by a constructor, or by storing a whole value.
    Built,
    /// It is there by its first use, or by the start of the cleanup scope that destroys it. It may have
    /// been built earlier, or only in part when an exception comes.
    Used,
    /// Nothing but destructors touch it, so it is taken to live from its alloca on.
    Declared,
    Hidden,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Construct,
    /// Builds the object unless it is alive already.
    Fill,
    Destroy,
    /// Destroys elements of an array, of which there may be more to come.
    DestroyPart,
    /// Its storage ends.
    Expire,
}

impl Event {
    pub fn builds(self) -> bool {
        matches!(self, Event::Construct | Event::Fill)
    }

    pub fn destroys(self) -> bool {
        matches!(self, Event::Destroy | Event::DestroyPart)
    }
}

impl Object<'_> {
    pub fn ops(&self, wanted: fn(Event) -> bool) -> impl Iterator<Item = OpId> {
        self.events.iter().filter(move |event| wanted(event.1)).map(|event| event.0)
    }
}

pub fn find<'a>(module: &Module<'_>, f: &'a Function) -> Vec<Object<'a>> {
    let allocas = f.walk(f.body()).filter(|&op| kind(&f[op]) == Kind::Alloca);
    allocas.filter_map(|alloca| object(module, f, alloca)).collect()
}

fn object<'a>(module: &Module<'_>, f: &'a Function, alloca: OpId) -> Option<Object<'a>> {
    let address = f[alloca].results()[0];
    let ty = pointee(&f[address].ty).filter(|ty| pointee(ty).is_none())?;
    let class = std::iter::successors(Some(ty), |ty| Some(element(ty)?.0)).last()?;
    let mut uses = Uses::default();
    if class == ty {
        uses.of_record(module, f, address);
    } else {
        uses.of_array(module, f, address);
    }
    let Uses { mut events, touches, is_parameter, is_returned, is_moved } = uses;
    let mut pieces: Vec<_> =
        touches.iter().copied().filter(|&op| f[op].name == "cir.get_member").collect();
    // Value-initialization stores zeros before it calls the constructor.
    if events.iter().any(|event| event.1 == Event::Construct) {
        let stores_constant = |&mut (op, event): &mut (OpId, Event)| {
            event == Event::Fill && definition(f, f[op].operands()[0], Kind::Const).is_some()
        };
        pieces.extend(events.extract_if(.., stores_constant).map(|event| event.0));
    }
    let (name, text) = (quoted_name(&f[alloca]), f[alloca].text());
    let is_generated = name.is_empty() || name.contains('.') || matches!(name, "tmp" | "coerce");
    let is_local = !is_generated && !is_parameter;
    let has = |wanted: fn(Event) -> bool| events.iter().any(|event| wanted(event.1));
    let is_made_here =
        is_local || has(|event| event == Event::Construct) || name.starts_with("ref.tmp");
    let is_owned = has(Event::destroys)
        || is_made_here && !is_parameter && !is_moved && module.needs_destructor(class);
    if !is_owned || is_returned || name == "__retval" || text.contains("return_slot") {
        return None;
    }
    let destructors = events.iter().filter(|event| event.1.destroys());
    let mut marks: Vec<OpId> = destructors.filter_map(|event| protected_by(f, event.0)).collect();
    // Without an initializer, a store to a variable is an assignment.
    let is_initialized = !is_local || text.contains(" init");
    let start = if has(|event| event == Event::Construct) || has(Event::builds) && is_initialized {
        marks.clear();
        Start::Built
    } else if has(Event::builds) || !touches.is_empty() || !marks.is_empty() {
        events.extend(touches.iter().chain(&marks).map(|&op| (op, Event::Fill)));
        Start::Used
    } else if is_local && !is_hoisted(f, alloca, &events) {
        events.push((alloca, Event::Fill));
        marks.push(alloca);
        Start::Declared
    } else if f[address].uses().is_empty() {
        // It was hoisted out of code that has since been deleted.
        return None;
    } else {
        Start::Hidden
    };
    let name = if name.is_empty() { &f[address].name } else { name };
    Some(Object {
        address,
        alloca,
        name,
        ty: class,
        is_array: class != ty,
        is_local,
        start,
        events,
        marks,
        pieces,
    })
}

/// The cleanup scope that runs `destructor` with no test.
fn protected_by(f: &Function, destructor: OpId) -> Option<OpId> {
    let scope = f.parent(destructor).filter(|&op| kind(&f[op]) == Kind::CleanupScope)?;
    let (region, when) = cleanup(&f[scope])?;
    (when.normal && f[region].entry() == Some(f[destructor].block())).then_some(scope)
}

/// Whether the alloca may have been moved away from its declaration: it is in the entry block, and that
/// is flat code with branches, or no destructor call shares its region.
fn is_hoisted(f: &Function, alloca: OpId, events: &[(OpId, Event)]) -> bool {
    let is_beside = |event: &(OpId, Event)| f.parent(event.0).is_none();
    let branches = !f.successors(f[alloca].block()).is_empty();
    f.parent(alloca).is_none() && (branches || !events.is_empty() && !events.iter().any(is_beside))
}

#[derive(Default)]
struct Uses {
    events: Vec<(OpId, Event)>,
    /// Any other use, which shows that the object is there.
    touches: Vec<OpId>,
    is_parameter: bool,
    is_returned: bool,
    /// Its whole value goes to another place, which may be where it is destroyed.
    is_moved: bool,
}

impl Uses {
    fn of_record(&mut self, module: &Module<'_>, f: &Function, address: ValueId) {
        let (mut views, mut seen, mut as_base) = (vec![address], FxHashSet::default(), Vec::new());
        while let Some(view) = views.pop() {
            let is_whole = f[view].ty == f[address].ty;
            for used in f[view].uses() {
                let (id, op) = (used.op, &f[used.op]);
                match (kind(op), called_on(module, f, id, view)) {
                    (_, Some(Special::Constructor)) if is_whole => {
                        self.events.push((id, Event::Construct))
                    }
                    (_, Some(Special::Destructor)) if is_whole => {
                        self.events.push((id, Event::Destroy))
                    }
                    (_, Some(Special::Destructor)) => as_base.push((id, Event::Destroy)),
                    (Kind::Store | Kind::Copy, _) if is_whole && used.index == 1 => {
                        let source = f[op.operands()[0]].def();
                        let is_argument = f[f.body()].entry().map(Def::Argument) == Some(source);
                        self.is_parameter |= is_argument && kind(op) == Kind::Store;
                        self.events.push((id, Event::Fill));
                    }
                    (Kind::Cast | Kind::BaseClassAddr, _) => {
                        views.extend(op.results().iter().filter(|&&view| seen.insert(view)))
                    }
                    (Kind::LifetimeEnd, _) => self.events.push((id, Event::Expire)),
                    (Kind::Load, _) if is_whole && is_returned(f, op.results()[0]) => {
                        self.is_returned = true
                    }
                    (Kind::Load | Kind::Copy, _) if is_whole => {
                        let mut takers = op.results().iter().flat_map(|&value| f[value].uses());
                        self.is_moved |= !takers.any(|used| f[used.op].is(Props::CALL));
                        self.touches.push(id);
                    }
                    _ => self.touches.push(id),
                }
            }
        }
        // Clang calls the destructor of the base where that of the class would do nothing more.
        let has = |wanted| self.events.iter().any(|event| event.1 == wanted);
        if has(Event::Construct) && !has(Event::Destroy) {
            self.events.extend(as_base);
        }
    }

    /// Elements are built and destroyed through pointers, often in a loop. Each use of the array counts
    /// as what becomes of the pointer that it makes.
    fn of_array(&mut self, module: &Module<'_>, f: &Function, address: ValueId) {
        for used in f[address].uses() {
            let fates = fates(module, f, used.op);
            match kind(&f[used.op]) {
                Kind::LifetimeStart => self.touches.push(used.op),
                Kind::LifetimeEnd => self.events.push((used.op, Event::Expire)),
                _ if fates.contains(&Special::Constructor) => self.touches.push(used.op),
                _ if fates.contains(&Special::Destructor) => {
                    self.events.push((used.op, Event::DestroyPart))
                }
                _ => {}
            }
        }
    }
}

/// Whether `op` constructs or destroys what `pointer` points to.
fn called_on(module: &Module<'_>, f: &Function, op: OpId, pointer: ValueId) -> Option<Special> {
    match kind(&f[op]) {
        Kind::ArrayCtor => Some(Special::Constructor),
        Kind::ArrayDtor => Some(Special::Destructor),
        Kind::Call | Kind::TryCall if arguments(&f[op]).first() == Some(&pointer) => {
            module.special(&f[op])
        }
        _ => None,
    }
}

/// What is called on the pointers that `first` leads to, through arithmetic and local variables.
fn fates(module: &Module<'_>, f: &Function, first: OpId) -> Vec<Special> {
    let (mut pending, mut seen, mut fates) =
        (vec![(first, f[first].operands()[0])], FxHashSet::default(), Vec::new());
    while let Some((id, pointer)) = pending.pop() {
        let op = &f[id];
        fates.extend(called_on(module, f, id, pointer));
        let derived = match kind(op) {
            Kind::Store => {
                op.operands().get(1).filter(|&&slot| definition(f, slot, Kind::Alloca).is_some())
            }
            Kind::Cast | Kind::Load => op.results().first(),
            _ => op
                .results()
                .first()
                .filter(|_| matches!(op.name.as_str(), "cir.ptr_stride" | "cir.get_element")),
        };
        if let Some(&derived) =
            derived.filter(|&&value| pointee(&f[value].ty).is_some() && seen.insert(value))
        {
            pending.extend(f[derived].uses().iter().map(|used| (used.op, derived)));
        }
    }
    fates
}

/// Whether `value` is returned, at once or by way of a slot for the result.
fn is_returned(f: &Function, value: ValueId) -> bool {
    f[value].uses().iter().map(|used| &f[used.op]).any(|op| match kind(op) {
        Kind::Store => definition(f, op.operands()[1], Kind::Alloca).is_some_and(|slot| {
            quoted_name(slot).starts_with("__ret") || slot.text().contains("return_slot")
        }),
        kind => kind == Kind::Return,
    })
}
