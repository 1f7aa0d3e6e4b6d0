//! Whether each `goto`, `case`, `break` and `continue` has somewhere to go, and may go there.
//!
//! No jump may enter the scope of an initialized variable, a `try` or a handler. These stretches nest and
//! are numbered as they open, so each holds a range of numbers.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cpp::types::Type;
use crate::cpp::{Result, invalid};
use crate::text::Span;

#[derive(Default)]
pub struct Jumps {
    /// What a jump into each would be, and the first number past those inside it.
    stretches: Vec<(String, usize)>,
    open: Vec<usize>,
    labels: FxHashMap<CompactString, Option<usize>>,
    gotos: Vec<(CompactString, Option<usize>, Span)>,
    pub loops: usize,
    pub switches: Vec<Switch>,
}

pub struct Switch {
    pub ty: Type,
    depth: usize,
    cases: FxHashSet<Option<i128>>,
}

impl Jumps {
    pub fn enter(&mut self, what: String) {
        self.open.push(self.stretches.len());
        self.stretches.push((what, usize::MAX));
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn leave_to(&mut self, depth: usize) {
        let end = self.stretches.len();
        self.open.drain(depth..).for_each(|stretch| self.stretches[stretch].1 = end);
    }

    pub fn label(&mut self, name: &CompactString, span: Span) -> Result<()> {
        match self.labels.insert(name.clone(), self.open.last().copied()) {
            Some(_) => invalid(span, format!("the label `{name}` is defined twice")),
            None => Ok(()),
        }
    }

    pub fn goto(&mut self, name: &CompactString, span: Span) {
        self.gotos.push((name.clone(), self.open.last().copied(), span));
    }

    pub fn open_switch(&mut self, ty: Type) {
        self.switches.push(Switch { ty, depth: self.depth(), cases: FxHashSet::default() });
    }

    /// None is `default`.
    pub fn case(&mut self, value: Option<i128>, span: Span) -> Result<()> {
        let Some(switch) = self.switches.last_mut() else {
            return invalid(span, "this label is in no `switch`");
        };
        match self.open.get(switch.depth) {
            Some(&stretch) => {
                invalid(span, format!("the `switch` would jump {}", self.stretches[stretch].0))
            }
            None if switch.cases.insert(value) => Ok(()),
            None => invalid(span, "the `switch` has this case already"),
        }
    }

    pub fn check(&self) -> Result<()> {
        for (name, from, span) in &self.gotos {
            match self.labels.get(name) {
                None => return invalid(*span, format!("there is no label `{name}`")),
                Some(&Some(to))
                    if !from.is_some_and(|from| (to..self.stretches[to].1).contains(&from)) =>
                {
                    return invalid(*span, format!("this would jump {}", self.stretches[to].0));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
