//! The table of ops. It lists those that control flow, cleanups or constants depend on. Any other op is
//! [`Kind::Other`], and is known by its name.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::ir::{Op, Props};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scope,
    If,
    Ternary,
    While,
    Do,
    For,
    Switch,
    Case,
    Try,
    CleanupScope,
    /// `cir.await` and the ops that wrap a coroutine's body.
    Coroutine,
    ArrayCtor,
    ArrayDtor,

    Yield,
    Condition,
    Break,
    Continue,
    Return,
    Br,
    BrCond,
    SwitchFlat,
    Goto,
    IndirectGoto,
    TryCall,
    TryThrow,
    /// Goes on unwinding, in any of its spellings.
    Resume,
    Dispatch,
    /// Nothing follows, and no cleanup runs: unreachable, trap, terminate and unexpected.
    Stop,
    /// Leaves a part of a coroutine.
    Suspend,

    Alloca,
    Const,
    Load,
    Store,
    Copy,
    Cast,
    Cmp,
    Call,
    Throw,
    Label,
    BlockAddress,
    BaseClassAddr,
    CatchParam,
    Initiate,
    LifetimeStart,
    LifetimeEnd,
    Other,
}

pub fn kind(op: &Op) -> Kind {
    Kind::named(&op.name)
}

/// The ops outside [`Kind`] that neither end a block nor throw, by the first word of their names.
const PLAIN: &str = "abs acos add address_of_return_address alloc and asin asm assume atan atan2 \
    atomic base_data_member base_method begin_catch begin_cleanup binop bit bitreverse bswap \
    builtin_int_cast byte_swap call_llvm_intrinsic ceil clear_cache clear_padding clrsb clz cmp3way \
    complex construct_catch_param copysign coro cos cosh cpuid ctz dec delete delete_array \
    derived_class_addr derived_data_member derived_method div dyn_cast eh end_catch end_cleanup exp \
    exp10 exp2 expect extract_member fabs fadd fdiv ffs floor fma fmax fmaximum fmaxnum fmin \
    fminimum fminnum fmod fmul fmuladd fneg frame_address free freeze frem frexp fshl fshr fsub \
    get_bitfield get_element get_global get_member get_method get_runtime_member inc \
    init_catch_param insert_member is_constant is_fp_class launder libc llrint llround llvm log \
    log10 log2 lrint lround matrix max memcpy_inline memset_inline min minus modf mul nearbyint not \
    objsize or parity plus popcount pow prefetch ptr_diff ptr_mask ptr_stride rem return_address \
    rint rotate round roundeven select set_bitfield shift signbit sin sinh sqrt stack_restore \
    stack_save stackrestore stacksave sub tan tanh token trunc unary va va_arg va_copy va_end \
    va_start vec vtable vtt xor";

/// Whether nothing here knows the op, so that it may end its block or throw.
pub(super) fn is_unlisted(op: &Op) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| PLAIN.split_whitespace().collect());
    let family = op.name.strip_prefix("cir.").and_then(|name| name.split('.').next());
    // Our C++ lowering has a marker of its own.
    let is_plain = op.name == "edgecase.built" || family.is_some_and(|word| NAMES.contains(word));
    kind(op) == Kind::Other && !is_plain
}

