//! Puts what the searches find into words.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{explain, not_checked};
use crate::check::first_few;
use crate::dialect::{Flow, Syntax, demangle};
use crate::ir::{Function, OpId};
use crate::semantics::lifetime::{
    Ending, Event, Leak, Life, Model, Object, Role, Start, State, Surplus, Trail, Transition,
};
use crate::text::{Finding, Severity};

/// The most leaks that are looked at for one object.
const LEAKS: usize = 8;

/// How a sentence names what a call runs, if the dialect can tell.
pub type Callee<'a> = &'a dyn Fn(OpId) -> Option<String>;

pub fn findings(
    module: &dyn Syntax,
    f: &Function,
    model: &Model<'_>,
    callee: Callee<'_>,
) -> Vec<Finding> {
    let mut owners = FxHashMap::default();
    for object in model.objects.iter().filter(|object| is_ordered(object)) {
        owners.extend(object.ops(Event::destroys).map(|call| (call, object)));
    }
    let ops = model.graph.runs.iter().flat_map(|run| &run.ops);
    let report = Report {
        module,
        f,
        model,
        callee,
        is_flat: model
            .graph
            .runs
            .iter()
            .flat_map(|run| run.ops.last())
            .all(|&op| f[op].regions().is_empty()),
        flow: OnceCell::new(),
        deaths: ops.filter_map(|&op| Some((op, *owners.get(&op)?))).collect(),
    };

    let doubtful = model.objects.iter().filter(|object| model.needs_search(object));
    // A fault of an aggregate is one of each of its members too.
    let mut faulty_slots = FxHashSet::default();
    let mut findings = first_few(doubtful.flat_map(|object| {
        if faulty_slots.contains(&object.identity.slot) {
            return Vec::new();
        }
        let findings = report.object(object);
        if findings.iter().any(Finding::is_error) {
            faulty_slots.insert(object.identity.slot);
        }
        findings
    }));

    // One note for the objects that the searches could not settle is enough.
    let mut notes = 0;
    findings.retain(|finding| {
        let is_doubt = finding.severity == Severity::Note && !finding.path.is_empty();
        notes += usize::from(is_doubt);
        !is_doubt || notes == 1
    });
    findings
}

/// Temporaries and parameters do not nest with variables.
fn is_ordered(object: &Object<'_>) -> bool {
    object.role == Role::Variable && object.start == Start::Built && object.doubt.is_none()
}

/// A long name loses its template arguments and parameters.
pub fn readable(symbol: &str) -> String {
    let name = demangle(symbol).unwrap_or(symbol.to_owned());
    if name.len() <= 60 {
        return name;
    }

    let mut short = String::new();
    let mut depth = 0_usize;
    for c in name.chars() {
        let is_operator = short.trim_end_matches(['<', '>', '-', '=']).ends_with("operator");
        match c {
            '<' | '>' if depth == 0 && is_operator => short.push(c),
            '<' | '(' if depth == 0 => {
                depth = 1;
                short.extend([c, '…']);
            }
            '<' | '(' => depth += 1,
            '>' | ')' if depth > 1 => depth -= 1,
            '>' | ')' => {
                depth = 0;
                short.push(c);
            }
            _ if depth == 0 => short.push(c),
            _ => {}
        }
    }
    if name.ends_with("()") {
        short.strip_suffix("(…)").unwrap_or(&short).to_owned() + "()"
    } else {
        short
    }
}

struct Report<'a> {
    module: &'a dyn Syntax,
    f: &'a Function,
    model: &'a Model<'a>,
    callee: Callee<'a>,
    /// No op has regions, so there is no scope to leave.
    is_flat: bool,
    /// For the names of the nodes.
    flow: OnceCell<Flow>,
    /// The destructor calls of the objects that have to keep their order, in the order of the text.
    deaths: Vec<(OpId, &'a Object<'a>)>,
}

/// A path on which an object is lost.
struct Witness {
    leak: Leak,
    built: OpId,
    path: Vec<State>,
    /// The state from which on no destructor call can be reached.
    turn: Option<State>,
}

