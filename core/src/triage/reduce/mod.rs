//! Shrinks a text for as long as one finding stays.
//!
//! Each [`Tactic`] offers a list of small removals. As in delta debugging, the search tries the whole list of
//! every tactic, then their halves, quarters and so on, and keeps each try that is smaller and that the
//! [`Oracle`] accepts. It turns coarser again when the text has shrunk much, so that the many fine tries are
//! made on a small text. Tactics keep to what the real tools accept, as the checkers do not know all of those
//! rules. Names stay as they are until a round ends.

mod editor;
mod items;
mod oracle;
mod removal;
mod strip;
mod yaml;

use std::ops::Range;

pub use oracle::Oracle;
use removal::Removal;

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
    Inside(Removal),
}

/// What makes later tries cheap comes first.
const TACTICS: [Tactic; 13] = [
    Tactic::Functions,
    Tactic::Locations,
    Tactic::Declarations,
    Tactic::Comments,
    Tactic::Lines,
    Tactic::Inside(Removal::Edges),
    Tactic::Inside(Removal::DeadEnds),
    Tactic::Inside(Removal::Ops),
    Tactic::Inside(Removal::OpsWithUsers),
    Tactic::Inside(Removal::Regions),
    Tactic::Inside(Removal::Merges),
    Tactic::Inside(Removal::Bypasses),
    Tactic::Members,
];

/// No list is cut into more parts, so a text that will not shrink costs a bounded number of tries.
const MAX_PARTS: usize = 256;

pub struct Search {
    best: String,
    dialect: Dialect,
    oracle: Oracle,
    /// Into how many parts each tactic's list is cut in this sweep.
    parts: usize,
    /// The index of the tactic under way.
    tactic: usize,
    /// The removals to try next, once they have been counted. The search works backwards, so that a success
    /// renumbers none that are to come.
    next: Option<Range<usize>>,
    /// For each tactic, whether it has tried each of its removals alone on the text as it is.
    is_spent: [bool; TACTICS.len()],
    /// The length of the text when this sweep began, and when this round did.
    sweep_start: usize,
    round_start: usize,
}

/// Counts the removals that a tactic offers, and tells it which to make.
struct Picker {
    chosen: Range<usize>,
    offered: usize,
}

impl Picker {
    fn new(chosen: Range<usize>) -> Picker {
        Picker { chosen, offered: 0 }
    }

    fn takes(&mut self) -> bool {
        self.offered += 1;
        self.chosen.contains(&(self.offered - 1))
    }
}

impl Search {
    pub fn new(text: &str, dialect: Dialect, oracle: Oracle) -> Search {
        Search {
            best: text.to_owned(),
            dialect,
            oracle,
            parts: 1,
            tactic: 0,
            next: None,
            is_spent: [false; TACTICS.len()],
            sweep_start: text.len(),
            round_start: text.len(),
        }
    }

    pub fn best(&self) -> &str {
        &self.best
    }

    /// Makes one try. Returns false once there is nothing left to try.
    pub fn step(&mut self) -> bool {
        let Some(&tactic) = TACTICS.get(self.tactic) else { return self.end_sweep() };
        let chosen = match self.next.take() {
            Some(chosen) => chosen,
            None => self.last_part(tactic),
        };

        if !chosen.is_empty()
            && let Some(text) = self.apply(tactic, &mut Picker::new(chosen.clone()))
            && size(&text) < size(&self.best)
            && self.oracle.accepts(&text)
        {
            self.best = text;
            self.is_spent.fill(false);
        }

        match chosen.start {
            0 => self.tactic += 1,
            end => self.next = Some(end.saturating_sub(chosen.len())..end),
        }
        true
    }

    /// Where a tactic starts in this sweep.
    fn last_part(&mut self, tactic: Tactic) -> Range<usize> {
        if self.is_spent[self.tactic] {
            return 0..0;
        }
        let mut counter = Picker::new(0..0);
        self.apply(tactic, &mut counter);
        self.is_spent[self.tactic] = counter.offered <= self.parts;
        counter.offered - counter.offered.div_ceil(self.parts)..counter.offered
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
            Tactic::Inside(removal) => reprint(text, &module, |_, f| {
                let mut rw = Rewriter::new(f, Journal::default());
                let is_sound = removal.apply(&module, &mut rw, self.oracle.offset(), picker);
                let (f, _, events) = rw.finish();
                (is_sound && !events.is_empty()).then_some(f)
            }),
        })
    }

    /// Goes on with finer parts, or with coarser ones if the text has lost a quarter.
    fn end_sweep(&mut self) -> bool {
        let has_shrunk = self.best.len() * 4 <= self.sweep_start * 3;
        (self.tactic, self.sweep_start) = (0, self.best.len());
        self.parts = if has_shrunk { self.parts.div_ceil(2) } else { self.parts * 2 };
        if self.parts <= MAX_PARTS && self.is_spent.contains(&false) {
            return true;
        }

        // Another round is worth its cost if this one has gained more than a trifle.
        let has_gained = self.best.len() + self.round_start / 100 < self.round_start;
        if self.best.len() < self.round_start {
            self.renumber();
        }
        (self.parts, self.round_start) = (1, self.best.len());
        has_gained
    }

    /// Closes the gaps in the numbers.
    fn renumber(&mut self) {
        let (module, mut renamed) = (Module::open(self.dialect, &self.best), Vec::new());
        let mut text = reprint(&self.best, &module, |index, mut f| {
            renamed.extend(module.renumber(index, &mut f));
            Some(f)
        });
        module.mend(&mut text, &renamed);
        // Printers add comments of their own.
        text = strip::comments(&text, self.dialect, &mut Picker::new(0..usize::MAX));
        if self.dialect == Dialect::Cir {
            text = strip::reindent(&text);
        }
        if self.oracle.adopts(&self.best, &text) {
            self.best = text;
        }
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
