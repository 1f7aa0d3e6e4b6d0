//! All runs of a function at once, as a circuit over its inputs and its choices.
//!
//! Each block is encoded with the condition under which it is reached, and a loop once for each turn.
//! Undefined behaviour does not end a path: it only sets a bit, which outweighs all that follows.

mod access;
mod attributes;
mod call;
mod choice;
mod constant;
mod float;
mod flow;
mod instruction;
mod integer;
mod library;
pub mod memory;
pub mod outside;
mod pointer;
pub mod refine;
pub mod value;

pub use choice::{Choice, Source};
use compact_str::CompactString;
use memory::{CALL_BITS, START, State};
use outside::{Facts, Outside};
use rustc_hash::FxHashMap;
use value::{Lane, Scalar, Value};

use super::circuit::{Bit, Circuit, FALSE, TRUE, Word, number};
use super::pair::Side;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::Type;
use crate::ir::{BlockId, ValueId};

/// Why there is no circuit.
#[derive(Clone, Debug)]
pub enum Unencoded {
    /// With what the solver has no model of, as a noun.
    Unsupported(String),
    TooLarge,
}

pub type Encoded<T> = Result<T, Unencoded>;

fn unsupported<T>(what: impl Into<String>) -> Encoded<T> {
    Err(Unencoded::Unsupported(what.into()))
}

#[derive(Clone, Copy)]
pub struct Bounds {
    pub gates: usize,
    /// Of a loop whose end depends on the input.
    pub turns: usize,
    pub has_undef_arguments: bool,
}

/// A value as two uses see it. They differ only through `undef`.
pub struct Observed {
    pub scalars: Vec<Scalar>,
    pub uses: [Value; 2],
}

/// A call that the outside notices.
pub struct Event {
    pub happens: Bit,
    /// Counting from 1.
    pub number: Word,
    pub name: Option<CompactString>,
    pub callee: Word,
    pub result: Type,
    pub arguments: Vec<Observed>,
    pub promises: call::Promises,
    pub memory: State,
    /// What the callee returns.
    pub reply: Value,
    pub scalars: Vec<Scalar>,
    /// Whether the callee never comes back, and else whether it unwinds.
    pub fate: [Bit; 2],
}

/// An object that the function makes.
pub struct Local {
    pub object: u128,
    pub is_made: Bit,
    pub facts: Facts,
    pub align: u64,
    /// Another may have its address when it has ended.
    pub may_end: bool,
}

/// What one version does.
pub struct Behaviour {
    pub is_undefined: Bit,
    /// A loop goes on beyond the bound.
    pub is_cut: Bit,
    /// Something happens that is not modelled.
    pub is_unknown: Bit,
    pub unknown: Option<&'static str>,
    /// What holds on every machine.
    pub is_possible: Bit,
    pub returns: Bit,
    pub unwinds: Bit,
    pub result: Observed,

    pub memory: State,
    pub calls: Word,
    pub events: Vec<Event>,
    pub locals: Vec<Local>,
    pub choices: Vec<Choice>,
    /// Each says that some callee does not simply return.
    pub surprises: Vec<Bit>,
    /// The scalars that it stores or passes on.
    pub outputs: Vec<Word>,
    /// For each parameter, what is forbidden with the pointers that are based on it.
    pub restrictions: Vec<attributes::Restrictions>,
    /// The first thing that was left aside, which rules out a proof.
    pub gap: Option<String>,
    /// Whatever the circuit does, the function can do.
    pub is_exact: bool,
}

/// Where a run stands.
#[derive(Clone)]
struct Position {
    is_reached: Bit,
    memory: State,
    calls: Word,
}

/// A way out of the function.
struct Exit {
    position: Position,
    /// None where a callee does not come back, or unwinds through the function.
    value: Option<Value>,
    unwinds: bool,
}

