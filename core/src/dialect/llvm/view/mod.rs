//! What LLVM IR means, as plain data. A view borrows nothing, so it can be kept and sent to other threads.
//!
//! | Ask [`Module`](super::Module) for | To get |
//! |---|---|
//! | `instruction(f, op)` | An [`Instruction`], whose operands are values or constants |
//! | `result_type(&instruction)` | Its [`Type`] |
//! | `header(f)`, `function(name)` | A [`Header`]: parameters, attributes, linkage |
//! | `global(name)`, `globals()` | A [`Global`] variable or alias |
//! | `fields(&ty)`, `layout(&ty)`, `field_offset(&ty, n)` | The shape of a type in memory |
//! | `attachments(f, op)`, `node(n)` | [`Metadata`] |
//! | `effects(f, op)`, `may_clobber(f, writer, reader)` | What an op does beside its result |
//!
//! Names are given without sigil and quotes, like those of outlines.

mod attributes;
mod call;
mod global;
mod instruction;
mod intrinsic;
mod metadata;
mod operand;
mod types;

pub use attributes::*;
pub use call::*;
pub use global::*;
pub use instruction::*;
pub use intrinsic::*;
pub use metadata::*;
pub use operand::*;
pub use types::*;

pub type Decoded<T> = Result<T, Undecoded>;

/// Why there is no view of some text. Each holds a clause for the user, without a full stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undecoded {
    /// It may well be right, for another version of LLVM or with the rest of its module.
    Unsupported(String),
    /// No version of LLVM reads it.
    Malformed(String),
    /// A constant does not fit the type that it is given.
    Mistyped(String),
}

impl std::fmt::Display for Undecoded {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self::Unsupported(why) | Self::Malformed(why) | Self::Mistyped(why)) = self;
        out.write_str(why)
    }
}

/// Defines an enum whose cases are each spelled by one word.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$case_doc:meta])* $case:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$case_doc])* $case),* }

        impl $name {
            pub(in crate::dialect::llvm) fn from_word(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$case),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(match self { $(Self::$case => $word),* })
            }
        }
    };
}
use keywords;
