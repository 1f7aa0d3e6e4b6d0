//! Memory as LLVM sees it: objects at real addresses, which a pointer reaches only by its provenance.
//! Each byte knows which of its bits are undefined, or that it is poison or a part of a pointer.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::shape::{Scalar, Shape};
use super::value::{Basis, Origin, Pointer, Site, Value, low_ones};
use crate::dialect::llvm::Module;
use crate::exec::{Result, memory::MAX_BYTES, memory::too_much};

/// What an object costs besides its bytes.
const OVERHEAD: u64 = 16;
const INDEX_BITS: u32 = 22;
/// This many dead objects keep their names for messages.
const QUARANTINE: usize = 1024;

/// An index, and above it a generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Byte {
    /// `bits` lacks those of `undef`.
    Bits {
        bits: u8,
        undef: u8,
    },
    Poison(Origin),
    /// Byte `part` of an address, from the lowest.
    Pointer {
        bits: u8,
        part: u8,
        object: ObjectId,
        basis: Basis,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It was there before the run, for an argument to point to.
    Given,
    Global,
    Function,
    Stack,
    Heap,
    /// What the library holds, such as an exception.
    Internal,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// With its sigil, or a few words.
    pub name: CompactString,
    pub storage: Storage,
    pub address: u64,
    pub size: u64,
    pub is_constant: bool,
    pub is_alive: bool,
    /// Its first bytes. They grow as they are written, so a large object costs only what is used.
    pub bytes: Vec<Byte>,
    /// Each of the other bytes.
    pub fill: Byte,
    /// A stack slot before `lifetime.start`, or after `lifetime.end`.
    pub(super) is_dormant: bool,
    /// A global that the text does not define.
    pub(super) is_external: bool,
    pub(super) is_exposed: bool,
    /// The instruction that made it.
    pub(super) site: Site,
    pub(super) id: ObjectId,
}

#[derive(Clone, Debug)]
pub struct Memory {
    objects: Vec<Object>,
    dead: VecDeque<usize>,
    pub(super) globals: FxHashMap<CompactString, ObjectId>,
    /// The objects that a pointer without provenance may reach, by their addresses.
    exposed: BTreeMap<u64, ObjectId>,
    /// How many objects were there when the run began.
    inherited: usize,
    /// The next free addresses: for what is there from the start, on the heap, and on the stack.
    tops: [u64; 3],
    ends: [u64; 3],
    used: u64,
    pointer_width: u32,
    pub(super) is_big_endian: bool,
    /// Code has run for which something may be at the address zero.
    pub(super) is_null_valid: bool,
}

impl Byte {
    pub const ZERO: Byte = Byte::of(0);
    pub const UNDEF: Byte = Byte::Bits { bits: 0, undef: 0xff };

    pub const fn of(bits: u8) -> Byte {
        Byte::Bits { bits, undef: 0 }
    }
}

impl ObjectId {
    fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }
}

impl Object {
    /// One that is full of zeros.
    pub fn given(name: &str, size: u64) -> Object {
        Object { fill: Byte::ZERO, ..Object::new(name.into(), Storage::Given, size, 0) }
    }

    pub(super) fn new(name: CompactString, storage: Storage, size: u64, site: Site) -> Object {
        Object {
            name,
            storage,
            address: 0,
            size,
            is_constant: false,
            is_alive: true,
            bytes: Vec::new(),
            fill: Byte::UNDEF,
            is_dormant: false,
            is_external: false,
            is_exposed: false,
            site,
            id: ObjectId::default(),
        }
    }

    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// Whether so many bytes at `offset` are within it.
    #[inline]
    pub fn holds(&self, offset: u64, size: u64) -> bool {
        offset <= self.size && size <= self.size - offset
    }

    pub fn byte(&self, offset: u64) -> Byte {
        usize::try_from(offset).ok().and_then(|at| self.bytes.get(at)).copied().unwrap_or(self.fill)
    }

    /// Its name, for a message.
    pub fn quoted(&self) -> String {
        if self.name.starts_with(['%', '@', '*']) {
            format!("`{}`", self.name)
        } else {
            self.name.to_string()
        }
    }

    /// The name of a global, without its sigil.
    pub fn symbol(&self) -> Option<&str> {
        let is_global = matches!(self.storage, Storage::Global | Storage::Function);
        self.name.strip_prefix('@').filter(|_| is_global)
    }
}

