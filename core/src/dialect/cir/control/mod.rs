//! The real control flow of a function, structured or flat, as one graph for the picture and the checker.
//!
//! Blocks are cut into nodes where control enters or leaves a region, at labels, and after calls that
//! have somewhere to unwind to. A cleanup region is in the graph once, however many exits run it. Each
//! exit takes a [`Ticket`] on its way in, and only the way out that asks for that ticket is open to it.

mod edges;
mod names;

use std::ops::Range;

use slotmap::SecondaryMap;

use super::view::{self, Case, Role, When, is_marked, only_ends_lifetimes, roles, wants_marks};
use super::{Kind, Module, kind};
use crate::analysis::Node;
use crate::ir::{BlockId, EdgeKind, Function, OpId, RegionId};

#[derive(Default)]
pub struct Control {
    /// In the order of the text.
    pub nodes: Vec<Run>,
    /// In the order of the nodes that they leave.
    pub edges: Vec<ControlEdge>,
    /// A jump whose target the text does not show.
    pub lost_jump: Option<OpId>,
    /// For each op, its node and its place in the order of the text.
    places: SecondaryMap<OpId, (Node, u32)>,
    starts: SecondaryMap<BlockId, Node>,
    settings: SecondaryMap<RegionId, Setting>,
    guards: Vec<Guard>,
}

/// Ops of one block that run one after the other.
pub struct Run {
    pub block: BlockId,
    pub ops: Vec<OpId>,
}

#[derive(Clone, Default)]
pub struct ControlEdge {
    pub from: Node,
    /// None if it leaves the function.
    pub to: Option<Node>,
    pub kind: EdgeKind,
    /// The values of the last op's first operand for which it is taken, if that decides.
    pub case: Option<Case>,
    /// An exception is on its way, so a call that ends `from` has not returned.
    pub unwinds: bool,
    pub takes: Option<Ticket>,
    pub needs: Option<Ticket>,
}

/// Which of its exits a cleanup is being run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub cleanup: usize,
    pub exit: usize,
}

/// What surrounds a region.
#[derive(Clone, Default)]
struct Setting {
    /// The places of its ops, however deep.
    extent: Range<u32>,
    guard: Option<usize>,
    breaks: Option<OpId>,
    continues: Option<OpId>,
    switch: Option<OpId>,
    /// Whether something around it waits for exceptions by upstream's rule, and by the incubator's.
    catches: bool,
    catches_marked: bool,
    is_cleanup: bool,
}

/// A cleanup or a try, which exits from some regions have to pass.
struct Guard {
    op: OpId,
    /// None for a try.
    cleanup: Option<(RegionId, When)>,
    outer: Option<usize>,
}

impl Control {
    pub fn new(module: &Module<'_>, f: &Function) -> Control {
        let mut control = Control::default();
        control.cut(module, f, f.body(), &Setting::default());
        (control.edges, control.lost_jump) = edges::find(module, f, &control);
        control
    }

    fn node(&self, op: OpId) -> Node {
        self.places[op].0
    }

    /// Whether `op` is in `region`, however deep.
    fn holds(&self, region: RegionId, op: OpId) -> bool {
        self.settings[region].extent.contains(&self.places[op].1)
    }

    /// Whether something in the function waits for an exception from `op`.
    pub fn is_awaited(&self, f: &Function, op: OpId) -> bool {
        self.settings[f[f[op].block()].region()].catches
    }

    /// Whether `op` is in the cleanup region of a scope or a loop, however deep.
    pub fn is_in_cleanup(&self, f: &Function, op: OpId) -> bool {
        self.settings[f[f[op].block()].region()].is_cleanup
    }

    /// A browser gives a level of nesting some 500 bytes of stack, so all but the walk is kept out of line.
    fn cut(&mut self, module: &Module<'_>, f: &Function, region: RegionId, setting: &Setting) {
        let start = self.places.len() as u32;
        for block in f.blocks(region) {
            self.start_block(block);
            for id in f.ops(block) {
                self.place(module, f, id, setting);
                if !f[id].regions().is_empty() {
                    for (inner, setting) in &self.enter(f, id, setting) {
                        self.cut(module, f, *inner, setting);
                    }
                }
            }
        }
        self.close(region, setting, start);
    }

    #[inline(never)]
    fn start_block(&mut self, block: BlockId) {
        self.starts.insert(block, self.nodes.len());
        self.nodes.push(Run { block, ops: Vec::new() });
    }

    /// Adds `id` to the last node, unless control can come in or go out between the two.
    #[inline(never)]
    fn place(&mut self, module: &Module<'_>, f: &Function, id: OpId, setting: &Setting) {
        let is_cut = f[id].previous().is_some_and(|previous| {
            matches!(kind(&f[id]), Kind::Label | Kind::Case)
                || !f[previous].regions().is_empty()
                || setting.unwinds(module, f, previous)
        });
        if is_cut {
            self.nodes.push(Run { block: f[id].block(), ops: Vec::new() });
        }

        let node = self.nodes.len() - 1;
        self.nodes[node].ops.push(id);
        self.places.insert(id, (node, self.places.len() as u32));
    }

    #[inline(never)]
    fn close(&mut self, region: RegionId, setting: &Setting, start: u32) {
        let extent = start..self.places.len() as u32;
        self.settings.insert(region, Setting { extent, ..setting.clone() });
    }

    /// The regions of `id`, each with its setting.
    #[inline(never)]
    fn enter(&mut self, f: &Function, id: OpId, outer: &Setting) -> Vec<(RegionId, Setting)> {
        let (op, mut inner) = (&f[id], outer.clone());
        let parts: Vec<_> = op.regions().iter().copied().zip(roles(op)).collect();
        match kind(op) {
            Kind::Switch => (inner.breaks, inner.switch) = (Some(id), Some(id)),
            kind if kind.is_loop() => (inner.breaks, inner.continues) = (Some(id), Some(id)),
            _ => {}
        }
        let cleanup = view::cleanup(op).filter(|_| kind(op) != Kind::Call);
        match cleanup {
            Some((region, when)) => inner.catches |= when.unwind && !only_ends_lifetimes(f, region),
            None if kind(op) != Kind::Try || parts.len() == 1 => {}
            None if wants_marks(op) => inner.catches_marked = true,
            None => inner.catches = true,
        }
        if cleanup.is_some() || kind(op) == Kind::Try && parts.len() > 1 {
            inner.guard = Some(self.guards.len());
            self.guards.push(Guard { op: id, cleanup, outer: outer.guard });
        }
        let setting = |role| match role {
            Role::Cleanup(_) => {
                Setting { is_cleanup: outer.is_cleanup || cleanup.is_some(), ..outer.clone() }
            }
            Role::Catch(_) | Role::CatchAll | Role::Unwind | Role::Specification => outer.clone(),
            _ => inner.clone(),
        };
        parts.into_iter().map(|(region, role)| (region, setting(role))).collect()
    }
}

impl Setting {
    fn unwinds(&self, module: &Module<'_>, f: &Function, op: OpId) -> bool {
        self.catches && module.may_throw(&f[op]) || self.catches_marked && is_marked(&f[op])
    }
}
