//! Owned values and borrow scopes end exactly once on every path, and nothing uses them afterwards.
//!
//! Each is judged alone. A search backwards from its uses must meet no end, and a search forwards from its
//! definition must meet one before it leaves the function. Those searches find the path for a message;
//! that there is none, the [`Balance`] shows without them.

use std::collections::VecDeque;
use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::balance::Balance;
use super::describe;
use crate::analysis::Node;
use crate::check::first_few;
use crate::dialect::sil::view::{self, Call, Flags, Mark};
use crate::dialect::sil::{self, Role, type_of, types};
use crate::ir::{Def, Function, OpId, Use, ValueId};
use crate::semantics::sil_ownership::{Effect, Layout, Ownership, Ownerships, Point};
use crate::text::{Checks, Finding};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EventKind {
    Use,
    /// By an op whose effect is not known.
    MaybeEnd,
    End,
}

#[derive(Clone, Copy)]
struct Event {
    point: Point,
    kind: EventKind,
    op: OpId,
    /// The value itself, or one that depends on it.
    operand: ValueId,
}

struct Checker<'a> {
    module: &'a sil::Module<'a>,
    f: &'a Function,
    layout: &'a Layout<'a>,
    ownerships: &'a Ownerships<'a>,
}

pub fn check(
    module: &sil::Module<'_>,
    layout: &Layout<'_>,
    ownerships: &Ownerships<'_>,
) -> Vec<Finding> {
    let f = layout.f;
    let checker = Checker { module, f, layout, ownerships };
    let balance = Balance::new(&layout.cfg, |node| layout.is_dead_end(node));
    let judge = |(value, ownership)| {
        let consumed =
            (ownership == Ownership::Guaranteed).then(|| checker.consumed_borrow(value)).flatten();
        let (is_scope, is_unsure) = (checker.is_scope(value), ownership == Ownership::Unsure);
        let birth =
            layout.birth(value).filter(|_| is_scope || is_unsure || ownership == Ownership::Owned);
        let life = birth.map(|birth| Life {
            layout,
            value,
            is_scope,
            birth,
            events: checker.events(value, is_scope),
        });
        consumed
            .into_iter()
            .chain(life.map(|life| life.judge(&balance, is_unsure)).unwrap_or_default())
    };
    first_few(ownerships.values().flat_map(judge))
}