impl Memory {
    pub fn new(module: &Module<'_>) -> Memory {
        let quarter = (low_ones(module.data_layout().pointer(0).bits.min(47)) >> 2) + 1;
        Memory {
            objects: Vec::new(),
            dead: VecDeque::new(),
            globals: FxHashMap::default(),
            exposed: BTreeMap::new(),
            inherited: 0,
            tops: [(quarter / 16).clamp(1, 0x1000), quarter, 3 * quarter],
            ends: [quarter, 3 * quarter, 4 * quarter - 1],
            used: 0,
            pointer_width: module.data_layout().pointer(0).bits.min(64),
            is_null_valid: false,
            is_big_endian: module.data_layout().is_big_endian,
        }
    }

    /// Adds an object that is there before the run. Its address has no more alignment than it asks for.
    pub fn add(&mut self, object: Object, align: u64) -> ObjectId {
        let address = aligned(self.tops[0], align);
        self.add_at(object, address)
    }

    pub fn add_at(&mut self, object: Object, address: u64) -> ObjectId {
        self.tops[0] = self.tops[0].max(address.saturating_add(object.size).saturating_add(1));
        self.used += object.bytes.len() as u64 + OVERHEAD;
        let id = self.insert(Object { address, ..object });
        self.expose(id);
        id
    }

    /// Makes `object` the global of this name, whatever the text says of it.
    pub fn define(&mut self, name: &str, object: Object, align: u64) -> ObjectId {
        let id = self.add(object, align);
        self.globals.insert(name.into(), id);
        id
    }

    /// A size for an object of which the text gives none.
    pub fn ample(&self) -> u64 {
        (self.ends[0] / 256).min(1 << 20)
    }

    pub(super) fn pointer_shape(&self) -> Shape {
        Shape::Scalar(Scalar::Pointer(self.pointer_width))
    }

    /// Adds an object that the program asks for.
    pub(super) fn allocate(&mut self, object: Object, align: u64) -> Result<ObjectId> {
        let area = match object.storage {
            Storage::Given | Storage::Global | Storage::Function => 0,
            Storage::Heap | Storage::Internal => 1,
            Storage::Stack => 2,
        };
        let address = aligned(self.tops[area], align);
        let end = address.saturating_add(object.size).saturating_add(1);
        if end > self.ends[area] {
            return Err(too_much());
        }

        self.claim(OVERHEAD)?;
        self.tops[area] = end;
        Ok(self.insert(Object { address, ..object }))
    }

    fn insert(&mut self, mut object: Object) -> ObjectId {
        let reused = if self.dead.len() > QUARANTINE { self.dead.pop_front() } else { None };
        let Some(index) = reused else {
            object.id = ObjectId(self.objects.len() as u32);
            self.objects.push(object);
            return ObjectId(self.objects.len() as u32 - 1);
        };

        let old = &mut self.objects[index];
        object.id = ObjectId(old.id.0.wrapping_add(1 << INDEX_BITS));
        if object.bytes.is_empty() {
            object.bytes = std::mem::take(&mut old.bytes);
        }
        *old = object;
        old.id
    }

    fn claim(&mut self, bytes: u64) -> Result<()> {
        if bytes > MAX_BYTES.saturating_sub(self.used) {
            return Err(too_much());
        }
        self.used += bytes;
        Ok(())
    }

    /// Makes all of an object undefined.
    pub(super) fn wipe(&mut self, id: ObjectId) {
        let object = &mut self.objects[id.index()];
        self.used = self.used.saturating_sub(object.bytes.len() as u64);
        object.fill = Byte::UNDEF;
        object.bytes.clear();
        object.bytes.shrink_to(256);
    }

    /// Stack slots are released in the reverse of their order.
    pub(super) fn release(&mut self, id: ObjectId) {
        if self.get(id).is_none_or(|object| !object.is_alive) {
            return;
        }
        self.wipe(id);
        self.used = self.used.saturating_sub(OVERHEAD);
        let object = &mut self.objects[id.index()];
        object.is_alive = false;
        if object.is_exposed {
            self.exposed.remove(&object.address);
        }
        if object.storage == Storage::Stack {
            self.tops[2] = object.address;
        }
        if id.index() >= self.inherited {
            self.dead.push_back(id.index());
        }
    }

