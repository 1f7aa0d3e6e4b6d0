//! The intrinsics that are known by name. LLVM gives them their attributes whatever the text declares,
//! and needs no declaration, so what they do to memory is listed here.

use super::{Memory, ModRef, keywords};

keywords! {
    /// Without `llvm.` and the types that it is overloaded for.
    Intrinsic {
        // Those that only compute come first, up to `ExpectWithProbability`.
        Abs = "abs", Smax = "smax", Smin = "smin", Umax = "umax", Umin = "umin", Scmp = "scmp",
        Ucmp = "ucmp", Bswap = "bswap", Bitreverse = "bitreverse", Ctpop = "ctpop", Ctlz = "ctlz",
        Cttz = "cttz", Fshl = "fshl", Fshr = "fshr", SaddWithOverflow = "sadd.with.overflow",
        UaddWithOverflow = "uadd.with.overflow", SsubWithOverflow = "ssub.with.overflow",
        UsubWithOverflow = "usub.with.overflow", SmulWithOverflow = "smul.with.overflow",
        UmulWithOverflow = "umul.with.overflow", SaddSat = "sadd.sat", UaddSat = "uadd.sat",
        SsubSat = "ssub.sat", UsubSat = "usub.sat", SshlSat = "sshl.sat", UshlSat = "ushl.sat",
        SmulFix = "smul.fix", UmulFix = "umul.fix", SmulFixSat = "smul.fix.sat",
        UmulFixSat = "umul.fix.sat", Fabs = "fabs", Copysign = "copysign", Sqrt = "sqrt",
        Fma = "fma", Fmuladd = "fmuladd", Minnum = "minnum", Maxnum = "maxnum",
        Minimum = "minimum", Maximum = "maximum", Minimumnum = "minimumnum",
        Maximumnum = "maximumnum", Floor = "floor", Ceil = "ceil", Trunc = "trunc", Rint = "rint",
        Nearbyint = "nearbyint", Round = "round", Roundeven = "roundeven", Lround = "lround",
        Llround = "llround", Lrint = "lrint", Llrint = "llrint", Sin = "sin", Cos = "cos",
        Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan", Atan2 = "atan2", Sinh = "sinh",
        Cosh = "cosh", Tanh = "tanh", Sincos = "sincos", Pow = "pow", Powi = "powi", Exp = "exp",
        Exp2 = "exp2", Exp10 = "exp10", Log = "log", Log2 = "log2", Log10 = "log10",
        Ldexp = "ldexp", Frexp = "frexp", Modf = "modf", Canonicalize = "canonicalize",
        IsFpclass = "is.fpclass", FptosiSat = "fptosi.sat", FptouiSat = "fptoui.sat",
        VectorReduceAdd = "vector.reduce.add", VectorReduceMul = "vector.reduce.mul",
        VectorReduceAnd = "vector.reduce.and", VectorReduceOr = "vector.reduce.or",
        VectorReduceXor = "vector.reduce.xor", VectorReduceSmax = "vector.reduce.smax",
        VectorReduceSmin = "vector.reduce.smin", VectorReduceUmax = "vector.reduce.umax",
        VectorReduceUmin = "vector.reduce.umin", VectorReduceFadd = "vector.reduce.fadd",
        VectorReduceFmul = "vector.reduce.fmul", VectorReduceFmax = "vector.reduce.fmax",
        VectorReduceFmin = "vector.reduce.fmin", VectorReduceFmaximum = "vector.reduce.fmaximum",
        VectorReduceFminimum = "vector.reduce.fminimum", VectorReverse = "vector.reverse",
        VectorInsert = "vector.insert", VectorExtract = "vector.extract",
        Stepvector = "stepvector", Vscale = "vscale", GetActiveLaneMask = "get.active.lane.mask",
        Ptrmask = "ptrmask", Expect = "expect", ExpectWithProbability = "expect.with.probability",

        IsConstant = "is.constant", Objectsize = "objectsize",
        ThreadlocalAddress = "threadlocal.address", EhTypeidFor = "eh.typeid.for",
        Frameaddress = "frameaddress", Returnaddress = "returnaddress",
        StripInvariantGroup = "strip.invariant.group", Donothing = "donothing",
        DbgValue = "dbg.value", DbgDeclare = "dbg.declare", DbgAssign = "dbg.assign",
        DbgLabel = "dbg.label", DbgAddr = "dbg.addr",

        Assume = "assume", Sideeffect = "sideeffect",
        ExperimentalNoaliasScopeDecl = "experimental.noalias.scope.decl",
        Pseudoprobe = "pseudoprobe", LaunderInvariantGroup = "launder.invariant.group",
        InvariantStart = "invariant.start", InvariantEnd = "invariant.end", Prefetch = "prefetch",
        FakeUse = "fake.use", VarAnnotation = "var.annotation",

        MaskedLoad = "masked.load", MaskedExpandload = "masked.expandload",
        LoadRelative = "load.relative", Memcpy = "memcpy", MemcpyInline = "memcpy.inline",
        Memmove = "memmove", Memset = "memset", MemsetInline = "memset.inline",
        MaskedStore = "masked.store", MaskedCompressstore = "masked.compressstore",
        LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end", VaStart = "va_start",
        VaEnd = "va_end", VaCopy = "va_copy",

        MaskedGather = "masked.gather", MaskedScatter = "masked.scatter", Stacksave = "stacksave",
        Stackrestore = "stackrestore", Trap = "trap", Debugtrap = "debugtrap",
        Ubsantrap = "ubsantrap", CoroId = "coro.id", CoroAlloc = "coro.alloc",
        CoroBegin = "coro.begin", CoroSize = "coro.size", CoroSave = "coro.save",
        CoroSuspend = "coro.suspend", CoroFree = "coro.free", CoroEnd = "coro.end",

        /// Any other name that starts with `llvm.`.
        Other = "",
    }
}

