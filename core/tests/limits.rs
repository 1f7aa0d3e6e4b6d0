//! Input whose results could grow with the square of its size. What counts here is sizes, never times.

use edgecase::{Options, Pass, Report, Severity};

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn run(text: &str, pass: Pass) -> Report {
    let mut options = Options::default();
    options.passes.push(pass);
    edgecase::run(text, &options).unwrap()
}

fn cpp(body: &str) -> String {
    format!("struct G {{ G(); ~G(); }};\nbool more();\nint f() {{\n{body}return 0;\n}}\n")
}

fn sil(body: &str) -> String {
    let head = "sil [ossa] @f : $@convention(thin) () -> () {\nbb0:\n";
    format!(
        "sil_stage raw\nclass C {{}}\n{head}{body}  %none = tuple ()\n  return %none : $()\n}}\n"
    )
}

fn assert_stops_at_100(report: &Report, code: &str) {
    assert_eq!(
        report.findings.iter().filter(|finding| finding.code == code).count(),
        100,
        "{code}"
    );
    let notes = report.findings.iter().filter(|finding| finding.severity == Severity::Note);
    assert_eq!(
        notes.filter(|note| note.message.contains("only the first 100")).count(),
        1,
        "{code}"
    );
}

#[test]
fn a_function_lists_100_faults_and_says_so() {
    let leaks = repeat(150, |i| format!("  %{i} = alloc_ref $C\n"));
    assert_stops_at_100(&run(&sil(&leaks), Pass::DefiniteInit), "leak");

    let unset = repeat(150, |i| {
        format!(
            "  %slot{i} = alloc_stack $Int\n  %x{i} = mark_uninitialized [var] %slot{i} : $*Int\n\
             %read{i} = load [trivial] %x{i} : $*Int\n  dealloc_stack %slot{i} : $*Int\n"
        )
    });
    assert_stops_at_100(&run(&sil(&unset), Pass::DefiniteInit), "use-before-init");

    let early = repeat(150, |i| format!("  %{i} = add i32 %late, 1\n"));
    let text =
        format!("define void @f() {{\nentry:\n{early}  %late = add i32 1, 1\n  ret void\n}}\n");
    assert_stops_at_100(&run(&text, Pass::MachineSink), "use-not-dominated");

    let built = repeat(150, |i| {
        format!(
            "%{i} = cir.alloca \"s\" init : !cir.ptr<!S>\ncir.call @_ZN1SC1Ev(%{i}) : (!cir.ptr<!S>) -> ()\n"
        )
    });
    let text = format!(
        "cir.func private @_ZN1SD1Ev(!cir.ptr<!S>)\ncir.func @f() {{\n{built}cir.return\n}}\n"
    );
    assert_stops_at_100(&run(&text, Pass::FlattenCfg), "missed-cleanup");
}

#[test]
fn exits_past_many_objects_make_flat_code_of_linear_size() {
    let [small, large] = [40, 120].map(|objects| {
        let body = repeat(objects, |i| format!("G g{i}; if (more()) return {i};\n"));
        let report = run(&cpp(&body), Pass::FlattenCfg);
        assert!(report.findings.is_empty(), "{:#?}", report.findings);
        report.output.lines().count()
    });
    assert!(large < 4 * small, "{small} lines, then {large}");
}

#[test]
fn too_many_flags_of_the_users_are_not_followed() {
    let set = repeat(100, |i| format!("bool b{i} = false; if (more()) b{i} = true;\n"));
    let tested = repeat(100, |i| format!("if (b{i}) return 1;\n"));
    let report = run(&cpp(&format!("G g;\n{set}{tested}")), Pass::FlattenCfg);
    assert!(report.findings.is_empty(), "{:#?}", report.findings);
}

#[test]
fn several_functions_may_each_nest_to_the_limit() {
    let (open, close) = ("cir.scope {\n".repeat(1000), "}\n".repeat(1000));
    let object = "%s = cir.alloca \"s\" init : !cir.ptr<!S>\ncir.call @_ZN1SC1Ev(%s) : (!cir.ptr<!S>) -> ()\n";
    let functions =
        repeat(3, |i| format!("cir.func @f{i}() {{\n{object}{open}{close}cir.return\n}}\n"));
    let text = format!("cir.func private @_ZN1SD1Ev(!cir.ptr<!S>)\n{functions}");
    let report = edgecase::check(&text, &Options::default()).unwrap();
    assert_eq!(
        Vec::from_iter(report.findings.iter().map(|finding| &finding.function)),
        ["f0", "f1", "f2"]
    );
}
