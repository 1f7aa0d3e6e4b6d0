//! Definite initialization: decides which assignments to marked memory are initializations, and makes
//! each destroy fit what has been set by then.
//!
//! [`sil_variables`] finds each element of an object set, unset or partial at every point, and from that
//! comes a [`Plan`] or an error. Where the state is partial, a [mask] of bits tells at run time. All
//! objects are judged before any is rewritten, so a function with an error keeps its stores and destroys.

mod dead_paths;
mod destroys;
mod emit;
mod explain;
mod mask;
mod plan;
mod stores;

use emit::Emitter;
use explain::Table;
use plan::Plan;

use crate::check::{MAX_FAULTS, too_many};
use crate::dialect::sil;
use crate::ir::{OpId, Rewriter, StepKind, Subject};
use crate::semantics::sil_ownership::Layout;
use crate::semantics::sil_variables::{self, Object};
use crate::text::Finding;

/// What is known of one marker, before anything is rewritten.
struct Decision {
    marker: OpId,
    findings: Vec<Finding>,
    plan: Option<(Plan, Object)>,
}

pub fn run(
    module: &sil::Module<'_>,
    rw: &mut Rewriter,
    early_end_borrow: bool,
) -> Result<(), Finding> {
    if sil_variables::markers(rw).next().is_none() {
        rw.step(StepKind::Refusal, Subject::Function, |_| {
            "Nothing is marked by `mark_uninitialized`, so there is nothing to decide".to_owned()
        });
        return Ok(());
    }

    let has_dead_code = dead_paths::cut(module, rw);
    let layout = Layout::new(rw);
    let decisions = decide(module, &layout, rw.is_explaining());
    let exits = layout.exits;
    let is_valid = !decisions.iter().flat_map(|it| &it.findings).any(Finding::is_error);
    if has_dead_code && is_valid {
        dead_paths::erase_dead_blocks(rw);
    }

    let has_ownership = sil::has_ownership(rw);
    for Decision { marker, findings, plan } in decisions {
        let refuse =
            |rw: &mut Rewriter, words| rw.step(StepKind::Refusal, Subject::Op(marker), |_| words);
        match &plan {
            None => {
                refuse(rw, "This memory stays as it is: what is set in it is not known".to_owned())
            }
            Some((plan, object)) if plan.is_done => {
                let name = &object.name;
                refuse(
                    rw,
                    format!("`{name}` stays as it is: its destroys have been decided already"),
                );
            }
            Some((plan, object)) => explain::states(rw, object, &plan.table),
        }
        findings.into_iter().for_each(|finding| rw.raise(finding));

        let Some((plan, object)) = plan.filter(|it| is_valid && !it.0.is_done) else { continue };
        let mut emitter =
            Emitter { module, rw, object: &object, table: &plan.table, has_ownership, mask: None };
        emitter.add_mask(&plan, &exits);
        plan.stores.iter().for_each(|store| emitter.store(store));
        plan.early_metatypes.iter().for_each(|&load| emitter.early_metatype(load));
        let consumers = emitter.destroys(&plan);
        if !early_end_borrow {
            emitter.end_borrow_before(&consumers, &plan.end_borrows);
        }
    }
    Ok(())
}

fn decide(module: &sil::Module<'_>, layout: &Layout<'_>, explains: bool) -> Vec<Decision> {
    let mut decisions = Vec::new();
    let mut errors = 0;
    for marker in sil_variables::markers(layout.f) {
        let Some(judged) = sil_variables::judge(module, layout, marker, explains) else { continue };
        if let Some(next) = judged.findings.iter().find(|it| it.is_error() && errors >= MAX_FAULTS)
        {
            decisions.push(Decision { marker, findings: vec![too_many(next.span)], plan: None });
            break;
        }
        errors += judged.findings.iter().filter(|finding| finding.is_error()).count();
        let plan = judged.facts.map(|facts| (Plan::new(&facts, explains), facts.object));
        decisions.push(Decision { marker, findings: judged.findings, plan });
    }
    decisions
}
