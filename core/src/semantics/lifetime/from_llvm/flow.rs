//! The control flow, with the flags that it hangs on and the exceptions that leave with no edge.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::arrays::DestroyLoop;
use super::flags::Flags;
use super::form::shows_attributes;
use super::slots::{Slot, decode};
use crate::analysis::Node;
use crate::dialect::llvm::view::{Attr, Callee, Header, Instruction, Intrinsic};
use crate::dialect::llvm::{Module, callee_symbol};
use crate::ir::{BlockId, EdgeKind, Function, OpId, Props};
use crate::semantics::lifetime::{Edge, Ending, Graph, Refusal, Run, Taken, Test};

pub struct Flow {
    pub graph: Graph,
    /// Several branches may hang on one value that is not followed, as when a pass has put a condition in
    /// the place of the flag that held it. Then the graph has paths that no run takes.
    pub has_hidden_flags: bool,
    /// Where a coroutine first returns to its caller, or later to whoever resumed it.
    pub suspensions: Vec<OpId>,
}

pub fn read(
    module: &Module<'_>,
    f: &Function,
    header: &Header,
    slots: &[Slot<'_>],
    is_coroutine: bool,
) -> Result<Flow, Refusal> {
    let accesses = slots.iter().flat_map(|slot| &slot.accesses);
    let loops = accesses.filter_map(|access| DestroyLoop::of(f, access));
    let mut reader = Reader {
        module,
        f,
        nodes: f.blocks(f.body()).zip(0..).collect(),
        loops: loops.map(|it| (it.header(f), it)).collect(),
        may_throw: !header.attributes.has(Attr::NOUNWIND),
        flags: Flags::new(module, f, is_coroutine),
        edges: Vec::new(),
        suspensions: Vec::new(),
    };
    let mut runs: Vec<Run> =
        f.blocks(f.body()).map(|block| reader.run(block)).collect::<Result<_, _>>()?;

    let Reader { mut flags, mut edges, nodes, may_throw, suspensions, .. } = reader;
    flags.follow();
    let minds_calls = may_throw && shows_attributes(header);
    for run in &mut runs {
        run.sets.extend(run.ops.iter().filter_map(|op| flags.of_ops.get(op)));
        let is_plain_call = |op: OpId| f[op].is(Props::CALL) && !f[op].is(Props::TERMINATOR);
        let calls = run.ops.iter().filter(|&&op| minds_calls && is_plain_call(op));
        run.open_unwinds.extend(calls.filter(|&&op| throws_unawaited(module, f, op)));
    }
    let mut of_edges = FxHashMap::<_, SmallVec<_>>::default();
    for (from, to, assignment) in flags.of_edges {
        of_edges.entry((nodes.get(&from).copied(), Some(nodes[&to]))).or_default().push(assignment);
    }
    for edge in &mut edges {
        edge.sets = of_edges.get(&(Some(edge.from), edge.to)).cloned().unwrap_or_default();
    }

    let graph = Graph::new(runs, edges, flags.user_flags);
    Ok(Flow { graph, has_hidden_flags: flags.has_hidden, suspensions })
}

struct Reader<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    nodes: FxHashMap<BlockId, Node>,
    /// By their headers.
    loops: FxHashMap<BlockId, DestroyLoop>,
    /// Whether an exception may leave the function.
    may_throw: bool,
    flags: Flags<'a>,
    edges: Vec<Edge>,
    suspensions: Vec<OpId>,
}

