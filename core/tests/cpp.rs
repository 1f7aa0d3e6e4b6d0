//! The C++ front end and the interpreter, through the library.

#[path = "support/files.rs"]
mod files;

use edgecase::{Change, Ending, Execution, Options, Pass, Severity};
use files::files;

fn flattening() -> Options {
    let mut options = Options::default();
    options.passes = vec![Pass::FlattenCfg];
    options
}

fn exec(text: &str) -> Execution {
    edgecase::exec_with_limit(text, &Options::default(), 5_000_000).unwrap()
}

/// Edgecase reads one file, and ignores `#include`.
fn with_headers(text: &str, path: &std::path::Path) -> String {
    let expand = |line: &str| match line.strip_prefix("#include \"") {
        Some(name) => {
            std::fs::read_to_string(path.with_file_name(name.trim_end_matches('"'))).unwrap()
        }
        None => format!("{line}\n"),
    };
    text.lines().map(expand).collect()
}

/// Beside each program stands what it prints when Clang builds it, or g++ if it says so.
#[test]
fn programs_print_what_clangs_print() {
    let mut paths = files("../conformance/programs/cpp");
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "cpp"));
    assert!(paths.len() > 50);
    for path in paths {
        let [text, expected] = ["cpp", "out"]
            .map(|ending| std::fs::read_to_string(path.with_extension(ending)).unwrap());
        let text = with_headers(&text, &path);
        for options in [Options::default(), flattening()] {
            let (report, run) = (
                edgecase::check(&text, &options).unwrap(),
                edgecase::exec(&text, &options).unwrap(),
            );
            assert!(!report.has_errors(), "{path:?}: {:#?}", report.findings);
            assert_eq!(run.output, expected, "{path:?}: {:#?}", run.findings);
            let has_exited = matches!(run.ending, Ending::Exited { .. });
            assert!(
                !has_exited || run.timeline.iter().all(|event| event.change != Change::Abandoned),
                "{path:?}"
            );
        }
    }
}

#[test]
fn what_is_outside_the_subset_is_refused_by_name_at_its_line() {
    let cases = [
        ("template <class T> void f(T);", "templates"),
        ("std::vector<int> v;", "templates (`std::vector`)"),
        ("void f(auto x) {}", "templates"),
        ("auto f = [] {};", "lambdas"),
        ("struct A { virtual ~A(); };", "virtual functions"),
        (
            "struct E : std::exception { const char *what() const noexcept; };",
            "virtual functions (`what`)",
        ),
        ("void f(std::exception *e) { delete e; }", "virtual functions"),
        ("#define N 3", "macros (`#define`)"),
        ("void f() { assert(1); }", "macros, and `assert`"),
        ("void f() { co_return; }", "coroutines"),
        ("int x = 1.5;", "floating point"),
        ("union U { int a; };", "unions"),
        ("struct A {}; struct B {}; struct C : A, B {};", "multiple inheritance"),
        ("struct S { int a : 3; };", "bit-fields"),
        ("int *p = new int[3];", "`new[]`"),
        ("void f(int *p) { new (p) int; }", "placement `new`"),
        ("void f(int n) { int a[n]; }", "computed at run time"),
        ("void f() { for (int i : {1, 2}) {} }", "`std::initializer_list`"),
        ("void f() { std::string s; s.substr(1); }", "`std::string::substr`"),
        ("int n = sizeof(std::string);", "`sizeof`"),
        ("struct [[clang::trivial_abi]] S {};", "the attribute `trivial_abi`"),
        ("int f() { return ({ 1; }); }", "statement expressions"),
    ];
    for (line, name) in cases {
        let text = format!("#include <cstdio>\n{line}\nint main() {{}}\n");
        let error = edgecase::check(&text, &Options::default()).expect_err(line);
        let refusal = error.diagnostic();
        assert_eq!((&*refusal.code, refusal.place.line), ("unsupported", 2), "{error}");
        assert!(
            refusal.message.contains(name) && refusal.message.contains("-emit-llvm"),
            "{error}"
        );
    }
}

