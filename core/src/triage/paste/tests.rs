use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Options, check};

/// Each uses a value that it never defines, and has comments or strings that look like something else.
const SAMPLES: [(Dialect, &str); 4] = [
    (
        Dialect::Llvm,
        "; This is the function that fails. ```\n@s = constant [9 x i8] c\"sil @f {\\00\"\n\n\
         define i32 @f(i1 %c) {\nentry:\n  br i1 %c, label %the, label %end\n\nthe:\n  br label %end\n\n\
         end:\n  ret i32 %lost\n}\n; CHECK: cir.func @f() {\n",
    ),
    (
        Dialect::Mir,
        "# RUN: llc -run-pass=machine-sink\n--- |\n  define void @f() {\n    ret void\n  }\n...\n---\n\
         name: f\nbody: |\n  bb.0:\n    %1:gr32 = COPY %77\n    RET 0\n...\n",
    ),
    (
        Dialect::Cir,
        "// We expect that define void @f() is not here.\n!s32i = !cir.int<s, 32>\nmodule {\n  \
         cir.func @f() -> !s32i {\n    cir.return %lost : !s32i\n  }\n}\n",
    ),
    (
        Dialect::Sil,
        "sil_stage raw\n\nimport Swift\n\n@inlinable func cast<T>(with the: T, into it: Int) -> [T]?\n\n\
         struct S {\n  var x: Int\n}\n\n// größe\u{a0}“x”\nsil @f : $@convention(thin) () -> Int {\nbb0:\n  \
         return %lost : $Int\n}\n",
    ),
];

const CPP: &str = "#include <cstdio>\n/* It is a comment\n   that has lines of prose. */\nstruct S {\n  ~S();\n};\n\n\
    int\nmain()\n{\n  int a = 1\n    | 2;\nout:\n  return a;\n}\n";

fn each_line(text: &str, prefix: &str) -> String {
    text.split_inclusive('\n').flat_map(|line| [prefix, line]).collect()
}

/// What may happen to a text on its way, from the inside out.
const FORMS: [fn(&str) -> String; 16] = [
    |text| text.replace("%lost", "\x1b[1;32m%lost\x1b[0m"),
    |text| text.replace("\n}\n", "\n}   <--- it is above this\n"),
    |text| text.replace("\n  ", "\n\u{a0}\u{a0}"),
    |text| text.replace('\n', "  \n"),
    |text| each_line(text, "    "),
    |text| format!("--- /dev/null\n+++ b/test.txt\n@@ -0,0 +1,9 @@\n{}", each_line(text, "+")),
    |text| {
        text.split_inclusive('\n')
            .zip(8..)
            .map(|(line, number)| format!("{number:4}: {line}"))
            .collect()
    },
    |text| each_line(text, "# | "),
    |text| format!("user@host:~$ cat reduced.txt\n{text}"),
    |text| each_line(text, "| "),
    |text| format!("Größe 😀: this fails for me.\n\n```text\n{text}\n```\n\nAny ideas?\n"),
    |text| format!("On Monday you wrote:\n{}\nThanks,\nA. User\n", each_line(text, "> ")),
    |text| each_line(text, "2024-05-01T10:00:00.1234567Z "),
    |text| text.replace('\n', "\r\n"),
    |text| text.trim_end().to_owned(),
    |text| format!("\u{feff}{text}"),
];

fn texts(pasted: &str) -> Vec<(Dialect, String)> {
    let pieces = read(pasted, None).unwrap().pieces;
    pieces
        .iter()
        .map(|piece| (piece.dialect, piece.snippet(pasted).source.text().trim().to_owned()))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_form_gives_the_same_finding_at_its_place(sample in 0..SAMPLES.len(), forms: [bool; FORMS.len()]) {
        let chosen = FORMS.iter().zip(forms).filter(|form| form.1);
        let pasted = chosen.fold(SAMPLES[sample].1.to_owned(), |text, (form, _)| form(&text));
        let found: Vec<_> = texts(&pasted).into_iter().map(|snippet| snippet.0).collect();
        prop_assert_eq!(found, [SAMPLES[sample].0], "{}", pasted);
        let mut findings = check(&pasted, &Options::default()).unwrap().findings;
        findings.retain(|finding| finding.is_error());
        prop_assert_eq!(findings.len(), 1);
        let name = &pasted[findings[0].place.bytes.clone()];
        prop_assert_eq!(&findings[0].message, &format!("`{name}` is never defined"));
    }

    #[test]
    fn no_control_character_gets_through(text in "([\\x00-\\x1f]|é|\u{a0}|> |\\[1m|%a = add i1 |[{}\"\n ]){0,40}") {
        for piece in read(&text, Some(Dialect::Llvm)).iter().flat_map(|paste| &paste.pieces) {
            prop_assert!(piece.snippet(&text).source.text().bytes().all(|b| b >= b' ' || b == b'\n' || b == b'\t'));
        }
    }
}

