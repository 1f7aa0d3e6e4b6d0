//! Warns where `dealloc_box` frees a box that an escaping closure may still hold.
//!
//! The box may be freed on the other arm of a test of a flag on the stack whose true arm releases it in
//! the ordinary way. That is how correct code tells the two cases apart, so the test is trusted.

use std::collections::VecDeque;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::describe;
use crate::analysis::Node;
use crate::check::first_few;
use crate::dialect::sil::view::{self, Flags};
use crate::ir::{Function, OpId};
use crate::semantics::sil_ownership::Layout;
use crate::text::Finding;

pub fn check(layout: &Layout<'_>) -> Vec<Finding> {
    let boxes = layout.ops().filter(|&op| layout.f[op].name == "alloc_box");
    first_few(boxes.filter_map(|op| freed_while_shared(layout, op)))
}

fn freed_while_shared(layout: &Layout<'_>, allocation: OpId) -> Option<Finding> {
    let (f, boxed, home) =
        (layout.f, *layout.f[allocation].results().first()?, layout.point(allocation)?.node);
    let (mut captures, mut frees, mut releases) =
        (Vec::new(), FxHashMap::default(), FxHashSet::default());
    let (mut open, mut seen) = (vec![boxed], FxHashSet::default());
    while let Some(value) = open.pop() {
        for (id, point) in
            f[value].uses().iter().filter_map(|used| Some((used.op, layout.point(used.op)?)))
        {
            match &*f[id].name {
                "mark_uninitialized" | "begin_borrow" | "copy_value" | "move_value"
                    if seen.insert(id) =>
                {
                    open.extend(f[id].results())
                }
                "partial_apply" if escapes(f, id) => captures.push((point, id)),
                "dealloc_box" => frees.extend([(point.node, (point, id))]),
                "destroy_value" | "strong_release" => releases.extend([point.node]),
                _ => {}
            }
        }
    }

    captures.sort();
    let ways = layout.between(home, frees.keys().copied().filter(|_| !captures.is_empty()));
    let mut previous: FxHashMap<Node, Option<Node>> =
        captures.iter().map(|(point, _)| (point.node, None)).collect();
    let mut queue: VecDeque<_> =
        captures.iter().map(|&(point, capture)| (point.node, Some(point), capture)).collect();
    while let Some((node, after, capture)) = queue.pop_front() {
        if let Some(&(_, free)) = frees.get(&node).filter(|(point, _)| Some(*point) > after) {
            let mut path: Vec<_> = successors(Some(node), |node| previous[node]).collect();
            path.reverse();
            let message = format!(
                "`dealloc_box` frees the box {}, which an escaping closure may still hold",
                describe(f, boxed)
            );
            let finding = Finding::warning("shared-box-freed", f[free].span, message);
            return Some(
                finding.related(f[capture].span, "captured here").on_path(layout.path(home, &path)),
            );
        }
        let next = layout.cfg.successors(node);
        let is_guarded = next.len() == 2 && releases.contains(&next[0]) && layout.tests_flag(node);
        for &to in
            next.iter().filter(|&&to| to != home && !is_guarded && ways.binary_search(&to).is_ok())
        {
            previous.entry(to).or_insert_with(|| {
                queue.push_back((to, None, capture));
                Some(node)
            });
        }
    }
    None
}

fn escapes(f: &Function, closure: OpId) -> bool {
    let mut uses = f[closure].results().iter().flat_map(|&result| f[result].uses());
    !view::has(&f[closure], Flags::ON_STACK)
        && !uses.any(|used| f[used.op].name == "convert_escape_to_noescape")
}
