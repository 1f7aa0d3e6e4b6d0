//! The lives of C++ objects in one function: a model that knows no dialect, and the searches over it.
//!
//! A front end, [`from_cir`] or [`from_llvm`], gives a [`Graph`] of the control flow, with what each node does to the
//! flags that cleanups branch on, and the [`Object`]s that the function owns. [`paths`] splits the graph by
//! the values of the flags, which leaves only paths that can be taken. A [`Life`] searches those for one
//! object, and only as far as it lives, unless [`nesting`] shows that there is nothing to find.

pub mod from_cir;
pub mod from_llvm;
mod graph;
mod nesting;
mod object;
mod paths;
mod search;

use std::borrow::Cow;

pub use graph::{Assignment, Edge, Ending, Flag, Graph, Run, Taken, Test};
pub use object::{Doubt, Event, Identity, Name, Object, Role, Start, Unjudged};
pub use paths::{Paths, State, Transition};
use rustc_hash::FxHashSet;
pub use search::{Leak, Life, Surplus, Trail};

use crate::ir::OpId;
use crate::text::Span;

/// What a front end has found out about a function.
#[derive(Default)]
pub struct Lifetimes<'a> {
    /// None if there is no object to search for, or if the function is refused.
    pub model: Option<Model<'a>>,
    pub unjudged: Vec<Unjudged<'a>>,
    pub refusal: Option<Refusal>,
}

/// Why no object of a function can be judged.
pub struct Refusal {
    pub span: Span,
    pub reason: Cow<'static, str>,
}

impl Refusal {
    pub fn new(span: Span, reason: impl Into<Cow<'static, str>>) -> Refusal {
        Refusal { span, reason: reason.into() }
    }
}

pub struct Model<'a> {
    pub graph: Graph,
    pub paths: Paths,
    pub objects: Vec<Object<'a>>,
    /// Those that need no search.
    sound: FxHashSet<Identity<'a>>,
}

impl<'a> Model<'a> {
    /// `span` is that of the function.
    pub fn new(graph: Graph, objects: Vec<Object<'a>>, span: Span) -> Result<Self, Refusal> {
        let Some(paths) = Paths::new(&graph) else {
            return Err(Refusal::new(span, "its flags can be set in too many combinations"));
        };
        let mut model = Model { graph, paths, objects, sound: FxHashSet::default() };
        model.sound = nesting::sound_objects(&model);
        Ok(model)
    }

    /// False if no search could find a fault in the life of `object`.
    pub fn needs_search(&self, object: &Object<'a>) -> bool {
        !self.sound.contains(&object.identity)
    }

    pub fn run(&self, state: State) -> &Run {
        &self.graph.runs[self.paths.nodes[state]]
    }

    pub fn last_op(&self, state: State) -> Option<OpId> {
        self.run(state).ops.last().copied()
    }

    /// The last call on `path` that throws.
    pub fn thrower(&self, path: &[State]) -> Option<OpId> {
        let unwinds = |step: &&[State]| {
            self.paths.leaving(step[0]).iter().any(|it| it.unwinds && it.to == Some(step[1]))
        };
        self.last_op(path.windows(2).rfind(unwinds)?[0])
    }

    /// Whether every run that comes to the start of `path` follows it, unless an exception intervenes.
    pub fn is_straight(&self, path: &[State]) -> bool {
        path.windows(2).all(|step| {
            self.paths.leaving(step[0]).iter().all(|it| it.unwinds != (it.to == Some(step[1])))
        })
    }

    /// Whether `transition` leads to a part of the function that is outside `scope`.
    pub fn leaves(&self, transition: Transition, scope: &graph::Scope) -> bool {
        let target = transition.to.and_then(|to| self.last_op(to));
        target.is_some_and(|op| !scope.contains(&self.graph.place(op)))
    }
}
