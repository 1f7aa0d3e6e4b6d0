//! Conditions. A block that loses its last edge here is erased when the next round starts.

use super::enums::{arm_arguments, choices};
use super::{Combiner, Fired, Rule};
use crate::dialect::sil::{self, TYPED};
use crate::ir::template::{SUCC, USE};
use crate::ir::{EdgeKind, OpId, Position, Successor, ValueId};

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
    (!bit(c, c.operand(op, 0)?)?).then_some(())?;
    c.erase(op)
}

fn always_fails(c: &mut Combiner<'_>, op: OpId) -> Fired {
    (bit(c, c.operand(op, 0)?)? && !c.is(c[op].next()?, &["unreachable"])).then_some(())?;
    let rest: Vec<_> = c.ops_backwards(c[op].block()).take_while(|&later| later != op).collect();
    for later in rest {
        for result in c[later].results().to_vec() {
            let undef = c.rw.literal("undef");
            c.replace_uses(result, undef);
        }
        c.erase(later);
    }
    c.build(Position::After(op)).add("unreachable", &[]);
    Some(())
}

fn constant_branch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let taken = usize::from(!bit(c, c.operand(op, 0)?)?);
    let mut operands = Vec::new();
    let (text, to) = target(c, op, taken, EdgeKind::Plain, &mut operands)?;
    c.respell_branch(op, &format!("br {text}"), &operands, vec![to])
}

fn negated_branch(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (name, &[a, b]) = c.builtin(c.operand(op, 0)?)? else { return None };
    let negating = match name {
        "xor_Int1" | "cmp_ne_Int1" => true,
        "cmp_eq_Int1" => false,
        _ => return None,
    };
    let (condition, _) =
        [(a, b), (b, a)].into_iter().find(|&(_, other)| bit(c, other) == Some(negating))?;
    let mut operands = vec![condition];
    let (yes, if_true) = target(c, op, 1, EdgeKind::True, &mut operands)?;
    let (no, if_false) = target(c, op, 0, EdgeKind::False, &mut operands)?;
    c.respell_branch(op, &format!("cond_br {USE}, {yes}, {no}"), &operands, vec![if_true, if_false])
}

/// The text and the edge for a new branch to where successor `index` of a `cond_br` goes. What it passes is
/// added to `operands`.
fn target(
    c: &Combiner<'_>,
    op: OpId,
    index: usize,
    kind: EdgeKind,
    operands: &mut Vec<ValueId>,
) -> Option<(String, Successor)> {
    let (to, start) = (c[op].successors().get(index)?, operands.len());
    operands.extend(&c[op].operands()[to.args.clone()]);
    // Profile counts follow the last target.
    let text = sil::parts(c.code(op)).nth(index + 1)?.split(" !").next()?.to_owned();
    Some((text, Successor { args: start..operands.len(), ..Successor::new(to.block, kind) }))
}

fn branch_on_select(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let select = c.fed_by(op, &["select_enum"])?;
    let (whole, owner) = (c.operand(select, 0)?, sil::member(c[select].text())?.0.to_owned());
    let (ty, (case, outcome)) = (c.ty(whole)?.to_owned(), odd_case_out(c, select)?);
    let may_switch = !c.has_ownership || c.is_trivial(whole) == Some(true);
    c.require(may_switch, "the enum that it selects on may be dead by then")?;
    let arm = |outcome: bool, kind| {
        Some(Successor::new(c[op].successors().get(usize::from(!outcome))?.block, kind))
    };
    let cases = c.module.fields(&ty).filter(|cases| cases.len() == 2).unwrap_or_default();
    let other = cases.iter().map(|it| it.name).find(|&name| name != case);
    let arms = vec![
        arm(outcome, EdgeKind::Case(case.as_str().into()))?,
        arm(!outcome, other.map_or(EdgeKind::Default, |other| EdgeKind::Case(other.into())))?,
    ];
    for (arm, argument) in arms.iter().zip(arm_arguments(c, &ty, &arms)?) {
        argument.map(|ty| c.rw.add_argument(arm.block, &ty));
    }
    let spell = |case| format!("case #{owner}.{case}!enumelt:");
    let (first, second) = (spell(&*case), other.map_or("default".to_owned(), spell));
    let text = format!("switch_enum {TYPED}, {first} {SUCC}, {second} {SUCC}");
    c.respell_branch(op, &text, &[whole], arms)
}

/// The one case for which `select` gives one constant bit, where all others give the other.
fn odd_case_out(c: &Combiner<'_>, select: OpId) -> Option<(String, bool)> {
    let bits = choices(c, select).map(|(case, value)| Some((case, bit(c, value)?)));
    let bits: Vec<_> = bits.collect::<Option<_>>()?;
    let is_alone =
        |outcome| bits.len() > 1 && bits.iter().filter(|other| other.1 == outcome).count() == 1;
    let &(case, outcome) =
        bits.iter().find(|&&(case, outcome)| case != "default" && is_alone(outcome))?;
    Some((case.to_owned(), outcome))
}

fn switch_on_bit(c: &mut Combiner<'_>, op: OpId) -> Fired {
    let (&condition, cases) = c[op].operands().split_first()?;
    (c.ty(condition)? == "Builtin.Int1").then_some(())?;
    let bits: Vec<bool> = cases.iter().map(|&case| bit(c, case)).collect::<Option<_>>()?;
    let arm = |wanted, kind| {
        let index = bits.iter().position(|&bit| bit == wanted).unwrap_or(bits.len());
        Some(Successor::new(c[op].successors().get(index)?.block, kind))
    };
    let arms = vec![arm(true, EdgeKind::True)?, arm(false, EdgeKind::False)?];
    (arms[0].block != arms[1].block).then_some(())?;
    c.respell_branch(op, &format!("cond_br {USE}, {SUCC}, {SUCC}"), &[condition], arms)
}
