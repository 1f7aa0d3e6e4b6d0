//! Turns an [`Input`] into the memory and the arguments that both versions start with.

use crate::compare::input::{Given, Input, Target, Write};
use crate::compare::pair::Pair;
use crate::dialect::llvm::view::Attr;
use crate::exec::llvm::{
    Byte, Memory, Object, ObjectId, Pointer, Program, Scalar, Shape, Storage, Value,
};

/// Nothing is written further into an object, as all bytes before it would have to be made.
pub const MAX_OFFSET: u64 = 1 << 16;
const UNDECLARED_SIZE: u64 = 1 << 16;
const UNDECLARED_ALIGN: u64 = 256;

/// What all inputs have in common.
pub struct Stage {
    memory: Memory,
    pub globals: Vec<ObjectId>,
    pub parameters: Vec<Shape>,
    /// That of a pointer.
    pub width: u32,
}

/// The start of a run.
pub struct Scene {
    pub memory: Memory,
    pub arguments: Vec<Value>,
    globals: Vec<ObjectId>,
    pub regions: Vec<ObjectId>,
    /// What a callee returns a pointer to, unless the input says otherwise.
    pub spare: ObjectId,
    pub is_big_endian: bool,
}

/// The scalars of a value, in order.
pub fn scalars(shape: &Shape) -> Vec<Scalar> {
    match shape {
        Shape::Scalar(scalar) => vec![*scalar],
        Shape::Vector { length, element } => vec![*element; *length as usize],
        Shape::Members { members, .. } => members.iter().flat_map(|it| scalars(&it.1)).collect(),
    }
}

/// A value with what `next` gives for each scalar in turn.
pub fn assemble(shape: &Shape, next: &mut dyn FnMut(Scalar) -> Option<Value>) -> Option<Value> {
    let elements: Option<Vec<_>> = match shape {
        Shape::Scalar(scalar) => return next(*scalar),
        Shape::Vector { length, element } => (0..*length).map(|_| next(*element)).collect(),
        Shape::Members { members, .. } => members.iter().map(|it| assemble(&it.1, next)).collect(),
    };
    elements.map(Value::aggregate)
}

impl Stage {
    pub fn new<'a>(pair: &Pair<'a>, programs: &mut [Program<'a>; 2]) -> Result<Stage, String> {
        let module = pair.before.module;
        let width = module.data_layout().pointer(0).bits;
        let mut memory = Memory::new(module);

        // What the text does not define comes first, as an initializer may name it.
        let ample = if width < 32 { 256 } else { UNDECLARED_SIZE };
        for global in pair.globals.iter().filter(|global| !global.is_defined) {
            let size = if global.is_function { 1 } else { global.size.unwrap_or(ample) };
            let mut object = Object::given(&format!("@{}", global.name), size);
            object.storage = if global.is_function { Storage::Function } else { Storage::Global };
            object.is_constant = global.is_constant;
            let align = if global.home.is_some() && !global.is_function {
                global.align
            } else {
                UNDECLARED_ALIGN
            };
            memory.define(&global.name, object, align);
        }
        let mut globals = Vec::new();
        for global in &pair.globals {
            let address = programs[global.home.unwrap_or(0)].link(&mut memory, &global.name);
            let Value::Pointer(pointer) = address.map_err(|error| error.message)? else {
                return Err(format!("`@{}` may not be there", global.name));
            };
            globals.push(pointer.object);
        }

        let shapes = pair.before.header.parameters.iter().map(|it| Shape::of(module, &it.ty));
        let parameters = shapes.collect::<Result<_, _>>().map_err(|error| error.message)?;
        Ok(Stage { memory, globals, parameters, width })
    }

    pub fn global(&self, index: usize) -> &Object {
        &self.memory[self.globals[index]]
    }

    /// None if no caller could pass `input`.
    pub fn set(&self, pair: &Pair<'_>, input: &Input) -> Option<Scene> {
        let mut memory = self.memory.clone();
        let mut spare =
            Object::given("the callee's object", if self.width < 32 { 128 } else { 4096 });
        spare.storage = Storage::Heap;
        let spare = memory.add(spare, 64);

        let end_of_given = 1_u64 << (self.width.clamp(8, 47) - 2);
        let mut regions = Vec::new();
        for (number, region) in (1..).zip(&input.regions) {
            let end = region.address.checked_add(region.size).filter(|&end| end < end_of_given)?;
            let overlaps = |it: &Object| {
                it.address < end.max(region.address + 1)
                    && region.address < it.address + it.size.max(1)
            };
            if region.address == 0 || memory.objects().any(overlaps) {
                return None;
            }
            let mut object = Object::given(&format!("obj{number}"), region.size);
            object.is_constant = region.is_constant;
            if region.is_on_heap {
                object.storage = Storage::Heap;
            }
            regions.push(memory.add_at(object, region.address));
        }

        let is_big_endian = pair.before.module.data_layout().is_big_endian;
        let globals = self.globals.clone();
        let mut scene =
            Scene { memory, arguments: Vec::new(), globals, regions, spare, is_big_endian };
        for write in &input.contents {
            // The text has the last word on a constant, unless another module defines it.
            if let Target::Global(index) = write.target
                && !may_hold_anything(pair, index)
            {
                continue;
            }
            let to = scene.pointer(write.target)?;
            let value = scene.value(pair, &write.value, 8 * write.size as u32)?;
            store(&mut scene.memory, to, write, &value, is_big_endian);
        }
        for (shape, scalars) in self.parameters.iter().zip(&input.arguments) {
            let mut scalars = scalars.iter();
            let value = assemble(shape, &mut |it| scene.value(pair, scalars.next()?, it.width()))?;
            scene.arguments.push(value);
        }
        scene.keeps_promises(pair).then_some(scene)
    }
}