#[test]
fn escapes_of_html_and_of_cat_are_undone() {
    let code = "cir.func @f(%p: !cir.ptr<!s32i>) -> !s32i {\n  %0 = cir.alloca \"a&b\" : !cir.ptr<!s32i>\n}";
    let html =
        code.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let coloured = code.replace("cir.alloca", "^[[1;32m^[[Kcir.alloca^[[0m");
    for pasted in [html, coloured] {
        assert_eq!(texts(&pasted), [(Dialect::Cir, code.to_owned())]);
    }
    let lookalikes = "int amp, lt, gt;\nint f(int *p) {\n  p = &amp;\n  p = *p ? &lt : &gt;\n  puts(\"^[[m]] &lt;\");\n  return *p <- amp\n    && lt&gt;\n}";
    assert_eq!(texts(lookalikes), [(Dialect::Cpp, lookalikes.to_owned())]);
}

#[test]
fn tidy_text_is_not_even_copied() {
    for (dialect, text) in SAMPLES.into_iter().chain([(Dialect::Cpp, CPP)]) {
        let [piece] = read(text, None).unwrap().pieces[..] else { panic!("{text} is cut up") };
        let snippet = piece.snippet(text);
        assert_eq!(snippet.dialect, dialect);
        assert!(std::ptr::eq(snippet.source.text(), text), "{}", snippet.source.text());
    }
}

#[test]
fn text_keeps_its_dialect_while_it_is_typed() {
    for (dialect, text) in SAMPLES.into_iter().chain([(Dialect::Cpp, CPP)]) {
        let starts = text.char_indices().map(|(end, _)| &text[..end]);
        for start in starts.skip_while(|start| read(start, None).is_err()) {
            let found: Vec<_> = texts(start).into_iter().map(|snippet| snippet.0).collect();
            assert_eq!(found, [dialect], "{start}");
        }
    }
}

#[test]
fn words_in_a_function_are_left_to_the_parser() {
    let text = "define void @f() {\nThis is not an instruction.\n  ret void\n}";
    assert_eq!(texts(text), [(Dialect::Llvm, text.to_owned())]);
}

#[test]
fn a_report_gives_its_listings_and_the_function_that_crashed() {
    let (cpp, ir) = ("void g() {\n  h();\n}", "define void @g() {\n  ret void\n}");
    let report = format!(
        "### Crash\n\nReproducer:\n\n{cpp}\n\nIt gives\n{ir}\nInstruction does not dominate all uses!\n  \
         %x = add i32 %y, 1\nStack dump:\n0.\tProgram arguments: opt -O2\n\
         1.\tRunning pass \"sink\" on function \"g\"\n #0 0x00007f main\n"
    );
    assert_eq!(texts(&report), [(Dialect::Cpp, cpp.to_owned()), (Dialect::Llvm, ir.to_owned())]);
    assert_eq!(read(&report, None).unwrap().function.as_deref(), Some("g"));
}

#[test]
fn blocks_without_a_function_are_code() {
    for (dialect, blocks) in [
        (Dialect::Llvm, "loop:\n  %i = phi i32 [ 0, %entry ]\n  br label %loop"),
        (Dialect::Mir, "bb.1:\n  successors: %bb.2\n  JMP_1 %bb.2"),
        (Dialect::Cir, "^bb1:\n  cir.br ^bb2"),
        (Dialect::Sil, "cond_br %set, yes, no\n\nyes:\n  destroy_addr %slot\n  br no\n\nno:"),
        (
            Dialect::Sil,
            "b = alloc_box\nassign it to this\ncond_br c, then, after\nthen: assign y to b\nreturn",
        ),
    ] {
        assert_eq!(
            texts(&format!("Look at this:\n\n{blocks}\n\nIs that right?")),
            [(dialect, blocks.to_owned())]
        );
    }
}

