//! The ownership of each value, and what each use does to it.
//!
//! Block arguments spell theirs out, and results get it from their instruction. Only a part of an aggregate
//! needs its type, as a trivial part has no ownership; where the type does not tell, the uses may.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::dialect::sil::view::{self, Builtin, Call, Flags, Mark};
use crate::dialect::sil::{self, Convention, Role, type_of};
use crate::ir::{Def, Function, Op, OpId, Props, Use, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// A trivial value, an address, or an object that nobody owns.
    None,
    Owned,
    Guaranteed,
    /// Owned unless it is trivial, which the text does not tell.
    Unsure,
}

/// What a use does to an owned operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Uses,
    Consumes,
    /// Consumes it, but takes a guaranteed one too, and passes that on.
    Forwards,
    Unknown,
}

pub struct Ownerships<'a> {
    module: &'a sil::Module<'a>,
    f: &'a Function,
    kinds: SecondaryMap<ValueId, Ownership>,
    /// For each op that goes by a function type: the convention of each operand.
    conventions: SecondaryMap<OpId, Conventions>,
    triviality: FxHashMap<&'a str, Option<bool>>,
}

impl<'a> Ownerships<'a> {
    pub fn new(module: &'a sil::Module<'a>, f: &'a Function) -> Self {
        let (kinds, conventions, triviality) = Default::default();
        let mut all = Ownerships { module, f, kinds, conventions, triviality };

        // A function tends to repeat its calls, whose types are the most work to read.
        let mut results = SecondaryMap::new();
        let mut known = FxHashMap::default();
        for id in f.walk(f.body()).filter(|&id| sil::role(&f[id]) == Some(Role::Calls)) {
            let found =
                known.entry(view::spelling(&f[id])).or_insert_with(|| conventions_of(f, &f[id]));
            if let Some((operands, returned)) = found.clone() {
                all.conventions.insert(id, operands);
                results.insert(id, returned);
            }
        }

        let cfg = Cfg::new(f, f.body());
        for block in cfg.reverse_postorder().into_iter().map(|node| cfg.block(node)) {
            f[block].args().iter().for_each(|&argument| all.settle(argument, None));
            f.ops(block).for_each(|op| all.settle_op(&f[op], results.get(op)));
        }
        all
    }

    /// `returned` has the conventions of the results, if `op` is a call whose type tells them.
    fn settle_op(&mut self, op: &Op, returned: Option<&Conventions>) {
        let f = self.f;
        for &operand in op.operands().iter().filter(|&&it| f[it].def() == Def::Undefined) {
            self.settle(operand, None);
        }
        for (index, &result) in op.results().iter().enumerate() {
            let returned =
                returned.map(|list| list.get(index).copied().unwrap_or(Convention::Unowned));
            let kind = self.of_result(op, result, returned);
            self.kinds.insert(result, kind);
        }

        let forwarded = op.operands().first().filter(|_| sil::role(op) == Some(Role::Forwards));
        for to in op.successors() {
            let sources = op.operands()[to.args.clone()].iter().map(Some).chain([forwarded]);
            for (&argument, source) in f[to.block].args().iter().zip(sources) {
                self.settle(argument, source.map(|&source| self.of(source)));
            }
        }
    }

    pub fn of(&self, value: ValueId) -> Ownership {
        self.kinds.get(value).copied().unwrap_or(Ownership::None)
    }

    /// All values that can be reached, in a fixed order.
    pub fn values(&self) -> impl Iterator<Item = (ValueId, Ownership)> {
        self.kinds.iter().map(|(value, &kind)| (value, kind))
    }

    /// How a call or a `yield` takes the operand.
    pub fn convention(&self, used: Use) -> Option<Convention> {
        self.conventions.get(used.op)?.get(used.index as usize).copied()
    }

