//! The attributes of a parameter, a result, a function or a call.
//!
//! Those that only steer inlining, instrumentation or the back end (`noinline`, `uwtable`, `inreg`) are
//! dropped, as they do not bear on what the code computes. One that is not known is kept, and so is the
//! number of a group that the text lacks: see [`Attributes::is_complete`].

use std::sync::Arc;

use compact_str::CompactString;

use super::{Bits, Type};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// Those of its groups included.
    pub flags: Attr,
    pub(in crate::dialect::llvm) own: Vec<Attribute>,
    pub(in crate::dialect::llvm) groups: Vec<Arc<Attributes>>,
}

bitflags::bitflags! {
    /// The attributes that are one word. `readnone`, `readonly` and `writeonly` are flags on a parameter;
    /// on a function, ask [`Attributes::memory`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attr: u64 {
        const NOUNDEF = 1 << 0;
        const NONNULL = 1 << 1;
        const NOALIAS = 1 << 2;
        const READNONE = 1 << 3;
        const READONLY = 1 << 4;
        const WRITEONLY = 1 << 5;
        const RETURNED = 1 << 6;
        const SIGNEXT = 1 << 7;
        const ZEROEXT = 1 << 8;
        const IMMARG = 1 << 9;
        const WRITABLE = 1 << 10;
        const DEAD_ON_UNWIND = 1 << 11;
        const DEAD_ON_RETURN = 1 << 12;
        const ALLOCALIGN = 1 << 13;
        const ALLOCPTR = 1 << 14;
        const SWIFTERROR = 1 << 15;
        const NOUNWIND = 1 << 16;
        const WILLRETURN = 1 << 17;
        const NORETURN = 1 << 18;
        const MUSTPROGRESS = 1 << 19;
        const NOFREE = 1 << 20;
        const NOSYNC = 1 << 21;
        const NORECURSE = 1 << 22;
        const NOCALLBACK = 1 << 23;
        const SPECULATABLE = 1 << 24;
        const CONVERGENT = 1 << 25;
        const STRICTFP = 1 << 26;
        const RETURNS_TWICE = 1 << 27;
        const NODUPLICATE = 1 << 28;
        const BUILTIN = 1 << 29;
        const NOBUILTIN = 1 << 30;
        const NULL_POINTER_IS_VALID = 1 << 31;
        const OPTNONE = 1 << 32;
        const NAKED = 1 << 33;
        const PRESPLITCOROUTINE = 1 << 34;
        const NOCREATEUNDEFORPOISON = 1 << 35;
        const INREG = 1 << 36;
        const NEST = 1 << 37;
        const SWIFTSELF = 1 << 38;
        const SWIFTASYNC = 1 << 39;

        /// How a value is passed, on which a caller and its callee have to agree.
        const ABI = Self::SIGNEXT.bits() | Self::ZEROEXT.bits() | Self::INREG.bits()
            | Self::NEST.bits() | Self::SWIFTSELF.bits() | Self::SWIFTASYNC.bits()
            | Self::SWIFTERROR.bits();
    }
}

/// An attribute that is more than a flag.
#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Align(u64),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    /// Old versions of LLVM leave the type of these two out.
    StructReturn(Option<Type>),
    ByValue(Option<Type>),
    ByReference(Type),
    InAlloca(Option<Type>),
    Preallocated(Type),
    ElementType(Type),
    /// From the first up to but not including the second, and it may wrap.
    Range(Box<(Bits, Bits)>),
    /// The classes that the float is not in, as the mask of `llvm.is.fpclass`.
    NoFloatClass(u16),
    /// Also stands for `nocapture`.
    Captures {
        returned: Captures,
        otherwise: Captures,
    },
    /// Ranges of bytes that are written before they are read.
    Initializes(Vec<(i64, i64)>),
    /// Also stands for `argmemonly` and the like.
    Memory(Memory),
    /// The parameters that give the size and the count.
    AllocSize(u32, Option<u32>),
    AllocKind(CompactString),
    VScaleRange(u32, Option<u32>),
    /// `"key"="value"`
    String(CompactString, CompactString),
    /// With its name.
    Unknown(CompactString),
    /// `#7`, where the text has no `attributes #7`.
    MissingGroup(u32),
}

