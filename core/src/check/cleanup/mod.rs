//! The cleanup checker for ClangIR, structured or flat. On every path, an object that needs destroying
//! is destroyed once, before its scope ends, the function is left or it is built again.
//!
//! | Code | Rule |
//! |---|---|
//! | `missed-cleanup` | Every path from a construction meets a destructor call in time. |
//! | `double-cleanup` | No path meets two destructor calls with no construction between them. |
//! | `cleanup-of-unbuilt` | No path from the entry meets a destructor call before a construction. |
//! | `cleanup-order` | Named locals die in reverse order of construction. A warning. |
//!
//! [`objects`] finds what the function owns. [`paths`] splits the graph by the values of destination
//! slots and active flags, which leaves only paths that can be taken. [`life`] searches that graph for one
//! object at a time, and only as far as the object lives, unless [`nesting`] shows that there is nothing to
//! find. [`gaps`] tells a pass what it can repair.

mod gaps;
mod life;
mod nesting;
mod objects;
mod paths;
mod report;

pub use gaps::{Gap, survey};

use crate::dialect::cir::{self, Control, Kind, kind};
use crate::ir::{Function, ValueId};
use crate::text::{Checks, Finding, Severity};
use objects::{Object, Start};
use paths::Paths;
use rustc_hash::FxHashSet;

pub fn check(module: &cir::Module<'_>, f: &Function) -> Vec<Finding> {
    let mut findings = match Subject::new(module, f) {
        Ok(Some(subject)) => report::findings(&subject),
        Ok(None) => Vec::new(),
        Err(note) => vec![note],
    };
    // What is missing from a fragment may be in the part that was left out.
    for finding in findings.iter_mut().filter(|finding| f.is_fragment && finding.is_error()) {
        finding.severity = Severity::Warning;
    }
    findings
}

/// A function that owns objects, ready to be searched.
struct Subject<'a> {
    f: &'a Function,
    control: Control,
    paths: Paths,
    objects: Vec<Object<'a>>,
    /// The addresses of those that need no search.
    sound: FxHashSet<ValueId>,
}

impl<'a> Subject<'a> {
    /// None if it owns nothing, and a note if it cannot be judged.
    fn new(module: &'a cir::Module<'_>, f: &'a Function) -> Result<Option<Self>, Finding> {
        let objects = objects::find(module, f);
        if objects.is_empty() {
            return Ok(None);
        }
        let refuse = |span, why: &str| {
            Finding::not_checked(
                Checks::DESTRUCTORS,
                span,
                format!("cleanups are not checked: {why}"),
            )
        };
        let mut ops = f.walk(f.body()).map(|op| &f[op]);
        if let Some(op) = ops.find(|op| {
            matches!(kind(op), Kind::Coroutine | Kind::Other) && !op.regions().is_empty()
        }) {
            return Err(refuse(
                op.span,
                &format!("the control flow of `{}` is not known", op.name),
            ));
        }
        let control = Control::new(module, f);
        let paths = Paths::new(module, f, &control);
        let paths =
            paths.ok_or_else(|| refuse(f.span, "its flags can be set in too many combinations"))?;
        let mut subject = Subject { f, control, paths, objects, sound: FxHashSet::default() };
        subject.sound = subject.nested_locals();
        Ok(Some(subject))
    }

    /// Those whose construction does not show are taken apart from the others, as they nest less often.
    fn nested_locals(&self) -> FxHashSet<ValueId> {
        let locals = self
            .objects
            .iter()
            .filter(|object| object.is_local && !object.is_array && object.start != Start::Hidden);
        let (built, others): (Vec<_>, Vec<_>) =
            locals.partition(|object| object.start == Start::Built);
        let nested = [built, others]
            .into_iter()
            .filter(|group| !group.is_empty() && nesting::holds(self, group));
        nested.flatten().map(|object| object.address).collect()
    }
}
