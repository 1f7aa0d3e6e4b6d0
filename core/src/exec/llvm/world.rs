//! What a run asks of its surroundings: the choices that LLVM leaves open, and functions without a body.

use num_bigint::BigUint;

use super::memory::Memory;
use super::scalar::Survey;
use super::value::{Cause, Origin, Site, Value, low_ones};
use crate::dialect::llvm::view::{self, Header};
use crate::exec::{Result, UNDEFINED, stop};
use crate::text::Span;

pub trait World {
    /// Any number of so many bits, from 1 to 64. Zero is what the hardware would do.
    fn choose(&mut self, bits: u32) -> u64;

    /// Answers a call of a function that is no intrinsic, and whose body is not entered unasked.
    fn call(&mut self, call: &Call<'_>, memory: &mut Memory) -> Reply;
}

pub struct Call<'a> {
    /// None if the pointer that is called leads to no function.
    pub name: Option<&'a str>,
    pub callee: &'a Value,
    pub arguments: &'a [Value],
    pub site: &'a view::Call,
    pub declaration: Option<&'a Header>,
    pub span: Span,
}

pub enum Reply {
    Return(Value),
    /// It throws an exception of no known type.
    Unwind,
    /// It ends the program.
    Exit,
    /// Its body or the library runs it. A function that the library lacks is logged, and returns zero.
    BuiltIn,
}

/// The world of a program that is just run.
pub struct Hardware;

impl World for Hardware {
    fn choose(&mut self, _: u32) -> u64 {
        0
    }

    fn call(&mut self, _: &Call<'_>, _: &mut Memory) -> Reply {
        Reply::BuiltIn
    }
}

/// What any computation can reach.
pub struct Context<'w> {
    pub world: &'w mut dyn World,
    /// The instruction that is running.
    pub site: Site,
    pub steps: u64,
    pub choices: u64,
    /// The first thing that was not modelled exactly.
    pub approximation: Option<(Site, &'static str)>,
    /// The poison that has made the run undefined.
    pub culprit: Option<Origin>,
}

impl<'w> Context<'w> {
    pub fn new(world: &'w mut dyn World) -> Self {
        Context { world, site: 0, steps: 0, choices: 0, approximation: None, culprit: None }
    }

    pub fn choose(&mut self, bits: u32) -> u64 {
        self.choices += 1;
        self.world.choose(bits) & low_ones(bits)
    }

    pub fn choose_number(&mut self, width: u32) -> BigUint {
        let starts = (0..width).step_by(64);
        let words = starts.flat_map(|at| self.choose((width - at).min(64)).to_le_bytes());
        BigUint::from_bytes_le(&words.collect::<Vec<_>>())
    }

    pub fn approximate(&mut self, why: &'static str) {
        self.approximation.get_or_insert((self.site, why));
    }

    /// A scalar that has to be well defined. `complain` makes the message from what it is instead.
    pub fn settle(&mut self, value: &Value, complain: &dyn Fn(&str) -> String) -> Result<Value> {
        let what = match value {
            Value::Poison(origin) => {
                self.culprit = Some(*origin);
                "poison"
            }
            Value::Undef(_) => "`undef`",
            Value::Varying(_) => {
                let survey = Survey::of(value, self)?;
                if !survey.varies() {
                    self.approximate("a value that depends on `undef` is only approximated");
                    return self.settle(&survey.samples[0], complain);
                }
                "`undef`"
            }
            _ => return Ok(value.clone()),
        };
        Err(stop(UNDEFINED, complain(what)))
    }

    pub fn poison(&self, cause: Cause) -> Value {
        Value::Poison(Origin::new(self.site, cause))
    }
}
