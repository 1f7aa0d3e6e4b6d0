use super::*;
use crate::analysis::Matching;
use crate::ir::Function;

const BEFORE: &str = "define i32 @f(ptr %0, i1 %1) {
  %3 = load i32, ptr %0
  %4 = add i32 %3, 1
  store i32 0, ptr %0
  br i1 %1, label %5, label %7

5:
  %6 = mul i32 %4, %4
  ret i32 %6

7:
  ret i32 0
}
";

/// The `add` is sunk into a new block, and all numbers after it differ.
const AFTER: &str = "define i32 @f(ptr %0, i1 %1) {
  %3 = load i32, ptr %0
  store i32 0, ptr %0
  br i1 %1, label %4, label %8

4:
  %5 = add i32 %3, 1
  br label %6

6:
  %7 = mul i32 %5, %5
  ret i32 %7

8:
  ret i32 0
}
";

fn log(listings: &[&str]) -> String {
    listings
        .iter()
        .zip(0..)
        .map(|(listing, pass)| format!("*** IR Dump After P{pass} on f ***\n{listing}"))
        .collect()
}

#[test]
fn numbers_do_not_count_as_changes() {
    let text = log(&[BEFORE, AFTER]);
    let stages = read(&text).unwrap().stages;
    let [old, new]: [Function; 2] = [0, 1].map(|index| stages[index].dump.parse(&text).unwrap().f);
    let matching = Matching::new(&old, &new);
    let ops = |is_wanted: &dyn Fn(_) -> bool| -> Vec<_> {
        new.walk(new.body()).filter(|&op| is_wanted(op)).map(|op| new.summary(op)).collect()
    };
    assert_eq!(ops(&|op| matching.is_moved(op)), ["%5 = add i32 %3, 1"]);
    assert_eq!(ops(&|op| matching.old_op(op).is_none()), ["br label %6"]);
    assert_eq!(ops(&|op| matching.is_changed(op)), ["br i1 %1, label %4, label %8"]);
    let partners: Vec<_> =
        old.blocks(old.body()).map(|block| &new[matching.new_block(block).unwrap()].name).collect();
    assert_eq!(partners, ["2", "6", "8"]);
}

#[test]
fn an_instruction_is_followed_to_the_next_stage_that_touches_it() {
    let last = AFTER.replace("  store i32 0, ptr %0\n", "").replace("mul", "mul nsw");
    let text = log(&[BEFORE, BEFORE, AFTER, &last]);
    let log = read(&text).unwrap();
    assert_eq!(
        log.stages.iter().map(|stage| stage.is_changed).collect::<Vec<_>>(),
        [true, false, true, true]
    );
    let next = |code: &str| {
        let (stage, touch, span) = log.next_touch(&text, 0, text.find(code).unwrap() as u32)?;
        Some((stage, touch, text[span.range()].lines().next().unwrap()))
    };
    assert_eq!(next("add"), Some((2, Touch::Moved, "%5 = add i32 %3, 1")));
    assert_eq!(next("mul"), Some((3, Touch::Changed, "%7 = mul nsw i32 %5, %5")));
    assert_eq!(next("store"), Some((3, Touch::Removed, "define i32 @f(ptr %0, i1 %1) {")));
    assert_eq!(next("load"), None);
}

#[test]
fn one_listing_of_each_function_is_no_log() {
    assert!(read(&[BEFORE, &AFTER.replace("@f", "@g")].concat()).is_none());
}

fn read(text: &str) -> Option<Log> {
    Log::read(text, || crate::triage::paste::pieces(text, crate::text::Span::new(0, text.len())))
}
