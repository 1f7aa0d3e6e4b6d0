//! What a call does to the life of an object, as far as the text shows the callee.
//!
//! Each body is read once for the module, when it is first asked about, into a [`Summary`] of what it does
//! itself. [`Callees`] follows those from call to call.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::view::{self, Access, address_uses, arguments, callee, pointee, pointer_root};
use super::{Kind, Module, kind};
use crate::dialect::Special;
use crate::ir::{Def, Function, Op, OpId, RegionId, ValueId};

/// Calls that lie deeper than this are taken as if their callees were not shown.
const MOST_CALLS_DEEP: usize = 32;
/// Past this many functions, one of them is taken to touch any object.
const MOST_FUNCTIONS: usize = 1000;

/// What a call does to the object that one of its arguments points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Nothing,
    /// The address reaches code that is not shown.
    Lends,
    /// The address is kept where it cannot be followed.
    Exposes,
    Constructs,
    Destroys,
    /// It is built or destroyed on some paths, or more than once, or as another class.
    Unclear,
}

#[derive(Default)]
pub(super) struct Summary {
    parameters: Vec<Parameter>,
    /// The classes that it builds or destroys through pointers from elsewhere.
    strays: Vec<CompactString>,
    /// The bodies that it calls.
    callees: Vec<usize>,
}

struct Parameter {
    escapes: bool,
    /// In the order in which they run, as far as they are certain.
    calls: Vec<Forwarding>,
}

/// A call to which a parameter is passed on.
struct Forwarding {
    callee: Option<CompactString>,
    argument: usize,
    class: CompactString,
    /// Every path through the function makes this call.
    is_certain: bool,
}

impl Summary {
    pub(super) fn of(module: &Module<'_>, f: &Function, is_special: bool) -> Summary {
        let mut certain = FxHashMap::default();
        follow_certain(f, f.body(), &mut certain);
        let parameters = f[f.body()].entry().map_or(&[][..], |entry| f[entry].args());
        let parameters = parameters.iter().map(|&value| parameter(f, value, &certain)).collect();

        // A constructor or destructor that hands `this` on is accounted for where it is called.
        Summary { parameters, ..Summary::of_calls(module, f, !is_special) }
    }

    fn of_calls(module: &Module<'_>, f: &Function, counts_parameters: bool) -> Summary {
        let mut summary = Summary::default();
        for op in f.walk(f.body()).map(|op| &f[op]) {
            let Some(symbol) = callee(op) else { continue };
            summary.callees.extend(module.declaration(symbol).and_then(|callee| callee.body));

            let Some((special, &this)) = module.acts_as(symbol).zip(arguments(op).first()) else {
                continue;
            };
            let is_stray = match f[pointer_root(f, this)].def() {
                Def::Argument(block) => counts_parameters || Some(block) != f[f.body()].entry(),
                Def::Result(source) => match kind(&f[source]) {
                    Kind::Load | Kind::Ternary => true,
                    // What is built in the result of a call is on the heap.
                    Kind::Call | Kind::TryCall => special == Special::Destructor,
                    _ => false,
                },
                Def::Literal | Def::Undefined => false,
            };
            if is_stray {
                summary.strays.extend(pointee(&f[this].ty).map(CompactString::from));
            }
        }
        summary
    }
}

fn parameter(f: &Function, value: ValueId, certain: &FxHashMap<OpId, usize>) -> Parameter {
    let mut uses = address_uses(f, value);
    uses.sort_by_key(|used| certain.get(&used.op));
    let calls = uses.iter().filter_map(|used| {
        let Access::Argument(argument) = used.access else { return None };
        Some(Forwarding {
            callee: callee(&f[used.op]).map(Into::into),
            argument,
            class: pointee(&f[used.pointer].ty)?.into(),
            is_certain: certain.contains_key(&used.op),
        })
    });

    // Many functions return the reference that they were given.
    let escapes =
        uses.iter().any(|used| used.access == Access::Escape && kind(&f[used.op]) != Kind::Return);
    Parameter { escapes, calls: calls.collect() }
}

