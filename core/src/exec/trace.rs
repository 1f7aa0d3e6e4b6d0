//! What a run leaves behind: its output, its calls to the outside, and the lives of its objects.

use serde::Serialize;

use super::memory::{Memory, Storage, is_same};
use super::{BAD_MEMORY, LIMIT, Result, UNDEFINED, stop, unsupported};
use crate::text::{Finding, Span};

const MAX_OUTPUT: usize = 4 << 20;
const MAX_CALLS: usize = 1000;
const MAX_EVENTS: usize = 2000;
const MAX_WARNINGS: usize = 20;

#[derive(Default)]
pub struct Trace {
    pub output: Vec<u8>,
    pub error_output: Vec<u8>,
    pub calls: Vec<Call>,
    pub events: Vec<Event>,
    pub findings: Vec<Finding>,
    pub steps: u64,
    /// The length of the output in UTF-16 units.
    offset: u32,
    alive: Vec<Event>,
    objects: u32,
    /// The latest thing that was taken as zero for want of a definition, and the first such call of `std`.
    guess: Option<(Span, &'static str)>,
    library_guess: Option<(String, Span)>,
}

/// Of a function without a body.
pub struct Call {
    pub callee: String,
    pub arguments: Vec<String>,
    pub offset: u32,
    pub span: Span,
}

#[derive(Clone)]
pub struct Event {
    pub change: Change,
    pub object: u32,
    pub name: String,
    pub class: String,
    pub offset: u32,
    pub span: Span,
    address: u64,
}

/// What happens to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    Built,
    Destroyed,
    /// Its storage ends or is used again, and its destructor has not run.
    Abandoned,
}

/// What a constructor or a destructor does, and to what.
pub struct Life {
    pub begins: bool,
    pub class: String,
    pub size: u64,
}

/// An object, and the call that builds or destroys it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// None if the run-time library destroys it.
    pub life: Option<&'a Life>,
    pub address: u64,
    pub size: u64,
    pub span: Span,
}

impl Subject<'_> {
    pub fn is_built(&self) -> bool {
        self.life.is_some_and(|life| life.begins)
    }
}

/// How far a trace had come.
#[derive(Clone, Copy)]
pub struct Mark([usize; 4]);

impl Trace {
    pub fn write(&mut self, bytes: &[u8], is_error: bool) -> Result<()> {
        self.reserve(bytes.len())?;
        if is_error {
            self.error_output.extend(bytes);
        } else {
            self.output.extend(bytes);
            self.offset += bytes
                .iter()
                .map(|&byte| u32::from(byte & 0xC0 != 0x80) + u32::from(byte >= 0xF0))
                .sum::<u32>();
        }
        Ok(())
    }

