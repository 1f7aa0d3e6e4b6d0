//! The ownership of each value, and what each use does to it.
//!
//! Block arguments spell theirs out, and results get it from their instruction. Only a part of an aggregate
//! needs its type, as a trivial part has no ownership; where the type does not tell, the uses may.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::dialect::sil::{self, Call, Convention, Role, has_flag, type_of, types};
use crate::ir::{Def, Function, Op, OpId, Use, ValueId};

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
        let (mut results, mut by_text) = (SecondaryMap::new(), FxHashMap::default());
        for id in f.walk(f.body()).filter(|&id| sil::role(&f[id]) == Some(Role::Calls)) {
            let found = by_text.entry(f[id].text()).or_insert_with(|| conventions_of(f, &f[id]));
            if let Some((operands, returned)) = found.clone() {
                all.conventions.insert(id, operands);
                results.insert(id, returned);
            }
        }
        let cfg = Cfg::new(f, f.body());
        for block in cfg.reverse_postorder().into_iter().map(|node| cfg.block(node)) {
            f[block].args().iter().for_each(|&argument| all.settle(argument, None));
            for id in f.ops(block) {
                let op = &f[id];
                op.operands()
                    .iter()
                    .filter(|&&v| f[v].def() == Def::Undefined)
                    .for_each(|&v| all.settle(v, None));
                for (index, &result) in op.results().iter().enumerate() {
                    let returned = results.get(id).map(|list| list.get(index).copied());
                    let kind = all.of_result(
                        op,
                        result,
                        returned.map(|it| it.unwrap_or(Convention::Unowned)),
                    );
                    all.kinds.insert(result, kind);
                }
                for to in op.successors() {
                    let passed = op.operands()[to.args.clone()].iter().map(Some);
                    let forwarded =
                        op.operands().first().filter(|_| sil::role(op) == Some(Role::Forwards));
                    for (&argument, source) in
                        f[to.block].args().iter().zip(passed.chain([forwarded]))
                    {
                        all.settle(argument, source.map(|&source| all.of(source)));
                    }
                }
            }
        }
        all
    }

    pub fn of(&self, value: ValueId) -> Ownership {
        self.kinds.get(value).copied().unwrap_or(Ownership::None)
    }

    /// All values that can be reached, in a fixed order.
    pub(super) fn values(&self) -> impl Iterator<Item = (ValueId, Ownership)> {
        self.kinds.iter().map(|(value, &kind)| (value, kind))
    }

    /// How a call or a `yield` takes the operand.
    pub fn convention(&self, used: Use) -> Option<Convention> {
        self.conventions.get(used.op)?.get(used.index as usize).copied()
    }

    pub(super) fn effect(&self, used: Use) -> Effect {
        let (op, is_first) = (&self.f[used.op], used.index == 0);
        let consumes_if = |does| if does { Effect::Consumes } else { Effect::Uses };
        let Some(role) = sil::role(op) else { return Effect::Unknown };
        match (role, &*op.name) {
            (_, "builtin") if !op.text().contains("\"willThrow\"") => Effect::Unknown,
            (_, "assign_or_init") => consumes_if(used.index as usize + 3 == op.operands().len()),
            (_, "tuple_addr_constructor") => consumes_if(!is_first),
            (_, "partial_apply") => consumes_if(!has_flag(op.text(), "on_stack")),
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
        let (f, is_marked) = (self.f, |mark| types::is_marked(self.f, value, mark));
        let is_ended = || f[value].uses().iter().any(|used| f[used.op].name == "end_borrow");
        let kind = match source {
            _ if is_marked("@owned") => Ownership::Owned,
            _ if is_marked("@guaranteed") || is_marked("@reborrow") => Ownership::Guaranteed,
            _ if !f.is_fragment || is_marked("@unowned") => Ownership::None,
            Some(kind) => self.part_of(kind, value),
            None if is_ended() => Ownership::Guaranteed,
            None => self.part_of(Ownership::Owned, value),
        };
        self.kinds.insert(value, kind);
    }

    fn of_result(&mut self, op: &Op, result: ValueId, returned: Option<Convention>) -> Ownership {
        let first = op.operands().first().map_or(Ownership::None, |&operand| self.of(operand));
        let owned_if = |is| if is { Ownership::Owned } else { Ownership::None };
        match (sil::role(op), &*op.name) {
            (_, "load") if has_flag(op.text(), "trivial") => Ownership::None,
            (_, "load") if !op.text().contains('[') => self.part_of(Ownership::Owned, result),
            (_, "unchecked_ownership_conversion") => owned_if(op.text().contains("to @owned")),
            (_, "begin_cow_mutation") => owned_if(op.results().last() == Some(&result)),
            (_, "partial_apply") if !has_flag(op.text(), "on_stack") => Ownership::Owned,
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
            (Some(Role::Aggregates), _) => {
                let has = |kind: &Ownership| {
                    op.operands().iter().any(|&operand| self.of(operand) == *kind)
                };
                match [Ownership::Owned, Ownership::Guaranteed, Ownership::Unsure]
                    .into_iter()
                    .find(has)
                {
                    Some(Ownership::Unsure) => self.part_of(Ownership::Owned, result),
                    kind => kind.unwrap_or(Ownership::None),
                }
            }
            (Some(Role::Projects), _) if first != Ownership::None => {
                self.part_of(Ownership::Guaranteed, result)
            }
            (Some(Role::Calls), _) => match returned {
                Some(Convention::Owned) => {
                    owned_if(self.is_trivial(type_of(self.f, result)) != Some(true))
                }
                Some(Convention::Guaranteed) => self.part_of(Ownership::Guaranteed, result),
                None if op.name == "apply" && !self.f[result].uses().is_empty() => {
                    self.part_of(Ownership::Owned, result)
                }
                _ => Ownership::None,
            },
            (None, _) | (_, "builtin") if !op.props.is_empty() => {
                match self.part_of(Ownership::Owned, result) {
                    Ownership::None => Ownership::None,
                    _ => Ownership::Unsure,
                }
            }
            _ => Ownership::None,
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
            ("destroy_value" | "copy_value" | "begin_borrow" | "project_box", _) => Some(false),
            ("store", 0) if op.text().contains('[') => Some(has_flag(op.text(), "trivial")),
            ("store" | "assign", 0) => {
                self.is_trivial(types::object(type_of(self.f, *op.operands().get(1)?)))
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
    let kind = op.text().split_once(", forwarding: @")?.1;
    let known = [("owned", Ownership::Owned), ("guaranteed", Ownership::Guaranteed)];
    Some(
        known
            .into_iter()
            .find(|(name, _)| kind.starts_with(name))
            .map_or(Ownership::None, |found| found.1),
    )
}

type Conventions = SmallVec<[Convention; 16]>;

/// Those of the operands, and those of the results.
fn conventions_of(f: &Function, op: &Op) -> Option<(Conventions, Conventions)> {
    if op.name == "yield" {
        let yields = sil::header_signature(f)?.yields;
        return Some((yields.iter().map(|it| it.convention).collect(), Conventions::new()));
    }
    let call = Call::of(op)?;
    let callee =
        if call.signature.consumes_callee() { Convention::Owned } else { Convention::Guaranteed };
    let operands =
        [callee].into_iter().chain(call.parameters().iter().map(|it| it.convention)).collect();
    // Several results come back as one tuple.
    let returned =
        call.signature.results.iter().map(|it| it.convention).find(|&it| it != Convention::Unowned);
    Some((operands, call.signature.yields.iter().map(|it| it.convention).chain(returned).collect()))
}