#[test]
fn what_only_looks_like_code_is_no_snippet() {
    let cpp = "void g() {\n  h();\n}";
    for (above, below) in [
        ("me@mac build % cat a.cpp", "me@mac build % "),
        ("[me@box ~]$ cat a.cpp", "[me@box ~]$"),
        ("\x1b]0;a title\x07root@box:/src# cat a.cpp", "root@box:/src#"),
        ("cat << EOF > a.cpp", "EOF"),
        ("```json\n{\n  \"a\": 1\n}\n```", ""),
        ("```cpp\nif (!MI.isCopy()) {\n  return false;\n}\n```", ""),
        (
            "a.cpp:3:6: error: not yet implemented\n    3 | void g() {\n      |      ^\n1 error generated.",
            "",
        ),
        ("", "ERROR: Value mismatch\n\nExample:\ni32 %x = #x00000001 (1)"),
    ] {
        assert_eq!(
            texts(&format!("{above}\n{cpp}\n{below}")),
            [(Dialect::Cpp, cpp.to_owned())],
            "{above}"
        );
    }
}

#[test]
fn lines_are_put_back_as_a_parser_wants_them() {
    for (pasted, tidy) in [
        ("Try ```define void @f() {\n  ret void\n}```", "define void @f() {\n  ret void\n}"),
        ("     1\tdefine void @f() {\n     2\t}", "define void @f() {\n}"),
        ("define void \u{fffd}[1m@f\u{fffd}[0m() {\n}", "define void @f() {\n}"),
        ("cir.func @f() {\n[...]\n}", "cir.func @f() {\n    ...\n}"),
        (
            "declare void @S::operator()(int) const(ptr)",
            "declare void @\"S::operator()(int) const\"(ptr)",
        ),
        ("declare i8 @f(int) [clone .cold](i32)", "declare i8 @\"f(int) [clone .cold]\"(i32)"),
        ("declare void @&#8203;f()", "declare void @f()"),
        (
            "declare void @g(ptr @typeinfo for char const*, ptr @std::cout)",
            "declare void @g(ptr @\"typeinfo for char const*\", ptr @\"std::cout\")",
        ),
        ("bb1:\n->   dealloc_stack %1 : $*Int", "bb1:\n     dealloc_stack %1 : $*Int"),
        ("cir.call @S::~S()(%0) : (!P) -> ()", "cir.call @\"S::~S()\"(%0) : (!P) -> ()"),
    ] {
        assert_eq!(texts(pasted).pop().unwrap().1, tidy);
    }
    for kept in [
        "sil_stage raw\ninfix operator <-- : P\nfunc <-- (a: A, b: A)",
        "@s = constant [4 x i8] c\"@)( <- \"",
    ] {
        assert_eq!(texts(kept).pop().unwrap().1, kept);
    }
}

#[test]
fn a_program_on_one_line_is_cpp() {
    assert_eq!(texts("struct S {}; int main() { printf(\"%d\", 1); }")[0].0, Dialect::Cpp);
}

#[test]
fn other_text_is_told_what_to_paste() {
    for (text, advice) in [
        ("", "empty"),
        ("It crashes when I run it.", "LLVM IR, MIR"),
        ("SILCombine frees an instruction that is still on its worklist.", "`sil-combine`"),
        ("https://godbolt.org/z/abc", "Compiler Explorer"),
        ("d\0e\0f\0i\0n\0e\0", "UTF-16"),
        (
            "fn f() -> () {\n    let mut _0: ();\n\n    bb0: {\n        return;\n    }\n}\n",
            "rustc's MIR",
        ),
        ("declare void @f()\n", "no function"),
        ("f:\n\tmovl\t%edi, %eax\n\tretq\n", "assembly"),
        ("f(int):\n        mov     eax, edi\n        ret\n", "assembly"),
        ("struct S {\n  let x: Int\n}\nprint(S(x: 1))\n", "-emit-silgen"),
        ("fn main() {\n    let x = 1;\n}\n", "rustc"),
        ("func.func @f() {\n  %0 = arith.constant 1 : i32\n}\n", "MLIR"),
    ] {
        let message = check(text, &Options::default()).unwrap_err().to_string();
        assert!(message.contains(advice), "{text}: {message}");
    }
}

