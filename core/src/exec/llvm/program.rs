//! A function, with the module that it calls into. It holds all that runs can share.

use std::cell::{Cell, OnceCell, RefCell};

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::compile::{ROOM, compile};
use super::link::Linker;
use super::machine::Machine;
use super::memory::Memory;
use super::value::{Site, Value};
use super::world::{Context, Hardware, World};
use super::{Options, Run};
use crate::dialect::Syntax;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::Header;
use crate::exec::{Loader, Result};
use crate::ir::Function;
use crate::text::Span;

pub struct Program<'m> {
    pub(super) module: &'m Module<'m>,
    load: Option<Loader<'m>>,
    entry: Result<Code>,
    /// The index of each function among the outlines.
    indices: FxHashMap<&'m str, usize>,
    bodies: Vec<OnceCell<Box<Result<Code>>>>,
    sites: RefCell<Sites>,
    /// What is left of [`ROOM`].
    room: Cell<u64>,
}

/// For each [`Site`], where it stands and what it defines.
pub struct Sites(Vec<(Span, CompactString)>);

impl Sites {
    pub fn add(&mut self, span: Span, name: &str) -> Site {
        self.0.push((span, name.into()));
        self.0.len() as Site - 1
    }
}

impl<'m> Program<'m> {
    /// `entry` stands in for the module's function of its name.
    pub fn new(module: &'m Module<'m>, entry: &Function) -> Self {
        let mut sites = Sites(vec![Default::default()]);
        let room = Cell::new(ROOM);
        let outlines = module.outlines();
        Program {
            module,
            load: None,
            entry: compile(module, entry, &mut sites, &room),
            indices: outlines.iter().map(|outline| outline.name.as_str()).zip(0..).collect(),
            bodies: outlines.iter().map(|_| OnceCell::new()).collect(),
            sites: RefCell::new(sites),
            room,
        }
    }

    /// Takes the other functions from `load`, and not as the text has them.
    pub fn with_loader(self, load: Loader<'m>) -> Self {
        Program { load: Some(load), ..self }
    }

    /// The address of a global. Unless `memory` has it, this adds it and all that its initializer names.
    /// A run does the same for the globals that it meets.
    pub fn link(&self, memory: &mut Memory, name: &str) -> Result<Value> {
        Linker::new(self.module, memory, &mut Context::new(&mut Hardware)).link(name)
    }

    pub fn run(
        &self,
        arguments: &[Value],
        memory: Memory,
        world: &mut dyn World,
        options: Options,
    ) -> Run {
        Machine::new(self, memory, world, options).run_entry(arguments)
    }

    /// That of the function. It fails if the function cannot be run at all.
    pub fn header(&self) -> Result<&Header> {
        self.entry().map(|code| &code.header)
    }

    pub(super) fn entry(&self) -> Result<&Code> {
        self.entry.as_ref().map_err(Box::clone)
    }

    /// None if the text has no body for it.
    pub(super) fn body(&self, name: &str) -> Option<Result<&Code>> {
        if self.entry.as_ref().is_ok_and(|entry| entry.header.name == name) {
            return Some(self.entry());
        }

        let index = *self.indices.get(name)?;
        let load = || self.load.map_or_else(|| self.module.parse(index), |load| load(index));
        let translate = || compile(self.module, &load()?, &mut self.sites.borrow_mut(), &self.room);
        Some(
            (**self.bodies[index].get_or_init(|| Box::new(translate())))
                .as_ref()
                .map_err(Box::clone),
        )
    }

    /// A value may come from a run of another program, and then its site may be unknown.
    pub(super) fn site(&self, site: Site) -> (Span, CompactString) {
        self.sites.borrow().0.get(site as usize).cloned().unwrap_or_default()
    }
}
