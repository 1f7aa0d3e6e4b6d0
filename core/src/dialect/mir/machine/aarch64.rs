use super::{Instruction, Role, Table};

pub const TABLE: Table = Table {
    triples: &["aarch64", "arm64"],
    signs: &["$nzcv", "$wzr", "$xzr", "RET_ReallyLR", "gpr64sp", "gpr64common", "gpr64all", "gpr32all"],
    opcodes: &[
        (
            Role::Cheap,
            "MOVi32imm ADDWri ADDXri ADDWrr ADDXrr SUBWri SUBXri SUBWrr SUBXrr ANDWri ANDXri ANDWrr ANDXrr
             ORRWri ORRXri ORRWrr ORRXrr EORWri EORXri EORWrr EORXrr BICWrr BICXrr EONWrr EONXrr ORNWrr ORNXrr
             FMOVD0 FMOVS0 FMOVH0 FMOVDi FMOVSi FMOVHi FMOVv* MOVI* MVNI*",
        ),
        (
            Role::Plain,
            "MOV* ADR* ADD* ADC* SUB* SBC* MADD* MSUB* SMADDL* SMSUBL* UMADDL* UMSUBL* SMUL* UMUL* SDIV* UDIV*
             AND* BIC* ORR* ORN* EOR* EON* LSL* LSR* ASR* ROR* BFMWri BFMXri SBFM* UBFM* EXT* CLS* CLZ* RBIT* REV*
             CSEL* CSINC* CSINV* CSNEG* CCMP* CCMN* CRC32* LOADgot

             LDR* LDUR* LDP* LDNP* LD1* LD2* LD3* LD4* STR* STUR* STP* STNP* ST1* ST2* ST3* ST4*

             FMOV* FABS* FABD* FNEG* FADD* FSUB* FMUL* FNMUL* FDIV* FSQRT* FMADD* FMSUB* FNMADD* FNMSUB* FMLA*
             FMLS* FMAX* FMIN* FCM* FCCMP* FCSEL* FCVT* FRINT* SCVTF* UCVTF* ABS* NEG* NOT* MUL* MLA* MLS* CNT*
             CMEQ* CMGE* CMGT* CMHI* CMHS* CMLE* CMLT* CMTST* BSP* BSL* BIT* BIF* DUP* INS* SMOV* UMOV* SHL* SHRN*
             SSH* USH* SSRA* USRA* SLI* SRI* XTN* ZIP* UZP* TRN* TBL* SMAX* SMIN* UMAX* UMIN* SABD* UABD* SADD*
             UADD* SSUB* USUB* SMLAL* UMLAL* SMLSL* UMLSL* SQ* UQ* SUQADD* USQADD* SHADD* UHADD* SHSUB* UHSUB*
             SRHADD* URHADD* SRSH* URSH* SRSRA* URSRA* RSHRN* RADDHN* RSUBHN* SABA* UABA* SADALP* UADALP* SDOT*
             UDOT* USDOT* PMUL* TBX* FRECP* FRSQRT* FACG* AES* SHA* BCAX* RAX1* XAR* CTZ*

             PTRUE* PFALSE* PTEST* WHILE* SEL_* CPY_* FCPY_* FDUP_* INDEX_* CMP* MAD_* MSB_* FMAD_* FMSB_* FNMLA*
             FNMLS* SXT* UXT* SUNPK* UUNPK* PUNPK* INC* DEC* LAST* CLAST* SPLICE* RDVLI* GLD1* SST1*",
        ),
        (Role::Effects, "JumpTableDest* ISB HINT BRK LDAR* STLR* LDAXR* STLXR* LDXR* STXR* CMP_SWAP*"),
        (Role::Fence, "DMB DSB"),
 (Role::Call, "BL BLR BLRNoIP TLSDESC_CALLSEQ"),
        (Role::Jump, "B"),
        (Role::Branch, "Bcc CBZW CBZX CBNZW CBNZX TBZW TBZX TBNZW TBNZX"),
        (Role::Dispatch, "BR BRA BRAA BRAB BRAAZ BRABZ"),
        (Role::Return, "RET RETAA* RETAB* TCRETURN* AUTH_TCRETURN* CATCHRET CLEANUPRET"),
        // Pointer authentication, memory tags and 8-bit floats.
        (Role::Unknown, "MOVaddrPAC LDRA* ADDG SUBG SUBP SUBPS ST2G* FCVTN_* FMLAL*"),
    ],
    base,
    touches_memory: |opcode| ["LD", "ST", "GLD", "SST"].iter().any(|start| opcode.starts_with(start)),
    has_cheap_operands,
    jump: "B",
    negate,
    constants: &["$wzr", "$xzr"],
    reserved: &[&["$fpcr"], &["$sp", "$wsp"]],
    float_controls: &["$fpcr"],
    computes_floats,
    fixed_classes: &[],
    bank: |class| ["gpr", "fpr"].into_iter().find(|bank| class.starts_with(bank)).map(|bank| (bank, 32)),
    redirects_tables: false,
};

/// SME shares its mnemonics with the rest, but has hidden state. Its opcodes go on with the kinds of their
/// operands, as in `ADD_VG2_M2Z_S`.
fn base(opcode: &str) -> Option<&str> {
    let is_matrix = opcode.split_once('_').is_some_and(|(mnemonic, operands)| {
        !matches!(mnemonic, "G" | "DBG")
            && ["ZA", "ZMI", "ZPMX", "Z2Z", "Z4Z", "2Z", "4Z", "M", "VG", "TI", "TX", "XTI"]
                .iter()
                .any(|kind| operands.starts_with(kind))
    });
    (!is_matrix).then_some(opcode)
}

/// SVE and conditional compares can raise an exception without naming `$fpcr`.
fn computes_floats(opcode: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| opcode.starts_with(start));
    starts(&["F", "SCVTF", "UCVTF"]) && !starts(&["FMOV", "FABS", "FNEG", "FCSEL", "FCPY", "FDUP"])
}

/// A 64-bit constant that two instructions can build: at most two of its quarters differ from the fill,
/// or its halves are the same.
fn has_cheap_operands(it: &Instruction<'_>) -> bool {
    let constant = it.operands.get(1).filter(|_| it.opcode == "MOVi64imm");
    constant.and_then(|operand| operand.text.parse::<i64>().ok()).is_some_and(|bits| {
        let quarters = [0, 16, 32, 48].map(|shift| (bits >> shift) as u16);
        let count = |fill| quarters.iter().filter(|&&quarter| quarter == fill).count();
        count(0) >= 2 || count(u16::MAX) >= 2 || quarters[..2] == quarters[2..]
    })
}

fn negate<'a>(branch: &Instruction<'a>) -> Option<(&'a str, String)> {
    let (opcode, condition) = (branch.opcode, branch.operands.first()?.text);
    match opcode {
        // Opposite conditions differ in their lowest bit.
        "Bcc" => Some((condition, (condition.parse::<u8>().ok()? ^ 1).to_string())),
        _ if opcode.contains("BNZ") => Some((opcode, opcode.replace("BNZ", "BZ"))),
        _ => opcode.contains("BZ").then(|| (opcode, opcode.replace("BZ", "BNZ"))),
    }
}
