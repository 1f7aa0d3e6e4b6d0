//! The edges between nodes: first where each op means to go, then through the cleanups on the way there.

use compact_str::format_compact;
use rustc_hash::FxHashMap;

use super::{Control, ControlEdge, Guard, Setting, Ticket};
use crate::analysis::Node;
use crate::dialect::cir::view::{
    Case, Role, case_of, quoted_name, region, returns_tail_call, roles, symbol_in,
};
use crate::dialect::cir::{Kind, Module, kind};
use crate::ir::{EdgeKind, Function, OpId, RegionId};

/// Where an exit ends, once the cleanups have run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    /// A cleanup runs unless it protects the op, which stands for the place of the node.
    Node(Node, OpId),
    Return,
    Unwind,
}

/// With the first jump that leads nowhere.
pub fn find(
    module: &Module<'_>,
    f: &Function,
    control: &Control,
) -> (Vec<ControlEdge>, Option<OpId>) {
    let mut finder = Finder {
        f,
        control,
        edges: Vec::new(),
        parts: FxHashMap::default(),
        labels: FxHashMap::default(),
        taken: module.listed_labels(f).to_vec(),
        cases: FxHashMap::default(),
        tickets: FxHashMap::default(),
        pending: Vec::new(),
        lost_jump: None,
    };
    for &op in control.nodes.iter().flat_map(|run| &run.ops) {
        finder
            .parts
            .extend(f[op].regions().iter().copied().zip(roles(&f[op]).into_iter().enumerate()));
        match (kind(&f[op]), finder.setting(op).switch) {
            (Kind::Label, _) => drop(finder.labels.insert(quoted_name(&f[op]), op)),
            (Kind::BlockAddress, _) => finder.taken.push(quoted_name(&f[op])),
            (Kind::Case, Some(switch)) => finder.cases.entry(switch).or_default().push(op),
            _ => {}
        }
    }
    finder.taken.sort_unstable();
    finder.taken.dedup();

    for &last in control.nodes.iter().filter_map(|run| run.ops.last()) {
        finder.leave(last);
        if f[last].regions().is_empty() && finder.setting(last).unwinds(module, f, last) {
            finder.go(last, EdgeKind::Unwind, Goal::Unwind);
        }
        while let Some((edge, guard, goal)) = finder.pending.pop() {
            finder.route(edge, guard, goal);
        }
    }
    finder.edges.sort_by_key(|edge| edge.from);
    (finder.edges, finder.lost_jump)
}

struct Finder<'a> {
    f: &'a Function,
    control: &'a Control,
    edges: Vec<ControlEdge>,
    /// For each region, its number in its op, and its role.
    parts: FxHashMap<RegionId, (usize, Role<'a>)>,
    labels: FxHashMap<&'a str, OpId>,
    /// The labels whose address is taken.
    taken: Vec<&'a str>,
    cases: FxHashMap<OpId, Vec<OpId>>,
    tickets: FxHashMap<(usize, Goal), usize>,
    /// Ways out of cleanups, each with the next guard that it may have to pass.
    pending: Vec<(ControlEdge, Option<usize>, Goal)>,
    lost_jump: Option<OpId>,
}

