use proptest::prelude::*;

use super::Module;
use super::view::*;
use crate::dialect::{Listing, Syntax};

#[test]
fn the_printer_gives_back_what_was_parsed() {
    let texts = [
        include_str!("../../../tests/fixtures/llvm/spellings.ll"),
        include_str!("../../../tests/fixtures/llvm/structure.ll"),
    ];
    for module in texts.map(Module::open) {
        for (index, outline) in module.outlines().iter().enumerate() {
            let mut listing = Listing::default();
            module.print(&module.parse(index).unwrap(), &mut listing);
            // A name has one spelling, so quotes that it does not need are dropped, as LLVM drops them.
            assert_eq!(
                listing.text,
                module.text[outline.span.range()].replace("%\"done\"", "%done")
            );
        }
    }
}

/// What `@g` is initialized with, in a module of its own.
fn constant(spelling: &str) -> Constant {
    let text = format!("@g = global {spelling}");
    let global = Module::open(&text).global("g").unwrap().clone().unwrap();
    global.initializer.unwrap().unwrap().constant().unwrap().clone()
}

fn words(spelling: &str) -> Vec<u64> {
    match constant(spelling) {
        Constant::Int(bits) | Constant::Float(bits) => bits.words().to_vec(),
        other => panic!("{other:?} is no number"),
    }
}

/// The right sides are what a `bitcast` of each to an integer gives.
#[test]
fn numbers_have_the_bits_that_llvm_gives_them() {
    let cases: [(&str, &[u64]); 17] = [
        ("i1 true", &[1]),
        ("i8 -1", &[0xff]),
        ("i8 300", &[44]),
        ("i64 18446744073709551615", &[u64::MAX]),
        ("i65 -2", &[u64::MAX - 1, 1]),
        ("i130 340282366920938463463374607431768211457", &[1, 0, 1]),
        ("i16 u0x80", &[0x80]),
        ("i16 s0x80", &[0xff80]),
        ("half -2.0", &[0xc000]),
        ("half 0x3E70000000000000", &[1]),
        ("bfloat 0xR3F80", &[0x3f80]),
        ("float 0x7FF4000000000000", &[0x7fa0_0000]),
        ("float zeroinitializer", &[0]),
        ("double 1.000000e+00", &[0x3ff0 << 48]),
        ("x86_fp80 0xK3FFF8000000000000000", &[1 << 63, 0x3fff]),
        ("fp128 0xL00000000000000013FFF000000000000", &[1, 0x3fff << 48]),
        ("ppc_fp128 0xM3FF00000000000000000000000000000", &[0x3ff0 << 48, 0]),
    ];
    for (spelling, expected) in cases {
        assert_eq!(words(spelling), expected, "{spelling}");
    }
    assert_eq!(constant(r#"[4 x i8] c"a\\;\00""#), Constant::Bytes(b"a\\;\0".to_vec()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_double_is_rounded_to_a_float_as_the_processor_does(fraction in 1.0..2.0_f64, exponent in -160..140) {
        let double = fraction * 2_f64.powi(exponent);
        let expected = u64::from((double as f32).to_bits());
        prop_assert_eq!(words(&format!("float 0x{:016X}", double.to_bits())), [expected]);
    }
}

#[test]
fn layouts_follow_the_target() {
    let types = "%inner = type { i8, i64 }
        %outer = type { i1, %inner, [3 x i16], <{ i8, ptr }>, x86_fp80, <3 x i32>, i24 }
        %itself = type { i8, [1 x %itself] }
        %hidden = type opaque";
    let named = |name: &str| Type::Named(name.into());
    let x86_64 = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128";
    let i686 = "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128";
    for (target, offsets, size) in
        [(x86_64, [0, 8, 24, 30, 48, 64, 80], 96), (i686, [0, 4, 16, 22, 28, 48, 64], 80)]
    {
        let text = format!("target datalayout = \"{target}\"\n{types}");
        let module = Module::open(&text);
        let outer = module.struct_layout(&named("outer")).unwrap();
        assert_eq!((&outer.offsets[..], outer.layout.size), (&offsets[..], size));
        for sizeless in ["itself", "hidden", "missing"] {
            assert_eq!(module.layout(&named(sizeless)), None);
        }
    }
}

#[test]
fn a_call_has_the_attributes_of_its_callee_and_its_groups() {
    let module = Module::open(
        r#"declare !dbg !0 noundef range(i8 0, -2) i8 @g(ptr sret(%T) align 8 captures(address, ret: provenance),
                                                ptr nocapture readonly) #0
        define i8 @f(ptr %p) {
          %x = tail call i8 @g(ptr dereferenceable(4) %p, ptr null) #1, !range !1
          ret i8 %x
        }
        attributes #0 = { noinline nounwind memory(read, argmem: readwrite) "key"="value" }
        !1 = !{i8 0, i8 7}"#,
    );
    let f = module.parse(0).unwrap();
    let op = f.walk(f.body()).next().unwrap();
    let Ok(Instruction::Call(call)) = module.instruction(&f, op) else { panic!("no call") };
    let callee = module.callee(&call);

    let [first, second] = [0, 1].map(|index| call.argument_attributes(index, callee));
    assert_eq!(first.pointee(), Some(&Type::Named("T".into())));
    assert_eq!((first.align(), first.dereferenceable()), (Some(8), 4));
    assert_eq!((first.captures(), second.captures()), (Captures::all(), Captures::empty()));
    assert_eq!(second.access(), ModRef::READ);
    let range = Attribute::Range(Box::new((Bits::new(0, 8), Bits::new(254, 8))));
    assert!(call.returned_attributes(callee).iter().eq([&range]));

    let attributes = call.function_attributes(callee);
    let memory = Memory { arguments: ModRef::all(), ..Memory::everywhere(ModRef::READ) };
    assert_eq!((attributes.memory(), attributes.string("key")), (memory, Some("value")));
    assert!(callee.unwrap().attributes.is_complete() && attributes.lacks_a_group());
    let effects = module.effects_of(&module.instruction(&f, op).unwrap());
    assert!(!effects.may_unwind && effects.may_not_return && !effects.is_known);

    let range =
        module.attachments(&f, op).unwrap().into_iter().find(|it| it.kind == "range").unwrap();
    assert_eq!(module.resolve(&range.node).unwrap().elements()[1].number(), Some(7));
}

