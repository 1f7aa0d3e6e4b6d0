//! Conditions. A block that loses its last edge here is erased when the next round starts.

use super::enums::{add_arm_arguments, arm_arguments};
use super::{Combiner, Fired, Rule};
use crate::dialect::sil::make::{self, Instruction};
use crate::dialect::sil::types;
use crate::dialect::sil::view::{self, Builtin};
use crate::ir::{BlockId, EdgeKind, OpId, Position, Successor, ValueId};

pub const RULES: &[Rule] = &[
    Rule {
        name: "never-fails",
        on: &["cond_fail"],
        says: "its condition is false, so it goes",
        apply: never_fails,
    },
    Rule {
        name: "always-fails",
        on: &["cond_fail"],
        says: "its condition is true, so the rest of the block is unreachable",
        apply: always_fails,
    },
    Rule {
        name: "constant-branch",
        on: &["cond_br"],
        says: "its condition is a constant, so it becomes a plain branch",
        apply: constant_branch,
    },
    Rule {
        name: "negated-branch",
        on: &["cond_br"],
        says: "it tests the bit itself, with the targets swapped",
        apply: negated_branch,
    },
    Rule {
        name: "branch-on-select",
        on: &["cond_br"],
        says: "its condition only tells cases apart, so it switches on the enum",
        apply: branch_on_select,
    },
    Rule {
        name: "switch-on-bit",
        on: &["switch_value"],
        says: "one bit has two values, so it becomes a `cond_br`",
        apply: switch_on_bit,
    },
];

/// A true `Builtin.Int1` is spelled 1 or -1.
fn bit(c: &Combiner<'_>, value: ValueId) -> Option<bool> {
    Some(c.integer(value)? & 1 == 1)
}

fn never_fails(c: &mut Combiner<'_>, op: OpId) -> Fired {
    if bit(c, c.operand(op, 0)?)? {
        return None;
    }
    c.erase(op)
}

fn always_fails(c: &mut Combiner<'_>, op: OpId) -> Fired {
    if !bit(c, c.operand(op, 0)?)? || c.is(c[op].next()?, &["unreachable"]) {
        return None;
    }
    let rest: Vec<_> = c.ops_backwards(c[op].block()).take_while(|&later| later != op).collect();
    for later in rest {
        for result in c[later].results().to_vec() {
            let undef = make::undef(c.rw);
            c.replace_uses(result, undef);
        }
        c.erase(later);
    }
    c.build(Position::After(op)).add(Instruction::Unreachable);
    Some(())
}

fn constant_branch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (to, values) = target(c, op, bit(c, c.operand(op, 0)?)?)?;
    c.respell(op, Instruction::Jump((to, &values)))
}

fn negated_branch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (builtin, &[a, b]) = c.builtin(c.operand(op, 0)?)? else { return None };
    let negating = match builtin {
        Builtin::BitsDiffer => true,
        Builtin::BitsEqual => false,
        _ => return None,
    };
    let (condition, _) =
        [(a, b), (b, a)].into_iter().find(|&(_, other)| bit(c, other) == Some(negating))?;

    let (yes, no) = (target(c, op, false)?, target(c, op, true)?);
    c.respell(op, Instruction::Branch { condition, yes: (yes.0, &yes.1), no: (no.0, &no.1) })
}

/// Where a `cond_br` goes if its condition is `outcome`, and what it passes there.
fn target(c: &Combiner<'_>, op: OpId, outcome: bool) -> Option<(BlockId, Vec<ValueId>)> {
    let to = c[op].successors().get(usize::from(!outcome))?;
    Some((to.block, c[op].operands()[to.args.clone()].to_vec()))
}

fn branch_on_select(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let select = c.fed_by(op, &["select_enum"])?;
    let value = c.operand(select, 0)?;
    let ty = c.ty(value)?.to_owned();
    let (case, outcome) = odd_case_out(c, select)?;
    let may_switch = !c.has_ownership || c.is_trivial(value) == Some(true);
    c.require(may_switch, "the enum that it selects on may be dead by then")?;

    // Swift wants the other case by its name if there is only one.
    let cases = c.module.fields(&ty).filter(|cases| cases.len() == 2).unwrap_or_default();
    let other = cases.iter().map(|it| EdgeKind::Case(it.name.into())).find(|other| *other != case);
    let arms = &[
        Successor::new(target(c, op, outcome)?.0, case),
        Successor::new(target(c, op, !outcome)?.0, other.unwrap_or(EdgeKind::Default)),
    ];
    let owner = &view::member(&c[select])?.owner.to_owned();
    let arguments = arm_arguments(c, &ty, arms)?;

    add_arm_arguments(c, &arguments);
    c.respell(op, Instruction::Switch { value, owner, arms })
}

/// The one case for which `select` gives one constant bit, where all others give the other.
fn odd_case_out(c: &Combiner<'_>, select: OpId) -> Option<(EdgeKind, bool)> {
    let bits = view::choices(&c[select]).map(|(case, value)| Some((case, bit(c, value)?)));
    let bits: Vec<_> = bits.collect::<Option<_>>()?;
    let ones = bits.iter().filter(|it| it.1).count();
    let zeros = bits.len() - ones;

    let is_alone = |outcome| ones > 0 && zeros > 0 && (if outcome { ones } else { zeros }) == 1;
    bits.into_iter().find(|(case, outcome)| *case != EdgeKind::Default && is_alone(*outcome))
}

fn switch_on_bit(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (&condition, cases) = c[op].operands().split_first()?;
    if !types::is_bit(c.ty(condition)?) {
        return None;
    }
    let bits: Vec<bool> = cases.iter().map(|&case| bit(c, case)).collect::<Option<_>>()?;
    let arm = |wanted| {
        let index = bits.iter().position(|&bit| bit == wanted).unwrap_or(bits.len());
        Some(c[op].successors().get(index)?.block)
    };

    let (yes, no) = (arm(true)?, arm(false)?);
    if yes == no {
        return None;
    }
    c.respell(op, Instruction::Branch { condition, yes: (yes, &[]), no: (no, &[]) })
}
