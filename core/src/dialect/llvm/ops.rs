//! The table of opcodes.

use crate::ir::Props;

#[derive(Clone, Copy)]
pub struct Opcode {
    pub props: Props,
    /// The fewest comma-separated parts that follow the opcode.
    pub parts: usize,
    pub has_result: bool,
    /// Its second operand has no type of its own.
    pub is_binary: bool,
}

pub fn opcode(name: &str) -> Option<Opcode> {
    let value = |props, parts| Opcode { props, parts, has_result: true, is_binary: false };
    let void = |props, parts| Opcode { has_result: false, ..value(props, parts) };
    let (pure, end) = (Props::empty(), Props::TERMINATOR);
    Some(match name {
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "fadd" | "fsub" | "fmul"
        | "fdiv" | "frem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor" | "icmp" | "fcmp" => {
            Opcode { is_binary: true, ..value(pure, 2) }
        }
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
        | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast"
        | "fneg" | "freeze" | "getelementptr" => value(pure, 1),
        "extractelement" | "extractvalue" => value(pure, 2),
        "select" | "insertelement" | "insertvalue" | "shufflevector" => value(pure, 3),
        "phi" => value(Props::PHI, 1),
        "alloca" => value(Props::PINNED, 1),
        "load" => value(Props::READS, 1),
        "store" => void(Props::WRITES, 2),
        "fence" => void(Props::ORDERED, 1),
        "cmpxchg" | "atomicrmw" => value(Props::READS | Props::WRITES | Props::ORDERED, 2),
        "va_arg" => value(Props::READS | Props::WRITES, 2),
        "call" => value(Props::CALL, 1),
        "landingpad" | "catchpad" | "cleanuppad" => value(Props::HEAD | Props::EFFECTS, 1),
        "ret" | "br" | "resume" => void(end, 1),
        "switch" | "indirectbr" => void(end, 2),
        "unreachable" => void(end, 0),
        "invoke" | "callbr" => value(end | Props::CALL, 1),
        "catchswitch" => value(end | Props::HEAD | Props::EFFECTS, 1),
        "catchret" | "cleanupret" => void(end | Props::EFFECTS, 1),
        _ if name.starts_with("#dbg_") => void(Props::DEBUG, 1),
        _ => return None,
    })
}
