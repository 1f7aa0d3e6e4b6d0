//! Whether every path to a use passes the definition, and if not, a path that does not.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use crate::analysis::{Cfg, Dominators, Node};
use crate::ir::{BlockId, EdgeKind, Function, OpId, Props, RegionId, Use};

pub struct Dominance<'a> {
    f: &'a Function,
    /// In the order of the text.
    regions: Vec<RegionId>,
    graphs: FxHashMap<RegionId, (Cfg, Dominators)>,
    /// The order of the ops in the text.
    positions: SecondaryMap<OpId, u32>,
}

/// How control gets to a use without its definition. Spelling out the path costs a search.
pub enum Bypass {
    /// The use lies outside the region of the definition.
    OutOfRegion,
    Around {
        region: RegionId,
        avoided: Node,
        /// Where the value is needed, and for a PHI the block after that, which holds it.
        needed: Node,
        phi: Option<Node>,
    },
}

impl<'a> Dominance<'a> {
    pub fn new(f: &'a Function) -> Self {
        let mut regions = vec![f.body()];
        let mut positions = SecondaryMap::new();
        for (op, position) in f.walk(f.body()).zip(0..) {
            positions.insert(op, position);
            regions.extend(f[op].regions());
        }

        let graph = |&region: &RegionId| {
            let cfg = Cfg::new(f, region);
            let dominators = Dominators::new(&cfg);
            (region, (cfg, dominators))
        };
        Dominance { f, graphs: regions.iter().map(graph).collect(), regions, positions }
    }

    pub fn regions(&self) -> &[RegionId] {
        &self.regions
    }

    pub fn cfg(&self, region: RegionId) -> &Cfg {
        &self.graphs[&region].0
    }

    /// None if the use is fine, if nothing reaches it, or if the value has no definition.
    pub fn bypass(&self, used: Use) -> Option<Bypass> {
        let f = self.f;
        let value = f[used.op].operands()[used.index as usize];
        let (home, def) = (f.block_of_def(value)?, f[value].defining_op());
        let region = f[home].region();

        // A use in a nested region counts as a use by the op that holds it.
        let mut holders = std::iter::successors(Some(used.op), |&op| f.parent(op));
        let Some(user) = holders.find(|&op| f[f[op].block()].region() == region) else {
            return Some(Bypass::OutOfRegion);
        };

        // The commonest case needs no graph.
        let is_phi = f[user].is(Props::PHI);
        let is_above = def.is_none_or(|def| self.positions[def] < self.positions[user]);
        if !is_phi && f[user].block() == home && is_above {
            return None;
        }

        // A PHI needs its value at the end of the block that it comes in from.
        let (cfg, dominators) = &self.graphs[&region];
        let defined = cfg.node(home);
        let needed = cfg.node(if is_phi { f.block_of_use(used) } else { f[user].block() });
        let phi = is_phi.then(|| cfg.node(f[user].block()));

        // A call that may unwind has its result only on the edge where it returns. That edge dominates
        // what its target dominates, if the target is otherwise entered only from below.
        let returned = def.and_then(|call| returns_to(f, call)).map(|block| cfg.node(block));
        let is_defined = match returned {
            Some(_) if is_phi && needed == defined => phi == returned,
            Some(returned) => {
                let is_own_way =
                    |&from: &Node| from == defined || dominators.dominates(returned, from);
                dominators.dominates(returned, needed)
                    && cfg.predecessors(returned).iter().all(is_own_way)
            }
            None if needed == defined => is_phi,
            None => dominators.dominates(defined, needed),
        };

        let bypass = Bypass::Around { region, avoided: returned.unwrap_or(defined), needed, phi };
        (!is_defined && dominators.is_reachable(needed)).then_some(bypass)
    }

    /// The names of the blocks on a shortest such path.
    pub fn path(&self, bypass: Bypass) -> Vec<String> {
        let Bypass::Around { region, avoided, needed, phi } = bypass else { return Vec::new() };
        let cfg = self.cfg(region);
        let path =
            cfg.shortest_path(0, needed, |node| node != avoided).unwrap_or_else(|| vec![needed]);
        cfg.names(self.f, path.into_iter().chain(phi))
    }
}

fn returns_to(f: &Function, call: OpId) -> Option<BlockId> {
    match f[call].successors() {
        [normal, unwind] if f[call].is(Props::CALL) && unwind.kind == EdgeKind::Unwind => {
            Some(normal.block)
        }
        _ => None,
    }
}