/// Numbers the ops that every run of `region` begins with. Says whether they lead to its end.
fn follow_certain(f: &Function, region: RegionId, certain: &mut FxHashMap<OpId, usize>) -> bool {
    let may_jump = |op: &Op| {
        let mut inner = op.regions().iter().flat_map(|&region| f.walk(region));
        inner.any(|op| {
            matches!(kind(&f[op]), Kind::Return | Kind::Goto | Kind::IndirectGoto | Kind::Label)
        })
    };
    let mut next = f[region].entry().and_then(|entry| f[entry].first_op());
    while let Some(id) = next.filter(|id| !certain.contains_key(id)) {
        certain.insert(id, certain.len());
        let op = &f[id];
        next = match kind(op) {
            Kind::Yield => return true,
            Kind::Br | Kind::TryCall => f[op.successors()[0].block].first_op(),
            Kind::Scope | Kind::CleanupScope if !follow_certain(f, op.regions()[0], certain) => {
                None
            }
            Kind::Scope | Kind::CleanupScope => op.next(),
            Kind::Label => None,
            _ if may_jump(op) || view::obstacle(f, op).is_some() => None,
            _ => op.next(),
        };
    }
    false
}

/// Answers for the calls of one function.
pub struct Callees<'a> {
    module: &'a Module<'a>,
    effects: FxHashMap<(usize, usize, &'a str), Effect>,
}

impl<'a> Callees<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Callees { module, effects: FxHashMap::default() }
    }

    /// `class` is that of the object, and `pointer` is what `call` has as that argument.
    pub fn effect(&mut self, call: &Op, argument: usize, pointer: &str, class: &'a str) -> Effect {
        self.effect_of(callee(call), argument, pointee(pointer).unwrap_or_default(), class, 0)
    }

    fn effect_of(
        &mut self,
        symbol: Option<&str>,
        argument: usize,
        passed_as: &str,
        class: &'a str,
        depth: usize,
    ) -> Effect {
        let Some(symbol) = symbol else { return Effect::Lends };
        match self.module.acts_as(symbol).filter(|_| argument == 0) {
            Some(_) if passed_as != class => return Effect::Unclear,
            Some(Special::Constructor) => return Effect::Constructs,
            Some(Special::Destructor) => return Effect::Destroys,
            None => {}
        }

        let body = self.module.declaration(symbol).and_then(|callee| callee.body);
        let Some(body) = body.filter(|_| depth < MOST_CALLS_DEEP) else { return Effect::Lends };
        let key = (body, argument, class);
        if let Some(&known) = self.effects.get(&key) {
            return known;
        }

        // A recursive call does nothing that the first does not.
        self.effects.insert(key, Effect::Nothing);
        let parameter = self.module.summary(body).parameters.get(argument);
        let effect = parameter.map_or(Effect::Lends, |it| self.total_effect(it, class, depth + 1));
        self.effects.insert(key, effect);
        effect
    }

    fn total_effect(&mut self, parameter: &Parameter, class: &'a str, depth: usize) -> Effect {
        let mut rest = if parameter.escapes { Effect::Exposes } else { Effect::Nothing };
        let mut changes = Vec::new();
        for call in &parameter.calls {
            match self.effect_of(call.callee.as_deref(), call.argument, &call.class, class, depth) {
                effect @ (Effect::Nothing | Effect::Lends | Effect::Exposes) => {
                    rest = rest.max(effect)
                }
                effect if call.is_certain => changes.push(effect),
                _ => return Effect::Unclear,
            }
        }
        match changes[..] {
            [] | [Effect::Destroys, Effect::Constructs] => rest,
            [only] => only,
            _ => Effect::Unclear,
        }
    }
}

/// The classes whose objects `f`, or what it calls, may build or destroy through a pointer from memory.
pub struct Strays(Option<FxHashSet<CompactString>>);

impl Strays {
    pub fn of(module: &Module<'_>, f: &Function) -> Strays {
        let Summary { strays, callees: mut pending, .. } = Summary::of_calls(module, f, false);
        let mut classes = FxHashSet::from_iter(strays);
        let mut seen = FxHashSet::default();
        while let Some(body) = pending.pop() {
            if seen.len() == MOST_FUNCTIONS {
                return Strays(None);
            }
            if seen.insert(body) {
                classes.extend(module.summary(body).strays.iter().cloned());
                pending.extend(&module.summary(body).callees);
            }
        }
        Strays(Some(classes))
    }

    pub fn include(&self, class: &str) -> bool {
        self.0.as_ref().is_none_or(|classes| classes.contains(class))
    }
}
