//! After a loop pass, LLVM prints only the loop with its preheader and its exit blocks. `seam` sets those
//! into the function as it last stood. That fails where the pass has also changed what lies around them.

mod find;
mod seam;
mod text;

use self::find::Loop;
use super::dump::{Dump, Parsed};
use crate::analysis::{Cfg, Dominators};
use crate::check;
use crate::dialect::{Dialect, Module};
use crate::ir::{Function, Props, Use};
use crate::text::{Finding, Source, Span};

/// How alike two loops have to be to count as one.
#[derive(Clone, Copy)]
pub enum Likeness {
    /// The loop is known to be there, though a pass may have rewritten it.
    Loose,
    /// It may not be there at all.
    Close,
}

/// The dump of one loop.
pub struct LoopDump<'a> {
    parsed: Parsed<'a>,
    shown: Loop,
}

impl<'a> LoopDump<'a> {
    /// None if it does not parse, or has no preheader.
    pub fn read(dump: &Dump, pasted: &'a str) -> Option<LoopDump<'a>> {
        let parsed = dump.parse(pasted)?;
        let shown = Loop::of_dump(&parsed.f)?;
        Some(LoopDump { parsed, shown })
    }
}

/// The function in `whole`, with the loop as `new` has it.
pub fn set_in(new: &LoopDump<'_>, whole: &Dump, pasted: &str) -> Option<Source<'static>> {
    let mut old = whole.parse(pasted)?;
    let replaced = Loop::most_like(new, &old.f, Likeness::Loose)?;
    seam::rename(&mut old.f, &replaced, new)?;
    let source = text::joined(&old, &replaced, new);

    // An error outside the loop is more likely one of the seam than one of the pass.
    let module = Module::open(Dialect::Llvm, source.text());
    let f = module.parse(0).ok()?;
    let dumped = new.parsed.source.origin(Span::new(0, new.parsed.source.text().len()));
    let is_outside = |span: Span| !dumped.range().contains(&(source.origin(span).start as usize));
    // So is one about a number from outside, which may be a new value that the pass has put into an outer block.
    let is_guess = |&(span, _): &(Span, String)| {
        is_outside(span) && seam::number(&source.text()[span.range()]).is_some()
    };
    let is_of_the_seam = |finding: &Finding| {
        finding.is_error() && (is_outside(finding.span) || finding.related.iter().any(is_guess))
    };
    if check::everything(&module, &f).iter().any(is_of_the_seam) {
        return None;
    }
    drop(module);
    Some(source)
}

/// The loop of `new` as it stood in `old`, with its preheader and exit blocks.
pub fn cut_out(
    new: &LoopDump<'_>,
    old: &Dump,
    pasted: &str,
    likeness: Likeness,
) -> Option<Source<'static>> {
    let old = old.parse(pasted)?;
    Some(text::excerpt(&old, &Loop::most_like(new, &old.f, likeness)?))
}

/// No fragment is checked for dominance. The dump of a loop can be: every way in leads through its preheader.
pub fn check_dominance(f: &Function) -> Vec<Finding> {
    let Some(shown) = Loop::of_dump(f) else { return Vec::new() };
    let cfg = Cfg::new(f, f.body());
    let dominators = Dominators::new(&cfg);
    let places: slotmap::SecondaryMap<_, usize> = f.walk(f.body()).zip(0..).collect();

    let mut findings = Vec::new();
    for def in shown.body.iter().flat_map(|&block| f.ops(block)) {
        let is_dominated = |used: Use| {
            let block = f.block_of_use(used);
            if block == f[def].block() {
                return f[used.op].is(Props::PHI) || places[def] < places[used.op];
            }
            f[block].is_missing || dominators.dominates(cfg.node(f[def].block()), cfg.node(block))
        };
        for &value in f[def].results() {
            for used in f.real_uses(value).filter(|&used| !is_dominated(used)) {
                let message = format!("`{}` can be used here before it is defined", f[value].name);
                let finding = Finding::error("use-not-dominated", f[used.op].span, message);
                let path = [f[f[used.op].block()].name.as_str()];
                findings.push(finding.related(f[value].span, "defined here").on_path(path));
            }
        }
    }
    findings.truncate(check::MAX_FAULTS);
    findings
}