    /// None once its place has gone to another.
    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id.index()).filter(|object| object.id == id)
    }

    /// Also those that have died of late.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter()
    }

    /// The object of a variable or a function that has been linked.
    pub fn global(&self, name: &str) -> Option<ObjectId> {
        self.globals.get(name).copied()
    }

    pub fn pointer(&self, object: ObjectId, offset: u64) -> Pointer {
        let address = self[object].address.wrapping_add(offset);
        Pointer { address, object, basis: Basis::default() }
    }

    pub(super) fn begin_run(&mut self) {
        self.inherited = self.objects.len();
    }

    /// Whether it was there before the run, so that its address is an input and no choice.
    pub fn is_inherited(&self, id: ObjectId) -> bool {
        id.index() < self.inherited
    }

    pub(super) fn expose(&mut self, id: ObjectId) {
        if self.get(id).is_some_and(|object| object.is_alive && !object.is_exposed) {
            self[id].is_exposed = true;
            self.exposed.insert(self[id].address, id);
        }
    }

    /// A pointer as it is, or the one that an address without provenance stands for.
    #[inline]
    pub fn resolve(&self, value: &Value) -> Option<Pointer> {
        match *value {
            Value::Pointer(pointer) => Some(pointer),
            Value::Bits(address) => self.at(address),
            _ => None,
        }
    }

    /// Whether `address` leads to so many bytes of a living object.
    pub(super) fn has_room(&self, address: &Value, size: u64) -> bool {
        self.resolve(address).is_some_and(|pointer| {
            let object = self.get(pointer.object).filter(|object| object.is_alive);
            object.is_some_and(|it| it.holds(pointer.address.wrapping_sub(it.address), size))
        })
    }

    /// The objects on the heap that are alive, and that no global leads to.
    pub(super) fn leaks(&self) -> impl Iterator<Item = &Object> {
        let mut is_reached: Vec<_> =
            self.objects.iter().map(|it| it.storage == Storage::Global).collect();
        let mut open: Vec<_> =
            self.objects.iter().filter(|it| it.storage == Storage::Global).collect();
        while let Some(object) = open.pop() {
            for byte in &object.bytes {
                if let Byte::Pointer { object, .. } = *byte
                    && let Some(target) = self.get(object)
                    && !std::mem::replace(&mut is_reached[object.index()], true)
                {
                    open.push(target);
                }
            }
        }
        self.objects.iter().filter(move |it| {
            it.is_alive && it.storage == Storage::Heap && !is_reached[it.id.index()]
        })
    }

    /// The exposed object that `address` is in, or at the end of.
    pub(super) fn at(&self, address: u64) -> Option<Pointer> {
        let (start, &object) = self.exposed.range(..=address).next_back()?;
        (address - start <= self[object].size).then(|| self.pointer(object, address - start))
    }

    /// The bytes at `offset`, which the object has, to be written.
    #[inline]
    pub(super) fn bytes_mut(
        &mut self,
        id: ObjectId,
        offset: u64,
        size: u64,
    ) -> Result<&mut [Byte]> {
        let (end, length) = (offset + size, self[id].bytes.len() as u64);
        if end > length {
            let grown = end.max(self[id].size.min(32));
            self.claim(grown - length)?;
            let object = &mut self[id];
            object.bytes.resize(grown as usize, object.fill);
        }
        Ok(&mut self[id].bytes[offset as usize..end as usize])
    }

    /// A copy of the bytes at `offset`, which the object has.
    pub(super) fn read(&self, id: ObjectId, offset: u64, size: u64) -> Result<Vec<Byte>> {
        if size > MAX_BYTES {
            return Err(too_much());
        }
        let object = &self[id];
        Ok((offset..offset + size).map(|at| object.byte(at)).collect())
    }
}

/// The first odd multiple of `align` from `address` on, so that a claim of more alignment is found out.
fn aligned(address: u64, align: u64) -> u64 {
    let align = align.clamp(1, 1 << 32).next_power_of_two();
    address.saturating_add(align - 1) & !(align - 1) | align
}

impl Index<ObjectId> for Memory {
    type Output = Object;

    #[inline]
    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.index()]
    }
}

impl IndexMut<ObjectId> for Memory {
    #[inline]
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.index()]
    }
}
