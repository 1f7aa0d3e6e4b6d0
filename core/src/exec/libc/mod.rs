//! The built-in functions of C, and those of the C++ run-time library that need no frames.
//!
//! They reach arguments and memory through a [`Host`], so they serve any IR. `exit` is left to the
//! interpreter.

mod printf;
mod string;

use super::trace::Trace;
use super::{Result, UNDEFINED, stop, unsupported};
use crate::text::{Finding, Span, among};

/// A destructor that is to run when the program ends.
pub struct AtExit<P> {
    pub function: P,
    pub object: P,
    /// Of the call that asked for it.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

pub enum Answer<P> {
    Number(u64),
    Pointer(P),
}

/// One call into the library, with all that it can reach.
pub trait Host: Sized {
    type Pointer: Clone;

    /// An argument. The number of a pointer is its address.
    fn number(&mut self, index: usize) -> Result<u64>;
    fn float(&mut self, index: usize) -> Result<f64>;
    fn pointer(&mut self, index: usize) -> Result<Self::Pointer>;
    /// None for any other file.
    fn stream(&mut self, index: usize) -> Option<Stream>;

    fn offset(pointer: &Self::Pointer, bytes: u64) -> Self::Pointer;
    /// It has to be initialized.
    fn byte(&mut self, at: &Self::Pointer) -> Result<u8>;
    fn write(&mut self, to: &Self::Pointer, bytes: &[u8]) -> Result<()>;
    fn fill(&mut self, to: &Self::Pointer, byte: u8, size: u64) -> Result<()>;
    /// The two ranges may overlap.
    fn copy(&mut self, to: &Self::Pointer, from: &Self::Pointer, size: u64) -> Result<()>;

    fn allocate(&mut self, size: u64) -> Result<Self::Pointer>;
    fn allocated_size(&mut self, block: &Self::Pointer) -> Result<u64>;
    fn free(&mut self, block: &Self::Pointer) -> Result<()>;

    fn at_exit(&mut self, function: Self::Pointer, object: Self::Pointer);
    fn trace(&mut self) -> &mut Trace;
}

type Answered<H> = Result<Option<Answer<<H as Host>::Pointer>>>;

/// The result, or None if the library has no such function.
pub fn call<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    for family in [output, heap, string::call, run_time] {
        if let Some(answer) = family(host, symbol)? {
            return Ok(Some(answer));
        }
    }
    if among(MISSING, symbol.trim_start_matches("__isoc23_").trim_start_matches("__isoc99_")) {
        return Err(unsupported(&format!("`{symbol}` of the C library")));
    }
    Ok(None)
}

/// What the standard says that they compute, so that zero would be a wrong answer. For those that ask the
/// outside world, such as `rand` or `getenv`, it is a possible one.
const MISSING: &str = "\
    __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location aligned_alloc asprintf atof atoi \
    atol atoll bsearch bzero div isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct \
    isspace isupper isxdigit ldiv lldiv longjmp memccpy mempcpy memrchr posix_memalign qsort sscanf \
    strcasecmp strcoll strcspn strdup strncasecmp strncat strndup strnlen strpbrk strspn strstr strtod \
    strtof strtok strtok_r strtol strtold strtoll strtoul strtoull tolower toupper vfprintf vprintf \
    vsnprintf vsprintf wcscmp wcscpy wcslen acosh asinh atanh cbrt erf expm1 frexp hypot lgamma llround \
    log1p lrint lround modf remainder tgamma";

fn output<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    let stream = match symbol {
        "printf" | "puts" | "putchar" => Some(Stream::Output),
        "fprintf" | "fflush" => host.stream(0),
        "fputs" | "fputc" | "putc" => host.stream(1),
        "fwrite" => host.stream(3),
        _ => None,
    };
    let Some(stream) = stream else { return Ok(None) };

    let (text, result) = match symbol {
        "printf" => (printf::format(host, 0)?, None),
        "fprintf" => (printf::format(host, 1)?, None),
        "puts" => ([string::text(host, 0, u64::MAX)?, vec![b'\n']].concat(), None),
        "fputs" => (string::text(host, 0, u64::MAX)?, Some(1)),
        "fflush" => (Vec::new(), None),
        "fwrite" => {
            let (size, count) = (host.number(1)?, host.number(2)?);
            (string::bytes(host, 0, size.saturating_mul(count))?, Some(count))
        }
        _ => {
            let character = host.number(0)? as u8;
            (vec![character], Some(character.into()))
        }
    };
    host.trace().write(&text, stream == Stream::Error)?;
    Ok(Some(Answer::Number(result.unwrap_or(text.len() as u64))))
}

fn heap<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    let block = match symbol {
        "malloc" | "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" => {
            let size = host.number(0)?;
            host.allocate(size)?
        }
        "calloc" => {
            let size = host.number(0)?.saturating_mul(host.number(1)?);
            let block = host.allocate(size)?;
            host.fill(&block, 0, size).map(|()| block)?
        }
        "realloc" => {
            let (old, size) = (host.pointer(0)?, host.number(1)?);
            let block = host.allocate(size)?;
            if host.number(0)? != 0 {
                let kept = host.allocated_size(&old)?.min(size);
                host.copy(&block, &old, kept)?;
                host.free(&old)?;
            }
            block
        }
        "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => {
            if host.number(0)? != 0 {
                let block = host.pointer(0)?;
                host.free(&block)?;
            }
            return Ok(Some(Answer::Number(0)));
        }
        _ => return Ok(None),
    };
    Ok(Some(Answer::Pointer(block)))
}

fn run_time<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    Ok(Some(Answer::Number(match symbol {
        "abs" => (host.number(0)? as i32).unsigned_abs().into(),
        "labs" | "llabs" => (host.number(0)? as i64).unsigned_abs(),
        "atexit" | "__cxa_atexit" => {
            let (function, object) =
                (host.pointer(0)?, host.pointer(usize::from(symbol != "atexit"))?);
            host.at_exit(function, object);
            0
        }
        "__cxa_guard_acquire" => {
            let guard = host.pointer(0)?;
            (host.byte(&guard)? == 0).into()
        }
        "__cxa_guard_release" => {
            let guard = host.pointer(0)?;
            host.write(&guard, &[1]).map(|()| 0)?
        }
        "__cxa_guard_abort" => 0,
        _ => return Ok(None),
    })))
}

pub fn too_few_arguments() -> Box<Finding> {
    stop(UNDEFINED, "this call has too few arguments")
}
