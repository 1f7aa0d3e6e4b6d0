//! Checked memory. An address names a block, its generation and an offset, so no arithmetic leads from one
//! block into another, and a stale address never reaches the block that took its place.

use std::collections::VecDeque;
use std::ops::Range;

use compact_str::CompactString;

use super::{BAD_MEMORY, LIMIT, Result, stop};
use crate::text::{Finding, Span};

pub const MAX_BYTES: u64 = 32 << 20;
/// What a block costs besides its bytes.
const OVERHEAD: u64 = 32;
const OFFSET_BITS: u32 = 28;
const INDEX_BITS: u32 = 21;
/// The offset of a block's first byte, so that an address just before it still names that block.
const START: u64 = 1 << (OFFSET_BITS - 1);
/// This many dead blocks keep their names for messages.
const QUARANTINE: usize = 1024;

/// None is uninitialized.
pub type Byte = Option<u8>;

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Local,
    /// A local that ends before its function does.
    Scoped,
    Global,
    Constant,
    Heap,
    /// What the library holds: an exception, or the characters of a string.
    Internal,
    /// With its index among the symbols.
    Function(usize),
}

pub struct Block {
    pub storage: Storage,
    /// What the user calls it: a name, or a few words.
    pub title: CompactString,
    /// Where it was made.
    pub span: Span,
    pub is_array: bool,
    /// The timeline knows of an object in it.
    pub is_watched: bool,
    pub address: u64,
    pub bytes: Vec<Byte>,
    is_alive: bool,
}

impl Block {
    /// Its title, for a message.
    pub fn quoted(&self) -> String {
        if self.title.contains(' ') { self.title.to_string() } else { format!("`{}`", self.title) }
    }

    fn fault(&self, message: String) -> Box<Finding> {
        Box::new(stop(BAD_MEMORY, message).related(self.span, "its storage comes from here"))
    }
}

#[derive(Default)]
pub struct Memory {
    blocks: Vec<Block>,
    dead: VecDeque<usize>,
    used: u64,
    /// How many bytes have been handled in bulk, which counts against the limit on steps.
    pub traffic: u64,
}

impl Memory {
    pub fn allocate(
        &mut self,
        storage: Storage,
        title: &str,
        span: Span,
        size: u64,
    ) -> Result<u64> {
        self.claim(size.saturating_add(OVERHEAD))?;
        let reused = if self.dead.len() > QUARANTINE { self.dead.pop_front() } else { None };
        let address = match reused {
            Some(index) => {
                (self.blocks[index].address + (1 << (OFFSET_BITS + INDEX_BITS))) & (u64::MAX >> 1)
            }
            None => (self.blocks.len() as u64 + 1) << OFFSET_BITS | START,
        };

        let block = Block {
            storage,
            title: title.into(),
            span,
            is_array: false,
            is_watched: false,
            address,
            bytes: vec![None; size as usize],
            is_alive: true,
        };
        match reused {
            Some(index) => self.blocks[index] = block,
            None => self.blocks.push(block),
        }
        Ok(address)
    }

    fn claim(&mut self, bytes: u64) -> Result<()> {
        if bytes > MAX_BYTES - self.used {
            return Err(too_much());
        }
        self.used += bytes;
        self.traffic += bytes;
        Ok(())
    }

    /// Cuts the block at `address` to `keep` bytes, and appends `more`.
    pub fn splice(&mut self, address: u64, keep: u64, more: &[u8]) -> Result<()> {
        self.bytes(address, keep, Access::Write)?;
        self.claim(more.len() as u64)?;
        let bytes = &mut self.blocks[index(address)].bytes;
        self.used -= bytes.len() as u64 - keep;
        bytes.truncate(keep as usize);
        bytes.extend(more.iter().copied().map(Some));
        Ok(())
    }

    /// Frees the block that starts at `address`, which has to be of that storage.
    pub fn release(&mut self, address: u64, storage: Storage) -> Result<()> {
        let block = self.find(address, "frees")?;
        if !block.is_alive {
            return Err(block.fault(format!("this frees {} a second time", block.quoted())));
        } else if block.storage != storage || block.address != address {
            return Err(block.fault(format!(
                "this frees an address in {} that no allocation returned",
                block.quoted()
            )));
        }
        let block = &mut self.blocks[index(address)];
        self.used -= std::mem::take(&mut block.bytes).len() as u64 + OVERHEAD;
        block.is_alive = false;
        self.dead.push_back(index(address));
        Ok(())
    }

    /// The living block that `address` points into, or near.
    pub fn block(&mut self, address: u64) -> Option<&mut Block> {
        self.blocks
            .get_mut(index(address))
            .filter(|block| block.is_alive && is_same(block.address, address))
    }

