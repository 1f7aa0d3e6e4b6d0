//! A stack slot or indirect argument holds a value when it is read, and none when it is initialized or freed.
//!
//! Memory that is marked for a later pass is left to the check of variables, or to Swift's move checker.
//! Memory whose address gets out of sight is worth a note, unless it is trivial and set by then.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::describe;
use super::locations::{Location, derives};
use crate::check::first_few;
use crate::dialect::sil::view::{self, Flags};
use crate::dialect::sil::{self, Convention};
use crate::ir::{EdgeKind, Function, Op, OpId, Props, Use, ValueId};
use crate::semantics::sil_ownership::history::{Event, History, State};
use crate::semantics::sil_ownership::{Access, Layout, Ownership, Ownerships, Point, access};
use crate::text::{Checks, Finding};

struct Checker<'a> {
    f: &'a Function,
    module: &'a sil::Module<'a>,
    layout: &'a Layout<'a>,
    ownerships: &'a Ownerships<'a>,
    triviality: FxHashMap<&'a str, Option<bool>>,
    /// The events of the memory in hand, each with its op and the state that it must not meet.
    events: Vec<Event>,
    demands: Vec<(OpId, State)>,
    /// The numbers of the events at which the address of trivial memory gets out of sight.
    escapes: Vec<usize>,
}

pub fn check<'a>(
    module: &'a sil::Module<'a>,
    layout: &'a Layout<'a>,
    ownerships: &'a Ownerships<'a>,
) -> Vec<Finding> {
    let f = layout.f;
    let (triviality, events, demands, escapes) = Default::default();
    let mut checker =
        Checker { f, module, layout, ownerships, triviality, events, demands, escapes };

    let parameters =
        sil::header_signature(f).map(|signature| signature.arguments).unwrap_or_default();
    let arguments = f[f.body()].entry().map_or(&[][..], |entry| f[entry].args());
    let arguments =
        arguments.iter().zip(&parameters).filter(|_| arguments.len() == parameters.len());
    let arguments = arguments.map(|(&argument, parameter)| (argument, Some(parameter.convention)));
    let slots = layout.ops().filter(|&op| f[op].name == "alloc_stack");
    let slots = slots.filter_map(|op| Some((*f[op].results().first()?, None)));

    let roots = arguments.chain(slots);
    first_few(roots.filter_map(|(root, convention)| checker.memory(root, convention)))
}

impl<'a> Checker<'a> {
    /// A stack slot has no `convention`.
    fn memory(&mut self, root: ValueId, convention: Option<Convention>) -> Option<Finding> {
        let f = self.f;
        let initial = match convention {
            None | Some(Convention::Out | Convention::ErrorOut) => State::UNSET,
            Some(Convention::In | Convention::InGuaranteed | Convention::Inout) => State::SET,
            _ => return None,
        };

        (self.events, self.demands, self.escapes) = Default::default();
        let location = match Location::new(self.module, f, root) {
            Ok(location) => location,
            Err(op) => return Some(out_of_sight(f, root, op)),
        };
        let is_marker = |op: &Op| op.name == "mark_uninitialized" || view::awaits_move_checker(op);
        if location.uses().any(|(used, _)| is_marker(&f[used.op])) {
            return None;
        }
        if let Some(slot) =
            f[root].defining_op().filter(|&op| view::has(&f[op], Flags::DYNAMIC_LIFETIME))
        {
            let message = format!(
                "the memory at {} is not checked: only a flag at run time tells whether it holds a value",
                describe(f, root)
            );
            return Some(Finding::not_checked(Checks::MEMORY, f[slot].span, message));
        }
        let is_trivial = self.holds_trivial(root);
        if let Err(op) = self.collect(&location, is_trivial) {
            return Some(out_of_sight(f, root, op));
        }

        let width = location.elements.len();
        for &exit in self.layout.exits.iter().filter(|_| convention.is_some()) {
            let is_left_set = match convention? {
                Convention::In => false,
                Convention::Out => f[exit].name == "return",
                Convention::ErrorOut => f[exit].name == "throw_addr",
                _ => true,
            };
            let forbidden = if is_left_set { State::UNSET } else { State::SET };
            self.add(exit, self.layout.point(exit)?, 0..width, forbidden, None);
        }
        self.first_fault(root, &location, initial)
    }

