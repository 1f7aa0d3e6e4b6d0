//! The rules that make text an SSA function, in any dialect:
//!
//! | Code | Rule |
//! |---|---|
//! | `missing-terminator` | A block ends with a terminator. |
//! | `misplaced-terminator` | Nothing follows it. |
//! | `undefined-value`, `undefined-block` | What an op names is defined. |
//! | `use-not-dominated` | Every path to a use passes the definition. Debug uses are exempt. |
//! | `misplaced-phi` | PHIs come first in their block. |
//! | `phi-mismatch` | A PHI has one value for each predecessor, and no others. |
//! | `argument-mismatch` | A branch that passes arguments passes as many as the block takes. |
//! | `branch-to-entry` | Nothing leads to the entry block. |
//!
//! A fragment is only held to the rules that its missing parts cannot affect.

use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SecondaryMap;

use super::{MAX_FAULTS, too_many};
use crate::analysis::{Cfg, Dominators};
use crate::ir::{BlockId, Def, EdgeKind, Function, Op, OpId, Props, RegionId, Use, Value, ValueId};
use crate::text::{Checks, Finding};

/// Where dialects differ.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// A PHI names a predecessor once for each edge from it.
    pub lists_every_edge: bool,
    pub has_several_terminators: bool,
    pub may_reenter: bool,
    /// The table of ops is complete, so an unknown one is worth a note.
    pub knows_every_op: bool,
}

pub fn check(f: &Function, rules: Rules) -> Vec<Finding> {
    let (places, graphs, repeated, listed, findings, reported) = Default::default();
    let mut checker =
        Checker { f, rules, places, graphs, repeated, listed, findings, paths: 0, reported };
    let mut regions = vec![f.body()];
    for (place, op) in f.walk(f.body()).enumerate() {
        checker.places.insert(op, place as u32);
        regions.extend(f[op].regions());
    }
    for &region in &regions {
        let cfg = Cfg::new(f, region);
        for (node, &from) in cfg.blocks().iter().enumerate() {
            let edges =
                Some(f.successors(from)).filter(|edges| edges.len() > cfg.successors(node).len());
            for to in edges.unwrap_or_default() {
                *checker.repeated.entry((from, to.block)).or_default() += 1;
            }
        }
        checker.graphs.insert(region, (Dominators::new(&cfg), cfg));
    }
    regions.iter().flat_map(|&region| f.blocks(region)).for_each(|block| checker.block(block));
    checker.findings
}

struct Checker<'a> {
    f: &'a Function,
    rules: Rules,
    /// The order of the ops in the text.
    places: SecondaryMap<OpId, u32>,
    graphs: FxHashMap<RegionId, (Dominators, Cfg)>,
    /// How many edges join two blocks, where the first names some successor twice.
    repeated: FxHashMap<(BlockId, BlockId), usize>,
    /// For a block, the last PHI that named it, how often, and with which value first.
    listed: SecondaryMap<BlockId, (OpId, usize, ValueId)>,
    findings: Vec<Finding>,
    paths: usize,
    /// Names that one finding is enough for.
    reported: FxHashSet<&'a str>,
}

