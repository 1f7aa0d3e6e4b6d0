//! Marking an answer against the link that was handed out.

use edgecase::page::{State, encode};
use edgecase::{Mark, Verdict};
use serde_json::json;

const SOURCE: &str = "define i8 @src(i8 noundef %x) {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}\n";

fn link(text: &str, source: &str, most: usize) -> String {
    let exercise = json!({ "source": source, "max_instructions": most, "forbidden": ["mul"] });
    let state = json!({ "text": text, "sight": { "exercise": exercise } });
    encode(&serde_json::from_value::<State>(state).unwrap())
}

fn target(code: &str) -> String {
    format!("define i8 @tgt(i8 noundef %x) {{\n{code}\n  ret i8 %r\n}}\n")
}

fn mark(code: &str) -> Mark {
    let answer = link(&format!("{SOURCE}{}", target(code)), SOURCE, 1);
    edgecase::mark(&link(SOURCE, SOURCE, 1), &answer).unwrap()
}

#[test]
fn only_a_proof_within_the_limits_solves() {
    assert!(mark("%r = shl i8 %x, 2").solved);

    let wrong = mark("%r = shl nsw i8 %x, 2");
    assert_eq!((wrong.solved, wrong.verdict), (false, Verdict::Differs));

    let long = mark("%d = add i8 %x, %x\n%r = mul i8 %d, 2");
    assert_eq!((long.solved, long.verdict), (false, Verdict::Proved));
    assert_eq!(long.breaches, ["it has 2 instructions, and the limit is 1", "it uses `mul`"]);

    assert!(!mark("%r = call i8 @src(i8 %x)").solved);
    assert!(mark("%r = shl i8 %y, 2").reason.contains("`%y` is never defined"));
}

#[test]
fn an_answer_cannot_ease_the_exercise() {
    let eased = SOURCE.replace("mul i8 %x, 4", "udiv i8 %x, 0");
    let answer = link(&format!("{eased}{}", target("%r = add i8 %x, 1")), &eased, 9);
    assert_eq!(
        edgecase::mark(&link(SOURCE, SOURCE, 1), &answer).unwrap().verdict,
        Verdict::Differs
    );
}

#[test]
fn a_damaged_answer_is_not_solved_and_a_damaged_exercise_is_refused() {
    let exercise = link(SOURCE, SOURCE, 1);
    assert!(edgecase::mark(&exercise, &exercise[..40]).unwrap().reason.contains("cut off"));
    assert!(edgecase::mark(&exercise[..40], &exercise).is_err());
    assert!(edgecase::mark(&encode(&State::default()), &exercise).is_err());
}

#[test]
fn stored_links_are_marked() {
    let solves =
        |answer| edgecase::mark(include_str!("links/exercise.txt"), answer).unwrap().solved;
    assert!(solves(include_str!("links/answer-right.txt")));
    assert!(!solves(include_str!("links/answer-wrong.txt")));
}