    pub fn effect(&self, used: Use) -> Effect {
        let (op, is_first) = (&self.f[used.op], used.index == 0);
        let consumes_if = |does| if does { Effect::Consumes } else { Effect::Uses };
        let Some(role) = sil::role(op) else { return Effect::Unknown };
        match (role, &*op.name) {
            (_, "builtin") if view::builtin(op) != Some(Builtin::WillThrow) => Effect::Unknown,
            (_, "assign_or_init") => consumes_if(used.index as usize + 3 == op.operands().len()),
            (_, "tuple_addr_constructor") => consumes_if(!is_first),
            (_, "partial_apply") => consumes_if(!view::has(op, Flags::ON_STACK)),
            (_, "cond_br") if !is_first => Effect::Unknown,
            (_, "br") => Effect::Forwards,
            (Role::Consumes, _) => consumes_if(is_first),
            (Role::Forwards | Role::Aggregates, _) if forwarding(op) == Some(Ownership::None) => {
                Effect::Uses
            }
            (Role::Forwards, _) if is_first => Effect::Forwards,
            (Role::Aggregates, _) => Effect::Forwards,
            (Role::Calls, _) => {
                self.convention(used).map_or(Effect::Unknown, |it| consumes_if(it.is_consuming()))
            }
            _ => Effect::Uses,
        }
    }

    /// An argument, or a value that a sketch does not define. `source` is what a branch passes for it.
    fn settle(&mut self, value: ValueId, source: Option<Ownership>) {
        if self.kinds.contains_key(value) {
            return;
        }
        let f = self.f;
        let is_ended = || f[value].uses().iter().any(|used| f[used.op].name == "end_borrow");
        let kind = match (view::mark(f, value), source) {
            (Some(Mark::Owned), _) => Ownership::Owned,
            (Some(Mark::Guaranteed | Mark::Reborrow), _) => Ownership::Guaranteed,
            (Some(Mark::Unowned), _) => Ownership::None,
            _ if !f.is_fragment => Ownership::None,
            (None, Some(kind)) => self.part_of(kind, value),
            (None, None) if is_ended() => Ownership::Guaranteed,
            (None, None) => self.part_of(Ownership::Owned, value),
        };
        self.kinds.insert(value, kind);
    }

    fn of_result(&mut self, op: &Op, result: ValueId, returned: Option<Convention>) -> Ownership {
        let first = op.operands().first().map_or(Ownership::None, |&operand| self.of(operand));
        let owned_if = |is| if is { Ownership::Owned } else { Ownership::None };

        match (sil::role(op), &*op.name) {
            (None, _) => self.maybe_owned(result),
            (_, "builtin") if !op.props.is_empty() => self.maybe_owned(result),
            (_, "load") if view::has(op, Flags::TRIVIAL) => Ownership::None,
            (_, "load") if view::flags(op).is_empty() => self.part_of(Ownership::Owned, result),
            (_, "unchecked_ownership_conversion") => {
                owned_if(view::converted_ownership(op) == Some(Mark::Owned))
            }
            (_, "begin_cow_mutation") => owned_if(op.results().last() == Some(&result)),
            (_, "partial_apply") if !view::has(op, Flags::ON_STACK) => Ownership::Owned,
            // Closures that do not escape were trivial before Swift 5.9.
            (_, "partial_apply" | "convert_escape_to_noescape") => {
                self.part_of(Ownership::Owned, result)
            }
            (Some(Role::Creates), _) => Ownership::Owned,
            (Some(Role::Consumes), _) if first == Ownership::Owned => first,
            (Some(Role::Consumes), _) => self.part_of(Ownership::Owned, result),
            (Some(Role::Borrows), _) => Ownership::Guaranteed,
            (Some(Role::Forwards | Role::Aggregates), _) if forwarding(op).is_some() => {
                self.part_of(forwarding(op).unwrap_or(first), result)
            }
            (
                _,
                "destructure_struct"
                | "destructure_tuple"
                | "unchecked_enum_data"
                | "unchecked_value_cast",
            ) => self.part_of(first, result),
            (Some(Role::Forwards), _) => first,
            (Some(Role::Aggregates), _) => self.of_aggregate(op, result),
            (Some(Role::Projects), _) if first != Ownership::None => {
                self.part_of(Ownership::Guaranteed, result)
            }
            (Some(Role::Calls), _) => match returned {
                Some(Convention::Owned) => {
                    owned_if(self.is_trivial(type_of(self.f, result)) != Some(true))
                }
                Some(Convention::Guaranteed) => self.part_of(Ownership::Guaranteed, result),
                None if op.name == "apply"
                    && !self.f[result].uses().is_empty()
                    && !view::spells_a_type(op) =>
                {
                    self.part_of(Ownership::Owned, result)
                }
                None if op.name == "apply" && view::spells_a_type(op) => self.maybe_owned(result),
                _ => Ownership::None,
            },
            _ => Ownership::None,
        }
    }

