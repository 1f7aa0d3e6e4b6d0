//! Random edits keep the lists and the use lists right.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::template::{DEF, USE};
use super::*;
use crate::text::Span;

fn empty_block() -> (Rewriter, BlockId) {
    let mut asm = Assembler::new("bb");
    let block = asm.begin_block("bb0", Span::default()).unwrap();
    asm.define_argument(block, "%0", Span::default()).unwrap();
    (Rewriter::new(asm.finish(), Journal::default()), block)
}

fn add(a: ValueId, b: ValueId) -> Op {
    Op::new("add", Props::empty(), format!("{DEF} = add {USE}, {USE}")).using([a, b])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn use_lists_and_order_follow_every_edit(edits in prop::collection::vec((0..6, any::<[Index; 3]>()), 1..40)) {
        let (mut rw, block) = empty_block();
        let (mut ops, mut values) = (Vec::<OpId>::new(), rw[block].args().to_vec());
        for (edit, [place, a, b]) in edits {
            let (at, a, b) = (place.index(ops.len() + 1), *a.get(&values), *b.get(&values));
            match (edit, ops.get(at).copied()) {
                (0, Some(_)) => rw.erase(ops.remove(at)),
                (1, Some(op)) => rw.rewrite(op, add(a, b)),
                (2, Some(op)) => {
                    rw.move_op(op, Position::Start(block));
                    ops[..=at].rotate_right(1);
                }
                (3, _) => rw.replace_uses(a, b),
                (_, next) => {
                    let value = rw.build(next.map_or(Position::End(block), Position::Before)).add_value(add(a, b), "");
                    ops.insert(at, rw[value].defining_op().unwrap());
                    values.push(value);
                }
            }
            prop_assert!(rw.ops(block).eq(ops.iter().copied()) && rw.ops_backwards(block).eq(ops.iter().rev().copied()));
            let mut listed: Vec<_> = values.iter().flat_map(|&value| rw[value].uses().iter().map(move |used| (used.op, used.index, value))).collect();
            let mut real: Vec<_> = ops.iter().flat_map(|&op| rw[op].operands().iter().zip(0..).map(move |(&value, index)| (op, index, value))).collect();
            listed.sort_unstable();
            real.sort_unstable();
            prop_assert_eq!(listed, real);
        }
    }
}

#[test]
fn a_stale_id_is_caught_even_when_its_slot_is_in_use_again() {
    let (mut rw, block) = empty_block();
    let argument = rw[block].args()[0];
    let value = rw.build(Position::End(block)).add_value(add(argument, argument), "");
    let old = rw[value].defining_op().unwrap();
    rw.erase(old);
    rw.step(StepKind::Change, Subject::Op(old), |_| unreachable!("nobody asked for steps"));
    let new = rw.build(Position::End(block)).add(add(argument, argument));
    assert!(rw.guard(new).is_ok());
    assert_eq!(
        rw.guard(old).unwrap_err().message,
        "`%1 = add %0, %0` was freed in step 1, and step 2 meets it again"
    );
    let lost = Event::LostUse(argument);
    assert_eq!(
        rw.events(),
        [Event::Created(old), lost, lost, Event::Erased(old), Event::Created(new)]
    );
}
