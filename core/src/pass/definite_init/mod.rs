//! Definite initialization: decides which assignments to marked memory are initializations, and makes
//! each destroy fit what has been set by then.
//!
//! Every `mark_uninitialized` is an [`Object`] of one or more elements. Its [uses] feed a dataflow that
//! finds each element set, unset or partial at every point, and from that comes a [`Plan`] or an error.
//! Where the state is partial, a [mask] of bits tells at run time. All objects are judged before any is
//! rewritten, so a function with an error keeps its stores and destroys.

mod dead_paths;
mod destroys;
mod diagnose;
mod emit;
mod explain;
mod mask;
mod object;
mod parts;
mod plan;
mod stores;
mod uses;

use emit::Emitter;
use explain::Table;
use object::Object;
use plan::Plan;

use crate::check::sil::Layout;
use crate::check::{MAX_FAULTS, too_many};
use crate::dialect::sil;
use crate::ir::{Rewriter, StepKind, Subject};
use crate::text::Finding;

pub fn run(
    module: &sil::Module<'_>,
    rw: &mut Rewriter,
    early_end_borrow: bool,
) -> Result<(), Finding> {
    if !rw.walk(rw.body()).any(|op| rw[op].name == "mark_uninitialized") {
        rw.step(StepKind::Refusal, Subject::Function, |_| {
            "Nothing is marked by `mark_uninitialized`, so there is nothing to decide".to_owned()
        });
        return Ok(());
    }
    let has_dead_code = dead_paths::cut(module, rw);
    let layout = Layout::new(rw);
    let markers = rw.walk(rw.body()).filter(|&op| rw[op].name == "mark_uninitialized");
    let (mut judged, mut errors, mut unjudged) = (Vec::new(), 0, None);
    for marker in markers {
        if errors >= MAX_FAULTS {
            unjudged = Some(too_many(rw[marker].span));
            break;
        }
        let Some(object) = Object::new(module, &layout, marker)? else { continue };
        let plan = Plan::new(&layout, &object, rw.is_explaining());
        errors +=
            plan.findings.iter().filter(|finding| !plan.is_done && finding.is_error()).count();
        judged.push((plan, object));
    }
    let (is_valid, exits) = (errors == 0, layout.exits);
    if has_dead_code && is_valid {
        dead_paths::erase_dead_blocks(rw);
    }
    let has_ownership = sil::has_ownership(rw);
    for (mut plan, object) in judged {
        if plan.is_done {
            rw.step(StepKind::Refusal, Subject::Op(object.marker), |_| {
                format!("`{}` stays as it is: its destroys have been decided already", object.name)
            });
            continue;
        }
        explain::states(rw, &object, &plan.table);
        std::mem::take(&mut plan.findings).into_iter().for_each(|finding| rw.raise(finding));
        if is_valid {
            let mut emitter = Emitter {
                module,
                rw,
                object: &object,
                table: &plan.table,
                has_ownership,
                mask: None,
            };
            emitter.add_mask(&plan, &exits);
            plan.stores.iter().for_each(|store| emitter.store(store));
            plan.early_metatypes.iter().for_each(|&load| emitter.early_metatype(load));
            let consumers = emitter.destroys(&plan);
            if !early_end_borrow {
                emitter.end_borrow_before(&consumers, &plan.end_borrows);
            }
        }
    }
    unjudged.into_iter().for_each(|note| rw.raise(note));
    Ok(())
}