impl Report<'_> {
    fn name(&self, state: State) -> &str {
        &self.flow.get_or_init(|| self.module.flow(self.f)).nodes[self.model.paths.nodes[state]]
            .name
    }

    fn on_path(&self, finding: Finding, path: &[State]) -> Finding {
        finding.on_path(path.iter().map(|&state| self.name(state)))
    }

    fn object(&self, object: &Object<'_>) -> Vec<Finding> {
        let life = Life::new(self.model, object);
        let (trail, leaks) = life.leaks(|transition| self.model.leaves(transition, &object.scope));
        let mut findings = self.leaks(object, &life, &trail, &leaks);

        let life_with_pieces = life.with_pieces(&trail);
        if let Some(surplus) = life_with_pieces.surplus() {
            findings.push(self.surplus(object, &life_with_pieces, surplus));
        } else if leaks.is_empty() && is_ordered(object) {
            findings.extend(self.order(object, &life, &trail));
        }
        findings
    }

    fn leaks(
        &self,
        object: &Object<'_>,
        life: &Life<'_>,
        trail: &Trail,
        leaks: &[(Leak, usize)],
    ) -> Vec<Finding> {
        // In flat code one fault reaches every later exit, so the nearest of each kind has to do.
        let shown: Vec<_> = if self.is_flat {
            let nearest = |unwinds| leaks.iter().find(|leak| leak.0.unwinds() == unwinds);
            [false, true].into_iter().filter_map(nearest).collect()
        } else {
            leaks.iter().take(LEAKS).collect()
        };

        let mut findings = Vec::new();
        let mut spans = FxHashSet::default();
        let mut turns = FxHashSet::default();
        for &(leak, visit) in shown {
            let (built, path) = trail.path(visit);
            if let Some(doubt) = object.doubt {
                return vec![self.doubt(object, built, explain(doubt), &path)];
            }
            if let Leak::Rebuilt(again) = leak
                && object.ops(|event| event == Event::Construct).any(|op| op != again)
                && life.is_lent_on(&path, Some(built), again)
            {
                let why = "it is built again after a call that may have destroyed it";
                findings.push(self.doubt(object, again, why, &path));
                continue;
            }

            // With no scope to leave, the jump that gives up on the destructor is what to look at.
            let has_turn = self.is_flat && !matches!(leak, Leak::Unwinds(_));
            let turn = if has_turn { life.point_of_no_return(&path) } else { None };
            let finding = self.missed(object, Witness { leak, built, path, turn });
            if spans.insert(finding.span) && (!has_turn || turns.insert(turn)) {
                findings.push(finding);
            }
        }
        findings
    }

    fn doubt(&self, object: &Object<'_>, op: OpId, why: &'static str, path: &[State]) -> Finding {
        let subject = format!("{} is not checked in full", object.name);
        self.on_path(not_checked(self.f[op].span, subject, why), path)
    }

    /// The call whose exception a finding is about, and what it runs.
    fn named(&self, thrower: Option<OpId>) -> Option<(OpId, String)> {
        Some((thrower?, (self.callee)(thrower?)?))
    }

    fn with_thrower(&self, finding: Finding, thrower: Option<(OpId, String)>) -> Finding {
        match thrower.filter(|&(op, _)| self.f[op].span != finding.span) {
            Some((op, callee)) => finding.related(self.f[op].span, format!("{callee} throws here")),
            None => finding,
        }
    }

    fn missed(&self, object: &Object<'_>, witness: Witness) -> Finding {
        let Witness { leak, built, mut path, turn } = witness;
        let (f, model) = (self.f, self.model);
        let here = self.name(path[path.len() - 1]);
        let thrower = self.named(if let Leak::Unwinds(call) = leak {
            Some(call)
        } else {
            model.thrower(&path)
        });
        let exception = match &thrower {
            Some((_, callee)) => format!("an exception from {callee}"),
            None => "an exception".to_owned(),
        };
        let mut is_return = false;
        let (culprit, event) = match leak {
            Leak::Expires(op) => (op, "its lifetime ends".to_owned()),
            Leak::Rebuilt(op) => (op, format!("it is built again in `{here}`")),
            Leak::Unwinds(call) => (call, format!("{exception} leaves the function")),
            Leak::Leaves(transition) => {
                // An exit that ran other cleanups on its way ends with a yield of theirs.
                let own = path.iter().rfind(|&&state| !model.run(state).is_shared_cleanup);
                let exit = own.copied().unwrap_or(transition.from);
                is_return = model.run(exit).ending == Ending::Return;
                path.extend(transition.to);
                let op = model.last_op(exit).unwrap_or(built);
                (op, self.describe_exit(op, model.run(exit).ending, transition, &exception))
            }
        };

        let name = &object.name;
        let verb = if object.start == Start::Built { "is built" } else { "is alive" };
        let first = self.name(path[0]);
        let mut message =
            format!("{name} {verb} in `{first}`, and is not destroyed before {event}");
        if thrower.is_some() && !leak.unwinds() {
            message += &format!(", after {exception}");
        }
        let mut finding = Finding::error("missed-cleanup", f[culprit].span, message)
            .related(f[built].span, format!("{name} {verb} here"));

        let jumps = |&state: &State| matches!(model.run(state).ending, Ending::Jump | Ending::Exit);
        let jump = turn.filter(jumps).and_then(|state| model.last_op(state));
        if let Some(jump) = jump.filter(|&jump| f[jump].span != finding.span) {
            finding.span = f[jump].span;
            finding = finding.related(f[culprit].span, "still alive here");
        }

        finding = self.with_thrower(finding, thrower);
        finding.unwinds_out = matches!(leak, Leak::Unwinds(_));

        let first = |wanted| object.ops(wanted).min_by_key(|&op| model.graph.place(op));
        if let Some(call) = first(Event::destroys) {
            let label = match object.destructor {
                Some(symbol) => format!("`{}` is called here, off the path", readable(symbol)),
                None => "it is destroyed here, off the path".to_owned(),
            };
            finding = finding.related(f[call].span, label);
            // Clang does destroy objects before a return, so this one may well be declared below it.
            if object.start == Start::Declared && is_return {
                finding.severity = Severity::Warning;
                finding.message += ", unless it is declared later";
            }
        } else if let Some(symbol) = object.destructor {
            finding.message += &format!(": the path lacks a call of `{}`", readable(symbol));
        }
        self.on_path(finding, &path)
    }

    fn describe_exit(
        &self,
        exit: OpId,
        ending: Ending,
        transition: Transition,
        exception: &str,
    ) -> String {
        let left = if transition.to.is_some() { "its scope" } else { "the function" };
        match ending {
            _ if transition.unwinds => format!("{exception} leaves {left}"),
            Ending::Exit => format!("`{}` leaves {left}", self.f[exit].name),
            Ending::Return => "the function returns".to_owned(),
            Ending::Jump | Ending::Other => "its scope ends".to_owned(),
        }
    }

    fn surplus(&self, object: &Object<'_>, life: &Life<'_>, surplus: Surplus) -> Finding {
        let Surplus { call, earlier, path } = surplus;
        let thrower = self.model.thrower(&path);
        let fails_to_build =
            thrower.is_some_and(|op| object.events.contains(&(op, Event::Construct)));
        let may_be_traceless =
            !object.shows_every_construction() || object.may_be_empty && !fails_to_build;
        // No condition can excuse two destructions in a row.
        let is_excused = earlier.is_none() || !self.model.is_straight(&path);
        let doubt = if let Some(doubt) = object.doubt.filter(|_| is_excused) {
            Some(explain(doubt))
        } else if object.events.contains(&(call, Event::DestroyPart)) {
            Some("some of its elements may be destroyed twice")
        } else if earlier.is_some() && fails_to_build {
            Some("it is destroyed twice if the constructor that rebuilds it throws")
        } else if earlier.is_none() && may_be_traceless {
            Some("nothing shows that it is built on the path to this call")
        } else if earlier != Some(call) && life.is_lent_on(&path, earlier, call) {
            Some("it is only alive here if a call on the path has built it")
        } else {
            None
        };
        if let Some(why) = doubt {
            return self.doubt(object, call, why, &path);
        }

        let f = self.f;
        let name = &object.name;
        let here = self.name(path[path.len() - 1]);
        let finding = if let Some(earlier) = earlier {
            let first = self.name(path[0]);
            let message = format!("{name} is destroyed in `{first}`, and again in `{here}`");
            let label = match (self.callee)(earlier) {
                Some(destructor) => format!("{destructor} is first called here"),
                None => "first destroyed here".to_owned(),
            };
            Finding::error("double-cleanup", f[call].span, message).related(f[earlier].span, label)
        } else {
            let message = format!("{name} is destroyed in `{here}` on a path that never builds it");
            let finding = Finding::error("cleanup-of-unbuilt", f[call].span, message);
            match object.ops(Event::builds).min_by_key(|&op| self.model.graph.place(op)) {
                Some(op) => finding.related(f[op].span, "the path does not complete this"),
                None => finding,
            }
        };
        let thrower = self.named(thrower.filter(|_| !fails_to_build));
        self.on_path(self.with_thrower(finding, thrower), &path)
    }

    /// Looks for an older object that dies while `object` lives. An object is older if it is built nowhere
    /// in the life of `object`.
    fn order(&self, object: &Object<'_>, life: &Life<'_>, trail: &Trail) -> Option<Finding> {
        let place = |death: &(OpId, &Object<'_>)| self.model.graph.place(death.0);
        let is_older =
            |other: &Object<'_>| !other.ops(Event::builds).any(|op| life.includes(trail, op));
        let (visit, call, older) =
            life.stretches(trail).enumerate().find_map(|(visit, stretch)| {
                let first = self.deaths.partition_point(|death| place(death) < stretch.start);
                let mut deaths =
                    self.deaths[first..].iter().take_while(|death| place(death) < stretch.end);
                deaths.find(|death| is_older(death.1)).map(|&(call, older)| (visit, call, older))
            })?;

        let (built, path) = trail.path(visit);
        let name = &object.name;
        let message =
            format!("{} is destroyed before {name}, which was built after it", older.name);
        let finding = Finding::warning("cleanup-order", self.f[call].span, message)
            .related(self.f[built].span, format!("{name} is built here"));
        Some(self.on_path(finding, &path))
    }
}