/// `$` stands where the semicolon is missing.
#[test]
fn a_missing_semicolon_is_reported_where_it_is_missing() {
    let cases = [
        "void f() { int a $ return; }",
        "void f(int a) { a = 1 $ a = 2; }",
        "void f() { f() $ }",
        "void f() { return $ }",
        "void f() { for (;;) { break $ } }",
        "void f() { do {} while (0) $ f(); }",
        "void f() { for (int i = 0 $ i < 3; ++i) {} }",
        "void f() { struct L {} $ L l; }",
        "void f() { struct L {} $ return; }",
        "void f() $ void g() {}",
        "int a = 1 $ int b;",
        "using Number = int $ int b;",
        "using namespace std $ int b;",
        "struct S $ int b;",
        "struct S {} $ int b;",
        "struct S {} $ static int b;",
        "struct S {} $ struct T {};",
        "struct S {} $ S make();",
        "struct S {} $ const S *find();",
        "struct S { S(); } $ S::S() {}",
        "struct S { ~S(); } $ S::~S() {}",
        "struct S { int a $ };",
        "struct S { S() = default $ int a; };",
        "class S { struct T {} $ public: int a; };",
        "namespace n { struct S {} $ }",
        "enum E { A } $ E pick();",
    ];
    for case in cases {
        let text = format!("#include <cstdio>\n{}\nint main() {{}}\n", case.replace(" $ ", "\n\n"));
        let error = edgecase::check(&text, &Options::default()).expect_err(case);
        let found = error.diagnostic();
        assert!(
            found.message.starts_with("expected `;`") && found.place.line == 2,
            "{case}: {error}"
        );
    }
}

#[test]
fn no_other_compiler_is_offered_for_a_typo() {
    for line in
        ["int a = COUTN;", "int a = std::cuot;", "std::sting s;", "#inclde <string>", "int a = ;"]
    {
        let text = format!("#include <cstdio>\n{line}\nint main() {{}}\n");
        let error = edgecase::check(&text, &Options::default()).expect_err(line);
        assert!(
            error.diagnostic().code == "syntax" && !error.to_string().contains("clang"),
            "{error}"
        );
    }
}

