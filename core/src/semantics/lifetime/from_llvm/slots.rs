//! Follows the address of each stack slot that may hold an object, and of the result, to all that is done
//! there.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::arrays::DestroyLoop;
use crate::dialect::llvm::view::{
    Attr, Attributes, BinaryOp, Call, CastOp, DebugKind, Instruction, Intrinsic, Operand, Type,
};
use crate::dialect::llvm::{Module, callee_symbol, debug};
use crate::dialect::{Special, Structor};
use crate::ir::{Function, OpId, Props, ValueId};
use crate::semantics::lifetime::Refusal;

pub struct Slot<'a> {
    pub address: ValueId,
    pub ty: Type,
    pub is_result: bool,
    /// It is an array whose length is only known when it runs.
    pub is_dynamic: bool,
    /// In the order of the text.
    pub accesses: Vec<Access<'a>>,
    /// Every pointer that may point into it.
    pub pointers: FxHashMap<ValueId, Place>,
}

/// Where in its slot a pointer points.
#[derive(Clone)]
pub struct Place {
    /// None where it varies, or where the pointer may point elsewhere.
    pub offset: Option<u64>,
    /// What stands there, by the types that lead to it.
    pub ty: Type,
    pub is_in_union: bool,
}

pub struct Access<'a> {
    pub op: OpId,
    pub pointer: ValueId,
    pub place: Place,
    pub deed: Deed<'a>,
    /// How many bytes it concerns, at least.
    pub size: u64,
    /// Where it may be, if its place has no offset.
    bounds: Range<u64>,
}

pub enum Deed<'a> {
    Construct(Structor<'a>),
    /// A call builds its result here, of this type.
    Receive(Type),
    Destroy(Structor<'a>),
    Write,
    /// Zeros before the real values, or one of several bit-fields.
    WriteInPart,
    Read,
    /// A call gets the address.
    Lend,
    /// `std::destroy_at` or the like gets it.
    Manage,
    /// A callee gets the object, and destroys it if need be.
    HandOver,
    /// The address is stored.
    Keep,
    /// The variable is declared to the debugger.
    Declare,
    BeginStorage,
    EndStorage,
}

impl Slot<'_> {
    pub fn ops(&self, wanted: fn(&Deed<'_>) -> bool) -> impl Iterator<Item = OpId> {
        self.accesses.iter().filter(move |access| wanted(&access.deed)).map(|access| access.op)
    }
}

impl<'a> Access<'a> {
    pub fn builds(&self) -> bool {
        matches!(self.deed, Deed::Construct(_) | Deed::Receive(_))
    }

    pub fn destructor(&self) -> Option<Structor<'a>> {
        if let Deed::Destroy(destructor) = self.deed { Some(destructor) } else { None }
    }

    /// Whether it may concern the byte at `offset`.
    pub fn covers(&self, offset: u64) -> bool {
        match self.place.offset {
            Some(start) => start <= offset && offset - start < self.size,
            None => self.bounds.contains(&offset),
        }
    }
}

/// The `sret` argument, and its type.
pub fn result(module: &Module<'_>, f: &Function) -> Option<(ValueId, Type)> {
    let &argument = f[f[f.body()].entry()?].args().first()?;
    let attributes = module.parameter(f, argument)?.attributes;
    Some((argument, attributes.pointee().filter(|_| attributes.is_struct_return())?.clone()))
}

pub fn find<'a>(
    module: &Module<'_>,
    f: &'a Function,
    only_result: bool,
) -> Result<Vec<Slot<'a>>, Refusal> {
    let slot = |address, ty, is_result, is_dynamic| {
        let (accesses, pointers) = Default::default();
        Slot { address, ty, is_result, is_dynamic, accesses, pointers }
    };
    let mut slots =
        Vec::from_iter(result(module, f).map(|(address, ty)| slot(address, ty, true, false)));

    let ops = || f.blocks(f.body()).flat_map(|block| f.ops(block));
    for op in ops().filter(|&op| f[op].is(Props::PINNED) && !only_result) {
        let Some(&address) = f[op].results().first() else { continue };
        let is_scalar_access =
            |op: OpId| f[op].props == Props::READS || f[op].props == Props::WRITES;
        if f.real_uses(address).any(|used| is_scalar_access(used.op)) && is_private(f, address) {
            continue;
        }
        if let Instruction::Alloca { ty, count, .. } = decode(module, f, op)?
            && ty.is_aggregate()
        {
            slots.push(slot(address, ty, false, count.is_some()));
        }
    }

    for slot in &mut slots {
        Follower { module, f, slot, pending: Vec::new() }.follow()?;
        for index in 0..slot.accesses.len() {
            if let Some(turns) = DestroyLoop::of(f, &slot.accesses[index]) {
                slot.accesses[index].bounds = turns.bounds(module, f, slot);
            }
        }
    }
    // Passes keep no order among the places that ops have in the input, so they are counted.
    if slots.iter().any(|slot| slot.accesses.len() > 1) {
        let places: slotmap::SecondaryMap<OpId, usize> = ops().zip(0..).collect();
        slots.iter_mut().for_each(|slot| slot.accesses.sort_by_key(|access| places[access.op]));
    }
    Ok(slots)
}

