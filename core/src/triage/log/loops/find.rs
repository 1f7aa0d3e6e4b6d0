//! Finds the loop that a dump shows among those of a function, whatever the numbers of its blocks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Likeness, LoopDump};
use crate::analysis::{Cfg, CycleId, Cycles, shape};
use crate::ir::{BlockId, Function, Props};

/// The blocks that LLVM dumps for a loop.
pub struct Loop {
    pub preheader: BlockId,
    pub body: Vec<BlockId>,
    /// In the order of the text.
    pub exits: Vec<BlockId>,
}

/// How often each shape of op occurs.
type Shapes = FxHashMap<u64, usize>;

/// Loops that lie deeper in a nest are not looked for, which keeps the search linear.
const MAX_DEPTH: usize = 16;

impl Loop {
    /// The loop that the first block of `f` leads into.
    pub fn of_dump(f: &Function) -> Option<Loop> {
        let cfg = Cfg::new(f, f.body());
        let cycles = Cycles::new(&cfg);
        let &[header] = cfg.successors(0) else { return None };
        let shown = Loop::new(f, &cfg, &cycles, cycles.headed_by(header)?)?;

        let dumped = f.blocks(f.body()).filter(|&block| !f[block].is_missing);
        let is_all = dumped.count() == shown.blocks().count()
            && shown.blocks().all(|block| !f[block].is_missing);
        is_all.then_some(shown)
    }

    /// The loop of `f` that has the same preheader as `new`, or else the most ops in common with it.
    pub fn most_like(new: &LoopDump<'_>, f: &Function, likeness: Likeness) -> Option<Loop> {
        let cfg = Cfg::new(f, f.body());
        let cycles = Cycles::new(&cfg);
        let mut shapes = vec![Shapes::default(); cycles.all.len()];
        for (node, &block) in cfg.blocks().iter().enumerate() {
            for cycle in cycles.around(node).filter(|_| cycles.depth(node) <= MAX_DEPTH) {
                count_shapes(f, block, &mut shapes[cycle]);
            }
        }

        let dumped = &new.parsed.f;
        let mut wanted = Shapes::default();
        new.shown.body.iter().for_each(|&block| count_shapes(dumped, block, &mut wanted));
        let least = match likeness {
            Likeness::Loose => 20,
            Likeness::Close => 60,
        };

        let candidates = shapes.iter().enumerate().filter_map(|(cycle, shapes)| {
            let percent = percent_shared(shapes, &wanted);
            let preheader = preheader(&cfg, &cycles, cycle).filter(|_| percent >= least)?;
            let is_same = name(f, preheader) == name(dumped, new.shown.preheader);
            Some((is_same, percent, cycle))
        });
        Loop::new(f, &cfg, &cycles, candidates.max()?.2)
    }

    fn new(f: &Function, cfg: &Cfg, cycles: &Cycles, cycle: CycleId) -> Option<Loop> {
        let is_inside = |&block: &BlockId| cycles.contains(cycle, cfg.node(block));
        let body: Vec<_> = cfg.blocks().iter().copied().filter(is_inside).collect();
        let targets = body.iter().flat_map(|&block| f.successors(block)).map(|to| to.block);
        let targets: FxHashSet<_> = targets.filter(|block| !is_inside(block)).collect();

        let preheader = preheader(cfg, cycles, cycle).filter(|block| !targets.contains(block))?;
        let exits = cfg.blocks().iter().copied().filter(|block| targets.contains(block)).collect();
        Some(Loop { preheader, body, exits })
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        [self.preheader].into_iter().chain(self.body.iter().chain(&self.exits).copied())
    }
}

fn preheader(cfg: &Cfg, cycles: &Cycles, cycle: CycleId) -> Option<BlockId> {
    let before = cfg.predecessors(cycles.all[cycle].header).iter();
    let mut outside = before.filter(|&&node| !cycles.contains(cycle, node));
    let &first = outside.next()?;
    outside.next().is_none().then(|| cfg.block(first))
}

/// None for an entry block without a label, whose number a dump does not tell.
pub fn name(f: &Function, block: BlockId) -> Option<&str> {
    (!f[block].span.is_empty()).then_some(&f[block].name)
}

fn count_shapes(f: &Function, block: BlockId, shapes: &mut Shapes) {
    for op in f.ops(block).filter(|&op| !f[op].is(Props::DEBUG)) {
        *shapes.entry(shape(&f[op])).or_default() += 1;
    }
}

fn percent_shared(a: &Shapes, b: &Shapes) -> usize {
    let shared: usize = a.iter().filter_map(|(shape, count)| Some(count.min(b.get(shape)?))).sum();
    let all: usize = a.values().chain(b.values()).sum();
    100 * shared / (all - shared).max(1)
}