struct Encoder<'a, 'o> {
    c: &'a Circuit,
    outside: &'o mut Outside<'a>,
    module: &'a Module<'a>,
    side: &'a Side<'a>,
    /// The earlier version, if this is the later one.
    earlier: Option<&'a Side<'a>>,
    bounds: Bounds,
    shape: flow::Shape,
    block: BlockId,
    /// That of the instruction under way.
    opcode: &'a str,
    now: Position,
    /// Each value as the present turn of its loop has it, and as the last turn that ran left it.
    values: FxHashMap<ValueId, Value>,
    last_values: FxHashMap<ValueId, Value>,
    /// For each variable that stands for `undef`, its choice and its place in that.
    undef_bits: FxHashMap<Bit, (usize, usize)>,
    exits: Vec<Exit>,
    has_called: bool,
    /// The choices that are made now are for a second look at a value.
    is_echoing: bool,
    out: Behaviour,
}

/// The later version has to be encoded first, so that nothing in it depends on a choice of the earlier.
pub fn encode<'a>(
    outside: &mut Outside<'a>,
    side: &'a Side<'a>,
    earlier: Option<&'a Side<'a>>,
    bounds: Bounds,
) -> Encoded<Behaviour> {
    let calls = number(0, CALL_BITS);
    let out = Behaviour {
        is_undefined: FALSE,
        is_cut: FALSE,
        is_unknown: FALSE,
        unknown: None,
        is_possible: TRUE,
        returns: FALSE,
        unwinds: FALSE,
        result: Observed { scalars: Vec::new(), uses: Default::default() },
        surprises: Vec::new(),
        memory: START,
        calls: calls.clone(),
        events: Vec::new(),
        locals: Vec::new(),
        choices: Vec::new(),
        outputs: Vec::new(),
        restrictions: Vec::new(),
        gap: None,
        is_exact: true,
    };
    let mut encoder = Encoder {
        c: outside.c,
        outside,
        module: side.module,
        side,
        earlier,
        bounds,
        shape: flow::Shape::new(side.function)?,
        block: side.entry,
        opcode: "",
        now: Position { is_reached: TRUE, memory: START, calls },
        values: FxHashMap::default(),
        last_values: FxHashMap::default(),
        undef_bits: FxHashMap::default(),
        exits: Vec::new(),
        has_called: false,
        is_echoing: false,
        out,
    };
    encoder.define_constants()?;
    encoder.enter()?;
    encoder.run()?;
    encoder.leave()?;
    Ok(encoder.out)
}

impl Encoder<'_, '_> {
    fn undefined_if(&mut self, condition: Bit) {
        let happens = self.c.and(self.now.is_reached, condition);
        self.out.is_undefined = self.c.or(self.out.is_undefined, happens);
    }

    fn unknown_if(&mut self, condition: Bit, what: &'static str) {
        let happens = self.c.all([self.now.is_reached, condition, !self.out.is_undefined]);
        if happens != FALSE {
            self.out.unknown.get_or_insert(what);
            self.out.is_unknown = self.c.or(self.out.is_unknown, happens);
        }
    }

    fn leave_aside(&mut self, what: impl Into<String>) {
        self.out.gap.get_or_insert(what.into());
        self.out.is_exact = false;
    }

    fn check_size(&self) -> Encoded<()> {
        if self.c.size() > self.bounds.gates { Err(Unencoded::TooLarge) } else { Ok(()) }
    }

    /// Before building something of about `gates` gates from `operands`.
    fn make_room(&self, gates: usize, operands: &[&[Bit]]) -> Encoded<()> {
        let is_constant = operands.iter().all(|word| word.iter().all(|bit| bit.is_constant()));
        let needed = if is_constant { gates / 8 } else { gates };
        if self.c.size() + needed > self.bounds.gates { Err(Unencoded::TooLarge) } else { Ok(()) }
    }

    fn scalar(&self, ty: &Type) -> Encoded<Scalar> {
        Scalar::of(self.module, ty.scalar())
    }

    fn scalars(&self, ty: &Type) -> Encoded<Vec<Scalar>> {
        value::scalars(self.module, ty)
    }

    fn poison(&self, ty: &Type) -> Encoded<Value> {
        let lane = |it: Scalar| Lane { bits: it.holding(number(0, it.width())), poison: TRUE };
        Ok(self.scalars(ty)?.into_iter().map(lane).collect())
    }
}
