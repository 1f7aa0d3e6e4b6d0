//! What the page is told, for a text and a viewpoint.

use super::inspection::Inspection;
use super::{Playground, Question, Selection, Viewpoint, decode};
use crate::document::state::Tab;
use crate::{Options, Pass};

fn inspect(text: &str, passes: &[Pass], viewpoint: Viewpoint) -> Inspection {
    let options = Options { passes: passes.to_vec(), ..Options::default() };
    Playground::new(text).view(&Question { options, viewpoint, source: None }).inspection.unwrap()
}

fn folded(text: &str, viewpoint: Viewpoint) -> Vec<String> {
    let blocks = inspect(text, &[], viewpoint).picture.blocks.into_iter();
    blocks.filter(|block| block.is_folded).map(|block| block.name).collect()
}

#[test]
fn jumps_fold_unless_they_tell_something() {
    let function = |left: &str, end: &str| {
        format!(
            "define i32 @f(i1 %c) {{\nentry:\n  br i1 %c, label %a, label %left\n\
             a:\n  br label %b\nb:\n  br label %end\nleft:\n{left}  br label %end\nend:\n{end}  ret i32 0\n}}\n"
        )
    };
    let (call, phi) = ("  call void @g()\n", "  %x = phi i32 [ 1, %b ], [ 2, %left ]\n");
    let plain = Viewpoint::default;

    assert_eq!(folded(&function(call, ""), plain()), ["a", "b"]);
    assert_eq!(folded(&function(call, phi), plain()), ["a"]);
    assert_eq!(
        folded(&function(call, ""), Viewpoint { unfolded: vec!["a".into()], ..plain() }),
        ["b"]
    );
    assert!(folded(&function(call, ""), Viewpoint { jumps: true, ..plain() }).is_empty());
    // Both arms would be the same edge.
    assert!(folded(&function("", ""), plain()).is_empty());
}

#[test]
fn source_lines_are_shown_only_if_the_source_fits() {
    let ir = "```llvm\ndefine i32 @twice(i32 %n) {\n  %r = mul i32 %n, 2, !dbg !1\n  ret i32 %r, !dbg !2\n}\n\
        !1 = !DILocation(line: 2, column: 13, scope: !3)\n!2 = !DILocation(line: 3, column: 10, scope: !3)\n```\n";
    let source = "func multiplied(n: Int) -> Int {\n  let r = n * 2\n  return r\n}\n";
    let drawn = |source: &str| {
        let text = format!("It is:\n```swift\n{source}```\nand gives\n{ir}");
        let Inspection { picture, appendix, .. } = inspect(&text, &[], Viewpoint::default());
        appendix.get(picture.blocks[0].svg).to_owned()
    };

    assert!(
        drawn(source).contains(">2: </tspan>let r = n * 2<")
            && drawn(source).contains(">return r<")
    );
    let shifted = drawn(&format!("\n{source}"));
    assert!(shifted.contains(">line 2<") && !shifted.contains("source-line"));
}

#[test]
fn source_lines_outlast_a_pass_that_leaves_one_place() {
    let text = "```swift\nfunc same(n: Int) -> Int {\n  let r = n\n  return r\n}\n```\n\
        ```llvm\ndefine i32 @same(i32 %n) {\n  %r = alloca i32\n  store i32 %n, ptr %r, !dbg !1\n\
        %v = load i32, ptr %r, !dbg !2\n  ret i32 %v, !dbg !2\n}\n\
        !1 = !DILocation(line: 2, column: 11, scope: !3)\n!2 = !DILocation(line: 3, column: 10, scope: !3)\n```\n";
    let block = inspect(text, &[Pass::Mem2Reg], Viewpoint::default()).picture.blocks.remove(0);
    assert!(block.text.ends_with("3: return r\nret i32 %n"), "{}", block.text);
}

#[test]
fn listings_do_not_hide_an_error_in_another_function() {
    let function =
        |name: &str, result: &str| format!("define i8 @{name}() {{\n  ret i8 {result}\n}}\n");
    let shown = |result| {
        let text = function("src", "1") + &function("tgt", "1") + &function("other", result);
        inspect(&text, &[], Viewpoint::default()).function
    };
    assert_eq!([shown("1"), shown("%none")], ["src", "other"]);
}