    /// Only the first, as the later ones tend to follow from it. Failing that, the first doubt.
    fn first_fault(
        &mut self,
        root: ValueId,
        location: &Location<'a>,
        initial: State,
    ) -> Option<Finding> {
        let f = self.f;
        let width = location.elements.len();
        let birth = self.layout.birth(root)?;
        let history = History::solve(self.layout, birth, initial, width, self.events.clone());
        let mut order: Vec<_> = (0..self.events.len()).collect();
        order.sort_by_key(|&number| self.events[number].point);

        let shown = self.shown_triviality(width);
        let mut is_written = vec![initial == State::SET; width];
        let writes = |event: &&Event| {
            event.leaves.is_some_and(|it| it.intersects(State::SET | State::TRIVIAL))
        };
        for event in self.events.iter().filter(writes) {
            is_written[event.elements.clone()].fill(true);
        }

        let is_unset =
            |&&number: &&usize| history.before(number).iter().any(|it| it.contains(State::UNSET));
        let escape = self.escapes.iter().find(is_unset);
        let mut doubt = escape.map(|&number| out_of_sight(f, root, self.demands[number].0));
        for number in order {
            let event = self.events[number].clone();
            let (op, demand) = self.demands[number];
            for (element, &state) in event.elements.zip(history.before(number)) {
                // A second free is left to the check of the stack, and a switch only looks at what was loaded.
                let is_freed = state.contains(State::FREED)
                    && !matches!(&*f[op].name, "dealloc_stack" | "switch_enum");
                let forbidden = if is_freed { State::FREED } else { demand };
                if !state.intersects(forbidden) {
                    continue;
                }
                let name = || match location.path(element) {
                    path if path.is_empty() => describe(f, root),
                    path => format!("`{path}` of {}", describe(f, root)),
                };

                let part = &location.elements[element];
                let by_type = if part.is_rest { Some(false) } else { self.is_trivial(part.ty) };
                let is_trivial = by_type.or(shown[element]);
                let unknown = match forbidden {
                    State::FREED => None,
                    State::SET if self.layout.is_dead_end(event.point.node) => continue,
                    State::SET => match is_trivial {
                        Some(true) => continue,
                        Some(false) => None,
                        None => {
                            Some("for leaks: the text does not tell whether it needs a destroy")
                        }
                    },
                    _ if f[op].name == "destroy_addr" && width > 1 && is_trivial == Some(true) => {
                        continue;
                    }
                    _ if !part.is_rest && self.module.is_empty(f, part.ty) => continue,
                    // An empty struct is read without ever being written.
                    _ if by_type.is_none() && is_trivial != Some(false) && !is_written[element] => {
                        Some("for a value: the text does not tell whether its type has any storage")
                    }
                    _ => None,
                };
                if let Some(unknown) = unknown {
                    let message = format!("{} is not checked {unknown}", name());
                    doubt.get_or_insert(Finding::not_checked(Checks::MEMORY, f[op].span, message));
                    continue;
                }

                let (path, cause) = history.witness(self.layout, number, element, forbidden);
                let finding = report(f, op, &name(), forbidden, state != forbidden).on_path(path);
                let label = match forbidden {
                    State::SET => "it gets its value here",
                    State::FREED => "freed here",
                    _ => "it loses its value here",
                };
                return Some(match cause {
                    Some(cause) => finding.related(f[self.demands[cause].0].span, label),
                    None => finding,
                });
            }
        }
        doubt
    }

