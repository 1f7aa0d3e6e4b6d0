//! Whether a function is still as Clang made it. `optnone` is no test for that: it is missing with
//! `-O1 -Xclang -disable-llvm-passes`, and where attributes have been filtered out.

use super::flow::intrinsic;
use crate::dialect::llvm::view::{Attr, Header, Intrinsic, Parameter};
use crate::dialect::llvm::{Language, Module};
use crate::ir::{Function, Op, Props, ValueId};
use crate::semantics::lifetime::Refusal;

pub const OPTIMIZED: &str = "in optimized code, destructors may be inlined; compile with `-O0`";
pub const SPLIT: &str = "the locals of a coroutine have moved to its frame; compile with `-Xclang -disable-llvm-passes`";
pub const INSTRUMENTED: &str =
    "the address of a local is computed, as a sanitizer does it; compile without `-fsanitize`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Unoptimized,
    /// Even `-O0` splits a coroutine. Only its result stays where it was.
    SplitCoroutine,
    /// Its variables are in registers. It is written by hand, or some passes have run.
    Promoted,
    Optimized,
}

/// Refuses what does not come from Clang with the Itanium ABI, or is not all there.
pub fn header(module: &Module<'_>, f: &Function) -> Result<Header, Refusal> {
    let reason = match (module.language(), module.header(f)) {
        (Some(Language::Rust), _) => "Rust's drops are no calls of destructors",
        (Some(Language::MicrosoftCpp), _) => {
            "only the Itanium ABI is understood, and this is Microsoft's"
        }
        (_, Some(Ok(header))) if !f.is_fragment => return Ok(header),
        (_, Some(Err(_))) => "the function's header is not understood",
        _ => "a part of the function is left out",
    };
    Err(Refusal::new(f.span, reason))
}

/// Clang gives attributes to every function, so one with none has lost them.
pub fn shows_attributes(header: &Header) -> bool {
    let attributes = &header.attributes;
    !attributes.lacks_a_group()
        && (!attributes.flags.is_empty() || attributes.iter().next().is_some())
}

/// The dump of one function lacks the attribute that says so.
pub fn is_whole_coroutine(f: &Function, header: &Header) -> bool {
    let mut ops = f.blocks(f.body()).flat_map(|block| f.ops(block));
    header.attributes.has(Attr::PRESPLITCOROUTINE)
        || !shows_attributes(header) && ops.any(|op| intrinsic(f, op) == Some(Intrinsic::CoroBegin))
}

impl Form {
    pub fn of(module: &Module<'_>, f: &Function, header: &Header) -> Form {
        if module.is_optimized() {
            return Form::Optimized;
        }
        if module.is_split_coroutine(&header.name) {
            return Form::SplitCoroutine;
        }

        // Our own passes inline nothing, so what counts is the function as it was pasted.
        let was_promoted =
            || !f.is_rewritten || module.as_pasted(f).is_none_or(|it| looks_promoted(&it, header));
        let is_promoted =
            header.convention == "fastcc" || looks_promoted(f, header) && was_promoted();
        if is_promoted { Form::Promoted } else { Form::Unoptimized }
    }
}

fn looks_promoted(f: &Function, header: &Header) -> bool {
    let arguments = f.blocks(f.body()).take(1).flat_map(|entry| f[entry].args());
    arguments.zip(&header.parameters).any(|(&value, it)| is_promoted(f, value, it))
        || f.blocks(f.body())
            .any(|block| f.ops(block).next().is_some_and(|op| is_promoted_pad(f, &f[op])))
}

/// Clang spills each argument, unless it is the address of a parameter. That looks like any plain pointer,
/// but not like `this` or a reference.
fn is_promoted(f: &Function, argument: ValueId, parameter: &Parameter) -> bool {
    let may_be_address = parameter.ty.is_pointer() && parameter.attributes.dereferenceable() == 0;
    !may_be_address && f.real_uses(argument).next().is_some() && !is_spilled(f, argument, 2)
}

/// Clang spills the exception and its selector, or hands the first straight to `terminate`.
fn is_promoted_pad(f: &Function, pad: &Op) -> bool {
    let is_passed = |part: &Op| {
        part.results().iter().flat_map(|&it| f.real_uses(it)).all(|used| f[used.op].is(Props::CALL))
    };
    let stays = |&value: &ValueId| {
        f.real_uses(value).all(|used| f[used.op].props.is_empty() && is_passed(&f[used.op]))
            || is_spilled(f, value, 4)
    };
    pad.is(Props::HEAD) && !pad.results().iter().all(stays)
}

/// Whether `value` is stored in a stack slot, after at most so many `conversions`.
fn is_spilled(f: &Function, value: ValueId, conversions: u32) -> bool {
    let source = |value: ValueId| f[value].defining_op().map(|op| &f[op]);
    let is_in_slot = |&address: &ValueId| {
        let steps = std::iter::successors(source(address), |op| {
            source(*op.operands().first().filter(|_| op.props.is_empty())?)
        });
        steps.take(8).any(|op| op.is(Props::PINNED))
    };
    let is_conversion =
        |op: &Op| op.is(Props::PHI) || op.props.is_empty() && op.operands().len() == 1;
    f.real_uses(value).any(|used| {
        let op = &f[used.op];
        match (op.operands(), op.results()) {
            ([_, address], []) => {
                op.props == Props::WRITES && used.index == 0 && is_in_slot(address)
            }
            // Inlining, which `always_inline` brings to `-O0`, merges landing pads.
            (_, &[converted]) if conversions > 0 && is_conversion(op) => {
                is_spilled(f, converted, conversions - 1)
            }
            _ => false,
        }
    })
}
