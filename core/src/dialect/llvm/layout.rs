//! Sizes, alignments and offsets, by the module's `target datalayout`. All are in bytes unless they say so.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Module;
use super::view::Type;

/// Types may hold each other this deep. One that holds itself has no size.
const MAX_DEPTH: u32 = 200;

#[derive(Clone, Debug)]
pub struct DataLayout {
    pub is_big_endian: bool,
    /// The address space of functions.
    pub program_space: u32,
    /// Alignments by width in bits.
    integers: BTreeMap<u64, u64>,
    floats: BTreeMap<u64, u64>,
    vectors: BTreeMap<u64, u64>,
    aggregate_align: u64,
    pointers: BTreeMap<u32, PointerLayout>,
    non_integral: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    /// The width that offsets are computed in.
    pub index_bits: u32,
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// What a store writes.
    pub store_size: u64,
    /// With the padding up to the next element of an array: what `alloca` and `getelementptr` count in.
    pub size: u64,
    pub align: u64,
}

impl Layout {
    /// From one element to the next. The lanes of a vector have no padding between them.
    pub fn stride(self, is_lane: bool) -> u64 {
        if is_lane { self.store_size } else { self.size }
    }
}

#[derive(Debug)]
pub struct StructLayout {
    pub layout: Layout,
    pub offsets: Vec<u64>,
}

impl DataLayout {
    /// What `spelling` does not mention, or is not understood, keeps LLVM's default.
    pub(super) fn new(spelling: &str) -> DataLayout {
        let mut layout = DataLayout {
            is_big_endian: false,
            program_space: 0,
            integers: [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: [(16, 2), (32, 4), (64, 8), (128, 16)].into(),
            vectors: [(64, 8), (128, 16)].into(),
            aggregate_align: 1,
            pointers: [(0, PointerLayout { bits: 64, index_bits: 64, align: 8 })].into(),
            non_integral: Vec::new(),
        };
        spelling.split('-').for_each(|part| layout.specify(part));
        layout
    }

    fn specify(&mut self, part: &str) {
        let (letters, numbers) =
            part.split_at(part.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(part.len()));
        let numbers: Vec<u32> = numbers.split(':').map(|it| it.parse().unwrap_or(0)).collect();
        let bytes = |bits: u32| u64::from(bits / 8).max(1);
        match (letters, &numbers[..]) {
            ("E", _) => self.is_big_endian = true,
            ("P", &[space]) => self.program_space = space,
            ("ni", [_, spaces @ ..]) => self.non_integral.extend(spaces),
            ("a", &[_, align, ..]) => self.aggregate_align = bytes(align),
            ("i", &[bits, align, ..]) => _ = self.integers.insert(bits.into(), bytes(align)),
            ("f", &[bits, align, ..]) => _ = self.floats.insert(bits.into(), bytes(align)),
            ("v", &[bits, align, ..]) => _ = self.vectors.insert(bits.into(), bytes(align)),
            (_, &[space, bits, align, ..]) if letters.starts_with('p') && bits > 0 => {
                let index_bits = numbers.get(4).copied().filter(|&n| n > 0).unwrap_or(bits);
                self.pointers
                    .insert(space, PointerLayout { bits, index_bits, align: bytes(align) });
                if letters.contains(['u', 'e']) {
                    self.non_integral.push(space);
                }
            }
            _ => {}
        }
    }

    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        *self.pointers.get(&address_space).unwrap_or(&self.pointers[&0])
    }

    /// The bits of such a pointer may change, as when a collector moves its object.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral.contains(&address_space)
    }

    /// The width of a number, a pointer, or a vector of fixed length.
    pub fn bits(&self, ty: &Type) -> Option<u64> {
        match *ty {
            Type::Pointer(space) => Some(self.pointer(space).bits.into()),
            Type::Vector { length, is_scalable: false, ref element } => {
                self.bits(element)?.checked_mul(length.into())
            }
            _ => ty.bits().map(u64::from),
        }
    }

    fn primitive(&self, ty: &Type) -> Option<Layout> {
        let bits = self.bits(ty)?;
        let store_size = bits.div_ceil(8);
        let listed = match *ty {
            Type::Pointer(space) => Some(self.pointer(space).align),
            // An odd width goes by the next that is listed, or else by the widest.
            Type::Int(_) => {
                let wider = self.integers.range(bits..).next();
                wider.or(self.integers.last_key_value()).map(|entry| *entry.1)
            }
            Type::Float(_) => self.floats.get(&bits).copied(),
            _ => self.vectors.get(&bits).copied(),
        };
        let align = listed.unwrap_or(store_size.next_power_of_two());
        Some(Layout { store_size, size: store_size.checked_next_multiple_of(align)?, align })
    }
}

/// Each is none for a type without a fixed size: one that is scalable, opaque, undefined or too large.
impl Module<'_> {
    pub fn layout(&self, ty: &Type) -> Option<Layout> {
        self.layout_within(ty, MAX_DEPTH)
    }

    pub fn struct_layout(&self, ty: &Type) -> Option<Arc<StructLayout>> {
        self.struct_layout_within(ty, MAX_DEPTH)
    }

    pub fn field_offset(&self, ty: &Type, field: usize) -> Option<u64> {
        self.struct_layout(ty)?.offsets.get(field).copied()
    }

    fn layout_within(&self, ty: &Type, depth: u32) -> Option<Layout> {
        let depth = depth.checked_sub(1)?;
        match ty {
            Type::Array { length, element } => {
                let element = self.layout_within(element, depth)?;
                let size = element.size.checked_mul(*length)?;
                Some(Layout { store_size: size, size, align: element.align })
            }
            Type::Struct(_) | Type::Named(_) => Some(self.struct_layout_within(ty, depth)?.layout),
            _ => self.data_layout().primitive(ty),
        }
    }

    fn struct_layout_within(&self, ty: &Type, depth: u32) -> Option<Arc<StructLayout>> {
        let cache = if let Type::Named(name) = ty { self.layout_cache(name) } else { None };
        if let Some(known) = cache.and_then(|cache| cache.get()) {
            return Some(known.clone());
        }

        let body = self.fields(ty)?;
        let mut offsets = Vec::with_capacity(body.fields.len());
        let (mut end, mut align) = (0_u64, 1);
        for field in &body.fields {
            let field = self.layout_within(field, depth)?;
            let field_align = if body.is_packed { 1 } else { field.align };
            let offset = end.checked_next_multiple_of(field_align)?;
            offsets.push(offset);
            end = offset.checked_add(field.size)?;
            align = align.max(field_align);
        }

        let store_size = end.checked_next_multiple_of(align)?;
        if !body.is_packed {
            align = align.max(self.data_layout().aggregate_align);
        }
        let layout =
            Layout { store_size, size: store_size.checked_next_multiple_of(align)?, align };
        let whole = Arc::new(StructLayout { layout, offsets });
        Some(cache.map_or(&whole, |cache| cache.get_or_init(|| whole.clone())).clone())
    }
}
