//! The opcodes that all targets have, with the commonest of GlobalISel's.

use super::Kind;

pub const OPCODES: &[(Kind, &str)] = &[
    (Kind::Phi, "PHI G_PHI"),
    (Kind::Copy, "COPY"),
    (Kind::Cheap, "IMPLICIT_DEF REG_SEQUENCE COPY_TO_REGCLASS"),
    (Kind::Debug, "DBG_*"),
    (Kind::Label, "EH_LABEL GC_LABEL ANNOTATION_LABEL CFI_INSTRUCTION"),
    (
        Kind::Plain,
        "INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG KILL INIT_UNDEF LOAD_STACK_GUARD
         G_CONSTANT G_FCONSTANT G_IMPLICIT_DEF G_FRAME_INDEX G_GLOBAL_VALUE G_JUMP_TABLE G_FREEZE
         G_ADD G_SUB G_MUL G_SDIV G_UDIV G_SREM G_UREM G_AND G_OR G_XOR G_SHL G_LSHR G_ASHR G_PTR_ADD
         G_FADD G_FSUB G_FMUL G_FDIV G_FNEG G_ICMP G_FCMP G_SELECT G_TRUNC G_ZEXT G_SEXT G_ANYEXT
         G_BITCAST G_PTRTOINT G_INTTOPTR G_LOAD G_SEXTLOAD G_ZEXTLOAD G_STORE",
    ),
    (Kind::Fixed, "BUNDLE COPY_LANEMASK PSEUDO_PROBE JUMP_TABLE_DEBUG_INFO FAKE_USE"),
    (Kind::Effects, "INLINEASM INLINEASM_BR MEMBARRIER LIFETIME_START LIFETIME_END ADJCALLSTACK*"),
    (Kind::Call, "STACKMAP PATCHPOINT STATEPOINT FENTRY_CALL"),
    (Kind::Jump, "G_BR"),
    (Kind::Branch, "G_BRCOND"),
    (Kind::Dispatch, "G_BRJT G_BRINDIRECT"),
];

pub fn touches_memory(opcode: &str) -> bool {
    matches!(opcode, "G_LOAD" | "G_SEXTLOAD" | "G_ZEXTLOAD" | "G_STORE" | "LOAD_STACK_GUARD")
}
