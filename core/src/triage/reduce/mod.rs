//! Shrinks a text for as long as one finding stays.
//!
//! Each [`Tactic`] offers a list of small removals. As in delta debugging, the search tries the whole list,
//! then halves, quarters and so on, and keeps every try that is smaller and that the [`Oracle`] accepts.
//! Rounds of all tactics repeat until one gains nothing. Tactics keep to what the real tools accept, as the
//! checkers do not know all of those rules. Names stay as they are until a round ends.

mod edit;
mod items;
mod oracle;
mod strip;
mod yaml;

use std::ops::Range;

use edit::Edit;
pub use oracle::Oracle;

use crate::dialect::{Dialect, Module};
use crate::ir::{Function, Journal, Rewriter};
use crate::text::splice;

#[derive(Clone, Copy, PartialEq)]
enum Tactic {
    Functions,
    Declarations,
    Locations,
    Comments,
    /// The members of ClangIR's records.
    Members,
    /// Any lines at all, for a text that does not parse.
    Lines,
    Edit(Edit),
}

/// What makes later tries cheap comes first.
const TACTICS: [Tactic; 13] = [
    Tactic::Functions,
    Tactic::Locations,
    Tactic::Declarations,
    Tactic::Comments,
    Tactic::Lines,
    Tactic::Edit(Edit::DeadEnds),
    Tactic::Edit(Edit::Edges),
    Tactic::Edit(Edit::Ops),
    Tactic::Edit(Edit::OpsWithUsers),
    Tactic::Edit(Edit::Regions),
    Tactic::Edit(Edit::Merges),
    Tactic::Edit(Edit::Bypasses),
    Tactic::Members,
];

pub struct Search {
    best: String,
    dialect: Dialect,
    oracle: Oracle,
    /// The index of the tactic under way.
    tactic: usize,
    /// The removals to try next. The search works backwards, so that a success renumbers none that are to come.
    next: Range<usize>,
    chunk: usize,
    has_gained: bool,
}

/// Counts the removals that a tactic offers, and tells it which to make.
struct Picker {
    chosen: Range<usize>,
    offered: usize,
}

impl Picker {
    fn takes(&mut self) -> bool {
        self.offered += 1;
        self.chosen.contains(&(self.offered - 1))
    }
}

impl Search {
    pub fn new(text: &str, dialect: Dialect, oracle: Oracle) -> Search {
        let next = 0..usize::MAX;
        Search {
            best: text.to_owned(),
            dialect,
            oracle,
            tactic: 0,
            chunk: next.len(),
            next,
            has_gained: false,
        }
    }

    pub fn best(&self) -> &str {
        &self.best
    }

    /// Makes one try. Returns false once there is nothing left to try.
    pub fn step(&mut self) -> bool {
        let Some(&tactic) = TACTICS.get(self.tactic) else { return self.end_round() };
        let mut picker = Picker { chosen: self.next.clone(), offered: 0 };
        if let Some(text) = self.apply(tactic, &mut picker)
            && size(&text) < size(&self.best)
            && self.oracle.accepts(&text)
        {
            (self.best, self.has_gained) = (text, true);
        }
        let mut end = self.next.start.min(picker.offered);
        if end == 0 {
            (self.chunk, end) = (self.chunk.min(picker.offered), picker.offered);
            if self.chunk <= 1 {
                (self.tactic, self.chunk, self.next) = (self.tactic + 1, usize::MAX, 0..usize::MAX);
                return true;
            }
            self.chunk = self.chunk.div_ceil(2);
        }
        self.next = end.saturating_sub(self.chunk)..end;
        true
    }

    fn apply(&self, tactic: Tactic, picker: &mut Picker) -> Option<String> {
        let (text, module) = (&*self.best, Module::open(self.dialect, &self.best));
        Some(match tactic {
            Tactic::Functions => {
                items::drop_functions(text, &module, self.oracle.function(), picker)
            }
            Tactic::Declarations => items::drop_declarations(text, &module, picker),
            Tactic::Locations => strip::locations(text, &module, picker),
            Tactic::Comments => strip::comments(text, self.dialect, picker),
            Tactic::Members => items::hollow_records(text, picker),
            Tactic::Lines if self.oracle.is_about_syntax() => {
                text.split_inclusive('\n').filter(|_| !picker.takes()).collect()
            }
            Tactic::Lines => return None,
            Tactic::Edit(edit) => reprint(text, &module, |_, f| {
                let mut rw = Rewriter::new(f, Journal::default());
                let is_sound = edit.apply(&module, &mut rw, picker);
                let (f, _, events) = rw.finish();
                (is_sound && !events.is_empty()).then_some(f)
            }),
        })
    }

    /// Closes the gaps in the numbers, and starts again if the round has gained anything.
    fn end_round(&mut self) -> bool {
        if !std::mem::take(&mut self.has_gained) {
            return false;
        }
        let (module, mut renamed) = (Module::open(self.dialect, &self.best), Vec::new());
        let mut text = reprint(&self.best, &module, |index, mut f| {
            renamed.extend(module.renumber(index, &mut f));
            Some(f)
        });
        module.mend(&mut text, &renamed);
        // Printers add comments of their own.
        text =
            strip::comments(&text, self.dialect, &mut Picker { chosen: 0..usize::MAX, offered: 0 });
        if self.dialect == Dialect::Cir {
            text = strip::reindent(&text);
        }
        if self.oracle.adopts(&self.best, &text) {
            self.best = text;
        }
        self.tactic = 0;
        true
    }
}

/// Every success lowers this, so the search ends.
fn size(text: &str) -> (usize, usize, usize) {
    let lines = text.lines().filter(|line| !line.trim_ascii().is_empty()).count();
    (lines, memchr::memchr_iter(b'%', text.as_bytes()).count(), text.len())
}

/// `text`, with each function that `change` hands back printed anew.
fn reprint(
    text: &str,
    module: &Module<'_>,
    mut change: impl FnMut(usize, Function) -> Option<Function>,
) -> String {
    let printed = module.outlines().iter().enumerate().filter_map(|(index, outline)| {
        Some((outline.span, module.listing(&change(index, module.parse(index).ok()?)?).text))
    });
    splice(text, printed)
}