impl Intrinsic {
    /// None for an ordinary function.
    pub fn named(function: &str) -> Option<Intrinsic> {
        let mut name = function.strip_prefix("llvm.")?;
        loop {
            if let Some(intrinsic) = Intrinsic::from_word(name) {
                return Some(intrinsic);
            }
            match name.rsplit_once('.') {
                Some((stem, suffix)) if is_type_suffix(suffix) => name = stem,
                _ => return Some(Intrinsic::Other),
            }
        }
    }

    /// Its result depends on its arguments alone, and it does nothing else.
    pub fn only_computes(self) -> bool {
        self as u16 <= Intrinsic::ExpectWithProbability as u16
    }

    /// Known only for those that always return, and never unwind.
    pub fn memory(self) -> Option<Memory> {
        use Intrinsic::*;
        Some(match self {
            _ if self.only_computes() => Memory::NONE,
            IsConstant | Objectsize | ThreadlocalAddress | EhTypeidFor | Frameaddress
            | Returnaddress | StripInvariantGroup | Donothing | DbgValue | DbgDeclare
            | DbgAssign | DbgLabel | DbgAddr => Memory::NONE,
            Assume
            | Sideeffect
            | ExperimentalNoaliasScopeDecl
            | Pseudoprobe
            | LaunderInvariantGroup
            | InvariantStart
            | InvariantEnd
            | Prefetch
            | FakeUse
            | VarAnnotation => {
                Memory { inaccessible: ModRef::all(), ..Memory::of_arguments(ModRef::READ) }
            }
            MaskedLoad | MaskedExpandload | LoadRelative => Memory::of_arguments(ModRef::READ),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | MaskedStore
            | MaskedCompressstore | LifetimeStart | LifetimeEnd | VaStart | VaEnd | VaCopy => {
                Memory::of_arguments(ModRef::all())
            }
            MaskedGather => Memory::everywhere(ModRef::READ),
            MaskedScatter | Stacksave | Stackrestore => Memory::ANY,
            _ => return None,
        })
    }
}

/// `i32`, `p0`, `v4f32`, `nxv2i64`: a few letters, and then a number.
fn is_type_suffix(suffix: &str) -> bool {
    let letters = suffix.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let kind = &suffix[..suffix.len() - letters.len()];
    !letters.is_empty() && matches!(kind, "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv" | "a")
}