impl<'a> Finder<'a> {
    fn setting(&self, op: OpId) -> &'a Setting {
        &self.control.settings[self.f[self.f[op].block()].region()]
    }

    fn entry(&self, region: RegionId) -> Option<Node> {
        self.f[region].entry().map(|block| self.control.starts[block])
    }

    /// The start of `region`, reached without leaving its op.
    fn inside(&self, region: RegionId) -> Option<Goal> {
        let first = self.f[self.f[region].entry()?].first_op()?;
        Some(self.at(first))
    }

    fn at(&self, op: OpId) -> Goal {
        Goal::Node(self.control.node(op), op)
    }

    fn after(&self, op: OpId) -> Option<Goal> {
        self.f[op].next().map(|next| self.at(next))
    }

    fn go(&mut self, from: OpId, kind: EdgeKind, goal: impl Into<Option<Goal>>) {
        self.branch(from, kind, None, goal.into());
    }

    fn branch(&mut self, from: OpId, kind: EdgeKind, case: Option<Case>, goal: Option<Goal>) {
        let edge =
            ControlEdge { from: self.control.node(from), kind, case, ..ControlEdge::default() };
        if let Some(goal) = goal {
            self.route(edge, self.setting(from).guard, goal);
        }
    }

    fn fork(&mut self, from: OpId, if_true: Option<Goal>, if_false: Option<Goal>) {
        self.branch(from, EdgeKind::True, Some(Case::Default), if_true);
        self.branch(from, EdgeKind::False, Some(Case::Values(vec![0])), if_false);
    }

    /// `id` is the last op of its node.
    fn leave(&mut self, id: OpId) {
        let (f, op, setting) = (self.f, &self.f[id], self.setting(id));
        let part = |role| region(op, role).and_then(|region| self.inside(region));
        match kind(op) {
            Kind::If | Kind::Ternary => {
                self.fork(id, part(Role::Then), part(Role::Else).or(self.after(id)))
            }
            Kind::Switch => self.switch(id),
            Kind::Call if !op.regions().is_empty() => {
                self.go(id, EdgeKind::Plain, self.after(id));
                let (from, to) = (self.control.node(id), self.entry(op.regions()[0]));
                self.edges.push(ControlEdge {
                    from,
                    to,
                    kind: EdgeKind::Unwind,
                    unwinds: true,
                    ..ControlEdge::default()
                });
            }
            _ if !op.regions().is_empty() => {
                self.go(id, EdgeKind::Plain, self.inside(op.regions()[0]))
            }
            Kind::Yield | Kind::Condition => self.end_region(id),
            Kind::Break => {
                self.go(id, EdgeKind::Break, setting.breaks.and_then(|left| self.after(left)))
            }
            Kind::Continue => {
                self.go(id, EdgeKind::Continue, setting.continues.and_then(|op| self.next_turn(op)))
            }
            Kind::Return if returns_tail_call(f, op) => {}
            Kind::Return => self.go(id, EdgeKind::Return, Goal::Return),
            Kind::Resume => self.go(id, EdgeKind::Unwind, Goal::Unwind),
            Kind::Goto => self.go_to(id, quoted_name(op)),
            Kind::IndirectGoto if op.successors().is_empty() => {
                if self.taken.is_empty() {
                    self.lost_jump.get_or_insert(id);
                }
                self.taken.clone().into_iter().for_each(|label| self.go_to(id, label));
            }
            _ if op.successors().is_empty() => self.go(id, EdgeKind::Plain, self.after(id)),
            _ => {
                for to in op.successors() {
                    let case = match &to.kind {
                        EdgeKind::False => Some(Case::Values(vec![0])),
                        EdgeKind::True | EdgeKind::Default => Some(Case::Default),
                        EdgeKind::Case(digits) => {
                            digits.parse().ok().map(|n| Case::Values(vec![n]))
                        }
                        _ => None,
                    };
                    let (from, kind, unwinds) =
                        (self.control.node(id), to.kind.clone(), to.kind == EdgeKind::Unwind);
                    let to = Some(self.control.starts[to.block]);
                    self.edges.push(ControlEdge {
                        from,
                        to,
                        kind,
                        case,
                        unwinds,
                        ..ControlEdge::default()
                    });
                }
            }
        }
    }

    fn go_to(&mut self, from: OpId, label: &str) {
        match self.labels.get(label) {
            Some(&label) => self.go(from, EdgeKind::Goto, self.at(label)),
            None => _ = self.lost_jump.get_or_insert(from),
        }
    }

    fn switch(&mut self, id: OpId) {
        let op = &self.f[id];
        let listed =
            roles(op).into_iter().zip(op.regions()).filter_map(|(role, &region)| match role {
                Role::Case(case) => Some((case, self.inside(region))),
                _ => None,
            });
        let nested = self.cases.get(&id).into_iter().flatten();
        let mut cases: Vec<_> = listed
            .chain(nested.filter_map(|&op| Some((case_of(&self.f[op])?, Some(self.at(op))))))
            .collect();
        if cases.iter().all(|(case, _)| *case != Case::Default) {
            cases.push((Case::Default, self.after(id)));
        }
        for (case, goal) in cases {
            let kind = match case {
                Case::Default => EdgeKind::Default,
                _ => EdgeKind::Case(format_compact!("{case}")),
            };
            self.branch(id, kind, Some(case), goal);
        }
    }

    /// Where the body of a loop goes on.
    fn next_turn(&self, op: OpId) -> Option<Goal> {
        region(&self.f[op], Role::Step).map_or_else(|| self.restart(op), |step| self.inside(step))
    }

    /// The condition of a loop, reached through the loop's own cleanup.
    fn restart(&self, op: OpId) -> Option<Goal> {
        Some(Goal::Node(self.entry(region(&self.f[op], Role::Cond)?)?, op))
    }

    /// `id` is a yield or a condition.
    fn end_region(&mut self, id: OpId) {
        let f = self.f;
        let Some(parent) = f.parent(id) else { return };
        let (op, (index, role)) = (&f[parent], &self.parts[&f[f[id].block()].region()]);
        let following = |skip| {
            op.regions().get(index + skip).map_or(self.after(parent), |&next| self.inside(next))
        };
        let body = || region(op, Role::Body).and_then(|body| self.inside(body));
        let goal = match (kind(op), role) {
            (Kind::Call, _) => return self.go(id, EdgeKind::Unwind, Goal::Unwind),
            // Its ways out are those of the exits that run it.
            (_, Role::Cleanup(_)) => return,
            (_, Role::Cond) if kind(&f[id]) == Kind::Condition => {
                return self.fork(id, body(), self.after(parent));
            }
            (_, Role::Cond) => body(),
            (_, Role::Step) => self.restart(parent),
            (kind, _) if kind.is_loop() => self.next_turn(parent),
            (Kind::Coroutine, _) if kind(&f[id]) == Kind::Condition => {
                return self.fork(id, following(2), following(1));
            }
            (_, Role::Case(_) | Role::Other(_)) => following(1),
            _ => self.after(parent),
        };
        self.go(id, EdgeKind::Plain, goal);
    }

    /// Leads `edge` to the first cleanup or handler from `guard` outwards that it meets, or else to `goal`.
    fn route(&mut self, mut edge: ControlEdge, mut guard: Option<usize>, goal: Goal) {
        let (f, control) = (self.f, self.control);
        edge.unwinds = goal == Goal::Unwind;
        while let Some(index) = guard {
            let Guard { op, cleanup, outer } = control.guards[index];
            guard = outer;
            match (cleanup, goal) {
                (_, Goal::Node(_, target))
                    if f[op].regions().iter().any(|&part| control.holds(part, target)) =>
                {
                    break;
                }
                (Some((region, when)), _)
                    if if edge.unwinds { when.unwind } else { when.normal } =>
                {
                    return self.run_cleanup(edge, index, region, goal);
                }
                (None, Goal::Unwind) if self.reach_handlers(&edge, op) => return,
                _ => {}
            }
        }
        self.edges.push(ControlEdge {
            to: if let Goal::Node(node, _) = goal { Some(node) } else { None },
            ..edge
        });
    }

    fn run_cleanup(&mut self, edge: ControlEdge, cleanup: usize, region: RegionId, goal: Goal) {
        let (f, fresh) = (self.f, self.tickets.len());
        let exit = *self.tickets.entry((cleanup, goal)).or_insert(fresh);
        let ticket = Some(Ticket { cleanup, exit });
        let ends = f.blocks(region).filter_map(|block| f.terminator(block));
        for end in ends.filter(|&end| exit == fresh && kind(&f[end]) == Kind::Yield) {
            let kind = match &edge.kind {
                EdgeKind::True | EdgeKind::False => EdgeKind::Plain,
                kind => kind.clone(),
            };
            let out = ControlEdge {
                from: self.control.node(end),
                kind,
                needs: ticket,
                ..ControlEdge::default()
            };
            self.pending.push((out, self.control.guards[cleanup].outer, goal));
        }
        self.edges.push(ControlEdge { to: self.entry(region), takes: ticket, ..edge });
    }

    /// Says whether the handlers of `op` take every exception.
    fn reach_handlers(&mut self, edge: &ControlEdge, op: OpId) -> bool {
        let (op, mut takes_all) = (&self.f[op], false);
        for (role, &handler) in roles(op).into_iter().zip(op.regions()).skip(1) {
            let kind = match role {
                Role::Catch(ty) => EdgeKind::Catch(Some(symbol_in(ty).unwrap_or(ty).into())),
                Role::CatchAll => EdgeKind::CatchAll,
                _ => EdgeKind::Unwind,
            };
            takes_all |= !matches!(role, Role::Catch(_));
            self.edges.push(ControlEdge { to: self.entry(handler), kind, ..edge.clone() });
        }
        takes_all
    }
}