    /// Fails if the output has no room for this much more.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_OUTPUT - self.output.len() - self.error_output.len() {
            return Err(stop(
                LIMIT,
                format!("the program prints more than the limit of {} MiB", MAX_OUTPUT >> 20),
            ));
        }
        Ok(())
    }

    pub fn mark(&self) -> Mark {
        Mark([self.output.len(), self.error_output.len(), self.calls.len(), self.events.len()])
    }

    /// Only for a run that ends there.
    pub fn rewind(&mut self, Mark([output, error_output, calls, events]): Mark) {
        self.output.truncate(output);
        self.error_output.truncate(error_output);
        self.calls.truncate(calls);
        self.events.truncate(events);
    }

    /// Each is made once for a place.
    pub fn add_finding(&mut self, finding: Finding) {
        let is_new =
            || self.findings.iter().all(|old| (old.code, old.span) != (finding.code, finding.span));
        if finding.is_error() || self.findings.len() < MAX_WARNINGS && is_new() {
            self.findings.push(finding);
        }
    }

    fn note_cut(&mut self, code: &'static str, span: Span, what: &str, limit: usize) {
        self.add_finding(Finding::note(
            code,
            span,
            format!("{what} ends here, at its limit of {limit} entries"),
        ));
    }

    /// Logs a call of a function that has no body. `describe` gives its name and its arguments.
    pub fn add_call(&mut self, span: Span, describe: impl FnOnce() -> (String, Vec<String>)) {
        self.guess = Some((span, "this function has no body, so it did nothing and gave zero"));
        if self.calls.len() == MAX_CALLS {
            return;
        }

        let (callee, arguments) = describe();
        if callee.starts_with("std::") && self.library_guess.is_none() {
            self.library_guess = Some((callee.clone(), span));
        }
        self.calls.push(Call { callee, arguments, offset: self.offset, span });
        if self.calls.len() == MAX_CALLS {
            self.note_cut("calls-cut", span, "the list of calls", MAX_CALLS);
        }
    }

    /// Notes a read of a global that the text does not define, which gave zero.
    pub fn add_guess(&mut self, span: Span) {
        self.guess = Some((span, "the text does not define this global, so it held zero"));
    }

    /// A fault may be due to a call that did nothing for want of a body. The standard library's are
    /// not the user's to leave out, so then the fault is no verdict on the program.
    pub fn with_guesses(&self, error: Finding) -> Finding {
        match (error.code, &self.library_guess, self.guess) {
            (BAD_MEMORY | UNDEFINED, Some((callee, span)), _) => {
                let what = format!("`{callee}`, which has no body in the text");
                Finding { span: *span, ..*unsupported(&what) }
            }
            (BAD_MEMORY | UNDEFINED, None, Some((span, why))) => error.related(span, why),
            _ => error,
        }
    }

    fn add_event(&mut self, event: Event, change: Change, span: Span) {
        if self.events.len() < MAX_EVENTS {
            self.events.push(Event { change, offset: self.offset, span, ..event });
            if self.events.len() == MAX_EVENTS {
                self.note_cut("timeline-cut", span, "the timeline", MAX_EVENTS);
            }
        }
    }

    /// Ends those objects, the last built first. Says whether there were any.
    fn end(&mut self, is_ending: &dyn Fn(&Event) -> bool, change: Change, span: Span) -> bool {
        let count = self.alive.len();
        while let Some(index) = self.alive.iter().rposition(is_ending) {
            let built = self.alive.remove(index);
            self.add_event(built, change, span);
        }
        self.alive.len() < count
    }

    /// Frees a block, and abandons the objects that are still alive in it.
    pub fn release(
        &mut self,
        memory: &mut Memory,
        address: u64,
        storage: Storage,
        span: Span,
    ) -> Result<()> {
        if memory.block(address).is_some_and(|block| block.is_watched) {
            self.end(&|other| is_same(other.address, address), Change::Abandoned, span);
        }
        memory.release(address, storage)
    }

    pub fn is_timeline_full(&self) -> bool {
        self.events.len() == MAX_EVENTS
    }

    /// It has been built or destroyed. The members of an aggregate are built before it, and end with it.
    pub fn record(&mut self, subject: Subject<'_>, memory: &mut Memory) {
        let Subject { life, address, size, span } = subject;
        let Some(block) = memory.block(address).filter(|_| !self.is_timeline_full()) else {
            return;
        };

        let is_within = |other: &Event| other.address.wrapping_sub(address) < size.max(1);
        let (change, class) = match life {
            Some(Life { begins: true, class, .. }) => {
                self.end(
                    &|other| is_within(other) && other.class == *class,
                    Change::Abandoned,
                    span,
                );
                (Change::Built, class)
            }
            _ if self.end(&is_within, Change::Destroyed, span) => return,
            Some(Life { class, .. }) => (Change::Destroyed, class),
            None => return,
        };

        let name = match &block.title {
            title if block.is_array => {
                format!("{title}[{}]", address.wrapping_sub(block.address) / size.max(1))
            }
            title if block.bytes.len() as u64 > size => format!("a part of {title}"),
            title => title.to_string(),
        };
        self.objects += 1;
        let event = Event {
            change,
            object: self.objects,
            name,
            class: class.clone(),
            offset: 0,
            span,
            address,
        };
        if change == Change::Built {
            block.is_watched = true;
            self.alive.push(event.clone());
        }
        self.add_event(event, change, span);
    }
}
