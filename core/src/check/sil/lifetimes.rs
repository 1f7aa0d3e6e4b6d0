//! Owned values and borrow scopes end exactly once on every path, and nothing uses them afterwards.
//!
//! This finds the ends and uses of each, which make up its [`Life`].

use rustc_hash::FxHashSet;

use super::balance::Balance;
use super::describe;
use super::life::{Event, EventKind, Life};
use crate::check::first_few;
use crate::dialect::sil::view::{self, Call, Flags, Mark};
use crate::dialect::sil::{self, Role, type_of, types};
use crate::ir::{Def, Function, OpId, Use, ValueId};
use crate::semantics::sil_ownership::{Effect, Layout, Ownership, Ownerships};
use crate::text::Finding;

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
        let mut findings = Vec::new();
        if ownership == Ownership::Guaranteed {
            findings.extend(checker.consumed_borrow(value));
        }

        let is_scope = checker.is_scope(value);
        let is_unsure = ownership == Ownership::Unsure;
        if (is_scope || is_unsure || ownership == Ownership::Owned)
            && let Some(birth) = layout.birth(value)
        {
            let events = checker.events(value, is_scope);
            let life = Life { layout, value, is_scope, birth, events };
            findings.extend(life.judge(&balance, is_unsure));
        }
        findings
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
