//! One input, as plain data: the arguments, memory at the start, and what callees do. The search draws one,
//! the solver proposes one, and shrinking edits one.

use num_bigint::BigUint;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// The scalars of each argument.
    pub arguments: Vec<Vec<Given>>,
    pub regions: Vec<Region>,
    /// What memory holds besides zeros and the initializers of globals. A later one wins.
    pub contents: Vec<Write>,
    /// For the first calls that the outside notices, in their order.
    pub answers: Vec<Answer>,
    /// Decides the results of all other calls. Zero makes them zero.
    pub seed: u64,
    pub may_run_out_of_memory: bool,
}

/// One scalar.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// Also the bits of a float, or a pointer that points into nothing.
    Number(BigUint),
    Undef,
    Poison,
    Pointer(Target, u64),
}

/// What an offset counts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// One of the pair's globals.
    Global(usize),
    Region(usize),
    /// A pointer that a callee was given. Only so can an object of the function's own be named in both
    /// versions.
    Passed {
        call: usize,
        argument: usize,
    },
}

/// An object of the caller's.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub address: u64,
    pub size: u64,
    pub is_on_heap: bool,
    pub is_constant: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub target: Target,
    pub offset: u64,
    /// In bytes, up to eight.
    pub size: u64,
    pub value: Given,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub leaves: Leaving,
    /// None leaves it to the seed.
    pub result: Option<Vec<Given>>,
    pub writes: Vec<Write>,
}

/// How a call ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Leaving {
    #[default]
    Returns,
    Unwinds,
    Exits,
}

impl Region {
    /// Large enough for most code, and small enough to be compared byte by byte.
    pub const SIZE: u64 = 4096;

    /// Where region `index` lies if nothing asks for another place, given the width of a pointer.
    pub fn home(index: usize, width: u32) -> u64 {
        let quarter = 1_u64 << (width.clamp(8, 32) - 2);
        quarter / 2 + index as u64 * (quarter / 512).max(256)
    }

    pub fn plain(index: usize, width: u32) -> Region {
        let size = if width < 32 { 128 } else { Region::SIZE };
        Region { address: Region::home(index, width), size, is_on_heap: false, is_constant: false }
    }
}

impl Given {
    pub const ZERO: Given = Given::Number(BigUint::ZERO);
}

impl Input {
    /// Moves the arguments that point into a region, and what it holds, until the lowest is at its start.
    pub fn rebase(&mut self, region: usize) {
        let target = Target::Region(region);
        let pointers = self.arguments.iter_mut().flatten().filter_map(|given| match given {
            Given::Pointer(own, offset) if *own == target => Some(offset),
            _ => None,
        });
        let pointers: Vec<&mut u64> = pointers.collect();
        let Some(lowest) = pointers.iter().map(|offset| **offset).min() else { return };
        pointers.into_iter().for_each(|offset| *offset -= lowest);

        self.contents.retain(|write| write.target != target || write.offset >= lowest);
        self.contents
            .iter_mut()
            .filter(|write| write.target == target)
            .for_each(|it| it.offset -= lowest);
    }
}