impl<'a> Checker<'a> {
    fn block(&mut self, block: BlockId) {
        let (f, name) = (self.f, &self.f[block].name);
        if f[block].is_missing {
            let undefined = || {
                Finding::error(
                    "undefined-block",
                    f[block].span,
                    format!("there is no block `{name}`"),
                )
            };
            // Alive2 names its own blocks with `#`, and leaves out the one where unrolled loops end.
            return self
                .findings
                .extend((!f.is_fragment && !name.starts_with('#')).then(undefined));
        }
        if f.terminator(block).is_none() && !f.is_fragment {
            let last = f[block].last_op().map(|op| &f[op]);
            let finding = match last.filter(|op| op.is(Props::UNKNOWN)) {
                Some(op) => Finding::not_checked(
                    Checks::TERMINATORS,
                    op.span,
                    format!(
                        "`{name}` ends with the unknown `{}`, which is taken to be a terminator",
                        op.name
                    ),
                ),
                None => Finding::error(
                    "missing-terminator",
                    last.map_or(f[block].span, |op| op.span),
                    format!("`{name}` does not end with a terminator"),
                ),
            };
            self.findings.push(finding.on_path([name.as_str()]));
        }
        let mut is_past_phis = false;
        for id in f.ops(block) {
            let op = &f[id];
            self.placement(op, is_past_phis);
            is_past_phis |= !op.is(Props::PHI | Props::DEBUG);
            self.successors(op);
            for (&value, index) in op.operands().iter().zip(0..) {
                // The commonest case needs no graph.
                if !f[value].defining_op().is_some_and(|def| self.is_just_above(def, id)) {
                    self.operand(Use { op: id, index }, &f[value]);
                }
            }
            if op.is(Props::PHI) && !f.is_fragment {
                self.phi(id);
            }
        }
    }

    fn report(&mut self, code: &'static str, op: &Op, message: String) {
        let block = self.f[op.block()].name.as_str();
        self.findings.push(Finding::error(code, op.span, message).on_path([block]));
    }

    fn placement(&mut self, op: &'a Op, is_past_phis: bool) {
        let block = &self.f[op.block()].name;
        if op.is(Props::PHI) && is_past_phis {
            self.report("misplaced-phi", op, format!("this PHI is not at the top of `{block}`"));
        }
        if op.is(Props::TERMINATOR) && op.next().is_some() && !self.rules.has_several_terminators {
            self.report(
                "misplaced-terminator",
                op,
                format!("`{}` ends `{block}`, but more follows it", op.name),
            );
        }
        if op.is(Props::UNKNOWN) && self.rules.knows_every_op && self.reported.insert(&op.name) {
            let message = format!(
                "`{}` is not a known instruction, and is taken to have every effect",
                op.name
            );
            self.findings.push(Finding::note("unknown-op", op.span, message));
        }
    }

    fn successors(&mut self, op: &Op) {
        for to in op.successors() {
            let target = &self.f[to.block];
            if target.is_missing {
                continue;
            }
            if target.previous().is_none()
                && target.region() == self.f.body()
                && !self.rules.may_reenter
                && !self.f.is_fragment
            {
                self.report(
                    "branch-to-entry",
                    op,
                    format!("`{}` is the entry block, so nothing may lead to it", target.name),
                );
            }
            // Some terminators hand a block its arguments without spelling them out.
            let (passed, taken) = (to.args.len(), target.args().len());
            if passed != taken && passed > 0 {
                self.report(
                    "argument-mismatch",
                    op,
                    format!("`{}` takes {taken} arguments, but is passed {passed}", target.name),
                );
            }
        }
    }

    fn phi(&mut self, phi: OpId) {
        let (f, block) = (self.f, self.f[phi].block());
        let (cfg, here) = (&self.graphs[&f[block].region()].1, f[block].name.as_str());
        let mut faults = Vec::new();
        for (&from, &value) in f[phi].mentions().iter().zip(f[phi].operands()) {
            let earlier = self.listed.get(from).filter(|entry| entry.0 == phi);
            let (count, first) =
                earlier.map_or((1, value), |&(_, count, first)| (count + 1, first));
            self.listed.insert(from, (phi, count, first));
            if first != value && f[first].name != f[value].name {
                faults.push((from, format!("has two different values for `{}`", f[from].name)));
            } else if count == 1
                && !f[from].is_missing
                && !cfg.has_edge(cfg.node(from), cfg.node(block))
            {
                faults.push((
                    from,
                    format!("has a value for `{}`, which does not lead to `{here}`", f[from].name),
                ));
            }
        }
        for from in cfg.predecessors(cfg.node(block)).iter().map(|&node| cfg.block(node)) {
            let edges = || self.repeated.get(&(from, block)).copied().unwrap_or(1);
            match self.listed.get(from).filter(|entry| entry.0 == phi) {
                None => faults.push((
                    from,
                    format!("has no value for `{}`, which leads to `{here}`", f[from].name),
                )),
                Some(&(_, count, _)) if self.rules.lists_every_edge && count != edges() => {
                    faults.push((
                        from,
                        format!(
                            "needs one entry for each of the {} edges from `{}`, and has {count}",
                            edges(),
                            f[from].name
                        ),
                    ));
                }
                Some(_) => {}
            }
        }
        let name = f[phi].results().first().map_or("PHI", |&result| &f[result].name);
        for (from, fault) in faults {
            let finding = Finding::error("phi-mismatch", f[phi].span, format!("`{name}` {fault}"));
            self.findings.push(finding.on_path([f[from].name.as_str(), here]));
        }
    }