impl Reader<'_> {
    /// Also adds the edges that leave it.
    fn run(&mut self, block: BlockId) -> Result<Run, Refusal> {
        let (module, f) = (self.module, self.f);
        let mut run = Run { ops: f.ops(block).collect(), ..Run::default() };
        let Some(last) = f.terminator(block) else { return Ok(run) };
        if f[last].is(Props::EFFECTS) {
            return Err(Refusal::new(f[last].span, "exceptions with funclets are not followed"));
        }

        let mut edge = |to: Option<BlockId>, unwinds, taken| {
            let to = to.map(|to| self.nodes[&to]);
            self.edges.push(Edge {
                from: self.nodes[&block],
                to,
                unwinds,
                taken,
                sets: SmallVec::new(),
            });
        };
        let successors = f[last].successors();
        if f[last].is(Props::CALL) || successors.len() == 1 {
            let throws = successors.len() > 1 && !is_taken_not_to_throw(module, f, last);
            for to in successors.iter().filter(|to| throws || to.kind != EdgeKind::Unwind) {
                edge(Some(to.block), to.kind == EdgeKind::Unwind, Taken::Whenever);
            }
            run.ending = if successors.len() == 1 { Ending::Jump } else { Ending::Other };
            return Ok(run);
        }

        match decode(module, f, last)? {
            Instruction::Return { .. } => {
                run.ending = Ending::Return;
                edge(None, false, Taken::Whenever);
            }
            Instruction::Resume { .. } if self.may_throw => edge(None, true, Taken::Whenever),
            Instruction::Branch { condition, if_true, if_false } => {
                edge(Some(if_true), false, Taken::For(smallvec![1]));
                edge(Some(if_false), false, Taken::Otherwise);
                // An array is one object, so a loop that destroys it takes exactly one turn.
                run.test = match self.loops.get(&if_false) {
                    Some(it) => Some(Test::Constant(it.repeats_from(f, block).into())),
                    None => self.flags.test(&condition),
                };
            }
            Instruction::Switch { value, default, cases } => {
                for (case, to) in &cases {
                    let values = case.unsigned().map(|case| smallvec![case.into()]);
                    edge(Some(*to), false, values.map_or(Taken::Whenever, Taken::For));
                }
                // The locals of a suspended coroutine live on, until it takes one of the cases.
                let source = value.local().and_then(|value| f[value].defining_op());
                match source.filter(|&op| intrinsic(f, op) == Some(Intrinsic::CoroSuspend)) {
                    Some(suspension) => self.suspensions.push(suspension),
                    None => edge(Some(default), false, Taken::Otherwise),
                }
                run.test = self.flags.test(&value);
            }
            _ => successors.iter().for_each(|to| edge(Some(to.block), false, Taken::Whenever)),
        }
        Ok(run)
    }
}

pub fn intrinsic(f: &Function, op: OpId) -> Option<Intrinsic> {
    Intrinsic::named(callee_symbol(&f[op]).filter(|_| f[op].is(Props::CALL))?)
}

/// Clang may learn that a callee is `nounwind` only after it has invoked it. `__cxa_end_catch` throws only
/// if the destructor of the exception does, which is worth no alarm.
fn is_taken_not_to_throw(module: &Module<'_>, f: &Function, call: OpId) -> bool {
    callee_symbol(&f[call]).is_some_and(|symbol| {
        let header = module.function(symbol).and_then(|header| header.as_ref().ok());
        symbol == "__cxa_end_catch" || header.is_some_and(|it| it.attributes.has(Attr::NOUNWIND))
    })
}

/// Whether the text shows that a plain `call` may throw.
fn throws_unawaited(module: &Module<'_>, f: &Function, op: OpId) -> bool {
    if is_taken_not_to_throw(module, f, op) {
        return false;
    }
    let Ok(Instruction::Call(call)) = module.instruction(f, op) else { return false };
    let attributes = call.function_attributes(module.callee(&call));
    if attributes.has(Attr::NOUNWIND) || attributes.lacks_a_group() {
        return false;
    }
    match call.name() {
        Some("__cxa_throw" | "__cxa_rethrow") => true,
        // Intrinsics, hooks of the runtime and initializers of `thread_local` variables need no attribute.
        Some(name) if ["llvm.", "__", "_ZTW", "_ZTH"].iter().any(|it| name.starts_with(it)) => {
            false
        }
        Some(name) => module.function(name).is_some() || module.global_kind(name).is_some(),
        None => matches!(call.callee, Callee::Pointer(_)),
    }
}