pub fn decode(module: &Module<'_>, f: &Function, op: OpId) -> Result<Instruction, Refusal> {
    module
        .instruction(f, op)
        .map_err(|_| Refusal::new(f[op].span, "an instruction is not understood"))
}

/// Whether `slot` is a stack slot that is only loaded and stored.
pub fn is_private(f: &Function, slot: ValueId) -> bool {
    let is_marker = |op: OpId| {
        let intrinsic = callee_symbol(&f[op]).and_then(Intrinsic::named);
        matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    };
    f[slot].defining_op().is_some_and(|op| f[op].is(Props::PINNED))
        && f.real_uses(slot).all(|used| match f[used.op].props {
            Props::READS => true,
            Props::WRITES => used.index as usize + 1 == f[used.op].operands().len(),
            _ => f[used.op].is(Props::CALL) && is_marker(used.op),
        })
}

struct Follower<'s, 'a> {
    module: &'s Module<'s>,
    f: &'a Function,
    slot: &'s mut Slot<'a>,
    pending: Vec<ValueId>,
}

impl<'a> Follower<'_, 'a> {
    fn follow(&mut self) -> Result<(), Refusal> {
        let f = self.f;
        let whole = Place { offset: Some(0), ty: self.slot.ty.clone(), is_in_union: false };
        self.reach(&[self.slot.address], whole);
        while let Some(pointer) = self.pending.pop() {
            let place = self.slot.pointers[&pointer].clone();
            for used in f[pointer].uses() {
                // A call that gets the pointer twice is looked at once.
                if !f[used.op].operands()[..used.index as usize].contains(&pointer) {
                    self.visit(used.op, pointer, &place)?;
                }
            }
        }
        Ok(())
    }

    fn reach(&mut self, pointers: &[ValueId], place: Place) {
        for &pointer in pointers {
            self.slot.pointers.entry(pointer).or_insert_with(|| {
                self.pending.push(pointer);
                place.clone()
            });
        }
    }

    fn visit(&mut self, op: OpId, pointer: ValueId, place: &Place) -> Result<(), Refusal> {
        let (module, f) = (self.module, self.f);
        let mut record = |deed, size| {
            let (place, bounds) = (place.clone(), 0..u64::MAX);
            self.slot.accesses.push(Access { op, pointer, place, deed, size, bounds });
        };
        if f[op].is(Props::DEBUG) {
            if debug::kind(&f[op]) == Some(DebugKind::Declare) && pointer == self.slot.address {
                record(Deed::Declare, 0);
            }
            return Ok(());
        }
        if f[op].props == Props::READS {
            record(Deed::Read, 0);
            return Ok(());
        }

        let results = f[op].results();
        match decode(module, f, op)? {
            Instruction::GetElementPtr { source, indices, .. } => {
                self.reach(results, self.step(place, source, &indices));
            }
            Instruction::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, .. } => {
                self.reach(results, place.clone());
            }
            Instruction::Phi { .. } | Instruction::Select { .. } => {
                self.reach(results, Place { offset: None, ..place.clone() });
            }
            Instruction::Store { value, pointer: target, .. } if value.local() == Some(pointer) => {
                record(Deed::Keep, 0);
                if let Some(holder) = target.local().filter(|&holder| is_private(f, holder)) {
                    self.reach_loads(holder, place);
                }
            }
            Instruction::Store { value, .. } => {
                let source = value.local().and_then(|value| f[value].defining_op());
                let is_merged = source.filter(|&op| f[op].props.is_empty()).is_some_and(|op| {
                    matches!(
                        module.instruction(f, op),
                        Ok(Instruction::Binary { op: BinaryOp::Or, .. })
                    )
                });
                let size = module.layout(&value.ty).map_or(1, |layout| layout.store_size);
                record(if is_merged { Deed::WriteInPart } else { Deed::Write }, size);
            }
            Instruction::Call(call) | Instruction::Invoke { call, .. } => {
                for (index, argument) in call.arguments.iter().enumerate() {
                    if argument.operand.local() == Some(pointer) {
                        let symbol = call.name().and_then(|_| callee_symbol(&f[op]));
                        let (deed, size) = passed(module, f, &call, symbol, index, &place.ty);
                        record(deed, size);
                    }
                }
            }
            Instruction::IntCompare { .. } => {}
            _ => record(Deed::Keep, 0),
        }
        Ok(())
    }

    /// A reference, an inlined `this` and a conditional cleanup each keep an address in a slot.
    fn reach_loads(&mut self, holder: ValueId, place: &Place) {
        let f = self.f;
        let users =
            |props| f.real_uses(holder).map(|used| &f[used.op]).filter(move |op| op.props == props);
        let is_only = users(Props::WRITES).nth(1).is_none();
        for load in users(Props::READS) {
            self.reach(
                load.results(),
                Place { offset: place.offset.filter(|_| is_only), ..place.clone() },
            );
        }
    }

    /// Where a `getelementptr` leads.
    fn step(&self, from: &Place, source: Type, indices: &[Operand]) -> Place {
        let module = self.module;
        let stride = |ty: &Type, index: &Operand| {
            index.signed()?.checked_mul(module.layout(ty)?.size.try_into().ok()?)
        };
        let mut place = Place { ty: source, ..from.clone() };
        place.is_in_union |= from.ty.is_union();
        for (depth, index) in indices.iter().enumerate() {
            let (ty, distance) = match &place.ty {
                ty if depth == 0 => (ty.clone(), stride(ty, index)),
                Type::Array { element, .. } => ((**element).clone(), stride(element, index)),
                ty => {
                    let field = index.unsigned().unwrap_or(u64::MAX) as usize;
                    let inner = module.fields(ty).and_then(|body| body.fields.get(field));
                    let distance = module.field_offset(ty, field).map(|it| it as i64);
                    (inner.cloned().unwrap_or(Type::Void), distance)
                }
            };
            place.offset =
                place.offset.zip(distance).and_then(|(at, by)| at.checked_add_signed(by));
            place.ty = ty;
        }
        place
    }
}

