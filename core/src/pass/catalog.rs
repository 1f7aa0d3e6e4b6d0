//! The names of the passes and switches, and what input each needs.

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;

/// A transformation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// Turn ClangIR's regions into blocks, running cleanups on every exit
    FlattenCfg,
    /// Move instructions of LLVM IR or MIR down to the paths that use them
    MachineSink,
    /// Decide which of SIL's assignments are initializations
    DefiniteInit,
    /// Apply peepholes to SIL from a worklist
    SilCombine,
    /// Turn the stack slots of LLVM IR into values and PHIs
    #[serde(rename = "mem2reg")]
    #[cfg_attr(feature = "cli", value(name = "mem2reg"))]
    Mem2Reg,
}

/// A switch that puts a real upstream bug back into one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Bug {
    /// flatten-cfg: a break goes straight to its target
    BreakSkipsCleanup,
    /// machine-sink: a postponed split is not tested for being an edge
    SplitNonEdge,
    /// definite-init: the end_borrow stays above the conditional destroy
    EarlyEndBorrow,
    /// sil-combine: the builder erases a retain and tells nobody
    BuilderErases,
    /// mem2reg: a variable that only one block uses gets no PHI, even in a loop
    NoPhiInOneBlock,
}

impl Pass {
    pub(crate) const ALL: [Pass; 5] =
        [Pass::FlattenCfg, Pass::MachineSink, Pass::DefiniteInit, Pass::SilCombine, Pass::Mem2Reg];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Pass::FlattenCfg => "flatten-cfg",
            Pass::MachineSink => "machine-sink",
            Pass::DefiniteInit => "definite-init",
            Pass::SilCombine => "sil-combine",
            Pass::Mem2Reg => "mem2reg",
        }
    }

    /// Its switch.
    pub fn bug(self) -> Bug {
        match self {
            Pass::FlattenCfg => Bug::BreakSkipsCleanup,
            Pass::MachineSink => Bug::SplitNonEdge,
            Pass::DefiniteInit => Bug::EarlyEndBorrow,
            Pass::SilCombine => Bug::BuilderErases,
            Pass::Mem2Reg => Bug::NoPhiInOneBlock,
        }
    }

    /// The dialects that it runs on.
    pub fn reads(self) -> &'static [Dialect] {
        match self {
            Pass::FlattenCfg => &[Dialect::Cir, Dialect::Cpp],
            Pass::MachineSink => &[Dialect::Llvm, Dialect::Mir],
            Pass::DefiniteInit | Pass::SilCombine => &[Dialect::Sil],
            Pass::Mem2Reg => &[Dialect::Llvm],
        }
    }

    /// Where good input comes from. No packaged Clang prints ClangIR, so our own lowering comes first.
    pub(crate) fn recipe(self) -> &'static str {
        match self {
            Pass::FlattenCfg => "small C++, which Edgecase lowers to ClangIR itself",
            Pass::MachineSink => {
                "the output of `clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm x.c -o - | opt -S -passes=sroa`"
            }
            Pass::DefiniteInit => "the output of `swiftc -emit-silgen x.swift`",
            Pass::SilCombine => "the output of `swiftc -emit-sil -Onone x.swift`",
            Pass::Mem2Reg => {
                "the output of `clang -fno-discard-value-names -S -emit-llvm x.c -o -`"
            }
        }
    }
}

impl Bug {
    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        match self {
            Bug::BreakSkipsCleanup => "break-skips-cleanup",
            Bug::SplitNonEdge => "split-non-edge",
            Bug::EarlyEndBorrow => "early-end-borrow",
            Bug::BuilderErases => "builder-erases",
            Bug::NoPhiInOneBlock => "no-phi-in-one-block",
        }
    }

    /// The shape of input on which the switch makes a difference.
    pub(crate) fn needs(self) -> &'static str {
        match self {
            Bug::BreakSkipsCleanup => {
                "a `break` that leaves the scope of an object with a destructor"
            }
            Bug::SplitNonEdge => {
                "two copies of one value: one used only in a loop whose header is no successor of its block, and one that only feeds that header's PHI over a critical edge"
            }
            Bug::EarlyEndBorrow => "a boxed, borrowed variable that is set on some paths only",
            Bug::BuilderErases => {
                "SIL without ownership, with a closure whose life ends just after a retain of something that it captured"
            }
            Bug::NoPhiInOneBlock => {
                "a variable that only one block of a loop uses, and that is loaded there before it is stored"
            }
        }
    }
}
