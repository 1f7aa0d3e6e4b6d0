//! What both versions are given: arguments, objects, and the answers of the functions that they call.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::memory::{Memory, Place, reachable_object};
use super::value::{
    FIRST_GLOBAL, INDEX_BITS, Lane, NO_OBJECT, PARAMETER_BITS, Pointer, Scalar, scalars,
};
use super::{Bounds, Encoded, unsupported};
use crate::compare::circuit::{Bit, Circuit, FALSE, TRUE, Taint, Word, number, zero_extend};
use crate::compare::pair::Pair;
use crate::compare::symbols::GlobalUse;
use crate::dialect::llvm::view::Attr;

/// An object that exists before the call.
#[derive(Clone)]
pub struct Facts {
    pub address: Word,
    pub size: Word,
    pub is_constant: Bit,
    pub is_on_heap: Bit,
    /// The text does not say how it is aligned, so it is aligned enough.
    pub is_aligned: Bit,
}

impl Facts {
    pub fn select(c: &Circuit, condition: Bit, then: &Facts, otherwise: &Facts) -> Facts {
        Facts {
            address: c.select(condition, &then.address, &otherwise.address),
            size: c.select(condition, &then.size, &otherwise.size),
            is_constant: c.mux(condition, then.is_constant, otherwise.is_constant),
            is_on_heap: c.mux(condition, then.is_on_heap, otherwise.is_on_heap),
            is_aligned: c.mux(condition, then.is_aligned, otherwise.is_aligned),
        }
    }

    pub fn nothing(width: usize) -> Facts {
        let zero = number(0, width);
        let (address, size) = (zero.clone(), zero);
        Facts { address, size, is_constant: FALSE, is_on_heap: FALSE, is_aligned: FALSE }
    }

    /// It is not at null, and does not wrap around.
    pub fn is_placed(&self, c: &Circuit) -> Bit {
        c.and(!c.is_zero(&self.address), !c.add_overflows(false, &self.address, &self.size))
    }

    pub fn is_apart_from(&self, c: &Circuit, other: &Facts) -> Bit {
        let is_below =
            |a: &Facts, b: &Facts| !c.unsigned_less(&b.address, &c.add(&a.address, &a.size));
        c.or(is_below(self, other), is_below(other, self))
    }
}

pub struct Object {
    /// Its number. Where two have the same, the first counts.
    pub index: Word,
    pub facts: Facts,
    /// It may share its address with another.
    pub may_overlap: bool,
}

/// A lane of an argument.
pub struct Argument {
    pub scalar: Scalar,
    pub lane: Lane,
    pub is_undef: Bit,
}

/// What a function that is not looked into gives for each key.
type Table = Vec<(Word, Word)>;

pub struct Outside<'a> {
    pub c: &'a Circuit,
    /// That of an address.
    pub width: usize,
    pub memory: Memory<'a>,
    pub arguments: Vec<Vec<Argument>>,
    /// Null and wild pointers have the first two, and the globals follow.
    pub objects: Vec<Object>,
    pub globals: &'a [GlobalUse],
    tables: FxHashMap<(CompactString, usize, usize), Table>,
    /// Where the objects that the function makes are, by number and alignment.
    local_addresses: FxHashMap<(u128, u64), Word>,
    /// Where pointers were loaded from.
    pub pointer_places: Vec<Place>,
    /// Something depends on how the addresses of two objects relate.
    pub addresses_matter: bool,
    /// Only then may either version have an allocation fail.
    pub may_run_out: Bit,
    pub is_big_endian: bool,
}

impl<'a> Outside<'a> {
    pub fn new(c: &'a Circuit, pair: &'a Pair<'a>, bounds: Bounds) -> Encoded<Self> {
        let module = pair.before.module;
        let width = (module.data_layout().pointer(0).bits as usize).clamp(16, 64);
        let mut outside = Outside {
            c,
            width,
            memory: Memory::new(c, width, 4 * bounds.gates),
            arguments: Vec::new(),
            objects: Vec::new(),
            globals: &pair.globals,
            tables: FxHashMap::default(),
            local_addresses: FxHashMap::default(),
            pointer_places: Vec::new(),
            addresses_matter: false,
            may_run_out: c.variable(Taint::INPUT),
            is_big_endian: module.data_layout().is_big_endian,
        };
        if pair.globals.len() > 1 << (INDEX_BITS - 1) {
            return unsupported("so many globals");
        }

        for index in NO_OBJECT..FIRST_GLOBAL {
            let (index, facts) = (number(index, INDEX_BITS), Facts::nothing(width));
            outside.objects.push(Object { index, facts, may_overlap: true });
        }
        for (index, global) in (FIRST_GLOBAL..).zip(&pair.globals) {
            let any_size = || zero_extend(&c.variables(width - 1, Taint::INPUT), width);
            let size = match global.size {
                _ if global.is_function => number(0, width),
                _ if global.home.is_none() => number(1 << (width / 2 - 1), width),
                Some(size) => number(size.into(), width),
                None => any_size(),
            };
            let facts = Facts {
                address: aligned_address(c, width, global.align),
                size,
                is_constant: global.is_constant.into(),
                is_on_heap: FALSE,
                is_aligned: global.home.is_none().into(),
            };
            let may_overlap = global.may_share_address;
            outside.objects.push(Object { index: number(index, INDEX_BITS), facts, may_overlap });
        }

        for parameter in &pair.before.header.parameters {
            let may_be = |may: bool| if may { c.variable(Taint::INPUT) } else { FALSE };
            let is_loose = !parameter.attributes.has(Attr::NOUNDEF);
            let lanes = scalars(module, &parameter.ty)?.into_iter().map(|scalar| {
                let bits = c.variables(free_width(scalar), Taint::INPUT);
                let lane = Lane { bits: from_free(c, scalar, &bits, 0), poison: may_be(is_loose) };
                Argument { scalar, lane, is_undef: may_be(is_loose && bounds.has_undef_arguments) }
            });
            outside.arguments.push(lanes.collect());
        }
        Ok(outside)
    }

