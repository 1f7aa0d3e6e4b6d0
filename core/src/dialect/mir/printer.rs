//! Prints a function in the form that it was read in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::block_names;
use crate::dialect::Listing;
use crate::ir::{BlockId, Function, Op, Props};

pub(super) const PREDECESSORS: &str = "; predecessors: ";

/// The last op of a block, still without its successors. The lines before and after `successors:`, up to
/// the first instruction, are its lead and its trail.
pub fn successor_list(template: impl Into<Box<str>>) -> Op {
    Op::new("successors", Props::TERMINATOR | Props::IMPLICIT, template)
}

/// The physical registers that hold a value when `block` starts, each as it is written.
pub fn live_ins(f: &Function, block: BlockId) -> impl Iterator<Item = &str> {
    let lines =
        f[block].last_op().into_iter().flat_map(|list| f[list].lead.lines().chain(f[list].trail.lines()));
    let lists = lines.filter_map(|line| line.trim_ascii().strip_prefix("liveins:")?.split(';').next());
    lists.flat_map(|list| list.split(',')).map(str::trim_ascii).filter(|name| !name.is_empty())
}

pub fn print(f: &Function, out: &mut Listing) {
    let blocks = f.blocks(f.body()).filter(|&block| !f[block].is_missing);
    let mut predecessors: FxHashMap<BlockId, Vec<&str>> = FxHashMap::default();
    let lists = blocks.clone().filter_map(|block| f[block].last_op()).map(|list| &f[list]);
    let is_dump =
        lists.clone().any(|list| list.lead.contains(PREDECESSORS) || list.trail.contains(PREDECESSORS));
    for list in lists.filter(|_| is_dump && !f.is_fragment) {
        for to in list.successors() {
            predecessors.entry(to.block).or_default().push(&f[list.block()].name);
        }
    }
    // What is new is laid out like the first label.
    let margin =
        blocks.clone().next().and_then(|first| f[first].lead.rsplit('\n').next()).unwrap_or_default();
    let margin = margin.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let newline = ["\n", margin].concat();
    let indented = [&newline, "  "].concat();

    out.push(&f.header);
    for (index, id) in blocks.enumerate() {
        let (block, from) = (&f[id], predecessors.get(&id).map(Vec::as_slice));
        let is_new = block.lead.is_empty() && index > 0;
        out.push(&if is_new { newline.repeat(2).into() } else { block.lead.clone() });
        let start = out.text.len();
        out.push(&block.label);
        out.mark_block(id, start);
        if let Some(list) = f.terminator(id).filter(|&list| f[list].is(Props::IMPLICIT)) {
            if is_new {
                out.text.extend(from.map(|from| format!("{newline}{PREDECESSORS}%{}", from.join(", %"))));
                out.push(&indented);
            }
            with_predecessors(&f[list].lead, from, out);
            out.op(f, list);
            if is_new {
                out.push(&f[list].trail.replace('\n', &indented));
                out.push(&newline);
            } else {
                with_predecessors(&f[list].trail, from, out);
            }
        }
        for op in f.ops(id).filter(|&op| !f[op].is(Props::IMPLICIT)) {
            out.push(if f[op].lead.is_empty() && !block.label.is_empty() { &indented } else { &f[op].lead });
            out.op(f, op);
            out.push(&f[op].trail);
        }
    }
    out.push(&f.footer);
}

/// Prints `text` with its comment on predecessors up to date: those that remain keep their order.
fn with_predecessors(text: &str, now: Option<&[&str]>, out: &mut Listing) {
    let Some(((before, rest), now)) = text.split_once(PREDECESSORS).zip(now) else { return out.push(text) };
    let (list, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
    let (old, new): (FxHashSet<_>, FxHashSet<_>) =
        (block_names(list).collect(), now.iter().copied().collect());
    if old == new {
        return out.push(text);
    }
    let kept = block_names(list).filter(|name| new.contains(name));
    let names: Vec<_> = kept.chain(now.iter().copied().filter(|name| !old.contains(name))).collect();
    out.text.extend([before, PREDECESSORS, "%", &names.join(", %"), after]);
}
