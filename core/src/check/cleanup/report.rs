//! Puts what the searches find into words.

use std::cell::OnceCell;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::life::{Leak, Life, Surplus, Trail};
use super::objects::{Event, Object, Start};
use super::paths::State;
use crate::check::first_few;
use crate::dialect::cir::{Kind, callee, kind};
use crate::dialect::demangle;
use crate::ir::OpId;
use crate::text::{Checks, Finding, Severity};

/// The most leaks that are looked at for one object.
const LEAKS: usize = 8;

pub fn findings(subject: &Subject<'_>) -> Vec<Finding> {
    let ordered = subject.objects.iter().filter(|object| is_ordered(object));
    let owners: FxHashMap<_, _> = ordered
        .flat_map(|object| object.ops(Event::destroys).map(move |call| (call, object)))
        .collect();
    let ops = subject.control.nodes.iter().flat_map(|run| &run.ops);
    let deaths = ops.filter_map(|&op| Some((op, *owners.get(&op)?))).collect();
    let mut report = Report { subject, names: OnceCell::new(), deaths, findings: Vec::new() };
    let doubtful = subject.objects.iter().filter(|object| !subject.sound.contains(&object.address));
    first_few(doubtful.flat_map(|object| {
        report.object(object);
        std::mem::take(&mut report.findings)
    }))
}

/// Temporaries and parameters do not nest with locals.
fn is_ordered(object: &Object<'_>) -> bool {
    object.is_local && object.start == Start::Built
}

struct Report<'a> {
    subject: &'a Subject<'a>,
    names: OnceCell<Vec<CompactString>>,
    /// The destructor calls of the objects that have to keep their order, in the order of the text.
    deaths: Vec<(OpId, &'a Object<'a>)>,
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
            let message =
                format!("`{}` is not checked: nothing shows where its life begins", object.name);
            return self.findings.push(Finding::not_checked(
                Checks::DESTRUCTORS,
                subject.f[object.alloca].span,
                message,
            ));
        }
        let (trail, leaks) = life.leaks(|hop| subject.leaves(hop, subject.region(object.alloca)));
        // In flat code one fault reaches every later exit, so the nearest of each kind has to do.
        let is_flat = !subject.control.is_structured();
        let nearest =
            [false, true].map(|unwinds| leaks.iter().find(|leak| leak.0.unwinds() == unwinds));
        let shown: Vec<_> = if is_flat {
            nearest.iter().flatten().copied().collect()
        } else {
            leaks.iter().take(LEAKS).collect()
        };
        let (mut spans, mut turns) = (FxHashSet::default(), Vec::new());
        for &(leak, visit) in shown {
            let (built, path) = trail.path(visit);
            // With no scope to leave, the jump that gives up on the destructor is what to look at.
            let turn = if is_flat { life.point_of_no_return(&path) } else { None };
            let (finding, path) = self.missed(object, leak, turn, (built, path));
            if spans.insert(finding.span) && !(is_flat && turns.contains(&turn)) {
                self.add(finding, &path);
            }
            turns.push(turn);
        }
        match life.with_pieces(&trail).surplus() {
            Some(surplus) => self.surplus(object, surplus),
            None if leaks.is_empty() && is_ordered(object) => self.order(object, &life, &trail),
            None => {}
        }
    }

    fn missed(
        &self,
        object: &Object<'_>,
        leak: Leak,
        turn: Option<State>,
        (built, mut path): (OpId, Vec<State>),
    ) -> (Finding, Vec<State>) {
        let (subject, f) = (self.subject, self.subject.f);
        let (culprit, event) = match leak {
            Leak::At(_, op) if kind(&f[op]) == Kind::LifetimeEnd => {
                (op, "its lifetime ends".to_owned())
            }
            Leak::At(state, op) => (op, format!("it is built again in `{}`", self.name(state))),
            Leak::Leaves(hop) => {
                // An exit that ran other cleanups on its way ends with a yield of theirs.
                let ends = || path.iter().rev().filter_map(|&state| subject.last_op(state));
                let is_cleanup = |op| subject.control.is_in_cleanup(f, op);
                let exit = ends().find(|&op| !is_cleanup(op)).or(ends().next()).unwrap_or(built);
                let left = if hop.to.is_some() { "its scope" } else { "the function" };
                let event = match kind(&f[exit]) {
                    _ if hop.unwinds => format!("an exception leaves {left}"),
                    Kind::Break | Kind::Continue | Kind::Goto => {
                        format!("`{}` leaves {left}", f[exit].name)
                    }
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
        let jump = turn
            .and_then(|state| subject.last_op(state))
            .filter(|&op| matches!(kind(&f[op]), Kind::Br | Kind::Goto));
        if let Some(jump) = jump.filter(|&jump| f[jump].span != finding.span) {
            finding = Finding { span: f[jump].span, ..finding }
                .related(f[culprit].span, "still alive here");
        }
        if let Some(call) = object.ops(Event::destroys).min_by_key(|&op| subject.control.place(op))
        {
            let name = callee(&f[call]).map(|symbol| demangle(symbol).unwrap_or(symbol.to_owned()));
            let name = name.as_deref().unwrap_or(&f[call].name);
            finding =
                finding.related(f[call].span, format!("`{name}` is called here, off the path"));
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
                let message = format!(
                    "`{name}` is destroyed in `{}`, and again in `{here}`",
                    self.name(path[0])
                );
                Finding::error("double-cleanup", f[call].span, message)
                    .related(f[earlier].span, "first destroyed here")
            }
            None => {
                let message =
                    format!("`{name}` is destroyed in `{here}` on a path that never builds it");
                let skipped =
                    object.ops(Event::builds).min_by_key(|&op| self.subject.control.place(op));
                let finding = Finding::error("cleanup-of-unbuilt", f[call].span, message);
                skipped.into_iter().fold(finding, |finding, op| {
                    finding.related(f[op].span, "the path does not complete this")
                })
            }
        };
        self.add(finding, &path);
    }

    /// Looks for an older object that dies while `object` lives. An object is older if it is built nowhere
    /// in the life of `object`.
    fn order(&mut self, object: &Object<'_>, life: &Life<'_>, trail: &Trail) {
        let Subject { f, control, .. } = self.subject;
        for (visit, stretch) in life.stretches(trail).enumerate() {
            let first = self.deaths.partition_point(|death| control.place(death.0) < stretch.start);
            let mut deaths = self.deaths[first..]
                .iter()
                .take_while(|death| control.place(death.0) < stretch.end);
            let is_older =
                |other: &Object<'_>| !other.ops(Event::builds).any(|op| life.includes(trail, op));
            if let Some(&(call, older)) = deaths.find(|death| is_older(death.1)) {
                let ((built, path), name) = (trail.path(visit), object.name);
                let message = format!(
                    "`{}` is destroyed before `{name}`, which was built after it",
                    older.name
                );
                let finding = Finding::warning("cleanup-order", f[call].span, message);
                return self
                    .add(finding.related(f[built].span, format!("`{name}` is built here")), &path);
            }
        }
    }
}
