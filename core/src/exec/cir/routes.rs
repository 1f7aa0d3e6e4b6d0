//! Numbers the ops and values of a function, and finds where each op hands control.

use rustc_hash::FxHashMap;

use super::code::{Action, Code, Duty, Edge, Exceptional, Guard, Handler, Instruction};
use super::types::Type;
use crate::dialect::cir::view;
use crate::dialect::cir::view::{Case, Role, When, roles};
use crate::dialect::cir::{Kind, decode, kind};
use crate::exec::{Result, UNDEFINED, stop, unsupported};
use crate::ir::{BlockId, EdgeKind, Function, Op, OpId, RegionId, ValueId};

/// What lies around a region.
#[derive(Clone, Copy, Default)]
struct Setting {
    guard: Option<usize>,
    breaks: Option<OpId>,
    continues: Option<OpId>,
    switch: Option<OpId>,
}

pub struct Routes<'a> {
    f: &'a Function,
    pub ops: Vec<OpId>,
    /// The number of each op, and the first number past all that it holds.
    extents: FxHashMap<OpId, (usize, usize)>,
    registers: FxHashMap<ValueId, usize>,
    settings: FxHashMap<RegionId, Setting>,
    labels: FxHashMap<&'a str, OpId>,
    cases: FxHashMap<OpId, Vec<OpId>>,
    guards: Vec<Guard>,
    /// The guard of each scope that holds allocas.
    scopes: FxHashMap<OpId, usize>,
}

impl<'a> Routes<'a> {
    pub fn new(f: &'a Function) -> Self {
        let mut routes = Routes {
            f,
            ops: f.walk(f.body()).collect(),
            extents: FxHashMap::default(),
            registers: FxHashMap::default(),
            settings: FxHashMap::default(),
            labels: FxHashMap::default(),
            cases: FxHashMap::default(),
            guards: Vec::new(),
            scopes: FxHashMap::default(),
        };
        for (number, &op) in routes.ops.iter().enumerate().rev() {
            let inner = f[op].regions().iter().rev().find_map(|&region| routes.end(region));
            routes.extents.insert(op, (number, inner.unwrap_or(number + 1)));
        }
        routes.params().iter().for_each(|&param| _ = routes.register(param));

        for number in 0..routes.ops.len() {
            let op = routes.ops[number];
            match (kind(&f[op]), routes.setting(op).switch) {
                (Kind::Label, _) => _ = routes.labels.insert(decode::label_of(&f[op]), op),
                (Kind::Case, Some(switch)) => routes.cases.entry(switch).or_default().push(op),
                _ => {}
            }
            if !f[op].regions().is_empty() {
                routes.surround(op);
            }
        }
        routes
    }