    fn is_just_above(&self, def: OpId, user: OpId) -> bool {
        let f = self.f;
        f[def].block() == f[user].block()
            && self.places[def] < self.places[user]
            && !f[user].is(Props::PHI)
    }

    fn operand(&mut self, used: Use, value: &'a Value) {
        let f = self.f;
        let (home, def) = match value.def() {
            _ if f.is_fragment || !f.is_ssa => return,
            Def::Literal => return,
            Def::Undefined if self.reported.insert(&value.name) => {
                let within = f[used.op].span.range().contains(&(value.span.start as usize));
                let span = if within { value.span } else { f[used.op].span };
                let finding = Finding::error(
                    "undefined-value",
                    span,
                    format!("`{}` is never defined", value.name),
                );
                return self.findings.push(finding.on_path([f[f[used.op].block()].name.as_str()]));
            }
            Def::Undefined => return,
            _ if f[used.op].is(Props::DEBUG) => return,
            Def::Result(op) => (f[op].block(), Some(op)),
            Def::Argument(block) => (block, None),
        };
        // A use in a nested region counts as a use by the op that holds it.
        let (mut user, region) = (Some(used.op), f[home].region());
        while let Some(op) = user.filter(|&op| f[f[op].block()].region() != region) {
            user = f.parent(op);
        }
        let (dominators, cfg) = &self.graphs[&region];
        let path = match user {
            None => Vec::new(),
            Some(user) => {
                let is_phi = f[user].is(Props::PHI);
                let block = if is_phi { f.block_of_use(used) } else { f[user].block() };
                let (from, to) = (cfg.node(home), cfg.node(block));
                // A call that unwinds has its result only on the edge where it returns.
                let returns_to = def.and_then(|op| match f[op].successors() {
                    [normal, unwind]
                        if f[op].is(Props::CALL) && unwind.kind == EdgeKind::Unwind =>
                    {
                        Some(cfg.node(normal.block))
                    }
                    _ => None,
                });
                let is_defined = match returns_to {
                    Some(normal) if is_phi && from == to => cfg.node(f[user].block()) == normal,
                    Some(normal) => {
                        let mut ways_in = cfg.predecessors(normal).iter();
                        dominators.dominates(normal, to)
                            && ways_in.all(|&way| way == from || dominators.dominates(normal, way))
                    }
                    None if from == to => {
                        is_phi || def.is_none_or(|def| self.is_just_above(def, user))
                    }
                    None => dominators.dominates(from, to),
                };
                if is_defined || !dominators.is_reachable(to) {
                    return;
                }
                let avoided = returns_to.unwrap_or(from);
                self.paths += 1;
                if self.paths > MAX_FAULTS {
                    return self
                        .findings
                        .extend((self.paths == MAX_FAULTS + 1).then(|| too_many(f[used.op].span)));
                }
                let path =
                    cfg.shortest_path(0, to, |node| node != avoided).unwrap_or_else(|| vec![to]);
                cfg.names(f, path.into_iter().chain(is_phi.then(|| cfg.node(f[user].block()))))
            }
        };
        let message = format!("`{}` is used on a path where it has not been defined", value.name);
        let finding = Finding::error("use-not-dominated", f[used.op].span, message);
        self.findings.push(finding.related(value.span, "defined here").on_path(path));
    }
}
