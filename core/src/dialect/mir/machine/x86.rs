use super::{Instruction, Role, Table};

pub const TABLE: Table = Table {
    triples: &["x86_64", "amd64", "i386", "i486", "i586", "i686"],
    signs: &["$eflags", "$rsp", "$rip", "$rax", "$eax", "$rdi", "$edi", "$xmm0", "JMP_1"],
    opcodes: &[
        (
            Role::Cheap,
            "MOV32r0 MOV8ri MOV16ri MOV32ri MOV32ri64 MOV64ri32 V_SET* AVX_SET0 AVX1_SET* AVX2_SET* AVX512_128_* AVX512_256_*
             AVX512_512_SET* AVX512_Fs*
             FsFLD0* KSET*",
        ),
        (
            Role::Plain,
            "MOV MOVSX MOVZX MOVBE LEA ADD ADC SUB SBB INC DEC NEG MUL IMUL MULX AND ANDN OR XOR NOT
             SHL SHR SAR ROL ROR SHLD SHRD SHLX SHRX SARX RORX CMP TEST SETCC SETB CMOV BT BTS BTR BTC
             BSF BSR BSWAP LZCNT TZCNT POPCNT BEXTR BLSI BLSR BLSMSK BZHI PDEP PEXT CRC CBW CWD CWDE CDQ CDQE CQO
             SHLDROT SHRDROT RCL RCR ADCX ADOX CCMP CTEST CFCMOV SETZUCC IMULZU MOVNT*

             MOVAP* MOVUP* MOVDQ* MOVSS* MOVSD* MOVDI* MOVPDI* MOVPQI* MOVQI* MOVZPQI* MOVDDUP* MOVSHDUP*
             MOVSLDUP* MOVH* MOVL* MOVMSK* ADDP* ADDS* SUBP* SUBS* MULP* MULS* DIVP* DIVS* MINP* MINS* MINC*
             MAXP* MAXS* MAXC* SQRT* RSQRT* RCP* ROUND* RNDSCALE* HADD* HSUB* FMADD* FMSUB* FNMADD* FNMSUB*
             ANDP* ANDNP* ORP* XORP* CMPP* CMPSS* CMPSD* COMIS* UCOMIS* CVT* SHUF* UNPCK* BLEND* BROADCAST*
             INSERT* EXTRACT* PERM* PABS* PACK* PADD* PALIGNR* PAND* PAVG* PBLEND* PBROADCAST* PCMP* PEXTR*
             PHADD* PHSUB* PINSR* PMADD* PMAX* PMIN* PMOV* PMUL* POR* PSAD* PSHUF* PSLL* PSRA* PSRL* PSUB*
             PTERNLOG* PTEST* PUNPCK* PXOR* KAND* KMOV* KNOT* KOR* KSHIFT* KXOR* KXNOR* KADD* KTEST* KUNPCK*
             AES* ALIGN* COMPRESS* PCOMPRESS* EXPAND* PEXPAND* DPP* FPCLASS* GATHERD* GATHERQ* PGATHER* GETEXP*
             GETMANT* GF2P8* LDDQU* MASKMOVP* PMASKMOV* MOVSHZ* MOVW* MPSADBW* PCLMUL* PDP* PHMINPOS* PLZCNT*
             POPCNT* PROL* PROR* PSHLD* PSHRD* PSIGN* RANGE* REDUCE* SCALEF* SHA1* SHA256* TESTP*

             ABS_Fp* CHS_Fp* ADD_Fp* SUB_Fp* SUBR_Fp* MUL_Fp* DIV_Fp* DIVR_Fp* SQRT_Fp* LD_Fp* ILD_Fp* ST_Fp*
             IST_Fp* ISTT_Fp* COM_Fp* UCOM_Fp*",
        ),
        // A division may trap, but leaves memory alone.
        (Role::Fixed, "DIV IDIV"),
        (Role::Effects, "LOCK_* LXADD LCMPXCHG XCHG REP_* LFENCE SFENCE PUSH POP TRAP"),
 (Role::Fence, "MFENCE"),
        (Role::Call, "CALL TLS_*"),
        (Role::Jump, "JMP_*"),
        (Role::Branch, "JCC_*"),
        (Role::Dispatch, "JMP"),
        (Role::Return, "RET RETI IRET TCRETURN* INDIRECT_THUNK_TCRETURN* TAILJMP* EH_RETURN* CATCHRET CLEANUPRET"),
        // Conditional tail calls, special registers, and what only looks like a plain opcode.
        (
            Role::Unknown,
            "TCRETURNdicc TCRETURNdi64cc TAILJMPd_CC TAILJMPd64_CC MOV16rs MOV32rs MOV64rs MOV16sr MOV32sr MOV64sr
             MOV32rc MOV64rc MOV32cr MOV64cr MOV32rd MOV64rd MOV32dr MOV64dr MOVDIR*
             MOV16ms MOV16sm OR32mi8Locked AESENCWIDE* AESDECWIDE* AESENC128KL AESENC256KL AESDEC128KL AESDEC256KL
             COMISBF16* MOVNTSD MOVNTSS MOVSHP* XOR32_FP XOR64_FP ADD_F* SUB_F* MUL_F* DIV_F* SQRT_F",
        ),
    ],
    base,
    // The small letters of an opcode name its operands, `m` and `o` those in memory.
    touches_memory: |opcode| opcode.replace("to", "").replace("Imm", "").replace("Lo", "").contains(['m', 'o']),
    has_cheap_operands: |_| false,
    jump: "JMP_1",
    negate,
    constants: &[],
    reserved: &[&["$rip", "$eip"], &["$mxcsr"], &["$fpcw"], &["$ssp"], &["$fs"], &["$gs"], &["$rsp", "$esp", "$sp", "$spl"]],
    float_controls: &["$mxcsr", "$fpcw"],
    computes_floats: |_| false,
    fixed_classes: &["rfp32", "rfp64", "rfp80", "ccr"],
    bank: |class| match class.get(..2)? {
        "gr" => Some(("general", 15)),
        "fr" | "vr" => Some(("vector", if class.ends_with('x') || class == "vr512" { 32 } else { 16 })),
        _ => None,
    },
    redirects_tables: true,
};

/// AVX puts a `V` before the opcodes of SSE.
fn base(opcode: &str) -> Option<&str> {
    Some(opcode.strip_prefix('V').filter(|rest| !rest.starts_with('_')).unwrap_or(opcode))
}

/// Opposite conditions differ in their lowest bit.
fn negate<'a>(branch: &Instruction<'a>) -> Option<(&'a str, String)> {
    let condition = branch.operands.get(1).filter(|_| branch.opcode.starts_with("JCC_"))?.text;
    Some((condition, (condition.parse::<u8>().ok()? ^ 1).to_string()))
}
