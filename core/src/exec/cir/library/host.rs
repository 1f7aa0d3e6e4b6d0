//! How the C library reaches this machine.

use crate::exec::cir::calls::Argument;
use crate::exec::cir::machine::Machine;
use crate::exec::libc::{AtExit, Host, Stream};
use crate::exec::memory::{Access, Storage};
use crate::exec::{Result, Trace, unsupported};

pub struct Call<'c, 'a> {
    pub machine: &'c mut Machine<'a>,
    pub arguments: &'c [Argument],
}

impl Host for Call<'_, '_> {
    type Pointer = u64;

    fn number(&mut self, index: usize) -> Result<u64> {
        self.machine.argument(self.arguments, index)
    }

    fn float(&mut self, _: usize) -> Result<f64> {
        Err(unsupported("floating point"))
    }

    fn pointer(&mut self, index: usize) -> Result<u64> {
        self.number(index)
    }

    fn stream(&mut self, _: usize) -> Option<Stream> {
        None
    }

    fn offset(pointer: &u64, bytes: u64) -> u64 {
        pointer.wrapping_add(bytes)
    }

    fn byte(&mut self, at: &u64) -> Result<u8> {
        self.machine.image.memory.character(*at)
    }

    fn write(&mut self, to: &u64, bytes: &[u8]) -> Result<()> {
        let bytes: Vec<_> = bytes.iter().copied().map(Some).collect();
        self.machine.image.memory.write(*to, bytes.len() as u64, &bytes)
    }

    fn fill(&mut self, to: &u64, byte: u8, size: u64) -> Result<()> {
        let memory = &mut self.machine.image.memory;
        memory.bytes(*to, size, Access::Write)?.fill(Some(byte));
        memory.traffic += size;
        Ok(())
    }

    fn copy(&mut self, to: &u64, from: &u64, size: u64) -> Result<()> {
        self.machine.image.memory.copy(*to, *from, size)
    }

    fn allocate(&mut self, size: u64) -> Result<u64> {
        let Machine { image, span, .. } = self.machine;
        image.memory.allocate(Storage::Heap, "an object on the heap", *span, size)
    }

    fn allocated_size(&mut self, block: &u64) -> Result<u64> {
        Ok(self.machine.image.memory.block(*block).map_or(0, |block| block.bytes.len() as u64))
    }

    fn free(&mut self, block: &u64) -> Result<()> {
        self.machine.release(*block, Storage::Heap)
    }

    fn at_exit(&mut self, function: u64, object: u64) {
        self.machine.library.at_exit.push(AtExit { function, object, span: self.machine.span });
    }

    fn trace(&mut self) -> &mut Trace {
        &mut self.machine.trace
    }
}
