use std::path::Path;

use super::view::{Case, Role, When, roles};
use super::*;
use crate::dialect::{Listing, Syntax};
use crate::ir::Function;

fn function(body: &str) -> Function {
    Module::open(&format!("cir.func @f() {{\n{body}\n}}")).parse(0).unwrap()
}

/// Also reads the files of the folder that `CIR_FILES` names.
#[test]
fn functions_print_back_byte_for_byte() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cir");
    let folders = std::env::var_os("CIR_FILES").map(Into::into).into_iter().chain([fixtures]);
    let files =
        folders.flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let mut printed = 0;
    for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "cir")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let module = Module::open(&text);
        for (index, outline) in module.outlines().iter().enumerate() {
            let f = match module.parse(index) {
                Err(_) if path.ends_with("malformed.cir") => continue,
                parsed => parsed.unwrap_or_else(|fault| panic!("{}: {fault:?}", path.display())),
            };
            if view::is_cut_off(&f) {
                continue;
            }
            let mut out = Listing::default();
            module.print(&f, &mut out);
            assert_eq!(out.text, &text[outline.span.range()]);
            printed += 1;
        }
    }
    assert!(printed > 0);
}

#[test]
fn results_have_their_types_in_every_spelling() {
    for (op, ty) in [
        (r#"cir.alloca !T, !cir.ptr<!T>, ["s", init] {alignment = 1 : i64}"#, "!cir.ptr<!T>"),
        (r#"cir.alloca !T, cir.ptr <!T>, ["s"]"#, "cir.ptr <!T>"),
        (r#"cir.alloca "s" align(1) init : !cir.ptr<!T> loc("a":1:2)"#, "!cir.ptr<!T>"),
        ("cir.const(#cir.int<1> : !T) : !T", "!T"),
        ("cir.const #true", "!cir.bool"),
        ("cir.cast(integral, %a : !A), !T", "!T"),
        ("cir.cast integral %a : !A -> !T", "!T"),
        ("cir.cmp(eq, %a, %a) : !A, !T", "!T"),
        ("cir.cmp eq %a, %a : !A", "!cir.bool"),
        ("cir.load align(4) %a : !cir.ptr<!T>, !T", "!T"),
        ("cir.call @f(%a) : (!A) -> (!T {llvm.noundef})", "!T"),
        ("cir.call @f() : () -> !cir.int<s, 32> extra(#fn_attr)", "!cir.int<s, 32>"),
        ("cir.scope { cir.yield %a : !T } : !T", "!T"),
    ] {
        let f = function(&format!("%0 = {op}"));
        let first = f.walk(f.body()).next().unwrap();
        assert_eq!(f[f[first].results()[0]].ty, ty, "{op}");
    }
}

#[test]
fn regions_have_their_roles() {
    let int = "#cir.global_view<@_ZTIi> : !P";
    let all = When { normal: true, unwind: true };
    for (op, expected) in [
        (
            format!("cir.try {{}} catch [type {int} {{}}, type #cir.all {{}}]"),
            vec![Role::Body, Role::Catch(int), Role::CatchAll],
        ),
        (
            format!("cir.try {{}} catch [type {int}] (%t: !E) {{}} unwind (%t: !E) {{}}"),
            vec![Role::Body, Role::Catch(int), Role::Unwind],
        ),
        (
            "cir.while {} do {} cleanup all {}".into(),
            vec![Role::Cond, Role::Body, Role::Cleanup(all)],
        ),
        (
            "cir.switch (%a : !T) [ case (anyof, [1, -2] : !T) {} ]".into(),
            vec![Role::Case(Case::Values(vec![1, -2]))],
        ),
    ] {
        let f = function(&op);
        assert_eq!(roles(&f[f.walk(f.body()).next().unwrap()]).to_vec(), expected, "{op}");
    }
}
