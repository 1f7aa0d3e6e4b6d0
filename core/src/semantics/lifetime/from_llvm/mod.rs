//! Feeds the model from the LLVM IR that Clang prints.
//!
//! [`form`] says whether a function is still as Clang made it. [`slots`] follows the address of each stack
//! slot and of the result, [`objects`] sorts what happens there into lives, and [`flow`] and
//! [`flags`] give the graph.

mod arrays;
mod computed;
mod elision;
mod flags;
mod flow;
mod form;
mod handover;
mod objects;
mod parts;
mod slots;
mod starts;
mod variables;

use form::Form;
use objects::Finder;

use super::{Doubt, Event, Lifetimes, Model, Object, Refusal, Role, Unjudged};
use crate::dialect::llvm::Module;
use crate::ir::{Function, OpId, Props};

/// Whether `f` may have had objects. A bare listing with no slot and no landing pad is about other things.
pub fn applies(module: &Module<'_>, f: &Function) -> bool {
    let mut ops = f.blocks(f.body()).flat_map(|block| f.ops(block));
    module.language().is_some()
        && (module.triple().is_some()
            || ops.any(|op| f[op].is(Props::PINNED | Props::HEAD))
            || slots::result(module, f).is_some())
}

pub fn lifetimes<'a>(module: &'a Module<'a>, f: &'a Function) -> Lifetimes<'a> {
    if !applies(module, f) {
        return Lifetimes::default();
    }
    read(module, f)
        .unwrap_or_else(|refusal| Lifetimes { refusal: Some(refusal), ..Lifetimes::default() })
}

fn read<'a>(module: &'a Module<'a>, f: &'a Function) -> Result<Lifetimes<'a>, Refusal> {
    let header = form::header(module, f)?;
    let form = Form::of(module, f, &header);
    let refusal = |reason| Refusal::new(f.span, reason);
    if form == Form::Optimized {
        return Err(refusal(form::OPTIMIZED));
    }

    let slots = slots::find(module, f, form == Form::SplitCoroutine)?;
    if form != Form::SplitCoroutine
        && let Some(call) = computed::structor_call(module, f, &slots)
    {
        return Err(Refusal::new(f[call].span, form::INSTRUMENTED));
    }
    let mut finder = Finder::new(module, f, &header);
    slots.iter().for_each(|slot| finder.consider(slot));
    let (mut objects, mut unjudged) = (finder.objects, finder.unjudged);
    if form == Form::Promoted {
        let inlined = objects.extract_if(.., |object| !is_out_of_line(module, object));
        unjudged.extend(inlined.filter_map(|object| doubted(&object, Doubt::Inlined)));
    }

    let refusal = match form {
        Form::SplitCoroutine => Some(refusal(form::SPLIT)),
        Form::Promoted if objects.is_empty() => return Err(refusal(form::OPTIMIZED)),
        Form::Promoted | Form::Unoptimized | Form::Optimized => None,
    };
    if objects.is_empty() {
        return Ok(Lifetimes { model: None, unjudged, refusal });
    }

    let is_coroutine = form == Form::SplitCoroutine || form::is_whole_coroutine(f, &header);
    let flow = flow::read(module, f, &header, &slots, is_coroutine)?;
    for result in objects.iter_mut().filter(|object| object.role == Role::Result) {
        result.events.extend(flow.suspensions.iter().map(|&op| (op, Event::Release)));
    }
    if flow.has_hidden_flags && form != Form::SplitCoroutine {
        objects.iter_mut().for_each(|object| _ = object.doubt.get_or_insert(Doubt::Inlined));
    }
    // Only another object, or a landing pad, leaves anything that may throw after the result is built.
    if !form::shows_attributes(&header) && (objects.len() > 1 || header.personality.is_some()) {
        let result = objects.iter().find(|object| object.role == Role::Result);
        unjudged.extend(result.and_then(|result| doubted(result, Doubt::UnknownUnwinding)));
    }
    let model = Model::new(flow.graph, objects, f.span)?;
    Ok(Lifetimes { model: Some(model), unjudged, refusal })
}

/// No pass can have inlined a destructor that the module only declares.
fn is_out_of_line(module: &Module<'_>, object: &Object<'_>) -> bool {
    let destructor = object.destructor.and_then(|symbol| module.function(symbol)?.as_ref().ok());
    destructor.is_some_and(|header| !header.is_definition)
        && object.events.iter().any(|event| event.1 == Event::Construct)
}

/// The ops after `op` in the text.
fn following(f: &Function, op: OpId) -> impl Iterator<Item = OpId> {
    let next = |&op: &OpId| f[op].next().or_else(|| f[f[f[op].block()].next()?].first_op());
    std::iter::successors(next(&op), next)
}

fn doubted<'a>(object: &Object<'a>, doubt: Doubt) -> Option<Unjudged<'a>> {
    Some(Unjudged { name: object.name.clone(), op: object.events.first()?.0, doubt })
}
