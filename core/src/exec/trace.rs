//! What a run leaves behind: its output, its calls to the outside, and the lives of its objects.

use serde::Serialize;

use super::calls::Argument;
use super::code::Life;
use super::memory::{Memory, Storage, Value, is_same};
use super::types::{Shape, Type};
use super::{LIMIT, Result, stop};
use crate::dialect::cir::Special;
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
        matches!(self.life, Some((Special::Constructor, _)))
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

    pub fn add_call(
        &mut self,
        callee: impl Fn() -> String,
        arguments: &[Argument],
        span: Span,
        memory: &mut Memory,
    ) {
        if self.calls.len() < MAX_CALLS {
            let arguments =
                arguments.iter().map(|(value, ty)| describe(value, *ty, memory)).collect();
            self.calls.push(Call { callee: callee(), arguments, offset: self.offset, span });
            if self.calls.len() == MAX_CALLS {
                self.note_cut("calls-cut", span, "the list of calls", MAX_CALLS);
            }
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

    /// Ends the objects at these addresses, the last built first. Says whether there were any.
    fn end(&mut self, is_ending: &dyn Fn(u64) -> bool, change: Change, span: Span) -> bool {
        let count = self.alive.len();
        while let Some(index) = self.alive.iter().rposition(|built| is_ending(built.address)) {
            let built = self.alive.remove(index);
            self.add_event(built, change, span);
        }
        self.alive.len() < count
    }

    pub fn abandon_block(&mut self, address: u64, span: Span) {
        self.end(&|other| is_same(other, address), Change::Abandoned, span);
    }

    /// Its constructor or destructor has run. The members of an aggregate are built apart and destroyed as one.
    pub fn record(&mut self, subject: Subject<'_>, memory: &mut Memory) {
        let Subject { life, address, size, span } = subject;
        let Some(block) = memory.block(address).filter(|_| self.events.len() < MAX_EVENTS) else {
            return;
        };
        let is_within = |other: u64| other.wrapping_sub(address) < size.max(1);
        let change = if subject.is_built() { Change::Abandoned } else { Change::Destroyed };
        let has_ended = self.end(&is_within, change, span) && !subject.is_built();
        let Some((_, class)) = life.filter(|_| !has_ended) else { return };
        let name = match block.title() {
            title if block.is_array => {
                format!("{title}[{}]", address.wrapping_sub(block.address) / size.max(1))
            }
            title if block.bytes.len() as u64 > size => format!("a part of {title}"),
            title => title,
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
        if subject.is_built() {
            block.is_watched = true;
            self.alive.push(event.clone());
        }
        self.add_event(
            event,
            if subject.is_built() { Change::Built } else { Change::Destroyed },
            span,
        );
    }
}

fn describe(value: &Value, ty: Type, memory: &mut Memory) -> String {
    match (value, ty.shape) {
        (Value::Uninitialized, _) => "uninitialized".into(),
        (&Value::Scalar(bits), Shape::Bool) => (bits != 0).to_string(),
        (&Value::Scalar(bits), Shape::Signed) => (bits as i64).to_string(),
        (&Value::Scalar(bits), Shape::Unsigned) => bits.to_string(),
        (&Value::Scalar(0), Shape::Pointer | Shape::Text) => "nullptr".into(),
        (&Value::Scalar(address), Shape::Pointer | Shape::Text) => {
            let Some(block) = memory.block(address) else { return "a dangling pointer".into() };
            let (title, offset) = (block.title(), address.wrapping_sub(block.address) as i64);
            let is_literal = ty.shape == Shape::Text && block.storage == Storage::Constant;
            match memory.text(address, 80).ok().filter(|_| is_literal) {
                Some(text) => {
                    format!("\"{}\"", String::from_utf8_lossy(&text).replace('\n', "\\n"))
                }
                None if title.contains(' ') => title,
                None if offset == 0 => format!("&{title}"),
                None => format!("&{title} + {offset}"),
            }
        }
        _ => "{…}".into(),
    }
}
