//! The opcodes that all targets have, with the commonest of GlobalISel's.

use super::Role;

pub const OPCODES: &[(Role, &str)] = &[
    (Role::Phi, "PHI G_PHI"),
    (Role::Copy, "COPY"),
    (Role::Cheap, "IMPLICIT_DEF REG_SEQUENCE COPY_TO_REGCLASS"),
    (Role::Debug, "DBG_*"),
    (Role::Label, "EH_LABEL GC_LABEL ANNOTATION_LABEL CFI_INSTRUCTION"),
    (
        Role::Plain,
        "INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG KILL INIT_UNDEF LOAD_STACK_GUARD
         G_CONSTANT G_FCONSTANT G_IMPLICIT_DEF G_FRAME_INDEX G_GLOBAL_VALUE G_JUMP_TABLE G_FREEZE
         G_ADD G_SUB G_MUL G_SDIV G_UDIV G_SREM G_UREM G_AND G_OR G_XOR G_SHL G_LSHR G_ASHR G_PTR_ADD
         G_FADD G_FSUB G_FMUL G_FDIV G_FNEG G_ICMP G_FCMP G_SELECT G_TRUNC G_ZEXT G_SEXT G_ANYEXT
         G_BITCAST G_PTRTOINT G_INTTOPTR G_LOAD G_SEXTLOAD G_ZEXTLOAD G_STORE",
    ),
    (Role::Fixed, "BUNDLE COPY_LANEMASK PSEUDO_PROBE JUMP_TABLE_DEBUG_INFO FAKE_USE"),
    (Role::Effects, "INLINEASM INLINEASM_BR LIFETIME_START LIFETIME_END ADJCALLSTACK*"),
    // AMDGPU and RISC-V have no table, but their fences matter when two stages are compared.
    (Role::Fence, "MEMBARRIER G_FENCE ATOMIC_FENCE FENCE"),
    (Role::Call, "STACKMAP PATCHPOINT STATEPOINT FENTRY_CALL"),
    (Role::Jump, "G_BR"),
    (Role::Branch, "G_BRCOND"),
    (Role::Dispatch, "G_BRJT G_BRINDIRECT"),
];

pub fn touches_memory(opcode: &str) -> bool {
    matches!(opcode, "G_LOAD" | "G_SEXTLOAD" | "G_ZEXTLOAD" | "G_STORE" | "LOAD_STACK_GUARD")
}