impl Kind {
    pub(super) fn named(name: &str) -> Kind {
        match name.strip_prefix("cir.").unwrap_or_default() {
            "scope" => Kind::Scope,
            "if" => Kind::If,
            "ternary" => Kind::Ternary,
            "while" => Kind::While,
            "do" => Kind::Do,
            "for" => Kind::For,
            "switch" => Kind::Switch,
            "case" => Kind::Case,
            "try" => Kind::Try,
            "cleanup.scope" => Kind::CleanupScope,
            "await" | "coro.body" | "coroutine" => Kind::Coroutine,
            "array.ctor" => Kind::ArrayCtor,
            "array.dtor" => Kind::ArrayDtor,
            "yield" => Kind::Yield,
            "condition" => Kind::Condition,
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            "return" => Kind::Return,
            "br" => Kind::Br,
            "brcond" => Kind::BrCond,
            "switch.flat" => Kind::SwitchFlat,
            "goto" => Kind::Goto,
            "indirect_goto" | "indirect_br" | "indirectbr" => Kind::IndirectGoto,
            "try_call" => Kind::TryCall,
            "try_throw" => Kind::TryThrow,
            "resume" | "resume.flat" => Kind::Resume,
            "eh.dispatch" => Kind::Dispatch,
            "unreachable" | "trap" | "eh.terminate" | "eh.unexpected" => Kind::Stop,
            "co_return" | "coro.suspend_point" => Kind::Suspend,
            "alloca" => Kind::Alloca,
            "const" | "cst" => Kind::Const,
            "load" => Kind::Load,
            "store" => Kind::Store,
            "copy" => Kind::Copy,
            "cast" => Kind::Cast,
            "cmp" => Kind::Cmp,
            "call" => Kind::Call,
            "throw" => Kind::Throw,
            "label" => Kind::Label,
            "blockaddress" | "block_address" => Kind::BlockAddress,
            "base_class_addr" => Kind::BaseClassAddr,
            "catch_param" => Kind::CatchParam,
            "eh.initiate" => Kind::Initiate,
            "lifetime.start" => Kind::LifetimeStart,
            "lifetime.end" => Kind::LifetimeEnd,
            _ => Kind::Other,
        }
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Kind::While | Kind::Do | Kind::For)
    }

    /// Its regions are control flow that blocks and branches can stand for.
    pub fn is_structured(self) -> bool {
        use Kind::*;
        self.is_loop() || matches!(self, Scope | If | Ternary | Switch | Case | Try | CleanupScope)
    }

    pub(super) fn props(self) -> Props {
        use Kind::*;
        match self {
            Yield | Condition | Break | Continue | Return | Br | BrCond | SwitchFlat | Goto => {
                Props::TERMINATOR
            }
            IndirectGoto | TryThrow | Resume | Dispatch | Stop | Suspend => {
                Props::TERMINATOR | Props::EFFECTS
            }
            TryCall => Props::TERMINATOR | Props::CALL,
            Call => Props::CALL,
            Alloca => Props::PINNED,
            Const | BlockAddress => Props::CHEAP,
            Cast | Cmp | BaseClassAddr => Props::empty(),
            Load => Props::READS,
            Store => Props::WRITES,
            Copy => Props::READS | Props::WRITES,
            Other => Props::ANYTHING,
            _ => Props::EFFECTS,
        }
    }

    pub(super) fn shape(self) -> Shape {
        use Kind::*;
        const MANY: usize = usize::MAX;
        let (results, operands, successors, regions) = match self {
            Scope => (0..=MANY, 0, 0..=0, 1..=2),
            If => (0..=0, 1, 0..=0, 1..=2),
            Ternary => (0..=MANY, 1, 0..=0, 2..=2),
            While => (0..=0, 0, 0..=0, 2..=3),
            Do => (0..=0, 0, 0..=0, 2..=2),
            For => (0..=0, 0, 0..=0, 3..=4),
            Switch => (0..=0, 1, 0..=0, 0..=MANY),
            Case => (0..=0, 0, 0..=0, 1..=1),
            Try => (0..=0, 0, 0..=0, 1..=MANY),
            CleanupScope => (0..=0, 0, 0..=0, 2..=2),
            ArrayCtor | ArrayDtor => (0..=0, 1, 0..=0, 1..=2),
            Br => (0..=0, 0, 1..=1, 0..=0),
            BrCond => (0..=0, 1, 2..=2, 0..=0),
            SwitchFlat | Dispatch => (0..=0, 1, 1..=MANY, 0..=0),
            IndirectGoto | Resume => (0..=0, 0, 0..=MANY, 0..=0),
            TryCall | TryThrow => (0..=MANY, 0, 2..=2, 0..=0),
            Yield | Break | Continue | Return | Goto | Stop | Suspend | Throw | Label => {
                (0..=0, 0, 0..=0, 0..=0)
            }
            Condition | LifetimeStart | LifetimeEnd => (0..=0, 1, 0..=0, 0..=0),
            Alloca | Const | BlockAddress | Initiate => (1..=1, 0, 0..=0, 0..=0),
            Load | Cast | BaseClassAddr => (1..=1, 1, 0..=0, 0..=0),
            Store | Copy => (0..=0, 2, 0..=0, 0..=0),
            Cmp => (1..=1, 2, 0..=0, 0..=0),
            Call => (0..=MANY, 0, 0..=0, 0..=1),
            CatchParam => (0..=1, 0, 0..=0, 0..=0),
            Coroutine | Other => (0..=MANY, 0, 0..=MANY, 0..=MANY),
        };
        Shape { results, operands: operands..=MANY, successors, regions }
    }
}

/// How many of each part an op has.
pub(super) struct Shape {
    pub results: RangeInclusive<usize>,
    pub operands: RangeInclusive<usize>,
    pub successors: RangeInclusive<usize>,
    pub regions: RangeInclusive<usize>,
}