    pub fn global(&self, name: &str) -> Option<u128> {
        let index = self.globals.iter().position(|global| global.name == name)?;
        Some(FIRST_GLOBAL + index as u128)
    }

    pub fn facts(&mut self, index: &[Bit]) -> Facts {
        let (c, width) = (self.c, self.width);
        if self.objects.iter().all(|object| object.index != index) {
            let fresh = self.memory.fresh(2 * width + 1, index);
            let facts = Facts {
                address: fresh[..width].to_vec(),
                size: zero_extend(&fresh[width..2 * width - 1], width),
                is_constant: fresh[2 * width - 1],
                is_on_heap: c.and(fresh[2 * width], !fresh[2 * width - 1]),
                is_aligned: FALSE,
            };
            self.objects.push(Object { index: index.to_vec(), facts, may_overlap: false });
        }

        let last = self.objects.iter().position(|object| object.index == index).unwrap_or(0);
        let earlier = self.objects[..last].iter().rev();
        earlier.fold(self.objects[last].facts.clone(), |later, object| {
            match c.equal(&object.index, index) {
                FALSE => later,
                same => Facts::select(c, same, &object.facts, &later),
            }
        })
    }

    /// Both versions have their objects of one number at one address, which is a choice that the earlier
    /// one has.
    pub fn local_address(&mut self, object: u128, align: u64) -> Word {
        let address = self.local_addresses.entry((object, align));
        address.or_insert_with(|| aligned_address(self.c, self.width, align)).clone()
    }

    /// `width` bits that depend on nothing but `function` and `key`.
    pub fn answer(&mut self, function: &str, key: &[Bit], width: usize) -> Word {
        let c = self.c;
        let table = self.tables.entry((function.into(), key.len(), width)).or_default();
        let last = table.iter().position(|known| known.0 == key).unwrap_or_else(|| {
            table.push((key.to_vec(), self.memory.fresh(width, key)));
            table.len() - 1
        });
        table[..last].iter().rev().fold(table[last].1.clone(), |later, known| {
            c.select(c.equal(&known.0, key), &known.1, &later)
        })
    }

    /// What holds of the objects on every machine. `locals` are those that are apart from all others.
    pub fn is_possible(&self, locals: [&[(Bit, Facts)]; 2]) -> Bit {
        let c = self.c;
        let objects = &self.objects[FIRST_GLOBAL as usize..];
        let mut holds = c.all(objects.iter().map(|object| object.facts.is_placed(c)));
        if !self.addresses_matter {
            return holds;
        }

        // To leave some out only costs proofs.
        const MAX_APART: usize = 10;
        let apart = objects.iter().filter(|object| !object.may_overlap).take(MAX_APART);
        let given: Vec<_> = apart.map(|object| (TRUE, object.facts.clone())).collect();
        for locals in locals {
            let all: Vec<_> = given.iter().chain(locals.iter().take(MAX_APART)).collect();
            for (index, (exists, facts)) in all.iter().enumerate() {
                for (other_exists, other) in &all[..index] {
                    let both = c.and(*exists, *other_exists);
                    holds = c.and(holds, c.implies(both, facts.is_apart_from(c, other)));
                }
            }
        }
        holds
    }
}

fn aligned_address(c: &Circuit, width: usize, align: u64) -> Word {
    let zeros = (align.max(1).ilog2() as usize).min(width - 1);
    [number(0, zeros), c.variables(width - zeros, Taint::INPUT)].concat()
}

/// How many free bits give any value of the type.
pub fn free_width(scalar: Scalar) -> usize {
    scalar.width() + if let Scalar::Pointer(_) = scalar { INDEX_BITS + 1 } else { 0 }
}

/// The value that free `bits` stand for. A pointer may point to the first `locals` that others can reach.
pub fn from_free(c: &Circuit, scalar: Scalar, bits: &[Bit], locals: usize) -> Word {
    let Scalar::Pointer(width) = scalar else { return bits.to_vec() };
    let object = reachable_object(c, &bits[width..], locals);
    Pointer { offset: &[], object: &object, parameter: &[FALSE; PARAMETER_BITS] }.at(&bits[..width])
}