#[test]
fn a_name_beyond_ascii_is_shown_in_its_letters() {
    let text = r#"define void @"\C3\A9"() { ret void } define void @"\01a"() { ret void }"#;
    let mut playground = Playground::new(text);
    let functions = &playground.view(&Question::default()).survey.functions;
    assert_eq!(Vec::from_iter(functions.iter().map(|it| &it.title)), ["é", r"\01a"]);
}

const UNNAMED: &str = "define i32 @f(i32 %0, i1 %1) {\n  %3 = sdiv i32 %0, 7\n  br i1 %1, label %6, label %4\n\n\
    4:\n  %5 = call i32 @g()\n  br label %6\n\n6:\n  %7 = phi i32 [ %3, %2 ], [ %5, %4 ]\n  ret i32 %7\n}\n";

#[test]
fn the_output_at_each_step_has_numbers_that_rise() {
    let steps = inspect(UNNAMED, &[Pass::MachineSink], Viewpoint::default()).steps;
    assert!(steps.iter().any(|step| step.message.contains("`%3` (now `%")), "{steps:?}");

    let mut renumbered = 0;
    for step in 1..=steps.len() {
        let viewpoint = Viewpoint { step: Some(step), tab: Tab::Output, ..Viewpoint::default() };
        let Inspection { output, appendix, .. } = inspect(UNNAMED, &[Pass::MachineSink], viewpoint);
        let output = output.unwrap();
        let text = appendix.get(output.text);
        let number =
            |line: &str| line.trim_start_matches([' ', '%']).split([' ', ':']).next()?.parse().ok();
        let numbers: Vec<u32> = text.lines().filter_map(number).collect();
        assert!(numbers.len() > 4 && numbers.is_sorted(), "{text}");
        renumbered += usize::from(output.is_renumbered);
    }
    assert!(renumbered > 0);
}

fn log() -> String {
    let dump = |pass: &str, constant: u32| {
        format!(
            "*** IR Dump After {pass} on f ***\ndefine i32 @f(i32 %\"é\") {{\n  %b = add i32 %\"é\", {constant}\n  ret i32 %b\n}}\n"
        )
    };
    [dump("One", 11), dump("Two", 22), dump("Three", 33)].concat()
}

#[test]
fn a_diff_has_the_changed_words() {
    let viewpoint = Viewpoint { stage: Some(1), tab: Tab::Diff, ..Viewpoint::default() };
    let diff = inspect(&log(), &[], viewpoint).diff.unwrap();
    let cut = |text: &str, from, to| text.chars().take(to).skip(from).collect::<String>();
    let words =
        diff.changes.iter().map(|&[a, b, c, d]| [cut(&diff.before, a, b), cut(&diff.after, c, d)]);
    assert_eq!(words.collect::<Vec<_>>(), [["11", "22"]]);
}

#[test]
fn a_link_to_two_stages_has_only_those() {
    let viewpoint = Viewpoint { stage: Some(2), ..Viewpoint::default() };
    let question = Question { viewpoint, ..Question::default() };
    let link = Playground::new(&log()).link_to_stages(question, Selection::default()).unwrap();

    let state = decode(&link).unwrap();
    assert!(
        state.text.contains(", 22") && state.text.contains(", 33") && !state.text.contains(", 11")
    );
    let mut opened = Playground::new(&state.text);
    let view = opened.view(&Question {
        options: state.options,
        viewpoint: state.sight.viewpoint,
        source: None,
    });
    assert_eq!(view.survey.stages[view.stage].pass, "Three");
}

#[test]
fn side_by_side_is_never_at_the_input() {
    let options = Options { passes: vec![Pass::MachineSink], ..Options::default() };
    let mut playground = Playground::new(UNNAMED);
    let mut stage = |viewpoint| {
        playground.view(&Question { options: options.clone(), viewpoint, source: None }).stage
    };
    assert_eq!(stage(Viewpoint { step: Some(0), ..Viewpoint::default() }), 0);
    assert_eq!(stage(Viewpoint { stage: Some(0), step: Some(1), ..Viewpoint::default() }), 1);
    assert_eq!(stage(Viewpoint { stage: Some(0), both: true, ..Viewpoint::default() }), 1);
}