#[test]
fn globals_and_nodes_are_decoded_when_asked_for() {
    let module = Module::open(
        r#"@"a b" = internal thread_local(initialexec) addrspace(1) constant { i8, ptr } {
          i8 1, ptr getelementptr inbounds ([4 x i32], ptr @outside, i64 1, i64 -1)
        }, section "x", align 16
        @outside = external global [4 x i32], align 4
        @other = weak alias i32, ptr @outside
        !0 = distinct !DILocalVariable(name: "x\22", line: 3, flags: DIFlagA | DIFlagB, scope: !1)"#,
    );
    let global = |name| module.global(name).unwrap().clone().unwrap();
    assert_eq!((global("outside").initializer, global("outside").align), (None, Some(4)));
    assert_eq!(global("other").initializer.unwrap().unwrap().global(), Some("outside"));

    let Global { kind, symbol, align, initializer, .. } = global("a b");
    assert_eq!((kind, symbol.address_space, align), (GlobalKind::Constant, 1, Some(16)));
    let Value::Constant(Constant::Aggregate(fields)) = initializer.unwrap().unwrap().value else {
        panic!("no struct")
    };
    let Some(Constant::Expression(address)) = fields[1].constant() else { panic!("no expression") };
    let Instruction::GetElementPtr { source, indices, .. } = &**address else {
        panic!("no offset")
    };
    assert_eq!(module.offset(source, indices), Some((12, Vec::new())));

    let variable = module.node(0).unwrap();
    assert_eq!(variable.field("name").unwrap().string(), Some("x\""));
    assert_eq!(variable.field("line").unwrap().number(), Some(3));
    assert_eq!(module.resolve(variable.field("scope").unwrap()), None);
}
