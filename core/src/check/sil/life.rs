//! Judges the life of one owned value or borrow scope by its events.
//!
//! A search backwards from its uses must meet no end, and a search forwards from its definition must meet
//! one before it leaves the function. Those searches find the path for a message; that there is none, the
//! [`Balance`] shows without them.

use std::collections::VecDeque;
use std::iter::successors;

use rustc_hash::FxHashMap;

use super::balance::Balance;
use super::describe;
use crate::analysis::Node;
use crate::dialect::sil::view::{self, Mark};
use crate::ir::{Def, OpId, ValueId};
use crate::semantics::sil_ownership::{Layout, Point};
use crate::text::{Checks, Finding};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    Use,
    /// By an op whose effect is not known.
    MaybeEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub point: Point,
    pub kind: EventKind,
    pub op: OpId,
    /// The value itself, or one that depends on it.
    pub operand: ValueId,
}

pub struct Life<'a> {
    pub layout: &'a Layout<'a>,
    pub value: ValueId,
    pub is_scope: bool,
    pub birth: Point,
    pub events: Vec<Event>,
}

impl Life<'_> {
    pub fn judge(&self, balance: &Balance, is_unsure: bool) -> Vec<Finding> {
        let (f, is_balanced) = (self.layout.f, self.is_balanced(balance));
        let late = self
            .use_after_end(is_balanced)
            .map(|(end, late, path)| self.report_late(end, late, &path));

        // What a sketch does not define, it need not account for.
        let is_given = f.is_fragment
            && match f[self.value].def() {
                Def::Argument(block) => {
                    f[block].previous().is_none() && view::mark(f, self.value) != Some(Mark::Owned)
                }
                def => def == Def::Undefined,
            };
        let leak = if is_balanced || is_given { None } else { self.way_out(EventKind::End) };

        let doubt = self.events.iter().find(|event| event.kind == EventKind::MaybeEnd);
        let (name, note) = (
            || describe(f, self.value),
            |span, message| {
                Finding::not_checked(Checks::OWNERSHIP | Checks::BORROW_SCOPES, span, message)
            },
        );
        if is_unsure && (late.is_some() || leak.is_some()) {
            return vec![note(
                f[self.value].span,
                format!(
                    "{} is not checked: the text does not tell whether it needs a destroy",
                    name()
                ),
            )];
        }
        let leak = leak.map(|path| match (doubt, self.way_out(EventKind::MaybeEnd)) {
            (Some(event), None) => {
                let op = &f[event.op];
                note(
                    op.span,
                    format!("{} is not checked for leaks: `{}` may consume it", name(), op.name),
                )
            }
            (_, certain) => self.report_leak(&certain.unwrap_or(path)),
        });
        late.into_iter().chain(leak).collect()
    }

    /// Whether all is well between the blocks that are no dead ends.
    fn is_balanced(&self, balance: &Balance) -> bool {
        let live = || self.events.iter().filter(|event| !self.layout.is_dead_end(event.point.node));
        let ends: Vec<_> =
            live().filter(|event| event.kind == EventKind::End).map(|end| end.point.node).collect();
        balance.holds(self.birth.node, &ends, live().map(|event| event.point.node))
            && live().all(|event| event.point.node != self.birth.node || event.point >= self.birth)
    }

    fn in_block(&self, node: Node) -> &[Event] {
        let start = self.events.partition_point(|event| event.point.node < node);
        let own = &self.events[start..];
        let own = &own[..own.partition_point(|event| event.point.node == node)];
        &own[own.partition_point(|event| node == self.birth.node && event.point < self.birth)..]
    }

    /// An end, an event after it, and the blocks from one to the other.
    fn use_after_end(&self, is_balanced: bool) -> Option<(Event, Event, Vec<Node>)> {
        let is_end = |event: &Event| event.kind == EventKind::End;
        let (mut queue, mut next) = (VecDeque::new(), FxHashMap::default());
        for own in self.events.chunk_by(|a, b| a.point.node == b.point.node) {
            let node = own[0].point.node;
            if let Some(&[end, late]) = self.in_block(node).windows(2).find(|pair| is_end(&pair[0]))
            {
                return Some((end, late, vec![node]));
            }
            if node != self.birth.node && (!is_balanced || self.layout.is_dead_end(node)) {
                next.insert(node, None);
                queue.push_back(node);
            }
        }
        while let Some(node) = queue.pop_front() {
            for &from in self.layout.cfg.predecessors(node) {
                if let Some(&end) = self.in_block(from).last().filter(|event| is_end(event)) {
                    let path: Vec<_> = [from]
                        .into_iter()
                        .chain(successors(Some(node), |node| next[node]))
                        .collect();
                    return Some((end, self.in_block(*path.last()?)[0], path));
                }
                if from != self.birth.node && !next.contains_key(&from) {
                    next.insert(from, Some(node));
                    queue.push_back(from);
                }
            }
        }
        None
    }

    /// A shortest path out of the function, or round to the definition, with no event from `least` up.
    fn way_out(&self, least: EventKind) -> Option<Vec<Node>> {
        let (start, mut previous) = (self.birth.node, FxHashMap::default());
        let (mut queue, mut node) = (VecDeque::new(), start);
        loop {
            if !self.layout.is_dead_end(node)
                && !self.in_block(node).iter().any(|event| event.kind >= least)
            {
                let again = self.layout.cfg.has_edge(node, start).then_some(start);
                if again.is_some() || self.layout.exit(node).is_some() {
                    let back = successors(Some(node), |node| previous.get(node).copied());
                    let path: Vec<_> = again.into_iter().chain(back).collect();
                    return Some(path.into_iter().rev().collect());
                }
                for &to in self.layout.cfg.successors(node) {
                    previous.entry(to).or_insert_with(|| {
                        queue.push_back(to);
                        node
                    });
                }
            }
            node = queue.pop_front()?;
        }
    }

    fn report_late(&self, end: Event, late: Event, path: &[Node]) -> Finding {
        let f = self.layout.f;
        let (name, op, ender) = (describe(f, self.value), &f[late.op].name, &f[end.op].name);
        let operand = &f[late.operand].name;
        let (code, message) = match (
            self.is_scope,
            late.kind == EventKind::End,
            late.operand == self.value,
        ) {
            (true, true, _) => (
                "double-consume",
                format!("`{op}` ends the borrow {name}, which has already ended"),
            ),
            (true, _, true) => {
                ("use-outside-borrow", format!("`{op}` uses the borrow {name} after it has ended"))
            }
            (true, _, _) => (
                "use-outside-borrow",
                format!(
                    "`{op}` uses `{operand}` after the end of the borrow {name} that it comes from"
                ),
            ),
            (_, true, _) => (
                "double-consume",
                format!("`{op}` consumes {name}, which `{ender}` has already consumed"),
            ),
            (_, _, true) => {
                ("use-after-consume", format!("`{op}` uses {name} after `{ender}` has consumed it"))
            }
            _ => (
                "use-after-consume",
                format!("`{op}` uses `{operand}` after `{ender}` has consumed its owner {name}"),
            ),
        };
        let label = if self.is_scope { "the borrow ends here" } else { "consumed here" };
        let finding = Finding::error(code, f[late.op].span, message).related(f[end.op].span, label);
        finding.on_path(self.layout.path(self.birth.node, path))
    }

    fn report_leak(&self, path: &[Node]) -> Finding {
        let (f, name) = (self.layout.f, describe(self.layout.f, self.value));
        let fault = if self.is_scope {
            format!("the borrow {name} is not ended")
        } else {
            format!("{name} is owned, but is not consumed")
        };
        let leak = |message| {
            Finding::error("leak", f[self.value].span, message)
                .on_path(self.layout.cfg.names(f, path.to_vec()))
        };
        match path.last().and_then(|&node| self.layout.exit(node)) {
            Some(exit) => leak(format!("{fault} on a path to `{}`", f[exit].name))
                .related(f[exit].span, "the path ends here"),
            None => leak(format!("{fault} before the loop defines it again")),
        }
    }
}