    fn of_aggregate(&mut self, op: &Op, result: ValueId) -> Ownership {
        let has = |kind: &Ownership| op.operands().iter().any(|&operand| self.of(operand) == *kind);
        match [Ownership::Owned, Ownership::Guaranteed, Ownership::Unsure].into_iter().find(has) {
            Some(Ownership::Unsure) => self.part_of(Ownership::Owned, result),
            Some(kind) => kind,
            None => {
                // A noncopyable value has a life of its own, whatever it is made of.
                let ty = type_of(self.f, result);
                let is_unique = self.is_trivial(ty) == Some(false)
                    && self.module.is_copyable(self.f, ty) == Some(false);
                match &*op.name {
                    "struct" if is_unique => Ownership::Owned,
                    // Swift 6.0 lets an enum go without a destroy, and also takes one.
                    "enum" if is_unique => Ownership::Unsure,
                    _ => Ownership::None,
                }
            }
        }
    }

    /// For the result of an instruction whose rules are not known.
    fn maybe_owned(&mut self, result: ValueId) -> Ownership {
        match self.part_of(Ownership::Owned, result) {
            Ownership::None => Ownership::None,
            _ => Ownership::Unsure,
        }
    }

    /// The ownership of `value`, which is `whole` unless the value is trivial.
    fn part_of(&mut self, whole: Ownership, value: ValueId) -> Ownership {
        if whole == Ownership::None {
            return whole;
        }
        let by_type = self.is_trivial(type_of(self.f, value));
        let by_use = by_type
            .or_else(|| self.f[value].uses().iter().find_map(|&used| self.shows_trivial(used)));
        let is_untyped = self.f.is_fragment && type_of(self.f, value).is_empty();
        match (by_use.or(is_untyped.then_some(false)), whole) {
            (Some(true), _) | (None, Ownership::Guaranteed) => Ownership::None,
            (Some(false), Ownership::Unsure) => Ownership::Owned,
            (Some(false), _) => whole,
            (None, _) => Ownership::Unsure,
        }
    }

    fn is_trivial(&mut self, ty: &'a str) -> Option<bool> {
        *self.triviality.entry(ty).or_insert_with(|| self.module.is_trivial(self.f, ty))
    }

    /// What a use gives away: whether its operand is trivial or an address.
    fn shows_trivial(&mut self, used: Use) -> Option<bool> {
        let op = &self.f[used.op];
        match (&*op.name, used.index) {
            _ if op.is(Props::UNKNOWN) => None,
            ("destroy_value" | "copy_value" | "begin_borrow" | "project_box", _) => Some(false),
            ("store", 0) if !view::flags(op).is_empty() => Some(view::has(op, Flags::TRIVIAL)),
            ("store" | "assign", 0) => {
                self.is_trivial(view::pointee(self.f, *op.operands().get(1)?))
            }
            ("cond_br", 0) | ("store" | "assign", _) => Some(true),
            ("dealloc_stack" | "load" | "load_borrow" | "begin_access" | "switch_value", _) => {
                Some(true)
            }
            (name, _) if name.ends_with("_addr") && name != "ref_element_addr" => Some(true),
            ("builtin", _) if op.props.is_empty() => Some(true),
            ("apply" | "try_apply" | "begin_apply", 1..) => {
                Some(!matches!(self.convention(used)?, Convention::Owned | Convention::Guaranteed))
            }
            _ => None,
        }
    }
}

/// What `forwarding: @owned` asks for, where an op does not simply follow its operand.
fn forwarding(op: &Op) -> Option<Ownership> {
    Some(match view::forwarding(op)? {
        Mark::Owned => Ownership::Owned,
        Mark::Guaranteed | Mark::Reborrow => Ownership::Guaranteed,
        Mark::Unowned => Ownership::None,
    })
}

type Conventions = SmallVec<[Convention; 16]>;

/// Those of the operands, and those of the results.
fn conventions_of(f: &Function, op: &Op) -> Option<(Conventions, Conventions)> {
    if op.name == "yield" {
        let yields = sil::header_signature(f)?.yields;
        return Some((yields.iter().map(|it| it.convention).collect(), Conventions::new()));
    }
    let call = Call::of(op)?;
    let operands = (0..op.operands().len()).map(|index| call.convention(index)).collect();

    // Several results come back as one tuple.
    let returned =
        call.signature.results.iter().map(|it| it.convention).find(|&it| it != Convention::Unowned);
    Some((operands, call.signature.yields.iter().map(|it| it.convention).chain(returned).collect()))
}
