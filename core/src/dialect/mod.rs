//! The notations that Edgecase reads. Each has a parser, a printer and a table of ops, behind [`Syntax`].
//!
//! Opening a module only finds its functions. They are parsed one at a time, so a large module needs
//! little memory, and a function that does not parse hides no other.

#![expect(clippy::disallowed_methods, reason = "here the text of an op gets its meaning")]

mod authorship;
pub mod cir;
mod edit;
mod escapes;
mod flow;
mod gleanings;
mod listing;
pub mod llvm;
mod location;
pub mod mir;
pub mod sil;
mod structor;
mod symbol;

use std::ops::{Deref, Range};

pub use authorship::Authorship;
pub use edit::Edit;
pub use escapes::plain;
pub use flow::{Flow, FlowEdge, FlowNode};
use gleanings::Consulted;
pub use gleanings::Gleanings;
pub use listing::Listing;
pub use location::{Location, Locations};
use serde::{Deserialize, Serialize};
pub use structor::Structor;
pub use symbol::{Special, demangle, is_rust_symbol};

use crate::ir::{Function, OpId, template};
use crate::text::{Finding, Span};

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// LLVM IR
    #[cfg_attr(feature = "cli", value(alias = "ir", alias = "llvm-ir"))]
    Llvm,
    /// LLVM's machine IR
    Mir,
    /// ClangIR
    Cir,
    /// Swift's intermediate language
    Sil,
    /// A subset of C++, which is lowered to ClangIR
    #[cfg_attr(feature = "cli", value(alias = "c++"))]
    Cpp,
}

impl Dialect {
    /// What starts a comment.
    pub(crate) fn comment(self) -> &'static str {
        match self {
            Dialect::Llvm | Dialect::Mir => ";",
            Dialect::Cir | Dialect::Sil | Dialect::Cpp => "//",
        }
    }

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Dialect::Llvm => "LLVM IR",
            Dialect::Mir => "MIR",
            Dialect::Cir => "ClangIR",
            Dialect::Sil => "SIL",
            Dialect::Cpp => "C++",
        }
    }
}

/// A function with a body, found but not yet parsed.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Without sigil or quotes.
    pub name: String,
    /// The text that printing the function replaces.
    pub span: Span,
}

/// A block that text outside its function may name, and that renumbering gave another name.
#[derive(Clone, PartialEq)]
pub struct Renamed {
    pub function: usize,
    pub old: String,
    pub new: String,
}

pub trait Syntax: Edit + Gleanings {
    /// In the order of the text.
    fn outlines(&self) -> &[Outline];

    fn parse(&self, function: usize) -> Result<Function, Finding>;

    /// Whether the text shows where the module starts and ends, so that no function can have been cut off.
    fn is_closed(&self) -> bool {
        false
    }

    /// Brings numbered names up to date after the last pass.
    fn renumber(&self, _function: usize, _f: &mut Function) -> Vec<Renamed> {
        Vec::new()
    }

    /// Has to cope with a function in the middle of a pass, and with one that a bug has broken.
    fn print(&self, f: &Function, out: &mut Listing);

    /// Makes the rest of the printed module agree with its functions.
    fn mend(&self, _output: &mut String, _renamed: &[Renamed]) {}

    fn flow(&self, f: &Function) -> Flow {
        Flow::of_blocks(f)
    }

    /// The name that people know a symbol by, where that is another.
    fn title(&self, symbol: &str) -> Option<String> {
        demangle(symbol).or_else(|| Some(plain(symbol).into_owned()).filter(|name| name != symbol))
    }

    /// The parts of an op's template that the graph folds away, in order: locations, metadata and the like.
    fn noise(&self, template: &str) -> Vec<Range<usize>>;

    /// `op` on one short line, without its noise.
    fn quote(&self, f: &Function, op: OpId) -> String {
        template::summary_without(f, &f[op], &self.noise(f[op].text()))
    }
}

/// An opened module, with whatever its dialect knows about it as a whole.
#[expect(clippy::large_enum_variant, reason = "there is one for a whole snippet")]
pub enum Module<'a> {
    Llvm(llvm::Module<'a>),
    Mir(mir::Module<'a>),
    Cir(cir::Module<'a>),
    Sil(sil::Module<'a>),
}

impl<'a> Module<'a> {
    /// For C++, `text` is the ClangIR made from it.
    pub fn open(dialect: Dialect, text: &'a str) -> Module<'a> {
        match dialect {
            Dialect::Llvm => Module::Llvm(llvm::Module::open(text)),
            Dialect::Mir => Module::Mir(mir::Module::open(text)),
            Dialect::Cir | Dialect::Cpp => Module::Cir(cir::Module::open(text)),
            Dialect::Sil => Module::Sil(sil::Module::open(text)),
        }
    }

    pub fn listing(&self, f: &Function) -> Listing {
        let mut listing = Listing::default();
        self.print(f, &mut listing);
        listing
    }
}

impl<'a> Deref for Module<'a> {
    type Target = dyn Syntax + 'a;

    fn deref(&self) -> &Self::Target {
        match self {
            Module::Llvm(module) => module,
            Module::Mir(module) => module,
            Module::Cir(module) => module,
            Module::Sil(module) => module,
        }
    }
}