#[test]
fn the_plain_start_of_a_text_ends_at_its_first_oddity() {
    for odd in ["\x1b", "\0", "\u{a0}", "“", "`", "&", "^[", "<-", "<=", "<<", "->  "] {
        for length in 0..200 {
            let plain: String =
                "a<b ->d ^c\t\r\n".chars().cycle().take(length).chain([' ']).collect();
            assert_eq!(scrub::plain_length(plain.as_bytes()), plain.len());
            for rest in [0, 200] {
                let text = format!("{plain}{odd}{}", "x".repeat(rest));
                assert_eq!(scrub::plain_length(text.as_bytes()), plain.len(), "{text:?}");
            }
        }
    }
}

#[test]
fn a_gutter_is_a_rising_number_or_one_same_mark() {
    let code = "define void @f() {\n1:\nbr label %2\n\n2:\nret void\n}";
    let forms: [fn(usize) -> String; 10] = [
        |number| format!("{number:6}\t"),
        |number| format!("{number} "),
        |number| format!("{number}:"),
        |number| format!("{number:3} | "),
        |number| format!("{number}. "),
        |number| format!("[10:00:{number:02}] "),
        |_| "# | ".into(),
        |_| "[build] ".into(),
        |_| "│ ".into(),
        |_| "» ".into(),
    ];
    for form in forms {
        let listing: String = code
            .lines()
            .zip(7..)
            .map(|(line, number)| format!("{}{line}\n", form(number)))
            .collect();
        for pasted in [format!("It fails on this:\n\n{listing}\nWhy is that?\n"), listing] {
            assert_eq!(texts(&pasted), [(Dialect::Llvm, code.to_owned())], "{pasted}");
        }
    }
}

#[test]
fn code_in_comments_is_read_only_if_there_is_nothing_else() {
    let (old, new) = ("define void @old() {\n}\n", "define void @new() {\n}");
    assert_eq!(texts(&each_line(old, "; ")), [(Dialect::Llvm, old.trim().to_owned())]);
    let both = each_line(old, "; ") + new;
    assert_eq!(texts(&both), [(Dialect::Llvm, both.clone())]);
}

#[test]
fn numbers_in_a_function_are_no_gutter() {
    let text = "define void @f() {\n1: br label %2\n2: br label %3\n3: ret void\n}";
    assert_eq!(texts(text), [(Dialect::Llvm, text.to_owned())]);
}

#[test]
fn what_points_into_a_numbered_listing_is_left_out() {
    let dump =
        "  1: define void @f() {\ncheck:3  ^~~~~~ error: no match found\n  2:   ret void\n  3: }\n";
    assert_eq!(texts(dump), [(Dialect::Llvm, "define void @f() {\n\n  ret void\n}".to_owned())]);
}

#[test]
fn tables_and_front_matter_are_no_snippets() {
    let code = "define void @f() {\n  ret void\n}";
    for above in [
        "|  |  |\n| --- | --- |\n| bb.0: | ret void; |",
        "---\nname: Bug\nlabels: crash\n...",
        "--- | ---\na | b",
    ] {
        assert_eq!(
            texts(&format!("{above}\n\nIt is this:\n\n{code}")),
            [(Dialect::Llvm, code.to_owned())],
            "{above}"
        );
    }
}

#[test]
fn a_program_that_compiles_is_never_cut_up() {
    let text = "int\n  the,\n  is\n;\nstruct func {};\nfunc\ninit(int before)\n{ return func(); }\nint x = 1\n| 2;";
    for pasted in [text.to_owned(), format!("It is this:\n```c++\n{text}\n```\nWhy?")] {
        assert_eq!(texts(&pasted), [(Dialect::Cpp, text.to_owned())]);
    }
}

#[test]
fn a_program_with_a_mistake_keeps_its_lines() {
    for text in [
        "#include <cstdio>\nusing namespace std\nint main() {}",
        "Widget make(int before = 1,\n  int then) {\n  return\n}",
    ] {
        assert_eq!(texts(text), [(Dialect::Cpp, text.to_owned())]);
    }
}

#[test]
fn with_a_dialect_no_line_is_changed() {
    let text = "It is here:\ndefine void @f() {\n  ret void\n}\n@g = global i8 0  <-- here\n";
    let options = Options { dialect: Some(Dialect::Llvm), ..Options::default() };
    assert_eq!(crate::run(text, &options).unwrap().output, text);
}