#[test]
fn a_run_that_goes_wrong_says_why() {
    let cases = [
        ("int *p = new int(1); delete p; return *p;", Ending::Fault, "after it was freed"),
        ("int *p = new int(1); delete p; delete p;", Ending::Fault, "a second time"),
        ("int x; delete &x;", Ending::Fault, "no allocation returned"),
        ("int a[3]; a[3] = 1;", Ending::Fault, "`a` out of bounds: at byte 12 of 12"),
        ("int a[3], *p = a; p[-1] = 1;", Ending::Fault, "at byte -4 of 12"),
        ("int *p = nullptr; *p = 1;", Ending::Fault, "null pointer"),
        ("return *escape();", Ending::Fault, "`local` after its function has returned"),
        (
            "int *p = escape(); for (int i = 0; i < 5000; ++i) escape(); *p = 1;",
            Ending::Fault,
            "dangling",
        ),
        ("*(char *)\"a\" = 1;", Ending::Fault, "constant"),
        ("void (*f)() = nullptr; f();", Ending::Fault, "no function"),
        ("int zero = 0; return 1 / zero;", Ending::Fault, "divides by zero"),
        ("int m = INT_MIN, n = -1; return m / n;", Ending::Fault, "divides -2147483648 by -1"),
        ("return LONG_MIN % -1;", Ending::Fault, "does not fit a signed integer of 64 bits"),
        ("return INT_MAX + 1;", Ending::Fault, "overflows: 2147483648"),
        ("return -INT_MIN;", Ending::Fault, "overflows: 2147483648"),
        ("int m = INT_MIN; m--;", Ending::Fault, "overflows: -2147483649"),
        ("int m = 65536; m *= m;", Ending::Fault, "overflows: 4294967296"),
        ("unsigned short m = 65535; return m * m;", Ending::Fault, "overflows"),
        ("return 1 << 32;", Ending::Fault, "shifts by 32"),
        ("int n = -1; return 1UL >> n;", Ending::Fault, "shifts by -1"),
        ("return 1 << (1L << 32);", Ending::Fault, "shifts by 4294967296"),
        ("int a, b; return &a - &b;", Ending::Fault, "different objects"),
        ("int *p; { int x = 1; p = &x; } return *p;", Ending::Fault, "`x` after the end of its"),
        ("int *p; for (int i = 0; i < 1; ++i) p = &i; *p = 1;", Ending::Fault, "`i` after the end"),
        ("int *p; for (;;) { int x; p = &x; break; } *p = 1;", Ending::Fault, "`x` after the end"),
        ("int *p = 0; for (;;) { int x; if (p) *p = 1; p = &x; }", Ending::Fault, "`x` after the"),
        ("int *p; { int x; p = &x; goto out; } out: *p = 1;", Ending::Fault, "`x` after the end"),
        (
            "int *p; try { int x; p = &x; throw 1; } catch (int) { *p = 1; }",
            Ending::Fault,
            "`x` after",
        ),
        ("int *p; switch (1) { case 1: int x; p = &x; } *p = 1;", Ending::Fault, "`x` after"),
        ("const int &r = same(1); return r;", Ending::Fault, "a temporary after the end"),
        ("printf(\"%d\");", Ending::Fault, "too few arguments"),
        ("throw 1L;", Ending::Aborted, "nothing catches this `long`"),
        ("throw;", Ending::Aborted, "no exception to throw again"),
        ("abort();", Ending::Aborted, "`abort`"),
        ("for (;;) {}", Ending::Limit, "5000000 steps"),
        ("forever();", Ending::Limit, "stack overflows"),
        ("malloc(100000000);", Ending::Limit, "memory"),
        ("printf(\"%2000000000d\", 1);", Ending::Limit, "prints more"),
    ];
    for (body, ending, why) in cases {
        let helpers = "int *escape() { int local = 1; return &local; } \
            const int &same(const int &x) { return x; }\nvoid forever() { forever(); }";
        let run = exec(&format!(
            "#include <cstdio>\n{helpers}\nint main() {{ puts(\"start\"); {body} }}\n"
        ));
        let error =
            run.findings.iter().find(|finding| finding.severity == Severity::Error).expect(body);
        assert_eq!((run.ending, &*run.output), (ending, "start\n"), "{body}");
        assert!(error.message.contains(why), "{body}: {}", error.message);
        assert_eq!(error.place.line, if body == "forever();" { 3 } else { 4 }, "{body}");
    }
}

#[test]
fn the_timeline_points_into_the_output_and_the_text() {
    let text = "struct S { S() { puts(\"é😀\"); } ~S() {} };\nint main() {\n  S a[2];\n}\n";
    let events: Vec<_> = exec(text)
        .timeline
        .into_iter()
        .map(|e| (e.change, e.object, e.name, e.offset, e.place.line))
        .collect();
    let expected = [
        (Change::Built, 1, 4),
        (Change::Built, 2, 8),
        (Change::Destroyed, 2, 8),
        (Change::Destroyed, 1, 8),
    ];
    assert_eq!(
        events,
        expected.map(|(change, object, offset)| (
            change,
            object,
            format!("a[{}]", object - 1),
            offset,
            3
        ))
    );
}

#[test]
fn nesting_works_up_to_its_limit() {
    let shapes = [
        ("{", "k = 7;", "}"),
        ("if (k) ", "k = 7;", ""),
        ("(", "k = 7", ")"),
        ("same(", "k = 7", ")"),
        ("k = ", "7", ""),
    ];
    let nest = move || {
        for (open, middle, close) in shapes {
            let text = |depth: usize| {
                let body = format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
                format!(
                    "int same(int x) {{ return x; }}\nint main() {{\nint k = 1; {body};\nreturn k;\n}}\n"
                )
            };
            assert_eq!(exec(&text(990)).ending, Ending::Exited { status: 7 }, "{open}");
            let error = edgecase::check(&text(5000), &Options::default()).unwrap_err();
            assert_eq!(
                (&*error.diagnostic().code, error.diagnostic().place.line),
                ("limit", 3),
                "{open}"
            );
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(nest).unwrap().join().unwrap();
}
