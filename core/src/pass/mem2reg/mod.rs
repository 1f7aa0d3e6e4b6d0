//! SSA construction after Cytron and others: turns the stack slots of LLVM IR that are plain variables into
//! values.
//!
//! [`place`] puts a PHI wherever two stores to a live variable meet, [`rename`] walks the dominator tree and
//! hands each load the value that reaches it, and [`tidy`] drops the PHIs that choose nothing.

mod place;
mod poison;
mod rename;
mod tidy;

use crate::analysis::{Cfg, Dominators, Frontiers, frontiers};
use crate::dialect::llvm::Module;
use crate::ir::{OpId, Rewriter, StepKind, Subject, ValueId};
use crate::semantics::slots::{Refusal, Slots};

/// The pass leaves blocks and edges alone, so this holds throughout.
struct Shape {
    cfg: Cfg,
    dominators: Dominators,
    frontiers: Frontiers,
}

/// What placement has decided for one variable.
struct Variable {
    /// What it holds before any store.
    initial: ValueId,
    phis: Vec<OpId>,
}

pub fn run(module: &Module<'_>, rw: &mut Rewriter, no_phi_in_one_block: bool) {
    if rw.is_fragment {
        let words = "This is only a part of a function, and the rest may use its stack slots";
        return rw.step(StepKind::Refusal, Subject::Function, |_| words.into());
    }
    let cfg = Cfg::new(rw, rw.body());
    let dominators = Dominators::new(&cfg);
    let shape = Shape { frontiers: frontiers(&cfg, &dominators), cfg, dominators };

    // A slot whose address was only kept in another becomes a plain variable once that one is gone.
    let mut slots = Slots::of(module, rw);
    while !slots.all.is_empty() {
        let variables = place::all(module, rw, &shape, &slots, no_phi_in_one_block);
        rename::all(rw, &shape, &slots, &variables);
        tidy::all(module, rw, &shape, &variables);
        slots = Slots::of(module, rw);
    }

    for (alloca, refusal) in slots.refused {
        rw.step(StepKind::Refusal, Subject::Op(alloca), |rw| {
            let why = match refusal {
                Refusal::NotFixed => "it is not one value that the entry block sets aside".into(),
                Refusal::UsedBy(op) => {
                    format!("`{}` is no plain load or store of all of it", rw.summary(op))
                }
            };
            format!("`{}` stays in memory: {why}", rw.summary(alloca))
        });
    }
}
