//! An object that a function owns, and the ops that build and destroy it.

use super::graph::Scope;
use crate::ir::{OpId, ValueId};

pub struct Object<'a> {
    pub identity: Identity<'a>,
    /// Only for messages.
    pub name: &'a str,
    /// The symbol of a destructor that the function calls on it.
    pub destructor: Option<&'a str>,
    /// No path may leave this with the object alive.
    pub scope: Scope,
    pub role: Role,
    pub start: Start,
    pub events: Vec<(OpId, Event)>,
    /// The ops among its events that only show it to be there, and could not be told in flat code.
    pub marks: Vec<OpId>,
    /// Ops that may be building it piece by piece, on a path that has no other construction.
    pub pieces: Vec<OpId>,
    /// Calls that hand its address to code that is not shown, which may destroy or rebuild it.
    pub loans: Vec<OpId>,
}

/// A union and its member share an address, so the class is part of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    pub slot: ValueId,
    /// In bytes.
    pub offset: u64,
    /// Of an array, that of its elements.
    pub class: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Variables die in reverse order of construction.
    Variable,
    /// A temporary, a parameter, or anything else that is not known to be a variable.
    Temporary,
    /// Its elements count as one object.
    Array,
    /// It passes to the caller when the function returns, but not when it unwinds.
    Result,
}

/// How well the text shows where an object's life begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// It is built by a constructor, or by storing a whole value.
    Built,
    /// It is there by its first use, or by the start of the cleanup scope that destroys it. It may have
    /// been built earlier, or only in part when an exception comes.
    Used,
    /// Nothing but destructors touch it, so it is taken to live from its declaration on.
    Declared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Construct,
    /// Builds the object unless it is alive already.
    Fill,
    Destroy,
    /// Destroys elements of an array, of which there may be more to come.
    DestroyPart,
    /// Its storage ends.
    Expire,
}

/// An object of which the text does not tell enough.
pub struct Unjudged<'a> {
    pub name: &'a str,
    /// The op that raises the doubt.
    pub op: OpId,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The text does not show whether its class has a destructor.
    UnknownDestructor,
    /// Nothing shows where its life begins.
    HiddenStart,
    /// A callee builds or destroys it, but not exactly once on every path.
    UnclearCall,
    /// Its address is in memory, and objects of its class are built or destroyed through such addresses.
    Exposed,
    /// Elements of an array are destroyed one by one.
    SingleElements,
}

impl Event {
    pub fn builds(self) -> bool {
        matches!(self, Event::Construct | Event::Fill)
    }

    pub fn destroys(self) -> bool {
        matches!(self, Event::Destroy | Event::DestroyPart)
    }
}

impl Object<'_> {
    pub fn ops(&self, wanted: fn(Event) -> bool) -> impl Iterator<Item = OpId> {
        self.events.iter().filter(move |event| wanted(event.1)).map(|event| event.0)
    }

    /// A class with no constructor may be empty, and then building it leaves no trace. Each `return` builds
    /// the result in its own way.
    pub fn shows_every_construction(&self) -> bool {
        self.role != Role::Result && self.ops(|event| event == Event::Construct).next().is_some()
    }
}
