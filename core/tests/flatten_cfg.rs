//! flatten-cfg and the cleanup checker on random functions, whose faults are known from how they are made.

use edgecase::{Bug, Options, Pass, Report};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Exits are conditional, so every statement can be reached. One that has no target is left out.
#[derive(Clone, Debug)]
enum Statement {
    Declare,
    Call,
    Break,
    Continue,
    Return,
    /// To the innermost label.
    Goto,
    Nested(Form, Vec<Statement>, Vec<Statement>),
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Scope,
    If,
    While,
    Do,
    For,
    Switch,
    Try,
    LabelAbove,
    LabelBelow,
}

fn programs() -> impl Strategy<Value = Vec<Statement>> {
    use {Form::*, Statement::*};
    let simple = prop::sample::select(vec![
        Declare, Declare, Declare, Call, Break, Break, Continue, Return, Goto,
    ]);
    let statement = simple.prop_recursive(4, 40, 4, |inner| {
        let forms = prop::sample::select(vec![
            Scope, If, While, Do, For, Switch, Try, LabelAbove, LabelBelow,
        ]);
        let block = || prop::collection::vec(inner.clone(), 0..4);
        (forms, block(), block()).prop_map(|(form, first, second)| Nested(form, first, second))
    });
    prop::collection::vec(statement, 1..5)
}

#[derive(Clone, Copy, Default)]
struct Targets {
    /// The number of objects that a break would leave behind.
    breaks: Option<usize>,
    continues: bool,
    label: Option<usize>,
}

#[derive(Default)]
struct Writer {
    /// A cleanup is only a call at the end of the scope.
    is_incubator: bool,
    names: usize,
    has_break_past_an_object: bool,
}

impl Writer {
    fn function(&mut self, program: &[Statement]) -> String {
        let body = self.scope(program, Targets::default());
        format!("cir.func @f(%c: !cir.bool, %n: !s32i) {{\n{body}cir.return\n}}\n")
    }

    fn scope(&mut self, statements: &[Statement], targets: Targets) -> String {
        format!("cir.scope {{\n{}}}\n", self.sequence(statements, targets))
    }

    fn sequence(&mut self, statements: &[Statement], targets: Targets) -> String {
        let Some((first, rest)) = statements.split_first() else { return String::new() };
        self.names += 1;
        let (n, exit) = (self.names, |op: &str| format!("cir.if %c {{\n{op}\n}}\n"));
        let text = match first {
            Statement::Declare => return self.object(n, rest, targets),
            Statement::Call => "cir.call @work() : () -> ()\n".to_owned(),
            Statement::Break if targets.breaks.is_some() => {
                self.has_break_past_an_object |= targets.breaks > Some(0);
                exit("cir.break")
            }
            Statement::Continue if targets.continues => exit("cir.continue"),
            Statement::Return => exit("cir.return"),
            Statement::Goto => {
                targets.label.map(|n| exit(&format!("cir.goto \"l{n}\""))).unwrap_or_default()
            }
            Statement::Nested(form, first, second) => {
                self.nested(*form, n, [first, second], targets)
            }
            _ => String::new(),
        };
        text + &self.sequence(rest, targets)
    }

    fn object(&mut self, n: usize, rest: &[Statement], targets: Targets) -> String {
        let rest = self
            .sequence(rest, Targets { breaks: targets.breaks.map(|count| count + 1), ..targets });
        let call =
            |name: &str| format!("cir.call @_ZN1S{name}Ev(%s{n}) nothrow : (!cir.ptr<!S>) -> ()\n");
        let built = format!("%s{n} = cir.alloca \"s{n}\" init : !cir.ptr<!S>\n{}", call("C1"));
        match self.is_incubator {
            true => format!("{built}{rest}{}", call("D1")),
            false => {
                format!("{built}cir.cleanup.scope {{\n{rest}}} cleanup all {{\n{}}}\n", call("D1"))
            }
        }
    }