bitflags::bitflags! {
    /// What of a pointer may outlive a call.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Captures: u8 {
        const ADDRESS_IS_NULL = 0b0001;
        const ADDRESS = 0b0011;
        const READ_PROVENANCE = 0b0100;
        const PROVENANCE = 0b1100;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// What may be done to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// What the pointers among the operands point into.
    pub arguments: ModRef,
    /// What no code of this module can reach.
    pub inaccessible: ModRef,
    /// All the rest, `errno` included.
    pub other: ModRef,
}

impl Memory {
    pub const NONE: Memory = Memory::everywhere(ModRef::empty());
    pub const ANY: Memory = Memory::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> Memory {
        Memory { arguments: access, inaccessible: access, other: access }
    }

    pub const fn of_arguments(access: ModRef) -> Memory {
        Memory { arguments: access, ..Memory::NONE }
    }

    /// What both allow.
    pub fn intersection(self, other: Memory) -> Memory {
        Memory {
            arguments: self.arguments & other.arguments,
            inaccessible: self.inaccessible & other.inaccessible,
            other: self.other & other.other,
        }
    }

    pub fn reads(self) -> bool {
        (self.arguments | self.inaccessible | self.other).contains(ModRef::READ)
    }

    pub fn writes(self) -> bool {
        (self.arguments | self.inaccessible | self.other).contains(ModRef::WRITE)
    }
}

impl Attributes {
    pub fn has(&self, any_of: Attr) -> bool {
        self.flags.intersects(any_of)
    }

    /// All that are not flags, those of its groups included.
    pub fn iter(&self) -> impl Iterator<Item = &Attribute> {
        self.own.iter().chain(self.groups.iter().flat_map(|group| &group.own))
    }

    /// Adds those of `other`, as a declaration's hold at each call.
    pub fn extend(&mut self, other: &Attributes) {
        self.flags |= other.flags;
        self.own.extend_from_slice(&other.own);
        self.groups.extend_from_slice(&other.groups);
    }

    /// No group is missing, and no attribute is unknown.
    pub fn is_complete(&self) -> bool {
        !self.iter().any(|it| matches!(it, Attribute::Unknown(_) | Attribute::MissingGroup(_)))
    }

    pub fn lacks_a_group(&self) -> bool {
        self.iter().any(|it| matches!(it, Attribute::MissingGroup(_)))
    }

    pub fn align(&self) -> Option<u64> {
        self.iter()
            .filter_map(|it| if let Attribute::Align(n) = it { Some(*n) } else { None })
            .max()
    }

    /// How many bytes are sure to be there.
    pub fn dereferenceable(&self) -> u64 {
        let bytes = |it: &Attribute| if let Attribute::Dereferenceable(n) = it { *n } else { 0 };
        self.iter().map(bytes).max().unwrap_or(0)
    }

    pub fn is_struct_return(&self) -> bool {
        self.iter().any(|it| matches!(it, Attribute::StructReturn(_)))
    }

    pub fn is_by_value(&self) -> bool {
        self.iter().any(|it| matches!(it, Attribute::ByValue(_)))
    }

    /// The type in `sret(…)`, `byval(…)` or the like.
    pub fn pointee(&self) -> Option<&Type> {
        self.iter().find_map(|it| match it {
            Attribute::StructReturn(ty) | Attribute::ByValue(ty) | Attribute::InAlloca(ty) => {
                ty.as_ref()
            }
            Attribute::ByReference(ty) | Attribute::Preallocated(ty) => Some(ty),
            _ => None,
        })
    }

    /// What of a pointer may escape, through the result or otherwise.
    pub fn captures(&self) -> Captures {
        self.iter().fold(Captures::all(), |so_far, it| match it {
            Attribute::Captures { returned, otherwise } => so_far & (*returned | *otherwise),
            _ => so_far,
        })
    }

    /// What may be done through a parameter.
    pub fn access(&self) -> ModRef {
        let mut access = ModRef::all();
        access.set(ModRef::READ, !self.has(Attr::READNONE | Attr::WRITEONLY));
        access.set(ModRef::WRITE, !self.has(Attr::READNONE | Attr::READONLY));
        access
    }

    /// What a function or a call may do to memory, in the old spelling or the new.
    pub fn memory(&self) -> Memory {
        self.iter().fold(Memory::everywhere(self.access()), |so_far, it| match it {
            Attribute::Memory(memory) => so_far.intersection(*memory),
            _ => so_far,
        })
    }

    /// The value of `"key"`, which is empty if it has none.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|it| match it {
            Attribute::String(name, value) if name == key => Some(value.as_str()),
            _ => None,
        })
    }
}