    /// Fails at a use whose effect is not known. Trivial memory can only gain a value by that.
    fn collect(&mut self, location: &Location<'a>, is_all_trivial: bool) -> Result<(), OpId> {
        let f = self.f;
        // A payload that needs a destroy is written through its own address, and tells of its case.
        let mut payloads = FxHashSet::default();
        for (used, _) in
            location.uses().filter(|(used, _)| f[used.op].name.ends_with("enum_data_addr"))
        {
            let op = &f[used.op];
            if op
                .results()
                .iter()
                .any(|&address| !self.holds_trivial(address) && !f[address].uses().is_empty())
            {
                payloads.extend(view::member(op).map(|case| case.name));
            }
        }
        let is_existential =
            location.uses().any(|(used, _)| f[used.op].name == "init_existential_addr");

        for (used, elements) in location.uses() {
            let (id, op) = (used.op, &f[used.op]);
            let Some(point) = self.layout.point(id) else { continue };
            let address = op.operands()[used.index as usize];
            let (none, trivial) = (State::empty(), Some(State::TRIVIAL));
            let (forbidden, leaves) = match &*op.name {
                "inject_enum_addr"
                    if view::member(op).is_some_and(|case| payloads.contains(case.name)) =>
                {
                    (State::UNSET, None)
                }
                "inject_enum_addr" | "store_borrow" => (State::SET, trivial),
                "end_borrow" => (none, Some(State::UNSET)),
                "unchecked_take_enum_data_addr"
                    if op.results().iter().all(|&it| self.holds_trivial(it)) =>
                {
                    (State::UNSET, trivial)
                }
                "unchecked_take_enum_data_addr" | "open_existential_addr" => (State::UNSET, None),
                "init_existential_addr"
                    if op
                        .results()
                        .iter()
                        .all(|&it| self.module.is_empty(f, view::pointee(f, it))) =>
                {
                    (none, trivial)
                }
                _ if derives(f, used) => continue,
                _ => {
                    let known = access(f, used, self.ownerships.convention(used));
                    if known.is_none() && is_all_trivial {
                        self.escapes.push(self.events.len());
                        self.add(id, point, elements, none, trivial);
                        continue;
                    }
                    let (access, edge) = known.ok_or(id)?;
                    let point = edge.map_or(Some(point), |edge| self.edge(id, edge)).ok_or(id)?;
                    let is_trivial = !is_existential
                        && (self.holds_trivial(address) || self.stores_trivial(used));
                    let full = Some(if is_trivial { State::TRIVIAL } else { State::SET });
                    let (forbidden, leaves) = match access {
                        Access::Read | Access::Modify => (State::UNSET, None),
                        Access::Take => {
                            (State::UNSET, if is_trivial { trivial } else { Some(State::UNSET) })
                        }
                        Access::Initialize | Access::Assign if self.holds_trivial(address) => {
                            (none, full)
                        }
                        Access::Assign => (State::UNSET, full),
                        Access::Initialize => (State::SET, full),
                        Access::Free => (State::SET, Some(State::FREED)),
                        Access::Nothing => continue,
                    };
                    self.add(id, point, elements.clone(), forbidden, leaves);
                    if leaves.is_none() {
                        self.add_consequences(id, address, &elements, &payloads);
                    }
                    continue;
                }
            };
            self.add(id, point, elements, forbidden, leaves);
        }
        Ok(())
    }

    /// A borrow or a coroutine reads until it ends, and a switch finds out that there is nothing to destroy.
    fn add_consequences(
        &mut self,
        id: OpId,
        address: ValueId,
        elements: &Range<usize>,
        payloads: &FxHashSet<&str>,
    ) {
        let (f, layout) = (self.f, self.layout);
        let users = f[id].results().iter().flat_map(|&result| f[result].uses()).map(|used| used.op);
        let ends = users
            .clone()
            .filter(|&end| matches!(&*f[end].name, "end_borrow" | "end_apply" | "abort_apply"));
        for (end, point) in ends.filter_map(|end| Some((end, layout.point(end)?))) {
            self.add(end, point, elements.clone(), State::UNSET, None);
        }
        let is_load = matches!(&*f[id].name, "load" | "load_borrow");
        let switch = users.clone().find(|&user| is_load && f[user].name == "switch_enum");
        let Some(id) = switch.or((f[id].name == "switch_enum_addr").then_some(id)) else { return };

        let cases = self.module.fields(view::pointee(f, address)).unwrap_or_default();
        let counted =
            cases.iter().filter(|case| self.module.is_trivial(f, &case.ty) == Some(false));
        let counted: FxHashSet<_> = counted.map(|case| EdgeKind::Case(case.name.into())).collect();
        let named = f[id].successors().iter().filter(|to| counted.contains(&to.kind)).count();
        for (index, to) in f[id].successors().iter().enumerate() {
            let has_payload = match &to.kind {
                EdgeKind::Case(case) => payloads.contains(&**case) || counted.contains(&to.kind),
                _ => named < counted.len(),
            };
            if let Some(point) = self.edge(id, index).filter(|_| !has_payload) {
                self.add(id, point, elements.clone(), State::empty(), Some(State::TRIVIAL));
            }
        }
    }

