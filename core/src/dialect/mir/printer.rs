//! Prints a function in the form that it was read in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::block_names;
use crate::dialect::Listing;
use crate::ir::{BlockId, Function, OpId, Props};

pub(super) const PREDECESSORS: &str = "; predecessors: ";

pub fn print(f: &Function, out: &mut Listing) {
    let blocks = f.blocks(f.body()).filter(|&block| !f[block].is_missing);
    let is_new = |block: BlockId| f[block].lead.is_empty() && f[block].previous().is_some();
    let layout = Layout::of(f);
    let predecessors =
        if blocks.clone().any(is_new) { commented_predecessors(f) } else { FxHashMap::default() };
    out.push(&f.header);
    for block in blocks {
        let (list, from) = (list_of(f, block), predecessors.get(&block).map(Vec::as_slice));
        let mut ops = f.ops(block).filter(|&op| Some(op) != list).peekable();
        out.text.extend(if is_new(block) {
            [&*layout.blank, &layout.label]
        } else {
            [&f[block].lead, ""]
        });
        out.push(&f[block].label);
        match list {
            Some(list) if is_new(block) => {
                out.text.extend(
                    from.map(|from| format!("{}{PREDECESSORS}%{}", layout.label, from.join(", %"))),
                );
                out.push(&layout.op);
                out.op(f, list);
                out.push(&f[list].trail.replace('\n', &layout.op));
                out.text.extend(ops.peek().map(|_| &*layout.blank));
            }
            Some(list) => {
                with_predecessors(&f[list].lead, from, out);
                out.op(f, list);
                with_predecessors(&f[list].trail, from, out);
            }
            None => {}
        }
        for op in ops {
            let is_new = f[op].lead.is_empty() && !f[block].label.is_empty();
            out.push(if is_new { &layout.op } else { &f[op].lead });
            out.op(f, op);
            out.push(&f[op].trail);
        }
    }
    out.push(&f.footer);
}

fn list_of(f: &Function, block: BlockId) -> Option<OpId> {
    f.terminator(block).filter(|&list| f[list].is(Props::IMPLICIT))
}

/// What goes before a new label, a new op and a new blank line, going by the first labels.
struct Layout {
    label: String,
    op: String,
    blank: String,
}

impl Layout {
    fn of(f: &Function) -> Layout {
        let leads =
            || f.blocks(f.body()).map(|block| &*f[block].lead).filter(|lead| !lead.is_empty());
        let newline =
            if leads().next().is_some_and(|lead| lead.contains('\r')) { "\r\n" } else { "\n" };
        let margin = leads().next().and_then(|lead| lead.rsplit('\n').next()).unwrap_or_default();
        let label =
            [newline, margin.trim_start_matches(|c: char| c.is_ascii_alphanumeric())].concat();
        // LLVM indents blank lines too.
        let blank = if leads().nth(1).is_some_and(|lead| lead.starts_with(&label)) {
            label.clone()
        } else {
            newline.to_owned()
        };
        Layout { op: [&label, "  "].concat(), label, blank }
    }
}

/// Empty unless the function lists predecessors in comments, as a dump does.
fn commented_predecessors(f: &Function) -> FxHashMap<BlockId, Vec<&str>> {
    let lists = f.blocks(f.body()).filter_map(|block| list_of(f, block)).map(|list| &f[list]);
    let mut predecessors: FxHashMap<BlockId, Vec<&str>> = FxHashMap::default();
    if lists
        .clone()
        .any(|list| list.lead.contains(PREDECESSORS) || list.trail.contains(PREDECESSORS))
    {
        for list in lists {
            list.successors().iter().for_each(|to| {
                predecessors.entry(to.block).or_default().push(&f[list.block()].name)
            });
        }
    }
    predecessors
}

/// Prints `text` with its comment on predecessors up to date: those that remain keep their order.
fn with_predecessors(text: &str, now: Option<&[&str]>, out: &mut Listing) {
    let Some(((before, rest), now)) = text.split_once(PREDECESSORS).zip(now) else {
        return out.push(text);
    };
    let (list, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
    let (old, new): (FxHashSet<_>, FxHashSet<_>) =
        (block_names(list).collect(), now.iter().copied().collect());
    if old == new {
        return out.push(text);
    }
    let kept = block_names(list).filter(|name| new.contains(name));
    let names: Vec<_> =
        kept.chain(now.iter().copied().filter(|name| !old.contains(name))).collect();
    out.text.extend([before, PREDECESSORS, "%", &names.join(", %"), after]);
}
