//! The functions and kinds of metadata that LLVM knows by name.

use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Attr, Call, Intrinsic, Type};

/// A function on memory that both the solver and the interpreter model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Routine {
    Allocate { may_fail: bool },
    AllocateZeros,
    Free,
    Fill,
    Copy { may_overlap: bool },
    CompareBytes { tells_order: bool },
    StringLength,
}

/// None unless the call has the routine's types, and the module gives it no other meaning.
pub fn routine(module: &Module<'_>, call: &Call) -> Option<Routine> {
    use Intrinsic::{Memcpy, MemcpyInline, Memmove, Memset, MemsetInline};
    use Routine::*;

    // The result, and then the parameters: a pointer, an integer or `void`.
    let (routine, types) = match (call.intrinsic(), call.name()?) {
        (Some(Memcpy | MemcpyInline), _) => (Copy { may_overlap: false }, "vppii"),
        (Some(Memmove), _) => (Copy { may_overlap: true }, "vppii"),
        (Some(Memset | MemsetInline), _) => (Fill, "vpiii"),
        (_, "malloc") => (Allocate { may_fail: true }, "pi"),
        (_, "_Znwm" | "_Znam") => (Allocate { may_fail: false }, "pi"),
        (_, "calloc") => (AllocateZeros, "pii"),
        (_, "free" | "_ZdlPv" | "_ZdaPv") => (Free, "vp"),
        (_, "_ZdlPvm" | "_ZdaPvm") => (Free, "vpi"),
        (_, "memcpy") => (Copy { may_overlap: false }, "pppi"),
        (_, "memmove") => (Copy { may_overlap: true }, "pppi"),
        (_, "memset") => (Fill, "ppii"),
        (_, "memcmp") => (CompareBytes { tells_order: true }, "ippi"),
        (_, "bcmp") => (CompareBytes { tells_order: false }, "ippi"),
        (_, "strlen") => (StringLength, "ip"),
        _ => return None,
    };
    let letter = |ty: &Type| match ty {
        Type::Pointer(0) => 'p',
        Type::Int(_) => 'i',
        Type::Void => 'v',
        _ => '?',
    };
    let passed = call.arguments.iter().map(|argument| &argument.operand.ty);
    let fits = [&call.result].into_iter().chain(passed).map(letter).eq(types.chars());
    let is_replaced = module.callee(call).is_some_and(|callee| callee.is_definition)
        || call.attributes.has(Attr::NOBUILTIN);
    (fits && !is_replaced).then_some(routine)
}

/// Those whose calls LLVM may fold, replace or drop, with `f`, `l` or `ll` after the name or without.
const KNOWN: &str = "\
    abs acos acosh aligned_alloc asin asinh atan atan2 atanh atexit atof atoi ato bcmp bcopy bzero cabs \
    calloc cbrt ceil copysign cos cosh cospi cxa_atexit cxa_guard_abort cxa_guard_acquire \
    cxa_guard_release erf exp exp10 exp2 expm1 fabs fdim ffs fiprintf floor fls fmax fmaximum_num fmin \
    fminimum_num fmod fprintf fputc fputs free frexp fwrite htonl htons hypot ilogb iprintf isascii \
    isdigit kmpc_alloc_shared kmpc_free_shared labs ldexp llabs log log10 log1p log2 logb malloc \
    memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 \
    memset_pattern4 memset_pattern8 modf nan nearbyint nextafter nexttoward ntohl ntohs nvvm_reflect \
    posix_memalign pow printf putc putchar puts pvalloc realloc reallocarray remainder remquo rint \
    round roundeven scalbln scalbn sin sincos sincospi_stret sincospif_stret sinh sinpi siprintf \
    small_fprintf small_printf small_sprintf snprintf sprintf sqrt stpcpy stpncpy strcasecmp strcat strchr \
    strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy \
    strndup strnlen strpbrk strrchr strspn strstr strto strtod strtou tan tanh tgamma toascii trunc \
    valloc vec_calloc vec_free vec_malloc vec_realloc vsnprintf vsprintf wcslen";

pub fn is_library_function(name: &str) -> bool {
    let allocators = ["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@"];
    let stem = name.trim_start_matches('_');
    let stem =
        ["_chk", "_finite", "_unlocked"].iter().fold(stem, |it, end| it.trim_end_matches(end));
    let is_variant = |known: &str| {
        stem.strip_prefix(known).is_some_and(|end| ["", "f", "l", "ll"].contains(&end))
    };
    allocators.iter().any(|start| name.starts_with(start)) || KNOWN.split(' ').any(is_variant)
}

/// It prints the numbers that it is given, so LLVM cannot change them.
pub fn prints_its_arguments(name: &str) -> bool {
    matches!(name, "printf" | "fprintf")
}

/// Metadata that says nothing of what the code computes.
pub fn is_hint(kind: &str) -> bool {
    matches!(
        kind,
        "dbg"
            | "prof"
            | "llvm.loop"
            | "annotation"
            | "srcloc"
            | "unpredictable"
            | "nosanitize"
            | "DIAssignID"
            | "nontemporal"
            | "make.implicit"
            | "heapallocsite"
    )
}
