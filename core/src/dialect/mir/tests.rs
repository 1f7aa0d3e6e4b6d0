use super::view::{self, Base, Instruction};
use super::{Machine, Module, Role};
use crate::dialect::{Listing, Syntax};
use crate::ir::Props;

const SAMPLES: [&str; 8] = [
    include_str!("../../../tests/fixtures/mir/allocated.mir"),
    include_str!("../../../tests/fixtures/mir/calls.mir"),
    include_str!("../../../tests/fixtures/mir/dump.mir"),
    include_str!("../../../tests/fixtures/mir/edges.mir"),
    include_str!("../../../tests/fixtures/mir/fragment.mir"),
    include_str!("../../../tests/fixtures/mir/loads.mir"),
    include_str!("../../../tests/fixtures/mir/other-target.mir"),
    include_str!("../../../tests/fixtures/mir/registers.mir"),
];

/// Returns how many functions could be read.
fn assert_prints_back(text: &str) -> usize {
    let module = Module::open(text);
    let parsed = module.outlines().iter().enumerate().filter_map(|(index, outline)| {
        let mut out = Listing::default();
        module.print(&module.parse(index).ok()?, &mut out);
        assert_eq!(out.text, text[outline.span.range()]);
        Some(())
    });
    parsed.count()
}

#[test]
fn functions_print_back_byte_for_byte() {
    for text in SAMPLES {
        let functions = text.matches("body:").count().max(1);
        assert_eq!(assert_prints_back(text), functions);
        assert_eq!(assert_prints_back(&text.replace('\n', "\r\n")), functions);
    }
}

#[test]
fn text_that_is_cut_anywhere_prints_back_or_is_refused() {
    for text in SAMPLES {
        let read: usize =
            (0..text.len()).step_by(3).map(|end| assert_prints_back(&text[..end])).sum();
        assert!(read > 0);
    }
}

#[test]
fn opcodes_are_looked_up_by_their_longest_match() {
    let x86 = Machine::of("$eflags");
    let roles = ["MOV32ri", "MOV32rr", "VADDPSYrr", "JMP_1", "JMP64r", "MOVSB", "ADDITION"]
        .map(|name| x86.role(name));
    assert_eq!(
        roles,
        [
            Role::Cheap,
            Role::Plain,
            Role::Plain,
            Role::Jump,
            Role::Dispatch,
            Role::Unknown,
            Role::Unknown
        ]
    );
    let arm = Machine::of("$nzcv");
    let roles = ["B", "Bcc", "BL", "BRK", "ADDv4i32", "ADD_VG2_M2Z_S"].map(|name| arm.role(name));
    assert_eq!(
        roles,
        [Role::Jump, Role::Branch, Role::Call, Role::Effects, Role::Plain, Role::Unknown]
    );
    for name in ["SUBREG_TO_REG", "UMULH_ZZZ_S"] {
        assert_eq!(arm.role(name), Role::Plain);
    }
    assert_eq!(["ADD_Fp80", "ADD_FST0r"].map(|name| x86.role(name)), [Role::Plain, Role::Unknown]);
    assert!(Machine::of("target triple = \"riscv64\" $eflags").table.is_none());
    assert!(Machine::of("name: JMP_1\n CALL @JMP_1, @$rax, %ir.gpr64sp, $raxis").table.is_none());
}

#[test]
fn memory_operands_say_where_and_how() {
    let line = "X :: (volatile store (s16) into %stack.1 + 6, align 2), (load (<4 x s32>) from constant-pool); c";
    let it = Instruction::read(line).unwrap();
    let found: Vec<_> = it.accesses().map(|at| (at.props, at.base, at.offset, at.size)).collect();
    let store = (Props::WRITES | Props::ORDERED, Base::Stack(1), 6, Some(2));
    assert_eq!(found, [store, (Props::READS | Props::INVARIANT, Base::Constants, 0, None)]);
}

#[test]
fn the_graph_folds_what_is_rarely_read() {
    let mut text =
        "$eax = ADD32rm $eax, @g, implicit-def dead $eflags, debug-location !7 :: (load (s32)); a.c:1"
            .to_owned();
    view::noise(&text).into_iter().rev().for_each(|range| text.replace_range(range, ""));
    assert_eq!(text, "$eax = ADD32rm $eax, @g");
}
