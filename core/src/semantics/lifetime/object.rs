//! An object that a function owns, and the ops that build and destroy it.

use std::fmt;

use compact_str::CompactString;

use super::graph::Scope;
use crate::ir::{OpId, ValueId};

pub struct Object<'a> {
    pub identity: Identity<'a>,
    pub name: Name<'a>,
    /// The symbol of its destructor.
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
    /// Its class may be empty, and then one way to build it may leave no trace though another does.
    pub may_be_empty: bool,
    /// Why what looks like a fault in its life may be none.
    pub doubt: Option<Doubt>,
}

/// Only for messages. It displays with its backticks.
#[derive(Clone)]
pub struct Name<'a> {
    /// That of its variable or slot. None for the result.
    pub place: Option<&'a str>,
    /// Where the place alone would not tell the user which object is meant.
    pub class: Option<CompactString>,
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
    /// Ends its life, if it is alive: something around it is destroyed, or it is handed to other code.
    Release,
    /// Its storage ends.
    Expire,
}

/// An object of which the text does not tell enough.
pub struct Unjudged<'a> {
    pub name: Name<'a>,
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
    /// An exception may leave an array in it half built, and one loop of the cleanup cannot be told from another.
    HalfBuilt,
    /// It is built or destroyed by the program's own code, which may hang on any condition.
    Manual,
    /// Its destructor may have been inlined.
    Inlined,
    /// Its destructor may be `constexpr`, and have run at compile time.
    Elided,
    /// The attributes that say which calls may throw are left out.
    UnknownUnwinding,
    TooManyParts,
}

impl<'a> Name<'a> {
    pub fn of(place: &'a str) -> Self {
        Name { place: Some(place), class: None }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(class) = &self.class {
            write!(out, "the `{class}` in ")?;
        }
        match self.place {
            Some(place) => write!(out, "`{place}`"),
            None => out.write_str("the result"),
        }
    }
}

impl Event {
    pub fn builds(self) -> bool {
        matches!(self, Event::Construct | Event::Fill)
    }

    pub fn destroys(self) -> bool {
        matches!(self, Event::Destroy | Event::DestroyPart)
    }

    pub fn ends(self) -> bool {
        self.destroys() || self == Event::Release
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
