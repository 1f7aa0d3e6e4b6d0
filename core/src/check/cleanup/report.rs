//! Puts what the searches find into words.

use std::cell::OnceCell;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::life::{Leak, Life, Surplus, Trail};
use super::objects::{Event, Object, Start};
use super::paths::State;
use crate::analysis::Node;
use crate::dialect::cir::{Kind, callee, kind};
use crate::dialect::demangle;
use crate::ir::OpId;
use crate::text::{Finding, Severity};

/// The most leaks that are looked at for one object.
const LEAKS: usize = 8;

pub fn findings(subject: &Subject<'_>) -> Vec<Finding> {
    let mut report =
        Report { subject, names: OnceCell::new(), deaths: FxHashMap::default(), findings: Vec::new() };
    for object in subject.objects.iter().filter(|object| is_ordered(object)) {
        for call in object.ops(Event::destroys) {
            report.deaths.entry(subject.control.node(call)).or_default().push((call, object));
        }
    }
    subject.objects.iter().for_each(|object| report.object(object));
    report.findings
}

/// Temporaries and parameters do not nest with locals.
fn is_ordered(object: &Object<'_>) -> bool {
    object.is_local && object.start == Start::Built
}

struct Report<'a> {
    subject: &'a Subject<'a>,
    names: OnceCell<Vec<CompactString>>,
    /// The destructor calls in each node, for objects that have to keep their order.
    deaths: FxHashMap<Node, Vec<(OpId, &'a Object<'a>)>>,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn name(&self, state: State) -> &str {
        let Subject { f, control, paths, .. } = self.subject;
        &self.names.get_or_init(|| control.names(f))[paths.nodes[state]]
    }

    fn add(&mut self, finding: Finding, path: &[State]) {
        self.findings.push(finding.on_path(path.iter().map(|&state| self.name(state))));
    }

    fn object(&mut self, object: &Object<'_>) {
        let (subject, life) = (self.subject, Life::new(self.subject, object));
        if object.start == Start::Hidden {
            let message = format!("`{}` is not checked: nothing shows where its life begins", object.name);
            return self.findings.push(Finding::note("not-checked", subject.f[object.alloca].span, message));
        }
        // In flat code one fault reaches every later exit, so the nearest has to do.
        let enough = if subject.control.is_structured() { LEAKS } else { 1 };
        let (trail, leaks) = life.leaks(|hop| subject.leaves(hop, subject.region(object.alloca)), enough);
        let mut reported = FxHashSet::default();
        for &(leak, visit) in leaks.iter().take(enough) {
            let (finding, path) = self.missed(object, &life, leak, trail.path(visit));
            if reported.insert(finding.span) {
                self.add(finding, &path);
            }
        }
        match life.surplus() {
            Some(surplus) => self.surplus(object, surplus),
            None if leaks.is_empty() && is_ordered(object) => self.order(object, &trail),
            None => {}
        }
    }

    fn missed(
        &self,
        object: &Object<'_>,
        life: &Life<'_>,
        leak: Leak,
        (built, mut path): (OpId, Vec<State>),
    ) -> (Finding, Vec<State>) {
        let (subject, f) = (self.subject, self.subject.f);
        let (culprit, event) = match leak {
            Leak::At(_, op) if kind(&f[op]) == Kind::LifetimeEnd => (op, "its lifetime ends".to_owned()),
            Leak::At(state, op) => (op, format!("it is built again in `{}`", self.name(state))),
            Leak::Leaves(hop) => {
                // An exit that ran other cleanups on its way ends with a yield of theirs.
                let ends = || path.iter().rev().filter_map(|&state| subject.last_op(state));
                let is_cleanup = |op| subject.control.is_in_cleanup(f, op);
                let exit = ends().find(|&op| !is_cleanup(op)).or(ends().next()).unwrap_or(built);
                let left = if hop.to.is_some() { "its scope" } else { "the function" };
                let event = match kind(&f[exit]) {
                    _ if hop.unwinds => format!("an exception leaves {left}"),
                    Kind::Break | Kind::Continue | Kind::Goto => format!("`{}` leaves {left}", f[exit].name),
                    Kind::Return => "the function returns".to_owned(),
                    _ => "its scope ends".to_owned(),
                };
                path.extend(hop.to);
                (exit, event)
            }
        };
        let verb = if object.start == Start::Built { "is built" } else { "is alive" };
        let message = format!(
            "`{}` {verb} in `{}`, and is not destroyed before {event}",
            object.name,
            self.name(path[0])
        );
        let mut finding = Finding::error("missed-cleanup", f[culprit].span, message)
            .related(f[built].span, format!("`{}` {verb} here", object.name));
        // Flat code has no scope to leave, so the jump that gives up on the destructor is what to look at.
        let turn = (!subject.control.is_structured()).then(|| life.point_of_no_return(&path)).flatten();
        let jump = turn
            .and_then(|state| subject.last_op(state))
            .filter(|&op| matches!(kind(&f[op]), Kind::Br | Kind::Goto));
        if let Some(jump) = jump.filter(|&jump| f[jump].span != finding.span) {
            finding = Finding { span: f[jump].span, ..finding }.related(f[culprit].span, "still alive here");
        }
        if let Some(call) = object.ops(Event::destroys).min_by_key(|&op| subject.control.place(op)) {
            let name = callee(&f[call]).map(|symbol| demangle(symbol).unwrap_or(symbol.to_owned()));
            let name = name.as_deref().unwrap_or(&f[call].name);
            finding = finding.related(f[call].span, format!("`{name}` is called here, off the path"));
            // Clang does destroy objects before a return, so this one may well be declared below it.
            if object.start == Start::Declared && kind(&f[culprit]) == Kind::Return {
                finding.severity = Severity::Warning;
                finding.message += ", unless it is declared later";
            }
        }
        (finding, path)
    }

    fn surplus(&mut self, object: &Object<'_>, Surplus { call, earlier, path }: Surplus) {
        let (f, name, here) = (self.subject.f, object.name, self.name(path[path.len() - 1]));
        let finding = match earlier {
            Some(earlier) => {
                let message =
                    format!("`{name}` is destroyed in `{}`, and again in `{here}`", self.name(path[0]));
                Finding::error("double-cleanup", f[call].span, message)
                    .related(f[earlier].span, "first destroyed here")
            }
            None => {
                let message = format!("`{name}` is destroyed in `{here}` on a path that never builds it");
                let skipped = object.ops(Event::builds).min_by_key(|&op| self.subject.control.place(op));
                let finding = Finding::error("cleanup-of-unbuilt", f[call].span, message);
                skipped.into_iter().fold(finding, |finding, op| {
                    finding.related(f[op].span, "the path does not complete this")
                })
            }
        };
        self.add(finding, &path);
    }

    /// Looks for an older object that dies while `object` lives. An object is older if it is built before
    /// `object` in the same node, or nowhere in the part of the graph where `object` lives.
    fn order(&mut self, object: &Object<'_>, trail: &Trail) {
        let Subject { f, control, paths, .. } = self.subject;
        let lives_at = |op: OpId| {
            let node = control.node(op);
            let above = object
                .events
                .iter()
                .filter(|event| control.node(event.0) == node && control.place(event.0) < control.place(op));
            match above.max_by_key(|event| control.place(event.0)) {
                Some(event) => event.1.builds(),
                None => paths.states[node].iter().any(|state| trail.entered.contains(state)),
            }
        };
        for (visit, state) in trail.states().enumerate() {
            for &(call, older) in self.deaths.get(&paths.nodes[state]).into_iter().flatten() {
                if older.address != object.address
                    && !older.ops(Event::builds).any(lives_at)
                    && lives_at(call)
                {
                    let (built, path) = trail.path(visit);
                    let message = format!(
                        "`{}` is destroyed before `{}`, which was built after it",
                        older.name, object.name
                    );
                    let finding = Finding::warning("cleanup-order", f[call].span, message);
                    return self.add(
                        finding.related(f[built].span, format!("`{}` is built here", object.name)),
                        &path,
                    );
                }
            }
        }
    }
}
