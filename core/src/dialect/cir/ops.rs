//! The table of ops. It lists those that control flow, cleanups or constants depend on. Any other op is
//! [`Kind::Other`], and is known by its name.

use std::ops::RangeInclusive;

use compact_str::CompactString;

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
    /// Nothing follows, and no cleanup runs: unreachable, trap and terminate.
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

/// `text` is a template, and `name` is taken from it.
pub fn new_op(text: impl Into<CompactString>) -> Op {
    let text = text.into();
    let name =
        super::lexer::tokens(&text).map(|token| token.text).find(|word| word.starts_with("cir."));
    let name = CompactString::from(name.unwrap_or_default());
    Op::new(&name, Kind::named(&name).props(), text)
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
            "unreachable" | "trap" | "eh.terminate" => Kind::Stop,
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
