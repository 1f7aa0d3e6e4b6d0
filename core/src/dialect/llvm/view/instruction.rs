//! One instruction, with all its operands and flags.

use smallvec::SmallVec;

use super::{Call, Callee, Metadata, Operand, Type, keywords};
use crate::ir::BlockId;

#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    Binary {
        op: BinaryOp,
        flags: Flags,
        left: Operand,
        right: Operand,
    },
    /// `fneg`
    Negate {
        flags: Flags,
        value: Operand,
    },
    IntCompare {
        predicate: IntPredicate,
        flags: Flags,
        left: Operand,
        right: Operand,
    },
    FloatCompare {
        predicate: FloatPredicate,
        flags: Flags,
        left: Operand,
        right: Operand,
    },
    Cast {
        op: CastOp,
        flags: Flags,
        value: Operand,
        to: Type,
    },
    Select {
        flags: Flags,
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    Freeze {
        value: Operand,
    },
    Phi {
        flags: Flags,
        ty: Type,
        incoming: Vec<(Operand, BlockId)>,
    },

    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    ShuffleVector {
        left: Operand,
        right: Operand,
        mask: Operand,
    },
    ExtractValue {
        aggregate: Operand,
        indices: SmallVec<[u32; 4]>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: SmallVec<[u32; 4]>,
    },

    Alloca {
        ty: Type,
        count: Option<Operand>,
        align: Option<u64>,
        address_space: u32,
    },
    Load {
        ty: Type,
        pointer: Operand,
        access: Access,
    },
    Store {
        value: Operand,
        pointer: Operand,
        access: Access,
    },
    /// The first index steps over whole values of type `source`, and the others go into it.
    GetElementPtr {
        flags: Flags,
        source: Type,
        base: Operand,
        indices: SmallVec<[Operand; 2]>,
    },
    Fence {
        ordering: Ordering,
    },
    CompareExchange {
        pointer: Operand,
        expected: Operand,
        new: Operand,
        access: Access,
        on_failure: Ordering,
        is_weak: bool,
    },
    /// `atomicrmw`
    AtomicUpdate {
        op: AtomicOp,
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    VaArg {
        list: Operand,
        ty: Type,
    },

    Call(Box<Call>),
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBranch {
        call: Box<Call>,
        normal: BlockId,
        indirect: Vec<BlockId>,
    },

    Return {
        value: Option<Operand>,
    },
    Jump {
        to: BlockId,
    },
    Branch {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(Operand, BlockId)>,
    },
    IndirectBranch {
        address: Operand,
        targets: Vec<BlockId>,
    },
    Unreachable,

    LandingPad {
        ty: Type,
        is_cleanup: bool,
        clauses: Vec<Clause>,
    },
    Resume {
        value: Operand,
    },
    /// The five ops of funclets. Where `unwind` is none, they unwind to the caller.
    CatchSwitch {
        parent: Operand,
        handlers: Vec<BlockId>,
        unwind: Option<BlockId>,
    },
    CatchPad {
        parent: Operand,
        arguments: Vec<Operand>,
    },
    CleanupPad {
        parent: Operand,
        arguments: Vec<Operand>,
    },
    CatchReturn {
        pad: Operand,
        to: BlockId,
    },
    CleanupReturn {
        pad: Operand,
        unwind: Option<BlockId>,
    },

    /// A debug record, or a call of `llvm.dbg.*`. The arguments start with the value or address, the
    /// variable and the expression.
    Debug {
        kind: DebugKind,
        arguments: Vec<Metadata>,
    },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Always comes with [`Flags::NUSW`].
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        /// Its argument is not kept.
        const INRANGE = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const REASSOC = 1 << 15;
        /// All seven flags of fast math.
        const FAST = 0x7f << 9;
    }
}

/// How memory is read or written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// Where there is none, the type's own holds.
    pub align: Option<u64>,
    pub is_volatile: bool,
    /// Only an atomic access has one.
    pub ordering: Option<Ordering>,
    /// It is atomic only among some threads, by its `syncscope`.
    pub is_scoped: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    /// The type's descriptor, or null for any exception.
    Catch(Operand),
    /// An array of descriptors.
    Filter(Operand),
}

keywords! {
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
        SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or",
        Xor = "xor", FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }
}

keywords! {
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keywords! {
    /// In LLVM's order: as a number, bits 0 to 3 say whether it holds for equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge",
        Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire",
        Release = "release", AcquireRelease = "acq_rel", Sequential = "seq_cst",
    }
}

keywords! {
    AtomicOp {
        Exchange = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or",
        Xor = "xor", Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
        USubSat = "usub_sat", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl AtomicOp {
    pub fn is_float(self) -> bool {
        use AtomicOp::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum)
    }
}

keywords! {
    DebugKind {
        Value = "value", Declare = "declare", DeclareValue = "declare_value", Assign = "assign",
        Label = "label", Address = "addr",
    }
}

impl Instruction {
    /// The call in a `call`, an `invoke` or a `callbr`.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBranch { call, .. } => {
                Some(call)
            }
            _ => None,
        }
    }

    /// Visits the operands in the order of the text, but not what is inside a constant or metadata.
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Operand)) {
        use Instruction::*;
        match self {
            Negate { value: a, .. }
            | Cast { value: a, .. }
            | Freeze { value: a }
            | ExtractValue { aggregate: a, .. }
            | Load { pointer: a, .. }
            | VaArg { list: a, .. }
            | Branch { condition: a, .. }
            | IndirectBranch { address: a, .. }
            | Resume { value: a }
            | CatchSwitch { parent: a, .. }
            | CatchReturn { pad: a, .. }
            | CleanupReturn { pad: a, .. } => visit(a),
            Binary { left: a, right: b, .. }
            | IntCompare { left: a, right: b, .. }
            | FloatCompare { left: a, right: b, .. }
            | ExtractElement { vector: a, index: b }
            | InsertValue { aggregate: a, element: b, .. }
            | Store { value: a, pointer: b, .. }
            | AtomicUpdate { pointer: a, value: b, .. } => [a, b].into_iter().for_each(visit),
            Select { condition: a, if_true: b, if_false: c, .. }
            | InsertElement { vector: a, element: b, index: c }
            | ShuffleVector { left: a, right: b, mask: c }
            | CompareExchange { pointer: a, expected: b, new: c, .. } => {
                [a, b, c].into_iter().for_each(visit)
            }
            Alloca { count: a, .. } | Return { value: a } => a.iter().for_each(visit),
            Phi { incoming, .. } => incoming.iter().for_each(|entry| visit(&entry.0)),
            GetElementPtr { base, indices, .. } => {
                visit(base);
                indices.iter().for_each(visit);
            }
            CatchPad { parent, arguments } | CleanupPad { parent, arguments } => {
                visit(parent);
                arguments.iter().for_each(visit);
            }
            Switch { value, cases, .. } => {
                visit(value);
                cases.iter().for_each(|case| visit(&case.0));
            }
            Call(call) | Invoke { call, .. } | CallBranch { call, .. } => {
                if let Callee::Pointer(pointer) = &call.callee {
                    visit(pointer);
                }
                call.arguments.iter().for_each(|argument| visit(&argument.operand));
                call.bundles.iter().flat_map(|bundle| &bundle.operands).for_each(visit);
            }
            LandingPad { clauses, .. } => {
                clauses.iter().for_each(|(Clause::Catch(a) | Clause::Filter(a))| visit(a))
            }
            Fence { .. } | Jump { .. } | Unreachable | Debug { .. } => {}
        }
    }
}
