use std::path::Path;

use super::*;
use crate::dialect::{Listing, Syntax};

fn assert_prints_back(text: &str) {
    let module = Module::open(text);
    for (index, outline) in module.outlines().iter().enumerate() {
        let mut out = Listing::default();
        module.print(&module.parse(index).unwrap(), &mut out);
        assert_eq!(out.text, text[outline.span.range()]);
    }
}

#[test]
fn the_printer_prints_back_what_was_parsed() {
    for folder in ["../examples/definite-init", "tests/fixtures/sil", "tests/fixtures/ownership"] {
        let entries =
            std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| {
            path.extension().is_some_and(|it| it == "sil") && !path.ends_with("errors.sil")
        }) {
            assert_prints_back(&std::fs::read_to_string(path).unwrap());
        }
    }
    assert_prints_back(
        "x = alloc_stack // mine\n...\ncond_br c, yes, no\n\nyes: br no\nno(a,b :$T) :\n  return",
    );
}

#[test]
fn signatures_list_indirect_results_first() {
    let ty = "@callee_guaranteed @substituted <τ_0_0> (@in τ_0_0, Int) -> (@out τ_0_0, @error any Error) for <Res>";
    let signature = Signature::parse(ty).unwrap();
    let conventions: Vec<_> =
        signature.arguments.iter().map(|argument| argument.convention).collect();
    assert_eq!(conventions, [Convention::Out, Convention::In, Convention::Unowned]);
    assert_eq!(signature.resolve(signature.arguments[0].ty, "").as_deref(), Some("Res"));
    assert!(signature.results.is_empty());
}

#[test]
fn triviality_follows_the_declarations() {
    let text = "class C {}\nstruct Pair<T> { var a: T; var b: Int? }\nstruct Loop { var next: Loop }\n\
        enum E {\n  case a, b(Pair<Int>)\n}\nsil @f : $@convention(thin) <U> () -> () {\nbb0:\n  unreachable\n}\n";
    let module = Module::open(text);
    let f = module.parse(0).unwrap();
    let verdicts = ["Pair<Int>", "Pair<C>", "Pair<U>", "(E, Bool)", "Imported", "Loop"]
        .map(|ty| module.is_trivial(&f, ty));
    assert_eq!(verdicts, [Some(true), Some(false), Some(false), Some(true), None, None]);
}