    pub fn params(&self) -> &'a [ValueId] {
        self.f[self.f.body()].entry().map_or(&[], |entry| self.f[entry].args())
    }

    pub fn register(&mut self, value: ValueId) -> usize {
        let next = self.registers.len();
        *self.registers.entry(value).or_insert(next)
    }

    /// Appends a return for what runs off the end, and the cleanup that ends the incubator's handlers.
    pub fn finish(self, mut code: Code) -> Code {
        for action in [Action::Return, Action::Exception(Exceptional::EndCatch), Action::EndCleanup]
        {
            code.instructions.push(Instruction {
                action,
                span: self.f.span,
                ..Instruction::default()
            });
        }
        Code { guards: self.guards, registers: self.registers.len(), ..code }
    }

    fn end(&self, region: RegionId) -> Option<usize> {
        Some(self.extents[&self.f[self.f[region].last_block()?].last_op()?].1)
    }

    fn start(&self, block: Option<BlockId>) -> usize {
        block
            .and_then(|block| self.f[block].first_op())
            .map_or(self.ops.len(), |op| self.extents[&op].0)
    }

    fn entry(&self, region: RegionId) -> usize {
        self.start(self.f[region].entry())
    }

    fn setting(&self, op: OpId) -> Setting {
        self.settings.get(&self.f[self.f[op].block()].region()).copied().unwrap_or_default()
    }

    /// That of a call with a cleanup is its own.
    pub fn guard(&self, op: OpId) -> Option<usize> {
        let own = self.f[op].regions().first().filter(|_| kind(&self.f[op]) == Kind::Call);
        own.map_or(self.setting(op).guard, |region| {
            self.settings[region].guard.map(|abandon| abandon - 1)
        })
    }

    fn add_guard(
        &mut self,
        holds: std::ops::Range<usize>,
        duty: Duty,
        outer: Option<usize>,
    ) -> Option<usize> {
        self.guards.push(Guard { holds, duty, outer });
        Some(self.guards.len() - 1)
    }

    fn handler(&mut self, ty: Option<&str>, block: Option<BlockId>) -> Handler {
        let token =
            block.and_then(|block| self.f[block].args().first()).map(|&token| self.register(token));
        Handler { ty: ty.map(str::to_owned), entry: self.start(block), token }
    }

    /// Gives each region of `id` its setting.
    fn surround(&mut self, id: OpId) {
        let (f, op) = (self.f, &self.f[id]);
        let (number, end) = self.extents[&id];
        let roles = roles(op);

        let mut outer = self.setting(id);
        let mut held = f.blocks(op.regions()[0]).flat_map(|block| f.ops(block));
        if kind(op) == Kind::Scope && held.any(|op| kind(&f[op]) == Kind::Alloca) {
            self.scopes.insert(id, self.guards.len());
            outer.guard =
                self.add_guard(number + 1..end, Duty::EndStorage(Vec::new()), outer.guard);
        }

        let mut inner = outer;
        match kind(op) {
            kind if kind.is_loop() => (inner.breaks, inner.continues) = (Some(id), Some(id)),
            Kind::Switch => (inner.breaks, inner.switch) = (Some(id), Some(id)),
            Kind::Try => {
                let handlers = roles.iter().zip(op.regions()).skip(1).map(|(role, &region)| {
                    self.handler(decode::handler_type(role), f[region].entry())
                });
                let duty = Duty::Catch(handlers.collect());
                inner.guard = self.add_guard(number + 1..end, duty, outer.guard);
            }
            _ => {}
        }
        if let Some((region, when)) = view::cleanup(op) {
            inner.guard = self.add_guard(
                number + 1..end,
                Duty::Cleanup(self.entry(region), when),
                outer.guard,
            );
        }

        for (role, &region) in roles.iter().zip(op.regions()) {
            let holds = self.entry(region)..self.end(region).unwrap_or(end);
            let claims = |op: OpId| kind(&f[op]) == Kind::CatchParam && f[op].operands().is_empty();
            let setting = match role {
                Role::Cleanup(_) => {
                    Setting { guard: self.add_guard(holds, Duty::Abandon, outer.guard), ..outer }
                }
                Role::Catch(_) | Role::CatchAll
                    if f.blocks(region).flat_map(|block| f.ops(block)).any(claims) =>
                {
                    let release =
                        Duty::Cleanup(self.ops.len() + 1, When { normal: true, unwind: true });
                    Setting { guard: self.add_guard(holds, release, outer.guard), ..outer }
                }
                Role::Catch(_) | Role::CatchAll | Role::Unwind => outer,
                _ => inner,
            };
            self.settings.insert(region, setting);
        }
    }

    /// Makes the local with that index end with the scope that holds its alloca, if one does.
    pub fn confine(&mut self, alloca: OpId, local: usize) -> bool {
        let guard = self.f.parent(alloca).and_then(|scope| self.scopes.get(&scope));
        let Some(Duty::EndStorage(locals)) = guard.map(|&guard| &mut self.guards[guard].duty)
        else {
            return false;
        };
        locals.push(local);
        true
    }

    pub fn after(&self, op: OpId) -> Edge {
        edge(self.extents[&op].1)
    }

    /// To the region of `op` that has this role, or past `op` if there is none.
    fn enter(&self, op: OpId, role: Role<'_>) -> Edge {
        view::region(&self.f[op], role).map_or(self.after(op), |region| edge(self.entry(region)))
    }

    fn restart(&self, each: OpId) -> Edge {
        Edge { anchor: self.extents[&each].0, ..self.enter(each, Role::Cond) }
    }

    fn next_turn(&self, each: OpId) -> Edge {
        if kind(&self.f[each]) == Kind::For {
            self.enter(each, Role::Step)
        } else {
            self.restart(each)
        }
    }

    fn moves(&mut self, from: &[ValueId], to: &[ValueId]) -> Vec<(usize, usize)> {
        from.iter().zip(to).map(|(&from, &to)| (self.register(from), self.register(to))).collect()
    }

    pub fn successors(&mut self, id: OpId) -> Vec<Edge> {
        let (f, op) = (self.f, &self.f[id]);
        let edges = op.successors().iter().map(|to| Edge {
            moves: self.moves(&op.operands()[to.args.clone()], f[to.block].args()),
            ..edge(self.start(Some(to.block)))
        });
        edges.collect()
    }

    /// What `id` does, if that is only to hand control on. `edges` starts with those to its successors, and
    /// `ty` is that of its first operand.
    pub fn route(&mut self, id: OpId, ty: Type, edges: &mut Vec<Edge>) -> Option<Result<Action>> {
        let (op, setting) = (&self.f[id], self.setting(id));
        let mut cases = self.cases.get(&id).into_iter().flatten().map(|&case| &self.f[case]);
        let is_unknown = |op: &Op| {
            view::obstacle(self.f, op) == Some(view::Obstacle::UnknownForm)
                || kind(op) == Kind::Try && roles(op).contains(&Role::Specification)
        };
        if is_unknown(op) || cases.any(is_unknown) {
            return Some(Err(unsupported(&format!("this form of `{}`", op.name))));
        }

        let target = match kind(op) {
            kind if kind.is_structured() && !roles(op).iter().all(can_run) => {
                return Some(Err(unsupported(&format!("this form of `{}`", op.name))));
            }
            Kind::Br => return Some(Ok(Action::Jump)),
            Kind::BrCond => return Some(Ok(Action::Fork)),
            Kind::Return => return Some(Ok(Action::Return)),
            Kind::If | Kind::Ternary => {
                edges.extend([self.enter(id, Role::Then), self.enter(id, Role::Else)]);
                return Some(Ok(Action::Fork));
            }
            Kind::Switch => return Some(Ok(Action::Switch(self.cases(id, edges), ty))),
            Kind::SwitchFlat => {
                let case = |kind: &EdgeKind| match kind {
                    EdgeKind::Case(digits) => {
                        digits.parse().map_or(Case::Default, |value| Case::Values(vec![value]))
                    }
                    _ => Case::Default,
                };
                return Some(Ok(Action::Switch(
                    op.successors().iter().map(|to| case(&to.kind)).collect(),
                    ty,
                )));
            }
            Kind::Dispatch => {
                let handlers = op.successors().iter().map(|to| match &to.kind {
                    EdgeKind::Catch(ty) => self.handler(ty.as_deref(), Some(to.block)),
                    _ => self.handler(None, Some(to.block)),
                });
                return Some(Ok(Action::Exception(Exceptional::Dispatch(handlers.collect()))));
            }
            Kind::Yield | Kind::Condition => return Some(Ok(self.end_region(id, edges))),
            Kind::Break => setting.breaks.map(|left| self.after(left)),
            Kind::Continue => setting.continues.map(|each| self.next_turn(each)),
            Kind::Goto => {
                self.labels.get(decode::label_of(op)).map(|label| edge(self.extents[label].0))
            }
            // The first region comes next anyway.
            kind if kind.is_structured() => return Some(Ok(Action::Nothing)),
            _ => return None,
        };
        edges.extend(target);
        Some(if edges.is_empty() {
            Err(stop(UNDEFINED, "this jump has no target in the text"))
        } else {
            Ok(Action::Jump)
        })
    }

    fn cases(&self, switch: OpId, edges: &mut Vec<Edge>) -> Vec<Case> {
        let (op, mut cases) = (&self.f[switch], Vec::new());
        for (role, &region) in roles(op).into_iter().zip(op.regions()) {
            if let Role::Case(case) = role {
                cases.push(case);
                edges.push(edge(self.entry(region)));
            }
        }
        for case in self.cases.get(&switch).into_iter().flatten() {
            // A case that is not known stops the run at its switch.
            let Some(values) = view::case_of(&self.f[*case]) else { continue };
            cases.push(values);
            edges.push(edge(self.extents[case].0));
        }
        cases.push(Case::Default);
        edges.push(self.after(switch));
        cases
    }

    /// `id` is a yield or a condition.
    fn end_region(&mut self, id: OpId, edges: &mut Vec<Edge>) -> Action {
        let (f, region) = (self.f, self.f[self.f[id].block()].region());
        let Some(parent) = f.parent(id) else { return Action::Return };
        let (op, is_last) = (&f[parent], f[parent].regions().last() == Some(&region));
        let is = |role| view::region(op, role) == Some(region);
        let edge = match kind(op) {
            // The old switch lists its cases as regions, each of which falls into the next.
            Kind::Switch => edge(self.end(region).unwrap_or(self.ops.len())),
            _ if is_last && view::cleanup(op).is_some() => return Action::EndCleanup,
            kind if !kind.is_loop() => {
                Edge { moves: self.moves(f[id].operands(), op.results()), ..self.after(parent) }
            }
            _ if kind(&f[id]) == Kind::Condition => {
                edges.extend([self.enter(parent, Role::Body), self.after(parent)]);
                return Action::Fork;
            }
            _ if is(Role::Cond) => self.enter(parent, Role::Body),
            _ if is(Role::Step) => self.restart(parent),
            _ => self.next_turn(parent),
        };
        edges.push(edge);
        Action::Jump
    }
}

/// A region of any other role stops the run at its op.
fn can_run(role: &Role<'_>) -> bool {
    use Role::{Body, Case, Catch, CatchAll, Cleanup, Cond, Else, Step, Then, Unwind};

    matches!(
        role,
        Body | Then | Else | Cond | Step | Cleanup(_) | Case(_) | Catch(_) | CatchAll | Unwind
    )
}

fn edge(to: usize) -> Edge {
    Edge { to, anchor: to, moves: Vec::new() }
}