    pub fn leaks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.is_alive && block.storage == Storage::Heap)
    }

    fn find(&self, address: u64, verb: &str) -> Result<&Block> {
        let pointer = match self.blocks.get(index(address)) {
            Some(block) if is_same(block.address, address) => return Ok(block),
            Some(_) => "a dangling",
            None if address < START => "a null",
            None => "an invalid",
        };
        Err(stop(BAD_MEMORY, format!("this {verb} through {pointer} pointer")))
    }

    fn range(&self, address: u64, size: u64, access: Access) -> Result<Range<usize>> {
        let verb = if access == Access::Read { "reads" } else { "writes" };
        let block = self.find(address, verb)?;
        let (start, length) = (address.wrapping_sub(block.address), block.bytes.len() as u64);
        let why = match block.storage {
            Storage::Local if !block.is_alive => "after its function has returned".into(),
            Storage::Scoped if !block.is_alive => "after the end of its scope".into(),
            _ if !block.is_alive => "after it was freed".into(),
            Storage::Constant if access == Access::Write => "although it is constant".into(),
            _ if start > length || size > length - start => {
                format!("out of bounds: at byte {} of {length}", start as i64)
            }
            _ => return Ok(start as usize..(start + size) as usize),
        };
        Err(block.fault(format!("this {verb} {} {why}", block.quoted())))
    }

    pub fn bytes(&mut self, address: u64, size: u64, access: Access) -> Result<&mut [Byte]> {
        let range = self.range(address, size, access)?;
        Ok(&mut self.blocks[index(address)].bytes[range])
    }

    /// Of up to 8 bytes. None unless all are initialized.
    pub fn read_number(&mut self, address: u64, size: u64) -> Result<Option<u64>> {
        let bytes = self.bytes(address, size, Access::Read)?;
        Ok(bytes.iter().rev().try_fold(0, |bits, &byte| Some(bits << 8 | u64::from(byte?))))
    }

    /// Cut to `size`, or filled up with zeros.
    pub fn write_number(&mut self, address: u64, size: u64, bits: u64) -> Result<()> {
        for (at, byte) in self.bytes(address, size, Access::Write)?.iter_mut().enumerate() {
            *byte = Some(bits.to_le_bytes().get(at).copied().unwrap_or(0));
        }
        self.traffic += size.saturating_sub(8);
        Ok(())
    }

    pub fn read(&mut self, address: u64, size: u64) -> Result<Box<[Byte]>> {
        let bytes = (&*self.bytes(address, size, Access::Read)?).into();
        self.traffic += size;
        Ok(bytes)
    }

    /// What `bytes` do not cover becomes uninitialized.
    pub fn write(&mut self, address: u64, size: u64, bytes: &[Byte]) -> Result<()> {
        for (at, byte) in self.bytes(address, size, Access::Write)?.iter_mut().enumerate() {
            *byte = bytes.get(at).copied().flatten();
        }
        self.traffic += size.saturating_sub(8);
        Ok(())
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<()> {
        let bytes = self.read(from, size)?;
        self.write(to, size, &bytes)
    }

    /// A pointer, as the user would write it.
    pub fn describe(&mut self, address: u64) -> String {
        let Some(Block { title, address: start, .. }) = self.block(address) else {
            return if address == 0 { "nullptr" } else { "a dangling pointer" }.into();
        };
        match address.wrapping_sub(*start) as i64 {
            _ if title.contains(' ') => title.to_string(),
            0 => format!("&{title}"),
            offset => format!("&{title} + {offset}"),
        }
    }

    /// The characters from `address` up to a zero, but at most `limit`.
    pub fn text(&mut self, address: u64, limit: usize) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < limit {
            match self.character(address + text.len() as u64)? {
                0 => break,
                byte => text.push(byte),
            }
        }
        Ok(text)
    }

    pub fn character(&mut self, address: u64) -> Result<u8> {
        self.traffic += 1;
        let byte = self.bytes(address, 1, Access::Read)?[0];
        byte.ok_or_else(|| stop(BAD_MEMORY, "this reads characters that were never initialized"))
    }
}

pub fn too_much() -> Box<Finding> {
    stop(LIMIT, format!("this needs more memory than the limit of {} MiB", MAX_BYTES >> 20))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

fn index(address: u64) -> usize {
    (((address >> OFFSET_BITS) & ((1 << INDEX_BITS) - 1)) as usize).wrapping_sub(1)
}

/// Whether two addresses belong to the same block.
pub fn is_same(a: u64, b: u64) -> bool {
    a >> OFFSET_BITS == b >> OFFSET_BITS
}