/// What `call` does with the pointer to a `pointee` that is its argument `index`, and to how many bytes.
fn passed<'a>(
    module: &Module<'_>,
    f: &Function,
    call: &Call,
    symbol: Option<&'a str>,
    index: usize,
    pointee: &Type,
) -> (Deed<'a>, u64) {
    let attributes: &Attributes = &call.arguments[index].attributes;
    let size_of = |ty| module.layout(ty).map_or(1, |layout| layout.size.max(1));
    let length = || call.arguments.get(2).and_then(|it| it.operand.unsigned()).unwrap_or(1);
    if let Some(intrinsic) = call.intrinsic() {
        return match intrinsic {
            Intrinsic::LifetimeStart => (Deed::BeginStorage, 0),
            Intrinsic::LifetimeEnd => (Deed::EndStorage, 0),
            Intrinsic::Memset => (Deed::WriteInPart, length()),
            Intrinsic::Memcpy | Intrinsic::Memmove if index == 0 => (Deed::Write, length()),
            Intrinsic::Memcpy if is_for_registers(module, f, &call.arguments[0].operand) => {
                (Deed::HandOver, 0)
            }
            _ => (Deed::Read, 0),
        };
    }

    if attributes.is_struct_return() {
        let ty = attributes.pointee().unwrap_or(pointee);
        return (Deed::Receive(ty.clone()), size_of(ty));
    }
    if attributes.is_by_value()
        || attributes.has(Attr::DEAD_ON_RETURN) && attributes.dereferenceable() == 0
    {
        return (Deed::HandOver, 0);
    }

    let symbol = symbol.filter(|_| index == 0);
    let Some(structor) = symbol.and_then(Structor::of) else {
        let manages = symbol.and_then(Special::forwarded_by).is_some();
        return (if manages { Deed::Manage } else { Deed::Lend }, 1);
    };
    let size = Some(attributes.dereferenceable()).filter(|&size| size > 0);
    let deed = match structor.special {
        Special::Constructor => Deed::Construct(structor),
        Special::Destructor => Deed::Destroy(structor),
    };
    (deed, size.unwrap_or_else(|| size_of(pointee)))
}

/// Whether `target` is a slot with the shape of the registers that a class is passed in.
fn is_for_registers(module: &Module<'_>, f: &Function, target: &Operand) -> bool {
    let source = target.local().and_then(|value| f[value].defining_op());
    source.filter(|&op| f[op].is(Props::PINNED)).is_some_and(|op| {
        matches!(module.instruction(f, op), Ok(Instruction::Alloca { ty, .. }) if ty.class().is_none())
    })
}