impl Checker<'_> {
    /// A borrow, a block argument that continues one, or the token of a coroutine.
    fn is_scope(&self, value: ValueId) -> bool {
        let f = self.f;
        match f[value].defining_op().map(|op| &f[op]) {
            Some(op) => match &*op.name {
                "begin_borrow" | "load_borrow" => true,
                // Before Swift 5.8 it had no scope, and nothing used its result.
                "store_borrow" => !f[value].uses().is_empty(),
                "begin_apply" => token(f, value) == Some(value),
                _ => false,
            },
            None if self.ownerships.of(value) != Ownership::Guaranteed => false,
            None => {
                let is_ended = f[value].uses().iter().any(|used| f[used.op].name == "end_borrow");
                is_ended
                    || view::mark(f, value) == Some(Mark::Reborrow)
                    || self.continues_borrow(value)
            }
        }
    }

    fn continues_borrow(&self, argument: ValueId) -> bool {
        let (f, cfg) = (self.f, &self.layout.cfg);
        let Def::Argument(block) = f[argument].def() else { return false };
        let index = f[block].args().iter().position(|&other| other == argument);
        let branches = cfg
            .predecessors(cfg.node(block))
            .iter()
            .filter_map(|&from| f.terminator(cfg.block(from)));
        let passed =
            branches.filter(|&op| f[op].name == "br").filter_map(|op| f[op].operands().get(index?));
        passed
            .filter_map(|&value| f[value].defining_op())
            .any(|op| sil::role(&f[op]) == Some(Role::Borrows))
    }

    fn consumed_borrow(&self, value: ValueId) -> Option<Finding> {
        let f = self.f;
        let returns_owned = || {
            let results = sil::header_signature(f).map(|signature| signature.results);
            results
                .is_none_or(|results| results.iter().any(|result| result.convention.is_consuming()))
        };
        let consumes = |used: &&Use| match self.ownerships.effect(**used) {
            Effect::Consumes => f[used.op].name != "return" || returns_owned(),
            _ => target(f, **used).is_some_and(|to| view::mark(f, to) == Some(Mark::Owned)),
        };
        let (point, op) = f[value]
            .uses()
            .iter()
            .filter(consumes)
            .filter_map(|used| Some((self.layout.point(used.op)?, used.op)))
            .min()?;
        let message = format!(
            "`{}` consumes {}, which is only borrowed: its owner will consume it again",
            f[op].name,
            describe(f, value)
        );
        let finding = Finding::error("double-consume", f[op].span, message)
            .related(f[value].span, "borrowed here");
        Some(finding.on_path(self.layout.path(self.layout.birth(value)?.node, &[point.node])))
    }

    /// The ends and uses of `root`, with the uses of all that lives no longer than it, in order.
    fn events(&self, root: ValueId, is_scope: bool) -> Vec<Event> {
        /// How a value stands to the root.
        #[derive(Clone, Copy, PartialEq)]
        enum Tie {
            Itself,
            Dependent,
            /// A scope inside it. That answers for its own uses, so only its ends count here.
            Nested,
        }
        let (f, mut events, mut seen) = (self.f, Vec::new(), FxHashSet::default());
        let mut open = vec![(root, Tie::Itself)];
        if let Some(call) =
            f[root].defining_op().filter(|&op| is_scope && f[op].name == "begin_apply")
        {
            let yields = f[call].results().iter().take_while(|&&result| result != root);
            open.extend(yields.filter(|&&it| self.depends(it)).map(|&it| (it, Tie::Dependent)));
        }

        while let Some((operand, tie)) = open.pop() {
            for &used in f[operand].uses() {
                let (op, effect) = (&f[used.op], self.ownerships.effect(used));
                let Some(point) = self.layout.point(used.op) else { continue };
                let closes = op.name == "br"
                    || used.index == 0
                        && matches!(&*op.name, "end_borrow" | "end_apply" | "abort_apply");
                let kind = match effect {
                    _ if op.name == "extend_lifetime" || op.name == "dealloc_stack_ref" => continue,
                    _ if tie == Tie::Nested
                        && !closes
                        && !matches!(&*op.name, "borrowed" | "destroy_value") =>
                    {
                        continue;
                    }
                    _ if tie != Tie::Itself => EventKind::Use,
                    _ if is_scope && closes => EventKind::End,
                    _ if is_scope => EventKind::Use,
                    Effect::Consumes | Effect::Forwards => EventKind::End,
                    Effect::Unknown => EventKind::MaybeEnd,
                    Effect::Uses => EventKind::Use,
                };
                events.push(Event { point, kind, op: used.op, operand });

                let mut follow = |value, tie| {
                    if seen.insert(value) {
                        open.push((value, tie));
                    }
                };
                let is_subject = used.index == 0 || effect == Effect::Forwards;
                match (sil::role(op), &*op.name) {
                    _ if kind == EventKind::End => {}
                    (_, "borrowed") if is_subject => {
                        op.results().iter().for_each(|&it| follow(it, tie))
                    }
                    (_, "br") => {
                        let argument =
                            target(f, used).filter(|&to| self.outlives_branch(root, used.op, to));
                        let tie = if tie == Tie::Nested { tie } else { Tie::Dependent };
                        argument.into_iter().for_each(|argument| follow(argument, tie));
                    }
                    (_, "begin_apply") => {
                        let token = op.results().first().and_then(|&result| token(f, result));
                        token.into_iter().for_each(|token| follow(token, Tie::Nested));
                    }
                    (_, "partial_apply")
                        if view::has(op, Flags::ON_STACK)
                            && self.ownerships.of(operand) != Ownership::None =>
                    {
                        op.results().iter().for_each(|&closure| follow(closure, Tie::Nested));
                    }
                    (_, "mark_dependence")
                        if used.index == 1 && view::has(op, Flags::NONESCAPING) =>
                    {
                        let scoped = op.results().iter().filter(|&&it| self.has_scoped_life(it));
                        scoped.for_each(|&dependent| follow(dependent, Tie::Dependent));
                    }
                    (Some(Role::Borrows), _) => {
                        op.results().iter().for_each(|&scope| follow(scope, Tie::Nested))
                    }
                    // A copy may keep the box, and so its address, alive.
                    (_, "project_box" | "project_existential_box")
                        if !is_scope && !self.is_only_owner(root) => {}
                    (Some(Role::Projects | Role::Forwards | Role::Aggregates), _) if is_subject => {
                        let arguments = op.successors().iter().flat_map(|to| f[to.block].args());
                        let is_moved = tie == Tie::Dependent && self.is_owned(operand);
                        let is_tied =
                            |&&it: &&ValueId| self.depends(it) || is_moved && self.is_owned(it);
                        let results = op.results().iter().chain(arguments).filter(is_tied);
                        results.for_each(|&result| follow(result, Tie::Dependent));
                    }
                    _ => {}
                }
            }
        }
        events.sort_by_key(|event| (event.point, event.kind));
        events
    }

    /// A trivial part of a value is a copy, and lives on by itself.
    fn depends(&self, part: ValueId) -> bool {
        self.ownerships.of(part) == Ownership::Guaranteed
            || types::is_address(type_of(self.f, part))
    }

    fn is_owned(&self, value: ValueId) -> bool {
        self.ownerships.of(value) == Ownership::Owned
    }

    /// Whether a value that depends on a base has to end before that. Swift demands it of an owned one,
    /// unless its type is `~Escapable`.
    fn has_scoped_life(&self, dependent: ValueId) -> bool {
        let ty = type_of(self.f, dependent);
        self.is_owned(dependent) && self.module.is_escapable(self.f, ty) == Some(true)
    }

    fn is_only_owner(&self, boxed: ValueId) -> bool {
        let is_plain = |used: &Use| {
            matches!(&*self.f[used.op].name, "project_box" | "destroy_value" | "dealloc_box")
        };
        let is_new = |op: OpId| matches!(&*self.f[op].name, "alloc_box" | "mark_uninitialized");
        self.f[boxed].defining_op().is_some_and(is_new) && self.f[boxed].uses().iter().all(is_plain)
    }

    /// Whether `root` still answers for `argument`. It does not if it changes its own name on the way.
    fn outlives_branch(&self, root: ValueId, branch: OpId, argument: ValueId) -> bool {
        let dominators = self.layout.dominance();
        let births = self.layout.birth(root).zip(self.layout.birth(argument));
        !self.f[branch].operands().contains(&root)
            && self.ownerships.of(argument) == Ownership::Guaranteed
            && births.is_some_and(|(root, to)| {
                root.node != to.node && dominators.dominates(root.node, to.node)
            })
    }
}

/// The block argument that a `br` makes of an operand.
fn target(f: &Function, used: Use) -> Option<ValueId> {
    let to = f[used.op].successors().first().filter(|_| f[used.op].name == "br")?;
    f[to.block].args().get(used.index as usize).copied()
}

/// The token among the results of the `begin_apply` that defines `result`. An allocation may follow it.
fn token(f: &Function, result: ValueId) -> Option<ValueId> {
    let op = &f[f[result].defining_op()?];
    let has_allocation =
        Call::of(op).is_some_and(|call| call.signature.attributes.yields_allocation);
    op.results().iter().rev().nth(has_allocation.into()).copied()
}

struct Life<'a> {
    layout: &'a Layout<'a>,
    value: ValueId,
    is_scope: bool,
    birth: Point,
    events: Vec<Event>,
}

impl Life<'_> {
    fn judge(&self, balance: &Balance, is_unsure: bool) -> Vec<Finding> {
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