pub fn may_hold_anything(pair: &Pair<'_>, index: usize) -> bool {
    let global = &pair.globals[index];
    let is_fixed = global.is_constant && global.is_defined;
    !(global.is_function || global.is_changed || global.is_elusive || is_fixed)
}

impl Scene {
    /// None for a pointer that only a call can name.
    pub fn pointer(&self, target: Target) -> Option<Pointer> {
        let object = match target {
            Target::Global(index) => self.globals.get(index),
            Target::Region(index) => self.regions.get(index),
            Target::Passed { .. } => None,
        };
        Some(self.memory.pointer(*object?, 0))
    }

    /// None for an object that a run has made.
    pub fn target(&self, object: ObjectId) -> Option<Target> {
        let place = |all: &[ObjectId]| all.iter().position(|&it| it == object);
        place(&self.regions)
            .map(Target::Region)
            .or_else(|| place(&self.globals).map(Target::Global))
    }

    pub fn is_given(&self, object: ObjectId) -> bool {
        object == self.spare || self.target(object).is_some()
    }

    /// None for a pointer to an internal variable, whose address LLVM may know to be taken nowhere.
    pub fn value(&self, pair: &Pair<'_>, given: &Given, width: u32) -> Option<Value> {
        Some(match *given {
            Given::Number(ref number) => Value::number(number.clone(), width),
            Given::Undef => Value::undef(width),
            Given::Poison => Value::POISON,
            Given::Pointer(Target::Global(index), _) if pair.globals.get(index)?.is_internal => {
                return None;
            }
            Given::Pointer(target, offset) => {
                let pointer = self.pointer(target)?.plus(offset);
                Value::Pointer(Pointer {
                    address: pointer.address & u64::MAX >> (64 - width.clamp(1, 64)),
                    ..pointer
                })
            }
        })
    }

    /// What `sret`, `byval` and `writable` promise of the caller.
    fn keeps_promises(&self, pair: &Pair<'_>) -> bool {
        let module = pair.before.module;
        pair.before.header.parameters.iter().zip(&self.arguments).all(|(parameter, argument)| {
            let attributes = &parameter.attributes;
            let layout = attributes.pointee().map(|ty| module.layout(ty));
            let is_written = attributes.has(Attr::WRITABLE) || attributes.is_struct_return();
            let Value::Pointer(pointer) = argument else { return layout.is_none() && !is_written };
            let object = &self.memory[pointer.object];
            let room = object.size.checked_sub(pointer.address.wrapping_sub(object.address));
            let fits = layout.is_none_or(|layout| {
                layout.is_some_and(|it| {
                    room >= Some(it.size)
                        && pointer.address % it.align.max(attributes.align().unwrap_or(1)) == 0
                })
            });
            fits && !(is_written && object.is_constant)
        })
    }
}

/// Writes `value` at the offset of `write` from `base`. False if the object has no room there.
pub fn store(
    memory: &mut Memory,
    base: Pointer,
    write: &Write,
    value: &Value,
    is_big_endian: bool,
) -> bool {
    let object = &mut memory[base.object];
    let start = base.address.wrapping_sub(object.address).wrapping_add(write.offset);
    let Some(end) = start.checked_add(write.size).filter(|&end| end <= object.size.min(MAX_OFFSET))
    else {
        return false;
    };
    if object.bytes.len() < end as usize {
        object.bytes.resize(end as usize, object.fill);
    }

    let bytes = &mut object.bytes[start as usize..end as usize];
    for (part, byte) in (0..).zip(bytes.iter_mut()) {
        *byte = match *value {
            Value::Bits(bits) => Byte::of((bits >> (8 * part)) as u8),
            Value::Pointer(Pointer { address, object, basis }) => {
                Byte::Pointer { bits: (address >> (8 * part)) as u8, part, object, basis }
            }
            Value::Poison(origin) => Byte::Poison(origin),
            _ => Byte::UNDEF,
        };
    }
    if is_big_endian {
        bytes.reverse();
    }
    true
}