    fn add(
        &mut self,
        op: OpId,
        point: Point,
        elements: Range<usize>,
        forbidden: State,
        leaves: Option<State>,
    ) {
        self.events.push(Event { point, elements, leaves });
        self.demands.push((op, forbidden));
    }

    /// The point that stands for one edge of `branch`, unless other edges lead there too.
    fn edge(&self, branch: OpId, index: usize) -> Option<Point> {
        let node = self.layout.cfg.node(self.f[branch].successors().get(index)?.block);
        (self.layout.cfg.predecessors(node).len() == 1).then_some(Point::top(node))
    }

    fn is_trivial(&mut self, ty: &'a str) -> Option<bool> {
        let by_assumption = (self.f.is_fragment && ty.is_empty()).then_some(false);
        self.triviality
            .entry(ty)
            .or_insert_with(|| self.module.is_trivial(self.f, ty))
            .or(by_assumption)
    }

    fn holds_trivial(&mut self, address: ValueId) -> bool {
        self.is_trivial(view::pointee(self.f, address)) == Some(true)
    }

    /// Such as a `nil`, whatever the type of the memory.
    fn stores_trivial(&self, used: Use) -> bool {
        let op = &self.f[used.op];
        let is_store = op.name == "store" || op.name == "assign";
        is_store
            && (view::has(op, Flags::TRIVIAL)
                || self.ownerships.of(op.operands()[0]) == Ownership::None)
    }

    /// What the instructions on each element give away about a type that the text does not declare.
    fn shown_triviality(&self, width: usize) -> Vec<Option<bool>> {
        let mut shown = vec![None; width];
        for (event, &(op, _)) in self.events.iter().zip(&self.demands) {
            let (op, elements) = (&self.f[op], &mut shown[event.elements.clone()]);
            let owning = Flags::TAKE | Flags::COPY | Flags::INIT | Flags::ASSIGN;
            match &*op.name {
                "load" if view::has(op, Flags::TRIVIAL) => elements.fill(Some(true)),
                _ if elements.len() != 1 => {}
                "destroy_addr" => elements.fill(elements[0].or(Some(false))),
                "load" | "store" if view::has(op, owning) => elements.fill(Some(false)),
                _ => {}
            }
        }
        shown
    }
}

fn out_of_sight(f: &Function, root: ValueId, op: OpId) -> Finding {
    let (root, name) = (describe(f, root), &f[op].name);
    let message = format!("the memory at {root} is not checked: `{name}` may do anything with it");
    Finding::not_checked(Checks::MEMORY, f[op].span, message)
}

fn report(f: &Function, id: OpId, name: &str, forbidden: State, is_partial: bool) -> Finding {
    let (op, sometimes) = (&f[id], if is_partial { " on some path" } else { "" });
    let is_exit = op.is(Props::TERMINATOR) && op.successors().is_empty();
    let (code, message) = match (forbidden, &*op.name) {
        (State::FREED, op) => {
            ("uninitialized-memory", format!("`{op}` uses {name}, which has been freed{sometimes}"))
        }
        (State::SET, "dealloc_stack") => {
            ("memory-leak", format!("{name} is freed while it still holds a value{sometimes}"))
        }
        (State::SET, exit) if is_exit => {
            ("memory-leak", format!("{name} still holds a value at `{exit}`{sometimes}"))
        }
        (State::SET, op) => (
            "memory-leak",
            format!("`{op}` initializes {name}, which already holds a value{sometimes}"),
        ),
        (_, exit) if is_exit => (
            "uninitialized-memory",
            format!("{name} has to hold a value at `{exit}`, but holds none{sometimes}"),
        ),
        (_, op) => (
            "uninitialized-memory",
            format!("`{op}` needs a value in {name}, which holds none{sometimes}"),
        ),
    };
    Finding::error(code, op.span, message)
}