    fn nested(
        &mut self,
        form: Form,
        n: usize,
        parts: [&[Statement]; 2],
        targets: Targets,
    ) -> String {
        let inner = match form {
            Form::While | Form::Do | Form::For => {
                Targets { breaks: Some(0), continues: true, ..targets }
            }
            Form::Switch => Targets { breaks: Some(0), ..targets },
            Form::LabelAbove | Form::LabelBelow => Targets { label: Some(n), ..targets },
            _ => targets,
        };
        let [a, b] = parts.map(|part| self.scope(part, inner));
        let cond = "{\ncir.condition(%c)\n}";
        match form {
            Form::If => format!("cir.if %c {{\n{a}}} else {{\n{b}}}\n"),
            Form::While => format!("cir.while {cond} do {{\n{a}{b}}}\n"),
            Form::Do => format!("cir.do {{\n{a}{b}}} while {cond}\n"),
            Form::For => format!("cir.for : cond {cond} body {{\n{a}{b}}} step {{\n}}\n"),
            Form::Switch => format!(
                "cir.switch(%n : !s32i) {{\ncir.case(equal, [#cir.int<1> : !s32i]) {{\n{a}}}\ncir.case(default, []) {{\n{b}}}\n}}\n"
            ),
            Form::Try if !self.is_incubator => format!(
                "cir.try {{\ncir.call @work() : () -> ()\n{a}}} catch all (%t: !cir.eh_token) {{\n{b}}}\n"
            ),
            Form::LabelAbove => format!("cir.label \"l{n}\"\n{a}{b}"),
            Form::LabelBelow => format!("{a}{b}cir.label \"l{n}\"\n"),
            Form::Scope | Form::Try => a + &b,
        }
    }
}

fn flatten(text: &str, bugs: &[Bug]) -> Report {
    let mut options = Options::default();
    (options.passes, options.bugs) = (vec![Pass::FlattenCfg], bugs.to_vec());
    edgecase::run(text, &options).unwrap()
}

fn codes(text: &str) -> Vec<String> {
    let mut codes: Vec<_> = edgecase::check(text, &Options::default())
        .unwrap()
        .findings
        .into_iter()
        .map(|found| found.code)
        .collect();
    codes.dedup();
    codes
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn flattening_runs_every_cleanup_once(program in programs(), is_incubator: bool) {
        let text = Writer { is_incubator, ..Writer::default() }.function(&program);
        prop_assert!(is_incubator || codes(&text).is_empty(), "{text}");
        let flat = flatten(&text, &[]).output;
        prop_assert!(codes(&flat).is_empty(), "{text}{flat}");
        prop_assert_eq!(flat.matches('{').count(), 1);
        prop_assert_eq!(flatten(&flat, &[]).output, flat);
    }

    #[test]
    fn the_switch_is_caught_exactly_when_it_matters(program in programs(), is_incubator: bool) {
        let mut writer = Writer { is_incubator, ..Writer::default() };
        let text = writer.function(&program);
        let found = codes(&flatten(&text, &[Bug::BreakSkipsCleanup]).output);
        prop_assert_eq!(found, Vec::from_iter(writer.has_break_past_an_object.then_some("missed-cleanup")), "{}", text);
    }

    #[test]
    fn a_lost_or_repeated_destructor_call_is_found(program in programs(), is_incubator: bool, pick: prop::sample::Index) {
        let text = Writer { is_incubator, ..Writer::default() }.function(&[&[Statement::Declare], &program[..]].concat());
        let flat = "cir.func private @_ZN1SD1Ev(!cir.ptr<!S>)\n".to_owned() + &flatten(&text, &[]).output;
        let lines: Vec<&str> = flat.split_inclusive('\n').collect();
        let calls: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].contains("cir.call @_ZN1SD1Ev")).collect();
        let at = *pick.get(&calls);
        prop_assert_eq!(codes(&[&lines[..at], &lines[at + 1..]].concat().concat()), ["missed-cleanup"], "{}", text);
        prop_assert_eq!(codes(&[&lines[..=at], &lines[at..]].concat().concat()), ["double-cleanup"], "{}", text);
    }
}

#[test]
fn the_deepest_nesting_is_checked_and_flattened() {
    let (open, close) = ("cir.scope {\n".repeat(1000), "}\n".repeat(1000));
    let object = "%s = cir.alloca \"s\" init : !cir.ptr<!S>\ncir.call @_ZN1SC1Ev(%s) : (!cir.ptr<!S>) -> ()\n";
    let destructor = "cir.call @_ZN1SD1Ev(%s) : (!cir.ptr<!S>) -> ()\n";
    let text =
        format!("cir.func @f() {{\n{object}{open}cir.return\n{close}{destructor}cir.return\n}}\n");
    assert_eq!(codes(&text), ["missed-cleanup"]);
    assert_eq!(flatten(&text, &[]).findings.len(), 0);
}

#[test]
fn cleanups_in_cleanups_are_not_copied_without_end() {
    let open = "cir.cleanup.scope {\ncir.call @work() : () -> ()\n} cleanup all {\n";
    let nested = |depth| {
        format!("cir.func @f() {{\n{}{}cir.return\n}}\n", open.repeat(depth), "}\n".repeat(depth))
    };
    assert_eq!(flatten(&nested(10), &[]).findings.len(), 0);
    assert_eq!(flatten(&nested(11), &[]).findings[0].code, "limit");
}
